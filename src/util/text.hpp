// Text formatting: fmt::format and friends. This header is the light part of fmt; text.cpp holds the rest.
#pragma once

#include <fmt/core.h>

#include <string>

namespace tepui {

void append_formatted(std::string& text, fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
void append(std::string& text, fmt::format_string<Args...> pattern, Args&&... arguments) {
    append_formatted(text, pattern, fmt::make_format_args(arguments...));
}

} // namespace tepui
