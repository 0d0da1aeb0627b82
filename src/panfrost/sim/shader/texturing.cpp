// The texture pipe. A coordinate's z is also the reference or the sample, and its w is the layer.
#include "panfrost/sim/shader/shader.hpp"

#include "sim/sampler/cube.hpp"
#include "util/bits.hpp"

#include <algorithm>
#include <cmath>

namespace tepui::mali::sim {
namespace {

constexpr unsigned cube_bits = 29;
constexpr float cube_steps = 1 << (cube_bits - 1);

// Three bits name a source: whether it is full, which register, and which half. Halves stay unconverted.
Texel read_source(const Thread& thread, unsigned name, uint8_t swizzle) {
    const Texel words = thread.registers[thread.texture_sources + (name >> 1 & 1)];
    const auto halves = std::bit_cast<std::array<int16_t, 8>>(words);
    Texel value;
    for (unsigned lane = 0; lane < 4; ++lane)
        value[lane] =
            name & 1 ? words[swizzled(swizzle, lane)] : halves[(name & 4) + swizzled(swizzle, lane)];
    return value;
}

Float4 as_reals(Texel value, bool is_full) {
    return is_full ? as_floats(value) : widen_halves(value & 0xffff);
}

Texel read_scalar(const Thread& thread, unsigned name) {
    return read_source(thread, name, name >> 3 & 3);
}

Texel coordinate_bits(const Thread& thread, const TextureWord& word) {
    return read_source(thread, word.source_full | word.source << 1 | word.source_upper << 2,
                       word.source_swizzle);
}

Float4 coordinates(const Thread& thread, const TextureWord& word) {
    return as_reals(coordinate_bits(thread, word), word.source_full);
}

CubePoint unpack_cube_point(Float4 packed) {
    const Texel words = as_texel(packed);
    return {std::min(words[0] >> cube_bits, 5U), (words[0] << 3 >> 3) / cube_steps, words[1] / cube_steps};
}

// From the lane on the left or above, to the one beside it.
Float4 change_along(unsigned axis, const Thread& thread, const TextureWord& word,
                    std::span<const Thread> quad) {
    const auto position = [&](unsigned lane) {
        const Float4 given = coordinates(quad[lane], word);
        if (word.dimension != desc::Dimension::cube)
            return given;
        const CubePoint point =
            seen_from(unpack_cube_point(coordinates(thread, word)).face, unpack_cube_point(given));
        return Float4{point.s, point.t};
    };
    return position(thread.lane | 1U << axis) - position(thread.lane & ~(1U << axis));
}

Int4 offsets(const Thread& thread, const TextureWord& word) {
    const auto bits = static_cast<int32_t>(word.offset);
    if (word.offset_in_register)
        return std::bit_cast<Int4>(read_source(thread, bits, bits >> 3));
    return Int4{bits << 28, bits << 24, bits << 20} >> 28;
}

Texel fetch_texel(Gpu& gpu, TextureView& view, const Thread& thread, const TextureWord& word) {
    const bool is_volume = word.dimension == desc::Dimension::d3;
    const Texel given = coordinate_bits(thread, word);
    const Texel place = given + std::bit_cast<Texel>(offsets(thread, word));
    const uint32_t level = word.lod_in_register ? read_scalar(thread, word.lod)[0] : word.lod & 0xff;
    const uint32_t y = word.dimension == desc::Dimension::d1 ? 0 : place[1], z = is_volume ? place[2] : 0;
    const uint32_t sample = is_volume ? 0 : given[2];
    if (level > view.descriptor.last_level || given[3] > view.descriptor.last_layer ||
        sample >= view.samples())
        return Texel{};
    const Surface& surface = view.layer(given[3], sample).levels[level];
    return surface.contains(place[0], y, z)
               ? view.swizzled(view.format.read(gpu.texels, surface, place[0], y, z))
               : Texel{};
}

void write_result(Texel& dest, const TextureWord& word, Texel value) {
    if (word.type == TextureWord::real && word.modifier != 0) {
        const float high = word.modifier == modifier::clamp_positive ? INFINITY : 1;
        value = as_texel(
            saturate(as_floats(value), splat(word.modifier == modifier::clamp_signed ? -1 : 0), splat(high)));
    }
    if (!word.dest_full && word.type == TextureWord::real)
        value = narrow_to_halves(as_floats(value));
    auto halves = std::bit_cast<std::array<uint16_t, 8>>(dest);
    for (const unsigned lane : SetBits<uint32_t>(word.mask))
        halves[4 * word.dest_upper + lane] = dest[lane] = value[swizzled(word.swizzle, lane)];
    if (!word.dest_full)
        dest = std::bit_cast<Texel>(halves);
}

} // namespace

Texel pack_cube_point(Float4 direction) {
    const float x = direction[0], y = direction[1], z = direction[2];
    const unsigned axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x);
    const bool is_negative = direction[axis] < 0;
    const float sign = is_negative ? -1 : 1;
    const auto steps = [&](float across) {
        return static_cast<uint32_t>(saturate(0.5 + 0.5 * across / std::abs(direction[axis]), 0.0, 1.0) *
                                     cube_steps);
    };
    return Texel{(2 * axis + is_negative) << cube_bits | steps(axis == 0   ? -sign * z
                                                               : axis == 1 ? x
                                                                           : sign * x),
                 steps(axis == 1 ? sign * z : -y)};
}

Texel Shader::sample(const Thread& thread, const TextureWord& word, std::span<const Thread> quad) {
    TextureTable::Binding& binding =
        textures.bind(word.texture_in_register ? read_scalar(thread, word.texture)[0] : word.texture,
                      word.sampler_in_register ? read_scalar(thread, word.sampler)[0] : word.sampler);
    TextureView& view = binding.view;
    if (word.op == TextureWord::fetch)
        return fetch_texel(gpu_, view, thread, word);
    if (word.dimension != view.descriptor.dimension)
        bad_data("a texture of dimension {} is sampled as one of {}", view.descriptor.dimension,
                 +word.dimension);

    const Float4 given = coordinates(thread, word);
    const bool compares = word.mode == TextureWord::shadow || word.mode == TextureWord::gather_shadow;
    binding.sampler.compare = compares ? std::optional(binding.compare) : std::nullopt;
    const uint32_t layer = std::lrint(saturate<float>(given[3], 0, view.descriptor.last_layer));
    const Sampler sampler(view.layer(layer), binding.sampler, gpu_.texels);

    Lookup lookup{.position = given, .offset = offsets(thread, word)};
    lookup.reference = as_floats(view.format.codec.clamp(as_texel(given)))[2];
    if (word.dimension == desc::Dimension::cube) {
        const CubePoint point = unpack_cube_point(given);
        lookup.position = Float4{point.s, point.t};
        lookup.layer = point.face;
    }
    if (!quad.empty()) {
        const auto spatial = [&](Float4 change) { // the other components may hold anything
            return Float4{change[0], word.dimension == desc::Dimension::d1 ? 0 : change[1],
                          word.dimension == desc::Dimension::d3 ? change[2] : 0};
        };
        lookup.footprint = sampler.footprint(spatial(change_along(0, thread, word, quad)),
                                             spatial(change_along(1, thread, word, quad)));
    }
    lookup.footprint.lod +=
        word.lod_in_register ? as_reals(read_scalar(thread, word.lod), word.lod & 1)[0] : word.lod / 256.0F;
    if (word.mode < TextureWord::gather_shadow)
        return view.swizzled(sampler.sample(lookup));

    const std::array<Texel, 4> texels = sampler.gather(lookup);
    const auto gathered = [&](unsigned index) {
        return compares ? texels[index][0] : view.swizzled(texels[index])[word.mode % 4];
    };
    return Texel{gathered(0), gathered(1), gathered(2), gathered(3)};
}

void Shader::texture(Thread& thread, const Step& step, std::span<const Thread> quad) {
    const TextureWord& word = step.bundle.texture;
    if (!quad.empty() && thread.has_ended_helpers)
        bad_data("a derivative is taken after the helper invocations were ended");
    Texel& dest = thread.registers[(gpu_.model.aliases_textures ? 0 : texture_results) + word.dest];
    thread.has_ended_helpers |= word.helpers == TextureWord::end;
    if (thread.is_helper && word.helpers != TextureWord::run) {
        write_result(dest, word, Texel{} + poison);
        if (word.helpers == TextureWord::end)
            thread.step = nullptr;
    } else if (word.op == TextureWord::derivative) {
        const Texel change = as_texel(change_along(word.mode, thread, word, quad));
        write_result(dest, word, Texel{change[0], change[1], poison, poison});
    } else {
        write_result(dest, word, sample(thread, word, quad));
    }
}

} // namespace tepui::mali::sim
