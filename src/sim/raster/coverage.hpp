// Finds the samples inside a convex polygon, a 2x2 quad of pixels at a time. All arithmetic is exact.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace tepui::sim {

inline constexpr int subpixel_bits = 12;
inline constexpr int subpixels = 1 << subpixel_bits;
inline constexpr unsigned max_samples = 16;

// In subpixels, with y down. Magnitudes stay below 2^30.
struct Point {
    int32_t x = 0, y = 0;
};

// In pixels, without the right and bottom edges.
struct Box {
    int left = 0, top = 0, right = 0, bottom = 0;

    Box operator&(const Box& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
    bool empty() const { return left >= right || top >= bottom; }
    bool contains(int x, int y) const { return x >= left && x < right && y >= top && y < bottom; }
};

// Which edges own the samples that lie exactly on them. Only a level edge is a top or a bottom.
struct EdgeRule {
    bool left = true, right = false, top = true, bottom = false;
};

// A mask of samples for each pixel of a quad: left to right in the first row, then in the second.
using Coverage = std::array<uint16_t, 4>;

struct SamplePattern {
    unsigned count = 1;
    std::array<std::array<Point, max_samples>, 4>
        positions{}; // by pixel of the quad, from the pixel's corner
    Coverage enabled = {0xffff, 0xffff, 0xffff, 0xffff};
};

class QuadSink {
public:
    // `x` and `y` are even, and some sample is covered.
    virtual void add_quad(int x, int y, Coverage coverage) = 0;

protected:
    ~QuadSink() = default;
};

// Twice the area; positive if the corners run clockwise.
inline int64_t double_area(Point a, Point b, Point c) {
    return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

// Takes three or four corners, in either direction.
void scan_polygon(std::span<const Point> corners, EdgeRule rule, const Box& scissor,
                  const SamplePattern& pattern, QuadSink& sink);

} // namespace tepui::sim
