// Integer and bitwise arithmetic. A lane mask arrives as 0 or 1 in each lane.
#include "amd/sim/shader/make_kernel.hpp"

namespace tepui::amd::sim {
namespace {

using U = uint32_t;
using I = int32_t;

U low_24(U value) {
    return value & 0xffffff;
}

int64_t signed_24(I value) {
    return value << 8 >> 8;
}

template <class T>
T middle(T a, T b, T c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

template <class Narrow>
U saturated(int64_t value) {
    using Limits = std::numeric_limits<Narrow>;
    return static_cast<std::make_unsigned_t<Narrow>>(
        std::clamp<int64_t>(value, Limits::min(), Limits::max()));
}

template <class T>
T bit_field(T value, U offset, U width) {
    const U unused = -width & 31;
    return width % 32 == 0 ? 0 : static_cast<T>(value >> offset % 32 << unused) >> unused;
}

// Sums a function of the matching fields of two values.
template <unsigned width, class T, class Function>
U sum_fields(T a, T b, Function function) {
    U sum = 0;
    for (unsigned offset = 0; offset < 32; offset += width)
        sum += function(bit_field(a, offset, width), bit_field(b, offset, width));
    return sum;
}

constexpr auto distance = [](U a, U b) { return std::max(a, b) - std::min(a, b); };
constexpr auto product = [](U a, U b) { return a * b; };

U permute_bytes(U high, U low, U selectors) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    U result = 0;
    for (unsigned offset = 0; offset < 32; offset += 8) {
        const U selector = selectors >> offset & 255;
        const uint64_t byte = selector < 8    ? bytes >> 8 * selector
                              : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                              : -uint64_t{selector > 12};
        result |= (byte & 255) << offset;
    }
    return result;
}

I leading_zeros(U value) {
    return value != 0 ? std::countl_zero(value) : -1;
}

// clang-format off
Kernel sum_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_add_nc_u32: case v_add_nc_i32: case v_add_co_u32: case v_add_nc_u16: case v_add_nc_i16:
    case v_pk_add_u16: case v_pk_add_i16:
        return kernel([](U a, U b) { return a + b; });
    case v_sub_nc_u32: case v_sub_nc_i32: case v_sub_co_u32: case v_sub_nc_u16: case v_sub_nc_i16:
    case v_pk_sub_u16: case v_pk_sub_i16:
        return kernel([](U a, U b) { return a - b; });
    case v_subrev_nc_u32: case v_subrev_co_u32: return kernel([](U a, U b) { return b - a; });
    case v_add3_u32: case v_add_co_ci_u32: return kernel([](U a, U b, U c) { return a + b + c; });
    case v_sub_co_ci_u32: return kernel([](U a, U b, U c) { return a - b - c; });
    case v_subrev_co_ci_u32: return kernel([](U a, U b, U c) { return b - a - c; });
    case v_xad_u32: return kernel([](U a, U b, U c) { return (a ^ b) + c; });
    case v_lshl_add_u32: return kernel([](U a, U b, U c) { return (a << b % 32) + c; });
    case v_add_lshl_u32: return kernel([](U a, U b, U c) { return (a + b) << c % 32; });
    case v_sad_u8: return kernel([](U a, U b, U c) { return sum_fields<8>(a, b, distance) + c; });
    case v_sad_hi_u8: return kernel([](U a, U b, U c) { return (sum_fields<8>(a, b, distance) << 16) + c; });
    case v_sad_u16: return kernel([](U a, U b, U c) { return sum_fields<16>(a, b, distance) + c; });
    case v_sad_u32: return kernel([](U a, U b, U c) { return distance(a, b) + c; });
    case v_msad_u8:
        return kernel([](U a, U b, U c) {
            return sum_fields<8>(a, b, [](U x, U y) { return y != 0 ? distance(x, y) : 0; }) + c;
        });
    case v_lerp_u8:
        return kernel([](U a, U b, U c) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101); });
    default: return nullptr;
    }
}

Kernel product_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_mul_lo_u32: case v_mul_lo_u16: case v_pk_mul_lo_u16: return kernel([](U a, U b) { return a * b; });
    case v_mul_hi_u32: return kernel([](U a, U b) { return uint64_t{a} * b >> 32; });
    case v_mul_hi_i32: return kernel([](I a, I b) { return int64_t{a} * b >> 32; });
    case v_mul_u32_u24: return kernel([](U a, U b) { return low_24(a) * low_24(b); });
    case v_mul_i32_i24: return kernel([](I a, I b) { return signed_24(a) * signed_24(b); });
    case v_mul_hi_u32_u24: return kernel([](U a, U b) { return uint64_t{low_24(a)} * low_24(b) >> 32; });
    case v_mul_hi_i32_i24: return kernel([](I a, I b) { return signed_24(a) * signed_24(b) >> 32; });
    case v_mad_u32_u24: return kernel([](U a, U b, U c) { return low_24(a) * low_24(b) + c; });
    case v_mad_i32_i24: return kernel([](I a, I b, I c) { return signed_24(a) * signed_24(b) + c; });
    case v_mad_u16: case v_mad_i16: case v_mad_u32_u16: case v_mad_i32_i16: case v_pk_mad_u16: case v_pk_mad_i16:
        return kernel([](U a, U b, U c) { return a * b + c; });
    case v_dot2_i32_i16: return kernel([](I a, I b, U c) { return sum_fields<16>(a, b, product) + c; });
    case v_dot2_u32_u16: return kernel([](U a, U b, U c) { return sum_fields<16>(a, b, product) + c; });
    case v_dot4_i32_i8: case v_dot4c_i32_i8:
        return kernel([](I a, I b, U c) { return sum_fields<8>(a, b, product) + c; });
    case v_dot4_u32_u8: return kernel([](U a, U b, U c) { return sum_fields<8>(a, b, product) + c; });
    case v_dot8_i32_i4: return kernel([](I a, I b, U c) { return sum_fields<4>(a, b, product) + c; });
    case v_dot8_u32_u4: return kernel([](U a, U b, U c) { return sum_fields<4>(a, b, product) + c; });
    default: return nullptr;
    }
}

Kernel order_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_min_i32: case v_min_i16: case v_pk_min_i16: return kernel([](I a, I b) { return I{std::min(a, b)}; });
    case v_max_i32: case v_max_i16: case v_pk_max_i16: return kernel([](I a, I b) { return I{std::max(a, b)}; });
    case v_min_u32: case v_min_u16: case v_pk_min_u16: return kernel([](U a, U b) { return U{std::min(a, b)}; });
    case v_max_u32: case v_max_u16: case v_pk_max_u16: return kernel([](U a, U b) { return U{std::max(a, b)}; });
    case v_min3_i32: case v_min3_i16: return kernel([](I a, I b, I c) { return std::min(std::min(a, b), c); });
    case v_max3_i32: case v_max3_i16: return kernel([](I a, I b, I c) { return std::max(std::max(a, b), c); });
    case v_min3_u32: case v_min3_u16: return kernel([](U a, U b, U c) { return std::min(std::min(a, b), c); });
    case v_max3_u32: case v_max3_u16: return kernel([](U a, U b, U c) { return std::max(std::max(a, b), c); });
    case v_med3_i32: case v_med3_i16: return kernel([](I a, I b, I c) { return middle(a, b, c); });
    case v_med3_u32: case v_med3_u16: return kernel([](U a, U b, U c) { return middle(a, b, c); });
    case v_cvt_pk_u16_u32:
        return kernel([](U a, U b) { return saturated<uint16_t>(a) | saturated<uint16_t>(b) << 16; });
    case v_cvt_pk_i16_i32:
        return kernel([](I a, I b) { return saturated<int16_t>(a) | saturated<int16_t>(b) << 16; });
    case v_sat_pk_u8_i16:
        return kernel([](I a) { return saturated<uint8_t>(a << 16 >> 16) | saturated<uint8_t>(a >> 16) << 8; });
    default: return nullptr;
    }
}

Kernel bit_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_mov_b32: case v_interp_mov_f32: return kernel([](U a) { return a; });
    case v_cndmask_b32: return kernel([](U a, U b, U c) { return c != 0 ? b : a; });
    case v_not_b32: return kernel([](U a) { return ~a; });
    case v_and_b32: return kernel([](U a, U b) { return a & b; });
    case v_or_b32: return kernel([](U a, U b) { return a | b; });
    case v_xor_b32: return kernel([](U a, U b) { return a ^ b; });
    case v_xnor_b32: return kernel([](U a, U b) { return ~(a ^ b); });
    case v_xor3_b32: return kernel([](U a, U b, U c) { return a ^ b ^ c; });
    case v_or3_b32: return kernel([](U a, U b, U c) { return a | b | c; });
    case v_and_or_b32: return kernel([](U a, U b, U c) { return (a & b) | c; });
    case v_lshl_or_b32: return kernel([](U a, U b, U c) { return a << b % 32 | c; });
    case v_lshlrev_b32: return kernel([](U a, U b) { return b << a % 32; });
    case v_lshrrev_b32: return kernel([](U a, U b) { return b >> a % 32; });
    case v_ashrrev_i32: return kernel([](U a, I b) { return b >> a % 32; });
    case v_lshlrev_b16: case v_pk_lshlrev_b16: return kernel([](U a, U b) { return b << a % 16; });
    case v_lshrrev_b16: case v_pk_lshrrev_b16: case v_ashrrev_i16: case v_pk_ashrrev_i16:
        return kernel([](U a, I b) { return b >> a % 16; });
    case v_bfe_u32: return kernel([](U a, U b, U c) { return bit_field(a, b, c); });
    case v_bfe_i32: return kernel([](I a, U b, U c) { return bit_field(a, b, c); });
    case v_bfi_b32: return kernel([](U a, U b, U c) { return (a & b) | (~a & c); });
    case v_bfm_b32: return kernel([](U a, U b) { return ((1U << a % 32) - 1) << b % 32; });
    case v_alignbit_b32: return kernel([](U a, U b, U c) { return (uint64_t{a} << 32 | b) >> c % 32; });
    case v_alignbyte_b32: return kernel([](U a, U b, U c) { return (uint64_t{a} << 32 | b) >> c % 4 * 8; });
    case v_perm_b32: return kernel([](U a, U b, U c) { return permute_bytes(a, b, c); });
    case v_pack_b32_f16: return kernel([](U a, U b) { return a | b << 16; });
    case v_bfrev_b32: return kernel([](U a) { return reverse_bits(a) >> 32; });
    case v_ffbh_u32: return kernel([](U a) { return leading_zeros(a); });
    case v_ffbh_i32: return kernel([](I a) { return leading_zeros(a ^ a >> 31); });
    case v_ffbl_b32: return kernel([](U a) { return a != 0 ? std::countr_zero(a) : -1; });
    case v_bcnt_u32_b32: return kernel([](U a, U b) { return std::popcount(a) + b; });
    case v_mbcnt_lo_u32_b32:
        return kernel([](U a, U b, U lane) { return std::popcount(a & first_lanes(lane)) + b; });
    case v_mbcnt_hi_u32_b32:
        return kernel([](U a, U b, U lane) { return std::popcount(a & first_lanes(lane) >> 32) + b; });
    default: return nullptr;
    }
}

Kernel saturating_kernel(Op op) {
    using enum Op;
    switch (op) {
    case v_add_nc_u32: case v_add_co_u32: return kernel([](U a, U b) { return a + std::min(b, ~a); });
    case v_sub_nc_u32: case v_sub_co_u32: case v_sub_nc_u16: case v_pk_sub_u16:
        return kernel([](U a, U b) { return a - std::min(a, b); });
    case v_subrev_nc_u32: case v_subrev_co_u32: return kernel([](U a, U b) { return b - std::min(a, b); });
    case v_add_nc_i32: return kernel([](I a, I b) { return saturated<I>(int64_t{a} + b); });
    case v_sub_nc_i32: return kernel([](I a, I b) { return saturated<I>(int64_t{a} - b); });
    default: return nullptr;
    }
}
// clang-format on

} // namespace

Kernel integer_kernel(Op op, bool saturate) {
    // Other 16-bit results are exact in 32 bits, and are saturated as they are stored.
    if (saturate && (saturating_kernel(op) || !is_16_bit(op_info(op).dst)))
        return saturating_kernel(op);
    for (const auto find : {bit_kernel, sum_kernel, product_kernel, order_kernel})
        if (const Kernel found = find(op))
            return found;
    return nullptr;
}

Kernel carry_kernel(Op op) {
    switch (op) {
    case Op::v_add_co_u32: return kernel([](U a, U b) { return a + b < a; });
    case Op::v_sub_co_u32: return kernel([](U a, U b) { return a < b; });
    case Op::v_subrev_co_u32: return kernel([](U a, U b) { return b < a; });
    case Op::v_add_co_ci_u32: return kernel([](U a, U b, U c) { return (uint64_t{a} + b + c) >> 32; });
    case Op::v_sub_co_ci_u32: return kernel([](U a, U b, U c) { return a < uint64_t{b} + c; });
    case Op::v_subrev_co_ci_u32: return kernel([](U a, U b, U c) { return b < uint64_t{a} + c; });
    default: return nullptr;
    }
}

} // namespace tepui::amd::sim
