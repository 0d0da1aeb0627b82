// Making and copying the parts of a shader.
#include "compiler/nir/shader.hpp"

namespace tepui::nir {

std::optional<uint32_t> Function::uniform_constant(Value value) const {
    if (!is_constant(value))
        return std::nullopt;
    for (unsigned i = 1; i < value.components(); ++i)
        if (constant(value, i) != constant(value))
            return std::nullopt;
    return constant(value);
}

uint32_t Shader::add_variable(const Variable& variable) {
    Variable& added = variables.emplace_back(variable);
    added.name = arena.copy(added.name);
    added.initializer = arena.copy(added.initializer);
    return static_cast<uint32_t>(variables.size() - 1);
}

uint32_t Shader::add_function(std::string_view name, Shape result) {
    functions.push_back({arena.copy(name), result, {}, {}});
    return static_cast<uint32_t>(functions.size() - 1);
}

std::unique_ptr<Shader> Shader::clone() const {
    auto copy = std::make_unique<Shader>(stage());
    copy->info = info;
    copy->entry = entry;
    copy->exactness_known = exactness_known;

    // A type follows its parts, so making them in order gives the same ids.
    std::vector<Field> fields;
    for (uint32_t id = TypeTable::static_count; id < types.size(); ++id) {
        const Type* type = types[id];
        if (type->is_array()) {
            copy->types.array(copy->types[type->element->id], type->length);
            continue;
        }
        fields.assign(type->fields.begin(), type->fields.end());
        for (Field& field : fields)
            field.type = copy->types[field.type->id];
        copy->types.record(type->base, type->name, fields);
    }

    copy->variables.reserve(variables.size());
    for (Variable variable : variables) {
        if (variable.type)
            variable.type = copy->types[variable.type->id];
        copy->add_variable(variable);
    }
    copy->functions = functions;
    for (Function& function : copy->functions)
        function.name = copy->arena.copy(function.name);
    return copy;
}

Shape shape_of(SystemValue value) {
    switch (value) {
    case SystemValue::frag_coord: return 4;
    case SystemValue::front_facing:
    case SystemValue::helper_invocation: return {1, 1};
    case SystemValue::point_coord:
    case SystemValue::sample_position: return 2;
    case SystemValue::tess_coord:
    case SystemValue::local_invocation_id:
    case SystemValue::workgroup_id:
    case SystemValue::num_workgroups:
    case SystemValue::global_invocation_id: return 3;
    default: return 1;
    }
}

const Type* step_type(const Type* parent, const Instr& step) {
    if (step.op == Op::deref_member)
        return step.deref.index < parent->fields.size() ? parent->fields[step.deref.index].type : nullptr;
    return step.op == Op::deref_array ? parent->element : parent;
}

Shape implied_shape(const Shader& shader, const Function& function, const Instr& instr) {
    const std::span<const Value> sources = function.sources(instr);
    const Payload payload = info(instr.op).payload;
    if (is_alu(instr.op))
        return alu_shape(instr.op, function.shape(sources.back()));
    if (payload == Payload::tex || payload == Payload::image)
        return sampled_shape(instr);
    switch (instr.op) {
    case Op::vec: return {instr.src[3] ? 4U : instr.src[2] ? 3U : 2U, function.shape(sources[0]).bits};
    case Op::load_deref: return shape_of(shader.types[function.def(sources[0]).deref.type]);
    case Op::load_system_value: return shape_of(static_cast<SystemValue>(instr.io.slot));
    default: return has_trait(instr.op, op_result) ? Shape(1) : Shape();
    }
}

} // namespace tepui::nir
