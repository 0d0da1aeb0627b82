// One block for each mode of each compression scheme, with texels worked out from the specifications.
#include "format/convert.hpp"
#include "format/encode.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tepui::format {
namespace {

struct KnownBlock {
    const char* mode;
    Format format;
    std::array<uint8_t, 16> block;
    unsigned x, y;
    std::vector<uint8_t> texel; // in the decoded format
};

TEST(Decode, GivesKnownTexels) {
    using enum Format;
    // clang-format off
    const KnownBlock cases[] = {
        {"individual, left", etc2_r8g8b8_unorm_block, {0x12, 0x34, 0x56, 0x04, 0, 0, 0, 1}, 0, 0, {25, 59, 93, 255}},
        {"individual, right", etc2_r8g8b8_unorm_block, {0x12, 0x34, 0x56, 0x04, 1, 0, 0, 0}, 2, 0, {29, 63, 97, 255}},
        {"differential, lower", etc2_r8g8b8_unorm_block, {0x87, 0x81, 0x80, 0x03}, 0, 3, {125, 142, 134, 255}},
        {"T", etc2_r8g8b8_unorm_block, {0xfb, 0x12, 0x34, 0x57, 0, 0, 0, 1}, 0, 0, {67, 84, 101, 255}},
        {"H", etc2_r8g8b8_unorm_block, {0x08, 0xfb, 0x91, 0x1a}, 1, 1, {20, 20, 255, 255}},
        {"planar", etc2_r8g8b8_unorm_block, {0x00, 0x00, 0x04, 0x7f, 0, 0, 0, 0x3f}, 2, 1, {128, 0, 64, 255}},
        {"punch-through", etc2_r8g8b8a1_unorm_block, {0x80, 0x80, 0x80, 0, 0, 1, 0, 0}, 0, 0, {0, 0, 0, 0}},
        {"punch-through, kept", etc2_r8g8b8a1_unorm_block, {0x80, 0x80, 0x80, 0}, 0, 0, {132, 132, 132, 255}},
        {"EAC alpha", etc2_r8g8b8a8_unorm_block, {100, 0x20, 0xe0}, 0, 0, {2, 2, 2, 128}},
        {"EAC 11", eac_r11_unorm_block, {100, 0x00, 0x80}, 0, 0, {0xcc, 0x64}},
        {"EAC 11, signed", eac_r11_snorm_block, {0x80, 0xf0}, 0, 0, {0x01, 0x80}},
        {"BC1, four colours", bc1_rgb_unorm_block, {0x00, 0xf8, 0x1f, 0x00, 0x08}, 1, 0, {170, 0, 85, 255}},
        {"BC1, black", bc1_rgb_unorm_block, {0x1f, 0x00, 0x00, 0xf8, 0x03}, 0, 0, {0, 0, 0, 255}},
        {"BC1, transparent", bc1_rgba_unorm_block, {0x1f, 0x00, 0x00, 0xf8, 0x03}, 0, 0, {0, 0, 0, 0}},
        {"BC2", bc2_unorm_block, {0x05, 0, 0, 0, 0, 0, 0, 0, 0x1f, 0x00, 0x00, 0xf8, 0x03}, 0, 0, {170, 0, 85, 85}},
        {"BC3", bc3_unorm_block, {70, 0, 0x02}, 0, 0, {0, 0, 0, 60}},
        {"BC4, six values", bc4_unorm_block, {10, 20, 0x38}, 1, 0, {255}},
        {"BC5, signed", bc5_snorm_block, {0x80, 0, 0, 0, 0, 0, 0, 0, 0, 50, 0x02}, 0, 0, {0x81, 10}},
        {"ASTC, one colour", astc_12x10_unorm_block,
         {0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 1, 0, 2, 0, 3, 0, 4}, 11, 9, {1, 2, 3, 4}},
        {"ASTC, reserved", astc_5x4_unorm_block, {}, 4, 3, {255, 0, 255, 255}},
        // A 4 by 4 grid of 2-bit weights, the second of them 1, between luminances of 0 and 128.
        {"ASTC, weighted", astc_4x4_unorm_block,
         {0x42, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x20}, 1, 0, {42, 42, 42, 255}},
    };
    // clang-format on
    for (const KnownBlock& known : cases) {
        const Tile tile = decode_block(known.format, reinterpret_cast<const std::byte*>(known.block.data()));
        const size_t size = describe(decoded_format(known.format)).block_bytes;
        const uint8_t* texel = &tile[(known.y * describe(known.format).block_width + known.x) * size];
        EXPECT_EQ(std::vector(texel, texel + size), known.texel) << known.mode;
    }
}

TEST(Encode, KeepsARampWithinTheFormatsPrecision) {
    using enum Format;
    constexpr uint32_t width = 7; // so that blocks hang over both edges
    constexpr uint32_t height = 6;
    for (const Format format : {bc1_rgb_unorm_block, bc1_rgba_srgb_block, bc2_unorm_block, bc3_unorm_block,
                                bc4_unorm_block, bc5_snorm_block}) {
        const Format plain = decoded_format(format);
        const uint32_t size = describe(plain).block_bytes;
        std::vector<uint8_t> texels(size_t{width} * height * size);
        for (uint32_t i = 0; i < texels.size(); ++i)
            texels[i] = i % size == 3 && describe(format).block_bytes == 8
                            ? 255
                            : 140 + i / size % width * 9 + i % size * 8;
        std::array<std::byte, 64> blocks{};
        std::vector<uint8_t> decoded(texels.size());
        const ptrdiff_t stride = ptrdiff_t{width} * size;
        convert({format, blocks.data(), 32},
                {plain, reinterpret_cast<const std::byte*>(texels.data()), stride}, width, height);
        convert({plain, reinterpret_cast<std::byte*>(decoded.data()), stride}, {format, blocks.data(), 32},
                width, height);
        for (size_t i = 0; i < texels.size(); ++i)
            ASSERT_NEAR(decoded[i], texels[i], size == 4 ? 8 : 2) << static_cast<int>(format) << " at " << i;
    }
}

TEST(Encode, KeepsTheHolesOfDxt1) {
    Tile tile;
    tile.fill(255);
    tile[4 * 5 + 3] = 0;
    std::array<std::byte, 8> block{};
    encode_block(Format::bc1_rgba_unorm_block, tile, block.data());
    const Tile decoded = decode_block(Format::bc1_rgba_unorm_block, block.data());
    for (size_t i = 0; i < 64; ++i)
        EXPECT_EQ(decoded[i], i / 4 == 5 ? 0 : 255) << i;
}

// The sanitizers watch this one for reads outside the block and the tables.
TEST(Decode, RandomAstcBlocksAreLegalOrMagenta) {
    std::mt19937 random(1);
    for (const Format format : {Format::astc_4x4_unorm_block, Format::astc_12x12_srgb_block}) {
        int legal = 0;
        for (int i = 0; i < 5000; ++i) {
            std::array<std::byte, 16> block;
            for (std::byte& byte : block)
                byte = static_cast<std::byte>(random());
            const Tile tile = decode_block(format, block.data());
            legal += tile[0] != 255 || tile[1] != 0 || tile[2] != 255;
        }
        EXPECT_GT(legal, 50);
        EXPECT_LT(legal, 2500);
    }
}

} // namespace
} // namespace tepui::format
