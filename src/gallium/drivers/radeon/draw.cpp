// Draws and dispatches. A draw with nothing dirty writes one packet.
#include "gallium/drivers/radeon/context.hpp"
#include "gallium/drivers/radeon/fixed_function.hpp"
#include "gallium/drivers/radeon/preamble.hpp"

namespace tepui::radeon {
namespace {

using pipe::Dirty;
using pipe::DirtyMask;

constexpr DirtyMask vertex_groups = {Dirty::program, Dirty::vertex_layout, Dirty::vertex_buffers,
                                     Dirty::current_attributes};
constexpr DirtyMask resource_groups = {Dirty::program, Dirty::constants,       Dirty::textures,
                                       Dirty::images,  Dirty::uniform_buffers, Dirty::storage_buffers};
constexpr DirtyMask key_groups = {Dirty::vertex_layout, Dirty::framebuffer, Dirty::blend, Dirty::multisample,
                                  Dirty::stream_output};
constexpr DirtyMask fixed_function_groups = {Dirty::framebuffer, Dirty::viewport,      Dirty::scissor,
                                             Dirty::rasterizer,  Dirty::depth_stencil, Dirty::blend,
                                             Dirty::blend_color, Dirty::multisample};

constexpr uint32_t from_indices = desc::DRAW_INITIATOR.SOURCE_SELECT(amd::DrawSource::DMA);
constexpr uint32_t in_order = desc::DRAW_INITIATOR.SOURCE_SELECT(amd::DrawSource::AUTO_INDEX);

constexpr uint32_t indirect_base = pm4::SET_BASE.BASE_INDEX(1);

uint32_t mode_of(const pipe::Draw& draw) {
    return word_of(draw.topology) | uint32_t{draw.index_size} << 8 | uint32_t{draw.primitive_restart} << 16;
}

// The hardware lets only so many waves have scratch at once. A workgroup needs up to 32.
uint32_t scratch_waves(const Chip& chip, uint32_t bytes_a_wave) {
    constexpr uint32_t budget = 128 << 20;
    return std::max(std::min(32 * chip.compute_units, budget / bytes_a_wave), 64U);
}

} // namespace

// The ring only grows. Waves that are running keep the one that they started with.
void Context::use_scratch(uint32_t bytes_a_wave) {
    const Chip& chip = queue_.connection->chip;
    if (bytes_a_wave > scratch_bytes_) {
        scratch_ = queue_.allocate(Heap::video, uint64_t{bytes_a_wave} * scratch_waves(chip, bytes_a_wave));
        scratch_bytes_ = bytes_a_wave;
    }
    recorder_.use(*scratch_);
    const uint32_t ring = reg::SPI_TMPRING_SIZE.WAVES(scratch_waves(chip, scratch_bytes_)) |
                          reg::SPI_TMPRING_SIZE.WAVESIZE(scratch_bytes_ / 1024);
    recorder_.update(reg::SPI_TMPRING_SIZE, ring);
    recorder_.commands.set_shader(reg::COMPUTE_TMPRING_SIZE, ring);
    bindings_.set_address(Table::scratch, scratch_->address);
}

// Few programs have a geometry shader, so a batch sets the stage up only when it meets one.
void Context::use_ring() {
    constexpr uint32_t ring_bytes = 8 << 20; // the most that one wave can emit
    if (bound_.has_ring)
        return;
    if (!ring_)
        ring_ = queue_.allocate(Heap::video, ring_bytes);
    recorder_.use(*ring_);
    ring_descriptor_ = raw_buffer(ring_->address, ring_bytes);
    bindings_.set(Table::ring, &ring_descriptor_, sizeof ring_descriptor_);
    set_up_geometry_stage(recorder_.commands, ring_bytes);
    bound_.has_ring = true;
}

inline void Context::use_pipeline(const Pipeline& pipeline) {
    for (Storage* code : pipeline.code)
        recorder_.use(*code);
    if (pipeline.scratch_bytes != 0) [[unlikely]]
        use_scratch(pipeline.scratch_bytes);
    recorder_.commands.append(pipeline.shader_commands);
}

// What was drawn to other targets may be read next, so a change of framebuffer is a barrier.
void Context::update_targets(const pipe::State& state) {
    const bool is_same = state.framebuffer == bound_.framebuffer;
    recorder_.begin(Work::draw, is_same ? Flags<Work>{Work::dispatch, Work::transfer} : Flags<Work>::all());
    targets_ = bind_targets(recorder_, state.framebuffer);
    bound_.framebuffer = state.framebuffer;
}

// The buffers may be read by the draws before a start, and by those after a stop.
void Context::update_stream_output(const pipe::State& state) {
    if (!stream_output_ && !state.stream_output)
        return;
    if (const Ref<StreamOutput> started = std::move(stream_output_))
        started->stop(recorder_);
    recorder_.begin(Work::draw, Flags<Work>::all());
    if (auto* wanted = static_cast<StreamOutput*>(state.stream_output)) {
        wanted->start(recorder_, bindings_, static_cast<Program*>(state.program)->interface());
        stream_output_ = wanted;
    }
}

inline void Context::update_key(const pipe::State& state, DirtyMask dirty) {
    if (dirty.has(Dirty::vertex_layout)) {
        const pipe::VertexLayout& layout = state.vertex_input->layout;
        key_.instanced = key_.divided = 0;
        for (const unsigned slot : SetBits(layout.enabled)) {
            const uint32_t divisor = layout.steps[layout.attributes[slot].buffer].divisor;
            key_.instanced |= uint32_t{divisor != 0} << slot;
            key_.divided |= uint32_t{divisor > 1} << slot;
        }
    }
    key_.stream_output = state.stream_output != nullptr;
    key_.colors = targets_.exports;
    key_.int8_colors = targets_.int8_colors;
    key_.int10_colors = targets_.int10_colors;
    key_.dual_source = uses_second_source(state.blend[0]);
    if (key_.dual_source) [[unlikely]]
        key_.colors[1] = key_.colors[0];
    if (state.multisample.alpha_to_coverage && (targets_.colors & 1) == 0) [[unlikely]]
        key_.colors[0] = amd::compiler::ExportFormat::ar32;
}

// Returns the groups that a change of pipeline makes dirty.
inline DirtyMask Context::update_pipeline(const pipe::State& state) {
    auto& program = static_cast<Program&>(*state.program);
    const Pipeline& pipeline = program.pipeline(queue_, key_);
    const Pipeline* previous = bound_.pipeline;
    if (&pipeline == previous)
        return {};
    if (pipeline.merged_code) [[unlikely]] {
        use_ring();
        recorder_.use(*pipeline.merged_code);
    }
    if (std::exchange(bound_.first_user_data, pipeline.first_user_data).index !=
        pipeline.first_user_data.index)
        bound_.base_vertex = Bound::unknown;
    recorder_.hold(program, program.used);
    use_pipeline(pipeline);
    if (std::exchange(bound_.context_hash, pipeline.context_hash) != pipeline.context_hash)
        recorder_.commands.append(pipeline.context_commands);
    bound_.pipeline = &pipeline;
    bindings_.touch({Table::stream_buffers, Table::ring});

    DirtyMask dirty = Dirty::program;
    dirty.set(Dirty::blend, !previous || previous->exported_targets != pipeline.exported_targets);
    dirty.set(Dirty::multisample, !previous || previous->per_sample != pipeline.per_sample);
    return dirty;
}

inline void Context::update_fixed_function(const pipe::State& state, DirtyMask dirty) {
    const unsigned samples = state.framebuffer.samples;
    if (dirty.any({Dirty::blend, Dirty::framebuffer}))
        set_blend(recorder_, state, targets_, bound_.pipeline->exported_targets);
    if (dirty.any({Dirty::viewport, Dirty::scissor}))
        set_viewport(recorder_, state.viewport, state.scissor);
    const unsigned rasterized = state.multisample.covers_by_centre ? 1 : samples;
    if (dirty.any({Dirty::rasterizer, Dirty::multisample, Dirty::framebuffer}))
        set_rasterizer(recorder_, state.rasterizer, targets_, rasterized);
    if (dirty.any({Dirty::multisample, Dirty::framebuffer}))
        set_multisample(recorder_, state.multisample, targets_, rasterized, bound_.pipeline->per_sample);
    if (dirty.any({Dirty::depth_stencil, Dirty::framebuffer})) {
        set_depth_stencil(recorder_, state.depth_stencil);
        queries_.count_draws(!state.hidden_from_queries, samples);
    }
    if (dirty.has(Dirty::blend_color)) {
        const auto& [red, green, blue, alpha] = state.blend_color;
        recorder_.update(reg::CB_BLEND_RED, red, green, blue, alpha);
    }
}

// The groups stay dirty until the end, in case memory runs out.
void Context::update_state(const pipe::State& state) {
    if (dirty_.has(Dirty::framebuffer))
        update_targets(state);
    if (dirty_.has(Dirty::stream_output))
        update_stream_output(state);
    if (dirty_.any(key_groups))
        update_key(state, dirty_);
    if (dirty_.any(key_groups | Dirty::program))
        dirty_ |= update_pipeline(state);

    const DirtyMask dirty = dirty_;
    const Interface& interface = static_cast<Program*>(state.program)->interface();
    if (dirty.any(fixed_function_groups))
        update_fixed_function(state, dirty);
    if (dirty.any(resource_groups))
        bindings_.gather(state, interface, dirty);
    if (dirty.any(vertex_groups))
        bindings_.gather_vertices(state, interface.attributes);
    if (bindings_.has_changed())
        bindings_.emit(*bound_.pipeline);
    dirty_ = {};
}

// A draw without indices overwrites the index type.
void Context::set_draw_mode(const pipe::Draw& draw) {
    using amd::IndexType;
    using amd::PrimType;
    constexpr uint8_t primitives[] = {PrimType::POINTLIST,    PrimType::LINELIST,      PrimType::LINESTRIP,
                                      PrimType::TRILIST,      PrimType::TRISTRIP,      PrimType::TRIFAN,
                                      PrimType::LINELIST_ADJ, PrimType::LINESTRIP_ADJ, PrimType::TRILIST_ADJ,
                                      PrimType::TRISTRIP_ADJ};
    constexpr uint8_t index_types[] = {IndexType::INDEX_8, IndexType::INDEX_16, IndexType::INDEX_32};
    constexpr auto& indexed = pm4::SET_UCONFIG_REG_INDEX;
    const bool restarts = draw.index_size != 0 && draw.primitive_restart;
    Commands& out = recorder_.commands;
    out.set_config(reg::VGT_PRIMITIVE_TYPE, primitives[word_of(draw.topology)]);
    out.set_config(reg::GE_MULTI_PRIM_IB_RESET_EN, restarts);
    if (draw.index_size != 0) {
        out.packet(indexed,
                   indexed.OFFSET(reg::VGT_INDEX_TYPE.index - amd::uconfig_registers) | indexed.INDEX(2),
                   index_types[draw.index_size / 2]);
    }
    if (restarts)
        recorder_.update(reg::VGT_MULTI_PRIM_IB_RESET_INDX, low_bits(8 * draw.index_size));
    bound_.mode = mode_of(draw);
}

void Context::draw_indirect(const pipe::Draw& draw) {
    Commands& out = recorder_.commands;
    if (draw.index_size != 0) {
        const Buffer& indices = downcast(*draw.indices);
        if (indices.size < draw.index_size)
            return;
        recorder_.use(indices.storage());
        out.packet(pm4::INDEX_BASE, low(indices.place().address), high(indices.place().address));
        out.packet(pm4::INDEX_BUFFER_SIZE, indices.size / draw.index_size);
    }
    const Place& command = downcast(*draw.indirect).place();
    recorder_.use(*command.storage);
    const uint32_t user_data = bound_.first_user_data.index - amd::sh_registers;
    out.packet(pm4::SET_BASE, indirect_base, low(command.address), high(command.address));
    out.packet(draw.index_size != 0 ? amd::Packet(pm4::DRAW_INDEX_INDIRECT_MULTI)
                                    : amd::Packet(pm4::DRAW_INDIRECT_MULTI),
               draw.indirect_offset, user_data + amd::compiler::base_vertex_sgpr,
               user_data + amd::compiler::base_instance_sgpr, 0, /* draws */ 1, 0, 0, /* stride */ 0,
               draw.index_size != 0 ? from_indices : in_order);
    bound_.base_vertex = bound_.instances = Bound::unknown;
}

void Context::draw(const pipe::State& state, DirtyMask dirty, const pipe::Draw& draw) {
    if (!recorder_.has_room()) [[unlikely]]
        start_batch(0);
    note_draw(state, dirty);
    if (dirty_)
        update_state(state);
    if (mode_of(draw) != bound_.mode) [[unlikely]]
        set_draw_mode(draw);
    if (draw.indirect) [[unlikely]]
        return draw_indirect(draw);

    Commands& out = recorder_.commands;
    const uint32_t first_vertex = draw.index_size != 0 ? word_of(draw.base_vertex) : draw.first;
    if (first_vertex != bound_.base_vertex) {
        out.set_shader(bound_.first_user_data, first_vertex, /* base instance */ 0);
        bound_.base_vertex = first_vertex;
    }
    if (draw.instances != bound_.instances) {
        out.packet(pm4::NUM_INSTANCES, draw.instances);
        bound_.instances = draw.instances;
    }
    if (draw.index_size == 0)
        return out.packet(pm4::DRAW_INDEX_AUTO, draw.count, in_order);
    const Place& indices = downcast(*draw.indices).place();
    const uint64_t address = indices.address + uint64_t{draw.first} * draw.index_size;
    recorder_.use(*indices.storage);
    out.packet(pm4::DRAW_INDEX_2, draw.count, low(address), high(address), draw.count, from_indices);
}

// The caller has filled the tables of resources.
void Context::launch(const Pipeline& pipeline, const pipe::Dispatch& dispatch) {
    use_pipeline(pipeline);
    const Place* command = dispatch.indirect ? &downcast(*dispatch.indirect).place() : nullptr;
    if (command) {
        recorder_.use(*command->storage);
        bindings_.set_address(Table::workgroup_count, command->address + dispatch.indirect_offset);
    } else {
        bindings_.set(Table::workgroup_count, dispatch.groups.data(), sizeof dispatch.groups);
    }
    bindings_.emit(pipeline);

    Commands& out = recorder_.commands;
    if (command) {
        out.compute_packet(pm4::SET_BASE, indirect_base, low(command->address), high(command->address));
        out.compute_packet(pm4::DISPATCH_INDIRECT, dispatch.indirect_offset, pipeline.dispatch_initiator);
    } else {
        const auto& [x, y, z] = dispatch.groups;
        out.compute_packet(pm4::DISPATCH_DIRECT, x, y, z, pipeline.dispatch_initiator);
    }
}

// Dispatches are few and large, so each sets all its state.
void Context::dispatch(const pipe::State& state, DirtyMask dirty, const pipe::Dispatch& dispatch) {
    dirty_ |= dirty;
    prepare();
    interrupt_draws();
    auto& program = static_cast<Program&>(*state.program);
    recorder_.begin(Work::dispatch, {Work::draw, Work::transfer});
    bindings_.gather(state, program.interface(), DirtyMask::all());
    launch(program.pipeline(queue_, {}), dispatch);
}

} // namespace tepui::radeon
