// Arithmetic that gives the same result in every iteration moves out in front of its loop. Nothing leaves a
// branch, and each loop gives up only so many values, since each then holds a register throughout.
#include "compiler/nir/analysis/regions.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/passes/reposition.hpp"

namespace tepui::nir {
namespace {

constexpr uint32_t max_hoisted_per_loop = 32;

// Safe even if the loop would have ended before reaching it.
bool is_hoistable(const Instr& instr) {
    switch (instr.op) {
    case Op::vec:
    case Op::load_system_value: return true;
    case Op::load_input:
    case Op::load_uniform: return !instr.src[0];
    default: return is_alu(instr.op) && !has_trait(instr.op, op_derivative);
    }
}

} // namespace

bool hoist_invariants(PassContext& pass) {
    if (!pass.contents.has(Op::loop_begin))
        return false;
    Function& function = pass.shader.main();
    const Regions regions(function);
    std::vector<uint32_t> depth_of(function.size()); // of the region where each instruction ends up
    std::vector<uint32_t> hoisted(regions.size());
    Repositioner editor(function);

    for (Id id = 1; id < function.size(); ++id) {
        uint32_t region = regions.index_of(id);
        if (regions[region].loop && is_hoistable(function[id])) {
            uint32_t deepest_source = 0;
            for (const Value source : function.sources(function[id]))
                deepest_source = std::max(deepest_source, depth_of[source.id()]);
            Id outermost = 0;
            for (; regions[region].loop && regions[region].depth > deepest_source &&
                   hoisted[region]++ < max_hoisted_per_loop;
                 region = regions[region].parent)
                outermost = regions[region].loop;
            if (outermost)
                editor.move_after(id, outermost - 1);
        }
        depth_of[id] = regions[region].depth;
    }
    return editor.finish();
}

} // namespace tepui::nir
