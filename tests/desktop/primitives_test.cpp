// Lines and polygons that no GPU draws as they are.
#include "desktop/fixture.hpp"

#include <array>
#include <cmath>

namespace tepui::test {
namespace {

using Primitives = PixelUnitsTest;

struct Point {
    float x, y;
};

void draw(GLenum mode, std::initializer_list<Point> points) {
    glBegin(mode);
    for (const auto [x, y] : points)
        glVertex2f(x, y);
    glEnd();
}

void use_shaders(const std::string& declarations, const std::string& vertex, const std::string& fragment) {
    const std::string head = "#version 150 compatibility\n";
    link_and_use(
        assemble_program({{GL_VERTEX_SHADER, head + "#define PASSED out\n" + declarations +
                                                 "void main() { gl_Position = ftransform();" + vertex + "}"},
                          {GL_FRAGMENT_SHADER,
                           head + "#define PASSED in\n" + declarations + "void main() {" + fragment + "}"}}));
}

void smooth_lines(float width) {
    glEnable(GL_LINE_SMOOTH);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE);
    glLineWidth(width);
}

float brightness(int x, int y) {
    return static_cast<float>(pixel(x, y) & 0xff) / 255;
}

TEST_F(Primitives, ASmoothLineFadesWithDistanceAtAnyAngle) {
    constexpr Point middle = {8.3F, 7.8F};
    for (const float width : {0.5F, 1.0F, 3.5F}) {
        smooth_lines(width);
        for (const float angle : {0.0F, 0.4F, 0.785F, 1.57F, 2.356F, 3.5F, 5.0F}) {
            const Point along = {std::cos(angle), std::sin(angle)};
            glClear(GL_COLOR_BUFFER_BIT);
            // Both ends are clipped, and their perspectives differ.
            glBegin(GL_LINES);
            glVertex2f(middle.x - 20 * along.x, middle.y - 20 * along.y);
            glVertex4f(3 * (middle.x + 20 * along.x), 3 * (middle.y + 20 * along.y), 0, 3);
            glEnd();
            for (int y = 5; y < 11; ++y) {
                for (int x = 5; x < 11; ++x) {
                    const float distance = std::abs((static_cast<float>(x) + 0.5F - middle.x) * along.y -
                                                    (static_cast<float>(y) + 0.5F - middle.y) * along.x);
                    ASSERT_NEAR(brightness(x, y),
                                std::clamp(width / 2 + 0.5F - distance, 0.0F, std::min(width, 1.0F)), 0.02)
                        << "width " << width << ", angle " << angle << ", at " << x << ", " << y;
                }
            }
        }
    }
}

TEST_F(Primitives, SmoothLinesFollowTheViewport) {
    smooth_lines(1);
    draw(GL_LINES, {{0, 2}, {size, 2}});
    glViewport(0, 8, size, size / 2);
    draw(GL_LINES, {{0, 4}, {size, 4}});
    for (const int y : {1, 2, 9, 10})
        EXPECT_NEAR(brightness(8, y), 0.5, 0.01) << y;
    EXPECT_EQ(count_pixels(black), size * (size - 4));
}

TEST_F(Primitives, OutlinesAndDashesAreSmoothToo) {
    smooth_lines(1);
    glPolygonMode(GL_FRONT, GL_LINE);
    glRectf(-4, 2, 20, 6);
    glPolygonMode(GL_BACK, GL_LINE);
    glRectf(-4, 8, 20, 10);
    glEnable(GL_LINE_STIPPLE);
    glLineStipple(4, 0x5555);
    draw(GL_LINES, {{0, 13}, {size, 13}});
    for (const int y : {1, 2, 5, 6, 7, 8, 9, 10, 12, 13})
        EXPECT_NEAR(brightness(2, y), 0.5, 0.01) << y;
    EXPECT_EQ(pixel(6, 13), black);
}

TEST_F(Primitives, DashesStartAtTheFirstPixelInEitherDirection) {
    glEnable(GL_LINE_STIPPLE);
    glLineStipple(1, 0x000b);
    draw(GL_LINES, {{1.5F, 0.5F}, {14.5F, 0.5F}, {14.5F, 1.5F}, {1.5F, 1.5F}});
    draw(GL_LINES, {{8.5F, 3.5F}, {8.5F, 14.5F}, {9.5F, 14.5F}, {9.5F, 3.5F}});
    for (const int step : {0, 1, 3})
        EXPECT_EQ(pixel(1 + step, 0) & pixel(14 - step, 1) & pixel(8, 3 + step) & pixel(9, 14 - step), white)
            << step;
    EXPECT_EQ(count_pixels(white), 4 * 3);
}

TEST_F(Primitives, ADashSeenEndOnIsOnePixel) {
    glEnable(GL_LINE_STIPPLE);
    glLineStipple(1, 0x00ff);
    glBegin(GL_LINES);
    glVertex4f(8.45F, 8.5F, 0, 1);
    glVertex4f(855, 850, 0, 100);
    glEnd();
    EXPECT_EQ(pixel(8, 8), white);
    EXPECT_EQ(count_pixels(white), 1);
}

TEST_F(Primitives, AQuadsCornersMayBeFarApartInTheirArray) {
    std::vector<Point> points(1000);
    points[500] = {4, 0}, points[999] = {4, 4}, points[20] = {0, 4};
    const std::array<GLushort, 4> corners = {7, 500, 999, 20};
    glVertexPointer(2, GL_FLOAT, 0, points.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawElements(GL_QUADS, 4, GL_UNSIGNED_SHORT, corners.data());
    EXPECT_EQ(count_pixels(white), 16);
}

TEST_F(Primitives, PlainPointsHaveOneWholeSize) {
    glPointSize(2.4F);
    draw(GL_POINTS, {{2.1F, 2.1F}, {6.4F, 6.4F}, {10.6F, 10.6F}});
    EXPECT_EQ(count_pixels(white), 3 * 4);
}

TEST_F(Primitives, AStripWithAdjacencyHasOneOrderWhicheverVertexProvokes) {
    link_and_use(
        assemble_program({{GL_VERTEX_SHADER, "#version 150\nout int id; void main() { id = gl_VertexID; }"},
                          {GL_GEOMETRY_SHADER, R"(#version 150
            layout(triangles_adjacency) in; layout(points, max_vertices = 1) out; in int id[];
            void main() { gl_Position = vec4((vec2(id[0], gl_PrimitiveIDIn) + 0.5) / 8 - 1, 0, 1); EmitVertex(); })"},
                          {GL_FRAGMENT_SHADER, "#version 150\nvoid main() { gl_FragColor = vec4(1); }"}}));
    for (const GLenum convention : {GL_FIRST_VERTEX_CONVENTION, GL_LAST_VERTEX_CONVENTION}) {
        glClear(GL_COLOR_BUFFER_BIT);
        glProvokingVertex(convention);
        glDrawArrays(GL_TRIANGLE_STRIP_ADJACENCY, 0, 8);
        EXPECT_EQ(pixel(0, 0), white);
        EXPECT_EQ(pixel(4, 1), white);
    }
}

TEST_F(Primitives, EdgesAndCornersFaceAsTheirPolygon) {
    use_shaders("", "", "gl_FragColor = gl_FrontFacing ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);");
    for (const GLenum back : {GL_LINE, GL_POINT, GL_FILL}) {
        glClear(GL_COLOR_BUFFER_BIT);
        glPolygonMode(GL_FRONT, GL_LINE);
        glPolygonMode(GL_BACK, back);
        draw(GL_TRIANGLES,
             {{1.5F, 1.5F}, {6.5F, 1.5F}, {1.5F, 6.5F}, {9.5F, 9.5F}, {9.5F, 14.5F}, {14.5F, 9.5F}});
        draw(GL_LINES, {{0, 8.5F}, {size, 8.5F}});
        EXPECT_EQ(pixel(3, 1), green);
        EXPECT_EQ(pixel(3, 8), green);
        EXPECT_GE(count_pixels(red), 3) << back;
    }
}

TEST_F(Primitives, AQuadHasOneNumberFilledOrNot) {
    use_shaders("", "",
                "gl_FragColor = vec4(gl_PrimitiveID == 0, gl_PrimitiveID == 1, gl_PrimitiveID > 1, 1);");
    const auto draw_two_quads = [] {
        draw(GL_QUAD_STRIP, {{0, 0.5F}, {size, 0.5F}, {0, 8}, {size, 8}, {0, 15.5F}, {size, 15.5F}});
    };
    draw(GL_TRIANGLES, {{0, 0}, {1, 0}, {0, 1}});
    draw_two_quads();
    EXPECT_EQ(pixel(1, 6), red);
    EXPECT_EQ(pixel(14, 1), red);
    EXPECT_EQ(pixel(1, 14), green);
    EXPECT_EQ(pixel(14, 9), green);
    glClear(GL_COLOR_BUFFER_BIT);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    draw(GL_TRIANGLES,
         {{1.5F, 1.5F}, {6.5F, 1.5F}, {1.5F, 6.5F}, {9.5F, 9.5F}, {14.5F, 9.5F}, {9.5F, 14.5F}});
    EXPECT_EQ(pixel(11, 9), green);
    EXPECT_EQ(count_pixels(blue), 0);
}

TEST_F(Primitives, WithoutMultisamplingAPixelIsWholeOrUntouched) {
    if (std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("Tepui Zink"))
        GTEST_SKIP() << "Vulkan can't turn multisampling off";
    GLuint framebuffer = 0, renderbuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, size, size);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glClear(GL_COLOR_BUFFER_BIT);
    glRectf(0, 0, 2.7F, 4);
    glDisable(GL_MULTISAMPLE);
    glRectf(4.7F, 0, 8.7F, 4);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    EXPECT_NEAR(brightness(2, 1), 0.75, 0.01);
    EXPECT_EQ(pixel(4, 1), black);
    EXPECT_EQ(pixel(8, 1), white);
}

TEST_F(Primitives, SmoothingTakesTheLastVaryingOnlyIfItIsFree) {
    GLint components = 0;
    glGetIntegerv(GL_MAX_VARYING_COMPONENTS, &components);
    smooth_lines(1);
    for (const int spare : {1, 0}) {
        use_shaders("PASSED vec4 parts[" + std::to_string(components / 4 - spare) + "];",
                    "for (int i = 0; i < parts.length(); ++i) parts[i] = gl_Color * float(i);",
                    R"(gl_FragColor = vec4(1);
                       for (int i = 0; i < parts.length(); ++i) gl_FragColor *= parts[i] - float(i - 1);)");
        glClear(GL_COLOR_BUFFER_BIT);
        draw(GL_LINES, {{0, 2.25F}, {size, 2.25F}});
        EXPECT_NEAR(brightness(8, 1), spare != 0 ? 0.25 : 0, 0.01);
        EXPECT_NEAR(brightness(8, 2), spare != 0 ? 0.75 : 1, 0.01);
    }
}

} // namespace
} // namespace tepui::test
