// ETC1, ETC2 and EAC. A block is a big-endian 64-bit word, whose texels are numbered column by column.
#include "format/decode.hpp"
#include "util/lanes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tepui::format {
namespace {

class EtcWord {
public:
    explicit EtcWord(const std::byte* block) {
        for (size_t i = 0; i < 8; ++i)
            bits_ = bits_ << 8 | static_cast<uint64_t>(block[i]);
    }

    // Bits `high` down to `low`.
    int operator()(int high, int low) const {
        return static_cast<int>(bits_ >> low & ((1U << (high - low + 1)) - 1));
    }
    int operator()(int bit) const { return (*this)(bit, bit); }

private:
    uint64_t bits_ = 0;
};

using Rgb = std::array<int, 3>;
using Rgba8 = std::array<uint8_t, 4>;
using EtcPalette = std::array<Rgba8, 4>;

int widen_to_byte(int value, int bits) {
    return value << (8 - bits) | value >> (2 * bits - 8);
}

Rgb widen_to_bytes(const Rgb& color, int bits) {
    return {widen_to_byte(color[0], bits), widen_to_byte(color[1], bits), widen_to_byte(color[2], bits)};
}

// Two colours at once.
[[gnu::always_inline]] inline std::array<Rgba8, 2> brighten(const Rgb& color, int first, int second) {
    using Shorts = Lanes<int16_t, 8>;
    using Pairs = Lanes<uint64_t, 2>;
    const auto spread = [](int amount) { return static_cast<uint16_t>(amount) * uint64_t{0x1'0001'0001}; };
    const uint64_t base = uint16_t(color[0]) | uint64_t{uint16_t(color[1])} << 16 |
                          uint64_t{uint16_t(color[2])} << 32 | uint64_t{255} << 48;
    const Shorts least = {}, most = least + 255;
    Shorts sum = std::bit_cast<Shorts>(Pairs{base, base}) +
                 std::bit_cast<Shorts>(Pairs{spread(first), spread(second)});
    sum = sum < least ? least : sum;
    return std::bit_cast<std::array<Rgba8, 2>>(
        __builtin_convertvector(sum > most ? most : sum, Lanes<uint8_t, 8>));
}

Rgba8 brighten(const Rgb& color, int amount) {
    return brighten(color, amount, 0)[0];
}

// Where texel `index` of a block lies in a tile.
size_t tile_position(int index) {
    return index % 4 * 4 + index / 4;
}

// Paints each half of the block from its palette. Where the block isn't opaque, entry 2 is transparent.
Tile paint(const EtcWord& word, std::array<EtcPalette, 2> palettes, bool opaque) {
    if (!opaque)
        palettes[0][2] = palettes[1][2] = {};
    const bool stacked = word(32) != 0;
    Tile tile;
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
        const EtcPalette& palette = palettes[stacked ? i % 4 / 2 : i / 8];
        std::memcpy(&tile[4 * tile_position(i)], palette[word(16 + i) * 2 + word(i)].data(), 4);
    }
    return tile;
}

Tile decode_halves(const EtcWord& word, const Rgb& first, const Rgb& second, bool opaque) {
    constexpr int modifiers[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                     {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const auto palette = [&](const Rgb& base, int table) -> EtcPalette {
        const int small = opaque ? modifiers[table][0] : 0;
        const int large = modifiers[table][1];
        return std::bit_cast<EtcPalette>(
            std::array{brighten(base, small, large), brighten(base, -small, -large)});
    };
    return paint(word, {palette(first, word(39, 37)), palette(second, word(36, 34))}, opaque);
}

constexpr int paint_distances[8] = {3, 6, 11, 16, 23, 32, 41, 64};

Tile decode_t_mode(const EtcWord& word, bool opaque) {
    const Rgb first = widen_to_bytes({word(60, 59) << 2 | word(57, 56), word(55, 52), word(51, 48)}, 4);
    const Rgb second = widen_to_bytes({word(47, 44), word(43, 40), word(39, 36)}, 4);
    const int distance = paint_distances[word(35, 34) << 1 | word(32)];
    const EtcPalette palette{brighten(first, 0), brighten(second, distance), brighten(second, 0),
                             brighten(second, -distance)};
    return paint(word, {palette, palette}, opaque);
}

Tile decode_h_mode(const EtcWord& word, bool opaque) {
    const Rgb first =
        widen_to_bytes({word(62, 59), word(58, 56) << 1 | word(52), word(51) << 3 | word(49, 47)}, 4);
    const Rgb second = widen_to_bytes({word(46, 43), word(42, 39), word(38, 35)}, 4);
    const int distance = paint_distances[word(34) << 2 | word(32) << 1 | (first >= second ? 1 : 0)];
    const EtcPalette palette{brighten(first, distance), brighten(first, -distance),
                             brighten(second, distance), brighten(second, -distance)};
    return paint(word, {palette, palette}, opaque);
}

Tile decode_planar(const EtcWord& word) {
    const auto color = [](int red, int green, int blue) -> Rgb {
        return {widen_to_byte(red, 6), widen_to_byte(green, 7), widen_to_byte(blue, 6)};
    };
    const Rgb origin =
        color(word(62, 57), word(56) << 6 | word(54, 49), word(48) << 5 | word(44, 43) << 3 | word(41, 39));
    const Rgb right = color(word(38, 34) << 1 | word(32), word(31, 25), word(24, 19));
    const Rgb bottom = color(word(18, 13), word(12, 6), word(5, 0));
    Tile tile;
    for (int i = 0; i < 16; ++i) {
        Rgb texel;
        for (size_t c = 0; c < 3; ++c)
            texel[c] =
                (i / 4 * (right[c] - origin[c]) + i % 4 * (bottom[c] - origin[c]) + 4 * origin[c] + 2) >> 2;
        std::memcpy(&tile[4 * tile_position(i)], brighten(texel, 0).data(), 4);
    }
    return tile;
}

// Bit 33 selects differential mode, except with punch-through alpha, where it marks an opaque block.
// A difference that overflows selects one of the modes that ETC2 added.
Tile decode_etc_color(const EtcWord& word, bool punch_through) {
    if (!punch_through && word(33) == 0) {
        return decode_halves(word, widen_to_bytes({word(63, 60), word(55, 52), word(47, 44)}, 4),
                             widen_to_bytes({word(59, 56), word(51, 48), word(43, 40)}, 4), true);
    }
    const bool opaque = word(33) != 0;
    const Rgb first{word(63, 59), word(55, 51), word(47, 43)};
    Rgb second;
    for (int c = 0; c < 3; ++c)
        second[c] = first[c] + (word(58 - 8 * c, 56 - 8 * c) ^ 4) - 4;
    const auto overflows = [](int value) { return value < 0 || value > 31; };
    if (overflows(second[0]))
        return decode_t_mode(word, opaque);
    if (overflows(second[1]))
        return decode_h_mode(word, opaque);
    if (overflows(second[2]))
        return decode_planar(word);
    return decode_halves(word, widen_to_bytes(first, 5), widen_to_bytes(second, 5), opaque);
}

// The specification's table lists the negative modifiers; each positive one is its complement.
int eac_modifier(const EtcWord& word, int texel) {
    constexpr int8_t negatives[16][4] = {
        {-3, -6, -9, -15}, {-3, -7, -10, -13}, {-2, -5, -8, -13}, {-2, -4, -6, -13},
        {-3, -6, -8, -12}, {-3, -7, -9, -11},  {-4, -7, -8, -11}, {-3, -5, -8, -11},
        {-2, -6, -8, -10}, {-2, -5, -8, -10},  {-2, -4, -8, -10}, {-2, -5, -7, -10},
        {-3, -4, -7, -10}, {-1, -2, -3, -10},  {-4, -6, -8, -9},  {-3, -5, -7, -9}};
    const int index = word(47 - 3 * texel, 45 - 3 * texel);
    const auto negative = int{negatives[word(51, 48)][index % 4]};
    return index < 4 ? negative : -negative - 1;
}

// An 11-bit value, widened to 16 bits.
uint16_t eac_11_bit_texel(const EtcWord& word, int texel, bool is_signed) {
    const int offset = eac_modifier(word, texel) * std::max(word(55, 52) * 8, 1);
    if (!is_signed) {
        const int value = std::clamp(word(63, 56) * 8 + 4 + offset, 0, 2047);
        return value << 5 | value >> 6;
    }
    const int base = std::max((word(63, 56) ^ 128) - 128, -127);
    const int value = std::clamp(base * 8 + offset, -1023, 1023);
    const int magnitude = std::abs(value) << 5 | std::abs(value) >> 5;
    return static_cast<uint16_t>(value < 0 ? -magnitude : magnitude);
}

Tile decode_eac_channels(const std::byte* block, size_t channels, bool is_signed) {
    Tile tile;
    for (size_t c = 0; c < channels; ++c) {
        const EtcWord word(block + 8 * c);
        for (int i = 0; i < 16; ++i) {
            const uint16_t value = eac_11_bit_texel(word, i, is_signed);
            std::memcpy(&tile[2 * (tile_position(i) * channels + c)], &value, 2);
        }
    }
    return tile;
}

} // namespace

Tile decode_etc_block(Format compressed, const std::byte* block) {
    const Description& description = describe(compressed);
    if (description.channel_count() <= 2)
        return decode_eac_channels(block, description.channel_count(), description.numeric == Numeric::snorm);
    if (description.block_bytes == 8)
        return decode_etc_color(EtcWord(block), description.has_alpha());

    Tile tile = decode_etc_color(EtcWord(block + 8), false);
    const EtcWord alpha(block);
    for (int i = 0; i < 16; ++i)
        tile[4 * tile_position(i) + 3] =
            std::clamp(alpha(63, 56) + eac_modifier(alpha, i) * alpha(55, 52), 0, 255);
    return tile;
}

} // namespace tepui::format
