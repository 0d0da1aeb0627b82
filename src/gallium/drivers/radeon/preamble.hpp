// The commands that start every batch. They set each register that nothing else in the driver changes.
#pragma once

#include "gallium/drivers/radeon/chip.hpp"
#include "gallium/drivers/radeon/commands.hpp"

#include <vector>

namespace tepui::radeon {

inline constexpr float max_point_size = 2048; // and line width

std::vector<uint32_t> build_preamble(const Chip& chip, uint64_t border_colors);
// The part that only geometry shaders need.
void set_up_geometry_stage(Commands& out, uint32_t ring_bytes);

} // namespace tepui::radeon
