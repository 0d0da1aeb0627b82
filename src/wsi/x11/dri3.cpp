#include "wsi/x11/dri3.hpp"

#include "wsi/buffer_ring.hpp"
#include "wsi/x11/reply.hpp"

#include <poll.h>
#include <xcb/dri3.h>
#include <xcb/present.h>

namespace tepui::wsi {
namespace {

constexpr uint8_t bits_per_pixel = 32;

struct PixmapBuffer {
    PixmapBuffer() = default;
    PixmapBuffer(const PixmapBuffer&) = delete;
    PixmapBuffer& operator=(const PixmapBuffer&) = delete;
    ~PixmapBuffer() {
        if (xcb)
            forget(xcb, xcb_free_pixmap_checked(xcb, pixmap));
    }

    Ref<pipe::Texture> texture;
    bool is_busy = false;
    bool is_stale = false;
    xcb_connection_t* xcb = nullptr;
    xcb_pixmap_t pixmap = 0;
};

bool has_extension(xcb_connection_t* xcb, xcb_extension_t& extension) {
    const xcb_query_extension_reply_t* reply = xcb_get_extension_data(xcb, &extension);
    return reply && reply->present;
}

class Dri3Swapchain final : public pipe::Swapchain {
public:
    Dri3Swapchain(pipe::Screen& screen, xcb_connection_t* xcb, xcb_window_t window, pipe::Format format)
        : screen_(screen), xcb_(xcb), window_(window), format_(format), event_id_(xcb_generate_id(xcb)) {}

    ~Dri3Swapchain() override {
        if (!events_)
            return;
        // Once the server has answered, no event can stray into the program's queue.
        succeeds(xcb_,
                 xcb_present_select_input_checked(xcb_, event_id_, window_, XCB_PRESENT_EVENT_MASK_NO_EVENT));
        xcb_unregister_for_special_event(xcb_, events_);
    }

    bool connect() {
        if (!has_extension(xcb_, xcb_dri3_id) || !has_extension(xcb_, xcb_present_id))
            return false;
        const auto dri3 = await(xcb_, xcb_dri3_query_version_reply, xcb_dri3_query_version(xcb_, 1, 2));
        const auto present =
            await(xcb_, xcb_present_query_version_reply, xcb_present_query_version(xcb_, 1, 0));
        const auto shape = await(xcb_, xcb_get_geometry_reply, xcb_get_geometry(xcb_, window_));
        if (!dri3 || !present || !shape)
            return false;
        depth_ = shape->depth;
        if (dri3->minor_version >= 2)
            choose_modifier();
        if (PixmapBuffer trial; !make_buffer(trial, {.format = format_}))
            return false;
        events_ = xcb_register_for_special_xge(xcb_, &xcb_present_id, event_id_, nullptr);
        constexpr uint32_t wanted =
            XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY | XCB_PRESENT_EVENT_MASK_IDLE_NOTIFY;
        return events_ && succeeds(xcb_, xcb_present_select_input_checked(xcb_, event_id_, window_, wanted));
    }

    Ref<pipe::Texture> acquire(const pipe::SwapchainRequest& request) override {
        vsync_ = request.vsync;
        const pipe::TextureDescription wanted = frame_description(screen_, format_, request);
        const PixmapBuffer* acquired = ring_.acquire(
            wanted, [&](PixmapBuffer& fresh) { return make_buffer(fresh, wanted); },
            [&](const auto& is_done) { dispatch_until(is_done); });
        return acquired ? acquired->texture : nullptr;
    }

    // A frame that is to wait for the display goes once the last one has been shown, so none is skipped.
    bool present(pipe::Context& context, std::span<const pipe::Rect> /*damage*/) override {
        const PixmapBuffer* buffer = ring_.take();
        if (!buffer)
            return false;
        context.flush();
        if (vsync_)
            dispatch_until([&] { return shown_ == sent_; });
        forget(xcb_, xcb_present_pixmap_checked(xcb_, window_, buffer->pixmap, ++sent_, XCB_NONE, XCB_NONE, 0,
                                                0, XCB_NONE, XCB_NONE, XCB_NONE,
                                                vsync_ ? XCB_PRESENT_OPTION_NONE : XCB_PRESENT_OPTION_ASYNC,
                                                0, 0, 0, 0, nullptr));
        return xcb_flush(xcb_) > 0;
    }

private:
    // The window's own modifiers let the server show a buffer without copying it.
    void choose_modifier() {
        const auto lists = await(xcb_, xcb_dri3_get_supported_modifiers_reply,
                                 xcb_dri3_get_supported_modifiers(xcb_, window_, depth_, bits_per_pixel));
        if (!lists)
            return;
        const std::span of_window(xcb_dri3_get_supported_modifiers_window_modifiers(lists.get()),
                                  lists->num_window_modifiers);
        const std::span of_screen(xcb_dri3_get_supported_modifiers_screen_modifiers(lists.get()),
                                  lists->num_screen_modifiers);
        modifier_ = common_modifier(screen_, format_, of_window)
                        .value_or(common_modifier(screen_, format_, of_screen).value_or(modifier_));
    }

    // xcb closes the descriptor that it sends.
    bool make_buffer(PixmapBuffer& buffer, const pipe::TextureDescription& size) {
        std::optional<SharedFrame> frame = share_frame(screen_, size, modifier_);
        if (!frame)
            return false;
        const pipe::PlaneLayout& layout = frame->buffer.layout;
        const int32_t fd = frame->buffer.fd.release();
        const xcb_pixmap_t pixmap = xcb_generate_id(xcb_);
        const xcb_void_cookie_t request =
            modifier_ == pipe::PlaneLayout::implicit
                ? xcb_dri3_pixmap_from_buffer_checked(xcb_, pixmap, window_, layout.stride * size.height,
                                                      size.width, size.height, layout.stride, depth_,
                                                      bits_per_pixel, fd)
                : xcb_dri3_pixmap_from_buffers_checked(xcb_, pixmap, window_, 1, size.width, size.height,
                                                       layout.stride, layout.offset, 0, 0, 0, 0, 0, 0, depth_,
                                                       bits_per_pixel, modifier_, &fd);
        if (!succeeds(xcb_, request))
            return false;
        buffer.texture = frame->texture;
        buffer.xcb = xcb_;
        buffer.pixmap = pixmap;
        return true;
    }

    void handle(const xcb_generic_event_t& event) {
        const uint16_t type = reinterpret_cast<const xcb_present_generic_event_t&>(event).evtype;
        if (type == XCB_PRESENT_COMPLETE_NOTIFY)
            shown_ = reinterpret_cast<const xcb_present_complete_notify_event_t&>(event).serial;
        if (type != XCB_PRESENT_IDLE_NOTIFY)
            return;
        const xcb_pixmap_t idle = reinterpret_cast<const xcb_present_idle_notify_event_t&>(event).pixmap;
        for (PixmapBuffer& buffer : ring_.buffers)
            buffer.is_busy &= buffer.pixmap != idle;
    }

    // xcb's own wait would never end for a window that has been destroyed. Another thread may take the
    // socket's input from under the poll, so that is kept short.
    template <class Predicate>
    void dispatch_until(const Predicate& is_done) {
        const auto deadline = std::chrono::steady_clock::now() + hidden_frame_time;
        while (xcb_connection_has_error(xcb_) == 0) {
            while (const XcbReply<xcb_generic_event_t> event{xcb_poll_for_special_event(xcb_, events_)})
                handle(*event);
            if (is_done() || std::chrono::steady_clock::now() > deadline)
                return;
            pollfd socket = {xcb_get_file_descriptor(xcb_), POLLIN};
            poll(&socket, 1, 1);
        }
    }

    pipe::Screen& screen_;
    xcb_connection_t* const xcb_;
    const xcb_window_t window_;
    const pipe::Format format_;
    const xcb_present_event_t event_id_;
    xcb_special_event_t* events_ = nullptr;
    uint8_t depth_ = 0;
    uint64_t modifier_ = pipe::PlaneLayout::implicit;
    bool vsync_ = false;
    uint32_t sent_ = 0; // serial numbers of frames
    uint32_t shown_ = 0;
    BufferRing<PixmapBuffer> ring_;
};

} // namespace

Ref<pipe::Swapchain> make_dri3_swapchain(pipe::Screen& screen, xcb_connection_t* xcb, xcb_window_t window,
                                         pipe::Format format) {
    const auto swapchain = make_ref<Dri3Swapchain>(screen, xcb, window, format);
    return swapchain->connect() ? swapchain : nullptr;
}

} // namespace tepui::wsi
