#include "gallium/drivers/radeon/layout.hpp"

#include "util/bits.hpp"

namespace tepui::radeon {
namespace {

constexpr uint32_t linear_row_alignment = 256;

unsigned tile_bytes_log2(Tiling tiling) {
    return tiling == Tiling::standard_4k ? 12 : 16;
}

// A tile is square or twice as wide as high, except that with 2 or 8 samples it leans the other way.
Extent tile_extent(Tiling tiling, unsigned element_bytes, unsigned samples) {
    if (tiling == Tiling::linear)
        return {linear_row_alignment / element_bytes, 1};
    const unsigned elements_log2 = tile_bytes_log2(tiling) - std::countr_zero(element_bytes * samples);
    const unsigned width_log2 = (elements_log2 + (samples == 2 || samples == 8 ? 0 : 1)) / 2;
    return {1U << width_log2, 1U << (elements_log2 - width_log2)};
}

// Levels are laid out at sizes that round up, though the texels in use round down.
Extent level_extent(Extent base, unsigned level) {
    return {div_round_up(base.width, 1U << level), div_round_up(base.height, 1U << level)};
}

} // namespace

Plane::Plane(const pipe::TextureDescription& texture, pipe::Format format, Tiling mode)
    : tiling(mode), layers_(texture.depth), element_bytes_(describe(format).block_bytes),
      samples_(texture.samples), levels_(texture.levels), first_in_tail_(texture.levels) {
    extent = {div_round_up<uint32_t>(texture.width, describe(format).block_width),
              div_round_up<uint32_t>(texture.height, describe(format).block_height)};
    tile_ = tile_extent(tiling, element_bytes_, samples_);
    if (tiling != Tiling::linear && levels_ > 1) {
        const Extent tail = tail_extent();
        const unsigned most_in_tail = tile_bytes_log2(tiling) - 4;
        while (first_in_tail_ > 0 && unsigned{levels_} - first_in_tail_ < most_in_tail) {
            const Extent next = level_extent(extent, first_in_tail_ - 1);
            if (next.width > tail.width || next.height > tail.height)
                break;
            --first_in_tail_;
        }
    }
    layer_bytes_ = level_offset(0) +
                   (first_in_tail_ == 0 ? alignment() : uint64_t{stride(0)} * padded(0).height * samples_);
}

// The largest level that the tail takes. Small depths and stencils follow the tiles of 32-bit depths.
Extent Plane::tail_extent() const {
    const Extent tile = tiling == Tiling::depth_64k ? tile_extent(tiling, 4, 1) : tile_;
    return {tile.width / 2, tile.height};
}

Extent Plane::padded(unsigned level) const {
    const Extent size = level_extent(extent, level);
    return {align_up(size.width, tile_.width), align_up(size.height, tile_.height)};
}

uint64_t Plane::level_offset(unsigned level) const {
    if (level >= first_in_tail_)
        return 0;
    uint64_t bytes = first_in_tail_ < levels_ ? alignment() : 0;
    for (unsigned smaller = level + 1; smaller < first_in_tail_; ++smaller)
        bytes += uint64_t{stride(smaller)} * padded(smaller).height;
    return bytes;
}

Plane::Level Plane::locate(unsigned level, unsigned layer) const {
    const uint64_t start = offset + layer * layer_bytes_ + level_offset(level);
    if (level < first_in_tail_)
        return {start, level_extent(extent, level), 1, 0};
    // A level's place in the tail depends only on how many come before it. One level alone has no tail.
    const unsigned position = level - first_in_tail_;
    return {start, tail_extent(), std::max(position + 1, 2U), position};
}

Tiling choose_tiling(const pipe::TextureDescription& texture) {
    using enum pipe::TextureTarget;
    const format::Description& format = describe(texture.format);
    if (!format.is_color())
        return Tiling::depth_64k;
    if (texture.samples > 1)
        return Tiling::target_64k;
    if (texture.target == d1 || texture.target == d1_array ||
        (texture.target == d3 && format.is_compressed()))
        return Tiling::linear;
    // In 3D, the standard tiles span several slices, which then couldn't be drawn to or bound one by one.
    const Tiling compact = texture.target == d3 ? Tiling::linear : Tiling::standard_4k;
    const Tiling fast = format.is_compressed() ? Tiling::standard_64k : Tiling::target_64k;
    const auto size_with = [&](Tiling tiling) { return Plane(texture, texture.format, tiling).size(); };
    return size_with(fast) <= size_with(compact) * 3 / 2 ? fast : compact;
}

} // namespace tepui::radeon
