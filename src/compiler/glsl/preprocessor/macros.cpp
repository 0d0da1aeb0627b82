// Macro expansion as in C++, without # and variable arguments.
#include "compiler/glsl/preprocessor/macros.hpp"

#include "compiler/glsl/preprocessor/keywords.hpp"
#include "compiler/glsl/preprocessor/lexer.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"
#include "util/text.hpp"

#include <utility>

namespace tepui::glsl {

Macros::Macros(TokenSource& source, NameTable& names, Diagnostics& diagnostics)
    : source_(source), names_(names), diagnostics_(diagnostics), macros_(1) {
    macros_.reserve(64);
    definitions_.reserve(256);
    by_name_.resize(size_t{2} * max_keywords);
    bind(known_name("__LINE__"), {.predefined = true});
    bind(known_name("__FILE__"), {.predefined = true});
}

void Macros::bind(Name name, const Macro& macro) {
    if (uint32_t(name) >= by_name_.size())
        by_name_.resize(size_t{2} * names_.size());
    by_name_[uint32_t(name)] = uint32_t(macros_.size());
    macros_.push_back(macro);
}

void Macros::predefine(std::string_view name, uint32_t value) {
    const auto begin = uint32_t(definitions_.size());
    definitions_.push_back(number(value, 0));
    bind(names_.intern(name), {.body = {begin, begin + 1}, .predefined = true});
}

void Macros::undefine(Name name) {
    if (is_defined(name))
        by_name_[uint32_t(name)] = 0;
}

Token Macros::number(uint32_t value, Location at) {
    const Name text =
        value <= 1 ? names_.intern(value ? "1" : "0") : names_.intern_copy(std::to_string(value));
    return {.kind = TokenKind::number, .value = uint32_t(text), .location = at};
}

// Appends the parameters to definitions_ and returns where in the line the body starts.
size_t Macros::read_parameters(std::span<const Token> line) {
    parameter_numbers_.resize(names_.size());
    if (line[2].kind == TokenKind::right_paren)
        return 3;
    for (size_t at = 2;; at += 2) {
        const Token& name = line[at];
        if (name.kind != TokenKind::identifier || parameter_numbers_[name.value] != 0) {
            diagnostics_.error(name.location,
                               fmt::format("expected a new parameter name, not {}", describe(name, names_)));
            return at;
        }
        parameter_numbers_[name.value] = uint32_t(at / 2);
        definitions_.push_back({.kind = TokenKind::identifier, .value = name.value});
        if (line[at + 1].kind == TokenKind::right_paren)
            return at + 2;
        if (line[at + 1].kind != TokenKind::comma) {
            diagnostics_.error(line[at + 1].location, "expected ',' or ')' after a macro parameter");
            return at;
        }
    }
}

bool Macros::same_tokens(Range a, Range b) const {
    const Token* tokens = definitions_.data();
    return std::equal(tokens + a.begin, tokens + a.end, tokens + b.begin, tokens + b.end,
                      [](const Token& x, const Token& y) {
                          return x.kind == y.kind && x.value == y.value && x.space_before == y.space_before;
                      });
}

void Macros::define(std::span<const Token> line) {
    const Token& name = line[0];
    Macro made = {.function_like = line[1].kind == TokenKind::left_paren && !line[1].space_before};
    made.parameters.begin = uint32_t(definitions_.size());
    const size_t body_start = made.function_like ? read_parameters(line) : 1;
    made.parameters.end = made.body.begin = uint32_t(definitions_.size());

    const std::span<const Token> body = line.subspan(body_start, line.size() - 1 - body_start);
    for (Token token : body) {
        if (made.function_like && token.kind == TokenKind::identifier &&
            parameter_numbers_[token.value] != 0) {
            token.kind = TokenKind::parameter;
            token.value = parameter_numbers_[token.value] - 1;
        }
        if (token.kind == TokenKind::parameter && definitions_.size() != made.body.begin &&
            definitions_.back().kind == TokenKind::hash)
            diagnostics_.error(token.location, "GLSL has no '#' operator");
        token.space_before &= definitions_.size() != made.body.begin;
        definitions_.push_back(token);
    }
    made.body.end = uint32_t(definitions_.size());
    for (uint32_t i = made.parameters.begin; i < made.parameters.end; i++)
        parameter_numbers_[definitions_[i].value] = 0;

    if (!body.empty() &&
        (body.front().kind == TokenKind::hash_hash || body.back().kind == TokenKind::hash_hash))
        diagnostics_.error(name.location, "'##' cannot start or end a macro");
    if (is_defined(name.name())) {
        const Macro& old = macro(name.name());
        if (old.function_like != made.function_like || !same_tokens(old.parameters, made.parameters) ||
            !same_tokens(old.body, made.body))
            diagnostics_.error(name.location,
                               fmt::format("macro {} is redefined differently", describe(name, names_)));
    }
    bind(name.name(), made);
}

// The next token to rescan. One that names a macro being expanded is marked for good.
Token Macros::take() {
    while (!pending_.empty()) {
        Token token = pending_.back();
        pending_.pop_back();
        if (token.kind != TokenKind::macro_end) {
            if (token.kind == TokenKind::identifier && is_defined(token.name()) &&
                macro(token.name()).expanding)
                token.never_expands = true;
            return token;
        }
        macros_[token.value].expanding = false;
    }
    Token token;
    source_.read_token(token);
    return token;
}

void Macros::push(std::span<const Token> tokens) {
    pending_.insert(pending_.end(), tokens.rbegin(), tokens.rend());
}

bool Macros::charge(size_t tokens, Location use) {
    copied_tokens_ += tokens;
    if (copied_tokens_ > max_expanded_tokens)
        diagnostics_.error(
            use, fmt::format("macro expansion exceeds the limit of {} tokens", max_expanded_tokens));
    return !diagnostics_.failed();
}

void Macros::expand_use(Token name, std::vector<Token>& out) {
    expand_token(name, out);
    while (!pending_.empty() && !diagnostics_.failed()) {
        if (pending_.back().kind == TokenKind::macro_end) {
            macros_[pending_.back().value].expanding = false;
            pending_.pop_back();
        } else {
            expand_token(take(), out);
        }
    }
}

void Macros::expand_directive(std::span<const Token> tokens, std::vector<Token>& out) {
    in_directive_ = true;
    expand_alone(tokens, out);
    in_directive_ = false;
}

// Expands tokens that may take nothing from the text after them: a newline token stands guard.
void Macros::expand_alone(std::span<const Token> tokens, std::vector<Token>& out) {
    if (tokens.empty())
        return;
    if (++depth_ > max_preprocessor_nesting)
        diagnostics_.error(tokens[0].location, fmt::format("macro calls exceed the nesting limit of {}",
                                                           max_preprocessor_nesting));
    pending_.push_back({.kind = TokenKind::newline, .location = tokens.back().location});
    push(tokens);
    for (Token token; !diagnostics_.failed() && (token = take()).kind != TokenKind::newline;)
        expand_token(token, out);
    depth_--;
}

Token Macros::evaluate_defined(const Token& keyword) {
    Token name = take();
    const bool parenthesised = name.kind == TokenKind::left_paren;
    if (parenthesised)
        name = take();
    if (name.kind != TokenKind::identifier || (parenthesised && take().kind != TokenKind::right_paren))
        diagnostics_.error(keyword.location, "expected 'defined NAME' or 'defined(NAME)'");
    return number(is_defined(name.name()), keyword.location);
}

// Appends a token that stands for itself, or pushes its replacement to be rescanned.
void Macros::expand_token(Token token, std::vector<Token>& out) {
    const Name name = token.name();
    if (token.kind == TokenKind::identifier && in_directive_ && name == known_name("defined"))
        return out.push_back(evaluate_defined(token));
    if (token.kind != TokenKind::identifier || token.never_expands || !is_defined(name))
        return out.push_back(token);
    if (name == known_name("__LINE__") || name == known_name("__FILE__")) {
        const Diagnostics::LogicalLine here = diagnostics_.logical_line(token.location);
        charge(16, token.location); // Each keeps a string.
        return out.push_back(
            number(name == known_name("__LINE__") ? here.line : here.source_string, token.location));
    }

    const uint32_t index = by_name_[uint32_t(name)];
    const Macro called = macros_[index];
    const size_t first_argument = arguments_.size();
    const size_t first_argument_token = argument_tokens_.size();
    if (called.function_like) {
        const Token next = take();
        if (next.kind != TokenKind::left_paren) {
            if (next.kind != TokenKind::end)
                pending_.push_back(next);
            return out.push_back(token);
        }
        if (!read_arguments(token, called.parameters.end - called.parameters.begin))
            return;
    }

    // The end of `out` serves as scratch space for the replacement.
    const size_t start = out.size();
    substitute(called, token.location, first_argument, out);
    pending_.push_back({.kind = TokenKind::macro_end, .value = index});
    push(std::span(out).subspan(start));
    macros_[index].expanding = true;
    out.resize(start);
    arguments_.resize(first_argument);
    argument_tokens_.resize(first_argument_token);
}

bool Macros::read_arguments(const Token& name, uint32_t expected) {
    const auto first_token = uint32_t(argument_tokens_.size());
    uint32_t begin = first_token;
    uint32_t given = 0;
    for (uint32_t open = 1; open > 0;) {
        const Token token = take();
        if (token.kind == TokenKind::end || token.kind == TokenKind::newline) {
            diagnostics_.error(name.location,
                               fmt::format("the call of macro {} has no ')'", describe(name, names_)));
            return false;
        }
        open += token.kind == TokenKind::left_paren;
        open -= token.kind == TokenKind::right_paren;
        if (open == 0 || (open == 1 && token.kind == TokenKind::comma)) {
            const auto end = uint32_t(argument_tokens_.size());
            arguments_.push_back({std::exchange(begin, end), end});
            given++;
        } else {
            argument_tokens_.push_back(token);
        }
    }
    if (expected == 0 && given == 1 && begin == first_token)
        given = 0;
    if (given != expected)
        diagnostics_.error(name.location, fmt::format("macro {} takes {} arguments, not {}",
                                                      describe(name, names_), expected, given));
    return charge(begin - first_token, name.location);
}

void Macros::substitute(const Macro& macro, Location use, size_t first_argument, std::vector<Token>& out) {
    const auto is_paste = [&](uint32_t at) {
        return at < macro.body.end && definitions_[at].kind == TokenKind::hash_hash;
    };
    size_t operand_start = out.size(); // Where the left operand of a following ## starts; it may be empty.
    bool pasting = false;
    for (uint32_t at = macro.body.begin; at < macro.body.end; at++) {
        if (is_paste(at)) {
            pasting = true;
            continue;
        }
        Token token = definitions_[at];
        token.location = use;
        const size_t start = out.size();
        if (token.kind == TokenKind::parameter) {
            const Range range = arguments_[first_argument + token.value];
            const std::span<const Token> argument(argument_tokens_.data() + range.begin,
                                                  range.end - range.begin);
            if (!charge(argument.size(), use))
                return;
            if (pasting || is_paste(at + 1))
                out.insert(out.end(), argument.begin(), argument.end());
            else
                expand_alone(argument, out);
        } else {
            out.push_back(token);
        }
        if (!charge(1 + (token.kind == TokenKind::parameter ? out.size() - start : 0), use))
            return;
        if (!std::exchange(pasting, false)) {
            operand_start = start;
        } else if (start > operand_start && out.size() > start) {
            paste(out[start - 1], out[start]);
            out.erase(out.begin() + ptrdiff_t(start));
        }
    }
}

void Macros::paste(Token& left, const Token& right) {
    const std::string& text =
        names_.keep(fmt::format("{}{}", spelling_of(left, names_), spelling_of(right, names_)));
    charge(16 + text.size(), left.location);
    Diagnostics problems(text);
    Lexer lexer(text.c_str(), names_, problems);
    const Token joined = lexer.next();
    if (lexer.location() != text.size() || joined.kind == TokenKind::end || problems.failed())
        diagnostics_.error(left.location, fmt::format("pasting {} and {} does not give a token",
                                                      describe(left, names_), describe(right, names_)));
    left = {.kind = joined.kind, .value = joined.value, .location = left.location};
}

} // namespace tepui::glsl
