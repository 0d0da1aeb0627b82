// Devices, displays, and the table of the objects that a program holds handles to.
//
// One mutex guards the table and the fields that say so. It is held for a few instructions at a time, never
// across a call into a driver, a window system or the program: a call takes references and then lets go.
#pragma once

#include "egl/config.hpp"
#include "gl/frontend.hpp"
#include "wsi/window_system.hpp"

#include <atomic>
#include <mutex>

namespace tepui::egl {

extern constinit std::mutex state_mutex;

// The usable devices, best first. They live as long as the process.
std::span<const Ref<pipe::Device>> usable_devices();
// Null if the device fails to open or can't do ES 2.0.
Ref<gl::Device> open_device(pipe::Device& device);

class Session;

// Lives as long as the process, as EGL requires.
struct Display {
    EGLenum platform;
    void* native;
    int screen; // of X11; -1 for the default
    pipe::Device* device;
    std::atomic<EGLLabelKHR> label = nullptr;
    Ref<Session> session; // guarded; null unless initialised
};

// A display from eglInitialize to eglTerminate, and for as long after that as its objects are current.
class Session : public RefCounted {
public:
    Session(Display& owner, Ref<gl::Device> device, Ref<wsi::Connection> server);

    // Opens the device again after a reset, so that new contexts work. Null if that fails.
    Ref<gl::Device> working_device();

    Display& display;
    const Ref<wsi::Connection> connection; // null on platforms without windows
    const std::vector<Config> configs;
    const bool shares_buffers; // as dma-bufs, with sync files
    const char* const extensions;

private:
    Ref<gl::Device> device_; // guarded
};

class Object : public RefCounted {
public:
    Object(EGLenum object_type, Session& owner) : type(object_type), session(&owner) {}

    const EGLenum type; // such as EGL_OBJECT_CONTEXT_KHR
    const Ref<Session> session;
    void* handle = nullptr;
    std::atomic<EGLLabelKHR> label = nullptr;
};

// These two fail with EGL's error.
Display* find_display(EGLDisplay handle);
Ref<Session> session_of(Display& display);

// Gives `object` a handle, which is never used again. Fails if its display has been terminated meanwhile.
void* publish(Object& object);
// Null if `handle` names no live object of that type.
Ref<Object> find_object(void* handle, EGLenum type);
// Ends the handle. The object lives on while it is current or in use.
void withdraw(Object& object);

} // namespace tepui::egl
