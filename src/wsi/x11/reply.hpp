// Requests whose errors never reach the program's error handler.
#pragma once

#include <xcb/xcb.h>

#include <cstdlib>
#include <memory>

namespace tepui::wsi {

struct FreeReply {
    void operator()(void* reply) const { std::free(reply); }
};

template <class T>
using XcbReply = std::unique_ptr<T, FreeReply>;

// Null on an error.
template <class Reply, class Cookie>
XcbReply<Reply> await(xcb_connection_t* xcb, Reply* (*read)(xcb_connection_t*, Cookie, xcb_generic_error_t**),
                      Cookie cookie) {
    xcb_generic_error_t* error = nullptr;
    XcbReply<Reply> reply(read(xcb, cookie, &error));
    std::free(error);
    return reply;
}

// Both take the cookie of a checked request.
inline bool succeeds(xcb_connection_t* xcb, xcb_void_cookie_t request) {
    return !XcbReply<xcb_generic_error_t>(xcb_request_check(xcb, request));
}
inline void forget(xcb_connection_t* xcb, xcb_void_cookie_t request) {
    xcb_discard_reply(xcb, request.sequence);
}

} // namespace tepui::wsi
