// Presents the textures of a screen with Caps::dma_buf: as dma-bufs, or else by copying to shared memory.
#pragma once

#include "gallium/pipe/screen.hpp"

struct wl_display;
struct wl_surface;

namespace tepui::wsi {

// `format` is b8g8r8a8. Null if the connection is broken.
Ref<pipe::Swapchain> make_wayland_swapchain(pipe::Screen& screen, wl_display* display, wl_surface* surface,
                                            pipe::Format format, bool opaque);

} // namespace tepui::wsi
