#include "sim/fault.hpp"

namespace tepui::sim {

void throw_fault(fmt::string_view pattern, fmt::format_args arguments) {
    throw Fault(fmt::vformat(pattern, arguments));
}

} // namespace tepui::sim
