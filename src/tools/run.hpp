// `tepui run` and `tepui sim`.
#pragma once

#include <string>
#include <vector>

namespace tepui::tools {

struct RunOptions {
    std::string driver; // empty for the best one
    std::string gpu;    // a simulated one; empty for the machine's own
    std::vector<std::string> command;
};

// These replace this process, and return an exit status only if that fails.
int run_program(RunOptions options);
int run_simulator(std::vector<std::string> arguments);

} // namespace tepui::tools
