// A draw is a vertex job, which shades every vertex from its least index to its greatest, and a tiler job.
// The context keeps both ready, so a draw with nothing dirty only gives them their varyings and copies them
// out.
#include "gallium/drivers/panfrost/context.hpp"
#include "gallium/drivers/panfrost/fixed_function.hpp"

namespace tepui::panfrost {
namespace {

using pipe::Dirty;
using pipe::DirtyMask;
using pipe::Topology;

constexpr DirtyMask blend_groups = {Dirty::framebuffer, Dirty::blend, Dirty::blend_color};
constexpr DirtyMask fixed_groups = {Dirty::framebuffer, Dirty::depth_stencil, Dirty::rasterizer,
                                    Dirty::multisample};
constexpr DirtyMask vertex_only_groups = {Dirty::vertex_layout, Dirty::vertex_buffers,
                                          Dirty::current_attributes, Dirty::viewport};
constexpr size_t most_varying_bytes = 1 << 30;
constexpr uint32_t usual_vertices = 1 << 17; // more need 32-bit indices

// For a draw that only tests and writes depth and stencil.
constexpr desc::RendererState without_shader = {.shader = mali::tag::end,
                                                .depth_source = desc::DepthSource::fixed_function,
                                                .early_z = 1,
                                                .work_registers = 1};

// How many vertices the longest of the buffers has that step by vertex.
int64_t vertices_in_buffers(const pipe::State& state) {
    const pipe::VertexInput& input = *state.vertex_input;
    int64_t most = 0;
    for (const unsigned slot : SetBits(input.layout.enabled)) {
        const unsigned index = input.layout.attributes[slot].buffer;
        const auto [stride, divisor] = input.layout.steps[index];
        if (const pipe::Buffer* buffer = input.buffers[index].buffer; buffer && stride != 0 && divisor == 0)
            most = std::max<int64_t>(most, buffer->size / stride + 1);
    }
    return most != 0 ? most : usual_vertices;
}

} // namespace

void Context::update_blends(Pass& pass, const pipe::State& state) {
    blends_ = {};
    bound_targets_ = 0;
    for (uint8_t target = 0; target < pass.targets; ++target) {
        if (const pipe::TextureView* view = state.framebuffer.colors[target]) {
            bound_targets_ |= 1U << target;
            preloader_.blender.set(pass, blends_,
                                   {state.blend[target], std::bit_cast<pipe::ColorBits>(state.blend_color),
                                    view->description.format, target,
                                    static_cast<uint8_t>(state.framebuffer.samples), state.logic_op});
        }
    }
}

void Context::update_pipeline(Pass& pass, const pipe::State& state) {
    auto& program = static_cast<Program&>(*state.program);
    const Pipeline& pipeline = program.pipeline(queue_, blends_.key((bound_targets_ | 1) & program.colors()));
    if (std::exchange(pipeline_, &pipeline) == &pipeline && !dirty_.has(Dirty::program))
        return;
    dirty_ |= Dirty::program;
    pass.hold(*pipeline.tables);
    pass.need_stack(pipeline.stack_bytes);
    pass.has_side_effects |= pipeline.fragment.binary.launch.writes_memory;
    vertex_.draw.state = pipeline.tables->address;
    vertex_.draw.varyings = pipeline.vertex_varyings;
    tiler_.draw.varyings = pipeline.fragment_varyings;
}

void Context::update_fragment_state(Pass& pass, const pipe::State& state) {
    const Shader& shader = pipeline_->fragment;
    const uint8_t colors = pipeline_->key.color_targets & blends_.enabled;
    const bool needs_alpha = fixed_functions_.alpha_to_coverage;
    const bool runs = colors != 0 || !pipeline_->only_colors || needs_alpha;
    desc::RendererState renderer = merged(runs ? shader.state : without_shader, fixed_functions_);
    renderer.early_z &= !needs_alpha || shader.interface.fragment.early_tests;
    renderer.per_sample = shader.interface.per_sample && renderer.multisample;
    tiler_.draw.state = blends_.push(pass, renderer, pass.targets, colors);
    const DepthStencilUse use = use_of(state.depth_stencil);
    pass.touch(use.used | colors, use.written | colors);
}

void Context::update_occlusion(Pass& pass, const pipe::State& state) {
    desc::Draw& draw = tiler_.draw;
    draw.occlusion_mode = desc::Occlusion::off;
    draw.occlusion = 0;
    if (!occlusion_ || state.hidden_from_queries)
        return;
    pass.read(*occlusion_->counters);
    draw.occlusion_mode = occlusion_->kind == pipe::QueryKind::samples_passed ? desc::Occlusion::counter
                                                                              : desc::Occlusion::predicate;
    draw.occlusion = occlusion_->counters->address +
                     (state.framebuffer.samples > 1 ? 0 : queue_.connection.cores * sizeof(uint64_t));
}

// The groups stay dirty until the end, in case memory runs out.
void Context::update_state(Pass& pass, const pipe::State& state) {
    if (dirty_.any(blend_groups))
        update_blends(pass, state);
    if (dirty_.any(blend_groups | Dirty::program))
        update_pipeline(pass, state);
    const DirtyMask dirty = dirty_;
    if (dirty.any(fixed_groups)) {
        fixed_functions_ =
            fixed_functions(state.depth_stencil, state.rasterizer, state.multisample, state.framebuffer);
        tiler_.draw.front_is_ccw = !state.rasterizer.front_is_ccw; // the hardware's y runs the other way
        vertex_.draw.storage = tiler_.draw.storage = pass.pointer();
        update_occlusion(pass, state);
    }
    if (dirty.any(fixed_groups | blend_groups | Dirty::program))
        update_fragment_state(pass, state);
    if (dirty.any({Dirty::viewport, Dirty::scissor})) {
        visible_ = visible_area(state.viewport, state.scissor);
        is_covered_ = visible_.width != 0 && pass.has_covered(visible_);
        if (visible_.width != 0)
            tiler_.draw.viewport =
                pass.push(describe_viewport(visible_, state.viewport.near_depth, state.viewport.far_depth));
    }
    StageBindings(pass, state, pipeline_->vertex, job_, vertex_.draw).update(dirty, uniform_words_);
    if (dirty - vertex_only_groups)
        StageBindings(pass, state, pipeline_->fragment, job_, tiler_.draw).update(dirty, uniform_words_);
    dirty_ = {};
}

inline void Context::note_vertices(const JobValues& job) {
    if (job.first_vertex == job_.first_vertex && job.vertices == job_.vertices &&
        job.instances == job_.instances)
        return;
    const uint32_t stride = job.instances > 1 ? instance_stride(job.vertices) : 1;
    if (uint64_t{std::max(stride, job.vertices)} * job.instances > most_varying_bytes / 16)
        throw std::bad_alloc();
    dirty_.set(Dirty::vertex_layout,
               dirty_.has(Dirty::vertex_layout) || job.instances > 1 || job_.instances > 1);
    if (batches_.drawing && !dirty_.has(Dirty::program) && pipeline_->vertex.reads_vertices)
        dirty_ |= Dirty::constants;
    job_ = job;
    vertex_.invocation = tiler_.invocation = vertex_invocation(job.vertices, job.instances);
    for (desc::Draw* draw : {&vertex_.draw, &tiler_.draw})
        set_vertices(*draw, job.first_vertex, stride);
}

[[gnu::noinline]] void Context::cover_draw(Pass& pass, const pipe::State& state, const pipe::Draw& draw) {
    const bool is_bounded =
        draw.topology >= Topology::triangles && !pass.has_covered(visible_) && pass.wants_footprint(visible_);
    pass.cover(is_bounded ? footprint(static_cast<Program&>(*state.program).position(), state,
                                      job_.first_vertex, job_.vertices, visible_)
                          : visible_);
    is_covered_ = pass.has_covered(visible_);
}

inline void Context::add_draw(Pass& pass, const pipe::State& state, const pipe::Draw& draw,
                              int32_t index_bias) {
    const Pipeline& pipeline = *pipeline_;
    const uint32_t count =
        job_.instances > 1 ? instance_stride(job_.vertices) * job_.instances : job_.vertices;
    const uint64_t general_bytes = align_up(uint64_t{count} * pipeline.stride, descriptor_alignment);
    const uint32_t position_bytes = align_up(16 * count, descriptor_alignment),
                   size_bytes = pipeline.has_point_sizes ? 2 * count : 0;
    if (general_bytes > most_varying_bytes) [[unlikely]]
        throw std::bad_alloc();
    const size_t records_bytes = pipeline.buffer_count > 4 ? 128 : 64;
    const Place place =
        pass.allocate(2 * job_bytes + records_bytes + general_bytes + position_bytes + size_bytes);
    const Place records = place + 2 * job_bytes;
    const uint64_t general = records.address + records_bytes, position = general + general_bytes,
                   sizes = position + position_bytes;
    const auto with_memory = [&](VaryingBuffer which, uint64_t address) {
        desc::AttributeBuffer record = pipeline.buffers[which];
        record.address_by_64 = address / 64;
        record.size = count * record.stride;
        return record;
    };
    auto* out = reinterpret_cast<desc::AttributeBuffer*>(records.data);
    out[general_varyings] = with_memory(general_varyings, general);
    out[positions] = with_memory(positions, position);
    for (unsigned index = point_sizes; index < pipeline.buffer_count; ++index)
        out[index] = index == point_sizes && pipeline.has_point_sizes ? with_memory(point_sizes, sizes)
                                                                      : pipeline.buffers[index];

    constexpr uint32_t modes[] = {desc::DrawMode::points,         desc::DrawMode::lines,
                                  desc::DrawMode::line_strip,     desc::DrawMode::triangles,
                                  desc::DrawMode::triangle_strip, desc::DrawMode::triangle_fan};
    const bool is_points = draw.topology == Topology::points,
               is_polygons = draw.topology >= Topology::triangles;
    const bool is_lines = !is_points && !is_polygons, has_sizes = is_points && pipeline.has_point_sizes;
    uint64_t indices = 0;
    if (draw.index_size != 0) {
        const Place& buffer = downcast(*draw.indices).place();
        pass.read(*buffer.storage);
        indices = buffer.address + uint64_t{draw.first} * draw.index_size;
    }
    // A line's last vertex provokes only if the first is named here, and the Draw then swaps them.
    tiler_.primitive = {.mode = modes[static_cast<size_t>(draw.topology)],
                        .index_type = static_cast<uint32_t>(std::bit_width(draw.index_size)),
                        .point_sizes = has_sizes ? desc::PointSizes::half : desc::PointSizes::none,
                        .first_provokes = is_lines || state.rasterizer.first_vertex_provokes,
                        .cull_near = !state.rasterizer.depth_clamp,
                        .cull_far = !state.rasterizer.depth_clamp,
                        .restart = draw.index_size != 0 && draw.primitive_restart ? desc::Restart::all_ones
                                                                                  : desc::Restart::none,
                        .task_split = tiler_task_split,
                        .index_bias = index_bias,
                        .last_index = draw.count - 1,
                        .indices = indices};
    const unsigned cull = is_polygons ? static_cast<unsigned>(state.rasterizer.cull) : 0;
    tiler_.draw.cull_front = cull & 1;
    tiler_.draw.cull_back = cull >> 1;
    tiler_.draw.line_end_provokes = is_lines && !state.rasterizer.first_vertex_provokes;
    tiler_.draw.positions = position;
    tiler_.size.value =
        has_sizes ? sizes : std::bit_cast<uint32_t>(is_lines ? state.rasterizer.line_width : 1.0F);
    vertex_.draw.varying_buffers = records.address;
    tiler_.draw.varying_buffers = pipeline.fragment_varyings != 0 ? records.address : 0;
    pass.add_draw(place, vertex_, tiler_);
}

// The size of a vertex job has to be known, so the CPU reads the command.
void Context::draw_indirect(const pipe::State& state, pipe::Draw draw) {
    std::array<uint32_t, 4> command;
    std::memcpy(&command,
                read_buffer(*std::exchange(draw.indirect, nullptr), draw.indirect_offset, sizeof command),
                sizeof command);
    draw.count = command[0];
    draw.instances = command[1];
    draw.first = command[2];
    if (draw.index_size != 0) {
        const size_t available = draw.indices->size / draw.index_size;
        draw.count = std::min<size_t>(draw.count, available - std::min<size_t>(draw.first, available));
        draw.base_vertex = static_cast<int32_t>(command[3]);
    }
    if (draw.count != 0 && draw.instances != 0)
        Context::draw(state, {}, draw);
}

// So as not to shade all the vertices between the buffers' ends and them, they move to just past the ends.
void Context::draw_with_stray_indices(const pipe::State& state, pipe::Draw draw, uint32_t last_index) {
    const std::byte* given = read_buffer(*draw.indices, size_t{draw.first} * 4, size_t{draw.count} * 4);
    std::vector<uint32_t> indices(draw.count);
    std::memcpy(indices.data(), given, size_t{draw.count} * 4);
    for (uint32_t& index : indices)
        index = draw.primitive_restart && index == UINT32_MAX ? index : std::min(index, last_index);
    const Ref<pipe::Buffer> buffer = screen_.create_buffer(size_t{draw.count} * 4, pipe::BufferAccess::write);
    write_buffer(*buffer, 0, buffer->size, indices.data());
    draw.indices = buffer.get();
    draw.first = 0;
    Context::draw(state, {}, draw);
}

void Context::draw(const pipe::State& state, DirtyMask dirty, const pipe::Draw& draw) {
    note_draw(state, dirty);
    if (draw.indirect) [[unlikely]]
        return draw_indirect(state, draw);
    if (state.stream_output) [[unlikely]]
        capture(state, draw);
    if (state.rasterizer.discard) [[unlikely]]
        return;
    aux::IndexRange range;
    if (draw.index_size != 0) {
        range = index_ranges_.find(*this, draw);
        if (range.last - range.first >= usual_vertices) [[unlikely]] {
            const uint64_t last_index = std::max<int64_t>(vertices_in_buffers(state) - draw.base_vertex, 0);
            if (range.last > last_index)
                return draw_with_stray_indices(state, draw, last_index);
        }
        if (range.first > range.last) [[unlikely]]
            return;
        note_vertices({range.first + draw.base_vertex, range.last - range.first + 1, draw.instances});
    } else {
        note_vertices({draw.first, draw.count, draw.instances});
    }
    if (!batches_.drawing || dirty_.has(Dirty::framebuffer) || batches_.drawing->is_full()) [[unlikely]] {
        Pass& wanted = pass_for(state.framebuffer);
        if (std::exchange(batches_.drawing, &wanted) != &wanted)
            dirty_ = DirtyMask::all();
    }
    auto& pass = static_cast<Pass&>(*batches_.drawing);
    if (dirty_)
        update_state(pass, state);
    if (!is_covered_) [[unlikely]] {
        if (visible_.width == 0)
            return;
        cover_draw(pass, state, draw);
    }
    add_draw(pass, state, draw, draw.index_size != 0 ? static_cast<int32_t>(0 - range.first) : 0);
}

} // namespace tepui::panfrost
