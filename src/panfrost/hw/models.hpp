// The Midgard GPUs of the fifth architecture, and how each departs from the others.
#pragma once

#include <cstdint>
#include <string_view>

namespace tepui::mali {

struct Model {
    std::string_view name;
    uint16_t product;
    bool lacks_writeout_tags = false; // the upper four ALU tags are invalid
    bool aliases_textures = false;    // the texture pipe reads r26 and r27, and writes r0 and r1
    bool has_flat_tiler = false;      // with bins of one size
};

inline constexpr Model models[] = {
    {.name = "mali-t760", .product = 0x750, .lacks_writeout_tags = true},
    {.name = "mali-t820", .product = 0x820, .aliases_textures = true, .has_flat_tiler = true},
    {.name = "mali-t830", .product = 0x830, .aliases_textures = true, .has_flat_tiler = true},
    {.name = "mali-t860", .product = 0x860},
    {.name = "mali-t880", .product = 0x880},
};

inline constexpr unsigned tile_size = 16;
inline constexpr unsigned tile_buffer_bytes = 8192;
inline constexpr unsigned threads_a_core = 256;
// Shaders can't cross, or end at, a multiple of this.
inline constexpr uint64_t code_segment = 16 << 20;

// A core holds fewer threads of a shader with more than four or eight work registers.
constexpr unsigned resident_threads(unsigned work_registers) {
    return threads_a_core / (work_registers <= 4 ? 1 : work_registers <= 8 ? 2 : 4);
}

} // namespace tepui::mali
