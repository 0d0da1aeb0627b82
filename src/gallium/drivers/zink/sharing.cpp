#include "gallium/drivers/zink/sharing.hpp"

#include "drm/sync_file.hpp"
#include "gallium/drivers/zink/texture.hpp"

#include <algorithm>

namespace tepui::zink {
namespace {

constexpr auto dma_buf_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT;
constexpr auto sync_file_type = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;

struct HeldSemaphore final : RefCounted {
    HeldSemaphore(VkDevice device, const void* next)
        : handle(device, vkCreateSemaphore,
                 VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, next}) {}
    const OwnedSemaphore handle;
};

bool can_share(const Gpu& gpu, const VkImageCreateInfo& image, VkImageFormatListCreateInfo formats,
               uint64_t modifier, bool imports) {
    VkPhysicalDeviceImageDrmFormatModifierInfoEXT tiling{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT, &formats, modifier};
    const VkPhysicalDeviceExternalImageFormatInfo external{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, &tiling, dma_buf_type};
    const VkPhysicalDeviceImageFormatInfo2 question{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
                                                    &external,
                                                    image.format,
                                                    image.imageType,
                                                    image.tiling,
                                                    image.usage,
                                                    image.flags};
    VkExternalImageFormatProperties memory{VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
    VkImageFormatProperties2 answer{VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, &memory};
    const VkExtent3D& largest = answer.imageFormatProperties.maxExtent;
    return vkGetPhysicalDeviceImageFormatProperties2(gpu.physical_device, &question, &answer) == VK_SUCCESS &&
           image.extent.width <= largest.width && image.extent.height <= largest.height &&
           (memory.externalMemoryProperties.externalMemoryFeatures &
            (imports ? VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT
                     : VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT)) != 0;
}

// Vulkan lists the types so that the first to fit is the fastest.
bool bind_memory(const Gpu& gpu, SharedImage& shared, int fd) {
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, shared.image, &needs);
    UniqueFd given = UniqueFd::duplicate(fd);
    VkMemoryFdPropertiesKHR of_file{VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR, nullptr, ~0U};
    if (fd >= 0 &&
        (lseek(fd, 0, SEEK_END) < static_cast<int64_t>(needs.size) ||
         gpu.commands.GetMemoryFdPropertiesKHR(gpu.device, dma_buf_type, fd, &of_file) != VK_SUCCESS))
        return false;
    const uint32_t types = needs.memoryTypeBits & of_file.memoryTypeBits;
    const VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, nullptr,
                                                  shared.image};
    const VkImportMemoryFdInfoKHR imported{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, &dedicated,
                                           dma_buf_type, given.get()};
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, &dedicated,
                                              dma_buf_type};
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    fd >= 0 ? static_cast<const void*>(&imported) : &exported, needs.size,
                                    static_cast<uint32_t>(std::countr_zero(types))};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (types == 0 || vkAllocateMemory(gpu.device, &info, nullptr, &memory) != VK_SUCCESS)
        return false;
    given.release(); // Vulkan owns it now
    shared.memory = {gpu.device, memory};
    return vkBindImageMemory(gpu.device, shared.image, memory, 0) == VK_SUCCESS;
}

pipe::DmaBuf export_memory(const Gpu& gpu, const SharedImage& shared, uint64_t modifier) {
    const VkMemoryGetFdInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, shared.memory,
                                    dma_buf_type};
    int fd = -1;
    check(gpu.commands.GetMemoryFdKHR(gpu.device, &info, &fd));
    const VkImageSubresource plane{VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT};
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(gpu.device, shared.image, &plane, &layout);
    return {UniqueFd(fd),
            {modifier, static_cast<uint32_t>(layout.offset), static_cast<uint32_t>(layout.rowPitch)}};
}

void record_handover(VkCommandBuffer commands, const SharedImage& shared, uint32_t from, uint32_t to) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask =
                                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .oldLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .srcQueueFamilyIndex = from,
                                       .dstQueueFamilyIndex = to,
                                       .image = shared.image,
                                       .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, &barrier);
}

// Before Linux 6.0 a dma-buf neither gives nor takes sync files, so there the CPU waits.
void borrow(const Gpu& gpu, Batch& batch, const SharedImage& shared) {
    record_handover(batch.commands(Batch::first_uses), shared, VK_QUEUE_FAMILY_FOREIGN_EXT,
                    gpu.features.queue_family);
    record_handover(batch.commands(Batch::main), shared, gpu.features.queue_family,
                    VK_QUEUE_FAMILY_FOREIGN_EXT);
    if (!wait_for_sync_file(gpu, batch, drm::users_of(shared.buffer.fd.get())))
        drm::wait_for_users(shared.buffer.fd.get());
}

} // namespace

std::vector<uint64_t> shareable_modifiers(const Gpu& gpu, pipe::Format format) {
    if (!gpu.support(format).usages.has(pipe::Usage::color_target))
        return {};
    VkDrmFormatModifierPropertiesListEXT list{VK_STRUCTURE_TYPE_DRM_FORMAT_MODIFIER_PROPERTIES_LIST_EXT};
    VkFormatProperties2 properties{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &list};
    vkGetPhysicalDeviceFormatProperties2(gpu.physical_device, to_vulkan(format), &properties);
    std::vector<VkDrmFormatModifierPropertiesEXT> all(list.drmFormatModifierCount);
    list.pDrmFormatModifierProperties = all.data();
    vkGetPhysicalDeviceFormatProperties2(gpu.physical_device, to_vulkan(format), &properties);
    const VkFormatFeatureFlags needed =
        properties.formatProperties.optimalTilingFeatures &
        (VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
         VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT |
         VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT);
    std::vector<uint64_t> modifiers;
    for (const VkDrmFormatModifierPropertiesEXT& one : all) {
        if (one.drmFormatModifierPlaneCount == 1 && (one.drmFormatModifierTilingFeatures & needed) == needed)
            modifiers.push_back(one.drmFormatModifier);
    }
    std::ranges::stable_partition(modifiers,
                                  [](uint64_t modifier) { return modifier != pipe::PlaneLayout::linear; });
    return modifiers;
}

std::unique_ptr<SharedImage> SharedImage::make(const Gpu& gpu, VkImageCreateInfo info,
                                               const pipe::PlaneLayout& layout, int fd) {
    // Vulkan has no way to ask the kernel for a buffer's layout.
    const uint64_t modifier =
        layout.modifier == pipe::PlaneLayout::implicit ? pipe::PlaneLayout::linear : layout.modifier;
    const VkFormat views[] = {info.format, to_vulkan(to_linear(static_cast<pipe::Format>(info.format)))};
    VkImageFormatListCreateInfo formats{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr,
                                        views[0] == views[1] ? 1U : 2U, views};
    info.tiling = VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
    if (!can_share(gpu, info, formats, modifier, fd >= 0))
        return nullptr;
    const VkSubresourceLayout plane{.offset = layout.offset, .rowPitch = layout.stride};
    const VkImageDrmFormatModifierExplicitCreateInfoEXT given{
        VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT, &formats, modifier, 1, &plane};
    const VkImageDrmFormatModifierListCreateInfoEXT chosen{
        VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_LIST_CREATE_INFO_EXT, &formats, 1, &modifier};
    const VkExternalMemoryImageCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
                                                   fd >= 0 ? static_cast<const void*>(&given) : &chosen,
                                                   dma_buf_type};
    info.pNext = &external;
    auto shared = std::make_unique<SharedImage>();
    VkImage image = VK_NULL_HANDLE;
    if (vkCreateImage(gpu.device, &info, nullptr, &image) != VK_SUCCESS)
        return nullptr;
    shared->image = {gpu.device, image};
    if (!bind_memory(gpu, *shared, fd))
        return nullptr;
    shared->buffer = fd < 0 ? export_memory(gpu, *shared, modifier)
                            : pipe::DmaBuf{UniqueFd::duplicate(fd), {modifier, layout.offset, layout.stride}};
    return shared->buffer.fd ? std::move(shared) : nullptr;
}

bool wait_for_sync_file(const Gpu& gpu, Batch& batch, UniqueFd file) {
    const auto semaphore = make_ref<HeldSemaphore>(gpu.device, nullptr);
    const VkImportSemaphoreFdInfoKHR info{VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
                                          nullptr,
                                          semaphore->handle,
                                          VK_SEMAPHORE_IMPORT_TEMPORARY_BIT,
                                          sync_file_type,
                                          file.get()};
    if (!file || gpu.commands.ImportSemaphoreFdKHR(gpu.device, &info) != VK_SUCCESS)
        return false;
    file.release(); // Vulkan owns it now
    batch.held.emplace_back(semaphore);
    batch.waits.push_back(semaphore->handle);
    return true;
}

UniqueFd sync_file_of_queue(Gpu& gpu) {
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                               sync_file_type};
    const auto semaphore = make_ref<HeldSemaphore>(gpu.device, &exported);
    std::unique_ptr<Batch> batch = gpu.queue.take_batch();
    batch->held.emplace_back(semaphore);
    gpu.queue.submit(std::move(batch), semaphore->handle);
    const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                       semaphore->handle, sync_file_type};
    int fd = -1;
    return UniqueFd(
        !gpu.queue.lost() && gpu.commands.GetSemaphoreFdKHR(gpu.device, &info, &fd) == VK_SUCCESS ? fd : -1);
}

uint64_t submit_in_turn(Gpu& gpu, std::unique_ptr<Batch> batch, VkSemaphore to_signal) noexcept try {
    const std::vector<Ref<Texture>> textures(batch->shared.begin(), batch->shared.end());
    for (const Ref<Texture>& texture : textures)
        borrow(gpu, *batch, *texture->shared);
    const uint64_t value = gpu.queue.submit(std::move(batch), to_signal);
    const UniqueFd done = textures.empty() ? UniqueFd() : sync_file_of_queue(gpu);
    for (const Ref<Texture>& texture : textures) {
        if (!drm::add_writer(texture->shared->buffer.fd.get(), done.get()))
            gpu.queue.wait(value);
    }
    return value;
} catch (const std::bad_alloc&) {
    gpu.queue.note_loss(VK_ERROR_DEVICE_LOST);
    gpu.queue.wait_idle();
    return gpu.queue.last_submitted();
}

bool SyncFileFence::wait(uint64_t timeout_ns) {
    return drm::wait_for_sync_file(file.get(), timeout_ns);
}

} // namespace tepui::zink
