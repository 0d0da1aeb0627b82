// The base of the GL tests. They go through libEGL and libGLESv2 like any program, on whichever driver
// Tepui picks, and fail if another vendor answers.
#pragma once

#include <EGL/egl.h>
#include <GLES3/gl32.h>

#include <GLES2/gl2ext.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// Runs the statement and expects it to raise that error.
#define EXPECT_GL_ERROR(code, ...)                                                                           \
    do {                                                                                                     \
        __VA_ARGS__;                                                                                         \
        EXPECT_EQ(glGetError(), GLenum{code}) << #__VA_ARGS__;                                               \
    } while (false)

// For what a driver may lack: SKIP_UNLESS(version() >= 31).
#define SKIP_UNLESS(condition)                                                                               \
    if (!(condition))                                                                                        \
    GTEST_SKIP() << "needs " #condition

namespace tepui::test {

struct Rgba {
    uint8_t r = 0, g = 0, b = 0, a = 0;
    // Allows for rounding: each channel may differ by one.
    bool operator==(const Rgba& other) const;
};
void PrintTo(const Rgba& color,
             std::ostream* out); // NOLINT(readability-identifier-naming): GoogleTest's name

inline constexpr Rgba transparent = {0, 0, 0, 0};
inline constexpr Rgba black = {0, 0, 0, 255};
inline constexpr Rgba red = {255, 0, 0, 255};
inline constexpr Rgba green = {0, 255, 0, 255};
inline constexpr Rgba blue = {0, 0, 255, 255};
inline constexpr Rgba white = {255, 255, 255, 255};

// The corners of the viewport, as a triangle strip of vec2.
inline const std::vector<float> quad_corners = {-1, -1, 1, -1, -1, 1, 1, 1};

struct ShaderText {
    GLenum stage;
    std::string source;
};

// Each test gets a new context, current on a cleared RGBA8 pbuffer with depth and stencil, and must leave
// no GL error behind. Objects needn't be deleted.
class GlTest : public testing::Test {
public:
    static constexpr int size = 16; // of the pbuffer

    static EGLDisplay display();
    // Lives until the test ends.
    EGLContext create_context(EGLContext share_with, std::vector<EGLint> attributes = {});
    void make_current(EGLContext context) const;

    EGLContext context = EGL_NO_CONTEXT;
    EGLSurface surface = EGL_NO_SURFACE;

protected:
    void SetUp() override;
    void TearDown() override;

private:
    std::vector<EGLContext> contexts_;
};

int version(); // such as 31
bool has_extension(const std::string& name);
GLint get_integer(GLenum pname);

template <class Function>
Function proc(const char* name) {
    return reinterpret_cast<Function>(eglGetProcAddress(name));
}

// Compiles and attaches, and binds the attribute `position` to location 0, but doesn't link.
GLuint assemble_program(const std::vector<ShaderText>& shaders);
// Links and uses the program; a failure fails the test, with the log.
GLuint link_and_use(GLuint program);
GLuint use_program(const std::string& vertex, const std::string& fragment);
GLuint use_compute_program(const std::string& source);
// With a vertex shader of the same GLSL version that gives it `vec2 uv`, from 0 to 1 over draw_quad().
GLuint use_fragment_shader(const std::string& fragment);
// Draws `position`, as points of one pixel too, in the colour of set_color(); green at first.
GLuint use_color_program();
void set_color(Rgba color);

// Covers the viewport at clip-space depth `z`, from a client array at location 0 of the default vertex array.
void draw_quad(float z = 0);
// Of the read framebuffer.
Rgba pixel(int x = 0, int y = 0);
int count_pixels(Rgba color); // among the first `size` by `size`

// Leaves the buffer bound.
template <class T>
GLuint make_buffer(GLenum target, const std::vector<T>& data, GLenum usage = GL_STATIC_DRAW) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(data.size() * sizeof(T)), data.data(), usage);
    return buffer;
}

template <class T>
std::vector<T> read_buffer(GLenum target, size_t count) {
    std::vector<T> data(count);
    if (const void* mapped = glMapBufferRange(target, 0, count * sizeof(T), GL_MAP_READ_BIT)) {
        std::memcpy(data.data(), mapped, count * sizeof(T));
        glUnmapBuffer(target);
    }
    return data;
}

// A buffer offset, as the pointer that GL wants.
inline const void* at_offset(uintptr_t offset) {
    return reinterpret_cast<const void*>(offset); // NOLINT(performance-no-int-to-ptr)
}

} // namespace tepui::test
