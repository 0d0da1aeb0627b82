// Pixels on their way from the rasteriser to the buffers.
#pragma once

#include "amd/sim/shader/wave.hpp"
#include "sim/raster/rasterizer.hpp"

namespace tepui::amd::sim {

inline constexpr unsigned max_attributes = 32;
inline constexpr unsigned max_quads = max_lanes / 4;

// What the quads of one primitive share.
struct Facet {
    tepui::sim::Interpolation interpolation;
    uint32_t layer = 0;
    float min_z = 0, max_z = 1;
    std::array<Plane, max_attributes * 4> attributes{};
};

struct Quad {
    const Facet* facet;
    int x, y;
    tepui::sim::Coverage rasterized;
    tepui::sim::Coverage alive; // those that this invocation stands for, and that have failed no test
    uint8_t sample;             // when shading samples

    int x_of(unsigned pixel) const { return x + static_cast<int>(pixel % 2); }
    int y_of(unsigned pixel) const { return y + static_cast<int>(pixel / 2); }
    // A plane's value at an offset from a pixel's corner.
    double evaluate(const tepui::sim::Gradient& plane, unsigned pixel, tepui::sim::Point offset) const {
        constexpr double step = 1.0 / tepui::sim::subpixels;
        return plane(x_of(pixel) + offset.x * step, y_of(pixel) + offset.y * step);
    }
};

// A buffer that holds one sample has it covered by any.
inline unsigned stored_coverage(unsigned coverage, unsigned samples) {
    return samples == 1 ? coverage != 0 : coverage & ((1U << samples) - 1);
}

} // namespace tepui::amd::sim
