// The directives that choose the language: #version and #extension.
#pragma once

#include "compiler/glsl/preprocessor/macros.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"

namespace tepui::glsl {

// The tokens of a directive after its name, its newline last.
using DirectiveLine = std::span<const Token>;

// `line` is empty for a shader without #version.
Language read_version(DirectiveLine line, nir::Stage stage, const Options& options, const NameTable& names,
                      Diagnostics& diagnostics);

void read_extension(DirectiveLine line, Language& language, const Options& options, const NameTable& names,
                    Diagnostics& diagnostics);

void predefine_macros(Macros& macros, const Language& language, const Options& options);

} // namespace tepui::glsl
