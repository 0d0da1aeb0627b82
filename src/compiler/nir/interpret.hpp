// The reference interpreter. It runs IR at any stage of lowering, so results can be compared across passes.
// Undefined values and loads out of bounds give 0; stores out of bounds are dropped; derivatives are 0.
#pragma once

#include "compiler/nir/instr.hpp"

#include <string>
#include <vector>

namespace tepui::nir {

// All that a shader can see and change. Variables are found by Variable::slot; a buffer without a slot by
// its binding. Unlowered uniforms and buffers are read with the variable's layout().
struct Machine {
    using Slots = std::array<Constant, max_io_slots>;

    std::vector<Slots> inputs{1}; // one for each vertex of a geometry shader's primitive
    Slots outputs{};
    std::vector<Slots> emitted;                               // the outputs at each emit_vertex
    std::array<Constant, system_value_count> system_values{}; // compute's are set by the interpreter
    std::vector<uint32_t> uniforms;
    std::vector<std::vector<uint32_t>> uniform_buffers;
    std::vector<std::vector<uint32_t>> storage_buffers;
    std::array<uint32_t, 3> workgroups{1, 1, 1};
    bool discarded = false;
    uint64_t steps_left = 10'000'000;
};

// Runs one invocation, or a compute shader's whole dispatch. A texture gives a fixed, smooth function of its
// slot and sources. Returns why it could not finish (too many steps, an image operation), or an empty string.
std::string interpret(const Shader& shader, Machine& machine);

} // namespace tepui::nir
