#include "compiler/nir/analysis/trip_count.hpp"

#include "compiler/nir/evaluate.hpp"
#include "util/bits.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

// These keep the cost of one loop constant.
constexpr size_t max_slice = 48;
constexpr size_t max_counted_exits = 8;
constexpr uint32_t max_undecided_trips = 1024;

// A value of which some components are known.
struct Partial {
    Constant bits{};
    unsigned known = 0;

    bool has(unsigned i) const { return known >> i & 1; }
    bool is(unsigned i, uint32_t value) const { return has(i) && bits[i] == value; }
    void take(unsigned i, const Partial& other, unsigned lane) {
        bits[i] = other.bits[lane];
        known = (known & ~(1U << i)) | unsigned{other.has(lane)} << i;
    }
};

} // namespace

// Follows one exit's condition from iteration to iteration.
class TripCounter::Run {
public:
    Run(TripCounter& counter, const Loop& loop, Value condition)
        : counter_(counter), function_(counter.function_), loop_(loop) {
        include(condition);
        for (size_t next = 0; next < slice_.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
            const Id id = slice_[next];
            for (Value source : function_.sources(function_[id]))
                include(source);
            include(selector(id));
        }
        std::sort(slice_.begin(), slice_.end());
        values_.resize(slice_.size());
    }

    // Returns false if nothing is known of the loop's own state, and so no later iteration will differ.
    bool start_iteration(bool first) {
        carried_.clear();
        for (size_t i = 0; i < slice_.size() && counter_.marker_of_[slice_[i]] == loop_.begin; ++i)
            carried_.push_back(read(function_.sources(function_[slice_[i]])[first ? 0 : 1]));
        std::copy(carried_.begin(), carried_.end(), values_.begin());
        for (size_t i = carried_.size(); i < slice_.size(); ++i)
            values_[i] = compute(slice_[i]);
        return std::any_of(carried_.begin(), carried_.end(), [](const Partial& p) { return p.known; });
    }

    // Whether a result has been met that some of its sources could decide without the others.
    bool may_settle() const { return may_settle_; }

    Partial read(Value value) const {
        const Instr& def = function_.def(value);
        const auto at = std::lower_bound(slice_.begin(), slice_.end(), value.id());
        Partial whole;
        if (at != slice_.end() && *at == value.id()) {
            whole = values_[at - slice_.begin()];
        } else if (def.op == Op::constant) {
            whole = {def.constant, 0xf};
        } else if (def.op == Op::vec) {
            for (unsigned i = 0; i < def.shape.components; ++i) {
                if (function_.is_constant(def.src[i]))
                    whole.take(i, read(def.src[i]), 0);
            }
        }
        Partial view;
        for (unsigned i = 0; i < value.components(); ++i)
            view.take(i, whole, value.lane(i));
        return view;
    }

private:
    // What is left out of the slice is unknown.
    void include(Value value) {
        const Id id = value.id();
        if (id > loop_.begin && slice_.size() < max_slice && is_computable(id) &&
            std::find(slice_.begin(), slice_.end(), id) == slice_.end())
            slice_.push_back(id);
    }

    bool is_computable(Id id) const {
        const Op op = function_[id].op;
        if (op != Op::phi)
            return op == Op::vec || (is_alu(op) && !has_trait(op, op_derivative));
        const Id marker = counter_.marker_of_[id];
        return marker == loop_.begin || marker == function_[loop_.begin].flow.link ||
               function_[marker].op == Op::if_end;
    }

    // The condition that picks a phi's source, if there is one.
    Value selector(Id id) const {
        const Instr& marker = function_[counter_.marker_of_[id]];
        return marker.op == Op::if_end ? function_[marker.flow.link].src[0] : Value();
    }

    Partial compute(Id id) {
        const Instr& instr = function_[id];
        if (instr.op == Op::phi)
            return merge(id);
        Partial result;
        if (instr.op == Op::vec) {
            for (unsigned i = 0; i < instr.shape.components; ++i)
                result.take(i, read(instr.src[i]), 0);
            return result;
        }

        const unsigned count = info(instr.op).source_count;
        std::array<Partial, 4> sources;
        std::array<Constant, 4> bits;
        result.known = low_bits(instr.shape.components);
        for (unsigned i = 0; i < count; ++i) {
            sources[i] = read(instr.src[i]);
            bits[i] = sources[i].bits;
            if (!has_trait(instr.op, op_horizontal))
                result.known &= sources[i].known;
            else if (sources[i].known != low_bits(instr.src[i].components()))
                result.known = 0;
        }
        if (result.known)
            result.bits = evaluate(instr, function_.shape(instr.src[count - 1]).bits, {bits.data(), count});
        for (unsigned i : SetBits(low_bits(instr.shape.components) & ~result.known))
            result.take(i, settle(instr, sources, i), i);
        return result;
    }

    // Component `i` of a result that may follow from only some of the sources.
    Partial settle(const Instr& instr, const std::array<Partial, 4>& sources, unsigned i) {
        const auto either_is = [&](uint32_t value) {
            return sources[0].is(i, value) || sources[1].is(i, value);
        };
        may_settle_ |= instr.op == Op::bcsel || instr.op == Op::iand || instr.op == Op::ior;
        std::optional<bool> answer;
        if (instr.op == Op::bcsel && sources[0].has(i))
            return sources[sources[0].bits[i] ? 1 : 2];
        if (instr.op == Op::iand && either_is(0))
            answer = false;
        else if (instr.op == Op::ior && instr.shape.bits == 1 && either_is(1))
            answer = true;
        else if (instr.op >= Op::flt && instr.op <= Op::ine && function_.shape(instr.src[0]).bits == 32)
            answer = instr.op <= Op::fne ? compare(instr, sources, i, &Ranges::as_float)
                                         : compare(instr, sources, i, &Ranges::as_int);
        Partial result;
        result.bits[i] = answer.value_or(false);
        result.known = unsigned{answer.has_value()} << i;
        return result;
    }

    template <class Range>
    std::optional<bool> compare(const Instr& instr, const std::array<Partial, 4>& sources, unsigned i,
                                Range (Ranges::*range_of)(Value) const) {
        std::array<Range, 2> sides;
        for (unsigned side = 0; side < 2; ++side) {
            const Op op = function_.def(instr.src[side]).op;
            if (sources[side].has(i)) {
                sides[side] = Range::of(sources[side].bits[i]);
            } else if (is_alu(op) || op == Op::phi) {
                if (!counter_.ranges_)
                    counter_.ranges_.emplace(function_);
                sides[side] = ((*counter_.ranges_).*range_of)(instr.src[side]);
                may_settle_ |= sides[side] != Range();
            }
        }
        return decide(instr.op, sides[0], sides[1]);
    }

    Partial merge(Id phi) {
        may_settle_ = true;
        const std::span<const Value> sources = function_.sources(function_[phi]);
        if (const Value condition = selector(phi); condition && read(condition).known)
            return read(sources[read(condition).bits[0] ? 0 : 1]);
        if (sources.size() > max_slice)
            return {};
        std::optional<Partial> agreed;
        for (Value source : sources) {
            if (function_.def(source).op == Op::undef)
                continue;
            const Partial next = read(source);
            if (!agreed)
                agreed = next;
            for (unsigned i : SetBits(agreed->known))
                agreed->known &= ~(unsigned{!next.is(i, agreed->bits[i])} << i);
        }
        return agreed.value_or(Partial());
    }

    TripCounter& counter_;
    const Function& function_;
    const Loop& loop_;
    std::vector<Id> slice_;
    std::vector<Partial> values_;  // beside the slice
    std::vector<Partial> carried_; // into the loop's phis, which come first in it
    bool may_settle_ = false;
};

TripCounter::TripCounter(const Function& function) : function_(function), marker_of_(function.size()) {
    for (Id id = 1; id < function.size(); ++id) {
        if (function[id].op == Op::phi)
            marker_of_[id] = function[id - 1].op == Op::phi ? marker_of_[id - 1] : id - 1;
    }
}

TripCount TripCounter::count(const Loop& loop, uint32_t limit) {
    if (!loop.exits.empty() && !loop.exits.back().condition)
        return {.at_most = 1};

    TripCount result;
    for (size_t i = 0; i < loop.exits.size(); ++i) {
        // A counter's test is nearly always the first exit or the last.
        if (i >= max_counted_exits && i + 1 != loop.exits.size())
            continue;
        const LoopExit& exit = loop.exits[i];
        Run run(*this, loop, exit.condition);
        bool decided = true;
        for (uint32_t trip = 1; trip <= limit && (decided || trip <= max_undecided_trips); ++trip) {
            const bool changes = run.start_iteration(trip == 1);
            const Partial condition = run.read(exit.condition);
            if (condition.is(0, exit.leaves_if)) {
                result.at_most = trip;
                limit = trip - 1;
                break;
            }
            if (trip > 1 && (!changes || (!condition.has(0) && !run.may_settle())))
                break;
            decided &= condition.has(0);
            result.exceeds_limit |= decided && trip == limit;
        }
    }
    result.exceeds_limit &= !result.at_most;
    return result;
}

} // namespace tepui::nir
