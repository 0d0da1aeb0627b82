// Wayland windows. They are given no role, so the compositor never shows them and sends no frame callbacks.
#include "egl/fixture.hpp"

#include <wayland-client.h>
#include <wayland-egl.h>

#include <atomic>
#include <sys/socket.h>
#include <thread>

namespace tepui::test {
namespace {

class Wayland : public DisplayTest {
protected:
    void SetUp() override {
        server = wl_display_connect(nullptr);
        ASSERT_TRUE(server);
        static constexpr wl_registry_listener listener = {
            [](void* found, wl_registry* registry, uint32_t name, const char* interface, uint32_t) {
                if (std::string_view(interface) == "wl_compositor")
                    *static_cast<void**>(found) =
                        wl_registry_bind(registry, name, &wl_compositor_interface, 4);
            },
            [](void*, wl_registry*, uint32_t) {}};
        wl_registry* registry = wl_display_get_registry(server);
        wl_registry_add_listener(registry, &listener, &compositor);
        wl_display_roundtrip(server);
        wl_registry_destroy(registry);
        native = wl_compositor_create_surface(compositor);
        window = wl_egl_window_create(native, 32, 16);

        open(EGL_PLATFORM_WAYLAND_KHR, server);
        config = choose_config(display, {EGL_DEPTH_SIZE, 24});
        surface = eglCreatePlatformWindowSurface(display, config, window, nullptr);
        ASSERT_TRUE(use(surface));
    }

    void TearDown() override {
        close();
        if (window)
            wl_egl_window_destroy(window);
        wl_surface_destroy(native);
        wl_compositor_destroy(compositor);
        wl_display_roundtrip(server);
        EXPECT_NE(wl_display_get_error(server), EPROTO);
        wl_display_disconnect(server);
    }

    Extent attached_extent() const {
        Extent extent;
        wl_egl_window_get_attached_size(window, &extent.first, &extent.second);
        return extent;
    }

    wl_display* server = nullptr;
    wl_compositor* compositor = nullptr;
    wl_surface* native = nullptr;
    wl_egl_window* window = nullptr;
    EGLConfig config = nullptr;
    EGLSurface surface = EGL_NO_SURFACE;
};

TEST_F(Wayland, AHiddenWindowNeverWaitsAtIntervalZero) {
    ASSERT_TRUE(eglSwapBuffers(display, surface)); // leaves a frame callback that never comes
    eglSwapInterval(display, 0);
    const auto swap_with_damage = proc<PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC>("eglSwapBuffersWithDamageKHR");
    // A wait of a second in each would overrun the test's time limit.
    for (int frame = 0; frame < 600; ++frame) {
        clear_to(green);
        const EGLint damage[] = {frame - 4, 0, 8, INT32_MAX};
        ASSERT_TRUE(swap_with_damage(display, surface, damage, 1));
    }
}

TEST_F(Wayland, ASwapThatWaitsHoldsNoLockAndRunsNoHandlerOfTheProgram) {
    static constexpr wl_callback_listener listener = {
        [](void* ran, wl_callback*, uint32_t) { *static_cast<bool*>(ran) = true; }};
    bool handler_ran = false;
    wl_callback* callback = wl_display_sync(server);
    wl_callback_add_listener(callback, &listener, &handler_ran);
    ASSERT_TRUE(eglSwapBuffers(display, surface));

    // The surface is current, so it outlives its handle. The swap that was under way then ends well.
    std::atomic<int> swaps = 0;
    std::jthread destroyer([&] {
        swaps.wait(0);
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        EXPECT_TRUE(eglDestroySurface(display, surface));
    });
    while (eglSwapBuffers(display, surface)) {
        ++swaps;
        swaps.notify_one();
    }
    EXPECT_EQ(eglGetError(), EGL_BAD_SURFACE);
    EXPECT_FALSE(handler_ran);
    wl_callback_destroy(callback);
}

TEST_F(Wayland, AResizeFromAnotherThreadInMidFrameWaitsForTheNextFrame) {
    eglSwapInterval(display, 0);
    draw_sky(32, 16);
    std::thread(wl_egl_window_resize, window, 64, 48, 0, 0).join();
    EXPECT_EQ(extent_of(display, surface), Extent(32, 16));
    EXPECT_EQ(pixel(31, 15), green);
    ASSERT_TRUE(eglSwapBuffers(display, surface));
    EXPECT_EQ(attached_extent(), Extent(32, 16));

    EXPECT_EQ(extent_of(display, surface), Extent(64, 48));
    draw_sky(64, 48);
    EXPECT_EQ(pixel(63, 47), green);
    EXPECT_EQ(pixel(63, 0), blue);
    ASSERT_TRUE(eglSwapBuffers(display, surface));
    EXPECT_EQ(attached_extent(), Extent(64, 48));
}

TEST_F(Wayland, AWindowHasOneSurfaceAtATime) {
    EXPECT_EGL_ERROR(EGL_BAD_ALLOC, eglCreatePlatformWindowSurface(display, config, window, nullptr));
    ASSERT_TRUE(eglSwapBuffers(display, surface));
    ASSERT_TRUE(use(EGL_NO_SURFACE) && eglDestroySurface(display, surface));
    wl_egl_window_resize(window, 8, 8, 0, 0);
    surface = eglCreatePlatformWindowSurface(display, config, window, nullptr);
    EXPECT_TRUE(use(surface) && eglSwapBuffers(display, surface));
    EXPECT_EQ(attached_extent(), Extent(8, 8));
}

TEST_F(Wayland, DrawingToADestroyedWindowIsAnError) {
    clear_to(red);
    wl_egl_window_destroy(std::exchange(window, nullptr));
    for (int frame = 0; frame < 2; ++frame) {
        EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(display, surface));
        draw_sky(32, 16);
    }
}

TEST_F(Wayland, ACompositorThatEndsInMidFrameIsAnError) {
    ASSERT_TRUE(eglSwapBuffers(display, surface));
    clear_to(red);
    shutdown(wl_display_get_fd(server), SHUT_RDWR);
    for (int frame = 0; frame < 8 && eglSwapBuffers(display, surface); ++frame)
        clear_to(green);
    EXPECT_EQ(eglGetError(), EGL_BAD_NATIVE_WINDOW);
}

} // namespace
} // namespace tepui::test
