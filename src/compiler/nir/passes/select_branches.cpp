// A branch whose arms are short, and safe to run whatever the condition, becomes straight code: its phis
// become selections, and its discards take on its condition. Inner branches are judged first.
#include "compiler/nir/analysis/uniform_expressions.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

namespace tepui::nir {
namespace {

constexpr uint32_t divergent_branch_budget = 10;
constexpr uint32_t uniform_branch_budget = 4; // such a branch runs only one arm
constexpr uint32_t not_speculable = divergent_branch_budget + 1;

uint32_t speculation_cost(const Instr& instr) {
    switch (instr.op) {
    case Op::vec:
    case Op::phi:
    case Op::fneg:
    case Op::fabs:
    case Op::fsat:
    case Op::load_system_value: return 0;
    case Op::discard: return 1;
    // An offset may be in bounds only under the condition.
    case Op::load_input:
    case Op::load_uniform: return instr.src[0] ? not_speculable : 1;
    case Op::idiv:
    case Op::udiv:
    case Op::irem:
    case Op::umod: return not_speculable;
    case Op::fdiv:
    case Op::fmod:
    case Op::fpow: return 3;
    default: return !is_alu(instr.op) ? not_speculable : instr.op >= Op::frcp && instr.op <= Op::fcos ? 2 : 1;
    }
}

// By if_begin; empty if there is none.
std::vector<bool> find_short_branches(const Function& function) {
    const UniformExpressions uniforms(function);
    std::vector<bool> is_short;
    std::vector<uint32_t> costs = {0}; // of each open branch
    for (Id id = 1; id < function.size(); ++id) {
        const Instr& instr = function[id];
        if (instr.op == Op::if_begin) {
            costs.push_back(0);
        } else if (instr.op == Op::if_end) {
            const uint32_t cost = costs.back();
            costs.pop_back();
            const bool uniform = uniforms.is_uniform(function[instr.flow.link].src[0]);
            const bool fits = cost <= (uniform ? uniform_branch_budget : divergent_branch_budget);
            costs.back() += fits ? cost + function.after_phis(id) - id - 1 : not_speculable;
            if (fits) {
                is_short.resize(function.size());
                is_short[instr.flow.link] = true;
            }
        } else if (instr.op != Op::if_else) {
            costs.back() += speculation_cost(instr);
        }
    }
    return is_short;
}

class BranchSelector : public Replay {
public:
    BranchSelector(Builder& builder, const Function& function, const std::vector<bool>& is_short)
        : Replay(builder, function), is_short_(is_short) {}

private:
    Value instr(Id id) override {
        if (source[id].op != Op::discard || !guard_)
            return copy(id);
        b.discard(b.iand(guard_, map(source[id].src[0])));
        return {};
    }

    void branch(Id if_begin) override {
        if (!is_short_[if_begin])
            return Replay::branch(if_begin);
        const Id if_else = source[if_begin].flow.link;
        const Id if_end = source.end_of(if_begin);
        const Value condition = map(source[if_begin].src[0]);
        arm(if_begin + 1, if_else, condition);
        arm(if_else + 1, if_end, b.inot(condition));

        // A selection is exact if its condition is, so that no rule turns it into fmin or fmax.
        b.flags = b.def(condition).flags & flag_exact;
        const Id phis_end = source.after_phis(if_end);
        for (Id phi = if_end + 1; phi < phis_end; ++phi) {
            const Value if_true = map(source.sources(source[phi])[0]);
            bind(phi, b.bcsel(condition, if_true, map(source.sources(source[phi])[1])));
        }
    }

    void arm(Id first, Id last, Value taken) {
        b.flags = 0;
        const Value outer = std::exchange(guard_, guard_ ? b.iand(guard_, taken) : taken);
        range(first, last);
        guard_ = outer;
    }

    const std::vector<bool>& is_short_;
    Value guard_; // under which the code being replayed ran before; none outside short branches
};

} // namespace

bool select_branches(PassContext& pass) {
    if (!pass.contents.has(Op::if_begin))
        return false;
    const std::vector<bool> is_short = find_short_branches(pass.shader.main());
    if (is_short.empty())
        return false;
    rewrite<BranchSelector>(pass.shader, pass.shader.main(), is_short);
    return true;
}

} // namespace tepui::nir
