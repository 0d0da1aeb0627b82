// Four channels in one host register, as floats or as the bits that a shader sees.
#pragma once

#include <bit>
#include <cstdint>

namespace tepui::sim {

using Float4 = float __attribute__((vector_size(16)));
using Int4 = int32_t __attribute__((vector_size(16)));
// Integers for integer formats, the bits of floats for all others.
using Texel = uint32_t __attribute__((vector_size(16)));

inline Float4 as_floats(Texel texel) {
    return std::bit_cast<Float4>(texel);
}

inline Texel as_texel(Float4 value) {
    return std::bit_cast<Texel>(value);
}

inline Float4 splat(float value) {
    return Float4{value, value, value, value};
}

// A NaN becomes `low`.
template <class T>
T saturate(T value, T low, T high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

// One bit each for less, equal and greater.
enum class Compare : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

template <class T>
bool holds(Compare compare, T left, T right) {
    const unsigned outcome = left < right ? 1 : left == right ? 2 : 4;
    return (static_cast<unsigned>(compare) & outcome) != 0;
}

} // namespace tepui::sim
