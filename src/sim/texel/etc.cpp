// ETC2 and EAC, from the Khronos Data Format Specification.
#include "sim/texel/blocks.hpp"

#include <algorithm>
#include <cstring>

namespace tepui::sim {
namespace {

// Eight bytes, most significant first, whose texels count down the columns.
struct EtcWord {
    EtcWord(const uint8_t* block, unsigned index) : x(index % 4), y(index / 4) {
        std::memcpy(&bits, block, sizeof bits);
        bits = __builtin_bswap64(bits);
    }

    int operator()(unsigned high, unsigned low) const { return bits << (63 - high) >> (63 - high + low); }
    int operator()(unsigned bit) const { return bits >> bit & 1; }

    uint64_t bits = 0;
    int x, y;
};

Int4 repeat_to_8_bits(Int4 value, Int4 bits) {
    return value << (8 - bits) | value >> (2 * bits - 8);
}

Int4 planar_color(const EtcWord& w) {
    const auto color = [](int r, int g, int b) { return repeat_to_8_bits(Int4{r, g, b}, Int4{6, 7, 6, 8}); };
    const Int4 origin = color(w(62, 57), w(56) << 6 | w(54, 49), w(48) << 5 | w(44, 43) << 3 | w(41, 39));
    const Int4 right = color(w(38, 34) << 1 | w(32), w(31, 25), w(24, 19));
    const Int4 below = color(w(18, 13), w(12, 6), w(5, 0));
    return (w.x * (right - origin) + w.y * (below - origin) + 4 * origin + 2) >> 2;
}

constexpr int paint_distances[] = {3, 6, 11, 16, 23, 32, 41, 64};

Int4 t_color(const EtcWord& w, int choice) {
    if (choice == 0)
        return Int4{w(60, 59) << 2 | w(57, 56), w(55, 52), w(51, 48)} * 17;
    return Int4{w(47, 44), w(43, 40), w(39, 36)} * 17 +
           (2 - choice) * paint_distances[w(35, 34) << 1 | w(32)];
}

Int4 h_color(const EtcWord& w, int choice) {
    const int first = w(62, 56) << 5 | w(52, 51) << 3 | w(49, 47), second = w(46, 35);
    const int distance = paint_distances[w(34) << 2 | w(32) << 1 | (first >= second)];
    const int base = choice < 2 ? first : second;
    return (Int4{base >> 8, base >> 4, base} & 15) * 17 + (choice % 2 ? -distance : distance);
}

Float4 etc_color(const EtcWord& w, bool has_holes) {
    constexpr int steps[][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const int choice = w(16 + 4 * w.x + w.y) << 1 | w(4 * w.x + w.y);
    const bool is_second = (w(32) ? w.y : w.x) >= 2, is_differential = has_holes || w(33);
    const bool is_translucent = has_holes && !w(33);
    const Int4 bytes = {w(63, 56), w(55, 48), w(47, 40)};
    const Int4 shifted = (bytes >> 3) + ((bytes & 7) ^ 4) - 4;
    const auto overflows = [&](unsigned channel) { return is_differential && shifted[channel] >> 5 != 0; };

    Int4 color;
    if (!overflows(0) && !overflows(1) && overflows(2)) {
        color = planar_color(w);
    } else if (is_translucent && choice == 2) {
        return Float4{};
    } else if (overflows(0) || overflows(1)) {
        color = overflows(0) ? t_color(w, choice) : h_color(w, choice);
    } else {
        const int step =
            is_translucent && choice == 0 ? 0 : steps[is_second ? w(36, 34) : w(39, 37)][choice % 2];
        color = is_differential ? repeat_to_8_bits(is_second ? shifted : bytes >> 3, Int4{} + 5)
                                : (is_second ? bytes & 15 : bytes >> 4) * 17;
        color += choice < 2 ? step : -step;
    }
    color[3] = 255;
    return __builtin_convertvector(saturate(color, Int4{}, Int4{} + 255), Float4) / 255.0F;
}

int eac_step(const EtcWord& w) {
    constexpr int8_t below[][4] = {{3, 6, 9, 15}, {3, 7, 10, 13}, {2, 5, 8, 13}, {2, 4, 6, 13},
                                   {3, 6, 8, 12}, {3, 7, 9, 11},  {4, 7, 8, 11}, {3, 5, 8, 11},
                                   {2, 6, 8, 10}, {2, 5, 8, 10},  {2, 4, 8, 10}, {2, 5, 7, 10},
                                   {3, 4, 7, 10}, {1, 2, 3, 10},  {4, 6, 8, 9},  {3, 5, 7, 9}};
    const unsigned lowest = 45 - 3 * (4 * w.x + w.y);
    const int choice = w(lowest + 2, lowest);
    const int size = below[w(51, 48)][choice % 4]; // NOLINT(bugprone-signed-char-misuse): it is a number
    return choice < 4 ? -size : size - 1;
}

float eac_11_bits(const EtcWord& w, bool is_signed) {
    const int change = eac_step(w) * std::max(8 * w(55, 52), 1);
    if (!is_signed)
        return std::clamp(8 * w(63, 56) + 4 + change, 0, 2047) / 2047.0F;
    return std::clamp(8 * std::max((w(63, 56) ^ 128) - 128, -127) + change, -1023, 1023) / 1023.0F;
}

} // namespace

Float4 decode_etc2_rgb8(const uint8_t* block, unsigned index) {
    return etc_color({block, index}, false);
}

Float4 decode_etc2_rgb8a1(const uint8_t* block, unsigned index) {
    return etc_color({block, index}, true);
}

Float4 decode_etc2_rgba8(const uint8_t* block, unsigned index) {
    const EtcWord alpha(block, index);
    Float4 color = decode_etc2_rgb8(block + 8, index);
    color[3] = std::clamp(alpha(63, 56) + eac_step(alpha) * alpha(55, 52), 0, 255) / 255.0F;
    return color;
}

Float4 decode_eac_r11(const uint8_t* block, unsigned index) {
    return Float4{eac_11_bits({block, index}, false), 0, 0, 1};
}

Float4 decode_eac_r11_snorm(const uint8_t* block, unsigned index) {
    return Float4{eac_11_bits({block, index}, true), 0, 0, 1};
}

Float4 decode_eac_rg11(const uint8_t* block, unsigned index) {
    return Float4{eac_11_bits({block, index}, false), eac_11_bits({block + 8, index}, false), 0, 1};
}

Float4 decode_eac_rg11_snorm(const uint8_t* block, unsigned index) {
    return Float4{eac_11_bits({block, index}, true), eac_11_bits({block + 8, index}, true), 0, 1};
}

} // namespace tepui::sim
