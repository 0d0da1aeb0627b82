// The default uniform block: offsets in the constants, slots for samplers and images, and locations.
#include <algorithm>

#include "compiler/glsl/linker/leaves.hpp"
#include "compiler/glsl/linker/linker.hpp"
#include "util/bits.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Variable;

namespace {

constexpr uint32_t vector_bytes = 16;

bool is_default_uniform(const Variable& variable) {
    return variable.mode == nir::Mode::uniform &&
           variable.type->without_arrays()->base != BaseType::atomic_counter;
}

uint64_t count_locations(const nir::Type* type) {
    uint64_t count = type->without_arrays()->is_record() ? 0 : 1;
    for (const nir::Field& field : type->without_arrays()->fields)
        count += count_locations(field.type);
    return count * count_elements(type);
}

struct ActiveUniform {
    const Global* global;
    uint8_t stages;
    uint32_t offset = 0;
    int32_t location = -1;
};

// The words of a vector that a uniform takes; 4 if it needs its vectors to itself.
unsigned packing_width(const Variable& variable) {
    return variable.type->is_leaf() && !variable.builtin ? variable.type->rows : 4;
}

// Wide uniforms go first, and scalars then fill the gaps that vec3s leave.
void pack_constants(std::span<ActiveUniform> uniforms, uint32_t& size) {
    std::vector<uint32_t> gaps;
    for (unsigned width = 4; width > 0; --width) {
        for (ActiveUniform& uniform : uniforms) {
            const Variable& variable = uniform.global->variable();
            if (packing_width(variable) != width || variable.type->without_arrays()->is_opaque())
                continue;
            if (width == 1 && !gaps.empty()) {
                uniform.offset = gaps.back();
                gaps.pop_back();
                continue;
            }
            uniform.offset = size;
            if (width == 3)
                gaps.push_back(size + 12);
            size += width >= 3 ? align_up(variable.type->size({}), vector_bytes) : 4 * width;
        }
    }
    size = align_up(size, vector_bytes);
}

class UniformLocations {
public:
    explicit UniformLocations(Linker& linker) : linker_(linker) {}

    void claim(const Variable& variable, uint32_t first) {
        const uint64_t end = first + count_locations(variable.type);
        if (end > linker_.limits.uniform_locations)
            return linker_.error("uniform '{}' does not fit: the limit is {} locations", variable.name,
                                 linker_.limits.uniform_locations);
        taken_.resize(std::max<size_t>(taken_.size(), end));
        const std::span run = std::span(taken_).subspan(first, end - first);
        if (std::ranges::count(run, 1) > 0)
            linker_.error("uniform '{}' shares a location with another", variable.name);
        std::ranges::fill(run, 1);
    }

    uint32_t allocate(const Variable& variable) {
        while (first_free_ < taken_.size() && taken_[first_free_])
            ++first_free_;
        const uint64_t count = count_locations(variable.type);
        uint32_t first = first_free_;
        for (uint32_t i = first; i < taken_.size() && i < first + count; ++i)
            first = taken_[i] ? i + 1 : first;
        claim(variable, first);
        return first;
    }

private:
    Linker& linker_;
    std::vector<uint8_t> taken_;
    uint32_t first_free_ = 0;
};

// Returns the active uniforms. An inactive one keeps a location that the source gives it.
std::vector<ActiveUniform> locate_uniforms(Linker& linker) {
    UniformLocations locations(linker);
    std::vector<ActiveUniform> active;
    active.reserve(linker.globals.size());
    for (const Global& global : linker.globals) {
        const Variable& variable = global.variable();
        if (!is_default_uniform(variable) || linker.failed())
            continue;
        const int32_t location = variable.qualifiers.location;
        if (location >= 0)
            locations.claim(variable, location);
        // Programs look for a uniform that has an initialiser, whether it is used or not.
        const uint8_t kept_for = variable.initializer.empty() ? 0 : global.declarations[0].stage->bit();
        if (const uint8_t stages = global.live_stages() | kept_for)
            active.push_back({&global, stages, 0, location});
        else if (location >= 0)
            linker.reflection.idle_locations.push_back(
                {static_cast<uint32_t>(location), static_cast<uint32_t>(count_locations(variable.type))});
    }
    for (ActiveUniform& uniform : active) {
        if (uniform.location < 0 && !uniform.global->variable().builtin && !linker.failed())
            uniform.location = static_cast<int32_t>(locations.allocate(uniform.global->variable()));
    }
    return active;
}

void write_initializer(std::span<uint32_t> constants, const Leaf& leaf, std::span<const uint32_t> values) {
    const unsigned rows = leaf.element()->rows;
    for (size_t i = 0; i < leaf.type->scalars; ++i)
        constants[leaf.offset / 4 + i / rows * 4 + i % rows] = values[i];
}

void place_uniform(Linker& linker, const ActiveUniform& uniform) {
    Reflection& reflection = linker.reflection;
    SlotCounts& slots = reflection.facts.slots;
    const Variable& variable = uniform.global->variable();
    const auto next_slot = [&](const nir::Type* type) -> uint32_t& {
        return type->base == BaseType::image ? slots.images : slots.samplers;
    };
    const nir::Type* element = variable.type->without_arrays();
    uniform.global->set_slot(element->is_opaque() ? next_slot(element) : uniform.offset);
    for (const StageVariable& declaration : uniform.global->declarations)
        declaration->sampler_slot = static_cast<int32_t>(slots.samplers);
    if (variable.builtin)
        reflection.state.push_back(
            {variable.name == "gl_DepthRange" ? StateKind::depth_range : StateKind::compatibility,
             uniform.offset, linker.add_name(variable.name)});

    std::string name(variable.name);
    uint32_t elements_before = 0;
    std::span<const uint32_t> initializer = variable.initializer;
    for_each_leaf(name, {variable.type, {}, uniform.offset}, [&](const Leaf& leaf) {
        Resource& resource = linker.add_resource(Interface::uniform, name, leaf.type, uniform.stages);
        resource.location = variable.builtin ? -1 : uniform.location + static_cast<int32_t>(elements_before);
        resource.storage = leaf.offset;
        if (leaf.element()->is_opaque()) {
            resource.storage = next_slot(leaf.element());
            next_slot(leaf.element()) += leaf.elements();
            resource.has_binding = variable.binding >= 0;
            resource.binding = resource.has_binding ? variable.binding + elements_before : 0;
        } else if (!initializer.empty()) {
            write_initializer(reflection.constants, leaf, initializer);
            initializer = initializer.subspan(leaf.type->scalars);
        }
        elements_before += leaf.elements();
        return true;
    });
}

bool writes_clip_distances(const LinkedStage& stage) {
    return stage.stage() < nir::Stage::fragment &&
           std::ranges::any_of(stage.nir->variables, [](const Variable& v) {
               return v.type && v.builtin && v.mode == nir::Mode::output &&
                      v.slot == nir::varying_clip_distance0;
           });
}

// The state that lowering reads, though the source names no uniform for it.
void add_implied_state(Linker& linker) {
    const auto add = [&](StateKind kind) {
        uint32_t& size = linker.reflection.facts.slots.constants;
        linker.reflection.state.push_back({kind, size});
        size += vector_bytes;
    };
    const LinkedStage* fragment = linker.find(nir::Stage::fragment);
    if (fragment && nir::depends_on_orientation(*fragment->nir))
        add(fragment->nir->info.fragment.origin_upper_left ? StateKind::window_from_top
                                                           : StateKind::window_transform);
    if (std::ranges::any_of(linker.stages, writes_clip_distances))
        add(StateKind::clip_enables);
}

} // namespace

void place_uniforms(Linker& linker) {
    std::vector<ActiveUniform> uniforms = locate_uniforms(linker);
    if (linker.failed())
        return;
    Reflection& reflection = linker.reflection;
    pack_constants(uniforms, reflection.facts.slots.constants);
    add_implied_state(linker);
    reflection.constants.resize(reflection.facts.slots.constants / 4);
    reflection.list(Interface::uniform).reserve(uniforms.size());
    for (const ActiveUniform& uniform : uniforms)
        place_uniform(linker, uniform);
}

} // namespace tepui::glsl
