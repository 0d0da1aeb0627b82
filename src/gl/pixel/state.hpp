// How pixels are laid out in the program's memory: what glPixelStorei sets. And what is done to them on the
// way.
#pragma once

#include "gallium/pipe/resource.hpp"
#include "gl/types.hpp"

#include <map>
#include <vector>

namespace tepui::gl {

struct PixelStore {
    GLint alignment = 4;
    GLint row_length = 0;
    GLint image_height = 0;
    GLint skip_pixels = 0;
    GLint skip_rows = 0;
    GLint skip_images = 0;
    GLint swaps_bytes = 0;
    GLint lsb_first = 0;
};

// glPixelTransfer's and glPixelZoom's.
struct TransferSettings {
    std::array<float, 5> scale = {1, 1, 1, 1, 1}, bias = {}; // of red, green, blue, alpha and depth
    float index_shift = 0, index_offset = 0, maps_color = 0, maps_stencil = 0;
    std::array<float, 2> zoom = {1, 1};
};

struct PixelState {
    PixelStore pack;
    PixelStore unpack;
    TransferSettings transfer;
    std::array<std::vector<float>, 10> maps; // from GL_PIXEL_MAP_I_TO_I; an empty one has a single zero
    std::map<pipe::Format, Ref<pipe::Texture>> relays;
};

} // namespace tepui::gl
