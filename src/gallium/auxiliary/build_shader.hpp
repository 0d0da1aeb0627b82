// For the shaders that drivers write themselves, which are lowered from the start.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::aux {

// Gives `shader` the main function that `body` writes through a builder.
template <class Body>
void build_shader(nir::Shader& shader, Body body) {
    shader.entry = shader.add_function("main");
    nir::Builder b(shader);
    body(b);
    b.finish(shader.main());
    nir::gather_info(shader);
}

inline nir::Value load_constant(nir::Builder& b, size_t offset, unsigned components = 1) {
    return b.memory(nir::Op::load_uniform, components, {.base = static_cast<uint32_t>(offset)});
}

} // namespace tepui::aux
