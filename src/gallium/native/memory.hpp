// GPU memory: the kernel's buffer objects, and the ranges that they are divided into.
#pragma once

#include "gallium/auxiliary/lifetime.hpp"
#include "gallium/auxiliary/range_allocator.hpp"
#include "gallium/pipe/resource.hpp"

#include <array>
#include <memory>
#include <mutex>

namespace tepui::native {

enum class Heap : uint8_t {
    video,    // fastest for the GPU, and perhaps out of the CPU's reach
    mappable, // video memory that the CPU can write quickly, but reads slowly
    upload,   // likewise, in system memory
    cached,   // system memory that the CPU can also read quickly, if the GPU has any
    code,
};
inline constexpr size_t heap_count = 5;

// A buffer object, with an address. Its memory starts as zeros.
class Block {
public:
    explicit Block(uint64_t bytes) : size(bytes), ranges_(bytes) {}
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    virtual ~Block() = default;

    const uint64_t size;
    uint64_t address = 0;
    std::byte* data = nullptr;
    uint32_t handle = 0; // names it in a submission

private:
    friend class Memory;
    // While a block is empty the kernel may take its pages, after which it can't be used again.
    virtual void offer() noexcept {}
    virtual bool reclaim() noexcept { return true; }

    aux::RangeAllocator ranges_;
    uint64_t untouched_from_ = 0;
    bool is_offered_ = false;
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
    // What a batch counts against its limit by using it. New memory may be deleted before the batch has run.
    uint64_t fresh_bytes() const { return used.is_unused() ? size : 0; }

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
class Memory : public RefCounted {
public:
    // Every storage is aligned to this, and a multiple of it in size.
    static constexpr uint64_t granule = 256;

    Ref<Storage> allocate(Heap heap, uint64_t size, uint64_t alignment);
    // A block of its own, which can be given to other processes.
    Ref<Storage> allocate_shareable(Heap heap, uint64_t size);
    // Null if `fd` is no dma-buf that this GPU can use.
    Ref<Storage> import(int fd);
    // Where the CPU sees an address, or null. It is slow, and for printing.
    const std::byte* locate(uint64_t address);
    // Returns empty blocks to the kernel.
    void trim() { trim_to(0); }

    virtual Heap heap_for(pipe::BufferAccess access) const = 0;

protected:
    // Heaps that are the same to a GPU share their blocks.
    virtual Heap home_of(Heap heap) const { return heap; }
    // The block may be larger than `needed`, up to `wanted`.
    virtual std::unique_ptr<Block> make_block(Heap heap, uint64_t needed, uint64_t wanted) = 0;
    virtual std::unique_ptr<Block> import_block(int fd) = 0;
    // Blocks need the driver's members, so its destructor calls this.
    void drop_blocks() { heaps_ = {}; }

private:
    friend class Storage;
    Ref<Storage> adopt(std::unique_ptr<Block> block);
    static bool allocate_in(Block& block, Storage& storage, uint64_t alignment);
    void take_back(const Storage& storage) noexcept;
    void trim_to(uint64_t kept_bytes) noexcept;

    std::mutex mutex_;
    std::array<std::vector<std::unique_ptr<Block>>, heap_count> heaps_;
};

} // namespace tepui::native
