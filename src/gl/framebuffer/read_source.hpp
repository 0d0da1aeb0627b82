// The part of the read buffer that glReadPixels and glCopyTexImage take their pixels from.
#pragma once

#include "gl/pixel/client_pixels.hpp"

namespace tepui::gl {

struct AttachedImage;

struct ReadSource {
    Image image;   // single-sampled
    pipe::Box box; // the part of the area that the image has, in memory coordinates; may be empty
    bool flipped = false;
    // How much of the area's left and bottom lies outside the image.
    int32_t skipped_x = 0;
    int32_t skipped_y = 0;
};

// `area` is in GL's coordinates, and its size isn't negative. Raises an error if nothing can be read.
std::optional<ReadSource> read_source(Context& ctx, const pipe::Rect& area, GLenum format);

// The source's pixels in `memory`, as a source to which glPixelTransfer applies.
ClientPixels read_for_transfer(Context& ctx, const ReadSource& source, PixelType type,
                               std::vector<std::byte>& memory);
void copy_from_read_buffer(Context& ctx, Image& image, const pipe::Box& box, const ReadSource& source);

// The image itself, or a resolved copy.
Image single_sampled(Context& ctx, const AttachedImage& attached);
// Copies part of that back, if it is a copy.
void put_back(Context& ctx, const AttachedImage& attached, const Image& image, const pipe::Rect& area);

} // namespace tepui::gl
