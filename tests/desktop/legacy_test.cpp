// The compatibility profile.
#include "desktop/fixture.hpp"

#include <array>

namespace tepui::test {
namespace {

class Legacy : public DesktopTest {
    void SetUp() override {
        DesktopTest::SetUp();
        use_window_coordinates();
    }
};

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
