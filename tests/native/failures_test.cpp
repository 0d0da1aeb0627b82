// Each of these is run with one fault injected, which spoils at most one attempt, and that one cleanly.
#include "egl/fixture.hpp"

namespace tepui::test {
namespace {

struct Outcome {
    bool has_drawn = false;
    bool is_out_of_memory = false;
    bool is_lost = false;
};

// From nothing to a pixel, by way of each heap.
Outcome attempt() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (!eglInitialize(display, nullptr, nullptr))
        return {.is_out_of_memory = eglGetError() == EGL_NOT_INITIALIZED};
    const EGLint robust[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                             EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, robust);
    EGLSurface surface =
        context ? new_pbuffer(display, choose_config(display, {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT})) : nullptr;
    Outcome outcome;
    if (surface && eglMakeCurrent(display, surface, surface, context)) {
        make_buffer(GL_COPY_READ_BUFFER, std::vector<std::byte>(3 << 20));
        clear_to(blue);
        glFinish();
        clear_to(green);
        outcome.has_drawn = pixel() == green;
        outcome.is_lost =
            proc<PFNGLGETGRAPHICSRESETSTATUSKHRPROC>("glGetGraphicsResetStatusKHR")() != GL_NO_ERROR;
        outcome.is_out_of_memory = glGetError() == GL_OUT_OF_MEMORY;
    } else {
        outcome.is_out_of_memory = eglGetError() == EGL_BAD_ALLOC;
    }
    eglReleaseThread();
    eglDestroySurface(display, surface);
    eglDestroyContext(display, context);
    return outcome;
}

void expect_a_new_context_to_work() {
    const Outcome outcome = attempt();
    EXPECT_TRUE(outcome.has_drawn);
    EXPECT_FALSE(outcome.is_lost || outcome.is_out_of_memory);
}

TEST(Injected, Reset) {
    EXPECT_TRUE(attempt().is_lost);
    expect_a_new_context_to_work();
}

// The driver may also get over it, by trying again.
TEST(Injected, FailedAllocation) {
    const Outcome outcome = attempt();
    EXPECT_TRUE(outcome.has_drawn || outcome.is_out_of_memory);
    EXPECT_FALSE(outcome.is_lost);
    expect_a_new_context_to_work();
}

} // namespace
} // namespace tepui::test
