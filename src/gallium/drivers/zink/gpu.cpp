#include "gallium/drivers/zink/gpu.hpp"

#include "gallium/drivers/zink/texture.hpp"

namespace tepui::zink {
namespace {

VkDevice create_device(VkPhysicalDevice physical_device, const Features& features) {
    const float priority = 0.5F;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = features.queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features.enabled,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(features.extensions.size()),
                                  .ppEnabledExtensionNames = features.extensions.data()};
    VkDevice device = VK_NULL_HANDLE;
    check(vkCreateDevice(physical_device, &info, nullptr, &device));
    return device;
}

pipe::FormatSupport query_format(VkPhysicalDevice device, pipe::Format format) {
    using pipe::Usage;
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(device, to_vulkan(format), &properties);
    pipe::FormatSupport support;
    support.usages.set(Usage::vertex_attribute,
                       properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT);

    constexpr VkFormatFeatureFlags every_texture = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                                                   VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                                   VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    const VkFormatFeatureFlags features = properties.optimalTilingFeatures;
    // Texels of three bytes or words are rare, and slow where they exist: widen them everywhere.
    if ((features & every_texture) != every_texture || !std::has_single_bit(describe(format).block_bytes))
        return support;
    support.usages |= Usage::sampled;
    support.usages.set(Usage::filtered, features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
    support.usages.set(Usage::color_target, features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT);
    support.usages.set(Usage::blended, features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT);
    support.usages.set(Usage::depth_stencil_target,
                       features & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
    constexpr VkFormatFeatureFlags blits = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
    support.usages.set(Usage::blitted, (features & blits) == blits);
    support.usages.set(Usage::storage_image, features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT);

    VkImageFormatProperties image;
    if (support.usages.any({Usage::color_target, Usage::depth_stencil_target}) &&
        vkGetPhysicalDeviceImageFormatProperties(
            device, to_vulkan(format), VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
            image_usage(support.usages - Usage::storage_image), 0, &image) == VK_SUCCESS)
        support.sample_counts = image.sampleCounts & supported_sample_counts;
    return support;
}

} // namespace

Gpu::Gpu(Ref<Instance> parent, VkPhysicalDevice physical, std::shared_ptr<const Features> chosen)
    : instance(std::move(parent)), physical_device(physical), owned_features(std::move(chosen)),
      features(*owned_features), owned_device(create_device(physical, features),
                                              [](VkDevice handle) { vkDestroyDevice(handle, nullptr); }),
      device(owned_device.get()), memory(physical, device, features), queue(device, features.queue_family) {
#define TEPUI_ZINK_LOAD(name)                                                                                \
    commands.name = reinterpret_cast<PFN_vk##name>(vkGetDeviceProcAddr(device, "vk" #name));
    TEPUI_ZINK_COMMANDS(TEPUI_ZINK_LOAD)
#undef TEPUI_ZINK_LOAD

    for (size_t index = 0; index < static_cast<size_t>(format::first_client_only); ++index) {
        if (format::descriptions[index].block_bytes != 0)
            formats[index] = query_format(physical, static_cast<pipe::Format>(index));
    }
}

} // namespace tepui::zink
