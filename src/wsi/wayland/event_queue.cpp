#include "wsi/wayland/event_queue.hpp"

#include <poll.h>

#include <cerrno>

namespace tepui::wsi {

bool EventQueue::dispatch_until(const std::function<bool()>& is_done, std::chrono::milliseconds limit) const {
    using namespace std::chrono;
    const auto deadline = steady_clock::now() + limit;
    bool has_read = false;
    while (wl_display_dispatch_queue_pending(display, queue_.get()) >= 0) {
        const auto left = std::max<int64_t>(ceil<milliseconds>(deadline - steady_clock::now()).count(), 0);
        if (is_done() || (left == 0 && has_read))
            return true;
        if (wl_display_prepare_read_queue(display, queue_.get()) != 0)
            continue;
        const bool has_unsent = wl_display_flush(display) < 0 && errno == EAGAIN;
        pollfd socket = {wl_display_get_fd(display), static_cast<short>(POLLIN | (has_unsent ? POLLOUT : 0))};
        if (poll(&socket, 1, static_cast<int>(left)) > 0 && socket.revents != POLLOUT)
            wl_display_read_events(display);
        else
            wl_display_cancel_read(display);
        has_read = true;
    }
    return false;
}

} // namespace tepui::wsi
