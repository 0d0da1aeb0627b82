// The arithmetic built-ins: angles, exponentials, common and geometric functions, comparisons, packing and
// bits. Most are one opcode; the rest are formulas, which the builder folds when their arguments are
// constant.
#include "compiler/glsl/builtins/overload.hpp"

#include <limits>
#include <numbers>

namespace tepui::glsl {
namespace math {
namespace {

using nir::Op;
using nir::Value;
using enum Extension;

constexpr float pi = std::numbers::pi_v<float>;

Real choose(Value condition, Real yes, Real no) {
    return yes.with(yes.builder.bcsel(condition, yes, no));
}

Real polynomial(Real x, std::initializer_list<float> rising_coefficients) {
    const float* coefficient = rising_coefficients.end();
    Value sum = x.with(*--coefficient);
    while (coefficient != rising_coefficients.begin())
        sum = x * sum + *--coefficient;
    return x.with(sum);
}

Real natural_exp(Real x) {
    return (x * std::numbers::log2e_v<float>).apply(Op::fexp2);
}

Real natural_log(Real x) {
    return x.apply(Op::flog2) * std::numbers::ln2_v<float>;
}

// For x in [0, 1]. A minimax fit that is exact at both ends; its relative error is below 1e-5.
Real arc_cosine_of_positive(Real x) {
    return (1.0F - x).apply(Op::fsqrt) *
           polynomial(x, {pi / 2, -0.214240846F, 0.0850859349F, -0.0363136349F, 0.00889511351F});
}

// The angle of a point in the first quadrant. A minimax fit with a relative error below 1e-5.
Real first_quadrant_angle(Real y, Real x, Real larger) {
    const Real ratio = y.apply(Op::fmin, x) / larger;
    const Real angle = ratio * polynomial(ratio * ratio, {1, -0.333088987F, 0.19618294F, -0.122514478F,
                                                          0.0587695347F, -0.0139547713F});
    return choose(x < y, pi / 2 - angle, angle);
}

Value arc_sine(Expansion& call) {
    const Real x = real(call, 0);
    return x.apply(Op::fsign) * (pi / 2 - arc_cosine_of_positive(x.apply(Op::fabs)));
}

Value arc_cosine(Expansion& call) {
    const Real x = real(call, 0);
    const Real angle = arc_cosine_of_positive(x.apply(Op::fabs));
    return choose(x < 0.0F, pi - angle, angle);
}

Value arc_tangent(Expansion& call) {
    const Real slope = real(call, 0);
    const Real size = slope.apply(Op::fabs);
    return first_quadrant_angle(size, size.with(1.0F), size.apply(Op::fmax, 1.0F)) * slope.apply(Op::fsign);
}

// At the origin GLSL leaves the angle undefined, but programs count on a number.
Value arc_tangent_of_point(Expansion& call) {
    const Real y = real(call, 0);
    const Real x = real(call, 1);
    const Real height = y.apply(Op::fabs);
    const Real width = x.apply(Op::fabs);
    const Real larger = height.apply(Op::fmax, width).apply(Op::fmax, std::numeric_limits<float>::min());
    const Real acute = first_quadrant_angle(height, width, larger);
    const Real angle = choose(x < 0.0F, pi - acute, acute);
    return choose(y < 0.0F, -angle, angle);
}

Value hyperbolic(Expansion& call) {
    const Real x = real(call, 0);
    return natural_exp(x).apply(call.call.overload->op, natural_exp(-x)) * 0.5F;
}

// Past 10 the result rounds to 1, and the exponentials would soon overflow.
Value hyperbolic_tangent(Expansion& call) {
    const Real x = real(call, 0).apply(Op::fmax, -10.0F).apply(Op::fmin, 10.0F);
    return (natural_exp(x) - natural_exp(-x)) / (natural_exp(x) + natural_exp(-x));
}

Value area_sine(Expansion& call) {
    const Real x = real(call, 0);
    return x.apply(Op::fsign) * natural_log(x.apply(Op::fabs) + (x * x + 1.0F).apply(Op::fsqrt));
}

Value area_cosine(Expansion& call) {
    const Real x = real(call, 0);
    return natural_log(x + (x * x - 1.0F).apply(Op::fsqrt));
}

Value area_tangent(Expansion& call) {
    const Real x = real(call, 0);
    return natural_log((x + 1.0F) / (1.0F - x)) * 0.5F;
}

Value radians(Expansion& call) {
    return real(call, 0) * float(std::numbers::pi / 180);
}

Value degrees(Expansion& call) {
    return real(call, 0) * float(180 / std::numbers::pi);
}

Value tangent(Expansion& call) {
    return real(call, 0).apply(Op::fsin) / real(call, 0).apply(Op::fcos);
}

Value exponential(Expansion& call) {
    return natural_exp(real(call, 0));
}

Value logarithm(Expansion& call) {
    return natural_log(real(call, 0));
}

template <Op maximum, Op minimum>
Value clamp(Expansion& call) {
    return call.builder.alu(minimum, call.builder.alu(maximum, call[0], call[1]), call[2]);
}

Value select_components(Expansion& call) {
    return call.builder.bcsel(call[2], call[1], call[0]);
}

Value step(Expansion& call) {
    return call.builder.b2f(call.builder.fge(call[1], call[0]));
}

Value smooth_step(Expansion& call) {
    const Real t = ((real(call, 2) - call[0]) / (real(call, 1) - call[0])).apply(Op::fsat);
    return t * t * (3.0F - t * 2.0F);
}

Value split_whole(Expansion& call) {
    const Real whole = real(call, 0).apply(Op::ftrunc);
    call.output(1, whole);
    return real(call, 0) - whole;
}

Value split_exponent(Expansion& call) {
    call.output(1, call.builder.frexp_exp(call[0]));
    return call.builder.frexp_sig(call[0]);
}

Value is_nan(Expansion& call) {
    return call.builder.fne(call[0], call[0]);
}

Value is_infinite(Expansion& call) {
    return real(call, 0).apply(Op::fabs).apply(Op::feq, std::numeric_limits<float>::infinity());
}

Value same_bits(Expansion& call) {
    return call[0];
}

Real dot_product(Real x, Value y) {
    return x.apply(y.components() == 1 ? Op::fmul : Op::fdot, y);
}

Real length_of(Real x) {
    return x.value.components() == 1 ? x.apply(Op::fabs) : dot_product(x, x).apply(Op::fsqrt);
}

Value dot(Expansion& call) {
    return dot_product(real(call, 0), call[1]);
}

Value length(Expansion& call) {
    return length_of(real(call, 0));
}

Value distance(Expansion& call) {
    return length_of(real(call, 0) - call[1]);
}

Value cross(Expansion& call) {
    const Real x = real(call, 0);
    const Real y = real(call, 1);
    return x.swizzle({1, 2, 0}) * y.swizzle({2, 0, 1}) - y.swizzle({1, 2, 0}) * x.swizzle({2, 0, 1});
}

Value normalize(Expansion& call) {
    const Real x = real(call, 0);
    return x.value.components() == 1 ? x.apply(Op::fsign) : x * dot_product(x, x).apply(Op::frsq);
}

Value face_forward(Expansion& call) {
    const Real normal = real(call, 0);
    return choose(dot_product(real(call, 2), call[1]) < 0.0F, normal, -normal);
}

Value reflect(Expansion& call) {
    const Real normal = real(call, 1);
    return real(call, 0) - normal * (dot_product(normal, call[0]) * 2.0F);
}

Value refract(Expansion& call) {
    const Real incident = real(call, 0);
    const Real normal = real(call, 1);
    const Real eta = real(call, 2);
    const Real cosine = dot_product(normal, incident);
    const Real k = 1.0F - eta * eta * (1.0F - cosine * cosine);
    return choose(k < 0.0F, k.with(0.0F), incident * eta - normal * (eta * cosine + k.apply(Op::fsqrt)));
}

Value zero_result(Expansion& call) {
    return call.builder.zero(nir::shape_of(call.call.result));
}

Value derivative(Expansion& call) {
    return call.builder.is_constant(call[0]) ? zero_result(call)
                                             : real(call, 0).apply(call.call.overload->op);
}

Value filter_width(Expansion& call) {
    const Real x = real(call, 0);
    if (call.builder.is_constant(x))
        return zero_result(call);
    return x.apply(Op::ddx).apply(Op::fabs) + x.apply(Op::ddy).apply(Op::fabs);
}

Value add_with_carry(Expansion& call) {
    nir::Builder& b = call.builder;
    const Value sum = b.iadd(call[0], call[1]);
    call.output(2, b.b2i(b.ult(sum, call[0])));
    return sum;
}

Value subtract_with_borrow(Expansion& call) {
    nir::Builder& b = call.builder;
    call.output(2, b.b2i(b.ult(call[0], call[1])));
    return b.isub(call[0], call[1]);
}

Value multiply_extended(Expansion& call) {
    call.output(2, call.builder.alu(call.call.overload->op, call[0], call[1]));
    call.output(3, call.builder.imul(call[0], call[1]));
    return {};
}

constexpr Since v110 = {100, 110};
constexpr Since v130 = {300, 130};
constexpr Since v400 = {310, 400};
constexpr Since bit_casts = {300, 330, arb_shader_bit_encoding};
constexpr Since packing_2x16 = {300, 420, arb_shading_language_packing};
constexpr Since packing_4x8 = {310, 400, arb_shading_language_packing};
constexpr Since integer_mix = {310, 450, ext_shader_integer_mix};
constexpr Since derivatives = {300, 110, oes_standard_derivatives};

constexpr uint16_t all_highp = computes_highp | returns_highp;
constexpr uint16_t reversed = only_vectors | swaps_operands;

constexpr Overload opcode(std::string_view name, std::string_view signature, Since since, Op op,
                          uint16_t traits = 0) {
    return {name, signature, since, nullptr, traits, op};
}

constexpr Overload rows[] = {
    {"radians", "F:F", v110, radians},
    {"degrees", "F:F", v110, degrees},
    opcode("sin", "F:F", v110, Op::fsin),
    opcode("cos", "F:F", v110, Op::fcos),
    {"tan", "F:F", v110, tangent},
    {"asin", "F:F", v110, arc_sine, computes_highp},
    {"acos", "F:F", v110, arc_cosine, computes_highp},
    {"atan", "F:F", v110, arc_tangent, computes_highp},
    {"atan", "F:FF", v110, arc_tangent_of_point, computes_highp},
    {"sinh", "F:F", v130, hyperbolic, 0, Op::fsub},
    {"cosh", "F:F", v130, hyperbolic, 0, Op::fadd},
    {"tanh", "F:F", v130, hyperbolic_tangent},
    {"asinh", "F:F", v130, area_sine, computes_highp},
    {"acosh", "F:F", v130, area_cosine, computes_highp},
    {"atanh", "F:F", v130, area_tangent},

    opcode("pow", "F:FF", v110, Op::fpow),
    {"exp", "F:F", v110, exponential},
    {"log", "F:F", v110, logarithm},
    opcode("exp2", "F:F", v110, Op::fexp2),
    opcode("log2", "F:F", v110, Op::flog2),
    opcode("sqrt", "F:F", v110, Op::fsqrt),
    opcode("inversesqrt", "F:F", v110, Op::frsq),

    opcode("abs", "F:F", v110, Op::fabs),
    opcode("abs", "I:I", v130, Op::iabs),
    opcode("sign", "F:F", v110, Op::fsign),
    opcode("sign", "I:I", v130, Op::isign),
    opcode("floor", "F:F", v110, Op::ffloor),
    opcode("ceil", "F:F", v110, Op::fceil),
    opcode("trunc", "F:F", v130, Op::ftrunc),
    opcode("round roundEven", "F:F", v130, Op::fround_even),
    opcode("fract", "F:F", v110, Op::ffract),
    opcode("mod", "F:FF F:Ff", v110, Op::fmod),
    {"modf", "F:F&F", v130, split_whole, never_folds},
    opcode("min", "F:FF F:Ff", v110, Op::fmin),
    opcode("min", "I:II I:Ii", v130, Op::imin),
    opcode("min", "U:UU U:Uu", v130, Op::umin),
    opcode("max", "F:FF F:Ff", v110, Op::fmax),
    opcode("max", "I:II I:Ii", v130, Op::imax),
    opcode("max", "U:UU U:Uu", v130, Op::umax),
    {"clamp", "F:FFF F:Fff", v110, clamp<Op::fmax, Op::fmin>},
    {"clamp", "I:III I:Iii", v130, clamp<Op::imax, Op::imin>},
    {"clamp", "U:UUU U:Uuu", v130, clamp<Op::umax, Op::umin>},
    opcode("mix", "F:FFF F:FFf", v110, Op::flrp),
    {"mix", "F:FFB", v130, select_components},
    {"mix", "I:IIB U:UUB B:BBB", integer_mix, select_components},
    {"step", "F:FF F:fF", v110, step},
    {"smoothstep", "F:FFF F:ffF", v110, smooth_step},
    {"isnan", "B:F", v130, is_nan, computes_exactly},
    {"isinf", "B:F", v130, is_infinite, computes_exactly},
    {"floatBitsToInt", "I:F", bit_casts, same_bits, all_highp},
    {"floatBitsToUint", "U:F", bit_casts, same_bits, all_highp},
    {"intBitsToFloat", "F:I", bit_casts, same_bits, all_highp},
    {"uintBitsToFloat", "F:U", bit_casts, same_bits, all_highp},
    {"frexp", "F:F&I", v400, split_exponent, all_highp | never_folds},
    opcode("ldexp", "F:FI", v400, Op::ldexp, all_highp),

    opcode("packSnorm2x16", "u:f2", packing_2x16, Op::pack_snorm_2x16, all_highp),
    opcode("packUnorm2x16", "u:f2", packing_2x16, Op::pack_unorm_2x16, all_highp),
    opcode("packHalf2x16", "u:f2", packing_2x16, Op::pack_half_2x16, all_highp),
    opcode("packSnorm4x8", "u:f4", packing_4x8, Op::pack_snorm_4x8, all_highp),
    opcode("packUnorm4x8", "u:f4", packing_4x8, Op::pack_unorm_4x8, all_highp),
    opcode("unpackSnorm2x16", "f2:u", packing_2x16, Op::unpack_snorm_2x16, all_highp),
    opcode("unpackUnorm2x16", "f2:u", packing_2x16, Op::unpack_unorm_2x16, all_highp),
    opcode("unpackHalf2x16", "f2:u", packing_2x16, Op::unpack_half_2x16, computes_highp | returns_mediump),
    opcode("unpackSnorm4x8", "f4:u", packing_4x8, Op::unpack_snorm_4x8, computes_highp | returns_mediump),
    opcode("unpackUnorm4x8", "f4:u", packing_4x8, Op::unpack_unorm_4x8, computes_highp | returns_mediump),

    {"length", "f:F", v110, length},
    {"distance", "f:FF", v110, distance},
    {"dot", "f:FF", v110, dot},
    {"cross", "f3:f3f3", v110, cross},
    {"normalize", "F:F", v110, normalize},
    {"faceforward", "F:FFF", v110, face_forward},
    {"reflect", "F:FF", v110, reflect},
    {"refract", "F:FFf", v110, refract},

    opcode("lessThan", "B:FF", v110, Op::flt, only_vectors),
    opcode("lessThan", "B:II", v110, Op::ilt, only_vectors),
    opcode("lessThan", "B:UU", v130, Op::ult, only_vectors),
    opcode("greaterThan", "B:FF", v110, Op::flt, reversed),
    opcode("greaterThan", "B:II", v110, Op::ilt, reversed),
    opcode("greaterThan", "B:UU", v130, Op::ult, reversed),
    opcode("lessThanEqual", "B:FF", v110, Op::fge, reversed),
    opcode("lessThanEqual", "B:II", v110, Op::ige, reversed),
    opcode("lessThanEqual", "B:UU", v130, Op::uge, reversed),
    opcode("greaterThanEqual", "B:FF", v110, Op::fge, only_vectors),
    opcode("greaterThanEqual", "B:II", v110, Op::ige, only_vectors),
    opcode("greaterThanEqual", "B:UU", v130, Op::uge, only_vectors),
    opcode("equal", "B:FF", v110, Op::feq, only_vectors),
    opcode("equal", "B:II B:UU B:BB", v110, Op::ieq, only_vectors),
    opcode("notEqual", "B:FF", v110, Op::fne, only_vectors),
    opcode("notEqual", "B:II B:UU B:BB", v110, Op::ine, only_vectors),
    opcode("any", "b:B", v110, Op::bany, only_vectors),
    opcode("all", "b:B", v110, Op::ball, only_vectors),
    opcode("not", "B:B", v110, Op::inot, only_vectors),

    opcode("bitfieldExtract", "I:Iii", v400, Op::ibfe, precision_of_first),
    opcode("bitfieldExtract", "U:Uii", v400, Op::ubfe, precision_of_first),
    opcode("bitfieldInsert", "I:IIii U:UUii", v400, Op::bfi, precision_of_first_two),
    opcode("bitfieldReverse", "I:I U:U", v400, Op::bit_reverse, all_highp),
    opcode("bitCount", "I:I I:U", v400, Op::bit_count, computes_highp | returns_lowp),
    opcode("findLSB", "I:I I:U", v400, Op::find_lsb, computes_highp | returns_lowp),
    opcode("findMSB", "I:I", v400, Op::ifind_msb, computes_highp | returns_lowp),
    opcode("findMSB", "I:U", v400, Op::ufind_msb, computes_highp | returns_lowp),
    {"uaddCarry", "U:UU&U", v400, add_with_carry, all_highp | never_folds},
    {"usubBorrow", "U:UU&U", v400, subtract_with_borrow, all_highp | never_folds},
    {"umulExtended", "v:UU&U&U", v400, multiply_extended, all_highp | never_folds, Op::umul_high},
    {"imulExtended", "v:II&I&I", v400, multiply_extended, all_highp | never_folds, Op::imul_high},

    {"dFdx", "F:F", derivatives, derivative, only_fragment, Op::ddx},
    {"dFdy", "F:F", derivatives, derivative, only_fragment, Op::ddy},
    {"fwidth", "F:F", derivatives, filter_width, only_fragment},

    // GLSL 4.40 settled on zero for these, as nearly every driver had.
    {"noise1", "f:F", {never, 110}, zero_result, never_folds},
    {"noise2", "f2:F", {never, 110}, zero_result, never_folds},
    {"noise3", "f3:F", {never, 110}, zero_result, never_folds},
    {"noise4", "f4:F", {never, 110}, zero_result, never_folds},
};

constexpr auto sorted = sort_overloads<rows>();

} // namespace
} // namespace math

constinit const OverloadFamily math_family = {math::sorted};

} // namespace tepui::glsl
