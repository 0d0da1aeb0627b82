#include "gallium/auxiliary/range_allocator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tepui::aux {
namespace {

TEST(RangeAllocator, RangesAreAlignedDisjointAndMergeWhenFreed) {
    constexpr uint64_t total = 1 << 14;
    RangeAllocator allocator(total);
    std::vector<bool> taken(total);
    std::vector<std::pair<uint64_t, uint64_t>> live;
    std::mt19937 random(1);
    const auto free_one = [&] {
        std::swap(live[random() % live.size()], live.back());
        const auto [offset, size] = live.back();
        live.pop_back();
        allocator.free(offset, size);
        std::fill_n(taken.begin() + offset, size, false);
    };

    for (int step = 0; step < 5000; ++step) {
        const uint64_t size = 1 + random() % 300;
        const uint64_t alignment = uint64_t{1} << random() % 8;
        if (const auto offset = allocator.allocate(size, alignment)) {
            ASSERT_EQ(*offset % alignment, 0U);
            ASSERT_LE(*offset + size, total);
            ASSERT_EQ(std::count(taken.begin() + *offset, taken.begin() + *offset + size, true), 0);
            std::fill_n(taken.begin() + *offset, size, true);
            live.emplace_back(*offset, size);
        }
        if (!live.empty() && random() % 5 < 2)
            free_one();
    }
    while (!live.empty())
        free_one();
    EXPECT_TRUE(allocator.is_unused());
    EXPECT_EQ(allocator.allocate(total, 1), 0U);
    EXPECT_FALSE(allocator.allocate(1, 1));
}

} // namespace
} // namespace tepui::aux
