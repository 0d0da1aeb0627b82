// The draw calls. A draw that passes the few tests of Context::fast goes straight to the pipe.
#include <cstring>
#include <functional>
#include <numeric>

#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/draw/rewrite.hpp"
#include "gl/feedback/feedback.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

namespace {

constexpr uint32_t strip_modes = 1U << GL_LINE_STRIP | 1U << GL_TRIANGLE_STRIP | 1U << GL_TRIANGLE_FAN;

bool check_draw(Context& ctx, GLenum mode, GLsizei count, GLsizei instances) {
    if (mode > GL_TRIANGLE_FAN && !check_mode(ctx, mode)) [[unlikely]]
        return false;
    if ((count | instances) < 0) [[unlikely]]
        return ctx.fail(GL_INVALID_VALUE, "a count is negative");
    return true;
}

bool check_index_type(Context& ctx, GLenum type) {
    const unsigned position = type - GL_UNSIGNED_BYTE; // the unsigned types are two apart
    if (position > 4 || position % 2 != 0) [[unlikely]]
        return ctx.fail(GL_INVALID_ENUM, "unknown index type");
    return true;
}

unsigned index_size_shift(GLenum type) {
    return (type - GL_UNSIGNED_BYTE) / 2;
}

// A display list that is being compiled leaves no mode fast.
bool ready_to_draw(Context& ctx, GLenum mode) {
    if (ctx.is_clean())
        return true;
    return !ctx.is_desktop() ? derive_dirty_state(ctx, Work::draw)
                             : ctx.recorder || prepare_primitives(ctx, mode);
}

bool is_fast(uint32_t modes, GLenum mode) {
    return (modes >> mode & 1) != 0;
}

[[gnu::always_inline]] inline void submit_fast(Context& ctx, const pipe::Draw& draw) {
    ctx.pipe.draw(ctx.pipe_state, std::exchange(ctx.pipe_dirty, {}), draw);
}

bool check_unmapped(Context& ctx, const Buffer* buffer) {
    return !buffer || !buffer->is_locked() ||
           ctx.fail(GL_INVALID_OPERATION, "a buffer of the draw is mapped");
}

void restore_vertex_input(Context& ctx) {
    ctx.set(ctx.legacy.varying_attributes, 0, Dirty::variant);
    if (ctx.vertex.is_borrowed &&
        (ctx.vertex.batch.has_input || ctx.dirty.any({Dirty::program, Dirty::variant}) ||
         (ctx.vertex.array->unfetchable & ctx.shaders.attributes) == 0))
        ctx.dirty |= Dirty::vertex_array;
}

[[gnu::noinline]] void draw_slowly(Context& ctx, const DrawRequest& request) {
    if (request.index_size && !check_unmapped(ctx, ctx.vertex.array->indices.get()))
        return;
    if (ctx.recorder)
        return expand_draw(ctx, request);
    restore_vertex_input(ctx);
    if (!prepare_primitives(ctx, request.mode) ||
        (is_capturing(ctx) && !ctx.is_desktop() && !reserve_capture(ctx, request)))
        return;
    if (request.count > 0 && request.instances > 0 && ctx.pipe_state.framebuffer.width > 0)
        rewrite_and_draw(ctx, request);
}

[[gnu::always_inline]] inline void draw_arrays(Context& ctx, GLenum mode, GLint first, GLsizei count,
                                               GLsizei instances) {
    if (!check_draw(ctx, mode, count | first, instances) || !ready_to_draw(ctx, mode))
        return;
    const auto vertex_count = static_cast<uint32_t>(count);
    const auto instance_count = static_cast<uint32_t>(instances);
    if (!is_fast(ctx.fast.array_modes, mode) || count == 0 || instances == 0) [[unlikely]]
        return draw_slowly(ctx, {mode, vertex_count, instance_count, first});
    submit_fast(ctx, {.topology = topology_of(mode),
                      .first = static_cast<uint32_t>(first),
                      .count = vertex_count,
                      .instances = instance_count});
}

// Rotated, a misaligned offset is as far out of range as a large one.
uint64_t first_index(const void* offset, unsigned size_shift) {
    return std::rotr(uint64_t{reinterpret_cast<uintptr_t>(offset)}, static_cast<int>(size_shift));
}

// False for none at all.
bool holds_indices(uint64_t available, uint64_t first, uint32_t count) {
    return first < available && count - 1U < available - first;
}

[[gnu::always_inline]] inline void draw_elements(Context& ctx, GLenum mode, GLsizei count, GLenum type,
                                                 const void* indices, GLsizei instances, GLint base_vertex) {
    if (!check_draw(ctx, mode, count, instances) || !check_index_type(ctx, type) || !ready_to_draw(ctx, mode))
        return;
    const FastDraw& fast = ctx.fast;
    const unsigned shift = index_size_shift(type);
    const auto size = static_cast<uint8_t>(1U << shift);
    const auto index_count = static_cast<uint32_t>(count);
    const auto instance_count = static_cast<uint32_t>(instances);
    const uint64_t first = first_index(indices, shift);
    if (!is_fast(fast.element_modes[shift], mode) ||
        !holds_indices(fast.index_bytes >> shift, first, index_count) || instances == 0) [[unlikely]]
        return draw_slowly(ctx, {mode, index_count, instance_count, base_vertex, size, indices});
    submit_fast(ctx, {.topology = topology_of(mode),
                      .index_size = size,
                      .primitive_restart = fast.restart,
                      .first = static_cast<uint32_t>(first),
                      .count = index_count,
                      .instances = instance_count,
                      .base_vertex = base_vertex,
                      .indices = fast.indices});
}

bool check_multi_draw(Context& ctx, GLenum mode, const GLsizei* counts, GLsizei draws) {
    return check_draw(ctx, mode, draws, 1) &&
           check_draw(ctx, mode, std::reduce(counts, counts + draws, 0, std::bit_or()), 1);
}

// Draws the parts of a multi-draw up to the first that the pipe can't take, for which `run_at` gives an empty
// run. Returns its number.
template <class RunAt>
GLsizei draw_plain_runs(Context& ctx, const pipe::Draw& each, const GLsizei* counts, GLsizei parts,
                        RunAt run_at) {
    std::array<pipe::Run, pipe::max_runs> runs;
    for (GLsizei part = 0;;) {
        size_t gathered = 0;
        for (; part < parts && gathered < runs.size(); ++part) {
            runs[gathered] = run_at(part);
            if (runs[gathered].count != 0)
                ++gathered;
            else if (counts[part] != 0)
                break;
        }
        if (gathered != 0)
            ctx.pipe.draw_runs(ctx.pipe_state, std::exchange(ctx.pipe_dirty, {}), each,
                               std::span(runs).first(gathered));
        if (gathered < runs.size())
            return part;
    }
}

// `index_size` is zero for a draw without indices.
void draw_indirect(Context& ctx, GLenum mode, uint8_t index_size, const void* indirect) {
    const VertexArray& array = *ctx.vertex.array;
    const Buffer* commands = ctx.buffers.draw_indirect.get();
    const auto offset = reinterpret_cast<uintptr_t>(indirect);
    std::array<uint32_t, 5> command = {}; // count, instances, first, then the base vertex if it has indices
    const size_t command_size = index_size ? 20 : 16;
    if ((!ctx.is_compatibility() && (array.name == 0 || array.lacks_buffer())) ||
        (!commands && !(ctx.is_compatibility() && indirect)) || (index_size && !array.indices))
        return ctx.error(GL_INVALID_OPERATION,
                         "an indirect draw needs a vertex array object and all its buffers");
    if (offset % 4 != 0)
        return ctx.error(GL_INVALID_VALUE, "the offset is misaligned");
    if (commands && !commands->contains(offset, command_size))
        return ctx.error(GL_INVALID_OPERATION, "the command is not within the buffer");
    if (is_capturing(ctx) && !ctx.is_desktop())
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is active");
    restore_vertex_input(ctx);
    if (!check_unmapped(ctx, commands) || !ready_to_draw(ctx, mode))
        return;

    const FastDraw& fast = ctx.fast;
    if (commands && is_fast(index_size ? fast.element_modes[index_size / 2] : fast.array_modes, mode)) {
        return submit_fast(ctx, {.topology = topology_of(mode),
                                 .index_size = index_size,
                                 .primitive_restart = index_size && fast.restart,
                                 .indices = index_size ? fast.indices : nullptr,
                                 .indirect = commands->storage.get(),
                                 .indirect_offset = offset});
    }
    std::memcpy(command.data(),
                commands ? ctx.pipe.read_buffer(*commands->storage, offset, command_size) : indirect,
                command_size);
    draw_slowly(ctx, {mode, command[0], command[1], static_cast<int32_t>(command[index_size ? 3 : 2]),
                      index_size, std::bit_cast<const void*>(uintptr_t{command[2]} * index_size)});
}

} // namespace

bool derive_fast_draw(Context& ctx) {
    const VertexArray& array = *ctx.vertex.array;
    const Buffer* indices = array.indices.get();
    if (ctx.api == Api::core && array.name == 0)
        return ctx.fail(GL_INVALID_OPERATION, "no vertex array is bound");
    if (ctx.share.mapped_buffers.load(std::memory_order_relaxed) != 0) [[unlikely]] {
        if (array.has_locked_buffer())
            return ctx.fail(GL_INVALID_OPERATION, "a vertex buffer is mapped");
        if (indices && indices->is_locked())
            indices = nullptr;
    }
    const bool is_plain = !ctx.vertex.is_borrowed && !(array.unfetchable & ctx.shaders.attributes) &&
                          !ctx.pipe_state.stream_output && ctx.pipe_state.framebuffer.width > 0 &&
                          !ctx.legacy.recorder && ctx.legacy.varying_attributes == 0;
    FastDraw& fast = ctx.fast;
    fast.direct_modes = direct_modes(ctx);
    fast.array_modes = is_plain ? fast.direct_modes : 0;
    fast.restart = ctx.fixed.enabled.any({Capability::primitive_restart, Capability::restart_at_index});
    fast.indices = indices ? indices->storage.get() : nullptr;
    fast.index_bytes = indices ? indices->size : 0;
    uint16_t modes = fast.indices ? fast.array_modes : 0;
    if (fast.restart)
        modes &= ctx.caps.list_restart ? ~(1U << GL_PATCHES) : strip_modes;
    fast.element_modes = {ctx.caps.byte_indices ? modes : uint16_t{0}, modes, modes};
    for (unsigned shift = 0; fast.restart && !ctx.is_enabled(Capability::primitive_restart) && shift < 3;
         ++shift) {
        if (ctx.fixed.restart_index != UINT32_MAX >> (32 - (8 << shift)))
            fast.element_modes[shift] = 0;
    }
    return true;
}

void api::DrawArrays(Context& ctx, GLenum mode, GLint first, GLsizei count) {
    draw_arrays(ctx, mode, first, count, 1);
}

void api::DrawArraysInstanced(Context& ctx, GLenum mode, GLint first, GLsizei count, GLsizei instancecount) {
    draw_arrays(ctx, mode, first, count, instancecount);
}

void api::DrawElements(Context& ctx, GLenum mode, GLsizei count, GLenum type, const void* indices) {
    draw_elements(ctx, mode, count, type, indices, 1, 0);
}

void api::DrawElementsInstancedBaseVertex(Context& ctx, GLenum mode, GLsizei count, GLenum type,
                                          const void* indices, GLsizei instancecount, GLint basevertex) {
    draw_elements(ctx, mode, count, type, indices, instancecount, basevertex);
}

void api::DrawElementsInstanced(Context& ctx, GLenum mode, GLsizei count, GLenum type, const void* indices,
                                GLsizei instancecount) {
    DrawElementsInstancedBaseVertex(ctx, mode, count, type, indices, instancecount, 0);
}

void api::DrawElementsBaseVertex(Context& ctx, GLenum mode, GLsizei count, GLenum type, const void* indices,
                                 GLint basevertex) {
    DrawElementsInstancedBaseVertex(ctx, mode, count, type, indices, 1, basevertex);
}

// Programs give wrong ranges, so the range is checked but not used.
void api::DrawRangeElementsBaseVertex(Context& ctx, GLenum mode, GLuint start, GLuint end, GLsizei count,
                                      GLenum type, const void* indices, GLint basevertex) {
    if (end < start)
        return ctx.error(GL_INVALID_VALUE, "the range ends before it starts");
    DrawElementsBaseVertex(ctx, mode, count, type, indices, basevertex);
}

void api::DrawRangeElements(Context& ctx, GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type,
                            const void* indices) {
    DrawRangeElementsBaseVertex(ctx, mode, start, end, count, type, indices, 0);
}

void api::MultiDrawArrays(Context& ctx, GLenum mode, const GLint* first, const GLsizei* count,
                          GLsizei primcount) {
    if (!check_multi_draw(ctx, mode, count, primcount) || primcount == 0 || !ready_to_draw(ctx, mode))
        return;
    const bool is_plain = is_fast(ctx.fast.array_modes, mode);
    const auto run = [&](GLsizei i) {
        return pipe::Run{static_cast<uint32_t>(first[i]),
                         is_plain && first[i] >= 0 ? static_cast<uint32_t>(count[i]) : 0};
    };
    const GLsizei drawn = draw_plain_runs(ctx, {.topology = topology_of(mode)}, count, primcount, run);
    for (GLsizei i = drawn; i < primcount; ++i)
        DrawArrays(ctx, mode, first[i], count[i]);
}

void api::MultiDrawElementsBaseVertex(Context& ctx, GLenum mode, const GLsizei* count, GLenum type,
                                      const void* const* indices, GLsizei drawcount,
                                      const GLint* basevertex) {
    if (!check_multi_draw(ctx, mode, count, drawcount) || !check_index_type(ctx, type) || drawcount == 0 ||
        !ready_to_draw(ctx, mode))
        return;
    const FastDraw& fast = ctx.fast;
    const unsigned shift = index_size_shift(type);
    const uint64_t available = is_fast(fast.element_modes[shift], mode) ? fast.index_bytes >> shift : 0;
    const auto run = [&](GLsizei i) {
        const uint64_t first = first_index(indices[i], shift);
        const auto wanted = static_cast<uint32_t>(count[i]);
        return pipe::Run{static_cast<uint32_t>(first), holds_indices(available, first, wanted) ? wanted : 0,
                         basevertex ? basevertex[i] : 0};
    };
    const GLsizei drawn = draw_plain_runs(ctx,
                                          {.topology = topology_of(mode),
                                           .index_size = static_cast<uint8_t>(1U << shift),
                                           .primitive_restart = fast.restart,
                                           .indices = fast.indices},
                                          count, drawcount, run);
    for (GLsizei i = drawn; i < drawcount; ++i)
        DrawElementsBaseVertex(ctx, mode, count[i], type, indices[i], basevertex ? basevertex[i] : 0);
}

void api::MultiDrawElements(Context& ctx, GLenum mode, const GLsizei* count, GLenum type,
                            const void* const* indices, GLsizei primcount) {
    MultiDrawElementsBaseVertex(ctx, mode, count, type, indices, primcount, nullptr);
}

void api::DrawArraysIndirect(Context& ctx, GLenum mode, const void* indirect) {
    if (check_draw(ctx, mode, 0, 0))
        draw_indirect(ctx, mode, 0, indirect);
}

void api::DrawElementsIndirect(Context& ctx, GLenum mode, GLenum type, const void* indirect) {
    if (check_draw(ctx, mode, 0, 0) && check_index_type(ctx, type))
        draw_indirect(ctx, mode, 1U << index_size_shift(type), indirect);
}

} // namespace tepui::gl
