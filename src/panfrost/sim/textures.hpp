// A shader's textures and samplers. Each is read from memory when it is first used.
#pragma once

#include "panfrost/sim/formats.hpp"
#include "sim/sampler/sampler.hpp"

namespace tepui::mali::sim {

class TextureView {
public:
    TextureView(Gpu& gpu, uint64_t address);

    const desc::Texture descriptor;
    const Format format;

    // The levels of one layer, or of one sample of it.
    const Texture& layer(uint32_t index, uint32_t sample = 0);
    Texel swizzled(Texel stored) const {
        return swizzle_.apply(format.swizzle.apply(stored, format.codec.one()), format.codec.one());
    }
    uint32_t samples() const {
        return descriptor.dimension == desc::Dimension::d3 ? 1 : descriptor.last_z_or_sample + 1;
    }
    bool has_read(uint64_t surface_address) const;

private:
    Surface read_level(uint64_t record, unsigned level);

    Memory& memory_;
    uint64_t surfaces_;
    Swizzle swizzle_;
    std::map<uint32_t, Texture> layers_;
    std::vector<uint64_t> addresses_;
};

class TextureTable {
public:
    struct Binding {
        TextureView& view;
        SamplerState sampler;
        Compare compare;
    };

    TextureTable(Gpu& gpu, const desc::Draw& draw, const desc::RendererState& state)
        : gpu_(gpu), draw_(draw), state_(state) {}

    Binding& bind(uint16_t texture, uint16_t sampler);
    bool has_read(uint64_t surface_address) const;

private:
    Gpu& gpu_;
    const desc::Draw& draw_;
    const desc::RendererState& state_;
    std::map<uint16_t, TextureView> views_;
    std::map<uint32_t, Binding> bindings_;
};

} // namespace tepui::mali::sim
