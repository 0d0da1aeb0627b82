#include "compiler/nir/analysis/ranges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::nir {
namespace {

constexpr float unbounded = std::numeric_limits<float>::infinity();

// A float that no rounding or flushing of `bound` can go below.
float round_down(double bound) {
    constexpr float tiny = std::numeric_limits<float>::min();
    constexpr float huge = std::numeric_limits<float>::max();
    if (std::abs(bound) < tiny)
        return bound >= 0 ? 0 : -tiny;
    if (std::abs(bound) > huge)
        return bound > 0 ? huge : -unbounded;
    const auto near = static_cast<float>(bound);
    return near > bound ? std::nextafter(near, -unbounded) : near;
}

FloatRange between(double low, double high, bool maybe_nan, bool integral = false) {
    return {round_down(low), -round_down(-high), maybe_nan, integral};
}

bool is_bounded(FloatRange a) {
    return a.low > -unbounded && a.high < unbounded;
}

FloatRange hull(FloatRange a, FloatRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.maybe_nan || b.maybe_nan,
            a.integral && b.integral};
}

IntRange hull(IntRange a, IntRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

FloatRange negated(FloatRange a) {
    return {-a.high, -a.low, a.maybe_nan, a.integral};
}

FloatRange magnitude(FloatRange a) {
    return {std::max({a.low, -a.high, 0.0F}), std::max(a.high, -a.low), a.maybe_nan, a.integral};
}

FloatRange sum(FloatRange a, FloatRange b) {
    const bool infinities_cancel =
        (a.high == unbounded && b.low == -unbounded) || (a.low == -unbounded && b.high == unbounded);
    if (infinities_cancel)
        return {.integral = a.integral && b.integral};
    return between(double{a.low} + b.low, double{a.high} + b.high, a.maybe_nan || b.maybe_nan,
                   a.integral && b.integral);
}

FloatRange product(FloatRange a, FloatRange b) {
    const bool integral = a.integral && b.integral;
    if (!is_bounded(a) || !is_bounded(b))
        return {a.low >= 0 && b.low >= 0 ? 0 : -unbounded, unbounded, true, integral};
    const auto [low, high] = std::minmax(
        {double{a.low} * b.low, double{a.low} * b.high, double{a.high} * b.low, double{a.high} * b.high});
    return between(low, high, a.maybe_nan || b.maybe_nan, integral);
}

// Where one side is NaN, the result is the other side.
FloatRange greater_of(FloatRange a, FloatRange b) {
    FloatRange result = hull(a, b);
    if (!a.maybe_nan)
        result.low = std::max(result.low, a.low);
    if (!b.maybe_nan)
        result.low = std::max(result.low, b.low);
    result.maybe_nan = a.maybe_nan && b.maybe_nan;
    return result;
}

// Anything, if the arithmetic can wrap.
IntRange unless_wrapped(int64_t low, int64_t high) {
    const IntRange all;
    if (low < all.low || high > all.high)
        return all;
    return {static_cast<int32_t>(low), static_cast<int32_t>(high)};
}

// For a result that, as an unsigned number, exceeds neither source.
IntRange at_most_either(IntRange a, IntRange b) {
    if (a.low < 0 && b.low < 0)
        return {};
    return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
}

template <class Range>
std::optional<bool> decide_less(Range a, Range b) {
    if (a.high < b.low)
        return true;
    return a.low >= b.high ? std::optional(false) : std::nullopt;
}

template <class Range>
std::optional<bool> decide_equal(Range a, Range b) {
    return a.high < b.low || b.high < a.low ? std::optional(false) : std::nullopt;
}

std::optional<bool> opposite(std::optional<bool> answer) {
    return answer ? std::optional(!*answer) : std::nullopt;
}

} // namespace

FloatRange FloatRange::of(uint32_t bits) {
    const uint32_t magnitude = bits & 0x7fffffff;
    // Told by their bits, since the host may trap on one and flush the other.
    if (magnitude > 0x7f800000 || (magnitude != 0 && magnitude < 0x00800000))
        return {};
    const auto value = std::bit_cast<float>(bits);
    return {value, value, false, std::trunc(value) == value};
}

// A loop's phi meets its back edge before that has a range, and so stays unbounded.
Ranges::Ranges(const Function& function)
    : function_(function), floats_(function.size()), ints_(function.size()) {
    for (Id id = 1; id < function.size(); ++id) {
        const Instr& instr = function[id];
        if (instr.shape.bits != 32)
            continue;
        if (instr.op == Op::vec || instr.op == Op::phi)
            join(id, function.sources(instr));
        else if (instr.op == Op::bcsel)
            join(id, function.sources(instr).subspan(1));
        else if (info(instr.op).result == 'f')
            floats_[id] = float_result(instr);
        else if (is_alu(instr.op))
            ints_[id] = int_result(instr);
    }
}

template <class Range>
Range Ranges::lookup(Value value, const std::vector<Range>& table) const {
    if (!function_.is_constant(value) || function_.shape(value).bits != 32)
        return table[value.id()];
    Range range = Range::of(function_.constant(value));
    for (unsigned i = 1; i < value.components(); ++i)
        range = hull(range, Range::of(function_.constant(value, i)));
    return range;
}

FloatRange Ranges::as_float(Value value) const {
    return lookup(value, floats_);
}

IntRange Ranges::as_int(Value value) const {
    return lookup(value, ints_);
}

void Ranges::join(Id id, std::span<const Value> values) {
    if (values.empty())
        return;
    FloatRange floats = as_float(values[0]);
    IntRange ints = as_int(values[0]);
    for (Value value : values.subspan(1)) {
        if (value) {
            floats = hull(floats, as_float(value));
            ints = hull(ints, as_int(value));
        }
    }
    floats_[id] = floats;
    ints_[id] = ints;
}

FloatRange Ranges::float_result(const Instr& instr) const {
    const FloatRange a = as_float(instr.src[0]);
    const FloatRange b = as_float(instr.src[1]);
    const bool square = instr.src[0] == instr.src[1];
    const auto multiplied = [&] { return square ? product(magnitude(a), magnitude(a)) : product(a, b); };

    switch (instr.op) {
    case Op::fneg: return negated(a);
    case Op::fabs: return magnitude(a);
    case Op::fadd: return sum(a, b);
    case Op::fsub: return sum(a, negated(b));
    case Op::fmul: return multiplied();
    case Op::ffma: return sum(multiplied(), as_float(instr.src[2]));
    case Op::fdot: return multiplied().low >= 0 ? FloatRange{.low = 0} : FloatRange{};
    case Op::fmax: return greater_of(a, b);
    case Op::fmin: return negated(greater_of(negated(a), negated(b)));
    case Op::fsat: return {0, 1, false, a.integral};
    case Op::fsign: return {a.low >= 0 ? 0.0F : -1.0F, 1, a.maybe_nan, true};
    case Op::ffloor:
    case Op::fceil:
    case Op::ftrunc:
    case Op::fround_even: return {std::floor(a.low), std::ceil(a.high), a.maybe_nan, true};
    case Op::ffract: return {0, 1, a.maybe_nan || !is_bounded(a)};
    case Op::fsin:
    case Op::fcos: return {-1, 1, a.maybe_nan || !is_bounded(a)};
    case Op::fexp2: return {0, unbounded, a.maybe_nan};
    case Op::fsqrt: return {0, unbounded, a.maybe_nan || a.low < 0};
    case Op::b2f: return {0, 1, false, true};
    case Op::unpack_unorm_2x16:
    case Op::unpack_unorm_4x8: return {0, 1, false};
    case Op::unpack_snorm_2x16:
    case Op::unpack_snorm_4x8: return {-1, 1, false};
    case Op::i2f:
    case Op::u2f: {
        const IntRange number = as_int(instr.src[0]);
        if (instr.op == Op::u2f && number.low < 0)
            return {0, 0x1p32F, false, true};
        return between(number.low, number.high, false, true);
    }
    default: return {};
    }
}

IntRange Ranges::int_result(const Instr& instr) const {
    const IntRange a = as_int(instr.src[0]);
    const IntRange b = as_int(instr.src[1]);
    const bool short_shift = b.low >= 0 && b.high < 32;

    switch (instr.op) {
    case Op::b2i: return {0, 1};
    case Op::isign: return {-1, 1};
    case Op::bit_count: return {0, 32};
    case Op::find_lsb:
    case Op::ifind_msb:
    case Op::ufind_msb: return {-1, 31};
    case Op::ineg: return unless_wrapped(-int64_t{a.high}, -int64_t{a.low});
    case Op::iabs: return unless_wrapped(0, std::max(int64_t{a.high}, -int64_t{a.low}));
    case Op::iadd: return unless_wrapped(int64_t{a.low} + b.low, int64_t{a.high} + b.high);
    case Op::isub: return unless_wrapped(int64_t{a.low} - b.high, int64_t{a.high} - b.low);
    case Op::imul: {
        const auto [low, high] = std::minmax({int64_t{a.low} * b.low, int64_t{a.low} * b.high,
                                              int64_t{a.high} * b.low, int64_t{a.high} * b.high});
        return unless_wrapped(low, high);
    }
    case Op::imin: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::imax: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::umax: return hull(a, b);
    case Op::umin:
    case Op::iand: return at_most_either(a, b);
    case Op::umod: return b.low > 0 ? IntRange{0, b.high - 1} : IntRange{};
    case Op::irem: return b.low > 0 ? IntRange{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : IntRange{};
    case Op::idiv:
    case Op::udiv: return a.low >= 0 && b.low > 0 ? IntRange{0, a.high / b.low} : IntRange{};
    case Op::ishl:
        return short_shift && a.low >= 0 ? unless_wrapped(a.low, int64_t{a.high} << b.high) : IntRange{};
    case Op::ishr:
        return short_shift ? IntRange{std::min(a.low >> b.low, 0), std::max(a.high >> b.low, 0)} : IntRange{};
    case Op::ushr:
        return short_shift ? unless_wrapped(0, (a.low >= 0 ? int64_t{a.high} : 0xffffffff) >> b.low)
                           : IntRange{};
    case Op::f2i:
    case Op::f2u: {
        const FloatRange real = as_float(instr.src[0]);
        if (real.maybe_nan || real.low < (instr.op == Op::f2u ? 0 : -0x1p30F) || real.high > 0x1p30F)
            return {};
        return {static_cast<int32_t>(real.low), static_cast<int32_t>(real.high)};
    }
    default: return {};
    }
}

std::optional<bool> decide(Op comparison, FloatRange a, FloatRange b) {
    // NaN makes the ordered comparisons false, so it spoils only an answer of true.
    const auto ordered = [&](std::optional<bool> answer) {
        return answer == true && (a.maybe_nan || b.maybe_nan) ? std::nullopt : answer;
    };
    switch (comparison) {
    case Op::flt: return ordered(decide_less(a, b));
    case Op::fge: return ordered(opposite(decide_less(a, b)));
    case Op::feq: return decide_equal(a, b);
    case Op::fne: return opposite(decide_equal(a, b));
    default: return std::nullopt;
    }
}

std::optional<bool> decide(Op comparison, IntRange a, IntRange b) {
    const bool natural = a.low >= 0 && b.low >= 0;
    switch (comparison) {
    case Op::ilt: return decide_less(a, b);
    case Op::ige: return opposite(decide_less(a, b));
    case Op::ult: return natural ? decide_less(a, b) : std::nullopt;
    case Op::uge: return natural ? opposite(decide_less(a, b)) : std::nullopt;
    case Op::ieq: return decide_equal(a, b);
    case Op::ine: return opposite(decide_equal(a, b));
    default: return std::nullopt;
    }
}

} // namespace tepui::nir
