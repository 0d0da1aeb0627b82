// `tepui run`.
#pragma once

#include <string>
#include <vector>

namespace tepui::tools {

struct RunOptions {
    std::string driver; // empty for the best one
    std::vector<std::string> command;
};

// Replaces this process with the command. Returns an exit status only if that fails.
int run_program(RunOptions options);

} // namespace tepui::tools
