// Clips primitives in homogeneous coordinates. A new corner carries no attributes, only its place in the
// primitive.
#pragma once

#include "sim/texel/texel.hpp"

#include <array>
#include <span>

namespace tepui::sim {

inline constexpr unsigned max_clip_distances = 8;

struct ClipVertex {
    Float4 position{};
    std::array<float, max_clip_distances> distances{};
    float point_size = 1;
    bool starts_edge = true; // in a wireframe
};

struct ClipState {
    bool enabled = true;
    bool near = true;
    bool far = true;
    bool near_at_zero = false; // rather than at -w
    uint8_t clip_distances = 0;
    uint8_t cull_distances = 0;
    // In x and y, as multiples of w: where a primitive is cut, and beyond which a whole one is dropped.
    std::array<float, 2> guard_band = {1, 1};
    std::array<float, 2> discard_band = {1, 1};
};

struct ClipCorner {
    std::array<double, 4> position;
    double i, j; // the weights of the second and third vertex
    bool starts_edge;
};

struct Clipped {
    std::array<ClipCorner, 3 + 6 + max_clip_distances> corners;
    unsigned count = 0;
};

// Takes one, two or three vertices. Gives no corners, or at least as many.
Clipped clip_primitive(std::span<const ClipVertex* const> vertices, const ClipState& state);

} // namespace tepui::sim
