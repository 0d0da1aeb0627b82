// Shaders that pass what registers, offsets and branches can hold, and the checker that watches the
// allocator.
#include "run.hpp"

#include "amd/compiler/passes.hpp"
#include "util/text.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace tepui::amd::compiler::test {
namespace {

std::unique_ptr<nir::Shader> compute(const std::string& body, unsigned invocations = 4) {
    return from_glsl(fmt::format(R"(#version 310 es
        layout(local_size_x = {}) in;
        layout(std140, binding = 0) uniform Given {{ uvec4 given[256]; }};
        layout(std430, binding = 0) buffer Data {{ uint data[]; }};
        shared uint mail[256];
        void main() {{ uint me = gl_LocalInvocationIndex; {} }})",
                                 invocations, body),
                     nir::Stage::compute);
}

std::string repeated(unsigned count, std::string_view pattern) {
    std::string text;
    for (unsigned i = 0; i < count; ++i)
        append(text, fmt::runtime(pattern), i);
    return text;
}

Job counting_job() {
    Job job{.uniform_buffer = Words(1024), .storage = Words(4096)};
    std::iota(job.uniform_buffer.begin(), job.uniform_buffer.end(), 3);
    std::iota(job.storage.begin(), job.storage.end(), 2);
    return job;
}

TEST(AmdLimits, MoreLiveValuesThanVgprsGoToScratchMemory) {
    const auto shader = compute(repeated(800, "uint x{0} = data[me * 1000u + {0}u];") +
                                "for (uint k = 0u; k < me; k++) data[me * 1000u] += k;" +
                                repeated(800, "data[me * 1000u + 799u - {0}u] += x{0};"));
    const Binary binary = compile_checked(*shader);
    EXPECT_GT(binary.statistics.spills, 512U); // past the reach of an instruction's offset
    EXPECT_GE(binary.launch.scratch_bytes, 512 * 4 * 32);
    expect_agreement(*shader, counting_job());
}

TEST(AmdLimits, MoreLiveValuesThanSgprsGoToVgprs) {
    const auto shader =
        compute(repeated(200, "uint x{0} = given[{0}].x * given[{0}].w;") +
                "uint sum = me; for (uint k = 0u; k < given[0].x; k++) {" +
                repeated(200, "x{0} = x{0} * 3u + k; sum = sum * 5u + x{0};") + "} data[me] = sum;");
    const Binary binary = compile_checked(*shader);
    EXPECT_GT(binary.statistics.spills, 100U);
    EXPECT_EQ(binary.launch.scratch_bytes, 0U);
    expect_agreement(*shader, counting_job());
}

TEST(AmdLimits, ManyUniformsAreLoadedInStretchesWithoutSpilling) {
    const std::string uses = repeated(256, "sum = sum * given[{0}].yxwz + given[255 - {0}];");
    const auto shader = compute("uvec4 sum = uvec4(me);" + uses + "for (uint k = 0u; k < me; k++) {" + uses +
                                "} data[me] = sum.x ^ sum.y ^ sum.z ^ sum.w;");
    EXPECT_EQ(compile_checked(*shader).statistics.spills, 0U);
    expect_agreement(*shader, counting_job());
}

TEST(AmdLimits, BranchesReachAcrossAnyAmountOfCode) {
    const auto shader = compute("uint x = me; for (uint k = 0u; k < me; k++) { if (k != 1u) {" +
                                repeated(7000, "x = (x ^ 70{0}u) * 1{0}1u;") + "} } data[me] = x;");
    const Binary binary = compile_checked(*shader);
    EXPECT_NE(disassemble(binary).find("s_setpc_b64"), std::string::npos);
    EXPECT_EQ(execute(*shader, binary, counting_job()), interpret(*shader, counting_job()));
}

TEST(AmdLimits, LargeArraysAndOffsetsAreReached) {
    const auto shader = compute(
        R"(uint big[1500]; const uvec3 few[3] = uvec3[](uvec3(1, 2, 3), uvec3(4, 5, 6), uvec3(7, 8, 9));
        for (uint k = 0u; k < 1500u; k++) big[k] = k * me;
        data[4000u + me] = big[1400] + big[data[3000] / 3u] + few[me % 3u].z + few[given[0].x - 1u].x * few[given[0].x - 1u].z;)");
    expect_agreement(*shader, counting_job());
}

TEST(AmdLimits, TheWavesOfAWorkgroupMeetAtBarriers) {
    const auto shader =
        compute("mail[me] = me * me; memoryBarrierShared(); barrier(); data[me] = mail[255u - me];", 256);
    EXPECT_NE(disassemble(compile_checked(*shader)).find("s_barrier"), std::string::npos);
    expect_agreement(*shader, counting_job());
}

TEST(AmdLimits, ADiscardEndsALoopThatHasNoOtherExit) {
    const auto shader = from_glsl(R"(#version 310 es
        layout(location = 0) out highp vec4 color;
        void main() {
            highp float x = gl_FragCoord.x;
            color = vec4(dFdy(floor(x / 4.0)), x, 1, 2);
            if (x < 2.0) discard;
            for (highp float y = 0.0; y < 9.0; y += floor(x / 2.0)) color.z += y;
            if (x > 9.0) for (;;) { x -= 1.0; if (x < 0.0) discard; }
        })",
                                  nir::Stage::fragment);
    expect_agreement(*shader, {.pixels = 0xf7bd});
}

TEST(AmdLimits, WhatCannotBeCompiledIsReported) {
    EXPECT_EQ(compile(*compute("uint big[40000]; big[me] = 1u; data[0] = big[data[1]];"), {}).error,
              "the shader's arrays exceed the limit of 120 KiB");
    EXPECT_EQ(compile(nir::Shader(nir::Stage::tess_eval), {}).error,
              std::string(nir::name(nir::Stage::tess_eval)) + " shaders are not supported");
}

// Each source of each instruction in turn names the wrong register.
TEST(AmdChecker, NoticesAnyMisplacedSource) {
    const auto shader =
        compute("uint x = me; for (uint k = 0u; k < given[0].x; k++) x = x * 3u + data[k]; data[me] = x;");
    Binary binary;
    Program program(nir::Stage::compute, binary);
    select_instructions(program, *shader, {});
    combine(program);
    place_tables(program);
    find_liveness(program);
    allocate_registers(program);
    check_allocation(program);
    unsigned tried = 0;
    for (const Block& block : program.blocks) {
        for (Instr* instr : block.instrs) {
            for (Value& source : instr->srcs()) {
                if (!source.is_temp())
                    continue;
                ++tried;
                source.reg ^= 1;
                EXPECT_THROW(check_allocation(program), Failure) << print(*instr);
                source.reg ^= 1;
            }
        }
    }
    EXPECT_GT(tried, 10U);
}

} // namespace
} // namespace tepui::amd::compiler::test
