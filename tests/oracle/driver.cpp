// One surfaceless context with two buffers, and a dispatch for each program.
#include "driver.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <array>
#include <stdexcept>

namespace tepui::oracle {
namespace {

GLsizeiptr bytes_of(const Words& words) {
    return GLsizeiptr(words.size() * sizeof(uint32_t));
}

} // namespace

Driver::Driver()
    : display_(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr)) {
    eglInitialize(display_, nullptr, nullptr);
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context_ || !eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_))
        throw std::runtime_error("there is no OpenGL ES 3.1 context");
    if (!renderer().starts_with("Tepui"))
        throw std::runtime_error("the renderer is " + renderer() + ", not Tepui");
    std::array<GLuint, 2> buffers{};
    glGenBuffers(buffers.size(), buffers.data());
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[0]);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffers[1]);
}

Driver::~Driver() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
    eglTerminate(display_);
}

std::string Driver::renderer() {
    return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

Words Driver::run(const Program& program) {
    const char* source = program.source.c_str();
    const GLuint name = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    std::array<char, 1024> log{};
    glGetProgramInfoLog(name, log.size(), nullptr, log.data());

    glUseProgram(name);
    glBufferData(GL_UNIFORM_BUFFER, bytes_of(program.uniforms), program.uniforms.data(), GL_STREAM_DRAW);
    glBufferData(GL_SHADER_STORAGE_BUFFER, bytes_of(program.storage), program.storage.data(), GL_STREAM_READ);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    Words result;
    if (const void* mapped =
            glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, bytes_of(program.storage), GL_MAP_READ_BIT)) {
        result.assign(static_cast<const uint32_t*>(mapped),
                      static_cast<const uint32_t*>(mapped) + program.storage.size());
        glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
    }
    glUseProgram(0);
    glDeleteProgram(name);
    if (const GLenum error = glGetError(); error != GL_NO_ERROR)
        throw std::runtime_error("GL error " + std::to_string(error) + "; the program's log: " + log.data());
    return result;
}

} // namespace tepui::oracle
