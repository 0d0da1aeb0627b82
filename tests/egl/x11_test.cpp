// X11 windows, checked by what the server holds. Xvfb has no DRI3.
#include "egl/fixture.hpp"

#include <X11/Xlib-xcb.h>
#include <X11/Xutil.h>

#include <sys/socket.h>
#include <thread>

namespace tepui::test {
namespace {

// Xlib's error handler ends the process, so any X error that reached the program would fail the test.
class X11 : public DisplayTest, public testing::WithParamInterface<EGLenum> {
protected:
    void SetUp() override {
        server = XOpenDisplay(nullptr);
        ASSERT_TRUE(server);
        window = XCreateSimpleWindow(server, DefaultRootWindow(server), 0, 0, 32, 16, 0, 0, 0);
        XMapWindow(server, window);
        XSync(server, False);
        open(GetParam(), is_xlib() ? static_cast<void*>(server) : XGetXCBConnection(server));
    }

    void TearDown() override {
        close();
        XCloseDisplay(server);
    }

    static bool is_xlib() { return GetParam() == EGL_PLATFORM_X11_KHR; }

    EGLSurface new_surface(const std::vector<EGLint>& wanted = {}, const EGLAttrib* attributes = nullptr) {
        xcb_window_t short_id = window;
        return eglCreatePlatformWindowSurface(display, choose_config(display, wanted),
                                              is_xlib() ? static_cast<void*>(&window) : &short_id,
                                              attributes);
    }

    // Presenting is asynchronous, so this waits for the colour to arrive.
    bool shows(Drawable drawable, int x, int y, unsigned long rgb) const {
        for (int tries = 0; tries < 2000; ++tries) {
            XImage* image = XGetImage(server, drawable, x, y, 1, 1, 0xffffff, ZPixmap);
            const unsigned long seen = XGetPixel(image, 0, 0);
            XDestroyImage(image);
            if (seen == rgb)
                return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        return false;
    }

    void expect_sky_after_swap(EGLSurface surface, int width, int height) const {
        draw_sky(width, height);
        ASSERT_TRUE(eglSwapBuffers(display, surface));
        EXPECT_TRUE(shows(window, width - 1, 0, 0x00ff00));
        EXPECT_TRUE(shows(window, width - 1, height - 1, 0x0000ff));
    }

    Display* server = nullptr;
    Window window = 0;
};

TEST_P(X11, FramesArriveUprightAndFollowAResize) {
    EGLSurface surface = new_surface({EGL_DEPTH_SIZE, 24});
    ASSERT_TRUE(use(surface));
    expect_sky_after_swap(surface, 32, 16);
    XResizeWindow(server, window, 70, 50);
    XSync(server, False);
    EXPECT_EQ(extent_of(display, surface), Extent(70, 50));
    eglSwapInterval(display, 0);
    expect_sky_after_swap(surface, 70, 50);
}

TEST_P(X11, AWindowWithAlphaShowsItsFrames) {
    XVisualInfo visual;
    ASSERT_TRUE(XMatchVisualInfo(server, DefaultScreen(server), 32, TrueColor, &visual));
    const Window root = DefaultRootWindow(server);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(server, root, visual.visual, AllocNone)};
    window = XCreateWindow(server, root, 0, 0, 32, 16, 0, 32, InputOutput, visual.visual,
                           CWColormap | CWBorderPixel, &attributes);
    XMapWindow(server, window);
    XSync(server, False);
    EGLSurface surface = new_surface({EGL_ALPHA_SIZE, 8});
    ASSERT_TRUE(use(surface));
    expect_sky_after_swap(surface, 32, 16);
}

TEST_P(X11, AMultisampledSrgbWindowIsResolved) {
    const EGLAttrib srgb[] = {EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB, EGL_NONE};
    EGLSurface surface = new_surface({EGL_SAMPLES, 4}, srgb);
    ASSERT_TRUE(use(surface));
    expect_sky_after_swap(surface, 32, 16);
}

// So many pixels go in several bands.
TEST_P(X11, AWindowIsReadIntoABufferFromItsBottomRow) {
    constexpr int width = 2048, height = 1100;
    XResizeWindow(server, window, width, height);
    XSync(server, False);
    ASSERT_TRUE(use(new_surface()));
    draw_sky(width, height);
    std::vector<Rgba> expected(size_t{width} * (height - 1), blue);
    make_buffer(GL_PIXEL_PACK_BUFFER, expected);
    glReadPixels(0, 1, width, height - 1, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    std::fill(expected.end() - width * height / 2, expected.end(), green);
    EXPECT_TRUE(read_buffer<Rgba>(GL_PIXEL_PACK_BUFFER, expected.size()) == expected);
}

TEST_P(X11, APbufferCopiesToAPixmap) {
    EGLSurface pbuffer = new_pbuffer(display, choose_config(display, {}));
    ASSERT_TRUE(use(pbuffer));
    draw_sky(16, 16);
    const Pixmap pixmap = XCreatePixmap(server, window, 16, 16, 24);
    XSync(server, False);
    ASSERT_TRUE(eglCopyBuffers(display, pbuffer, pixmap));
    EXPECT_TRUE(shows(pixmap, 0, 0, 0x00ff00) && shows(pixmap, 15, 15, 0x0000ff));
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_PIXMAP, eglCopyBuffers(display, pbuffer, pixmap + 1000));
}

TEST_P(X11, ADestroyedWindowIsAnError) {
    EGLSurface surface = new_surface();
    ASSERT_TRUE(use(surface));
    XDestroyWindow(server, window);
    XSync(server, False);
    clear_to(red);
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(display, surface));
    ASSERT_TRUE(use(EGL_NO_SURFACE) && eglDestroySurface(display, surface));
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, new_surface());
}

// Xlib itself would end the program, so this has a connection of its own.
TEST_P(X11, AServerThatEndsInMidFrameIsAnError) {
    close();
    xcb_connection_t* connection = xcb_connect(nullptr, nullptr);
    open(EGL_PLATFORM_XCB_EXT, connection);
    EGLSurface surface = eglCreateWindowSurface(display, choose_config(display, {}), window, nullptr);
    ASSERT_TRUE(use(surface) && eglSwapBuffers(display, surface));
    clear_to(red);
    shutdown(xcb_get_file_descriptor(connection), SHUT_RD);
    for (int frame = 0; frame < 8 && eglSwapBuffers(display, surface); ++frame)
        clear_to(green);
    EXPECT_EQ(eglGetError(), EGL_BAD_NATIVE_WINDOW);
    close();
    xcb_disconnect(connection);
}

INSTANTIATE_TEST_SUITE_P(, X11, testing::Values(EGL_PLATFORM_X11_KHR, EGL_PLATFORM_XCB_EXT));

} // namespace
} // namespace tepui::test
