// BC6H and BC7. A block splits its texels into up to three subsets, each with its own pair of endpoints.
#include "sim/texel/blocks.hpp"

#include "sim/texel/codec.hpp"
#include "util/bits.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace tepui::sim {
namespace {

// The subset of each texel, in one bit or in two.
constexpr uint16_t two_subsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr uint32_t three_subsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};
// The texel whose index lacks its top bit, as a hexadecimal digit: of the second of two subsets, and of the
// second and third of three.
constexpr std::string_view anchors[3] = {"fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f",
                                         "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33",
                                         "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8"};

unsigned hex_digit(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

class BlockBits {
public:
    explicit BlockBits(const uint8_t* block) { std::memcpy(&bits_, block, sizeof bits_); }

    uint32_t peek(unsigned skipped, unsigned count) const {
        return static_cast<uint32_t>(bits_ >> skipped) & low_bits(count);
    }
    // Takes `entries` numbers, and returns one of them.
    uint32_t take(unsigned count, unsigned entries = 1, unsigned wanted = 0) {
        const uint32_t value = peek(count * wanted, count);
        bits_ >>= count * entries;
        return value;
    }

private:
    __uint128_t bits_ = 0;
};

struct Partition {
    unsigned subsets, number;

    unsigned subset_of(unsigned texel) const {
        return subsets == 1   ? 0
               : subsets == 2 ? two_subsets[number] >> texel & 1
                              : three_subsets[number] >> 2 * texel & 3;
    }

    // Takes all sixteen indices. Returns a texel's weight of the second endpoint, in 64ths.
    int32_t take_weight(BlockBits& bits, unsigned index_bits, unsigned texel) const {
        uint32_t short_indices = 1;
        for (unsigned subset = 1; subset < subsets; ++subset)
            short_indices |= 1U << hex_digit(anchors[subsets + subset - 3][number]);
        const uint32_t index = bits.peek(texel * index_bits - std::popcount(short_indices & low_bits(texel)),
                                         index_bits - (short_indices >> texel & 1));
        bits.take(1, 16 * index_bits - subsets);
        return (index * 64 + low_bits(index_bits) / 2) / low_bits(index_bits);
    }
};

Int4 between(Int4 first, Int4 second, Int4 weight) {
    return (first * (64 - weight) + second * weight + 32) >> 6;
}

struct Bc7Mode {
    uint8_t subsets, partition_bits, rotation_bits, swap_bits, color_bits, alpha_bits;
    uint8_t low_bits; // that the endpoints of a subset end in: none, one for both, or one each
    uint8_t index_bits, second_index_bits;
};

constexpr Bc7Mode bc7_modes[] = {
    {3, 4, 0, 0, 4, 0, 2, 3, 0}, {2, 6, 0, 0, 6, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 2, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 2, 4, 0}, {2, 6, 0, 0, 5, 5, 2, 2, 0},
};

Int4 bc7_endpoint(BlockBits& bits, const Bc7Mode& mode, unsigned endpoint) {
    Int4 widths = {mode.color_bits, mode.color_bits, mode.color_bits, mode.alpha_bits};
    Int4 color{};
    for (unsigned channel = 0; channel < 4; ++channel)
        color[channel] = bits.take(widths[channel], mode.subsets * 2, endpoint);
    if (mode.low_bits) {
        color = color << 1 | static_cast<int32_t>(
                                 bits.take(1, mode.subsets * mode.low_bits, endpoint * mode.low_bits / 2));
        widths += 1;
    }
    color <<= 8 - widths;
    color |= color >> widths;
    if (!mode.alpha_bits)
        color[3] = 255;
    return color;
}

// In `layout`, "gy03" is bits 0 to 3 of the green of the third endpoint; the endpoints are w, x, y and z.
struct Bc6Mode {
    uint8_t number, subsets, endpoint_bits;
    std::array<uint8_t, 3> delta_bits; // as many as `endpoint_bits` if the other endpoints stand alone
    std::string_view layout;
};

// clang-format off
constexpr Bc6Mode bc6_modes[] = {
    {0, 2, 10, {5, 5, 5},
     "gy44 by44 bz44 rw09 gw09 bw09 rx04 gz44 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {1, 2, 7, {6, 6, 6},
     "gy55 gz45 rw06 bz01 by44 gw06 by55 bz22 gy44 bw06 bz33 bz54 rx05 gy03 gx05 gz03 bx05 by03 ry05 rz05"},
    {2, 2, 11, {5, 4, 4},
     "rw09 gw09 bw09 rx04 rwaa gy03 gx03 gwaa bz00 gz03 bx03 bwaa bz11 by03 ry04 bz22 rz04 bz33"},
    {6, 2, 11, {4, 5, 4},
     "rw09 gw09 bw09 rx03 rwaa gz44 gy03 gx04 gwaa gz03 bx03 bwaa bz11 by03 ry03 bz00 bz22 rz03 gy44 bz33"},
    {10, 2, 11, {4, 4, 5},
     "rw09 gw09 bw09 rx03 rwaa by44 gy03 gx03 gwaa bz00 gz03 bx04 bwaa by03 ry03 bz12 rz03 bz43"},
    {14, 2, 9, {5, 5, 5},
     "rw08 by44 gw08 gy44 bw08 bz44 rx04 gz44 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {18, 2, 8, {6, 5, 5},
     "rw07 gz44 by44 gw07 bz22 gy44 bw07 bz34 rx05 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry05 rz05"},
    {22, 2, 8, {5, 6, 5},
     "rw07 bz00 by44 gw07 gy54 bw07 gz55 bz44 rx04 gz44 gy03 gx05 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {26, 2, 8, {5, 5, 6},
     "rw07 bz11 by44 gw07 by55 gy44 bw07 bz54 rx04 gz44 gy03 gx04 bz00 gz03 bx05 by03 ry04 bz22 rz04 bz33"},
    {30, 2, 6, {6, 6, 6},
     "rw05 gz44 bz01 by44 gw05 gy55 by55 bz22 gy44 bw05 gz55 bz33 bz54 rx05 gy03 gx05 gz03 bx05 by03 ry05 rz05"},
    {3, 1, 10, {10, 10, 10}, "rw09 gw09 bw09 rx09 gx09 bx09"},
    {7, 1, 11, {9, 9, 9}, "rw09 gw09 bw09 rx08 rwaa gx08 gwaa bx08 bwaa"},
    {11, 1, 12, {8, 8, 8}, "rw09 gw09 bw09 rx07 rwba gx07 gwba bx07 bwba"},
    {15, 1, 16, {4, 4, 4}, "rw09 gw09 bw09 rx03 rwfa gx03 gwfa bx03 bwfa"},
};
// clang-format on

std::array<Int4, 4> bc6_fields(BlockBits& bits, std::string_view layout) {
    std::array<Int4, 4> fields{};
    for (size_t i = 0; i < layout.size(); i += 5) {
        const int first = hex_digit(layout[i + 2]);
        const int last = hex_digit(layout[i + 3]);
        const int step = first <= last ? 1 : -1;
        for (int bit = first; bit != last + step; bit += step)
            fields[layout[i + 1] - 'w'][std::string_view("rgb").find(layout[i])] |= bits.take(1) << bit;
    }
    return fields;
}

// On a scale of sixteen bits.
Int4 bc6_endpoint(const std::array<Int4, 4>& fields, const Bc6Mode& mode, unsigned endpoint, bool is_signed) {
    const int width = mode.endpoint_bits;
    Int4 color = fields[endpoint];
    if (endpoint > 0 && mode.delta_bits[0] != width) {
        const Int4 spare = 32 - Int4{mode.delta_bits[0], mode.delta_bits[1], mode.delta_bits[2], 1};
        color = (fields[0] + (color << spare >> spare)) & static_cast<int32_t>(low_bits(width));
    }
    if (is_signed)
        color = color << (32 - width) >> (32 - width);
    if (width == 16)
        return color;
    const Int4 size = color < 0 ? -color : color;
    const auto largest = static_cast<int32_t>(low_bits(width - is_signed));
    const Int4 middle = (size * 2 + 1) << (15 - width);
    const Int4 scaled = size == 0 ? size : size >= largest ? Int4{} + (0xffff >> is_signed) : middle;
    return color < 0 ? -scaled : scaled;
}

Float4 decode_bc6(const uint8_t* block, unsigned index, bool is_signed) {
    BlockBits bits(block);
    const auto* mode = std::ranges::find(bc6_modes, bits.take(block[0] & 2 ? 5 : 2), &Bc6Mode::number);
    if (mode == std::end(bc6_modes))
        return Float4{0, 0, 0, 1};
    const auto fields = bc6_fields(bits, mode->layout);
    const Partition partition = {mode->subsets, bits.take(mode->subsets == 2 ? 5 : 0)};
    const unsigned first = partition.subset_of(index) * 2;
    const Int4 color = between(bc6_endpoint(fields, *mode, first, is_signed),
                               bc6_endpoint(fields, *mode, first + 1, is_signed),
                               Int4{} + partition.take_weight(bits, 5 - mode->subsets, index));
    const Int4 size = (color < 0 ? -color : color) * 31 >> (is_signed ? 5 : 6);
    Float4 result = widen_halves(std::bit_cast<Texel>(color < 0 ? size | 0x8000 : size));
    result[3] = 1;
    return result;
}

} // namespace

Float4 decode_bc6_unsigned(const uint8_t* block, unsigned index) {
    return decode_bc6(block, index, false);
}

Float4 decode_bc6_signed(const uint8_t* block, unsigned index) {
    return decode_bc6(block, index, true);
}

Float4 decode_bc7(const uint8_t* block, unsigned index) {
    if (block[0] == 0)
        return Float4{};
    BlockBits bits(block);
    const Bc7Mode& mode = bc7_modes[std::countr_zero(block[0])];
    bits.take(std::countr_zero(block[0]) + 1);
    const Partition partition = {mode.subsets, bits.take(mode.partition_bits)};
    const unsigned rotation = bits.take(mode.rotation_bits);
    const bool swaps_indices = bits.take(mode.swap_bits);

    BlockBits same_bits = bits;
    const Int4 first = bc7_endpoint(same_bits, mode, partition.subset_of(index) * 2);
    const Int4 second = bc7_endpoint(bits, mode, partition.subset_of(index) * 2 + 1);
    int32_t of_color = partition.take_weight(bits, mode.index_bits, index);
    int32_t of_alpha =
        mode.second_index_bits ? partition.take_weight(bits, mode.second_index_bits, index) : of_color;
    if (swaps_indices)
        std::swap(of_color, of_alpha);

    const Int4 color = between(first, second, Int4{of_color, of_color, of_color, of_alpha});
    Int4 rotated = color;
    if (rotation) {
        rotated[3] = color[rotation - 1];
        rotated[rotation - 1] = color[3];
    }
    return __builtin_convertvector(rotated, Float4) / 255.0F;
}

} // namespace tepui::sim
