// GPU memory: the kernel's buffer objects, and the ranges that they are divided into.
#pragma once

#include "gallium/auxiliary/lifetime.hpp"
#include "gallium/auxiliary/range_allocator.hpp"
#include "gallium/drivers/radeon/connection.hpp"

#include <array>
#include <mutex>

namespace tepui::radeon {

enum class Heap : uint8_t {
    video,    // fastest for the GPU, and out of the CPU's reach
    mappable, // video memory that the CPU can write quickly, but reads slowly
    upload,   // likewise, in system memory
    cached,   // system memory that the CPU can also read quickly
};
inline constexpr size_t heap_count = 4;

// A buffer object, with an address. Its memory starts as zeros. Constructors throw std::bad_alloc.
class Block {
public:
    Block(const Connection& connection, Heap heap, uint64_t bytes);
    // Takes over an imported buffer object.
    Block(const Connection& connection, amdgpu_bo_handle imported, uint64_t bytes);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    amdgpu_bo_handle object() const { return object_.get(); }

    const uint64_t size;
    uint64_t address = 0;
    std::byte* data = nullptr;
    uint32_t handle = 0; // names it in a submission

private:
    friend class Memory;
    void place(const Connection& connection);

    Owned<amdgpu_va_handle, amdgpu_va_range_free> addresses_;
    Owned<amdgpu_bo_handle, amdgpu_bo_free> object_;
    aux::RangeAllocator ranges_;
    uint64_t untouched_from_ = 0;
};

class Memory;

// A range of a block, whose use by the GPU is tracked as a whole.
class Storage final : public RefCounted {
public:
    ~Storage() override;

    // No batch uses it, and nothing else shares it.
    bool is_idle() const { return has_one_owner(); }
    bool is_being_written() const { return pending_writes.load(std::memory_order_acquire) != 0; }
    bool is_shareable() const { return own_block_ != nullptr; }

    aux::UseStamp used;                       // by a batch
    aux::UseStamp written;                    // likewise, where the CPU may read it
    std::atomic<uint32_t> pending_writes = 0; // the batches that do so and haven't been retired
    Block* block = nullptr;
    uint64_t address = 0;
    uint64_t size = 0;
    std::byte* data = nullptr;
    bool is_zero = true; // when it was allocated

private:
    friend class Memory;
    explicit Storage(Memory& memory) : memory_(&memory) {}

    const Ref<Memory> memory_;
    std::unique_ptr<Block> own_block_;
};

// A place within a storage.
struct Place {
    Place() = default;
    Place(Storage& whole) : storage(&whole), address(whole.address), data(whole.data) {}

    Place operator+(size_t bytes) const {
        Place moved = *this;
        moved.address += bytes;
        moved.data = data ? data + bytes : nullptr;
        return moved;
    }

    Storage* storage = nullptr;
    uint64_t address = 0;
    std::byte* data = nullptr; // null if the CPU can't reach it
};

// Safe on any thread. Functions throw std::bad_alloc.
class Memory final : public RefCounted {
public:
    // Every storage is aligned to this, and a multiple of it in size.
    static constexpr uint64_t granule = 256;

    explicit Memory(Ref<Connection> connection) : connection_(std::move(connection)) {}

    Ref<Storage> allocate(Heap heap, uint64_t size, uint64_t alignment);
    // A block of its own, which can be given to other processes.
    Ref<Storage> allocate_shareable(Heap heap, uint64_t size);
    // Null if `fd` is no dma-buf that this GPU can use.
    Ref<Storage> import(int fd);
    // Returns empty blocks to the kernel.
    void trim() { trim_to(0); }

private:
    friend class Storage;
    Ref<Storage> adopt(std::unique_ptr<Block> block);
    static bool allocate_in(Block& block, Storage& storage, uint64_t alignment);
    void take_back(const Storage& storage) noexcept;
    void trim_to(uint64_t kept_bytes) noexcept;

    const Ref<Connection> connection_;
    std::mutex mutex_;
    std::array<std::vector<std::unique_ptr<Block>>, heap_count> heaps_;
};

} // namespace tepui::radeon
