// Decodes image and sampler descriptors.
#pragma once

#include "amd/sim/device.hpp"
#include "sim/sampler/sampler.hpp"

namespace tepui::amd::sim {

using ImageWords = std::array<uint32_t, 8>;

struct ImageView {
    ImageWords words{};
    Texture texture; // without a format if the descriptor is null
    bool layered = false;
    unsigned samples = 1;
    std::array<uint8_t, 4> selects{}; // DstSel
    bool plain_selects = false;

    // From stored channels to those of the shader.
    Texel select(Texel stored) const { return plain_selects ? stored : reorder(stored); }

private:
    Texel reorder(Texel stored) const;
};

ImageView decode_image(const ImageWords& words, const Chip& chip);

// The border colour is in the image's stored channels.
SamplerState decode_sampler(const uint32_t* words, const ImageView& image, Device& device, bool compute);

} // namespace tepui::amd::sim
