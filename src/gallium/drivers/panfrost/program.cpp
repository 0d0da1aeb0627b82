#include "gallium/drivers/panfrost/program.hpp"

#include "compiler/nir/serialize.hpp"
#include "compiler/nir/shader.hpp"
#include "gallium/auxiliary/plain_varyings.hpp"
#include "util/bits.hpp"
#include "util/debug.hpp"

namespace tepui::panfrost {
namespace {

using compiler::DriverValue;
using compiler::TableEntry;
using pipe::Dirty;

const DebugSwitch shader_errors("panfrost-errors", "Print why the Midgard compiler gives up on a shader");

StageInterface interface_of(const nir::ShaderInfo& info) {
    return {info.inputs_read,
            info.outputs_written,
            info.textures_used.to_ullong(),
            info.storage_buffers_written,
            info.images_written,
            info.xfb_strides,
            info.compute,
            info.fragment,
            info.stage,
            info.reads(nir::SystemValue::sample_id)};
}

pipe::DirtyMask groups_of(DriverValue value) {
    switch (value) {
    case DriverValue::viewport_scale:
    case DriverValue::viewport_offset: return Dirty::viewport;
    case DriverValue::storage_buffer: return Dirty::storage_buffers;
    case DriverValue::texture_size: return Dirty::textures;
    case DriverValue::image_size: return Dirty::images;
    default: return {};
    }
}

FragmentKey likely_key(const StageInterface& fragment) {
    return {.color_targets = static_cast<uint8_t>(fragment.outputs)};
}

// Each field of a binary, in one order for both directions.
template <class Binary, class Plain, class Sequence>
void visit_fields(Binary& binary, Plain plain, Sequence sequence) {
    auto& [blob_words, tail, given, steps, pushed, is_loaded] = binary.uniforms;
    auto& [attributes, varyings, uniform_buffers] = binary.tables;
    [&](auto&... fields) { (plain(fields), ...); }(binary.launch, blob_words, is_loaded);
    [&](auto&... fields) { (sequence(fields), ...); }(binary.code, tail, given, steps, pushed, attributes,
                                                      varyings, uniform_buffers);
}

uint32_t varying_format(const TableEntry& entry) {
    const auto numeric =
        entry.type == nir::BaseType::float32 ? format::Numeric::sfloat : format::Numeric::uint;
    return hardware_format(format::array_format(entry.components, 32, numeric)).pixel;
}

} // namespace

Shader::Shader(Queue& queue, const StageInterface& stage, compiler::Binary compiled)
    : interface(stage), binary(std::move(compiled)),
      code(queue.allocate(Heap::code, std::span(binary.code).size_bytes() + sizeof(desc::UniformBuffer))) {
    std::memcpy(code->data, binary.code.data(), std::span(binary.code).size_bytes());
    const Place table = Place(*code) + std::span(binary.code).size_bytes();
    const desc::UniformBuffer unread{.address_by_16 = code->address / 16};
    std::memcpy(table.data, &unread, sizeof unread);
    idle_buffers = table.address;
    const compiler::Launch& launch = binary.launch;
    const compiler::Uniforms& uniforms = binary.uniforms;
    const auto count = [](const auto& table) { return static_cast<uint32_t>(table.size()); };
    const auto textures = static_cast<uint32_t>(std::bit_width(stage.textures));
    const bool has_buffers =
        uniforms.is_loaded || uniforms.registers() != 0 || !binary.tables.uniform_buffers.empty();
    const bool is_fragment = stage.stage == nir::Stage::fragment;
    state = {.shader = code->address | launch.first_tag,
             .sampler_count = textures,
             .texture_count = textures,
             .attribute_count = count(binary.tables.attributes),
             .varying_count = count(binary.tables.varyings),
             .uniform_buffer_count = has_buffers ? 1 + count(binary.tables.uniform_buffers) : 0,
             .depth_source = !is_fragment          ? 0U
                             : launch.writes_depth ? desc::DepthSource::shader
                                                   : desc::DepthSource::fixed_function,
             .early_z = is_fragment &&
                        (stage.fragment.early_tests || !(launch.discards || launch.writes_memory ||
                                                         launch.writes_depth || launch.writes_stencil)),
             .has_barrier = launch.has_barrier,
             .discards = launch.discards,
             .has_side_effects = launch.writes_memory,
             .work_registers = launch.work_registers,
             .uniform_registers = uniforms.registers(),
             .writes_stencil = launch.writes_stencil};
    uniform_groups = {Dirty::program, Dirty::constants};
    for (const compiler::Uniforms::Given& given : uniforms.given) {
        uniform_groups |= groups_of(given.value);
        reads_vertices |= given.value == DriverValue::vertices;
    }
    reads_only_blob = uniforms.tail.empty();
}

Shader Shader::compile(Queue& queue, const nir::Shader& shader, compiler::Options options) {
    options.model = queue.connection.model;
    compiler::Binary binary = compiler::compile(shader, options);
    if (!binary.error.empty()) {
        if (shader_errors)
            debug_print(binary.error);
        throw std::bad_alloc();
    }
    return {queue, interface_of(shader.info), std::move(binary)};
}

std::pair<desc::AttributeBuffer, uint32_t> special_input(nir::SystemValue value) {
    const uint32_t floats = hardware_format(pipe::Format::r32g32b32a32_sfloat).pixel;
    if (value == nir::SystemValue::frag_coord)
        return {{.type = desc::BufferType::frag_coord}, floats};
    if (value == nir::SystemValue::point_coord) // the type has a seventh bit
        return {{.type = desc::BufferType::point_coord, .address_by_64 = 1}, floats};
    return {{.type = desc::BufferType::front_facing}, hardware_format(pipe::Format::r32_sint).pixel};
}

// What only one of the stages has gets the format that stores nothing and reads as a constant.
Pipeline::Pipeline(Queue& queue, const Shader& first, const Shader& last, FragmentKey state)
    : vertex(first), fragment(last), key(state) {
    const std::vector<TableEntry>&outputs = vertex.binary.tables.varyings,
          &inputs = fragment.binary.tables.varyings;
    const auto writes = [&](unsigned slot) {
        return std::ranges::count(outputs, slot, &TableEntry::slot) != 0;
    };
    const compiler::Launch& launch = fragment.binary.launch;
    stack_bytes = std::max(vertex.binary.launch.stack_bytes, launch.stack_bytes);
    only_colors = !(launch.discards || launch.writes_memory || launch.writes_depth);
    has_point_sizes = writes(nir::varying_point_size);
    buffer_count = point_sizes + has_point_sizes;

    using enum pipe::Swizzle;
    std::array<desc::Attribute, nir::max_io_slots> by_slot;
    by_slot.fill({.has_offset = 1, .format = pixel_format(desc::Format::constant, {zero, zero, zero, one})});
    by_slot[nir::varying_position] = {positions, 1, pixel_format(desc::Format::position)};
    if (has_point_sizes)
        by_slot[nir::varying_point_size] = {point_sizes, 1, hardware_format(pipe::Format::r16_sfloat).pixel};

    tables = queue.allocate(Heap::upload,
                            sizeof vertex.state + (outputs.size() + inputs.size()) * sizeof(desc::Attribute));
    std::memcpy(tables->data, &vertex.state, sizeof vertex.state);
    auto* entry = reinterpret_cast<desc::Attribute*>(tables->data + sizeof vertex.state);
    fragment_varyings = inputs.empty() ? 0 : tables->address + sizeof vertex.state;
    vertex_varyings = tables->address + sizeof vertex.state + inputs.size() * sizeof *entry;
    for (const TableEntry& input : inputs) {
        if (input.kind == TableEntry::system_value) {
            const auto [record, format] = special_input(nir::SystemValue{input.slot});
            *entry++ = {buffer_count, 1, format};
            buffers[buffer_count++] = record;
            continue;
        }
        if (writes(input.slot)) {
            by_slot[input.slot] = {general_varyings, 1, varying_format(input), static_cast<int32_t>(stride)};
            stride += 4 * input.components;
        }
        *entry++ = by_slot[input.slot];
    }
    for (const TableEntry& output : outputs)
        *entry++ = by_slot[output.slot];

    buffers[general_varyings] = {.type = desc::BufferType::plain, .stride = stride};
    buffers[positions] = {.type = desc::BufferType::plain, .stride = 16};
    if (has_point_sizes)
        buffers[point_sizes] = {.type = desc::BufferType::plain, .stride = 2};
}

Program::Program(Queue& queue, const pipe::ProgramSource& source) {
    const nir::Shader& first = *source.stages.front();
    std::unique_ptr<nir::Shader> vertex, fragment;
    if (source.stages.size() > 1 && !aux::has_plain_varyings(first.info, source.stages.back()->info))
        aux::make_varyings_plain(*(vertex = first.clone()), *(fragment = source.stages.back()->clone()));
    const nir::Shader& last = fragment ? *fragment : *source.stages.back();
    shaders_.push_back(
        Shader::compile(queue, vertex ? *vertex : first, {.varyings_read = last.info.inputs_read}));
    if (last.stage() == nir::Stage::fragment) {
        shaders_.push_back(Shader::compile(queue, last, {.key = likely_key(interface_of(last.info))}));
        BlobWriter blob;
        nir::serialize(last, blob);
        fragment_source_ = blob.bytes();
        position_ = position_formula(first);
    }
    if (!first.info.xfb.empty())
        shaders_.push_back(Shader::compile(queue, first, {.captures = true}));
    finish(queue);
}

Program::Program(Queue& queue, BlobReader& blob) {
    blob.read_sequence(fragment_source_);
    blob.read_sequence(position_);
    for (unsigned count = blob.read<uint8_t>(); count > 0; --count) {
        const auto interface = blob.read<StageInterface>();
        compiler::Binary binary;
        visit_fields(
            binary, [&]<class Field>(Field& field) { field = blob.read<Field>(); },
            [&](auto& field) { blob.read_sequence(field); });
        shaders_.emplace_back(queue, interface, std::move(binary));
    }
    finish(queue);
}

void Program::serialize(BlobWriter& blob) const {
    const std::lock_guard lock(mutex_);
    blob.write_sequence(fragment_source_);
    blob.write_sequence(position_);
    blob.write(linked_shaders_);
    std::for_each_n(shaders_.begin(), linked_shaders_, [&](const Shader& shader) {
        blob.write(shader.interface);
        visit_fields(
            shader.binary, [&](const auto& field) { blob.write(field); },
            [&](const auto& field) { blob.write_sequence(field); });
    });
}

void Program::finish(Queue& queue) {
    linked_shaders_ = shaders_.size();
    if (linked_shaders_ == 1)
        return;
    const Shader& fragment = *std::next(shaders_.begin());
    const StageInterface& interface = fragment.interface;
    colors_ = interface.fragment.broadcast_color && (interface.outputs & 1) != 0 ? 0xff : interface.outputs;
    has_second_source_ = (interface.outputs >> nir::result_dual_source & 1) != 0;
    capture_ = linked_shaders_ == 3 ? &shaders_.back() : nullptr;
    pipelines_ = &owned_pipelines_.emplace_back(queue, shaders_.front(), fragment, likely_key(interface));
}

const Pipeline& Program::add_pipeline(Queue& queue, FragmentKey key) {
    BlobReader blob(fragment_source_);
    const std::unique_ptr<nir::Shader> source = nir::deserialize(blob);
    if (!source)
        throw std::bad_alloc();
    Shader fragment = Shader::compile(queue, *source, {.key = key});
    const std::lock_guard lock(mutex_);
    Pipeline& added = owned_pipelines_.emplace_back(queue, shaders_.front(),
                                                    shaders_.emplace_back(std::move(fragment)), key);
    added.next = pipelines_.load(std::memory_order_relaxed);
    pipelines_.store(&added, std::memory_order_release);
    return added;
}

} // namespace tepui::panfrost
