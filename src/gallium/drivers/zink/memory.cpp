#include "gallium/drivers/zink/memory.hpp"

#include "util/bits.hpp"

#include <algorithm>

namespace tepui::zink {
namespace {

constexpr VkDeviceSize smallest_block = 4 << 20;
constexpr VkDeviceSize largest_block = 64 << 20;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags ordinary =
    mappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

VkBufferCreateInfo block_buffer_info(VkDeviceSize size) {
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size + constants_window,
            .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                     VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                     VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT};
}

Allocation allocate_in(MemoryBlock& block, const VkMemoryRequirements& requirements) {
    const auto offset = block.ranges.allocate(requirements.size, requirements.alignment);
    if (!offset)
        return {};
    const bool is_fresh = *offset + requirements.size > block.high_water;
    block.high_water = std::max(block.high_water, *offset + requirements.size);
    return {&block, *offset, requirements.size, is_fresh};
}

} // namespace

MemoryAllocator::MemoryAllocator(VkPhysicalDevice physical_device, VkDevice device, const Features& features)
    : device_(device), features_(features) {
    vkGetPhysicalDeviceMemoryProperties(physical_device, &properties_);
    const Owned<VkBuffer, vkDestroyBuffer> sample(device, vkCreateBuffer, block_buffer_info(0));
    vkGetBufferMemoryRequirements(device, sample, &buffer_requirements_);
}

Allocation MemoryAllocator::allocate_buffer(VkDeviceSize size, Placement placement) {
    if (size > features_.properties13.maxBufferSize - constants_window - buffer_alignment)
        throw std::bad_alloc();
    Request request{{align_up(std::max<VkDeviceSize>(size, 1), buffer_alignment), buffer_alignment,
                     buffer_requirements_.memoryTypeBits},
                    Contents::mapped_buffers};
    if (placement == Placement::readback)
        request.wanted = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    else if (features_.has.shared_memory || placement == Placement::device)
        request.wanted = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    else
        request.unwanted = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT; // the mappable part may be only 256 MiB
    if (placement == Placement::device && !features_.has.shared_memory)
        request.contents = Contents::buffers;
    return allocate(request);
}

Allocation MemoryAllocator::allocate_and_bind(VkImage image) {
    VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};
    const VkImageMemoryRequirementsInfo2 info{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, nullptr,
                                              image};
    vkGetImageMemoryRequirements2(device_, &info, &requirements);
    const Allocation allocation =
        allocate({requirements.memoryRequirements, Contents::images, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0,
                  dedicated.requiresDedicatedAllocation ? image : VK_NULL_HANDLE});
    if (vkBindImageMemory(device_, image, allocation.block->memory, allocation.offset) != VK_SUCCESS) {
        free(allocation);
        throw std::bad_alloc();
    }
    return allocation;
}

IndexWindow MemoryAllocator::make_index_window(const MemoryBlock& block, VkDeviceSize offset,
                                               VkDeviceSize size) const {
    const VkDeviceSize lead = offset % buffer_requirements_.alignment;
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = lead + std::max<VkDeviceSize>(size, 1),
                                  .usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    IndexWindow window{{device_, vkCreateBuffer, info}, lead};
    check(vkBindBufferMemory(device_, window.buffer, block.memory, offset - lead));
    return window;
}

// Tries the types that suit the request, in Vulkan's order of merit, and then those that merely work.
Allocation MemoryAllocator::allocate(const Request& request) {
    const VkMemoryPropertyFlags needed = request.contents == Contents::mapped_buffers ? mappable : 0;
    const std::lock_guard lock(mutex_);
    for (const bool suited : {true, false}) {
        for (const unsigned type : SetBits(request.requirements.memoryTypeBits)) {
            const VkMemoryPropertyFlags flags = properties_.memoryTypes[type].propertyFlags;
            if ((flags & needed) != needed || (flags & ~ordinary) != 0 ||
                ((flags & (request.wanted | request.unwanted)) == request.wanted) != suited)
                continue;
            if (const Allocation allocation = allocate_from(type, request); allocation.block)
                return allocation;
        }
    }
    throw std::bad_alloc();
}

Allocation MemoryAllocator::allocate_from(uint32_t type, const Request& request) {
    const uint32_t pool_index = type * 3 + static_cast<uint32_t>(request.contents);
    auto& pool = pools_[pool_index];
    const VkDeviceSize size = request.requirements.size;
    const bool is_dedicated = request.dedicated_to || size > largest_block / 2;
    VkDeviceSize block_size = size;
    if (!is_dedicated) {
        for (const auto& block : pool) {
            if (const Allocation allocation = allocate_in(*block, request.requirements); allocation.block)
                return allocation;
        }
        const VkDeviceSize grown = smallest_block << std::min<size_t>(pool.size(), 8);
        block_size = std::min(std::max(grown, std::bit_ceil(size * 2)), largest_block);
    }

    std::unique_ptr<MemoryBlock> block = make_block(type, block_size, request);
    if (!block && block_size > size)
        block = make_block(type, size, request);
    if (!block)
        return {};
    block->pool = pool_index;
    block->is_dedicated = is_dedicated;
    return allocate_in(*pool.emplace_back(std::move(block)), request.requirements);
}

std::unique_ptr<MemoryBlock> MemoryAllocator::make_block(uint32_t type, VkDeviceSize size,
                                                         const Request& request) {
    auto block = std::make_unique<MemoryBlock>(size);
    VkMemoryRequirements requirements{.size = size};
    if (request.contents != Contents::images) {
        block->buffer = {device_, vkCreateBuffer, block_buffer_info(size)};
        vkGetBufferMemoryRequirements(device_, block->buffer, &requirements);
    }
    if (requirements.size > features_.properties11.maxMemoryAllocationSize ||
        requirements.size > properties_.memoryHeaps[properties_.memoryTypes[type].heapIndex].size)
        return nullptr;

    const VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, nullptr,
                                                  request.dedicated_to};
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    request.dedicated_to ? &dedicated : nullptr, requirements.size, type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (vkAllocateMemory(device_, &info, nullptr, &memory) != VK_SUCCESS)
        return nullptr;
    block->memory = {device_, memory};
    if (block->buffer)
        check(vkBindBufferMemory(device_, block->buffer, memory, 0));
    if (request.contents == Contents::mapped_buffers) {
        void* mapping = nullptr;
        check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapping));
        block->mapping = static_cast<std::byte*>(mapping);
        block->is_cached = properties_.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    }
    return block;
}

// Empty blocks are kept up to a limit, so that a steady stream of frames allocates nothing.
void MemoryAllocator::free(const Allocation& allocation) noexcept {
    MemoryBlock& block = *allocation.block;
    const std::lock_guard lock(mutex_);
    block.ranges.free(allocation.offset, allocation.size);
    if (!block.ranges.is_unused())
        return;
    auto& pool = pools_[block.pool];
    VkDeviceSize unused = 0;
    for (const auto& other : pool)
        unused += other->ranges.is_unused() ? other->size : 0;
    if (block.is_dedicated || unused > 2 * largest_block)
        std::erase_if(pool, [&](const auto& other) { return other.get() == &block; });
}

} // namespace tepui::zink
