#include "amd/hw/layouts.hpp"
#include "amd/sim/chip.hpp"
#include "amd/sim/image/layout.hpp"
#include "sim/fault.hpp"

#include <gtest/gtest.h>

#include <unordered_set>

namespace tepui::amd::sim {
namespace {

struct KnownAddress {
    uint8_t chip, mode, element_log2, samples_log2;
    bool volume;
    std::array<uint32_t, 3> size; // width, height and levels
    uint32_t pipe_xor, level;
    std::array<uint32_t, 4> place; // x, y, z and sample
    uint64_t address;
};

// What AMD's address library answers for these.
constexpr KnownAddress known_addresses[] = {
    {0, 2, 0, 0, false, {47, 729, 8}, 0, 1, {15, 203, 44, 0}, 0x241ddf},
    {0, 6, 0, 0, false, {1, 691, 10}, 0, 0, {0, 463, 8, 0}, 0xcb0b8},
    {0, 27, 4, 0, false, {43, 146, 8}, 0, 4, {1, 8, 19, 0}, 0x721010},
    {0, 22, 4, 0, false, {872, 13, 1}, 0, 0, {858, 0, 0, 0}, 0x35940},
    {0, 21, 0, 0, false, {19, 78, 6}, 1, 3, {1, 5, 10, 0}, 0x1e651},
    {0, 21, 3, 0, true, {89, 308, 4}, 2, 3, {5, 7, 0, 0}, 0xb28},
    {0, 24, 4, 0, true, {3, 2, 1}, 3, 0, {2, 1, 1, 0}, 0x10160},
    {0, 18, 3, 0, false, {10, 4, 4}, 0, 1, {1, 1, 18, 0}, 0x124018},
    {0, 24, 0, 0, false, {108, 874, 10}, 3, 2, {5, 79, 6, 0}, 0x3123bb},
    {0, 27, 4, 0, true, {1, 1, 3}, 1, 0, {0, 0, 24, 0}, 0x184000},
    {0, 0, 2, 0, false, {121, 126, 5}, 0, 4, {6, 1, 0, 0}, 0x118},
    {0, 5, 3, 0, false, {15, 50, 1}, 0, 0, {5, 22, 28, 0}, 0x711a8},
    {0, 17, 0, 0, false, {747, 70, 4}, 0, 0, {155, 68, 6, 0}, 0x2e924b},
    {0, 25, 2, 0, true, {118, 1, 3}, 0, 0, {41, 0, 9, 0}, 0x43014},
    {0, 0, 1, 0, true, {229, 39, 3}, 0, 1, {57, 3, 3, 0}, 0x15172},
    {0, 1, 4, 0, false, {5, 84, 6}, 0, 1, {1, 23, 22, 0}, 0x5a770},
    {0, 9, 1, 0, false, {1, 135, 8}, 0, 5, {0, 1, 17, 0}, 0x330810},
    {0, 26, 0, 0, false, {35, 385, 8}, 2, 7, {0, 1, 30, 0}, 0x5a0510},
    {0, 10, 2, 0, false, {12, 1, 4}, 0, 1, {5, 0, 15, 0}, 0xf4044},
    {0, 25, 1, 0, false, {75, 506, 2}, 1, 0, {48, 348, 4, 0}, 0x1c4d40},
    {0, 26, 0, 0, true, {1, 208, 1}, 1, 0, {0, 134, 9, 0}, 0x40d14},
    {1, 5, 3, 0, true, {393, 27, 5}, 0, 4, {4, 0, 0, 0}, 0x200},
    {1, 2, 3, 0, false, {243, 131, 8}, 0, 5, {5, 1, 3, 0}, 0x106158},
    {1, 21, 2, 0, false, {538, 1884, 8}, 0, 0, {142, 1766, 4, 0}, 0x1ac3ae8},
    {1, 9, 1, 0, false, {32, 2, 1}, 0, 0, {29, 0, 16, 0}, 0x10028a},
    {1, 17, 1, 0, false, {46, 3, 1}, 0, 0, {15, 2, 9, 0}, 0x900ae},
    {1, 18, 4, 0, false, {14, 10, 1}, 0, 0, {5, 1, 15, 0}, 0xf0230},
    {1, 24, 4, 2, false, {424, 2, 1}, 3, 0, {191, 1, 12, 1}, 0xad55d0},
    {1, 27, 2, 0, false, {1816, 252, 6}, 2, 1, {257, 37, 3, 0}, 0x948f94},
    {1, 9, 2, 0, true, {27, 219, 2}, 0, 0, {7, 154, 43, 0}, 0x1e6af4},
    {1, 0, 1, 0, false, {2, 337, 5}, 0, 4, {0, 6, 15, 0}, 0x267600},
    {1, 27, 1, 0, true, {2, 4, 6}, 1, 2, {0, 0, 4, 0}, 0x4a500},
    {1, 10, 3, 0, false, {4, 359, 4}, 0, 3, {0, 24, 6, 0}, 0x489400},
    {1, 6, 2, 0, false, {1, 50, 6}, 0, 1, {0, 16, 23, 0}, 0x45c00},
    {1, 22, 4, 0, false, {111, 203, 6}, 2, 0, {18, 10, 9, 0}, 0x4babc0},
    {1, 5, 2, 0, false, {21, 126, 7}, 0, 4, {0, 6, 29, 0}, 0xcb560},
    {1, 1, 1, 0, false, {407, 177, 9}, 0, 8, {0, 0, 16, 0}, 0x330000},
    {1, 25, 0, 0, false, {80, 46, 6}, 0, 4, {0, 0, 15, 0}, 0xf0700},
    {1, 26, 4, 0, false, {188, 385, 4}, 2, 0, {70, 284, 28, 0}, 0x3981e40},
};

TEST(ImageLayout, PlacesTexelsWhereTheHardwareDoes) {
    for (const KnownAddress& known : known_addresses) {
        const ImageLayout layout = {{chips[known.chip].gb_addr_config, known.mode, known.element_log2,
                                     known.samples_log2, known.volume},
                                    known.pipe_xor << 8,
                                    known.size[0],
                                    known.size[1],
                                    known.size[2]};
        const auto& [x, y, z, sample] = known.place;
        EXPECT_EQ(layout.level(known.level).address(x, y, z, sample), known.address)
            << "mode " << +known.mode;
    }
}

void expect_no_overlap(const ImageLayout& layout) {
    std::unordered_set<uint64_t> taken;
    for (unsigned index = 0; index < layout.level_count; ++index) {
        const tepui::sim::Surface level = layout.level(index);
        const uint32_t width = std::max(layout.width >> index, 1U);
        const uint32_t height = std::max(layout.height >> index, 1U);
        for (uint32_t i = 0; i < width * height << layout.swizzle.samples_log2; ++i)
            ASSERT_TRUE(
                taken.insert(level.address(i % width, i / width % height, 1, i / width / height)).second);
    }
}

TEST(ImageLayout, NoTwoTexelsOverlap) {
    for (const Chip& chip : chips) {
        for (uint8_t size = 0; size < 5; ++size) {
            for (const uint8_t mode : {SwizzleMode::SW_64KB_Z_X, SwizzleMode::SW_64KB_R_X})
                expect_no_overlap(
                    {{chip.gb_addr_config, mode, size, static_cast<uint8_t>(size % 3 + 1)}, 0, 35, 33});
            for (const uint8_t mode :
                 {SwizzleMode::LINEAR, SwizzleMode::SW_4KB_S_X, SwizzleMode::SW_64KB_D_X})
                expect_no_overlap({{chip.gb_addr_config, mode, size, 0, size % 2 == 1}, 0, 67, 19, 7});
        }
    }
}

TEST(ImageLayout, RefusesWhatTheChipLacks) {
    using tepui::sim::Fault;
    const uint32_t config = chips[0].gb_addr_config;
    EXPECT_THROW((ImageLayout{{config, 4}}.level(0)), Fault);
    EXPECT_THROW((ImageLayout{{config, SwizzleMode::LINEAR, 2, 1}}.level(0)), Fault);
    EXPECT_THROW((ImageLayout{{config, SwizzleMode::SW_4KB_D, 2, 0, true}}.level(0)), Fault);
    EXPECT_THROW((ImageLayout{{config, SwizzleMode::SW_4KB_S}, 256}.level(0)), Fault);
    EXPECT_THROW((ImageLayout{{config, SwizzleMode::SW_4KB_S}}.level(1)), Fault);
}

} // namespace
} // namespace tepui::amd::sim
