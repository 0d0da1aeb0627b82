// Checks that the commands which define or replace texels have in common. Each raises the error it finds.
#pragma once

#include "gl/texture/texture.hpp"

namespace tepui::gl {

// The part of a new image inside its border, which is dropped. Its size is that of the storage.
pipe::Box without_border(TextureTarget target, ImageSize size, GLint border);
// Whether the slot may be given an image of this size, with its border. A proxy may be given one that is too
// large.
bool check_new_image(Context& ctx, const ImageSlot& slot, ImageSize size, GLint border);
// Null for a proxy, which only takes note.
// Defines the image, unless the format doesn't suit the texture or the texture is immutable.
Image* define_image(Context& ctx, const ImageSlot& slot, GLenum internal_format, const InternalFormat& format,
                    ImageSize size);
// The slot's image, if it is defined and contains the box.
Image* image_containing(Context& ctx, const ImageSlot& slot, const pipe::Box& box);
// Whether a box within a compressed image is made of whole blocks, but for where it meets the far edges.
bool is_block_aligned(const ImageDescription& image, const pipe::Box& box);

void define_proxy(Context& ctx, TextureTarget target, unsigned level, const ImageDescription& description);
// Whether pixels of this format can be given to, or taken from, an image in desktop GL.
bool check_pixels_suit(Context& ctx, const InternalFormat& image, GLenum format);

} // namespace tepui::gl
