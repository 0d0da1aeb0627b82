// The numbers with which the hardware tells instances apart.
#include "gallium/drivers/panfrost/fixed_function.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tepui::panfrost {
namespace {

TEST(InstanceStride, IsASmallOddNumberTimesAPowerOfTwoAndWastesAtMostAQuarter) {
    for (uint32_t vertices = 2; vertices < 100'000; ++vertices) {
        const uint32_t stride = instance_stride(vertices);
        ASSERT_GE(stride, vertices);
        ASSERT_LE(stride, vertices + vertices / 4 + 1);
        ASSERT_LE(stride >> std::countr_zero(stride), 9U) << vertices;
    }
    EXPECT_EQ(instance_stride(1), 2U);
}

TEST(Divisor, IsExactAroundEachMultiple) {
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
        const uint32_t divisor = (random() >> random() % 30) | 3;
        const Divisor by(divisor);
        const uint32_t multiple = random() / divisor * divisor;
        for (const uint64_t number : {multiple - 1, multiple, UINT32_MAX})
            ASSERT_EQ((number + by.rounds_down) * (by.multiplier | 1U << 31) >> (32 + by.shift),
                      number / divisor);
    }
}

TEST(Invocation, ThatNeedsMoreThan32BitsIsRefused) {
    EXPECT_EQ(pack_invocation({2, 1, 1}, {65535, 32768, 1}).counts, ~0U - 2);
    EXPECT_THROW(pack_invocation({4, 1, 1}, {65535, 32768, 1}), std::bad_alloc);
}

} // namespace
} // namespace tepui::panfrost
