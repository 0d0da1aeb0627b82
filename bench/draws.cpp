// The CPU cost of one change of state and one indexed draw, and of uploads and read-back.
#include "harness.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

namespace tepui::bench {
namespace {

constexpr size_t transfer_bytes = size_t{target_size} * target_size * 4;
constexpr size_t buffer_upload_bytes = 65536;
constexpr GLintptr block_stride = 256;
// A few pixels at the origin, so that a software device spends little on them.
constexpr std::array<float, 6> triangle = {-1, -1, -0.97F, -1, -1, -0.97F};
constexpr std::array<GLushort, 3> triangle_indices = {0, 1, 2};

ProgramText textured_program(const std::string& green) {
    return {
        "#version 100\nattribute vec2 position; varying vec2 uv;"
        "void main() { uv = position; gl_Position = vec4(position, 0, 1); }",
        "#version 100\nprecision mediump float; varying vec2 uv; uniform sampler2D image; uniform vec4 tint;"
        "void main() { gl_FragColor = texture2D(image, uv) * tint + vec4(0, " +
            green + ", 0, 1); }"};
}

ProgramText block_program() {
    return {"#version 300 es\nin vec2 position; void main() { gl_Position = vec4(position, 0, 1); }",
            "#version 300 es\nprecision mediump float; uniform Block { vec4 tint; }; out vec4 color;"
            "void main() { color = tint + vec4(0, 1, 0, 1); }"};
}

GLuint bind_new_buffer(GLenum target, size_t size, const void* data) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(size), data, GL_STATIC_DRAW);
    return buffer;
}

// Two of each thing that a case switches between. The second of each is left bound.
struct Scene {
    Scene() {
        glGenVertexArrays(2, arrays.data());
        glGenTextures(2, textures.data());
        for (size_t i = 0; i < 2; ++i) {
            glBindVertexArray(arrays[i]);
            bind_new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof triangle_indices, triangle_indices.data());
            bind_new_buffer(GL_ARRAY_BUFFER, sizeof triangle, triangle.data());
            glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
            glEnableVertexAttribArray(0);
            glBindTexture(GL_TEXTURE_2D, textures[i]);
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, target_size, target_size, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                         bytes.data());
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
            programs[i] = use_new_program(textured_program(i == 0 ? "2.0" : "1.0"));
        }
        tint = glGetUniformLocation(programs[1], "tint");
        std::copy_n(reinterpret_cast<const GLubyte*>(triangle.data()), sizeof triangle, bytes.data());
    }

    std::vector<GLubyte> bytes = std::vector<GLubyte>(transfer_bytes);
    std::array<GLuint, 2> arrays = {};
    std::array<GLuint, 2> textures = {};
    std::array<GLuint, 2> programs = {};
    GLint tint = 0;
    GLuint block = 0;
};

void draw_triangle() {
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, nullptr);
}

void require_triangle(bool device_draws) {
    std::array<GLubyte, 4> pixel = {};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    require(!device_draws || pixel[1] == 255, "the triangle wasn't drawn");
}

struct Case {
    const char* name;
    unsigned draws_per_frame;
    void (*change)(Scene& scene, unsigned draw);
    void (*prepare)(Scene& scene) = [](Scene&) {};
};

constexpr Case cases[] = {
    {"none", 2000, [](Scene&, unsigned) {}},
    {"uniform", 2000, [](Scene& s, unsigned i) { glUniform4f(s.tint, static_cast<float>(i), 0, 0, 0); }},
    {"texture", 2000, [](Scene& s, unsigned i) { glBindTexture(GL_TEXTURE_2D, s.textures[i % 2]); }},
    {"block range", 2000,
     [](Scene& s, unsigned i) {
         glBindBufferRange(GL_UNIFORM_BUFFER, 0, s.block, (1 + i % 16) * block_stride, 16);
     },
     [](Scene& s) {
         use_new_program(block_program());
         s.block = bind_new_buffer(GL_UNIFORM_BUFFER, 17 * block_stride, s.bytes.data());
     }},
    {"vertex array", 2000, [](Scene& s, unsigned i) { glBindVertexArray(s.arrays[i % 2]); }},
    {"blend", 2000,
     [](Scene&, unsigned i) { glBlendFunc(GL_ONE, i % 2 == 0 ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA); },
     [](Scene&) { glEnable(GL_BLEND); }},
    {"program", 2000, [](Scene& s, unsigned i) { glUseProgram(s.programs[i % 2]); }},
    {"orphan a buffer", 2000,
     [](Scene&, unsigned) {
         glBufferData(GL_ARRAY_BUFFER, sizeof triangle, triangle.data(), GL_STREAM_DRAW);
     }},
    {"upload 64 KiB of buffer", 20,
     [](Scene& s, unsigned) { glBufferSubData(GL_ARRAY_BUFFER, 0, buffer_upload_bytes, s.bytes.data()); },
     [](Scene& s) { glBufferData(GL_ARRAY_BUFFER, transfer_bytes, s.bytes.data(), GL_DYNAMIC_DRAW); }},
    {"upload 256 KiB of texture", 20,
     [](Scene& s, unsigned) {
         glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, target_size, target_size, GL_RGBA, GL_UNSIGNED_BYTE,
                         s.bytes.data());
     }},
    {"read back 256 KiB", 20,
     [](Scene& s, unsigned) {
         glReadPixels(0, 0, target_size, target_size, GL_RGBA, GL_UNSIGNED_BYTE, s.bytes.data());
     }},
};

// Nanoseconds a draw, over whole frames and to the end of their work.
double time_round(const Case& test, Scene& scene) {
    constexpr double round_nanoseconds = 40e6;
    constexpr unsigned frames_between_waits = 4; // as a swapchain bounds the work in flight
    const double start = cpu_nanoseconds();
    double draws = 0;
    while (cpu_nanoseconds() - start < round_nanoseconds) {
        for (unsigned frame = 0; frame < frames_between_waits; ++frame) {
            glClear(GL_COLOR_BUFFER_BIT);
            for (unsigned i = 0; i < test.draws_per_frame; ++i) {
                test.change(scene, i);
                draw_triangle();
            }
            glFlush();
        }
        glFinish();
        draws += frames_between_waits * test.draws_per_frame;
    }
    return (cpu_nanoseconds() - start) / draws;
}

} // namespace

void run_draw_cases(std::span<const std::string> names, bool device_draws) {
    for (const Case& test : cases) {
        if (!names.empty() && std::ranges::count(names, test.name) == 0)
            continue;
        glDisable(GL_BLEND);
        Scene scene;
        test.prepare(scene);
        double best = time_round(test, scene);
        for (int round = 0; round < (device_draws ? 2 : 5); ++round)
            best = std::min(best, time_round(test, scene));
        require_triangle(device_draws);
        std::printf("%s\t%.1f\n", test.name, best);
    }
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

} // namespace tepui::bench
