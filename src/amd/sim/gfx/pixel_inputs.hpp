// What a pixel shader starts with: its vector registers, and the planes of its attributes.
#pragma once

#include "amd/sim/device.hpp"
#include "amd/sim/gfx/quad.hpp"

namespace tepui::amd::sim {

// A primitive's vertices, as lanes of the wave that shaded them.
struct ShadedPrimitive {
    const Wave* wave = nullptr;
    std::array<uint8_t, 3> lanes{};
    uint8_t size = 0;
    uint8_t provoking = 0;
    uint32_t layer = 0;
    uint32_t viewport = 0;
};

void check_pixel_inputs(const Registers& registers);
void set_up_attributes(const Registers& registers, const ShadedPrimitive& primitive, Facet& facet);
void load_pixel_registers(const Registers& registers, const SamplePattern& pattern, bool shades_samples,
                          std::span<const Quad> quads, Wave& wave);

} // namespace tepui::amd::sim
