// X11 windows, through xcb. Every request is checked or has its error discarded, so that none reaches the
// program's error handler.
#include "util/debug.hpp"
#include "wsi/buffer_ring.hpp"
#include "wsi/x11/dri3.hpp"
#include "wsi/x11/reply.hpp"

#include <xcb/xcb.h>
#include <xcb/xfixes.h>

#include <cstdlib>
#include <cstring>

namespace tepui::wsi {
namespace {

const DebugSwitch x11_copy("x11-copy", "Present on X11 by copying, as where the driver can't present");

Visuals find_visuals(const xcb_screen_t& screen) {
    Visuals visuals = {.type = XCB_VISUAL_CLASS_TRUE_COLOR};
    for (auto depth = xcb_screen_allowed_depths_iterator(&screen); depth.rem > 0; xcb_depth_next(&depth)) {
        if (depth.data->depth != 24 && depth.data->depth != 32)
            continue;
        uint32_t& best = depth.data->depth == 24 ? visuals.opaque : visuals.translucent;
        for (auto it = xcb_depth_visuals_iterator(depth.data); it.rem > 0; xcb_visualtype_next(&it)) {
            const bool fits = it.data->_class == XCB_VISUAL_CLASS_TRUE_COLOR && it.data->red_mask == 0xff0000;
            if (fits && (best == 0 || it.data->visual_id == screen.root_visual))
                best = it.data->visual_id;
        }
    }
    return visuals;
}

class X11Connection final : public Connection {
public:
    // Xlib's window ids are longs, and xcb's have 32 bits.
    enum class Origin : uint8_t { xlib, xcb };

    X11Connection(xcb_connection_t* server, bool owned, Origin origin)
        : xcb(server), owned_(owned), origin_(origin) {}
    ~X11Connection() override {
        if (owned_)
            xcb_disconnect(xcb);
    }

    bool select_screen(int number) {
        if (xcb_connection_has_error(xcb) != 0)
            return false;
        for (auto it = xcb_setup_roots_iterator(xcb_get_setup(xcb)); it.rem > 0; xcb_screen_next(&it)) {
            if (number-- == 0) {
                visuals_ = find_visuals(*it.data);
                return true;
            }
        }
        return false;
    }

    // Mesa's Vulkan drivers agree on a version of XFixes only once for each address that a connection has
    // had. On a later connection at the same address, their requests would be errors that end the program.
    void agree_on_xfixes() const {
        const xcb_query_extension_reply_t* xfixes = xcb_get_extension_data(xcb, &xcb_xfixes_id);
        if (xfixes && xfixes->present != 0)
            xcb_discard_reply(xcb, xcb_xfixes_query_version(xcb, XCB_XFIXES_MAJOR_VERSION, 0).sequence);
    }

    Visuals visuals() const override { return visuals_; }

    uintptr_t window_handle(void* window) const override {
        if (!window)
            return 0;
        return origin_ == Origin::xlib ? *static_cast<unsigned long*>(window)
                                       : *static_cast<xcb_window_t*>(window);
    }

    Ref<Window> open_window(uintptr_t handle) override;

    void finish() override { await(xcb, xcb_get_input_focus_reply, xcb_get_input_focus(xcb)); }

    // A window will do as well.
    std::optional<Size> pixmap_size(uintptr_t handle) override {
        const auto shape = geometry(handle);
        return shape && shape->depth >= 24 ? std::optional(Size{shape->width, shape->height}) : std::nullopt;
    }

    void write_pixmap(uintptr_t handle, pipe::Context& context, pipe::Texture& texture) override {
        const auto shape = geometry(handle);
        if (!shape)
            return;
        const auto target = static_cast<xcb_drawable_t>(handle);
        const pipe::Box box = texture.description.level_box(0);
        const pipe::Pixels pixels = context.download({.texture = &texture, .box = box});
        const size_t row_bytes = static_cast<size_t>(box.width) * 4;
        const size_t request_bytes = size_t{xcb_get_maximum_request_length(xcb)} * 4 - 64; // less a header
        const int rows = pixels.row_stride == row_bytes ? static_cast<int>(request_bytes / row_bytes) : 1;

        const xcb_gcontext_t gc = xcb_generate_id(xcb);
        forget(xcb, xcb_create_gc_checked(xcb, gc, target, 0, nullptr));
        for (int y = 0; y < box.height; y += rows) {
            const int count = std::min(rows, box.height - y);
            forget(xcb, xcb_put_image_checked(
                            xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, target, gc, box.width, count, 0,
                            static_cast<int16_t>(y), 0, shape->depth, count * row_bytes,
                            reinterpret_cast<const uint8_t*>(pixels.data + y * pixels.row_stride)));
        }
        forget(xcb, xcb_free_gc_checked(xcb, gc));
        xcb_flush(xcb);
    }

    XcbReply<xcb_get_geometry_reply_t> geometry(uintptr_t handle) const {
        return await(xcb, xcb_get_geometry_reply, xcb_get_geometry(xcb, static_cast<xcb_drawable_t>(handle)));
    }

    xcb_connection_t* const xcb;

private:
    const bool owned_;
    const Origin origin_;
    Visuals visuals_;
};

// For a GPU that can't present to this server, as on one without DRI3: each frame is read back and sent.
class CopyingSwapchain final : public pipe::Swapchain {
public:
    CopyingSwapchain(X11Connection& connection, xcb_window_t window, pipe::Screen& screen,
                     pipe::Format format)
        : connection_(&connection), window_(window), screen_(screen), format_(format) {}

    Ref<pipe::Texture> acquire(const pipe::SwapchainRequest& request) override {
        const pipe::TextureDescription wanted = frame_description(screen_, format_, request);
        if (!texture_ || texture_->description != wanted)
            texture_ = screen_.create_texture(wanted);
        return texture_;
    }

    bool present(pipe::Context& context, std::span<const pipe::Rect> /*damage*/) override {
        if (texture_)
            connection_->write_pixmap(window_, context, *texture_);
        return static_cast<bool>(texture_);
    }

private:
    const Ref<X11Connection> connection_;
    const xcb_window_t window_;
    pipe::Screen& screen_;
    const pipe::Format format_;
    Ref<pipe::Texture> texture_;
};

class X11Window final : public Window {
public:
    X11Window(X11Connection& connection, xcb_window_t window) : connection_(&connection), window_(window) {}

    std::optional<Size> size() override { return connection_->pixmap_size(window_); }

    Ref<pipe::Swapchain> create_swapchain(pipe::Screen& screen, pipe::Format format, bool opaque) override {
        const auto shape = connection_->geometry(window_);
        const pipe::NativeWindow native = {pipe::NativeWindow::System::xcb, connection_->xcb, window_,
                                           shape && shape->depth == 32};
        Ref<pipe::Swapchain> direct;
        if (!x11_copy) {
            direct = !screen.caps().own_swapchains
                         ? make_dri3_swapchain(screen, connection_->xcb, window_, format)
                         : screen.create_swapchain(native, format, opaque);
        }
        if (direct)
            return direct;
        return make_ref<CopyingSwapchain>(*connection_, window_, screen, format);
    }

    bool swapchain_paces() const override { return true; }
    bool prepare_present(Size /*size*/, unsigned /*swap_interval*/) override { return true; }

private:
    const Ref<X11Connection> connection_;
    const xcb_window_t window_;
};

Ref<Window> X11Connection::open_window(uintptr_t handle) {
    const auto window = static_cast<xcb_window_t>(handle);
    if (!await(xcb, xcb_get_window_attributes_reply, xcb_get_window_attributes(xcb, window)))
        return nullptr;
    agree_on_xfixes();
    return make_ref<X11Window>(*this, window);
}

Ref<Connection> connect_x11(xcb_connection_t* given, int screen, X11Connection::Origin origin) {
    int default_screen = 0;
    const auto connection = make_ref<X11Connection>(given ? given : xcb_connect(nullptr, &default_screen),
                                                    given == nullptr, origin);
    return connection->select_screen(screen < 0 ? default_screen : screen) ? connection : nullptr;
}

} // namespace

Ref<Connection> connect_xcb(void* connection, int screen) {
    return connect_x11(static_cast<xcb_connection_t*>(connection), screen, X11Connection::Origin::xcb);
}

} // namespace tepui::wsi

// Last, because Xlib's names and macros clash with much.
#include <X11/Xlib-xcb.h>

tepui::Ref<tepui::wsi::Connection> tepui::wsi::connect_xlib(void* display, int screen) {
    auto* xlib = static_cast<::Display*>(display);
    return connect_x11(xlib ? XGetXCBConnection(xlib) : nullptr,
                       xlib && screen < 0 ? DefaultScreen(xlib) : screen, X11Connection::Origin::xlib);
}
