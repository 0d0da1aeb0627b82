// Moves pixels between images and the program, converting them on the way.
#pragma once

#include "gl/pixel/client_pixels.hpp"

namespace tepui::gl {

// The box lies within the image and is the size of the pixels. In a compressed image it starts on a block.
void write_image(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source);

// Reads one layer of a single-sampled colour image. With `bottom_up`, its last row comes first.
void read_image(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                const ClientPixels& destination);

} // namespace tepui::gl
