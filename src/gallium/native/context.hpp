// The part of a context that writes, reads and maps buffers.
#pragma once

#include "gallium/native/buffer.hpp"
#include "gallium/native/queue.hpp"
#include "gallium/pipe/screen.hpp"

namespace tepui::native {

class Context : public pipe::Context {
public:
    void discard_buffer(pipe::Buffer& discarded) final;
    void write_buffer(pipe::Buffer& written, size_t offset, size_t size, const void* data) final;
    const std::byte* read_buffer(pipe::Buffer& read, size_t offset, size_t size) final;
    std::byte* map_buffer(pipe::Buffer& mapped, size_t offset, size_t size, pipe::MapFlags flags) final;
    void flush_mapped_range(pipe::Buffer& mapped, size_t offset, size_t size) final;
    void unmap_buffer(pipe::Buffer& mapped) final;
    pipe::StreamSlice stream(size_t size, size_t alignment) final;

protected:
    // A busy buffer of up to `cheap_move` bytes is always moved, rather than written by the GPU.
    Context(pipe::Screen& owner, Queue& queue, size_t cheap_move)
        : owner_(&owner), queue_(queue), cheap_move_(cheap_move) {}

    // Both take their place after the work so far.
    virtual void copy_memory(const Place& dst, const Place& src, size_t size) = 0;
    virtual void write_memory(const Place& dst, const void* data, size_t size) = 0;
    // Waits for every context's submitted work, and for what this one has queued for the storage.
    virtual void finish_with(const Storage& storage) = 0;

    void wait_for_writes(const Storage& storage);
    Storage& readback_storage(Ref<Storage>& kept, size_t size);
    // A new state block is all dirty.
    void note_draw(const pipe::State& state, pipe::DirtyMask dirty) {
        if (&state != state_) [[unlikely]] {
            state_ = &state;
            dirty = pipe::DirtyMask::all();
        }
        dirty_ |= dirty;
        has_drawn_ = true;
    }

    pipe::DirtyMask dirty_ = pipe::DirtyMask::all();

private:
    void replace_storage(Buffer& buffer);
    bool make_writable(Buffer& buffer, size_t offset, size_t size, size_t largest_moved);

    const pipe::State* state_ = nullptr;
    bool has_drawn_ = false; // since the last stream()
    const Ref<pipe::Screen> owner_;
    Queue& queue_;
    const size_t cheap_move_;
    Slab small_buffers_{Heap::cached, 64 << 10};
    std::vector<Ref<Buffer>> streams_; // the last is being filled, and the next draw may need the others
    size_t streamed_ = 0;
    Ref<Storage> read_back_;
};

} // namespace tepui::native
