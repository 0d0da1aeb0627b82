// The compatibility profile.
#include "desktop/fixture.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <random>

namespace tepui::test {
namespace {

using Legacy = PixelUnitsTest;

TEST_F(Legacy, WaitingVerticesKeepTheStateOfTheirTime) {
    glColor3f(1, 0, 0);
    glRecti(0, 0, 4, 4);
    glColor3f(0, 1, 0);
    glRecti(4, 0, 8, 4);
    glTranslatef(0, 4, 0);
    glRecti(4, 0, 8, 4);
    EXPECT_EQ(count_pixels(red), 16);
    EXPECT_EQ(count_pixels(green), 32);
}

TEST_F(Legacy, APrimitiveMayOutgrowAnyBuffer) {
    for (int round = 0; round < 3; ++round) {
        glClear(GL_COLOR_BUFFER_BIT);
        glBegin(GL_POINTS);
        for (int i = 0; i < 30'000 + round; ++i) {
            glColor3ub(i < size ? 255 : 0, 0, i < size ? 0 : 255);
            glVertex2f(static_cast<float>(i % size) + 0.5F, i < size ? 0.5F : 1.5F);
        }
        glEnd();
        EXPECT_EQ(count_pixels(red), size);
        EXPECT_EQ(count_pixels(blue), size);
    }
}

TEST_F(Legacy, AnUnfinishedPrimitiveTakesNoVertexOfTheNext) {
    for (const int left : {0, 4, 8}) {
        glBegin(GL_QUADS);
        for (const auto& [x, y] : {std::pair(0, 0), {2, 0}, {2, 2}, {0, 2}})
            glVertex2i(left + x, y);
        if (left == 4)
            glVertex2i(size, size);
        glEnd();
    }
    EXPECT_EQ(count_pixels(white), 12);
}

TEST_F(Legacy, EarlierVerticesKeepTheirMaterial) {
    const std::array<float, 4> none = {0, 0, 0, 1}, first = {1, 0, 0, 1}, second = {0, 1, 0, 1};
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, none.data());
    glMaterialfv(GL_FRONT, GL_EMISSION, first.data());
    glBegin(GL_POINTS);
    glVertex2f(0.5F, 0.5F);
    glTexCoord2f(3, 4);
    glMaterialfv(GL_FRONT, GL_EMISSION, second.data());
    glVertex2f(1.5F, 0.5F);
    glEnd();
    std::array<float, 4> unread = {};
    glGetFloatv(GL_CURRENT_TEXTURE_COORDS, unread.data());
    EXPECT_EQ(unread[1], 4);
    EXPECT_EQ(pixel(0, 0), red);
    EXPECT_EQ(pixel(1, 0), green);
}

// Not every GPU can filter either format.
TEST_F(Legacy, DepthsAndFloatsAreFiltered) {
    glEnable(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    const std::array<float, 2> texels = {0, 0.8F};
    for (const auto& [stored, format] :
         {std::pair(GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT), {GL_R32F, GL_RED}}) {
        glTexImage2D(GL_TEXTURE_2D, 0, stored, 2, 1, 0, format, GL_FLOAT, texels.data());
        glTexCoord2f(0.375F, 0.5F);
        glRecti(0, 0, 1, 1);
        EXPECT_EQ(pixel() >> 16, 51U) << stored;
    }
}

TEST_F(Legacy, SignedColoursAreClampedAndBlended) {
    GLuint texture = 0, framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8_SNORM, 1, 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_UNSUPPORTED)
        GTEST_SKIP() << "the driver can't draw to the format";
    glClampColor(GL_CLAMP_VERTEX_COLOR, GL_FALSE);
    glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_FALSE);
    glClearColor(1, -1, 1, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glColor4f(-3, 0, 1, -1);
    glRecti(0, 0, 1, 1);
    std::array<GLbyte, 4> texel = {};
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_BYTE, texel.data());
    EXPECT_EQ(texel, (std::array<GLbyte, 4>{0, -127, 127, -127}));
}

TEST_F(Legacy, AListKeepsItsArraysAndLeavesItsLastColour) {
    std::array<GLshort, 8> corners = {0, 0, 4, 0, 4, 4, 0, 4};
    glVertexPointer(2, GL_SHORT, 0, corners.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    glNewList(1, GL_COMPILE);
    glColor3f(0, 0, 1);
    glDrawArrays(GL_QUADS, 0, 4);
    glEndList();
    corners = {};
    EXPECT_EQ(count_pixels(blue), 0);
    glCallList(1);
    glRecti(8, 8, 10, 10);
    EXPECT_EQ(count_pixels(blue), 20);
}

TEST_F(Legacy, ArraysInAListLeaveTheCurrentColour) {
    const std::array<GLshort, 8> corners = {0, 0, 4, 0, 4, 4, 0, 4};
    const std::array<GLfloat, 12> reds = {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0};
    glVertexPointer(2, GL_SHORT, 0, corners.data());
    glColorPointer(3, GL_FLOAT, 0, reds.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glDrawArrays(GL_QUADS, 0, 4);
    glRecti(4, 0, 5, 1);
    glEndList();
    EXPECT_EQ(pixel(4, 0), white);
    glNewList(2, GL_COMPILE);
    glColor3f(0, 0, 1);
    glDrawArrays(GL_QUADS, 0, 4);
    glEndList();
    glColor3f(0, 1, 0);
    glCallList(1);
    EXPECT_EQ(pixel(4, 0), green);
    glCallList(2);
    glRecti(4, 0, 5, 1);
    EXPECT_EQ(pixel(4, 0), blue);
    EXPECT_EQ(count_pixels(red), 16);
}

// Any sequence of calls draws the same from a list, however it is cut into batches or into lists.
TEST_F(Legacy, AListDrawsAsItsCallsDo) {
    glEnable(GL_LIGHT0);
    for (unsigned seed = 0; seed < 150; ++seed) {
        const auto call_at_random = [&](const std::function<void()>& may_cut) {
            std::mt19937 random(seed);
            const auto fraction = [&] { return static_cast<float>(random() % 5) / 4; };
            int place = 0;
            for (unsigned primitive = 0; primitive < 6; ++primitive) {
                for (unsigned step = 0; step < 8; ++step) {
                    if (step == 2)
                        glBegin(GL_POINTS);
                    const std::array color = {fraction(), fraction(), fraction(), 1.0F};
                    switch (random() % (seed % 3 == 0 ? 40 : 10)) {
                    case 0: glColor3fv(color.data()); break;
                    case 1: glNormal3fv(color.data()); break;
                    case 2: glMaterialfv(GL_FRONT, GL_DIFFUSE, color.data()); break;
                    case 3: glMaterialfv(GL_FRONT_AND_BACK, GL_EMISSION, color.data()); break;
                    case 4: may_cut(); break;
                    default:
                        if (step >= 2 && ++place < size * 4)
                            glVertex2d(place % 8 + 0.5, std::floor(place / 8.0) + 0.5);
                    }
                }
                glEnd();
            }
        };
        const auto picture = [&](const std::function<void()>& draw) {
            glPushAttrib(GL_CURRENT_BIT | GL_LIGHTING_BIT);
            glClear(GL_COLOR_BUFFER_BIT);
            (seed % 4 != 0 ? glEnable : glDisable)(GL_LIGHTING);
            (seed % 4 == 1 ? glEnable : glDisable)(GL_COLOR_MATERIAL);
            draw();
            glRecti(12, 12, 13, 13); // shows what was left current
            glPopAttrib();
            std::vector<uint32_t> pixels(size_t{size} * size);
            glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
            return pixels;
        };
        std::vector<GLuint> lists;
        const auto start_list = [&] { glNewList(lists.emplace_back(lists.size() + 1), GL_COMPILE); };
        start_list();
        call_at_random([&] {
            glEndList();
            start_list();
        });
        glEndList();
        const auto from_lists = picture([&] { std::ranges::for_each(lists, glCallList); }),
                   from_calls = picture([&] { call_at_random([] {}); });
        for (size_t byte = 0; byte < 4 * from_calls.size(); ++byte)
            ASSERT_NEAR(from_lists[byte / 4] >> byte % 4 * 8 & 0xff,
                        from_calls[byte / 4] >> byte % 4 * 8 & 0xff, 1)
                << "seed " << seed << ", pixel " << byte / 4;
    }
}

TEST_F(Legacy, ArraysAfterAListsMaterialsTakeTheCurrentOne) {
    const std::array<GLshort, 8> corners = {0, 0, 4, 0, 4, 4, 0, 4};
    const std::array<GLfloat, 4> glows[] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}}, dark = {};
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, dark.data());
    glNewList(1, GL_COMPILE);
    glBegin(GL_POINTS);
    glMaterialfv(GL_FRONT, GL_EMISSION, glows[0].data());
    glVertex2f(8.5F, 8.5F);
    glEnd();
    glEndList();
    glCallList(1);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners.data(), GL_STATIC_DRAW);
    glVertexPointer(2, GL_SHORT, 0, nullptr);
    glEnableClientState(GL_VERTEX_ARRAY);
    for (const unsigned channel : {0, 1, 2}) {
        if (channel != 0)
            glMaterialfv(GL_FRONT, GL_EMISSION, glows[channel].data());
        glDrawArrays(GL_TRIANGLE_FAN, 0, 4);
        EXPECT_EQ(pixel(), red >> 8 * channel);
    }
    EXPECT_EQ(pixel(8, 8), red);
}

TEST_F(Legacy, AListThatCallsItselfStopsAtTheLimit) {
    glNewList(1, GL_COMPILE);
    glTranslatef(1, 0, 0);
    glCallList(1);
    glEndList();
    glCallList(1);
    GLint limit = 0;
    std::array<GLfloat, 16> matrix = {};
    glGetIntegerv(GL_MAX_LIST_NESTING, &limit);
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix.data());
    EXPECT_EQ(matrix[12], limit);
}

TEST_F(Legacy, StacksReportBothEnds) {
    glPopMatrix();
    EXPECT_EQ(glGetError(), GLenum{GL_STACK_UNDERFLOW});
    glPopAttrib();
    EXPECT_EQ(glGetError(), GLenum{GL_STACK_UNDERFLOW});
    for (int i = 0; i < 100; ++i)
        glPushMatrix();
    EXPECT_EQ(glGetError(), GLenum{GL_STACK_OVERFLOW});
}

TEST_F(Legacy, PoppingRestoresOnlyItsGroups) {
    glPushAttrib(GL_ENABLE_BIT);
    glEnable(GL_LIGHTING);
    glColor3f(0, 1, 0);
    glPopAttrib();
    glRecti(0, 0, size, size);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Legacy, LightFallsOnWhatFacesIt) {
    const GLfloat none[] = {0, 0, 0, 1}, only_red[] = {1, 0, 0, 1};
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, none);
    glMaterialfv(GL_FRONT, GL_DIFFUSE, only_red);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glRecti(0, 0, size, size);
    glNormal3f(1, 0, 0);
    glRecti(0, 0, 4, 4);
    EXPECT_EQ(count_pixels(red), size * size - 16);
}

TEST_F(Legacy, TexturesModulateAndTheAlphaTestRejects) {
    const GLubyte texels[] = {255, 0, 255, 255};
    glTexImage1D(GL_TEXTURE_1D, 0, GL_LUMINANCE_ALPHA, 2, 0, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_1D);
    glEnable(GL_ALPHA_TEST);
    glAlphaFunc(GL_GREATER, 0.5F);
    glColor3f(0, 1, 0);
    glTexCoord1f(0.25F);
    glRecti(0, 0, size, size);
    glTexCoord1f(0.75F);
    glRecti(0, 0, 4, 4);
    EXPECT_EQ(count_pixels(green), 16);
}

TEST_F(Legacy, ClampBlendsInTheBorderWheneverItsTextureIsBound) {
    link_and_use(assemble_program(
        {{GL_FRAGMENT_SHADER, "uniform sampler1D t; void main() { gl_FragColor = texture1D(t, 7.5); }"}}));
    const GLenum wraps[] = {GL_REPEAT, GL_CLAMP, GL_CLAMP_TO_BORDER};
    for (const GLenum wrap : wraps) {
        glBindTexture(GL_TEXTURE_1D, wrap);
        glTexImage1D(GL_TEXTURE_1D, 0, GL_RGB8, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, "\0\0\x80");
        glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_WRAP_S, static_cast<GLint>(wrap));
    }
    for (const unsigned turn : {0, 1, 2, 1, 0}) {
        glBindTexture(GL_TEXTURE_1D, wraps[turn]);
        glRecti(0, 0, size, size);
        EXPECT_EQ(pixel(), 0x80 - 0x40 * turn);
    }
}

TEST_F(Legacy, EdgeFlagsAndStipplesLeaveGaps) {
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glEnable(GL_LINE_STIPPLE);
    glLineStipple(4, 0x5555);
    glBegin(GL_TRIANGLES);
    glVertex2f(0, 0.5F);
    glEdgeFlag(GL_FALSE);
    glVertex2f(size, 0.5F);
    glVertex2f(0, size);
    glEnd();
    EXPECT_EQ(pixel(2, 0), white);
    EXPECT_EQ(pixel(6, 0), black);
    EXPECT_EQ(count_pixels(white), size / 2);
}

TEST_F(Legacy, PixelsAndBitmapsLandAtTheRasterPosition) {
    const GLubyte only_blue[] = {255, 0, 0}, bits[] = {0xa0};
    glColor3f(1, 0, 0);
    glRasterPos2i(2, 3);
    glBitmap(3, 1, 0, 0, 4, 0, bits);
    glPixelZoom(2, 2);
    glDrawPixels(1, 1, GL_BGR, GL_UNSIGNED_BYTE, only_blue);
    EXPECT_EQ(pixel(4, 3), red);
    EXPECT_EQ(count_pixels(red), 2);
    EXPECT_EQ(pixel(7, 4), blue);
    EXPECT_EQ(count_pixels(blue), 4);
}

TEST_F(Legacy, AnIntegerPriorityIsAFraction) {
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_PRIORITY, 1 << 30);
    float priority = 0;
    glGetTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_PRIORITY, &priority);
    EXPECT_FLOAT_EQ(priority, 0.5F);
}

TEST_F(Legacy, SelectionReportsWhatIsInView) {
    std::array<GLuint, 8> hits = {};
    glSelectBuffer(hits.size(), hits.data());
    glRenderMode(GL_SELECT);
    glPushName(7);
    glRecti(-8, 0, -4, 4);
    glLoadName(9);
    glRecti(-4, 0, 4, 4);
    EXPECT_EQ(glRenderMode(GL_RENDER), 1);
    EXPECT_EQ(hits[3], 9U);
    EXPECT_EQ(count_pixels(white), 0);
}

TEST_F(Legacy, LuminanceIsReadBackAsRed) {
    const std::array<GLubyte, 4> given = {10, 20, 30, 40};
    for (const GLint format : {GL_LUMINANCE8_ALPHA8, GL_SLUMINANCE8_ALPHA8}) {
        std::array<GLubyte, 4> read = {};
        glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, given.data());
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, read.data());
        EXPECT_EQ(read, (std::array<GLubyte, 4>{10, 0, 0, 40}));
    }
}

} // namespace
} // namespace tepui::test
