// Draws and dispatches: turning dirty groups into commands.
#include "gallium/drivers/zink/context.hpp"

#include <cstring>

namespace tepui::zink {
namespace {

using pipe::Dirty;
using pipe::DirtyMask;
using pipe::Topology;

constexpr DirtyMask program_groups = {Dirty::program,         Dirty::constants,       Dirty::textures,
                                      Dirty::uniform_buffers, Dirty::storage_buffers, Dirty::images};
constexpr DirtyMask vertex_groups = {Dirty::vertex_layout, Dirty::vertex_buffers, Dirty::current_attributes};
constexpr DirtyMask dynamic_groups = {Dirty::viewport,      Dirty::scissor, Dirty::rasterizer,
                                      Dirty::depth_stencil, Dirty::blend,   Dirty::blend_color};

Topology class_of(Topology topology) {
    if (topology == Topology::lines_adjacency || topology == Topology::line_strip_adjacency)
        return Topology::lines;
    if (topology >= Topology::triangles)
        return topology == Topology::patches ? topology : Topology::triangles;
    return topology == Topology::points ? Topology::points : Topology::lines;
}

pipe::Format format_of(const pipe::TextureView* view) {
    return view ? view->description.format : pipe::Format::none;
}

template <class Plain>
bool same_bytes(const Plain& a, const Plain& b) {
    static_assert(std::has_unique_object_representations_v<Plain>);
    return std::memcmp(&a, &b, sizeof a) == 0;
}

// Assigns, and says whether that changed anything.
template <class Plain>
bool update(Plain& kept, const std::type_identity_t<Plain>& value) {
    if (same_bytes(kept, value))
        return false;
    kept = value;
    return true;
}

} // namespace

void Context::draw(const pipe::State& state, DirtyMask dirty, const pipe::Draw& draw) {
    dirty_ |= dirty;
    if (&state != state_) [[unlikely]]
        adopt(state);
    VkCommandBuffer commands = recorder_.commands();

    const bool restart = draw.primitive_restart && draw.index_size != 0;
    if (const uint32_t assembly = static_cast<uint32_t>(draw.topology) << 1 | restart;
        assembly != bound_.assembly) [[unlikely]] {
        bound_.assembly = assembly;
        vkCmdSetPrimitiveTopology(commands, static_cast<VkPrimitiveTopology>(draw.topology));
        vkCmdSetPrimitiveRestartEnable(commands, restart);
        if (update(key_.topology, class_of(draw.topology))) {
            fixed_state_ = nullptr;
            dirty_ |= Dirty::multisample;
        }
    }
    if (dirty_)
        prepare_draw(state);

    if (draw.indirect) [[unlikely]]
        draw_indirect(draw);
    else if (draw.index_size != 0)
        vk_.CmdDrawIndexed(commands, draw.count, draw.instances, bind_indices(draw), draw.base_vertex, 0);
    else
        vk_.CmdDraw(commands, draw.count, draw.instances, draw.first, 0);

    // The next draw may read the same streams, so they go only when they must.
    if (--recorder_.draws_left == 0) [[unlikely]]
        streamed_bytes_ > most_bytes_in_batch ? flush() : submit();
}

void Context::draw_runs(const pipe::State& state, DirtyMask dirty, pipe::Draw each,
                        std::span<pipe::Run> runs) {
    static_assert(pipe::max_runs <= 1024, "every device takes as many");
    static_assert(sizeof(pipe::Run) == sizeof(VkMultiDrawIndexedInfoEXT));
    const aux::Serial batch = recorder_.serial();
    pipe::Context::draw_runs(state, dirty, each, runs.first(1));
    runs = runs.subspan(1);
    if (!has_.multi_draw || recorder_.serial() != batch || recorder_.draws_left <= runs.size() ||
        runs.empty())
        return pipe::Context::draw_runs(state, {}, each, runs);
    recorder_.draws_left -= runs.size();
    if (each.index_size == 0)
        return vk_.CmdDrawMultiEXT(recorder_.commands(), runs.size(),
                                   reinterpret_cast<VkMultiDrawInfoEXT*>(runs.data()), 1, 0, sizeof runs[0]);
    each.first = 0;
    const uint32_t start = bind_indices(each);
    for (pipe::Run& run : runs)
        run.first += start;
    vk_.CmdDrawMultiIndexedEXT(recorder_.commands(), runs.size(),
                               reinterpret_cast<VkMultiDrawIndexedInfoEXT*>(runs.data()), 1, 0,
                               sizeof runs[0], nullptr);
}

void Context::adopt(const pipe::State& state) {
    state_ = &state;
    dirty_ = DirtyMask::all();
}

void Context::use_program(Program& program) {
    if (recorder_.use(program))
        program.note_batch();
    dirty_ |= program_groups;
}

inline void Context::bind_constants_and_resources(const pipe::State& state, const Program& program) {
    if (dirty_.has(Dirty::constants))
        bind_constants(state, program);
    if (dirty_.any(program.layout.resource_groups))
        bind_resources(state, program);
}

void Context::prepare_draw(const pipe::State& state) {
    Program& program = downcast(*state.program);
    if (dirty_.has(Dirty::program)) {
        use_program(program);
        if (update(attribute_use_, program.code.interface.attributes)) {
            bound_.has_vertex_layout = false;
            dirty_ |= Dirty::vertex_layout;
        }
        if (update(colors_written_, program.code.interface.colors_written))
            dirty_ |= Dirty::blend;
    }
    if (dirty_.has(Dirty::vertex_layout))
        update_vertex_layout(state);
    if (dirty_.any({Dirty::framebuffer, Dirty::multisample, Dirty::blend, Dirty::rasterizer}))
        update_fixed_state(state);
    if (!fixed_state_ || dirty_.any({Dirty::program, Dirty::framebuffer, Dirty::stream_output}))
        bind_pipeline_and_pass(state, program);

    if (dirty_.any(dynamic_groups))
        record_dynamic_state(state);
    if (dirty_.any(vertex_groups))
        bind_vertex_buffers(state);
    bind_constants_and_resources(state, program);
    dirty_ = {};
}

void Context::update_vertex_layout(const pipe::State& state) {
    if (!update(vertex_layout_, state.vertex_input->layout) && bound_.has_vertex_layout)
        return;
    vertex_input_ = ResolvedVertexInput(vertex_layout_, attribute_use_);
    bound_.has_vertex_layout = true;
    if (has_.dynamic_vertex_input)
        vertex_input_.record(gpu_, recorder_.commands());
    else if (update(key_.vertex_input, vertex_input_))
        fixed_state_ = nullptr;
}

void Context::update_fixed_state(const pipe::State& state) {
    bool changed = false;
    if (dirty_.any({Dirty::framebuffer, Dirty::multisample})) {
        const pipe::Framebuffer& framebuffer = state.framebuffer;
        for (unsigned index = 0; index < pipe::max_color_targets; ++index)
            changed |= update(key_.colors[index], format_of(framebuffer.colors[index]));
        if (changed)
            dirty_ |= Dirty::blend;
        key_.color_count = color_count(framebuffer);
        changed |= update(key_.depth_stencil, format_of(framebuffer.depth_stencil));
        changed |= update(key_.samples, framebuffer.samples);
        changed |= update(key_.sample_mask, state.multisample.sample_mask | ~low_bits(framebuffer.samples));
        changed |= update(key_.alpha_to_coverage, state.multisample.alpha_to_coverage);
    }
    RasterFlags raster;
    raster.set(Raster::multisampled, state.framebuffer.samples > 1);
    raster.set(Raster::depth_clamp, state.rasterizer.depth_clamp);
    raster.set(Raster::first_vertex_provokes, state.rasterizer.first_vertex_provokes);
    raster.set(Raster::outlines, state.rasterizer.outlines);
    raster.set(Raster::stippled, state.rasterizer.line_pattern != 0xffff);
    // Not every device lets the provoking vertex change within a pass.
    if (key_.raster.has(Raster::first_vertex_provokes) != state.rasterizer.first_vertex_provokes &&
        pass_.is_begun())
        end_pass();
    changed |= update(key_.raster, raster);
    changed |= update(key_.logic_op, state.logic_op);
    if (!has_.dynamic_blend && dirty_.has(Dirty::blend)) {
        for (unsigned index = 0; index < pipe::max_color_targets; ++index)
            changed |= update(key_.blend[index], effective_blend(state, index));
    }
    if (changed)
        fixed_state_ = nullptr;
}

// Programs often go back and forth between two, and a key is slow to hash.
const FixedState* Context::find_fixed_state() {
    std::swap(recent_states_[0], recent_states_[1]);
    if (recent_states_[0] && recent_states_[0]->key == key_)
        return recent_states_[0];
    const FixedState*& known = known_states_[key_];
    if (!known)
        known = &pipelines_.intern(key_);
    return recent_states_[0] = known;
}

void Context::bind_pipeline_and_pass(const pipe::State& state, Program& program) {
    dirty_ |= Dirty::stream_output; // so that a draw after a failure here comes back
    if (!fixed_state_)
        fixed_state_ = find_fixed_state();
    VkPipeline pipeline = program.graphics_pipeline(*fixed_state_);

    // Transform feedback can neither outlast its pipeline nor be ordered with other draws within a pass.
    auto* output = static_cast<StreamOutput*>(state.stream_output);
    if ((output != pass_.stream_output() || (output && pipeline != bound_.pipeline)) && pass_.is_begun())
        end_pass();
    if (pipeline != bound_.pipeline) {
        bound_.pipeline = pipeline;
        vk_.CmdBindPipeline(recorder_.commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    }
    if (dirty_.has(Dirty::framebuffer)) {
        select_framebuffer(state.framebuffer);
        pass_.begin();
    }
    if (state.hidden_from_queries)
        queries_.suspend();
    else
        queries_.resume();
    if (output != pass_.stream_output())
        pass_.begin_stream_output(*output);
}

void Context::bind_vertex_buffers(const pipe::State& state) {
    VkBuffer handles[pipe::max_vertex_buffers];
    VkDeviceSize offsets[pipe::max_vertex_buffers];
    VkDeviceSize sizes[pipe::max_vertex_buffers];
    uint32_t count = 0;
    for (uint32_t remaining = vertex_input_.array_buffers; remaining != 0; remaining >>= 1, ++count) {
        const auto [source, offset] = state.vertex_input->buffers[count];
        if (!(remaining & 1) || !source || offset >= source->size) [[unlikely]] {
            // Not a null buffer, which Debian 12's lavapipe reads with the size of the one before.
            sizes[count] = sizeof(pipe::ColorBits);
            const Location zeros = recorder_.allocate(sizes[count], sizes[count]);
            std::memset(zeros.data, 0, sizes[count]);
            handles[count] = zeros.handle;
            offsets[count] = zeros.offset;
            continue;
        }
        Buffer& buffer = downcast(*source);
        recorder_.use(*buffer.location.storage);
        buffer.note_bound_as(Dirty::vertex_buffers);
        handles[count] = buffer.location.handle;
        offsets[count] = buffer.location.offset + offset;
        sizes[count] = buffer.size - offset;
    }
    if (vertex_input_.current_count > 0) {
        const unsigned index = vertex_input_.current_buffer;
        sizes[index] = vertex_input_.current_count * sizeof(pipe::ColorBits);
        const Location values = recorder_.allocate(sizes[index], sizeof(pipe::ColorBits));
        std::memcpy(values.data, state.current_attributes.data(), sizes[index]);
        handles[index] = values.handle;
        offsets[index] = values.offset;
        count = std::max(count, index + 1);
    }
    if (count > 0)
        vk_.CmdBindVertexBuffers2(recorder_.commands(), 0, count, handles, offsets, sizes, nullptr);
}

inline void Context::bind_index_buffer(VkBuffer buffer, VkDeviceSize offset, uint32_t index_size) {
    if (buffer == bound_.index_buffer && index_size == bound_.index_size) [[likely]]
        return;
    static constexpr VkIndexType types[] = {VK_INDEX_TYPE_UINT8_EXT, VK_INDEX_TYPE_UINT16,
                                            VK_INDEX_TYPE_UINT32};
    vk_.CmdBindIndexBuffer(recorder_.commands(), buffer, offset, types[index_size / 2]);
    bound_.index_buffer = buffer;
    bound_.index_size = index_size;
}

// Returns the first index. It binds the whole block, which other index buffers likely share.
inline uint32_t Context::bind_indices(const pipe::Draw& draw) {
    const Location& place = downcast(*draw.indices).location;
    recorder_.use(*place.storage);
    bind_index_buffer(place.handle, 0, draw.index_size);
    return draw.first + (place.offset >> draw.index_size / 2);
}

void Context::draw_indirect(const pipe::Draw& draw) {
    const Location command = downcast(*draw.indirect).location + draw.indirect_offset;
    recorder_.use(*command.storage);
    if (draw.index_size == 0)
        return vk_.CmdDrawIndirect(recorder_.commands(), command.handle, command.offset, 1, 0);
    const Location& place = downcast(*draw.indices).location;
    recorder_.use(*place.storage);
    const IndexWindow& window = place.storage->index_window(place.offset, draw.indices->size);
    bind_index_buffer(window.buffer, window.offset, draw.index_size);
    vkCmdDrawIndexedIndirect(recorder_.commands(), command.handle, command.offset, 1, 0);
}

void Context::dispatch(const pipe::State& state, DirtyMask dirty, const pipe::Dispatch& dispatch) {
    dirty_ |= dirty;
    if (&state != state_)
        adopt(state);
    end_pass();
    Program& program = downcast(*state.program);
    VkCommandBuffer commands = recorder_.commands();
    recorder_.begin_dispatch();
    if (dirty_.has(Dirty::program)) {
        use_program(program);
        vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, program.compute_pipeline());
    }
    bind_constants_and_resources(state, program);
    dirty_ -= program_groups; // a draw will have another program, which dirties them again

    if (dispatch.indirect) {
        const Location command = downcast(*dispatch.indirect).location + dispatch.indirect_offset;
        recorder_.use(*command.storage);
        vkCmdDispatchIndirect(commands, command.handle, command.offset);
    } else {
        vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    }
    if (--recorder_.draws_left == 0)
        submit();
}

} // namespace tepui::zink
