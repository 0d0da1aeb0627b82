// What the texture and attribute units, and the tile buffer, make of each format.
#pragma once

#include "gallium/pipe/screen.hpp"
#include "panfrost/hw/descriptors.hpp"

namespace tepui::panfrost {

namespace desc = mali::desc;

// How a colour lies in the tile buffer. Formats that the blender takes count their steps in fixed point.
// Others are there as they are in memory.
struct TileFormat {
    std::array<format::Channel, 4> channels{}; // of the whole steps
    uint8_t bytes = 0;
    uint8_t internal = 0;
    uint8_t stored = 0;
    uint16_t store_swizzle = 0;

    bool is_raw() const { return internal >= desc::InternalColor::raw8; }
};

struct HardwareFormat {
    uint32_t pixel = 0; // a PixelFormat
    TileFormat tile;
    pipe::FormatSupport support;
};

using FormatTable = std::array<HardwareFormat, format::format_count>;
const FormatTable& hardware_formats();

inline const HardwareFormat& hardware_format(pipe::Format format) {
    return hardware_formats()[static_cast<size_t>(format)];
}

constexpr uint32_t swizzle_bits(const pipe::Swizzles& swizzle) {
    uint32_t bits = 0;
    for (unsigned channel = 0; channel < 4; ++channel)
        bits |= static_cast<uint32_t>(swizzle[channel]) << 3 * channel;
    return bits;
}

inline uint32_t pixel_format(uint32_t number, const pipe::Swizzles& swizzle = pipe::no_swizzle) {
    return std::bit_cast<uint32_t>(desc::PixelFormat{.swizzle = swizzle_bits(swizzle), .format = number});
}

// A format of the same size through which every texel is sampled and drawn unchanged.
pipe::Format exact_twin(pipe::Format format);
// The tile buffer's 128 bits for a cleared target.
pipe::ColorBits pack_clear_color(pipe::Format format, const pipe::ColorBits& color);

} // namespace tepui::panfrost
