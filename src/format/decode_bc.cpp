// S3TC and RGTC (BC1 to BC5). A block is two endpoints and a little-endian list of indices, row by row.
#include "format/decode.hpp"

#include <algorithm>
#include <cstring>

namespace tepui::format {
namespace {

uint64_t little_endian_word(const std::byte* block) {
    uint64_t word = 0;
    std::memcpy(&word, block, sizeof word);
    return word;
}

// The value `step` steps of `steps` from `first` to `last`, rounded to nearest.
int interpolate(int first, int last, int step, int steps) {
    const int sum = first * (steps - step) + last * step;
    return (2 * sum + (sum < 0 ? -steps : steps)) / (2 * steps);
}

// BC1 alone has a three-colour mode, whose fourth entry is black, or transparent if the format has alpha.
Tile decode_bc_color(uint64_t word, const Description& description) {
    const unsigned endpoints[2] = {static_cast<uint16_t>(word), static_cast<uint16_t>(word >> 16)};
    const bool four_colors = description.block_bytes == 16 || endpoints[0] > endpoints[1];
    uint8_t palette[4][4] = {{0, 0, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, 255}};
    for (size_t c = 0; c < 3; ++c) {
        const Channel channel = describe(Format::r5g6b5_unorm_pack16).color[c];
        const int largest = (1 << channel.bits) - 1;
        for (size_t i = 0; i < 2; ++i)
            palette[i][c] =
                interpolate(0, 255, static_cast<int>(endpoints[i] >> channel.shift) & largest, largest);
        palette[2][c] = interpolate(palette[0][c], palette[1][c], 1, four_colors ? 3 : 2);
        palette[3][c] = four_colors ? interpolate(palette[0][c], palette[1][c], 2, 3) : 0;
    }
    if (!four_colors && description.has_alpha())
        palette[3][3] = 0;
    Tile tile;
    for (size_t i = 0; i < 16; ++i)
        std::memcpy(&tile[4 * i], palette[word >> (32 + 2 * i) & 3], 4);
    return tile;
}

// One interpolated channel, written to every `stride`th byte.
void decode_bc_channel(uint64_t word, bool is_signed, uint8_t* out, size_t stride) {
    const int lowest = is_signed ? -127 : 0;
    const auto endpoint = [&](int shift) {
        const auto byte = static_cast<int>(word >> shift & 255);
        return is_signed ? (byte ^ 128) - 128 : byte;
    };
    const int steps = endpoint(0) > endpoint(8) ? 7 : 5;
    int palette[8] = {std::max(endpoint(0), lowest), std::max(endpoint(8), lowest)};
    palette[6] = lowest;
    palette[7] = is_signed ? 127 : 255;
    for (int step = 1; step < steps; ++step)
        palette[step + 1] = interpolate(palette[0], palette[1], step, steps);
    for (size_t i = 0; i < 16; ++i)
        out[i * stride] = static_cast<uint8_t>(palette[word >> (16 + 3 * i) & 7]);
}

} // namespace

Tile decode_bc_block(Format compressed, const std::byte* block) {
    const Description& description = describe(compressed);
    if (const size_t channels = description.channel_count(); channels <= 2) {
        Tile tile;
        for (size_t c = 0; c < channels; ++c)
            decode_bc_channel(little_endian_word(block + 8 * c), description.numeric == Numeric::snorm,
                              &tile[c], channels);
        return tile;
    }
    Tile tile = decode_bc_color(little_endian_word(block + description.block_bytes - 8), description);
    const uint64_t alpha = little_endian_word(block);
    if (description.color[3].bits == 8) {
        decode_bc_channel(alpha, false, &tile[3], 4);
    } else if (description.color[3].bits == 4) {
        for (size_t i = 0; i < 16; ++i)
            tile[4 * i + 3] = (alpha >> 4 * i & 15) * 17;
    }
    return tile;
}

} // namespace tepui::format
