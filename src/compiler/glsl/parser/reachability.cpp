// Real shaders carry libraries of functions that main never calls. A glance over the tokens finds them, by
// name alone and erring towards "reachable", so that the parser need only check them.
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

namespace {

struct Outline {
    struct Definition {
        uint32_t name;
        size_t first_call;
        size_t end_call;
    };

    std::vector<Definition> definitions;
    std::vector<uint32_t> calls;       // names that a body follows with '('
    std::vector<uint32_t> outer_calls; // the same outside bodies
    bool has_prototype = false;
};

bool may_end_type(TokenKind kind) {
    return kind == TokenKind::type_name || kind == TokenKind::identifier || kind == TokenKind::right_bracket;
}

Outline outline_of(std::span<const Token> tokens) {
    Outline outline;
    unsigned depth = 0;
    bool in_body = false;
    for (const Token* token = tokens.data() + std::min<size_t>(2, tokens.size() - 1);
         token->kind != TokenKind::end; ++token) {
        if (token->kind == TokenKind::left_brace) {
            ++depth;
        } else if (token->kind == TokenKind::right_brace) {
            if (--depth == 0 && std::exchange(in_body, false))
                outline.definitions.back().end_call = outline.calls.size();
        } else if (token->kind == TokenKind::left_paren && token[-1].kind == TokenKind::identifier) {
            if (!may_end_type(token[-2].kind)) {
                (in_body ? outline.calls : outline.outer_calls).push_back(token[-1].value);
            } else if (const Token* body = skip_brackets(token);
                       depth == 0 && body->kind == TokenKind::left_brace) {
                outline.definitions.push_back({token[-1].value, outline.calls.size(), outline.calls.size()});
                in_body = true;
                token = body - 1;
            } else {
                outline.has_prototype = true;
                break;
            }
        }
    }
    return outline;
}

} // namespace

std::vector<bool> find_reachable_names(const TokenStream& stream) {
    const Outline outline = outline_of(stream.tokens);
    const auto main = std::ranges::find_if(outline.definitions, [&](const Outline::Definition& definition) {
        return stream.names.spelling(Name{definition.name}) == "main";
    });
    // Without main or with prototypes, calls may come from another shader or lead to later functions.
    const bool unknown = outline.has_prototype || main == outline.definitions.end();
    std::vector<bool> reachable(stream.names.size(), unknown);
    if (unknown)
        return reachable;
    reachable[main->name] = true;
    for (const uint32_t name : outline.outer_calls)
        reachable[name] = true;
    // Callers follow their callees.
    for (size_t i = outline.definitions.size(); i-- > 0;) {
        const Outline::Definition& definition = outline.definitions[i];
        if (reachable[definition.name])
            for (size_t call = definition.first_call; call < definition.end_call; ++call)
                reachable[outline.calls[call]] = true;
    }
    return reachable;
}

} // namespace tepui::glsl
