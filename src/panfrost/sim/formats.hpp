// Pixel formats, and where the texels of an image lie.
#pragma once

#include "panfrost/sim/gpu.hpp"
#include "sim/sampler/texture.hpp"

namespace tepui::mali::sim {

class Swizzle {
public:
    explicit Swizzle(uint32_t bits = identity);

    Texel apply(Texel value, uint32_t one) const {
        if (bits_ == identity)
            return value;
        const uint32_t choices[] = {value[0], value[1], value[2], value[3], 0, one};
        return Texel{choices[channel(0)], choices[channel(1)], choices[channel(2)], choices[channel(3)]};
    }
    // What to store, so that apply() gives the value back.
    Texel undo(Texel value) const;

private:
    static constexpr uint32_t identity = 03210;

    unsigned channel(unsigned index) const { return bits_ >> 3 * index & 7; }

    uint32_t bits_;
};

struct Format : TexelFormat {
    Format() = default;
    Format(Gpu& gpu, uint32_t bits);

    Texel decode(const uint8_t* bytes) const;
    void encode(Texel value, uint8_t* bytes) const;

    uint8_t number = desc::Format::constant;
    Swizzle swizzle;
};

// Linear, or u-interleaved in tiles of 16 by 16 texels. A compressed block is one element.
struct Placement {
    uint64_t address;
    bool tiled;
    uint32_t element_bytes;
    uint32_t row_stride; // of tiles, if it has them
    uint32_t slice_stride = 0;
    bool compressed = false;
};

// With GPU addresses, and unchecked.
Surface lay_out(const Placement& placement, uint32_t width, uint32_t height, uint32_t depth);
// Checks all of it, and gives it host addresses.
Surface map_surface(Memory& memory, const Placement& placement, std::array<uint32_t, 3> size, Access access,
                    const char* user);

} // namespace tepui::mali::sim
