// The two ends of a program: locations for attributes and fragment outputs, and the reflection of both ends.
// From here on, a variable's location qualifier is the location that it was given.
#include <algorithm>

#include "compiler/glsl/linker/leaves.hpp"
#include "compiler/glsl/linker/linker.hpp"
#include "util/bits.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Variable;

namespace {

// Up to 32 locations.
class LocationSpace {
public:
    LocationSpace(Linker& linker, uint32_t size, std::string_view what)
        : linker_(linker), size_(size), what_(what) {}

    void claim(Variable& variable, bool may_alias) {
        const uint32_t location = variable.qualifiers.location;
        if (uint64_t{location} + variable.type->slots > size_)
            return linker_.error("{} '{}' at location {} does not fit: the limit is {}", what_, variable.name,
                                 location, size_);
        const uint32_t mask = low_bits(variable.type->slots) << location;
        if (taken_ & mask && !may_alias)
            linker_.error("{} '{}' shares a location with another", what_, variable.name);
        taken_ |= mask;
        variable.slot = static_cast<int32_t>(location);
    }

    // The largest go first, while there are long gaps.
    void allocate(std::vector<Variable*>& variables) {
        std::ranges::stable_sort(variables, std::greater(), [](const Variable* v) { return v->type->slots; });
        for (Variable* variable : variables) {
            const uint32_t count = variable->type->slots;
            uint32_t location = 0;
            while (count <= size_ - location && taken_ & low_bits(count) << location)
                ++location;
            variable->qualifiers.location = static_cast<int16_t>(location);
            claim(*variable, false);
        }
    }

    uint32_t taken() const { return taken_; }

private:
    Linker& linker_;
    const uint32_t size_;
    const std::string_view what_;
    uint32_t taken_ = 0;
};

// A location in the source wins over the application's.
void apply_binding(Variable& variable, std::span<const NameBinding> bindings) {
    if (variable.qualifiers.location >= 0)
        return;
    for (const NameBinding& binding : bindings) {
        const std::string_view name = binding.name;
        if (name == variable.name || (variable.type->is_array() && name.ends_with("[0]") &&
                                      name.substr(0, name.size() - 3) == variable.name)) {
            variable.qualifiers.location = static_cast<int16_t>(binding.location);
            variable.index = static_cast<uint8_t>(binding.blend_index);
        }
    }
}

void reflect_end(Linker& linker, Interface interface, const LinkedStage& stage, const Variable& variable) {
    const nir::Type* type = vertex_type(stage.stage(), variable);
    std::string name(variable.name.empty() ? "" : external_name(variable));
    int32_t location = variable.builtin ? -1 : variable.qualifiers.location;
    for_each_leaf(name, {type}, [&](const Leaf& leaf) {
        Resource& resource = linker.add_resource(interface, name, leaf.type, stage.bit());
        resource.location = location;
        resource.blend_index = variable.index;
        resource.is_per_patch = variable.qualifiers.patch != 0;
        location += location >= 0 ? static_cast<int32_t>(leaf.type->slots) : 0;
        return true;
    });
}

} // namespace

void place_attributes(Linker& linker, LinkedStage& vertex) {
    LocationSpace space(linker, linker.limits.vertex_attribs, "attribute");
    std::vector<Variable*> unplaced;
    for (Variable* input : vertex.variables(Mode::input)) {
        if (input->builtin || !vertex.use_of(*input).read)
            continue;
        apply_binding(*input, linker.settings.attributes);
        if (input->qualifiers.location >= 0)
            space.claim(*input, !vertex.language.at_least(300, never));
        else
            unplaced.push_back(input);
    }
    ProgramFacts& facts = linker.reflection.facts;
    // gl_Vertex is attribute 0 by another name. The other built-in attributes take what is left.
    std::vector<Variable*> builtins;
    for (Variable* input : vertex.variables(Mode::input)) {
        if (!input->builtin || !vertex.use_of(*input).read)
            continue;
        input->qualifiers.location = 0;
        if (input->slot == nir::attrib_position)
            space.claim(*input, true);
        else
            builtins.push_back(input);
    }
    space.allocate(unplaced);
    for (Variable* input : builtins) {
        const auto source = static_cast<uint8_t>(input->slot);
        space.allocate(unplaced = {input});
        if (!linker.failed())
            facts.attribute_sources[input->slot] = source;
    }
    facts.attributes = space.taken();
    facts.reads_vertex_id = std::ranges::any_of(vertex.nir->variables, [&](const Variable& variable) {
        return variable.mode == Mode::system_value &&
               variable.slot == static_cast<int>(nir::SystemValue::vertex_id) && vertex.use_of(variable).read;
    });
}

void place_fragment_outputs(Linker& linker, LinkedStage& fragment) {
    const Limits& limits = linker.limits;
    LocationSpace first_sources(linker, limits.draw_buffers, "output");
    LocationSpace second_sources(linker, limits.dual_source_draw_buffers, "second-source output");
    std::vector<Variable*> unplaced;
    unsigned declared = 0;
    unsigned builtin_colors = 0;
    for (Variable* output : fragment.variables(Mode::output)) {
        if (output->builtin) {
            builtin_colors += output->written && output->slot == nir::result_color0 ? 1 : 0;
            continue;
        }
        ++declared;
        apply_binding(*output, linker.settings.fragment_outputs);
        if (output->qualifiers.location < 0) {
            unplaced.push_back(output);
        } else if (output->index == 0) {
            first_sources.claim(*output, false);
        } else {
            second_sources.claim(*output, false);
            output->slot = nir::result_dual_source;
        }
    }
    if (builtin_colors > 1)
        linker.error("the fragment shader writes both gl_FragColor and gl_FragData");
    if (fragment.language.es && !fragment.language.has(Extension::ext_blend_func_extended) && declared > 1 &&
        !unplaced.empty())
        linker.error("output '{}' needs a location, as it is not the only one", unplaced[0]->name);
    first_sources.allocate(unplaced);
    if (second_sources.taken() != 0 && first_sources.taken() > low_bits(limits.dual_source_draw_buffers))
        linker.error("with dual-source blending, the limit is {} draw buffer",
                     limits.dual_source_draw_buffers);
}

void reflect_inputs_and_outputs(Linker& linker) {
    const LinkedStage& first = linker.stages.front();
    for (const Variable& variable : first.nir->variables) {
        const bool is_input = variable.mode == Mode::input || variable.mode == Mode::system_value;
        if (variable.type && is_input && first.use_of(variable).read)
            reflect_end(linker, Interface::input, first, variable);
    }
    const LinkedStage& last = linker.stages.back();
    for (const Variable* output : last.variables(Mode::output)) {
        if (output->slot >= 0 && output->used)
            reflect_end(linker, Interface::output, last, *output);
    }
}

} // namespace tepui::glsl
