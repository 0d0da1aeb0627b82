// The viewport, scissor, rasteriser and multisample state, and the clear values and hints.
// A flipped framebuffer is dealt with here, so that drivers see memory coordinates only.
#include <algorithm>
#include <cmath>

#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/hooks.hpp"
#include "util/bits.hpp"

namespace tepui::gl {

namespace {

// NaN becomes zero.
float clamp_to_unit(float value) {
    return value > 0 ? std::min(value, 1.0F) : 0;
}

pipe::Cull culled_faces(const Context& ctx) {
    if (!ctx.is_enabled(Capability::cull_face))
        return pipe::Cull::none;
    if (ctx.fixed.cull_face == GL_FRONT_AND_BACK)
        return pipe::Cull::both;
    return ctx.fixed.cull_face == GL_FRONT ? pipe::Cull::front : pipe::Cull::back;
}

} // namespace

pipe::Rect scissor_area(const FixedState& state, const pipe::Framebuffer& framebuffer, bool flipped) {
    const auto width = static_cast<int32_t>(framebuffer.width);
    const auto height = static_cast<int32_t>(framebuffer.height);
    if (!state.enabled.has(Capability::scissor_test))
        return {0, 0, width, height};
    const auto within = [](int64_t edge, int32_t size) {
        return static_cast<int32_t>(std::clamp<int64_t>(edge, 0, size));
    };
    const pipe::Rect& box = state.scissor;
    const int32_t left = within(box.x, width);
    const int32_t right = within(int64_t{box.x} + box.width, width);
    const int32_t bottom = within(box.y, height);
    const int32_t top = within(int64_t{box.y} + box.height, height);
    return {left, flipped ? height - top : bottom, right - left, top - bottom};
}

void derive_scissor(Context& ctx) {
    ctx.pipe_state.scissor = scissor_area(ctx.fixed, ctx.pipe_state.framebuffer, ctx.target.flipped);
}

void derive_viewport(Context& ctx) {
    const pipe::Rect& box = ctx.fixed.viewport;
    pipe::Viewport& viewport = ctx.pipe_state.viewport;
    viewport = {static_cast<float>(box.x),      static_cast<float>(box.y), static_cast<float>(box.width),
                static_cast<float>(box.height), ctx.fixed.depth_range[0],  ctx.fixed.depth_range[1]};
    if (ctx.target.flipped) {
        viewport.y = static_cast<float>(ctx.pipe_state.framebuffer.height) - viewport.y;
        viewport.height = -viewport.height;
    }
}

void derive_rasterizer(Context& ctx) {
    const FixedState& fixed = ctx.fixed;
    ctx.pipe_state.rasterizer = {
        .cull = culled_faces(ctx),
        .front_is_ccw = (fixed.front_face == GL_CCW) != ctx.target.flipped,
        .discard = ctx.is_enabled(Capability::rasterizer_discard),
        .depth_bias = ctx.is_enabled(Capability::polygon_offset_fill),
        .depth_bias_factor = fixed.polygon_offset_factor,
        .depth_bias_units = fixed.polygon_offset_units,
        .line_width = std::clamp(ctx.target.multisampled ? fixed.line_width : std::round(fixed.line_width),
                                 1.0F, ctx.caps.max_line_width),
    };
}

void derive_multisample(Context& ctx) {
    const FixedState& fixed = ctx.fixed;
    pipe::Multisample& multisample = ctx.pipe_state.multisample;
    multisample = {};
    if (!ctx.target.multisampled)
        return;
    multisample.alpha_to_coverage = ctx.is_enabled(Capability::sample_alpha_to_coverage);
    if (ctx.is_enabled(Capability::sample_mask))
        multisample.sample_mask = fixed.sample_mask;
    if (ctx.is_enabled(Capability::sample_coverage)) {
        const auto samples = static_cast<float>(ctx.pipe_state.framebuffer.samples);
        const uint32_t covered =
            low_bits(static_cast<unsigned>(std::lround(fixed.sample_coverage * samples)));
        multisample.sample_mask &= fixed.sample_coverage_inverted ? ~covered : covered;
    }
}

bool get_raster_state(Context& ctx, GLenum pname, StateWriter& out) {
    const FixedState& fixed = ctx.fixed;
    const auto rectangle = [&out](const pipe::Rect& box) { return out(box.x, box.y, box.width, box.height); };
    switch (pname) {
    case GL_VIEWPORT: return rectangle(fixed.viewport);
    case GL_SCISSOR_BOX: return rectangle(fixed.scissor);
    case GL_DEPTH_RANGE: return out.normalized(fixed.depth_range);
    case GL_CULL_FACE_MODE: return out(fixed.cull_face);
    case GL_FRONT_FACE: return out(fixed.front_face);
    case GL_LINE_WIDTH: return out(fixed.line_width);
    case GL_POLYGON_OFFSET_FACTOR: return out(fixed.polygon_offset_factor);
    case GL_POLYGON_OFFSET_UNITS: return out(fixed.polygon_offset_units);
    case GL_SAMPLE_COVERAGE_VALUE: return out(fixed.sample_coverage);
    case GL_SAMPLE_COVERAGE_INVERT: return out(fixed.sample_coverage_inverted);
    case GL_COLOR_CLEAR_VALUE: return out.normalized(fixed.clear_color);
    case GL_DEPTH_CLEAR_VALUE: return out.normalized(std::array{fixed.clear_depth});
    case GL_STENCIL_CLEAR_VALUE: return out(fixed.clear_stencil);
    case GL_GENERATE_MIPMAP_HINT: return out(fixed.mipmap_hint);
    case GL_FRAGMENT_SHADER_DERIVATIVE_HINT: return out(fixed.derivative_hint);
    default: return false;
    }
}

void api::Viewport(Context& ctx, GLint x, GLint y, GLsizei width, GLsizei height) {
    if (width < 0 || height < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    const auto limit = static_cast<GLsizei>(ctx.caps.max_framebuffer_size);
    ctx.set(ctx.fixed.viewport, {x, y, std::min(width, limit), std::min(height, limit)}, Dirty::viewport);
}

void api::DepthRangef(Context& ctx, GLfloat n, GLfloat f) {
    ctx.set(ctx.fixed.depth_range, {clamp_to_unit(n), clamp_to_unit(f)},
            {Dirty::viewport, Dirty::state_uniforms});
}

void api::Scissor(Context& ctx, GLint x, GLint y, GLsizei width, GLsizei height) {
    if (width < 0 || height < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    ctx.set(ctx.fixed.scissor, {x, y, width, height}, Dirty::scissor);
}

void api::CullFace(Context& ctx, GLenum mode) {
    if (mode != GL_FRONT && mode != GL_BACK && mode != GL_FRONT_AND_BACK)
        return ctx.error(GL_INVALID_ENUM, "unknown face");
    ctx.set(ctx.fixed.cull_face, mode, Dirty::rasterizer);
}

void api::FrontFace(Context& ctx, GLenum mode) {
    if (mode != GL_CW && mode != GL_CCW)
        return ctx.error(GL_INVALID_ENUM, "unknown winding");
    ctx.set(ctx.fixed.front_face, mode, Dirty::rasterizer);
}

void api::LineWidth(Context& ctx, GLfloat width) {
    if (!(width > 0))
        return ctx.error(GL_INVALID_VALUE, "the width must be positive");
    ctx.set(ctx.fixed.line_width, width, Dirty::rasterizer);
}

void api::PolygonOffset(Context& ctx, GLfloat factor, GLfloat units) {
    ctx.set(ctx.fixed.polygon_offset_factor, factor, Dirty::rasterizer);
    ctx.set(ctx.fixed.polygon_offset_units, units, Dirty::rasterizer);
}

void api::SampleCoverage(Context& ctx, GLfloat value, GLboolean invert) {
    ctx.set(ctx.fixed.sample_coverage, clamp_to_unit(value), Dirty::multisample);
    ctx.set(ctx.fixed.sample_coverage_inverted, invert != GL_FALSE, Dirty::multisample);
}

void api::SampleMaski(Context& ctx, GLuint maskNumber, GLbitfield mask) {
    if (check_index(ctx, maskNumber, 1))
        ctx.set(ctx.fixed.sample_mask, mask, Dirty::multisample);
}

void api::ClearColor(Context& ctx, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    ctx.fixed.clear_color = {red, green, blue, alpha};
}

void api::ClearDepthf(Context& ctx, GLfloat d) {
    ctx.fixed.clear_depth = clamp_to_unit(d);
}

void api::ClearStencil(Context& ctx, GLint s) {
    ctx.fixed.clear_stencil = s;
}

void api::Hint(Context& ctx, GLenum target, GLenum mode) {
    if (mode != GL_FASTEST && mode != GL_NICEST && mode != GL_DONT_CARE)
        ctx.error(GL_INVALID_ENUM, "unknown mode");
    else if (target == GL_GENERATE_MIPMAP_HINT)
        ctx.fixed.mipmap_hint = mode;
    else if (target == GL_FRAGMENT_SHADER_DERIVATIVE_HINT)
        ctx.fixed.derivative_hint = mode;
    else
        ctx.error(GL_INVALID_ENUM, "unknown hint");
}

} // namespace tepui::gl
