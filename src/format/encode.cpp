// The endpoints are two texels that lie far apart, and each texel takes the step between them that is
// nearest.
#include "format/encode.hpp"

#include <algorithm>
#include <cstring>

namespace tepui::format {
namespace {

constexpr unsigned block_texels = 16;

struct Color {
    int red, green, blue;

    Color operator-(Color other) const { return {red - other.red, green - other.green, blue - other.blue}; }
    int dot(Color other) const { return red * other.red + green * other.green + blue * other.blue; }
};

uint32_t to_565(Color color) {
    const auto scale = [](int value, int largest) { return (value * largest + 127) / 255; };
    return scale(color.red, 31) << 11 | scale(color.green, 63) << 5 | scale(color.blue, 31);
}

Color from_565(uint32_t word) {
    const auto scale = [](uint32_t value, int largest) {
        return static_cast<int>(value & largest) * 255 / largest;
    };
    return {scale(word >> 11, 31), scale(word >> 5, 63), scale(word, 31)};
}

// Which of `steps` equal steps along a length is nearest to a distance.
class Stepper {
public:
    Stepper(int length, int steps) : scale_((int64_t{steps} << 32) / std::max(length, 1)), steps_(steps) {}

    int64_t operator()(int distance) const {
        return std::clamp<int64_t>((distance * scale_ + (1U << 31)) >> 32, 0, steps_);
    }

private:
    int64_t scale_, steps_;
};

uint64_t encode_color(const Tile& tile, bool has_holes) {
    const auto color_at = [&](size_t i) { return Color{tile[4 * i], tile[4 * i + 1], tile[4 * i + 2]}; };
    uint32_t holes = 0;
    for (size_t i = 0; has_holes && i < block_texels; ++i)
        holes |= (tile[4 * i + 3] < 128 ? 3U : 0) << 2 * i;
    const auto furthest_from = [&](Color color) {
        uint32_t best = 0; // the distance, and then the texel's number
        for (size_t i = 0; i < block_texels; ++i) {
            if (const Color gap = color_at(i) - color; (holes >> 2 * i & 1) == 0)
                best = std::max<uint32_t>(best, gap.dot(gap) * block_texels + i);
        }
        return color_at(best % block_texels);
    };
    const Color one_end = furthest_from(color_at(0));
    const auto [low, high] = std::minmax({to_565(one_end), to_565(furthest_from(one_end))});
    // Rising endpoints choose the mode with three colours and a hole.
    const uint32_t endpoints = holes != 0 ? low | high << 16 : high | low << 16;
    const Color first = from_565(endpoints & 0xffff), axis = from_565(endpoints >> 16) - first;
    const Stepper step_at(axis.dot(axis), holes != 0 ? 2 : 3);
    const uint32_t codes = holes != 0 ? 0b01'10'00 : 0b01'11'10'00;
    uint64_t indices = holes;
    for (size_t i = 0; i < block_texels; ++i)
        indices |= (codes >> 2 * step_at(axis.dot(color_at(i) - first)) & 3) << 2 * i;
    return endpoints | indices << 32;
}

// Reads every `stride`th byte.
uint64_t encode_channel(const uint8_t* in, size_t stride, bool is_signed) {
    const auto value_at = [&](size_t i) -> int {
        return is_signed ? std::max((in[i * stride] ^ 128) - 128, -127) : in[i * stride];
    };
    int low = 255, high = -128;
    for (size_t i = 0; i < block_texels; ++i) {
        low = std::min(low, value_at(i));
        high = std::max(high, value_at(i));
    }
    const Stepper step_at(high - low, 7);
    constexpr uint64_t codes = 017654320;
    uint64_t word = (high & 255) | (low & 255) << 8;
    for (size_t i = 0; i < block_texels; ++i)
        word |= (codes >> 3 * step_at(high - value_at(i)) & 7) << (16 + 3 * i);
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
