#include "gallium/drivers/zink/buffer.hpp"

#include <cstring>

namespace tepui::zink {

Storage::Storage(Gpu& owner, size_t size, Placement placement)
    : gpu(&owner), allocation(owner.memory.allocate_buffer(size, placement)) {}

Storage::~Storage() {
    windows_.clear();
    gpu->memory.free(allocation);
}

const IndexWindow& Storage::index_window(VkDeviceSize block_offset, VkDeviceSize size) {
    const std::lock_guard lock(windows_mutex_);
    IndexWindow& window = windows_[block_offset];
    if (!window.buffer)
        window = gpu->memory.make_index_window(*allocation.block, block_offset, size);
    return window;
}

void Storage::initialize() {
    if (!needs_zeros.load(std::memory_order_relaxed) || !needs_zeros.exchange(false))
        return;
    if (std::byte* data = Location(*this).data)
        std::memset(data, 0, allocation.size);
    else
        gpu->queue.add_first_use(*this, *this);
}

VkSemaphore Storage::record_first_use(Batch& batch) {
    vkCmdFillBuffer(batch.commands(Batch::first_uses), allocation.block->buffer, allocation.offset,
                    allocation.size, 0);
    return VK_NULL_HANDLE;
}

Buffer::Buffer(Gpu& gpu, size_t bytes, pipe::BufferAccess use) : MovableBuffer(bytes, use) {
    move_to(Location(*make_ref<Storage>(gpu, bytes, placement())));
    location.storage->needs_zeros = true;
}

Placement Buffer::placement() const {
    switch (access) {
    case pipe::BufferAccess::rare: return Placement::device;
    case pipe::BufferAccess::write: return Placement::upload;
    default: return Placement::readback;
    }
}

} // namespace tepui::zink
