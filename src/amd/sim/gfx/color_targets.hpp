// The colour block: blends exports into the colour buffers, and resolves samples.
#pragma once

#include "amd/sim/device.hpp"
#include "amd/sim/gfx/quad.hpp"
#include "amd/sim/image/memory_port.hpp"
#include "sim/blend/blender.hpp"
#include "sim/texel/surface.hpp"

namespace tepui::amd::sim {

class ColorTargets {
public:
    explicit ColorTargets(Device& device) : device_(device) {}

    void begin_draw();

    // A bit for each export target that is written somewhere.
    uint64_t used_exports() const { return used_exports_; }
    unsigned samples() const { return samples_; }
    void write(const Wave& wave, std::span<const Quad> quads);

    // In this mode a draw averages the first buffer into the second, whatever the shader exports.
    bool resolves() const { return resolves_; }
    void resolve(const Quad& quad);

private:
    struct Target {
        Surface surface;
        Blender blender;
        unsigned samples = 1;
        unsigned source = 0; // an export target
        uint32_t format = 0; // of that export
        bool dual_source = false;

        uint64_t address(const Quad& quad, unsigned pixel, unsigned sample) const {
            return surface.address(quad.x_of(pixel), quad.y_of(pixel),
                                   std::min(quad.facet->layer, surface.depth - 1), sample);
        }
    };

    Target& add_target(unsigned index, const BlendState& state);
    void write(const Target& target, const Wave& wave, std::span<const Quad> quads);

    Device& device_;
    MemoryPort port_{device_.memory};
    MemoryPort resolve_port_{device_.memory};
    std::vector<Target> targets_;
    uint64_t used_exports_ = 0;
    unsigned samples_ = 1;
    bool resolves_ = false;
};

} // namespace tepui::amd::sim
