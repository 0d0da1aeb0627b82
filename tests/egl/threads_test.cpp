// Contexts on several threads: ownership, sharing and syncs.
#include "egl/fixture.hpp"

#include <thread>

namespace tepui::test {
namespace {

using EglThreads = SurfacelessTest;

TEST_F(EglThreads, AContextOrSurfaceBelongsToOneThreadAtATime) {
    clear_to(red);
    std::thread([&] {
        EXPECT_EGL_ERROR(EGL_BAD_ACCESS, use(EGL_NO_SURFACE));
        EXPECT_EGL_ERROR(EGL_BAD_ACCESS, eglMakeCurrent(display, pbuffer, pbuffer, new_context(display)));
    }).join();
    eglReleaseThread();
    std::thread([&] {
        ASSERT_TRUE(use(pbuffer));
        EXPECT_EQ(pixel(), red);
        eglReleaseThread();
    }).join();
}

TEST_F(EglThreads, ASyncOrdersWorkBetweenSharedContexts) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    EGLContext loader = eglCreateContext(display, config, context, attributes);
    GLuint texture = 0;
    EGLSync sync = EGL_NO_SYNC;
    std::thread([&] {
        ASSERT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, loader));
        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &green);
        sync = eglCreateSync(display, EGL_SYNC_FENCE, nullptr);
        eglReleaseThread();
        EXPECT_EGL_ERROR(EGL_BAD_MATCH, eglCreateSync(display, EGL_SYNC_FENCE, nullptr));
    }).join();
    eglDestroyContext(display, loader);

    ASSERT_TRUE(eglWaitSync(display, sync, 0));
    glBindTexture(GL_TEXTURE_2D, texture);
    use_fragment_shader("uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0)); }");
    draw_quad();
    EXPECT_EQ(pixel(), green);

    EXPECT_EQ(proc<PFNEGLCLIENTWAITSYNCKHRPROC>("eglClientWaitSyncKHR")(display, sync, 0, EGL_FOREVER),
              EGL_CONDITION_SATISFIED);
    EGLAttrib status = 0;
    EXPECT_TRUE(eglGetSyncAttrib(display, sync, EGL_SYNC_STATUS, &status));
    EXPECT_EQ(status, EGL_SIGNALED);
    EXPECT_TRUE(eglDestroySync(display, sync));
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, eglWaitSync(display, sync, 0));
}

TEST_F(EglThreads, SharedContextsComeDrawAndGoAtOnce) {
    const auto work = [&](Rgba color) {
        const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
        for (int round = 0; round < 4; ++round) {
            EGLContext own = eglCreateContext(display, config, context, attributes);
            EGLSurface surface = new_pbuffer(display, config);
            ASSERT_TRUE(eglMakeCurrent(display, surface, surface, own));
            eglDestroyContext(display, own);
            eglDestroySurface(display, surface);
            const GLuint program = use_color_program();
            set_color(color);
            draw_quad();
            glDeleteProgram(program);
            EXPECT_EQ(pixel(), color);
        }
        eglReleaseThread();
    };
    std::vector<std::jthread> threads;
    for (const Rgba color : {red, green, blue, white})
        threads.emplace_back(work, color);
}

} // namespace
} // namespace tepui::test
