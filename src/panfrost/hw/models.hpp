// The Midgard GPUs of the fifth architecture, and how each departs from the others.
#pragma once

#include <cstdint>
#include <string_view>

namespace tepui::mali {

struct Model {
    std::string_view name;
    uint16_t product;
    bool lacks_writeout_tags = false; // the upper four ALU tags are invalid
};

inline constexpr Model models[] = {
    {.name = "mali-t760", .product = 0x750, .lacks_writeout_tags = true},
    {.name = "mali-t860", .product = 0x860},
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
