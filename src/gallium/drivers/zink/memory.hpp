// Device memory, sub-allocated from large blocks. One VkBuffer covers each block that holds buffers, so
// making a GL buffer creates no Vulkan object.
#pragma once

#include "gallium/auxiliary/range_allocator.hpp"
#include "gallium/drivers/zink/features.hpp"

#include <array>
#include <memory>
#include <mutex>

namespace tepui::zink {

// The constants of a draw are bound as a window of this size, so each VkBuffer runs on this far.
inline constexpr uint32_t constants_window = 64 << 10;
// Vulkan's largest alignment for any kind of buffer binding.
inline constexpr size_t buffer_alignment = 256;

inline uint32_t constants_range(const Features& features) {
    return std::min(features.limits().maxUniformBufferRange, constants_window);
}

enum class Placement : uint8_t { device, upload, readback };

struct MemoryBlock {
    explicit MemoryBlock(VkDeviceSize size) : size(size), ranges(size) {}

    VkDeviceSize size;
    aux::RangeAllocator ranges;
    VkDeviceSize high_water = 0; // nothing above this has been handed out
    uint32_t pool = 0;
    bool is_dedicated = false;
    bool is_cached = false; // cheap for the CPU to read
    std::byte* mapping = nullptr;
    Owned<VkDeviceMemory, vkFreeMemory> memory;
    Owned<VkBuffer, vkDestroyBuffer> buffer;
};

struct Allocation {
    MemoryBlock* block = nullptr;
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;
    bool is_fresh = false; // part of it was never ours before, and may hold another program's data
};

struct IndexWindow {
    Owned<VkBuffer, vkDestroyBuffer> buffer;
    VkDeviceSize offset = 0; // where the range begins; zero unless the device wants more alignment
};

class MemoryAllocator {
public:
    MemoryAllocator(VkPhysicalDevice physical_device, VkDevice device, const Features& features);

    Allocation allocate_buffer(VkDeviceSize size, Placement placement);
    Allocation allocate_and_bind(VkImage image);
    void free(const Allocation& allocation) noexcept;
    // A second VkBuffer over part of a block of buffers.
    IndexWindow make_index_window(const MemoryBlock& block, VkDeviceSize offset, VkDeviceSize size) const;

private:
    // Images stay apart from buffers, which makes bufferImageGranularity moot.
    enum class Contents : uint8_t { images, buffers, mapped_buffers };
    struct Request {
        VkMemoryRequirements requirements;
        Contents contents;
        VkMemoryPropertyFlags wanted;
        VkMemoryPropertyFlags unwanted;
        VkImage dedicated_to;
    };

    Allocation allocate(const Request& request);
    Allocation allocate_from(uint32_t type, const Request& request);
    std::unique_ptr<MemoryBlock> make_block(uint32_t type, VkDeviceSize size, const Request& request);

    VkDevice device_;
    const Features& features_;
    VkPhysicalDeviceMemoryProperties properties_{};
    VkMemoryRequirements buffer_requirements_{}; // buffers of one usage all have the same types and alignment
    std::mutex mutex_;
    std::array<std::vector<std::unique_ptr<MemoryBlock>>, size_t{VK_MAX_MEMORY_TYPES} * 3> pools_;
};

} // namespace tepui::zink
