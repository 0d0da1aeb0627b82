// A view of an image, as a sampler needs it.
#pragma once

#include "sim/texel/blocks.hpp"
#include "sim/texel/codec.hpp"
#include "sim/texel/port.hpp"
#include "sim/texel/surface.hpp"

namespace tepui::sim {

struct TexelFormat {
    Codec codec;                  // of a compressed format, it gives only the range of the values
    BlockDecoder block = nullptr; // set for compressed formats
    uint8_t element_bytes = 0;    // of a texel, or of a compressed block

    Texel read(Port& port, const Surface& surface, uint32_t x, uint32_t y, uint32_t z,
               uint32_t sample = 0) const {
        return block ? read_compressed(port, surface, x, y, z)
                     : codec.decode(port.at(surface.address(x, y, z, sample)));
    }

private:
    Texel read_compressed(Port& port, const Surface& surface, uint32_t x, uint32_t y, uint32_t z) const;
};

// All but volumes have layers. A cube has six for each of its own.
enum class Shape : uint8_t { line, plane, cube, volume };

struct Texture {
    static constexpr unsigned max_levels = 16;

    Shape shape = Shape::plane;
    const TexelFormat* format = nullptr;
    unsigned level_count = 0;
    float min_lod = 0;
    std::array<Surface, max_levels> levels;
};

} // namespace tepui::sim
