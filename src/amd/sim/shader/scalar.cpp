// The scalar ALU. Operands are zero-extended to 64 bits, so that one case serves both sizes of an opcode.
#include "amd/sim/shader/wave_state.hpp"

namespace tepui::amd::sim {
namespace {

struct ScalarOperands {
    uint64_t a, b;
    unsigned bits; // of the first

    ScalarOperands(const WaveState& wave, const Instruction& in) {
        const OpInfo& info = in.info();
        const auto read = [&](unsigned i) {
            return info.src[i] == Type::u64 ? wave.scalar_pair(in.src[i], in.literal)
                                            : wave.scalar(in.src[i], in.literal);
        };
        a = read(0);
        b = read(1);
        bits = info.src[0] == Type::u64 ? 64 : 32;
    }

    int64_t extend(uint64_t value) const { return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits); }
    int64_t signed_a() const { return extend(a); }
    int64_t signed_b() const { return extend(b); }
    unsigned shift() const { return b % bits; }
    uint64_t inverse_a() const { return ~a & first_lanes(bits); }
    int leading_zeros(uint64_t value) const {
        return value != 0 ? std::countl_zero(value << (64 - bits)) : -1;
    }

    template <class T>
    T field(T value) const {
        const unsigned width = std::min<unsigned>(b >> 16 & 127, 64);
        return width == 0 ? 0 : static_cast<T>(value >> shift() << (64 - width)) >> (64 - width);
    }
};

int trailing_zeros(uint64_t value) {
    return value != 0 ? std::countr_zero(value) : -1;
}

// Bit i of the result is bit i * numerator / denominator of the value.
uint64_t resample(uint64_t value, unsigned numerator, unsigned denominator) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 && i * numerator < 64 * denominator; ++i)
        result |= (value >> (i * numerator / denominator) & 1) << i;
    return result;
}

// clang-format off
#define TEPUI_BOTH_SIZES(name) case name##_b32: case name##_b64
#define TEPUI_WITH_SAVEEXEC(name) TEPUI_BOTH_SIZES(name): TEPUI_BOTH_SIZES(name##_saveexec)

// The instructions whose SCC says that their result isn't zero.
std::optional<uint64_t> tested_result(Op op, const ScalarOperands& x) {
    using enum Op;
    switch (op) {
    TEPUI_WITH_SAVEEXEC(s_and): return x.a & x.b;
    TEPUI_WITH_SAVEEXEC(s_or): return x.a | x.b;
    TEPUI_WITH_SAVEEXEC(s_xor): return x.a ^ x.b;
    TEPUI_WITH_SAVEEXEC(s_andn2): TEPUI_BOTH_SIZES(s_andn2_wrexec): return x.a & ~x.b;
    TEPUI_WITH_SAVEEXEC(s_orn2): return x.a | ~x.b;
    TEPUI_WITH_SAVEEXEC(s_nand): return ~(x.a & x.b);
    TEPUI_WITH_SAVEEXEC(s_nor): return ~(x.a | x.b);
    TEPUI_WITH_SAVEEXEC(s_xnor): return ~(x.a ^ x.b);
    TEPUI_BOTH_SIZES(s_andn1_saveexec): TEPUI_BOTH_SIZES(s_andn1_wrexec): return ~x.a & x.b;
    TEPUI_BOTH_SIZES(s_orn1_saveexec): return ~x.a | x.b;
    TEPUI_BOTH_SIZES(s_not): return ~x.a;
    TEPUI_BOTH_SIZES(s_wqm): return whole_quads(x.a);
    TEPUI_BOTH_SIZES(s_quadmask): return resample(whole_quads(x.a), 4, 1);
    TEPUI_BOTH_SIZES(s_lshl): return x.a << x.shift();
    TEPUI_BOTH_SIZES(s_lshr): return x.a >> x.shift();
    TEPUI_BOTH_SIZES(s_bcnt0_i32): return std::popcount(x.inverse_a());
    TEPUI_BOTH_SIZES(s_bcnt1_i32): return std::popcount(x.a);
    case s_ashr_i32: case s_ashr_i64: return x.signed_a() >> x.shift();
    case s_bfe_u32: case s_bfe_u64: return x.field(x.a);
    case s_bfe_i32: case s_bfe_i64: return x.field(x.signed_a());
    case s_abs_i32: return std::abs(x.signed_a());
    case s_absdiff_i32: return std::abs(x.extend(x.a - x.b));
    default: return std::nullopt;
    }
}

// Those that leave SCC alone. `old` is what the destination held.
uint64_t plain_result(const Instruction& in, const ScalarOperands& x, uint64_t old, bool scc) {
    using enum Op;
    const unsigned dst_bits = in.info().dst == Type::u64 ? 64 : 32;
    const int64_t constant = static_cast<int16_t>(in.imm);
    switch (in.op) {
    TEPUI_BOTH_SIZES(s_mov): return x.a;
    TEPUI_BOTH_SIZES(s_cmov): return scc ? x.a : old;
    TEPUI_BOTH_SIZES(s_cselect): return scc ? x.a : x.b;
    TEPUI_BOTH_SIZES(s_bfm): return first_lanes(x.a % dst_bits) << x.b % dst_bits;
    TEPUI_BOTH_SIZES(s_brev): return reverse_bits(x.a) >> (64 - x.bits);
    TEPUI_BOTH_SIZES(s_bitset0): return old & ~(uint64_t{1} << x.a % dst_bits);
    TEPUI_BOTH_SIZES(s_bitset1): return old | uint64_t{1} << x.a % dst_bits;
    TEPUI_BOTH_SIZES(s_ff0_i32): return trailing_zeros(x.inverse_a());
    TEPUI_BOTH_SIZES(s_ff1_i32): return trailing_zeros(x.a);
    TEPUI_BOTH_SIZES(s_flbit_i32): return x.leading_zeros(x.a);
    case s_flbit_i32: case s_flbit_i32_i64: return x.leading_zeros(x.signed_a() < 0 ? x.inverse_a() : x.a);
    case s_movk_i32: return constant;
    case s_cmovk_i32: return scc ? constant : old;
    case s_mulk_i32: return old * constant;
    case s_mul_i32: return x.a * x.b;
    case s_mul_hi_u32: return x.a * x.b >> 32;
    case s_mul_hi_i32: return x.signed_a() * x.signed_b() >> 32;
    case s_sext_i32_i8: return static_cast<int64_t>(x.a << 56) >> 56;
    case s_sext_i32_i16: return static_cast<int16_t>(x.a);
    case s_bitreplicate_b64_b32: return resample(x.a, 1, 2);
    case s_pack_ll_b32_b16: return (x.a & 0xffff) | x.b << 16;
    case s_pack_lh_b32_b16: return (x.a & 0xffff) | (x.b & 0xffff0000);
    case s_pack_hh_b32_b16: return x.a >> 16 | (x.b & 0xffff0000);
    default: fault("the model lacks {} in this form", in.info().name);
    }
}
// clang-format on

void run_logic(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const bool pair = in.info().dst == Type::u64;
    ScalarOperands x(wave, in);
    if (in.info().writes_exec)
        x.b = wave.exec() & first_lanes(x.bits);
    const std::optional<uint64_t> tested = tested_result(in.op, x);
    if (!tested) {
        const uint64_t old = pair ? wave.scalar_pair(in.dst) : wave.scalar(in.dst);
        return wave.set_scalar(in.dst, plain_result(in, x, old, wave.scc), pair);
    }
    const bool saves_exec = in.info().writes_exec && in.op != Op::s_andn1_wrexec_b32 &&
                            in.op != Op::s_andn1_wrexec_b64 && in.op != Op::s_andn2_wrexec_b32 &&
                            in.op != Op::s_andn2_wrexec_b64;
    wave.set_scalar(in.dst, saves_exec ? x.b : *tested, pair);
    if (in.info().writes_exec)
        wave.set_scalar(operand::exec, *tested, pair);
    wave.scc = (*tested & first_lanes(pair ? 64 : 32)) != 0;
}

// Sums, whose SCC is a carry or an overflow; and minima and maxima, whose SCC says that the first source won.
void run_arithmetic(WaveState& wave, const Step& step) {
    using enum Op;
    const Instruction& in = step.in;
    const ScalarOperands x(wave, in);
    const auto finish = [&](uint64_t result, bool scc) {
        wave.set_scalar(in.dst, result);
        wave.scc = scc;
    };
    const auto carrying = [&](uint64_t sum) { finish(sum, sum >> 32 != 0); };
    const auto overflowing = [&](int64_t sum) { finish(sum, sum != static_cast<int32_t>(sum)); };
    const auto choosing = [&](bool first) { finish(first ? x.a : x.b, first); };
    switch (in.op) {
    case s_add_u32: return carrying(x.a + x.b);
    case s_sub_u32: return carrying(x.a - x.b);
    case s_addc_u32: return carrying(x.a + x.b + wave.scc);
    case s_subb_u32: return carrying(x.a - x.b - wave.scc);
    case s_add_i32: return overflowing(x.signed_a() + x.signed_b());
    case s_sub_i32: return overflowing(x.signed_a() - x.signed_b());
    case s_addk_i32: return overflowing(x.extend(wave.scalar(in.dst)) + static_cast<int16_t>(in.imm));
    case s_min_i32: return choosing(x.signed_a() < x.signed_b());
    case s_min_u32: return choosing(x.a < x.b);
    case s_max_i32: return choosing(x.signed_a() > x.signed_b());
    case s_max_u32: return choosing(x.a > x.b);
    default: return carrying((x.a << (in.info().number - op_info(s_lshl1_add_u32).number + 1)) + x.b);
    }
}

// Both encodings list six signed comparisons, then the same six unsigned.
void run_comparison(WaveState& wave, const Step& step) {
    constexpr uint8_t less = 1, equal = 2, greater = 4;
    constexpr uint8_t relations[] = {equal, less | greater, greater, greater | equal, less, less | equal};
    const Instruction& in = step.in;
    const ScalarOperands x(wave, in);
    const bool has_constant = in.info().encoding == Encoding::sopk;
    const unsigned index = in.info().number - (has_constant ? op_info(Op::s_cmpk_eq_i32).number : 0);
    const bool is_signed = index < 6;
    const int64_t constant = is_signed ? static_cast<int16_t>(in.imm) : in.imm;
    const int64_t a = is_signed ? x.signed_a() : x.a;
    const int64_t b = has_constant ? constant : is_signed ? x.signed_b() : static_cast<int64_t>(x.b);
    wave.scc = (relations[index % 6] & (a < b ? less : a == b ? equal : greater)) != 0;
}

void run_bit_test(WaveState& wave, const Step& step) {
    const ScalarOperands x(wave, step.in);
    wave.scc = (x.a >> x.shift() & 1) == (step.in.info().number & 1U);
}

void run_relative_move(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const bool pair = in.info().dst == Type::u64;
    const bool source_moves = in.op == Op::s_movrels_b32 || in.op == Op::s_movrels_b64;
    const uint64_t index = uint64_t{wave.sgpr[operand::m0]} + (source_moves ? in.src[0] : in.dst);
    if (index + pair >= operand::sgpr_count)
        fault("M0 selects s{}, which doesn't exist", index);
    const Operand source = source_moves ? index : in.src[0];
    wave.set_scalar(source_moves ? in.dst : index,
                    pair ? wave.scalar_pair(source, in.literal) : wave.scalar(source, in.literal), pair);
}

} // namespace

Handler scalar_handler(const Instruction& in) {
    using enum Op;
    const auto among = [&](Op first, Op last) { return in.op >= first && in.op <= last; };
    if (among(s_add_u32, s_max_u32) || among(s_lshl1_add_u32, s_lshl4_add_u32) || in.op == s_addk_i32)
        return run_arithmetic;
    if (among(s_bitcmp0_b32, s_bitcmp1_b64))
        return run_bit_test;
    if (among(s_cmpk_eq_i32, s_cmpk_le_u32) || in.info().encoding == Encoding::sopc)
        return run_comparison;
    if (among(s_movrels_b32, s_movreld_b64))
        return run_relative_move;
    return in.info().encoding != Encoding::sopp ? run_logic : nullptr;
}

} // namespace tepui::amd::sim
