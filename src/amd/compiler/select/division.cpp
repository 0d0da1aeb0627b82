// Integer division, which the hardware lacks. Signed operations work on magnitudes.
#include "amd/compiler/select/arithmetic.hpp"

namespace tepui::amd::compiler {

// Multiplies by the reciprocal rounded up, after Granlund and Montgomery. `a_is_small`: at most 2^31.
Value Arithmetic::divide_by_constant(Value a, uint32_t divisor, bool a_is_small) {
    using enum nir::Op;
    const unsigned log = std::bit_width(divisor) - 1;
    if (std::has_single_bit(divisor))
        return alu(ushr, a, Value::constant(log));
    const uint64_t one = uint64_t{1} << (32 + log);
    const uint64_t reciprocal = one / divisor + 1;
    if (a_is_small || reciprocal * divisor - one <= uint64_t{1} << log)
        return alu(ushr, alu(umul_high, a, Value::constant(reciprocal)), Value::constant(log));

    // The reciprocal needs 33 bits; its top one is added apart, in a way that cannot overflow.
    const uint64_t excess = (uint64_t{2} << log) - divisor;
    const Value low = alu(umul_high, a, Value::constant((excess << 32) / divisor + 1));
    const Value half = alu(ushr, alu(isub, a, low), Value::constant(1));
    return alu(ushr, alu(iadd, half, low), Value::constant(log));
}

// A float reciprocal that errs low and one Newton step give a quotient that is at most 2 short.
Value Arithmetic::divide_unsigned(Value a, Value b, bool remainder, bool a_is_small) {
    using enum nir::Op;
    if (b.is_constant(0))
        return Value::constant(~0U);
    if (b.is_constant()) {
        const Value quotient = divide_by_constant(a, b.bits, a_is_small);
        return remainder ? alu(isub, a, alu(imul, quotient, b)) : quotient;
    }
    const Value inverse = valu(Op::v_rcp_iflag_f32, alu(u2f, b));
    Value estimate = alu(f2u, times(inverse, Value::real(0x1p32F - 512)));
    if (!b.is_vgpr())
        estimate = in_sgpr(estimate);
    estimate = alu(iadd, estimate, alu(umul_high, estimate, alu(imul, estimate, alu(ineg, b))));
    Value quotient = alu(umul_high, a, estimate);
    Value rest = alu(isub, a, alu(imul, quotient, b));
    for (unsigned step = 0; step < 2; ++step) {
        if (!remainder)
            quotient = choose(alu(uge, rest, b), alu(iadd, quotient, Value::constant(1)), quotient);
        rest = alu(umin, rest, alu(isub, rest, b));
    }
    return remainder ? rest : quotient;
}

Value Arithmetic::divide(nir::Op op, Value a, Value b) {
    using enum nir::Op;
    if (op == udiv || op == umod)
        return divide_unsigned(a, b, op == umod, false);
    const Value dividend = alu(iabs, a);
    const Value magnitude = divide_unsigned(dividend, alu(iabs, b), op == irem, true);
    const bool as_dividend = op == irem || (b.is_constant() && int32_t(b.bits) > 0);
    const Value sign = alu(ishr, as_dividend ? a : alu(ixor, a, b), Value::constant(31));
    return alu(isub, alu(ixor, magnitude, sign), sign);
}

} // namespace tepui::amd::compiler
