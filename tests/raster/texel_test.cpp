#include "format/convert.hpp"
#include "sim/texel/blocks.hpp"
#include "sim/texel/codec.hpp"
#include "util/half.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

namespace tepui::sim {
namespace {

using format::Format;
using Block = std::array<uint8_t, 16>;

Block random_block(std::mt19937& random) {
    Block bytes;
    for (uint8_t& byte : bytes)
        byte = random();
    return bytes;
}

// The drivers' conversions were written apart from the model's, so each is an oracle for the other.
std::array<Float4, 16> as_drivers_read(Format from, const Block& bytes, unsigned side) {
    std::array<Float4, 16> texels{};
    format::convert(
        {Format::r32g32b32a32_sfloat, reinterpret_cast<std::byte*>(texels.data()), 4 * sizeof(Float4)},
        {from, reinterpret_cast<const std::byte*>(bytes.data()), 0}, side, side);
    return texels;
}

uint32_t encoded(const Codec& codec, Texel texel) {
    uint32_t word = 0;
    codec.encode(texel, reinterpret_cast<uint8_t*>(&word));
    return word;
}

TEST(Codec, AgreesWithTheDriversAndEncodesWhatItDecoded) {
    const std::pair<Format, Codec> cases[] = {
        {Format::r8g8b8a8_unorm, {{8, 8, 8, 8}, Number::unorm}},
        {Format::r8g8_snorm, {{8, 8}, Number::snorm}},
        {Format::r16_unorm, {{16}, Number::unorm}},
        {Format::r16g16b16a16_sfloat, {{16, 16, 16, 16}, Number::real}},
        {Format::r16g16_sscaled, {{16, 16}, Number::sscaled}},
        {Format::r32g32b32_sfloat, {{32, 32, 32}, Number::real}},
        {Format::b5g6r5_unorm_pack16, {{5, 6, 5}, Number::unorm}},
        {Format::a2b10g10r10_snorm_pack32, {{10, 10, 10, 2}, Number::snorm}},
        {Format::b10g11r11_ufloat_pack32, {{11, 11, 10}, Number::real}},
        {Format::e5b9g9r9_ufloat_pack32, {{9, 9, 9, 5}, Number::shared_exponent}},
    };
    std::mt19937 random(1);
    for (const auto& [name, codec] : cases) {
        SCOPED_TRACE(format::describe(name).name);
        for (int round = 0; round < 500; ++round) {
            Block bytes = random_block(random);
            const Float4 expected = as_drivers_read(name, bytes, 1)[0];
            const Float4 decoded = as_floats(codec.decode(bytes.data()));
            codec.encode(as_texel(decoded), bytes.data());
            const Float4 again = as_floats(codec.decode(bytes.data()));
            for (unsigned i = 0; i < 4; ++i) {
                ASSERT_EQ(std::isnan(decoded[i]) && std::isnan(again[i]), std::isnan(expected[i]));
                if (!std::isnan(expected[i])) {
                    ASSERT_FLOAT_EQ(decoded[i], expected[i]);
                    ASSERT_EQ(again[i], decoded[i]);
                }
            }
        }
    }
}

TEST(Codec, NarrowsToHalvesAsIeeeDoes) {
    std::mt19937 random(2);
    for (int round = 0; round < 100000; ++round) {
        const float value = std::ldexp(static_cast<int16_t>(random()), static_cast<int>(random() % 48) - 42);
        ASSERT_EQ(narrow_to_halves(Float4{value})[0], float_to_half(value)) << value;
    }
}

TEST(Codec, Saturates) {
    EXPECT_EQ(encoded({{8, 8, 8, 8}, Number::unorm}, as_texel(Float4{-1, 2, NAN, 0.5})), 0x8000ff00);
    EXPECT_EQ(encoded({{8, 8}, Number::sint}, Texel{1000, ~1000U}), 0x807f);
    EXPECT_EQ(encoded({{8, 8}, Number::uint}, Texel{256, 7}), 0x07ff);
    EXPECT_EQ(encoded({{11, 11, 10}, Number::real}, as_texel(Float4{1e9, -1, 0})), 0x7bf);
}

TEST(Codec, LeavesAlphaOutOfSrgb) {
    const Codec codec({8, 8, 8, 8}, Number::srgb);
    EXPECT_EQ(encoded(codec, as_texel(Float4{0.5, 0, 1, 0.5})), 0x80ff00bc);
    for (uint32_t value = 0; value < 256; ++value)
        ASSERT_EQ(encoded(codec, codec.decode(Block{static_cast<uint8_t>(value)}.data())), value);
}

TEST(Blocks, AgreeWithTheDrivers) {
    const std::pair<Format, BlockDecoder> cases[] = {
        {Format::bc1_rgba_unorm_block, decode_bc1},  {Format::bc2_unorm_block, decode_bc2},
        {Format::bc3_unorm_block, decode_bc3},       {Format::bc4_unorm_block, decode_bc4_unorm},
        {Format::bc4_snorm_block, decode_bc4_snorm}, {Format::bc5_unorm_block, decode_bc5_unorm},
        {Format::bc5_snorm_block, decode_bc5_snorm},
    };
    std::mt19937 random(3);
    for (const auto& [name, decode] : cases) {
        for (int round = 0; round < 100; ++round) {
            const Block block = random_block(random);
            const auto expected = as_drivers_read(name, block, 4);
            for (unsigned i = 0; i < 64; ++i)
                ASSERT_NEAR(decode(block.data(), i / 4)[i % 4], expected[i / 4][i % 4], 0.01)
                    << format::describe(name).name;
        }
    }
}

Block packed(std::initializer_list<std::pair<unsigned, uint64_t>> widths_and_values) {
    __uint128_t bits = 0;
    unsigned position = 0;
    for (const auto& [width, value] : widths_and_values) {
        bits |= __uint128_t{value} << position;
        position += width;
    }
    return std::bit_cast<Block>(bits);
}

TEST(Blocks, Bc7RunsBetweenItsEndpoints) {
    // Mode 6: red rises from 0 to 255, and alpha stays. Texel n has index n.
    const Block block =
        packed({{7, 64}, {7, 0}, {7, 127}, {28, 0}, {14, 0x3fff}, {2, 2}, {3, 0}, {60, 0xfedcba987654321}});
    EXPECT_EQ(decode_bc7(block.data(), 0)[0], 0);
    EXPECT_FLOAT_EQ(decode_bc7(block.data(), 0)[3], 254 / 255.0F);
    EXPECT_FLOAT_EQ(decode_bc7(block.data(), 5)[0], 84 / 255.0F);
    EXPECT_EQ(decode_bc7(block.data(), 15)[0], 1);
}

TEST(Blocks, Bc6ReachesTheLargestHalf) {
    // The mode with two plain 10-bit endpoints.
    const Block block = packed({{5, 3}, {30, 0}, {30, 0x3ff | 0x201 << 10}, {3, 0}, {4, 15}});
    EXPECT_EQ(decode_bc6_unsigned(block.data(), 0)[0], 0);
    EXPECT_EQ(decode_bc6_unsigned(block.data(), 1)[0], 65504);
    EXPECT_EQ(decode_bc6_signed(block.data(), 1)[1], -65504);
}

} // namespace
} // namespace tepui::sim
