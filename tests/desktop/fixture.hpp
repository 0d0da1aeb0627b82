// The base of the desktop GL tests. They go through libEGL and libOpenGL, and fail if another vendor answers.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace tepui::test {

// As 0xRRGGBB.
inline constexpr uint32_t black = 0, red = 0xff0000, green = 0x00ff00, blue = 0x0000ff, white = 0xffffff;

// Each test gets a compatibility context on a cleared pbuffer, and must leave no GL error behind.
class DesktopTest : public testing::Test {
public:
    static constexpr int size = 16; // of the pbuffer

protected:
    void SetUp() override;
    void TearDown() override;
    // Replaces the context.
    void use_profile(EGLint profile);

private:
    EGLDisplay display_ = EGL_NO_DISPLAY;
    EGLConfig config_ = nullptr;
    EGLSurface surface_ = EGL_NO_SURFACE;
};

// Likewise, and one unit is a pixel.
class PixelUnitsTest : public DesktopTest {
protected:
    void SetUp() override;
};

using Picture = std::vector<uint8_t>;
using Step = std::function<void()>;

// Clears first.
Picture picture_of(const Step& draw);
void switch_on(GLenum capability, bool on);
uint32_t pixel(int x = 0, int y = 0);
int count_pixels(uint32_t color);
// Makes one unit a pixel.
void use_window_coordinates();
// It isn't linked yet.
GLuint assemble_program(const std::vector<std::pair<GLenum, std::string>>& shaders);
void link_and_use(GLuint program);

} // namespace tepui::test
