// The accumulation buffer, which the CPU keeps.
#pragma once

#include "gl/types.hpp"

namespace tepui::gl {

inline constexpr unsigned accumulation_bits = 16; // that a config promises

void clear_accumulation(Context& ctx);

} // namespace tepui::gl
