#include "sim/sampler/sampler.hpp"

#include "sim/sampler/cube.hpp"

#include <algorithm>
#include <cmath>

namespace tepui::sim {
namespace {

constexpr int64_t texel_steps = 256;

// An index of -1 or `size` stands for the border.
int wrap_index(Wrap wrap, int64_t index, int64_t size) {
    const auto modulo = [](int64_t value, int64_t period) { return (value % period + period) % period; };
    const int64_t mirrored = index < 0 ? ~index : index;
    switch (wrap) {
    case Wrap::repeat: return modulo(index, size);
    case Wrap::mirror: return std::min(modulo(index, 2 * size), modulo(~index, 2 * size));
    case Wrap::edge: return std::clamp<int64_t>(index, 0, size - 1);
    case Wrap::mirror_once_edge: return std::min(mirrored, size - 1);
    case Wrap::half_border:
    case Wrap::border: return std::clamp<int64_t>(index, -1, size);
    default: return std::min(mirrored, size);
    }
}

// Skips the second value where it has no weight, which also keeps its infinities out.
template <class Value>
Float4 blend_taps(float weight, Value value) {
    const Float4 first = value(0);
    return weight == 0 ? first : first * (1 - weight) + value(1) * weight;
}

float squared_length(Float4 vector) {
    vector *= vector;
    return vector[0] + vector[1] + vector[2];
}

} // namespace

Sampler::Sampler(const Texture& texture, const SamplerState& state, Port& port)
    : texture_(texture), state_(state), port_(port),
      crosses_faces_(texture.shape == Shape::cube && state.seamless) {}

Footprint Sampler::footprint(Float4 along_x, Float4 along_y) const {
    const Surface& base = texture_.levels[0];
    const Texel size = {base.width, texture_.shape == Shape::line ? 0 : base.height,
                        texture_.shape == Shape::volume ? base.depth : 0};
    const Float4 scale = state_.normalized ? __builtin_convertvector(size, Float4) : splat(1);
    const float in_x = squared_length(along_x * scale);
    const float in_y = squared_length(along_y * scale);
    const float longer = std::max(in_x, in_y);
    Footprint result{0.5F * std::log2(longer), 1, in_x > in_y ? along_x : along_y};
    if (state_.max_anisotropy > 1 && longer > 1) {
        const float ratio = std::sqrt(longer / std::max(std::min(in_x, in_y), 1.0F));
        result.probes = std::lrint(saturate<float>(ratio, 1, state_.max_anisotropy));
        result.lod -= std::log2(static_cast<float>(result.probes));
    }
    return result;
}

float Sampler::lod(const Lookup& lookup) const {
    return std::max(
        {saturate(biased_lod(lookup), state_.min_lod, state_.max_lod), texture_.min_lod, lookup.min_lod});
}

Texel Sampler::sample(const Lookup& lookup) const {
    const float level = lod(lookup);
    const unsigned probes = lookup.footprint.probes;
    if (probes == 1 || texture_.format->codec.is_integer())
        return as_texel(filter_levels(lookup, level));
    Float4 sum{};
    Lookup probe = lookup;
    for (unsigned i = 0; i < probes; ++i) {
        probe.position = lookup.position + lookup.footprint.length * ((i + 0.5F) / probes - 0.5F);
        sum += filter_levels(probe, level);
    }
    return as_texel(sum / static_cast<float>(probes));
}

std::array<Texel, 4> Sampler::gather(const Lookup& lookup) const {
    const Surface& level = texture_.levels[nearest_level(lod(lookup))];
    const Taps x = taps(lookup, 0, level.width, Filter::linear);
    const Taps y = taps(lookup, 1, level.height, Filter::linear);
    std::array<Texel, 4> texels;
    for (unsigned i = 0; i < 4; ++i)
        texels[i] = as_texel(texel(lookup, level, x.index[i % 2], y.index[i / 2], lookup.layer));
    return texels;
}

unsigned Sampler::nearest_level(float lod) const {
    return state_.between_levels
               ? static_cast<unsigned>(saturate<float>(lod + 0.5F, 0, texture_.level_count - 1))
               : 0;
}

Float4 Sampler::filter_levels(const Lookup& lookup, float lod) const {
    if (texture_.format->codec.is_integer())
        return filter_level(lookup, nearest_level(lod), Filter::nearest);
    const Filter filter = lod > 0 ? state_.minify : state_.magnify;
    if (state_.between_levels != Filter::linear)
        return filter_level(lookup, nearest_level(lod), filter);
    lod = saturate<float>(lod, 0, texture_.level_count - 1);
    const auto level = static_cast<unsigned>(lod);
    return blend_taps(lod - level, [&](unsigned i) { return filter_level(lookup, level + i, filter); });
}

inline Sampler::Taps Sampler::taps(const Lookup& lookup, unsigned axis, int size, Filter filter) const {
    const bool linear = filter == Filter::linear;
    const double scale = (state_.normalized ? size : 1) * texel_steps;
    const double exact = saturate(lookup.position[axis] * scale, -0x1p50, 0x1p50);
    int64_t steps = std::llrint(exact);
    steps += lookup.offset[axis] * texel_steps -
             (!linear && state_.truncate && static_cast<double>(steps) > exact);

    const Wrap wrap = !crosses_faces_ ? state_.wrap[axis] : linear ? Wrap::half_border : Wrap::edge;
    if (wrap == Wrap::half_border || wrap == Wrap::mirror_once_half_border)
        steps = std::clamp(wrap == Wrap::half_border ? steps : std::abs(steps), int64_t{0},
                           size * texel_steps - !linear);
    if (linear)
        steps -= texel_steps / 2;
    const int64_t index = steps >> 8;
    const float weight = linear ? static_cast<float>(steps & 255) * (1.0F / texel_steps) : 0;
    if (index >= 0 && index + linear < size) [[likely]]
        return {{static_cast<int>(index), static_cast<int>(index + 1)}, weight};
    return {{wrap_index(wrap, index, size), wrap_index(wrap, index + 1, size)}, weight};
}

inline Float4 Sampler::compared(const Lookup& lookup, Texel value) const {
    if (!state_.compare)
        return as_floats(value);
    return Float4{holds(*state_.compare, lookup.reference, as_floats(value)[0]) ? 1.0F : 0.0F, 0, 0, 1};
}

inline Float4 Sampler::texel(const Lookup& lookup, const Surface& level, int x, int y, int z) const {
    if (!level.contains(x, y, z)) [[unlikely]]
        return texel_outside(lookup, level, x, y, z);
    return compared(lookup, texture_.format->read(port_, level, x, y, z));
}

[[gnu::flatten]] Float4 Sampler::filter_level(const Lookup& lookup, unsigned index, Filter filter) const {
    const Surface& level = texture_.levels[index];
    const Taps x = taps(lookup, 0, level.width, filter);
    const Taps y = texture_.shape == Shape::line ? Taps{} : taps(lookup, 1, level.height, filter);
    const Taps z = texture_.shape == Shape::volume
                       ? taps(lookup, 2, level.depth, state_.between_slices.value_or(filter))
                       : Taps{{static_cast<int>(lookup.layer)}};
    return blend_taps(z.weight, [&](unsigned k) {
        return blend_taps(y.weight, [&](unsigned j) {
            return blend_taps(x.weight, [&](unsigned i) {
                return texel(lookup, level, x.index[i], y.index[j], z.index[k]);
            });
        });
    });
}

[[gnu::noinline]] Float4 Sampler::texel_outside(const Lookup& lookup, const Surface& level, int x, int y,
                                                int z) const {
    if (!crosses_faces_ || !level.contains(0, 0, z))
        return compared(lookup, state_.border);
    const int inner_x = wrap_index(Wrap::edge, x, level.width);
    const int inner_y = wrap_index(Wrap::edge, y, level.height);
    // Only three texels meet at a corner, and their mean stands for the fourth.
    if (x != inner_x && y != inner_y) {
        const Float4 own = texel(lookup, level, inner_x, inner_y, z);
        if (texture_.format->codec.is_integer())
            return own;
        return (own + texel(lookup, level, inner_x, y, z) + texel(lookup, level, x, inner_y, z)) / 3;
    }
    const unsigned face = z % 6;
    const CubePoint next = onto_cube({face, (x + 0.5F) / level.width, (y + 0.5F) / level.height});
    const auto index = [](float position, uint32_t size) {
        return static_cast<int>(saturate<float>(position * size, 0, size - 1));
    };
    return texel(lookup, level, index(next.s, level.width), index(next.t, level.height),
                 z - face + next.face);
}

} // namespace tepui::sim
