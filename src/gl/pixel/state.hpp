// How pixels are laid out in the program's memory: what glPixelStorei sets.
#pragma once

#include "gl/types.hpp"

namespace tepui::gl {

struct PixelStore {
    GLint alignment = 4;
    GLint row_length = 0;
    GLint image_height = 0;
    GLint skip_pixels = 0;
    GLint skip_rows = 0;
    GLint skip_images = 0;
};

struct PixelState {
    PixelStore pack;
    PixelStore unpack;
};

} // namespace tepui::gl
