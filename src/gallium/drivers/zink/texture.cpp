#include "gallium/drivers/zink/texture.hpp"

#include "gallium/drivers/zink/buffer.hpp"
#include "util/bits.hpp"

#include <cstring>

namespace tepui::zink {
namespace {

using pipe::TextureTarget;
using pipe::Usage;

static_assert(std::has_unique_object_representations_v<pipe::ViewDescription>, "it is hashed as bytes");

// Some drivers compute sizes in 32 bits, so the limit is checked here.
void check_size(const Gpu& gpu, const pipe::TextureDescription& texture) {
    const format::Description& format = describe(texture.format);
    uint64_t bytes = 0;
    for (unsigned level = 0; level < texture.levels; ++level) {
        const pipe::Box box = texture.level_box(level);
        bytes += uint64_t{format.row_bytes(box.width)} * format.block_rows(box.height) * box.depth;
    }
    if (bytes * texture.samples >= gpu.features.properties11.maxMemoryAllocationSize)
        throw std::bad_alloc();
}

VkComponentSwizzle component(pipe::Swizzle swizzle) {
    static constexpr VkComponentSwizzle table[] = {VK_COMPONENT_SWIZZLE_R,    VK_COMPONENT_SWIZZLE_G,
                                                   VK_COMPONENT_SWIZZLE_B,    VK_COMPONENT_SWIZZLE_A,
                                                   VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_ONE};
    return table[static_cast<size_t>(swizzle)];
}

} // namespace

VkImageUsageFlags image_usage(pipe::Usages usages) {
    VkImageUsageFlags usage =
        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (usages.has(Usage::color_target))
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    if (usages.has(Usage::depth_stencil_target))
        usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (usages.has(Usage::storage_image))
        usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    return usage;
}

VkImageCreateInfo image_info(const Gpu& gpu, const pipe::TextureDescription& texture) {
    pipe::Usages usages = gpu.support(texture.format).usages;
    if (!texture.storage_image || texture.samples > 1)
        usages -= Usage::storage_image;
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           .imageType = VK_IMAGE_TYPE_2D,
                           .format = to_vulkan(texture.format),
                           .extent = {texture.width, texture.height, 1},
                           .mipLevels = texture.levels,
                           .arrayLayers = texture.depth,
                           .samples = static_cast<VkSampleCountFlagBits>(texture.samples),
                           .usage = image_usage(usages)};
    if (texture.storage_image || describe(texture.format).srgb)
        info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    if (texture.target == TextureTarget::d1 || texture.target == TextureTarget::d1_array)
        info.imageType = VK_IMAGE_TYPE_1D;
    if (texture.target == TextureTarget::cube || texture.target == TextureTarget::cube_array)
        info.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    if (texture.target == TextureTarget::d3) {
        info.imageType = VK_IMAGE_TYPE_3D;
        std::swap(info.extent.depth, info.arrayLayers);
        info.flags |= VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
        if (texture.storage_image && gpu.features.has.slice_images)
            info.flags |= VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT;
    }
    return info;
}

Texture::Texture(Gpu& gpu, const pipe::TextureDescription& wanted)
    : pipe::Texture(wanted), gpu_(&gpu), levels_to_zero_(low_bits(wanted.levels)) {
    check_size(gpu, wanted);
    const VkImageCreateInfo info = image_info(gpu, wanted);
    usage_ = info.usage;
    owned_image_ = {gpu.device, vkCreateImage, info};
    handle = owned_image_;
    allocation_ = gpu.memory.allocate_and_bind(handle);
}

Texture::Texture(Gpu& gpu, const pipe::TextureDescription& wanted, VkImage image, const RefCounted& swapchain)
    : pipe::Texture(wanted), handle(image), gpu_(&gpu), swapchain_(&swapchain),
      usage_(image_usage(Usage::color_target)), levels_to_zero_(1) {}

Texture::Texture(Gpu& gpu, const pipe::TextureDescription& wanted, std::unique_ptr<SharedImage> image)
    : pipe::Texture(wanted), shared(std::move(image)), handle(shared->image), gpu_(&gpu),
      usage_(image_info(gpu, wanted).usage), levels_to_zero_(0) {}

Texture::~Texture() {
    views_.clear();
    shared = nullptr;
    owned_image_ = {};
    if (allocation_.block)
        gpu_->memory.free(allocation_);
}

pipe::TextureView* Texture::view(const pipe::ViewDescription& wanted) {
    const std::lock_guard lock(mutex_);
    if (const auto found = views_.find(wanted); found != views_.end())
        return found->second.get();

    VkImageViewUsageCreateInfo usage{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                     usage_ & image_usage(gpu_->support(wanted.format).usages)};
    const bool is_3d_view = wanted.target == TextureTarget::d3;
    if (is_3d() && !is_3d_view)
        usage.usage &= ~VK_IMAGE_USAGE_SAMPLED_BIT;
    const auto& [red, green, blue, alpha] = wanted.swizzle;
    const VkImageViewCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = &usage,
        .image = handle,
        .viewType = static_cast<VkImageViewType>(wanted.target),
        .format = to_vulkan(wanted.format),
        .components = {component(red), component(green), component(blue), component(alpha)},
        .subresourceRange = {to_vulkan(wanted.aspects), wanted.first_level, wanted.levels,
                             is_3d_view ? 0U : wanted.first_layer, is_3d_view ? 1U : wanted.layers}};
    auto view =
        std::make_unique<TextureView>(TextureView{{this, wanted}, {gpu_->device, vkCreateImageView, info}});
    return views_.emplace(wanted, std::move(view)).first->second.get();
}

void Texture::initialize() {
    if (initialized_.load(std::memory_order_acquire))
        return;
    const std::lock_guard lock(mutex_);
    if (!initialized_)
        gpu_->queue.add_first_use(*this, *this);
    initialized_ = true;
}

void Texture::note_overwrite(unsigned level, const pipe::Box& box) {
    if (levels_to_zero_.load(std::memory_order_relaxed) != 0 && used.is_unused() && !was_read_ &&
        box == description.level_box(level))
        levels_to_zero_ &= ~(1U << level);
}

void Texture::note_acquired(VkSemaphore semaphore) {
    const std::lock_guard lock(mutex_);
    acquired_ = semaphore;
    initialized_ = false;
}

void Texture::take_back_from_window(Batch& batch) {
    if (!was_presented || initialized_)
        return;
    const std::lock_guard lock(mutex_);
    batch.held.emplace_back(this);
    batch.waits.push_back(acquired_);
    record_layout_change(batch.commands(Batch::main), VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                         VK_IMAGE_LAYOUT_GENERAL);
    acquired_ = VK_NULL_HANDLE;
    initialized_ = true;
}

VkSemaphore Texture::record_first_use(Batch& batch) {
    record_layout_change(batch.commands(Batch::first_uses),
                         was_presented ? VK_IMAGE_LAYOUT_PRESENT_SRC_KHR : VK_IMAGE_LAYOUT_UNDEFINED,
                         VK_IMAGE_LAYOUT_GENERAL);
    for (const unsigned level : SetBits(levels_to_zero_.exchange(0)))
        record_zeros(batch, level);
    const std::lock_guard lock(mutex_);
    return std::exchange(acquired_, VK_NULL_HANDLE);
}

void Texture::record_zeros(Batch& batch, unsigned level) {
    VkCommandBuffer commands = batch.commands(Batch::first_uses);
    const format::Description& format = describe(description.format);
    const pipe::Aspects aspects = pipe::aspects_of(description.format);
    const VkImageSubresourceRange range{to_vulkan(aspects), level, 1, 0, is_3d() ? 1 : description.depth};
    const VkClearValue zero = {};
    if (!format.is_color()) {
        vkCmdClearDepthStencilImage(commands, handle, VK_IMAGE_LAYOUT_GENERAL, &zero.depthStencil, 1, &range);
    } else if (!format.is_compressed()) {
        vkCmdClearColorImage(commands, handle, VK_IMAGE_LAYOUT_GENERAL, &zero.color, 1, &range);
    } else {
        const pipe::Box box = description.level_box(level);
        const size_t size = format.row_bytes(box.width) * format.block_rows(box.height) * box.depth;
        const auto storage = make_ref<Storage>(*gpu_, size, Placement::upload);
        batch.held.emplace_back(storage);
        const Location zeros(*storage);
        std::memset(zeros.data, 0, size);
        const VkBufferImageCopy copy{zeros.offset, 0, 0, subresource(level, box, aspects), {}, extent(box)};
        vkCmdCopyBufferToImage(commands, zeros.handle, handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    }
}

void Texture::record_layout_change(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const {
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = handle,
        .subresourceRange = {to_vulkan(pipe::aspects_of(description.format)), 0, VK_REMAINING_MIP_LEVELS, 0,
                             VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, &barrier);
}

VkImageSubresourceLayers Texture::subresource(unsigned level, const pipe::Box& box,
                                              pipe::Aspects aspects) const {
    return {to_vulkan(aspects), level, static_cast<uint32_t>(is_3d() ? 0 : box.z),
            static_cast<uint32_t>(is_3d() ? 1 : box.depth)};
}

VkExtent3D Texture::extent(const pipe::Box& box) const {
    return {static_cast<uint32_t>(box.width), static_cast<uint32_t>(box.height),
            static_cast<uint32_t>(is_3d() ? box.depth : 1)};
}

Sampler::Sampler(Gpu& owner, const pipe::SamplerDescription& sampler) : gpu(&owner) {
    const Features& features = owner.features;
    const float max_bias = features.limits().maxSamplerLodBias;
    VkSamplerCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = static_cast<VkFilter>(sampler.mag_filter),
        .minFilter = static_cast<VkFilter>(sampler.min_filter),
        .addressModeU = static_cast<VkSamplerAddressMode>(sampler.wrap[0]),
        .addressModeV = static_cast<VkSamplerAddressMode>(sampler.wrap[1]),
        .addressModeW = static_cast<VkSamplerAddressMode>(sampler.wrap[2]),
        .mipLodBias = std::clamp(sampler.lod_bias, -max_bias, max_bias),
        .anisotropyEnable = sampler.max_anisotropy > 1,
        .maxAnisotropy = std::min<float>(sampler.max_anisotropy, features.limits().maxSamplerAnisotropy),
        .compareEnable = sampler.compare_enabled,
        .compareOp = static_cast<VkCompareOp>(sampler.compare),
        .minLod = sampler.min_lod,
        .maxLod = std::max(sampler.min_lod, sampler.max_lod)};
    if (sampler.mip_filter == pipe::MipFilter::linear)
        info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    if (sampler.mip_filter == pipe::MipFilter::none) {
        // Stays on the first level, yet still tells minification from magnification.
        info.minLod = std::clamp(info.minLod, 0.0F, 0.25F);
        info.maxLod = std::clamp(info.maxLod, 0.0F, 0.25F);
    }
    if (!sampler.seamless_cube && features.has.non_seamless_cube)
        info.flags |= VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT;

    VkSamplerCustomBorderColorCreateInfoEXT border{
        VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
    if (std::count(sampler.wrap.begin(), sampler.wrap.end(), pipe::Wrap::clamp_to_border) != 0) {
        std::memcpy(&border.customBorderColor, sampler.border.data(), sizeof border.customBorderColor);
        info.borderColor =
            sampler.integer_border ? VK_BORDER_COLOR_INT_CUSTOM_EXT : VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
        chain(info, border);
    }
    handle = {owner.device, vkCreateSampler, info};
}

} // namespace tepui::zink
