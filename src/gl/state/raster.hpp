// The part of the rasteriser's state that shaders also need.
#pragma once

#include "gallium/pipe/screen.hpp"
#include "gl/types.hpp"

namespace tepui::gl {

pipe::Viewport viewport_of(const Context& ctx);
// Whether the target has samples and GL_MULTISAMPLE is on.
bool multisamples(const Context& ctx);

// A smooth line is drawn as a wider plain one, whose fragments work out how much of them it covers.
bool wants_smooth_lines(const Context& ctx);
float smooth_line_width(const Context& ctx);
float widest_smooth_line(const pipe::Caps& caps);
inline constexpr float thinnest_smooth_line = 0.125F;

// The polygon offset, in normalised device coordinates, is z * max(x |dz/dx|, y |dz/dy|) + w.
Vec4 outline_offset_terms(Context& ctx);

} // namespace tepui::gl
