// The back ends that `tepui compile --target` can name.
#pragma once

#include "tools/compile/program.hpp"
#include "tools/compile/stats.hpp"

namespace tepui::tools {

struct Code {
    std::string bytes; // Empty if the target is only text.
    std::string text;  // Empty unless it was asked for.
    std::vector<Statistic> statistics;
};

struct Target {
    std::string_view name;
    std::string_view suffix;
    bool is_text;
    Code (*translate)(const Stages& stages, size_t index, bool with_text);
};

// Null for an unknown name.
const Target* find_target(std::string_view name);

} // namespace tepui::tools
