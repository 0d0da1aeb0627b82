// Screens, errors and strings.
#include "glx/api.hpp"

#include <list>

#include <unistd.h>

#include <X11/Xlibint.h>
#undef min
#undef max

namespace tepui::glx {
namespace {

constexpr const char* extensions =
    "GLX_ARB_create_context GLX_ARB_create_context_profile GLX_ARB_create_context_robustness "
    "GLX_ARB_framebuffer_sRGB GLX_ARB_get_proc_address GLX_ARB_multisample GLX_EXT_buffer_age "
    "GLX_EXT_framebuffer_sRGB  GLX_EXT_create_context_es2_profile "
    "GLX_EXT_create_context_es_profile GLX_EXT_no_config_context GLX_EXT_swap_control GLX_EXT_visual_info "
    "GLX_EXT_visual_rating GLX_MESA_query_renderer GLX_MESA_swap_control GLX_SGI_swap_control";

constinit std::mutex screens_mutex;

// Guarded, and never destroyed.
std::list<Screen>& all_screens() {
    static auto* const screens = new std::list<Screen>;
    return *screens;
}

int forget_display(::Display* display, XExtCodes* /*codes*/) {
    if (current_screen() && current_screen()->display == display)
        make_current(display, None, nullptr);
    const std::lock_guard lock(screens_mutex);
    std::erase_if(all_screens(), [&](Screen& screen) {
        return screen.display == display && egl::terminate(screen.session->display);
    });
    return 0;
}

Ref<gl::Device> device_of(Screen* screen, int renderer) {
    return screen && renderer == 0 ? screen->session->working_device() : nullptr;
}

Bool get_renderer_integer(Screen* screen, int renderer, int attribute, unsigned* value) {
    const Ref<gl::Device> device = device_of(screen, renderer);
    const auto answer = [&](std::initializer_list<unsigned> values) {
        return std::ranges::copy(values, value), True;
    };
    const bool is_cpu = device && screen->session->display.device->is_cpu;
    switch (device ? attribute : None) {
    case GLX_RENDERER_VENDOR_ID_MESA:
    case GLX_RENDERER_DEVICE_ID_MESA: return answer({~0U});
    case GLX_RENDERER_VERSION_MESA:
        return static_cast<Bool>(sscanf(TEPUI_VERSION, "%u.%u.%u", value, value + 1, value + 2) ==
                                 3); // NOLINT(cert-err34-c)
    case GLX_RENDERER_ACCELERATED_MESA: return answer({!is_cpu});
    case GLX_RENDERER_VIDEO_MEMORY_MESA:
        return answer({static_cast<unsigned>(device->screen->caps().max_buffer_size >> 20)});
    case GLX_RENDERER_UNIFIED_MEMORY_ARCHITECTURE_MESA: return answer({is_cpu});
    case GLX_RENDERER_PREFERRED_PROFILE_MESA: return answer({GLX_CONTEXT_CORE_PROFILE_BIT_ARB});
    case GLX_RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA:
    case GLX_RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA: return answer({3, 3});
    case GLX_RENDERER_OPENGL_ES_PROFILE_VERSION_MESA: return answer({0, 0});
    case GLX_RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA:
        return answer({device->es_version / 10, device->es_version % 10});
    default: return False;
    }
}

const char* get_renderer_string(Screen* screen, int renderer, int attribute) {
    const Ref<gl::Device> device = device_of(screen, renderer);
    return !device                                    ? nullptr
           : attribute == GLX_RENDERER_VENDOR_ID_MESA ? "Tepui"
           : attribute == GLX_RENDERER_DEVICE_ID_MESA ? device->renderer.c_str()
                                                      : nullptr;
}

} // namespace

Screen* find_screen(::Display* display, int number) {
    if (!display || number < 0 || number >= ScreenCount(display))
        return nullptr;
    const std::lock_guard lock(screens_mutex);
    for (Screen& screen : all_screens()) {
        if (screen.display == display && screen.number == number)
            return &screen;
    }
    const EGLAttrib list[] = {EGL_PLATFORM_X11_SCREEN_KHR, number, EGL_NONE};
    auto* base = static_cast<egl::Display*>(egl::get_platform_display(EGL_PLATFORM_X11_KHR, display, list));
    const Ref<egl::Session> session =
        base && egl::initialize(*base, nullptr, nullptr) ? egl::session_of(*base) : nullptr;
    if (!session || (session->configs[0].renderable_type & EGL_OPENGL_BIT) == 0)
        return nullptr;
    Screen& screen = all_screens().emplace_back(display, number, session);
    screen.configs = make_configs(screen);
    XESetCloseDisplay(display, XAddExtension(display)->extension, forget_display);
    return &screen;
}

std::vector<Screen*> screens_of(::Display* display) {
    const std::lock_guard lock(screens_mutex);
    std::vector<Screen*> found;
    for (Screen& screen : all_screens()) {
        if (screen.display == display)
            found.push_back(&screen);
    }
    return found;
}

egl::Failure fail(::Display* display, uint8_t core_error, XID resource) {
    int opcode = 0, first_event = 0, first_error = 0;
    XQueryExtension(display, GLX_EXTENSION_NAME, &opcode, &first_event, &first_error);
    xError error = {.type = X_Error,
                    .errorCode = core_error,
                    .sequenceNumber = static_cast<CARD16>(display->request),
                    .resourceID = static_cast<CARD32>(resource),
                    .majorCode = static_cast<CARD8>(opcode)};
    LockDisplay(display);
    _XError(display, &error);
    UnlockDisplay(display);
    return {};
}

egl::Failure fail(::Display* display, GlxError error, XID resource) {
    int opcode = 0, first_event = 0, first_error = 0;
    XQueryExtension(display, GLX_EXTENSION_NAME, &opcode, &first_event, &first_error);
    return fail(display, first_error + static_cast<uint8_t>(error), resource);
}

std::vector<egl::Attribute> attributes_of(const int* list) {
    std::vector<egl::Attribute> pairs;
    for (; list && list[0] != None; list += 2)
        pairs.push_back({list[0], list[1]});
    return pairs;
}

const char* get_client_string(::Display* /*display*/, int name) {
    return name == GLX_VENDOR       ? "Tepui"
           : name == GLX_VERSION    ? "1.4"
           : name == GLX_EXTENSIONS ? extensions
                                    : nullptr;
}

// The server takes no part in drawing.
const char* query_server_string(::Display* display, int /*screen*/, int name) {
    return get_client_string(display, name);
}

const char* query_extensions_string(::Display* /*display*/, int /*screen*/) {
    return extensions;
}

Bool query_renderer_integer(::Display* display, int screen, int renderer, int attribute, unsigned* value) {
    return get_renderer_integer(find_screen(display, screen), renderer, attribute, value);
}

Bool query_current_renderer_integer(int attribute, unsigned* value) {
    return get_renderer_integer(current_screen(), 0, attribute, value);
}

const char* query_renderer_string(::Display* display, int screen, int renderer, int attribute) {
    return get_renderer_string(find_screen(display, screen), renderer, attribute);
}

const char* query_current_renderer_string(int attribute) {
    return get_renderer_string(current_screen(), 0, attribute);
}

} // namespace tepui::glx
