// The part of the read buffer that glReadPixels and glCopyTexImage take their pixels from.
#pragma once

#include "gl/texture/image.hpp"

namespace tepui::gl {

struct ReadSource {
    Image image;   // single-sampled
    pipe::Box box; // the part of the area that the image has, in memory coordinates; may be empty
    bool flipped = false;
    // How much of the area's left and bottom lies outside the image.
    int32_t skipped_x = 0;
    int32_t skipped_y = 0;
};

// `area` is in GL's coordinates, and its size isn't negative. Raises an error if nothing can be read.
std::optional<ReadSource> read_source(Context& ctx, const pipe::Rect& area);

} // namespace tepui::gl
