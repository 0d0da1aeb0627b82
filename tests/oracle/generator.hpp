// Seeded GLSL ES 3.10 compute programs whose result is fully defined.
//
// A program reads uniform block 0, and reads and writes storage buffer 0 through two blocks that alias. Each
// invocation keeps to its own part of the buffer. Every statement is one line, or a run of lines whose braces
// balance; removing any outside main() leaves a program that is well defined or does not compile.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::oracle {

using Words = std::vector<uint32_t>;

struct Program {
    std::string source;
    Words uniforms;
    Words storage; // Its first contents.
};

// For one work group.
Program generate(uint32_t seed);

} // namespace tepui::oracle
