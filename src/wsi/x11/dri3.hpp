// Presents the textures of a screen with Caps::dma_buf: as pixmaps made by DRI3, and shown by Present.
#pragma once

#include "gallium/pipe/screen.hpp"

#include <xcb/xcb.h>

namespace tepui::wsi {

// `format` is b8g8r8a8. Null if the server lacks either extension, or can't import the screen's buffers.
Ref<pipe::Swapchain> make_dri3_swapchain(pipe::Screen& screen, xcb_connection_t* xcb, xcb_window_t window,
                                         pipe::Format format);

} // namespace tepui::wsi
