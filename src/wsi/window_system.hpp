// What EGL sees of a window system. Drivers own the buffers; this knows windows' sizes and when to show them.
#pragma once

#include "gallium/pipe/screen.hpp"

#include <optional>

namespace tepui::wsi {

struct Size {
    uint32_t width = 0;
    uint32_t height = 0;
};

// Used by one thread at a time, except for size().
class Window : public RefCounted {
public:
    // The size that the next frame should have. Empty once the program has destroyed the window.
    virtual std::optional<Size> size() = 0;
    // Null if the screen can't show this format here.
    virtual Ref<pipe::Swapchain> create_swapchain(pipe::Screen& screen, pipe::Format format, bool opaque) = 0;
    // Whether a swap interval is the swapchain's to keep. If not, prepare_present keeps it.
    virtual bool swapchain_paces() const = 0;
    // Called just before a frame of `size` is presented. False if the window is gone.
    virtual bool prepare_present(Size size, unsigned swap_interval) = 0;
};

// Native names for the two kinds of 8-bit RGB window; 0 where the system has none.
struct Visuals {
    uint32_t opaque = 0;
    uint32_t translucent = 0;
    int32_t type = 0;
};

// A connection to a display server. Safe on any thread.
class Connection : public RefCounted {
public:
    virtual Visuals visuals() const { return {}; }
    // Reads the argument of eglCreatePlatformWindowSurface as eglCreateWindowSurface would be given it.
    virtual uintptr_t window_handle(void* platform_window) const = 0;
    // Null if `handle` is no window.
    virtual Ref<Window> open_window(uintptr_t handle) = 0;
    // Returns when the server has done all that it was asked so far.
    virtual void finish() {}

    // Empty if `handle` is no pixmap of 8-bit RGB.
    virtual std::optional<Size> pixmap_size(uintptr_t /*handle*/) { return std::nullopt; }
    // `texture` is b8g8r8a8, with the top row first.
    virtual void write_pixmap(uintptr_t /*handle*/, pipe::Context& /*context*/, pipe::Texture& /*texture*/) {}
};

// With a null `display`, these open a connection of their own. Each returns null if there is no server.
Ref<Connection> connect_wayland(void* display);
// A `screen` of -1 means the connection's default.
Ref<Connection> connect_xlib(void* display, int screen);
Ref<Connection> connect_xcb(void* connection, int screen);

} // namespace tepui::wsi
