// What GL does to whole primitives, and GPUs don't.
#include "gl/context.hpp"
#include "gl/legacy/reporting.hpp"
#include "gl/state/raster.hpp"
#include "gl/variant/writer.hpp"

#include <cmath>

namespace tepui::gl {
namespace {

using aux::Corner;

class PrimitiveStages {
public:
    PrimitiveStages(Context& ctx, ShadedVertices& vertices, const PrimitiveSink& sink)
        : ctx_(ctx), vertices_(vertices), sink_(sink), reports_(ctx.legacy.reporting.mode != GL_RENDER),
          changes_vertices_(
              vertices.flat_slots != 0 || ctx.program.variant_key.has(Emulate::polygon_facing) ||
              ctx.fixed.enabled.any({Capability::polygon_offset_line, Capability::polygon_offset_point})) {}

    void add(std::span<const Corner> primitive) {
        origin_ = primitive[0];
        const uint32_t provoking =
            (list_rules(ctx_).first_vertex_provokes ? primitive.front() : primitive.back()).vertex;
        const auto corner = [&](size_t i) {
            return changes_vertices_ ? vertices_.copy(primitive[i].vertex, provoking) : primitive[i].vertex;
        };
        if (primitive.size() == 3)
            add_triangle({corner(0), corner(1), corner(2)});
        else if (primitive.size() == 2)
            add_line(corner(0), corner(1), (origin_.marks & aux::mark_joined) == 0);
        else
            emit({primitive[0].vertex});
    }

    void finish() {
        if (!run_.empty())
            sink_(run_corners_, run_);
        run_.clear();
    }

private:
    Vec4 position(uint32_t vertex) const { return vertices_.get(vertex, nir::varying_position); }
    void clip(std::initializer_list<uint32_t> corners) {
        clipped_ = corners;
        vertices_.clip(clipped_, ctx_.is_enabled(Capability::depth_clamp));
    }

    void emit(std::initializer_list<uint32_t> corners, bool starts_stipple = false) {
        if (reports_) {
            clip(corners);
            return clipped_.empty() ? void() : report_primitive(ctx_, vertices_, clipped_, starts_stipple);
        }
        if (corners.size() != run_corners_)
            finish();
        run_corners_ = corners.size();
        for (const uint32_t vertex : corners)
            run_.push_back({vertex, origin_.primitive_id, origin_.layer});
    }

    void add_line(uint32_t from, uint32_t to, bool starts_stipple) {
        stipple_count_ = starts_stipple ? 0 : stipple_count_;
        if (reports_ || !stipples_lines(ctx_))
            return emit({from, to}, starts_stipple);
        clip({from, to});
        if (!clipped_.empty())
            add_dashes(clipped_[0], clipped_[1]);
    }

    void add_dashes(uint32_t from, uint32_t to) {
        const Vec4 start = window_position(ctx_, position(from)), end = window_position(ctx_, position(to));
        const size_t axis = std::abs(end[0] - start[0]) >= std::abs(end[1] - start[1]) ? 0 : 1;
        // In pixels from a centre, in the line's direction, and snapped as a rasteriser would.
        const auto place = [&](const Vec4& point) {
            return std::round((point[axis] - 0.5F) * (end[axis] < start[axis] ? -256.0F : 256.0F)) / 256;
        };
        const float length = place(end) - place(start), first_centre = std::ceil(place(start));
        const auto pixels = static_cast<uint32_t>(
            std::isfinite(length) && length > 0 ? std::ceil(place(end)) - first_centre : 0);
        // Just before a centre, every rule for rasterising lines agrees on which dash has it.
        const auto vertex_at = [&](uint32_t pixel) {
            const float t = (first_centre + static_cast<float>(pixel) - 0.25F - place(start)) / length;
            // Past an end only x and y move on, since w could change its sign.
            const float within = clamp_to_unit(t);
            const uint32_t cut =
                vertices_.between(from, to, within * start[3] / std::lerp(end[3], start[3], within));
            const Vec4 span = position(to) * (1 / end[3]) + position(from) * (-1 / start[3]);
            Vec4& moved = vertices_.at(cut, nir::varying_position);
            moved = moved + Vec4{span[0], span[1]} * ((t - within) * moved[3]);
            return cut;
        };
        const auto is_on = [&](uint32_t pixel) {
            return pixel < pixels &&
                   ctx_.legacy.line_pattern >> (stipple_count_ + pixel) / ctx_.legacy.line_repeat % 16 & 1;
        };
        for (uint32_t pixel = 0; pixel < pixels; ++pixel) {
            const uint32_t first = pixel;
            while (is_on(pixel))
                ++pixel;
            if (pixel != first)
                emit({vertex_at(first), vertex_at(pixel)});
        }
        stipple_count_ += pixels;
    }

    bool is_front(const std::array<uint32_t, 3>& corners) const {
        const auto flat = [&](size_t i) {
            const Vec4 clip = position(corners[i]);
            return Vec4{clip[0], clip[1], clip[3]};
        };
        return (dot(cross(flat(0), flat(1)), flat(2)) > 0) == (ctx_.fixed.front_face == GL_CCW);
    }

    void offset_depths(const std::array<uint32_t, 3>& corners) {
        const auto projected = [&](size_t i) { return position(corners[i]) * (1 / position(corners[i])[3]); };
        const Vec4 normal = cross(projected(1) + projected(0) * -1, projected(2) + projected(0) * -1);
        const Vec4 terms = outline_offset_terms(ctx_), tilt = normal * terms;
        const float slope =
            normal[2] != 0 ? std::max(std::abs(tilt[0]), std::abs(tilt[1])) / std::abs(normal[2]) : 0;
        for (const uint32_t corner : corners) {
            Vec4& clip = vertices_.at(corner, nir::varying_position);
            clip[2] += (slope * terms[2] + terms[3]) * clip[3];
        }
    }

    void add_triangle(const std::array<uint32_t, 3>& corners) {
        const bool front = is_front(corners);
        if (ctx_.is_enabled(Capability::cull_face) && ctx_.fixed.cull_face != (front ? GL_BACK : GL_FRONT))
            return;
        if (ctx_.program.variant_key.has(Emulate::polygon_facing) && !reports_) {
            for (const uint32_t corner : corners)
                vertices_.at(corner, varying_primitive_data)[3] = front ? 1 : 0;
        }
        const GLenum mode = ctx_.fixed.polygon_modes[front ? 0 : 1];
        if (mode == GL_FILL)
            return emit({corners[0], corners[1], corners[2]});
        if (ctx_.is_enabled(mode == GL_LINE ? Capability::polygon_offset_line
                                            : Capability::polygon_offset_point))
            offset_depths(corners);
        const bool has_flags = origin_.marks & aux::mark_flagged && vertices_.record.has(varying_edge_flag);
        bool starts = (origin_.marks & aux::mark_continues) == 0;
        for (const unsigned edge : SetBits<uint32_t>(origin_.marks & aux::mark_edges)) {
            if (has_flags && vertices_.get(corners[edge], varying_edge_flag)[0] == 0)
                continue;
            if (mode == GL_LINE)
                add_line(corners[edge], corners[(edge + 1) % 3], std::exchange(starts, false));
            else
                emit({corners[edge]});
        }
    }

    Context& ctx_;
    ShadedVertices& vertices_;
    const PrimitiveSink& sink_;
    const bool reports_, changes_vertices_;
    Corner origin_; // the first of the primitive at hand
    uint32_t stipple_count_ = 0;
    std::vector<uint32_t> clipped_;
    std::vector<Corner> run_;
    size_t run_corners_ = 0;
};

} // namespace

bool needs_primitive_stages(const Context& ctx, unsigned corners) {
    return ctx.legacy.reporting.mode != GL_RENDER || (corners == 2 && stipples_lines(ctx)) ||
           (corners == 3 && ctx.fixed.polygon_modes != FixedState().polygon_modes);
}

void run_primitive_stages(Context& ctx, ShadedVertices& vertices, unsigned corners,
                          std::span<const aux::Corner> table, const PrimitiveSink& sink) {
    PrimitiveStages stages(ctx, vertices, sink);
    for (size_t first = 0; first < table.size(); first += corners)
        stages.add(table.subspan(first, corners));
    stages.finish();
}

} // namespace tepui::gl
