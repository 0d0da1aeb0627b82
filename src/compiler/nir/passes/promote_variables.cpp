// Afterwards the only private variables left in memory are those indexed at run time. Each scalar or vector
// of the others, however deep in structs and arrays, is a value in SSA form.
#include "compiler/nir/analysis/offsets.hpp"
#include "compiler/nir/analysis/variable_uses.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

#include <tsl/robin_map.h>

namespace tepui::nir {
namespace {

class Promoter : public Replay {
public:
    Promoter(Builder& builder, const Function& function, const std::vector<bool>& promoted)
        : Replay(builder, function), derefs_(builder), promoted_(promoted) {}

private:
    Value instr(Id id) override {
        const Instr& old = source[id];
        if (old.op != Op::load_deref && old.op != Op::store_deref && old.op != Op::copy_deref)
            return copy(id);
        const Value deref = map(old.src[0]);
        const Value second = map(old.src[1]);
        if (old.op == Op::load_deref)
            return load(deref, old.memory.access);
        if (old.op == Op::store_deref)
            store(deref, second, old.memory.write_mask, old.memory.access);
        else if (is_promoted(deref) || is_promoted(second))
            expand_copy(deref, second, old.memory.access);
        else
            copy(id);
        return {};
    }

    bool is_promoted(Value deref) const {
        if (!private_modes.has(derefs_.mode(deref)))
            return false;
        const std::optional<uint32_t> variable = derefs_.variable_id(deref);
        return variable && promoted_[*variable];
    }

    Local local_of(Value vector) {
        const uint64_t key = uint64_t{derefs_.variable_id(vector).value_or(0)} << 32 |
                             constant_offset(derefs_, vector, {Unit::scalars}).value_or(0);
        Local& local = locals_[key];
        if (local == Local::none)
            local = b.local(shape_of(derefs_.type(vector)));
        return local;
    }

    Value load(Value deref, uint8_t access) {
        if (!is_promoted(deref))
            return b.load(deref, access);
        const Value whole = b.get(local_of(derefs_.whole_vector(deref)));
        const Value index = derefs_.component_index(deref);
        return index ? b.extract(whole, index) : whole;
    }

    void store(Value deref, Value value, unsigned write_mask, uint8_t access) {
        if (!is_promoted(deref))
            return b.store(deref, value, write_mask, access);
        const Local local = local_of(derefs_.whole_vector(deref));
        if (const Value index = derefs_.component_index(deref))
            value = b.insert(b.get(local), index, value);
        else if (std::countr_one(write_mask) < static_cast<int>(value.components()))
            value = b.blend(b.get(local), value, write_mask);
        b.set(local, value);
    }

    void expand_copy(Value to, Value from, uint8_t access) {
        for_each_copied_leaf(b, to, from, [&](Value to_leaf, Value from_leaf) {
            const Value value = load(from_leaf, access);
            // So an output that the shader never writes stays unwritten.
            if (b.def(value).op != Op::undef || is_promoted(to_leaf))
                store(to_leaf, value, 0xf, access);
        });
    }

    struct KeyHash {
        size_t operator()(uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> 32; }
    };

    Derefs derefs_;
    const std::vector<bool>& promoted_;
    tsl::robin_map<uint64_t, Local, KeyHash> locals_; // by variable and first scalar
};

} // namespace

bool promote_variables(PassContext& pass) {
    if (!pass.contents.modes.any(private_modes))
        return false;
    Shader& shader = pass.shader;
    const std::vector<VariableUse> uses = find_variable_uses(shader);
    std::vector<bool> promoted(uses.size());
    bool any = false;
    for (size_t i = 0; i < uses.size(); ++i) {
        const Variable& variable = shader.variables[i];
        const VariableUse& use = uses[i];
        promoted[i] = use.used() && private_modes.has(variable.mode) && !use.indirect && !use.escapes &&
                      !(use.copied && variable.type->slots > max_expanded_copy);
        any |= promoted[i];
    }
    if (any)
        rewrite<Promoter>(shader, shader.main(), promoted);
    return any;
}

} // namespace tepui::nir
