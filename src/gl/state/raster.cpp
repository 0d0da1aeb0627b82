// The viewport, scissor, rasteriser and multisample state, and the clear values and hints.
// A flipped framebuffer is dealt with here, so that drivers see memory coordinates only.
#include "gl/state/raster.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gl/api/arguments.hpp"
#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/hooks.hpp"
#include "util/bits.hpp"

namespace tepui::gl {

namespace {

pipe::Cull culled_faces(const Context& ctx) {
    if (!ctx.is_enabled(Capability::cull_face) || ctx.route.pixels != PixelSource::none)
        return pipe::Cull::none;
    if (ctx.fixed.cull_face == GL_FRONT_AND_BACK)
        return pipe::Cull::both;
    return ctx.fixed.cull_face == GL_FRONT ? pipe::Cull::front : pipe::Cull::back;
}

// A plain line's width is measured along an axis, and a smooth one touches half a pixel more on each side.
float drawn_line_width(const Context& ctx) {
    const float width = ctx.route.smooths_lines
                            ? std::ceil((smooth_line_width(ctx) + 1) * std::numbers::sqrt2_v<float>)
                        : ctx.target.multisampled ? ctx.fixed.line_width
                                                  : std::round(ctx.fixed.line_width);
    return std::clamp(width, 1.0F, ctx.caps.max_line_width);
}

// Smooth lines and offset outlines have this state in their shaders too.
DirtyMask with_shader_copies(const Context& ctx, DirtyMask groups) {
    groups.set(Dirty::state_uniforms,
               ctx.fixed.enabled.any({Capability::line_smooth, Capability::polygon_offset_line,
                                      Capability::polygon_offset_point}));
    return groups;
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

pipe::Viewport viewport_of(const Context& ctx) {
    const pipe::Rect& box = ctx.fixed.viewport;
    pipe::Viewport viewport = {static_cast<float>(box.x),     static_cast<float>(box.y),
                               static_cast<float>(box.width), static_cast<float>(box.height),
                               ctx.fixed.depth_range[0],      ctx.fixed.depth_range[1]};
    if (const pipe::Framebuffer& all = ctx.pipe_state.framebuffer; ctx.route.pixels != PixelSource::none)
        viewport = {0, 0, static_cast<float>(all.width), static_cast<float>(all.height)};
    if (ctx.target.flipped) {
        viewport.y = static_cast<float>(ctx.pipe_state.framebuffer.height) - viewport.y;
        viewport.height = -viewport.height;
    }
    return viewport;
}

void derive_viewport(Context& ctx) {
    ctx.pipe_state.viewport = viewport_of(ctx);
}

float widest_smooth_line(const pipe::Caps& caps) {
    return std::max(std::floor(caps.max_line_width / std::numbers::sqrt2_v<float>) - 1, 1.0F);
}

float smooth_line_width(const Context& ctx) {
    return std::clamp(ctx.fixed.line_width, thinnest_smooth_line, widest_smooth_line(ctx.caps));
}

Vec4 outline_offset_terms(Context& ctx) {
    const FixedState& fixed = ctx.fixed;
    const float depth = fixed.depth_range[1] - fixed.depth_range[0];
    if (depth == 0 || fixed.viewport.width == 0 || fixed.viewport.height == 0)
        return {};
    const int bits =
        std::min<int>(ctx.framebuffer.draw->describe(ctx).images[depth_point].channel_bits()[4], 23);
    return {2 / static_cast<float>(fixed.viewport.width), 2 / static_cast<float>(fixed.viewport.height),
            depth > 0 ? fixed.polygon_offset_factor : -fixed.polygon_offset_factor,
            2 * std::ldexp(fixed.polygon_offset_units, -bits) / depth};
}

bool multisamples(const Context& ctx) {
    return ctx.target.multisampled && ctx.is_enabled(Capability::multisample);
}

bool wants_smooth_lines(const Context& ctx) {
    return ctx.is_enabled(Capability::line_smooth) && ctx.caps.max_line_width >= 3 && !multisamples(ctx);
}

void derive_rasterizer(Context& ctx) {
    const FixedState& fixed = ctx.fixed;
    ctx.pipe_state.rasterizer = {
        .cull = culled_faces(ctx),
        .front_is_ccw = (fixed.front_face == GL_CCW) != ctx.target.flipped,
        .discard = ctx.is_enabled(Capability::rasterizer_discard),
        .depth_bias = ctx.is_enabled(ctx.route.pipe_outlines ? Capability::polygon_offset_line
                                                             : Capability::polygon_offset_fill) &&
                      ctx.route.pixels == PixelSource::none,
        .depth_clamp = ctx.is_enabled(Capability::depth_clamp),
        .first_vertex_provokes = fixed.provoking_vertex == GL_FIRST_VERTEX_CONVENTION,
        .outlines = ctx.route.pipe_outlines,
        .line_pattern = ctx.route.pipe_stipples ? ctx.legacy.line_pattern : uint16_t{0xffff},
        .line_repeat = ctx.legacy.line_repeat,
        .depth_bias_factor = fixed.polygon_offset_factor,
        .depth_bias_units = fixed.polygon_offset_units,
        .line_width = drawn_line_width(ctx),
    };
}

void derive_multisample(Context& ctx) {
    const FixedState& fixed = ctx.fixed;
    pipe::Multisample& multisample = ctx.pipe_state.multisample;
    multisample = {.covers_by_centre = !ctx.is_enabled(Capability::multisample)};
    if (!multisamples(ctx))
        return;
    multisample.alpha_to_coverage =
        ctx.is_enabled(Capability::sample_alpha_to_coverage) && !ctx.target.has_integer_alpha;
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
    case GL_COLOR_CLEAR_VALUE: return out.normalized(queried_color(ctx, fixed.clear_color));
    case GL_DEPTH_CLEAR_VALUE: return out.normalized(std::array{fixed.clear_depth});
    case GL_STENCIL_CLEAR_VALUE: return out(fixed.clear_stencil);
    case GL_POLYGON_MODE: return out.all(fixed.polygon_modes);
    case GL_PATCH_VERTICES: return out(ctx.fixed.patch_vertices);
    case GL_PATCH_DEFAULT_OUTER_LEVEL: return out.all(std::span(ctx.fixed.default_levels).first(4));
    case GL_PATCH_DEFAULT_INNER_LEVEL: return out.all(std::span(ctx.fixed.default_levels).subspan(4, 2));
    case GL_PROVOKING_VERTEX: return out(fixed.provoking_vertex);
    case GL_PRIMITIVE_RESTART_INDEX: return out(static_cast<GLint>(fixed.restart_index));
    case GL_POINT_SIZE: return out(fixed.points.size);
    case GL_POINT_SIZE_MIN: return out(fixed.points.min_size);
    case GL_POINT_SIZE_MAX: return out(fixed.points.max_size);
    case GL_POINT_FADE_THRESHOLD_SIZE: return out(fixed.points.fade_size);
    case GL_POINT_DISTANCE_ATTENUATION: return out.all(fixed.points.attenuation);
    case GL_POINT_SPRITE_COORD_ORIGIN: return out(fixed.points.sprite_origin);
    default:
        const size_t hint = std::ranges::find(hint_targets, pname) - hint_targets.begin();
        return hint < hint_targets.size() && out(GL_DONT_CARE + fixed.hints[hint]);
    }
}

void api::Viewport(Context& ctx, GLint x, GLint y, GLsizei width, GLsizei height) {
    if (width < 0 || height < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    const auto limit = static_cast<GLsizei>(ctx.caps.max_framebuffer_size);
    ctx.set(ctx.fixed.viewport, {x, y, std::min(width, limit), std::min(height, limit)},
            with_shader_copies(ctx, Dirty::viewport));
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
    ctx.set_after_batch(ctx.fixed.cull_face, mode, Dirty::rasterizer);
}

void api::FrontFace(Context& ctx, GLenum mode) {
    if (mode != GL_CW && mode != GL_CCW)
        return ctx.error(GL_INVALID_ENUM, "unknown winding");
    ctx.set(ctx.fixed.front_face, mode, Dirty::rasterizer);
}

void api::LineWidth(Context& ctx, GLfloat width) {
    if (!(width > 0) || (width > 1 && ctx.config.forward_compatible))
        return ctx.error(GL_INVALID_VALUE,
                         "the width must be positive, and at most one if the context is forward-compatible");
    ctx.set_after_batch(ctx.fixed.line_width, width, with_shader_copies(ctx, Dirty::rasterizer));
}

void api::PolygonOffset(Context& ctx, GLfloat factor, GLfloat units) {
    ctx.set(ctx.fixed.polygon_offset_factor, factor, with_shader_copies(ctx, Dirty::rasterizer));
    ctx.set(ctx.fixed.polygon_offset_units, units, with_shader_copies(ctx, Dirty::rasterizer));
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
    ctx.fixed.clear_color_type = GL_FLOAT;
}

void api::ClearDepthf(Context& ctx, GLfloat d) {
    ctx.fixed.clear_depth = clamp_to_unit(d);
}

void api::ClearStencil(Context& ctx, GLint s) {
    ctx.fixed.clear_stencil = s;
}

void api::ClearColorIui(Context& ctx, GLuint red, GLuint green, GLuint blue, GLuint alpha) {
    ctx.fixed.clear_color = std::bit_cast<Vec4>(pipe::ColorBits{red, green, blue, alpha});
    ctx.fixed.clear_color_type = GL_UNSIGNED_INT;
}

void api::ClearColorIi(Context& ctx, GLint red, GLint green, GLint blue, GLint alpha) {
    ClearColorIui(ctx, red, green, blue, alpha);
    ctx.fixed.clear_color_type = GL_INT;
}

void api::ClearDepth(Context& ctx, GLdouble depth) {
    ClearDepthf(ctx, static_cast<float>(depth));
}

void api::DepthRange(Context& ctx, GLdouble n, GLdouble f) {
    DepthRangef(ctx, static_cast<float>(n), static_cast<float>(f));
}

void api::PolygonMode(Context& ctx, GLenum face, GLenum mode) {
    const bool is_one_face = ctx.is_compatibility() && (face == GL_FRONT || face == GL_BACK);
    if ((face != GL_FRONT_AND_BACK && !is_one_face) || mode < GL_POINT || mode > GL_FILL)
        return ctx.error(GL_INVALID_ENUM, "unknown face or mode");
    if (face != GL_BACK)
        ctx.set(ctx.fixed.polygon_modes[0], mode, Dirty::variant);
    if (face != GL_FRONT)
        ctx.set(ctx.fixed.polygon_modes[1], mode, Dirty::variant);
}

void api::ProvokingVertex(Context& ctx, GLenum mode) {
    if (mode != GL_FIRST_VERTEX_CONVENTION && mode != GL_LAST_VERTEX_CONVENTION)
        return ctx.error(GL_INVALID_ENUM, "unknown convention");
    ctx.set(ctx.fixed.provoking_vertex, mode, {Dirty::rasterizer, Dirty::variant});
}

void api::PrimitiveRestartIndex(Context& ctx, GLuint index) {
    ctx.set(ctx.fixed.restart_index, index, Dirty::fast_draw);
}

void api::PointSize(Context& ctx, GLfloat size) {
    if (!(size > 0))
        return ctx.error(GL_INVALID_VALUE, "the size must be positive");
    ctx.set_after_batch(ctx.fixed.points.size, size, {Dirty::variant, Dirty::state_uniforms});
}

void api::PointParameter(Context& ctx, GLenum pname, Setting value) {
    Points& points = ctx.fixed.points;
    const GLenum known = ctx.knows(pname) && value.suits(pname) ? pname : GL_NONE;
    float* size = known == GL_POINT_SIZE_MIN              ? &points.min_size
                  : known == GL_POINT_SIZE_MAX            ? &points.max_size
                  : known == GL_POINT_FADE_THRESHOLD_SIZE ? &points.fade_size
                                                          : nullptr;
    if (size && value.real() >= 0)
        *size = value.real();
    else if (known == GL_POINT_DISTANCE_ATTENUATION)
        std::copy_n(value.values.begin(), 3, points.attenuation.begin());
    else if (known == GL_POINT_SPRITE_COORD_ORIGIN &&
             (value.token() == GL_LOWER_LEFT || value.token() == GL_UPPER_LEFT))
        points.sprite_origin = value.token();
    else
        return ctx.error(size || known == GL_POINT_SPRITE_COORD_ORIGIN ? GL_INVALID_VALUE : GL_INVALID_ENUM,
                         "unknown parameter, or a bad value");
    ctx.dirty |= {Dirty::variant, Dirty::state_uniforms};
}

void api::Hint(Context& ctx, GLenum target, GLenum mode) {
    const size_t hint = std::ranges::find(hint_targets, target) - hint_targets.begin();
    const bool is_known = ctx.is_desktop() ? hint < hint_targets.size() && ctx.knows(target) : hint < 2;
    if (!is_known || mode < GL_DONT_CARE || mode > GL_NICEST)
        return ctx.error(GL_INVALID_ENUM, "unknown hint or mode");
    ctx.fixed.hints[hint] = mode - GL_DONT_CARE;
}

void api::PatchParameteri(Context& ctx, GLenum pname, GLint value) {
    if (pname != GL_PATCH_VERTICES)
        return ctx.error(GL_INVALID_ENUM, "unknown parameter");
    if (value <= 0 || static_cast<unsigned>(value) > ctx.limits.patch_vertices)
        return ctx.error(GL_INVALID_VALUE, "the count is not from 1 to GL_MAX_PATCH_VERTICES");
    ctx.set(ctx.fixed.patch_vertices, value, Dirty::variant);
}

void api::PatchParameterfv(Context& ctx, GLenum pname, const GLfloat* values) {
    if (pname != GL_PATCH_DEFAULT_OUTER_LEVEL && pname != GL_PATCH_DEFAULT_INNER_LEVEL)
        return ctx.error(GL_INVALID_ENUM, "unknown parameter");
    std::copy_n(values, value_count(pname),
                &ctx.fixed.default_levels[pname == GL_PATCH_DEFAULT_INNER_LEVEL ? 4 : 0]);
    ctx.dirty |= Dirty::state_uniforms;
}

} // namespace tepui::gl
