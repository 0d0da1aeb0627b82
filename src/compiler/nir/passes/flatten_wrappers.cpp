// A wrapper is a loop that never repeats: do-while(false), a switch, an inlined body with early returns, or
// an unrolled loop with other exits. It becomes plain branches. What follows a branch that always breaks goes
// into that branch's other arm; what follows one that may break is guarded by a flag. The phis after the
// wrapper take their values where the breaks were.
#include "compiler/nir/analysis/loops.hpp"
#include "compiler/nir/analysis/regions.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

namespace tepui::nir {
namespace {

// Each break may add a level of nesting. Past this depth, the wrapper is the better form.
constexpr uint32_t max_flattened_depth = 72;

struct WrapperPlan {
    std::vector<bool> flatten;     // by loop_begin
    std::vector<bool> holds_break; // by if_begin: of the loop that it is in
    bool any = false;
};

WrapperPlan plan_wrappers(const Function& function) {
    struct Construct {
        Id begin = 0;
        uint32_t breaks = 0;
        uint32_t inner_depth = 0;
    };
    WrapperPlan plan{std::vector<bool>(function.size()), std::vector<bool>(function.size())};
    std::vector<Construct> open(1);
    for (Id id = 1; id < function.size(); ++id) {
        const Op op = function[id].op;
        if (op == Op::if_begin || op == Op::loop_begin)
            open.push_back({id});
        open.back().breaks += op == Op::jump_break;
        if (op != Op::if_end && op != Op::loop_end)
            continue;

        const Construct done = open.back();
        open.pop_back();
        uint32_t depth = done.inner_depth + 1;
        if (op == Op::if_end) {
            plan.holds_break[done.begin] = done.breaks > 0;
            open.back().breaks += done.breaks;
        } else if (is_wrapper(function, done.begin) && function[done.begin].flow.unroll != Unroll::never &&
                   function[id - 1].op == Op::jump_break &&
                   open.size() + depth + done.breaks <= max_flattened_depth) {
            plan.flatten[done.begin] = plan.any = true;
            depth += done.breaks - 2;
        }
        open.back().inner_depth = std::max(open.back().inner_depth, depth);
    }
    return plan;
}

class WrapperFlattener : public Replay {
public:
    WrapperFlattener(Builder& builder, const Function& function, const WrapperPlan& plan)
        : Replay(builder, function), plan_(plan) {}

private:
    struct Wrapper {
        Id end;
        Local running; // false once a break has been taken
    };

    void loop(Id loop_begin) override {
        if (!plan_.flatten[loop_begin])
            return Replay::loop(loop_begin);
        const Wrapper wrapper{source.end_of(loop_begin), b.local({1, 1})};
        b.set(wrapper.running, b.imm_bool(true));
        leave(loop_begin, 0);
        arrive(loop_begin);
        unsigned open = 0;
        lay_out(wrapper, source.after_phis(loop_begin), wrapper.end, open);
        b.release(wrapper.running);
        close(open);
        arrive(wrapper.end);
    }

    // Returns whether control can reach `last`. The code there lies within `open` more branches.
    bool lay_out(const Wrapper& wrapper, Id first, Id last, unsigned& open) {
        for (Id id = first; id < last; id = next_sibling(source, id)) {
            if (source[id].op != Op::jump_break && !plan_.holds_break[id])
                continue;
            range(first, id);
            if (!b.reachable())
                return false;
            if (source[id].op == Op::jump_break) {
                leave(wrapper.end, source[id].flow.edge);
                b.set(wrapper.running, b.imm_bool(false));
                return false;
            }
            if (!breaking_branch(wrapper, id, open))
                return false;
            first = next_sibling(source, id);
        }
        range(first, last);
        return true;
    }

    bool breaking_branch(const Wrapper& wrapper, Id if_begin, unsigned& open) {
        const Id if_else = source[if_begin].flow.link;
        const Id if_end = source.end_of(if_begin);
        const auto arm = [&](bool second, unsigned& opened) {
            const bool falls_out =
                lay_out(wrapper, (second ? if_else : if_begin) + 1, second ? if_end : if_else, opened);
            if (falls_out)
                leave(if_end, second);
            return falls_out;
        };
        const auto closed_arm = [&](bool second) {
            unsigned opened = 0;
            const bool falls_out = arm(second, opened);
            close(opened);
            return falls_out;
        };

        // An arm that always breaks goes first, so that the other can stay open.
        const bool swap = source.falls_into(if_else) && !source.falls_into(if_end);
        const Value condition = map(source[if_begin].src[0]);
        b.begin_if(swap ? b.inot(condition) : condition);
        const bool first_falls_out = closed_arm(swap);
        b.begin_else();
        ++open;
        if (!first_falls_out) {
            const bool falls_out = arm(!swap, open);
            arrive(if_end);
            return falls_out;
        }
        closed_arm(!swap);
        b.end_if();
        arrive(if_end);
        b.begin_if(b.get(wrapper.running));
        return true;
    }

    void close(unsigned open) {
        for (; open > 0; --open)
            b.end_if();
    }

    const WrapperPlan& plan_;
};

} // namespace

bool flatten_wrappers(PassContext& pass) {
    if (!pass.contents.has(Op::loop_begin))
        return false;
    const WrapperPlan plan = plan_wrappers(pass.shader.main());
    if (plan.any)
        rewrite<WrapperFlattener>(pass.shader, pass.shader.main(), plan);
    return plan.any;
}

} // namespace tepui::nir
