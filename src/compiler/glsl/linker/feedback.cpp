// Transform feedback: from the names that the application gave to the components that are recorded.
#include <algorithm>
#include <charconv>

#include "compiler/glsl/linker/linker.hpp"

namespace tepui::glsl {

namespace {

// Part of an output.
struct Selection {
    uint32_t variable;
    const nir::Type* type;
    uint32_t first_vector = 0;
};

// Takes the identifier at the front of `path`.
std::string_view take_identifier(std::string_view& path) {
    const std::string_view identifier = path.substr(0, path.find_first_of(".["));
    path.remove_prefix(identifier.size());
    return identifier;
}

bool select_member(Selection& selection, std::string_view name) {
    uint32_t first_vector = selection.first_vector;
    for (const nir::Field& field : selection.type->fields) {
        if (field.name == name) {
            selection = {selection.variable, field.type, first_vector};
            return true;
        }
        first_vector += field.type->slots;
    }
    return false;
}

// `path` follows an opening bracket.
bool select_element(Selection& selection, std::string_view& path) {
    uint32_t index = 0;
    const auto [stop, error] = std::from_chars(path.data(), path.data() + path.size(), index);
    path.remove_prefix(stop - path.data());
    if (error != std::errc() || !path.starts_with(']') || !selection.type->is_array() ||
        index >= selection.type->length)
        return false;
    path.remove_prefix(1);
    selection.type = selection.type->element;
    selection.first_vector += index * selection.type->slots;
    return true;
}

std::optional<Selection> select_variable(LinkedStage& stage, std::string_view name) {
    for (const nir::Variable* output : stage.variables(nir::Mode::output)) {
        Selection selection{stage.id_of(*output), output->type};
        if (output->name.empty() ? select_member(selection, name) : external_name(*output) == name)
            return selection;
    }
    // These exist even if the source never names them.
    const bool is_position = name == "gl_Position";
    if (!is_position && name != "gl_PointSize")
        return std::nullopt;
    const nir::Type* type = nir::vector_type(nir::BaseType::float32, is_position ? 4 : 1);
    return Selection{
        stage.nir->add_variable({.name = name,
                                 .type = type,
                                 .mode = nir::Mode::output,
                                 .builtin = true,
                                 .slot = is_position ? nir::varying_position : nir::varying_point_size}),
        type};
}

std::optional<Selection> select_output(LinkedStage& stage, std::string_view path) {
    std::optional<Selection> selection = select_variable(stage, take_identifier(path));
    while (selection && !path.empty()) {
        const char step = path[0];
        path.remove_prefix(1);
        if (step == '.' ? !select_member(*selection, take_identifier(path))
                        : step != '[' || !select_element(*selection, path))
            return std::nullopt;
    }
    return selection;
}

void add_capture(Linker& linker, LinkedStage& stage, const std::string& name) {
    const std::optional<Selection> selection = select_output(stage, name);
    if (!selection)
        return linker.error("transform feedback names '{}', which is not an output", name);
    const nir::Type* type = selection->type;
    const nir::Type* element = type->is_array() ? type->element : type;
    if (!element->is_basic())
        return linker.error("transform feedback must name the parts of '{}' one by one", name);

    std::vector<Capture>& captures = linker.program->captures;
    const bool interleaved = linker.settings.feedback_interleaved;
    const auto buffer = interleaved ? 0 : static_cast<uint32_t>(captures.size());
    uint32_t& stride = linker.reflection.facts.feedback_strides[buffer];
    const Capture capture{
        selection->variable, selection->first_vector, type->slots, element->rows, buffer, stride};
    for (const Capture& other : captures) {
        if (other.variable == capture.variable &&
            other.first_vector < capture.first_vector + capture.vectors &&
            capture.first_vector < other.first_vector + other.vectors)
            return linker.error("transform feedback names '{}' more than once", name);
    }
    captures.push_back(capture);
    Resource& resource = linker.add_resource(Interface::feedback_varying, name, type, stage.bit());
    resource.block = static_cast<int32_t>(buffer);
    resource.offset = static_cast<int32_t>(stride);
    stride += 4 * type->scalars;
    linker.check_limit(stride / 4,
                       interleaved ? linker.limits.feedback_interleaved_components
                                   : linker.limits.feedback_separate_components,
                       "transform feedback components in one buffer");
}

} // namespace

void find_captures(Linker& linker) {
    const std::vector<std::string>& names = linker.settings.feedback_varyings;
    LinkedStage* stage = linker.last_vertex_stage();
    if (!names.empty() && !stage)
        return linker.error("transform feedback needs a vertex, evaluation or geometry shader");
    if (!linker.settings.feedback_interleaved)
        linker.check_limit(names.size(), std::min(linker.limits.feedback_buffers, nir::max_xfb_buffers),
                           "transform feedback buffers");
    for (size_t i = 0; i < names.size() && !linker.failed(); ++i)
        add_capture(linker, *stage, names[i]);
}

void lay_out_captures(Linker& linker) {
    if (linker.program->captures.empty())
        return;
    const LinkedStage& stage = *linker.last_vertex_stage();
    nir::ShaderInfo& info = stage.nir->info;
    info.xfb_strides = linker.reflection.facts.feedback_strides;
    for (const Capture& capture : linker.program->captures) {
        const nir::Variable& output = stage.nir->variables[capture.variable];
        if (!stage.uses[capture.variable].written)
            continue;
        const bool is_copy = output.captured_slot >= 0;
        const uint32_t stride = is_copy || output.is_tight ? capture.rows : 4;
        const uint32_t first = 4 * (is_copy ? output.captured_slot : output.slot) + output.component;
        for (uint32_t done = 0; done < capture.vectors * capture.rows;) {
            const uint32_t place =
                first + (capture.first_vector + done / capture.rows) * stride + done % capture.rows;
            const uint32_t count = std::min(capture.rows - done % capture.rows, 4 - place % 4);
            info.xfb.push_back({.slot = static_cast<uint8_t>(place / 4),
                                .component = static_cast<uint8_t>(place % 4),
                                .count = static_cast<uint8_t>(count),
                                .buffer = static_cast<uint8_t>(capture.buffer),
                                .offset = capture.offset + 4 * done});
            done += count;
        }
    }
}

} // namespace tepui::glsl
