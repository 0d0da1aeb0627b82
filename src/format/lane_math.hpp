// Arithmetic on one channel, without branches, so that the compiler can put a loop of it in vectors.
#pragma once

#include <bit>
#include <cstdint>

namespace tepui::format {

// At most `high`. NaN becomes zero.
inline double positive(double value, double high) {
    value = value > 0 ? value : 0;
    return value < high ? value : high;
}

// The same, ready to be rounded by truncation.
inline double plus_half(double value, double high) {
    return positive(value, high) + 0.5;
}

// Vectors convert only to and from signed words.
inline double from_unsigned(uint32_t word) {
    return static_cast<int32_t>(word ^ 1U << 31) + 0x1p31;
}

inline float power_of_two(int32_t exponent) {
    return std::bit_cast<float>((exponent + 127) << 23);
}

// A subnormal is a whole number of the smallest steps.
inline float from_half(uint32_t half) {
    const uint32_t size = half & 0x7fff;
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24F);
    const uint32_t normal = (size << 13) + ((size < 0x7c00 ? 112 : 224) << 23);
    return std::bit_cast<float>((size < 0x400 ? subnormal : normal) | (half & 0x8000) << 16);
}

// Adding one half leaves a subnormal's bits, rounded, at the bottom of the sum.
inline uint32_t to_half(float value) {
    constexpr int32_t least_normal = 113 << 23, too_large = 143 << 23, infinity = 255 << 23;
    const uint32_t bits = std::bit_cast<uint32_t>(value), size = bits & INT32_MAX;
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(size) + 0.5F) - (126 << 23);
    const uint32_t normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const auto is_below = [&](int32_t limit) { return static_cast<int32_t>(size) < limit; };
    const uint32_t special = is_below(infinity + 1) ? 0x7c00 : 0x7e00 | (size >> 13 & 0x1ff);
    return (bits >> 16 & 0x8000) | (is_below(least_normal) ? subnormal
                                    : is_below(too_large)  ? normal
                                                           : special);
}

} // namespace tepui::format
