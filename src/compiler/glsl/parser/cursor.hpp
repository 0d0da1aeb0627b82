// The parser's place in the tokens, and the way out: the first error ends a compile.
#pragma once

#include "compiler/glsl/parser/limits.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"
#include "compiler/nir/type.hpp"

#include <concepts>

namespace tepui::glsl {

// Thrown once the error is in the diagnostics. It never leaves compile().
struct CompileFailed {};

// Something that a message mentions. It becomes text only if the message is given, which keeps strings out of
// the stack frames of the recursive descent.
class Mention {
public:
    Mention() = default;
    Mention(const char* text) : kind_(Kind::text), text_(text) {}
    Mention(const std::string_view& view) : kind_(Kind::view), view_(&view) {}
    Mention(const nir::Type* type) : kind_(Kind::type), type_(type) {}
    Mention(Name name) : kind_(Kind::name), number_(static_cast<uint32_t>(name)) {}
    Mention(TokenKind token) : kind_(Kind::token), number_(static_cast<uint8_t>(token)) {}
    Mention(std::integral auto number) : number_(static_cast<int64_t>(number)) {}

    std::string text(const NameTable& names) const;

private:
    enum class Kind : uint8_t { number, text, view, type, name, token };

    Kind kind_ = Kind::number;
    union {
        int64_t number_ = 0;
        const char* text_;
        const std::string_view* view_;
        const nir::Type* type_;
    };
};

class Cursor {
public:
    Cursor(const TokenStream& stream, Diagnostics& diagnostics)
        : language(stream.language), stream_(stream), diagnostics_(diagnostics), at_(stream.tokens.data()) {}

    Language language;

    // Tokens end with TokenKind::end, so any other token has a successor.
    const Token* position() const { return at_; }
    void seek(const Token* token) { at_ = token; }
    TokenKind kind() const { return at_->kind; }
    Location here() const { return at_->location; }
    bool is(TokenKind wanted) const { return at_->kind == wanted; }
    const Token& take() { return *at_++; }
    bool accept(TokenKind wanted) {
        if (!is(wanted))
            return false;
        ++at_;
        return true;
    }
    const Token& expect(TokenKind wanted) {
        if (!is(wanted))
            fail_expecting(wanted);
        return take();
    }

    std::string_view text(Name name) const { return stream_.names.spelling(name); }

    // Lets the #extension directives before this token take effect.
    void update_extensions() {
        if (next_change_ < stream_.extension_changes.size())
            apply_extension_changes();
    }

    // The pattern has a {} for each mention.
    [[noreturn]] void fail(Location at, const char* pattern) const;
    [[noreturn]] void fail(Location at, const char* pattern, Mention a, Mention b = {}) const;
    [[noreturn]] void fail(Location at, const char* pattern, Mention a, Mention b, Mention c) const;
    [[noreturn]] void fail_unexpected(const char* wanted) const;
    void warn(Location at, const char* pattern, Mention a) const;
    void require(const Since& since, Location at, const char* feature) const {
        if (!language.has(since))
            fail_unavailable(at, feature);
    }

    // Counts one level of recursion for as long as it lives.
    class Nesting {
    public:
        explicit Nesting(Cursor& cursor) : depth_(cursor.depth_) {
            if (depth_ == max_nesting)
                cursor.fail_nesting();
            ++depth_;
        }
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --depth_; }

    private:
        uint32_t& depth_;
    };

private:
    [[noreturn]] void fail_expecting(TokenKind wanted) const;
    [[noreturn]] void fail_unavailable(Location at, const char* feature) const;
    [[noreturn]] void fail_nesting() const;
    void apply_extension_changes();

    const TokenStream& stream_;
    Diagnostics& diagnostics_;
    const Token* at_;
    size_t next_change_ = 0;
    uint32_t depth_ = 0;
};

// The token after the bracket that closes `open`, or the last token.
const Token* skip_brackets(const Token* open);

} // namespace tepui::glsl
