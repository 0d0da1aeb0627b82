// Checks the IR's rules: structure, visibility, shapes, types and slots.
#pragma once

#include "compiler/nir/stage.hpp"

#include <string>

namespace tepui::nir {

// The first broken rule, or an empty string.
std::string validate(const Shader& shader);

} // namespace tepui::nir
