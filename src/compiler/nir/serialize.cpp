// Shaders as bytes. Plain data is copied whole; what is read back is validated before anyone uses it.
#include "compiler/nir/serialize.hpp"

#include "compiler/nir/shader.hpp"
#include "compiler/nir/validate.hpp"

namespace tepui::nir {
namespace {

constexpr uint32_t removed_type = UINT32_MAX;

template <class Info, class Visitor>
void visit_plain_info(Info& info, Visitor visit) {
    visit(info.uniform_bytes, info.inputs, info.outputs, info.clip_distances, info.xfb_strides, info.geometry,
          info.tessellation, info.fragment, info.compute);
}

void write_types(BlobWriter& out, const TypeTable& types) {
    out.write(types.size());
    for (uint32_t id = TypeTable::static_count; id < types.size(); ++id) {
        const Type* type = types[id];
        out.write(type->base);
        if (type->is_array()) {
            out.write(type->element->id);
            out.write(type->length);
            continue;
        }
        out.write_sequence(type->name);
        out.write(static_cast<uint32_t>(type->fields.size()));
        for (const Field& field : type->fields) {
            out.write_sequence(field.name);
            out.write(field.type->id);
            out.write(field.qualifiers);
        }
    }
}

class ShaderReader {
public:
    ShaderReader(BlobReader& in, Shader& shader) : in_(in), shader_(shader) {}

    bool read() {
        visit_plain_info(shader_.info, [&](auto&... fields) {
            ((fields = in_.read<std::remove_reference_t<decltype(fields)>>()), ...);
        });
        in_.read_sequence(shader_.info.xfb);
        shader_.entry = in_.read<uint32_t>();
        shader_.exactness_known = in_.read<uint8_t>();
        for (const auto end = in_.read<uint32_t>(); shader_.types.size() < end && ok();)
            read_type();
        for (auto left = in_.read<uint32_t>(); left > 0 && ok(); --left)
            read_variable();
        for (auto left = in_.read<uint32_t>(); left > 0 && ok(); --left) {
            const std::string_view name = read_name();
            Function& function = shader_.functions[shader_.add_function(name, in_.read<Shape>())];
            in_.read_sequence(function.body);
            in_.read_sequence(function.lists);
        }
        return ok();
    }

private:
    bool ok() const { return !in_.failed() && !bad_type_; }

    std::string_view read_name() {
        in_.read_sequence(name_);
        return shader_.arena.copy(std::string_view(name_));
    }

    const Type* known_type(uint32_t id) {
        bad_type_ |= id >= shader_.types.size() || shader_.types[id]->depth > max_type_depth;
        return bad_type_ ? void_type() : shader_.types[id];
    }

    void read_type() {
        const auto base = in_.read<BaseType>();
        if (base == BaseType::array) {
            const Type* element = known_type(in_.read<uint32_t>());
            shader_.types.array(element, in_.read<uint32_t>());
            return;
        }
        const std::string_view name = read_name();
        std::vector<Field> fields;
        for (auto left = in_.read<uint32_t>(); left > 0 && ok(); --left)
            fields.push_back({read_name(), known_type(in_.read<uint32_t>()), in_.read<Qualifiers>()});
        bad_type_ |= !shader_.types.record(base, name, fields)->is_record();
    }

    void read_variable() {
        auto variable = in_.read<Variable>();
        const auto type = in_.read<uint32_t>();
        variable.type = type == removed_type ? nullptr : known_type(type);
        variable.name = read_name();
        in_.read_sequence(words_);
        variable.initializer = words_;
        shader_.add_variable(variable);
    }

    BlobReader& in_;
    Shader& shader_;
    std::string name_;
    std::vector<uint32_t> words_;
    bool bad_type_ = false;
};

} // namespace

void serialize(const Shader& shader, BlobWriter& out) {
    out.write(shader.stage());
    visit_plain_info(shader.info, [&](const auto&... fields) { (out.write(fields), ...); });
    out.write_sequence(shader.info.xfb);
    out.write(shader.entry);
    out.write(shader.exactness_known);
    write_types(out, shader.types);

    out.write(static_cast<uint32_t>(shader.variables.size()));
    for (const Variable& variable : shader.variables) {
        Variable plain = variable;
        plain.name = {};
        plain.type = nullptr;
        plain.initializer = {};
        out.write(plain);
        out.write(variable.type ? variable.type->id : removed_type);
        out.write_sequence(variable.name);
        out.write_sequence(variable.initializer);
    }

    out.write(static_cast<uint32_t>(shader.functions.size()));
    for (const Function& function : shader.functions) {
        out.write_sequence(function.name);
        out.write(function.result);
        out.write_sequence(function.body);
        out.write_sequence(function.lists);
    }
}

std::unique_ptr<Shader> deserialize(BlobReader& in) {
    auto shader = std::make_unique<Shader>(in.read<Stage>());
    if (!ShaderReader(in, *shader).read() || !validate(*shader).empty())
        return nullptr;
    gather_info(*shader);
    return shader;
}

} // namespace tepui::nir
