// How one draw's colours reach one target: by fixed functions, or by a blend shader.
#pragma once

#include "panfrost/sim/gfx/tile_buffer.hpp"

namespace tepui::mali::sim {

class Blend {
public:
    Blend(Gpu& gpu, uint64_t address, const desc::RendererState& state, const ColorPlane& target);

    const desc::Blend descriptor;
    const Program* shader = nullptr;

    void write(uint8_t* sample, Float4 color) const;

private:
    Float4 evaluate(const desc::BlendFunction& function, Float4 source, Float4 destination) const;

    const FixedPoint* format_;
    desc::FixedBlend fixed_;
    desc::BlendFunction color_, alpha_;
    bool reads_destination_ = false;
};

} // namespace tepui::mali::sim
