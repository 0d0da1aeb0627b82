// Loops over lanes, in the shape that compilers vectorise, and branchless arithmetic to put in them.
#pragma once

#include "amd/sim/shader/wave.hpp"
#include "util/bits.hpp"

#include <algorithm>
#include <bit>

namespace tepui::amd::sim {

inline constexpr unsigned row_lanes = 16;
inline constexpr uint32_t sign_bit = 0x80000000, exponent_bits = 0x7f800000;

// How many lanes must be computed: whole rows, up to the last active one.
inline unsigned lanes_to_compute(LaneMask active) {
    return (std::bit_width(active) + row_lanes - 1) & -row_lanes;
}

// `count` is a multiple of a row. A lane may read only its own element of what the loop writes.
template <class Body>
[[gnu::always_inline]] inline void for_lanes(size_t count, Body body) {
    for (size_t row = 0; row < count; row += row_lanes) {
#pragma omp simd
        for (size_t i = 0; i < row_lanes; ++i)
            body(row + i);
    }
}

// Likewise, and passes all ones for the lanes of the mask and zero for the others.
template <class Body>
[[gnu::always_inline]] inline void for_lanes(size_t count, LaneMask mask, Body body) {
    for (size_t row = 0; row < count; row += row_lanes) {
        const auto bits = static_cast<uint32_t>(mask >> row);
#pragma omp simd
        for (uint32_t i = 0; i < row_lanes; ++i)
            body(row + i, -(bits >> i & 1));
    }
}

inline void copy_lanes(uint32_t* to, const uint32_t* from, LaneMask lanes) {
    for_lanes(lanes_to_compute(lanes), lanes,
              [=](size_t i, uint32_t on) { to[i] = (from[i] & on) | (to[i] & ~on); });
}

constexpr LaneMask first_lanes(unsigned count) {
    return count >= max_lanes ? ~LaneMask{0} : (LaneMask{1} << count) - 1;
}

constexpr LaneMask whole_quads(LaneMask lanes) {
    lanes |= lanes >> 2;
    return ((lanes | lanes >> 1) & 0x1111111111111111) * 15;
}

inline float float_of(uint32_t bits) {
    return std::bit_cast<float>(bits);
}

inline uint32_t bits_of(float value) {
    return std::bit_cast<uint32_t>(value);
}

// Ignores the upper half.
inline uint32_t widen_half(uint32_t half) {
    const uint32_t magnitude = half & 0x7fff;
    const uint32_t normal = (magnitude << 13) + (112U << 23);
    const uint32_t tiny = bits_of(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
    return (magnitude < 0x400    ? tiny
            : magnitude < 0x7c00 ? normal
                                 : normal | exponent_bits) |
           (half & 0x8000) << 16;
}

// `nearest` is all ones to round to nearest even, and zero to round towards zero.
inline uint32_t narrow_half(uint32_t bits, uint32_t nearest) {
    const uint32_t magnitude = bits & ~sign_bit, exponent = magnitude >> 23;
    const uint32_t wide = exponent < 113 ? (magnitude & 0x7fffff) | 0x800000 : magnitude - (112U << 23);
    const uint32_t shift = 126 - std::min(std::max(exponent, 95U), 113U);
    const uint32_t rounding = ((1U << (shift - 1)) - 1 + (wide >> shift & 1)) & nearest;
    const uint32_t finite = std::min((wide + rounding) >> shift, 0x7bffU - nearest);
    const uint32_t special = magnitude > exponent_bits ? 0x7e00 : 0x7c00;
    return (exponent == 255 ? special : finite) | (bits >> 16 & 0x8000);
}

constexpr uint64_t reverse_bits(uint64_t bits) {
    bits = __builtin_bswap64(bits);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    return (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
}

} // namespace tepui::amd::sim
