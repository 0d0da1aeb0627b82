// Selection, feedback and the raster position, which take shaded primitives in place of the rasteriser.
#pragma once

#include "gl/draw/shaded.hpp"

namespace tepui::gl {

// A point, a line or a polygon that has been clipped. `starts_stipple` is for lines.
void report_primitive(Context& ctx, const ShadedVertices& vertices, std::span<const uint32_t> corners,
                      bool starts_stipple);
// For glBitmap and its like, in selection or feedback mode.
void report_raster_position(Context& ctx, GLenum token);

} // namespace tepui::gl
