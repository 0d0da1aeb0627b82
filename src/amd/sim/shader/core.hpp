// The shader core: runs waves, one at a time, and faults on whatever silicon might get wrong.
#pragma once

#include "amd/sim/device.hpp"
#include "amd/sim/shader/wave.hpp"

#include <memory>

namespace tepui::amd::sim {

struct ShaderConfig {
    ShaderStage stage = ShaderStage::compute;
    uint64_t address = 0;
    uint32_t rsrc1 = 0; // the stage's PGM_RSRC1
    uint32_t wave_size = 64;
    uint32_t lds_bytes = 0;
    uint32_t scratch_bytes = 0; // of one wave; 0 without SCRATCH_EN
    // A bit for each target that a wave must export to, unless all its pixels were discarded.
    uint64_t required_exports = 0;
    bool needs_done = false; // whether a pixel shader must end with a `done` export; a vertex shader must
};

class Scheduler;
class Shader;

class ShaderCore {
public:
    explicit ShaderCore(Device& device);
    ~ShaderCore();

    // Call it once a draw for each stage. The result lasts until that stage is loaded again.
    Shader& load(const ShaderConfig& config);

    // The stage's one wave, with poisoned registers for the caller to fill. Its scratch offset is 0. For a
    // pixel shader, `exec` is the covered pixels.
    Wave& start(Shader& shader, LaneMask exec);
    void run(Wave& wave);

    // Runs the compute shader that the registers describe. Returns the number of invocations.
    uint64_t dispatch(std::array<uint32_t, 3> size, uint32_t initiator);

    void report(Stats& stats) const;

private:
    Device& device_;
    std::unique_ptr<Scheduler> scheduler_;
};

} // namespace tepui::amd::sim
