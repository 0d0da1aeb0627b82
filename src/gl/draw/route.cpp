#include "gl/draw/route.hpp"

#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/draw/float_targets.hpp"
#include "gl/feedback/feedback.hpp"
#include "gl/query/query.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

// By the vertices of one primitive.
constexpr uint16_t pipe_modes[] = {
    0,
    1 << GL_POINTS,
    1 << GL_LINES | 1 << GL_LINE_STRIP,
    1 << GL_TRIANGLES | 1 << GL_TRIANGLE_STRIP | 1 << GL_TRIANGLE_FAN,
    1 << GL_LINES_ADJACENCY | 1 << GL_LINE_STRIP_ADJACENCY,
    0,
    1 << GL_TRIANGLES_ADJACENCY, // GPUs differ from GL in where a strip's odd triangles start
};

bool is_quad_or_polygon(GLenum mode) {
    return (split_modes >> mode & 1) != 0;
}

unsigned list_corners(GLenum mode, bool keeps_adjacency) {
    return corners_of(mode) * (keeps_adjacency && mode >= GL_LINES_ADJACENCY ? 2 : 1);
}

bool check_stages_take(Context& ctx, GLenum mode) {
    const Route& route = ctx.route;
    const unsigned tessellated = route.tessellated_corners;
    if ((mode == GL_PATCHES) != (tessellated != 0))
        return ctx.fail(GL_INVALID_OPERATION, "an evaluation shader takes patches, and nothing else does");
    if (route.geometry_input != 0 &&
        (route.geometry_input != (tessellated != 0 ? tessellated : list_corners(mode, true)) ||
         is_quad_or_polygon(mode)))
        return ctx.fail(GL_INVALID_OPERATION, "the geometry shader takes another kind of primitive");
    const unsigned corners = route.geometry_output != 0 ? route.geometry_output
                             : tessellated != 0         ? tessellated
                                                        : corners_of(mode);
    return !ctx.pipe_state.stream_output || corners == corners_of(ctx.feedback.object->mode) ||
           ctx.fail(GL_INVALID_OPERATION, "transform feedback takes another kind of primitive");
}

// The CPU counts, since not every GPU can.
Query* generated_count(const Context& ctx) {
    return ctx.route.pixels == PixelSource::none ? ctx.query.primitives_generated.get() : nullptr;
}

void route_list(Context& ctx, const aux::PrimitiveList& list, pipe::Draw draw) {
    if (ctx.route.is_staged)
        return draw_staged(ctx, list, draw);
    aux::stream_list(ctx.pipe, ctx.caps, in_route_form(ctx, list), draw);
    submit_draw(ctx, draw);
}

} // namespace

bool check_mode(Context& ctx, GLenum mode) {
    const GLenum last = !ctx.is_desktop()                           ? GL_TRIANGLE_FAN
                        : ctx.has(Feature::ARB_tessellation_shader) ? GL_PATCHES
                                                                    : GL_TRIANGLE_STRIP_ADJACENCY;
    return (mode <= last && (ctx.is_compatibility() || !is_quad_or_polygon(mode))) ||
           ctx.fail(GL_INVALID_ENUM, "unknown mode");
}

bool prepare_primitives(Context& ctx, GLenum mode) {
    return prepare_mixed_primitives(ctx, 1U << mode);
}

bool prepare_mixed_primitives(Context& ctx, uint16_t modes) {
    const GLenum mode = std::countr_zero<uint16_t>((modes & split_modes) != 0 ? modes & split_modes : modes);
    if (ctx.is_desktop())
        ctx.set(ctx.route.corners, corners_of(mode),
                ctx.route.direct_corners >> corners_of(mode) & 1 ? DirtyMask() : Dirty::variant);
    ctx.set(ctx.route.modes, modes, ctx.route.watches_modes ? Dirty::variant : DirtyMask());
    return (ctx.is_clean() || derive_dirty_state(ctx, Work::draw)) && check_stages_take(ctx, mode) &&
           !ctx.query.skips_drawing;
}

uint16_t direct_modes(const Context& ctx) {
    const Route& route = ctx.route;
    if (ctx.query.skips_drawing || generated_count(ctx) || route.direct_corners == 0 ||
        ctx.program.variant_key.signed_results != 0)
        return 0;
    if (route.tessellated_corners != 0)
        return route.geometry_input == 0 || route.geometry_input == route.tessellated_corners
                   ? 1 << GL_PATCHES
                   : 0;
    if (route.geometry_input != 0)
        return pipe_modes[route.geometry_input];
    uint16_t modes = 0;
    for (const unsigned corners : SetBits(route.direct_corners))
        modes |= pipe_modes[corners];
    return modes;
}

aux::PrimitiveList::Rules list_rules(const Context& ctx) {
    return {ctx.fixed.provoking_vertex == GL_FIRST_VERTEX_CONVENTION, ctx.route.geometry_input != 0};
}

void start_list(const Context& ctx, aux::PrimitiveList& list, GLenum mode, aux::PrimitiveList::Rules rules) {
    list.clear(mode == GL_PATCHES ? ctx.fixed.patch_vertices : list_corners(mode, rules.keeps_adjacency),
               mode == GL_PATCHES);
}

bool stipples_lines(const Context& ctx) {
    return ctx.is_enabled(Capability::line_stipple) && ctx.legacy.line_pattern != 0xffff;
}

bool works_on_pieces(const Context& ctx) {
    return ctx.route.is_staged || generated_count(ctx) || ctx.program.variant_key.signed_results != 0;
}

const aux::PrimitiveList& in_route_form(Context& ctx, const aux::PrimitiveList& list) {
    Route& route = ctx.route;
    if (route.form == aux::ListForm::pieces ||
        (route.form == aux::ListForm::strips && list.topology() != pipe::Topology::lines))
        return list;
    route.formed.assign(list, route.form, list_rules(ctx));
    return route.formed;
}

pipe::VertexInput& borrow_vertex_input(Context& ctx) {
    ctx.vertex.is_borrowed = true;
    ctx.vertex.batch = {};
    ctx.fast.array_modes = 0;
    ctx.fast.element_modes = {};
    ctx.vertex.sent_serial = 0;
    ctx.pipe_dirty |= {pipe::Dirty::vertex_layout, pipe::Dirty::vertex_buffers};
    ctx.pipe_state.vertex_input = &ctx.vertex.rewritten;
    ctx.vertex.rewritten.layout = {};
    return ctx.vertex.rewritten;
}

void submit_draw(Context& ctx, const pipe::Draw& draw) {
    ctx.pipe.draw(ctx.pipe_state, std::exchange(ctx.pipe_dirty, {}), draw);
}

void draw_list(Context& ctx, const aux::PrimitiveList& list, const pipe::Draw& draw) {
    const Route& route = ctx.route;
    if (Query* query = generated_count(ctx); query && route.geometry_input == 0 && !list.is_patches)
        query->count += list.size() * draw.instances;
    if (list.size() == 0)
        return;
    if (ctx.program.variant_key.signed_results == 0)
        return route_list(ctx, list, draw);
    const FloatTargets targets(ctx);
    route_list(ctx, list, draw);
    targets.write_back();
}

} // namespace tepui::gl
