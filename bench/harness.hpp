// What the benchmark's cases share. They use only calls that OpenGL ES 3.1 and OpenGL 4.6 both have, and
// print "name<tab>value" lines for bin/bench.
#pragma once

#include <GLES3/gl31.h>

#include <EGL/egl.h>
#include <span>
#include <string>

namespace tepui::bench {

inline constexpr int target_size = 256;

// Ends the process with a message unless `holds`.
void require(bool holds, const std::string& what);

// CPU time of all the process's threads.
double cpu_nanoseconds();

struct ProgramText {
    std::string vertex;
    std::string fragment;
    std::string compute;
};

// Compiles, links and uses a program, whose attribute `position` is number 0.
GLuint use_new_program(const ProgramText& text);

EGLContext new_context(bool is_es);
// Makes a new context current in place of the old one, and returns the framebuffer that it draws to.
GLuint replace_context(bool is_es);
void require_triangle(bool device_draws);

struct Bench {
    bool is_es;
    bool device_draws;                  // false on the do-nothing device
    std::span<const std::string> names; // how the wanted cases' names start; none for all
};

void run_draw_cases(const Bench& bench);
void run_legacy_cases(const Bench& bench);
void run_transfer_cases(const Bench& bench);
void run_object_cases(const Bench& bench);
// Draws one triangle and reads it back.
void run_first_pixel(bool device_draws);
// Takes .shader_test files from text to a first draw.
void run_compiles(std::span<const std::string> files, bool is_second_time);

} // namespace tepui::bench
