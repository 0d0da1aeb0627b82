#pragma once
// How much of a long test to run.

#include <cstdlib>

namespace tepui::test {

inline unsigned number_from(const char* variable, unsigned otherwise) {
    const char* text = secure_getenv(variable);
    return text ? std::strtoul(text, nullptr, 10) : otherwise;
}

inline unsigned amount(unsigned whole) {
    return (whole * number_from("TEPUI_TEST_PERCENT", 4) + 99) / 100;
}

} // namespace tepui::test
