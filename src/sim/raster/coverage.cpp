#include "sim/raster/coverage.hpp"

#include <climits>

namespace tepui::sim {
namespace {

// A point is inside if per_x * x + per_y * y + constant >= 0.
struct EdgeFunction {
    int64_t per_x, per_y, constant;
};

// The columns of quads from `first` to `last`.
struct QuadRun {
    int first, last;
};

int64_t floor_divide(int64_t dividend, int64_t positive_divisor) {
    return dividend / positive_divisor - (dividend % positive_divisor < 0);
}

// The inside is to the right of someone who walks from `from` to `to`.
EdgeFunction edge_between(Point from, Point to, EdgeRule rule) {
    const int64_t per_x = from.y - to.y;
    const int64_t per_y = to.x - from.x;
    const bool owns = per_x > 0 ? rule.left : per_x < 0 ? rule.right : per_y > 0 ? rule.top : rule.bottom;
    return {per_x, per_y, -per_x * from.x - per_y * from.y - !owns};
}

Box bounds_of(std::span<const Point> corners) {
    const auto [left, right] = std::ranges::minmax(corners, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &Point::y);
    return {left.x >> subpixel_bits, top.y >> subpixel_bits, (right.x >> subpixel_bits) + 1,
            (bottom.y >> subpixel_bits) + 1};
}

// The quads of a row in which one sample is inside. `sample` is its position in the quad of column zero.
QuadRun run_inside(std::span<const EdgeFunction> edges, Point sample, QuadRun limits) {
    int64_t first = limits.first;
    int64_t last = limits.last;
    for (const EdgeFunction& edge : edges) {
        const int64_t value = edge.per_x * sample.x + edge.per_y * sample.y + edge.constant;
        const int64_t step = edge.per_x * 2 * subpixels;
        const bool starts_inside = value + step * first >= 0;
        const bool ends_inside = value + step * last >= 0;
        if (!starts_inside && !ends_inside)
            return {INT_MAX, INT_MIN};
        if (!starts_inside)
            first = -floor_divide(value, step);
        else if (!ends_inside)
            last = floor_divide(value, -step);
    }
    return {static_cast<int>(first), static_cast<int>(last)};
}

void scan_row(std::span<const EdgeFunction> edges, int y, const Box& box, const SamplePattern& pattern,
              QuadSink& sink) {
    struct SampleRun : QuadRun {
        uint8_t pixel;
        uint16_t bit;
    };
    std::array<SampleRun, 4 * max_samples> runs;
    unsigned run_count = 0;
    QuadRun any = {INT_MAX, INT_MIN};
    QuadRun all = {INT_MIN, INT_MAX};
    Coverage full{};
    for (int pixel = 0; pixel < 4; ++pixel) {
        const int column = pixel % 2;
        const int row = y + pixel / 2;
        const QuadRun limits = {(box.left + 1 - column) >> 1, (box.right - 1 - column) >> 1};
        if (row < box.top || row >= box.bottom || limits.first > limits.last)
            continue;
        for (unsigned sample = 0; sample < pattern.count; ++sample) {
            const auto bit = static_cast<uint16_t>(pattern.enabled[pixel] & 1U << sample);
            const Point offset = pattern.positions[pixel][sample];
            const QuadRun run =
                run_inside(edges, {column * subpixels + offset.x, row * subpixels + offset.y}, limits);
            if (!bit || run.first > run.last)
                continue;
            runs[run_count++] = {run, static_cast<uint8_t>(pixel), bit};
            any = {std::min(any.first, run.first), std::max(any.last, run.last)};
            all = {std::max(all.first, run.first), std::min(all.last, run.last)};
            full[pixel] |= bit;
        }
    }
    for (int quad = any.first; quad <= any.last; ++quad) {
        Coverage coverage = full;
        if (quad < all.first || quad > all.last)
            for (const SampleRun& run : std::span(runs.data(), run_count))
                if (quad < run.first || quad > run.last)
                    coverage[run.pixel] &= ~run.bit;
        if (coverage != Coverage{})
            sink.add_quad(quad * 2, y, coverage);
    }
}

} // namespace

void scan_polygon(std::span<const Point> corners, EdgeRule rule, const Box& scissor,
                  const SamplePattern& pattern, QuadSink& sink) {
    const int64_t area = double_area(corners[0], corners[1], corners[2]);
    const Box box = bounds_of(corners) & scissor;
    if (area == 0 || box.empty())
        return;
    std::array<EdgeFunction, 4> edges{};
    for (size_t i = 0; i < corners.size(); ++i) {
        const Point next = corners[(i + 1) % corners.size()];
        edges[i] = area > 0 ? edge_between(corners[i], next, rule) : edge_between(next, corners[i], rule);
    }
    for (int y = box.top & ~1; y < box.bottom; y += 2)
        scan_row({edges.data(), corners.size()}, y, box, pattern, sink);
}

} // namespace tepui::sim
