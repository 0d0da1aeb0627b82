// Reads the words, numbers and attributes of the text form. After the first error it is at the end of its
// input and gives empty answers, so that its users need not check each step.
#pragma once

#include "compiler/nir/attributes.hpp"

#include <limits>

namespace tepui::nir {

class Scanner {
public:
    struct Literal {
        uint32_t word = 0;
        unsigned bits = 32;
    };

    explicit Scanner(std::string_view text);

    const std::string& error() const { return error_; }
    bool failed() const { return !error_.empty(); }
    void fail(std::string_view cause);

    char peek(); // past spaces and comments; a line's end is '\n', and the text's is 0
    bool accept(char c);
    void expect(char c);
    bool accept_word(std::string_view wanted);
    bool at_value();  // an operand comes next, not an attribute
    bool next_line(); // skips empty lines; false at the end
    void end_line();

    std::string_view word();
    std::string_view label(); // a word or a quoted string, and an optional "#number"
    static std::string_view label_name(std::string_view label);
    uint32_t number(uint32_t most) { return static_cast<uint32_t>(integer(word(), 0, most)); }
    Literal literal();
    Shape shape();

    template <class Enum>
    Enum enumerator() {
        return static_cast<Enum>(lookup(word(), spellings<Enum>));
    }

    // Reads the attributes that follow. The scanner then answers as their visitor, and end_line() refuses any
    // that weren't asked for.
    void read_attributes();
    template <class T>
    T operator()(std::string_view name, T /*current*/, std::type_identity_t<T> usual = {}) {
        const std::optional<std::string_view> text = take_attribute(name);
        if (!text)
            return usual;
        if constexpr (std::is_enum_v<T>)
            return static_cast<T>(lookup(*text, spellings<T>));
        else
            return static_cast<T>(
                integer(*text, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    }

private:
    std::string_view take_while(std::string_view also); // letters, digits, '_' and `also`
    int64_t integer(std::string_view text, int64_t least, int64_t most);
    unsigned lookup(std::string_view text, std::string_view choices);
    std::optional<std::string_view> take_attribute(std::string_view name);

    std::string_view text_;
    size_t at_ = 0;
    size_t token_ = 0; // where errors point
    std::string error_;
    std::vector<std::pair<std::string_view, std::string_view>> attributes_;
};

} // namespace tepui::nir
