// A program that loads libEGL by hand, and unloads it while a thread that used GL still runs.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <latch>
#include <thread>

namespace {

TEST(Unloading, AThreadEndsAfterTerminateAndDlcloseAndEglLoadsAgain) {
    for (int round = 0; round < 2; ++round) {
        void* library = dlopen("libEGL.so.1", RTLD_NOW);
        ASSERT_TRUE(library);
        const auto find = reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(library, "eglGetProcAddress"));
#define EGL(name) reinterpret_cast<decltype(&(name))>(find(#name))
        EGLDisplay display = EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        ASSERT_TRUE(EGL(eglInitialize)(display, nullptr, nullptr));
        ASSERT_STREQ(EGL(eglQueryString)(display, EGL_VENDOR), "Tepui");

        std::latch used(1);
        std::latch unloaded(1);
        const std::jthread thread([&] {
            const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
            EGLContext context =
                EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
            EXPECT_TRUE(EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
            EXPECT_TRUE(EGL(eglWaitClient)());
            EGL(eglReleaseThread)();
            used.count_down();
            unloaded.wait();
        });
        used.wait();
        EXPECT_TRUE(EGL(eglTerminate)(display));
        EXPECT_EQ(dlclose(library), 0);
        unloaded.count_down();
    }
}

} // namespace
