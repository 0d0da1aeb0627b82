// Where each step of a deref chain leads, for the interpreter.
#include "compiler/nir/interpret_memory.hpp"

namespace tepui::nir {
namespace {

using Spacing = Pointer::Spacing;
using Choice = Pointer::Choice;

// Larger variables behave as if the rest were out of bounds.
constexpr uint32_t max_interpreted_words = 1 << 20;

std::span<uint32_t> slot_words(Machine::Slots& slots) {
    return {slots[0].data(), slots.size() * 4};
}

uint32_t count_samplers(const Type* type) {
    if (!type->has_opaque || type->is_opaque())
        return type->has_opaque;
    uint32_t count = type->is_array() ? type->length * count_samplers(type->element) : 0;
    for (const Field& field : type->fields)
        count += count_samplers(field.type);
    return count;
}

uint32_t count_blocks(const Type* type) {
    return type->is_array() ? type->length * count_blocks(type->element) : 1;
}

Spacing slot_spacing(const Shader& shader, Mode mode, int slot) {
    const bool varying = shader.stage() != (mode == Mode::input ? Stage::vertex : Stage::fragment);
    return varying && slot == varying_clip_distance0 ? Spacing::scalars : Spacing::slots;
}

bool has_builtin_members(const Variable* variable) {
    return variable && variable->builtin && variable->type->without_arrays()->base == BaseType::block;
}

} // namespace

Pointer InvocationMemory::buffer(Mode mode, uint32_t slot) const {
    const bool uniform = mode == Mode::uniform_buffer;
    auto& buffers = uniform ? machine_.uniform_buffers : machine_.storage_buffers;
    return {.words = slot < buffers.size() ? buffers[slot] : std::span<uint32_t>(),
            .resource = slot,
            .layout = {uniform ? Packing::std140 : Packing::std430},
            .spacing = Spacing::layout};
}

Pointer InvocationMemory::interface_variable(const Variable& variable) const {
    const bool input = variable.mode == Mode::input;
    return {.words = slot_words(input ? machine_.inputs.at(0) : machine_.outputs),
            .offset = static_cast<uint64_t>(std::max(variable.slot, 0)) * 4 + variable.component,
            .spacing = slot_spacing(shader_, variable.mode, variable.slot)};
}

Pointer InvocationMemory::variable(const Variable& variable) {
    const Mode mode = variable.mode;
    const auto slot =
        static_cast<uint32_t>(variable.slot >= 0 ? variable.slot : std::max(variable.binding, 0));
    const Type* base = variable.type->without_arrays();
    Pointer pointer;
    if (base->base == BaseType::atomic_counter) {
        pointer = {.words = buffer(Mode::storage_buffer, slot).words, .offset = variable.offset / 4};
    } else if (mode == Mode::uniform_buffer || mode == Mode::storage_buffer) {
        pointer = buffer(mode, slot);
        pointer.choice = base->base == BaseType::block ? Choice::buffer : Choice::none;
    } else if (mode == Mode::uniform && (variable.slot >= 0 || variable.type->has_opaque)) {
        const uint32_t first_sampler =
            base->is_opaque() ? slot : static_cast<uint32_t>(variable.sampler_slot);
        pointer = {.words = machine_.uniforms,
                   .offset = slot / 4,
                   .resource = first_sampler,
                   .spacing = Spacing::layout};
    } else if (mode == Mode::system_value && slot < system_value_count) {
        pointer.words = system_values[slot];
    } else if ((mode == Mode::input || mode == Mode::output) &&
               (variable.slot >= 0 || has_builtin_members(&variable))) {
        pointer = interface_variable(variable);
    } else {
        std::vector<uint32_t>& words = (mode == Mode::shared ? shared_ : private_)[&variable];
        if (words.empty()) {
            words.assign(variable.initializer.begin(), variable.initializer.end());
            words.resize(std::min(variable.type->scalars, max_interpreted_words));
        }
        pointer.words = words;
    }
    if (mode == Mode::input && shader_.stage() == Stage::geometry && variable.type->is_array())
        pointer.choice = Choice::vertex;
    pointer.variable = &variable;
    pointer.layout = variable.layout();
    return pointer;
}

Pointer InvocationMemory::member(Pointer parent, const Type* type, unsigned field) const {
    const Field& wanted = type->fields[field];
    parent.choice = Choice::none;
    if (has_builtin_members(parent.variable) && parent.spacing == Spacing::slots) {
        parent.offset = static_cast<uint16_t>(wanted.qualifiers.location) * uint64_t{4};
        parent.spacing = slot_spacing(shader_, parent.variable->mode, wanted.qualifiers.location);
        return parent;
    }
    for (const Field& earlier : type->fields.first(field)) {
        parent.resource += count_samplers(earlier.type);
        parent.offset += parent.spacing == Spacing::slots ? earlier.type->slots * uint64_t{4} : 0;
    }
    if (parent.spacing != Spacing::slots)
        parent.offset +=
            parent.spacing == Spacing::layout ? wanted.offset(parent.layout) / 4 : wanted.first_scalar;
    parent.layout = wanted.layout(parent.layout);
    return parent;
}

Pointer InvocationMemory::element(Pointer parent, const Type* type, uint32_t index) const {
    if (type->length && index >= type->length)
        return {};
    if (parent.choice == Choice::buffer) {
        parent.resource += index * count_blocks(type->element);
        parent.words = buffer(parent.variable->mode, parent.resource).words;
    } else if (parent.choice == Choice::vertex) {
        parent.choice = Choice::none;
        if (parent.variable->slot >= 0 || has_builtin_members(parent.variable))
            parent.words =
                index < machine_.inputs.size() ? slot_words(machine_.inputs[index]) : std::span<uint32_t>();
    } else if (type->is_leaf()) {
        parent.offset += uint64_t{index} * parent.component_stride;
    } else if (parent.spacing != Spacing::layout) {
        parent.offset += uint64_t{index} * (parent.spacing == Spacing::slots ? type->element->slots * 4
                                                                             : type->element->scalars);
    } else if (type->is_matrix() && parent.layout.row_major) {
        parent.offset += index;
        parent.component_stride = type->stride(parent.layout) / 4;
    } else {
        parent.offset += uint64_t{index} * (type->stride(parent.layout) / 4);
        parent.resource += index * count_samplers(type->element);
    }
    return parent;
}

Pointer InvocationMemory::neighbour(Pointer parent, const Type* type, int32_t index) {
    const uint32_t alignment =
        std::max(type->alignment(parent.layout), parent.layout.packing == Packing::std140 ? 16U : 4U);
    const uint32_t padded = (type->size(parent.layout) + alignment - 1) / alignment * alignment;
    parent.offset += static_cast<uint64_t>(int64_t{index} *
                                           (parent.spacing == Spacing::layout ? padded / 4 : type->scalars));
    return parent;
}

void InvocationMemory::copy(const Pointer& to, const Pointer& from, const Type* type) const {
    if (type->is_leaf()) {
        for (unsigned i = 0; i < type->rows; ++i)
            to.write(i, type->base == BaseType::boolean ? from.read(i) != 0 : from.read(i));
        return;
    }
    for (uint32_t i = 0; i < type->length; ++i)
        copy(element(to, type, i), element(from, type, i), type->element);
    for (unsigned i = 0; i < type->fields.size(); ++i)
        copy(member(to, type, i), member(from, type, i), type->fields[i].type);
}

} // namespace tepui::nir
