// The local data share. Reads beyond the workgroup's allocation give zero, as on silicon; writes are faults.
#include "amd/sim/shader/transfer.hpp"
#include "amd/sim/shader/wave_state.hpp"

namespace tepui::amd::sim {
namespace {

struct LdsAccess {
    Transfer transfer;
    unsigned pair_scale = 0; // for two elements with an offset each: those offsets' unit, in elements
};

// clang-format off
std::optional<LdsAccess> lds_access(Op op) {
    using enum Op;
    using enum Transfer::Half;
    switch (op) {
    case ds_read_u8: case ds_write_b8: return {{{1}}};
    case ds_read_i8: return {{{1, true}}};
    case ds_read_u16: case ds_write_b16: return {{{2}}};
    case ds_read_i16: return {{{2, true}}};
    case ds_read_u8_d16: return {{{1, false, low}}};
    case ds_read_i8_d16: return {{{1, true, low}}};
    case ds_read_u16_d16: return {{{2, false, low}}};
    case ds_read_u8_d16_hi: case ds_write_b8_d16_hi: return {{{1, false, high}}};
    case ds_read_i8_d16_hi: return {{{1, true, high}}};
    case ds_read_u16_d16_hi: case ds_write_b16_d16_hi: return {{{2, false, high}}};
    case ds_read_b32: case ds_write_b32: case ds_read_addtid_b32: case ds_write_addtid_b32: return {{{4}}};
    case ds_read_b64: case ds_write_b64: return {{{8}}};
    case ds_read_b96: case ds_write_b96: return {{{12}}};
    case ds_read_b128: case ds_write_b128: return {{{16}}};
    case ds_read2_b32: case ds_write2_b32: return {{{4}, 1}};
    case ds_read2_b64: case ds_write2_b64: return {{{8}, 1}};
    case ds_read2st64_b32: case ds_write2st64_b32: return {{{4}, 64}};
    case ds_read2st64_b64: case ds_write2st64_b64: return {{{8}, 64}};
    default: return std::nullopt;
    }
}

// Those that return a value are numbered 32 higher.
Atomic lds_atomic(Op op) {
    using enum Atomic;
    constexpr Atomic by_number[] = {add, sub, rsub, inc, dec, smin, smax, umin, umax, bit_and, bit_or, bit_xor,
                                    mask_or, swap, swap, swap, cmpswap, fcmpswap, fmin, fmax, swap, fadd};
    return by_number[op_info(op).number % 32];
}
// clang-format on

uint32_t lds_address(const WaveState& wave, const Instruction& in, unsigned lane) {
    return in.memory.address[0] != 0 ? wave.row(in.memory.address[0])[lane]
                                     : (wave.sgpr[operand::m0] & 0xffff) + 4 * lane;
}

bool lds_holds(const WaveState& wave, uint32_t address, unsigned bytes) {
    return uint64_t{address} + bytes <= wave.lds.size();
}

uint8_t* writable_lds(const WaveState& wave, uint32_t address, unsigned bytes) {
    if (!lds_holds(wave, address, bytes))
        fault("LDS address {:#x} lies beyond the {} bytes that the shader declares", address,
              wave.lds.size());
    return &wave.lds[address];
}

void run_lds_transfer(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const auto [transfer, pair_scale] = lds_access(in.op).value_or(LdsAccess{});
    const unsigned dwords = div_round_up<unsigned>(transfer.bytes, 4),
                   bytes = std::min<unsigned>(transfer.bytes, 4);
    const bool reads = in.info().dst != Type::none;
    for (const unsigned lane : SetBits(wave.active())) {
        const uint32_t base = lds_address(wave, in, lane);
        for (unsigned element = 0; element < (pair_scale != 0 ? 2 : 1); ++element) {
            uint32_t address =
                base +
                (pair_scale != 0 ? (in.imm >> 8 * element & 255) * pair_scale * transfer.bytes : in.imm);
            for (unsigned i = 0; i < dwords; ++i, address += 4) {
                if (reads)
                    transfer.load(wave.row(in.dst + element * dwords + i)[lane],
                                  lds_holds(wave, address, bytes) ? &wave.lds[address] : zero_bytes);
                else
                    transfer.store(wave.row(in.src[element] + i)[lane], writable_lds(wave, address, bytes));
            }
        }
    }
    wave.counters.issue(WaitCounters::Queue::lds, step, wave.active());
}

void run_lds_atomic(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const Atomic atomic = lds_atomic(in.op);
    // Unlike in other memories, the value to compare with comes first.
    const bool compares = atomic == Atomic::cmpswap || atomic == Atomic::fcmpswap;
    const uint32_t* data = wave.row(in.src[compares ? 1 : 0]);
    const uint32_t* other = wave.row(in.src[atomic == Atomic::mask_or ? 1 : 0]);
    for (const unsigned lane : SetBits(wave.active())) {
        uint8_t* memory = writable_lds(wave, lds_address(wave, in, lane) + in.imm, 4);
        const uint32_t old = apply_atomic(atomic, memory, data[lane], other[lane]);
        if (in.info().dst != Type::none)
            wave.row(in.dst)[lane] = old;
    }
    wave.counters.issue(WaitCounters::Queue::lds, step, wave.active());
}

// Counts the active lanes up or down, and gives each the old count.
void run_lds_counter(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const uint32_t old =
        apply_atomic<uint32_t>(in.op == Op::ds_append ? Atomic::add : Atomic::sub,
                               writable_lds(wave, in.imm, 4), std::popcount(wave.active()), 0);
    for (const unsigned lane : SetBits(wave.active()))
        wave.row(in.dst)[lane] = old;
    wave.counters.issue(WaitCounters::Queue::lds, step, wave.active());
}

} // namespace

Handler lds_handler(const Instruction& in) {
    if (in.memory.lds || in.op == Op::ds_swizzle_b32)
        return nullptr;
    if (in.op == Op::ds_append || in.op == Op::ds_consume)
        return run_lds_counter;
    return lds_access(in.op) ? run_lds_transfer : run_lds_atomic;
}

} // namespace tepui::amd::sim
