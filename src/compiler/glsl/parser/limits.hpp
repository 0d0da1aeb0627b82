// What the parser refuses, so that no shader can exhaust the stack, the memory or the caller's patience.
#pragma once

#include <cstdint>

namespace tepui::glsl {

// Of statements, expressions and initialiser lists, all counted together.
inline constexpr uint32_t max_nesting = 128;
// Of arrays and structures in one type.
inline constexpr uint32_t max_type_nesting = 32;
inline constexpr uint32_t max_members = 4096;
inline constexpr uint32_t max_parameters = 255;
inline constexpr uint32_t max_overloads = 256;
// Scalars in any type, and in any value or variable but a buffer block.
inline constexpr uint32_t max_type_scalars = 1 << 28;
inline constexpr uint32_t max_variable_scalars = 1 << 16;
// Scalars that one shader may construct, compare or initialise as parts of arrays and structures.
inline constexpr uint32_t max_aggregate_scalars = 1 << 20;
inline constexpr uint32_t max_shader_instructions = 1 << 20;

} // namespace tepui::glsl
