// Every ALU operation against the IR's definition, with its sources in VGPRs, in SGPRs and constant.
#include "run.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tepui::amd::compiler::test {
namespace {

void check_operation(nir::Op op, unsigned bits) {
    for (uint32_t seed = 0; seed < 4; ++seed) {
        const oracle::OperationCheck check(op, bits, seed);
        const Binary binary = compile_checked(check.shader, {.wave_size = uint8_t(seed < 2 ? 32 : 64)});
        check.expect_results(
            execute(check.shader, binary, {.constants = check.constants, .storage = check.storage}).storage);
    }
}

TEST(AmdArithmetic, EveryOperationOn32Bits) {
    for (auto op = nir::Op::fneg; nir::is_alu(op); op = nir::Op(unsigned(op) + 1))
        if (op != nir::Op::f2f16 && op != nir::Op::f2f32)
            check_operation(op, 32);
}

TEST(AmdArithmetic, EveryFloatOperationOn16Bits) {
    using enum nir::Op;
    for (auto op = fneg; nir::is_alu(op); op = nir::Op(unsigned(op) + 1))
        if (op <= fcos || (op >= fadd && op <= fpow) || op == fdot || (op >= flt && op <= fne) ||
            op == ffma || op == flrp)
            check_operation(op, 16);
}

TEST(AmdArithmetic, MediumPrecisionExpressions) {
    const auto shader = from_glsl(R"(#version 310 es
        precision mediump float;
        layout(local_size_x = 8) in;
        layout(std430, binding = 0) buffer Data { mediump vec4 data[]; };
        void main() {
            uint me = 4u * gl_LocalInvocationIndex;
            vec4 a = data[me], b = data[me + 1u];
            vec4 sum = a * b.wzyx + vec4(1.5, -2.0, 0.0, 2.0);
            data[me] = clamp(sum - abs(b) * a.xxyy, 0.0, 1.0) + max(sum.zwxy, -sum) * vec4(0.0, 2.0, 0.0, 1.875);
            data[me + 1u] = mix(sum + a, -(b * 3.0), lessThan(a, b)) - floor(sum.yxwz);
            data[me + 2u].xyz = mix(a.zyx, sum.xzw, 0.5) + dot(a.xyz + 1.0, b.xyz - 1.0);
        })",
                                  nir::Stage::compute, {.narrow_mediump = true});
    ASSERT_NE(disassemble(compile_checked(*shader)).find("v_pk_fma_f16"), std::string::npos);
    std::minstd_rand random;
    Job job{.storage = Words(128)};
    std::ranges::generate(job.storage,
                          [&] { return oracle::pick_float(random, true) | uint32_t(random() % 2) << 31; });
    const Words expected = interpret(*shader, job).storage;
    for (const Options& options : variants(0)) {
        const Words got = execute(*shader, compile_checked(*shader, options), job).storage;
        for (size_t i = 0; i < got.size(); ++i)
            ASSERT_EQ(std::bit_cast<float>(got[i]), std::bit_cast<float>(expected[i])) << "word " << i;
    }
}

} // namespace
} // namespace tepui::amd::compiler::test
