// `tepui run`, `tepui sim` and `tepui selftest`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tepui::tools {

struct RunOptions {
    std::string driver; // empty for the best one
    std::string gpu;    // a simulated one; empty for the machine's own
    std::vector<std::string> command;
};

// A file of the build tree that this program is in, or else of the installed tree, wherever that is now.
std::filesystem::path locate(const char* in_build_tree, const char* installed);

// These replace this process, and return an exit status only if that fails.
int run_program(RunOptions options);
int run_simulator(std::vector<std::string> arguments);

// Runs each step on that driver and GPU, and returns an exit status.
int run_selftest(const RunOptions& options, const std::filesystem::path& report);

} // namespace tepui::tools
