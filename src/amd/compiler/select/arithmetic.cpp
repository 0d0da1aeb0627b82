#include "amd/compiler/select/arithmetic.hpp"

#include "compiler/nir/evaluate.hpp"
#include "util/bits.hpp"

#include <limits>
#include <numbers>

namespace tepui::amd::compiler {
namespace {

constexpr Value all_ones = Value::constant(~0U);
constexpr Value no_bits = Value::constant(0);

Value fold(nir::Op op, const Components& sources) {
    const nir::OpInfo& info = nir::info(op);
    std::array<nir::Constant, 4> bits{};
    for (unsigned i = 0; i < info.source_count; ++i)
        bits[i][0] = sources[i].bits;
    const uint32_t result = nir::evaluate(nir::Instr(op, nir::alu_shape(op, 1)), 32, bits)[0];
    return Value::constant(info.result == 'b' ? -result : result);
}

bool is_zero(Value value) {
    return value.is_real(0) || value.is_real(-0.0F);
}

// A VGPR goes second, where the short encodings want it; this also lets both orders share a number.
void order_sources(Value& a, Value& b) {
    const auto rank = [](Value v) {
        return uint64_t{v.is_vgpr()} << 33 | uint64_t{!v.is_constant()} << 32 | v.bits;
    };
    if (rank(a) > rank(b))
        std::swap(a, b);
}

} // namespace

Value Arithmetic::alu(nir::Op op, Value a, Value b, Value c, Value d) {
    const nir::OpInfo& info = nir::info(op);
    switch (op) {
    case nir::Op::bcsel: return choose(a, b, c);
    case nir::Op::b2f: return choose(a, Value::real(1), no_bits);
    case nir::Op::b2i: return choose(a, Value::constant(1), no_bits);
    default: break;
    }
    const auto is_known = [](Value v) { return v.is_constant() || v.is_undef(); };
    if (a.is_constant() && is_known(b) && is_known(c) && is_known(d))
        return fold(op, {a, b, c, d});
    if (info.traits & nir::op_commutes)
        order_sources(a, b);
    return info.sources[0] == 'f' ? float_alu(op, a, b, c) : integer_alu(op, a, b, c, d);
}

Value Arithmetic::plus(Value a, Value b) {
    order_sources(a, b);
    if (b.is_constant())
        return fold(nir::Op::fadd, {a, b});
    return a.is_real(-0.0F) || (a.is_real(0) && !exact) ? b : valu(Op::v_add_f32, a, b);
}

Value Arithmetic::times(Value a, Value b) {
    order_sources(a, b);
    if (b.is_constant())
        return fold(nir::Op::fmul, {a, b});
    if (is_zero(a) && !exact)
        return no_bits;
    if (a.is_real(1) || a.is_real(-1))
        return a.is_real(1) ? b : b.negated();
    if (b.neg && (a.neg || a.is_constant()))
        return valu(Op::v_mul_f32, a.negated(), b.negated());
    return valu(Op::v_mul_f32, a, b);
}

Value Arithmetic::mix(Value a, Value b, Value t) {
    if (exact || t.is_constant())
        return plus(times(a, plus(Value::real(1), t.negated())), times(b, t));
    if (a.is_constant() && b.is_constant())
        return plus(times(plus(b, a.negated()), t), a);
    // Unlike a + (b - a) * t, this gives b at t = 1, in as few instructions.
    const Value rest = is_zero(a)     ? a
                       : a.is_real(1) ? plus(a, t.negated())
                                      : valu(Op::v_fma_f32, a.negated(), t, a);
    return plus(times(b, t), rest);
}

// `from` and `to` name a lane of the quad for each lane, in two bits.
Value Arithmetic::derivative(Value value, unsigned from, unsigned to) {
    if (!value.is_vgpr() || program.stage != nir::Stage::fragment)
        return no_bits;
    const Value source = plain(value);
    const Value first =
        add({.kind = Kind::shuffle, .op = Op::v_mov_b32, .imm = from}, {program.new_temp(vector)}, {source})
            .def();
    return add({.kind = Kind::shuffle, .op = Op::v_sub_f32, .imm = to}, {program.new_temp(vector)},
               {source, first})
        .def();
}

Value Arithmetic::float_alu(nir::Op op, Value a, Value b, Value c) {
    using enum nir::Op;
    constexpr Value per_turn = Value::real(0.5F * std::numbers::inv_pi_v<float>);
    switch (op) {
    case fneg: return a.negated();
    case fabs: return a.absolute();
    case fsat: return saturate(a);
    case fsign: { // in a legacy product, 0 times infinity is 0
        const Value huge = valu(Op::v_mul_legacy_f32, Value::real(std::numeric_limits<float>::infinity()), a);
        return valu(Op::v_med3_f32, huge, Value::real(-1), Value::real(1));
    }
    case ffloor: return valu(Op::v_floor_f32, a);
    case fceil: return valu(Op::v_ceil_f32, a);
    case ftrunc: return valu(Op::v_trunc_f32, a);
    case fround_even: return valu(Op::v_rndne_f32, a);
    case ffract: return valu(Op::v_fract_f32, a);
    case frcp: return valu(Op::v_rcp_f32, a);
    case frsq: return valu(Op::v_rsq_f32, a);
    case fsqrt: return valu(Op::v_sqrt_f32, a);
    case fexp2: return valu(Op::v_exp_f32, a);
    case flog2: return valu(Op::v_log_f32, a);
    case fsin: return valu(Op::v_sin_f32, times(a, per_turn));
    case fcos: return valu(Op::v_cos_f32, times(a, per_turn));
    case frexp_sig: return valu(Op::v_frexp_mant_f32, a);
    case frexp_exp: return valu(Op::v_frexp_exp_i32_f32, a);
    case ddx: return derivative(a, 0b10'10'00'00, 0b11'11'01'01);
    case ddy: return derivative(a, 0b01'00'01'00, 0b11'10'11'10);
    case f2i: return valu(Op::v_cvt_i32_f32, a);
    case f2u: return valu(Op::v_cvt_u32_f32, a);
    case fadd: return plus(a, b);
    case fsub: return plus(a, b.negated());
    case fmul: return times(a, b);
    case fdiv: return times(a, alu(frcp, b));
    case fmod: return plus(a, times(b.negated(), alu(ffloor, alu(fdiv, a, b))));
    case fmin: return valu(Op::v_min_f32, a, b);
    case fmax: return valu(Op::v_max_f32, a, b);
    case fpow:
        return alu(fexp2,
                   b.is_constant() ? times(b, alu(flog2, a)) : valu(Op::v_mul_legacy_f32, b, alu(flog2, a)));
    case ldexp: return valu(Op::v_ldexp_f32, a, b);
    case flt: return valu(Op::v_cmp_lt_f32, a, b);
    case fge: return valu(Op::v_cmp_ge_f32, a, b);
    case feq: return valu(Op::v_cmp_eq_f32, a, b);
    case fne: return valu(Op::v_cmp_neq_f32, a, b);
    case ffma: return exact ? valu(Op::v_fma_f32, a, b, c) : plus(times(a, b), c);
    case flrp: return mix(a, b, c);
    default: return a; // f2f32
    }
}

Value Arithmetic::either(Op on_sgprs, Op on_vgprs, Value a, Value b) {
    return a.is_vgpr() || b.is_vgpr() ? valu(on_vgprs, a, b) : salu(on_sgprs, a, b);
}

Value Arithmetic::shift(Op on_sgprs, Op on_vgprs, Value a, Value count) {
    if (count.is_constant(0))
        return a;
    return a.is_vgpr() || count.is_vgpr() ? valu(on_vgprs, count, a) : salu(on_sgprs, a, count);
}

Value Arithmetic::compare(Op on_sgprs, Op on_vgprs, Value a, Value b) {
    if (a.is_vgpr() || b.is_vgpr())
        return valu(on_vgprs, a, b);
    const Value first = plain(a);
    return select({on_sgprs, first, plain(b)}, all_ones, no_bits, true);
}

Value Arithmetic::choose(Value condition, Value if_true, Value if_false) {
    if (condition.is_constant() || if_true == if_false)
        return condition.bits != 0 ? if_true : if_false;
    if (!if_true.is_vgpr() && !if_false.is_vgpr() && test_of(condition).b != exec_mask) {
        const Value first = plain(if_true);
        return select(test_of(condition), first, plain(if_false));
    }
    if (condition.neg)
        std::swap(if_true, if_false);
    return valu(Op::v_cndmask_b32, if_false, if_true, condition.unmodified());
}

Value Arithmetic::field(Value word, unsigned offset, unsigned bits, bool is_signed) {
    return alu(is_signed ? nir::Op::ibfe : nir::Op::ubfe, word, Value::constant(offset),
               Value::constant(bits));
}

// The hardware takes a count of 32 for 0.
Value Arithmetic::extract(Value word, Value offset, Value bits, bool is_signed) {
    if (bits.is_constant() && bits.bits >= 32)
        return word;
    if (!word.is_vgpr() && offset.is_constant() && bits.is_constant())
        return salu(is_signed ? Op::s_bfe_i32 : Op::s_bfe_u32, word,
                    Value::constant(bits.bits << 16 | (offset.bits & 31)));
    const Value part = valu(is_signed ? Op::v_bfe_i32 : Op::v_bfe_u32, word, offset, bits);
    return choose(alu(nir::Op::ult, bits, Value::constant(32)), part, word);
}

Value Arithmetic::insert(Value base, Value inserted, Value offset, Value bits) {
    const Value mask = bits.is_constant()
                           ? alu(nir::Op::ishl, Value::constant(low_bits(bits.bits & 31)), offset)
                           : either(Op::s_bfm_b32, Op::v_bfm_b32, bits, offset);
    const Value merged = valu(Op::v_bfi_b32, mask, alu(nir::Op::ishl, inserted, offset), base);
    return choose(alu(nir::Op::ult, bits, Value::constant(32)), merged, inserted);
}

// From the count of bits above it, which is -1 if there is none.
Value Arithmetic::highest_bit(Value leading) {
    const Value position = alu(nir::Op::ixor, leading, Value::constant(31));
    return alu(nir::Op::imax, position, all_ones);
}

Value Arithmetic::integer_alu(nir::Op op, Value a, Value b, Value c, Value d) {
    using enum nir::Op;
    switch (op) {
    case ineg: return alu(isub, no_bits, a);
    case iabs: return a.is_vgpr() ? alu(imax, a, alu(ineg, a)) : salu(Op::s_abs_i32, a);
    case isign: return alu(imin, alu(imax, a, all_ones), Value::constant(1));
    case inot: return either(Op::s_not_b32, Op::v_not_b32, a);
    case bit_reverse: return either(Op::s_brev_b32, Op::v_bfrev_b32, a);
    case bit_count: return either(Op::s_bcnt1_i32_b32, Op::v_bcnt_u32_b32, a, no_bits);
    case find_lsb: return either(Op::s_ff1_i32_b32, Op::v_ffbl_b32, a);
    case ifind_msb: return highest_bit(either(Op::s_flbit_i32, Op::v_ffbh_i32, a));
    case ufind_msb: return highest_bit(either(Op::s_flbit_i32_b32, Op::v_ffbh_u32, a));
    case i2f: return valu(Op::v_cvt_f32_i32, a);
    case u2f: return valu(Op::v_cvt_f32_u32, a);
    case iadd: return a.is_constant(0) ? b : either(Op::s_add_i32, Op::v_add_nc_u32, a, b);
    case isub:
        return b.is_constant() ? alu(iadd, a, Value::constant(-b.bits))
                               : either(Op::s_sub_i32, Op::v_sub_nc_u32, a, b);
    case imul:
        if (a.is_constant() && std::has_single_bit(a.bits))
            return alu(ishl, b, Value::constant(std::countr_zero(a.bits)));
        return a.is_constant(0) ? a : either(Op::s_mul_i32, Op::v_mul_lo_u32, a, b);
    case imul_high: return either(Op::s_mul_hi_i32, Op::v_mul_hi_i32, a, b);
    case umul_high: return either(Op::s_mul_hi_u32, Op::v_mul_hi_u32, a, b);
    case imin: return either(Op::s_min_i32, Op::v_min_i32, a, b);
    case imax: return either(Op::s_max_i32, Op::v_max_i32, a, b);
    case umin: return either(Op::s_min_u32, Op::v_min_u32, a, b);
    case umax: return either(Op::s_max_u32, Op::v_max_u32, a, b);
    case iand: return a.is_constant(0) ? a : a == all_ones ? b : either(Op::s_and_b32, Op::v_and_b32, a, b);
    case ior: return a.is_constant(0) ? b : either(Op::s_or_b32, Op::v_or_b32, a, b);
    case ixor: return a.is_constant(0) ? b : either(Op::s_xor_b32, Op::v_xor_b32, a, b);
    case ishl: return shift(Op::s_lshl_b32, Op::v_lshlrev_b32, a, b);
    case ishr: return shift(Op::s_ashr_i32, Op::v_ashrrev_i32, a, b);
    case ushr: return shift(Op::s_lshr_b32, Op::v_lshrrev_b32, a, b);
    case ilt: return compare(Op::s_cmp_lt_i32, Op::v_cmp_lt_i32, a, b);
    case ige: return compare(Op::s_cmp_ge_i32, Op::v_cmp_ge_i32, a, b);
    case ult: return compare(Op::s_cmp_lt_u32, Op::v_cmp_lt_u32, a, b);
    case uge: return compare(Op::s_cmp_ge_u32, Op::v_cmp_ge_u32, a, b);
    case ieq: return compare(Op::s_cmp_eq_u32, Op::v_cmp_eq_u32, a, b);
    case ine: return compare(Op::s_cmp_lg_u32, Op::v_cmp_ne_u32, a, b);
    case ubfe:
    case ibfe: return extract(a, b, c, op == ibfe);
    case bfi: return insert(a, b, c, d);
    default: return divide(op, a, b);
    }
}

Value Arithmetic::conjunction(Value a, Value b) {
    if (b.is_constant() || (a.neg && !b.neg))
        std::swap(a, b);
    if (a.is_constant())
        return a.bits != 0 ? b : a;
    if (a.neg)
        return mask_alu(Op::s_or_b32, a.unmodified(), b.unmodified()).inverted();
    return mask_alu(b.neg ? Op::s_andn2_b32 : Op::s_and_b32, a, b.unmodified());
}

Value Arithmetic::logic(nir::Op op, Value a, Value b, Value c) {
    using enum nir::Op;
    switch (op) {
    case inot: return a.inverted();
    case iand: return conjunction(a, b);
    case ior: return conjunction(a.inverted(), b.inverted()).inverted();
    case ieq: return logic(ixor, a, b).inverted();
    case bcsel: return logic(ior, conjunction(a, b), conjunction(a.inverted(), c));
    case ine:
    case ixor:
        if (b.is_constant())
            std::swap(a, b);
        if (a.is_constant())
            return a.bits != 0 ? b.inverted() : b;
        return mask_alu(a.neg == b.neg ? Op::s_xor_b32 : Op::s_xnor_b32, a.unmodified(), b.unmodified());
    default: throw Failure{std::string(nir::name(op)) + " of booleans is not supported"};
    }
}

Value Arithmetic::pack_normalized(const Components& values, unsigned bits, bool is_signed) {
    using enum nir::Op;
    Value packed = no_bits;
    for (unsigned i = 0; i < 32 / bits; ++i) {
        const Value clamped = is_signed ? alu(fmin, alu(fmax, values[i], Value::real(-1)), Value::real(1))
                                        : alu(fsat, values[i]);
        const Value scaled = times(clamped, Value::real(float(low_bits(bits - is_signed))));
        const Value whole = alu(iand, alu(f2i, alu(fround_even, scaled)),
                                is_signed ? Value::constant(low_bits(bits)) : all_ones);
        packed = alu(ior, packed, alu(ishl, whole, Value::constant(i * bits)));
    }
    return packed;
}

Value Arithmetic::unpack_normalized(Value word, unsigned index, unsigned bits, bool is_signed) {
    const Value whole = alu(nir::Op::i2f, field(word, index * bits, bits, is_signed));
    const Value scaled = times(whole, Value::real(1.0F / float(low_bits(bits - is_signed))));
    return is_signed ? alu(nir::Op::fmax, scaled, Value::real(-1)) : scaled;
}

Components Arithmetic::horizontal(nir::Op op, const Components& a, const Components& b, unsigned count) {
    using enum nir::Op;
    Components result{a[0]};
    switch (op) {
    case fdot:
        result[0] = times(a[0], b[0]);
        for (unsigned i = 1; i < count; ++i)
            result[0] = plus(result[0], times(a[i], b[i]));
        return result;
    case ball:
    case bany:
        for (unsigned i = 1; i < count; ++i)
            result[0] = logic(op == ball ? iand : ior, result[0], a[i]);
        return result;
    case pack_half_2x16: { // v_cvt_pkrtz would be shorter, but the folder rounds to nearest
        const Value low = valu(Op::v_cvt_f16_f32, a[0]);
        return {valu(Op::v_perm_b32, valu(Op::v_cvt_f16_f32, a[1]), low, Value::constant(0x05040100))};
    }
    case pack_snorm_2x16: return {valu(Op::v_cvt_pknorm_i16_f32, a[0], a[1])};
    case pack_unorm_2x16: return {valu(Op::v_cvt_pknorm_u16_f32, a[0], a[1])};
    case pack_snorm_4x8:
    case pack_unorm_4x8: return {pack_normalized(a, 8, op == pack_snorm_4x8)};
    case unpack_half_2x16:
        for (unsigned i = 0; i < 2; ++i) {
            const Value half = alu(ushr, plain(a[0]), Value::constant(16 * i));
            result[i] = valu(Op::v_cvt_f32_f16, half.is_constant() ? in_vgpr(half) : half);
        }
        return result;
    default:
        const unsigned bits = nir::has_trait(op, nir::op_wide4) ? 8 : 16;
        for (unsigned i = 0; i < 32 / bits; ++i)
            result[i] = unpack_normalized(a[0], i, bits, op == unpack_snorm_2x16 || op == unpack_snorm_4x8);
        return result;
    }
}

} // namespace tepui::amd::compiler
