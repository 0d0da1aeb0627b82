// Turns a function of api.hpp into the C function that a program calls. The thunk checks each handle, from
// left to right, and holds a reference to its object for the length of the call.
#pragma once

#include "egl/api.hpp"

#include <concepts>
#include <new>
#include <tuple>

namespace tepui::egl {

// How one parameter is passed (`Raw`), checked (`load`) and handed on (`get`). Most need nothing.
template <class T>
struct Parameter {
    using Raw = T;
    bool load(Raw raw, Session*& /*session*/) {
        value = raw;
        return true;
    }
    T get() const { return value; }
    T value;
};

template <>
struct Parameter<Display&> {
    using Raw = EGLDisplay;
    bool load(Raw raw, Session*& /*session*/) { return (display = find_display(raw)) != nullptr; }
    Display& get() const { return *display; }
    Display* display;
};

template <>
struct Parameter<Session&> {
    using Raw = EGLDisplay;
    bool load(Raw raw, Session*& session) {
        if (Display* display = find_display(raw))
            held = session_of(*display);
        return (session = held.get()) != nullptr;
    }
    Session& get() const { return *held; }
    Ref<Session> held;
};

template <>
struct Parameter<const Config&> {
    using Raw = EGLConfig;
    bool load(Raw raw, Session*& session) {
        const uintptr_t index = std::bit_cast<uintptr_t>(raw) - 1;
        if (index >= session->configs.size())
            return fail(EGL_BAD_CONFIG, "not a config");
        config = &session->configs[index];
        return true;
    }
    const Config& get() const { return *config; }
    const Config* config;
};

template <std::derived_from<Object> T>
struct Parameter<T&> {
    using Raw = void*;
    bool load(Raw raw, Session*& session) {
        object = find_object(raw, T::object_type);
        if (!object || object->session != session)
            return fail(T::bad_handle, "the display has no such object");
        this_thread.object_label = object->label;
        return true;
    }
    T& get() const { return static_cast<T&>(*object); }
    Ref<Object> object;
};

// A handle that may be null.
template <class T>
requires std::derived_from<T, Object> || std::same_as<T, const Config>
struct Parameter<T*> {
    using Raw = void*;
    bool load(Raw raw, Session*& session) { return !(is_given = raw != nullptr) || given.load(raw, session); }
    T* get() const { return is_given ? &given.get() : nullptr; }
    Parameter<T&> given;
    bool is_given;
};

// What a function returns when it fails.
template <auto function>
inline constexpr Failure failed;
template <>
inline constexpr EGLint failed<dup_native_fence> = EGL_NO_NATIVE_FENCE_FD_ANDROID;

template <auto function>
struct Thunk;

template <class Result, class... Parameters, Result (*function)(Parameters...)>
struct Thunk<function> {
    using Signature = Result(typename Parameter<Parameters>::Raw...);

    static Result call(const char* command, typename Parameter<Parameters>::Raw... raw) {
        this_thread.error = EGL_SUCCESS;
        this_thread.command = command;
        this_thread.object_label = nullptr;
        try {
            return std::apply(
                [&](auto&&... parameter) -> Result {
                    [[maybe_unused]] Session* session = nullptr;
                    if (!(parameter.load(raw, session) && ...))
                        return failed<function>;
                    return function(parameter.get()...);
                },
                std::tuple<Parameter<Parameters>...>{});
        } catch (const std::bad_alloc&) {
            fail(EGL_BAD_ALLOC, "out of memory");
            return failed<function>;
        }
    }
};

} // namespace tepui::egl
