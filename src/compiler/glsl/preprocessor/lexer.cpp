// The lexer. Long stretches (comments, skipped groups) are crossed with the C library's vectorised searches.
#include "compiler/glsl/preprocessor/lexer.hpp"

#include "compiler/glsl/preprocessor/characters.hpp"
#include "compiler/glsl/preprocessor/keywords.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"
#include "util/text.hpp"

#include <cstring>

namespace tepui::glsl {
namespace {

// What a character starts, and what that becomes when the character is doubled or followed by '='.
struct CharacterRole {
    TokenKind alone = TokenKind::stray;
    TokenKind doubled = TokenKind::stray;
    TokenKind with_equals = TokenKind::stray;
    bool in_word = false;
};

constexpr auto character_roles = [] {
    std::array<CharacterRole, 256> roles;
    for (size_t c = 0; c < roles.size(); c++) {
        const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
        const bool digit = is_digit(char(c));
        roles[c].in_word = letter || digit;
        roles[c].alone = letter ? TokenKind::identifier : digit ? TokenKind::number : TokenKind::stray;
    }
    roles['\0'].alone = TokenKind::end;
    roles['\n'].alone = roles['\r'].alone = TokenKind::newline;
    for (size_t i = 0; i < punctuators.size(); i++) {
        const std::string_view text = punctuators[i];
        CharacterRole& role = roles[uint8_t(text[0])];
        if (text.size() < 3)
            (text.size() == 1 ? role.alone
             : text[1] == '=' ? role.with_equals
                              : role.doubled) = TokenKind(size_t(first_punctuator) + i);
    }
    return roles;
}();

const CharacterRole& role_of(char c) {
    return character_roles[uint8_t(c)];
}

const char* end_of_word(const char* text) {
    while (role_of(*text).in_word)
        text++;
    return text;
}

// The first '/' that has a '*' at this distance from it. Several times faster than strstr.
const char* find_starred_slash(const char* text, int distance) {
    while ((text = std::strchr(text, '/')) != nullptr && text[distance] != '*')
        text++;
    return text;
}

} // namespace

const char* join_continued_lines(const std::string& source, NameTable& names, Diagnostics& diagnostics) {
    const char* start = source.c_str();
    const char* rest = start;
    std::string joined;
    for (const char* slash = start; (slash = std::strchr(slash, '\\')) != nullptr; slash++) {
        if (!is_line_end(slash[1]))
            continue;
        joined.append(rest, slash);
        rest = slash + (is_line_end_pair(slash[1], slash[2]) ? 3 : 2);
        diagnostics.note_splice(Location(joined.size()), uint32_t(size_t(rest - start) - joined.size()));
    }
    return rest == start ? start : names.keep(std::move(joined.append(rest))).c_str();
}

std::string_view spelling_of(const Token& token, const NameTable& names) {
    const bool named = token.kind == TokenKind::identifier || token.kind == TokenKind::number ||
                       token.kind == TokenKind::stray;
    return named ? names.spelling(token.name()) : spelling(token.kind);
}

std::string describe(const Token& token, const NameTable& names) {
    const std::string_view text = spelling_of(token, names);
    if (token.kind == TokenKind::end || token.kind == TokenKind::newline)
        return "the end of the line";
    if (text[0] < ' ' || text[0] > '~')
        return fmt::format("byte 0x{:02x}", uint8_t(text[0]));
    return fmt::format("'{}'", text);
}

Lexer::Lexer(const char* text, NameTable& names, Diagnostics& diagnostics)
    : text_(text), cursor_(text), end_(text + std::strlen(text)), names_(names), diagnostics_(diagnostics) {
    if (std::string_view(text_, end_).starts_with(byte_order_mark))
        cursor_ += byte_order_mark.size();
}

void Lexer::read(Token& token) {
    token = {};
    token.space_before = skip_blanks();
    token.location = location();
    token.kind = role_of(*cursor_).alone;
    if (token.kind == TokenKind::dot && is_digit(cursor_[1]))
        token.kind = TokenKind::number;
    switch (token.kind) {
    case TokenKind::identifier: token.value = uint32_t(read_word()); break;
    case TokenKind::number: token.value = uint32_t(read_number()); break;
    case TokenKind::stray: token.value = uint32_t(intern_up_to(cursor_ + 1)); break;
    case TokenKind::newline: skip_line_end(); break;
    case TokenKind::end: break;
    default: token.kind = read_punctuator(); break;
    }
}

std::optional<Name> Lexer::next_if_identifier() {
    skip_blanks();
    if (role_of(*cursor_).alone != TokenKind::identifier)
        return std::nullopt;
    return read_word();
}

inline bool Lexer::skip_blanks() {
    const char* start = cursor_;
    do {
        const char* at = cursor_;
        while (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f')
            at++;
        cursor_ = at;
    } while (*cursor_ == '/' && skip_comment());
    return cursor_ != start;
}

bool Lexer::skip_comment() {
    if (cursor_[1] == '/') {
        cursor_ += std::strcspn(cursor_, "\r\n");
        return true;
    }
    if (cursor_[1] != '*')
        return false;
    const char* close = cursor_[2] == '\0' ? nullptr : find_starred_slash(cursor_ + 3, -1);
    if (!close)
        diagnostics_.error(location(), "this comment is never closed");
    cursor_ = close ? close + 1 : end_;
    return true;
}

void Lexer::skip_line_end() {
    if (cursor_ != end_)
        cursor_ += is_line_end_pair(cursor_[0], cursor_[1]) ? 2 : 1;
}

Name Lexer::read_word() {
    return intern_up_to(end_of_word(cursor_));
}

// Takes in any letters that follow, so that "1xyz" is one bad number.
Name Lexer::read_number() {
    const char* end = end_of_word(cursor_);
    const bool hexadecimal = cursor_[0] == '0' && (cursor_[1] == 'x' || cursor_[1] == 'X');
    if (hexadecimal)
        return intern_up_to(end);
    if (*end == '.')
        end = end_of_word(end + 1);
    if ((end[-1] == 'e' || end[-1] == 'E') && (*end == '+' || *end == '-'))
        end = end_of_word(end + 1);
    return intern_up_to(end);
}

Name Lexer::intern_up_to(const char* end) {
    const std::string_view text(cursor_, end);
    if (text.size() > max_token_length) [[unlikely]]
        diagnostics_.error(location(),
                           fmt::format("token exceeds the limit of {} characters", max_token_length));
    cursor_ = end;
    return names_.intern(text);
}

TokenKind Lexer::read_punctuator() {
    const char first = *cursor_++;
    const CharacterRole& role = role_of(first);
    if (*cursor_ == '=' && role.with_equals != TokenKind::stray) {
        cursor_++;
        return role.with_equals;
    }
    if (*cursor_ != first || role.doubled == TokenKind::stray)
        return role.alone;
    cursor_++;
    if (*cursor_ != '=' || (first != '<' && first != '>'))
        return role.doubled;
    cursor_++;
    return first == '<' ? TokenKind::shift_left_assign : TokenKind::shift_right_assign;
}

std::string_view Lexer::skip_line() {
    const char* start = cursor_;
    while (*cursor_ != '\0' && !is_line_end(*cursor_)) {
        if (*cursor_ != '/' || !skip_comment())
            cursor_++;
    }
    const std::string_view line(start, cursor_);
    skip_line_end();
    return line;
}

// Only lines with a # or the start of a block comment need a look.
bool Lexer::skip_to_directive() {
    const auto or_end = [this](const char* found) { return found ? found : end_; };
    while (cursor_ != end_) {
        if (next_hash_ < cursor_)
            next_hash_ = or_end(std::strchr(cursor_, '#'));
        if (next_block_comment_ < cursor_)
            next_block_comment_ = or_end(find_starred_slash(cursor_, 1));
        const char* line = std::min(next_hash_, next_block_comment_);
        while (line != cursor_ && !is_line_end(line[-1]))
            line--;
        cursor_ = line;
        skip_blanks();
        if (*cursor_ == '#') {
            cursor_++;
            return true;
        }
        skip_line();
    }
    return false;
}

} // namespace tepui::glsl
