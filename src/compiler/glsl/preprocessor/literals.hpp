// The values of numbers, whatever the host's locale.
#pragma once

#include "compiler/glsl/preprocessor/language.hpp"
#include "compiler/glsl/preprocessor/token.hpp"

#include <optional>

namespace tepui::glsl {

// Decimal, octal or hexadecimal, with an optional u. A value too large for 64 bits gives the largest.
std::optional<uint64_t> integer_value(std::string_view text);

// Makes a TokenKind::number with this text into a literal, or reports why it is none.
void convert_literal(Token& token, std::string_view text, const Language& language, Diagnostics& diagnostics);

} // namespace tepui::glsl
