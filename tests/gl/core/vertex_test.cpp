// Vertex attributes in every format, from buffers and client memory, and vertex array objects.
#include <array>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

class Vertices : public GlTest {
protected:
    // Attribute 1 is the colour.
    void SetUp() override {
        GlTest::SetUp();
        const GLuint program = assemble_program(
            {{GL_VERTEX_SHADER, "attribute vec4 position, color; varying vec4 shade;"
                                "void main() { gl_Position = position; shade = color; }"},
             {GL_FRAGMENT_SHADER, "varying mediump vec4 shade; void main() { gl_FragColor = shade; }"}});
        glBindAttribLocation(program, 1, "color");
        link_and_use(program);
    }
};

struct FormatCase {
    GLenum type;
    GLint size;
    GLboolean normalized;
    std::vector<uint32_t> element; // little-endian
    Rgba expected;
};

const std::vector<FormatCase> format_cases = {
    {GL_UNSIGNED_BYTE, 4, GL_TRUE, {0x40ff0080}, {128, 0, 255, 64}},
    {GL_UNSIGNED_BYTE, 3, GL_TRUE, {0x40ff0080}, {128, 0, 255, 255}},
    {GL_UNSIGNED_BYTE, 2, GL_FALSE, {0x0100}, green},
    {GL_BYTE, 3, GL_TRUE, {0x7f8040}, {129, 0, 255, 255}},
    {GL_SHORT, 3, GL_FALSE, {0xffff0001, 0}, red},
    {GL_UNSIGNED_SHORT, 1, GL_TRUE, {0x8000}, {128, 0, 0, 255}},
    {GL_FIXED, 3, GL_FALSE, {0x8000, 0xffff0000, 0x10000}, {128, 0, 255, 255}},
    {GL_INT, 2, GL_TRUE, {0x40000000, 0x80000000}, {128, 0, 0, 255}},
    {GL_UNSIGNED_INT, 2, GL_FALSE, {0, 1}, green},
    {GL_HALF_FLOAT_OES, 3, GL_FALSE, {0x00003800, 0x3c00}, {128, 0, 255, 255}},
    {GL_FLOAT, 1, GL_FALSE, {0x3f000000}, {128, 0, 0, 255}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 4, GL_TRUE, {0x7ff00200}, {128, 0, 255, 85}},
    {GL_INT_2_10_10_10_REV, 4, GL_TRUE, {0x5ff80100}, {128, 0, 255, 255}},
    {GL_INT_2_10_10_10_REV, 4, GL_FALSE, {0x400007ff}, green},
};

TEST_F(Vertices, EveryFormatReadsAlikeFromAnyPlace) {
    SKIP_UNLESS(version() >= 30);
    glEnableVertexAttribArray(1);
    for (const FormatCase& format : format_cases) {
        for (const int misalignment : {0, 1}) {
            const int stride = 16 + misalignment;
            std::vector<char> bytes(misalignment + 4 * stride);
            for (int i = 0; i < 4; ++i)
                std::memcpy(&bytes[misalignment + i * stride], format.element.data(),
                            format.element.size() * 4);
            for (const bool in_buffer : {false, true}) {
                if (in_buffer)
                    make_buffer(GL_ARRAY_BUFFER, bytes);
                glVertexAttribPointer(1, format.size, format.type, format.normalized, stride,
                                      in_buffer ? at_offset(misalignment) : &bytes[misalignment]);
                glClear(GL_COLOR_BUFFER_BIT);
                draw_quad();
                EXPECT_EQ(pixel(), format.expected) << "type " << format.type << ", size " << format.size
                                                    << ", stride " << stride << ", in a buffer " << in_buffer;
            }
        }
    }
}

TEST_F(Vertices, ADisabledAttributeReadsItsCurrentValue) {
    draw_quad();
    EXPECT_EQ(pixel(), black);
    glVertexAttrib2f(1, 0, 1);
    draw_quad();
    EXPECT_EQ(pixel(), green);
    std::array<float, 4> value = {};
    glGetVertexAttribfv(1, GL_CURRENT_VERTEX_ATTRIB, value.data());
    EXPECT_EQ(value, (std::array<float, 4>{0, 1, 0, 1}));
}

TEST_F(Vertices, ArraysOfEqualAndUnequalLayoutAlternate) {
    SKIP_UNLESS(version() >= 30);
    std::array<GLuint, 3> arrays = {};
    const std::array<Rgba, 3> stored = {red, blue, white};
    const std::array<Rgba, 3> expected = {red, blue, red}; // the last has one channel
    glGenVertexArrays(3, arrays.data());
    for (size_t i = 0; i < arrays.size(); ++i) {
        glBindVertexArray(arrays[i]);
        make_buffer(GL_ARRAY_BUFFER, quad_corners);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
        const GLuint colors = make_buffer(GL_ARRAY_BUFFER, std::vector<Rgba>(4, stored[i]));
        glVertexAttribPointer(1, i == 2 ? 1 : 4, GL_UNSIGNED_BYTE, GL_TRUE, 4, nullptr);
        glEnableVertexAttribArray(0);
        glEnableVertexAttribArray(1);
        glBindVertexArray(0);
        glDeleteBuffers(1, &colors); // the array keeps it
    }
    for (const size_t i : {0, 1, 2, 1, 0, 2, 2, 1}) {
        glBindVertexArray(arrays[i]);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        EXPECT_EQ(pixel(), expected[i]) << i;
    }
    glDeleteVertexArrays(3, arrays.data());
    EXPECT_EQ(get_integer(GL_VERTEX_ARRAY_BINDING), 0);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBindVertexArray(arrays[0]));
}

TEST_F(Vertices, ADivisorStepsByInstance) {
    SKIP_UNLESS(version() >= 30);
    const std::array<Rgba, 3> colors = {red, green, blue};
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, quad_corners.data());
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, colors.data());
    glVertexAttribDivisor(1, 2);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    for (int instances = 1; instances <= 6; ++instances) {
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, instances);
        EXPECT_EQ(pixel(), colors[(instances - 1) / 2]);
    }
}

TEST_F(Vertices, AttributesShareABinding) {
    SKIP_UNLESS(version() >= 31);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glVertexAttribBinding(0, 5));
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    const std::vector<float> vertices = {9, -1, -1, 1, 3, -1, 1, -1, 3, 1};
    glBindVertexBuffer(5, make_buffer(GL_ARRAY_BUFFER, vertices), 4, 12);
    glVertexAttribFormat(0, 2, GL_FLOAT, GL_FALSE, 0);
    glVertexAttribFormat(1, 1, GL_FLOAT, GL_FALSE, 8);
    for (const GLuint attribute : {0, 1}) {
        glVertexAttribBinding(attribute, 5);
        glEnableVertexAttribArray(attribute);
    }
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_EQ(count_pixels(red), size * size);
}

TEST_F(Vertices, TheOffsetIntoADeletedBufferIsNoPointer) {
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, std::vector<Rgba>(8, white));
    glVertexAttribPointer(1, 3, GL_UNSIGNED_BYTE, GL_TRUE, 4, at_offset(16));
    glEnableVertexAttribArray(1);
    glDeleteBuffers(1, &buffer);
    draw_quad();
    EXPECT_EQ(pixel().r, 0);
}

TEST_F(Vertices, BadFormatsAreRefused) {
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glVertexAttribPointer(0, 5, GL_FLOAT, GL_FALSE, 0, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, -1, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glVertexAttribPointer(0, 4, GL_FLOAT + 0x10000, GL_FALSE, 0, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glEnableVertexAttribArray(get_integer(GL_MAX_VERTEX_ATTRIBS)));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glVertexAttrib1f(UINT32_MAX, 0));
}

} // namespace
} // namespace tepui::test
