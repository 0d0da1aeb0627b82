#pragma once
// One case of the benchmark: a fresh context that is ready to draw a small textured triangle, and a clock.
//
//     if (Scene s{bench, "name"})
//         s.time_draws(2000, [&](unsigned i) { change_something(i); });

#include "harness.hpp"

#include <EGL/egl.h>

#include <array>
#include <functional>
#include <vector>

namespace tepui::bench {

// A few pixels at the origin, so that a software device spends little on them.
inline constexpr std::array<float, 6> triangle = {-1, -1, -0.97F, -1, -1, -0.97F};

inline constexpr unsigned many = 2000; // small steps in a frame

ProgramText textured_program(const std::string& green);
GLuint bind_new_buffer(GLenum target, size_t size, const void* data, GLenum usage = GL_STATIC_DRAW);
GLuint bind_new_texture(GLenum format, int size, int levels = 1);
GLuint bind_new_framebuffer(GLenum format, int size);

inline void draw_triangle() {
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, nullptr);
}

// For what libGLESv2 lacks.
template <class... Arguments>
auto function(const char* name) {
    return reinterpret_cast<void (*)(Arguments...)>(eglGetProcAddress(name));
}

// The stack's own choice of API; or the compatibility profile, with shaders or without.
enum class Style { usual, desktop, legacy };

class Scene {
public:
    Scene(const Bench& bench, std::string name, Style style = Style::usual);
    explicit operator bool() const { return is_wanted_; }

    // Each prints the time of one step, over whole frames of `count` steps and to the end of their work.
    template <class Step>
    void time_calls(unsigned count, Step step) {
        time_frames(count, [&] {
            for (unsigned i = 0; i < count; ++i)
                step(i);
        });
    }

    template <class Change>
    void time_draws(unsigned count, Change change) {
        time_calls(count, [&](unsigned i) {
            change(i);
            draw_triangle();
        });
        require_triangle(bench_.device_draws);
    }

    // Two of each thing that a case switches between. The second of each is left bound.
    std::array<GLuint, 2> arrays = {}, textures = {}, programs = {};
    GLint tint = 0;
    GLuint framebuffer = 0;
    GLubyte* bytes = nullptr; // 16 MiB, which start with the triangle

private:
    void time_frames(unsigned count, const std::function<void()>& frame) const;

    const Bench& bench_;
    const std::string name_;
    const bool is_wanted_;
};

} // namespace tepui::bench
