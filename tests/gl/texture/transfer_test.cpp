// The pixel store, pixel buffers, reading back, and copies between images.
#include "gl/texture/helpers.hpp"

namespace tepui::test {
namespace {

using Transfer = GlTest;

void read_rgba(GLint x, GLint y, GLsizei width, GLsizei height, const void* destination) {
    glReadPixels(x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, const_cast<void*>(destination));
}

void copy_image(GLuint from, GLuint to, GLsizei side) {
    proc<PFNGLCOPYIMAGESUBDATAEXTPROC>("glCopyImageSubDataEXT")(from, GL_TEXTURE_2D, 0, 0, 0, 0, to,
                                                                GL_TEXTURE_2D, 0, 0, 0, 0, side, side, 1);
}

GLuint make_storage(GLenum format, GLsizei side) {
    const GLuint texture = make_texture();
    glTexStorage2D(GL_TEXTURE_2D, 1, format, side, side);
    return texture;
}

TEST_F(Transfer, UnpackingSkipsAndPads) {
    make_texture();
    const uint8_t bytes[] = {9, 9, 9, 9, 9, 10, 20, 9, 9, 30, 40};
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 1);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA, 2, 2, 0, GL_ALPHA, GL_UNSIGNED_BYTE, bytes);
    draw_texture();
    EXPECT_EQ(corner_pixels(), (std::array<Rgba, 4>{{{.a = 10}, {.a = 20}, {.a = 30}, {.a = 40}}}));
}

TEST_F(Transfer, UnpackBuffersWorkAtAnyOffsetAndAreBoundsChecked) {
    SKIP_UNLESS(version() >= 30);
    make_quadrant_texture();
    make_buffer<uint8_t>(GL_PIXEL_UNPACK_BUFFER, {0, 0, 255, 0, 255, 0, 0, 255});
    const auto upload = [](uintptr_t offset) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, at_offset(offset));
    };
    upload(1);
    EXPECT_EQ(draw_texture(), green);
    upload(4);
    EXPECT_EQ(draw_texture(), red);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, upload(5));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, upload(UINTPTR_MAX - 1));
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 1 << 30);
    glPixelStorei(GL_UNPACK_IMAGE_HEIGHT, 1 << 30);
    glPixelStorei(GL_UNPACK_SKIP_IMAGES, 1 << 30);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA8, 1, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr));
}

TEST_F(Transfer, ReadingLeavesPixelsOutsideTheFramebufferAlone) {
    clear_to(green);
    std::array pixels = {red, red, red, red};
    read_rgba(-1, size - 1, 2, 2, pixels.data());
    EXPECT_EQ(pixels, (std::array{red, green, red, red}));
    read_rgba(INT32_MAX, INT32_MIN, 2, 2, pixels.data());
    EXPECT_EQ(pixels, (std::array{red, green, red, red}));
}

TEST_F(Transfer, PackBuffersKeepTheGapsBetweenRows) {
    SKIP_UNLESS(version() >= 30);
    glPixelStorei(GL_PACK_ROW_LENGTH, 2);
    make_framebuffer();
    for (const GLenum format : {GL_RGBA8, GL_RGB565}) {
        attach_renderbuffer(GL_COLOR_ATTACHMENT0, format);
        clear_to(green);
        make_buffer<Rgba>(GL_PIXEL_PACK_BUFFER, {red, red, red, red});
        read_rgba(0, 0, 1, 2, at_offset(4));
        EXPECT_EQ(read_buffer<Rgba>(GL_PIXEL_PACK_BUFFER, 4), (std::vector{red, green, red, green}));
        EXPECT_GL_ERROR(GL_INVALID_OPERATION, read_rgba(0, 0, 1, 2, at_offset(8)));
    }
}

TEST_F(Transfer, ReadsAsBgraAndRespectsABufferSize) {
    clear_to(red);
    Rgba color;
    const auto read = proc<PFNGLREADNPIXELSKHRPROC>("glReadnPixelsKHR");
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, read(0, 0, 1, 1, GL_BGRA_EXT, GL_UNSIGNED_BYTE, 3, &color));
    read(0, 0, 1, 1, GL_BGRA_EXT, GL_UNSIGNED_BYTE, 4, &color);
    EXPECT_EQ(color, blue);
}

TEST_F(Transfer, CopiesKeepOrientationAndTakeTheRightChannels) {
    make_quadrant_texture();
    draw_texture();
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, size, size, 0);
    clear_to(black);
    draw_texture();
    EXPECT_EQ(corner_pixels(), (std::array{red, green, blue, white}));

    clear_to({10, 20, 30, 40});
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE_ALPHA, 0, 0, 1, 1, 0);
    EXPECT_EQ(draw_texture(), (Rgba{10, 10, 10, 40}));
}

TEST_F(Transfer, ATextureCanBeRedefinedFromItself) {
    const GLuint texture = make_quadrant_texture();
    make_framebuffer();
    attach_texture(texture);
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 0, 1, 1, 0);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Transfer, CopyImageCarriesCompressedBlocksThroughIntegers) {
    SKIP_UNLESS(has_extension("GL_EXT_copy_image"));
    const uint8_t block[8] = {0x12, 0x34, 0x56};
    const GLuint source = make_storage(GL_COMPRESSED_RGB8_ETC2, 4);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, GL_COMPRESSED_RGB8_ETC2, sizeof block, block);
    const GLuint integers = make_storage(GL_RG32UI, 1);
    copy_image(source, integers, 4);
    EXPECT_EQ(evaluate("usampler2D", "0, texture(tex, uv).rg == uvec2(0x563412, 0), 0, 1"), green);
    copy_image(integers, make_storage(GL_COMPRESSED_RGB8_ETC2, 4), 1);
    EXPECT_EQ(draw_texture(), (Rgba{19, 53, 87, 255}));

    EXPECT_GL_ERROR(GL_INVALID_VALUE, copy_image(source, integers, 3));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, copy_image(source, make_storage(GL_COMPRESSED_R11_EAC, 4), 4));
}

} // namespace
} // namespace tepui::test
