// Where the mip levels of an image lie. Hardware is told only the size of the first, and works out the rest.
//
// Each layer of blocks holds every level, the smallest first. The smallest levels share one block, the tail.
#pragma once

#include "amd/sim/image/swizzle.hpp"

namespace tepui::amd::sim {

struct ImageLayout {
    SwizzleKey swizzle;
    uint64_t address = 0;
    uint32_t width = 1; // in elements
    uint32_t height = 1;
    uint32_t level_count = 1;
    uint32_t pitch = 0; // of a linear image, if it is not the least

    // The surface's sizes and layers are left for the caller.
    tepui::sim::Surface level(unsigned index) const;
};

} // namespace tepui::amd::sim
