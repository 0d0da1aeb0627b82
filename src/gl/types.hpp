// GL's own types and tokens, and the small types that entry points share.
#pragma once

#include "gl/api/entry_points.hpp"
#include "util/flags.hpp"

#include <array>
#include <bit>
#include <concepts>
#include <optional>

namespace tepui::gl {

class Object;

// A token that has been checked; all of those fit.
using GLenum16 = uint16_t;

enum class Api : uint8_t { es, core, compatibility };
inline constexpr unsigned api_count = 3;

// What a context is in the middle of. Each function may be called in some of these.
enum class Mode : uint8_t {
    plain,
    batching,     // vertices from glBegin and glEnd are waiting for more, or for any other call
    in_primitive, // between the two
    batching_bitmaps,
};
using Modes = Flags<Mode, uint8_t>;

using Vec4 = std::array<float, 4>;

// What the name of a glUniform* function says about its values.
struct ValueShape {
    GLenum16 type;   // GL_FLOAT, GL_INT or GL_UNSIGNED_INT
    uint8_t columns; // 1 for scalars and vectors
    uint8_t rows;
    bool transpose;
};

// Floats or integers, as the shader reads them.
struct AttributeValue {
    std::array<uint32_t, 4> bits;

    Vec4 floats() const { return std::bit_cast<Vec4>(bits); }
};

constexpr AttributeValue real_value(float x, float y = 0, float z = 0, float w = 1) {
    return std::bit_cast<AttributeValue>(Vec4{x, y, z, w});
}

constexpr AttributeValue real_value(const Vec4& value) {
    return std::bit_cast<AttributeValue>(value);
}

// Vertex attributes: the generic ones, and then the compatibility profile's, as nir::AttribSlot has them.
namespace attrib {
enum : uint8_t {
    position = 0,
    position_array = 16, // which feeds attribute 0 unless that has an array of its own
    normal,
    color,
    secondary_color,
    fog,
    edge_flag,
    index,
    tex_coord0 = 24,
    with_arrays = 32,
    material0 = with_arrays, // see material_attribute()
    count = 44,
};
} // namespace attrib

using CurrentValues = std::array<AttributeValue, attrib::count>;

// The result of a check that has raised an error: false, null or nothing, whichever the caller returns.
struct Failure {
    template <std::same_as<bool> Bool>
    operator Bool() const {
        return false;
    }
    template <class T>
    operator T*() const {
        return nullptr;
    }
    template <class T>
    operator std::optional<T>() const {
        return std::nullopt;
    }
};

// NaN becomes zero.
constexpr float clamp_to_unit(float value) {
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

constexpr Vec4 clamp_to_unit(Vec4 color) {
    for (float& channel : color)
        channel = clamp_to_unit(channel);
    return color;
}

} // namespace tepui::gl
