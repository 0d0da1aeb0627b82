// Copies between rows and a surface. In a u-interleaved surface, tiles of 16 by 16 texels lie in rows, and at
// every scale a square's quarters go top left, top right, bottom right, bottom left.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tepui::panfrost {

// An element is a texel, or a compressed block.
struct ElementSurface {
    std::byte* data;
    uint32_t row_stride;   // of tiles, if it has them
    uint8_t element_bytes; // a power of two, if it has tiles
    uint8_t tile_shift;    // the log of a tile's side, in elements; 0 if it is linear
};

struct ElementRows {
    std::byte* data;
    size_t stride;
    uint32_t x, y, width, height; // where in the surface they belong
};

void store_elements(const ElementSurface& surface, const ElementRows& rows);
void load_elements(const ElementSurface& surface, const ElementRows& rows);

} // namespace tepui::panfrost
