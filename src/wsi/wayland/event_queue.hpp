// An event queue of Tepui's own, so that no handler of the program's ever runs inside EGL.
#pragma once

#include <wayland-client.h>

#include <chrono>
#include <functional>
#include <memory>
#include <new>

namespace tepui::wsi {

// Spelled as a type with linkage, which the protocols' static functions lack.
template <class T>
using WaylandPtr = std::unique_ptr<T, void (*)(T*)>;

// Throws std::bad_alloc for a null proxy.
template <class T>
WaylandPtr<T> own(T* proxy, void (*destroy)(T*)) {
    if (!proxy)
        throw std::bad_alloc();
    return {proxy, destroy};
}

class EventQueue {
public:
    explicit EventQueue(wl_display* server)
        : display(server), queue_(own(wl_display_create_queue(server), wl_event_queue_destroy)) {}

    // A stand-in for `proxy`, whose new objects report to this queue.
    template <class T>
    WaylandPtr<T> wrap(T* proxy) const {
        auto wrapper = own<T>(static_cast<T*>(wl_proxy_create_wrapper(proxy)),
                              [](T* wrapped) { wl_proxy_wrapper_destroy(wrapped); });
        wl_proxy_set_queue(reinterpret_cast<wl_proxy*>(wrapper.get()), queue_.get());
        return wrapper;
    }

    // Both return false if the connection is broken. Other threads may be reading the same connection.
    bool roundtrip() const { return wl_display_roundtrip_queue(display, queue_.get()) >= 0; }
    bool dispatch_until(const std::function<bool()>& is_done, std::chrono::milliseconds limit) const;

    wl_display* const display;

private:
    const WaylandPtr<wl_event_queue> queue_;
};

} // namespace tepui::wsi
