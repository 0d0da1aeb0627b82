// Scalar instructions that steer the wave: branches, waits, barriers, messages and modes.
#include "amd/sim/shader/shader.hpp"
#include "amd/sim/shader/wave_state.hpp"

namespace tepui::amd::sim {
namespace {

void jump(WaveState& wave, const Step& step) {
    if (!step.target)
        step.target =
            &wave.shader->step_at(step.next_address() + int64_t{4} * static_cast<int16_t>(step.in.imm));
    wave.next = step.target;
}

void run_branch(WaveState& wave, const Step& step) {
    bool taken = true;
    switch (step.in.op) {
    case Op::s_cbranch_scc0: taken = !wave.scc; break;
    case Op::s_cbranch_scc1: taken = wave.scc; break;
    case Op::s_cbranch_vccz: taken = wave.mask(operand::vcc) == 0; break;
    case Op::s_cbranch_vccnz: taken = wave.mask(operand::vcc) != 0; break;
    case Op::s_cbranch_execz: taken = wave.active() == 0; break;
    case Op::s_cbranch_execnz: taken = wave.active() != 0; break;
    default: break;
    }
    if (taken)
        jump(wave, step);
}

// Reads the program counter, or writes it, or both.
void run_call(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    if (in.op == Op::s_call_b64)
        jump(wave, step);
    else if (in.info().sources != 0)
        wave.next = &wave.shader->step_at(wave.scalar_pair(in.src[0], in.literal) & first_lanes(48) & ~3ULL);
    if (in.info().dst != Type::none)
        wave.set_scalar(in.dst, step.next_address(), true);
}

void run_wait(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const auto count = static_cast<uint8_t>((wave.scalar(in.src[0]) + in.imm) & 63);
    switch (in.op) {
    case Op::s_waitcnt_vmcnt: return wave.counters.wait({.vm = count});
    case Op::s_waitcnt_expcnt: return wave.counters.wait({.exp = count});
    case Op::s_waitcnt_lgkmcnt: return wave.counters.wait({.lgkm = count});
    default: return wave.counters.wait(WaitCounts::unpack(in.imm));
    }
}

void run_end(WaveState& wave, const Step&) {
    check_exports(wave);
    wave.status = WaveState::Status::ended;
    wave.next = nullptr;
}

void run_barrier(WaveState& wave, const Step&) {
    wave.status = WaveState::Status::at_barrier;
    wave.after_barrier = wave.next;
    wave.next = nullptr;
}

void run_message(WaveState& wave, const Step& step) {
    if (!wave.on_message)
        fault("only geometry shaders may send messages");
    wave.on_message(step.in.imm);
}

void run_hardware_register(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const unsigned id = in.imm & 63, offset = in.imm >> 6 & 31;
    const uint32_t field = low_bits((in.imm >> 11) + 1) << offset;
    const bool is_scratch = id == hwreg::flat_scratch_lo || id == hwreg::flat_scratch_hi;
    if (!is_scratch && id != hwreg::mode && id != hwreg::shader_cycles)
        fault("the model lacks hardware register {}", id);
    const unsigned half = id == hwreg::flat_scratch_hi ? 32 : 0;
    const uint32_t old = is_scratch          ? wave.flat_scratch >> half
                         : id == hwreg::mode ? wave.mode.bits
                                             : ++wave.clock & low_bits(20);
    if (in.op == Op::s_getreg_b32)
        return wave.set_scalar(in.dst, (old & field) >> offset);
    const uint32_t change = (old ^ wave.scalar(in.src[0], in.literal) << offset) & field;
    if (is_scratch)
        wave.flat_scratch ^= uint64_t{change} << half;
    else if (id == hwreg::mode)
        wave.mode.set(old ^ change);
}

void run_float_mode(WaveState& wave, const Step& step) {
    const unsigned offset = step.in.op == Op::s_denorm_mode ? 4 : 0;
    wave.mode.set((wave.mode.bits & ~(15U << offset)) | (step.in.imm & 15) << offset);
}

} // namespace

void FloatMode::set(uint32_t value) {
    bits = value;
    if (rounding_32() != 0 || rounding_16() == 1 || rounding_16() == 2)
        fault("the model lacks the rounding mode {:#x}", bits & 15);
}

// clang-format off
Handler control_handler(const Instruction& in) {
    using enum Op;
    switch (in.op) {
    case s_nop: case s_sleep: case s_setprio: case s_clause: case s_inst_prefetch: case s_icache_inv:
    case s_waitcnt_depctr: case s_waitcnt_vscnt:
        return [](WaveState&, const Step&) {};
    case s_waitcnt: case s_wait_idle: case s_waitcnt_vmcnt: case s_waitcnt_expcnt: case s_waitcnt_lgkmcnt:
        return run_wait;
    case s_getpc_b64: case s_setpc_b64: case s_swappc_b64: case s_call_b64: return run_call;
    case s_getreg_b32: case s_setreg_b32: case s_setreg_imm32_b32: return run_hardware_register;
    case s_round_mode: case s_denorm_mode: return run_float_mode;
    case s_endpgm: return run_end;
    case s_barrier: return run_barrier;
    case s_sendmsg: return run_message;
    case s_trap: fault("the shader traps");
    case s_code_end: fault("the shader runs past its end");
    default: return is_branch(in.op) ? run_branch : nullptr;
    }
}
// clang-format on

} // namespace tepui::amd::sim
