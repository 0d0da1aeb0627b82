// The image instructions that take a sampler: sample, gather4 and get_lod.
#pragma once

#include "amd/sim/image/descriptors.hpp"
#include "amd/sim/image/image_unit.hpp"

namespace tepui::amd::sim {

bool uses_sampler(unsigned opcode);
void sample_image(const ImageInstruction& instruction, const ImageView& image, SamplerState state,
                  Port& port);

} // namespace tepui::amd::sim
