#include "desktop/fixture.hpp"

#include <EGL/eglext.h>

#include <algorithm>

namespace tepui::test {

void DesktopTest::SetUp() {
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    ASSERT_TRUE(eglInitialize(display_, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
    // clang-format off
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8,
                             EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
    // clang-format on
    const EGLint extent[] = {EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE};
    EGLint count = 0;
    eglChooseConfig(display_, wanted, &config_, 1, &count);
    surface_ = eglCreatePbufferSurface(display_, config_, extent);
    use_profile(EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
}

void DesktopTest::use_profile(EGLint profile) {
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                             3,
                             EGL_CONTEXT_MINOR_VERSION,
                             3,
                             EGL_CONTEXT_OPENGL_PROFILE_MASK,
                             profile,
                             EGL_NONE};
    EGLContext context = eglCreateContext(display_, config_, EGL_NO_CONTEXT, wanted);
    ASSERT_TRUE(eglMakeCurrent(display_, surface_, surface_, context));
    eglDestroyContext(display_, context);
    ASSERT_TRUE(std::string(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("Tepui"));
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

void DesktopTest::TearDown() {
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroySurface(display_, surface_);
}

void PixelUnitsTest::SetUp() {
    DesktopTest::SetUp();
    use_window_coordinates();
}

uint32_t pixel(int x, int y) {
    uint32_t value = 0;
    glReadPixels(x, y, 1, 1, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, &value);
    return value & white;
}

int count_pixels(uint32_t color) {
    std::vector<uint32_t> all(size_t{DesktopTest::size} * DesktopTest::size);
    glReadPixels(0, 0, DesktopTest::size, DesktopTest::size, GL_BGRA, GL_UNSIGNED_BYTE, all.data());
    return static_cast<int>(std::ranges::count(all, color, [](uint32_t value) { return value & white; }));
}

void use_window_coordinates() {
    glMatrixMode(GL_PROJECTION);
    glOrtho(0, DesktopTest::size, 0, DesktopTest::size, -1, 1);
    glMatrixMode(GL_MODELVIEW);
}

Picture picture_of(const Step& draw) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    draw();
    Picture bytes(size_t{4} * DesktopTest::size * DesktopTest::size);
    glReadPixels(0, 0, DesktopTest::size, DesktopTest::size, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    return bytes;
}

void switch_on(GLenum capability, bool on) {
    (on ? glEnable : glDisable)(capability);
}

GLuint assemble_program(const std::vector<std::pair<GLenum, std::string>>& shaders) {
    const GLuint program = glCreateProgram();
    for (const auto& [stage, text] : shaders) {
        const GLuint shader = glCreateShader(stage);
        const char* source = text.c_str();
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    return program;
}

void link_and_use(GLuint program) {
    glLinkProgram(program);
    char log[512] = {};
    glGetProgramInfoLog(program, sizeof log, nullptr, log);
    glUseProgram(program);
    ASSERT_EQ(glGetError(), GLenum{GL_NO_ERROR}) << log;
}

} // namespace tepui::test
