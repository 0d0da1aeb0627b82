// What the stages share in starting waves.
#pragma once

#include "amd/sim/gfx/graphics.hpp"
#include "amd/sim/shader/core.hpp"

namespace tepui::amd::sim {

struct Pipeline {
    Device& device;
    ShaderCore& core;
    GraphicsCounters& counters;
    const Registers& registers = device.registers;
};

// The vertex, geometry or pixel shader that the registers describe.
class StageProgram {
public:
    // `config` needs only its stage, its wave size and what is particular to the stage.
    void load(const Pipeline& pipeline, ShaderConfig config);

    // The wave comes with its user data.
    Wave& start(const Pipeline& pipeline, LaneMask exec, unsigned first_user_sgpr = 0) const;
    unsigned user_sgprs() const { return user_sgprs_; }
    unsigned wave_size() const { return wave_size_; }
    bool has_scratch() const { return has_scratch_; }

private:
    Shader* shader_ = nullptr;
    const uint32_t* user_data_ = nullptr;
    unsigned user_sgprs_ = 0;
    unsigned wave_size_ = 0;
    bool has_scratch_ = false;
};

inline LaneMask first_lanes(unsigned count) {
    return count < max_lanes ? (LaneMask{1} << count) - 1 : ~LaneMask{0};
}

} // namespace tepui::amd::sim
