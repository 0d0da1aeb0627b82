// Runs a command with a simulated render node.
#pragma once

#include "sim/server/kernel.hpp"

namespace tepui::sim {

using MakeKernel = std::function<std::unique_ptr<Kernel>()>;

// `library` is the one to preload. Returns the command's status, as waitpid() gives it.
int run_command(const MakeKernel& make_kernel, const std::string& library, char* const* command);

} // namespace tepui::sim
