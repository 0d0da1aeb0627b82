// Unfilled polygons and stipples, which have several routes.
#include "desktop/fixture.hpp"

#include <array>

namespace tepui::test {
namespace {

using Outlines = PixelUnitsTest;

TEST_F(Outlines, OutlinesHaveNoDiagonalsAndFollowCulling) {
    const auto draw = [] {
        glBegin(GL_TRIANGLES);
        glVertex2f(9.5F, 1.5F), glVertex2f(9.5F, 6.5F), glVertex2f(14.5F, 1.5F); // faces away
        glEnd();
        glRectf(1.5F, 1.5F, 6.5F, 6.5F);
    };
    glNewList(1, GL_COMPILE);
    draw();
    glEndList();
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    for (unsigned round = 0; round < 12; ++round) {
        const bool culls = round % 2 != 0;
        switch_on(GL_CULL_FACE, culls);
        for (const Step& step : std::array<Step, 2>{draw, [] { glCallList(1); }}) {
            picture_of(step);
            EXPECT_EQ(pixel(3, 1), white);
            EXPECT_EQ(pixel(3, 3) | pixel(3, 4), black);
            EXPECT_EQ(pixel(11, 1), culls ? black : white);
        }
    }
}

TEST_F(Outlines, OutlinesKeepTheirOwnOffsetAndColour) {
    const auto draw = [](GLenum mode) {
        glBegin(mode);
        glColor3f(0, 1, 0), glVertex3f(1.5F, 1.5F, -0.5F);
        glColor3f(mode == GL_POLYGON ? 1 : 0, 1, 0), glVertex3f(14.5F, 1.5F, -0.5F),
            glVertex3f(1.5F, 14.5F, 0.15F);
        glEnd();
    };
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glShadeModel(GL_FLAT);
    glPolygonMode(GL_FRONT, GL_LINE);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glLineStipple(256, 0x7fff);
    for (unsigned route = 0; route < 3; ++route) {
        switch_on(GL_LINE_STIPPLE, route == 2);
        for (const float factor : {0.0F, -2.0F, 4.0F}) {
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            glPolygonOffset(factor == 0 ? 7 : factor, 0);
            switch_on(GL_POLYGON_OFFSET_LINE, factor != 0);
            draw(route == 0 ? GL_TRIANGLES : GL_POLYGON);
            float depth = 0;
            glReadPixels(8, 1, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
            EXPECT_NEAR(depth, 0.75F + factor * 0.025F, 0.001) << route;
            EXPECT_EQ(pixel(8, 1), green) << route;
            EXPECT_EQ(pixel(4, 4), black) << route;
        }
    }
}

TEST_F(Outlines, EdgeFlagsHideOnlyEdgesOfSeparatePolygons) {
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    const auto draw = [](GLenum mode, float left) {
        glBegin(mode);
        glEdgeFlag(GL_FALSE), glVertex2f(left, 1.5F);
        glEdgeFlag(GL_TRUE), glVertex2f(left + 5, 1.5F), glVertex2f(left, 9.5F);
        glEnd();
    };
    for (const bool together : {false, true}) {
        glClear(GL_COLOR_BUFFER_BIT);
        draw(GL_TRIANGLE_STRIP, 1.5F);
        if (!together)
            glFlush();
        draw(GL_TRIANGLES, 8.5F);
        EXPECT_EQ(pixel(3, 1) & pixel(8, 5), white);
        EXPECT_EQ(pixel(10, 1), black);
    }
}

// A stipple that is all but solid has outlines drawn by the CPU.
TEST_F(Outlines, OutlinesLookTheSameOnEveryRoute) {
    const std::array blue_glow = {0.0F, 0.0F, 1.0F, 1.0F};
    glMaterialfv(GL_BACK, GL_EMISSION, blue_glow.data());
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
    glEnable(GL_COLOR_MATERIAL);
    glLineStipple(256, 0x7fff);
    glClipPlane(GL_CLIP_PLANE2, std::array<GLdouble, 4>{0, -1, 0, 10}.data());
    for (unsigned state = 0; state < 128; ++state) {
        const auto has = [state](unsigned bit) { return (state >> bit & 1) != 0; };
        glPolygonMode(GL_FRONT_AND_BACK, has(0) ? GL_POINT : GL_LINE);
        switch_on(GL_CULL_FACE, has(1));
        glFrontFace(has(2) ? GL_CW : GL_CCW);
        glShadeModel(has(3) ? GL_FLAT : GL_SMOOTH);
        switch_on(GL_LIGHTING, has(4));
        glProvokingVertex(has(5) ? GL_FIRST_VERTEX_CONVENTION : GL_LAST_VERTEX_CONVENTION);
        switch_on(GL_CLIP_PLANE2, has(6));
        std::array<std::array<uint32_t, 5>, 2> seen = {};
        for (const bool stipples : {false, true}) {
            switch_on(GL_LINE_STIPPLE, stipples);
            glClear(GL_COLOR_BUFFER_BIT);
            glBegin(GL_QUADS);
            for (const float side : {1.5F, 13.5F}) {
                const float middle = side < 8 ? 6.5F : 8.5F, shade = has(3) ? 0 : 1;
                glColor3f(1, shade, shade), glVertex2f(side, 1.5F), glVertex2f(middle, 1.5F);
                glColor3f(shade, 1, shade), glVertex2f(middle, 12.5F), glVertex2f(side, 12.5F);
            }
            glEnd();
            const int inward = has(0) ? 0 : 2;
            seen[stipples] = {pixel(1 + inward, 1), pixel(13 - inward, 1), pixel(1 + inward, 12), pixel(4, 6),
                              pixel(11, 6)};
        }
        EXPECT_NE(seen[0][0] | seen[0][1], black) << state;
        EXPECT_EQ(seen[0], seen[1]) << state;
    }
}

TEST_F(Outlines, AStippleRunsOnAlongEachStripOfABatch) {
    const auto draw = [] {
        for (const float y : {1.5F, 3.5F}) {
            glBegin(GL_LINE_STRIP);
            glVertex2f(0.25F, y), glVertex2f(3.25F, y), glVertex2f(14.25F, y);
            glEnd();
        }
    };
    glNewList(1, GL_COMPILE);
    draw();
    glEndList();
    glEnable(GL_LINE_STIPPLE);
    for (const int repeat : {4, 4, 4, 4, 4, 5}) {
        glLineStipple(repeat, 0x5555);
        for (const Step& step : std::array<Step, 2>{draw, [] { glCallList(1); }}) {
            picture_of(step);
            for (int x = 0; x < 14; ++x) {
                EXPECT_EQ(pixel(x, 1), x / repeat % 2 == 0 ? white : black) << x;
                EXPECT_EQ(pixel(x, 3), pixel(x, 1)) << x;
            }
        }
    }
}

} // namespace
} // namespace tepui::test
