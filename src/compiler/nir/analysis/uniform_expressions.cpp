#include "compiler/nir/analysis/uniform_expressions.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

// Whether uniform sources give a uniform result.
bool keeps_uniformity(const Instr& instr) {
    switch (instr.op) {
    case Op::constant:
    case Op::undef:
    case Op::vec:
    case Op::load_uniform:
    case Op::load_ubo:
    case Op::load_deref:
    case Op::ssbo_size:
    case Op::tex_size:
    case Op::image_size: return true;
    default:
        if (is_deref(instr.op))
            return instr.deref.mode == Mode::constant || instr.deref.mode == Mode::uniform ||
                   instr.deref.mode == Mode::uniform_buffer;
        return is_alu(instr.op) && !has_trait(instr.op, op_derivative);
    }
}

} // namespace

UniformExpressions::UniformExpressions(const Function& function)
    : function_(function), uniform_(function.size()) {
    uniform_[0] = true; // absent sources
    bool uniform_join = false;
    for (Id id = 1; id < function.size(); ++id) {
        const Instr& instr = function[id];
        // A phi is a selection if it follows a uniform branch. Those of loops are taken to vary.
        if (instr.op != Op::phi)
            uniform_join = instr.op == Op::if_end && is_uniform(function[instr.flow.link].src[0]);
        const std::span<const Value> sources = function.sources(instr);
        uniform_[id] = (instr.op == Op::phi ? uniform_join : keeps_uniformity(instr)) &&
                       std::all_of(sources.begin(), sources.end(), [&](Value v) { return is_uniform(v); });
    }
}

std::vector<Id> UniformExpressions::roots() const {
    std::vector<bool> computed(function_.size());
    std::vector<bool> feeds_varying(function_.size());
    for (Id id = 1; id < function_.size(); ++id) {
        const Instr& instr = function_[id];
        computed[id] = is_alu(instr.op) || instr.op == Op::phi;
        for (Value source : function_.sources(instr)) {
            if (!uniform_[id])
                feeds_varying[source.id()] = true;
            if (computed[source.id()])
                computed[id] = true;
        }
    }
    std::vector<Id> found;
    for (Id id = 1; id < function_.size(); ++id) {
        if (uniform_[id] && computed[id] && feeds_varying[id] && !is_deref(function_[id].op))
            found.push_back(id);
    }
    return found;
}

} // namespace tepui::nir
