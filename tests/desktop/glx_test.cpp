// What GLX's drawables do that piglit doesn't check.
#include <gtest/gtest.h>

#include <GL/glx.h>

#include <array>

namespace tepui::test {
namespace {

class Glx : public testing::Test {
protected:
    void TearDown() override {
        EXPECT_EQ(glGetError(), GL_NO_ERROR);
        glXMakeCurrent(display_, None, nullptr);
        glXDestroyContext(display_, context_);
        XCloseDisplay(display_);
    }

    // On a pbuffer of the first config.
    void use_profile(int profile) {
        const int wanted[] = {GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None},
                  size[] = {GLX_PBUFFER_WIDTH, 4, GLX_PBUFFER_HEIGHT, 4, None},
                  version[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_PROFILE_MASK_ARB, profile, None};
        int count = 0;
        const std::unique_ptr<GLXFBConfig, int (*)(void*)> configs(
            glXChooseFBConfig(display_, 0, wanted, &count), XFree);
        ASSERT_GT(count, 0);
        const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
            glXGetProcAddress(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
        context_ = create(display_, *configs, nullptr, True, version);
        ASSERT_TRUE(glXMakeCurrent(display_, glXCreatePbuffer(display_, *configs, size), context_));
        ASSERT_STREQ(reinterpret_cast<const char*>(glGetString(GL_VENDOR)), "Tepui");
    }

    static int stored_grey() {
        std::array<GLubyte, 4> pixel = {};
        glClearColor(0.2F, 0.2F, 0.2F, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
        return pixel[0];
    }

private:
    Display* display_ = XOpenDisplay(nullptr);
    GLXContext context_ = nullptr;
};

TEST_F(Glx, DesktopGlEncodesSrgbOnRequest) {
    use_profile(GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB);
    EXPECT_EQ(stored_grey(), 51);
    glEnable(GL_FRAMEBUFFER_SRGB);
    EXPECT_NEAR(stored_grey(), 124, 1);
}

TEST_F(Glx, EsStaysLinear) {
    use_profile(GLX_CONTEXT_ES_PROFILE_BIT_EXT);
    EXPECT_EQ(stored_grey(), 51);
}

} // namespace
} // namespace tepui::test
