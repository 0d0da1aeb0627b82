// How a model refuses a job. Each layer that the exception passes through adds where it was.
#pragma once

#include "util/text.hpp"

#include <cstdint>
#include <exception>
#include <string>

namespace tepui::sim {

struct Fault : std::exception {
    explicit Fault(std::string what) : message(std::move(what)) {}
    const char* what() const noexcept override { return message.c_str(); }

    std::string message; // one line
    std::string context; // whole lines, innermost first: the instruction, then the packet
};

[[noreturn]] void throw_fault(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
[[noreturn, gnu::cold]] void fault(fmt::format_string<Args...> pattern, Args&&... arguments) {
    throw_fault(pattern, fmt::make_format_args(arguments...));
}

} // namespace tepui::sim
