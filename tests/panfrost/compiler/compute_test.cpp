// Compute shaders give the interpreter's results on the model, with whole register files and starved ones.
#include "launcher.hpp"

#include "compiler/nir/interpret.hpp"
#include "oracle/generator.hpp"

namespace tepui::mali::compiler {
namespace {

std::unique_ptr<nir::Shader> compute_shader(const std::string& text) {
    return oracle::from_glsl("#version 310 es\nlayout(std430, binding = 0) buffer Data { uint data[]; };\n" +
                                 text,
                             nir::Stage::compute);
}

TEST(MidgardOracle, ComputeShaders) {
    oracle::for_each_seed(60, [](uint32_t seed) {
        const oracle::Program program = oracle::generate(seed);
        const auto shader = oracle::from_glsl(program.source, nir::Stage::compute);
        nir::Machine machine{.uniform_buffers = {program.uniforms}, .storage_buffers = {program.storage}};
        ASSERT_EQ(nir::interpret(*shader, machine), "");
        for (const unsigned registers : {16U, 5 + seed % 4}) {
            Launcher launcher;
            launcher.options.max_registers = registers;
            launcher.uniform_buffer = program.uniforms;
            try {
                EXPECT_TRUE(launcher.dispatch(*shader, program.storage) == machine.storage_buffers[0])
                    << "seed " << seed << ", " << registers << " registers";
            } catch (const std::runtime_error& error) {
                ADD_FAILURE() << "seed " << seed << ", " << registers << " registers: " << error.what();
            }
        }
    });
}

TEST(MidgardArithmetic, EveryOperation) {
    for (auto op = nir::Op::fneg; nir::is_alu(op); op = nir::Op(unsigned(op) + 1)) {
        const bool is_elsewhere =
            op == nir::Op::f2f16 || op == nir::Op::f2f32 || has_trait(op, nir::op_derivative);
        for (uint32_t seed = 0; seed < 4 && !is_elsewhere; ++seed) {
            const oracle::OperationCheck check(op, 32, seed);
            Launcher launcher;
            launcher.constants = check.constants;
            check.expect_results(launcher.dispatch(check.shader, check.storage));
        }
    }
}

TEST(MidgardCompute, AnAccessPastABufferStaysInIt) {
    const auto shader = compute_shader("layout(local_size_x = 1) in; void main() { data[data[0]] = 7u; }");
    EXPECT_EQ(Launcher().dispatch(*shader, {1000000, 0, 0}), (Words{1000000, 0, 7}));
}

TEST(MidgardCompute, ImagesAreLoadedStoredAndChanged) {
    Launcher launcher;
    const auto shader = oracle::from_glsl(R"(#version 310 es
        #extension GL_OES_shader_image_atomic : require
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer Data { uint data[]; };
        layout(r32ui, binding = 0) uniform highp uimage2D picture;
        void main() {
            ivec2 at = ivec2(data[0], data[1]);
            imageStore(picture, at, uvec4(40u));
            imageStore(picture, at + ivec2(65536, 0), uvec4(9u));
            data[0] = imageAtomicAdd(picture, at, 2u);
            data[1] = imageAtomicCompSwap(picture, at, 42u, 50u);
            data[2] = imageLoad(picture, at).x + uint(imageSize(picture).y);
        })",
                                          nir::Stage::compute);
    EXPECT_EQ(launcher.dispatch(*shader, {1, 2, 0}), (Words{40, 42, 54}));
    EXPECT_EQ(launcher.at<uint32_t>(launcher.image + 4 * (2 * 4 + 1)), 50U);
}

TEST(MidgardCompute, AWorkgroupWithABarrierFitsOneCore) {
    std::string body =
        "shared uint sum; void main() { uint me = gl_LocalInvocationIndex; uvec4 all = uvec4(0);";
    for (char name = 'a'; name < 'm'; ++name)
        body += std::string("uvec4 ") + name +
                " = uvec4(data[0], data[1], data[2], data[3]) + me; data[data[4] + 6u] = 0u;";
    body += "if (me == 0u) sum = 0u; barrier(); all = a + b + c + d + e + f + g + h + i + j + k + l;"
            "atomicAdd(sum, all.x + all.y + all.z + all.w); barrier(); data[5] = sum; }";
    Launcher launcher;
    EXPECT_EQ(launcher.dispatch(*compute_shader("layout(local_size_x = 8, local_size_y = 16) in;" + body),
                                Words(7))[5],
              48U * 127 * 128 / 2);
    EXPECT_GT(launcher.binary.statistics.spills, 0U);
    EXPECT_EQ(
        compile(*compute_shader("layout(local_size_x = 16, local_size_y = 16) in;" + body), launcher.options)
            .error,
        "a workgroup with a barrier can have at most 128 invocations");
}

} // namespace
} // namespace tepui::mali::compiler
