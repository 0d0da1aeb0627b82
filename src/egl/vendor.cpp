// Tepui as a libglvnd vendor: the table of EGL's functions.

#include "egl/thunk.hpp"

#include <glvnd/libeglabi.h>

namespace tepui::egl {
namespace {

constinit const __EGLapiExports* glvnd = nullptr;

// Functions whose parameters differ a little from those of the function that does the work.

template <class T>
EGLBoolean destroy(Session& /*session*/, T& object) {
    withdraw(object);
    return EGL_TRUE;
}

EGLint get_error() {
    return std::exchange(this_thread.error, EGL_SUCCESS);
}

EGLContext create_bound_context(Session& session, const Config* config, Context* share, const EGLint* list) {
    return create_context(session, config, share, list, glvnd->getCurrentApi());
}

EGLBoolean make_current_or_release(Display& display, EGLSurface draw, EGLSurface read, EGLContext context) {
    if (context)
        return Thunk<make_current>::call(this_thread.command, &display, context, draw, read);
    // Releasing works on a terminated display too.
    return draw || read ? fail(EGL_BAD_MATCH, "there are surfaces, but no context") : release_current();
}

EGLSurface create_native_window_surface(Session& session, const Config& config, uintptr_t window,
                                        const EGLint* list) {
    return create_window_surface(session, config, window, attributes_of(list));
}

template <class Word>
EGLSurface create_platform_window_surface(Session& session, const Config& config, void* window,
                                          const Word* list) {
    const uintptr_t handle = session.connection ? session.connection->window_handle(window) : 0;
    return create_window_surface(session, config, handle, attributes_of(list));
}

EGLBoolean swap_whole_buffers(Session& session, Surface& surface) {
    return swap_buffers(session, surface, nullptr, 0);
}

template <size_t size>
struct Name {
    constexpr Name(const char (&given)[size]) { std::ranges::copy(given, text); }
    char text[size] = {};
};

// How libglvnd finds the vendor to call. It knows that itself for the core, and asks us for extensions.
enum class Route : uint8_t { by_glvnd, by_display, by_device };

template <Name name, auto function, Route route, class Signature = typename Thunk<function>::Signature>
struct Function;

template <Name name, auto function, Route route, class Result, class... Arguments>
struct Function<name, function, route, Result(Arguments...)> {
    static Result call(Arguments... arguments) { return Thunk<function>::call(name.text, arguments...); }

    // Programs call this one, whichever vendor their display has.
    static Result dispatch(Arguments... arguments) {
        glvnd->threadInit();
        void* handle = std::get<0>(std::tuple(arguments...));
        __EGLvendorInfo* vendor = route == Route::by_device ? glvnd->getVendorFromDevice(handle)
                                                            : glvnd->getVendorFromDisplay(handle);
        const auto target = vendor ? glvnd->fetchDispatchEntry(vendor, index) : nullptr;
        if (!target) {
            glvnd->setEGLError(route == Route::by_device ? EGL_BAD_DEVICE_EXT : EGL_BAD_DISPLAY);
            return failed<function>;
        }
        if (glvnd->setLastVendor(vendor) == EGL_FALSE)
            return failed<function>;
        return reinterpret_cast<Result (*)(Arguments...)>(target)(arguments...);
    }

    static inline int index = -1;
};

struct Row {
    std::string_view name;
    void* call;
    void* dispatch = nullptr;
    int* dispatch_index = nullptr;
};

template <Name name, auto function, Route route = Route::by_glvnd>
Row row() noexcept {
    using F = Function<name, function, route>;
    if constexpr (route == Route::by_glvnd)
        return {name.text, reinterpret_cast<void*>(F::call)};
    else
        return {name.text, reinterpret_cast<void*>(F::call), reinterpret_cast<void*>(F::dispatch), &F::index};
}

const Row functions[] = {
    row<"eglBindTexImage", bind_tex_image>(),
    row<"eglChooseConfig", choose_config>(),
    row<"eglClientWaitSync", client_wait_sync>(),
    row<"eglClientWaitSyncKHR", client_wait_sync, Route::by_display>(),
    row<"eglCopyBuffers", copy_buffers>(),
    row<"eglCreateContext", create_bound_context>(),
    row<"eglCreateImage", create_image<EGLAttrib>>(),
    row<"eglCreateImageKHR", create_image<EGLint>, Route::by_display>(),
    row<"eglCreatePbufferFromClientBuffer", create_pbuffer_from_client_buffer>(),
    row<"eglCreatePbufferSurface", create_pbuffer_surface>(),
    row<"eglCreatePixmapSurface", create_pixmap_surface>(),
    row<"eglCreatePlatformPixmapSurface", create_pixmap_surface>(),
    row<"eglCreatePlatformPixmapSurfaceEXT", create_pixmap_surface>(),
    row<"eglCreatePlatformWindowSurface", create_platform_window_surface<EGLAttrib>>(),
    row<"eglCreatePlatformWindowSurfaceEXT", create_platform_window_surface<EGLint>>(),
    row<"eglCreateSync", create_sync<EGLAttrib>>(),
    row<"eglCreateSyncKHR", create_sync<EGLint>, Route::by_display>(),
    row<"eglCreateWindowSurface", create_native_window_surface>(),
    row<"eglDebugMessageControlKHR", debug_message_control>(),
    row<"eglDestroyContext", destroy<Context>>(),
    row<"eglDestroyImage", destroy<Image>>(),
    row<"eglDestroyImageKHR", destroy<Image>, Route::by_display>(),
    row<"eglDestroySurface", destroy<Surface>>(),
    row<"eglDestroySync", destroy<Sync>>(),
    row<"eglDestroySyncKHR", destroy<Sync>, Route::by_display>(),
    row<"eglDupNativeFenceFDANDROID", dup_native_fence, Route::by_display>(),
    row<"eglExportDMABUFImageMESA", export_dma_buf, Route::by_display>(),
    row<"eglExportDMABUFImageQueryMESA", query_dma_buf_export, Route::by_display>(),
    row<"eglGetConfigAttrib", get_config_attrib>(),
    row<"eglGetConfigs", get_configs>(),
    Row{"eglGetError", reinterpret_cast<void*>(get_error)},
    row<"eglGetSyncAttrib", get_sync_attrib<EGLAttrib>>(),
    row<"eglGetSyncAttribKHR", get_sync_attrib<EGLint>, Route::by_display>(),
    row<"eglInitialize", initialize>(),
    row<"eglLabelObjectKHR", label_object>(),
    row<"eglMakeCurrent", make_current_or_release>(),
    row<"eglQueryContext", query_context>(),
    row<"eglQueryDebugKHR", query_debug>(),
    row<"eglQueryDeviceAttribEXT", query_device_attrib, Route::by_device>(),
    row<"eglQueryDeviceStringEXT", query_device_string, Route::by_device>(),
    row<"eglQueryDevicesEXT", query_devices>(),
    row<"eglQueryDisplayAttribEXT", query_display_attrib>(),
    row<"eglQueryDmaBufFormatsEXT", query_dma_buf_formats, Route::by_display>(),
    row<"eglQueryDmaBufModifiersEXT", query_dma_buf_modifiers, Route::by_display>(),
    row<"eglQueryString", query_string>(),
    row<"eglQuerySurface", query_surface>(),
    row<"eglReleaseTexImage", release_tex_image>(),
    row<"eglReleaseThread", release_current>(),
    row<"eglSurfaceAttrib", surface_attrib>(),
    row<"eglSwapBuffers", swap_whole_buffers>(),
    row<"eglSwapBuffersWithDamageEXT", swap_buffers, Route::by_display>(),
    row<"eglSwapBuffersWithDamageKHR", swap_buffers, Route::by_display>(),
    row<"eglSwapInterval", swap_interval>(),
    row<"eglTerminate", terminate>(),
    row<"eglWaitClient", wait_client>(),
    row<"eglWaitGL", wait_client>(),
    row<"eglWaitNative", wait_native>(),
    row<"eglWaitSync", wait_sync>(),
    row<"eglWaitSyncKHR", wait_sync, Route::by_display>(),
};

// All null for a function that Tepui lacks.
Row find_function(std::string_view name) {
    const Row* found = std::ranges::find(functions, name, &Row::name);
    return found != std::end(functions) ? *found : Row{};
}

// Touches no driver: libglvnd loads every vendor in every EGL program, under a lock.
EGLBoolean start_vendor(uint32_t version, const __EGLapiExports* exports, __EGLvendorInfo* /*vendor*/,
                        __EGLapiImports* imports) {
    if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
        return EGL_FALSE;
    glvnd = exports;
    imports->getPlatformDisplay =
        Function<"eglGetPlatformDisplay", get_platform_display, Route::by_glvnd>::call;
    imports->getSupportsAPI = [](EGLenum api) -> EGLBoolean {
        return api == EGL_OPENGL_ES_API || api == EGL_OPENGL_API;
    };
    imports->getVendorString = [](int name) {
        return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? platform_extensions : nullptr;
    };
    imports->getProcAddress = [](const char* name) {
        return name[0] == 'e' ? find_function(name).call
                              : reinterpret_cast<void*>(gl::get_proc_address(name));
    };
    imports->getDispatchAddress = [](const char* name) { return find_function(name).dispatch; };
    imports->setDispatchIndex = [](const char* name, int index) {
        if (int* slot = find_function(name).dispatch_index)
            *slot = index;
    };
    return EGL_TRUE;
}

} // namespace

void* vendor_entry() {
    return reinterpret_cast<void*>(start_vendor);
}

} // namespace tepui::egl
