#pragma once
// A typical frame, for tests that repeat it or disturb it. It checks nothing until its end.

#include "egl/fixture.hpp"

#include <filesystem>

namespace tepui::test {

inline size_t open_descriptors() {
    const std::filesystem::directory_iterator descriptors("/proc/self/fd");
    return std::distance(begin(descriptors), end(descriptors));
}

// Leaves it in use. Each `number` gives other code.
inline GLuint textured_program(unsigned number = 0) {
    const GLuint program = glCreateProgram();
    const std::string fragment = "uniform sampler2D image; uniform mediump vec4 tint; void main() { "
                                 "gl_FragColor = texture2D(image, vec2(" +
                                 std::to_string(number) + ")) + tint; }";
    for (const auto& [stage, text] :
         {std::pair(GL_VERTEX_SHADER, "attribute vec4 position; void main() { gl_Position = position; }"),
          {GL_FRAGMENT_SHADER, fragment.c_str()}}) {
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &text, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

// Paints a few pixels at the origin green with that program, from objects that last only as long as the
// frame.
inline void draw_frame() {
    GLuint texture = 0;
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, quad_corners, GL_STREAM_DRAW);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glViewport(0, 0, 2, 2);
    clear_to(red);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDeleteSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    glDeleteTextures(1, &texture);
    glDeleteBuffers(1, &buffer);
}

} // namespace tepui::test
