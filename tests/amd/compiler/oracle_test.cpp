// Generated programs give the interpreter's results on the model, in both wave sizes and with starved
// register files.
#include "run.hpp"

#include "compiler/nir/passes/schedule.hpp"
#include "compiler/nir/replay.hpp"
#include "nir/random_program.hpp"
#include "oracle/generator.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tepui::amd::compiler::test {
namespace {

using oracle::for_each_seed;

TEST(AmdOracle, ComputeShaders) {
    for_each_seed(60, [](uint32_t seed) {
        const oracle::Program program = oracle::generate(seed);
        expect_agreement(*from_glsl(program.source, nir::Stage::compute),
                         {.uniform_buffer = program.uniforms, .storage = program.storage}, seed);
    });
}

// The four invocations become a quad. Some statements gain a discard, and some a derivative that is zero only
// if the helper lanes are in order.
std::string as_fragment_shader(std::string source, std::minstd_rand& random) {
    const auto replace = [&](std::string_view from, std::string_view to) {
        source.replace(source.find(from), from.size(), to);
    };
    replace("gl_LocalInvocationIndex",
            "(uint(gl_FragCoord.x) & 3u)\nprecision highp float; precision highp int;");
    replace("layout(local_size_x = 4) in;", "");
    replace("shared uint scratch[4];",
            "layout(std430, binding = 0) buffer Rest { uint before[128], scratch[4]; };");
    if (random() % 2 == 0)
        replace("    run();", "run(); keep(uvec4(dFdy(float(ME & 1u))));");
    const size_t first = source.find('\n', source.find("void keep"));
    for (size_t at = source.rfind("    keep("); at != std::string::npos && at > first;
         at = source.rfind("    keep(", at - 1)) {
        if (random() % 6 == 0)
            source.insert(at, random() % 3 != 0 ? "if ((hash >> 3) % 7u == 0u) discard;"
                                                : "if (given.whole[1].x == 2) discard;");
    }
    return source;
}

TEST(AmdOracle, FragmentShadersThatDiscard) {
    for_each_seed(40, [](uint32_t seed) {
        oracle::Program program = oracle::generate(seed);
        program.storage.resize(132);
        std::minstd_rand random(seed * 7919 + 1);
        const auto shader = from_glsl(as_fragment_shader(program.source, random), nir::Stage::fragment);
        const uint64_t pixels = (random() % 15 + 1) << seed % 8 * 4;
        expect_agreement(*shader,
                         {.uniform_buffer = program.uniforms, .storage = program.storage, .pixels = pixels},
                         seed);
    });
}

// Takes some components of the attribute from the constants, so that uniform and divergent flow mix. The
// result goes to a buffer, since it is written wherever the program returns.
struct PartlyUniform : nir::Replay {
    PartlyUniform(nir::Builder& builder, const nir::Function& function, unsigned components)
        : Replay(builder, function), mask(components) {}

    nir::Value instr(nir::Id id) override {
        if (source[id].op == nir::Op::store_output) {
            const nir::Value offset =
                b.imul(b.load_system_value(nir::SystemValue::vertex_id), b.imm_uint(16));
            return b.memory(nir::Op::store_ssbo, {}, {}, offset, map(source[id].src[0]));
        }
        const nir::Value value = copy(id);
        return source[id].op == nir::Op::load_input
                   ? b.blend(value, b.memory(nir::Op::load_uniform, 4, {}), mask)
                   : value;
    }

    unsigned mask;
};

TEST(AmdOracle, ControlFlowOfVertices) {
    for_each_seed(300, [](uint32_t seed) {
        const std::unique_ptr<nir::Shader> shader = nir::RandomProgram(seed).build();
        nir::rewrite<PartlyUniform>(*shader, shader->main(), seed % 16);
        ASSERT_EQ(nir::optimize(*shader), "");
        if (seed % 3 == 0)
            nir::lower(*shader);
        nir::gather_info(*shader);
        std::minstd_rand random(seed + 1);
        const auto word = [&] { return uint32_t(random() >> 8); };
        Job job{.constants = {word(), word(), word(), word()}, .storage = Words(128)};
        for (unsigned lane = 0; lane <= seed % 32; ++lane)
            job.attributes.push_back({word(), word(), word(), word()});
        expect_agreement(*shader, job, seed);
    });
}

} // namespace
} // namespace tepui::amd::compiler::test
