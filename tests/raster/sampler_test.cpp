#include "sim/sampler/sampler.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace tepui::sim {
namespace {

// Three levels from 4x4 down, of six layers. A texel holds 100 * level + 16 * layer + 4 * y + x.
class SamplerTest : public testing::Test, Port {
protected:
    SamplerTest() {
        std::iota(texels_.begin(), texels_.end(), 0);
        for (uint32_t i = 0; i < 3; ++i)
            texture.levels[i] = {.base = i * 400,
                                 .tiling = &tiling_,
                                 .width = 4U >> i,
                                 .height = 4U >> i,
                                 .depth = 6,
                                 .row_bytes = 16,
                                 .slab_bytes = 64};
    }

    Sampler sampler() { return {texture, state, *this}; }
    float sample(const Lookup& lookup) { return as_floats(sampler().sample(lookup))[0]; }
    float sample(float u, float v, float lod = 0) {
        return sample({.position = Float4{u, v}, .footprint = {lod}});
    }

    TexelFormat format = {{{32}, Number::real}, nullptr, 4};
    Texture texture = {.format = &format, .level_count = 3};
    SamplerState state = {.border = as_texel(splat(-8))};

private:
    uint8_t* reach(uint64_t address) override { return reinterpret_cast<uint8_t*>(texels_.data()) + address; }

    Tiling tiling_ = {.bytes_log2 = 2};
    std::array<float, 320> texels_{};
};

TEST_F(SamplerTest, Wraps) {
    const auto row = [&](Wrap wrap) {
        state.wrap[0] = wrap;
        return std::array{sample(-1.4, 0), sample(-0.4, 0), sample(0.6, 0), sample(1.1, 0)};
    };
    using Row = std::array<float, 4>;
    EXPECT_EQ(row(Wrap::repeat), (Row{2, 2, 2, 0}));
    EXPECT_EQ(row(Wrap::mirror), (Row{2, 1, 2, 3}));
    EXPECT_EQ(row(Wrap::edge), (Row{0, 0, 2, 3}));
    EXPECT_EQ(row(Wrap::mirror_once_edge), (Row{3, 1, 2, 3}));
    EXPECT_EQ(row(Wrap::border), (Row{-8, -8, 2, -8}));
    EXPECT_EQ(row(Wrap::mirror_once_border), (Row{-8, 1, 2, -8}));
    state.magnify = Filter::linear;
    state.wrap = {Wrap::half_border, Wrap::edge};
    EXPECT_EQ(sample(-3, 0), -4);
}

TEST_F(SamplerTest, FiltersWithinAndBetweenLevels) {
    state.magnify = Filter::linear;
    EXPECT_EQ(sample(0.25, 0.5), 6.5);
    EXPECT_EQ(sample(0.25, 0.5, 1), 9);
    state.between_levels = Filter::nearest;
    EXPECT_EQ(sample(0, 0, 1.4), 100);
    EXPECT_EQ(sample(0, 0, 9), 200);
    state.between_levels = Filter::linear;
    state.lod_bias = 0.25;
    EXPECT_EQ(sample(0, 0, 1), 125);
    state.max_lod = 0.5;
    EXPECT_EQ(sample(0, 0, 1), 50);
}

TEST_F(SamplerTest, RoundsToA256thUnlessItTruncates) {
    EXPECT_EQ(sample(0.2499, 0), 0);
    state.truncate = false;
    EXPECT_EQ(sample(0.2499, 0), 1);
}

TEST_F(SamplerTest, MeasuresFootprints) {
    EXPECT_EQ(sampler().footprint(Float4{0.5}, Float4{0, 2}).lod, 3);
    state.max_anisotropy = 16;
    const Footprint long_one = sampler().footprint(Float4{0.5}, Float4{0, 2});
    EXPECT_EQ(long_one.lod, 1);
    EXPECT_EQ(long_one.probes, 4);
}

TEST_F(SamplerTest, ComparesBeforeItFilters) {
    state.magnify = Filter::linear;
    state.compare = Compare::less;
    EXPECT_EQ(sample({.position = Float4{0.25, 0.25}, .reference = 4.5}), 0.25);
}

TEST_F(SamplerTest, GathersAcrossTheEdgesOfACube) {
    texture.shape = Shape::cube;
    const auto gathered = [&](float s, float t) {
        const auto texels = sampler().gather({.position = Float4{s, t}, .layer = 4});
        return std::array{as_floats(texels[0])[0], as_floats(texels[1])[0], as_floats(texels[2])[0],
                          as_floats(texels[3])[0]};
    };
    // To the right of +z lies +x, and above it +y.
    EXPECT_EQ(gathered(1, 0.5), (std::array<float, 4>{71, 4, 75, 8}));
    EXPECT_EQ(gathered(1, 0), (std::array<float, 4>{47, (47 + 67 + 0) / 3.0F, 67, 0}));
}

TEST_F(SamplerTest, StaysInsideTheTextureWhateverItIsGiven) {
    state = {.magnify = Filter::linear, .between_levels = Filter::linear};
    for (const float wild : {NAN, INFINITY, -INFINITY, 1e30F}) {
        EXPECT_GE(sample(wild, wild, wild), 0);
        EXPECT_LT(sample(wild, wild, wild), 300);
    }
}

} // namespace
} // namespace tepui::sim
