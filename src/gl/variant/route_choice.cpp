#include "gl/variant/route_choice.hpp"

#include "gl/hooks.hpp"
#include "gl/query/query.hpp"
#include "gl/state/raster.hpp"
#include "gl/vertex/vertex_array.hpp"

#include <cmath>

namespace tepui::gl {
namespace {

using nir::Stage;

class RouteChooser {
public:
    RouteChooser(Context& ctx, const glsl::ProgramFacts& facts, bool reads_state, VariantKey& key)
        : ctx_(ctx), route_(ctx.route), legacy_(ctx.legacy), facts_(facts), key_(key),
          is_legacy_(ctx.is_compatibility()), reads_state_(reads_state) {}

    void run() {
        const bool has_geometry = facts_.has(Stage::geometry);
        const bool reads_id = reads_primitive_id();
        const bool reports = legacy_.reporting.mode != GL_RENDER;
        const GLenum polygon_mode = shown_polygon_mode();
        const bool is_unfilled = polygon_mode != GL_FILL;
        const bool splits_polygons = (route_.modes & split_modes) != 0;
        const bool always_stages = reports || (is_capturing(ctx_) && ctx_.caps.captures_lists_only) ||
                                   ((has_geometry || reads_id) && !ctx_.caps.geometry) ||
                                   (reads_id && splits_polygons) ||
                                   (facts_.makes_primitives() && ctx_.query.primitives_generated);
        const bool stipples = stipples_lines(ctx_);
        ctx_.set(route_.pipe_stipples,
                 stipples && ctx_.caps.line_stipple && !always_stages && !is_unfilled &&
                     !ctx_.target.multisampled,
                 Dirty::rasterizer);
        ctx_.set(route_.pipe_outlines,
                 polygon_mode == GL_LINE && ctx_.caps.outlines && !always_stages && !splits_polygons &&
                     !stipples && !has_edge_flags(),
                 Dirty::rasterizer);
        route_.tessellated_corners = facts_.has(Stage::tess_eval) ? facts_.tessellation.corners() : 0;
        key_.last_patch_vertex = route_.tessellated_corners != 0 ? ctx_.fixed.patch_vertices - 1 : 0;
        const auto rasterized = [&](unsigned corners) {
            const unsigned made = has_geometry ? nir::vertex_count(facts_.geometry.output)
                                  : route_.tessellated_corners != 0 ? route_.tessellated_corners
                                                                    : corners;
            return made == 3 && route_.pipe_outlines ? 2 : made;
        };
        const auto is_indirect = [&](unsigned corners) {
            return always_stages || (rasterized(corners) == 3 && is_unfilled) ||
                   (rasterized(corners) == 2 && stipples && !route_.pipe_stipples);
        };
        route_.geometry_input = has_geometry ? nir::vertex_count(facts_.geometry.input) : 0;
        route_.geometry_output = has_geometry ? nir::vertex_count(facts_.geometry.output) : 0;
        route_.tells_draws_apart = facts_.makes_primitives() || reads_id || facts_.reads_vertex_id ||
                                   is_capturing(ctx_) || (reads_state_ && on(Capability::color_material));
        route_.form = route_.pipe_stipples ? aux::ListForm::strips
                      : !always_stages && rasterized(route_.corners) == 3 && is_unfilled
                          ? outline_form(polygon_mode)
                          : aux::ListForm::pieces;
        const bool outlines = is_outline(route_.form);
        if (route_.form == aux::ListForm::faced_edges)
            describe_faced_edges(polygon_mode);
        route_.is_staged = is_indirect(route_.corners) && !outlines;
        route_.watches_edge_flag = ctx_.fixed.polygon_modes != FixedState().polygon_modes;
        route_.watches_modes = reads_id || is_unfilled;
        ctx_.set(route_.smooths_lines, wants_smooth_lines(ctx_) && has_spare_varying(), Dirty::rasterizer);

        uint8_t plain = 0;
        for (const unsigned corners : {1, 2, 3})
            plain |= (!is_indirect(corners) && describe_primitive(rasterized(corners)).is_empty()) << corners;
        const PrimitiveKey primitive =
            describe_primitive(route_.replayed_corners != 0 ? route_.replayed_corners
                               : outlines                   ? (polygon_mode == GL_LINE ? 2 : 1)
                                                            : rasterized(route_.corners));
        key_.emulated |= primitive.emulated;
        key_.sprite_coords = primitive.sprite_coords;
        route_.direct_corners = is_indirect(route_.corners)          ? 0
                                : (plain >> route_.corners & 1) != 0 ? plain
                                                                     : 1 << route_.corners;
        if (!route_.is_staged)
            return;
        // The same vertices may be replayed as points or lines, so they have what those need from the start.
        key_.emulated |= (describe_primitive(1).emulated | describe_primitive(2).emulated) &
                         Flags<Emulate>{Emulate::point_size, Emulate::whole_point_size,
                                        Emulate::attenuated_points, Emulate::primitive_data};
        if (is_unfilled && rasterized(route_.corners) == 3 && tells_faces_apart() && has_spare_varying())
            key_.emulated |= {Emulate::polygon_facing, Emulate::primitive_data};
        set(Emulate::staged);
        set(Emulate::all_outputs, reports);
        set(Emulate::edge_flags, is_unfilled && has_edge_flags());
        set(Emulate::first_vertex_provokes,
            has_geometry && ctx_.fixed.provoking_vertex == GL_FIRST_VERTEX_CONVENTION);
    }

private:
    bool on(Capability capability) const { return ctx_.is_enabled(capability); }
    void set(Emulate what, bool wanted = true) { key_.emulated.set(what, wanted); }

    // The part of the key that depends on the kind of primitive that is rasterised.
    struct PrimitiveKey {
        Flags<Emulate> emulated;
        uint8_t sprite_coords = 0;

        bool is_empty() const { return !emulated && sprite_coords == 0; }
    };

    PrimitiveKey describe_primitive(unsigned corners) const {
        PrimitiveKey key;
        key.emulated.set(Emulate::polygon_stipple, corners == 3 && on(Capability::polygon_stipple));
        key.emulated.set({Emulate::smooth_lines, Emulate::primitive_data},
                         corners == 2 && route_.smooths_lines);
        if (corners != 1)
            return key;
        const Points& points = ctx_.fixed.points;
        const bool has_own_size = (facts_.builtin_outputs >> nir::varying_point_size & 1) != 0;
        const bool attenuates = key_.has(Emulate::fixed_vertex) && points.attenuation != Points().attenuation;
        const bool are_sprites = !is_legacy_ || on(Capability::point_sprite);
        key.emulated.set(Emulate::attenuated_points, attenuates);
        key.emulated.set(Emulate::point_size, has_own_size ? !on(Capability::program_point_size)
                                                           : !attenuates && points.clamped_size() != 1);
        key.emulated.set(Emulate::upside_down_points, points.sprite_origin == GL_LOWER_LEFT);
        if (!are_sprites && !multisamples(ctx_)) {
            const bool may_be_fraction =
                attenuates || (key.emulated.has(Emulate::point_size) &&
                               points.clamped_size() != std::floor(points.clamped_size()));
            key.emulated.set(Emulate::smooth_points, on(Capability::point_smooth));
            key.emulated.set(Emulate::whole_point_size, may_be_fraction && !on(Capability::point_smooth));
        }
        for (unsigned index = 0; are_sprites && index < legacy_units; ++index)
            key.sprite_coords |= legacy_.units[index].replaces_coords << index;
        return key;
    }

    bool reads_primitive_id() const { return (facts_.builtin_inputs >> nir::varying_primitive_id & 1) != 0; }
    bool tells_faces_apart() const { return facts_.reads_facing || key_.has(Emulate::two_sided_colors); }

    unsigned varyings() const {
        return facts_.varying_vectors + std::popcount(facts_.builtin_inputs >> nir::varying_color0) +
               (key_.has(Emulate::two_sided_colors) ? 2 : 0);
    }

    bool has_spare_varying() const { return varyings() < ctx_.limits.varying_vectors; }

    bool has_edge_flags() const {
        return is_legacy_ && !facts_.makes_primitives() &&
               (((ctx_.vertex.array->enabled | legacy_.varying_attributes) >> attrib::edge_flag & 1) != 0 ||
                ctx_.vertex.current[attrib::edge_flag].floats()[0] == 0);
    }

    // That of the faces which aren't culled; GL_NONE if they differ.
    GLenum shown_polygon_mode() const {
        const auto [front, back] = ctx_.fixed.polygon_modes;
        if (!on(Capability::cull_face))
            return front == back ? front : GL_NONE;
        return ctx_.fixed.cull_face == GL_BACK ? front : ctx_.fixed.cull_face == GL_FRONT ? back : GL_FILL;
    }

    bool obeys_edge_flags() const { return has_edge_flags() && (route_.modes & flagged_modes) != 0; }
    bool offsets(GLenum mode) const {
        return on(mode == GL_LINE ? Capability::polygon_offset_line : Capability::polygon_offset_point);
    }

    // How unfilled polygons can be drawn without staging, if at all.
    aux::ListForm outline_form(GLenum mode) const {
        // Of the sixteen that any geometry stage takes, beside built-ins and our own.
        constexpr unsigned most_geometry_varyings = 10;
        if (mode == GL_NONE || facts_.makes_primitives() || reads_primitive_id() || stipples_lines(ctx_) ||
            is_capturing(ctx_) || (obeys_edge_flags() && (route_.modes & ~flagged_modes) != 0))
            return aux::ListForm::pieces;
        if (!on(Capability::cull_face) && !facts_.has_flat_inputs && !key_.has(Emulate::flat_colors) &&
            !tells_faces_apart() && !obeys_edge_flags() && !offsets(mode))
            return mode == GL_LINE ? aux::ListForm::edges : aux::ListForm::corners;
        return ctx_.caps.geometry && varyings() <= most_geometry_varyings ? aux::ListForm::faced_edges
                                                                          : aux::ListForm::pieces;
    }

    void describe_faced_edges(GLenum mode) {
        const GLenum culled = on(Capability::cull_face) ? ctx_.fixed.cull_face : GL_NONE;
        key_.outline.set(Outline::fronts, culled != GL_FRONT);
        key_.outline.set(Outline::backs, culled != GL_BACK);
        key_.outline.set(Outline::front_is_cw, ctx_.fixed.front_face == GL_CW);
        key_.outline.set(Outline::points, mode == GL_POINT);
        key_.outline.set(Outline::offset, offsets(mode));
        set(Emulate::edge_flags, obeys_edge_flags());
        if (tells_faces_apart())
            key_.emulated |= {Emulate::polygon_facing, Emulate::primitive_data};
    }

    Context& ctx_;
    Route& route_;
    const LegacyState& legacy_;
    const glsl::ProgramFacts& facts_;
    VariantKey& key_;
    const bool is_legacy_, reads_state_;
};

} // namespace

void choose_route(Context& ctx, const glsl::ProgramFacts& facts, bool reads_state, VariantKey& key) {
    RouteChooser(ctx, facts, reads_state, key).run();
}

} // namespace tepui::gl
