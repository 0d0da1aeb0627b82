// A load takes the value that was last stored or loaded there, or reads from the source of the last copy,
// unless something between may have changed either. A store of what is already there is dropped.
// Only the latest facts are kept, which makes the sweep linear.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/analysis/regions.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"
#include "util/bits.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

constexpr size_t max_facts = 48;
constexpr Flags<Mode> modes_others_write = {Mode::storage_buffer, Mode::shared};

// A set of variables that may hold more than was put in.
using VariableFilter = uint64_t;

VariableFilter filter_of(const Derefs& derefs, Value deref) {
    const std::optional<uint32_t> variable = derefs.variable_id(deref);
    return variable ? uint64_t{1} << *variable % 64 : ~uint64_t{0};
}

class CopyPropagator : public Replay {
public:
    CopyPropagator(Builder& builder, const Function& function)
        : Replay(builder, function), derefs_(builder), regions_(function), written_in_(function.size()) {
        const Derefs old(builder.shader(), function);
        std::vector<Id> loops = {0};
        for (Id id = 1; id < function.size(); ++id) {
            const Instr& step = function[id];
            if (step.op == Op::loop_begin) {
                loops.push_back(id);
            } else if (step.op == Op::loop_end) {
                loops.pop_back();
                written_in_[loops.back()] |= written_in_[step.flow.link];
            } else if (has_trait(step.op, op_effect) && old.is_chain(step.src[0])) {
                written_in_[loops.back()] |= filter_of(old, step.src[0]);
            }
        }
    }

private:
    struct Fact {
        Value deref{};
        Value value{};  // what it holds, in the components of `mask`; or none
        Value source{}; // or the chain that it is a copy of
        unsigned mask = 0;
        const Region* region = nullptr; // where it was learnt, and so where it holds
    };

    void loop(Id loop_begin) override {
        const VariableFilter written = written_in_[loop_begin];
        forget_where([&](Value deref) {
            return modes_others_write.has(derefs_.mode(deref)) || (filter_of(derefs_, deref) & written);
        });
        Replay::loop(loop_begin);
    }

    Value instr(Id id) override {
        const Instr now = mapped(id);
        if (has_trait(now.op, op_numbered))
            return b.emit(now);
        // Arms may be replayed in either order.
        std::erase_if(facts_, [&](const Fact& fact) { return !holds(fact, id); });
        region_ = &regions_.of(id);

        switch (now.op) {
        case Op::load_deref: return load(now);
        case Op::store_deref: return store(now);
        case Op::copy_deref: return copy_memory(now);
        case Op::atomic_deref: overwrite(now.src[0]); break;
        case Op::discard: break;
        default:
            if (has_trait(now.op, op_effect))
                forget_where([&](Value deref) { return modes_others_write.has(derefs_.mode(deref)); });
        }
        return b.emit(now);
    }

    static bool holds(const Fact& fact, Id id) { return fact.region->begin < id && id < fact.region->end; }

    bool is_tracked(const Instr& access) const {
        const Mode mode = derefs_.mode(access.src[0]);
        return !is_read_only(mode) && mode != Mode::output &&
               !(access.memory.access & (access_volatile | access_coherent));
    }

    template <class Test>
    void forget_where(const Test& test) {
        std::erase_if(
            facts_, [&](const Fact& fact) { return test(fact.deref) || (fact.source && test(fact.source)); });
    }

    void overwrite(Value written) {
        forget_where([&](Value deref) { return derefs_.compare(deref, written) != Overlap::disjoint; });
    }

    void learn(Fact fact) {
        // Copies outlast values, as they are what frees whole arrays.
        if (facts_.size() == max_facts) {
            const auto value = std::find_if(facts_.begin(), facts_.end(), [](Fact f) { return !f.source; });
            facts_.erase(value != facts_.end() ? value : facts_.begin());
        }
        fact.region = region_;
        facts_.push_back(fact);
    }

    Fact known_value(Value deref) const {
        for (const Fact& fact : facts_) {
            if (fact.value && fact.deref == deref)
                return fact;
        }
        return {};
    }

    Value original_of(Value deref) {
        for (const Fact& fact : facts_) {
            const Overlap overlap = fact.source ? derefs_.compare(fact.deref, deref) : Overlap::disjoint;
            if (overlap == Overlap::equal || overlap == Overlap::contains)
                return rebase_deref(b, deref, derefs_.ancestor(deref, derefs_.depth(fact.deref)),
                                    fact.source);
        }
        return deref;
    }

    Value load(Instr access) {
        if (is_tracked(access))
            access.src[0] = original_of(access.src[0]);
        if (!is_tracked(access))
            return b.emit(access);
        const unsigned all = low_bits(access.shape.components);
        if (const Fact known = known_value(access.src[0]); known.mask == all)
            return known.value;
        const Value value = b.emit(access);
        std::erase_if(facts_, [&](const Fact& fact) { return fact.value && fact.deref == access.src[0]; });
        learn({.deref = access.src[0], .value = value, .mask = all});
        return value;
    }

    Value store(const Instr& access) {
        const Value deref = access.src[0];
        const unsigned mask = access.memory.write_mask;
        const Fact known = is_tracked(access) ? known_value(deref) : Fact();
        const Value merged = known.value ? b.blend(known.value, access.src[1], mask) : access.src[1];
        if (merged == known.value && (mask & ~known.mask) == 0)
            return {};
        overwrite(deref);
        if (is_tracked(access))
            learn({.deref = deref, .value = merged, .mask = known.mask | mask});
        return b.emit(access);
    }

    Value copy_memory(Instr access) {
        const Value to = access.src[0];
        if (is_tracked(access))
            access.src[1] = original_of(access.src[1]);
        if (to == access.src[1])
            return {};
        overwrite(to);
        if (is_tracked(access) && derefs_.compare(to, access.src[1]) == Overlap::disjoint)
            learn({.deref = to, .source = access.src[1]});
        return b.emit(access);
    }

    Derefs derefs_;
    Regions regions_;
    const Region* region_ = nullptr;
    std::vector<VariableFilter> written_in_; // by loop_begin
    std::vector<Fact> facts_;
};

} // namespace

bool propagate_copies(PassContext& pass) {
    if (!pass.contents.modes.any(private_modes | modes_others_write))
        return false;
    rewrite<CopyPropagator>(pass.shader, pass.shader.main());
    return true;
}

} // namespace tepui::nir
