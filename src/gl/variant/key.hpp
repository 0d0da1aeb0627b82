// The state that desktop GL has and drivers don't. It goes into the shaders, so each key gives a variant of
// the programs in use. The default key, which is all zeros, changes least, and is compiled as a program is
// linked.
#pragma once

#include "gallium/pipe/state.hpp"
#include "gl/legacy/state.hpp"

#include <cstring>

namespace tepui::gl {

enum class Emulate : uint8_t {
    fixed_vertex,
    fixed_fragment,
    window_space, // the vertices are the corners of pixel rectangles
    pixel_colors, // which are textured with these, or with
    pixel_depths,
    pixel_bits,       // or show a tile of a bitmap
    unclamped_colors, // of vertices
    flat_colors,
    two_sided_colors,
    point_size,
    whole_point_size,
    edge_flags,
    staged, // see gallium/auxiliary/staged_shaders.hpp
    first_vertex_provokes,
    all_outputs, // even those that no fragment needs
    upside_down_points,
    smooth_points,
    smooth_lines,
    polygon_facing, // edges and corners face as their polygon did
    primitive_data, // the vertices have the varying that those two read
    polygon_stipple,
    clamped_results,
    alpha_to_one,
    // The rest are for the fixed-function stages.
    lighting,
    local_viewer,
    separate_specular,
    normalize,
    rescale_normal,
    fog_coordinate,
    attenuated_points,
    color_sum,
    clamped_environments,
};

// One of a texture environment's two functions, with GL's tokens cut to a byte.
struct CombinerKey {
    enum class Function : uint8_t {
        replace,
        modulate,
        add,
        add_signed,
        interpolate,
        subtract,
        dot3,
        dot3_to_all
    };
    // A source is one of these, or a unit's number.
    enum Source : uint8_t { previous = legacy_units, primary, constant };
    enum Operand : uint8_t { inverted = 1, alpha = 2 };

    Function function;
    uint8_t scale;
    std::array<uint8_t, 3> sources, operands;
};

struct UnitKey {
    uint8_t target;   // a TextureTarget plus one; zero if the unit is off
    uint8_t compares; // it gives a depth comparison, spread by `swizzle`
    pipe::Swizzles swizzle;
    std::array<CombinerKey, 2> combiners;
};

// A geometry shader draws the edges of the faces that are named.
enum class Outline : uint8_t { fronts, backs, front_is_cw, points, offset };

enum class Generator : uint8_t { none, object, eye, sphere, normal, reflection };
enum class FogMode : uint8_t { none, linear, exponential, squared };

// The attribute, and the varying, that say which of a rectangle's pixels a fragment has.
inline constexpr unsigned pixel_coord_attribute = attrib::normal;
// A tile of a bitmap is four floats, each a whole number. Row y is byte y / 4 of number y % 4.
inline constexpr unsigned pixel_bits_attribute = attrib::index;
inline constexpr unsigned bitmap_tile_width = 8, bitmap_tile_height = 12;

inline constexpr unsigned luminance_channels = 0b0111;
inline constexpr unsigned filtered_by_shader = 0b1000; // since the GPU can't filter the format

static_assert(static_cast<unsigned>(Emulate::clamped_environments) < 32);

struct VariantKey {
    bool has(Emulate what) const { return emulated.has(what); }
    bool operator==(const VariantKey& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
    // Up to the last unit that is in use, since a short key is hashed several times as fast.
    size_t used_bytes() const {
        size_t count = units.size();
        while (count > 0 && units[count - 1].target == 0)
            --count;
        return offsetof(VariantKey, units) + count * sizeof(UnitKey);
    }

    Flags<Emulate> emulated;
    // Counted from attrib::material0: those that are vertex attributes, and those that follow the colour.
    uint16_t varying_materials, color_materials;
    uint8_t clip_planes, sprite_coords, texture_matrices; // masks
    uint8_t lights, positional_lights, spot_lights, attenuated_lights;
    uint8_t alpha_rejects; // a pipe::Compare: the opposite of the test
    FogMode fog;
    uint8_t last_patch_vertex; // one less than their number
    uint8_t signed_results;    // a mask of the colours to clamp to [-1, 1]
    Flags<Outline, uint8_t> outline;
    // By sampler slot: the axes that have GL_CLAMP, filtered_by_shader, and in the upper half the channels in
    // which the depth mode differs from luminance. For a buffer texture: its format's place in
    // internal_formats(), plus one.
    std::array<uint8_t, pipe::max_texture_slots> samplers;
    std::array<uint8_t, pipe::max_image_slots> images; // likewise, for buffers
    std::array<std::array<Generator, 4>, legacy_units> generators;
    std::array<UnitKey, legacy_units> units;
};
static_assert(std::has_unique_object_representations_v<VariantKey>);

} // namespace tepui::gl
