// Transfers in which each channel of the pixels means what the same one of the image's layout does.
#pragma once

#include "gl/pixel/client_pixels.hpp"

namespace tepui::gl {

// The pixels as the pipe could copy them, if they are in a buffer and laid out as it requires.
std::optional<pipe::BufferPixels> as_buffer_pixels(const ClientPixels& pixels, pipe::Format stored,
                                                   ImageSize size);

void write_plainly(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source);
// One layer of colours.
void read_plainly(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                  const ClientPixels& destination);

} // namespace tepui::gl
