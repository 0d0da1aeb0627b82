// The formats of texels, client pixels and vertex attributes, and the table that describes them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tepui::format {

// Formats have Vulkan's names and, below `first_client_only`, Vulkan's numbers. Numbers that Tepui has no
// use for are gaps, described like `none`.
// clang-format off
enum class Format : uint8_t {
    none,
    r4g4b4a4_unorm_pack16 = 2, b4g4r4a4_unorm_pack16,
    r5g6b5_unorm_pack16, b5g6r5_unorm_pack16,
    r5g5b5a1_unorm_pack16, b5g5r5a1_unorm_pack16, a1r5g5b5_unorm_pack16,

    r8_unorm, r8_snorm, r8_uscaled, r8_sscaled, r8_uint, r8_sint, r8_srgb,
    r8g8_unorm, r8g8_snorm, r8g8_uscaled, r8g8_sscaled, r8g8_uint, r8g8_sint, r8g8_srgb,
    r8g8b8_unorm, r8g8b8_snorm, r8g8b8_uscaled, r8g8b8_sscaled, r8g8b8_uint, r8g8b8_sint, r8g8b8_srgb,
    r8g8b8a8_unorm = 37, r8g8b8a8_snorm, r8g8b8a8_uscaled, r8g8b8a8_sscaled, r8g8b8a8_uint, r8g8b8a8_sint,
    r8g8b8a8_srgb,
    b8g8r8a8_unorm, b8g8r8a8_srgb = 50,

    a2r10g10b10_unorm_pack32 = 58,
    a2b10g10r10_unorm_pack32 = 64, a2b10g10r10_snorm_pack32, a2b10g10r10_uscaled_pack32,
    a2b10g10r10_sscaled_pack32, a2b10g10r10_uint_pack32, a2b10g10r10_sint_pack32,

    r16_unorm, r16_snorm, r16_uscaled, r16_sscaled, r16_uint, r16_sint, r16_sfloat,
    r16g16_unorm, r16g16_snorm, r16g16_uscaled, r16g16_sscaled, r16g16_uint, r16g16_sint, r16g16_sfloat,
    r16g16b16_unorm, r16g16b16_snorm, r16g16b16_uscaled, r16g16b16_sscaled, r16g16b16_uint, r16g16b16_sint,
    r16g16b16_sfloat,
    r16g16b16a16_unorm, r16g16b16a16_snorm, r16g16b16a16_uscaled, r16g16b16a16_sscaled, r16g16b16a16_uint,
    r16g16b16a16_sint, r16g16b16a16_sfloat,

    r32_uint, r32_sint, r32_sfloat,
    r32g32_uint, r32g32_sint, r32g32_sfloat,
    r32g32b32_uint, r32g32b32_sint, r32g32b32_sfloat,
    r32g32b32a32_uint, r32g32b32a32_sint, r32g32b32a32_sfloat,

    b10g11r11_ufloat_pack32 = 122, e5b9g9r9_ufloat_pack32,

    d16_unorm, x8_d24_unorm_pack32, d32_sfloat, s8_uint,
    d24_unorm_s8_uint = 129, d32_sfloat_s8_uint,

    bc1_rgb_unorm_block, bc1_rgb_srgb_block, bc1_rgba_unorm_block, bc1_rgba_srgb_block,
    bc2_unorm_block, bc2_srgb_block, bc3_unorm_block, bc3_srgb_block,
    bc4_unorm_block, bc4_snorm_block, bc5_unorm_block, bc5_snorm_block,

    etc2_r8g8b8_unorm_block = 147, etc2_r8g8b8_srgb_block, // ETC1 is a subset of these
    etc2_r8g8b8a1_unorm_block, etc2_r8g8b8a1_srgb_block, etc2_r8g8b8a8_unorm_block, etc2_r8g8b8a8_srgb_block,
    eac_r11_unorm_block, eac_r11_snorm_block, eac_r11g11_unorm_block, eac_r11g11_snorm_block,

    astc_4x4_unorm_block, astc_4x4_srgb_block, astc_5x4_unorm_block, astc_5x4_srgb_block,
    astc_5x5_unorm_block, astc_5x5_srgb_block, astc_6x5_unorm_block, astc_6x5_srgb_block,
    astc_6x6_unorm_block, astc_6x6_srgb_block, astc_8x5_unorm_block, astc_8x5_srgb_block,
    astc_8x6_unorm_block, astc_8x6_srgb_block, astc_8x8_unorm_block, astc_8x8_srgb_block,
    astc_10x5_unorm_block, astc_10x5_srgb_block, astc_10x6_unorm_block, astc_10x6_srgb_block,
    astc_10x8_unorm_block, astc_10x8_srgb_block, astc_10x10_unorm_block, astc_10x10_srgb_block,
    astc_12x10_unorm_block, astc_12x10_srgb_block, astc_12x12_unorm_block, astc_12x12_srgb_block,

    // Layouts of a program's memory that no driver stores.
    d32_unorm, d24_unorm_s8_uint_pack32, a4r4g4b4_unorm_pack16,
    count,
};
// clang-format on

inline constexpr Format first_client_only = Format::d32_unorm;
inline constexpr size_t format_count = static_cast<size_t>(Format::count);

// How a channel's bits are read. Depth-stencil formats give the class of their depth.
enum class Numeric : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, sfloat, ufloat };

// A bit field of the little-endian texel; an absent channel has no bits.
struct Channel {
    uint8_t shift = 0;
    uint8_t bits = 0;

    constexpr bool operator==(const Channel&) const = default;
};

struct Description {
    const char* name = "none";
    uint8_t block_bytes = 0;
    uint8_t block_width = 1;
    uint8_t block_height = 1;
    Numeric numeric = Numeric::unorm;
    bool srgb = false;
    std::array<Channel, 4> color{}; // red, green, blue, alpha; only `bits` has meaning if compressed
    Channel depth;
    Channel stencil;

    constexpr bool is_compressed() const { return block_width > 1; }
    constexpr bool has_depth() const { return depth.bits != 0; }
    constexpr bool has_stencil() const { return stencil.bits != 0; }
    constexpr bool has_alpha() const { return color[3].bits != 0; }
    constexpr bool is_color() const { return color[0].bits != 0; }
    constexpr bool is_integer() const { return numeric == Numeric::uint || numeric == Numeric::sint; }
    constexpr bool is_float() const { return numeric == Numeric::sfloat || numeric == Numeric::ufloat; }
    constexpr unsigned channel_count() const {
        return (color[0].bits != 0) + (color[1].bits != 0) + (color[2].bits != 0) + (color[3].bits != 0);
    }
    constexpr size_t row_bytes(size_t width) const {
        return (width + block_width - 1) / block_width * block_bytes;
    }
    constexpr size_t block_rows(uint32_t height) const {
        return (size_t{height} + block_height - 1) / block_height;
    }
};

extern const std::array<Description, format_count> descriptions;

inline const Description& describe(Format format) {
    return descriptions[static_cast<size_t>(format)];
}

// The format with `channels` equal channels in RGBA order, or `none` if there is no such format.
Format array_format(unsigned channels, unsigned bits, Numeric numeric);

// The same layout without the sRGB encoding; other formats map to themselves.
Format to_linear(Format format);

} // namespace tepui::format
