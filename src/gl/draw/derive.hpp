// Deriving the pipe's state from the dirty groups. hooks.hpp has the other topics' part.
#pragma once

#include "gl/draw/derived.hpp"

namespace tepui::gl {

// Derives every dirty group that the work needs. False if the work must not happen.
bool derive_dirty_state(Context& ctx, Work work);

// Whether these groups, on which the key depends, may have changed it.
bool may_change_variant(Context& ctx, DirtyMask groups);

bool derive_blend(Context& ctx);
void derive_blend_color(Context& ctx);
void derive_current_values(Context& ctx);
void derive_depth_stencil(Context& ctx);
bool derive_fast_draw(Context& ctx);
void derive_feedback(Context& ctx);
void derive_multisample(Context& ctx);
void derive_rasterizer(Context& ctx);
void derive_scissor(Context& ctx);
void derive_storage_buffers(Context& ctx);
void derive_uniform_buffers(Context& ctx);
void derive_variant(Context& ctx);
void derive_vertex_array(Context& ctx);
void derive_viewport(Context& ctx);

} // namespace tepui::gl
