// Unrolling makes accesses that are out of bounds whenever they run: by a constant index, or in what is left
// of a loop that has walked off an array's end. Such a load becomes an undefined value of its own shape, and
// such a store or copy is dropped, so that they don't hold the array in memory.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/analysis/loops.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

namespace tepui::nir {
namespace {

// By id: the chains that are out of bounds, and the accesses through them. Empty if there is no such access.
std::vector<bool> find_out_of_bounds(const PassContext& pass) {
    const Function& function = pass.shader.main();
    const Derefs derefs(pass.shader);
    std::vector<bool> outside(function.size());
    if (pass.contents.indirect && pass.contents.has(Op::loop_begin)) {
        for (const Loop& loop : find_loops(pass.shader)) {
            for (const ArrayWalk& walk : loop.walks)
                outside[walk.deref] = walk.in_bounds == 0;
        }
    }

    bool any = false;
    for (Id id = 1; id < function.size(); ++id) {
        const Instr& instr = function[id];
        if (is_deref(instr.op)) {
            if (outside[instr.src[0].id()] || derefs.steps_out_of_bounds(function.value(id)))
                outside[id] = true;
        } else if (instr.op >= Op::load_deref && instr.op <= Op::atomic_deref) {
            const Value other = instr.op == Op::copy_deref ? instr.src[1] : Value();
            outside[id] = outside[instr.src[0].id()] || outside[other.id()];
            any |= outside[id];
        }
    }
    return any ? outside : std::vector<bool>();
}

class OutOfBoundsDropper : public Replay {
public:
    OutOfBoundsDropper(Builder& builder, const Function& function, const std::vector<bool>& outside)
        : Replay(builder, function), outside_(outside) {}

private:
    Value instr(Id id) override {
        if (!outside_[id] || is_deref(source[id].op))
            return copy(id);
        return source[id].shape.components ? b.undef(source[id].shape) : Value();
    }

    const std::vector<bool>& outside_;
};

} // namespace

bool drop_out_of_bounds(PassContext& pass) {
    if (!pass.contents.has(Op::deref_array))
        return false;
    const std::vector<bool> outside = find_out_of_bounds(pass);
    if (outside.empty())
        return false;
    rewrite<OutOfBoundsDropper>(pass.shader, pass.shader.main(), outside);
    return true;
}

} // namespace tepui::nir
