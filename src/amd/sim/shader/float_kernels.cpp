// Floating-point arithmetic, conversions and comparisons. Results are correctly rounded or nearly so, even
// where silicon allows itself more.
#include "amd/sim/shader/make_kernel.hpp"

#include <numbers>

namespace tepui::amd::sim {
namespace {

// In the legacy multiplications, zero times anything is zero.
bool has_zero(float a, float b) {
    return a == 0 || b == 0;
}

// Between the bits of floats and integers in the same order. It is its own inverse.
int32_t reorder(int32_t bits) {
    return bits ^ (bits >> 31 & INT32_MAX);
}

// With a NaN among them, it is the least of the others.
float median(float a, float b, float c) {
    const auto key = [](float value) { return value == value ? reorder(bits_of(value)) : INT32_MAX; };
    const int32_t low = std::min(key(a), key(b)), high = std::max(key(a), key(b)), third = key(c);
    const bool has_nan = std::max(high, third) == INT32_MAX;
    return float_of(reorder(has_nan ? std::min(low, third) : std::max(low, std::min(high, third))));
}

// Of an angle in turns, between -1/4 and 1/4.
[[gnu::always_inline]] inline float sine_near_zero(double turns) {
    const double x = turns * (2 * std::numbers::pi), square = x * x;
    double series = 1 - square * (1.0 / (12 * 13));
    series = 1 - series * square * (1.0 / (10 * 11));
    series = 1 - series * square * (1.0 / (8 * 9));
    series = 1 - series * square * (1.0 / (6 * 7));
    series = 1 - series * square * (1.0 / (4 * 5));
    return static_cast<float>(x * (1 - series * square * (1.0 / (2 * 3))));
}

float sine(float turns) {
    const float near = turns - std::nearbyint(turns);
    return sine_near_zero(std::fabs(near) > 0.25F ? std::copysign(0.5F, near) - near : near);
}

float cosine(float turns) {
    return sine_near_zero(0.25 - std::fabs(turns - std::nearbyint(turns)));
}

// These two are series rather than library calls, so that they become vector code.
float power_of_two(float exponent) {
    const float inside = std::min(std::max(exponent, -160.0F), 130.0F), whole = std::nearbyint(inside);
    const double x = (inside - whole) * std::numbers::ln2;
    double series = 1;
#pragma GCC unroll 9
    for (int term = 9; term > 0; --term)
        series = 1 + series * x * (1.0 / term);
    // In two steps, each of which is a normal float.
    const int32_t total = to_integer<int32_t>(whole), first = total / 2;
    return static_cast<float>(series) * float_of((first + 127U) << 23) *
           float_of((total - first + 127U) << 23);
}

float binary_logarithm(float value) {
    const float scale = value < 1 ? 32 : 0; // lifts subnormals
    const uint32_t bits = bits_of(value < 1 ? value * 0x1p32F : value);
    const int32_t exponent = static_cast<int32_t>(bits - bits_of(std::numbers::sqrt2_v<float> / 2)) >> 23;
    const double near_one = float_of(bits - (static_cast<uint32_t>(exponent) << 23));
    const double ratio = (near_one - 1) / (near_one + 1);
    double series = 0;
#pragma GCC unroll 6
    for (int term = 11; term > 0; term -= 2)
        series = series * ratio * ratio + 1.0 / term;
    const auto finite =
        static_cast<float>(static_cast<float>(exponent) - scale + 2 * std::numbers::log2e * ratio * series);
    const float special = value == 0 ? -INFINITY : value < 0 ? NAN : value;
    return (value > 0) & (value < INFINITY) ? finite : special;
}

// Chooses by the major axis of a direction.
float by_axis(float x, float y, float z, float if_x, float if_y, float if_z) {
    const bool z_wins = std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y);
    return z_wins ? if_z : std::fabs(y) >= std::fabs(x) ? if_y : if_x;
}

uint32_t normalized(float value, float lowest, float scale) {
    const float inside = value > lowest ? std::min(value, 1.0F) : value == value ? lowest : 0;
    return static_cast<int32_t>(std::nearbyint(inside * scale)) & 0xffff;
}

float half_at(uint32_t pair, unsigned offset) {
    return float_of(widen_half(pair >> offset));
}

// clang-format off
Kernel arithmetic_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_add_f32: case v_add_f16: case v_pk_add_f16: return kernel([](float a, float b) { return a + b; });
    case v_sub_f32: case v_sub_f16: return kernel([](float a, float b) { return a - b; });
    case v_subrev_f32: case v_subrev_f16: return kernel([](float a, float b) { return b - a; });
    case v_mul_f32: case v_mul_f16: case v_pk_mul_f16: return kernel([](float a, float b) { return a * b; });
    case v_fma_f32: case v_fmac_f32: case v_fmamk_f32: case v_fmaak_f32:
    case v_fma_f16: case v_fmac_f16: case v_fmamk_f16: case v_fmaak_f16: case v_pk_fma_f16: case v_pk_fmac_f16:
    case v_fma_mix_f32: case v_fma_mixlo_f16: case v_fma_mixhi_f16:
    case v_interp_p1_f32: case v_interp_p2_f32: case v_interp_p1ll_f16: case v_interp_p1lv_f16:
    case v_interp_p2_f16:
        return kernel([](float a, float b, float c) { return std::fma(a, b, c); });
    case v_mul_legacy_f32: return kernel([](float a, float b) { return has_zero(a, b) ? 0 : a * b; });
    case v_fma_legacy_f32: case v_fmac_legacy_f32:
        return kernel([](float a, float b, float c) { return has_zero(a, b) ? 0 + c : std::fma(a, b, c); });
    case v_min_f32: case v_min_f16: case v_pk_min_f16:
        return kernel([](float a, float b) { return minimum(a, b); });
    case v_max_f32: case v_max_f16: case v_pk_max_f16:
        return kernel([](float a, float b) { return maximum(a, b); });
    case v_min3_f32: case v_min3_f16:
        return kernel([](float a, float b, float c) { return minimum(minimum(a, b), c); });
    case v_max3_f32: case v_max3_f16:
        return kernel([](float a, float b, float c) { return maximum(maximum(a, b), c); });
    case v_med3_f32: case v_med3_f16: return kernel([](float a, float b, float c) { return median(a, b, c); });
    case v_dot2_f32_f16: case v_dot2c_f32_f16:
        return kernel([](uint32_t a, uint32_t b, float c) {
            return std::fma(half_at(a, 16), half_at(b, 16), std::fma(half_at(a, 0), half_at(b, 0), c));
        });
    case v_cubeid_f32:
        return kernel([](float x, float y, float z) {
            return by_axis(x, y, z, x < 0 ? 1 : 0, y < 0 ? 3 : 2, z < 0 ? 5 : 4);
        });
    case v_cubesc_f32:
        return kernel([](float x, float y, float z) { return by_axis(x, y, z, x < 0 ? z : -z, x, z < 0 ? -x : x); });
    case v_cubetc_f32:
        return kernel([](float x, float y, float z) { return by_axis(x, y, z, -y, y < 0 ? -z : z, -y); });
    case v_cubema_f32: return kernel([](float x, float y, float z) { return 2 * by_axis(x, y, z, x, y, z); });
    default: return nullptr;
    }
}

Kernel function_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_trunc_f32: case v_trunc_f16: return kernel([](float a) { return std::trunc(a); });
    case v_ceil_f32: case v_ceil_f16: return kernel([](float a) { return std::ceil(a); });
    case v_floor_f32: case v_floor_f16: return kernel([](float a) { return std::floor(a); });
    case v_rndne_f32: case v_rndne_f16: return kernel([](float a) { return std::nearbyint(a); });
    case v_fract_f32: return kernel([](float a) { return fraction(a, 1 - 0x1p-24F); });
    case v_fract_f16: return kernel([](float a) { return fraction(a, 1 - 0x1p-11F); });
    case v_rcp_f32: case v_rcp_iflag_f32: case v_rcp_f16: return kernel([](float a) { return 1 / a; });
    case v_sqrt_f32: case v_sqrt_f16: return kernel([](float a) { return std::sqrt(a); });
    case v_rsq_f32: case v_rsq_f16: return kernel([](float a) { return 1 / std::sqrt(a); });
    case v_exp_f32: case v_exp_f16: return kernel([](float a) { return power_of_two(a); });
    case v_log_f32: case v_log_f16: return kernel([](float a) { return binary_logarithm(a); });
    case v_sin_f32: case v_sin_f16: return kernel([](float a) { return sine(a); });
    case v_cos_f32: case v_cos_f16: return kernel([](float a) { return cosine(a); });
    case v_ldexp_f32: case v_ldexp_f16: return kernel([](float a, int32_t b) { return std::ldexp(a, b); });
    case v_frexp_mant_f32: case v_frexp_mant_f16: return kernel([](float a) { return mantissa_of(a); });
    case v_frexp_exp_i32_f32: case v_frexp_exp_i16_f16: return kernel([](float a) { return exponent_of(a); });
    default: return nullptr;
    }
}

Kernel conversion_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_cvt_f16_f32: case v_cvt_f32_f16: return kernel([](float a) { return a; });
    case v_cvt_f32_i32: case v_cvt_f16_i16: case v_cvt_f16_u16:
        return kernel([](int32_t a) { return static_cast<float>(a); });
    case v_cvt_f32_u32: return kernel([](uint32_t a) { return static_cast<float>(a); });
    case v_cvt_f32_ubyte0: return kernel([](int32_t a) { return static_cast<float>(a & 255); });
    case v_cvt_f32_ubyte1: return kernel([](int32_t a) { return static_cast<float>(a >> 8 & 255); });
    case v_cvt_f32_ubyte2: return kernel([](int32_t a) { return static_cast<float>(a >> 16 & 255); });
    case v_cvt_f32_ubyte3: return kernel([](int32_t a) { return static_cast<float>(a >> 24 & 255); });
    case v_cvt_off_f32_i4: return kernel([](int32_t a) { return static_cast<float>(a << 28 >> 28) / 16; });
    case v_cvt_i32_f32: return kernel([](float a) { return to_integer<int32_t>(a); });
    case v_cvt_u32_f32: return kernel([](float a) { return to_integer<uint32_t>(a); });
    case v_cvt_i16_f16: return kernel([](float a) { return to_integer<int16_t>(a); });
    case v_cvt_u16_f16: return kernel([](float a) { return to_integer<uint16_t>(a); });
    case v_cvt_flr_i32_f32: return kernel([](float a) { return to_integer<int32_t>(std::floor(a)); });
    case v_cvt_rpi_i32_f32: return kernel([](float a) { return to_integer<int32_t>(std::floor(a + 0.5)); });
    case v_cvt_norm_i16_f16: return kernel([](float a) { return normalized(a, -1, 32767); });
    case v_cvt_norm_u16_f16: return kernel([](float a) { return normalized(a, 0, 65535); });
    case v_cvt_pknorm_i16_f32: case v_cvt_pknorm_i16_f16:
        return kernel([](float a, float b) { return normalized(a, -1, 32767) | normalized(b, -1, 32767) << 16; });
    case v_cvt_pknorm_u16_f32: case v_cvt_pknorm_u16_f16:
        return kernel([](float a, float b) { return normalized(a, 0, 65535) | normalized(b, 0, 65535) << 16; });
    case v_cvt_pkrtz_f16_f32:
        return kernel([](uint32_t a, uint32_t b) { return narrow_half(a, 0) | narrow_half(b, 0) << 16; });
    case v_cvt_pk_u8_f32:
        return kernel([](float a, uint32_t byte, uint32_t c) {
            const unsigned offset = byte % 4 * 8;
            return (c & ~(255U << offset)) | uint32_t{to_integer<uint8_t>(std::nearbyint(a))} << offset;
        });
    default: return nullptr;
    }
}
// clang-format on

} // namespace

Kernel float_kernel(Op op) {
    for (const auto find : {arithmetic_kernel, function_kernel, conversion_kernel})
        if (const Kernel found = find(op))
            return found;
    return nullptr;
}

uint32_t relations_of(const OpInfo& info) {
    const bool true_of_nan = info.src[0] == Type::f16 ? info.number >= 232 : (info.number & 8) != 0;
    return (info.number & 7) | (is_float(info.src[0]) && true_of_nan ? 8 : 0);
}

Kernel comparison_kernel(const OpInfo& info) {
    if (tests_class(info))
        return info.src[0] == Type::f16
                   ? kernel([](uint32_t a, uint32_t classes) { return class_bit(a, 5, 10) & classes; })
                   : kernel([](uint32_t a, uint32_t classes) { return class_bit(a, 8, 23) & classes; });
    if (is_float(info.src[0]))
        return kernel([](float a, float b, uint32_t relations) { return relation(a, b) & relations; });
    if (info.src[0] == Type::u32)
        return kernel([](uint32_t a, uint32_t b, uint32_t relations) { return relation(a, b) & relations; });
    return kernel([](int32_t a, int32_t b, uint32_t relations) { return relation(a, b) & relations; });
}

} // namespace tepui::amd::sim
