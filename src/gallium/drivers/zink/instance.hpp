// The Vulkan instance, with whichever window systems the loader offers.
#pragma once

#include "gallium/drivers/zink/vulkan.hpp"
#include "util/ref.hpp"

namespace tepui::zink {

struct Instance final : RefCounted {
    Instance();
    ~Instance() override;

    VkInstance handle = VK_NULL_HANDLE;
    VkResult result = VK_SUCCESS; // of creating it
    bool has_wayland = true;
    bool has_xcb = true;

private:
    void create();

    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

} // namespace tepui::zink
