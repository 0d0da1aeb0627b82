#include "scene.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace tepui::bench {

ProgramText textured_program(const std::string& green) {
    return {
        "#version 100\nattribute vec2 position; varying vec2 uv; void main() { uv = position; gl_Position = "
        "vec4(position, 0, 1); }",
        "#version 100\nprecision mediump float; varying vec2 uv; uniform sampler2D image; uniform vec4 tint;"
        "void main() { gl_FragColor = texture2D(image, uv) * tint + vec4(0, " +
            green + ", 0, 1); }"};
}

GLuint bind_new_buffer(GLenum target, size_t size, const void* data, GLenum usage) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(size), data, usage);
    return buffer;
}

GLuint bind_new_texture(GLenum format, int size, int levels) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, levels, format, size, size);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    return texture;
}

GLuint bind_new_framebuffer(GLenum format, int size) {
    GLuint framebuffer = 0, image = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &image);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, image);
    glRenderbufferStorage(GL_RENDERBUFFER, format, size, size);
    glFramebufferRenderbuffer(
        GL_FRAMEBUFFER, format == GL_DEPTH24_STENCIL8 ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
        GL_RENDERBUFFER, image);
    glViewport(0, 0, size, size);
    return framebuffer;
}

Scene::Scene(const Bench& bench, std::string name, Style style)
    : bench_(bench), name_(std::move(name)),
      is_wanted_(bench.names.empty() || std::ranges::any_of(bench.names, [&](const std::string& start) {
                     return name_.starts_with(start);
                 })) {
    if (!is_wanted_)
        return;
    static std::vector<GLubyte> memory(16 << 20, 64);
    bytes = memory.data();
    std::memcpy(bytes, triangle.data(), sizeof triangle);
    framebuffer = replace_context(bench.is_es && style == Style::usual);
    if (style == Style::legacy)
        return;
    glGenVertexArrays(2, arrays.data());
    for (size_t i = 0; i < 2; ++i) {
        glBindVertexArray(arrays[i]);
        bind_new_buffer(GL_ELEMENT_ARRAY_BUFFER, 6, std::array<GLushort, 3>{0, 1, 2}.data());
        bind_new_buffer(GL_ARRAY_BUFFER, sizeof triangle, triangle.data());
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
        glEnableVertexAttribArray(0);
        textures[i] = bind_new_texture(GL_RGBA8, target_size);
        programs[i] = use_new_program(textured_program(i == 0 ? "2.0" : "1.0"));
    }
    tint = glGetUniformLocation(programs[1], "tint");
}

// The best round counts, so the first one warms up.
void Scene::time_frames(unsigned count, const std::function<void()>& frame) const {
    constexpr double round_nanoseconds = 12e6;
    constexpr unsigned frames_between_waits = 4; // as a swapchain bounds the work in flight
    double best = 1e18;
    for (int round = 0; round < 5; ++round) {
        const double start = cpu_nanoseconds();
        double steps = 0;
        for (; cpu_nanoseconds() - start < round_nanoseconds; steps += frames_between_waits * count) {
            for (unsigned i = 0; i < frames_between_waits; ++i) {
                glClear(GL_COLOR_BUFFER_BIT);
                frame();
                glFlush();
            }
            glFinish();
        }
        best = std::min(best, (cpu_nanoseconds() - start) / steps);
    }
    require(glGetError() == GL_NO_ERROR, "GL reported an error in " + name_);
    std::printf("%s\t%.1f\n", name_.c_str(), best);
    std::fflush(stdout);
}

} // namespace tepui::bench
