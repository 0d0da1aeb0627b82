// What each kind of format reads as, under each kind of sampling state.
#include "gl/texture/helpers.hpp"

namespace tepui::test {
namespace {

using Sampling = GlTest;

struct TexelCase {
    GLenum internal_format, format, type;
    uint64_t bits;
    Rgba expected;
};

void expect_texels(const std::vector<TexelCase>& cases) {
    make_texture();
    draw_texture();
    for (const TexelCase& texel : cases) {
        glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(texel.internal_format), 1, 1, 0, texel.format,
                     texel.type, &texel.bits);
        draw_quad();
        EXPECT_EQ(pixel(), texel.expected) << std::hex << texel.internal_format << " " << texel.type;
    }
}

TEST_F(Sampling, UnsizedFormats) {
    expect_texels({
        {GL_RGB, GL_RGB, GL_UNSIGNED_BYTE, 0x302010, {16, 32, 48, 255}},
        {GL_BGRA_EXT, GL_BGRA_EXT, GL_UNSIGNED_BYTE, 0x40302010, {48, 32, 16, 64}},
        {GL_ALPHA, GL_ALPHA, GL_UNSIGNED_BYTE, 0x10, {0, 0, 0, 16}},
        {GL_LUMINANCE, GL_LUMINANCE, GL_UNSIGNED_BYTE, 0x10, {16, 16, 16, 255}},
        {GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, 0x2010, {16, 16, 16, 32}},
        {GL_RG, GL_RG, GL_UNSIGNED_BYTE, 0x2010, {16, 32, 0, 255}},
        {GL_RGB, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, 0x07e0, green},
        {GL_RGBA, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, 0x1234, {17, 34, 51, 68}},
        {GL_RGBA, GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, 0xf801, red},
        {GL_RGB, GL_RGB, GL_UNSIGNED_INT_2_10_10_10_REV, 0x3ff, red},
        {GL_LUMINANCE, GL_LUMINANCE, GL_HALF_FLOAT_OES, 0x3400, {64, 64, 64, 255}},
        {GL_ALPHA, GL_ALPHA, GL_FLOAT, 0x3e800000, {0, 0, 0, 64}},
        {GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, 0x40000000, {64, 64, 64, 255}},
    });
}

TEST_F(Sampling, SizedFormats) {
    SKIP_UNLESS(version() >= 30);
    expect_texels({
        {GL_RGB565, GL_RGB, GL_UNSIGNED_BYTE, 0xff00, green},
        {GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE, 0xff00bc, {128, 0, 255, 255}},
        {GL_RGB8_SNORM, GL_RGB, GL_BYTE, 0x817f00, green},
        {GL_RGB16F, GL_RGB, GL_HALF_FLOAT, 0x3c000000, green},
        {GL_R16F, GL_RED, GL_FLOAT, 0x3f800000, red},
        {GL_RGB9_E5, GL_RGB, GL_HALF_FLOAT, 0x3c000000, green},
        {GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV, 0x3c0, red},
        {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, 0x400000ff, {64, 0, 0, 255}},
    });
}

TEST_F(Sampling, CompressedFormats) {
    const struct {
        GLenum format;
        std::array<uint8_t, 8> block;
        Rgba expected;
    } cases[] = {
        {GL_ETC1_RGB8_OES, {0x12, 0x34, 0x56}, {19, 53, 87, 255}},
        {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, {0xe0, 0x07}, green},
        {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, {0, 0, 0xff, 0xff, 0xff}, transparent},
    };
    make_texture();
    for (const auto& texel : cases) {
        EXPECT_GL_ERROR(GL_INVALID_VALUE, glCompressedTexImage2D(GL_TEXTURE_2D, 0, texel.format, 5, 3, 0, 8,
                                                                 texel.block.data()));
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, texel.format, 3, 3, 0, 8, texel.block.data());
        EXPECT_EQ(draw_texture(), texel.expected) << std::hex << texel.format;
    }
}

TEST_F(Sampling, TheSwizzleFollowsTheFormatsOwn) {
    SKIP_UNLESS(version() >= 30);
    expect_texels({{GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, 0x2010, {16, 16, 16, 32}}});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_ALPHA);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, GL_ONE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_GREEN);
    EXPECT_EQ(draw_texture(), (Rgba{32, 16, 255, 16}));
}

TEST_F(Sampling, ASamplerObjectDecidesCompleteness) {
    SKIP_UNLESS(version() >= 30);
    make_quadrant_texture();
    GLuint sampler = 0;
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    EXPECT_EQ(draw_texture(), black);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    EXPECT_EQ(draw_texture(), red);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glDeleteSamplers(1, &sampler);
    EXPECT_EQ(draw_texture(), red);
}

TEST_F(Sampling, IntegersCannotBeFilteredOrReadAsFloats) {
    SKIP_UNLESS(version() >= 30);
    make_texture();
    const uint8_t texel[] = {0, 1, 0};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8UI, 1, 1, 0, GL_RGB_INTEGER, GL_UNSIGNED_BYTE, texel);
    EXPECT_EQ(evaluate("usampler2D", "texture(tex, uv)"), green);
    EXPECT_EQ(draw_texture(), black);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    EXPECT_EQ(evaluate("usampler2D", "texture(tex, uv)"), black);
}

TEST_F(Sampling, DepthIsComparedAndStencilIsRead) {
    SKIP_UNLESS(version() >= 31);
    make_texture();
    const uint32_t texel = 0x80000040;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH24_STENCIL8, 1, 1, 0, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8,
                 &texel);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    EXPECT_EQ(evaluate("sampler2DShadow", "texture(tex, vec3(uv, 0.6)), texture(tex, vec3(uv, 0.4)), 0, 1"),
              green);
    glTexParameteri(GL_TEXTURE_2D, GL_DEPTH_STENCIL_TEXTURE_MODE, GL_STENCIL_INDEX);
    EXPECT_EQ(evaluate("usampler2D", "0, texture(tex, uv).r == 64u, 0, 1"), green);
}

TEST_F(Sampling, TheBorderIsATexelOfTheFormat) {
    SKIP_UNLESS(version() >= 30 && has_extension("GL_OES_texture_border_clamp"));
    make_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG8, 1, 1, 0, GL_RG, GL_UNSIGNED_BYTE, &white);
    const float border[] = {0.25F, 3, 1, 0};
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, border);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    EXPECT_EQ(evaluate("sampler2D", "texture(tex, uv + 2.0) * vec4(1, 0.5, 1, 1)"), (Rgba{64, 128, 0, 255}));
}

TEST_F(Sampling, ParametersReadBackAndBadOnesChangeNothing) {
    make_texture();
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_LINEAR);
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_REPEAT));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, 1e30F));
    GLint filter = 0;
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
    EXPECT_EQ(filter, GL_NEAREST_MIPMAP_LINEAR);
}

TEST_F(Sampling, MultisampleArraysAreDrawnToAndFetched) {
    SKIP_UNLESS(has_extension("GL_OES_texture_storage_multisample_2d_array"));
    const GLuint texture = make_texture(GL_TEXTURE_2D_MULTISAMPLE_ARRAY);
    proc<PFNGLTEXSTORAGE3DMULTISAMPLEOESPROC>("glTexStorage3DMultisampleOES")(GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
                                                                              1, GL_RGBA8, 2, 2, 2, GL_TRUE);
    make_framebuffer();
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0, 1);
    clear_to(green);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    EXPECT_EQ(evaluate("sampler2DMSArray", "texelFetch(tex, ivec3(1), 1)",
                       "#version 310 es\n#extension GL_OES_texture_storage_multisample_2d_array : require"),
              green);
}

TEST_F(Sampling, ImageUnitsKeepTexelsAndReinterpretThem) {
    SKIP_UNLESS(version() >= 31);
    const GLuint texture = make_texture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &red);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    glBindImageTexture(1, texture, 1, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI); // no such level: reads zero
    use_compute_program(R"(#version 310 es
        layout(local_size_x = 1) in;
        layout(r32ui, binding = 0) uniform highp uimage2D image;
        layout(r32ui, binding = 1) readonly uniform highp uimage2D invalid;
        void main() {
            imageStore(image, ivec2(0), imageLoad(image, ivec2(0)) + 0xff00u + imageLoad(invalid, ivec2(0)));
        })");
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    EXPECT_EQ(draw_texture(), yellow);
}

} // namespace
} // namespace tepui::test
