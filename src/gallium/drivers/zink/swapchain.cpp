#include "gallium/drivers/zink/swapchain.hpp"

#include "gallium/drivers/zink/context.hpp"

#include <xcb/xcb.h>

#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>

namespace tepui::zink {
namespace {

constexpr size_t frames_in_flight = 3;

struct WindowSurface final : RefCounted {
    WindowSurface(Gpu& owner, const pipe::NativeWindow& window) : gpu(&owner) {
        const Instance& instance = *owner.instance;
        if (window.system == pipe::NativeWindow::System::wayland && instance.has_wayland) {
            const VkWaylandSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
                                                     nullptr, 0, static_cast<wl_display*>(window.connection),
                                                     std::bit_cast<wl_surface*>(window.window)};
            check(vkCreateWaylandSurfaceKHR(instance.handle, &info, nullptr, &handle));
        } else if (window.system == pipe::NativeWindow::System::xcb && instance.has_xcb) {
            const VkXcbSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                                 static_cast<xcb_connection_t*>(window.connection),
                                                 static_cast<xcb_window_t>(window.window)};
            check(vkCreateXcbSurfaceKHR(instance.handle, &info, nullptr, &handle));
        }
    }
    ~WindowSurface() override {
        if (handle)
            vkDestroySurfaceKHR(gpu->instance->handle, handle, nullptr);
    }

    bool supports(pipe::Format format) const {
        VkBool32 presents = VK_FALSE;
        if (!handle ||
            vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical_device, gpu->features.queue_family, handle,
                                                 &presents) != VK_SUCCESS ||
            !presents)
            return false;
        const auto formats =
            enumerate<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, gpu->physical_device, handle);
        return std::any_of(formats.begin(), formats.end(), [format](const VkSurfaceFormatKHR& offered) {
            return offered.format == to_vulkan(format) &&
                   offered.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
        });
    }

    // Mailbox neither tears nor blocks, and Wayland always has it.
    VkPresentModeKHR present_mode(bool vsync) const {
        const auto modes = enumerate<VkPresentModeKHR>(vkGetPhysicalDeviceSurfacePresentModesKHR,
                                                       gpu->physical_device, handle);
        for (const VkPresentModeKHR mode : {VK_PRESENT_MODE_MAILBOX_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR}) {
            if (!vsync && std::count(modes.begin(), modes.end(), mode) != 0)
                return mode;
        }
        return VK_PRESENT_MODE_FIFO_KHR;
    }

    const Ref<Gpu> gpu;
    VkSurfaceKHR handle = VK_NULL_HANDLE;
};

OwnedSemaphore make_semaphore(VkDevice device) {
    return {device, vkCreateSemaphore, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}};
}

// One VkSwapchainKHR and its semaphores. Its images' textures hold it.
struct ImageChain final : RefCounted {
    struct Frame {
        OwnedSemaphore acquired;
        uint64_t submission = 0; // which waited for the semaphore
    };

    Ref<WindowSurface> surface;
    std::array<Frame, frames_in_flight> frames;
    std::vector<OwnedSemaphore> rendered; // by image
    Owned<VkSwapchainKHR, vkDestroySwapchainKHR> handle;
};

VkCompositeAlphaFlagBitsKHR composite_alpha(VkCompositeAlphaFlagsKHR supported, bool opaque) {
    const VkCompositeAlphaFlagsKHR wanted =
        supported & (opaque ? VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR
                            : VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR | VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR);
    return static_cast<VkCompositeAlphaFlagBitsKHR>(1U << std::countr_zero(wanted != 0 ? wanted : supported));
}

// Frames are drawn upright, for the window system to turn.
VkSurfaceTransformFlagBitsKHR transform(const VkSurfaceCapabilitiesKHR& limits) {
    constexpr auto upright = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
    return limits.supportedTransforms & upright ? upright : limits.currentTransform;
}

class Swapchain final : public pipe::Swapchain {
public:
    Swapchain(Ref<WindowSurface> surface, pipe::Format format, bool opaque)
        : surface_(std::move(surface)), gpu_(*surface_->gpu), format_(format), opaque_(opaque) {}
    ~Swapchain() override { release_images(); }

    Ref<pipe::Texture> acquire(const pipe::SwapchainRequest& request) override;
    bool present(pipe::Context& context, std::span<const pipe::Rect> damage) override;

private:
    void release_images();
    bool rebuild();

    const Ref<WindowSurface> surface_;
    Gpu& gpu_;
    const pipe::Format format_;
    const bool opaque_;
    pipe::SwapchainRequest request_;
    bool is_stale_ = true;
    Ref<ImageChain> chain_;
    std::vector<Ref<Texture>> images_;
    std::optional<uint32_t> current_;
    size_t frame_ = 0;
};

// Waits, so that no batch keeps the window's objects after the program has destroyed the window.
void Swapchain::release_images() {
    gpu_.queue.wait_idle();
    gpu_.queue.retire();
    images_.clear();
}

bool Swapchain::rebuild() {
    VkSurfaceCapabilitiesKHR limits;
    if (vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_.physical_device, surface_->handle, &limits) !=
        VK_SUCCESS)
        return false;
    const VkExtent2D extent = {
        std::clamp(request_.width, limits.minImageExtent.width, limits.maxImageExtent.width),
        std::clamp(request_.height, limits.minImageExtent.height, limits.maxImageExtent.height)};
    const VkImageUsageFlags usage = image_usage(pipe::Usage::color_target);
    if (extent.width == 0 || extent.height == 0 || (limits.supportedUsageFlags & usage) != usage)
        return false;

    release_images();
    // The old chain is retired even if making the new one fails.
    const Ref<ImageChain> old = std::exchange(chain_, nullptr);
    VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface_->handle,
        .minImageCount =
            std::clamp(3U, limits.minImageCount, limits.maxImageCount != 0 ? limits.maxImageCount : ~0U),
        .imageFormat = to_vulkan(format_),
        .imageExtent = extent,
        .imageArrayLayers = 1,
        .imageUsage = usage,
        .preTransform = transform(limits),
        .compositeAlpha = composite_alpha(limits.supportedCompositeAlpha, opaque_),
        .presentMode = surface_->present_mode(request_.vsync),
        .oldSwapchain = old ? VkSwapchainKHR{old->handle} : VK_NULL_HANDLE};
    // Desktop GL can switch the conversion off.
    const VkFormat twins[] = {to_vulkan(format_), to_vulkan(format::to_linear(format_))};
    const VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr, 2,
                                           twins};
    if (twins[0] != twins[1]) {
        info.pNext = &list;
        info.flags = VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR;
    }
    const auto chain = make_ref<ImageChain>();
    chain->surface = surface_;
    VkSwapchainKHR handle = VK_NULL_HANDLE;
    if (gpu_.queue.note_loss(vkCreateSwapchainKHR(gpu_.device, &info, nullptr, &handle)) != VK_SUCCESS)
        return false;
    chain->handle = {gpu_.device, handle};

    for (ImageChain::Frame& frame : chain->frames)
        frame.acquired = make_semaphore(gpu_.device);
    const pipe::TextureDescription description{
        .format = format_, .width = extent.width, .height = extent.height};
    for (VkImage image : enumerate<VkImage>(vkGetSwapchainImagesKHR, gpu_.device, handle)) {
        chain->rendered.push_back(make_semaphore(gpu_.device));
        images_.push_back(make_ref<Texture>(gpu_, description, image, *chain));
    }
    chain_ = chain;
    is_stale_ = images_.empty();
    return !is_stale_;
}

Ref<pipe::Texture> Swapchain::acquire(const pipe::SwapchainRequest& request) {
    is_stale_ |= !current_ && std::exchange(request_, request) != request;
    // A window that is being resized can outdate a new chain at once.
    for (int tries = 0; !current_ && tries < 4 && !gpu_.queue.lost(); ++tries) {
        if (is_stale_ && !rebuild())
            break;
        const ImageChain::Frame& frame = chain_->frames[frame_];
        gpu_.queue.wait(frame.submission);
        uint32_t index = 0;
        const VkResult result = gpu_.queue.note_loss(vkAcquireNextImageKHR(
            gpu_.device, chain_->handle, UINT64_MAX, frame.acquired, VK_NULL_HANDLE, &index));
        is_stale_ = result != VK_SUCCESS;
        if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
            current_ = index;
            images_[index]->note_acquired(frame.acquired);
        }
    }
    return current_ ? images_[*current_] : nullptr;
}

bool Swapchain::present(pipe::Context& context, std::span<const pipe::Rect> damage) {
    if (!current_)
        return false;
    const uint32_t index = *current_;
    VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, chain_->rendered[index].address(), 1,
        chain_->handle.address(),           &index};

    std::vector<VkRectLayerKHR> rects;
    const pipe::Box whole = images_[index]->description.level_box(0);
    for (const pipe::Rect& rect : damage) {
        if (const pipe::Rect seen = intersection(rect, {0, 0, whole.width, whole.height}); seen.width > 0)
            rects.push_back(
                {{seen.x, seen.y}, {static_cast<uint32_t>(seen.width), static_cast<uint32_t>(seen.height)}});
    }
    const VkPresentRegionKHR region{static_cast<uint32_t>(rects.size()), rects.data()};
    VkPresentRegionsKHR regions{VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR, nullptr, 1, &region};
    if (!rects.empty() && gpu_.features.has.present_damage)
        chain(info, regions);

    chain_->frames[frame_].submission =
        static_cast<Context&>(context).flush_for_present(*images_[index], chain_->rendered[index]);
    images_[index]->was_presented = true;
    current_.reset();
    frame_ = (frame_ + 1) % frames_in_flight;
    const VkResult result = gpu_.queue.present(info);
    is_stale_ |= result != VK_SUCCESS;
    return result >= 0 || result == VK_ERROR_OUT_OF_DATE_KHR;
}

} // namespace

Ref<pipe::Swapchain> make_swapchain(Gpu& gpu, const pipe::NativeWindow& window, pipe::Format format,
                                    bool opaque) {
    if (!gpu.features.has.swapchain || (describe(format).srgb && !gpu.features.has.mutable_swapchain))
        return nullptr;
    // Debian 12's lavapipe sends every frame with 24 bits, which the server drops.
    if (window.has_32_bits && gpu.features.properties.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return nullptr;
    const auto surface = make_ref<WindowSurface>(gpu, window);
    return surface->supports(format) ? make_ref<Swapchain>(surface, format, opaque) : nullptr;
}

} // namespace tepui::zink
