// Every fast loop must give what unpacking and packing each texel gives.
#include "format/convert.hpp"
#include "format/pack.hpp"
#include "format/transcode.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>

namespace tepui::format {
namespace {

std::vector<Format> uncompressed_color_formats() {
    std::vector<Format> formats;
    for (size_t i = 0; i < format_count; ++i) {
        if (descriptions[i].is_color() && !descriptions[i].is_compressed())
            formats.push_back(static_cast<Format>(i));
    }
    return formats;
}

// Texels in the encoding that `pack` gives them, where a value has more than one.
std::vector<std::byte> random_row(Format format, uint32_t width, std::mt19937& random) {
    const Description& description = describe(format);
    std::uniform_real_distribution<double> values(-0.2, 1.2);
    const double scale = description.numeric <= Numeric::snorm ? 1 : 300;
    std::vector<std::byte> row(description.row_bytes(width));
    for (uint32_t x = 0; x < width; ++x) {
        Texel texel;
        for (double& value : texel)
            value = values(random) * scale;
        pack(format, texel, &row[description.row_bytes(x)]);
    }
    return row;
}

std::vector<std::byte> convert_by_texel(Format to, Format from, const std::byte* row, uint32_t width,
                                        Alpha alpha) {
    std::vector<std::byte> result(describe(to).row_bytes(width));
    for (uint32_t x = 0; x < width; ++x) {
        Texel texel = unpack(from, row + describe(from).row_bytes(x));
        if (alpha == Alpha::opaque)
            texel[3] = 1;
        pack(to, texel, &result[describe(to).row_bytes(x)]);
    }
    return result;
}

TEST(Convert, AgreesWithPackingForEveryPairOfFormats) {
    constexpr uint32_t width = 11;
    std::mt19937 random(1);
    const std::vector<Format> formats = uncompressed_color_formats();
    for (const Format from : formats) {
        for (const Format to : formats) {
            const std::vector<std::byte> source = random_row(from, width, random);
            for (const Alpha alpha : {Alpha::keep, Alpha::opaque}) {
                std::vector<std::byte> result(describe(to).row_bytes(width));
                convert({to, result.data(), 0}, {from, source.data(), 0}, width, 1, alpha);
                ASSERT_EQ(result, convert_by_texel(to, from, source.data(), width, alpha))
                    << describe(from).name << " to " << describe(to).name;
            }
        }
    }
}

// With the layouts that only programs have: luminance, a lone alpha, reversed bytes and wide fractions.
std::vector<Description> every_layout() {
    std::vector<Description> layouts = {
        {"luminance", 1, 1, 1, Numeric::unorm, false, {{{0, 8}, {0, 8}, {0, 8}}}},
        {"alpha", 2, 1, 1, Numeric::snorm, false, {{{}, {}, {}, {0, 16}}}},
        {"bgr", 3, 1, 1, Numeric::unorm, false, {{{16, 8}, {8, 8}, {0, 8}}}},
        {"332", 1, 1, 1, Numeric::unorm, false, {{{5, 3}, {2, 3}, {0, 2}}}},
        {"r--a", 16, 1, 1, Numeric::snorm, false, {{{0, 32}, {}, {}, {96, 32}}}}};
    std::ranges::copy_if(descriptions, std::back_inserter(layouts), [](const Description& layout) {
        return layout.block_bytes != 0 && !layout.is_compressed() && !layout.srgb;
    });
    return layouts;
}

// Some values have several encodings, so it compares what they unpack to.
TEST(Transcoder, AgreesWithPackingOnAnyBits) {
    std::mt19937 random(3);
    const std::vector<Description> layouts = every_layout();
    for (const Description& from : layouts) {
        for (const Description& to : std::span(layouts).subspan(1)) { // only a source may share bits
            const size_t width = random() % 8 == 0 ? 120 + random() % 20 : 1 + random() % 20;
            const Transcoder::Options options = {random() % 4 == 0, random() % 4 == 0,
                                                 from.is_color() && random() % 8 == 0};
            std::vector<std::byte> source(from.row_bytes(width)), result(to.row_bytes(width));
            std::ranges::generate(source,
                                  [&] { return std::byte(random() % 2 == 0 ? random() : -(random() % 2)); });
            Transcoder(to, from, options)(result.data(), source.data(), width);
            for (size_t x = 0; x < width; ++x) {
                Texel texel = unpack(from, &source[from.row_bytes(x)]);
                texel[3] = options.opaque ? 1 : texel[3];
                texel[0] = options.sums ? texel[0] + texel[1] + texel[2] : texel[0];
                for (double& value : texel)
                    value = !options.saturates ? value : value > 0 ? std::min(value, 1.0) : 0;
                std::array<std::byte, 16> packed = {};
                pack(to, texel, packed.data());
                const auto is_same = [](double a, double b) {
                    return a == b || (std::isnan(a) && std::isnan(b));
                };
                ASSERT_TRUE(std::ranges::equal(unpack(to, &result[to.row_bytes(x)]),
                                               unpack(to, packed.data()), is_same))
                    << from.name << " to " << to.name << " of " << testing::PrintToString(texel);
            }
        }
    }
}

TEST(Transcoder, UnpacksAndPacksWholeTexels) {
    constexpr size_t width = 130;
    std::mt19937 random(4);
    for (const Format format : uncompressed_color_formats()) {
        const Description& layout = describe(format);
        const std::vector<std::byte> row = random_row(format, width, random);
        std::vector<Texel> texels(width);
        std::byte* const texel_bytes = std::as_writable_bytes(std::span(texels)).data();
        Transcoder(texel_layout, layout, {})(texel_bytes, row.data(), width);
        for (size_t i = 0; i < 4 * width; ++i)
            ASSERT_DOUBLE_EQ(texels[i / 4][i % 4], unpack(layout, &row[layout.row_bytes(i / 4)])[i % 4])
                << layout.name;
        std::vector<std::byte> again(row.size());
        Transcoder(layout, texel_layout, {})(again.data(), texel_bytes, width);
        EXPECT_EQ(again, row) << layout.name;
    }
}

TEST(Convert, TakesRowsWithoutPaddingAsOne) {
    std::mt19937 random(2);
    const std::vector<std::byte> source = random_row(Format::r8g8b8_unorm, 7 * 3, random);
    std::vector<std::byte> result(size_t{7} * 3 * 4);
    convert({Format::r8g8b8a8_unorm, result.data(), 28}, {Format::r8g8b8_unorm, source.data(), 21}, 7, 3);
    EXPECT_EQ(result, convert_by_texel(Format::r8g8b8a8_unorm, Format::r8g8b8_unorm, source.data(), 7 * 3,
                                       Alpha::keep));
}

TEST(Convert, WidensEveryTexelOfTwoBytesExactly) {
    std::vector<uint16_t> texels(1 << 16);
    std::iota(texels.begin(), texels.end(), 0);
    const std::byte* source = std::as_bytes(std::span(texels)).data();
    for (const Format from : uncompressed_color_formats()) {
        if (describe(from).block_bytes != 2 || describe(from).numeric != Numeric::unorm)
            continue;
        std::vector<std::byte> result(4 * texels.size());
        convert({Format::r8g8b8a8_unorm, result.data(), 0}, {from, source, 0}, texels.size(), 1, Alpha::keep);
        EXPECT_TRUE(result ==
                    convert_by_texel(Format::r8g8b8a8_unorm, from, source, texels.size(), Alpha::keep))
            << describe(from).name;
    }
}

TEST(Convert, ChangesEverySixteenBitNumberExactly) {
    std::vector<uint16_t> texels(1 << 16);
    std::iota(texels.begin(), texels.end(), 0);
    const std::byte* source = std::as_bytes(std::span(texels)).data();
    for (const Format to : {Format::r8_unorm, Format::r32_sfloat}) {
        std::vector<std::byte> result(describe(to).row_bytes(texels.size()));
        convert({to, result.data(), 0}, {Format::r16_unorm, source, 0}, texels.size(), 1);
        EXPECT_TRUE(result == convert_by_texel(to, Format::r16_unorm, source, texels.size(), Alpha::keep));
    }
}

TEST(Convert, FollowsStridesAndLeavesPaddingAlone) {
    const std::array<uint8_t, 6> source = {1, 2, 99, 3, 4, 99};
    std::array<uint8_t, 8> result = {7, 7, 7, 7, 7, 7, 7, 7};
    convert({Format::r8_unorm, reinterpret_cast<std::byte*>(result.data()), 4},
            {Format::r8_unorm, reinterpret_cast<const std::byte*>(&source[3]), -3}, 2, 2);
    EXPECT_EQ(result, (std::array<uint8_t, 8>{3, 4, 7, 7, 1, 2, 7, 7}));
}

TEST(Convert, SplitsDepthFromStencil) {
    const uint32_t packed = 0x123456ab;
    const Rows<const std::byte> source = {Format::d24_unorm_s8_uint_pack32,
                                          reinterpret_cast<const std::byte*>(&packed), 4};
    uint32_t depth = 0;
    std::byte stencil{};
    convert({Format::x8_d24_unorm_pack32, reinterpret_cast<std::byte*>(&depth), 4}, source, 1, 1);
    convert({Format::s8_uint, &stencil, 1}, source, 1, 1);
    EXPECT_EQ(depth, 0x123456);
    EXPECT_EQ(stencil, std::byte{0xab});
}

TEST(Convert, DecodesOnlyTheTexelsOfPartBlocksThatExist) {
    std::array<std::byte, 16> blocks = {};
    blocks[0] = std::byte{10};
    blocks[8] = std::byte{20};
    std::array<uint8_t, 12> result = {};
    convert({Format::r8_unorm, reinterpret_cast<std::byte*>(result.data()), 6},
            {Format::bc4_unorm_block, blocks.data(), 16}, 5, 1);
    EXPECT_EQ(result, (std::array<uint8_t, 12>{10, 10, 10, 10, 20}));
}

} // namespace
} // namespace tepui::format
