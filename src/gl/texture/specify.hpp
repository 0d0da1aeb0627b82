// Checks that the commands which define or replace texels have in common. Each raises the error it finds.
#pragma once

#include "gl/texture/texture.hpp"

namespace tepui::gl {

// Whether the slot may be given an image of this size.
bool check_new_image(Context& ctx, const ImageSlot& slot, ImageSize size, GLint border);
// Defines the image, unless the format doesn't suit the texture or the texture is immutable.
Image* define_image(Context& ctx, const ImageSlot& slot, GLenum internal_format, const InternalFormat& format,
                    ImageSize size);
// The slot's image, if it is defined and contains the box.
Image* image_containing(Context& ctx, const ImageSlot& slot, const pipe::Box& box);
// Whether a box within a compressed image is made of whole blocks, but for where it meets the far edges.
bool is_block_aligned(const ImageDescription& image, const pipe::Box& box);

} // namespace tepui::gl
