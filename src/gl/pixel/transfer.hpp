// Moves pixels between images and the program, converting them on the way.
#pragma once

#include "format/pack.hpp"
#include "gl/pixel/client_pixels.hpp"

namespace tepui::gl {

class StateWriter;

// The box lies within the image and is the size of the pixels. In a compressed image it starts on a block.
void write_image(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source);

// The image is single-sampled. With `bottom_up`, its last row comes first.
void read_image(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                const ClientPixels& destination);

// A type that holds any texel of such an image.
PixelType lossless_type(const InternalFormat& format);

// Between any two kinds of colour, or of depth and stencil.
void convert_pixels(Context& ctx, const ClientPixels& to, const ClientPixels& from, ImageSize size,
                    bool bottom_up = false);
// Into rows of whole bytes, with the leftmost pixel in bit 0.
std::vector<uint8_t> unpack_bitmap(Context& ctx, const ClientPixels& source, ImageSize size);
// From a byte for each bit.
void pack_bitmap(Context& ctx, std::span<const uint8_t> bits, ImageSize size,
                 const ClientPixels& destination);

// Where the CPU finds them. They last until another buffer is read.
const std::byte* bytes_of(Context& ctx, const ClientPixels& pixels);
void store_bytes(Context& ctx, const ClientPixels& pixels, size_t offset, std::span<const std::byte> bytes);

// Whether glPixelTransfer and glPixelMap do anything to pixels of this format.
bool changes_pixels(const Context& ctx, GLenum format);
// A depth and a stencil value are the first two of a texel, and a colour index the first.
void apply_transfer(const PixelState& state, GLenum format, format::Texel& texel);
bool get_transfer_state(Context& ctx, GLenum pname, StateWriter& out);

} // namespace tepui::gl
