// Textures, their views, and samplers. An image is in the general layout from its first use on.
#pragma once

#include "gallium/drivers/zink/gpu.hpp"

#include <tsl/robin_map.h>

#include "gallium/drivers/zink/sharing.hpp"
#include "util/hash.hpp"

namespace tepui::zink {

// So that a sample mask fits a word of a pipeline key.
inline constexpr VkSampleCountFlags supported_sample_counts = 1 | 2 | 4 | 8 | 16;

VkImageUsageFlags image_usage(pipe::Usages usages);
VkImageCreateInfo image_info(const Gpu& gpu, const pipe::TextureDescription& texture);

struct TextureView final : pipe::TextureView {
    Owned<VkImageView, vkDestroyImageView> handle;
};

class Texture final : public pipe::Texture, public NeedsFirstUse {
public:
    Texture(Gpu& gpu, const pipe::TextureDescription& description);
    // For an image that belongs to `swapchain`.
    Texture(Gpu& gpu, const pipe::TextureDescription& description, VkImage image,
            const RefCounted& swapchain);
    Texture(Gpu& gpu, const pipe::TextureDescription& description, std::unique_ptr<SharedImage> image);
    ~Texture() override;

    pipe::TextureView* view(const pipe::ViewDescription& wanted) override;

    // Before each batch's first command on the texture.
    void initialize();
    // Says that the next command writes all of `box`, so that a new level needn't be zeroed first.
    void note_overwrite(unsigned level, const pipe::Box& box);
    // Says that a transfer reads the texture, perhaps its zeros.
    void note_read() { was_read_.store(true, std::memory_order_relaxed); }
    // Makes the next use a first use again, which waits for the window system's semaphore.
    void note_acquired(VkSemaphore semaphore);
    // Between passes. Makes that first use in the main part, which spares each frame a command buffer.
    void take_back_from_window(Batch& batch);

    VkImageSubresourceLayers subresource(unsigned level, const pipe::Box& box, pipe::Aspects aspects) const;
    VkOffset3D origin(const pipe::Box& box) const { return {box.x, box.y, is_3d() ? box.z : 0}; }
    VkExtent3D extent(const pipe::Box& box) const;
    const Allocation& allocation() const { return allocation_; }
    bool is_3d() const { return description.target == pipe::TextureTarget::d3; }
    void record_layout_change(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const;

    aux::UseStamp used; // by a batch's main part
    TransferStamps transferred;
    std::unique_ptr<SharedImage> shared;
    VkImage handle = VK_NULL_HANDLE;
    bool was_presented = false; // so it comes back with that frame in it

private:
    VkSemaphore record_first_use(Batch& batch) override;
    void record_zeros(Batch& batch, unsigned level);

    const Ref<Gpu> gpu_;
    Ref<const RefCounted> swapchain_;
    Owned<VkImage, vkDestroyImage> owned_image_;
    Allocation allocation_;
    VkImageUsageFlags usage_ = 0;
    std::atomic<uint32_t> levels_to_zero_;
    std::atomic<bool> was_read_ = false;

    std::mutex mutex_; // guards the rest
    std::atomic<bool> initialized_ = false;
    VkSemaphore acquired_ = VK_NULL_HANDLE;
    tsl::robin_map<pipe::ViewDescription, std::unique_ptr<TextureView>, BytewiseHash> views_;
};

struct Sampler final : pipe::Sampler {
    Sampler(Gpu& gpu, const pipe::SamplerDescription& description);

    aux::UseStamp used;
    const Ref<Gpu> gpu;
    Owned<VkSampler, vkDestroySampler> handle;
};

inline Texture& downcast(pipe::Texture& texture) {
    return static_cast<Texture&>(texture);
}

inline const TextureView& downcast(const pipe::TextureView& view) {
    return static_cast<const TextureView&>(view);
}

} // namespace tepui::zink
