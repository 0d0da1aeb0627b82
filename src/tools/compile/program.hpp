// From a file to the linked, lowered IR of its stages.
#pragma once

#include "compiler/nir/shader.hpp"

#include <string>

namespace tepui::tools {

// In pipeline order.
using Stages = std::vector<std::unique_ptr<nir::Shader>>;

// Appends warnings to `messages`, and throws FileError for an error.
Stages build_program(const std::string& path, std::string& messages);

} // namespace tepui::tools
