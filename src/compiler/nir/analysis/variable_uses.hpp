// How a shader's code uses each variable.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

struct VariableUse {
    bool read = false;
    bool written = false;
    bool indirect = false; // an array or a matrix in it is indexed at run time, or out of bounds
    bool copied = false;
    bool escapes = false; // through a call, a cast or pointer arithmetic: anything may happen to it
    // For a scalar or vector: the one constant that every write gives it.
    std::optional<Constant> constant;

    bool used() const { return read || written; }
};

// By variable id, for the entry function.
std::vector<VariableUse> find_variable_uses(const Shader& shader);

constexpr bool is_oriented(SystemValue value) {
    return value == SystemValue::frag_coord || value == SystemValue::point_coord ||
           value == SystemValue::sample_position;
}

// Whether the code reads such a system value or a y derivative, which a flipped window changes.
bool depends_on_orientation(const Shader& shader);

} // namespace tepui::nir
