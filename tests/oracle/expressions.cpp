// Operations are patterns of text. Random numbers are drawn in separate statements, never as two arguments of
// one call, so that a seed gives the same program with every compiler.
#include "expressions.hpp"

#include "util/text.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tepui::oracle {
namespace {

constexpr double operand_bound = 512;

// In a pattern, $a, $b and $c are operands of the result's type, $s is a scalar of its kind, and $i, $u and
// $p are int, uint and bool operands of its width; $v and $w are vec3s. $T is the type's name and $1 the
// suffix of its literals. A letter that comes twice is the same text twice, which gives the rules their
// matches.
struct RealPattern {
    const char* text;
    unsigned degree; // The result is at most terms * (largest operand) ^ degree.
    unsigned terms;
};

constexpr RealPattern real_patterns[] = {
    {"($a + $b)", 1, 2},
    {"($a - $b)", 1, 2},
    {"($a * $b)", 2, 1},
    {"($a * $s)", 2, 1},
    {"($a * $b + $c)", 2, 2},
    {"(-$a)", 1, 1},
    {"abs($a)", 1, 1},
    {"sign($a)", 0, 1},
    {"min($a, $b)", 1, 1},
    {"max($a, $s)", 1, 1},
    {"clamp($a, 0.0, 1.0)", 0, 1},
    {"step($a, $b)", 0, 1},
    {"floor($a * 0.25)", 1, 1},
    {"ceil($a * 0.5)", 1, 1},
    {"trunc($a * 0.125)", 1, 1},
    {"roundEven($a * 0.5)", 1, 1},
    {"(fract($a * 0.25) * 4.0)", 0, 4},
    {"mix($a, $b, $p)", 1, 1},
    {"(mix($a, $b, 0.5) * 2.0)", 1, 2},
    {"mix($a, $b, $T($p))", 1, 1},
    {"$T(dot($v, $w))", 2, 3},
    {"$T(cross($v, $w).y)", 2, 2},
    {"$T((mat3($v, $w, vec3(1.0)) * $w).z)", 2, 3},
    {"($a * $b + $a * $c)", 2, 2},
    {"($a - ($a - $b))", 1, 3},
    {"max(-$a, $a)", 1, 1},
};

constexpr const char* integer_patterns[] = {
    "($a + $b)",
    "($a - $b)",
    "($a * $b)",
    "($a + $s)",
    "($s * $a)",
    "($a & $b)",
    "($a | $b)",
    "($a ^ $b)",
    "(~$a)",
    "(-$a)",
    "($a << ($u & 31u))",
    "($a >> ($i & 31))",
    "($a >> 3)",
    "($a << 2)",
    "(($a << 8) >> 8)",
    "($a / (($b & 15$1) + 1$1))",
    "($a / 4$1)",
    "($a / 7$1)",
    "(($a & 65535$1) % (($b & 15$1) + 1$1))",
    "(($a & 2147483647$1) % 8$1)",
    "min($a, $b)",
    "max($a, $s)",
    "clamp($a, min($b, $c), max($b, $c))",
    "mix($a, $b, $p)",
    "$T(abs($i >> 1))",
    "$T(sign($i))",
    // These three return lowp; adding ME keeps the arithmetic around them highp.
    "($T(bitCount($u)) + $T(ME))",
    "($T(findLSB($i)) + $T(ME))",
    "($T(findMSB($a)) + $T(ME))",
    "bitfieldReverse($a)",
    "bitfieldExtract($a, int($s & 15$1), 9)",
    "bitfieldInsert($a, $b, 5, int($s & 15$1))",
    "($a + $b - $a)",
    "($a & ($a | $b))",
    "($a * $b + $a * $c)",
    "($a ^ $b ^ $a)",
};

constexpr const char* scalar_boolean_patterns[] = {
    "(!$a)",
    "($a && $b)",
    "($a || $b)",
    "($a ^^ $b)",
    "($a == $b)",
    "($v == $w)",
    "any(lessThan($v, $w))",
    "all(greaterThanEqual($v, $w))",
    "($a || ($b && !$a))",
    "(($i & 1) == 0)",
    "(($u & 7u) < 3u)",
};

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
}

} // namespace

std::string Type::name() const {
    constexpr const char* scalars[] = {"float", "int", "uint", "bool"};
    constexpr const char* vectors[] = {"vec", "ivec", "uvec", "bvec"};
    return width == 1 ? scalars[size_t(kind)] : fmt::format("{}{}", vectors[size_t(kind)], width);
}

Type Expressions::any_type() {
    const auto kind = Kind(dice_.below(7) / 2);
    return {kind, dice_.one_in(2) ? 1 : dice_.between(2, 4)};
}

std::string Expressions::value(Type type, unsigned depth) {
    return bounded(type, depth, stored_float_bound).text;
}

Expressions::Term Expressions::bounded(Type type, unsigned depth, double limit) {
    Term result = term(type, depth);
    if (result.bound <= limit)
        return result;
    if (dice_.one_in(2))
        return {fmt::format("clamp({0}, -{1}.0, {1}.0)", result.text, stored_float_bound),
                stored_float_bound};
    return {fmt::format("{}(({}({}) & 63) - 32)", type.name(), Type{Kind::signed_int, type.width}.name(),
                        result.text),
            32};
}

std::string Expressions::index(unsigned count, unsigned depth) {
    for (const auto& place : std::views::reverse(scope)) {
        if (place.counts_to != 0 && place.counts_to <= count && !dice_.one_in(3))
            return dice_.one_in(3) ? fmt::format("{} - {}", count - 1, place.text) : place.text;
    }
    if (depth == 0 || dice_.one_in(2))
        return std::to_string(dice_.below(count));
    if (dice_.one_in(3))
        return fmt::format("clamp({}, 0, {})", term({Kind::signed_int}, depth - 1).text, count - 1);
    return fmt::format("int({} % {}u)", term({Kind::unsigned_int}, depth - 1).text, count);
}

std::string Expressions::element(const Place& place, unsigned depth) {
    std::string text = place.text;
    for (const unsigned length : place.lengths)
        text.replace(text.find("{}"), 2, index(length, depth));
    return text;
}

// Recent declarations are the likeliest.
const Place& Expressions::any_place() {
    const size_t reach = dice_.one_in(2) ? std::min<size_t>(scope.size(), 6) : scope.size();
    return scope[scope.size() - 1 - dice_.below(reach)];
}

std::string Expressions::swizzle(unsigned from, unsigned width, bool distinct) {
    std::string left = std::string("xyzw").substr(0, from);
    std::string chosen = ".";
    for (unsigned i = 0; i < width; i++) {
        const unsigned at = dice_.below(left.size());
        chosen += left[at];
        left.erase(at, distinct ? 1 : 0);
    }
    return chosen;
}

Expressions::Term Expressions::term(Type type, unsigned depth) {
    if (depth == 0 || dice_.one_in(5))
        return dice_.one_in(5) ? literal(type) : read(type, depth);
    switch (dice_.below(10)) {
    case 0: return convert(type, depth - 1);
    case 1: return assemble(type, depth - 1);
    default: break;
    }
    if (type.kind == Kind::real)
        return real(type, depth - 1);
    return type.kind == Kind::boolean ? boolean(type, depth - 1) : integer(type, depth - 1);
}

Expressions::Term Expressions::literal(Type type) {
    std::string parts;
    const unsigned count = dice_.one_in(2) ? 1 : type.width;
    for (unsigned i = 0; i < count; i++) {
        parts += i == 0 ? "" : ", ";
        if (type.kind == Kind::boolean) {
            parts += dice_.pick({"true", "false"});
        } else if (type.kind == Kind::real) {
            parts += dice_.pick({"0.0", "1.0", "(-1.0)", "2.0", "3.0", "(-5.0)", "8.0"});
        } else {
            parts += dice_.pick(
                {"0", "1", "2", "3", "4", "8", "13", "31", "255", "0xffffffff", "0x7fffffff", "0x80000000"});
            parts += type.kind == Kind::unsigned_int ? "u" : "";
        }
    }
    return {type.width == 1 ? parts : fmt::format("{}({})", type.name(), parts), 8};
}

Expressions::Term Expressions::read(Type type, unsigned depth) {
    const Place* place = &any_place();
    while (place->type.kind != type.kind)
        place = &any_place();
    std::string text = element(*place, std::min(depth, 1U));
    if (place->type.width == 1 && type.width > 1)
        text = fmt::format("{}({})", type.name(), text);
    else if (place->type.width > 1 && type.width == 1 && dice_.one_in(4))
        text += "[" + index(place->type.width, std::min(depth, 1U)) + "]";
    else if (place->type.width != type.width || (type.width > 1 && dice_.one_in(3)))
        text += swizzle(place->type.width, type.width, false);
    return {text, stored_float_bound};
}

Expressions::Term Expressions::convert(Type type, unsigned depth) {
    const Type from = {Kind(dice_.below(4)), type.width};
    Term source = term(from, depth);
    if (type.kind == Kind::real && from.kind == Kind::signed_int)
        source = {fmt::format("{} >> 26", source.text), 32};
    else if (type.kind == Kind::real && from.kind == Kind::unsigned_int)
        source = {fmt::format("{} & 31u", source.text), 32};
    else if (type.kind == Kind::unsigned_int && from.kind == Kind::real)
        source.text = fmt::format("abs({})", source.text);
    return {fmt::format("{}({})", type.name(), source.text),
            type.kind == Kind::real ? std::max(source.bound, 1.0) : 0};
}

// A selection, or a vector from two parts.
Expressions::Term Expressions::assemble(Type type, unsigned depth) {
    const bool selects = type.width == 1 || dice_.one_in(2);
    const unsigned split = selects ? type.width : dice_.between(1, type.width - 1);
    const Term first = term({type.kind, split}, depth);
    const Term second = term({type.kind, selects ? split : type.width - split}, depth);
    return {selects
                ? fmt::format("({} ? {} : {})", term({Kind::boolean}, depth).text, first.text, second.text)
                : fmt::format("{}({}, {})", type.name(), first.text, second.text),
            std::max(first.bound, second.bound)};
}

// The bound is that of the largest operand.
Expressions::Term Expressions::fill(std::string_view pattern, Type type, unsigned depth) {
    const std::pair<const char*, Type> operands[] = {
        {"$a", type},
        {"$b", type},
        {"$c", type},
        {"$s", {type.kind}},
        {"$i", {Kind::signed_int, type.width}},
        {"$u", {Kind::unsigned_int, type.width}},
        {"$p", {Kind::boolean, type.width}},
        {"$v", {Kind::real, 3}},
        {"$w", {Kind::real, 3}},
    };
    Term result = {std::string(pattern), 1};
    replace_all(result.text, "$T", type.name());
    replace_all(result.text, "$1", type.kind == Kind::unsigned_int ? "u" : "");
    for (const auto& [mark, operand_type] : operands) {
        if (pattern.find(mark) == std::string_view::npos)
            continue;
        const Term operand = bounded(operand_type, depth, operand_bound);
        replace_all(result.text, mark, operand.text);
        result.bound = std::max(result.bound, operand.bound);
    }
    return result;
}

Expressions::Term Expressions::real(Type type, unsigned depth) {
    const RealPattern& pattern = real_patterns[dice_.below(std::size(real_patterns))];
    const Term filled = fill(pattern.text, type, depth);
    return {filled.text, pattern.terms * std::pow(filled.bound, pattern.degree)};
}

Expressions::Term Expressions::integer(Type type, unsigned depth) {
    return {fill(integer_patterns[dice_.below(std::size(integer_patterns))], type, depth).text};
}

Expressions::Term Expressions::boolean(Type type, unsigned depth) {
    if (dice_.one_in(3)) {
        const char* pattern =
            type.width == 1 ? scalar_boolean_patterns[dice_.below(std::size(scalar_boolean_patterns))]
                            : dice_.pick({"not($a)", "equal($a, $b)", "notEqual($a, $b)", "mix($a, $b, $c)"});
        return {fill(pattern, type, depth).text};
    }
    const Type compared = {Kind(dice_.below(3)), type.width};
    const char* pattern =
        type.width == 1
            ? dice_.pick({"($a < $b)", "($a <= $b)", "($a > $b)", "($a >= $b)", "($a == $b)", "($a != $b)"})
            : dice_.pick({"lessThan($a, $b)", "lessThanEqual($a, $b)", "greaterThan($a, $b)",
                          "greaterThanEqual($a, $b)", "equal($a, $b)", "notEqual($a, $b)"});
    return {fill(pattern, compared, depth).text};
}

} // namespace tepui::oracle
