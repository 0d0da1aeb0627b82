#pragma once
// A frame of YUV video, which a draw converts to RGB.

#include "gallium/pipe/context.hpp"
#include "gallium/pipe/screen.hpp"

namespace tepui::aux {

struct VideoEncoding {
    enum class Space : uint8_t { bt601, bt709, bt2020 };

    Space space = Space::bt601;
    bool is_full_range = false;
    std::array<uint8_t, 2> chroma_step = {1, 1}; // pixels from one sample to the next, across and down
    std::array<bool, 2> is_cosited = {};         // with the first of those, rather than amid them
};

// Serves every frame of a screen.
Ref<pipe::Program> make_video_program(pipe::Screen& screen);

class VideoFrame final : public RefCounted {
public:
    struct Component {
        Ref<pipe::Texture> texture;
        uint8_t channel = 0;
    };

    // Luma comes first, then the blue and red differences.
    VideoFrame(pipe::Screen& screen, Ref<pipe::Program> program, std::array<Component, 3> components,
               const VideoEncoding& encoding);

    // Fills `picture` from what the planes hold now.
    void convert(pipe::Context& context) const;

    const Ref<pipe::Texture> picture;

    struct Constants {
        std::array<float, 4> scales; // from a pixel's position to the coordinates of luma, and of chroma
        std::array<float, 4> chroma_bias;
        std::array<std::array<float, 4>, 4> terms; // the colour that each component adds, and a constant
    };

private:
    const Ref<pipe::Program> program_;
    const Ref<pipe::Sampler> sampler_;
    const std::array<Component, 3> components_;
    Constants constants_ = {};
};

} // namespace tepui::aux
