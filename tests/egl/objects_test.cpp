// Displays, configs, contexts, pbuffers, images and debug messages.
#include "egl/fixture.hpp"

namespace tepui::test {
namespace {

using Egl = SurfacelessTest;

TEST_F(Egl, EveryConfigDrawsAndHasTheBitsThatItClaims) {
    EGLConfig configs[200];
    EGLint count = 0;
    ASSERT_TRUE(eglGetConfigs(display, configs, 200, &count));
    ASSERT_GE(count, 12);
    for (int i = 0; i < count; ++i) {
        SCOPED_TRACE(i);
        ASSERT_TRUE(use(new_pbuffer(display, configs[i])));
        for (const auto& [egl_name, gl_name] : {std::pair{EGL_GREEN_SIZE, GL_GREEN_BITS},
                                                {EGL_ALPHA_SIZE, GL_ALPHA_BITS},
                                                {EGL_DEPTH_SIZE, GL_DEPTH_BITS},
                                                {EGL_STENCIL_SIZE, GL_STENCIL_BITS},
                                                {EGL_SAMPLES, GL_SAMPLES}}) {
            EGLint claimed = -1;
            eglGetConfigAttrib(display, configs[i], egl_name, &claimed);
            EXPECT_EQ(get_integer(gl_name), claimed) << gl_name;
        }
        clear_to(green);
        EXPECT_EQ(pixel(), green);
    }
}

TEST_F(Egl, TheSmallestConfigThatFitsComesFirst) {
    EGLConfig chosen = choose_config(display, {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_DEPTH_SIZE, 1});
    for (const auto& [name, wanted] :
         {std::pair{EGL_ALPHA_SIZE, 0}, {EGL_DEPTH_SIZE, 16}, {EGL_SAMPLES, 0}}) {
        EGLint value = -1;
        eglGetConfigAttrib(display, chosen, name, &value);
        EXPECT_EQ(value, wanted) << name;
    }
    EXPECT_EQ(choose_config(display, {EGL_SURFACE_TYPE, EGL_WINDOW_BIT}), nullptr);
}

TEST_F(Egl, BadCallsGiveTheirErrorsAndChangeNothing) {
    const auto context_with = [&](EGLint name, EGLint value) {
        const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, name, value, EGL_NONE};
        return eglCreateContext(display, config, context, attributes);
    };
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, context_with(EGL_CONTEXT_MINOR_VERSION, 9));
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, context_with(EGL_CONTEXT_OPENGL_PROFILE_MASK, 1));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH,
                     context_with(EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET));
    EXPECT_EGL_ERROR(EGL_BAD_CONFIG, new_pbuffer(display, context));
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, new_pbuffer(display, config, {EGL_WIDTH, -1}));
    EXPECT_EGL_ERROR(EGL_BAD_ALLOC, new_pbuffer(display, config, {EGL_WIDTH, INT32_MAX}));
    EXPECT_EGL_ERROR(EGL_BAD_SURFACE, use(context));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, eglMakeCurrent(display, pbuffer, EGL_NO_SURFACE, context));
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, eglQuerySurface(display, pbuffer, EGL_WIDTH, nullptr));
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglCreateWindowSurface(display, config, 1, nullptr));
    EXPECT_EQ(eglGetCurrentSurface(EGL_DRAW), pbuffer);
    clear_to(red);
    EXPECT_EQ(pixel(), red);
}

TEST_F(Egl, CurrentObjectsOutliveTheirHandlesAndTheirDisplay) {
    clear_to(green);
    ASSERT_TRUE(eglDestroySurface(display, pbuffer));
    EXPECT_EGL_ERROR(EGL_BAD_SURFACE, eglDestroySurface(display, pbuffer));
    ASSERT_TRUE(eglTerminate(display));
    EXPECT_EQ(pixel(), green);
    EXPECT_EGL_ERROR(EGL_NOT_INITIALIZED, new_context(display));
    ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
    EXPECT_EGL_ERROR(EGL_BAD_CONTEXT, eglDestroyContext(display, context));
    EXPECT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT));
}

TEST_F(Egl, AContextWithoutASurfaceOrWithAnEmptyOneWorks) {
    ASSERT_TRUE(use(EGL_NO_SURFACE));
    EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_UNDEFINED});
    ASSERT_TRUE(use(new_pbuffer(display, config, {EGL_WIDTH, 0})));
    EXPECT_GL_ERROR(GL_NO_ERROR, draw_sky(2, 2));
}

TEST_F(Egl, AnSrgbSurfaceEncodes) {
    ASSERT_TRUE(use(new_pbuffer(display, config, {EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB})));
    clear_to({55, 0, 255, 255});
    EXPECT_EQ(pixel(), (Rgba{128, 0, 255, 255}));
}

TEST_F(Egl, EachDeviceMakesADisplay) {
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    ASSERT_TRUE(proc<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(16, devices, &count));
    ASSERT_GT(count, 0);
    for (int i = 0; i < count; ++i) {
        EXPECT_STREQ(proc<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT")(devices[i], EGL_VENDOR),
                     "Tepui");
        EGLDisplay other = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
        ASSERT_TRUE(eglInitialize(other, nullptr, nullptr));
        EGLAttrib device = 0;
        proc<PFNEGLQUERYDISPLAYATTRIBEXTPROC>("eglQueryDisplayAttribEXT")(other, EGL_DEVICE_EXT, &device);
        EXPECT_EQ(device, reinterpret_cast<EGLAttrib>(devices[i]));
        EXPECT_EGL_ERROR(EGL_BAD_CONTEXT, eglDestroyContext(other, context));
        eglTerminate(other);
    }
}

GLuint bind_new_texture() {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

Rgba sample_bound_texture() {
    use_fragment_shader("precision mediump float; varying vec2 uv; uniform sampler2D image;"
                        "void main() { gl_FragColor = texture2D(image, uv); }");
    draw_quad();
    return pixel();
}

TEST_F(Egl, AnImageSharesTexelsWithAnUnrelatedContextAndOutlivesItsSource) {
    GLuint source = bind_new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &red);
    const auto export_source = [&] {
        return eglCreateImage(display, context, EGL_GL_TEXTURE_2D, const_cast<void*>(at_offset(source)),
                              nullptr);
    };
    EGLImage image = export_source();
    ASSERT_NE(image, EGL_NO_IMAGE);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    eglDestroyContext(display, std::exchange(context, new_context(display)));

    ASSERT_TRUE(use(pbuffer));
    source = bind_new_texture();
    const auto import = proc<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>("glEGLImageTargetTexture2DOES");
    EXPECT_GL_ERROR(GL_NO_ERROR, import(GL_TEXTURE_2D, image));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, export_source());
    EXPECT_TRUE(eglDestroyImage(display, image));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, import(GL_TEXTURE_2D, image));
    EXPECT_EQ(sample_bound_texture(), green);
}

TEST_F(Egl, APbufferIsATextureUntilItIsReleased) {
    EGLSurface source = new_pbuffer(
        display, config, {EGL_TEXTURE_FORMAT, EGL_TEXTURE_RGBA, EGL_TEXTURE_TARGET, EGL_TEXTURE_2D});
    ASSERT_TRUE(use(source));
    clear_to(blue);
    ASSERT_TRUE(use(pbuffer));
    bind_new_texture();
    ASSERT_TRUE(eglBindTexImage(display, source, EGL_BACK_BUFFER));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, eglBindTexImage(display, source, EGL_BACK_BUFFER));
    EXPECT_EQ(sample_bound_texture(), blue);
    ASSERT_TRUE(eglReleaseTexImage(display, source, EGL_BACK_BUFFER));
    EXPECT_EQ(sample_bound_texture(), black);
}

TEST_F(Egl, TheDebugCallbackGetsTheCommandAndTheLabels) {
    static std::string heard;
    const auto callback = [](EGLenum, const char* command, EGLint, EGLLabelKHR thread, EGLLabelKHR object,
                             const char*) {
        eglGetConfigs(eglGetCurrentDisplay(), nullptr, 0, std::array<EGLint, 1>().data()); // no lock is held
        heard = std::string(command) + static_cast<char*>(thread) + static_cast<char*>(object);
    };
    const auto control = proc<PFNEGLDEBUGMESSAGECONTROLKHRPROC>("eglDebugMessageControlKHR");
    const auto label = proc<PFNEGLLABELOBJECTKHRPROC>("eglLabelObjectKHR");
    static char thread_label[] = " thread";
    static char surface_label[] = " surface";
    ASSERT_EQ(label(nullptr, EGL_OBJECT_THREAD_KHR, nullptr, thread_label), EGL_SUCCESS);
    ASSERT_EQ(label(display, EGL_OBJECT_SURFACE_KHR, pbuffer, surface_label), EGL_SUCCESS);
    ASSERT_EQ(control(callback, nullptr), EGL_SUCCESS);
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, eglSurfaceAttrib(display, pbuffer, EGL_WIDTH, 1));
    control(nullptr, nullptr);
    EXPECT_EQ(heard, "eglSurfaceAttrib thread surface");
}

TEST_F(Egl, AChoiceThatNamesNoApiFindsConfigs) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE};
    EGLint count = 0;
    EXPECT_TRUE(eglChooseConfig(display, wanted, nullptr, 0, &count));
    EXPECT_GT(count, 0);
}

} // namespace
} // namespace tepui::test
