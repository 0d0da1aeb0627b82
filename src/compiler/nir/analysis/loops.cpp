#include "compiler/nir/analysis/loops.hpp"

#include "compiler/nir/analysis/derefs.hpp"

namespace tepui::nir {
namespace {

// A larger step could wrap round into an array again within a shader's running time.
constexpr int32_t max_walk_step = 16;

struct Displaced {
    Value base;
    uint32_t by = 0;
};

// Reads a scalar as another one plus a constant.
Displaced split_displacement(const Function& function, Value value) {
    constexpr unsigned max_steps = 8;
    Displaced result{value};
    for (unsigned i = 0; i < max_steps; ++i) {
        const Instr& instr = function.def(result.base);
        const unsigned lane = result.base.lane(0);
        const bool adds = instr.op == Op::iadd;
        if (instr.op == Op::vec)
            result.base = instr.src[lane];
        else if ((adds || instr.op == Op::isub) && function.is_constant(instr.src[1]))
            result = {instr.src[0][lane],
                      result.by + (adds ? 1U : ~0U) * function.constant(instr.src[1], lane)};
        else if (adds && function.is_constant(instr.src[0]))
            result = {instr.src[1][lane], result.by + function.constant(instr.src[0], lane)};
        else
            break;
    }
    return result;
}

class LoopFinder {
public:
    explicit LoopFinder(const Shader& shader) : function_(shader.main()), derefs_(shader) {}

    std::vector<Loop> run() {
        for (Id id = 1; id < function_.size(); ++id) {
            if (function_[id].op == Op::loop_begin)
                open(id);
            else if (!open_.empty())
                visit(id, open_.back());
        }
        return std::move(loops_);
    }

private:
    struct OpenLoop {
        uint32_t index;
        uint32_t branch_depth = 0;
        bool may_have_continued = false; // so later tests can be skipped
    };

    void open(Id begin) {
        Loop& loop = loops_.emplace_back(
            Loop{.begin = begin, .body = function_.after_phis(begin), .end = function_.end_of(begin)});
        if (!open_.empty())
            loop.parent = open_.back().index;
        open_.push_back({static_cast<uint32_t>(loops_.size() - 1)});
    }

    void visit(Id id, OpenLoop& state) {
        Loop& loop = loops_[state.index];
        const Instr& instr = function_[id];
        const auto always_met = [&] { return state.branch_depth == 0 && !state.may_have_continued; };
        switch (instr.op) {
        case Op::loop_end: open_.pop_back(); break;
        case Op::if_begin: ++state.branch_depth; break;
        case Op::jump_continue: state.may_have_continued = true; break;
        case Op::loop_continue: state.may_have_continued = false; break;
        case Op::deref_array: note_walk(loop, id); break;
        case Op::jump_break:
            if (always_met())
                loop.exits.emplace_back();
            break;
        case Op::if_end:
            --state.branch_depth;
            if (always_met())
                note_exits(loop, function_[instr.flow.link], id);
            break;
        default: break;
        }
    }

    void note_exits(Loop& loop, const Instr& branch, Id if_end) const {
        for (const Id arm_end : {branch.flow.link, if_end}) {
            if (function_[arm_end - 1].op == Op::jump_break)
                loop.exits.push_back({branch.src[0], arm_end != if_end});
        }
    }

    void note_walk(Loop& loop, Id deref) const {
        const Instr& step = function_[deref];
        const int64_t length = derefs_.type(step.src[0])->length;
        const std::optional<Induction> index = find_induction(function_, loop, step.src[1]);
        if (length == 0 || !index || index->step == 0 || std::abs(int64_t{index->step}) > max_walk_step)
            return;
        const bool rising = index->step > 0;
        // An index that starts short of the array comes into bounds later.
        if (rising ? index->first < 0 : index->first >= length)
            return;
        const int64_t ahead = std::max<int64_t>(rising ? length - index->first : index->first + 1, 0);
        const int64_t pace = std::abs(index->step);
        loop.walks.push_back({deref, static_cast<uint32_t>((ahead + pace - 1) / pace)});
    }

    const Function& function_;
    Derefs derefs_;
    std::vector<Loop> loops_;
    std::vector<OpenLoop> open_;
};

} // namespace

std::vector<Loop> find_loops(const Shader& shader) {
    return LoopFinder(shader).run();
}

std::optional<Induction> find_induction(const Function& function, const Loop& loop, Value value) {
    const auto [counter, displacement] = split_displacement(function, value);
    const Instr& phi = function.def(counter);
    if (phi.op != Op::phi || phi.shape.bits != 32 || counter.id() < loop.begin || counter.id() >= loop.body)
        return std::nullopt;
    const Value entry = function.sources(phi)[0][counter.lane(0)];
    const Displaced next = split_displacement(function, function.sources(phi)[1][counter.lane(0)]);
    if (!function.is_constant(entry) || next.base != counter)
        return std::nullopt;
    return Induction{static_cast<int32_t>(function.constant(entry) + displacement),
                     static_cast<int32_t>(next.by)};
}

} // namespace tepui::nir
