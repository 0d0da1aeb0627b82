// Framebuffer objects, clears, blits and invalidation.
#include "gl/texture/helpers.hpp"

namespace tepui::test {
namespace {

using Framebuffers = GlTest;

void blit_to_default(std::array<GLint, 4> from, std::array<GLint, 4> to,
                     GLbitfield mask = GL_COLOR_BUFFER_BIT) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(from[0], from[1], from[2], from[3], to[0], to[1], to[2], to[3], mask, GL_NEAREST);
}

constexpr std::array<GLint, 4> whole_surface = {0, 0, GlTest::size, GlTest::size};

TEST_F(Framebuffers, TheStatusFollowsTheAttachedImages) {
    make_framebuffer();
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
    EXPECT_GL_ERROR(GL_INVALID_FRAMEBUFFER_OPERATION, clear_to(red));
    const GLuint texture = make_texture();
    attach_texture(texture);
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    fill_level(0, 2, red);
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_COMPLETE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA, 2, 2, 0, GL_ALPHA, GL_UNSIGNED_BYTE, nullptr);
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    glDeleteTextures(1, &texture);
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
}

TEST_F(Framebuffers, WithoutASurfaceOnlyObjectsCanBeDrawnTo) {
    ASSERT_TRUE(eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_UNDEFINED);
    EXPECT_GL_ERROR(GL_INVALID_FRAMEBUFFER_OPERATION, pixel());
    make_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA4);
    clear_to(green);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Framebuffers, AnRgbBufferHasAnAlphaOfOne) {
    make_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGB8);
    EXPECT_EQ(get_integer(GL_ALPHA_BITS), 0);
    use_color_program();
    set_color({0, 255, 0, 0});
    glEnable(GL_BLEND);
    glBlendFunc(GL_DST_ALPHA, GL_ZERO);
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

TEST_F(Framebuffers, OneLevelCanBeDrawnFromAnother) {
    SKIP_UNLESS(version() >= 30);
    const GLuint texture = make_texture();
    fill_level(1, 1, red);
    fill_level(0, 2, green);
    make_framebuffer();
    attach_texture(texture, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    EXPECT_EQ(draw_texture(), green);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1); // gathers the two levels
    EXPECT_EQ(pixel(), green);
}

TEST_F(Framebuffers, ClearsObeyTheScissorAndTheMasks) {
    clear_to(red);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    clear_to({0, 255, 255, 0});
    EXPECT_EQ(corner_pixels(), (std::array{yellow, red, red, red}));
}

TEST_F(Framebuffers, EachDrawBufferIsClearedInItsOwnType) {
    SKIP_UNLESS(version() >= 30);
    make_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    attach_renderbuffer(GL_COLOR_ATTACHMENT2, GL_RG16I);
    const GLenum buffers[] = {GL_COLOR_ATTACHMENT0, GL_NONE, GL_COLOR_ATTACHMENT2};
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawBuffers(2, buffers + 1));
    glDrawBuffers(3, buffers);
    std::array<GLint, 4> integers = {-5, 6, 7, 8};
    glClearBufferiv(GL_COLOR, 2, integers.data());
    clear_to(green);
    EXPECT_EQ(pixel(), green);
    glReadBuffer(GL_COLOR_ATTACHMENT2);
    glReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_INT, integers.data());
    EXPECT_EQ(integers, (std::array{-5, 6, 0, 1}));
}

TEST_F(Framebuffers, BlitsScaleMirrorAndSkipWhatTheSourceLacks) {
    SKIP_UNLESS(version() >= 30);
    const GLuint texture = make_quadrant_texture();
    const GLuint source = make_framebuffer();
    attach_texture(texture);
    blit_to_default({2, 0, 0, 2}, whole_surface);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    EXPECT_EQ(corner_pixels(), (std::array{green, red, white, blue}));

    clear_to(black);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
    blit_to_default({1, 1, 3, 3}, whole_surface);
    blit_to_default({INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX}, {INT32_MAX, 0, INT32_MAX - 1, INT32_MIN});
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    EXPECT_EQ(count_pixels(white), size * size / 4);
    EXPECT_EQ(count_pixels(black), size * size * 3 / 4);
}

TEST_F(Framebuffers, ABlitThatFallsBetweenTexelsKeepsItsEdgesStraight) {
    SKIP_UNLESS(version() >= 30);
    constexpr int side = 128;
    std::vector<Rgba> checks(size_t{side} * side);
    for (int texel = 0; texel < side * side; ++texel)
        checks[texel] = (texel + texel / side) % 2 ? red : green;
    const GLuint texture = make_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, checks.data());
    const GLuint source = make_framebuffer();
    attach_texture(texture);
    const GLuint target = make_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, 0, side);
    for (int span = 45; span < 100; span += 6) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
        glBlitFramebuffer(7, 3, 61, 81, 5, 9, 5 + span, 9 + span, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, target);
        glReadPixels(5, 9, span, span, GL_RGBA, GL_UNSIGNED_BYTE, checks.data());
        int strays = 0;
        for (int at = 0; at < span * span; ++at)
            strays += (checks[at] == checks[at - at % span]) != (checks[at % span] == checks[0]);
        EXPECT_EQ(strays, 0) << "at a width of " << span;
    }
}

TEST_F(Framebuffers, MultisampledBuffersResolveAndCannotBeRead) {
    SKIP_UNLESS(version() >= 30);
    make_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, 2);
    attach_renderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8);
    EXPECT_EQ(framebuffer_status(), GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE);
    attach_renderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, 2);
    EXPECT_GE(get_integer(GL_SAMPLES), 2);
    clear_to(green);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 7);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, pixel());
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, blit_to_default({0, 0, 1, 1}, whole_surface));
    blit_to_default(whole_surface, whole_surface, GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);

    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    EXPECT_EQ(pixel(), green);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_EQUAL, 7, 0xff);
    use_color_program();
    set_color(blue);
    draw_quad();
    EXPECT_EQ(pixel(), blue);
}

TEST_F(Framebuffers, InvalidationSparesWhatItDoesntCover) {
    SKIP_UNLESS(version() >= 30);
    clear_to(green);
    const GLenum buffers[] = {GL_DEPTH, GL_STENCIL, GL_COLOR, GL_COLOR_ATTACHMENT0};
    glInvalidateFramebuffer(GL_FRAMEBUFFER, 2, buffers);
    glInvalidateSubFramebuffer(GL_FRAMEBUFFER, 3, buffers, 1, 0, INT32_MAX, INT32_MAX);
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glInvalidateFramebuffer(GL_FRAMEBUFFER, 4, buffers));
    EXPECT_EQ(pixel(), green);
}

TEST_F(Framebuffers, OneWithoutAttachmentsRasterisesAtItsDefaultSize) {
    SKIP_UNLESS(version() >= 31);
    make_framebuffer();
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, 3);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 2);
    glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, make_buffer<GLuint>(GL_ATOMIC_COUNTER_BUFFER, {0}));
    use_fragment_shader("#version 310 es\nlayout(binding = 0) uniform atomic_uint fragments;"
                        "void main() { atomicCounterIncrement(fragments); }");
    draw_quad();
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    EXPECT_EQ(read_buffer<GLuint>(GL_ATOMIC_COUNTER_BUFFER, 1)[0], 6);
}

} // namespace
} // namespace tepui::test
