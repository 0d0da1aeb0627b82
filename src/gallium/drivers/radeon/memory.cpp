#include "gallium/drivers/radeon/memory.hpp"

#include "util/bits.hpp"

#include <amdgpu_drm.h>

#include <algorithm>
#include <new>

namespace tepui::radeon {
namespace {

constexpr uint64_t page_size = 4096;
constexpr uint64_t tile_size = 64 << 10;
constexpr uint64_t huge_page_size = 2 << 20; // and the size of a heap's first block
constexpr uint64_t largest_block = 64 << 20; // but for those that hold one large storage
constexpr uint64_t most_unused_bytes = 64 << 20;

void check(int result) {
    if (result != 0)
        throw std::bad_alloc();
}

uint64_t block_alignment(uint64_t size) {
    return size >= huge_page_size ? huge_page_size : tile_size;
}

amdgpu_bo_alloc_request request_for(const Chip& chip, Heap heap, uint64_t size) {
    amdgpu_bo_alloc_request request = {size, block_alignment(size), AMDGPU_GEM_DOMAIN_GTT, 0};
    if (heap != Heap::cached)
        request.flags |= AMDGPU_GEM_CREATE_CPU_GTT_USWC;
    if (heap == Heap::video || heap == Heap::mappable) {
        // An integrated GPU has little memory set aside, and the rest of it is as fast.
        request.preferred_heap = AMDGPU_GEM_DOMAIN_VRAM | (chip.is_integrated ? AMDGPU_GEM_DOMAIN_GTT : 0);
        request.flags |= AMDGPU_GEM_CREATE_VRAM_CLEARED;
        request.flags |=
            heap == Heap::video ? AMDGPU_GEM_CREATE_NO_CPU_ACCESS : AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED;
    }
    return request;
}

} // namespace

Block::Block(const Connection& connection, Heap heap, uint64_t bytes) : size(bytes), ranges_(bytes) {
    amdgpu_bo_alloc_request request = request_for(connection.chip, heap, size);
    amdgpu_bo_handle allocated = nullptr;
    check(size > connection.chip.max_allocation ? -1
                                                : amdgpu_bo_alloc(connection.device(), &request, &allocated));
    object_.reset(allocated);
    if (heap != Heap::video)
        check(amdgpu_bo_cpu_map(allocated, reinterpret_cast<void**>(&data)));
    place(connection);
}

Block::Block(const Connection& connection, amdgpu_bo_handle imported, uint64_t bytes)
    : size(bytes), object_(imported), ranges_(bytes) {
    place(connection);
}

void Block::place(const Connection& connection) {
    check(amdgpu_bo_export(object(), amdgpu_bo_handle_type_kms, &handle));
    amdgpu_va_handle range = nullptr;
    check(amdgpu_va_range_alloc(connection.device(), amdgpu_gpu_va_range_general, size, block_alignment(size),
                                0, &address, &range, AMDGPU_VA_RANGE_HIGH));
    addresses_.reset(range);
    check(amdgpu_bo_va_op(object(), 0, size, address, 0, AMDGPU_VA_OP_MAP));
}

// An imported object may outlive this, so freeing it isn't sure to unmap it.
Block::~Block() {
    amdgpu_bo_va_op(object(), 0, size, address, 0, AMDGPU_VA_OP_UNMAP);
}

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

    const std::lock_guard lock(mutex_);
    auto& blocks = heaps_[static_cast<size_t>(heap)];
    uint64_t heap_size = 0;
    for (const std::unique_ptr<Block>& block : blocks) {
        if (allocate_in(*block, *storage, alignment))
            return storage;
        heap_size += block->size;
    }
    const uint64_t usual = std::clamp(std::bit_floor(heap_size / 2), huge_page_size, largest_block);
    blocks.push_back(
        std::make_unique<Block>(*connection_, heap, std::max(align_up(storage->size, tile_size), usual)));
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
    return adopt(std::make_unique<Block>(*connection_, heap, align_up(size, page_size)));
}

Ref<Storage> Memory::import(int fd) {
    amdgpu_bo_import_result imported = {};
    if (amdgpu_bo_import(connection_->device(), amdgpu_bo_handle_type_dma_buf_fd, fd, &imported) != 0)
        return nullptr;
    return adopt(std::make_unique<Block>(*connection_, imported.buf_handle, imported.alloc_size));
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
            const bool is_kept = block->size <= kept_bytes;
            kept_bytes -= is_kept ? block->size : 0;
            return !is_kept;
        });
    }
}

} // namespace tepui::radeon
