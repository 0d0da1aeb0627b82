// Inputs, outputs and system values. Both sides of a varying are declared from what the producer writes, so
// they always match. A slot is one variable, or one for each component if only part of it is captured.
#include "compiler/spirv/translator.hpp"

#include "util/bits.hpp"

namespace tepui::spirv {
namespace {

constexpr uint64_t builtin_varyings = low_bits(nir::varying_clip_vertex);

struct BuiltinForm {
    spv::BuiltIn builtin;
    Kind kind = Kind::uint32;
    spv::Capability capability = spv::CapabilityShader;
};

constexpr std::array<BuiltinForm, nir::varying_clip_vertex> varying_forms = {{
    {spv::BuiltInPosition, Kind::float32},
    {spv::BuiltInPointSize, Kind::float32},
    {spv::BuiltInClipDistance, Kind::float32, spv::CapabilityClipDistance},
    {spv::BuiltInClipDistance, Kind::float32, spv::CapabilityClipDistance},
    {spv::BuiltInLayer, Kind::uint32, spv::CapabilityGeometry},
    {spv::BuiltInViewportIndex, Kind::uint32, spv::CapabilityMultiViewport},
    {spv::BuiltInPrimitiveId, Kind::uint32, spv::CapabilityGeometry},
}};

constexpr std::array<BuiltinForm, nir::system_value_count + 1> system_value_forms = {{
    {spv::BuiltInVertexIndex},
    {spv::BuiltInInstanceIndex},
    {spv::BuiltInPrimitiveId, Kind::uint32, spv::CapabilityGeometry},
    {spv::BuiltInInvocationId},
    {spv::BuiltInFragCoord, Kind::float32},
    {spv::BuiltInFrontFacing, Kind::boolean},
    {spv::BuiltInPointCoord, Kind::float32},
    {spv::BuiltInSampleId, Kind::uint32, spv::CapabilitySampleRateShading},
    {spv::BuiltInSamplePosition, Kind::float32, spv::CapabilitySampleRateShading},
    {spv::BuiltInSampleMask},
    {spv::BuiltInHelperInvocation, Kind::boolean},
    {spv::BuiltInLocalInvocationId},
    {spv::BuiltInLocalInvocationIndex},
    {spv::BuiltInWorkgroupId},
    {spv::BuiltInNumWorkgroups},
    {spv::BuiltInGlobalInvocationId},
    {spv::BuiltInTessCoord, Kind::float32},
    {spv::BuiltInPatchVertices},
    {spv::BuiltInBaseInstance, Kind::uint32, spv::CapabilityDrawParameters},
}};

bool is_partly_captured(const nir::ShaderInfo& producer, unsigned slot, unsigned width) {
    return std::ranges::any_of(producer.xfb, [&](const nir::XfbOutput& output) {
        return output.slot == slot && (output.component > 0 || output.count != width);
    });
}

} // namespace

Word Translator::port_variable(spv::StorageClass storage, Word type) {
    const unsigned vertices = info_.vertices(storage == spv::StorageClassOutput);
    return m_.variable(storage, vertices != 0 ? m_.array_type(type, vertices) : type);
}

void Translator::declare_builtin(Port& port, spv::StorageClass storage, unsigned slot,
                                 const nir::ShaderInfo& producer) {
    const BuiltinForm form = varying_forms[slot];
    port.kind = form.kind;
    port.width = slot == nir::varying_position ? 4 : 1;
    Word type = m_.type(form.kind, port.width);
    if (form.builtin == spv::BuiltInClipDistance) {
        const unsigned length = std::max<unsigned>(producer.clip_distances, 1);
        port.array = true;
        port.first_element = slot == nir::varying_clip_distance1 ? 4 : 0;
        port.width = static_cast<uint8_t>(std::clamp(static_cast<int>(length) - port.first_element, 0, 4));
        // Both slots are one variable.
        port.variables =
            (storage == spv::StorageClassInput ? inputs_ : outputs_)[nir::varying_clip_distance0].variables;
        if (port.variables[0])
            return;
        type = m_.array_type(type, length);
    }
    port.variables[0] = port_variable(storage, type);
    m_.decorate(port.variables[0], spv::DecorationBuiltIn, {form.builtin});
    m_.require(form.capability);
    if (slot == nir::varying_point_size && nir::reads_primitives(info_.stage))
        m_.require(info_.stage == nir::Stage::geometry ? spv::CapabilityGeometryPointSize
                                                       : spv::CapabilityTessellationPointSize);
}

void Translator::declare_varying(Port& port, spv::StorageClass storage, unsigned slot,
                                 const nir::ShaderInfo& producer) {
    if (slot < nir::varying_clip_vertex)
        return declare_builtin(port, storage, slot, producer);
    // Without a producer, a stage is declared from what it reads.
    const bool alone = storage == spv::StorageClassInput && &producer == &info_;
    const nir::IoSlot& source = alone ? info_.inputs[slot] : producer.outputs[slot];
    const uint64_t slots = (alone ? info_.inputs_read : producer.outputs_written) & ~builtin_varyings;
    const auto location = static_cast<Word>(std::popcount(slots & ((uint64_t{1} << slot) - 1)));
    port.kind = source.type == Kind::float32 ? Kind::float32 : Kind::uint32;
    port.width = static_cast<uint8_t>(std::bit_width(source.components));
    port.split = !alone && is_partly_captured(producer, slot, port.width);
    for (unsigned i = 0; i < (port.split ? port.width : std::min<unsigned>(port.width, 1)); ++i) {
        port.variables[i] = port_variable(storage, m_.type(port.kind, port.split ? 1 : port.width));
        m_.decorate(port.variables[i], spv::DecorationLocation, {location});
        if (i > 0)
            m_.decorate(port.variables[i], spv::DecorationComponent, {i});
    }
}

void Translator::declare_input(unsigned slot) {
    Port& port = inputs_[slot];
    const nir::IoSlot& input = info_.inputs[slot];
    if (info_.stage == nir::Stage::vertex) {
        port = {{m_.variable(spv::StorageClassInput, m_.type(input.type, 4))}, input.type, 4};
        return m_.decorate(port.variables[0], spv::DecorationLocation, {slot});
    }
    declare_varying(port, spv::StorageClassInput, slot, options_.previous ? *options_.previous : info_);
    for (const Word variable : port.variables) {
        if (!variable || port.array || info_.stage != nir::Stage::fragment)
            continue;
        if (port.kind != Kind::float32 || input.interpolation == nir::Interpolation::flat)
            m_.decorate(variable, spv::DecorationFlat);
        else if (input.interpolation == nir::Interpolation::noperspective)
            m_.decorate(variable, spv::DecorationNoPerspective);
        if (input.sampling == nir::Sampling::sample)
            m_.require(spv::CapabilitySampleRateShading);
        if (input.sampling != nir::Sampling::center)
            m_.decorate(variable, input.sampling == nir::Sampling::sample ? spv::DecorationSample
                                                                          : spv::DecorationCentroid);
    }
}

void Translator::declare_result(unsigned slot) {
    Port& port = outputs_[slot];
    if (slot >= nir::result_depth) {
        const bool depth = slot == nir::result_depth;
        port = {.kind = depth ? Kind::float32 : Kind::uint32, .width = 1, .array = !depth};
        port.variables[0] = m_.variable(spv::StorageClassOutput,
                                        depth ? m_.type(port.kind) : m_.array_type(m_.type(port.kind), 1));
        return m_.decorate(port.variables[0], spv::DecorationBuiltIn,
                           {depth ? spv::BuiltInFragDepth : spv::BuiltInSampleMask});
    }
    const auto color = [&](Word location) {
        const Kind kind = info_.outputs[slot].type;
        const Word variable = m_.variable(spv::StorageClassOutput, m_.type(kind, 4));
        m_.decorate(variable, spv::DecorationLocation, {location});
        return Port{{variable}, kind, 4};
    };
    port = color(slot == nir::result_dual_source ? 0 : slot);
    if (slot == nir::result_dual_source)
        m_.decorate(port.variables[0], spv::DecorationIndex, {1});
    const bool dual_source = info_.outputs_written >> nir::result_dual_source & 1;
    if (slot == nir::result_color0 && info_.fragment.broadcast_color && !dual_source)
        for (Word location = 1; location < options_.broadcast_colors; ++location)
            broadcast_.push_back(color(location));
}

Translator::Port& Translator::patch_port(unsigned slot) {
    patch_.resize(nir::max_io_slots);
    Port& port = patch_[slot];
    const bool is_output = info_.stage == nir::Stage::tess_control;
    const nir::ShaderInfo& control = is_output || !options_.previous ? info_ : *options_.previous;
    if (port.variables[0] || (slot >= nir::varying_generic0 && (control.patch_slots >> slot & 1) == 0))
        return port;
    const spv::StorageClass storage = is_output ? spv::StorageClassOutput : spv::StorageClassInput;
    if (slot < nir::varying_generic0) {
        const bool is_outer = slot == nir::varying_outer_levels;
        port = {.width = static_cast<uint8_t>(is_outer ? 4 : 2), .array = true};
        port.variables[0] = m_.variable(storage, m_.array_type(m_.type(Kind::float32), port.width));
        m_.decorate(port.variables[0], spv::DecorationBuiltIn,
                    {is_outer ? spv::BuiltInTessLevelOuter : spv::BuiltInTessLevelInner});
    } else {
        // After the vertices' locations if all fit, for the tools that see one space of them.
        const Word before = std::popcount(control.outputs_written & ~builtin_varyings);
        const bool all_fit = before + std::bit_width(control.patch_slots >> nir::varying_generic0) <= 30;
        port = {{m_.variable(storage, m_.type(Kind::uint32, 4))}, Kind::uint32, 4};
        m_.decorate(port.variables[0], spv::DecorationLocation,
                    {(all_fit ? before : 0) + slot - nir::varying_generic0});
    }
    m_.decorate(port.variables[0], spv::DecorationPatch);
    return port;
}

void Translator::declare_capture() {
    std::vector<Word> captured;
    for (const nir::XfbOutput& output : info_.xfb) {
        const Port& port = outputs_[output.slot];
        for (unsigned i = 0; i < (port.split ? output.count : 1U); ++i) {
            const Word variable = port.variables[port.split ? output.component + i : 0];
            if (!variable || std::ranges::find(captured, variable) != captured.end())
                continue;
            captured.push_back(variable);
            m_.decorate(variable, spv::DecorationXfbBuffer, {output.buffer});
            m_.decorate(variable, spv::DecorationXfbStride, {info_.xfb_strides[output.buffer]});
            m_.decorate(variable, spv::DecorationOffset, {output.offset + 4 * i});
        }
    }
    m_.require(spv::CapabilityTransformFeedback);
    m_.mode(spv::ExecutionModeXfb);
}

void Translator::declare_interface() {
    for (const unsigned slot : SetBits(info_.inputs_read))
        declare_input(slot);
    for (const unsigned slot : SetBits(info_.outputs_written)) {
        if (info_.stage == nir::Stage::fragment)
            declare_result(slot);
        else
            declare_varying(outputs_[slot], spv::StorageClassOutput, slot, info_);
        for (const Word variable : outputs_[slot].variables)
            if (variable && info_.outputs[slot].invariant && slot != nir::varying_clip_distance1)
                m_.decorate(variable, spv::DecorationInvariant);
    }
    if (options_.feeds_rasterizer && !info_.xfb.empty())
        declare_capture();
}

// To one component or, without one, to the slot's only variable. `vertex` is 0 unless the port has several.
Word Translator::port_pointer(const Port& port, spv::StorageClass storage, Word vertex,
                              std::optional<unsigned> component) {
    std::array<Word, 3> chain = {port.variables[port.split ? *component : 0], vertex};
    size_t length = vertex ? 2 : 1;
    if (component && !port.split && (port.array || port.width > 1))
        chain[length++] = m_.uint(port.first_element + *component);
    if (length == 1)
        return chain[0];
    const Word type = m_.pointer_type(storage, m_.type(port.kind, component ? 1 : port.width));
    return m_.compute(spv::OpAccessChain, type, std::span(chain).first(length));
}

void Translator::load_port(Id id, const Port& port, spv::StorageClass storage) {
    const Instr& instr = f_[id];
    const Word vertex =
        instr.src[0] ? clamped(instr.src[0], info_.vertices(storage == spv::StorageClassOutput)) : 0;
    const unsigned first = instr.io.component;
    if (!port.split && !port.array && first + instr.shape.components <= port.width) {
        const Word pointer = port_pointer(port, storage, vertex, std::nullopt);
        return define_loaded(id, m_.compute(spv::OpLoad, m_.type(port.kind, port.width), {pointer}),
                             port.kind, port.width, first);
    }
    std::array<Word, 4> parts{};
    for (unsigned i = 0; i < instr.shape.components; ++i)
        parts[i] = first + i >= port.width ? m_.scalar(port.kind, 0)
                                           : m_.compute(spv::OpLoad, m_.type(port.kind),
                                                        {port_pointer(port, storage, vertex, first + i)});
    define_parts(id, parts, port.kind);
}

void Translator::store_port(const Port& port, Value value, unsigned first, Word vertex) {
    if (!port.split && !port.array && value.components() == port.width)
        return m_.code.add(spv::OpStore, {port_pointer(port, spv::StorageClassOutput, vertex, std::nullopt),
                                          use(value, port.kind)});
    for (unsigned i = 0; i < value.components() && first + i < port.width; ++i)
        m_.code.add(spv::OpStore, {port_pointer(port, spv::StorageClassOutput, vertex, first + i),
                                   use(value[i], port.kind)});
}

void Translator::store_output(const Instr& instr) {
    const Word vertex = info_.stage == nir::Stage::tess_control
                            ? system_value(static_cast<unsigned>(nir::SystemValue::invocation_id), 1)
                            : 0;
    store_port(outputs_[instr.io.slot], instr.src[0], instr.io.component, vertex);
    if (instr.io.slot == nir::result_color0)
        for (const Port& port : broadcast_)
            store_port(port, instr.src[0], instr.io.component);
}

void Translator::store_default_point_size() {
    const bool may_draw_points = info_.stage == nir::Stage::vertex ||
                                 info_.geometry.output == nir::Primitive::points ||
                                 info_.tessellation.point_mode;
    // A shader that fills the least number of components that Vulkan offers has no room for one.
    const bool is_full = std::popcount(info_.outputs_written >> nir::varying_color0) >= 31;
    if (!options_.feeds_rasterizer || !may_draw_points || is_full ||
        (info_.outputs_written >> nir::varying_point_size & 1))
        return;
    Port& port = outputs_[nir::varying_point_size];
    if (!port.variables[0])
        declare_builtin(port, spv::StorageClassOutput, nir::varying_point_size, info_);
    m_.code.add(spv::OpStore, {port.variables[0], m_.scalar(Kind::float32, std::bit_cast<uint32_t>(1.0F))});
}

Word Translator::system_value(unsigned index, unsigned width) {
    const BuiltinForm form = system_value_forms[index];
    const bool array = form.builtin == spv::BuiltInSampleMask;
    const Word type = m_.type(form.kind, width);
    Word& variable = system_values_[index];
    if (!variable) {
        variable = m_.variable(spv::StorageClassInput, array ? m_.array_type(type, 1) : type);
        m_.decorate(variable, spv::DecorationBuiltIn, {form.builtin});
        if (form.kind == Kind::uint32 && info_.stage == nir::Stage::fragment)
            m_.decorate(variable, spv::DecorationFlat);
        m_.require(form.capability);
    }
    const Port port{{variable}, form.kind, 1, 0, false, true};
    return m_.compute(spv::OpLoad, type,
                      {array ? port_pointer(port, spv::StorageClassInput, 0, 0) : variable});
}

void Translator::load_system_value(Id id) {
    const unsigned index = f_[id].io.slot;
    Word value = system_value(index, f_[id].shape.components);
    if (static_cast<nir::SystemValue>(index) == nir::SystemValue::instance_id)
        value =
            m_.compute(spv::OpISub, m_.type(Kind::uint32), {value, system_value(nir::system_value_count, 1)});
    define(id, value, system_value_forms[index].kind);
}

} // namespace tepui::spirv
