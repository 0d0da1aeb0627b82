// Runs a function on a thread with the smallest stack that the compiler promises to work on.
#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

namespace tepui {

template <class Function>
void on_small_stack(Function function) {
#if defined(__SANITIZE_ADDRESS__)
    constexpr size_t stack_bytes = 4 << 20; // its frames are many times larger
#else
    constexpr size_t stack_bytes = 256 << 10;
#endif
    const auto run = [](void* data) -> void* {
        (*static_cast<Function*>(data))();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, run, &function), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

} // namespace tepui
