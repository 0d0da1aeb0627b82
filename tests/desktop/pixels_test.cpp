// Conversions of pixels. The GPU may do the large ones and those in buffers, and the CPU does single rows.
#include "desktop/fixture.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <random>

namespace tepui::test {
namespace {

using Pixels = DesktopTest;
using Bytes = std::vector<uint8_t>;

struct Conversion {
    GLenum stored, format, type;
    size_t pixel_bytes;
    float tolerance; // one step of the coarser side
};

constexpr Conversion conversions[] = {
    {GL_RGBA8, GL_RGBA, GL_FLOAT, 16, 1 / 255.F},
    {GL_RGB8, GL_RGBA, GL_UNSIGNED_SHORT, 8, 1 / 255.F},
    {GL_RGB8, GL_BGRA, GL_UNSIGNED_BYTE, 4, 0},
    {GL_SRGB8_ALPHA8, GL_RG, GL_UNSIGNED_BYTE, 2, 0},
    {GL_RGBA8, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, 2, 1 / 31.F},
    {GL_RGB565, GL_RGBA, GL_UNSIGNED_BYTE, 4, 0},
    {GL_RGB5_A1, GL_RGB, GL_UNSIGNED_BYTE, 3, 0},
    {GL_RGBA8, GL_LUMINANCE, GL_UNSIGNED_BYTE, 1, 0},
    {GL_RGBA8, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, 2, 0},
    {GL_RGBA8, GL_ALPHA, GL_UNSIGNED_BYTE, 1, 0},
    {GL_RGBA8_SNORM, GL_RGBA, GL_SHORT, 8, 1 / 127.F},
    {GL_RGB16F, GL_RGB, GL_FLOAT, 12, 1 / 1024.F},
    {GL_R32F, GL_RGBA, GL_UNSIGNED_BYTE, 4, 1 / 255.F},
    {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, 4, 0},
    {GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_SHORT, 8, 0},
    {GL_RGBA16I, GL_RGBA_INTEGER, GL_UNSIGNED_SHORT, 8, 0},
};

constexpr int side = 72, margin = 4, whole = side + margin, layers = 2;

Bytes random_pixels(const Conversion& conversion) {
    std::mt19937 random(conversion.stored);
    Bytes bytes(conversion.pixel_bytes * whole * whole * layers);
    std::ranges::generate(bytes, std::ref(random));
    for (size_t i = 3; conversion.type == GL_FLOAT && i < bytes.size(); i += 4)
        bytes[i] = 0x3e + bytes[i] % 2; // from an eighth to two
    return bytes;
}

void bind_new_array(const Conversion& conversion) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, conversion.stored, whole, whole, layers + 1);
}

// Into all but the texture's first rows, columns and layer.
void upload_rows(const Conversion& conversion, const Bytes& pixels) {
    for (int row = 0; row < side * layers; ++row)
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, margin, margin + row % side, 1 + row / side, side, 1, 1,
                        conversion.format, conversion.type, &pixels[conversion.pixel_bytes * side * row]);
}

void bind_new_buffer(GLenum target, const Bytes& bytes) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, std::ssize(bytes), bytes.data(), GL_STREAM_READ);
}

template <class Read>
Bytes read_through_buffer(size_t size, Read read) {
    Bytes bytes(size);
    bind_new_buffer(GL_PIXEL_PACK_BUFFER, bytes);
    read();
    glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, std::ssize(bytes), bytes.data());
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return bytes;
}

// With swapped bytes, which keep the GPU out of it.
std::vector<float> bound_texels(const Conversion& conversion) {
    const bool is_integer = conversion.format == GL_RGBA_INTEGER;
    std::vector<uint32_t> words(size_t{4} * whole * whole * (layers + 1));
    glPixelStorei(GL_PACK_SWAP_BYTES, GL_TRUE);
    glGetTexImage(GL_TEXTURE_2D_ARRAY, 0, is_integer ? GL_RGBA_INTEGER : GL_RGBA,
                  is_integer ? GL_INT : GL_FLOAT, words.data());
    glPixelStorei(GL_PACK_SWAP_BYTES, GL_FALSE);
    std::vector<float> values;
    for (const uint32_t swapped : words) {
        const uint32_t word = __builtin_bswap32(swapped);
        values.push_back(is_integer ? static_cast<float>(word) : std::bit_cast<float>(word));
    }
    return values;
}

void expect_texels(const Conversion& conversion, const std::vector<float>& expected) {
    const std::vector<float> texels = bound_texels(conversion);
    for (size_t i = 0; i < texels.size(); ++i)
        ASSERT_NEAR(texels[i], expected[i], conversion.tolerance * 1.01)
            << std::hex << conversion.stored << " and " << conversion.format << std::dec << ", at " << i;
}

TEST_F(Pixels, WholeUploadsAgreeWithSingleRows) {
    for (const Conversion& conversion : conversions) {
        const Bytes pixels = random_pixels(conversion);
        bind_new_array(conversion);
        upload_rows(conversion, pixels);
        const std::vector<float> expected = bound_texels(conversion);
        for (const bool is_in_buffer : {false, true}) {
            bind_new_array(conversion);
            if (is_in_buffer)
                bind_new_buffer(GL_PIXEL_UNPACK_BUFFER, pixels);
            glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, margin, margin, 1, side, side, layers, conversion.format,
                            conversion.type, is_in_buffer ? nullptr : pixels.data());
            glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
            expect_texels(conversion, expected);
        }
    }
}

// The texels came from such pixels, so reading and writing them again changes little.
TEST_F(Pixels, WholeReadsGiveBackWhatWasUploaded) {
    for (const Conversion& conversion : conversions) {
        bind_new_array(conversion);
        upload_rows(conversion, random_pixels(conversion));
        const std::vector<float> original = bound_texels(conversion);
        const auto read = [&](void* to) {
            glGetTexImage(GL_TEXTURE_2D_ARRAY, 0, conversion.format, conversion.type, to);
        };
        Bytes pixels(conversion.pixel_bytes * whole * whole * (layers + 1));
        read(pixels.data());
        for (const Bytes& given : {pixels, read_through_buffer(pixels.size(), [&] { read(nullptr); })}) {
            bind_new_array(conversion);
            for (int row = 0; row < side * layers; ++row) {
                const int y = margin + row % side, z = 1 + row / side;
                glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, margin, y, z, side, 1, 1, conversion.format,
                                conversion.type,
                                &given[conversion.pixel_bytes * ((z * whole + y) * whole + margin)]);
            }
            expect_texels(conversion, original);
        }
    }
}

TEST_F(Pixels, AVeryLargeTransferKeepsItsRowsInOrder) {
    constexpr int width = 2048, height = 260;
    std::vector<float> pixels(size_t{4} * width * height);
    for (size_t i = 0; i < pixels.size(); ++i)
        pixels[i] = static_cast<float>((i / 4 / width + 1) >> i % 4 * 4 & 15) / 15;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_FLOAT, pixels.data());
    std::vector<float> read(pixels.size());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, read.data());
    EXPECT_TRUE(std::ranges::equal(read, pixels, [](float a, float b) { return std::abs(a - b) < 0.001; }));
}

TEST_F(Pixels, ThoseInABufferAreCompressedToo) {
    bind_new_buffer(GL_PIXEL_UNPACK_BUFFER, Bytes(64, 0xff));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 nullptr);
    Bytes block(8, 1);
    glGetCompressedTexImage(GL_TEXTURE_2D, 0, block.data());
    EXPECT_EQ(block, (Bytes{0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0}));
}

TEST_F(Pixels, SignedChannelsAreReported) {
    const auto signed_channels = [] {
        std::array<GLint, 4> are_signed = {};
        glGetIntegerv(GL_RGBA_SIGNED_COMPONENTS_EXT, are_signed.data());
        return are_signed;
    };
    EXPECT_EQ(signed_channels(), (std::array{0, 0, 0, 0}));
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RG16F, 1, 1);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 1, 0);
    EXPECT_EQ(signed_channels(), (std::array{1, 1, 0, 0}));
}

TEST_F(Pixels, DepthAndStencilAreReadTogetherOrApart) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 1, 1, 1);
    glClearDepth(0);
    glClearStencil(0x5a);
    glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    const auto read = [](GLenum format, GLenum type) {
        std::array<uint32_t, 4> words = {};
        glReadPixels(0, 0, 1, 2, format, type, words.data());
        const Bytes bytes =
            read_through_buffer(sizeof words, [&] { glReadPixels(0, 0, 1, 2, format, type, nullptr); });
        EXPECT_EQ(std::memcmp(bytes.data(), words.data(), sizeof words), 0);
        return words;
    };
    using Words = std::array<uint32_t, 4>;
    EXPECT_EQ(read(GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8), (Words{0xffffff00, 0x5a}));
    EXPECT_EQ(read(GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV), (Words{0x3f800000, 0, 0, 0x5a}));
    EXPECT_EQ(read(GL_DEPTH_COMPONENT, GL_UNSIGNED_INT), (Words{0xffffffff, 0}));
    EXPECT_EQ(read(GL_STENCIL_INDEX, GL_UNSIGNED_INT), (Words{0, 0x5a}));
}

TEST_F(Pixels, ManyDepthsAreReadAsTheyWereUploaded) {
    constexpr int width = 150, height = 130;
    std::vector<uint32_t> words(size_t{width} * height), read(words.size());
    std::ranges::generate(words, std::mt19937(1));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH24_STENCIL8, width, height, 0, GL_DEPTH_STENCIL,
                 GL_UNSIGNED_INT_24_8, words.data());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, read.data());
    EXPECT_TRUE(read == words);
}

TEST_F(Pixels, LuminanceIsTheSumOfTheScaledChannels) {
    glClearColor(0.2F, 0.4F, 0.2F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    uint8_t luminance = 0;
    glReadPixels(0, 0, 1, 1, GL_LUMINANCE, GL_UNSIGNED_BYTE, &luminance);
    EXPECT_EQ(luminance, 204);
    glPixelTransferf(GL_GREEN_SCALE, 0.5F);
    glReadPixels(0, 0, 1, 1, GL_LUMINANCE, GL_UNSIGNED_BYTE, &luminance);
    EXPECT_EQ(luminance, 153);
}

} // namespace
} // namespace tepui::test
