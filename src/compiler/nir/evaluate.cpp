// The arithmetic of ALU operations. Floats are widened to double, computed under the default floating-point
// mode and rounded to the result's size.
#include "compiler/nir/evaluate.hpp"

#include "util/bits.hpp"
#include "util/half.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace tepui::nir {
namespace {

double decode_float(uint32_t word, unsigned bits) {
    return bits == 16 ? half_to_float(static_cast<uint16_t>(word)) : std::bit_cast<float>(word);
}

uint32_t encode_float(double value, unsigned bits) {
    const auto single = static_cast<float>(value);
    return bits == 16 ? float_to_half(single) : std::bit_cast<uint32_t>(single);
}

int64_t sign_extend(uint32_t word, unsigned bits) {
    return static_cast<int32_t>(word << (32 - bits)) >> (32 - bits);
}

// Like the minimum and maximum, takes NaN as missing.
double clamp_float(double value, double low, double high) {
    return value > low ? std::min(value, high) : low;
}

// -0 counts as less than +0, so that the order of the sources never matters.
double min_float(double a, double b) {
    return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

// `round` is applied between the steps of operations that are defined as several.
template <class Round>
double float_result(Op op, double a, double b, double c, Round round) {
    int exponent = 0;
    switch (op) {
    case Op::fsat: return clamp_float(a, 0, 1);
    case Op::fsign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case Op::ffloor: return std::floor(a);
    case Op::fceil: return std::ceil(a);
    case Op::ftrunc: return std::trunc(a);
    case Op::fround_even: return std::nearbyint(a);
    case Op::ffract: return a - std::floor(a);
    case Op::frcp: return 1 / a;
    case Op::frsq: return 1 / std::sqrt(a);
    case Op::fsqrt: return std::sqrt(a);
    case Op::fexp2: return std::exp2(a);
    case Op::flog2: return std::log2(a);
    case Op::fsin: return std::sin(a);
    case Op::fcos: return std::cos(a);
    case Op::frexp_sig: return std::frexp(a, &exponent);
    case Op::ddx:
    case Op::ddy: return 0;
    case Op::fadd: return a + b;
    case Op::fsub: return a - b;
    case Op::fmul: return a * b;
    case Op::fdiv: return a / b;
    case Op::fmod: return a - round(b * std::floor(round(a / b)));
    case Op::fmin: return min_float(a, b);
    case Op::fmax: return -min_float(-a, -b);
    case Op::fpow: return std::pow(a, b);
    case Op::ffma: return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
    case Op::flrp: return round(a * round(1 - c)) + round(b * c);
    default: return a; // a change of size
    }
}

uint32_t extract_bits(uint32_t value, uint32_t offset, uint32_t count) {
    return value >> (offset & 31) & low_bits(std::min(count, 32U));
}

uint32_t reverse_bits(uint32_t value, unsigned bits) {
    uint32_t reversed = 0;
    for (const unsigned i : SetBits(value))
        reversed |= 1U << (bits - 1 - i);
    return reversed;
}

// Division by zero gives all ones, and shift counts wrap.
int64_t integer_result(Op op, const Constant& u, unsigned bits) {
    const int64_t a = sign_extend(u[0], bits);
    const int64_t b = sign_extend(u[1], bits);
    const uint32_t shift = u[1] & (bits - 1);
    switch (op) {
    case Op::ineg: return -a;
    case Op::iabs: return a < 0 ? -a : a;
    case Op::isign: return (a > 0) - (a < 0);
    case Op::inot: return ~a;
    case Op::bit_reverse: return reverse_bits(u[0], bits);
    case Op::bit_count: return std::popcount(u[0]);
    case Op::find_lsb: return u[0] ? std::countr_zero(u[0]) : -1;
    case Op::ifind_msb: return 31 - std::countl_zero(static_cast<uint32_t>(a < 0 ? ~a : a));
    case Op::ufind_msb: return 31 - std::countl_zero(u[0]);
    case Op::iadd: return a + b;
    case Op::isub: return a - b;
    case Op::imul: return a * b;
    case Op::imul_high: return a * b >> bits;
    case Op::umul_high: return static_cast<int64_t>(uint64_t{u[0]} * u[1] >> bits);
    case Op::idiv: return b ? a / b : -1;
    case Op::udiv: return b ? u[0] / u[1] : ~0U;
    case Op::irem: return b ? a % b : -1;
    case Op::umod: return b ? u[0] % u[1] : ~0U;
    case Op::imin: return std::min(a, b);
    case Op::imax: return std::max(a, b);
    case Op::umin: return std::min(u[0], u[1]);
    case Op::umax: return std::max(u[0], u[1]);
    case Op::iand: return a & b;
    case Op::ior: return a | b;
    case Op::ixor: return a ^ b;
    case Op::ishl: return a << shift;
    case Op::ishr: return a >> shift;
    case Op::ushr: return u[0] >> shift;
    case Op::ilt: return a < b;
    case Op::ige: return a >= b;
    case Op::ult: return u[0] < u[1];
    case Op::uge: return u[0] >= u[1];
    case Op::ieq: return a == b;
    case Op::ine: return a != b;
    case Op::bcsel: return u[0] ? u[1] : u[2];
    case Op::ubfe: return extract_bits(u[0], u[1], u[2]);
    case Op::ibfe: return u[2] ? sign_extend(extract_bits(u[0], u[1], u[2]), std::min(u[2], 32U)) : 0;
    case Op::bfi: return u[0] ^ extract_bits(u[0] >> (u[2] & 31) ^ u[1], 0, u[3]) << (u[2] & 31);
    default: return u[0]; // b2i
    }
}

uint32_t float_to_integer(double value, double low, double high) {
    return std::isnan(value) ? 0 : static_cast<uint32_t>(static_cast<int64_t>(std::clamp(value, low, high)));
}

// One component of an operation that reads or gives floats. `u` holds that component of each source.
uint32_t float_component(Op op, const Constant& u, unsigned bits, unsigned result_bits) {
    const double a = decode_float(u[0], bits);
    const double b = decode_float(u[1], bits);
    const uint32_t sign = 1U << (bits - 1);
    int exponent = 0;
    switch (op) {
    case Op::fneg: return u[0] ^ sign;
    case Op::fabs: return u[0] & ~sign;
    case Op::flt: return a < b;
    case Op::fge: return a >= b;
    case Op::feq: return a == b;
    case Op::fne: return a != b;
    case Op::f2i: return float_to_integer(a, -static_cast<double>(sign), sign - 1);
    case Op::f2u: return float_to_integer(a, 0, low_bits(bits));
    case Op::i2f: return encode_float(static_cast<double>(sign_extend(u[0], bits)), result_bits);
    case Op::u2f:
    case Op::b2f: return encode_float(u[0], result_bits);
    case Op::ldexp:
        return encode_float(std::ldexp(a, static_cast<int>(sign_extend(u[1], bits))), result_bits);
    case Op::frexp_exp:
        std::frexp(std::isfinite(a) ? a : 0, &exponent);
        return static_cast<uint32_t>(exponent);
    default:
        const auto round = [bits](double value) { return decode_float(encode_float(value, bits), bits); };
        return encode_float(float_result(op, a, b, decode_float(u[2], bits), round), result_bits);
    }
}

uint32_t pack_component(Op op, uint32_t word, unsigned field_bits) {
    const auto value = std::bit_cast<float>(word);
    if (op == Op::pack_half_2x16)
        return float_to_half(value);
    const bool is_signed = op == Op::pack_snorm_2x16 || op == Op::pack_snorm_4x8;
    const auto scaled =
        static_cast<float>(clamp_float(value, is_signed ? -1 : 0, 1) * low_bits(field_bits - is_signed));
    return static_cast<uint32_t>(static_cast<int32_t>(std::nearbyint(scaled))) & low_bits(field_bits);
}

double unpack_component(Op op, uint32_t field, unsigned field_bits) {
    if (op == Op::unpack_half_2x16)
        return decode_float(field, 16);
    if (op == Op::unpack_snorm_2x16 || op == Op::unpack_snorm_4x8)
        return std::max(static_cast<double>(sign_extend(field, field_bits)) / low_bits(field_bits - 1), -1.0);
    return static_cast<double>(field) / low_bits(field_bits);
}

Constant horizontal_result(const Instr& instr, unsigned bits, std::span<const Constant> sources) {
    const Constant& a = sources[0];
    const unsigned width = instr.src[0].components();
    Constant result{};
    if (instr.shape.components > 1) {
        const unsigned field_bits = 32 / instr.shape.components;
        for (unsigned i = 0; i < instr.shape.components; ++i)
            result[i] = encode_float(
                unpack_component(instr.op, extract_bits(a[0], i * field_bits, field_bits), field_bits), 32);
        return result;
    }
    for (unsigned i = 0; i < width; ++i) {
        if (instr.op == Op::fdot) {
            const uint32_t product = float_component(Op::fmul, {a[i], sources[1][i]}, bits, bits);
            result[0] = i ? float_component(Op::fadd, {result[0], product}, bits, bits) : product;
        } else if (instr.op == Op::ball) {
            result[0] = (i ? result[0] : 1) & a[i];
        } else {
            result[0] |=
                instr.op == Op::bany ? a[i] : pack_component(instr.op, a[i], 32 / width) << i * (32 / width);
        }
    }
    return result;
}

// Not inlined, so that no arithmetic can move across the changes of mode around it.
[[gnu::noinline]] void compute(const Instr& instr, unsigned bits, std::span<const Constant> sources,
                               bool floats, Constant& result) {
    if (has_trait(instr.op, op_horizontal)) {
        result = horizontal_result(instr, bits, sources);
        return;
    }
    for (unsigned i = 0; i < instr.shape.components; ++i) {
        Constant operands{};
        for (unsigned s = 0; s < info(instr.op).source_count; ++s)
            operands[s] = sources[s][i];
        const uint32_t word = floats ? float_component(instr.op, operands, bits, instr.shape.bits)
                                     : static_cast<uint32_t>(integer_result(instr.op, operands, bits));
        result[i] = word & low_bits(instr.shape.bits);
    }
}

} // namespace

Constant evaluate(const Instr& instr, unsigned source_bits, std::span<const Constant> sources) {
    const OpInfo& op = info(instr.op);
    const bool floats = op.result == 'f' || op.sources[0] == 'f' || op.sources[0] == 'F';
    Constant result{};
    femode_t host_mode{};
    if (floats) {
        fegetmode(&host_mode);
        fesetmode(FE_DFL_MODE);
    }
    compute(instr, source_bits, sources, floats, result);
    if (floats)
        fesetmode(&host_mode);
    return result;
}

} // namespace tepui::nir
