// gl_bench es|gl null|real draws [CASE...] | compile FILE... | start
#include "harness.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

namespace tepui::bench {
namespace {

void open_context(bool is_es) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    require(eglInitialize(display, nullptr, nullptr), "EGL has no display");
    eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "EGL makes no context");
    std::printf("renderer\t%s | %s\n", glGetString(GL_RENDERER), glGetString(GL_VERSION));

    GLuint framebuffer = 0;
    GLuint color = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &color);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, target_size, target_size);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glViewport(0, 0, target_size, target_size);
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

double cpu_nanoseconds() {
    timespec now = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

GLuint use_new_program(const ProgramText& text) {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, text.vertex);
    attach_shader(program, GL_FRAGMENT_SHADER, text.fragment);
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
    require(argc >= 4, "usage: gl_bench es|gl null|real draws [CASE...] | compile FILE... | start");
    open_context(words[1] == "es");
    const bool device_draws = words[2] == "real";
    const auto rest = std::span(words).subspan(4);
    if (words[3] == "draws")
        run_draw_cases(rest, device_draws);
    else if (words[3] == "compile")
        run_compiles(rest);
    else
        run_first_pixel(device_draws);
    require(glGetError() == GL_NO_ERROR, "GL reported an error");
    std::fflush(stdout);
    std::_Exit(0); // tearing down is no part of any case
}
