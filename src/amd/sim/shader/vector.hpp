// The handlers that run a kernel, as the step's passes direct.
#pragma once

#include "amd/sim/shader/step.hpp"

namespace tepui::amd::sim {

void run_lanes(WaveState& wave, const Step& step);
void run_packed_lanes(WaveState& wave, const Step& step);
void run_lane_comparison(WaveState& wave, const Step& step);
void run_wide_lanes(WaveState& wave, const Step& step);

} // namespace tepui::amd::sim
