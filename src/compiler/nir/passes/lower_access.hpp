// The parts of lower_access, which share one replay. Each takes an instruction whose sources are the
// builder's, emits what replaces it, and returns the result, if there is one.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::nir {

// Calls visit(first, count) for each run of neighbouring components in a write mask.
template <class Visit>
void for_each_run(unsigned mask, const Visit& visit) {
    while (mask) {
        const unsigned first = std::countr_zero(mask);
        const unsigned count = std::countr_one(mask >> first);
        visit(first, count);
        mask &= ~0U << (first + count);
    }
}

// lower_io.cpp: inputs, outputs and system values.
void describe_io_slots(Shader& shader);
Value lower_io(Builder& b, const Instr& access, int32_t clip_enables); // as in PassOptions

// lower_memory.cpp: uniforms, buffers, atomic counters and shared memory.
void place_shared_variables(Shader& shader);
Value lower_memory(Builder& b, const Instr& access);

// lower_orientation.cpp: from memory coordinates to the window's. `transform` is as in PassOptions.
Value orient_system_value(Builder& b, SystemValue which, Value value, int32_t transform);
Value orient_derivative(Builder& b, Value ddy, int32_t transform);

} // namespace tepui::nir
