// Buffer names and binding points, and the ranges that shaders get from the indexed ones.
#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/feedback/feedback.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/texture.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

namespace {

struct BufferTarget {
    GLenum16 target;
    GLenum16 query;
    Ref<Buffer> BufferState::*binding;
};

// The most used first.
constexpr BufferTarget buffer_targets[] = {
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, &BufferState::array},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, &BufferState::uniform},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, &BufferState::storage},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, &BufferState::pixel_unpack},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, &BufferState::pixel_pack},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, &BufferState::copy_read},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, &BufferState::copy_write},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING, &BufferState::draw_indirect},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING, &BufferState::dispatch_indirect},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, &BufferState::atomic_counter},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, &BufferState::feedback},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER, &BufferState::texture},
};

struct IndexedQueries {
    GLenum16 target, binding, start, size;
};

constexpr IndexedQueries indexed_queries[] = {
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
     GL_SHADER_STORAGE_BUFFER_SIZE},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
     GL_ATOMIC_COUNTER_BUFFER_SIZE},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, GL_TRANSFORM_FEEDBACK_BUFFER_START,
     GL_TRANSFORM_FEEDBACK_BUFFER_SIZE},
};

struct IndexedTarget {
    std::span<IndexedBuffer> ranges; // empty if the token is no indexed target
    Ref<Buffer>* general = nullptr;
    size_t alignment = 4;
    DirtyMask groups;
};

[[gnu::always_inline]] inline IndexedTarget indexed_target(Context& ctx, GLenum target) {
    BufferState& state = ctx.buffers;
    if (target == GL_UNIFORM_BUFFER)
        return {state.uniform_ranges, &state.uniform, ctx.caps.uniform_buffer_alignment,
                Dirty::uniform_buffers};
    if (!ctx.knows(target))
        return {};
    switch (target) {
    case GL_SHADER_STORAGE_BUFFER:
        return {state.storage_ranges, &state.storage, ctx.caps.storage_buffer_alignment,
                Dirty::storage_buffers};
    case GL_ATOMIC_COUNTER_BUFFER:
        return {state.atomic_counter_ranges, &state.atomic_counter, 4, Dirty::storage_buffers};
    case GL_TRANSFORM_FEEDBACK_BUFFER: return {ctx.feedback.object->ranges, &state.feedback, 4, {}};
    default: return {};
    }
}

// The object for a bind: ES makes one for any name. `bound` spares the look-up if it is the same one.
Buffer* buffer_to_bind(Context& ctx, const Ref<Buffer>& bound, GLuint name) {
    if (bound && bound->answers_to(name))
        return bound.get();
    return name ? ctx.share.buffers.find_or_create(name) : nullptr;
}

// Without a size, binds all of the buffer.
void bind_indexed_buffer(Context& ctx, GLenum token, GLuint index, GLuint name, GLintptr offset,
                         std::optional<GLsizeiptr> size) {
    const IndexedTarget target = indexed_target(ctx, token);
    if (target.ranges.empty())
        return ctx.error(GL_INVALID_ENUM, "unknown indexed buffer target");
    if (!check_index(ctx, index, target.ranges.size()) || !ctx.share.buffers.check_bindable(ctx, name))
        return;
    if (name != 0 && size) {
        if (offset < 0 || *size <= 0)
            return ctx.error(GL_INVALID_VALUE, "the offset is negative or the size is not positive");
        if ((offset & (target.alignment - 1)) != 0 ||
            (token == GL_TRANSFORM_FEEDBACK_BUFFER && *size % 4 != 0))
            return ctx.error(GL_INVALID_VALUE, "the range is misaligned");
    }
    if (token == GL_TRANSFORM_FEEDBACK_BUFFER && ctx.feedback.object->is_active())
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is active");

    IndexedBuffer& range = target.ranges[index];
    Buffer* buffer = buffer_to_bind(ctx, range.buffer, name);
    if (buffer && token != GL_UNIFORM_BUFFER)
        buffer->allow_unseen_writes();
    rebind(*target.general, buffer);
    if (rebind(range.buffer, buffer))
        ctx.dirty |= target.groups;
    ctx.set(range.offset, buffer ? offset : 0, target.groups);
    ctx.set(range.size, buffer ? size.value_or(0) : 0, target.groups);
}

void unbind_everywhere(Context& ctx, Buffer& buffer) {
    unmap(ctx, buffer);
    for (const BufferTarget& target : buffer_targets) {
        if (ctx.buffers.*target.binding == &buffer)
            ctx.buffers.*target.binding = nullptr;
    }
    for (const IndexedQueries& queries : indexed_queries) {
        const IndexedTarget target = indexed_target(ctx, queries.target);
        for (IndexedBuffer& range : target.ranges) {
            if (range.buffer == &buffer) {
                range = {};
                ctx.dirty |= target.groups;
            }
        }
    }
    ctx.vertex.array->detach(buffer);
    ctx.dirty |= Dirty::vertex_array;
}

} // namespace

Ref<Buffer>* buffer_binding(Context& ctx, GLenum target) {
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        return &ctx.vertex.array->indices;
    const BufferTarget* row = std::ranges::find(buffer_targets, target, &BufferTarget::target);
    return row != std::end(buffer_targets) && ctx.knows(target) ? &(ctx.buffers.*row->binding) : nullptr;
}

Buffer* bound_buffer(Context& ctx, GLenum target) {
    const Ref<Buffer>* binding = buffer_binding(ctx, target);
    if (!binding)
        return ctx.fail(GL_INVALID_ENUM, "unknown buffer target");
    return *binding ? binding->get() : ctx.fail(GL_INVALID_OPERATION, "no buffer is bound to the target");
}

void derive_uniform_buffers(Context& ctx) {
    pipe::BufferRange* slot = ctx.pipe_state.uniform_buffers.data();
    for (const BlockSlot& block : ctx.shaders.uniform_blocks)
        *slot++ = ctx.buffers.uniform_ranges[block.binding].range(ctx.caps.max_uniform_buffer_size);
}

void derive_storage_buffers(Context& ctx) {
    pipe::BufferRange* slot = ctx.pipe_state.storage_buffers.data();
    for (const BlockSlot& block : ctx.shaders.storage_blocks) {
        const IndexedBuffer& bound = block.atomic_counters ? ctx.buffers.atomic_counter_ranges[block.binding]
                                                           : ctx.buffers.storage_ranges[block.binding];
        *slot++ = bound.range(ctx.caps.max_storage_buffer_size);
    }
    for (const uint8_t shown : ctx.shaders.buffer_textures) {
        *slot = buffer_in_slot(ctx, shown).source.range(ctx.caps.max_storage_buffer_size);
        slot->size = align_up(slot->size, 4U); // shaders take whole words
        ++slot;
    }
}

bool get_buffer_state(Context& ctx, GLenum pname, StateWriter& out) {
    const TransformFeedback& feedback = *ctx.feedback.object;
    switch (pname) {
    case GL_ELEMENT_ARRAY_BUFFER_BINDING: return out.name(ctx.vertex.array->indices.get());
    case GL_VERTEX_ARRAY_BINDING: return out.name(ctx.vertex.array);
    case GL_TRANSFORM_FEEDBACK_BINDING: return out.name(&feedback);
    case GL_TRANSFORM_FEEDBACK_ACTIVE: return out(feedback.is_active());
    case GL_TRANSFORM_FEEDBACK_PAUSED: return out(feedback.paused);
    default:
        const BufferTarget* row = std::ranges::find(buffer_targets, pname, &BufferTarget::query);
        return row != std::end(buffer_targets) && out.name((ctx.buffers.*row->binding).get());
    }
}

bool get_indexed_buffer_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out) {
    for (const IndexedQueries& queries : indexed_queries) {
        if (pname != queries.binding && pname != queries.start && pname != queries.size)
            continue;
        const std::span<IndexedBuffer> ranges = indexed_target(ctx, queries.target).ranges;
        if (!check_index(ctx, index, ranges.size()))
            return true;
        if (pname == queries.binding)
            return out.name(ranges[index].buffer.get());
        return out(pname == queries.start ? ranges[index].offset : ranges[index].size);
    }
    return false;
}

void api::GenBuffers(Context& ctx, GLsizei n, GLuint* buffers) {
    ctx.share.buffers.generate(ctx, n, buffers);
}

void api::DeleteBuffers(Context& ctx, GLsizei n, const GLuint* buffers) {
    ctx.share.buffers.remove(ctx, n, buffers, [&](Buffer& buffer) { unbind_everywhere(ctx, buffer); });
}

GLboolean api::IsBuffer(Context& ctx, GLuint buffer) {
    return ctx.share.buffers.find(buffer) != nullptr;
}

void api::BindBuffer(Context& ctx, GLenum target, GLuint buffer) {
    Ref<Buffer>* binding = buffer_binding(ctx, target);
    if (!binding)
        return ctx.error(GL_INVALID_ENUM, "unknown buffer target");
    if (!ctx.share.buffers.check_bindable(ctx, buffer) ||
        !rebind(*binding, buffer_to_bind(ctx, *binding, buffer)))
        return;
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        ctx.dirty |= Dirty::fast_draw;
    else if (target == GL_PIXEL_PACK_BUFFER && *binding)
        (*binding)->allow_unseen_writes();
}

void api::BindBufferBase(Context& ctx, GLenum target, GLuint index, GLuint buffer) {
    bind_indexed_buffer(ctx, target, index, buffer, 0, std::nullopt);
}

void api::BindBufferRange(Context& ctx, GLenum target, GLuint index, GLuint buffer, GLintptr offset,
                          GLsizeiptr size) {
    bind_indexed_buffer(ctx, target, index, buffer, offset, size);
}

void api::BindBufferOffset(Context& ctx, GLenum target, GLuint index, GLuint buffer, GLintptr offset) {
    if (target != GL_TRANSFORM_FEEDBACK_BUFFER)
        return ctx.error(GL_INVALID_ENUM, "the target must be GL_TRANSFORM_FEEDBACK_BUFFER");
    const uint32_t errors = ctx.error_count;
    bind_indexed_buffer(ctx, target, index, buffer, offset, 4);
    if (ctx.error_count == errors)
        ctx.feedback.object->ranges[index].size = 0;
}

} // namespace tepui::gl
