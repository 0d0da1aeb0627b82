// Vector instructions with 64-bit operands. They are rare, and run a lane at a time.
#include "amd/sim/shader/make_kernel.hpp"

namespace tepui::amd::sim {
namespace {

WideKernel wide_comparison(const OpInfo& info) {
    if (tests_class(info))
        return wide([](uint64_t a, uint32_t classes) { return class_bit(a, 11, 52) & classes; });
    if (info.src[0] == Type::f64)
        return wide([](double a, double b, uint32_t relations) { return relation(a, b) & relations; });
    if (info.src[0] == Type::i64)
        return wide([](int64_t a, int64_t b, uint32_t relations) { return relation(a, b) & relations; });
    return wide([](uint64_t a, uint64_t b, uint32_t relations) { return relation(a, b) & relations; });
}

} // namespace

WideKernel wide_kernel(Op op) {
    using enum Op;
    if (op_info(op).encoding == Encoding::vopc)
        return wide_comparison(op_info(op));
    switch (op) {
    case v_add_f64: return wide([](double a, double b) { return a + b; });
    case v_mul_f64: return wide([](double a, double b) { return a * b; });
    case v_fma_f64: return wide([](double a, double b, double c) { return std::fma(a, b, c); });
    case v_min_f64: return wide([](double a, double b) { return minimum(a, b); });
    case v_max_f64: return wide([](double a, double b) { return maximum(a, b); });
    case v_trunc_f64: return wide([](double a) { return std::trunc(a); });
    case v_ceil_f64: return wide([](double a) { return std::ceil(a); });
    case v_floor_f64: return wide([](double a) { return std::floor(a); });
    case v_rndne_f64: return wide([](double a) { return std::nearbyint(a); });
    case v_fract_f64: return wide([](double a) { return fraction(a, 1 - 0x1p-53); });
    case v_rcp_f64: return wide([](double a) { return 1 / a; });
    case v_sqrt_f64: return wide([](double a) { return std::sqrt(a); });
    case v_rsq_f64: return wide([](double a) { return 1 / std::sqrt(a); });
    case v_ldexp_f64: return wide([](double a, int32_t b) { return std::ldexp(a, b); });
    case v_frexp_mant_f64: return wide([](double a) { return mantissa_of(a); });
    case v_frexp_exp_i32_f64: return wide([](double a) { return exponent_of(a); });
    case v_cvt_f64_f32: return wide([](float a) { return static_cast<double>(a); });
    case v_cvt_f64_i32: return wide([](int32_t a) { return static_cast<double>(a); });
    case v_cvt_f64_u32: return wide([](uint32_t a) { return static_cast<double>(a); });
    case v_cvt_f32_f64: return wide([](double a) { return static_cast<float>(a); });
    case v_cvt_i32_f64: return wide([](double a) { return to_integer<int32_t>(a); });
    case v_cvt_u32_f64: return wide([](double a) { return to_integer<uint32_t>(a); });
    case v_lshlrev_b64: return wide([](uint32_t a, uint64_t b) { return b << a % 64; });
    case v_lshrrev_b64: return wide([](uint32_t a, uint64_t b) { return b >> a % 64; });
    case v_ashrrev_i64: return wide([](uint32_t a, int64_t b) { return b >> a % 64; });
    case v_mad_u64_u32: return wide([](uint32_t a, uint32_t b, uint64_t c) { return uint64_t{a} * b + c; });
    case v_mad_i64_i32: return wide([](int32_t a, int32_t b, uint64_t c) { return int64_t{a} * b + c; });
    default: return nullptr;
    }
}

// Bit 64 of the sum.
WideKernel wide_carry_kernel(Op op) {
    if (op == Op::v_mad_u64_u32)
        return wide([](uint32_t a, uint32_t b, uint64_t c) { return uint64_t{a} * b + c < c; });
    if (op == Op::v_mad_i64_i32)
        return wide([](int32_t a, int32_t b, int64_t c) { return c < -(int64_t{a} * b); });
    return nullptr;
}

} // namespace tepui::amd::sim
