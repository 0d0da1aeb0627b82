// A loop with a known greatest count is laid out in line that many times, and its other exits become breaks
// from a wrapper. One without is laid out as far as the arrays that it walks reach, and then runs on.
// Loops are judged from the inside out, each by the size that it will have.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/analysis/trip_count.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

struct UnrollBudget {
    uint32_t iterations;
    uint32_t size; // of all of them together
};

constexpr UnrollBudget plain_budget = {32, 1024};
// Constant indices spare these loops a trip through memory or a ladder of branches.
constexpr UnrollBudget indexing_budget = {128, 4096};
constexpr UnrollBudget partial_budget = {32, 512};
// No loop is unrolled unasked in a shader that has grown to this.
constexpr uint32_t max_automatic_size = max_expanded_instrs / 2;

struct UnrollPlan {
    uint32_t copies = 0;
    bool keep_loop = true;
};

class UnrollPlanner {
public:
    explicit UnrollPlanner(const Shader& shader)
        : function_(shader.main()), derefs_(shader), loops_(find_loops(shader)), counter_(function_),
          size_before_(function_.size() + 1), growth_(loops_.size()) {
        for (Id id = 0; id < function_.size(); ++id)
            size_before_[id + 1] = size_before_[id] + expanded_size(shader, function_, function_[id]);
        total_ = size_before_.back();
    }

    // By loop_begin; empty if no loop is unrolled.
    std::vector<UnrollPlan> run(std::string& error) {
        std::vector<UnrollPlan> plans;
        for (size_t i = loops_.size(); i-- > 0;) {
            const Loop& loop = loops_[i];
            const uint64_t size = size_of_copy(loop) + growth_[i];
            const UnrollPlan plan = choose(loop, size);
            const uint64_t added = size * (plan.copies + plan.keep_loop - 1);
            if (plan.copies > 0 && (total_ += added) > max_expanded_instrs) {
                error = too_large("with its loops unrolled");
                return {};
            }
            if (loop.parent)
                growth_[*loop.parent] += growth_[i] + added;
            if (plan.copies > 0) {
                plans.resize(function_.size());
                plans[loop.begin] = plan;
            }
        }
        return plans;
    }

private:
    // In a copy the walks have constant indices, so they need no ladders.
    uint64_t size_of_copy(const Loop& loop) const {
        uint64_t size = size_before_[loop.end] - size_before_[loop.begin];
        for (const ArrayWalk& walk : loop.walks) {
            const Value element = function_.value(walk.deref);
            size -= std::min<uint64_t>(size, access_count(derefs_, element) -
                                                 access_count(derefs_, derefs_.parent(element)));
        }
        return std::max<uint64_t>(size, loop.end - loop.begin);
    }

    UnrollPlan choose(const Loop& loop, uint64_t size) {
        const Unroll hint = function_[loop.begin].flow.unroll;
        if (hint == Unroll::never || is_wrapper(function_, loop.begin))
            return {};
        const auto copies_within = [&](UnrollBudget budget) -> uint32_t {
            if (hint == Unroll::always)
                return max_expanded_instrs / size + 2;
            return total_ > max_automatic_size ? 0
                                               : std::min<uint64_t>(budget.iterations, budget.size / size);
        };

        // The last iteration is usually just the test, so it goes uncounted.
        const uint32_t limit = copies_within(gains_by_indices(loop) ? indexing_budget : plain_budget) + 1;
        const TripCount trips = counter_.count(loop, limit);
        if (trips.at_most || (trips.exceeds_limit && hint == Unroll::always))
            return {trips.at_most.value_or(limit), false};
        if (trips.exceeds_limit)
            return {};
        const uint32_t guess = guess_count(loop);
        return {guess <= copies_within(partial_budget) ? guess : 0, true};
    }

    bool gains_by_indices(const Loop& loop) const {
        return std::any_of(loop.walks.begin(), loop.walks.end(), [&](const ArrayWalk& walk) {
            const Value element = function_.value(walk.deref);
            const Mode mode = derefs_.mode(element);
            return private_modes.has(mode) || mode == Mode::constant || mode == Mode::input ||
                   derefs_.type(element)->has_opaque;
        });
    }

    // Buffers are left out: they are read at any offset for the same price.
    uint32_t guess_count(const Loop& loop) const {
        uint32_t guess = 0;
        for (const ArrayWalk& walk : loop.walks) {
            if (function_[walk.deref].deref.mode <= Mode::uniform)
                guess = std::max(guess, walk.in_bounds);
        }
        return guess;
    }

    const Function& function_;
    Derefs derefs_;
    std::vector<Loop> loops_;
    TripCounter counter_;
    std::vector<uint64_t> size_before_; // by id
    std::vector<uint64_t> growth_;      // by loop: what unrolling adds inside it
    uint64_t total_ = 0;
};

class Unroller : public Replay {
public:
    Unroller(Builder& builder, const Function& function, const std::vector<UnrollPlan>& plans)
        : Replay(builder, function), plans_(plans) {}

private:
    void loop(Id loop_begin) override {
        unroll(loop_begin, plans_[loop_begin].copies, plans_[loop_begin].keep_loop);
    }

    const std::vector<UnrollPlan>& plans_;
};

} // namespace

bool unroll_loops(PassContext& pass) {
    if (!pass.contents.has(Op::loop_begin))
        return false;
    const std::vector<UnrollPlan> plans = UnrollPlanner(pass.shader).run(pass.error);
    if (plans.empty())
        return false;
    rewrite<Unroller>(pass.shader, pass.shader.main(), plans);
    return true;
}

} // namespace tepui::nir
