// Every ALU operation against the IR's definition, with its sources in VGPRs, in SGPRs and constant.
#include "run.hpp"

#include "compiler/nir/builder.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tepui::amd::compiler::test {
namespace {

enum class Place : uint8_t { vgpr, sgpr, constant };
constexpr unsigned lanes = 32;
constexpr unsigned cases = 8; // in one shader

uint32_t pick_integer(std::minstd_rand& random) {
    constexpr std::array<uint32_t, 12> edges = {0,   1,      2,          3,          7,          10,
                                                641, 0xffff, 0x7fffffff, 0x80000000, 0xfffffff9, 0xffffffff};
    return random() % 2 == 0 ? edges[random() % edges.size()] : uint32_t(random() * 3) >> random() % 24;
}

// Small multiples of a quarter, whose sums and products are exact even in 16 bits.
uint32_t pick_float(std::minstd_rand& random, bool positive) {
    return std::bit_cast<uint32_t>(float(positive ? 1 + int(random() % 12) : int(random() % 25) - 12) / 4);
}

// Sources for which the result is defined.
std::array<nir::Constant, 4> pick_sources(nir::Op op, std::minstd_rand& random) {
    using enum nir::Op;
    const nir::OpInfo& info = nir::info(op);
    const bool positive = (op >= frcp && op <= flog2) || op == fpow || op == fdiv || op == f2u;
    std::array<nir::Constant, 4> sources{};
    for (unsigned i = 0; i < 4; ++i) {
        for (unsigned s = 0; s < info.source_count; ++s) {
            const char kind = char(info.sources[s] | 32);
            sources[s][i] = kind == 'f'   ? pick_float(random, positive)
                            : kind == 'b' ? random() % 2
                                          : pick_integer(random);
        }
        if (op >= idiv && op <= umod && sources[1][i] == 0)
            sources[1][i] = 6;
        if (op == ldexp)
            sources[1][i] = sources[1][i] % 16 - 8;
        if (op == fmod)
            sources[1][i] = std::bit_cast<uint32_t>(float(1 << random() % 3) / 2);
        if (op == unpack_half_2x16)
            sources[0][i] &= 0xbfffbfff;
        if (op == ubfe || op == ibfe || op == bfi) {
            const uint32_t bits = sources[info.source_count - 1][i] %= 33;
            sources[info.source_count - 2][i] %= std::min(33 - bits, 32U);
        }
    }
    return sources;
}

class OperationCheck {
public:
    OperationCheck(nir::Op op, unsigned bits, uint32_t seed)
        : op_(op), bits_(bits), random_(seed * 7919 + 1) {
        shader_.info.compute.local_size = {lanes, 1, 1};
        shader_.exactness_known = seed % 2 == 0;
        shader_.algebraic_rules = false;
        for (unsigned i = 0; i < cases; ++i)
            add_case(i);
        b_.finish(shader_.functions[shader_.add_function("main")]);
        nir::gather_info(shader_);
    }

    void run(uint8_t wave_size) const {
        const Words expected = interpret(shader_, job_).storage;
        const Words got = execute(shader_, compile_checked(shader_, {.wave_size = wave_size}), job_).storage;
        for (size_t i = 0; i < got.size(); ++i) {
            if (nir::info(op_).result != 'f') {
                ASSERT_EQ(got[i], expected[i]) << nir::name(op_) << ", word " << i;
                continue;
            }
            const auto right = std::bit_cast<float>(expected[i]);
            ASSERT_NEAR(std::bit_cast<float>(got[i]), right,
                        (bits_ == 16 ? 4e-3 : 1e-5) * std::max(std::abs(right), 1.0F))
                << nir::name(op_) << ", " << bits_ << " bits, word " << i;
        }
    }

private:
    nir::Value load(unsigned source, Place place, const std::vector<std::array<nir::Constant, 4>>& by_lane) {
        if (place == Place::constant)
            return b_.constant(4, by_lane[0][source]);
        const auto base = uint32_t(4 * job_.constants.size());
        for (const auto& sources : by_lane)
            job_.constants.insert(job_.constants.end(), sources[source].begin(), sources[source].end());
        return b_.memory(nir::Op::load_uniform, 4, {.base = base},
                         place == Place::vgpr ? lane_offset() : nir::Value());
    }

    nir::Value lane_offset() {
        return b_.imul(b_.load_system_value(nir::SystemValue::local_invocation_index), b_.imm_uint(16));
    }

    void add_case(unsigned index) {
        const nir::OpInfo& info = nir::info(op_);
        std::vector<std::array<nir::Constant, 4>> by_lane(lanes);
        std::ranges::generate(by_lane, [&] { return pick_sources(op_, random_); });
        const bool is_field = op_ == nir::Op::ubfe || op_ == nir::Op::ibfe || op_ == nir::Op::bfi;
        const std::string_view name = nir::name(op_);
        const unsigned width = name.starts_with("unpack") ? 1
                               : name.ends_with("2x16")   ? 2
                               : name.ends_with("4x8")    ? 4
                                                          : 1 + random_() % 4;

        std::array<nir::Value, 4> in;
        Place place{};
        for (unsigned s = 0; s < info.source_count; ++s) {
            if (!is_field || s + 1 < info.source_count) // an offset and its count belong together
                place = Place(random_() % 3);
            in[s] = b_.channels(load(s, place, by_lane), 0, width);
            if ((info.sources[s] | 32) == 'b')
                in[s] = b_.ine(in[s], b_.imm_uint(0));
            else if (bits_ == 16)
                in[s] = b_.f2f16(in[s]);
        }
        nir::Value result = b_.alu(op_, in[0], in[1], in[2], in[3]);
        result = b_.shape(result).bits == 1    ? b_.b2i(result)
                 : b_.shape(result).bits == 16 ? b_.f2f32(result)
                                               : result;
        b_.memory(nir::Op::store_ssbo, {}, {.base = index * 16 * lanes}, lane_offset(), result);
    }

    nir::Op op_;
    unsigned bits_;
    std::minstd_rand random_;
    nir::Shader shader_{nir::Stage::compute};
    nir::Builder b_{shader_};
    Job job_{.storage = Words(4 * lanes * cases)};
};

void check_operation(nir::Op op, unsigned bits) {
    for (uint32_t seed = 0; seed < 4; ++seed)
        OperationCheck(op, bits, seed).run(seed < 2 ? 32 : 64);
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
                          [&] { return pick_float(random, true) | uint32_t(random() % 2) << 31; });
    const Words expected = interpret(*shader, job).storage;
    for (const Options& options : variants(0)) {
        const Words got = execute(*shader, compile_checked(*shader, options), job).storage;
        for (size_t i = 0; i < got.size(); ++i)
            ASSERT_EQ(std::bit_cast<float>(got[i]), std::bit_cast<float>(expected[i])) << "word " << i;
    }
}

} // namespace
} // namespace tepui::amd::compiler::test
