// Chooses the route that draws take, and adds to the key what that route and its primitives need.
#pragma once

#include "gl/context.hpp"

namespace tepui::gl {

// `facts` are those of all the stages together, and `reads_state` says whether they read GL's state.
void choose_route(Context& ctx, const glsl::ProgramFacts& facts, bool reads_state, VariantKey& key);

} // namespace tepui::gl
