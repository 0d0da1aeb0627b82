#include "sim/sampler/cube.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tepui::sim {
namespace {

struct FaceAxes {
    Float4 outward, s, t;
};

const std::array<FaceAxes, 6> face_axes = {{
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
    {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
}};

float along(Float4 axis, Float4 direction) {
    const Float4 product = axis * direction;
    return product[0] + product[1] + product[2];
}

Float4 direction_of(CubePoint point) {
    const FaceAxes& axes = face_axes[point.face];
    return axes.outward + axes.s * (point.s * 2 - 1) + axes.t * (point.t * 2 - 1);
}

} // namespace

CubePoint seen_from(unsigned face, CubePoint point) {
    const Float4 direction = direction_of(point);
    const FaceAxes& axes = face_axes[face];
    // A direction that never meets the plane lands very far away.
    const float scale = 0.5F / std::max(along(axes.outward, direction), 1e-6F);
    return {face, along(axes.s, direction) * scale + 0.5F, along(axes.t, direction) * scale + 0.5F};
}

CubePoint onto_cube(CubePoint point) {
    const Float4 direction = direction_of(point);
    const auto* hit = std::ranges::max_element(
        face_axes, {}, [&](const FaceAxes& axes) { return along(axes.outward, direction); });
    return seen_from(hit - face_axes.data(), point);
}

} // namespace tepui::sim
