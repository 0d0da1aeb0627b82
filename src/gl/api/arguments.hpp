// Conversions with which the many typed forms of a function reach its one implementation.
#pragma once

#include "gl/types.hpp"
#include "util/lanes.hpp"

#include <algorithm>
#include <limits>

namespace tepui::gl {

// Maps the whole range of an integer type onto [0, 1] or [-1, 1].
template <class Number>
constexpr float normalized(Number value) {
    // In doubles, the product rounds to the same float as the quotient would.
    const auto scaled = [&] {
        return static_cast<float>(value * (1.0 / std::numeric_limits<Number>::max()));
    };
    if constexpr (std::is_floating_point_v<Number>)
        return static_cast<float>(value);
    else
        return std::is_signed_v<Number> ? std::max(scaled(), -1.0F) : scaled();
}

constexpr AttributeValue integer_value(uint32_t x, uint32_t y = 0, uint32_t z = 0, uint32_t w = 1) {
    return {{x, y, z, w}};
}

// For glVertexAttribP* and their like.
bool check_packed_type(Context& ctx, GLenum type);
AttributeValue unpacked_value(GLuint word, unsigned size, GLenum type, bool normalizes);

// How many values a function such as glLightfv or glTexParameteriv reads.
unsigned value_count(GLenum pname);

// The value given to glLight, glFog or the like.
struct Setting {
    template <class Number>
    explicit Setting(Number value) : values{static_cast<float>(value)}, color(values) {}

    template <class Number>
    Setting(const Number* given, GLenum pname) : is_vector(1) {
        const unsigned count = value_count(pname);
        // Each vector is made whole, since it is read so.
        const auto at = [&](unsigned i) { return i < count ? given[i] : Number{}; };
        const auto all = [&](auto convert) {
            return std::bit_cast<Vec4>(
                Lanes<float, 4>{convert(at(0)), convert(at(1)), convert(at(2)), convert(at(3))});
        };
        values = all([](Number n) { return static_cast<float>(n); });
        color = all([](Number n) { return normalized(n); });
    }

    float real() const { return values[0]; }
    GLenum token() const {
        return values[0] >= 0 && values[0] <= UINT16_MAX ? static_cast<GLenum>(values[0]) : ~0U;
    }
    // Whether it has as many values as `pname` needs.
    bool suits(GLenum pname) const { return is_vector != 0 || value_count(pname) == 1; }

    Vec4 values = {};
    Vec4 color = {};        // the same, with integers normalised
    uint32_t is_vector = 0; // a whole word, or the copy that a call makes would wait for it
};

} // namespace tepui::gl
