// gl_bench es|gl null|real draws|transfers|objects [CASE...] | [re]compile FILE... | start
#include "scene.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <vector>

namespace tepui::bench {
namespace {

EGLDisplay display() {
    static EGLDisplay opened = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    return opened;
}

void attach_shader(GLuint program, GLenum stage, const std::string& text) {
    if (text.empty())
        return;
    const GLuint shader = glCreateShader(stage);
    const char* source = text.c_str();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

} // namespace

void require(bool holds, const std::string& what) {
    if (!holds) {
        std::fprintf(stderr, "gl_bench: %s\n", what.c_str());
        std::_Exit(1);
    }
}

EGLContext new_context(bool is_es) {
    eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display(), EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(context, "EGL makes no context");
    return context;
}

GLuint replace_context(bool is_es) {
    if (EGLContext old = eglGetCurrentContext()) {
        eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display(), old);
    }
    eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, new_context(is_es));
    return bind_new_framebuffer(GL_RGBA8, target_size);
}

void require_triangle(bool device_draws) {
    std::array<GLubyte, 4> pixel = {};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    require(!device_draws || pixel[1] == 255, "the triangle wasn't drawn");
}

void run_first_pixel(bool device_draws) {
    use_new_program(
        {"#version 100\nattribute vec2 position; void main() { gl_Position = vec4(position, 0, 1); }",
         "#version 100\nvoid main() { gl_FragColor = vec4(0, 1, 0, 1); }"});
    bind_new_buffer(GL_ARRAY_BUFFER, sizeof triangle, triangle.data());
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    require_triangle(device_draws);
}

double cpu_nanoseconds() {
    timespec now = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

GLuint use_new_program(const ProgramText& text) {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, text.vertex);
    attach_shader(program, GL_FRAGMENT_SHADER, text.fragment);
    attach_shader(program, GL_COMPUTE_SHADER, text.compute);
    glBindAttribLocation(program, 0, "position");
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked == GL_FALSE) {
        char log[1000] = {};
        glGetProgramInfoLog(program, sizeof log, nullptr, log);
        require(false, std::string("a program failed to link: ") + log);
    }
    glUseProgram(program);
    return program;
}

} // namespace tepui::bench

int main(int argc, char** argv) {
    using namespace tepui::bench;
    const std::vector<std::string> words(argv, argv + argc);
    require(
        argc >= 4,
        "usage: gl_bench es|gl null|real draws|transfers|objects [CASE...] | [re]compile FILE... | start");
    const Bench bench = {words[1] == "es", words[2] == "real", std::span(words).subspan(4)};
    require(eglInitialize(display(), nullptr, nullptr), "EGL has no display");
    replace_context(bench.is_es);
    std::printf("renderer\t%s | %s\n", glGetString(GL_RENDERER), glGetString(GL_VERSION));
    if (words[3] == "draws")
        run_draw_cases(bench);
    else if (words[3] == "transfers")
        run_transfer_cases(bench);
    else if (words[3] == "objects")
        run_object_cases(bench);
    else if (words[3].ends_with("compile"))
        run_compiles(bench.names, words[3] == "recompile");
    else
        run_first_pixel(bench.device_draws);
    require(glGetError() == GL_NO_ERROR, "GL reported an error");
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("VmHWM:"))
            std::puts(line.c_str());
    }
    std::fflush(stdout);
    std::_Exit(0); // tearing down is no part of any case
}
