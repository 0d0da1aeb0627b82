// The on-chip copy of a framebuffer. The model holds a bin of 8 by 8 tiles at a time, to set each primitive
// up less often, and tracks and writes back each tile on its own.
#pragma once

#include "panfrost/sim/formats.hpp"
#include "sim/blend/depth_stencil.hpp"
#include "sim/raster/coverage.hpp"

namespace tepui::mali::sim {

inline constexpr int bin_size = 8 * tile_size;
using TileMask = uint64_t; // within a bin, by rows

// How a blendable colour lies in its 32 bits: each channel is a fixed-point count of its format's steps.
struct FixedPoint {
    std::array<uint8_t, 4> whole_bits, fraction_bits;

    Float4 decode(uint32_t word, bool is_srgb) const;
    // Changes the channels of `mask`.
    uint32_t encode(uint32_t word, Float4 color, unsigned mask, bool is_srgb, bool drops_fraction) const;
};

// The samples of one kind, and where they go.
struct Plane {
    unsigned bytes = 0; // of a sample
    Texel clear{};      // repeated over the pixels
    std::vector<uint8_t> data{};
    TileMask dirty = 0;

    bool writes_clean = false;
    bool averages = false;
    uint64_t address = 0;
    std::vector<Surface> surfaces{}; // one for each sample that is stored
};

struct ColorPlane : Plane {
    const FixedPoint* fixed = nullptr; // null for a raw format
    bool is_srgb = false;
    Codec stored{};
    unsigned stored_bytes = 0;
    Swizzle swizzle{};
};

class TileBuffer {
public:
    TileBuffer(Gpu& gpu, uint64_t tagged_framebuffer);

    const desc::FramebufferPointer pointer;
    const uint64_t address;
    const desc::Framebuffer framebuffer;
    const unsigned samples;
    SamplePattern pattern;
    DepthFormat depth_format;
    std::vector<ColorPlane> colors;
    Plane depth, stencil;
    Box bin;
    TileMask enabled = 0;

    void start_bin(const Box& box, TileMask tiles);
    void write_back();

    TileMask tile_of(int x, int y) const {
        return TileMask{1} << (y % bin_size / tile_size * 8 + x % bin_size / tile_size);
    }
    uint8_t* sample(Plane& plane, int x, int y, unsigned index) const {
        return &plane.data[((y % bin_size * bin_size + x % bin_size) * samples + index) * plane.bytes];
    }

private:
    void read_target(uint64_t record);
    void read_depth_stencil(uint64_t record);
    void place(Plane& plane, Placement placement, unsigned block, unsigned mode, const char* name);
    template <class Store>
    void store_tiles(Plane& plane, Store store);
    void store_color(ColorPlane& plane, int x, int y, unsigned index, uint8_t* to);

    Gpu& gpu_;
    unsigned stored_depth_ = 0;
    std::vector<std::pair<unsigned, unsigned>> allocations_; // of the colours, in the real tile buffer
};

} // namespace tepui::mali::sim
