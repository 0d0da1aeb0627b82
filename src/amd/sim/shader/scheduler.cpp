#include "amd/sim/shader/scheduler.hpp"

namespace tepui::amd::sim {
namespace {

bool is_memory_ordered(const ShaderConfig& config) {
    constexpr Field by_stage[] = {
        reg::SPI_SHADER_PGM_RSRC1_VS.MEM_ORDERED, reg::SPI_SHADER_PGM_RSRC1_GS.MEM_ORDERED,
        reg::SPI_SHADER_PGM_RSRC1_PS.MEM_ORDERED, reg::COMPUTE_PGM_RSRC1.MEM_ORDERED};
    return by_stage[static_cast<unsigned>(config.stage)].get(config.rsrc1) != 0;
}

// Every stage has these fields in the same place.
uint32_t initial_mode(uint32_t rsrc1) {
    const auto& fields = reg::COMPUTE_PGM_RSRC1;
    return fields.FLOAT_MODE.get(rsrc1) | fields.DX10_CLAMP.get(rsrc1) << 8 |
           fields.IEEE_MODE.get(rsrc1) << 9;
}

const char* kind_name(const OpInfo& info) {
    switch (info.encoding) {
    case Encoding::sopp: return "control";
    case Encoding::smem: return "scalar_memory";
    case Encoding::vintrp: return "interpolation";
    case Encoding::ds: return "lds";
    case Encoding::mimg: return "image";
    case Encoding::exp: return "export";
    default: return info.is_scalar_alu() ? "scalar" : info.is_vector_alu() ? "vector" : "vector_memory";
    }
}

} // namespace

Shader& Scheduler::load(const ShaderConfig& config) {
    constexpr size_t max_shaders = 128;
    auto& shaders = stages_[static_cast<unsigned>(config.stage)].shaders;
    if (shaders.size() > max_shaders)
        shaders.clear();
    std::unique_ptr<Shader>& shader = shaders[config.address];
    if (shader && shader->matches(config))
        shader->config = config;
    else
        shader = std::make_unique<Shader>(device_.memory, config);
    return *shader;
}

WaveState& Scheduler::start(Shader& shader, unsigned index, LaneMask exec) {
    const ShaderConfig& config = shader.config;
    Stage& stage = stages_[static_cast<unsigned>(config.stage)];
    while (stage.waves.size() <= index)
        stage.waves.push_back(std::make_unique<WaveState>(device_, images_));
    if (index == 0)
        stage.lds.assign(config.lds_bytes / 4, poison);
    ++stage.launched;

    WaveState& wave = *stage.waves[index];
    for (uint32_t* row : std::span(wave.vgpr, shader.vgpr_count()))
        for_lanes(config.wave_size, [=](size_t i) { row[i] = poison; });
    for_lanes(std::size(wave.sgpr), [sgpr = wave.sgpr](size_t i) { sgpr[i] = poison; });
    wave.sgpr[operand::null] = 0;
    wave.shader = &shader;
    wave.config = &config;
    wave.lds = {reinterpret_cast<uint8_t*>(stage.lds.data()), stage.lds.size() * 4};
    wave.next = &shader.step_at(config.address);
    wave.status = WaveState::Status::running;
    wave.all_lanes = first_lanes(config.wave_size);
    wave.set_scalar(operand::exec, exec, true);
    wave.valid = exec;
    wave.helpers = config.stage == ShaderStage::pixel ? wave.all_lanes & ~exec : 0;
    wave.exported = 0;
    wave.done = wave.sent_valid_mask = false;
    wave.flat_scratch = uint64_t{poison} << 32;
    wave.mode.set(initial_mode(config.rsrc1));
    wave.counters.reset(is_memory_ordered(config));
    wave.quads.reset();
    return wave;
}

// A slice is short enough that a wave which spins on another's store lets that one run.
void Scheduler::run_slice(WaveState& wave) {
    constexpr unsigned slice = 4096;
    const bool has_helpers = wave.helpers != 0;
    const Step* step = wave.next;
    unsigned count = 0;
    try {
        for (; wave.next && count < slice; ++count) {
            step = wave.next++;
            ++executed_[static_cast<size_t>(step->in.op)];
            wave.counters.check(*step, wave.exec());
            if (has_helpers)
                wave.quads.follow(*step);
            step->run(wave, *step);
        }
        device_.watchdog.spend(count);
    } catch (Fault& problem) {
        problem.context += wave.shader->surroundings(*step);
        throw;
    }
}

void Scheduler::run(std::span<WaveState* const> workgroup) {
    using enum WaveState::Status;
    const auto any = [&](WaveState::Status status) {
        return std::ranges::any_of(workgroup, [=](const WaveState* wave) { return wave->status == status; });
    };
    while (any(running)) {
        for (WaveState* wave : workgroup)
            if (wave->status == running)
                run_slice(*wave);
        if (any(running))
            continue;
        for (WaveState* wave : workgroup) {
            if (wave->status == at_barrier) {
                wave->status = running;
                wave->next = wave->after_barrier;
            }
        }
    }
}

void Scheduler::report(Stats& stats) const {
    for (const OpInfo& info : op_table.infos) {
        const uint64_t count = executed_[&info - op_table.infos];
        stats.add("opcodes", info.name, count);
        stats.add("instructions", kind_name(info), count);
    }
    for (unsigned i = 0; i < stages_.size(); ++i)
        stats.add("waves", shader_stage_names[i], stages_[i].launched);
}

} // namespace tepui::amd::sim
