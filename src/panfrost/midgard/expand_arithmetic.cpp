// The operations that Midgard lacks, in terms of those that it has.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using nir::Op;
using nir::Value;

class Expander {
public:
    explicit Expander(nir::Builder& builder) : b(builder) {}

    Value expand(const nir::Instr& instr) {
        const auto [x, y, z, w, unused] = instr.src;
        switch (instr.op) {
        case Op::fsub: return subtract(x, y);
        case Op::fdiv: return divide(x, y);
        case Op::ffract: return subtract(x, b.ffloor(x));
        case Op::fmod: return subtract(x, b.fmul(y, b.ffloor(divide(x, y))));
        case Op::fpow: return b.fexp2(b.fmul(b.flog2(narrowest(x)), narrowest(y)));
        case Op::ffma: return b.fadd(b.fmul(x, y), z);
        case Op::flrp: return b.fadd(b.fmul(x, subtract(real(1), narrowest(z))), b.fmul(y, z));
        case Op::fsign: return subtract(b.b2f(b.flt(real(0), x)), b.b2f(b.flt(x, real(0))));
        case Op::fdot: return x.components() > 2 ? Value() : sum(b.fmul(x, y));
        case Op::isign: return b.imin(b.imax(x, word(-1)), word(1));
        case Op::ifind_msb: return b.ufind_msb(b.ixor(x, sign_of(x)));
        case Op::find_lsb: return b.ufind_msb(b.iand(x, b.ineg(x)));
        case Op::bit_reverse: return reverse(x);
        case Op::umul_high: return high_product(x, y);
        case Op::imul_high:
            return b.isub(high_product(x, y), b.iadd(b.iand(sign_of(x), y), b.iand(sign_of(y), x)));
        case Op::udiv:
        case Op::umod: return divide_unsigned(x, y, instr.op == Op::umod);
        case Op::idiv: return with_sign(divide_unsigned(b.iabs(x), b.iabs(y), false), b.ixor(x, y));
        case Op::irem: return with_sign(divide_unsigned(b.iabs(x), b.iabs(y), true), x);
        case Op::ubfe: return b.iand(b.ushr(x, y), ones(z));
        case Op::ibfe: {
            const Value field = b.ishr(b.ishl(x, b.isub(word(32), b.iadd(y, z))), b.isub(word(32), z));
            return b.iand(field, b.ineg(b.umin(z, word(1))));
        }
        case Op::bfi: return b.ixor(x, b.iand(b.ixor(x, b.ishl(y, z)), b.ishl(ones(w), z)));
        case Op::frexp_sig:
            return b.bcsel(b.feq(x, real(0)), x, b.ior(b.iand(x, word(0x807fffff)), real(0.5F)));
        case Op::frexp_exp:
            return b.bcsel(b.feq(x, real(0)), word(0),
                           b.isub(b.iand(b.ushr(x, word(23)), word(255)), word(126)));
        case Op::ldexp: {
            // In two steps, since one power of two may not be a float.
            const Value exponent = b.imin(b.imax(y, word(-252)), word(254)), half = b.ishr(exponent, word(1));
            return b.fmul(b.fmul(x, power_of_two(half)), power_of_two(b.isub(exponent, half)));
        }
        case Op::pack_snorm_2x16:
        case Op::pack_snorm_4x8: return pack(x, true);
        case Op::pack_unorm_2x16:
        case Op::pack_unorm_4x8: return pack(x, false);
        case Op::unpack_snorm_2x16:
        case Op::unpack_snorm_4x8: return unpack(x, instr.shape.components, true);
        case Op::unpack_unorm_2x16:
        case Op::unpack_unorm_4x8: return unpack(x, instr.shape.components, false);
        default: return {};
        }
    }

private:
    Value word(uint32_t bits) { return b.imm_uint(bits); }
    Value real(float value) { return b.imm_float(value); }
    Value subtract(Value x, Value y) { return b.fadd(x, b.fneg(y)); }
    Value divide(Value x, Value y) { return b.fmul(x, b.frcp(narrowest(y))); }
    Value sum(Value x) { return x.components() == 1 ? x : b.fadd(x[0], x[1]); }
    Value sign_of(Value x) { return b.ishr(x, word(31)); }
    Value with_sign(Value x, Value of) { return b.isub(b.ixor(x, sign_of(of)), sign_of(of)); }
    Value power_of_two(Value exponent) { return b.ishl(b.iadd(exponent, word(127)), word(23)); }

    // A repeated component is worked on once.
    static Value narrowest(Value x) { return std::has_single_bit(x.lane_mask()) ? x[0] : x; }

    // From 0 to 32 of them.
    Value ones(Value count) {
        const Value half = b.ushr(count, word(1));
        return b.isub(b.ishl(b.ishl(word(1), half), b.isub(count, half)), word(1));
    }

    Value reverse(Value x) {
        for (unsigned step = 1; step < 32; step *= 2) {
            const Value mask = word(~0U / ((1U << step) + 1));
            x = b.ior(b.iand(b.ushr(x, word(step)), mask), b.ishl(b.iand(x, mask), word(step)));
        }
        return x;
    }

    Value high_product(Value x, Value y) {
        const auto low = [&](Value v) { return b.iand(v, word(0xffff)); };
        const auto high = [&](Value v) { return b.ushr(v, word(16)); };
        const Value first = b.iadd(b.imul(high(x), low(y)), high(b.imul(low(x), low(y))));
        const Value second = b.iadd(b.imul(low(x), high(y)), low(first));
        return b.iadd(b.iadd(b.imul(high(x), high(y)), high(first)), high(second));
    }

    // A reciprocal that errs low gives 19 bits of the quotient, and a second round leaves it at most 1 short.
    Value divide_unsigned(Value x, Value y, bool wants_remainder) {
        if (const auto divisor = b.function().uniform_constant(y); divisor && std::has_single_bit(*divisor))
            return wants_remainder ? b.iand(x, word(*divisor - 1))
                                   : b.ushr(x, word(std::countr_zero(*divisor)));
        const Value inverse = b.fmul(b.frcp(b.u2f(narrowest(y))), real(1 - 0x1p-20F));
        const Value rough = b.f2u(b.fmul(b.u2f(x), inverse));
        const Value left = b.isub(x, b.imul(rough, y));
        const Value fine = b.f2u(b.fmul(b.u2f(left), inverse));
        const Value rest = b.isub(left, b.imul(fine, y));
        return wants_remainder ? b.umin(rest, b.isub(rest, y))
                               : b.iadd(b.iadd(rough, fine), b.b2i(b.uge(rest, y)));
    }

    Value field_offsets(unsigned count) { return b.constant(count, {0, 32 / count, 16, 24}); }

    Value pack(Value x, bool is_signed) {
        const unsigned count = x.components(), bits = 32 / count;
        const Value clamped = is_signed ? b.fmin(b.fmax(x, real(-1)), real(1)) : b.fsat(x);
        const Value whole = b.f2i(b.fround_even(b.fmul(clamped, real(low_bits(bits - is_signed)))));
        Value fields = b.ishl(b.iand(whole, word(low_bits(bits))), field_offsets(count));
        if (count == 4)
            fields = b.ior(b.channels(fields, 0, 2), b.channels(fields, 2, 2));
        return b.ior(b.channel(fields, 0), b.channel(fields, 1));
    }

    Value unpack(Value x, unsigned count, bool is_signed) {
        const unsigned bits = 32 / count;
        const Value topmost = b.ishl(x, b.isub(word(32 - bits), field_offsets(count)));
        const Value whole = b.alu(is_signed ? Op::ishr : Op::ushr, topmost, word(32 - bits));
        const Value scaled = b.fmul(b.i2f(whole), real(1.0F / low_bits(bits - is_signed)));
        return is_signed ? b.fmax(scaled, real(-1)) : scaled;
    }

    nir::Builder& b;
};

} // namespace

Value expand_arithmetic(nir::Builder& b, const nir::Instr& instr) {
    const Value value = Expander(b).expand(instr);
    return value && value.components() < instr.shape.components ? b.splat(value, instr.shape.components)
                                                                : value;
}

} // namespace tepui::mali::compiler
