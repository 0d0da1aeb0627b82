// Vertices that have been shaded and read back, and what the CPU does to their primitives.
#pragma once

#include "gallium/auxiliary/staged_shaders.hpp"
#include "gl/legacy/matrix.hpp"

#include <functional>

namespace tepui::gl {

struct ShadedVertices {
    Vec4 get(uint32_t vertex, unsigned slot) const {
        return record.has(slot) ? values[size_t{vertex} * record.vectors() + record.index_of(slot)]
                                : Vec4{0, 0, 0, 1};
    }
    // The record has the slot.
    Vec4& at(uint32_t vertex, unsigned slot) {
        return values[size_t{vertex} * record.vectors() + record.index_of(slot)];
    }

    // These add a vertex. A copy has the flat values of `provoking`.
    uint32_t copy(uint32_t vertex, uint32_t provoking);
    // `t` is in clip space. The flat values are those of `from`.
    uint32_t between(uint32_t from, uint32_t to, float t);

    // Clips a point, a line or a polygon to the view volume and the clip distances. It may end up empty.
    void clip(std::vector<uint32_t>& corners, bool clamps_depth);

    aux::VertexRecord record;
    uint64_t flat_slots = 0, linear_slots = 0;
    std::vector<Vec4> values;
};

// Its w stays that of clip space.
Vec4 window_position(const Context& ctx, const Vec4& clip);

// Takes runs of primitives that have the same number of corners.
using PrimitiveSink = std::function<void(unsigned corners, std::span<const aux::Corner>)>;

// Whether primitives with this many corners need run_primitive_stages().
bool needs_primitive_stages(const Context& ctx, unsigned corners);
// Applies polygon modes, edge flags and the line stipple. In selection and feedback modes, reports instead.
void run_primitive_stages(Context& ctx, ShadedVertices& vertices, unsigned corners,
                          std::span<const aux::Corner> table, const PrimitiveSink& sink);

} // namespace tepui::gl
