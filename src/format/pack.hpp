// One texel of any uncompressed format, to and from numbers. sRGB texels are not decoded or encoded.
#pragma once

#include "format/format.hpp"

namespace tepui::format {

// Red, green, blue and alpha, or depth and stencil. A double holds every channel's value exactly.
using Texel = std::array<double, 4>;

// e5b9g9r9 has three mantissas, each worth 2^(exponent - bias).
inline constexpr int shared_mantissa_bits = 9, shared_exponent_bias = 24;

inline bool has_shared_exponent(const Description& description) {
    return description.color[0].bits == shared_mantissa_bits;
}
uint32_t encode_unsigned_float(double value, unsigned bits);

// Absent channels read as 0, and an absent alpha as 1.
Texel unpack(const Description& description, const void* source);
inline Texel unpack(Format format, const void* source) {
    return unpack(describe(format), source);
}

// Values are rounded to nearest and clamped to what the channel holds; depth is clamped to [0, 1].
void pack(const Description& description, const Texel& texel, void* destination);
inline void pack(Format format, const Texel& texel, void* destination) {
    pack(describe(format), texel, destination);
}

} // namespace tepui::format
