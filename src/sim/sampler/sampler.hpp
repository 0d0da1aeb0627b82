// Filters a texture. Like the GPUs, it places a sample to 1/256 of a texel.
#pragma once

#include "sim/sampler/texture.hpp"

#include <optional>

namespace tepui::sim {

// With `half_border`, the coordinate stops at the edge, where a linear filter takes half of the border.
enum class Wrap : uint8_t {
    repeat,
    mirror,
    edge,
    mirror_once_edge,
    half_border,
    mirror_once_half_border,
    border,
    mirror_once_border,
};
enum class Filter : uint8_t { nearest, linear };

struct SamplerState {
    std::array<Wrap, 3> wrap{};
    Filter magnify = Filter::nearest;
    Filter minify = Filter::nearest;
    std::optional<Filter> between_slices; // if it differs from the others
    std::optional<Filter> between_levels;
    std::optional<Compare> compare;
    unsigned max_anisotropy = 1;
    float min_lod = 0;
    float max_lod = Texture::max_levels;
    float lod_bias = 0;
    bool normalized = true;
    bool seamless = true;
    bool truncate = true; // a nearest filter doesn't round to 1/256 first
    Texel border{};
};

// How much of the texture a pixel covers.
struct Footprint {
    float lod = 0;
    unsigned probes = 1;
    Float4 length{}; // along which the probes lie
};

struct Lookup {
    Float4 position{};  // in a cube, on the face
    uint32_t layer = 0; // in a cube, the face plus six for each cube before it
    Int4 offset{};
    float reference = 0;
    float min_lod = 0;
    Footprint footprint;
};

class Sampler {
public:
    Sampler(const Texture& texture, const SamplerState& state, Port& port);

    // From the change of position to the next pixel in x and in y.
    Footprint footprint(Float4 along_x, Float4 along_y) const;
    float biased_lod(const Lookup& lookup) const { return lookup.footprint.lod + state_.lod_bias; }
    // With the limits applied too.
    float lod(const Lookup& lookup) const;

    Texel sample(const Lookup& lookup) const;
    // The four texels of a linear filter: left to right in the first row, then in the second.
    std::array<Texel, 4> gather(const Lookup& lookup) const;

private:
    // Neighbouring texels along one axis, and the weight of the second.
    struct Taps {
        std::array<int, 2> index;
        float weight;
    };

    Taps taps(const Lookup& lookup, unsigned axis, int size, Filter filter) const;
    unsigned nearest_level(float lod) const;
    Float4 filter_levels(const Lookup& lookup, float lod) const;
    Float4 filter_level(const Lookup& lookup, unsigned level, Filter filter) const;
    Float4 texel(const Lookup& lookup, const Surface& level, int x, int y, int z) const;
    Float4 texel_outside(const Lookup& lookup, const Surface& level, int x, int y, int z) const;
    Float4 compared(const Lookup& lookup, Texel value) const;

    const Texture& texture_;
    const SamplerState& state_;
    Port& port_;
    bool crosses_faces_;
};

} // namespace tepui::sim
