// Conversion between GL's tokens and an enumeration.
#pragma once

#include <algorithm>
#include <array>

#include "gl/context.hpp"

namespace tepui::gl {

// The token of each enumerator, in their order.
template <class Enum, size_t count>
struct TokenList {
    // Raises GL_INVALID_ENUM for a token that the list or the context lacks.
    std::optional<Enum> parse(Context& ctx, GLenum token) const {
        const auto found = std::ranges::find(tokens, token);
        if (found == tokens.end() || !ctx.knows(token))
            return ctx.fail(GL_INVALID_ENUM, complaint);
        return static_cast<Enum>(found - tokens.begin());
    }
    GLenum operator[](Enum value) const { return tokens[static_cast<size_t>(value)]; }

    const char* complaint;
    std::array<GLenum16, count> tokens;
};

} // namespace tepui::gl
