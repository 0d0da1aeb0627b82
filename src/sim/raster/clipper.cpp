#include "sim/raster/clipper.hpp"

#include "util/bits.hpp"

#include <cmath>

namespace tepui::sim {
namespace {

// Planes count: left, right, top, bottom, near, far, then the shader's distances.
constexpr unsigned near_plane = 4;
constexpr unsigned far_plane = 5;
constexpr unsigned first_distance = 6;

// At each vertex; not negative inside.
using PlaneDistances = std::array<double, 3>;

double distance_to(unsigned plane, const ClipVertex& vertex, const ClipState& state,
                   const std::array<float, 2>& band) {
    const double w = vertex.position[3];
    if (plane < near_plane)
        return w * band[plane / 2] + (plane % 2 ? -1 : 1) * vertex.position[plane / 2];
    if (plane == near_plane)
        return vertex.position[2] + (state.near_at_zero ? 0 : w);
    return plane == far_plane ? w - vertex.position[2] : vertex.distances[plane - first_distance];
}

uint32_t planes_outside(uint32_t planes, const ClipVertex& vertex, const ClipState& state,
                        const std::array<float, 2>& band) {
    uint32_t outside = 0;
    for (unsigned plane : SetBits(planes))
        outside |= uint32_t{!(distance_to(plane, vertex, state, band) >= 0)} << plane;
    return outside;
}

// Always goes from the inside out, so that two primitives agree on where their common edge is cut.
ClipCorner crossing(const ClipCorner& inside, double inside_by, const ClipCorner& outside,
                    double outside_by) {
    const double part = inside_by / (inside_by - outside_by);
    const auto between = [&](double from, double to) { return from + (to - from) * part; };
    ClipCorner corner = {{}, between(inside.i, outside.i), between(inside.j, outside.j), outside.starts_edge};
    for (unsigned axis = 0; axis < 4; ++axis)
        corner.position[axis] = between(inside.position[axis], outside.position[axis]);
    return corner;
}

Clipped cut(const Clipped& shape, const PlaneDistances& plane, bool closed) {
    const auto distance = [&](const ClipCorner& corner) {
        return plane[0] * (1 - corner.i - corner.j) + plane[1] * corner.i + plane[2] * corner.j;
    };
    Clipped result;
    const auto add = [&](const ClipCorner& corner) {
        if (result.count < result.corners.size())
            result.corners[result.count++] = corner;
    };
    for (unsigned k = 0; k < shape.count; ++k) {
        const ClipCorner& from = shape.corners[k];
        const ClipCorner& to = shape.corners[(k + 1) % shape.count];
        const double from_by = distance(from);
        const double to_by = distance(to);
        if (from_by >= 0)
            add(from);
        if ((from_by >= 0) == (to_by >= 0) || (!closed && k + 1 == shape.count))
            continue;
        ClipCorner corner =
            from_by >= 0 ? crossing(from, from_by, to, to_by) : crossing(to, to_by, from, from_by);
        corner.starts_edge &= from_by < 0;
        add(corner);
    }
    return result;
}

bool has_nan(Float4 position) {
    return std::isnan(position[0]) || std::isnan(position[1]) || std::isnan(position[2]) ||
           std::isnan(position[3]);
}

} // namespace

Clipped clip_primitive(std::span<const ClipVertex* const> vertices, const ClipState& state) {
    const uint32_t planes = !state.enabled
                                ? 0
                                : low_bits(near_plane) | state.near << near_plane | state.far << far_plane |
                                      state.clip_distances << first_distance;
    uint32_t all_outside = planes | (state.enabled ? state.cull_distances << first_distance : 0);
    uint32_t any_outside = 0;
    Clipped shape;
    for (const ClipVertex* vertex : vertices) {
        const Float4 position = vertex->position;
        all_outside = planes_outside(all_outside, *vertex, state, state.discard_band);
        any_outside |= planes_outside(planes, *vertex, state, state.guard_band);
        if (has_nan(position))
            return {};
        shape.corners[shape.count] = {{position[0], position[1], position[2], position[3]},
                                      shape.count == 1 ? 1.0 : 0.0,
                                      shape.count == 2 ? 1.0 : 0.0,
                                      vertex->starts_edge};
        ++shape.count;
    }
    if (all_outside)
        shape.count = 0;
    for (unsigned plane : SetBits(all_outside ? 0 : any_outside)) {
        PlaneDistances distances{};
        for (size_t k = 0; k < vertices.size(); ++k)
            distances[k] = distance_to(plane, *vertices[k], state, state.guard_band);
        shape = cut(shape, distances, vertices.size() == 3);
    }
    if (shape.count < vertices.size())
        shape.count = 0;
    return shape;
}

} // namespace tepui::sim
