// GL state that shaders read from their constants: GLSL's built-in uniforms, and what variants need besides.
#pragma once

#include "compiler/glsl/reflection.hpp"
#include "gl/types.hpp"

#include <vector>

namespace tepui::gl {

// Each has the layout that GLSL gives it.
enum class StateValue : uint8_t {
    // These change with the model-view matrix.
    modelview_projection,
    modelview,
    normal_matrix,
    normal_scale,
    projection,
    texture_matrix,
    clip_plane,
    point,
    material,
    light,
    light_model,
    scene_color,
    light_product,
    environment_color,
    eye_plane,
    object_plane,
    fog,
    // As glsl::StateKind has them.
    depth_range,
    window_transform,
    window_from_top,
    clip_enables,

    // Generated shaders read these a vector at a time, which keeps a draw's constants small.
    material_part, // indexed by MaterialPart
    light_vector,  // `face` counts a Light's vectors

    alpha_reference,
    point_size,
    half_line_width,
    viewport, // the scales and offsets from normalised device coordinates to the pipe's
    outline_offset,
    polygon_stipple,
    default_levels,
    buffer_texels,    // indexed as buffer_in_slot() is
    staged_constants, // room for them
};

struct StateRead {
    StateValue value;
    uint8_t index = 0;   // of the light, plane, unit or the like
    uint8_t face = 0;    // or the generated coordinate, or for a matrix: 1 inverts it and 2 transposes it
    uint32_t offset = 0; // in the constants

    bool follows_modelview() const { return value <= StateValue::normal_scale; }
};

// The state that a program reads, and the room that its constants need.
struct StateReads {
    // Those that a linked program, whose constants start at `base`, has placed already.
    void add_uniforms(const glsl::Reflection& reflection, uint32_t base);
    // The offset of a value, for which it makes room if need be.
    uint32_t offset_of(StateValue value, unsigned index = 0, unsigned face = 0);

    std::vector<StateRead> list;
    uint32_t constants_bytes = 0;
};

void write_state(Context& ctx, const StateRead& read, uint32_t* constants);

} // namespace tepui::gl
