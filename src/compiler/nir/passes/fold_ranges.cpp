// Removes operations that the ranges of their sources make needless: clamps that never bite, rounding of
// whole numbers, signs that are known, comparisons that are settled. Only the sign of a zero can change, so
// exact floating-point operations are left alone.
#include "compiler/nir/analysis/ranges.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

// What an instruction comes to: at most one of these is set.
struct RangeFold {
    Value same_as{};
    std::optional<bool> answer{};
    Op cheaper = Op::nop;

    explicit operator bool() const { return same_as || answer || cheaper != Op::nop; }
};

RangeFold same_if(bool condition, Value value) {
    return {.same_as = condition ? value : Value()};
}

RangeFold fold_float(const Instr& instr, FloatRange a, FloatRange b) {
    switch (instr.op) {
    case Op::fabs: return same_if(a.low >= 0, instr.src[0]);
    case Op::fsat: return same_if(a.low >= 0 && a.high <= 1 && !a.maybe_nan, instr.src[0]);
    case Op::ffloor:
    case Op::fceil:
    case Op::ftrunc:
    case Op::fround_even: return same_if(a.integral, instr.src[0]);
    case Op::fmin:
    case Op::fmax: {
        const bool greater = instr.op == Op::fmax;
        if (!a.maybe_nan && (greater ? a.low >= b.high : a.high <= b.low))
            return {instr.src[0]};
        return same_if(!b.maybe_nan && (greater ? b.low >= a.high : b.high <= a.low), instr.src[1]);
    }
    default: return {.answer = decide(instr.op, a, b)};
    }
}

RangeFold fold_int(const Function& function, const Instr& instr, IntRange a, IntRange b) {
    const bool natural = a.low >= 0 && b.low >= 0;
    switch (instr.op) {
    case Op::iabs: return same_if(a.low >= 0, instr.src[0]);
    case Op::idiv: return {.cheaper = natural && b.low > 0 ? Op::udiv : Op::nop};
    case Op::irem: return {.cheaper = natural && b.low > 0 ? Op::umod : Op::nop};
    case Op::umod: return same_if(natural && a.high < b.low, instr.src[0]);
    case Op::iand: {
        const uint32_t mask = function.uniform_constant(instr.src[1]).value_or(0);
        return same_if(natural && std::has_single_bit(mask + 1) && a.high <= static_cast<int32_t>(mask),
                       instr.src[0]);
    }
    case Op::umin:
    case Op::umax:
        if (!natural)
            return {};
        [[fallthrough]];
    case Op::imin:
    case Op::imax: {
        const bool greater = instr.op == Op::imax || instr.op == Op::umax;
        return a.low >= b.high ? RangeFold{instr.src[!greater]}
                               : same_if(a.high <= b.low, instr.src[greater]);
    }
    default: return {.answer = decide(instr.op, a, b)};
    }
}

RangeFold fold_by_range(const Function& function, const Ranges& ranges, const Instr& instr) {
    if (!is_alu(instr.op) || function.shape(instr.src[0]).bits != 32)
        return {};
    if (info(instr.op).sources[0] != 'f')
        return fold_int(function, instr, ranges.as_int(instr.src[0]), ranges.as_int(instr.src[1]));
    if (instr.exact())
        return {};
    return fold_float(instr, ranges.as_float(instr.src[0]), ranges.as_float(instr.src[1]));
}

class RangeFolder : public Replay {
public:
    RangeFolder(Builder& builder, const Function& function, const Ranges& ranges)
        : Replay(builder, function), ranges_(ranges) {}

private:
    Value instr(Id id) override {
        const RangeFold fold = fold_by_range(source, ranges_, source[id]);
        if (fold.same_as)
            return map(fold.same_as);
        if (fold.answer)
            return b.splat(b.imm_bool(*fold.answer), source[id].shape.components);
        Instr now = mapped(id);
        now.op = fold ? fold.cheaper : now.op;
        return b.emit(now);
    }

    const Ranges& ranges_;
};

} // namespace

bool fold_ranges(PassContext& pass) {
    if (!pass.contents.has(Op::fabs, Op::fsat, Op::ffloor, Op::fceil, Op::ftrunc, Op::fround_even, Op::fmin,
                           Op::fmax, Op::flt, Op::fge, Op::feq, Op::fne, Op::iabs, Op::idiv, Op::irem,
                           Op::umod, Op::iand, Op::imin, Op::imax, Op::umin, Op::umax, Op::ilt, Op::ige,
                           Op::ult, Op::uge, Op::ieq, Op::ine))
        return false;
    Function& function = pass.shader.main();
    const Ranges ranges(function);
    if (std::none_of(function.body.begin(), function.body.end(),
                     [&](const Instr& instr) { return bool(fold_by_range(function, ranges, instr)); }))
        return false;
    rewrite<RangeFolder>(pass.shader, function, ranges);
    return true;
}

} // namespace tepui::nir
