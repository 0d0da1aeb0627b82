#include "sim/raster/rasterizer.hpp"

#include <cmath>

namespace tepui::sim {
namespace {

struct WindowCorner {
    Point point;
    double z, inverse_w, i_over_w, j_over_w;
    bool starts_edge;
};

int32_t to_subpixels(double pixels, int bits = subpixel_bits) {
    constexpr double limit = 1 << 16;
    return static_cast<int32_t>(std::lrint(saturate(pixels, -limit, limit) * (1 << bits))) *
           (subpixels >> bits);
}

double to_pixels(int64_t distance) {
    return static_cast<double>(distance) / subpixels;
}

// The plane that is zero at `origin` and has the given slopes.
Gradient ramp_from(Point origin, double per_x, double per_y) {
    return {-per_x * to_pixels(origin.x) - per_y * to_pixels(origin.y), per_x, per_y};
}

// One primitive on its way from clip space to the sink.
class PrimitiveSetup {
public:
    PrimitiveSetup(std::span<const ClipVertex* const> vertices, const RasterState& state,
                   const Viewport& viewport, FragmentSink& sink)
        : vertices_(vertices), state_(state), viewport_(viewport), sink_(sink) {
        const auto w_of = [&](size_t k) {
            const double w = vertices[k < vertices.size() ? k : 0]->position[3];
            return state.w_is_inverted ? 1 / w : w;
        };
        planes_.second_w = w_of(1);
        planes_.third_w = w_of(2);
    }

    // False if nothing is left.
    bool project(const Clipped& shape) {
        for (const ClipCorner& corner : std::span(shape.corners.data(), shape.count)) {
            if (state_.clip.enabled && !(corner.position[3] > 0))
                return false;
            corners_[count_++] = to_window(corner);
        }
        return count_ != 0;
    }

    void draw_sprite() {
        const WindowCorner& center = corners_[0];
        const float size = vertices_[0]->point_size;
        const int32_t half = to_subpixels(size / 2);
        const Point origin = {center.point.x - half, center.point.y - half};
        interpolate(center, center, {}, center, {});
        planes_.i_over_w = ramp_from(origin, center.inverse_w / size, 0);
        planes_.j_over_w = ramp_from(origin, 0, center.inverse_w / size);
        scan_square(center.point, half);
    }

    void draw_segment() { draw_line(corners_[0], corners_[1]); }

    void draw_rectangle() {
        if (!interpolate_triangle(corners_[0], corners_[1], corners_[2]))
            return;
        const auto [left, right] =
            std::minmax({corners_[0].point.x, corners_[1].point.x, corners_[2].point.x});
        const auto [top, bottom] =
            std::minmax({corners_[0].point.y, corners_[1].point.y, corners_[2].point.y});
        scan_box({left, top}, {right, bottom}, state_.rectangle_rule);
    }

    void draw_polygon() {
        int64_t area = 0;
        for (unsigned k = 2; k < count_; ++k)
            area += fan_area(k);
        planes_.front = (area > 0) == state_.front_is_clockwise;
        const FaceState& face = planes_.front ? state_.front : state_.back;
        if (face.culled)
            return;
        bias_ = depth_bias(face);
        if (face.fill != Fill::solid)
            return draw_outline(face.fill);
        for (unsigned k = 2; k < count_; ++k)
            if ((fan_area(k) > 0) == (area > 0) &&
                interpolate_triangle(corners_[0], corners_[k - 1], corners_[k]))
                scan(std::array{corners_[0].point, corners_[k - 1].point, corners_[k].point},
                     state_.triangle_rule);
    }

private:
    WindowCorner to_window(const ClipCorner& corner) const {
        const auto& [x, y, z, w] = corner.position;
        const double inverse_w = state_.w_is_inverted ? w : 1 / w;
        const auto transform = [&](double value, unsigned axis, bool divide) {
            return (divide ? value * inverse_w : value) * viewport_.scale[axis] + viewport_.offset[axis];
        };
        const Point point = {to_subpixels(transform(x, 0, state_.divide_xy), state_.snap_bits),
                             to_subpixels(transform(y, 1, state_.divide_xy), state_.snap_bits)};
        return {point,
                transform(z, 2, state_.divide_z),
                inverse_w,
                corner.i * inverse_w,
                corner.j * inverse_w,
                corner.starts_edge};
    }

    int64_t fan_area(unsigned k) const {
        return double_area(corners_[0].point, corners_[k - 1].point, corners_[k].point);
    }

    // From the weights of `b` and `c` over the window.
    void interpolate(const WindowCorner& a, const WindowCorner& b, Gradient of_b, const WindowCorner& c,
                     Gradient of_c) {
        const auto plane = [&](double WindowCorner::*value) {
            const double to_b = b.*value - a.*value;
            const double to_c = c.*value - a.*value;
            return Gradient{a.*value + to_b * of_b.at_origin + to_c * of_c.at_origin,
                            to_b * of_b.per_x + to_c * of_c.per_x, to_b * of_b.per_y + to_c * of_c.per_y};
        };
        planes_.z = plane(&WindowCorner::z);
        planes_.z.at_origin += bias_;
        planes_.inverse_w = plane(&WindowCorner::inverse_w);
        planes_.i_over_w = plane(&WindowCorner::i_over_w);
        planes_.j_over_w = plane(&WindowCorner::j_over_w);
    }

    // False if it has no area.
    bool interpolate_triangle(const WindowCorner& a, const WindowCorner& b, const WindowCorner& c) {
        const int64_t area = double_area(a.point, b.point, c.point);
        if (area == 0)
            return false;
        const double scale = subpixels / static_cast<double>(area);
        interpolate(a, b,
                    ramp_from(a.point, (c.point.y - a.point.y) * scale, (a.point.x - c.point.x) * scale), c,
                    ramp_from(a.point, (a.point.y - b.point.y) * scale, (b.point.x - a.point.x) * scale));
        return true;
    }

    double depth_bias(const FaceState& face) {
        if (face.slope_bias == 0 && face.constant_bias == 0)
            return 0;
        unsigned largest = 2;
        double deepest = 0;
        for (unsigned k = 0; k < count_; ++k) {
            deepest = std::max(deepest, std::abs(corners_[k].z));
            if (k > 2 && std::abs(fan_area(k)) > std::abs(fan_area(largest)))
                largest = k;
        }
        interpolate_triangle(corners_[0], corners_[largest - 1], corners_[largest]);
        const double slope = std::max(std::abs(planes_.z.per_x), std::abs(planes_.z.per_y));
        const int exponent = state_.depth_is_float ? std::ilogb(saturate(deepest, 0x1p-126, 0x1p127)) : 0;
        const double bias =
            slope * face.slope_bias + std::ldexp(face.constant_bias, exponent - state_.depth_bits);
        const double limit = state_.max_bias;
        return limit > 0 ? std::min(bias, limit) : limit < 0 ? std::max(bias, limit) : bias;
    }

    void draw_outline(Fill fill) {
        for (unsigned k = 0; k < count_; ++k) {
            const WindowCorner& corner = corners_[k];
            if (corner.starts_edge && fill == Fill::lines) {
                draw_line(corner, corners_[(k + 1) % count_]);
            } else if (corner.starts_edge) {
                interpolate(corner, corner, {}, corner, {});
                scan_square(corner.point, to_subpixels(vertices_[std::min(k, 2U)]->point_size / 2));
            }
        }
    }

    void draw_line(const WindowCorner& from, const WindowCorner& to) {
        const double dx = to_pixels(to.point.x - from.point.x);
        const double dy = to_pixels(to.point.y - from.point.y);
        const double length = std::hypot(dx, dy);
        if (length == 0)
            return;
        const bool x_major = std::abs(dx) >= std::abs(dy);
        const double half = state_.line_width / 2;
        Point side;
        Gradient progress;
        if (state_.line_shape == LineShape::rectangle) {
            side = {to_subpixels(-dy / length * half), to_subpixels(dx / length * half)};
            progress = ramp_from(from.point, dx / (length * length), dy / (length * length));
        } else {
            const double stretch =
                state_.line_shape == LineShape::widened ? length / std::abs(x_major ? dx : dy) : 1;
            (x_major ? side.y : side.x) = to_subpixels(half * stretch);
            progress = x_major ? ramp_from(from.point, 1 / dx, 0) : ramp_from(from.point, 0, 1 / dy);
        }
        interpolate(from, to, progress, from, {});
        // The start belongs to the line and the end doesn't, so that a strip draws each joint once.
        const bool leftwards = x_major && dx < 0;
        const bool upwards = !x_major && dy < 0;
        const auto beside = [&](Point end, int sign) {
            return Point{end.x + sign * side.x, end.y + sign * side.y};
        };
        scan(std::array{beside(from.point, 1), beside(from.point, -1), beside(to.point, -1),
                        beside(to.point, 1)},
             {!leftwards, leftwards, !upwards, upwards});
    }

    void scan_square(Point center, int32_t half) {
        scan_box({center.x - half, center.y - half}, {center.x + half, center.y + half}, state_.point_rule);
    }

    void scan_box(Point low, Point high, EdgeRule rule) {
        scan(std::array{low, Point{high.x, low.y}, high, Point{low.x, high.y}}, rule);
    }

    void scan(std::span<const Point> outline, EdgeRule rule) {
        sink_.set_interpolation(planes_);
        scan_polygon(outline, rule, viewport_.scissor, state_.samples, sink_);
    }

    std::span<const ClipVertex* const> vertices_;
    const RasterState& state_;
    const Viewport& viewport_;
    FragmentSink& sink_;
    std::array<WindowCorner, std::tuple_size_v<decltype(Clipped::corners)>> corners_;
    unsigned count_ = 0;
    Interpolation planes_;
    double bias_ = 0;
};

} // namespace

unsigned rasterize(std::span<const ClipVertex* const> vertices, const RasterState& state,
                   const Viewport& viewport, FragmentSink& sink) {
    const Clipped shape = clip_primitive(vertices, state.clip);
    PrimitiveSetup setup(vertices, state, viewport, sink);
    if (!setup.project(shape))
        return 0;
    switch (vertices.size()) {
    case 1: setup.draw_sprite(); return 1;
    case 2: setup.draw_segment(); return 1;
    default: setup.draw_polygon(); return shape.count - 2;
    }
}

void rasterize_rectangle(std::span<const ClipVertex* const> vertices, const RasterState& state,
                         const Viewport& viewport, FragmentSink& sink) {
    PrimitiveSetup setup(vertices, state, viewport, sink);
    if (setup.project(clip_primitive(vertices, {.enabled = false})))
        setup.draw_rectangle();
}

} // namespace tepui::sim
