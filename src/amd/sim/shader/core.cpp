#include "amd/sim/shader/core.hpp"

#include "amd/sim/shader/scheduler.hpp"

namespace tepui::amd::sim {

ShaderCore::ShaderCore(Device& device) : device_(device), scheduler_(std::make_unique<Scheduler>(device)) {}

ShaderCore::~ShaderCore() = default;

Shader& ShaderCore::load(const ShaderConfig& config) {
    return scheduler_->load(config);
}

Wave& ShaderCore::start(Shader& shader, LaneMask exec) {
    return scheduler_->start(shader, 0, exec);
}

void ShaderCore::run(Wave& wave) {
    WaveState* const workgroup[] = {static_cast<WaveState*>(&wave)};
    scheduler_->run(workgroup);
}

uint64_t ShaderCore::dispatch(std::array<uint32_t, 3> size, uint32_t initiator) {
    return dispatch_compute(*scheduler_, device_.registers, size, initiator);
}

void ShaderCore::report(Stats& stats) const {
    scheduler_->report(stats);
}

} // namespace tepui::amd::sim
