// Defining levels, completeness, mipmaps and immutable storage.
#include "gl/texture/helpers.hpp"

namespace tepui::test {
namespace {

using TextureLevels = GlTest;

void use_mipmaps(GLenum target = GL_TEXTURE_2D) {
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
}

Rgba sample_level(int level) {
    return evaluate("sampler2D", "textureLod(tex, uv, " + std::to_string(level) + ".0)");
}

TEST_F(TextureLevels, RowsRunUpwards) {
    make_quadrant_texture();
    draw_texture();
    EXPECT_EQ(corner_pixels(), (std::array{red, green, blue, white}));
}

TEST_F(TextureLevels, IncompleteTexturesAreOpaqueBlack) {
    EXPECT_EQ(draw_texture(), black);
    make_texture();
    fill_level(0, 2, green);
    EXPECT_EQ(draw_texture(), green);
    use_mipmaps();
    EXPECT_EQ(draw_texture(), black);
    fill_level(1, 2, green);
    EXPECT_EQ(draw_texture(), black);
    fill_level(1, 1, green);
    EXPECT_EQ(draw_texture(), green);
}

TEST_F(TextureLevels, LevelsKeepTheirTexelsInAnyOrder) {
    SKIP_UNLESS(version() >= 30);
    const Rgba colors[] = {red, green, blue};
    std::array order = {0, 1, 2};
    do {
        make_texture();
        for (const int level : order)
            fill_level(level, 4 >> level, colors[level]);
        use_mipmaps();
        for (int level = 0; level < 3; ++level)
            EXPECT_EQ(sample_level(level), colors[level]);
    } while (std::next_permutation(order.begin(), order.end()));
}

TEST_F(TextureLevels, ResizingOneLevelSparesTheOthers) {
    SKIP_UNLESS(version() >= 30);
    make_texture();
    use_mipmaps();
    fill_level(0, 2, red);
    fill_level(1, 1, green);
    fill_level(0, 8, blue);
    fill_level(0, 2, white);
    EXPECT_EQ(sample_level(0), white);
    EXPECT_EQ(sample_level(1), green);
}

TEST_F(TextureLevels, BaseAndMaxLevelBoundWhatMustBeComplete) {
    SKIP_UNLESS(version() >= 30);
    make_texture();
    use_mipmaps();
    fill_level(2, 8, red);
    fill_level(3, 4, green);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 2);
    EXPECT_EQ(sample_level(0), black);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 3);
    EXPECT_EQ(sample_level(0), red);
    EXPECT_EQ(sample_level(5), green);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, INT32_MAX);
    EXPECT_EQ(sample_level(0), black);
}

TEST_F(TextureLevels, AnUploadBetweenDrawsAffectsOnlyTheSecond) {
    make_texture();
    fill_level(0, 1, red);
    draw_texture();
    draw_quad();
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    glViewport(0, 0, size, 1);
    draw_quad();
    EXPECT_EQ(corner_pixels(), (std::array{green, green, red, red}));
}

TEST_F(TextureLevels, GeneratedMipmapsAverage) {
    SKIP_UNLESS(version() >= 30);
    make_quadrant_texture();
    glGenerateMipmap(GL_TEXTURE_2D);
    use_mipmaps();
    EXPECT_EQ(sample_level(0), red);
    EXPECT_EQ(sample_level(1), (Rgba{128, 128, 128, 255}));
}

TEST_F(TextureLevels, ACubeNeedsAllItsFaces) {
    SKIP_UNLESS(version() >= 30);
    make_texture(GL_TEXTURE_CUBE_MAP);
    for (GLenum face = GL_TEXTURE_CUBE_MAP_POSITIVE_X; face < GL_TEXTURE_CUBE_MAP_NEGATIVE_Z; ++face)
        fill_level(0, 2, red, face);
    const std::string look_back = "texture(tex, vec3(0, 0, -1))";
    EXPECT_EQ(evaluate("samplerCube", look_back), black);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glGenerateMipmap(GL_TEXTURE_CUBE_MAP));
    fill_level(0, 2, green, GL_TEXTURE_CUBE_MAP_NEGATIVE_Z);
    glGenerateMipmap(GL_TEXTURE_CUBE_MAP);
    use_mipmaps(GL_TEXTURE_CUBE_MAP);
    EXPECT_EQ(evaluate("samplerCube", look_back), green);
}

TEST_F(TextureLevels, SlicesShrinkAndLayersDont) {
    SKIP_UNLESS(version() >= 30);
    const Rgba texels[] = {red, red, blue, blue};
    for (const GLenum target : {GL_TEXTURE_3D, GL_TEXTURE_2D_ARRAY}) {
        make_texture(target);
        glTexImage3D(target, 0, GL_RGBA8, 2, 1, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        glGenerateMipmap(target);
        use_mipmaps(target);
    }
    EXPECT_EQ(evaluate("sampler3D", "textureLod(tex, vec3(uv, 0.9), 1.0)"), (Rgba{128, 0, 128, 255}));
    EXPECT_EQ(evaluate("sampler2DArray", "textureLod(tex, vec3(uv, 1), 1.0)"), blue);
}

TEST_F(TextureLevels, ImmutableStorageStartsAtZeroAndCannotBeRedefined) {
    SKIP_UNLESS(version() >= 30);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4));
    make_texture();
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glTexStorage2D(GL_TEXTURE_2D, 4, GL_RGBA8, 4, 4));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA, 4, 4));
    glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 4, 4);
    use_mipmaps();
    EXPECT_EQ(sample_level(1), transparent);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, fill_level(0, 4, red));
}

TEST_F(TextureLevels, SizesThatOverflowAreErrors) {
    make_quadrant_texture();
    const auto sub_image = [](GLint x, GLsizei width) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, x, 0, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    };
    EXPECT_GL_ERROR(GL_INVALID_VALUE, sub_image(INT32_MAX, 1));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, sub_image(1, INT32_MAX));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, sub_image(INT32_MIN, 1));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, fill_level(INT32_MAX, 1, green));
    EXPECT_EQ(draw_texture(), red);
}

TEST_F(TextureLevels, AHugeTextureIsOutOfMemoryAndChangesNothing) {
    SKIP_UNLESS(version() >= 30);
    make_texture(GL_TEXTURE_2D_ARRAY);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8, 1, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    const GLint side = get_integer(GL_MAX_TEXTURE_SIZE);
    const GLint layers = get_integer(GL_MAX_ARRAY_TEXTURE_LAYERS);
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA32F, side, side, layers, 0,
                                                   GL_RGBA, GL_FLOAT, nullptr));
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RGBA32F, side, side, layers));
    EXPECT_EQ(evaluate("sampler2DArray", "texture(tex, vec3(uv, 0))"), green);
}

TEST_F(TextureLevels, AnotherContextMayRedefineAndDeleteABoundTexture) {
    const GLuint texture = make_quadrant_texture();
    EXPECT_EQ(draw_texture(), red);
    make_current(create_context(context));
    glBindTexture(GL_TEXTURE_2D, texture);
    fill_level(0, 8, green);
    glDeleteTextures(1, &texture);
    glFinish();
    make_current(context);
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

} // namespace
} // namespace tepui::test
