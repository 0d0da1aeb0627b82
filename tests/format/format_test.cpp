// The description table, and packing against bit patterns worked out from the specifications.
#include "format/format.hpp"
#include "format/pack.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace tepui::format {
namespace {

TEST(FormatTable, ArrayFormatsHaveTheChannelsAskedFor) {
    unsigned found = 0;
    for (unsigned channels = 1; channels <= 4; ++channels) {
        for (const unsigned bits : {8, 16, 32}) {
            for (int numeric = 0; numeric <= static_cast<int>(Numeric::ufloat); ++numeric) {
                const Format format = array_format(channels, bits, static_cast<Numeric>(numeric));
                if (format == Format::none)
                    continue;
                ++found;
                const Description& description = describe(format);
                SCOPED_TRACE(description.name);
                EXPECT_EQ(description.channel_count(), channels);
                EXPECT_EQ(description.block_bytes, channels * bits / 8);
                EXPECT_EQ(static_cast<int>(description.numeric), numeric);
            }
        }
    }
    EXPECT_EQ(found, 4 * (6 + 7 + 3));
}

TEST(FormatTable, LinearTwinsDifferOnlyInEncoding) {
    for (size_t i = 0; i < format_count; ++i) {
        const Description& description = descriptions[i];
        const Description& twin = describe(to_linear(static_cast<Format>(i)));
        SCOPED_TRACE(description.name);
        EXPECT_FALSE(twin.srgb);
        EXPECT_EQ(twin.numeric, description.numeric);
        EXPECT_EQ(twin.color, description.color);
        EXPECT_EQ(twin.block_bytes, description.block_bytes);
    }
}

TEST(FormatTable, PartBlocksCountWhole) {
    const Description& description = describe(Format::etc2_r8g8b8a8_unorm_block);
    EXPECT_EQ(description.row_bytes(5), 32);
    EXPECT_EQ(description.block_rows(9), 3);
}

struct KnownTexel {
    Format format;
    Texel texel;
    uint64_t bits;
};

TEST(Pack, MatchesKnownBitsBothWays) {
    using enum Format;
    const KnownTexel cases[] = {
        {r5g6b5_unorm_pack16, {1, 0, 1.0 / 31, 1}, 0xf801},
        {r4g4b4a4_unorm_pack16, {1, 0, 0, 2.0 / 15}, 0xf002},
        {a1r5g5b5_unorm_pack16, {0, 0, 1, 1}, 0x801f},
        {b8g8r8a8_unorm, {1, 0, 0, 0}, 0x00ff0000},
        {r8g8_snorm, {-1, 1, 0, 1}, 0x7f81},
        {r16g16_sint, {-2, 3, 0, 1}, 0x0003fffe},
        {r32_uint, {4294967295.0, 0, 0, 1}, 0xffffffff},
        {r16_sfloat, {-2, 0, 0, 1}, 0xc000},
        {a2b10g10r10_uint_pack32, {1, 2, 3, 2}, 0x80300801},
        {b10g11r11_ufloat_pack32, {1, 2, 0.5, 1}, 0x3c0 | 0x400 << 11 | 0x1c0U << 22},
        {e5b9g9r9_ufloat_pack32, {1, 0.5, 0, 1}, 16U << 27 | 128 << 9 | 256},
        {d24_unorm_s8_uint, {1, 5, 0, 1}, 0x05ffffff},
        {d24_unorm_s8_uint_pack32, {1, 5, 0, 1}, 0xffffff05},
        {d32_sfloat_s8_uint, {0.5, 7, 0, 1}, 0x73f000000},
    };
    for (const KnownTexel& known : cases) {
        SCOPED_TRACE(describe(known.format).name);
        uint64_t bits = 0;
        pack(known.format, known.texel, &bits);
        EXPECT_EQ(bits, known.bits);
        EXPECT_EQ(unpack(known.format, &known.bits), known.texel);
    }
}

TEST(Pack, ClampsWhatAChannelCannotHold) {
    using enum Format;
    const KnownTexel cases[] = {
        {r8g8b8_unorm, {-1, 2, NAN}, 0x00ff00},
        {r8g8_sint, {-1000, 1000}, 0x7f80},
        {d32_sfloat, {1.5}, 0x3f800000},
        {b10g11r11_ufloat_pack32, {1e9, -1, INFINITY}, 0x7bf | 0x3e0U << 22},
        {e5b9g9r9_ufloat_pack32, {1e9, -1, NAN}, 31U << 27 | 511},
        {e5b9g9r9_ufloat_pack32, {1.999}, 17U << 27 | 256}, // rounds up into the next exponent
    };
    for (const KnownTexel& known : cases) {
        uint64_t bits = 0;
        pack(known.format, known.texel, &bits);
        EXPECT_EQ(bits, known.bits) << describe(known.format).name;
    }
}

} // namespace
} // namespace tepui::format
