// How large a texture is in memory, and where its levels lie. The CPU never touches tiled texels, so the
// driver knows the shapes of tiles but not the order within them.
#pragma once

#include "gallium/pipe/resource.hpp"

namespace tepui::radeon {

// The hardware's SW_MODE numbers.
enum class Tiling : uint8_t {
    linear = 0,
    standard_4k = 5,
    standard_64k = 9,
    depth_64k = 24,  // Z_X
    target_64k = 27, // R_X
};

// Sizes are in elements: texels, or the blocks of a compressed format.
struct Extent {
    uint32_t width = 1;
    uint32_t height = 1;
    bool operator==(const Extent&) const = default;
};

// The colours, the depths or the stencils of a texture. Each layer or slice holds all its levels, the
// smallest first. The smallest levels share one tile, the tail.
class Plane {
public:
    // One level of one layer, as a level of a surface that starts at `offset` and has no layers.
    struct Level {
        uint64_t offset;
        Extent extent;
        unsigned levels;
        unsigned level;
    };

    Plane() = default;
    // `format` has one aspect.
    Plane(const pipe::TextureDescription& texture, pipe::Format format, Tiling mode);

    // Needs a tiling that doesn't scramble addresses by layer: linear or standard.
    Level locate(unsigned level, unsigned layer) const;
    // The bytes from one row of a level to the next, were it linear.
    uint32_t stride(unsigned level) const { return padded(level).width * element_bytes_; }
    uint64_t alignment() const { return uint64_t{tile_.width} * tile_.height * element_bytes_ * samples_; }
    uint64_t size() const { return layer_bytes_ * layers_; }
    unsigned element_bytes() const { return element_bytes_; }

    Tiling tiling = Tiling::linear;
    Extent extent;       // of level 0
    uint64_t offset = 0; // within the texture's storage

private:
    Extent padded(unsigned level) const;
    Extent tail_extent() const;
    uint64_t level_offset(unsigned level) const;

    Extent tile_;
    uint64_t layer_bytes_ = 0;
    uint32_t layers_ = 0;
    uint8_t element_bytes_ = 0;
    uint8_t samples_ = 1;
    uint8_t levels_ = 1;
    uint8_t first_in_tail_ = 1;
};

// The fastest tiling that a plane can have without wasting much memory.
Tiling choose_tiling(const pipe::TextureDescription& texture);

} // namespace tepui::radeon
