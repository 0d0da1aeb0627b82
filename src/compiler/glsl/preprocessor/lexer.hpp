// Splits text into preprocessing tokens, and skips the groups that #if leaves out without splitting them.
#pragma once

#include "compiler/glsl/preprocessor/names.hpp"

#include <optional>

namespace tepui::glsl {

// The text without its line continuations, which `diagnostics` is told of. Most texts come back as they are.
const char* join_continued_lines(const std::string& source, NameTable& names, Diagnostics& diagnostics);

// The text of any preprocessing token, or what it is if it has none.
std::string_view spelling_of(const Token& token, const NameTable& names);
// The same for a message: in quotes if it is text.
std::string describe(const Token& token, const NameTable& names);

class Lexer {
public:
    // The text ends at its first NUL.
    Lexer(const char* text, NameTable& names, Diagnostics& diagnostics);

    // An identifier, a number (its value is the Name of its text), a punctuator, a stray byte, a newline or
    // the end.
    Token next() {
        Token token;
        read(token);
        return token;
    }
    // The same, in place: a token that is written field by field and then copied whole stalls the processor.
    void read(Token& token);
    // The rest of the line as text; the next token is the first of the next line.
    std::string_view skip_line();
    // From the start of a line, moves past the next # that opens a directive. False at the end of the text.
    bool skip_to_directive();
    // Reads the next token only if it is an identifier.
    std::optional<Name> next_if_identifier();

    Location location() const { return Location(cursor_ - text_); }
    void move_to(Location later) { cursor_ = text_ + later; }

private:
    bool skip_blanks();
    bool skip_comment();
    void skip_line_end();
    Name read_word();
    Name read_number();
    Name intern_up_to(const char* end);
    TokenKind read_punctuator();

    const char* text_;
    const char* cursor_;
    const char* end_;
    // The next of each at or after the cursor, if not behind it: every byte is searched once.
    const char* next_hash_ = nullptr;
    const char* next_block_comment_ = nullptr;
    NameTable& names_;
    Diagnostics& diagnostics_;
};

} // namespace tepui::glsl
