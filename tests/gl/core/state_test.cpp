// Fixed-function state: what it does to a draw, how it reads back, and what is refused.
#include <array>
#include <cmath>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using State = GlTest;
constexpr int all_pixels = GlTest::size * GlTest::size;

TEST_F(State, ExtensionListAgreesWithTheString) {
    SKIP_UNLESS(version() >= 30);
    const GLint count = get_integer(GL_NUM_EXTENSIONS);
    ASSERT_GT(count, 0);
    for (GLint i = 0; i < count; ++i)
        EXPECT_TRUE(has_extension(reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, i))));
    EXPECT_EQ(get_integer(GL_MAJOR_VERSION) * 10 + get_integer(GL_MINOR_VERSION), version());
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glGetStringi(GL_EXTENSIONS, count));
}

TEST_F(State, TheFirstErrorIsKept) {
    glEnable(GL_TEXTURE_2D);
    glLineWidth(-1);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_ENUM});
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
}

TEST_F(State, QueriesConvertBetweenTypes) {
    glLineWidth(2.6F);
    EXPECT_EQ(get_integer(GL_LINE_WIDTH), 3);
    glClearColor(1, 0, -1, 0.5F);
    std::array<GLint, 4> integers = {};
    glGetIntegerv(GL_COLOR_CLEAR_VALUE, integers.data());
    EXPECT_EQ(integers, (std::array{INT32_MAX, 0, -INT32_MAX, 1 << 30}));
    std::array<GLboolean, 4> booleans = {};
    glGetBooleanv(GL_COLOR_CLEAR_VALUE, booleans.data());
    EXPECT_EQ(booleans, (std::array<GLboolean, 4>{GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE}));
    glPolygonOffset(1e30F, NAN);
    EXPECT_EQ(get_integer(GL_POLYGON_OFFSET_FACTOR), INT32_MAX);
    EXPECT_EQ(get_integer(GL_POLYGON_OFFSET_UNITS), 0);
}

TEST_F(State, ARefusedCallChangesNothing) {
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glBlendFunc(GL_SRC_ALPHA, GL_LESS));
    EXPECT_EQ(get_integer(GL_BLEND_SRC_RGB), GL_ONE);
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glStencilOp(GL_ZERO, GL_ZERO, GL_ONE));
    EXPECT_EQ(get_integer(GL_STENCIL_FAIL), GL_KEEP);
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glDepthFunc(GL_ALWAYS + 0x10000));
    EXPECT_EQ(get_integer(GL_DEPTH_FUNC), GL_LESS);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glLineWidth(NAN));
    EXPECT_EQ(get_integer(GL_LINE_WIDTH), 1);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glViewport(0, 0, -1, 1));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, EXPECT_EQ(get_integer(GL_MAX_PATCH_VERTICES), -1));
}

TEST_F(State, ViewportAndScissorConfineADraw) {
    use_color_program();
    glViewport(0, 0, 8, 4);
    glEnable(GL_SCISSOR_TEST);
    glScissor(6, -100, INT32_MAX, INT32_MAX);
    draw_quad();
    EXPECT_EQ(count_pixels(green), 8);
    EXPECT_EQ(pixel(6, 0), green);
}

TEST_F(State, AnEmptyViewportOrScissorDrawsNothing) {
    use_color_program();
    glViewport(0, 0, 0, 0);
    draw_quad();
    glViewport(INT32_MAX, INT32_MIN, INT32_MAX, INT32_MAX);
    draw_quad();
    glViewport(0, 0, size, size);
    glEnable(GL_SCISSOR_TEST);
    glScissor(INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX);
    draw_quad();
    EXPECT_EQ(count_pixels(transparent), all_pixels);
}

TEST_F(State, CullingFollowsTheWinding) {
    use_color_program();
    glEnable(GL_CULL_FACE);
    glFrontFace(GL_CW);
    draw_quad();
    EXPECT_EQ(pixel(), transparent);
    glCullFace(GL_FRONT);
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

TEST_F(State, DepthTestUsesTheDepthRange) {
    use_color_program();
    glEnable(GL_DEPTH_TEST);
    draw_quad(0);
    set_color(red);
    draw_quad(0.5F);
    EXPECT_EQ(pixel(), green);
    glDepthRangef(0, 0.25F);
    draw_quad(0.5F);
    EXPECT_EQ(pixel(), red);
}

TEST_F(State, StencilReferenceIsClamped) {
    use_color_program();
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_NEVER, 0x100, ~0U);
    glStencilOp(GL_REPLACE, GL_KEEP, GL_KEEP);
    draw_quad();
    EXPECT_EQ(pixel(), transparent);
    glStencilFunc(GL_EQUAL, 0xff, ~0U);
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

TEST_F(State, BlendingAndTheColorMask) {
    use_color_program();
    set_color(white);
    glEnable(GL_BLEND);
    glBlendColor(0.5F, 0.25F, 1, 1);
    glBlendFunc(GL_CONSTANT_COLOR, GL_ONE);
    glColorMask(GL_TRUE, GL_TRUE, GL_FALSE, GL_TRUE);
    draw_quad();
    EXPECT_EQ(pixel(), (Rgba{128, 64, 0, 255}));
}

TEST_F(State, ATargetWithoutAlphaBlendsAsOpaque) {
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGB8, size, size);
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glClear(GL_COLOR_BUFFER_BIT);
    use_color_program();
    glEnable(GL_BLEND);
    glBlendFunc(GL_DST_ALPHA, GL_ZERO);
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

TEST_F(State, EachDrawBufferHasItsOwnBlending) {
    SKIP_UNLESS(has_extension("GL_OES_draw_buffers_indexed"));
    glEnablei(GL_BLEND, 1);
    glBlendFunci(1, GL_ZERO, GL_ONE);
    EXPECT_FALSE(glIsEnabled(GL_BLEND));
    EXPECT_TRUE(glIsEnabledi(GL_BLEND, 1));
    GLint factor = 0;
    glGetIntegeri_v(GL_BLEND_DST_ALPHA, 1, &factor);
    EXPECT_EQ(factor, GL_ONE);
    glDisable(GL_BLEND);
    EXPECT_FALSE(glIsEnabledi(GL_BLEND, 1));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glEnablei(GL_BLEND, get_integer(GL_MAX_DRAW_BUFFERS)));
}

TEST_F(State, EachDrawBufferIsBlendedItsOwnWay) {
    SKIP_UNLESS(has_extension("GL_OES_draw_buffers_indexed"));
    constexpr GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    for (const GLuint index : {0, 1}) {
        glBindRenderbuffer(GL_RENDERBUFFER, index + 1);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size, size);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[index], GL_RENDERBUFFER, index + 1);
    }
    glDrawBuffers(2, attachments);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    use_fragment_shader("#version 300 es\nout lowp vec4 colors[2];"
                        "void main() { colors[0] = colors[1] = vec4(0, 1, 0, 1); }");
    glEnablei(GL_BLEND, 1);
    glBlendFunci(1, GL_ZERO, GL_ONE);
    draw_quad();
    EXPECT_EQ(pixel(), green);
    glReadBuffer(GL_COLOR_ATTACHMENT1);
    EXPECT_EQ(pixel(), blue);
}

TEST_F(State, DualSourceBlendingReadsTheSecondOutput) {
    SKIP_UNLESS(has_extension("GL_EXT_blend_func_extended"));
    use_fragment_shader(
        "#extension GL_EXT_blend_func_extended : require\n"
        "void main() { gl_FragColor = vec4(1.0); gl_SecondaryFragColorEXT = vec4(0, 0, 1, 1); }");
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC1_COLOR_EXT, GL_ZERO);
    draw_quad();
    EXPECT_EQ(pixel(), blue);
}

TEST_F(State, OnlyEnabledClipDistancesClip) {
    SKIP_UNLESS(has_extension("GL_APPLE_clip_distance"));
    EXPECT_EQ(get_integer(GL_MAX_CLIP_DISTANCES_APPLE), 8);
    use_program("#extension GL_APPLE_clip_distance : require\n"
                "attribute vec2 position; varying highp float gl_ClipDistance[gl_MaxClipDistances];"
                "void main() { gl_Position = vec4(position, 0, 1);"
                "  for (int i = 0; i < 8; ++i) gl_ClipDistance[i] = -1.0;"
                "  gl_ClipDistance[1] = position.x; gl_ClipDistance[6] = position.y; }",
                "void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
    const auto drawn_quarters = [] {
        glClear(GL_COLOR_BUFFER_BIT);
        draw_quad();
        return count_pixels(green) / (size * size / 4);
    };
    EXPECT_EQ(drawn_quarters(), 4);
    glEnable(GL_CLIP_DISTANCE6_APPLE);
    EXPECT_EQ(drawn_quarters(), 2);
    glEnable(GL_CLIP_DISTANCE1_APPLE);
    EXPECT_EQ(drawn_quarters(), 1);
    EXPECT_EQ(pixel(size - 1, size - 1), green);
    glEnable(GL_CLIP_DISTANCE7_APPLE);
    EXPECT_EQ(drawn_quarters(), 0);
    EXPECT_TRUE(glIsEnabled(GL_CLIP_DISTANCE7_APPLE));
    EXPECT_FALSE(glIsEnabled(GL_CLIP_DISTANCE0_APPLE));
}

TEST_F(State, ARobustContextReportsItsStrategy) {
    EXPECT_EQ(get_integer(GL_RESET_NOTIFICATION_STRATEGY), GL_NO_RESET_NOTIFICATION);
    make_current(create_context(EGL_NO_CONTEXT,
                                {EGL_CONTEXT_OPENGL_ROBUST_ACCESS, EGL_TRUE,
                                 EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET}));
    EXPECT_EQ(get_integer(GL_CONTEXT_ROBUST_ACCESS_KHR), GL_TRUE);
    EXPECT_EQ(get_integer(GL_RESET_NOTIFICATION_STRATEGY), GL_LOSE_CONTEXT_ON_RESET);
    EXPECT_EQ(glGetGraphicsResetStatus(), GLenum{GL_NO_ERROR});
}

} // namespace
} // namespace tepui::test
