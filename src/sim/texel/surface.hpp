// Where an element of a tiled image lies.
//
// An image is a row-major grid of blocks. Within a block, every address bit is the exclusive or of some
// coordinate bits, so an offset is the exclusive or of one table entry for each coordinate.
#pragma once

#include <array>
#include <cstdint>

namespace tepui::sim {

struct Tiling {
    // Of a block, as powers of two. A linear image has blocks of one element.
    uint8_t bytes_log2 = 0;
    uint8_t width_log2 = 0;
    uint8_t height_log2 = 0;
    uint8_t depth_log2 = 0;
    uint8_t scale = 1; // of every offset in a row: 3 where elements have three channels
    std::array<uint16_t, 1024> x{};
    std::array<uint16_t, 1024> y{};
    std::array<uint16_t, 128> z{};
    std::array<uint16_t, 16> sample{};
};

// One mip level.
struct Surface {
    uint64_t base = 0;
    const Tiling* tiling = nullptr;
    uint32_t width = 0; // in texels, which are smaller than elements in a compressed format
    uint32_t height = 0;
    uint32_t depth = 0; // or layers
    uint32_t first_layer = 0;
    uint32_t row_bytes = 0; // from one row of blocks to the next
    uint16_t block_xor = 0;
    uint64_t slab_bytes = 0; // from one layer of blocks to the next

    uint64_t address(uint32_t x, uint32_t y, uint32_t z, uint32_t sample = 0) const {
        const Tiling& t = *tiling;
        z += first_layer;
        const uint64_t row =
            base + (z >> t.depth_log2) * slab_bytes + uint64_t{y >> t.height_log2} * row_bytes;
        const unsigned inside =
            t.x[x % t.x.size()] ^ t.y[y % t.y.size()] ^ t.z[z % t.z.size()] ^ t.sample[sample];
        return row + ((uint64_t{x >> t.width_log2} << t.bytes_log2) + (inside ^ block_xor)) * t.scale;
    }
    void set_layers(uint32_t first, uint32_t last) {
        first_layer = first;
        depth = last > first ? last - first + 1 : 1;
    }
    bool contains(uint32_t x, uint32_t y, uint32_t z) const { return x < width && y < height && z < depth; }
};

} // namespace tepui::sim
