// Afterwards a private variable that is indexed at run time is no larger than those indices need. It comes
// apart at every struct member, and at every level of arrays that has only constant indices; the pieces are
// variables of their own, and those without an array are ready for promotion.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/analysis/variable_uses.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace tepui::nir {
namespace {

// A level of arrays within a variable: the variable, the level's first scalar if all indices are 0, and its
// type's id.
using ArrayLevel = std::array<uint32_t, 3>;

ArrayLevel level_of(const Derefs& derefs, Value array) {
    ArrayLevel level = {derefs.variable_id(array).value_or(0), 0, derefs.type(array)->id};
    for (; derefs.parent(array); array = derefs.parent(array)) {
        const Instr& step = derefs.function().def(array);
        if (step.op == Op::deref_member)
            level[1] += derefs.type(step.src[0])->fields[step.deref.index].first_scalar;
    }
    return level;
}

struct SplitPlan {
    std::set<ArrayLevel> kept_levels;
    std::vector<bool> splits; // by variable

    bool any() const { return std::find(splits.begin(), splits.end(), true) != splits.end(); }
};

SplitPlan plan_splits(const Shader& shader) {
    const Function& function = shader.main();
    const Derefs derefs(shader);
    const std::vector<VariableUse> uses = find_variable_uses(shader);
    SplitPlan plan{{}, std::vector<bool>(uses.size())};

    std::vector<Value> steps;
    for (Id id = 1; id < function.size(); ++id) {
        const Instr& step = function[id];
        if ((step.op != Op::deref_array && step.op != Op::deref_member) ||
            !private_modes.has(step.deref.mode))
            continue;
        const Value deref = function.value(id);
        const std::optional<uint32_t> variable = derefs.variable_id(deref);
        if (!variable || uses[*variable].escapes || derefs.component_index(deref) ||
            (uses[*variable].copied && shader.variables[*variable].type->slots > max_expanded_copy))
            continue;
        if (step.op == Op::deref_array &&
            (!function.is_constant(step.src[1]) || derefs.steps_out_of_bounds(deref)))
            plan.kept_levels.insert(level_of(derefs, step.src[0]));
        else
            steps.push_back(deref);
    }
    for (const Value deref : steps) {
        const ArrayLevel level = level_of(derefs, derefs.parent(deref));
        if (!plan.kept_levels.contains(level))
            plan.splits[level[0]] = true;
    }
    return plan;
}

class Splitter : public Replay {
public:
    Splitter(Builder& builder, const Function& function, const SplitPlan& plan)
        : Replay(builder, function), derefs_(builder), plan_(plan) {}

private:
    Value instr(Id id) override {
        Instr access = mapped(id);
        if (access.op == Op::copy_deref && (is_split(access.src[0]) || is_split(access.src[1]))) {
            for_each_copied_leaf(b, access.src[0], access.src[1], [&](Value to, Value from) {
                const Value value = b.load(redirect(from), access.memory.access);
                b.store(redirect(to), value, 0xf, access.memory.access);
            });
            return {};
        }
        if (access.op == Op::load_deref || access.op == Op::store_deref)
            access.src[0] = redirect(access.src[0]);
        return b.emit(access);
    }

    bool is_split(Value deref) const {
        const std::optional<uint32_t> variable = derefs_.variable_id(deref);
        return variable && plan_.splits[*variable];
    }

    // The same place, in the piece that holds it.
    Value redirect(Value deref) {
        if (!is_split(deref))
            return deref;
        std::vector<Value> indices; // innermost first
        if (const Value component = derefs_.component_index(deref))
            indices.push_back(component);

        Value link = derefs_.whole_vector(deref);
        const Type* piece_type = derefs_.type(link);
        uint32_t first_scalar = 0;
        for (; derefs_.parent(link); link = derefs_.parent(link)) {
            const Instr& step = b.def(link);
            const Type* outer = derefs_.type(step.src[0]);
            if (step.op == Op::deref_member) {
                first_scalar += outer->fields[step.deref.index].first_scalar;
            } else if (plan_.kept_levels.contains(level_of(derefs_, step.src[0]))) {
                indices.push_back(step.src[1]);
                piece_type = b.shader().types.array(piece_type, outer->length);
            } else {
                first_scalar += b.constant_bits(step.src[1]) * outer->element->scalars;
            }
        }

        Value result = b.deref_var(piece(b.def(link).deref.index, first_scalar, piece_type));
        for (; !indices.empty(); indices.pop_back())
            result = b.deref_array(result, indices.back());
        return result;
    }

    uint32_t piece(uint32_t whole, uint32_t first_scalar, const Type* type) {
        const auto [entry, is_new] = pieces_.try_emplace({whole, first_scalar});
        if (is_new) {
            Variable variable = b.shader().variables[whole];
            variable.type = type;
            entry->second = b.shader().add_variable(variable);
        }
        return entry->second;
    }

    Derefs derefs_;
    const SplitPlan& plan_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> pieces_;
};

} // namespace

bool split_variables(PassContext& pass) {
    if (!pass.contents.modes.any(private_modes))
        return false;
    const SplitPlan plan = plan_splits(pass.shader);
    if (!plan.any())
        return false;
    rewrite<Splitter>(pass.shader, pass.shader.main(), plan);
    return true;
}

} // namespace tepui::nir
