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
    clip_distance0, // the first of eight
};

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
    Flags<Capability> enabled = Capability::dither;

    pipe::Rect viewport;
    pipe::Rect scissor;
    std::array<float, 2> depth_range = {0, 1};

    GLenum16 cull_face = GL_BACK;
    GLenum16 front_face = GL_CCW;
    float line_width = 1;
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

    std::array<float, 4> clear_color = {}; // not clamped
    float clear_depth = 1;
    GLint clear_stencil = 0;

    GLenum16 mipmap_hint = GL_DONT_CARE;
    GLenum16 derivative_hint = GL_DONT_CARE;
};

// Switches blending for one draw buffer, or for all.
void set_blending(Context& ctx, std::optional<GLuint> buffer, bool enabled);

// The part of a framebuffer that the scissor test lets through, in memory coordinates. May be empty.
pipe::Rect scissor_area(const FixedState& state, const pipe::Framebuffer& framebuffer, bool flipped);

} // namespace tepui::gl
