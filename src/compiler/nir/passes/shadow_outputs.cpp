// Afterwards outputs are never read, and are written only where they leave the shader: at its end, or before
// each emit_vertex. Until then a private variable stands in for each, which later passes put in SSA form.
// A control stage is left alone, as its invocations share their outputs.
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/passes/reposition.hpp"

namespace tepui::nir {

bool shadow_outputs(PassContext& pass) {
    if (!pass.contents.modes.has(Mode::output) || pass.shader.stage() == Stage::tess_control)
        return false;
    Shader& shader = pass.shader;
    Function& function = shader.main();

    std::vector<uint32_t> shadow_of(shader.variables.size()); // 0 for none
    std::vector<Id> exits;
    uint64_t copy_size = 0; // at each exit
    for (Id id = 1; id < function.size(); ++id) {
        Instr& instr = function[id];
        if (instr.op == Op::emit_vertex)
            exits.push_back(id - 1);
        if (!is_deref(instr.op) || instr.deref.mode != Mode::output)
            continue;
        instr.deref.mode = Mode::global;
        if (instr.op != Op::deref_var)
            continue;
        uint32_t& shadow = shadow_of[instr.deref.index];
        if (!shadow) {
            const Variable& output = shader.variables[instr.deref.index];
            copy_size += 2 + std::min(output.type->slots, max_io_slots);
            shadow = shader.add_variable({.name = output.name, .type = output.type, .mode = Mode::global});
        }
        instr.deref.index = shadow;
    }
    if (shader.stage() != Stage::geometry)
        exits.push_back(function.size() - 1);

    if (function.size() + copy_size * exits.size() > max_expanded_instrs) {
        pass.error = too_large("with its outputs written at each vertex");
        return false;
    }

    Repositioner editor(function);
    const auto variable_at = [&](uint32_t variable, Id place) {
        Instr deref(Op::deref_var, 1);
        deref.deref = {shader.variables[variable].type->id, variable, shader.variables[variable].mode};
        return editor.insert_after(deref, place);
    };
    for (uint32_t output = 0; output < shadow_of.size(); ++output) {
        for (size_t i = 0; shadow_of[output] && i < exits.size(); ++i) {
            const Value to = variable_at(output, exits[i]);
            const Value from = variable_at(shadow_of[output], exits[i]);
            editor.insert_after(Instr(Op::copy_deref, {}, {to, from}), exits[i]);
        }
    }
    editor.finish();
    return true;
}

} // namespace tepui::nir
