// Buffers, and the storage behind them.
#pragma once

#include "gallium/auxiliary/movable_buffer.hpp"
#include "gallium/drivers/zink/gpu.hpp"

namespace tepui::zink {

// A range of memory whose use by the GPU is tracked as a whole.
class Storage final : public RefCounted, public NeedsFirstUse {
public:
    Storage(Gpu& gpu, size_t size, Placement placement);
    ~Storage() override;

    // Settles `needs_zeros`, before anything reads the storage or writes only a part of it.
    void initialize();
    // For indirect draws, whose indices nothing else keeps in bounds. It also spares them a binding
    // offset, which lavapipe 22 ignores.
    const IndexWindow& index_window(VkDeviceSize block_offset, VkDeviceSize size);
    // No batch uses it, and no other buffer shares it.
    bool is_idle() const { return has_one_owner(); }
    bool is_being_written() const { return pending_writes.load(std::memory_order_acquire) != 0; }

    aux::UseStamp used;             // by a batch's main part
    aux::UseStamp written;          // by any part of a batch
    aux::UseStamp written_in_order; // by its main part
    TransferStamps transferred;
    std::atomic<uint32_t> pending_writes = 0; // batches that write it and haven't been retired
    std::atomic<bool> needs_zeros = false;
    const Ref<Gpu> gpu;
    const Allocation allocation;

private:
    VkSemaphore record_first_use(Batch& batch) override;

    std::mutex windows_mutex_;
    std::map<VkDeviceSize, IndexWindow> windows_;
};

// A place within a storage.
struct Location {
    Location() = default;
    explicit Location(Storage& whole)
        : storage(&whole), handle(whole.allocation.block->buffer), offset(whole.allocation.offset),
          data(whole.allocation.block->mapping ? whole.allocation.block->mapping + offset : nullptr) {}

    Location operator+(size_t bytes) const {
        Location moved = *this;
        moved.offset += bytes;
        moved.data = data ? data + bytes : nullptr;
        return moved;
    }
    bool is_cached() const { return storage->allocation.block->is_cached; }

    Storage* storage = nullptr;
    VkBuffer handle = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;   // within `handle`
    std::byte* data = nullptr; // null unless the CPU can reach it
};

class Buffer final : public aux::MovableBuffer {
public:
    Buffer(Gpu& gpu, size_t size, pipe::BufferAccess access);

    Placement placement() const;
    void move_to(const Location& place) {
        if (place.storage != location.storage)
            owned_storage_ = place.storage;
        location = place;
    }

    Location location;

    struct Mapping {
        size_t offset = 0;
        size_t size = 0;
        pipe::MapFlags flags;
        Ref<Storage> staging; // what the program sees, if not the buffer itself
    } mapping;

private:
    Ref<Storage> owned_storage_;
};

inline Buffer& downcast(pipe::Buffer& buffer) {
    return static_cast<Buffer&>(buffer);
}

} // namespace tepui::zink
