// The preloaded library's side of the protocol. It needs only the C library.
#pragma once

#include "sim/node/protocol.hpp"

#include <dlfcn.h>

// The C library's own function, of those that this library replaces.
#define TEPUI_NEXT(function)                                                                                 \
    [] {                                                                                                     \
        static decltype(&::function) next;                                                                   \
        if (!__atomic_load_n(&next, __ATOMIC_RELAXED))                                                       \
            __atomic_store_n(&next, reinterpret_cast<decltype(next)>(dlsym(RTLD_NEXT, #function)),           \
                             __ATOMIC_RELAXED);                                                              \
        return __atomic_load_n(&next, __ATOMIC_RELAXED);                                                     \
    }()

#define TEPUI_EXPORT extern "C" __attribute__((visibility("default")))

namespace tepui::sim {

// The server's folder; null outside `tepui sim`.
const char* root_folder();

// These return as system calls do.
int open_node(int flags);
int call_server(Message::Kind kind, Inode file, uint32_t request, void* argument, size_t size_in,
                size_t size_out);

bool is_node(int descriptor);

} // namespace tepui::sim
