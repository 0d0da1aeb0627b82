// Classes of source characters, independent of the locale.
#pragma once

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

} // namespace tepui::glsl
