#include "compiler/nir/analysis/variable_uses.hpp"

#include "compiler/nir/analysis/derefs.hpp"
#include "util/bits.hpp"

namespace tepui::nir {
namespace {

// What a store gives to the whole of a variable, if that is a constant.
std::optional<Constant> stored_constant(const Function& function, const Instr& store) {
    const Value value = store.src[1];
    const uint32_t all = low_bits(value.components());
    if (store.op != Op::store_deref || function.def(store.src[0]).op != Op::deref_var ||
        !function.is_constant(value) || (store.memory.write_mask & all) != all)
        return std::nullopt;
    Constant bits{};
    for (unsigned i = 0; i < value.components(); ++i)
        bits[i] = function.constant(value, i);
    return bits;
}

void note_write(VariableUse& use, const std::optional<Constant>& value) {
    use.constant = !use.written || use.constant == value ? value : std::nullopt;
    use.written = true;
}

void note_use(VariableUse& use, const Derefs& derefs, Id id, bool first_source) {
    const Function& function = derefs.function();
    const Instr& instr = function[id];
    switch (instr.op) {
    case Op::deref_member: break;
    case Op::deref_array:
        if (function.is_constant(instr.src[1]))
            use.indirect |= derefs.steps_out_of_bounds(function.value(id));
        else
            use.indirect |= !derefs.component_index(function.value(id));
        break;
    case Op::deref_cast:
    case Op::deref_ptr_array:
    case Op::call: use.escapes = true; [[fallthrough]];
    case Op::atomic_deref:
        use.read = true;
        note_write(use, std::nullopt);
        break;
    case Op::copy_deref: use.copied = true; [[fallthrough]];
    case Op::store_deref:
        if (first_source) {
            note_write(use, stored_constant(function, instr));
            break;
        }
        [[fallthrough]];
    default: use.read = true;
    }
}

} // namespace

std::vector<VariableUse> find_variable_uses(const Shader& shader) {
    const Function& function = shader.main();
    const Derefs derefs(shader);
    std::vector<VariableUse> uses(shader.variables.size());
    std::vector<VariableUse*> use_of(function.size()); // by deref

    for (Id id = 1; id < function.size(); ++id) {
        const Instr& instr = function[id];
        if (instr.op == Op::deref_var)
            use_of[id] = &uses[instr.deref.index];
        else if (is_deref(instr.op))
            use_of[id] = use_of[instr.src[0].id()];
        if (is_alu(instr.op))
            continue;
        const std::span<const Value> sources = function.sources(instr);
        for (size_t i = 0; i < sources.size(); ++i) {
            if (VariableUse* use = use_of[sources[i].id()])
                note_use(*use, derefs, id, i == 0);
        }
    }
    return uses;
}

bool depends_on_orientation(const Shader& shader) {
    if (shader.stage() != Stage::fragment)
        return false;
    for (const Instr& instr : shader.main().body) {
        if (instr.op == Op::ddy)
            return true;
        if (instr.op == Op::deref_var && instr.deref.mode == Mode::system_value &&
            is_oriented(static_cast<SystemValue>(shader.variables[instr.deref.index].slot)))
            return true;
        if (instr.op == Op::load_system_value && is_oriented(static_cast<SystemValue>(instr.io.slot)))
            return true;
    }
    return false;
}

} // namespace tepui::nir
