// The registers of the fixed-function stages. Each function covers what depends on its arguments.
#pragma once

#include "gallium/drivers/radeon/targets.hpp"

namespace tepui::radeon {

void set_viewport(Recorder& recorder, const pipe::Viewport& viewport, const pipe::Rect& scissor);
void set_rasterizer(Recorder& recorder, const pipe::Rasterizer& rasterizer, const Targets& targets,
                    unsigned samples);
void set_multisample(Recorder& recorder, const pipe::Multisample& multisample, const Targets& targets,
                     unsigned samples, bool per_sample);
void set_depth_stencil(Recorder& recorder, const pipe::DepthStencil& state);
// `exported` has four bits set for each target that the fragment shader exports.
void set_blend(Recorder& recorder, const pipe::State& state, const Targets& targets, uint32_t exported);

inline bool uses_second_source(const pipe::TargetBlend& blend) {
    return blend.enabled && std::max({blend.color.src, blend.color.dst, blend.alpha.src, blend.alpha.dst}) >=
                                pipe::BlendFactor::src1_color;
}

} // namespace tepui::radeon
