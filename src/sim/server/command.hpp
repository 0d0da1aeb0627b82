// Runs a command with a simulated render node.
#pragma once

#include "sim/server/kernel.hpp"

namespace tepui::sim {

// `library` is the one to preload. Returns the command's status, as waitpid() gives it.
int run_command(const std::function<std::unique_ptr<Kernel>()>& make_kernel, const std::string& library,
                char* const* command);

} // namespace tepui::sim
