// Takes points, lines and triangles from clip space to quads of pixels, and to the planes that interpolate
// over them.
#pragma once

#include "sim/raster/clipper.hpp"
#include "sim/raster/coverage.hpp"

namespace tepui::sim {

struct Viewport {
    Float4 scale = {1, 1, 1, 0};
    Float4 offset{};
    Box scissor;
};

enum class Fill : uint8_t { points, lines, solid };

struct FaceState {
    bool culled = false;
    Fill fill = Fill::solid;
    // The depth offset: a multiple of the steepest slope, and of the depth buffer's resolution.
    float slope_bias = 0;
    float constant_bias = 0;
};

// The ends of an `upright` line are parallel to an axis, and its width is measured along them. A `widened`
// line has such ends and its true width.
enum class LineShape : uint8_t { upright, widened, rectangle };

struct RasterState {
    ClipState clip;
    bool divide_xy = true;
    bool divide_z = true;
    bool w_is_inverted = false;
    int snap_bits = 8;

    bool front_is_clockwise = false;
    FaceState front, back;
    int depth_bits = 24;
    bool depth_is_float = false;
    float max_bias = 0; // a minimum if negative, and no limit if zero

    LineShape line_shape = LineShape::upright;
    float line_width = 1;
    EdgeRule triangle_rule, point_rule, rectangle_rule;
    SamplePattern samples;
};

struct Gradient {
    double at_origin = 0, per_x = 0, per_y = 0;

    double operator()(double x, double y) const { return at_origin + per_x * x + per_y * y; }
};

// Over the window, in pixels. `i` and `j` weigh the second and third vertex, also where the primitive was
// clipped; on a point they run from 0 to 1, rightwards and downwards.
struct Interpolation {
    Gradient z, inverse_w, i_over_w, j_over_w;
    // Times these, i/w and j/w are the weights without perspective.
    double second_w = 1, third_w = 1;
    bool front = true;
};

class FragmentSink : public QuadSink {
public:
    // Holds for the quads that follow.
    virtual void set_interpolation(const Interpolation& interpolation) = 0;

protected:
    ~FragmentSink() = default;
};

// Takes one, two or three vertices. Returns how many primitives the clipper made of them.
unsigned rasterize(std::span<const ClipVertex* const> vertices, const RasterState& state,
                   const Viewport& viewport, FragmentSink& sink);
// Fills the upright rectangle of which three vertices are corners, and doesn't clip it.
void rasterize_rectangle(std::span<const ClipVertex* const> vertices, const RasterState& state,
                         const Viewport& viewport, FragmentSink& sink);

} // namespace tepui::sim
