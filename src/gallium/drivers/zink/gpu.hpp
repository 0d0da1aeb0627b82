// The Vulkan device and what all of Zink's objects share. Each of them holds a reference to it.
#pragma once

#include "gallium/drivers/zink/instance.hpp"
#include "gallium/drivers/zink/memory.hpp"
#include "gallium/drivers/zink/queue.hpp"
#include "gallium/pipe/screen.hpp"

namespace tepui::zink {

struct Gpu final : RefCounted {
    Gpu(Ref<Instance> instance, VkPhysicalDevice physical_device, std::shared_ptr<const Features> features);

    const pipe::FormatSupport& support(pipe::Format format) const {
        return formats[static_cast<size_t>(format)];
    }

    const Ref<Instance> instance;
    const VkPhysicalDevice physical_device;
    const std::shared_ptr<const Features> owned_features;
    const Features& features;
    const std::unique_ptr<VkDevice_T, void (*)(VkDevice)> owned_device;
    const VkDevice device;
    Commands commands;
    std::array<pipe::FormatSupport, format::format_count> formats = {};
    MemoryAllocator memory;
    Queue queue;
};

// Formats have Vulkan's numbers.
inline VkFormat to_vulkan(pipe::Format format) {
    return static_cast<VkFormat>(format);
}

// Aspects have Vulkan's bits.
inline VkImageAspectFlags to_vulkan(pipe::Aspects aspects) {
    return aspects.bits();
}

} // namespace tepui::zink
