// Macro definitions and their expansion.
//
// Tokens that wait to be rescanned lie on a stack, the next on top. A macro is switched off from when its
// body is pushed until the TokenKind::macro_end beneath the body is popped.
#pragma once

#include "compiler/glsl/preprocessor/names.hpp"

#include <span>
#include <vector>

namespace tepui::glsl {

// The text that follows a macro's name, from which a call takes its arguments.
class TokenSource {
public:
    virtual void read_token(Token& token) = 0;

protected:
    ~TokenSource() = default;
};

class Macros {
public:
    Macros(TokenSource& source, NameTable& names, Diagnostics& diagnostics);

    bool is_defined(Name name) const {
        return uint32_t(name) < by_name_.size() && by_name_[uint32_t(name)] != 0;
    }
    bool is_predefined(Name name) const { return is_defined(name) && macro(name).predefined; }

    void predefine(std::string_view name, uint32_t value);
    // From the tokens of a #define directive, the macro's name first and the line's end last.
    void define(std::span<const Token> line);
    void undefine(Name name);

    // Appends what the use of a macro in the source becomes.
    void expand_use(Token name, std::vector<Token>& out);
    // Appends a directive's tokens, expanded; `defined` is an operator there.
    void expand_directive(std::span<const Token> tokens, std::vector<Token>& out);

private:
    struct Range {
        uint32_t begin = 0;
        uint32_t end = 0;
    };
    struct Macro {
        Range parameters; // In definitions_, as is the body.
        Range body;
        bool function_like = false;
        bool predefined = false;
        bool expanding = false;
    };

    const Macro& macro(Name name) const { return macros_[by_name_[uint32_t(name)]]; }
    void bind(Name name, const Macro& macro);
    size_t read_parameters(std::span<const Token> line);
    bool same_tokens(Range a, Range b) const;

    Token take();
    void push(std::span<const Token> tokens);
    void expand_alone(std::span<const Token> tokens, std::vector<Token>& out);
    void expand_token(Token token, std::vector<Token>& out);
    Token evaluate_defined(const Token& keyword);
    bool read_arguments(const Token& name, uint32_t expected);
    void substitute(const Macro& macro, Location use, size_t first_argument, std::vector<Token>& out);
    void paste(Token& left, const Token& right);
    bool charge(size_t tokens, Location use);
    Token number(uint32_t value, Location at);

    TokenSource& source_;
    NameTable& names_;
    Diagnostics& diagnostics_;

    std::vector<uint32_t> by_name_; // Indices in macros_; 0 is no macro.
    std::vector<Macro> macros_;     // Never shrinks, as a directive may undefine a macro in mid-call.
    std::vector<Token> definitions_;
    std::vector<uint32_t> parameter_numbers_; // By name, from 1, while a #define is read.

    std::vector<Token> pending_;
    // Stacks that the calls in progress share.
    std::vector<Token> argument_tokens_;
    std::vector<Range> arguments_;
    size_t copied_tokens_ = 0;
    uint32_t depth_ = 0;
    bool in_directive_ = false;
};

} // namespace tepui::glsl
