// What the benchmark's cases share. They use only calls that OpenGL ES 3.0 and OpenGL 4.6 both have, and
// print "name<tab>value" lines for bin/bench.
#pragma once

#include <GLES3/gl3.h>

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
};

// Compiles, links and uses a program, whose attribute `position` is number 0.
GLuint use_new_program(const ProgramText& text);

// The draw and transfer cases, or only those named. `device_draws` is false on the do-nothing device.
void run_draw_cases(std::span<const std::string> names, bool device_draws);
// Draws one triangle and reads it back.
void run_first_pixel(bool device_draws);
// Takes .shader_test files from text to a first draw.
void run_compiles(std::span<const std::string> files);

} // namespace tepui::bench
