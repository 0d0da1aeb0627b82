#include "amd/sim/image/layout.hpp"

#include "amd/hw/layouts.hpp"
#include "sim/fault.hpp"

#include <algorithm>

namespace tepui::amd::sim {
namespace {

constexpr unsigned micro_tile_bytes = 256;

// Space is kept for a level as if halving rounded up.
uint32_t stored_size(uint32_t size, unsigned level) {
    return div_round_up(size, 1U << level);
}

unsigned tail_capacity(const Swizzle& swizzle) {
    if (swizzle.depth_log2)
        return swizzle.bytes_log2 == 16 ? 10 : 5;
    return swizzle.bytes_log2 - 4;
}

unsigned first_in_tail(const ImageLayout& layout, const Swizzle& swizzle) {
    if (layout.level_count == 1 || 1U << swizzle.bytes_log2 <= micro_tile_bytes)
        return layout.level_count;
    // The tail's first level fills at most half of the block.
    const bool halves_height = swizzle.depth_log2 && swizzle.bytes_log2 == 12;
    unsigned width_log2 = swizzle.width_log2 - !halves_height;
    unsigned height_log2 = swizzle.height_log2 - halves_height;
    // Stencil and 16-bit depth enter the tail together with the 32-bit depth that they may go with.
    if (layout.swizzle.mode == SwizzleMode::SW_64KB_Z_X && layout.swizzle.element_log2 < 2) {
        width_log2 -= 1;
        height_log2 -= layout.swizzle.element_log2 == 0;
    }
    unsigned level = layout.level_count - std::min(layout.level_count, tail_capacity(swizzle));
    while (level < layout.level_count && (stored_size(layout.width, level) > 1U << width_log2 ||
                                          stored_size(layout.height, level) > 1U << height_log2))
        ++level;
    return level;
}

// A level of the tail starts at a micro tile whose number, in Z order, halves from level to level down to
// eight, and then counts down from six.
uint16_t place_in_tail(const Swizzle& swizzle, unsigned place) {
    const unsigned rank = tail_capacity(swizzle) - 1 - place;
    const unsigned micro_tile = rank < 7 ? rank : 1U << (rank - 4);
    uint16_t offset = 0;
    for (unsigned bit : SetBits(micro_tile))
        offset ^= bit % 2 ? swizzle.x[1U << (bit / 2 + swizzle.micro_width_log2)]
                          : swizzle.y[1U << (bit / 2 + swizzle.micro_height_log2)];
    return offset;
}

uint32_t blocks_a_row(const ImageLayout& layout, const Swizzle& swizzle, unsigned level) {
    const uint32_t width = stored_size(layout.width, level);
    if (layout.swizzle.mode != SwizzleMode::LINEAR)
        return div_round_up(width, 1U << swizzle.width_log2);
    return align_up(std::max(width, layout.pitch), micro_tile_bytes >> swizzle.bytes_log2);
}

} // namespace

tepui::sim::Surface ImageLayout::level(unsigned index) const {
    using tepui::sim::fault;
    const Swizzle& tiling = find_swizzle(swizzle);
    const uint32_t inside_block = address & low_bits(tiling.bytes_log2);
    if (index >= level_count)
        fault("level {} of an image whose last is {}", index, level_count - 1);
    if (inside_block && !tiling.takes_xor)
        fault("an image with swizzle mode {} at {:#x}, which is inside a block", swizzle.mode, address);

    tepui::sim::Surface surface = {
        .base = address - inside_block, .tiling = &tiling, .row_bytes = 1U << tiling.bytes_log2};
    const unsigned tail = first_in_tail(*this, tiling);
    surface.block_xor = inside_block ^ (index < tail ? 0 : place_in_tail(tiling, index - tail));
    surface.slab_bytes = tail < level_count ? 1U << tiling.bytes_log2 : 0;
    for (unsigned each = tail; each-- > 0;) {
        const uint32_t columns = blocks_a_row(*this, tiling, each);
        const uint64_t rows = div_round_up(stored_size(height, each), 1U << tiling.height_log2);
        if (each == index) {
            surface.base += surface.slab_bytes;
            surface.row_bytes = columns << tiling.bytes_log2;
        }
        surface.slab_bytes += columns * rows << tiling.bytes_log2;
    }
    return surface;
}

} // namespace tepui::amd::sim
