// Wayland windows.
//
// The swapchain never waits for the compositor, which sends no frame callbacks for a hidden window. The
// swap interval is kept here instead, by a wait that has a time limit.
#include "wsi/buffer_ring.hpp"
#include "wsi/wayland/event_queue.hpp"
#include "wsi/wayland/swapchain.hpp"

#include <wayland-egl-backend.h>

#include <mutex>

namespace tepui::wsi {
namespace {

class WaylandConnection final : public Connection {
public:
    WaylandConnection(wl_display* server, bool owned) : display(server), owned_(owned) {}
    ~WaylandConnection() override {
        if (owned_)
            wl_display_disconnect(display);
    }

    uintptr_t window_handle(void* window) const override { return std::bit_cast<uintptr_t>(window); }
    Ref<Window> open_window(uintptr_t handle) override;

    wl_display* const display;

private:
    const bool owned_;
};

class WaylandWindow final : public Window {
public:
    WaylandWindow(WaylandConnection& connection, wl_egl_window& native)
        : connection_(&connection), surface_(native.surface), queue_(connection.display),
          surface_on_queue_(queue_.wrap(native.surface)), native_(&native) {
        on_resize(&native, this);
        native.driver_private = this;
        native.resize_callback = on_resize;
        native.destroy_window_callback = on_destroy;
    }

    ~WaylandWindow() override {
        if (native_) {
            native_->resize_callback = nullptr;
            native_->destroy_window_callback = nullptr;
            native_->driver_private = nullptr;
        }
    }

    std::optional<Size> size() override {
        const std::lock_guard lock(mutex_);
        return native_ ? std::optional(size_) : std::nullopt;
    }

    Ref<pipe::Swapchain> create_swapchain(pipe::Screen& screen, pipe::Format format, bool opaque) override {
        if (!screen.caps().own_swapchains)
            return make_wayland_swapchain(screen, connection_->display, surface_, format, opaque);
        return screen.create_swapchain(
            {pipe::NativeWindow::System::wayland, connection_->display, std::bit_cast<uintptr_t>(surface_)},
            format, opaque);
    }

    bool swapchain_paces() const override { return false; }

    bool prepare_present(Size size, unsigned swap_interval) override {
        if (swap_interval > 0 && !queue_.dispatch_until([&] { return !frame_; }, hidden_frame_time))
            return false;
        const std::lock_guard lock(mutex_);
        if (!native_)
            return false;
        native_->attached_width = static_cast<int>(size.width);
        native_->attached_height = static_cast<int>(size.height);
        // An offset belongs to the first frame of the size that came with it.
        if ((dx_ != 0 || dy_ != 0) && size.width == size_.width && size.height == size_.height &&
            wl_surface_get_version(surface_) >= WL_SURFACE_OFFSET_SINCE_VERSION)
            wl_surface_offset(surface_, std::exchange(dx_, 0), std::exchange(dy_, 0));
        if (swap_interval > 0 && !frame_) {
            static constexpr wl_callback_listener listener = {on_frame};
            frame_.reset(wl_surface_frame(surface_on_queue_.get()));
            if (frame_)
                wl_callback_add_listener(frame_.get(), &listener, this);
        }
        return true;
    }

private:
    // The program may resize and destroy on any thread, so these two only take note.
    static void on_resize(wl_egl_window* native, void* data) {
        WaylandWindow& self = *static_cast<WaylandWindow*>(data);
        const std::lock_guard lock(self.mutex_);
        self.size_ = {static_cast<uint32_t>(native->width), static_cast<uint32_t>(native->height)};
        self.dx_ = native->dx;
        self.dy_ = native->dy;
    }

    static void on_destroy(void* data) {
        WaylandWindow& self = *static_cast<WaylandWindow*>(data);
        const std::lock_guard lock(self.mutex_);
        self.native_ = nullptr;
    }

    static void on_frame(void* data, wl_callback* /*callback*/, uint32_t /*time*/) {
        static_cast<WaylandWindow*>(data)->frame_.reset();
    }

    const Ref<WaylandConnection> connection_;
    wl_surface* const surface_;
    const EventQueue queue_;
    const WaylandPtr<wl_surface> surface_on_queue_;
    WaylandPtr<wl_callback> frame_{nullptr, wl_callback_destroy}; // until the compositor wants another frame

    std::mutex mutex_; // guards the rest, and is never held while waiting
    wl_egl_window* native_;
    Size size_;
    int dx_ = 0;
    int dy_ = 0;
};

Ref<Window> WaylandConnection::open_window(uintptr_t handle) {
    auto* native = std::bit_cast<wl_egl_window*>(handle);
    if (!native || !native->surface)
        return nullptr;
    return make_ref<WaylandWindow>(*this, *native);
}

} // namespace

Ref<Connection> connect_wayland(void* display) {
    wl_display* server = display ? static_cast<wl_display*>(display) : wl_display_connect(nullptr);
    return server ? make_ref<WaylandConnection>(server, display == nullptr) : nullptr;
}

} // namespace tepui::wsi
