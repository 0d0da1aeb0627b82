// Has the GPU convert colours, by a blit from or to a relay: a texture in the layout of the program's pixels.
#pragma once

#include "gl/pixel/client_pixels.hpp"

namespace tepui::gl {

// Each does the whole of its namesake in transfer.hpp, or nothing if the CPU had better, and says which.
bool write_by_relay(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source);
bool read_by_relay(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                   const ClientPixels& destination);

} // namespace tepui::gl
