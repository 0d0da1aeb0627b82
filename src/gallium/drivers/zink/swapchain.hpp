// Presentation through Vulkan's swapchains.
#pragma once

#include "gallium/drivers/zink/gpu.hpp"

namespace tepui::zink {

// Null if the device cannot present this format to this window.
Ref<pipe::Swapchain> make_swapchain(Gpu& gpu, const pipe::NativeWindow& window, pipe::Format format,
                                    bool opaque);

} // namespace tepui::zink
