// Whatever waits for later calls, or is kept from earlier ones, must not show in the picture.
#include "desktop/fixture.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <span>

namespace tepui::test {
namespace {

using Picture = std::vector<uint8_t>;
using Step = std::function<void()>;

class Batching : public DesktopTest {
    void SetUp() override {
        DesktopTest::SetUp();
        use_window_coordinates();
    }
};

Picture picture_of(const Step& draw) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    draw();
    Picture bytes(size_t{4} * DesktopTest::size * DesktopTest::size);
    glReadPixels(0, 0, DesktopTest::size, DesktopTest::size, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    return bytes;
}

int distance(const Picture& a, const Picture& b) {
    return std::transform_reduce(
        a.begin(), a.end(), b.begin(), 0, [](int x, int y) { return std::max(x, y); },
        [](int x, int y) { return std::abs(x - y); });
}

void switch_on(GLenum capability, bool on) {
    (on ? glEnable : glDisable)(capability);
}

void bind_plain_texture(GLuint name, uint32_t texel) {
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, &texel);
}

// Primitives with a few kinds of setting between them, each of which has two values, and so often repeats.
class Script {
public:
    explicit Script(unsigned seed) : random_(seed) {
        const std::array kinds = {pick(setting_kinds), pick(setting_kinds), seed % setting_kinds};
        const GLenum usual_mode = pick(GL_POLYGON + 1);
        for (unsigned i = 0; i < 10; ++i) {
            for (const unsigned kind : kinds)
                steps.emplace_back([kind, on = pick(3) == 0] { apply_setting(kind, on); });
            add_primitive(pick(4) == 0 ? pick(GL_POLYGON + 1) : usual_mode);
        }
    }

    std::vector<Step> steps;

private:
    static constexpr unsigned setting_kinds = 17;

    unsigned pick(unsigned count) { return random_() % count; }

    static void apply_setting(unsigned kind, bool on) {
        const std::array color = {on ? 1.0F : 0.25F, 0.5F, on ? 0.25F : 1, 0.75F};
        switch (kind) {
        case 0: return glColor4fv(color.data());
        case 1: return glMaterialfv(GL_FRONT_AND_BACK, GL_AMBIENT_AND_DIFFUSE, color.data());
        case 2: return glMaterialfv(GL_FRONT, GL_EMISSION, color.data());
        case 3: return glShadeModel(on ? GL_FLAT : GL_SMOOTH);
        case 4: return glBindTexture(GL_TEXTURE_2D, on ? 1 : 0);
        case 5: return switch_on(GL_TEXTURE_2D, !on);
        case 6: return switch_on(GL_BLEND, !on);
        case 7: return glBlendFunc(on ? GL_ONE : GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        case 8: return glAlphaFunc(GL_LESS, on ? 0 : 2);
        case 9: return switch_on(GL_CULL_FACE, on), glCullFace(on ? GL_FRONT : GL_BACK);
        case 10: return glLineWidth(on ? 3 : 1), glPointSize(on ? 3 : 1);
        case 11: return glDepthMask(on), glDepthFunc(on ? GL_LESS : GL_LEQUAL);
        case 12: return switch_on(GL_COLOR_MATERIAL, on);
        case 13: return glProvokingVertex(on ? GL_FIRST_VERTEX_CONVENTION : GL_LAST_VERTEX_CONVENTION);
        case 14: return glRectf(1, 1, on ? 5 : 3, 4);
        case 15: return glPolygonMode(GL_FRONT_AND_BACK, on ? GL_POINT : GL_FILL);
        default:
            glWindowPos2i(on ? 2 : 6, 3);
            for (const GLubyte bits : {0xa5, 0xc3})
                glBitmap(8, 1, 0, 0, 1, 2, &bits);
        }
    }

    void add_primitive(GLenum mode) {
        std::vector<std::array<float, 3>> vertices(3 + pick(8));
        for (auto& vertex : vertices)
            vertex = {static_cast<float>(pick(14)) + 1.3F, static_cast<float>(pick(14)) + 1.6F,
                      static_cast<float>(pick(5)) / 4};
        steps.emplace_back([mode, vertices, first_colored = pick(16)] {
            glBegin(mode);
            for (size_t i = 0; i < vertices.size(); ++i) {
                if (i >= first_colored)
                    glColor3f(vertices[i][2], 1, 1 - vertices[i][2]);
                glVertex2fv(vertices[i].data());
            }
            glEnd();
        });
    }

    std::mt19937 random_;
};

TEST_F(Batching, NeitherBatchesNorListsChangeThePicture) {
    bind_plain_texture(1, 0xff80ff80);
    bind_plain_texture(0, 0xffffff40);
    for (const GLenum capability : {GL_LIGHT0, GL_TEXTURE_2D, GL_BLEND, GL_ALPHA_TEST, GL_DEPTH_TEST})
        glEnable(capability);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glDepthFunc(GL_LEQUAL);
    for (unsigned seed = 0; seed < 100; ++seed) {
        const Script script(seed);
        switch_on(GL_LIGHTING, seed % 3 != 0);
        const auto run = [&](const Step& between) {
            for (const Step& step : script.steps) {
                step();
                between();
            }
        };
        const auto restored = [](const Step& draw) {
            return picture_of([&] {
                glPushAttrib(GL_ALL_ATTRIB_BITS);
                draw();
                glPopAttrib();
            });
        };
        const Picture apart = restored([&] { run([] { glIsList(1); }); });
        ASSERT_LE(distance(restored([&] { run([] {}); }), apart), 2) << seed;
        glNewList(1, GL_COMPILE);
        run([] {});
        glEndList();
        for (unsigned call = 0; call < 3; ++call)
            ASSERT_LE(distance(restored([] { glCallList(1); }), apart), 2) << seed << ", call " << call;
    }
}

TEST_F(Batching, EachPoppedSettingTakesEffect) {
    const std::array tint = {0.1F, 0.9F, 0.3F, 0.5F};
    const std::array<GLdouble, 4> plane = {1, 0, 0, -8};
    const std::array<GLubyte, 128> gaps = {};
    const std::pair<GLbitfield, Step> changes[] = {
        {GL_COLOR_BUFFER_BIT, [] { glColorMask(1, 0, 1, 1); }},
        {GL_COLOR_BUFFER_BIT, [] { glBlendColor(0, 1, 1, 1); }},
        {GL_COLOR_BUFFER_BIT, [] { glAlphaFunc(GL_GREATER, 1); }},
        {GL_CURRENT_BIT, [] { glNormal3f(1, 0, 0); }},
        {GL_DEPTH_BUFFER_BIT, [] { glDepthFunc(GL_NEVER); }},
        {GL_ENABLE_BIT, [] { glDisable(GL_BLEND); }},
        {GL_ENABLE_BIT, [] { glDisable(GL_TEXTURE_2D); }},
        {GL_ENABLE_BIT, [] { glEnable(GL_STENCIL_TEST), glDisable(GL_LIGHT0); }},
        {GL_FOG_BIT, [] { glFogf(GL_FOG_DENSITY, 4); }},
        {GL_LIGHTING_BIT, [&] { glLightfv(GL_LIGHT0, GL_DIFFUSE, tint.data()); }},
        {GL_LIGHTING_BIT, [&] { glMaterialfv(GL_FRONT, GL_EMISSION, tint.data()); }},
        {GL_LINE_BIT, [] { glLineWidth(3); }},
        {GL_LINE_BIT, [] { glLineStipple(2, 0x5555); }},
        {GL_POINT_BIT, [] { glPointSize(3); }},
        {GL_POLYGON_BIT, [] { glFrontFace(GL_CW); }},
        {GL_POLYGON_BIT, [] { glPolygonMode(GL_FRONT, GL_LINE); }},
        {GL_POLYGON_STIPPLE_BIT, [&] { glPolygonStipple(gaps.data()); }},
        {GL_SCISSOR_BIT, [] { glScissor(0, 0, 4, 4); }},
        {GL_STENCIL_BUFFER_BIT, [] { glStencilFunc(GL_NEVER, 0, 0); }},
        {GL_TEXTURE_BIT, [] { glBindTexture(GL_TEXTURE_2D, 0); }},
        {GL_TEXTURE_BIT, [] { glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_ADD); }},
        {GL_TEXTURE_BIT, [] { glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP); }},
        {GL_TEXTURE_BIT,
         [] { glActiveTexture(GL_TEXTURE1), bind_plain_texture(2, 0), glEnable(GL_TEXTURE_2D); }},
        {GL_TRANSFORM_BIT, [&] { glClipPlane(GL_CLIP_PLANE0, plane.data()); }},
        {GL_VIEWPORT_BIT, [] { glViewport(0, 0, 8, 8); }},
    };
    bind_plain_texture(1, 0xff80ff80);
    for (const GLenum capability : {GL_LIGHTING, GL_LIGHT0, GL_TEXTURE_2D, GL_BLEND, GL_ALPHA_TEST,
                                    GL_DEPTH_TEST, GL_FOG, GL_LINE_STIPPLE, GL_CULL_FACE, GL_POLYGON_STIPPLE,
                                    GL_SCISSOR_TEST, GL_STENCIL_TEST, GL_CLIP_PLANE0})
        glEnable(capability);
    glBlendFunc(GL_CONSTANT_COLOR, GL_ZERO);
    glBlendColor(0.75F, 0.75F, 0.75F, 1);
    glTranslatef(0, 0, 0.25F);
    // One draw of each kind, alone, so that nothing but the pop can have dirtied its state.
    for (const auto& [group, change] : changes) {
        const GLenum mode = group == GL_LINE_BIT    ? GL_LINE_LOOP
                            : group == GL_POINT_BIT ? GL_POINTS
                                                    : GL_TRIANGLES;
        const auto draw = [mode] {
            glBegin(mode);
            glVertex2f(2.5F, 2.5F), glVertex2f(13.5F, 3.5F), glVertex2f(6.5F, 13.5F);
            glEnd();
        };
        const Picture before = picture_of(draw);
        EXPECT_NE(picture_of([&, &group = group, &change = change] {
                      glPushAttrib(group);
                      change();
                      draw();
                  }),
                  before)
            << std::hex << group;
        glPopAttrib();
        EXPECT_EQ(picture_of(draw), before) << std::hex << group;
    }
}

// A row of squares, one pixel each.
std::vector<GLshort> square_corners(GLshort count) {
    std::vector<GLshort> corners;
    for (GLshort x = 0, next = 1; x < count; x = next++)
        corners.insert(corners.end(), {x, 0, next, 0, next, 1, x, 1});
    return corners;
}

GLuint bind_filled_buffer(GLenum target, std::span<const std::byte> bytes) {
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(target, name);
    glBufferData(target, static_cast<GLsizeiptr>(bytes.size()), bytes.data(), GL_STATIC_DRAW);
    return name;
}

void use_squares(GLshort count) {
    const std::vector<GLshort> corners = square_corners(count);
    bind_filled_buffer(GL_ARRAY_BUFFER, std::as_bytes(std::span(corners)));
    glVertexPointer(2, GL_SHORT, 0, nullptr);
    glEnableClientState(GL_VERTEX_ARRAY);
}

TEST_F(Batching, QuadsInOrderAreDrawnUpToTheirCount) {
    use_squares(17000);
    for (const GLint quads : {1, 70, 3, 16990}) {
        glClear(GL_COLOR_BUFFER_BIT);
        glLoadIdentity();
        glTranslatef(static_cast<float>(8 - quads - 2), 0, 0);
        glDrawArrays(GL_QUADS, 8, 4 * quads + 3);
        EXPECT_EQ(count_pixels(white), std::min(quads, 8)) << quads;
        EXPECT_EQ(pixel(7, 0), white) << quads;
    }
}

TEST_F(Batching, QuadsFollowEachKindOfWriteToTheirIndices) {
    using Quad = std::array<GLuint, 4>;
    constexpr GLenum elements = GL_ELEMENT_ARRAY_BUFFER;
    constexpr GLsizeiptr bytes = sizeof(Quad);
    const auto quad = [](GLuint square) {
        return Quad{4 * square, 4 * square + 1, 4 * square + 2, 4 * square + 3};
    };
    const auto expect_square = [](int square, size_t way) {
        for (int time = 0; time < 3; ++time) {
            glClear(GL_COLOR_BUFFER_BIT);
            glDrawElements(GL_QUADS, 4, GL_UNSIGNED_INT, nullptr);
            EXPECT_EQ(pixel(square, 0), white) << way;
        }
    };
    const Quad first = quad(0), second = quad(5);
    const std::function<void(GLuint)> ways[] = {
        [&](GLuint) { glBufferData(elements, bytes, second.data(), GL_STATIC_DRAW); },
        [&](GLuint) { glBufferSubData(elements, 0, bytes, second.data()); },
        [&](GLuint) {
            std::memcpy(glMapBuffer(elements, GL_WRITE_ONLY), second.data(), bytes);
            glUnmapBuffer(elements);
        },
        [&](GLuint) {
            bind_filled_buffer(GL_COPY_READ_BUFFER, std::as_bytes(std::span(second)));
            glCopyBufferSubData(GL_COPY_READ_BUFFER, elements, 0, 0, bytes);
        },
        [&](GLuint buffer) {
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, second.data());
            glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
            glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
            glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        },
        [&](GLuint buffer) {
            const GLuint program = assemble_program(
                {{GL_VERTEX_SHADER,
                  "#version 330\nout int n; void main() { n = gl_VertexID; gl_Position = vec4(0); }"}});
            glTransformFeedbackVaryings(program, 1, std::array{"n"}.data(), GL_INTERLEAVED_ATTRIBS);
            link_and_use(program);
            glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
            glBeginTransformFeedback(GL_POINTS);
            glDrawArrays(GL_POINTS, 20, 4);
            glEndTransformFeedback();
            glUseProgram(0);
        },
        [&](GLuint) {
            constexpr GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
            glBufferStorage(elements, bytes, first.data(), access);
            void* mapped = glMapBufferRange(elements, 0, bytes, access);
            expect_square(0, 0);
            std::memcpy(mapped, second.data(), bytes);
        },
    };
    use_squares(8);
    for (size_t way = 0; way < std::size(ways); ++way) {
        const GLuint buffer = bind_filled_buffer(elements, std::as_bytes(std::span(first)));
        expect_square(0, way);
        ways[way](buffer);
        expect_square(5, way);
    }
}

// No GPU fetches doubles.
TEST_F(Batching, ConvertedArraysFollowTheirOffsetAndContents) {
    constexpr size_t stride = 3 * sizeof(double), phase = sizeof(double);
    std::array<double, 25> places = {};
    for (size_t i = 0; i < 8; ++i)
        places[3 * i + 1] = static_cast<double>(i) + 0.5, places[3 * i + 2] = 0.5;
    bind_filled_buffer(GL_ARRAY_BUFFER, std::as_bytes(std::span(places)));
    glEnableClientState(GL_VERTEX_ARRAY);
    for (int row = 0; row < 2; ++row) {
        for (int draw = 0; draw < 21; ++draw) {
            glClear(GL_COLOR_BUFFER_BIT);
            glVertexPointer(2, GL_DOUBLE, stride, std::bit_cast<const void*>(phase + draw % 7 * stride));
            glDrawArrays(GL_POINTS, 1, 1);
            EXPECT_EQ(pixel(draw % 7 + 1, row), white) << draw;
        }
        for (size_t i = 0; i < 8; ++i)
            places[3 * i + 2] = 1.5;
        glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof places, places.data());
    }
}

TEST_F(Batching, OutlinesHaveNoDiagonalsAndFollowCulling) {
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
    for (const bool culls : {false, true, false, false}) {
        switch_on(GL_CULL_FACE, culls);
        for (const Step& step : std::array<Step, 2>{draw, [] { glCallList(1); }}) {
            picture_of(step);
            EXPECT_EQ(pixel(3, 1), white);
            EXPECT_EQ(pixel(3, 3) | pixel(3, 4), black);
            EXPECT_EQ(pixel(11, 1), culls ? black : white);
        }
    }
}

TEST_F(Batching, OutlinesKeepTheirOwnOffsetAndColour) {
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

TEST_F(Batching, EdgeFlagsHideOnlyEdgesOfSeparatePolygons) {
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

TEST_F(Batching, AMultiDrawHasEachOfItsParts) {
    constexpr GLsizei parts = 2100;
    use_squares(size);
    const std::array<GLushort, 7> corners = {9, 0, 1, 2, 3, 0, 0};
    bind_filled_buffer(GL_ELEMENT_ARRAY_BUFFER, std::as_bytes(std::span(corners)));
    std::vector<GLint> firsts(parts), counts(parts, 4);
    std::vector<const void*> offsets(parts, std::bit_cast<const void*>(sizeof corners[0]));
    for (GLint square = 0; const int part : {1, 2, 1023, 1024, 1025, 2050, 2099})
        firsts[part] = 4 * ++square;
    counts[2] = 0;
    const Picture expected = picture_of([&] {
        for (GLsizei part = 0; part < parts; ++part)
            glDrawArrays(GL_TRIANGLE_FAN, firsts[part], counts[part]);
    });
    EXPECT_EQ(count_pixels(white), 7);
    EXPECT_EQ(picture_of([&] { glMultiDrawArrays(GL_TRIANGLE_FAN, firsts.data(), counts.data(), parts); }),
              expected);
    for (const GLsizei count : {4, 100}) { // which passes the end of the buffer
        counts[1030] = count;
        EXPECT_EQ(picture_of([&] {
                      glMultiDrawElementsBaseVertex(GL_TRIANGLE_FAN, counts.data(), GL_UNSIGNED_SHORT,
                                                    offsets.data(), parts, firsts.data());
                  }),
                  expected);
    }
}

TEST_F(Batching, DepthsAreCopiedToATextureOfAnyFormat) {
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

// A stipple that is all but solid has outlines drawn by the CPU.
TEST_F(Batching, OutlinesLookTheSameOnEveryRoute) {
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

// Generated coordinates send the same work to the GPU.
TEST_F(Batching, TheRasterPositionIsLitAsAVertexIs) {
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
TEST_F(Batching, SelectionFindsTheSameWithoutTheGpu) {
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

TEST_F(Batching, AStippleRunsOnAlongEachStripOfABatch) {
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
    for (const int repeat : {4, 4, 5}) {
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

TEST_F(Batching, BitmapsShowJustTheirBits) {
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

TEST_F(Batching, ABitmapMayHaveMoreTilesThanCanWait) {
    const std::vector<GLubyte> bits(size_t{512} / 8 * 512, 0xaa);
    glWindowPos2i(0, 0);
    glBitmap(512, 512, 512 - size, 512 - size, 0, 0, bits.data());
    EXPECT_EQ(count_pixels(white), size * size / 2);
}

TEST_F(Batching, EachShortIsNormalisedToTheNearestFloat) {
    for (unsigned value = 0; value <= UINT16_MAX; ++value) {
        std::array<GLfloat, 4> held = {};
        glVertexAttrib4Nusv(1, std::array<GLushort, 4>{static_cast<GLushort>(value)}.data());
        glGetVertexAttribfv(1, GL_CURRENT_VERTEX_ATTRIB, held.data());
        ASSERT_EQ(held[0], static_cast<float>(value) / UINT16_MAX);
    }
}

} // namespace
} // namespace tepui::test
