// The table of format descriptions. It is parsed at compile time from the formats' names, which spell out
// their layouts.
#include "format/format.hpp"

#include <string_view>

namespace tepui::format {
namespace {

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool contains(std::string_view text, std::string_view word) {
    return text.find(word) != std::string_view::npos;
}

// The first class named wins, which for a depth-stencil format is that of its depth.
constexpr Numeric numeric_in(std::string_view name) {
    constexpr std::string_view words[] = {"unorm", "snorm", "uscaled", "sscaled",
                                          "uint",  "sint",  "sfloat",  "ufloat"};
    size_t earliest = 0;
    for (size_t i = 1; i < std::size(words); ++i) {
        if (name.find(words[i]) < name.find(words[earliest]))
            earliest = i;
    }
    return static_cast<Numeric>(earliest);
}

// Reads each "r8" or "d24" of a name. They count from the lowest bit, or in a packed format from the highest.
constexpr Description parse(const char* name) {
    const std::string_view text = name;
    const std::string_view fields = text.substr(0, text.find("_pack"));
    const unsigned packed_bits = contains(text, "_pack16") ? 16 : contains(text, "_pack32") ? 32 : 0;
    Description result{.name = name, .numeric = numeric_in(text), .srgb = contains(text, "srgb")};
    unsigned used = 0;
    for (size_t i = 0; i < fields.size();) {
        const char letter = fields[i++];
        unsigned bits = 0;
        for (; i < fields.size() && is_digit(fields[i]); ++i)
            bits = bits * 10 + (fields[i] - '0');
        if (bits == 0)
            continue;
        const Channel channel{static_cast<uint8_t>(packed_bits ? packed_bits - used - bits : used),
                              static_cast<uint8_t>(bits)};
        used += bits;
        if (const size_t index = std::string_view("rgba").find(letter); index != std::string_view::npos)
            result.color[index] = channel;
        else if (letter == 'd')
            result.depth = channel;
        else if (letter == 's')
            result.stencil = channel;
    }
    result.block_bytes = used == 40 ? 8 : used / 8; // 32 bits of depth and 8 of stencil are padded
    return result;
}

constexpr Description block(const char* name, uint8_t bytes, std::array<uint8_t, 4> bits, uint8_t width = 4,
                            uint8_t height = 4) {
    return {.name = name,
            .block_bytes = bytes,
            .block_width = width,
            .block_height = height,
            .numeric = numeric_in(name),
            .srgb = contains(name, "srgb"),
            .color = {{{0, bits[0]}, {0, bits[1]}, {0, bits[2]}, {0, bits[3]}}}};
}

constexpr std::array<Description, format_count> build_descriptions() {
    std::array<Description, format_count> table{};
    // clang-format off
#define PLAIN(name) table[static_cast<size_t>(Format::name)] = parse(#name);
#define BLOCK(name, bytes, ...) table[static_cast<size_t>(Format::name)] = block(#name, bytes, __VA_ARGS__);
#define FIXED_POINT(base, suffix)                                                                            \
    PLAIN(base##_unorm##suffix)                                                                              \
    PLAIN(base##_snorm##suffix)                                                                              \
    PLAIN(base##_uscaled##suffix)                                                                            \
    PLAIN(base##_sscaled##suffix) PLAIN(base##_uint##suffix) PLAIN(base##_sint##suffix)
#define BYTES(base) FIXED_POINT(base, ) PLAIN(base##_srgb)
#define SHORTS(base) FIXED_POINT(base, ) PLAIN(base##_sfloat)
#define WORDS(base) PLAIN(base##_uint) PLAIN(base##_sint) PLAIN(base##_sfloat)
#define BLOCKS(base, other, ...)                                                                             \
    BLOCK(base##_unorm_block, __VA_ARGS__) BLOCK(base##_##other##_block, __VA_ARGS__)
#define ASTC(width, height) BLOCKS(astc_##width##x##height, srgb, 16, {8, 8, 8, 8}, width, height)
    PLAIN(r4g4b4a4_unorm_pack16) PLAIN(b4g4r4a4_unorm_pack16) PLAIN(a4r4g4b4_unorm_pack16)
    PLAIN(r5g6b5_unorm_pack16) PLAIN(b5g6r5_unorm_pack16)
    PLAIN(r5g5b5a1_unorm_pack16) PLAIN(b5g5r5a1_unorm_pack16) PLAIN(a1r5g5b5_unorm_pack16)
    BYTES(r8) BYTES(r8g8) BYTES(r8g8b8) BYTES(r8g8b8a8) PLAIN(b8g8r8a8_unorm) PLAIN(b8g8r8a8_srgb)
    PLAIN(a2r10g10b10_unorm_pack32) FIXED_POINT(a2b10g10r10, _pack32)
    SHORTS(r16) SHORTS(r16g16) SHORTS(r16g16b16) SHORTS(r16g16b16a16)
    WORDS(r32) WORDS(r32g32) WORDS(r32g32b32) WORDS(r32g32b32a32)
    PLAIN(b10g11r11_ufloat_pack32) PLAIN(e5b9g9r9_ufloat_pack32)
    PLAIN(d16_unorm) PLAIN(x8_d24_unorm_pack32) PLAIN(d32_sfloat) PLAIN(d32_unorm) PLAIN(s8_uint)
    PLAIN(d24_unorm_s8_uint) PLAIN(d24_unorm_s8_uint_pack32) PLAIN(d32_sfloat_s8_uint)
    BLOCKS(bc1_rgb, srgb, 8, {5, 6, 5, 0})
    BLOCKS(bc1_rgba, srgb, 8, {5, 6, 5, 1})
    BLOCKS(bc2, srgb, 16, {5, 6, 5, 4})
    BLOCKS(bc3, srgb, 16, {5, 6, 5, 8})
    BLOCKS(bc4, snorm, 8, {8, 0, 0, 0})
    BLOCKS(bc5, snorm, 16, {8, 8, 0, 0})
    BLOCKS(etc2_r8g8b8, srgb, 8, {8, 8, 8, 0})
    BLOCKS(etc2_r8g8b8a1, srgb, 8, {8, 8, 8, 1})
    BLOCKS(etc2_r8g8b8a8, srgb, 16, {8, 8, 8, 8})
    BLOCKS(eac_r11, snorm, 8, {11, 0, 0, 0})
    BLOCKS(eac_r11g11, snorm, 16, {11, 11, 0, 0})
    ASTC(4, 4) ASTC(5, 4) ASTC(5, 5) ASTC(6, 5) ASTC(6, 6) ASTC(8, 5) ASTC(8, 6)
    ASTC(8, 8) ASTC(10, 5) ASTC(10, 6) ASTC(10, 8) ASTC(10, 10) ASTC(12, 10) ASTC(12, 12)
    // clang-format on
#undef ASTC
#undef BLOCKS
#undef WORDS
#undef SHORTS
#undef BYTES
#undef FIXED_POINT
#undef BLOCK
#undef PLAIN
                                                                                            return table;
}

} // namespace

constinit const std::array<Description, format_count> descriptions = build_descriptions();

Format array_format(unsigned channels, unsigned bits, Numeric numeric) {
    using enum Format;
    constexpr Format firsts[3][4] = {{r8_unorm, r8g8_unorm, r8g8b8_unorm, r8g8b8a8_unorm},
                                     {r16_unorm, r16g16_unorm, r16g16b16_unorm, r16g16b16a16_unorm},
                                     {r32_uint, r32g32_uint, r32g32b32_uint, r32g32b32a32_uint}};
    if (channels < 1 || channels > 4 || (bits != 8 && bits != 16 && bits != 32))
        return none;
    // Each family lists its classes in the order of Numeric.
    const Numeric lowest = bits == 32 ? Numeric::uint : Numeric::unorm;
    const Numeric highest = bits == 8 ? Numeric::sint : Numeric::sfloat;
    if (numeric < lowest || numeric > highest)
        return none;
    const int step = static_cast<int>(numeric) - static_cast<int>(lowest);
    return static_cast<Format>(static_cast<int>(firsts[bits / 16][channels - 1]) + step);
}

Format to_linear(Format format) {
    const Description& description = describe(format);
    if (!description.srgb)
        return format;
    return static_cast<Format>(static_cast<int>(format) - (description.is_compressed() ? 1 : 6));
}

} // namespace tepui::format
