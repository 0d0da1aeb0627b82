// Draws from buffers whose indices or vertices are converted, and kept for later draws.
#include "desktop/fixture.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <span>

namespace tepui::test {
namespace {

using Arrays = PixelUnitsTest;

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

TEST_F(Arrays, QuadsInOrderAreDrawnUpToTheirCount) {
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

TEST_F(Arrays, QuadsFollowEachKindOfWriteToTheirIndices) {
    using Quad = std::array<GLuint, 4>;
    constexpr GLenum elements = GL_ELEMENT_ARRAY_BUFFER;
    constexpr GLsizeiptr bytes = sizeof(Quad);
    const auto quad = [](GLuint square) {
        return Quad{4 * square, 4 * square + 1, 4 * square + 2, 4 * square + 3};
    };
    const auto expect_square = [](int square, size_t way) {
        for (int time = 0; time < 6; ++time) {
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
TEST_F(Arrays, ConvertedArraysFollowTheirOffsetAndContents) {
    constexpr size_t stride = 3 * sizeof(double), phase = sizeof(double);
    std::array<double, 25> places = {};
    for (size_t i = 0; i < 8; ++i)
        places[3 * i + 1] = static_cast<double>(i) + 0.5, places[3 * i + 2] = 0.5;
    bind_filled_buffer(GL_ARRAY_BUFFER, std::as_bytes(std::span(places)));
    glEnableClientState(GL_VERTEX_ARRAY);
    for (int row = 0; row < 2; ++row) {
        for (int draw = 0; draw < 42; ++draw) {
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

TEST_F(Arrays, AMultiDrawHasEachOfItsParts) {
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

} // namespace
} // namespace tepui::test
