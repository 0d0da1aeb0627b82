#include "gallium/native/memory.hpp"

#include "util/bits.hpp"

#include <algorithm>

namespace tepui::native {
namespace {

constexpr uint64_t page_size = 4096;
constexpr uint64_t block_step = 64 << 10;
constexpr uint64_t first_block = 2 << 20;
constexpr uint64_t largest_block = 64 << 20; // but for those that hold one large storage
constexpr uint64_t most_unused_bytes = 64 << 20;

} // namespace

Storage::~Storage() {
    if (block && !own_block_)
        memory_->take_back(*this);
}

bool Memory::allocate_in(Block& block, Storage& storage, uint64_t alignment) {
    const std::optional<uint64_t> offset = block.ranges_.allocate(storage.size, alignment);
    if (!offset)
        return false;
    storage.block = &block;
    storage.address = block.address + *offset;
    storage.data = block.data ? block.data + *offset : nullptr;
    storage.is_zero = *offset >= block.untouched_from_;
    block.untouched_from_ = std::max(block.untouched_from_, *offset + storage.size);
    return true;
}

Ref<Storage> Memory::allocate(Heap heap, uint64_t size, uint64_t alignment) {
    Ref<Storage> storage(new Storage(*this));
    storage->size = align_up(std::max<uint64_t>(size, 1), granule);
    alignment = std::max(alignment, granule);
    heap = home_of(heap);

    const std::lock_guard lock(mutex_);
    auto& blocks = heaps_[static_cast<size_t>(heap)];
    uint64_t heap_size = 0;
    for (auto next = blocks.begin(); next != blocks.end();) {
        Block& block = **next;
        if (block.size >= storage->size && std::exchange(block.is_offered_, false) && !block.reclaim()) {
            next = blocks.erase(next);
            continue;
        }
        if (allocate_in(block, *storage, alignment))
            return storage;
        heap_size += block.size;
        ++next;
    }
    const uint64_t needed = align_up(storage->size, block_step);
    const uint64_t usual = std::clamp(std::bit_floor(heap_size / 2), first_block, largest_block);
    blocks.push_back(make_block(heap, needed, std::max(needed, usual)));
    allocate_in(*blocks.back(), *storage, alignment);
    return storage;
}

Ref<Storage> Memory::adopt(std::unique_ptr<Block> block) {
    Ref<Storage> storage(new Storage(*this));
    storage->size = block->size;
    allocate_in(*block, *storage, granule);
    storage->own_block_ = std::move(block);
    return storage;
}

Ref<Storage> Memory::allocate_shareable(Heap heap, uint64_t size) {
    size = align_up(size, page_size);
    return adopt(make_block(home_of(heap), size, size));
}

Ref<Storage> Memory::import(int fd) {
    std::unique_ptr<Block> block = import_block(fd);
    return block ? adopt(std::move(block)) : nullptr;
}

void Memory::take_back(const Storage& storage) noexcept {
    std::unique_lock lock(mutex_);
    aux::RangeAllocator& ranges = storage.block->ranges_;
    ranges.free(storage.address - storage.block->address, storage.size);
    if (!ranges.is_unused())
        return;
    lock.unlock();
    trim_to(most_unused_bytes);
}

void Memory::trim_to(uint64_t kept_bytes) noexcept {
    const std::lock_guard lock(mutex_);
    for (auto& blocks : heaps_) {
        std::erase_if(blocks, [&](const std::unique_ptr<Block>& block) {
            if (!block->ranges_.is_unused())
                return false;
            if (block->size > kept_bytes)
                return true;
            kept_bytes -= block->size;
            if (!std::exchange(block->is_offered_, true))
                block->offer();
            return false;
        });
    }
}

const std::byte* Memory::locate(uint64_t address) {
    const std::lock_guard lock(mutex_);
    for (const auto& blocks : heaps_) {
        for (const std::unique_ptr<Block>& block : blocks) {
            if (block->data && address - block->address < block->size)
                return block->data + (address - block->address);
        }
    }
    return nullptr;
}

} // namespace tepui::native
