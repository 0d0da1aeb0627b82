// The fixed-function state as the program set it. It is plain data: derive.cpp makes the pipe's from it.
#pragma once

#include "gallium/pipe/state.hpp"
#include "gl/types.hpp"

namespace tepui::gl {

// What glEnable switches, but for blending, which is kept for each draw buffer.
enum class Capability : uint8_t {
    cull_face,
    depth_test,
    stencil_test,
    scissor_test,
    dither,
    polygon_offset_fill,
    rasterizer_discard,
    primitive_restart,
    sample_alpha_to_coverage,
    sample_coverage,
    sample_mask,
    debug_output,
    debug_output_synchronous,
    depth_clamp,
    framebuffer_srgb,
    seamless_cube_maps,
    program_point_size,
    color_logic_op,
    line_smooth,
    polygon_smooth,
    polygon_offset_line,
    polygon_offset_point,
    multisample,
    sample_alpha_to_one,
    restart_at_index,
    // The compatibility profile's.
    index_logic_op,
    alpha_test,
    lighting,
    color_material,
    normalize,
    rescale_normal,
    fog,
    color_sum,
    line_stipple,
    polygon_stipple,
    point_smooth,
    point_sprite,
    auto_normal,
    vertex_program_two_side,
    // Each is the first of eight.
    light0,
    clip_distance0 = light0 + 8,
};
using Capabilities = Flags<Capability, uint64_t>;

// Those that these groups of glPushAttrib hold.
Capabilities capabilities_in(GLbitfield groups);
// Sets those of `which` as they are in `values`.
void set_capabilities(Context& ctx, Capabilities which, Capabilities values);

// As GLSL's gl_PointParameters has it.
struct Points {
    float clamped_size() const { return std::max(std::min(size, max_size), min_size); }

    float size = 1, min_size = 0, max_size = 1, fade_size = 1;
    std::array<float, 3> attenuation = {1, 0, 0};
    GLenum sprite_origin = GL_UPPER_LEFT;
};

inline constexpr std::array<GLenum16, 8> hint_targets = {GL_GENERATE_MIPMAP_HINT,
                                                         GL_FRAGMENT_SHADER_DERIVATIVE_HINT,
                                                         GL_PERSPECTIVE_CORRECTION_HINT,
                                                         GL_POINT_SMOOTH_HINT,
                                                         GL_LINE_SMOOTH_HINT,
                                                         GL_POLYGON_SMOOTH_HINT,
                                                         GL_FOG_HINT,
                                                         GL_TEXTURE_COMPRESSION_HINT};

struct StencilFace {
    pipe::Compare compare = pipe::Compare::always;
    pipe::StencilOp fail = pipe::StencilOp::keep;
    pipe::StencilOp depth_fail = pipe::StencilOp::keep;
    pipe::StencilOp pass = pipe::StencilOp::keep;
    GLint reference = 0;
    GLuint compare_mask = ~0U;
    GLuint write_mask = ~0U;
    bool operator==(const StencilFace&) const = default;
};

struct FixedState {
    Capabilities enabled = {Capability::dither, Capability::multisample};

    pipe::Rect viewport;
    pipe::Rect scissor;
    std::array<float, 2> depth_range = {0, 1};

    GLenum16 cull_face = GL_BACK;
    GLenum16 front_face = GL_CCW;
    float line_width = 1;
    Points points;
    std::array<GLenum16, 2> polygon_modes = {GL_FILL, GL_FILL}; // front and back
    GLenum16 provoking_vertex = GL_LAST_VERTEX_CONVENTION;
    GLuint restart_index = 0;
    uint8_t patch_vertices = 3;
    std::array<float, 8> default_levels = {1, 1, 1, 1, 1, 1}; // four outer and two inner
    float polygon_offset_factor = 0;
    float polygon_offset_units = 0;

    float sample_coverage = 1;
    bool sample_coverage_inverted = false;
    GLbitfield sample_mask = ~0U;

    bool depth_write = true;
    pipe::Compare depth_compare = pipe::Compare::less;
    StencilFace stencil_front;
    StencilFace stencil_back;

    std::array<pipe::TargetBlend, pipe::max_color_targets> blend = {}; // with the colour write masks

    Vec4 blend_color = {};
    GLenum16 logic_op = GL_COPY;
    GLenum16 clamp_read_color = GL_FIXED_ONLY;

    GLenum16 clear_color_type = GL_FLOAT;  // that the bits of the colour have
    std::array<float, 4> clear_color = {}; // not clamped
    float clear_depth = 1;
    GLint clear_stencil = 0;

    std::array<uint8_t, hint_targets.size()> hints = {}; // counted from GL_DONT_CARE
};

inline uint8_t enabled_clip_planes(const FixedState& state) {
    return state.enabled.bits() >> static_cast<unsigned>(Capability::clip_distance0);
}

inline uint8_t enabled_lights(const FixedState& state) {
    return state.enabled.bits() >> static_cast<unsigned>(Capability::light0);
}

// Switches blending for one draw buffer, or for all.
void set_blending(Context& ctx, std::optional<GLuint> buffer, bool enabled);

// The part of a framebuffer that the scissor test lets through, in memory coordinates. May be empty.
pipe::Rect scissor_area(const FixedState& state, const pipe::Framebuffer& framebuffer, bool flipped);

} // namespace tepui::gl
