// The contents of buffers: storage, updates, copies and mapping.
#include "gl/context.hpp"
#include "gl/draw/kept.hpp"
#include "gl/hooks.hpp"
#include <cstring>

namespace tepui::gl {

namespace {

constexpr GLbitfield read_write_bits = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield persistence_bits = GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
constexpr GLbitfield invalidate_bits = GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT;
constexpr GLbitfield mutable_storage_flags = read_write_bits | GL_DYNAMIC_STORAGE_BIT_EXT;

std::optional<pipe::BufferAccess> access_for_usage(Context& ctx, GLenum usage) {
    switch (ctx.knows(usage) ? usage : GL_NONE) {
    case GL_STATIC_DRAW:
    case GL_STATIC_COPY:
    case GL_DYNAMIC_COPY:
    case GL_STREAM_COPY: return pipe::BufferAccess::rare;
    case GL_DYNAMIC_DRAW:
    case GL_STREAM_DRAW: return pipe::BufferAccess::write;
    case GL_STATIC_READ:
    case GL_DYNAMIC_READ:
    case GL_STREAM_READ: return pipe::BufferAccess::read;
    default: return ctx.fail(GL_INVALID_ENUM, "unknown usage");
    }
}

pipe::BufferAccess access_for_flags(GLbitfield flags) {
    if (flags & GL_MAP_PERSISTENT_BIT_EXT)
        return pipe::BufferAccess::persistent;
    if (flags & GL_MAP_READ_BIT)
        return pipe::BufferAccess::read;
    return flags & GL_MAP_WRITE_BIT ? pipe::BufferAccess::write : pipe::BufferAccess::rare;
}

Buffer* respecifiable_buffer(Context& ctx, GLenum target) {
    Buffer* buffer = bound_buffer(ctx, target);
    return buffer && buffer->immutable ? ctx.fail(GL_INVALID_OPERATION, "the storage is immutable") : buffer;
}

// Storage of the same size and kind is orphaned in place, which leaves all derived state as it is.
bool specify_storage(Context& ctx, Buffer& buffer, size_t size, pipe::BufferAccess access, const void* data) {
    if (size > std::min<size_t>(ctx.caps.max_buffer_size, UINT32_MAX))
        return ctx.fail(GL_OUT_OF_MEMORY, "the device has no buffers of that size");
    unmap(ctx, buffer);
    buffer.note_write();
    if (!buffer.storage || buffer.size != size || buffer.storage->access != access) {
        buffer.storage = size ? ctx.screen.create_buffer(size, access) : nullptr;
        buffer.size = size;
        ctx.share.changed(Shared::buffers);
    } else if (!data) {
        ctx.pipe.discard_buffer(*buffer.storage);
    }
    if (data && size)
        ctx.pipe.write_buffer(*buffer.storage, 0, size, data);
    return true;
}

bool check_buffer_range(Context& ctx, const Buffer& buffer, GLintptr offset, GLsizeiptr size) {
    if (!buffer.contains(offset, size))
        return ctx.fail(GL_INVALID_VALUE, "the range is not within the buffer");
    return !buffer.is_locked() || ctx.fail(GL_INVALID_OPERATION, "the buffer is mapped");
}

bool check_map_access(Context& ctx, const Buffer& buffer, GLbitfield access) {
    const GLbitfield known = read_write_bits | invalidate_bits | GL_MAP_FLUSH_EXPLICIT_BIT |
                             GL_MAP_UNSYNCHRONIZED_BIT |
                             (ctx.has(Feature::EXT_buffer_storage) ? persistence_bits : 0);
    if (access & ~known)
        return ctx.fail(GL_INVALID_VALUE, "unknown access bits");
    if (!(access & read_write_bits))
        return ctx.fail(GL_INVALID_OPERATION, "the access is neither reading nor writing");
    if (access & GL_MAP_READ_BIT && access & (invalidate_bits | GL_MAP_UNSYNCHRONIZED_BIT))
        return ctx.fail(GL_INVALID_OPERATION, "a mapping for reading can't invalidate or be unsynchronised");
    if (access & GL_MAP_FLUSH_EXPLICIT_BIT && !(access & GL_MAP_WRITE_BIT))
        return ctx.fail(GL_INVALID_OPERATION, "only a mapping for writing can be flushed");
    if (access & (read_write_bits | persistence_bits) & ~buffer.storage_flags)
        return ctx.fail(GL_INVALID_OPERATION, "the buffer's storage flags don't allow the access");
    return true;
}

void* map_range(Context& ctx, Buffer& buffer, GLintptr offset, GLsizeiptr size, GLbitfield access) {
    if (!buffer.contains(offset, size))
        return ctx.fail(GL_INVALID_VALUE, "the range is not within the buffer");
    if (!check_map_access(ctx, buffer, access))
        return nullptr;
    if (size == 0 || buffer.is_mapped())
        return ctx.fail(GL_INVALID_OPERATION, "the range is empty or the buffer is already mapped");

    buffer.note_write();
    if (access & GL_MAP_PERSISTENT_BIT_EXT)
        buffer.allow_unseen_writes();
    pipe::MapFlags flags;
    flags.set(pipe::Map::read, access & GL_MAP_READ_BIT);
    flags.set(pipe::Map::write, access & GL_MAP_WRITE_BIT);
    flags.set(pipe::Map::discard_range, access & invalidate_bits);
    flags.set(pipe::Map::unsynchronized, access & GL_MAP_UNSYNCHRONIZED_BIT);
    flags.set(pipe::Map::explicit_flush, access & GL_MAP_FLUSH_EXPLICIT_BIT);
    if (access & GL_MAP_INVALIDATE_BUFFER_BIT && buffer.storage->access != pipe::BufferAccess::persistent)
        ctx.pipe.discard_buffer(*buffer.storage);
    buffer.mapping = {ctx.pipe.map_buffer(*buffer.storage, offset, size, flags), static_cast<size_t>(offset),
                      static_cast<size_t>(size), access};
    buffer.legacy_access = GL_READ_ONLY + (access & read_write_bits) - 1;
    ctx.share.mapped_buffers.fetch_add(1, std::memory_order_relaxed);
    ctx.dirty |= Dirty::fast_draw;
    return buffer.mapping.data;
}

bool get_buffer_parameter(const Context& ctx, const Buffer& buffer, GLenum pname, StateWriter& out) {
    switch (pname) {
    case GL_BUFFER_SIZE: return out(buffer.size);
    case GL_BUFFER_USAGE: return out(buffer.usage);
    case GL_BUFFER_ACCESS_OES: return out(ctx.is_desktop() ? buffer.legacy_access : GL_WRITE_ONLY);
    case GL_BUFFER_ACCESS_FLAGS: return out(buffer.mapping.access);
    case GL_BUFFER_MAPPED: return out(buffer.is_mapped());
    case GL_BUFFER_MAP_OFFSET: return out(buffer.mapping.offset);
    case GL_BUFFER_MAP_LENGTH: return out(buffer.mapping.size);
    case GL_BUFFER_IMMUTABLE_STORAGE_EXT: return out(buffer.immutable);
    case GL_BUFFER_STORAGE_FLAGS_EXT: return out(buffer.storage_flags);
    default: return false;
    }
}

void query_buffer(Context& ctx, GLenum target, GLenum pname, StateWriter out) {
    const Buffer* buffer = bound_buffer(ctx, target);
    if (buffer && !(ctx.knows(pname) && get_buffer_parameter(ctx, *buffer, pname, out)))
        ctx.error(GL_INVALID_ENUM, "unknown buffer parameter");
}

} // namespace

uint64_t Buffer::contents_serial() {
    if (has_unseen_writes_.load(std::memory_order_relaxed))
        return 0;
    if (serial_.load(std::memory_order_relaxed) == 0)
        serial_.store(new_contents_serial(), std::memory_order_relaxed);
    return serial_.load(std::memory_order_relaxed);
}

void unmap(Context& ctx, Buffer& buffer) {
    if (!buffer.is_mapped())
        return;
    buffer.mapping = {};
    ctx.share.mapped_buffers.fetch_sub(1, std::memory_order_relaxed);
    ctx.dirty |= Dirty::fast_draw;
    ctx.pipe.unmap_buffer(*buffer.storage);
}

void api::BufferData(Context& ctx, GLenum target, GLsizeiptr size, const void* data, GLenum usage) {
    const auto access = access_for_usage(ctx, usage);
    if (!access)
        return;
    if (size < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    Buffer* buffer = respecifiable_buffer(ctx, target);
    if (buffer && specify_storage(ctx, *buffer, size, *access, data)) {
        buffer->usage = usage;
        buffer->storage_flags = mutable_storage_flags;
    }
}

void api::BufferStorage(Context& ctx, GLenum target, GLsizeiptr size, const void* data, GLbitfield flags) {
    Buffer* buffer = respecifiable_buffer(ctx, target);
    if (!buffer)
        return;
    if (size <= 0)
        return ctx.error(GL_INVALID_VALUE, "the size is not positive");
    if (flags & ~(mutable_storage_flags | persistence_bits | GL_CLIENT_STORAGE_BIT_EXT))
        return ctx.error(GL_INVALID_VALUE, "unknown storage flags");
    if (flags & GL_MAP_PERSISTENT_BIT_EXT ? !(flags & read_write_bits) : flags & GL_MAP_COHERENT_BIT_EXT)
        return ctx.error(GL_INVALID_VALUE, "coherence needs persistence, which needs reading or writing");
    if (specify_storage(ctx, *buffer, size, access_for_flags(flags), data)) {
        buffer->usage = GL_DYNAMIC_DRAW;
        buffer->storage_flags = flags;
        buffer->immutable = true;
    }
}

void api::BufferSubData(Context& ctx, GLenum target, GLintptr offset, GLsizeiptr size, const void* data) {
    Buffer* buffer = bound_buffer(ctx, target);
    if (!buffer || !check_buffer_range(ctx, *buffer, offset, size))
        return;
    if (buffer->immutable && !(buffer->storage_flags & GL_DYNAMIC_STORAGE_BIT_EXT))
        return ctx.error(GL_INVALID_OPERATION, "the storage is not dynamic");
    buffer->note_write();
    if (size > 0 && data)
        ctx.pipe.write_buffer(*buffer->storage, offset, size, data);
}

void api::GetBufferSubData(Context& ctx, GLenum target, GLintptr offset, GLsizeiptr size, void* data) {
    const Buffer* buffer = bound_buffer(ctx, target);
    if (buffer && check_buffer_range(ctx, *buffer, offset, size) && size > 0)
        std::memcpy(data, ctx.pipe.read_buffer(*buffer->storage, offset, size), size);
}

void api::InvalidateBufferSubData(Context& ctx, GLuint buffer, GLintptr offset, GLsizeiptr length) {
    const Buffer* object = ctx.share.buffers.find(buffer);
    if (!object || !object->contains(offset, length))
        return ctx.error(GL_INVALID_VALUE, "no such buffer, or the range is not within it");
    const Buffer::Mapping& mapped = object->mapping;
    if (object->is_locked() && std::cmp_less(offset, mapped.offset + mapped.size) &&
        std::cmp_less(mapped.offset, offset + length))
        return ctx.error(GL_INVALID_OPERATION, "the range is mapped");
    if (length > 0 && std::cmp_equal(length, object->size) &&
        object->storage->access != pipe::BufferAccess::persistent)
        ctx.pipe.discard_buffer(*object->storage);
}

void api::InvalidateBufferData(Context& ctx, GLuint buffer) {
    const Buffer* object = ctx.share.buffers.find(buffer);
    InvalidateBufferSubData(ctx, buffer, 0, object ? static_cast<GLsizeiptr>(object->size) : 0);
}

void api::CopyBufferSubData(Context& ctx, GLenum readTarget, GLenum writeTarget, GLintptr readOffset,
                            GLintptr writeOffset, GLsizeiptr size) {
    Buffer* src = bound_buffer(ctx, readTarget);
    Buffer* dst = src ? bound_buffer(ctx, writeTarget) : nullptr;
    if (!dst || !check_buffer_range(ctx, *src, readOffset, size) ||
        !check_buffer_range(ctx, *dst, writeOffset, size))
        return;
    if (src == dst && std::abs(readOffset - writeOffset) < size)
        return ctx.error(GL_INVALID_VALUE, "the ranges overlap");
    dst->note_write();
    if (size > 0)
        ctx.pipe.copy_buffer(*dst->storage, writeOffset, *src->storage, readOffset, size);
}

void* api::MapBufferRange(Context& ctx, GLenum target, GLintptr offset, GLsizeiptr length,
                          GLbitfield access) {
    Buffer* buffer = bound_buffer(ctx, target);
    return buffer ? map_range(ctx, *buffer, offset, length, access) : nullptr;
}

void* api::MapBuffer(Context& ctx, GLenum target, GLenum access) {
    if (ctx.is_desktop() ? access < GL_READ_ONLY || access > GL_READ_WRITE : access != GL_WRITE_ONLY)
        return ctx.fail(GL_INVALID_ENUM, "unknown access");
    Buffer* buffer = bound_buffer(ctx, target);
    return buffer
               ? map_range(ctx, *buffer, 0, static_cast<GLsizeiptr>(buffer->size), access - GL_READ_ONLY + 1)
               : nullptr;
}

void api::FlushMappedBufferRange(Context& ctx, GLenum target, GLintptr offset, GLsizeiptr length) {
    Buffer* buffer = bound_buffer(ctx, target);
    if (!buffer)
        return;
    if (offset < 0 || length < 0)
        return ctx.error(GL_INVALID_VALUE, "the offset or length is negative");
    if (!(buffer->mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT))
        return ctx.error(GL_INVALID_OPERATION, "the buffer is not mapped for explicit flushes");
    if (static_cast<size_t>(offset) + static_cast<size_t>(length) > buffer->mapping.size)
        return ctx.error(GL_INVALID_VALUE, "the range is not within the mapping");
    if (length > 0)
        ctx.pipe.flush_mapped_range(*buffer->storage, offset, length);
}

GLboolean api::UnmapBuffer(Context& ctx, GLenum target) {
    Buffer* buffer = bound_buffer(ctx, target);
    if (!buffer)
        return GL_FALSE;
    if (!buffer->is_mapped()) {
        ctx.error(GL_INVALID_OPERATION, "the buffer is not mapped");
        return GL_FALSE;
    }
    unmap(ctx, *buffer);
    return GL_TRUE;
}

void api::GetBufferParameteriv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    query_buffer(ctx, target, pname, StateWriter(params));
}

void api::GetBufferParameteri64v(Context& ctx, GLenum target, GLenum pname, GLint64* params) {
    query_buffer(ctx, target, pname, StateWriter(params));
}

void api::GetBufferPointerv(Context& ctx, GLenum target, GLenum pname, void** params) {
    if (pname != GL_BUFFER_MAP_POINTER)
        return ctx.error(GL_INVALID_ENUM, "unknown buffer pointer");
    if (const Buffer* buffer = bound_buffer(ctx, target))
        *params = buffer->mapping.data;
}

} // namespace tepui::gl
