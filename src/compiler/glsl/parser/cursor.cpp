// The wording of syntax errors, and the cursor's rarer moves.
#include "compiler/glsl/parser/cursor.hpp"

#include "util/text.hpp"

namespace tepui::glsl {

std::string Mention::text(const NameTable& names) const {
    switch (kind_) {
    case Kind::text: return text_;
    case Kind::view: return std::string(*view_);
    case Kind::type: return nir::type_name(type_);
    case Kind::name: return std::string(names.spelling(static_cast<Name>(number_)));
    case Kind::token: return std::string(spelling(static_cast<TokenKind>(number_)));
    case Kind::number: break;
    }
    return std::to_string(number_);
}

void Cursor::fail(Location at, const char* pattern) const {
    fail(at, pattern, {}, {}, {});
}

void Cursor::fail(Location at, const char* pattern, Mention a, Mention b) const {
    fail(at, pattern, a, b, {});
}

void Cursor::fail(Location at, const char* pattern, Mention a, Mention b, Mention c) const {
    const NameTable& names = stream_.names;
    diagnostics_.error(at, fmt::format(fmt::runtime(pattern), a.text(names), b.text(names), c.text(names)));
    throw CompileFailed{};
}

void Cursor::warn(Location at, const char* pattern, Mention a) const {
    diagnostics_.warning(at, fmt::format(fmt::runtime(pattern), a.text(stream_.names)));
}

void Cursor::fail_unexpected(const char* wanted) const {
    if (is(TokenKind::end))
        fail(here(), "expected {} before the end of the shader", wanted);
    if (is(TokenKind::identifier) || is(TokenKind::type_name))
        fail(here(), "expected {}, found '{}'", wanted, at_->name());
    if (kind() < TokenKind::type_name)
        fail(here(), "expected {}, found a literal", wanted);
    fail(here(), "expected {}, found '{}'", wanted, kind());
}

void Cursor::fail_expecting(TokenKind wanted) const {
    if (wanted == TokenKind::identifier)
        fail_unexpected("a name");
    fail_unexpected(fmt::format("'{}'", spelling(wanted)).c_str());
}

void Cursor::fail_unavailable(Location at, const char* feature) const {
    fail(at, "{} does not have {}", language.name().c_str(), feature);
}

void Cursor::fail_nesting() const {
    fail(here(), "statements and expressions nest deeper than the limit of {}", max_nesting);
}

void Cursor::apply_extension_changes() {
    const std::vector<ExtensionChange>& changes = stream_.extension_changes;
    const auto index = static_cast<uint32_t>(at_ - stream_.tokens.data());
    for (; next_change_ < changes.size() && changes[next_change_].token <= index; ++next_change_)
        language.enabled = changes[next_change_].enabled;
}

const Token* skip_brackets(const Token* open) {
    unsigned depth = 0;
    for (const Token* token = open;; ++token) {
        switch (token->kind) {
        case TokenKind::end: return token;
        case TokenKind::left_paren:
        case TokenKind::left_bracket:
        case TokenKind::left_brace: ++depth; break;
        case TokenKind::right_paren:
        case TokenKind::right_bracket:
        case TokenKind::right_brace:
            if (--depth == 0)
                return token + 1;
            break;
        default: break;
        }
    }
}

} // namespace tepui::glsl
