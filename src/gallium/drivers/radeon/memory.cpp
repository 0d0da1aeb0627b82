#include "gallium/drivers/radeon/memory.hpp"

#include "util/debug.hpp"

#include <amdgpu_drm.h>

#include <algorithm>
#include <new>

namespace tepui::radeon {
namespace {

const DebugSwitch small_bar("radeon-small-bar",
                            "Stage writes to video memory, as if the CPU couldn't reach it");

constexpr uint64_t tile_size = 64 << 10;
constexpr uint64_t huge_page_size = 2 << 20;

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

Block::Block(const Connection& connection, Heap heap, uint64_t bytes) : native::Block(bytes) {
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
    : native::Block(bytes), object_(imported) {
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

Heap Memory::heap_for(pipe::BufferAccess access) const {
    const Chip& chip = connection_->chip;
    const bool is_mappable = (chip.is_vram_mappable || chip.is_integrated) && !small_bar;
    switch (access) {
    case pipe::BufferAccess::rare: return is_mappable ? Heap::mappable : Heap::video;
    case pipe::BufferAccess::write: return is_mappable ? Heap::mappable : Heap::upload;
    default: return Heap::cached;
    }
}

std::unique_ptr<native::Block> Memory::make_block(Heap heap, uint64_t, uint64_t wanted) {
    return std::make_unique<Block>(*connection_, heap, wanted);
}

std::unique_ptr<native::Block> Memory::import_block(int fd) {
    amdgpu_bo_import_result imported = {};
    if (amdgpu_bo_import(connection_->device(), amdgpu_bo_handle_type_dma_buf_fd, fd, &imported) != 0)
        return nullptr;
    return std::make_unique<Block>(*connection_, imported.buf_handle, imported.alloc_size);
}

} // namespace tepui::radeon
