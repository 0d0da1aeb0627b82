#include "sim/blend/blender.hpp"
#include "sim/blend/depth_stencil.hpp"

#include <gtest/gtest.h>

namespace tepui::sim {
namespace {

uint32_t written(BlendState state, uint32_t stored, Float4 color, Float4 second = Float4{}) {
    state.codec = Codec({8, 8, 8, 8}, Number::unorm);
    Blender(state).write(reinterpret_cast<uint8_t*>(&stored), as_texel(color), as_texel(second));
    return stored;
}

constexpr BlendWeight one = {BlendWeight::zero, false, true};

TEST(Blender, MasksChannelsByTheirMeaningAndNotTheirPlace) {
    EXPECT_EQ(written({.order = {2, 1, 0, 3}, .write_mask = 0b0001}, 0x11223344, Float4{1, 0, 0, 0}),
              0x11ff3344);
}

TEST(Blender, BlendsColorAndAlphaApart) {
    const BlendEquation over = {
        BlendFunction::add, {BlendWeight::source, true}, {BlendWeight::source, true, true}};
    const BlendState state = {.enabled = true, .color = over, .alpha = {BlendFunction::max, one, one}};
    EXPECT_EQ(written(state, 0xf00000ff, Float4{0, 1, 0, 0.2}), 0xf00033cc);
}

TEST(Blender, ClampsItsInputsIfAsked) {
    const BlendEquation scaled = {BlendFunction::add, {BlendWeight::second_source}};
    EXPECT_EQ(written({.enabled = true, .clamp = true, .color = scaled}, 0, Float4{5}, Float4{0.2}), 0x33);
    EXPECT_EQ(written({.enabled = true, .color = scaled}, 0, Float4{5}, Float4{0.2}), 0xff);
}

TEST(Blender, AppliesATruthTable) {
    EXPECT_EQ(written({.logic_op = 0b0110}, 0x0f0f0f0f, Float4{1, 0, 1, 0}), 0x0ff00ff0);
    EXPECT_EQ(written({.logic_op = 0b0100}, 0x0f0f0f0f, Float4{1, 0, 1, 0}), 0x00f000f0);
}

TEST(DepthStencil, ComparesDepthAsItIsStored) {
    uint16_t depth = 0x8000;
    const auto passes = [&](Compare compare, float z) {
        return test_sample({DepthFormat::unorm16, compare, true}, reinterpret_cast<uint8_t*>(&depth), z, {},
                           nullptr);
    };
    EXPECT_TRUE(passes(Compare::equal, 0.500001F));
    EXPECT_FALSE(passes(Compare::less, 0.75F));
    EXPECT_EQ(depth, 0x8000);
    EXPECT_TRUE(passes(Compare::greater, 7));
    EXPECT_EQ(depth, 0xffff);
}

TEST(DepthStencil, TakesTheActionOfEachOutcome) {
    const StencilFace face = {Compare::less,
                              StencilAction::invert,
                              StencilAction::add_wrap,
                              StencilAction::subtract_clamp,
                              3,
                              9,
                              0x0f,
                              0x7f};
    const auto after = [&](uint8_t stencil, float z) {
        float depth = 0.5F;
        const bool passed = test_sample({DepthFormat::float32, Compare::less},
                                        reinterpret_cast<uint8_t*>(&depth), z, face, &stencil);
        return std::pair(passed, int{stencil});
    };
    EXPECT_EQ(after(0xf0, 0), std::pair(false, 0x8f));
    EXPECT_EQ(after(0xff, 1), std::pair(false, 0x88));
    EXPECT_EQ(after(0x05, 0), std::pair(true, 0));
}

} // namespace
} // namespace tepui::sim
