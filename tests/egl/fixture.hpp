// What the EGL tests share, on top of the GL tests' helpers.
#pragma once

#include "gl/fixture.hpp"

#include <EGL/eglext.h>

// Expects the call to fail with that error.
#define EXPECT_EGL_ERROR(code, ...)                                                                          \
    do {                                                                                                     \
        EXPECT_FALSE(__VA_ARGS__);                                                                           \
        EXPECT_EQ(eglGetError(), code) << #__VA_ARGS__;                                                      \
    } while (false)

namespace tepui::test {

// The first config with eight bits of each colour and these attributes; null if there is none.
inline EGLConfig choose_config(EGLDisplay display, std::vector<EGLint> attributes) {
    attributes.insert(attributes.begin(), {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8});
    attributes.push_back(EGL_NONE);
    EGLConfig config = nullptr;
    EGLint count = 0;
    EXPECT_TRUE(eglChooseConfig(display, attributes.data(), &config, 1, &count));
    return config;
}

inline EGLContext new_context(EGLDisplay display, EGLConfig config = EGL_NO_CONFIG_KHR) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    return eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
}

inline EGLSurface new_pbuffer(EGLDisplay display, EGLConfig config, std::vector<EGLint> attributes = {}) {
    attributes.insert(attributes.begin(), {EGL_WIDTH, GlTest::size, EGL_HEIGHT, GlTest::size});
    attributes.push_back(EGL_NONE);
    return eglCreatePbufferSurface(display, config, attributes.data());
}

inline void clear_to(Rgba color) {
    const auto unit = [](uint8_t channel) { return static_cast<float>(channel) / 255; };
    glClearColor(unit(color.r), unit(color.g), unit(color.b), unit(color.a));
    glClear(GL_COLOR_BUFFER_BIT);
}

// Clears to blue, and draws green over the upper half.
inline void draw_sky(int width, int height) {
    clear_to(blue);
    use_color_program();
    glViewport(0, height / 2, width, height / 2);
    draw_quad();
}

using Extent = std::pair<EGLint, EGLint>;

inline Extent extent_of(EGLDisplay display, EGLSurface surface) {
    Extent extent;
    eglQuerySurface(display, surface, EGL_WIDTH, &extent.first);
    eglQuerySurface(display, surface, EGL_HEIGHT, &extent.second);
    return extent;
}

// A display of the test's own, which is terminated afterwards.
class DisplayTest : public testing::Test {
protected:
    void open(EGLenum platform, void* native) {
        display = eglGetPlatformDisplay(platform, native, nullptr);
        ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
        ASSERT_STREQ(eglQueryString(display, EGL_VENDOR), "Tepui");
        context = new_context(display);
    }
    void close() {
        eglReleaseThread();
        eglTerminate(display);
    }
    bool use(EGLSurface surface) const { return eglMakeCurrent(display, surface, surface, context); }

    EGLDisplay display = EGL_NO_DISPLAY;
    EGLContext context = EGL_NO_CONTEXT;
};

class SurfacelessTest : public DisplayTest {
protected:
    void SetUp() override {
        open(EGL_PLATFORM_SURFACELESS_MESA, nullptr);
        config = choose_config(display, {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_ALPHA_SIZE, 8});
        pbuffer = new_pbuffer(display, config);
        ASSERT_TRUE(use(pbuffer));
    }
    void TearDown() override { close(); }

    EGLConfig config = nullptr;
    EGLSurface pbuffer = EGL_NO_SURFACE;
};

} // namespace tepui::test
