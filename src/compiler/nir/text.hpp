// The IR as text, which docs/ir.md describes.
#pragma once

#include "compiler/nir/stage.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace tepui::nir {

struct Function;

std::string print(const Shader& shader);
// Only the function's instructions, one a line.
std::string print(const Shader& shader, const Function& function);

// Reads exactly what is written, without optimising, and validates it. On failure returns null and sets
// `error` to "line:column: error: cause".
std::unique_ptr<Shader> parse(std::string_view text, std::string& error);

} // namespace tepui::nir
