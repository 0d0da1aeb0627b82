// Errors, and EGL_KHR_debug, which reports them to the program.
#include "egl/api.hpp"

namespace tepui::egl {

constinit thread_local Thread this_thread;

namespace {

constexpr bool is_message_type(EGLAttrib name) {
    return name >= EGL_DEBUG_MSG_CRITICAL_KHR && name <= EGL_DEBUG_MSG_INFO_KHR;
}

constexpr unsigned message_bit(EGLAttrib type) {
    return 1U << (type - EGL_DEBUG_MSG_CRITICAL_KHR);
}

constexpr unsigned default_messages =
    message_bit(EGL_DEBUG_MSG_CRITICAL_KHR) | message_bit(EGL_DEBUG_MSG_ERROR_KHR);

constinit std::atomic<EGLDEBUGPROCKHR> debug_callback = nullptr;
constinit std::atomic<unsigned> enabled_messages = default_messages;

// For the functions that return their error.
EGLint report(EGLint error, const char* why) {
    fail(error, why);
    return error;
}

} // namespace

Failure fail(EGLint error, const char* why) {
    const EGLint type = error == EGL_BAD_ALLOC || error == EGL_CONTEXT_LOST ? EGL_DEBUG_MSG_CRITICAL_KHR
                                                                            : EGL_DEBUG_MSG_ERROR_KHR;
    const EGLDEBUGPROCKHR callback = debug_callback;
    if (callback && (enabled_messages & message_bit(type)) != 0)
        callback(error, this_thread.command, type, this_thread.label, this_thread.object_label, why);
    this_thread.error = error;
    return {};
}

EGLint debug_message_control(EGLDEBUGPROCKHR callback, const EGLAttrib* list) {
    unsigned enabled = enabled_messages;
    for (const auto [name, value] : attributes_of(list)) {
        if (!is_message_type(name))
            return report(EGL_BAD_ATTRIBUTE, "not a type of message");
        enabled = value != EGL_FALSE ? enabled | message_bit(name) : enabled & ~message_bit(name);
    }
    enabled_messages = callback ? enabled : default_messages;
    debug_callback = callback;
    return EGL_SUCCESS;
}

EGLBoolean query_debug(EGLint attribute, EGLAttrib* value) {
    if (attribute == EGL_DEBUG_CALLBACK_KHR)
        return answer(value, std::bit_cast<EGLAttrib>(debug_callback.load()));
    if (!is_message_type(attribute))
        return fail(EGL_BAD_ATTRIBUTE, "not a debug attribute");
    return answer(value, (enabled_messages & message_bit(attribute)) != 0 ? EGL_TRUE : EGL_FALSE);
}

EGLint label_object(EGLDisplay display, EGLenum type, EGLObjectKHR handle, EGLLabelKHR label) {
    if (type == EGL_OBJECT_THREAD_KHR) {
        this_thread.label = label;
        return EGL_SUCCESS;
    }
    Display* owner = find_display(display);
    if (!owner)
        return this_thread.error;
    if (type == EGL_OBJECT_DISPLAY_KHR) {
        if (handle != display)
            return report(EGL_BAD_PARAMETER, "the object isn't the display");
        owner->label = label;
        return EGL_SUCCESS;
    }
    const Ref<Object> object = find_object(handle, type);
    if (!object || &object->session->display != owner)
        return report(EGL_BAD_PARAMETER, "the display has no such object");
    object->label = label;
    return EGL_SUCCESS;
}

} // namespace tepui::egl
