// Buffer objects and a context's bindings of them.
#pragma once

#include "gl/device.hpp"
#include "gl/object.hpp"

namespace tepui::gl {

class Buffer : public Object {
public:
    using Object::Object;

    struct Mapping {
        std::byte* data = nullptr;
        size_t offset = 0;
        size_t size = 0;
        GLbitfield access = 0; // zero when not mapped
    };

    bool is_mapped() const { return mapping.access != 0; }
    // Whether a mapping forbids GL to read or write it.
    bool is_locked() const { return is_mapped() && !(mapping.access & GL_MAP_PERSISTENT_BIT_EXT); }
    // Negative arguments, once converted, are never contained.
    bool contains(size_t offset, size_t bytes) const { return offset <= size && bytes <= size - offset; }

    // Names what it holds now. Zero if that may change without a call to note_write().
    uint64_t contents_serial();
    void note_write() { serial_.store(0, std::memory_order_relaxed); }
    void allow_unseen_writes() { has_unseen_writes_.store(true, std::memory_order_relaxed); }

    Ref<pipe::Buffer> storage; // null while the size is zero
    size_t size = 0;
    Mapping mapping;
    GLbitfield storage_flags = 0;
    GLenum16 usage = GL_STATIC_DRAW;
    GLenum16 legacy_access = GL_READ_WRITE; // of the mapping
    bool immutable = false;

private:
    std::atomic<bool> has_unseen_writes_ = false;
    std::atomic<uint64_t> serial_ = 0;
};

// Points a binding at `object`, without touching a reference count if it is there already.
template <class T>
bool rebind(Ref<T>& binding, std::type_identity_t<T*> object) {
    if (binding == object)
        return false;
    binding = object;
    return true;
}

struct IndexedBuffer {
    Ref<Buffer> buffer;
    size_t offset = 0;
    size_t size = 0; // zero for the whole buffer

    // The part of the binding that the buffer has now, up to `limit` bytes.
    pipe::BufferRange range(uint32_t limit = UINT32_MAX) const {
        if (!buffer || offset >= buffer->size)
            return {};
        const size_t available = std::min<size_t>(buffer->size - offset, limit);
        return {buffer->storage.get(), static_cast<uint32_t>(offset),
                static_cast<uint32_t>(size ? std::min(size, available) : available)};
    }
};

// The element array binding belongs to the vertex array, and the indexed feedback bindings to their object.
struct BufferState {
    Ref<Buffer> array, copy_read, copy_write, pixel_pack, pixel_unpack, draw_indirect, dispatch_indirect;
    Ref<Buffer> uniform, storage, atomic_counter, feedback, texture;
    std::array<IndexedBuffer, max_uniform_buffer_bindings> uniform_ranges;
    std::array<IndexedBuffer, max_storage_buffer_bindings> storage_ranges;
    std::array<IndexedBuffer, max_atomic_counter_bindings> atomic_counter_ranges;
};

// The binding point that a target names, or null.
Ref<Buffer>* buffer_binding(Context& ctx, GLenum target);
// The buffer bound to a target. Raises an error if there is none.
Buffer* bound_buffer(Context& ctx, GLenum target);
// Does nothing if the buffer isn't mapped.
void unmap(Context& ctx, Buffer& buffer);

} // namespace tepui::gl
