// Whatever waits for later calls, or is kept from earlier ones, must not show in the picture.
#include "desktop/fixture.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace tepui::test {
namespace {

using Batching = PixelUnitsTest;

int distance(const Picture& a, const Picture& b) {
    return std::transform_reduce(
        a.begin(), a.end(), b.begin(), 0, [](int x, int y) { return std::max(x, y); },
        [](int x, int y) { return std::abs(x - y); });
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
        for (unsigned call = 0; call < 6; ++call)
            ASSERT_LE(distance(restored([] { glCallList(1); }), apart), 2) << seed << ", call " << call;
    }
}

TEST_F(Batching, EachKindOfTextureGetsItsOwnShaders) {
    glEnable(GL_TEXTURE_2D);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
    glColor3f(1, 0, 0);
    bind_plain_texture(1, green);
    bind_plain_texture(2, blue);
    glBindTexture(GL_TEXTURE_2D, 3);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA, 1, 1, 0, GL_ALPHA, GL_UNSIGNED_BYTE, &white);
    bind_plain_texture(4, green);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1); // which it lacks
    const std::array colors = {red, green, blue, red, red};
    const std::array names = {1, 2, 3, 1, 4, 2, 0, 4, 1};
    for (GLint x = 0; const int name : names) {
        glBindTexture(GL_TEXTURE_2D, name);
        glRecti(x, 0, x + 1, 1);
        ++x;
    }
    for (GLint x = 0; const int name : names)
        EXPECT_EQ(pixel(x++, 0), colors[name]) << name;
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
