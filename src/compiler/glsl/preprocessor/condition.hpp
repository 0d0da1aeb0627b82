// The integer expressions of #if, #elif and #line.
#pragma once

#include "compiler/glsl/preprocessor/language.hpp"
#include "compiler/glsl/preprocessor/names.hpp"

#include <span>

namespace tepui::glsl {

class ConditionReader {
public:
    // The tokens have had their macros expanded, and close with a newline.
    ConditionReader(std::span<const Token> tokens, const Language& language, const NameTable& names,
                    Diagnostics& diagnostics)
        : next_(tokens.data()), language_(language), names_(names), diagnostics_(diagnostics) {}

    int64_t read_expression() { return read_binary(1); }
    const Token& next() const { return *next_; }

private:
    int64_t read_binary(int min_precedence);
    int64_t read_unary();
    int64_t read_operand(const Token& token);
    int64_t apply(const Token& operation, int64_t left, int64_t right);

    const Token* next_;
    const Language& language_;
    const NameTable& names_;
    Diagnostics& diagnostics_;
    uint32_t depth_ = 0;
    bool evaluated_ = true; // False in the operand that && or || does not need.
};

} // namespace tepui::glsl
