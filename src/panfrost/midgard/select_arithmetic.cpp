// Arithmetic, with its modifiers and conditions. A boolean is all ones or zero.
#include "panfrost/midgard/selector.hpp"

#include "util/bits.hpp"

#include <numbers>

namespace tepui::mali::compiler {
namespace {

using nir::Id;
using nir::Op;
using nir::Value;

struct Native {
    Op op;
    AluOp is;
    bool swaps = false;
};

// clang-format off
constexpr Native natives[] = {
    {Op::fadd, AluOp::fadd}, {Op::fmul, AluOp::fmul}, {Op::fmin, AluOp::fmin}, {Op::fmax, AluOp::fmax},
    {Op::ffloor, AluOp::ffloor}, {Op::fceil, AluOp::fceil}, {Op::ftrunc, AluOp::ftrunc},
    {Op::fround_even, AluOp::froundeven}, {Op::frcp, AluOp::frcp}, {Op::frsq, AluOp::frsqrt},
    {Op::fsqrt, AluOp::fsqrt}, {Op::fexp2, AluOp::fexp2}, {Op::flog2, AluOp::flog2},
    {Op::f2i, AluOp::f2i_rtz}, {Op::f2u, AluOp::f2u_rtz}, {Op::i2f, AluOp::i2f_rte}, {Op::u2f, AluOp::u2f_rte},
    {Op::iadd, AluOp::iadd}, {Op::isub, AluOp::isub}, {Op::imul, AluOp::imul}, {Op::imin, AluOp::imin},
    {Op::imax, AluOp::imax}, {Op::umin, AluOp::umin}, {Op::umax, AluOp::umax}, {Op::iand, AluOp::iand},
    {Op::ior, AluOp::ior}, {Op::ixor, AluOp::ixor}, {Op::ishl, AluOp::ishl}, {Op::ishr, AluOp::iasr},
    {Op::ushr, AluOp::ilsr}, {Op::bit_count, AluOp::ipopcnt},
    {Op::flt, AluOp::flt}, {Op::fge, AluOp::fle, true}, {Op::feq, AluOp::feq}, {Op::fne, AluOp::fne},
    {Op::ilt, AluOp::ilt}, {Op::ige, AluOp::ile, true}, {Op::ult, AluOp::ult}, {Op::uge, AluOp::ule, true},
    {Op::ieq, AluOp::ieq}, {Op::ine, AluOp::ine},
};
// clang-format on

constexpr auto native_of = [] {
    std::array<Native, nir::op_count> table{};
    for (const Native& native : natives)
        table[static_cast<unsigned>(native.op)] = native;
    return table;
}();

// A comparison that its user can make for itself.
struct Comparison {
    AluOp op;
    Value a, b;
};

std::optional<Comparison> comparison_of(const nir::Function& function, Value condition,
                                        bool with_logic = false) {
    const nir::Instr& instr = function.def(condition);
    const bool is_logic = with_logic && (instr.op == Op::iand || instr.op == Op::ior);
    if (!is_logic && (instr.op < Op::flt || instr.op > Op::ine))
        return {};
    const Native& native = native_of[static_cast<unsigned>(instr.op)];
    return Comparison{native.is, instr.src[native.swaps].through(condition),
                      instr.src[!native.swaps].through(condition)};
}

} // namespace

void Selector::set_source(Instr& instr, unsigned index, Value value, bool is_float) const {
    uint8_t modifiers = 0;
    for (Op op; is_float && ((op = f_.def(value).op) == Op::fneg || op == Op::fabs);) {
        if (!(modifiers & modifier::abs))
            modifiers ^= op == Op::fneg ? modifier::negate : modifier::abs;
        value = f_.def(value).src[0].through(value);
    }
    instr.sources[index] = together(value);
    instr.source_modifiers[index] = modifiers;
}

void Selector::set_sources(Instr& instr, unsigned first, AluOp op, Value a, Value b) const {
    set_source(instr, first + !info(op).reads(0), a, info(op).reads_floats());
    if (b)
        set_source(instr, first + 1, b, info(op).reads_floats());
}

// A comparison with other uses is not repeated, since that would keep its sources live.
void Selector::set_test(Instr& instr, Value condition) const {
    const auto comparison = comparison_of(f_, condition, true);
    const bool repeats =
        comparison && results_[condition.id()].uses == 1 && together(condition)[0].is_temporary();
    instr.test = repeats ? comparison->op : AluOp::imov;
    set_sources(instr, Instr::test_a, instr.test, repeats ? comparison->a : condition,
                repeats ? comparison->b : Value());
}

void Selector::lane_by_lane(AluOp op, const Cells& dest, Instr sources) {
    sources.op = op;
    for (const unsigned lane : EachLane(lanes_of(dest))) {
        Instr one = sources;
        one.dest = keep_lanes(dest, 1U << lane);
        one.sources[0] = keep_lanes(sources.sources[0], 1U << lane);
        add(one);
    }
}

void Selector::operation(AluOp op, const Cells& dest, Value a, Value b) {
    Instr instr{.dest = dest, .op = op};
    set_sources(instr, 0, op, a, b);
    if (is_table(op))
        lane_by_lane(op, dest, instr);
    else
        add(instr);
}

void Selector::with_constant(AluOp op, const Cells& dest, Value a, uint32_t bits, bool constant_first) {
    Instr instr{.dest = dest, .op = op};
    set_source(instr, constant_first, a, info(op).reads_floats());
    instr.sources[!constant_first] = splat(constant(bits), low_bits(a.components()));
    add(instr);
}

bool Selector::fold_clamp(Id id, Value value, uint8_t clamp) {
    const std::span<Instr> producers = sole_producers(value);
    if (producers.empty())
        return false;
    const uint32_t cells = together(value)[0].index() / 4;
    const auto writes_value = [&](const Instr& instr) { return first_of(instr.dest).index() / 4 == cells; };
    for (const Instr& instr : producers) {
        if (writes_value(instr) &&
            (!instr.is_alu() || instr.form != Instr::plain || info(instr.op).result != 'f'))
            return false;
    }
    for (Instr& instr : producers)
        instr.clamp = writes_value(instr) ? clamp : instr.clamp;
    results_[id].scattered = results_[id].together = together(value);
    return true;
}

// The opcodes for all lanes and for any lie 8 and 16 after those for each.
void Selector::reduce(Id id) {
    const Value value = f_[id].src[0];
    const auto comparison = results_[value.id()].uses == 1 ? comparison_of(f_, value) : std::nullopt;
    Instr instr{.dest = define(id), .op = comparison ? comparison->op : AluOp::ine};
    set_sources(instr, 0, instr.op, comparison ? comparison->a : value, comparison ? comparison->b : Value());
    if (!comparison)
        instr.sources[1] = splat(constant(0));
    for (unsigned lane = value.components(); lane < 4; ++lane) {
        instr.sources[0][lane] = instr.sources[0][0];
        instr.sources[1][lane] = instr.sources[1][0];
    }
    instr.op = AluOp(static_cast<uint8_t>(instr.op) + (f_[id].op == Op::ball ? 8 : 16));
    add(instr);
}

// Lanes that have the same sources share one result. Returns those that have to be computed.
Cells Selector::define_distinct_lanes(Id id) {
    Cells dest = define(id);
    Result& result = results_[id];
    // Lanes differ if those of the first source do, and most often they all do.
    const Cells first = scattered(f_[id].src[0]);
    if (first[0] != first[1] && (!first[2] || (first[2] != first[0] && first[2] != first[1])) &&
        (!first[3] || (first[3] != first[0] && first[3] != first[1] && first[3] != first[2])))
        return dest;
    for (unsigned lane = 1; lane < f_[id].shape.components && !has_trait(f_[id].op, nir::op_horizontal);
         ++lane) {
        for (unsigned twin = 0; twin < lane && dest[lane]; ++twin) {
            const auto is_same = [&](Value source) {
                return scattered(source)[lane] == scattered(source)[twin];
            };
            if (std::ranges::all_of(f_.sources(f_[id]), is_same)) {
                result.scattered[lane] = result.together[lane] = dest[twin];
                dest[lane] = {};
            }
        }
    }
    return dest;
}

void Selector::arithmetic(Id id) {
    const nir::Instr& instr = f_[id];
    Value a = instr.src[0], b = instr.src[1];
    if (nir::has_trait(instr.op, nir::op_commutes) && f_.is_constant(a))
        std::swap(a, b);
    if (instr.op == Op::fsat && fold_clamp(id, a, modifier::clamp_unit))
        return;
    if (instr.op == Op::fmax && f_.is_constant(b) && f_.uniform_constant(b) == 0 &&
        fold_clamp(id, a, modifier::clamp_positive))
        return;
    if (instr.op == Op::ball || instr.op == Op::bany)
        return reduce(id);

    const Cells dest = define_distinct_lanes(id);
    if (const Native& native = native_of[static_cast<unsigned>(instr.op)]; native.op != Op::nop)
        return native.swaps ? operation(native.is, dest, b, a) : operation(native.is, dest, a, b);
    switch (instr.op) {
    case Op::fneg:
    case Op::fabs: return operation(AluOp::fmov, dest, f_.value(id));
    case Op::fsat:
        operation(AluOp::fmov, dest, a);
        program_.blocks.back().instrs.back().clamp = modifier::clamp_unit;
        return;
    case Op::fdot: return operation(a.components() == 3 ? AluOp::fdot3 : AluOp::fdot4, dest, a, b);
    case Op::fsin:
    case Op::fcos: {
        const Cells turns = fresh(lanes_of(dest));
        with_constant(AluOp::fmul, turns, a, std::bit_cast<uint32_t>(std::numbers::inv_pi_v<float>));
        return lane_by_lane(instr.op == Op::fsin ? AluOp::fsinpi : AluOp::fcospi, dest, {.sources = {turns}});
    }
    case Op::ineg: return with_constant(AluOp::isub, dest, a, 0, true);
    case Op::iabs: return with_constant(AluOp::iabsdiff, dest, a, 0);
    case Op::inot: return with_constant(AluOp::inor, dest, a, 0);
    case Op::b2i: return with_constant(AluOp::iand, dest, a, 1);
    case Op::b2f: return with_constant(AluOp::iand, dest, a, std::bit_cast<uint32_t>(1.0F));
    case Op::ufind_msb: {
        const Cells zeros = fresh(lanes_of(dest));
        operation(AluOp::iclz, zeros, a);
        return add(
            {.dest = dest, .sources = {splat(constant(31), lanes_of(dest)), zeros}, .op = AluOp::isub});
    }
    case Op::pack_half_2x16:
    case Op::unpack_half_2x16:
        return add({.form = instr.op == Op::pack_half_2x16 ? Instr::pack_halves : Instr::unpack_halves,
                    .dest = dest,
                    .sources = {{{}, together(a)}},
                    .op = AluOp::fmov});
    case Op::bcsel: {
        Instr select{.form = Instr::select,
                     .dest = dest,
                     .sources = {together(b), together(instr.src[2])},
                     .op = AluOp::icsel};
        set_test(select, a);
        return add(select);
    }
    default: throw Refusal("there is no instruction for " + std::string(nir::name(instr.op)));
    }
}

} // namespace tepui::mali::compiler
