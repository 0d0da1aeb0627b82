// What the command processor, the shader core and the graphics pipeline share. One thread runs them all.
#pragma once

#include "amd/sim/chip.hpp"
#include "amd/sim/memory.hpp"
#include "amd/sim/registers.hpp"
#include "sim/fault.hpp"
#include "sim/stats.hpp"
#include "sim/watchdog.hpp"

namespace tepui::amd::sim {

struct Device {
    explicit Device(const Chip& model = chips[0]) : chip(model) {}

    const Chip& chip;
    Registers registers;
    Memory memory;
    Watchdog watchdog;
};

} // namespace tepui::amd::sim
