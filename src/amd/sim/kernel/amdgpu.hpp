// The amdgpu kernel driver, as Linux 6.1 presents it, with one graphics ring.
#pragma once

#include "amd/sim/chip.hpp"
#include "sim/server/kernel.hpp"

namespace tepui::amd::sim {

std::unique_ptr<tepui::sim::Kernel> make_amdgpu(const Chip& chip, tepui::sim::Options options);

} // namespace tepui::amd::sim
