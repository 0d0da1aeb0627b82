// One display serves all the tests.
#include "gl/fixture.hpp"

#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tepui::test {

namespace {

EGLConfig pbuffer_config() {
    // clang-format off
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
                             EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
    // clang-format on
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(GlTest::display(), wanted, &config, 1, &count);
    return config;
}

std::string get_string(GLenum name) {
    const GLubyte* text = glGetString(name);
    return text ? reinterpret_cast<const char*>(text) : "";
}

} // namespace

bool Rgba::operator==(const Rgba& other) const {
    return std::max({abs(r - other.r), abs(g - other.g), abs(b - other.b), abs(a - other.a)}) <= 1;
}

void PrintTo(const Rgba& color, std::ostream* out) {
    *out << "rgba(" << +color.r << ", " << +color.g << ", " << +color.b << ", " << +color.a << ")";
}

EGLDisplay GlTest::display() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    eglInitialize(display, nullptr, nullptr);
    return display;
}

EGLContext GlTest::create_context(EGLContext share_with, std::vector<EGLint> attributes) {
    attributes.insert(attributes.end(), {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE});
    return contexts_.emplace_back(
        eglCreateContext(display(), pbuffer_config(), share_with, attributes.data()));
}

void GlTest::make_current(EGLContext wanted) const {
    ASSERT_TRUE(eglMakeCurrent(display(), surface, surface, wanted));
}

void GlTest::SetUp() {
    const EGLint extent[] = {EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE};
    surface = eglCreatePbufferSurface(display(), pbuffer_config(), extent);
    context = create_context(EGL_NO_CONTEXT);
    make_current(context);
    ASSERT_TRUE(get_string(GL_RENDERER).starts_with("Tepui"))
        << "the renderer is " << get_string(GL_RENDERER);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

void GlTest::TearDown() {
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    for (EGLContext made : contexts_)
        eglDestroyContext(display(), made);
    eglDestroySurface(display(), surface);
}

int version() {
    const std::string number = get_string(GL_VERSION).substr(std::strlen("OpenGL ES "));
    return (number[0] - '0') * 10 + (number[2] - '0');
}

bool has_extension(const std::string& name) {
    return (" " + get_string(GL_EXTENSIONS) + " ").find(" " + name + " ") != std::string::npos;
}

GLint get_integer(GLenum pname) {
    GLint value = -1;
    glGetIntegerv(pname, &value);
    return value;
}

GLuint assemble_program(const std::vector<ShaderText>& shaders) {
    const GLuint program = glCreateProgram();
    for (const ShaderText& text : shaders) {
        const GLuint shader = glCreateShader(text.stage);
        const char* source = text.source.c_str();
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        GLint compiled = GL_FALSE;
        std::array<char, 1024> log = {};
        glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
        glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
        EXPECT_TRUE(compiled) << log.data() << text.source;
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glBindAttribLocation(program, 0, "position");
    return program;
}

GLuint link_and_use(GLuint program) {
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    std::array<char, 1024> log = {};
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    EXPECT_TRUE(linked) << log.data();
    glUseProgram(program);
    return program;
}

GLuint use_program(const std::string& vertex, const std::string& fragment) {
    return link_and_use(assemble_program({{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}));
}

GLuint use_compute_program(const std::string& source) {
    return link_and_use(assemble_program({{GL_COMPUTE_SHADER, source}}));
}

GLuint use_fragment_shader(const std::string& fragment) {
    const std::string head = fragment.starts_with("#version 3") ? fragment.substr(0, fragment.find('\n')) +
                                                                      "\nin vec4 position; out vec2 uv;"
                                                                : "attribute vec4 position; varying vec2 uv;";
    return use_program(
        head + "void main() { gl_Position = position; gl_PointSize = 1.0; uv = position.xy * 0.5 + 0.5; }",
        fragment);
}

GLuint use_color_program() {
    const GLuint program =
        use_fragment_shader("uniform mediump vec4 color; void main() { gl_FragColor = color; }");
    set_color(green);
    return program;
}

void set_color(Rgba color) {
    const auto unit = [](float channel) { return channel / 255; };
    glUniform4f(glGetUniformLocation(get_integer(GL_CURRENT_PROGRAM), "color"), unit(color.r), unit(color.g),
                unit(color.b), unit(color.a));
}

void draw_quad(float z) {
    const float corners[] = {-1, -1, z, 1, -1, z, -1, 1, z, 1, 1, z};
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, corners);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisableVertexAttribArray(0);
}

Rgba pixel(int x, int y) {
    Rgba color = {1, 2, 3, 4};
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
    return color;
}

int count_pixels(Rgba color) {
    std::vector<Rgba> pixels(size_t{GlTest::size} * GlTest::size);
    glReadPixels(0, 0, GlTest::size, GlTest::size, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return static_cast<int>(std::ranges::count(pixels, color));
}

} // namespace tepui::test
