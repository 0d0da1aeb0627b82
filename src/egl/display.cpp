// Displays: choosing a platform, initialising and terminating, and the table of handles.
#include "egl/thunk.hpp"
#include "util/debug.hpp"
#include "wsi/gbm/gbm.hpp"

#include <unistd.h>

#include <list>
#include <map>

namespace tepui::egl {

constinit std::mutex state_mutex;

const char* const platform_extensions =
    "EGL_EXT_platform_device EGL_EXT_platform_wayland EGL_EXT_platform_x11 EGL_EXT_platform_xcb "
    "EGL_KHR_platform_gbm EGL_KHR_platform_wayland EGL_KHR_platform_x11 EGL_MESA_platform_gbm "
    "EGL_MESA_platform_surfaceless";

namespace {

constexpr const char* client_extensions =
    "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query "
    "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses EGL_KHR_debug";

// Those that fewer screens have come first.
constexpr std::string_view display_extensions =
    "EGL_MESA_image_dma_buf_export "
    "EGL_ANDROID_native_fence_sync EGL_EXT_image_dma_buf_import EGL_EXT_image_dma_buf_import_modifiers "

    "EGL_EXT_buffer_age EGL_EXT_create_context_robustness EGL_EXT_swap_buffers_with_damage "
    "EGL_KHR_create_context "
    "EGL_KHR_fence_sync EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace EGL_KHR_gl_renderbuffer_image "
    "EGL_KHR_gl_texture_2D_image EGL_KHR_gl_texture_3D_image EGL_KHR_gl_texture_cubemap_image "
    "EGL_KHR_image_base EGL_KHR_no_config_context EGL_KHR_surfaceless_context "
    "EGL_KHR_swap_buffers_with_damage EGL_KHR_wait_sync";

const char* extensions_of(const pipe::Caps& caps) {
    return display_extensions.data() +
           (caps.exports_textures ? 0
                                  : display_extensions.find(caps.dma_buf ? "EGL_ANDROID_native_fence_sync"
                                                                         : "EGL_EXT_buffer_age"));
}

struct Platform {
    EGLenum id;
    std::string_view name;      // in EGL_PLATFORM
    EGLAttrib screen_attribute; // the only attribute that any platform has
    Ref<wsi::Connection> (*connect)(void* native, int screen);
};

constexpr Platform platforms[] = {
    {EGL_PLATFORM_SURFACELESS_MESA, "surfaceless", EGL_NONE, nullptr},
    {EGL_PLATFORM_DEVICE_EXT, "device", EGL_NONE, nullptr},
    {EGL_PLATFORM_WAYLAND_KHR, "wayland", EGL_NONE,
     [](void* native, int) { return wsi::connect_wayland(native); }},
    {EGL_PLATFORM_GBM_KHR, "gbm", EGL_NONE, [](void*, int) { return wsi::connect_gbm(); }},
    {EGL_PLATFORM_X11_KHR, "x11", EGL_PLATFORM_X11_SCREEN_KHR, wsi::connect_xlib},
    {EGL_PLATFORM_XCB_EXT, "xcb", EGL_PLATFORM_XCB_SCREEN_EXT, wsi::connect_xcb},
};

std::string_view default_platform_name() {
    if (const std::string_view asked = setting("EGL_PLATFORM"); !asked.empty())
        return asked;
    // X11 comes first because a program that passes no display can still name an X11 window.
    if (!setting("DISPLAY").empty())
        return "x11";
    return setting("WAYLAND_DISPLAY").empty() ? "surfaceless" : "wayland";
}

const Platform* find_platform(EGLenum id) {
    const Platform* found = id == EGL_NONE
                                ? std::ranges::find(platforms, default_platform_name(), &Platform::name)
                                : std::ranges::find(platforms, id, &Platform::id);
    return found != std::end(platforms) ? found : nullptr;
}

// Null if there is none, so that another vendor may serve.
pipe::Device* device_for(EGLenum platform, void* native) {
    const bool is_gbm = platform == EGL_PLATFORM_GBM_KHR && native;
    const std::string node = is_gbm ? wsi::gbm_render_node(native) : "";
    if (is_gbm && node.empty())
        return nullptr;
    for (const Ref<pipe::Device>& device : usable_devices()) {
        if (platform == EGL_PLATFORM_DEVICE_EXT && native)
            return find_device(native);
        if (!is_gbm || device->render_node == node)
            return device.get();
    }
    return nullptr;
}

struct Registry {
    std::list<Display> displays;
    std::map<void*, Ref<Object>> objects;
    uintptr_t last_handle = 0x10000;
    std::vector<Ref<RefCounted>> kept_at_exit;
};

// Guarded, and never destroyed.
Registry& registry() {
    static auto* const instance = new Registry;
    return *instance;
}

// A program's exit handlers may tidy up after those of a Vulkan layer or driver have run. So at exit, pending
// work is finished and what is alive is kept for good. The main thread's destructors run ahead of all
// handlers.
struct KeepAllAtExit {
    ~KeepAllAtExit() {
        if (process != getpid()) // a forked child has none of the other threads
            return;
        Thunk<wait_client>::call("exit");
        const std::lock_guard lock(state_mutex);
        for (const Display& display : registry().displays)
            registry().kept_at_exit.emplace_back(display.session.get());
        for (const auto& [handle, object] : registry().objects)
            registry().kept_at_exit.emplace_back(object.get());
    }

    const pid_t process = getpid();
};

} // namespace

Session::Session(Display& owner, Ref<gl::Device> device, Ref<wsi::Connection> server)
    : display(owner), connection(std::move(server)), configs(make_configs(*device, connection.get())),
      shares_buffers(device->screen->caps().dma_buf), extensions(extensions_of(device->screen->caps())),
      device_(std::move(device)) {}

Ref<gl::Device> Session::working_device() {
    std::unique_lock lock(state_mutex);
    Ref<gl::Device> known = device_;
    lock.unlock();
    if (!known->screen->is_lost())
        return known;
    const Ref<gl::Device> fresh = open_device(*display.device);
    if (!fresh)
        return nullptr;
    const std::lock_guard again(state_mutex);
    if (device_ == known)
        device_ = fresh;
    return device_;
}

Display* find_display(EGLDisplay handle) {
    {
        const std::lock_guard lock(state_mutex);
        for (Display& display : registry().displays) {
            if (&display == handle) {
                this_thread.object_label = display.label;
                return &display;
            }
        }
    }
    return fail(EGL_BAD_DISPLAY, "not a display");
}

Ref<Session> session_of(Display& display) {
    if (const std::lock_guard lock(state_mutex); display.session)
        return display.session;
    fail(EGL_NOT_INITIALIZED, "the display isn't initialised");
    return nullptr;
}

void* publish(Object& object) {
    if (const std::lock_guard lock(state_mutex); object.session->display.session == object.session) {
        object.handle = std::bit_cast<void*>(registry().last_handle += 16);
        registry().objects.emplace(object.handle, &object);
        return object.handle;
    }
    return fail(EGL_NOT_INITIALIZED, "the display was terminated");
}

Ref<Object> find_object(void* handle, EGLenum type) {
    const std::lock_guard lock(state_mutex);
    const auto found = registry().objects.find(handle);
    return found != registry().objects.end() && found->second->type == type ? found->second : nullptr;
}

void withdraw(Object& object) {
    const Ref<Object> kept = &object;
    const std::lock_guard lock(state_mutex);
    registry().objects.erase(object.handle);
}

// A null result without an error declines, and libglvnd asks the next vendor.
EGLDisplay get_platform_display(EGLenum platform_id, void* native, const EGLAttrib* list) {
    const Platform* platform = find_platform(platform_id);
    if (!platform)
        return platform_id == EGL_NONE ? Failure{} : fail(EGL_BAD_PARAMETER, "the platform isn't supported");
    if (platform->id == EGL_PLATFORM_SURFACELESS_MESA && native)
        return fail(EGL_BAD_PARAMETER, "the surfaceless platform takes no native display");
    int screen = -1;
    for (const auto [name, value] : attributes_of(list)) {
        if (name != platform->screen_attribute || value < 0 || value > UINT8_MAX)
            return fail(EGL_BAD_ATTRIBUTE, "not an attribute of this platform");
        screen = static_cast<int>(value);
    }
    pipe::Device* device = device_for(platform->id, native);
    if (!device)
        return EGL_NO_DISPLAY;

    const std::lock_guard lock(state_mutex);
    for (Display& display : registry().displays) {
        if (display.platform == platform->id && display.native == native && display.screen == screen)
            return &display;
    }
    return &registry().displays.emplace_back(platform->id, native, screen, device);
}

EGLBoolean initialize(Display& display, EGLint* major, EGLint* minor) {
    if (gettid() == getpid())
        thread_local const KeepAllAtExit keep_all;
    if (std::unique_lock lock(state_mutex); !display.session) {
        lock.unlock();
        const auto connect = find_platform(display.platform)->connect;
        const Ref<wsi::Connection> connection = connect ? connect(display.native, display.screen) : nullptr;
        if (connect && !connection)
            return fail(EGL_NOT_INITIALIZED, "there is no such display server or screen");
        const Ref<gl::Device> device = open_device(*display.device);
        if (!device)
            return fail(EGL_NOT_INITIALIZED, "the device failed to open");
        const auto session = make_ref<Session>(display, device, connection);
        if (const std::lock_guard again(state_mutex); !display.session)
            display.session = session;
    }
    if (major)
        *major = 1;
    if (minor)
        *minor = 5;
    return EGL_TRUE;
}

EGLBoolean terminate(Display& display) {
    // These two are released after the lock.
    Ref<Session> session;
    std::map<void*, Ref<Object>> ended;
    const std::lock_guard lock(state_mutex);
    std::swap(session, display.session);
    auto& objects = registry().objects;
    for (auto next = objects.begin(); next != objects.end();) {
        if (const auto entry = next++; entry->second->session == session)
            ended.insert(objects.extract(entry));
    }
    return EGL_TRUE;
}

const char* query_string(EGLDisplay handle, EGLint name) {
    if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
        return client_extensions;
    Display* display = find_display(handle);
    const Ref<Session> session = display ? session_of(*display) : nullptr;
    if (!session)
        return nullptr;
    switch (name) {
    case EGL_VENDOR: return "Tepui";
    case EGL_VERSION: return "1.5 Tepui " TEPUI_VERSION;
    case EGL_CLIENT_APIS:
        return (session->configs[0].renderable_type & EGL_OPENGL_BIT) != 0 ? "OpenGL OpenGL_ES" : "OpenGL_ES";
    case EGL_EXTENSIONS: return session->extensions;
    default: return fail(EGL_BAD_PARAMETER, "not a string of a display");
    }
}

EGLBoolean query_display_attrib(Session& session, EGLint attribute, EGLAttrib* value) {
    if (attribute != EGL_DEVICE_EXT)
        return fail(EGL_BAD_ATTRIBUTE, "not an attribute of a display");
    return answer(value, std::bit_cast<EGLAttrib>(session.display.device));
}

} // namespace tepui::egl
