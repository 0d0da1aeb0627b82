// The preprocessor: source text in, the parser's tokens out. No text is written in between.
#pragma once

#include "compiler/glsl/options.hpp"
#include "compiler/glsl/preprocessor/diagnostics.hpp"
#include "compiler/glsl/preprocessor/language.hpp"
#include "compiler/glsl/preprocessor/names.hpp"
#include "compiler/glsl/preprocessor/token.hpp"

#include <optional>
#include <vector>

namespace tepui::glsl {

inline constexpr uint32_t max_source_bytes = 16 << 20;
inline constexpr uint32_t max_tokens = 4 << 20;
// Of tokens that macros copy in one shader, whether or not they reach the parser.
inline constexpr uint32_t max_expanded_tokens = 8 << 20;
// Of macro calls in the arguments of macro calls, and of parentheses and unary operators in #if.
inline constexpr uint32_t max_preprocessor_nesting = 128;
inline constexpr uint32_t max_token_length = 1024;

struct ExtensionChange {
    uint32_t token; // The index of the first token after the #extension directive.
    ExtensionSet enabled;
};

struct TokenStream {
    // Keywords are told apart and literals converted. The last is TokenKind::end, also after an error.
    std::vector<Token> tokens;
    NameTable names;
    // Its extensions are those in force at the first token; later directives are in extension_changes.
    Language language;
    std::vector<ExtensionChange> extension_changes;
    // The index of the first token after #pragma STDGL invariant(all).
    std::optional<uint32_t> invariant_all;
};

// Stops at the first error, which may be a reserved word or a malformed literal. Spellings point into
// `source`.
TokenStream preprocess(const std::string& source, nir::Stage stage, const Options& options,
                       Diagnostics& diagnostics);

} // namespace tepui::glsl
