// What the hardware calls each format, and what it can do with it.
#pragma once

#include "amd/compiler/compiler.hpp"
#include "gallium/pipe/screen.hpp"

namespace tepui::radeon {

struct HardwareFormat {
    pipe::FormatSupport support;
    uint8_t image = 0; // for the descriptor of an image or a buffer
    // Where red, green, blue and alpha come from: DstSel values. X is the channel in the lowest bits.
    std::array<uint8_t, 4> selects = {};
    uint8_t bytes = 0;
    uint8_t narrowing = 0; // SX_PS_DOWNCONVERT
    amd::compiler::ExportFormat exported = {};
    uint32_t color_info = 0;  // CB_COLOR_INFO
    uint32_t buffer_word = 0; // the last of a buffer descriptor, without its bounds check
};

using FormatTable = std::array<HardwareFormat, format::format_count>;

// A format with both depth and stencil is described by its depth.
const FormatTable& hardware_formats();

inline const HardwareFormat& hardware_format(pipe::Format format) {
    return hardware_formats()[static_cast<size_t>(format)];
}

// The integer format through which elements of this size are copied.
pipe::Format raw_format(unsigned bytes);

// The DST_SEL fields, which lie alike in the descriptors of buffers and images.
uint32_t select_bits(const HardwareFormat& format, const pipe::Swizzles& swizzle);

} // namespace tepui::radeon
