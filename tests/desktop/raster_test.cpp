// The raster position, what is drawn there, and selection.
#include "desktop/fixture.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace tepui::test {
namespace {

using Raster = PixelUnitsTest;

// Generated coordinates send the same work to the GPU.
TEST_F(Raster, TheRasterPositionIsLitAsAVertexIs) {
    std::mt19937 random(2);
    const auto fraction = [&] { return static_cast<float>(random() % 100) / 99; };
    const auto vector = [&] { return std::array{fraction(), fraction(), fraction(), fraction()}; };
    glEnable(GL_LIGHTING);
    glScalef(2, 3, 0.5F);
    for (unsigned round = 0; round < 24; ++round) {
        for (const GLenum capability : {GL_NORMALIZE, GL_RESCALE_NORMAL, GL_COLOR_MATERIAL, GL_LIGHT0})
            switch_on(capability, random() % 2 == 0);
        glEnable(GL_LIGHT3);
        glLightModeli(GL_LIGHT_MODEL_LOCAL_VIEWER, static_cast<GLint>(round % 2));
        glLightModeli(GL_LIGHT_MODEL_COLOR_CONTROL,
                      round % 3 == 0 ? GL_SEPARATE_SPECULAR_COLOR : GL_SINGLE_COLOR);
        for (const GLenum color : {GL_AMBIENT, GL_DIFFUSE, GL_SPECULAR}) {
            glLightfv(GL_LIGHT3, color, vector().data());
            glMaterialfv(GL_FRONT, color, vector().data());
        }
        glLightfv(GL_LIGHT3, GL_POSITION,
                  std::array{fraction(), fraction(), 9.0F, round % 4 < 2 ? 0.0F : 2}.data());
        glLightf(GL_LIGHT3, GL_SPOT_CUTOFF, round % 8 < 4 ? 180 : 90 * fraction());
        glLightf(GL_LIGHT3, GL_SPOT_EXPONENT, 2 * fraction());
        glLightf(GL_LIGHT3, GL_LINEAR_ATTENUATION, fraction());
        glMaterialf(GL_FRONT, GL_SHININESS, 4 * fraction());
        glColor4fv(vector().data());
        glNormal3f(fraction() - 0.5F, fraction() - 0.5F, fraction() / 2);
        const std::array place = vector();
        std::array<std::array<float, 8>, 2> colors = {};
        for (const bool generates : {false, true}) {
            switch_on(GL_TEXTURE_GEN_S, generates);
            glRasterPos3fv(place.data());
            glGetFloatv(GL_CURRENT_RASTER_COLOR, colors[generates].data());
            glGetFloatv(GL_CURRENT_RASTER_SECONDARY_COLOR, &colors[generates][4]);
        }
        for (size_t i = 0; i < colors[0].size(); ++i)
            EXPECT_NEAR(colors[0][i], colors[1][i], 0.002) << round << ", channel " << i;
    }
}

// A vertex shader sends the same work to the GPU.
TEST_F(Raster, SelectionFindsTheSameWithoutTheGpu) {
    const GLuint program = assemble_program(
        {{GL_VERTEX_SHADER,
          "void main() { gl_Position = ftransform(); gl_ClipVertex = gl_ModelViewMatrix * gl_Vertex; }"}});
    link_and_use(program);
    glClipPlane(GL_CLIP_PLANE5, std::array<GLdouble, 4>{1, 0, 0, -5}.data());
    glEnable(GL_CLIP_PLANE5);
    glEnable(GL_CULL_FACE);
    glTranslatef(-2, 0, 0.125F);
    std::array<std::array<GLuint, 128>, 2> hits = {};
    std::array<GLint, 2> counts = {};
    for (const bool is_shaded : {false, true}) {
        std::mt19937 random(3);
        glUseProgram(is_shaded ? program : 0);
        glSelectBuffer(static_cast<GLsizei>(hits[0].size()), hits[is_shaded].data());
        glRenderMode(GL_SELECT);
        glPushName(0);
        glEnableClientState(GL_VERTEX_ARRAY);
        for (GLuint name = 0; name < 30; ++name) {
            std::array<std::array<float, 3>, 5> corners = {};
            for (auto& corner : corners)
                corner = {static_cast<float>(random() % 16) - 3.5F, static_cast<float>(random() % 30) - 10.5F,
                          static_cast<float>(random() % 9) / 4 - 1};
            glVertexPointer(3, GL_FLOAT, 0, corners.data());
            glLoadName(name);
            if (name % 3 == 0) {
                glDrawArrays(name / 3, 1, 4);
            } else if (name % 3 == 1) {
                glDrawElements(name / 3, 4, GL_UNSIGNED_BYTE, std::array<GLubyte, 4>{4, 2, 1, 3}.data());
            } else {
                glBegin(name / 3);
                std::ranges::for_each(std::array{0, 1, 2, 3, 4}, glArrayElement);
                glEnd();
            }
        }
        counts[is_shaded] = glRenderMode(GL_RENDER);
    }
    EXPECT_GT(counts[0], 5);
    EXPECT_LT(counts[0], 30);
    ASSERT_EQ(counts[0], counts[1]);
    for (size_t i = 0; i < hits[0].size(); ++i)
        EXPECT_NEAR(hits[0][i], hits[1][i], i % 4 == 1 || i % 4 == 2 ? 1 << 16 : 0) << i;
}

TEST_F(Raster, BitmapsShowJustTheirBits) {
    std::mt19937 random(1);
    const auto pick = [&](int count) { return static_cast<int>(random() % count); };
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (unsigned round = 0; round < 40; ++round) {
        const int width = 1 + pick(26), height = 1 + pick(26), skipped = pick(12), lsb_first = pick(2);
        const int left = pick(12) - 8, bottom = pick(12) - 8, row_bytes = (skipped + width + 7) / 8;
        std::vector<GLubyte> bits(static_cast<size_t>(row_bytes) * height);
        std::ranges::generate(bits, std::ref(random));
        glPixelStorei(GL_UNPACK_ROW_LENGTH, skipped + width);
        glPixelStorei(GL_UNPACK_SKIP_PIXELS, skipped);
        glPixelStorei(GL_UNPACK_LSB_FIRST, lsb_first);
        const Picture drawn = picture_of([&] {
            glWindowPos2i(0, 0);
            glBitmap(0, 0, 0, 0, static_cast<float>(left), static_cast<float>(bottom), nullptr);
            glBitmap(width, height, 0, 0, 0, 0, bits.data());
        });
        for (int i = 0; i < size * size; ++i) {
            const int x = i % size - left, y = i / size - bottom, bit = x + skipped;
            const bool is_set =
                x >= 0 && x < width && y >= 0 && y < height &&
                (bits[y * row_bytes + bit / 8] >> (lsb_first != 0 ? bit % 8 : 7 - bit % 8) & 1) != 0;
            ASSERT_EQ(drawn[size_t{4} * i], is_set ? 255 : 0) << round << " at " << i;
        }
    }
}

TEST_F(Raster, ABitmapMayHaveMoreTilesThanCanWait) {
    const std::vector<GLubyte> bits(size_t{512} / 8 * 512, 0xaa);
    glWindowPos2i(0, 0);
    glBitmap(512, 512, 512 - size, 512 - size, 0, 0, bits.data());
    EXPECT_EQ(count_pixels(white), size * size / 2);
}

TEST_F(Raster, DepthsAreCopiedToATextureOfAnyFormat) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 1, 1, 1);
    glClearDepth(0.25);
    glClearStencil(0x5a);
    glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    for (const GLenum format :
         {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT32F, GL_DEPTH32F_STENCIL8}) {
        std::array<float, 2> depths = {};
        glCopyTexImage2D(GL_TEXTURE_2D, 0, format, 0, 0, 1, 2, 0);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
        EXPECT_EQ(depths[0], 1);
        EXPECT_NEAR(depths[1], 0.25, format == GL_DEPTH_COMPONENT16 ? 1e-5 : 2e-7);
    }
    std::array<GLuint, 2> both = {};
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, both.data());
    EXPECT_EQ(both[0] & 0xff, 0U);
    EXPECT_EQ(both[1] & 0xff, 0x5aU);
}

} // namespace
} // namespace tepui::test
