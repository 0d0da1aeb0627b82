#include "util/bits.hpp"
#include "util/half.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"
#include "util/worker_pool.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace tepui {
namespace {

TEST(Half, EveryValueSurvivesARoundTrip) {
    for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
        const float value = half_to_float(bits);
        if (std::isnan(value))
            ASSERT_TRUE(std::isnan(half_to_float(float_to_half(value))));
        else
            ASSERT_EQ(float_to_half(value), bits);
    }
}

TEST(Half, TiesRoundToEven) {
    for (uint16_t bits = 0; bits < 0x7bff; ++bits) {
        const float middle = (half_to_float(bits) + half_to_float(bits + 1)) / 2;
        ASSERT_EQ(float_to_half(middle), bits + (bits & 1));
        ASSERT_EQ(float_to_half(std::nextafter(middle, 0.0F)), bits);
    }
    EXPECT_EQ(float_to_half(65520.0F), 0x7c00);
}

TEST(Bits, SetBitsComeLowestFirst) {
    std::vector<unsigned> positions;
    for (unsigned position : SetBits(0x80000005U))
        positions.push_back(position);
    EXPECT_EQ(positions, (std::vector<unsigned>{0, 2, 31}));
}

TEST(Hash, ASequenceDependsOnWhereItIsCut) {
    EXPECT_NE(hash_bytes_128("c", 1, hash_bytes_128("ab", 2)),
              hash_bytes_128("bc", 2, hash_bytes_128("a", 1)));
}

TEST(Text, AppendsFormattedText) {
    std::string text = "x";
    append(text, " = {} + {:#x}", 0.5F, 255);
    EXPECT_EQ(text, "x = 0.5 + 0xff");
}

struct CountingJob : Job {
    void run() override {
        if (++runs; fail)
            throw std::bad_alloc();
    }
    int runs = 0;
    bool fail = false;
};

TEST(WorkerPool, EachJobRunsExactlyOnce) {
    std::vector<Ref<CountingJob>> jobs;
    for (int i = 0; i < 500; ++i)
        jobs.emplace_back(make_ref<CountingJob>())->start();
    for (const auto& job : jobs) {
        job->finish();
        ASSERT_EQ(job->runs, 1);
    }
}

TEST(WorkerPool, ACancelledJobNeverRuns) {
    const auto job = make_ref<CountingJob>();
    job->cancel();
    job->start();
    job->finish();
    EXPECT_EQ(job->runs, 0);
}

TEST(WorkerPool, RunningOutOfMemoryIsReported) {
    const auto job = make_ref<CountingJob>();
    job->fail = true;
    job->start();
    job->finish();
    EXPECT_TRUE(job->ran_out_of_memory());
}

} // namespace
} // namespace tepui
