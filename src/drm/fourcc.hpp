// The kernel's names for the formats of shared pixels.
#pragma once

#include "format/format.hpp"

#include <span>

namespace tepui::drm {

struct Fourcc {
    uint32_t code;
    format::Format format;
    bool has_alpha; // if not, any such bits are padding
};

std::span<const Fourcc> fourccs();
// Both return null if there is none. sRGB formats go by the names of their linear twins.
const Fourcc* find_fourcc(uint32_t code);
const Fourcc* find_fourcc(format::Format format, bool has_alpha);

} // namespace tepui::drm
