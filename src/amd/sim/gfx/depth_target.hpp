// The depth block: the depth and stencil buffers, and their tests.
#pragma once

#include "amd/sim/device.hpp"
#include "amd/sim/gfx/quad.hpp"
#include "amd/sim/image/memory_port.hpp"
#include "sim/blend/depth_stencil.hpp"
#include "sim/texel/surface.hpp"

namespace tepui::amd::sim {

// What a pixel shader put in place of the interpolated depth and of the registers' stencil values.
struct DepthExport {
    std::optional<float> z;
    std::optional<uint8_t> reference;
    std::optional<uint8_t> operand;
};

class DepthTarget {
public:
    explicit DepthTarget(Device& device) : device_(device) {}

    void begin_draw();

    bool active() const { return tests_depth_ || tests_stencil_; }
    unsigned samples() const { return active() ? samples_ : 1; }
    // Clears the samples that fail from the pixel's coverage.
    void test(Quad& quad, unsigned pixel, const SamplePattern& pattern, const DepthExport& exported = {});

private:
    Surface surface(Field swizzle_mode, unsigned element_log2, uint64_t read_base, uint64_t write_base) const;
    void begin_depth();
    void begin_stencil();

    Device& device_;
    MemoryPort depth_port_{device_.memory};
    MemoryPort stencil_port_{device_.memory};
    bool tests_depth_ = false;
    bool tests_stencil_ = false;
    unsigned samples_ = 1;
    Surface depth_, stencil_;
    DepthTest depth_test_;
    StencilFace front_, back_;
};

} // namespace tepui::amd::sim
