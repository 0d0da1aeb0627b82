// IEEE 754 binary16, in integer arithmetic so that the host's floating-point mode cannot change a result.
#pragma once

#include <bit>
#include <cstdint>

namespace tepui {

constexpr float half_to_float(uint16_t half) {
    const uint32_t sign = (half & 0x8000U) << 16;
    const uint32_t magnitude = half & 0x7fffU;
    if (magnitude >= 0x7c00)
        return std::bit_cast<float>(sign | 0x7f800000 | magnitude << 13);
    if (magnitude >= 0x400)
        return std::bit_cast<float>(sign | (magnitude + (112 << 10)) << 13);
    return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

// Rounds to nearest, ties to even.
constexpr uint16_t float_to_half(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t sign = bits >> 16 & 0x8000;
    const uint32_t magnitude = bits & 0x7fffffff;
    const uint32_t exponent = magnitude >> 23;
    if (magnitude > 0x7f800000)
        return sign | 0x7e00 | (magnitude >> 13 & 0x1ff);
    if (exponent > 142)
        return sign | 0x7c00;
    if (exponent < 102)
        return sign;
    const bool subnormal = exponent < 113;
    const uint32_t wide = subnormal ? (magnitude & 0x7fffff) | 0x800000 : magnitude - (112 << 23);
    const uint32_t shift = subnormal ? 126 - exponent : 13;
    return sign | (wide + (1U << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift;
}

} // namespace tepui
