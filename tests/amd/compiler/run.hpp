// Runs one shader on the interpreter, or compiles it and runs it on the model's shader core.
#pragma once

#include "amd/compiler/compiler.hpp"
#include "oracle/back_end.hpp"

#include <ostream>

namespace tepui::amd::compiler::test {

using Words = std::vector<uint32_t>;

// One workgroup, or one wave of vertices or pixels. A pixel's x is its lane plus a half.
struct Job {
    Words constants{};
    Words uniform_buffer{};
    Words storage{};
    std::vector<nir::Constant> attributes{}; // the first attribute of each vertex
    uint64_t pixels = 0;
};

struct Outcome {
    Words storage;
    std::vector<nir::Constant> outputs; // the first varying of each vertex, or the colour of each pixel left
    uint64_t pixels = 0;                // that were not discarded

    bool operator==(const Outcome&) const = default;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// These throw if they fail, or if the model faults.
Outcome interpret(const nir::Shader& shader, const Job& job);
Binary compile_checked(const nir::Shader& shader, Options options = {});
Outcome execute(const nir::Shader& shader, const Binary& binary, const Job& job);
using oracle::from_glsl;

// Both wave sizes, with whole register files and with starved ones.
std::vector<Options> variants(uint32_t seed);
// Fails the test unless each variant does as the interpreter does.
void expect_agreement(const nir::Shader& shader, const Job& job, uint32_t seed = 0);

} // namespace tepui::amd::compiler::test
