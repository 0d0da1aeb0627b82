// The format in which glReadPixels copies a colour buffer without loss.
#pragma once

#include "gl/pixel/client_pixels.hpp"

namespace tepui::gl {

PixelType preferred_read_type(const Context& ctx, const InternalFormat& format);

} // namespace tepui::gl
