// How colours reach a target: through the fixed-function blender if it can do the job, or else a blend
// shader.
#pragma once

#include "gallium/drivers/panfrost/batch.hpp"
#include "gallium/drivers/panfrost/program.hpp"
#include "util/hash.hpp"

#include <tsl/robin_map.h>

namespace tepui::panfrost {

// All that a blend shader depends on. It has no uniforms, so the constant colour is part of its code.
struct BlendKey {
    pipe::TargetBlend blend;
    pipe::ColorBits constant{};
    pipe::Format format = pipe::Format::none;
    uint8_t target = 0;
    uint8_t samples = 1;
    pipe::LogicOp logic_op = pipe::LogicOp::copy;
    std::array<uint8_t, 4> padding{};
    bool operator==(const BlendKey&) const = default;

    bool reads_tile() const {
        return blend.enabled || blend.write_mask != 0xf || logic_op != pipe::LogicOp::copy;
    }
};

Shader compile_blend_shader(Queue& queue, const BlendKey& key);

// The Blends that follow a RendererState. Masks are of targets.
struct Blends {
    std::array<desc::Blend, pipe::max_color_targets> targets{};
    std::array<uint8_t, pipe::max_color_targets> registers{}; // of each blend shader
    uint8_t enabled = 0;
    uint8_t with_shader = 0;
    uint8_t per_sample = 0; // a blend shader sees one sample of the destination
    bool dual_source = false;

    // For a fragment shader that writes the targets of `colors`.
    FragmentKey key(uint8_t colors) const;
    uint64_t push(Batch& batch, desc::RendererState state, unsigned count, uint8_t colors) const;
};

// A context's cache of blend shaders.
class Blender {
public:
    // Sets one of the Blends, and adds its shader to the batch.
    void set(Batch& batch, Blends& blends, BlendKey key);

private:
    const Shader& shader_for(Queue& queue, const BlendKey& key);

    tsl::robin_map<BlendKey, std::unique_ptr<Shader>, BytewiseHash> shaders_;
};

} // namespace tepui::panfrost
