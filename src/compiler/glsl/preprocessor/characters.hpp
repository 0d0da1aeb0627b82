// Classes of source characters, independent of the locale, and the text helpers of compile-time tables.
#pragma once

#include <algorithm>
#include <string_view>

namespace tepui::glsl {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// A line ends in CR, in LF, or in one of each.
constexpr bool is_line_end_pair(char first, char second) {
    return is_line_end(second) && second != first;
}

constexpr bool contains_text(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// A list has single spaces between its words.
constexpr size_t count_words(std::string_view list) {
    return 1 + size_t(std::count(list.begin(), list.end(), ' '));
}

constexpr void for_each_word(std::string_view list, auto&& visit) {
    for (size_t start = 0; start <= list.size();) {
        const size_t end = std::min(list.find(' ', start), list.size());
        visit(list.substr(start, end - start));
        start = end + 1;
    }
}

} // namespace tepui::glsl
