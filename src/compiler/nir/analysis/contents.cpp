#include "compiler/nir/analysis/contents.hpp"

#include "compiler/nir/analysis/derefs.hpp"

namespace tepui::nir {

Contents::Contents(const Function& function) {
    for (const Instr& instr : function.body) {
        ops[static_cast<unsigned>(instr.op)] = true;
        if (!is_deref(instr.op))
            continue;
        modes |= instr.deref.mode;
        if (instr.op == Op::deref_array && !function.is_constant(instr.src[1]))
            indirect |= instr.deref.mode;
    }
}

uint32_t expanded_size(const Shader& shader, const Function& function, const Instr& instr) {
    if (instr.op == Op::copy_deref)
        return std::min(Derefs(shader, function).type(instr.src[0])->slots, max_expanded_copy);
    return 1;
}

} // namespace tepui::nir
