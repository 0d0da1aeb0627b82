// An EGL context: a GL context, and the surfaces that it is current with.
#pragma once

#include "egl/surface.hpp"

namespace tepui::egl {

class Context final : public Object {
public:
    static constexpr EGLenum object_type = EGL_OBJECT_CONTEXT_KHR;
    static constexpr EGLint bad_handle = EGL_BAD_CONTEXT;

    explicit Context(Session& owner) : Object(object_type, owner) {}

    pipe::Context& pipe() const { return gl::pipe_context(*gl); }

    const Config* config = nullptr; // null if any surface will do
    EGLint requested_major = 1;
    EGLenum client_type = EGL_OPENGL_ES_API;
    bool lose_on_reset = false;
    Ref<RefCounted> share_group; // the same for all contexts that share objects
    Ref<gl::Device> device;
    gl::ContextPtr gl;
    Ref<RefCounted> outer; // GLX's object, which must last while the context is current

    // Guarded. The thread on which the context is current may read them without the lock.
    bool is_in_use = false;
    Ref<Surface> draw;
    Ref<Surface> read;
};

} // namespace tepui::egl
