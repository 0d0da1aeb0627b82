// swaps x11|gbm: the CPU cost of a cleared frame and its swap, in a window or on a GBM surface.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <fcntl.h>
#include <gbm.h>
#include <xcb/xcb.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace {

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "swaps: %s\n", what);
        std::_Exit(1);
    }
}

EGLConfig opaque_config(EGLDisplay display, EGLint visual) {
    const EGLint wanted[] = {EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    std::array<EGLConfig, 256> configs = {};
    EGLint count = 0;
    require(eglInitialize(display, nullptr, nullptr) &&
                eglChooseConfig(display, wanted, configs.data(), configs.size(), &count),
            "EGL has no display");
    const auto found = std::find_if(configs.begin(), configs.begin() + count, [&](EGLConfig config) {
        EGLint own = 0;
        return eglGetConfigAttrib(display, config, EGL_NATIVE_VISUAL_ID, &own) && own == visual;
    });
    require(found != configs.begin() + count, "no config suits the window");
    return *found;
}

// `shown` is what the program must do after each swap.
template <class Shown>
void time_swaps(EGLDisplay display, EGLConfig config, void* window, int size, Shown shown) {
    eglBindAPI(EGL_OPENGL_API);
    EGLSurface surface = eglCreatePlatformWindowSurface(display, config, window, nullptr);
    require(
        eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr)),
        "EGL can't draw to the window");
    eglSwapInterval(display, 0);
    constexpr int frames = 100;
    double best = 1e18;
    for (int round = 0; round < 5; ++round) {
        const std::clock_t start = std::clock();
        for (int frame = 0; frame < frames; ++frame) {
            glClear(GL_COLOR_BUFFER_BIT);
            require(eglSwapBuffers(display, surface), "a swap failed");
            shown();
        }
        best = std::min(best, 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / frames);
    }
    std::printf("renderer\t%s | %s\nswap, %d square\t%.0f\n", glGetString(GL_RENDERER),
                glGetString(GL_VERSION), size, best);
}

void swap_window(int size) {
    static xcb_connection_t* const connection = xcb_connect(nullptr, nullptr);
    require(xcb_connection_has_error(connection) == 0, "there is no X server");
    const xcb_screen_t& screen = *xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    xcb_window_t window = xcb_generate_id(connection);
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window, screen.root, 0, 0, size, size, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, screen.root_visual, 0, nullptr);
    xcb_map_window(connection, window);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_XCB_EXT, connection, nullptr);
    time_swaps(display, opaque_config(display, static_cast<EGLint>(screen.root_visual)), &window, size,
               [] {});
}

void swap_gbm_surface(int size) {
    static gbm_device* const device = gbm_create_device(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC));
    gbm_surface* surface =
        device ? gbm_surface_create(device, size, size, GBM_FORMAT_XRGB8888, GBM_BO_USE_RENDERING) : nullptr;
    require(surface, "GBM has no surface");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_GBM_KHR, device, nullptr);
    time_swaps(display, opaque_config(display, GBM_FORMAT_XRGB8888), surface, size,
               [&] { gbm_surface_release_buffer(surface, gbm_surface_lock_front_buffer(surface)); });
}

} // namespace

int main(int argc, char** argv) {
    require(argc == 2, "usage: swaps x11|gbm");
    for (const int size : {16, 512})
        (std::string_view(argv[1]) == "gbm" ? swap_gbm_surface : swap_window)(size);
    std::fflush(stdout);
    std::_Exit(0);
}
