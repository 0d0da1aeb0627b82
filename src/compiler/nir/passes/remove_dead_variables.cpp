// Afterwards every variable left is one that the code names. This ends lowering, which has moved what drivers
// need of the interface into the shader's info.
#include "compiler/nir/passes/passes.hpp"

namespace tepui::nir {

bool remove_dead_variables(PassContext& pass) {
    std::vector<Variable>& variables = pass.shader.variables;
    std::vector<bool> named(variables.size());
    if (pass.contents.has(Op::deref_var)) {
        for (const Instr& instr : pass.shader.main().body) {
            if (instr.op == Op::deref_var)
                named[instr.deref.index] = true;
        }
    }
    bool changed = false;
    for (size_t i = 0; i < variables.size(); ++i) {
        if (!named[i] && variables[i].type) {
            variables[i] = {};
            changed = true;
        }
    }
    return changed;
}

} // namespace tepui::nir
