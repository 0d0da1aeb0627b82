// The values that depend on constants and uniforms alone: the same for a whole draw, so that a driver may
// compute them once, ahead of it.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

class UniformExpressions {
public:
    explicit UniformExpressions(const Function& function);

    bool is_uniform(Value value) const { return uniform_[value.id()]; }
    // The largest ones, in order: each has arithmetic in it and feeds something that is not uniform.
    std::vector<Id> roots() const;

private:
    const Function& function_;
    std::vector<bool> uniform_;
};

} // namespace tepui::nir
