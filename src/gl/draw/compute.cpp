// Compute dispatches and memory barriers.
#include "gl/context.hpp"
#include "gl/draw/derive.hpp"

namespace tepui::gl {

namespace {

constexpr GLbitfield region_barrier_bits =
    GL_ATOMIC_COUNTER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
    GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
constexpr GLbitfield barrier_bits = region_barrier_bits | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT |
                                    GL_ELEMENT_ARRAY_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
                                    GL_PIXEL_BUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                                    GL_BUFFER_UPDATE_BARRIER_BIT | GL_TRANSFORM_FEEDBACK_BARRIER_BIT |
                                    GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT_EXT;

void place_barrier(Context& ctx, GLbitfield barriers, GLbitfield allowed) {
    if (barriers != GL_ALL_BARRIER_BITS && (barriers & ~allowed))
        return ctx.error(GL_INVALID_VALUE, "unknown barrier bits");
    if (barriers)
        ctx.pipe.memory_barrier();
}

void submit_dispatch(Context& ctx, const pipe::Dispatch& dispatch) {
    const bool is_empty = !dispatch.indirect && std::ranges::min(dispatch.groups) == 0;
    if (derive_dirty_state(ctx, Work::dispatch) && !is_empty && !ctx.query.skips_drawing)
        ctx.pipe.dispatch(ctx.pipe_state, std::exchange(ctx.pipe_dirty, {}), dispatch);
}

} // namespace

void api::DispatchCompute(Context& ctx, GLuint num_groups_x, GLuint num_groups_y, GLuint num_groups_z) {
    const auto& limit = ctx.limits.work_group_count;
    if (num_groups_x > limit[0] || num_groups_y > limit[1] || num_groups_z > limit[2])
        return ctx.error(GL_INVALID_VALUE, "a count is above GL_MAX_COMPUTE_WORK_GROUP_COUNT");
    submit_dispatch(ctx, {.groups = {num_groups_x, num_groups_y, num_groups_z}});
}

void api::DispatchComputeIndirect(Context& ctx, GLintptr indirect) {
    const Buffer* commands = ctx.buffers.dispatch_indirect.get();
    if (ctx.recorder)
        return ctx.error(GL_INVALID_OPERATION, "a display list can't hold an indirect dispatch");
    if (indirect < 0 || indirect % 4 != 0)
        return ctx.error(GL_INVALID_VALUE, "the offset is negative or misaligned");
    if (!commands || commands->is_locked() || !commands->contains(indirect, 3 * sizeof(GLuint)))
        return ctx.error(GL_INVALID_OPERATION, "the command is not within a bound and unmapped buffer");
    submit_dispatch(ctx,
                    {.indirect = commands->storage.get(), .indirect_offset = static_cast<size_t>(indirect)});
}

void api::MemoryBarrier(Context& ctx, GLbitfield barriers) {
    place_barrier(ctx, barriers, barrier_bits);
}

void api::MemoryBarrierByRegion(Context& ctx, GLbitfield barriers) {
    place_barrier(ctx, barriers, region_barrier_bits);
}

} // namespace tepui::gl
