#include "sim/raster/rasterizer.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

namespace tepui::sim {
namespace {

// Draws on 8x8 pixels.
class RasterTest : public testing::Test, FragmentSink {
protected:
    RasterTest() {
        state.clip.guard_band = {4, 4};
        for (auto& pixel : state.samples.positions)
            pixel[0] = {subpixels / 2, subpixels / 2};
    }

    static ClipVertex at(float x, float y, float z = 0, float w = 1) {
        return {.position = Float4{x / 4 - 1, y / 4 - 1, z, 1} * w};
    }

    void draw(std::initializer_list<ClipVertex> vertices) {
        std::vector<const ClipVertex*> pointers;
        for (const ClipVertex& vertex : vertices)
            pointers.push_back(&vertex);
        rasterize(pointers, state, viewport, *this);
    }

    // How many samples of each pixel were hit; rows end in a space.
    std::string picture(int rows) {
        std::string text;
        for (int i = 0; i < rows * 8; ++i)
            text += std::to_string(hits[{i % 8, i / 8}]) + (i % 8 == 7 ? " " : "");
        hits.clear();
        return text;
    }

    RasterState state;
    Viewport viewport = {{4, 4, 0.5}, {4, 4, 0.5}, {0, 0, 8, 8}};
    std::map<std::pair<int, int>, int> hits;
    Interpolation planes;

private:
    void set_interpolation(const Interpolation& interpolation) override { planes = interpolation; }
    void add_quad(int x, int y, Coverage coverage) override {
        for (int i = 0; i < 4; ++i)
            hits[{x + i % 2, y + i / 2}] += std::popcount(coverage[i]);
    }
};

TEST_F(RasterTest, TopAndLeftEdgesOwnTheirSamples) {
    draw({at(0.5, 0.5), at(3.5, 0.5), at(0.5, 3.5)});
    EXPECT_EQ(picture(4), "11100000 11000000 10000000 00000000 ");
}

TEST_F(RasterTest, AFanCoversEachSampleOnceEvenWhenClipped) {
    state.samples.count = 2;
    for (auto& pixel : state.samples.positions)
        pixel[1] = {subpixels / 4, subpixels / 8};
    std::mt19937 random(1);
    const auto number = [&](int most) { return static_cast<float>(random() % (most * 2)) / 2; };
    for (int round = 0; round < 200; ++round) {
        const ClipVertex hub = at(number(8), number(8), 0, 1 + number(9));
        const std::array rim = {at(-1 - number(50), -1), at(9 + number(50), -1 - number(50), 0, 3),
                                at(9, 9 + number(50)), at(-1 - number(50), 9 + number(50))};
        for (unsigned i = 0; i < 4; ++i)
            draw({hub, rim[i], rim[(i + 1) % 4]});
        for (int i = 0; i < 64; ++i)
            ASSERT_EQ((hits[{i % 8, i / 8}]), 2) << round;
        hits.clear();
    }
}

TEST_F(RasterTest, ScissorsAtOddEdges) {
    viewport.scissor = {1, 1, 4, 2};
    draw({at(-9, -9), at(40, 0), at(0, 40)});
    EXPECT_EQ(picture(3), "00000000 01110000 00000000 ");
}

TEST_F(RasterTest, CullsByFace) {
    state.back.culled = true;
    draw({at(0, 0), at(8, 0), at(0, 8)});
    EXPECT_TRUE(hits.empty());
    draw({at(0, 0), at(0, 8), at(8, 0)});
    EXPECT_TRUE(planes.front && !hits.empty());
}

TEST_F(RasterTest, ClippingKeepsTheWeightsOfTheWholeTriangle) {
    draw({at(0, 0, 0), at(8, 0, -2, 4), at(0, 8, 0)});
    EXPECT_EQ(picture(1), "11110000 ");
    EXPECT_NEAR(planes.i_over_w(2, 2) * planes.second_w, 0.25, 1e-4);
    EXPECT_NEAR(planes.i_over_w(2, 2) / planes.inverse_w(2, 2), 1 / 13.0, 1e-4);
    EXPECT_NEAR(planes.z(2, 2), 0.25, 1e-4);
}

TEST_F(RasterTest, ClipsAndCullsByDistance) {
    std::array line = {at(0, 0.5), at(8, 0.5)};
    line[0].distances = {3, -1};
    line[1].distances = {-5, -1};
    state.clip.clip_distances = 1;
    draw({line[0], line[1]});
    EXPECT_EQ(picture(1), "11100000 ");
    state.clip.cull_distances = 2;
    draw({line[0], line[1]});
    EXPECT_TRUE(hits.empty());
}

TEST_F(RasterTest, LinesLeaveOutTheirLastPixel) {
    draw({at(5.5, 0.5), at(1.5, 0.5)});
    draw({at(1.5, 0.5), at(1.5, 2.5)});
    EXPECT_EQ(picture(3), "01111100 01000000 00000000 ");
}

TEST_F(RasterTest, PointsAreSquaresWithCoordinates) {
    ClipVertex point = at(3, 1);
    point.point_size = 2;
    draw({point});
    EXPECT_EQ(picture(3), "00110000 00110000 00000000 ");
    EXPECT_EQ(planes.i_over_w(2.5, 1.5), 0.25);
    EXPECT_EQ(planes.j_over_w(2.5, 1.5), 0.75);
}

TEST_F(RasterTest, OffsetsDepthBySlopeAndResolution) {
    state.back = {.slope_bias = 2, .constant_bias = 1 << 14};
    state.depth_bits = 16;
    draw({at(0, 0, -1), at(8, 0, 1), at(0, 8, -1)});
    EXPECT_EQ(planes.z(0, 0), 0.5);
}

TEST_F(RasterTest, SurvivesAnyCoordinates) {
    const float wild[] = {NAN, INFINITY, -INFINITY, 1e38, -1e38, 1e-40, 0, 0.5, 1, -1};
    std::mt19937 random(2);
    const auto number = [&] { return wild[random() % std::size(wild)]; };
    const auto vertex = [&] { return ClipVertex{{number(), number(), number(), number()}, {}, number()}; };
    for (int round = 0; round < 2000; ++round) {
        state.clip.enabled = round % 2;
        state.line_shape = static_cast<LineShape>(round % 3);
        draw({vertex()});
        draw({vertex(), vertex()});
        draw({vertex(), vertex(), vertex()});
    }
    for (const auto& [pixel, count] : hits)
        ASSERT_TRUE(viewport.scissor.contains(pixel.first, pixel.second));
}

} // namespace
} // namespace tepui::sim
