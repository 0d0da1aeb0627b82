// The endpoints are the two texels that lie furthest apart, and each texel takes the nearest entry of the
// palette that the decoder makes of them.
#include "format/encode.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <tuple>

namespace tepui::format {
namespace {

constexpr unsigned block_texels = 16;

template <class Distance>
uint64_t nearest_entry(unsigned count, const Distance& distance) {
    unsigned best = 0;
    for (unsigned entry = 1; entry < count; ++entry)
        best = distance(entry) < distance(best) ? entry : best;
    return best;
}

Tile decode_word(Format format, uint64_t word) {
    return decode_block(format, reinterpret_cast<const std::byte*>(&word));
}

int color_distance(const uint8_t* a, const uint8_t* b) {
    return std::inner_product(a, a + 3, b, 0, std::plus(), [](int x, int y) { return (x - y) * (x - y); });
}

uint16_t to_565(const uint8_t* texel) {
    const auto scale = [&](unsigned channel, unsigned largest) {
        return (texel[channel] * largest + 127) / 255;
    };
    return static_cast<uint16_t>(scale(0, 31) << 11 | scale(1, 63) << 5 | scale(2, 31));
}

uint64_t encode_color(const Tile& tile, bool has_holes) {
    const auto is_hole = [&](size_t i) { return has_holes && tile[4 * i + 3] < 128; };
    uint16_t low = 0;
    uint16_t high = 0;
    int widest = -1;
    bool any_hole = false;
    for (size_t i = 0; i < block_texels; ++i) {
        any_hole |= is_hole(i);
        for (size_t j = i; j < block_texels && !is_hole(i); ++j) {
            if (const int width = color_distance(&tile[4 * i], &tile[4 * j]); width > widest && !is_hole(j)) {
                widest = width;
                std::tie(low, high) = std::minmax({to_565(&tile[4 * i]), to_565(&tile[4 * j])});
            }
        }
    }
    // Rising endpoints choose the mode with three colours and a hole.
    uint64_t word = any_hole ? low | uint32_t{high} << 16 : high | uint32_t{low} << 16;
    const Tile palette = decode_word(Format::bc1_rgb_unorm_block, word | uint64_t{0b11'10'01'00} << 32);
    const unsigned entries = any_hole || low == high ? 3 : 4;
    for (size_t i = 0; i < block_texels; ++i) {
        const auto distance = [&](size_t entry) { return color_distance(&palette[4 * entry], &tile[4 * i]); };
        word |= (is_hole(i) ? 3 : nearest_entry(entries, distance)) << (32 + 2 * i);
    }
    return word;
}

// Reads every `stride`th byte.
uint64_t encode_channel(const uint8_t* in, size_t stride, bool is_signed) {
    const auto value_of = [&](uint8_t byte) { return is_signed ? std::max((byte ^ 128) - 128, -127) : byte; };
    std::array<int, block_texels> values{};
    for (size_t i = 0; i < block_texels; ++i)
        values[i] = value_of(in[i * stride]);
    const auto [low, high] = std::ranges::minmax(values);
    uint64_t word = (high & 255) | (low & 255) << 8;
    const Tile palette = decode_word(is_signed ? Format::bc4_snorm_block : Format::bc4_unorm_block,
                                     word | uint64_t{076543210} << 16);
    for (size_t i = 0; i < block_texels; ++i) {
        const auto distance = [&](size_t entry) { return std::abs(value_of(palette[entry]) - values[i]); };
        word |= nearest_entry(8, distance) << (16 + 3 * i);
    }
    return word;
}

uint64_t encode_explicit_alpha(const Tile& tile) {
    uint64_t word = 0;
    for (size_t i = 0; i < block_texels; ++i)
        word |= uint64_t{(tile[4 * i + 3] + 8U) / 17} << 4 * i;
    return word;
}

} // namespace

void encode_block(Format compressed, const Tile& tile, std::byte* block) {
    const Description& description = describe(compressed);
    std::array<uint64_t, 2> words{};
    if (const size_t channels = description.channel_count(); channels <= 2) {
        for (size_t c = 0; c < channels; ++c)
            words[c] = encode_channel(&tile[c], channels, description.numeric == Numeric::snorm);
    } else if (description.block_bytes == 8) {
        words[0] = encode_color(tile, description.has_alpha());
    } else {
        words[0] =
            description.color[3].bits == 4 ? encode_explicit_alpha(tile) : encode_channel(&tile[3], 4, false);
        words[1] = encode_color(tile, false);
    }
    std::memcpy(block, words.data(), description.block_bytes);
}

} // namespace tepui::format
