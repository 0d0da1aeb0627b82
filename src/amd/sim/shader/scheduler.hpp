// Owns the waves and the decoded shaders, and steps through instructions.
#pragma once

#include "amd/sim/image/image_unit.hpp"
#include "amd/sim/shader/shader.hpp"
#include "amd/sim/shader/wave_state.hpp"

#include <unordered_map>

namespace tepui::amd::sim {

class Scheduler {
public:
    static constexpr unsigned max_workgroup_waves = 32;

    explicit Scheduler(Device& device) : device_(device), images_(device) {}

    Shader& load(const ShaderConfig& config);
    // The first wave of a workgroup has `index` 0, and gets it a fresh LDS.
    WaveState& start(Shader& shader, unsigned index, LaneMask exec);
    // Until all have ended.
    void run(std::span<WaveState* const> workgroup);

    void report(Stats& stats) const;

private:
    struct Stage {
        std::unordered_map<uint64_t, std::unique_ptr<Shader>> shaders;
        std::vector<std::unique_ptr<WaveState>> waves;
        std::vector<uint32_t> lds;
        uint64_t launched = 0;
    };

    void run_slice(WaveState& wave);

    Device& device_;
    ImageUnit images_;
    std::array<Stage, 4> stages_;
    std::array<uint64_t, static_cast<size_t>(Op::count)> executed_{};
};

uint64_t dispatch_compute(Scheduler& scheduler, const Registers& registers, std::array<uint32_t, 3> size,
                          uint32_t initiator);

} // namespace tepui::amd::sim
