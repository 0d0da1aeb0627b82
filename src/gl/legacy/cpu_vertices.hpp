// Parts of the fixed-function vertex stage on the CPU, for results that would otherwise be waited for.
// variant/fixed_vertex.cpp has the whole of it.
#pragma once

#include "gallium/auxiliary/vertex_rewrite.hpp"
#include "gl/draw/route.hpp"

namespace tepui::gl {

// The front's primary and secondary colour, for the current values at a place in eye space.
std::array<Vec4, 2> lit_colors(Context& ctx, const Vec4& eye);

// Whether a draw under the derived state does nothing but select by its positions, which are in slot zero.
bool only_selects(const Context& ctx);
// The first of `positions` is the list's vertex `first`, and none of the list's lies outside them.
void select_primitives(Context& ctx, const aux::PrimitiveList& list, const aux::VertexSource& positions,
                       uint32_t first);

} // namespace tepui::gl
