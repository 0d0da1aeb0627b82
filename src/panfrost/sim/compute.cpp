// Vertex and compute jobs: a grid of workgroups, one after another.
#include "panfrost/sim/shader/shader.hpp"

namespace tepui::mali::sim {
namespace {

Texel coordinates(uint64_t index, const std::array<uint64_t, 3>& size) {
    return Texel{static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
                 static_cast<uint32_t>(index / size[0] / size[1])};
}

void check_barriers(const Shader& shader, const desc::Invocation& invocation, uint64_t threads) {
    if (threads > resident_threads(shader.state.work_registers))
        refuse(JobStatus::barrier_fault, "{} threads of {} work registers can't meet at a barrier", threads,
               shader.state.work_registers);
    if (invocation.thread_group_split != invocation.groups_x_shift)
        refuse(JobStatus::barrier_fault, "the Invocation doesn't keep a workgroup's threads together");
}

} // namespace

std::vector<uint64_t> run_compute_job(Gpu& gpu, uint64_t job, bool is_vertex) {
    const auto invocation = gpu.memory.read<desc::Invocation>(job + payload_offset);
    gpu.memory.read<desc::ComputeParameters>(job + primitive_offset);
    const Grid grid(invocation);
    Shader shader(gpu, read_draw(gpu.memory, job + draw_offset), nullptr);
    const uint64_t size = grid.size[0] * grid.size[1] * grid.size[2];
    const uint64_t groups = grid.groups[0] * grid.groups[1] * grid.groups[2];
    if (size > threads_a_core)
        bad_data("a workgroup has {} threads", size);
    if (shader.program.has_barrier)
        check_barriers(shader, invocation, size);

    std::vector<Thread> threads(size);
    for (uint64_t index = 0; index < size; ++index) {
        shader.load_uniforms(threads[index]);
        threads[index].local_id = coordinates(index, grid.size);
    }
    const Texel extent = coordinates(size - 1, grid.size) + 1;
    for (uint64_t index = 0; index < groups; ++index) {
        const Texel group = coordinates(index, grid.groups);
        shader.start_workgroup();
        for (Thread& thread : threads) {
            shader.start(thread);
            thread.group_id = group;
            thread.global_id = group * extent + thread.local_id;
            thread.vertex = thread.global_id[2] * instance_stride(shader.draw) + thread.global_id[1];
        }
        shader.run(threads);
        gpu.watchdog.spend(size);
    }
    (is_vertex ? gpu.usage.vertex_threads : gpu.usage.compute_threads) += size * groups;
    return shader.varyings.buffers_used();
}

} // namespace tepui::mali::sim
