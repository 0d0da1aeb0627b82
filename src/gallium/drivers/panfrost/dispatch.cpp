// Dispatches and transform feedback. Both go in a batch of their own, which runs before the passes that read
// what they write, and so splits none.
#include "gallium/drivers/panfrost/context.hpp"
#include "gallium/drivers/panfrost/fixed_function.hpp"

namespace tepui::panfrost {

// What one run of transform feedback writes may be read by the next without a barrier.
Batch& Context::computing_batch(pipe::StreamOutput* purpose) {
    if (batches_.computing && (computing_for_ != purpose || batches_.computing->is_full()))
        batches_.submit(*batches_.computing);
    if (!batches_.computing) {
        batches_.computing = &batches_.open<Batch>();
        batches_.computing->has_side_effects = true;
        computing_for_ = purpose;
    }
    return *batches_.computing;
}

// Workgroups take turns with their shared memory, so a core needs only as many copies as it can run at once.
desc::LocalStorage Context::allocate_storage(Batch& batch, const Shader& shader,
                                             const std::array<uint32_t, 3>& groups) {
    desc::LocalStorage storage = batch.allocate_stacks(shader.binary.launch.stack_bytes);
    const auto& [local_size, shared_bytes] = shader.interface.compute;
    if (shared_bytes == 0)
        return storage;
    uint64_t copies = 1;
    for (const uint32_t count : groups)
        copies *= std::bit_ceil(count);
    copies = std::min<uint64_t>(copies, mali::threads_a_core /
                                            std::bit_floor(local_size[0] * local_size[1] * local_size[2]));
    const uint32_t size = std::bit_ceil(std::max(shared_bytes, 128U));
    const uint64_t bytes = size * copies * queue_.connection.cores;
    if (!shared_memory_ || shared_memory_->size < bytes)
        shared_memory_ = queue_.allocate(Heap::video, bytes, 4096);
    batch.hold(*shared_memory_);
    storage.shared_instances_shift = std::countr_zero(copies);
    storage.shared_shift = std::bit_width(size);
    storage.shared = shared_memory_->address;
    return storage;
}

// These jobs are few and large, so each sets all its state.
ComputeJob Context::prepare_job(Batch& batch, const pipe::State& state, const Shader& shader,
                                const JobValues& values) {
    ComputeJob job;
    StageBindings(batch, state, shader, values, job.draw).update(pipe::Dirty::program, uniform_words_);
    job.draw.state = batch.push(shader.state);
    job.draw.storage = batch.push(allocate_storage(batch, shader, values.groups));
    return job;
}

void Context::dispatch(const pipe::State& state, pipe::DirtyMask dirty, const pipe::Dispatch& dispatch) {
    dirty_ |= dirty;
    JobValues values{.groups = dispatch.groups};
    if (dispatch.indirect)
        std::memcpy(&values.groups,
                    read_buffer(*dispatch.indirect, dispatch.indirect_offset, sizeof values.groups),
                    sizeof values.groups);
    if (std::ranges::any_of(values.groups, [](uint32_t count) { return count - 1 >= UINT16_MAX; }))
        return;
    const Shader& shader = static_cast<Program*>(state.program)->compute();
    const std::array<uint32_t, 3>& size = shader.interface.compute.local_size;
    Batch& batch = computing_batch(nullptr);
    ComputeJob job = prepare_job(batch, state, shader, values);
    job.invocation = pack_invocation(size, values.groups);
    job.parameters.task_split = std::bit_width(size[0]) + std::bit_width(size[1]) + std::bit_width(size[2]);
    batch.add_job(job);
}

// The draw is a list without indices, and the buffers have room for it.
void Context::capture(const pipe::State& state, const pipe::Draw& draw) {
    const Shader* shader = static_cast<Program*>(state.program)->capture();
    auto& output = static_cast<StreamOutput&>(*state.stream_output);
    const uint32_t corners = draw.topology == pipe::Topology::points  ? 1
                             : draw.topology == pipe::Topology::lines ? 2
                                                                      : 3;
    const JobValues values{
        draw.first, draw.count - draw.count % corners, draw.instances, {}, output.left.data()};
    if (!shader || values.vertices == 0)
        return;
    Batch& batch = computing_batch(&output);
    ComputeJob job = prepare_job(batch, state, *shader, values);
    job.header.type = desc::JobType::vertex;
    job.invocation = vertex_invocation(values.vertices, values.instances);
    job.parameters.task_split = vertex_task_split;
    set_vertices(job.draw, draw.first, draw.instances > 1 ? instance_stride(values.vertices) : 1);
    batch.add_job(job);

    const uint64_t total = uint64_t{values.vertices} * values.instances;
    for (unsigned index = 0; index < output.left.size(); ++index) {
        pipe::BufferRange& left = output.left[index];
        const uint32_t bytes = std::min<uint64_t>(total * shader->interface.stream_strides[index], left.size);
        left.offset += bytes;
        left.size -= bytes;
    }
    if (primitives_ && !state.hidden_from_queries)
        primitives_->primitives += total / corners;
}

} // namespace tepui::panfrost
