// The endpoints are two texels that lie far apart, and each texel takes the nearest entry of the palette that
// the decoder makes of them.
#include "format/encode.hpp"

#include "util/lanes.hpp"

#include <algorithm>
#include <cstring>

namespace tepui::format {
namespace {

constexpr unsigned block_texels = 16;

// A number for each texel of a block. Loops over these are plain enough for the compiler to put in vectors.
using Values = std::array<int32_t, block_texels>;

template <class Make>
Values each_texel(Make make) {
    Values values; // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (int32_t i = 0; i < int32_t{block_texels}; ++i)
        values[i] = make(i);
    return values;
}

int32_t greatest(const Values& values) {
    int32_t most = INT32_MIN;
    for (const int32_t value : values)
        most = std::max(most, value);
    return most;
}

// Each in the low three bits of its number.
template <class Distances>
Values nearest_entries(int32_t count, Distances distances_to) {
    Values best = each_texel([](int32_t) { return INT32_MAX; });
    for (int32_t entry = 0; entry < count; ++entry) {
        const Values distances = distances_to(entry);
        best = each_texel([&](int32_t i) { return std::min(best[i], distances[i] << 3 | entry); });
    }
    return best;
}

uint64_t pack_entries(const Values& entries, unsigned bits) {
    uint64_t word = 0;
    for (unsigned i = 0; i < block_texels; ++i)
        word |= static_cast<uint64_t>(entries[i] & 7) << bits * i;
    return word;
}

Tile decode_word(Format format, uint64_t word) {
    return decode_block(format, reinterpret_cast<const std::byte*>(&word));
}

uint16_t to_565(const uint8_t* texel) {
    const auto scale = [&](unsigned channel, unsigned largest) {
        return (texel[channel] * largest + 127) / 255;
    };
    return static_cast<uint16_t>(scale(0, 31) << 11 | scale(1, 63) << 5 | scale(2, 31));
}

uint64_t encode_color(const Tile& tile, bool has_holes) {
    Values words; // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::memcpy(words.data(), tile.data(), sizeof words);
    const Values holes = each_texel([&](int32_t i) { return has_holes && words[i] >= 0 ? 1 : 0; });
    const auto distances_to = [&](const uint8_t* color) {
        return each_texel([&, red = color[0], green = color[1], blue = color[2]](int32_t i) {
            const int32_t r = (words[i] & 255) - red, g = (words[i] >> 8 & 255) - green,
                          b = (words[i] >> 16 & 255) - blue;
            return r * r + g * g + b * b;
        });
    };
    const auto furthest_from = [&](const uint8_t* color) {
        const Values distances = distances_to(color);
        const Values keys = each_texel([&](int32_t i) { return holes[i] != 0 ? -1 : distances[i] << 4 | i; });
        return &tile[size_t{4} * (greatest(keys) & 15)];
    };
    const uint8_t* const one_end = furthest_from(furthest_from(tile.data()));
    const auto [low, high] = std::minmax({to_565(one_end), to_565(furthest_from(one_end))});
    // Rising endpoints choose the mode with three colours and a hole.
    const bool any_hole = greatest(holes) != 0;
    const uint64_t word = any_hole ? low | uint32_t{high} << 16 : high | uint32_t{low} << 16;
    const Tile palette = decode_word(Format::bc1_rgb_unorm_block, word | uint64_t{0b11'10'01'00} << 32);
    const Values nearest = nearest_entries(any_hole || low == high ? 3 : 4,
                                           [&](size_t entry) { return distances_to(&palette[4 * entry]); });
    return word | pack_entries(each_texel([&](int32_t i) { return holes[i] != 0 ? 3 : nearest[i]; }), 2)
                      << 32;
}

// Reads every `stride`th byte.
uint64_t encode_channel(const uint8_t* in, size_t stride, bool is_signed) {
    const auto value_of = [&](uint8_t byte) { return is_signed ? std::max((byte ^ 128) - 128, -127) : byte; };
    const Values values = each_texel([&](size_t i) { return value_of(in[i * stride]); });
    const int32_t low = -greatest(each_texel([&](int32_t i) { return -values[i]; }));
    const uint64_t word = (greatest(values) & 255) | (low & 255) << 8;
    const Tile palette = decode_word(is_signed ? Format::bc4_snorm_block : Format::bc4_unorm_block,
                                     word | uint64_t{076543210} << 16);
    const auto distances_to = [&](size_t entry) {
        return each_texel(
            [&, value = value_of(palette[entry])](int32_t i) { return std::abs(value - values[i]); });
    };
    return word | pack_entries(nearest_entries(8, distances_to), 3) << 16;
}

uint64_t encode_explicit_alpha(const Tile& tile) {
    uint64_t word = 0;
    for (size_t i = 0; i < block_texels; ++i)
        word |= uint64_t{(tile[4 * i + 3] + 8U) / 17} << 4 * i;
    return word;
}

} // namespace

TEPUI_WIDE_LANES void encode_block(Format compressed, const Tile& tile, std::byte* block) {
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
