// A value that only one arm of a branch uses is computed at the start of that arm. Nothing enters a loop, and
// nothing moves that reads neighbouring fragments, that they read, or that reads memory that can change.
#include "compiler/nir/analysis/regions.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/passes/reposition.hpp"

namespace tepui::nir {
namespace {

bool is_sinkable(Op op) {
    return has_trait(op, op_numbered) && !has_trait(op, op_derivative) && op != Op::constant &&
           op != Op::undef && op != Op::param;
}

// The innermost region from `home` down to `target` that is in no more loops than `home` is.
uint32_t outside_loops(const Regions& regions, uint32_t home, uint32_t target) {
    for (uint32_t region = target; regions[region].depth > regions[home].depth;
         region = regions[region].parent) {
        if (regions[region].loop)
            target = regions[region].parent;
    }
    return target;
}

} // namespace

bool sink_values(PassContext& pass) {
    if (!pass.contents.has(Op::if_begin))
        return false;
    Function& function = pass.shader.main();
    const Regions regions(function);
    constexpr uint32_t unused = UINT32_MAX;
    std::vector<uint32_t> needed_in(function.size(), unused); // the innermost region that holds all uses
    const auto note_use = [&](Value value, uint32_t region) {
        uint32_t& known = needed_in[value.id()];
        if (is_sinkable(function.def(value).op))
            known = known == unused ? region : regions.common(known, region);
    };

    // A phi's sources stay where they are: sinking them would turn selections back into branches.
    for (const Value source : function.lists)
        note_use(source, regions.index_of(source.id()));

    Repositioner editor(function);
    for (Id id = function.size() - 1; id > 0; --id) {
        uint32_t region = regions.index_of(id);
        if (needed_in[id] != unused) {
            const uint32_t target = outside_loops(regions, region, needed_in[id]);
            if (std::exchange(region, target) != target)
                editor.move_after(id, regions[target].begin);
        }
        if (function[id].op != Op::phi) {
            for (const Value source : function.sources(function[id]))
                note_use(source, region);
        }
        if (has_trait(function[id].op, op_derivative)) {
            const Value differentiated = function[id].src[is_alu(function[id].op) ? 0 : tex_coord];
            note_use(differentiated, regions.index_of(differentiated.id()));
        }
    }
    return editor.finish();
}

} // namespace tepui::nir
