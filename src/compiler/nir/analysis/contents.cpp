#include "compiler/nir/analysis/contents.hpp"

#include "compiler/nir/analysis/derefs.hpp"

namespace tepui::nir {
namespace {

uint64_t copy_size(const Type* type) {
    if (type->slots <= max_expanded_copy)
        return type->slots;
    if (type->is_array())
        return 1 + copy_size(type->element);
    uint64_t size = 0;
    for (size_t i = 0; i < type->fields.size() && size < max_instrs; ++i)
        size += copy_size(type->fields[i].type);
    return size;
}

} // namespace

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

// No stage has more slots than the I/O has.
uint32_t access_count(const Derefs& derefs, Value deref) {
    const bool slotted = derefs.mode(deref) == Mode::input || derefs.type(deref)->is_opaque();
    uint64_t count = 1;
    for (; derefs.parent(deref); deref = derefs.parent(deref)) {
        const Instr& step = derefs.function().def(deref);
        if (step.op == Op::deref_array && !derefs.function().is_constant(step.src[1]) &&
            (slotted || derefs.type(deref)->without_arrays()->base == BaseType::block))
            count = std::clamp<uint64_t>(count * derefs.type(step.src[0])->length, 1, max_io_slots);
    }
    return static_cast<uint32_t>(count);
}

uint32_t expanded_size(const Shader& shader, const Function& function, const Instr& instr) {
    const Derefs derefs(shader, function);
    if (is_alu(instr.op) || is_deref(instr.op) || instr.op == Op::constant || instr.op == Op::call ||
        !derefs.is_chain(instr.src[0]))
        return 1;
    if (instr.op != Op::copy_deref)
        return access_count(derefs, instr.src[0]);
    const uint64_t size = copy_size(derefs.type(instr.src[0])) * access_count(derefs, instr.src[1]);
    return static_cast<uint32_t>(std::min<uint64_t>(size, max_instrs));
}

} // namespace tepui::nir
