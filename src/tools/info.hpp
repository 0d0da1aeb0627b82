// `tepui info`.
#pragma once

namespace tepui::tools {

// Returns the exit status: 1 if no device is usable.
int print_info();

} // namespace tepui::tools
