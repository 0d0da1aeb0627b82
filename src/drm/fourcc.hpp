// The kernel's names for the formats of shared pixels.
#pragma once

#include "format/format.hpp"

#include <array>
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

// A format of video frames, as the three images in it: luma, and then the blue and red differences.
struct VideoFourcc {
    struct Component {
        uint8_t plane;
        format::Format format; // as which the plane is read
        uint8_t channel;
    };

    uint32_t code;
    uint8_t planes;
    uint8_t chroma_width, chroma_height; // the pixels that share a sample
    std::array<Component, 3> components;
};

std::span<const VideoFourcc> video_fourccs();
const VideoFourcc* find_video_fourcc(uint32_t code);

} // namespace tepui::drm
