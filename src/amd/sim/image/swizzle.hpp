// The swizzle modes of GFX10.3, as tables.
#pragma once

#include "sim/texel/surface.hpp"

#include <bit>

namespace tepui::amd::sim {

struct SwizzleKey {
    uint32_t addr_config = 0; // GB_ADDR_CONFIG
    uint8_t mode = 0;
    uint8_t element_log2 = 0;
    uint8_t samples_log2 = 0;
    bool volume = false;

    bool operator<(const SwizzleKey& other) const {
        return std::bit_cast<uint64_t>(*this) < std::bit_cast<uint64_t>(other);
    }
};

struct Swizzle : tepui::sim::Tiling {
    // Of the 256 bytes in which a mip tail is measured.
    uint8_t micro_width_log2 = 0;
    uint8_t micro_height_log2 = 0;
    bool takes_xor = false; // from the low bits of the base address
};

// Faults if the chip has no such mode. The result lasts as long as the thread.
const Swizzle& find_swizzle(const SwizzleKey& key);

} // namespace tepui::amd::sim
