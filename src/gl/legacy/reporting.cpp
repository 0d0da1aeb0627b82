#include "gl/legacy/reporting.hpp"

#include "gl/legacy/cpu_vertices.hpp"
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/legacy.hpp"

namespace tepui::gl {
namespace {

template <class T>
void write_report(Reporting& state, std::span<T> buffer, std::type_identity_t<T> value) {
    if (state.written < buffer.size())
        buffer[state.written] = value;
    ++state.written;
}

void feed_back(Reporting& state, std::span<const float> values) {
    for (const float value : values)
        write_report(state, state.feedback, value);
}

void feed_back_token(Reporting& state, size_t token) {
    write_report(state, state.feedback, static_cast<float>(token));
}

void report_vertex(Reporting& state, const Vec4& window, const Vec4& color, const Vec4& coords) {
    if (state.mode == GL_SELECT) {
        const auto [least, most] = state.hit_depths.value_or(std::array{window[2], window[2]});
        state.hit_depths = {std::min(least, window[2]), std::max(most, window[2])};
        return;
    }
    const GLenum type = state.feedback_type;
    feed_back(state, std::span(window).first(type == GL_2D ? 2 : type == GL_4D_COLOR_TEXTURE ? 4 : 3));
    if (type >= GL_3D_COLOR)
        feed_back(state, color);
    if (type >= GL_3D_COLOR_TEXTURE)
        feed_back(state, coords);
}

void write_hit(Reporting& state) {
    if (!state.hit_depths)
        return;
    write_report(state, state.hits, state.names.size());
    for (const float depth : *state.hit_depths)
        write_report(state, state.hits, static_cast<GLuint>(clamp_to_unit(depth) * double{UINT32_MAX}));
    for (const GLuint name : state.names)
        write_report(state, state.hits, name);
    state.hit_depths.reset();
    ++state.hit_count;
}

// Null outside selection mode, where names are ignored.
std::vector<GLuint>* names_to_change(Context& ctx) {
    Reporting& state = ctx.legacy.reporting;
    write_hit(state);
    return state.mode == GL_SELECT ? &state.names : nullptr;
}

void set_raster_colors(Context& ctx, const std::array<Vec4, 2>& colors) {
    const bool is_clamped = clamps(ctx, ctx.legacy.lighting.clamp_vertex_color);
    for (const unsigned which : {0, 1})
        ctx.legacy.raster.values[attrib::color + which] =
            real_value(is_clamped ? clamp_to_unit(colors[which]) : colors[which]);
}

void place_raster(Context& ctx, const Vec4& window, float distance) {
    RasterPosition& raster = ctx.legacy.raster;
    const CurrentValues& current = ctx.vertex.current;
    raster.is_valid = true;
    raster.window = window;
    raster.values = current;
    if (ctx.legacy.fog.source != GL_FOG_COORD)
        raster.values[attrib::fog] = real_value(distance);
    set_raster_colors(ctx, {current[attrib::color].floats(), current[attrib::secondary_color].floats()});
}

void take_raster_position(Context& ctx, const ShadedVertices& vertices, uint32_t vertex) {
    place_raster(ctx, window_position(ctx, vertices.get(vertex, nir::varying_position)), 0);
    CurrentValues& values = ctx.legacy.raster.values;
    const auto take = [&](unsigned attribute, unsigned slot) {
        if (vertices.record.has(slot))
            values[attribute] = real_value(vertices.get(vertex, slot));
    };
    take(attrib::color, nir::varying_color0);
    take(attrib::secondary_color, nir::varying_color1);
    take(attrib::fog, nir::varying_fog);
    for (unsigned unit = 0; unit < legacy_units; ++unit)
        take(attrib::tex_coord0 + unit, nir::varying_tex0 + unit);
}

// Most raster positions need only the matrices and the lights, and so no trip to the GPU.
bool is_only_transformed(const Context& ctx) {
    return !ctx.program.current && !ctx.program.pipeline &&
           std::ranges::all_of(ctx.legacy.units,
                               [](const LegacyUnit& unit) { return unit.generated_coords == 0; });
}

void transform_raster_position(Context& ctx, const Vec4& position) {
    LegacyState& state = ctx.legacy;
    const Vec4 eye = state.modelview.top * position, clip = state.projection.top * eye;
    for (unsigned axis = 0; axis < (ctx.is_enabled(Capability::depth_clamp) ? 2 : 3); ++axis) {
        if (!(std::abs(clip[axis]) <= clip[3]))
            return;
    }
    for (const unsigned plane : SetBits(enabled_clip_planes(ctx.fixed))) {
        if (dot(state.transform.clip_planes[plane], eye) < 0)
            return;
    }
    place_raster(ctx, window_position(ctx, clip), std::abs(eye[2]));
    if (ctx.is_enabled(Capability::lighting))
        set_raster_colors(ctx, lit_colors(ctx, eye));
    for (unsigned unit = 0; unit < legacy_units; ++unit) {
        AttributeValue& coords = state.raster.values[attrib::tex_coord0 + unit];
        coords = real_value(state.texture_matrices[unit].top * coords.floats());
    }
}

void select_raster_position(Context& ctx) {
    if (ctx.legacy.reporting.mode == GL_SELECT && ctx.legacy.raster.is_valid)
        report_vertex(ctx.legacy.reporting, ctx.legacy.raster.window, {}, {});
}

} // namespace

void report_primitive(Context& ctx, const ShadedVertices& vertices, std::span<const uint32_t> corners,
                      bool starts_stipple) {
    Reporting& state = ctx.legacy.reporting;
    if (state.mode == GL_CURRENT_RASTER_POSITION)
        return take_raster_position(ctx, vertices, corners[0]);
    if (state.mode == GL_FEEDBACK) {
        feed_back_token(state, corners.size() == 1  ? GL_POINT_TOKEN
                               : corners.size() > 2 ? GL_POLYGON_TOKEN
                               : starts_stipple     ? GL_LINE_RESET_TOKEN
                                                    : GL_LINE_TOKEN);
        if (corners.size() > 2)
            feed_back_token(state, corners.size());
    }
    for (const uint32_t vertex : corners)
        report_vertex(state, window_position(ctx, vertices.get(vertex, nir::varying_position)),
                      vertices.get(vertex, nir::varying_color0), vertices.get(vertex, nir::varying_tex0));
}

void report_raster_position(Context& ctx, GLenum token) {
    Reporting& state = ctx.legacy.reporting;
    const RasterPosition& raster = ctx.legacy.raster;
    if (state.mode != GL_FEEDBACK)
        return;
    feed_back_token(state, token);
    report_vertex(state, raster.window, raster.values[attrib::color].floats(),
                  raster.values[attrib::tex_coord0].floats());
}

bool get_reporting_state(Context& ctx, GLenum pname, StateWriter& out) {
    const Reporting& state = ctx.legacy.reporting;
    switch (pname) {
    case GL_RENDER_MODE: return out(state.mode);
    case GL_NAME_STACK_DEPTH: return out(state.names.size());
    case GL_MAX_NAME_STACK_DEPTH: return out(max_name_depth);
    case GL_SELECTION_BUFFER_SIZE: return out(state.hits.size());
    case GL_FEEDBACK_BUFFER_SIZE: return out(state.feedback.size());
    case GL_FEEDBACK_BUFFER_TYPE: return out(state.feedback_type);
    default: return false;
    }
}

void api::RasterPos(Context& ctx, AttributeValue value) {
    ctx.legacy.raster.is_valid = false;
    if (is_only_transformed(ctx)) {
        transform_raster_position(ctx, value.floats());
    } else {
        GatheredBatch point;
        CurrentValues values = {value};
        point.begin(GL_POINTS);
        point.add_vertex(values);
        point.end();
        const Override<GLenum16> mode(ctx, ctx.legacy.reporting.mode, GL_CURRENT_RASTER_POSITION,
                                      Dirty::variant);
        draw_batch(ctx, point);
    }
    select_raster_position(ctx);
}

void api::WindowPos(Context& ctx, AttributeValue value) {
    const auto [x, y, z, w] = value.floats();
    place_raster(
        ctx, {x, y, std::lerp(ctx.fixed.depth_range[0], ctx.fixed.depth_range[1], clamp_to_unit(z)), w}, 0);
    select_raster_position(ctx);
}

GLint api::RenderMode(Context& ctx, GLenum mode) {
    Reporting& state = ctx.legacy.reporting;
    if (mode != GL_RENDER && mode != GL_SELECT && mode != GL_FEEDBACK) {
        ctx.error(GL_INVALID_ENUM, "unknown mode");
        return 0;
    }
    if ((mode == GL_SELECT && !state.has_hits) || (mode == GL_FEEDBACK && !state.has_feedback)) {
        ctx.error(GL_INVALID_OPERATION, "the mode has been given no buffer");
        return 0;
    }
    write_hit(state);
    const bool selects = state.mode == GL_SELECT;
    const GLint result = state.written > (selects ? state.hits.size() : state.feedback.size()) ? -1
                         : selects ? state.hit_count
                                   : static_cast<GLint>(state.written);
    state.written = 0;
    state.hit_count = 0;
    state.names.clear();
    ctx.set(state.mode, mode, Dirty::variant);
    return result;
}

void api::SelectBuffer(Context& ctx, GLsizei size, GLuint* buffer) {
    Reporting& state = ctx.legacy.reporting;
    if (size < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    if (state.mode == GL_SELECT)
        return ctx.error(GL_INVALID_OPERATION, "selection is under way");
    state.hits = {buffer, buffer ? static_cast<size_t>(size) : 0};
    state.has_hits = true;
}

void api::FeedbackBuffer(Context& ctx, GLsizei size, GLenum type, GLfloat* buffer) {
    Reporting& state = ctx.legacy.reporting;
    if (state.mode == GL_FEEDBACK)
        return ctx.error(GL_INVALID_OPERATION, "feedback is under way");
    if (size < 0 || (size > 0 && !buffer))
        return ctx.error(GL_INVALID_VALUE, "the size is negative, or there is no buffer");
    if (type < GL_2D || type > GL_4D_COLOR_TEXTURE)
        return ctx.error(GL_INVALID_ENUM, "unknown type");
    state.feedback = {buffer, static_cast<size_t>(size)};
    state.feedback_type = type;
    state.has_feedback = true;
}

void api::PassThrough(Context& ctx, GLfloat token) {
    if (ctx.legacy.reporting.mode == GL_FEEDBACK)
        feed_back(ctx.legacy.reporting, std::array<float, 2>{GL_PASS_THROUGH_TOKEN, token});
}

void api::InitNames(Context& ctx) {
    if (std::vector<GLuint>* names = names_to_change(ctx))
        names->clear();
}

void api::LoadName(Context& ctx, GLuint name) {
    std::vector<GLuint>* names = names_to_change(ctx);
    if (names && names->empty())
        ctx.error(GL_INVALID_OPERATION, "the name stack is empty");
    else if (names)
        names->back() = name;
}

void api::PushName(Context& ctx, GLuint name) {
    std::vector<GLuint>* names = names_to_change(ctx);
    if (names && names->size() == max_name_depth)
        ctx.error(GL_STACK_OVERFLOW, "the name stack is full");
    else if (names)
        names->push_back(name);
}

void api::PopName(Context& ctx) {
    std::vector<GLuint>* names = names_to_change(ctx);
    if (names && names->empty())
        ctx.error(GL_STACK_UNDERFLOW, "the name stack is empty");
    else if (names)
        names->pop_back();
}

} // namespace tepui::gl
