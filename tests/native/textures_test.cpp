// The driver's idea of a texture's layout against the GPU's: whatever is uploaded to each level of each layer
// must be what the sampler finds there, and must spare the texture that lies next in memory.
#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

struct Shape {
    const char* name;
    GLenum target;
    GLenum format;
    int width, height, depth;
};

// Levels of the first two are drawn from small tiles, and of the rest from large ones or from rows.
constexpr Shape shapes[] = {
    {"SmallBytes", GL_TEXTURE_2D_ARRAY, GL_R8, 70, 33, 3},
    {"SmallBlocks", GL_TEXTURE_2D_ARRAY, GL_COMPRESSED_RED_RGTC1_EXT, 20, 44, 2},
    {"LongBlocks", GL_TEXTURE_2D_ARRAY, GL_COMPRESSED_RED_RGTC1_EXT, 1100, 20, 2},
    {"LargeBlocks", GL_TEXTURE_2D_ARRAY, GL_COMPRESSED_RED_RGTC1_EXT, 1012, 500, 1},
    {"LargeWords", GL_TEXTURE_2D_ARRAY, GL_RGBA8, 255, 250, 2},
    {"ShortDepths", GL_TEXTURE_2D_ARRAY, GL_DEPTH_COMPONENT16, 129, 100, 2},
    {"SmallVolume", GL_TEXTURE_3D, GL_RGBA8, 9, 7, 6},
    {"LargeVolume", GL_TEXTURE_3D, GL_RGBA8, 250, 255, 2},
};

class Layouts : public GlTest, public testing::WithParamInterface<Shape> {
protected:
    struct Level {
        int index, width, height, depth;
    };

    static bool is_compressed() { return GetParam().format == GL_COMPRESSED_RED_RGTC1_EXT; }

    static std::vector<Level> levels() {
        const Shape& shape = GetParam();
        std::vector<Level> all;
        for (int i = 0; std::max(shape.width, shape.height) >> i != 0; ++i) {
            all.push_back({i, std::max(shape.width >> i, 1), std::max(shape.height >> i, 1),
                           shape.target == GL_TEXTURE_3D ? std::max(shape.depth >> i, 1) : shape.depth});
        }
        return all;
    }

    // The red of an element, which the shader below works out too.
    static uint8_t value(int seed, const Level& level, int x, int y, int z) {
        return static_cast<uint8_t>(seed + level.index * 41 + x * 7 + y * 29 + z * 83);
    }

    static void upload(int seed, const Level& level) {
        const Shape& shape = GetParam();
        const int step = is_compressed() ? 4 : 1;
        const bool is_depth = shape.format == GL_DEPTH_COMPONENT16;
        const size_t repeats = shape.format == GL_R8 ? 1 : shape.format == GL_RGBA8 ? 4 : 2;
        std::vector<uint8_t> bytes;
        for (int z = 0; z < level.depth; ++z) {
            for (int y = 0; y * step < level.height; ++y) {
                for (int x = 0; x * step < level.width; ++x) {
                    bytes.insert(bytes.end(), repeats, value(seed, level, x, y, z));
                    bytes.resize(bytes.size() + (is_compressed() ? 6 : 0));
                }
            }
        }
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        if (is_compressed()) {
            return glCompressedTexSubImage3D(shape.target, level.index, 0, 0, 0, level.width, level.height,
                                             level.depth, shape.format, static_cast<GLsizei>(bytes.size()),
                                             bytes.data());
        }
        glTexSubImage3D(shape.target, level.index, 0, 0, 0, level.width, level.height, level.depth,
                        is_depth                ? GL_DEPTH_COMPONENT
                        : shape.format == GL_R8 ? GL_RED
                                                : GL_RGBA,
                        is_depth ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE, bytes.data());
    }

    static GLuint allocate() {
        const Shape& shape = GetParam();
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(shape.target, texture);
        glTexStorage3D(shape.target, static_cast<GLsizei>(levels().size()), shape.format, shape.width,
                       shape.height, shape.depth);
        glTexParameteri(shape.target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
        glTexParameteri(shape.target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        return texture;
    }

    // Each pixel checks one place, corners included, in every layer of every level.
    static GLuint use_checker() {
        return use_fragment_shader(
            std::string("#version 300 es\nprecision highp float; precision highp int; uniform highp ") +
            (GetParam().target == GL_TEXTURE_3D ? "sampler3D" : "sampler2DArray") + R"( image;
            uniform int levels, step, seed, scale;
            out vec4 color;
            void main() {
                color = vec4(0, 1, 0, 1);
                for (int level = 0; level < levels; ++level) {
                    ivec3 size = textureSize(image, level);
                    ivec2 at = ivec2(gl_FragCoord.xy) * (size.xy - 1) / 15;
                    for (int z = 0; z < size.z; ++z) {
                        int wanted = (seed + level * 41 + at.x / step * 7 + at.y / step * 29 + z * 83) & 255;
                        if (int(texelFetch(image, ivec3(at, z), level).r * 255.0 + 0.5) != wanted * scale)
                            color = vec4(1, float(level) / 255.0, 0, 1);
                    }
                }
            })");
    }

    static void expect_contents(GLuint checker, int seed, bool is_zero = false) {
        glUniform1i(glGetUniformLocation(checker, "levels"), static_cast<GLint>(levels().size()));
        glUniform1i(glGetUniformLocation(checker, "step"), is_compressed() ? 4 : 1);
        glUniform1i(glGetUniformLocation(checker, "seed"), seed);
        glUniform1i(glGetUniformLocation(checker, "scale"), is_zero ? 0 : 1);
        draw_quad();
        EXPECT_EQ(count_pixels(green), size * size) << "seed " << seed;
    }
};

TEST_P(Layouts, EveryLevelKeepsItsTexelsAndReusedMemoryReadsAsZero) {
    const GLuint checker = use_checker();
    const GLuint textures[] = {allocate(), allocate()};
    for (const int seed : {1, 0}) {
        glBindTexture(GetParam().target, textures[seed]);
        for (const Level& level : levels())
            upload(seed, level);
    }
    for (const int seed : {0, 1}) {
        glBindTexture(GetParam().target, textures[seed]);
        expect_contents(checker, seed);
    }
    glDeleteTextures(2, textures);
    allocate();
    expect_contents(checker, 0, true);
}

INSTANTIATE_TEST_SUITE_P(Native, Layouts, testing::ValuesIn(shapes),
                         [](const auto& shape) { return shape.param.name; });

} // namespace
} // namespace tepui::test
