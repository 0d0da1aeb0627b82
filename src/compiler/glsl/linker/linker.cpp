#include "compiler/glsl/linker/linker.hpp"

namespace tepui::glsl {

namespace {

constexpr unsigned most_reported_errors = 20;

ValueKind value_kind(nir::BaseType base) {
    switch (base) {
    case nir::BaseType::int32: return ValueKind::int32;
    case nir::BaseType::uint32: return ValueKind::uint32;
    case nir::BaseType::boolean: return ValueKind::boolean;
    case nir::BaseType::sampler: return ValueKind::sampler;
    case nir::BaseType::image: return ValueKind::image;
    case nir::BaseType::atomic_counter: return ValueKind::atomic_counter;
    default: return ValueKind::float32;
    }
}

ValueType value_type(const nir::Type* type) {
    static_assert(static_cast<int>(TextureShape::external) == static_cast<int>(nir::Dim::external));
    if (type->is_basic())
        return {value_kind(type->base), type->rows, type->columns};
    return {.kind = value_kind(type->base),
            .texel = value_kind(type->sampler.result),
            .shape = static_cast<TextureShape>(type->sampler.dim),
            .arrayed = type->sampler.arrayed,
            .shadow = type->sampler.shadow};
}

} // namespace

LinkedProgram::LinkedProgram() = default;
LinkedProgram::~LinkedProgram() = default;

std::vector<nir::Variable*> LinkedStage::variables(nir::Mode mode) const {
    std::vector<nir::Variable*> found;
    found.reserve(16);
    for (nir::Variable& variable : nir->variables) {
        if (variable.type && variable.mode == mode)
            found.push_back(&variable);
    }
    return found;
}

uint8_t Global::live_stages() const {
    uint8_t stages = 0;
    for (const StageVariable& declaration : declarations)
        stages |= declaration.stage->uses[declaration.id].used() ? declaration.stage->bit() : 0;
    return stages;
}

void Global::set_slot(uint32_t slot) const {
    for (const StageVariable& declaration : declarations)
        declaration->slot = static_cast<int32_t>(slot);
}

void Linker::report(fmt::string_view pattern, fmt::format_args arguments) {
    if (++errors > most_reported_errors)
        return;
    log += "error: ";
    append_formatted(log, pattern, arguments);
    log += '\n';
}

void Linker::check_limit(uint64_t count, uint64_t limit, std::string_view what, const LinkedStage* stage) {
    if (count > limit)
        error("the {}{} needs {} {}, and the limit is {}", stage ? nir::name(stage->stage()) : "program",
              stage ? " shader" : "", count, what, limit);
}

LinkedStage* Linker::find(nir::Stage stage) {
    for (LinkedStage& candidate : stages) {
        if (candidate.stage() == stage)
            return &candidate;
    }
    return nullptr;
}

LinkedStage* Linker::last_vertex_stage() {
    for (const nir::Stage stage : {nir::Stage::geometry, nir::Stage::tess_eval}) {
        if (LinkedStage* found = find(stage))
            return found;
    }
    return find(nir::Stage::vertex);
}

Range Linker::add_name(std::string_view name) {
    const Range range{static_cast<uint32_t>(reflection.names.size()), static_cast<uint32_t>(name.size())};
    reflection.names += name;
    return range;
}

Resource& Linker::add_resource(Interface interface, std::string_view name, const nir::Type* type,
                               uint8_t stage_mask) {
    Resource& resource = reflection.list(interface).emplace_back();
    resource.name = add_name(name);
    resource.type = value_type(type->without_arrays());
    resource.stages = stage_mask;
    resource.is_array = type->is_array();
    resource.array_size = type->is_array() ? type->length : 1;
    if (type->is_array() && interface != Interface::feedback_varying)
        resource.name.count += add_name("[0]").count;
    return resource;
}

} // namespace tepui::glsl
