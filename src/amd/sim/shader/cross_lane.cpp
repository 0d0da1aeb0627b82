// Instructions that move values between lanes, or between registers that M0 chooses.
#include "amd/sim/shader/shader.hpp"
#include "amd/sim/shader/wave_state.hpp"

namespace tepui::amd::sim {
namespace {

constexpr unsigned no_lane = max_lanes;

bool has_lane(LaneMask lanes, unsigned lane) {
    return lane != no_lane && (lanes >> lane & 1) != 0;
}

unsigned quad_neighbour(unsigned lane, uint32_t selectors) {
    return (lane & ~3U) | (selectors >> lane % 4 * 2 & 3);
}

unsigned dpp_source(const Instruction& in, unsigned lane) {
    const uint32_t control = in.dpp.control;
    if (in.form == Form::dpp8)
        return (lane & ~7U) | (control >> lane % 8 * 3 & 7);
    if (control < 0x100)
        return quad_neighbour(lane, control);
    const unsigned amount = control & 15, column = lane % row_lanes, row = lane - column;
    switch (control >> 4 & 15) {
    case 0: return column + amount < row_lanes ? lane + amount : no_lane;
    case 1: return column >= amount ? lane - amount : no_lane;
    case 2: return row + (column - amount) % row_lanes;
    case 4: return lane ^ (amount == 0 ? 15 : 7);
    case 5: return row + amount;
    case 6: return lane ^ amount;
    default: fault("GFX10.3 has no DPP control {:#x}", control);
    }
}

// Each active lane takes the value of the lane that `source_of` names, or zero if that isn't readable.
// Returns the lanes that found a value.
template <class SourceOf>
LaneMask gather(const uint32_t* values, LaneMask active, LaneMask readable, uint32_t* out,
                SourceOf source_of) {
    LaneMask found = 0;
    std::fill_n(out, max_lanes, 0);
    for (const unsigned lane : SetBits(active)) {
        if (const unsigned source = source_of(lane); has_lane(readable, source)) {
            out[lane] = values[source];
            found |= LaneMask{1} << lane;
        }
    }
    return found;
}

uint32_t lane_value(const WaveState& wave, const Instruction& in, Operand code, unsigned lane) {
    return operand::is_vgpr(code) ? wave.row(code)[lane] : wave.scalar(code, in.literal);
}

void run_lane_access(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const unsigned chosen = in.op == Op::v_readfirstlane_b32 ? std::countr_zero(wave.active())
                                                             : wave.scalar(in.src[1], in.literal);
    const unsigned lane = chosen % wave.config->wave_size;
    const uint32_t value = lane_value(wave, in, in.src[0], lane);
    if (in.op == Op::v_writelane_b32)
        wave.row(in.dst)[lane] = value;
    else
        wave.set_scalar(in.dst, value);
}

void run_permlane(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const uint64_t selectors =
        uint64_t{wave.scalar(in.src[2], in.literal)} << 32 | wave.scalar(in.src[1], in.literal);
    const unsigned other_row = in.op == Op::v_permlanex16_b32 ? row_lanes : 0;
    const bool fetch_inactive = (in.op_sel & 1) != 0, bound_control = (in.op_sel & 2) != 0;
    const LaneMask active = wave.active();
    alignas(64) Lanes result;
    const LaneMask found = gather(
        wave.row(in.src[0]), active, fetch_inactive ? wave.all_lanes : active, result, [&](unsigned lane) {
            return ((lane & -row_lanes) ^ other_row) | (selectors >> lane % row_lanes * 4 & 15);
        });
    copy_lanes(wave.row(in.dst), result, bound_control ? active : found);
}

// These use the LDS's crossbar, which spans 32 lanes, and none of its memory.
void run_lds_permutation(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const uint32_t pattern = in.imm;
    const uint32_t* addresses = wave.row(in.memory.address[0]);
    const LaneMask active = wave.active();
    const auto addressed = [&](unsigned lane) { return (lane & 32) | (addresses[lane] + pattern) / 4 % 32; };
    alignas(64) Lanes result{};
    if (in.op == Op::ds_permute_b32)
        for (const unsigned lane : SetBits(active))
            result[addressed(lane)] = wave.row(in.src[0])[lane];
    else if (in.op == Op::ds_bpermute_b32)
        gather(wave.row(in.src[0]), active, active, result, addressed);
    else
        gather(addresses, active, active, result, [&](unsigned lane) {
            const unsigned masked = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
            return pattern >= 0x8000 ? quad_neighbour(lane, pattern) : (lane & 32) | masked % 32;
        });
    copy_lanes(wave.row(in.dst), result, active);
    wave.counters.issue(WaitCounters::Queue::lds, step, active);
}

void run_swap(WaveState& wave, const Step& step) {
    for (const unsigned lane : SetBits(wave.active()))
        std::swap(wave.row(step.in.dst)[lane], wave.row(step.in.src[0])[lane]);
}

void run_relative_vgprs(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const auto moved = [&](Operand code) -> Operand {
        const uint64_t index = uint64_t{wave.sgpr[operand::m0]} + code - operand::first_vgpr;
        if (index >= wave.shader->vgpr_count())
            fault("M0 selects v{}, beyond the {} VGPRs that the shader declares", index,
                  wave.shader->vgpr_count());
        return operand::vgpr(index);
    };
    const Operand source = in.op == Op::v_movreld_b32 ? in.src[0] : moved(in.src[0]);
    uint32_t* dst = wave.row(in.op == Op::v_movrels_b32 ? in.dst : moved(in.dst));
    for (const unsigned lane : SetBits(wave.active()))
        dst[lane] = lane_value(wave, in, source, lane);
}

} // namespace

LaneMask permute_dpp(const WaveState& wave, const Instruction& in, uint32_t* permuted) {
    const LaneMask active = wave.active();
    const LaneMask found =
        gather(wave.row(in.src[0]), active, in.dpp.fetch_inactive ? wave.all_lanes : active, permuted,
               [&](unsigned lane) { return dpp_source(in, lane); });
    LaneMask enabled = 0;
    for (const unsigned row : SetBits(in.dpp.row_mask))
        for (const unsigned bank : SetBits(in.dpp.bank_mask))
            enabled |= LaneMask{15} << (row * row_lanes + bank * 4);
    return enabled & (in.dpp.bound_control || in.form == Form::dpp8 ? active : found);
}

// clang-format off
Handler cross_lane_handler(const Instruction& in) {
    using enum Op;
    const bool reads_vgpr = operand::is_vgpr(in.src[0]);
    if (in.form > Form::vop3)
        return nullptr;
    switch (in.op) {
    case v_nop: return [](WaveState&, const Step&) {};
    case v_readfirstlane_b32: case v_readlane_b32: case v_writelane_b32: return run_lane_access;
    case v_permlane16_b32: case v_permlanex16_b32: return reads_vgpr ? run_permlane : nullptr;
    case v_swap_b32: return reads_vgpr ? run_swap : nullptr;
    case v_movrels_b32: case v_movrelsd_b32: return reads_vgpr ? run_relative_vgprs : nullptr;
    case v_movreld_b32: return run_relative_vgprs;
    case ds_permute_b32: case ds_bpermute_b32: return run_lds_permutation;
    case ds_swizzle_b32: return in.imm < 0xc000 ? run_lds_permutation : nullptr;
    default: return nullptr;
    }
}
// clang-format on

} // namespace tepui::amd::sim
