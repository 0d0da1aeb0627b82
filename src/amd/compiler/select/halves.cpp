#include "amd/compiler/select/halves.hpp"

#include "util/half.hpp"

#include <numbers>

namespace tepui::amd::compiler {
namespace {

using Pair = Halves::Pair;

Pair both(float value) {
    return {Value::real(value), Value::real(value)};
}
Pair negated(Pair pair) {
    return {pair[0].negated(), pair[1].negated()};
}
Pair halves_of(Value whole) {
    Pair pair = {whole, whole};
    pair[1].high = true;
    return pair;
}
uint32_t half_bits(Value constant) {
    return float_to_half(std::bit_cast<float>(constant.bits));
}

} // namespace

Value Halves::narrow(Value single) {
    if (single.is_constant())
        return Value::real(half_to_float(half_bits(single)));
    return b_.valu(Op::v_cvt_f16_f32, single);
}

Value Halves::widen(Value half) {
    return half.is_constant() ? half : b_.valu(Op::v_cvt_f32_f16, half);
}

Value Halves::pack_narrowed(Value low, Value high) {
    Pair halves = {low, high};
    for (Value& half : halves) {
        const Instr* def = b_.def_of(half);
        if (def && def->is_alu(Op::v_cvt_f32_f16) && !half.is_modified())
            half = def->src(0);
        else if (!half.is_constant() || narrow(half) != half || low.is_constant() == high.is_constant())
            return b_.valu(Op::v_cvt_pkrtz_f16_f32, low, high);
    }
    return pack(halves);
}

Value Halves::pack(Pair pair) {
    if (pair[0].is_constant() && pair[1].is_constant())
        return Value::constant(half_bits(pair[1]) << 16 | half_bits(pair[0]));
    if (pair == halves_of(pair[0].unmodified()) && !pair[0].high)
        return pair[0];

    // Two conversions are one, if it may round toward zero.
    Pair singles = pair;
    for (Value& single : singles) {
        const Instr* def = b_.def_of(single);
        if (def && def->is_alu(Op::v_cvt_f16_f32) && !single.abs && !def->has(Flag::exact) && !b_.exact)
            single = single.neg ? def->src(0).negated() : def->src(0);
        else if (!single.is_constant())
            single = {};
    }
    if (!singles[0].is_undef() && !singles[1].is_undef())
        return b_.valu(Op::v_cvt_pkrtz_f16_f32, singles[0], singles[1]);
    for (Value& half : pair)
        half = half.is_constant() ? b_.salu(Op::s_mov_b32, Value::constant(half_bits(half))) : half;
    return b_.valu(Op::v_pack_b32_f16, pair[0], pair[1]);
}

// Each source is one register, from either half of which each result may take its own.
Pair Halves::packed(Op op, std::initializer_list<Pair> sources, InstrFlags flags) {
    Instr header{.op = op, .flags = flags};
    std::array<Value, 3> registers;
    for (unsigned i = 0; i < sources.size(); ++i) {
        Pair pair = sources.begin()[i];
        const bool is_inline =
            pair[0].is_real(0) || operand::is_inline_float(operand::constant(pair[0].bits));
        if (!pair[0].same_register(pair[1]) || pair[0].abs || pair[1].abs ||
            (pair[0].is_constant() && !is_inline)) {
            const Value whole = pack(pair);
            // An inline constant would be read as one half.
            pair =
                halves_of(whole.is_constant() && !whole.is_literal() ? b_.salu(Op::s_mov_b32, whole) : whole);
        }
        for (const unsigned half : {0, 1})
            header.imm |= (pair[half].high << packed_select | pair[half].neg << packed_negate)
                          << (3 * half + i);
        registers[i] = pair[0].unmodified();
        registers[i].high = false;
    }
    return halves_of(b_.valu(header, registers));
}

// The packed instruction that makes both components, if one does.
const Instr* Halves::packed_def(Pair pair) const {
    const Instr* def = b_.def_of(pair[0]);
    const bool is_packed = def && def->kind == Kind::alu && def->encoding() == Encoding::vop3p;
    return is_packed && pair[0].same_register(pair[1]) && !pair[0].abs && !pair[1].abs &&
                   pair[0].neg == pair[1].neg
               ? def
               : nullptr;
}

// What the two components of `view` take from a source of the packed instruction that makes them.
Pair Halves::source_of(const Instr& instr, unsigned index, Pair view) const {
    Pair pair;
    for (const unsigned half : {0, 1}) {
        const unsigned bits = instr.imm >> (3 * view[half].high + index);
        const bool high = bits >> packed_select & 1;
        pair[half] = instr.src(index);
        if (pair[half].is_literal())
            pair[half] = Value::real(half_to_float(pair[half].bits >> 16 * high));
        else
            pair[half].high = high;
        if (bits >> packed_negate & 1)
            pair[half] = pair[half].negated();
    }
    return pair;
}

Pair Halves::times(Pair a, Pair b) {
    return packed(Op::v_pk_mul_f16, {a, b}, b_.exact ? Flag::exact : InstrFlags());
}

Pair Halves::plus(Pair a, Pair b) {
    for (unsigned side = 0; side < 2 && !b_.exact; ++side, std::swap(a, b)) {
        const Instr* product = packed_def(a);
        if (product && product->op == Op::v_pk_mul_f16 && !product->flags) {
            const Pair factor = source_of(*product, 0, a);
            return packed(Op::v_pk_fma_f16,
                          {a[0].neg ? negated(factor) : factor, source_of(*product, 1, a), b});
        }
    }
    return packed(Op::v_pk_add_f16, {a, b});
}

Pair Halves::saturate(Pair a) {
    const Instr* def = packed_def(a);
    if (!def || a[0].neg)
        return packed(Op::v_pk_max_f16, {a, a}, Flag::clamp);
    const Pair first = source_of(*def, 0, a);
    const Pair second = source_of(*def, 1, a);
    return def->src_count == 2 ? packed(def->op, {first, second}, Flag::clamp)
                               : packed(def->op, {first, second, source_of(*def, 2, a)}, Flag::clamp);
}

Pair Halves::each(nir::Op op, Op opcode, Pair a) {
    const bool in_turns = op == nir::Op::fsin || op == nir::Op::fcos;
    const Pair sources = in_turns ? times(a, both(0.5F * std::numbers::inv_pi_v<float>)) : a;
    const auto one = [&](unsigned i) {
        return a[i].is_constant() ? narrow(b_.alu(op, a[i])) : b_.valu(opcode, sources[i]);
    };
    const Value first = one(0);
    return {first, a[0] == a[1] ? first : one(1)};
}

Pair Halves::choose(Pair conditions, Pair if_true, Pair if_false) {
    const Value when_true = pack(if_true);
    const Value when_false = pack(if_false);
    // Not a scalar selection: only VGPRs hold halves that are not constant.
    const auto select = [&](unsigned i) {
        return halves_of(b_.in_vgpr(b_.choose(conditions[i], when_true, when_false)))[i];
    };
    return {select(0), select(1)};
}

Pair Halves::alu(nir::Op op, Pair a, Pair b, Pair c) {
    using enum nir::Op;
    switch (op) {
    case fneg: return negated(a);
    case fabs: return {a[0].absolute(), a[1].absolute()};
    case fsat: return saturate(a);
    case ffloor: return each(op, Op::v_floor_f16, a);
    case fceil: return each(op, Op::v_ceil_f16, a);
    case ftrunc: return each(op, Op::v_trunc_f16, a);
    case fround_even: return each(op, Op::v_rndne_f16, a);
    case ffract: return each(op, Op::v_fract_f16, a);
    case frcp: return each(op, Op::v_rcp_f16, a);
    case frsq: return each(op, Op::v_rsq_f16, a);
    case fsqrt: return each(op, Op::v_sqrt_f16, a);
    case fexp2: return each(op, Op::v_exp_f16, a);
    case flog2: return each(op, Op::v_log_f16, a);
    case fsin: return each(op, Op::v_sin_f16, a);
    case fcos: return each(op, Op::v_cos_f16, a);
    case fadd: return plus(a, b);
    case fsub: return plus(a, negated(b));
    case fmul: return times(a, b);
    case fdiv: return times(a, alu(frcp, b));
    case fmin: return packed(Op::v_pk_min_f16, {a, b});
    case fmax: return packed(Op::v_pk_max_f16, {a, b});
    case ffma: return packed(Op::v_pk_fma_f16, {a, b, c});
    case flrp:
        return plus(times(b, c),
                    b_.exact ? times(a, plus(both(1), negated(c))) : plus(times(negated(a), c), a));
    case bcsel: return choose(a, b, c);
    case f2f16: return {narrow(a[0]), narrow(a[1])};
    case f2f32: return {widen(a[0]), widen(a[1])};
    default: break;
    }

    // The rest is rare, and done in 32 bits.
    const nir::OpInfo& info = nir::info(op);
    if (info.sources[0] != 'f' || info.sources[1] == 'i' || (info.result != 'f' && info.result != 'b'))
        throw Failure{"16-bit integers are not supported"};
    Pair result;
    for (const unsigned i : {0, 1}) {
        const Value first = widen(a[i]);
        const Value single = b_.alu(op, first, info.source_count > 1 ? widen(b[i]) : Value());
        result[i] = info.result == 'b' ? single : narrow(single);
    }
    return result;
}

// Two products at a time, then their sum across the halves.
Value Halves::dot(const Components& a, const Components& b, unsigned count) {
    const auto lone = [](Value value) { return Pair{value, value}; };
    if (count == 1)
        return times(lone(a[0]), lone(b[0]))[0];
    Pair sums = times({a[0], a[1]}, {b[0], b[1]});
    if (count == 4 && !b_.exact)
        sums = plus(times({a[2], a[3]}, {b[2], b[3]}), sums);
    Pair total = packed(Op::v_pk_add_f16, {lone(sums[0]), lone(sums[1])});
    for (unsigned i = count == 4 && !b_.exact ? 4 : 2; i < count; ++i)
        total = plus(times(lone(a[i]), lone(b[i])), lone(total[0]));
    return total[0];
}

} // namespace tepui::amd::compiler
