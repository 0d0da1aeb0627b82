// Reads the clipper's and rasteriser's registers.
#pragma once

#include "amd/sim/device.hpp"
#include "sim/raster/rasterizer.hpp"

namespace tepui::amd::sim {

// `stored_samples` is how many the colour and depth buffers hold.
RasterState read_raster_state(const Registers& registers, unsigned stored_samples);
Viewport read_viewport(const Registers& registers, unsigned index);

// 1 while multisampling is off, whatever the buffers hold.
unsigned rasterized_samples(const Registers& registers);

} // namespace tepui::amd::sim
