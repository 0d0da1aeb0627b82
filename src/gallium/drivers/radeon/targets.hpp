// The framebuffer: the registers of the colour and depth buffers, and what other state needs to know of them.
#pragma once

#include "gallium/drivers/radeon/program.hpp"
#include "gallium/drivers/radeon/recorder.hpp"

namespace tepui::radeon {

struct Targets {
    uint32_t colors = 0; // masks of colour targets
    uint32_t blendable = 0;
    uint8_t int8_colors = 0;
    uint8_t int10_colors = 0;
    uint32_t narrowings = 0; // SX_PS_DOWNCONVERT
    std::array<amd::compiler::ExportFormat, pipe::max_color_targets> exports = {};
    amd::ZFormat::Value depth = amd::ZFormat::Z_INVALID;
    bool any_linear = false;
};

Targets bind_targets(Recorder& recorder, const pipe::Framebuffer& framebuffer);

} // namespace tepui::radeon
