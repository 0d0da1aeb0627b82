// Compute dispatches: workgroups run one after another, and the waves of each take turns.
#include "amd/sim/shader/scheduler.hpp"

namespace tepui::amd::sim {
namespace {

using Triple = std::array<uint32_t, 3>;

constexpr auto& compute_rsrc2 = reg::COMPUTE_PGM_RSRC2;
constexpr auto& initiator_fields = reg::COMPUTE_DISPATCH_INITIATOR;

ShaderConfig compute_config(const Registers& registers, uint32_t initiator) {
    constexpr uint32_t lds_granule = 512, max_lds = 65536, scratch_granule = 1024;
    const ShaderConfig config{
        .stage = ShaderStage::compute,
        .address = registers.address(reg::COMPUTE_PGM_LO, reg::COMPUTE_PGM_HI),
        .rsrc1 = registers[reg::COMPUTE_PGM_RSRC1],
        .wave_size = initiator_fields.CS_W32_EN.get(initiator) != 0 ? 32U : 64U,
        .lds_bytes = registers[compute_rsrc2.LDS_SIZE] * lds_granule,
        .scratch_bytes = registers[compute_rsrc2.SCRATCH_EN] * registers[reg::COMPUTE_TMPRING_SIZE.WAVESIZE] *
                         scratch_granule,
    };
    if (config.lds_bytes > max_lds)
        fault("a workgroup can't have {} bytes of LDS", config.lds_bytes);
    if (registers[compute_rsrc2.USER_SGPR] > 16)
        fault("a compute shader can't have {} user SGPRs", registers[compute_rsrc2.USER_SGPR]);
    return config;
}

struct Workgroup {
    Triple id, size;

    uint32_t invocations() const { return size[0] * size[1] * size[2]; }
};

void fill_sgprs(Wave& wave, const Registers& registers, const Workgroup& group, const ShaderConfig& config,
                unsigned index) {
    uint32_t* next =
        std::copy_n(registers.data(reg::COMPUTE_USER_DATA), registers[compute_rsrc2.USER_SGPR], wave.sgpr);
    const Field enables[] = {compute_rsrc2.TGID_X_EN, compute_rsrc2.TGID_Y_EN, compute_rsrc2.TGID_Z_EN};
    for (unsigned axis = 0; axis < 3; ++axis)
        if (registers[enables[axis]] != 0)
            *next++ = group.id[axis];
    // The wave's index is also in the field for ordered appends, and Mesa reads it there.
    if (registers[compute_rsrc2.TG_SIZE_EN] != 0)
        *next++ = (index == 0 ? sign_bit : 0) | index << 20 | index << 6 |
                  div_round_up(group.invocations(), config.wave_size);
    if (registers[compute_rsrc2.SCRATCH_EN] != 0)
        *next = index * config.scratch_bytes;
}

void run_workgroup(Scheduler& scheduler, Shader& shader, const Registers& registers, const Workgroup& group) {
    const ShaderConfig& config = shader.config;
    const unsigned wave_count = div_round_up(group.invocations(), config.wave_size);
    const unsigned axes = std::min(registers[compute_rsrc2.TIDIG_COMP_CNT] + 1, 3U);
    if (config.scratch_bytes != 0 && wave_count > registers[reg::COMPUTE_TMPRING_SIZE.WAVES])
        fault("the scratch ring has no room for a workgroup of {} waves", wave_count);
    WaveState* waves[Scheduler::max_workgroup_waves];
    Triple local{};
    for (unsigned index = 0; index < wave_count; ++index) {
        const unsigned lanes = std::min(group.invocations() - index * config.wave_size, config.wave_size);
        WaveState& wave = scheduler.start(shader, index, first_lanes(lanes));
        waves[index] = &wave;
        fill_sgprs(wave, registers, group, config, index);
        for (unsigned lane = 0; lane < lanes; ++lane) {
            for (unsigned axis = 0; axis < axes; ++axis)
                wave.vgpr[axis][lane] = local[axis];
            for (unsigned axis = 0; axis < 3 && ++local[axis] == group.size[axis]; ++axis)
                local[axis] = 0;
        }
    }
    scheduler.run({waves, wave_count});
}

// The workgroups along one axis. The last may be smaller than the others.
struct Axis {
    uint32_t first, end, full_size, last_size;

    Axis(const Registers& registers, unsigned axis, uint32_t size, uint32_t initiator)
        : first(initiator_fields.FORCE_START_AT_000.get(initiator) != 0
                    ? 0
                    : registers[reg::COMPUTE_START[axis]]),
          end(size), full_size(registers[reg::COMPUTE_NUM_THREAD.NUM_THREAD_FULL[axis]]),
          last_size(full_size) {
        if (full_size == 0)
            fault("a workgroup has no invocations");
        if (initiator_fields.USE_THREAD_DIMENSIONS.get(initiator) != 0) {
            end = div_round_up<uint64_t>(size, full_size);
            last_size = (size - 1) % full_size + 1;
        } else if (initiator_fields.PARTIAL_TG_EN.get(initiator) != 0) {
            const uint32_t partial = registers[reg::COMPUTE_NUM_THREAD.NUM_THREAD_PARTIAL[axis]];
            last_size = partial != 0 ? std::min(partial, full_size) : full_size;
        }
    }

    uint32_t size_at(uint32_t id) const { return id + 1 == end ? last_size : full_size; }
};

} // namespace

uint64_t dispatch_compute(Scheduler& scheduler, const Registers& registers, Triple size, uint32_t initiator) {
    constexpr uint64_t max_invocations = 1024;
    if (initiator_fields.COMPUTE_SHADER_EN.get(initiator) == 0)
        fault("the dispatch's initiator lacks COMPUTE_SHADER_EN");
    const Axis x(registers, 0, size[0], initiator), y(registers, 1, size[1], initiator),
        z(registers, 2, size[2], initiator);
    if (uint64_t{x.full_size} * y.full_size * z.full_size > max_invocations)
        fault("a workgroup of {} by {} by {} is too large", x.full_size, y.full_size, z.full_size);
    if (x.first >= x.end || y.first >= y.end || z.first >= z.end)
        return 0;
    Shader& shader = scheduler.load(compute_config(registers, initiator));
    uint64_t invocations = 0;
    for (uint32_t k = z.first; k < z.end; ++k) {
        for (uint32_t j = y.first; j < y.end; ++j) {
            for (uint32_t i = x.first; i < x.end; ++i) {
                const Workgroup group{{i, j, k}, {x.size_at(i), y.size_at(j), z.size_at(k)}};
                run_workgroup(scheduler, shader, registers, group);
                invocations += group.invocations();
            }
        }
    }
    return invocations;
}

} // namespace tepui::amd::sim
