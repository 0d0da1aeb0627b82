// Buffer objects: names, contents, mapping and sharing.
#include <array>
#include <set>
#include <thread>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Buffers = GlTest;
using Words = std::vector<uint32_t>;

void point_at_bound_corners() {
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
}

TEST_F(Buffers, AnyNameCanBeBound) {
    for (const GLuint name : {1U, 256U, 65535U, 65536U, 0x12345678U, UINT32_MAX}) {
        EXPECT_FALSE(glIsBuffer(name));
        glBindBuffer(GL_ARRAY_BUFFER, name);
        EXPECT_TRUE(glIsBuffer(name));
        glDeleteBuffers(1, &name);
        EXPECT_FALSE(glIsBuffer(name));
        EXPECT_EQ(get_integer(GL_ARRAY_BUFFER_BINDING), 0);
    }
}

TEST_F(Buffers, ThreadsOfAShareGroupGetDistinctNames) {
    constexpr size_t count = 40000; // together, past the table's small names
    std::vector<GLuint> names(2 * count);
    EGLContext other = create_context(context);
    std::thread thread([&] {
        eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, other);
        glGenBuffers(count, names.data());
        eglReleaseThread();
    });
    glGenBuffers(count, names.data() + count);
    thread.join();
    const std::set<GLuint> distinct(names.begin(), names.end());
    EXPECT_EQ(distinct.size(), names.size());
    EXPECT_FALSE(distinct.contains(0));
}

TEST_F(Buffers, UpdatesAndCopiesTakeEffectInOrder) {
    SKIP_UNLESS(version() >= 30);
    make_buffer(GL_COPY_READ_BUFFER, Words{1, 2, 3, 4});
    make_buffer(GL_COPY_WRITE_BUFFER, Words{0, 0, 0, 0});
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 4, 12);
    const uint32_t nine = 9;
    glBufferSubData(GL_COPY_READ_BUFFER, 0, 4, &nine);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 8, 4, &nine);
    EXPECT_EQ(read_buffer<uint32_t>(GL_COPY_WRITE_BUFFER, 4), (Words{0, 1, 9, 3}));
}

TEST_F(Buffers, RangesThatOverflowAreRefused) {
    SKIP_UNLESS(version() >= 30);
    const Words words = {1, 2, 3, 4};
    make_buffer(GL_ARRAY_BUFFER, words);
    const std::array<std::array<GLintptr, 2>, 5> ranges = {
        {{-4, 8}, {4, -4}, {12, 8}, {INTPTR_MAX, 2}, {2, INTPTR_MAX}}};
    for (const auto [offset, bytes] : ranges) {
        EXPECT_GL_ERROR(GL_INVALID_VALUE, glBufferSubData(GL_ARRAY_BUFFER, offset, bytes, words.data()));
        EXPECT_GL_ERROR(GL_INVALID_VALUE, glMapBufferRange(GL_ARRAY_BUFFER, offset, bytes, GL_MAP_READ_BIT));
        EXPECT_GL_ERROR(GL_INVALID_VALUE,
                        glCopyBufferSubData(GL_ARRAY_BUFFER, GL_ARRAY_BUFFER, 0, offset, bytes));
    }
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glCopyBufferSubData(GL_ARRAY_BUFFER, GL_ARRAY_BUFFER, 0, 4, 8));
    EXPECT_EQ(read_buffer<uint32_t>(GL_ARRAY_BUFFER, 4), words);
}

TEST_F(Buffers, AHugeAllocationLeavesAWorkingContext) {
    use_color_program();
    make_buffer(GL_ARRAY_BUFFER, quad_corners);
    point_at_bound_corners();
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glBufferData(GL_ARRAY_BUFFER, INTPTR_MAX, nullptr, GL_STATIC_DRAW));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Buffers, OrphaningKeepsEarlierDraws) {
    use_color_program();
    const std::vector<float> left = {-1, -1, 0, -1, -1, 1, 0, 1};
    const std::vector<float> right = {0, -1, 1, -1, 0, 1, 1, 1};
    make_buffer(GL_ARRAY_BUFFER, left, GL_STREAM_DRAW);
    point_at_bound_corners();
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glBufferData(GL_ARRAY_BUFFER, 32, nullptr, GL_STREAM_DRAW);
    glBufferSubData(GL_ARRAY_BUFFER, 0, 32, right.data());
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(count_pixels(green), size * size);
}

TEST_F(Buffers, AMappedBufferCannotBeDrawnFrom) {
    use_color_program();
    make_buffer(GL_ARRAY_BUFFER, std::vector<float>(8));
    point_at_bound_corners();
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    void* mapped = proc<PFNGLMAPBUFFEROESPROC>("glMapBufferOES")(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
    ASSERT_NE(mapped, nullptr);
    std::memcpy(mapped, quad_corners.data(), 32);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_TRIANGLE_STRIP, 0, 4));
    EXPECT_TRUE(glUnmapBuffer(GL_ARRAY_BUFFER));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Buffers, APersistentMappingIsCoherent) {
    SKIP_UNLESS(has_extension("GL_EXT_buffer_storage"));
    constexpr GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
    use_color_program();
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    proc<PFNGLBUFFERSTORAGEEXTPROC>("glBufferStorageEXT")(GL_ARRAY_BUFFER, 32, nullptr, flags);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBufferData(GL_ARRAY_BUFFER, 32, nullptr, GL_STATIC_DRAW));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBufferSubData(GL_ARRAY_BUFFER, 0, 32, quad_corners.data()));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glMapBufferRange(GL_ARRAY_BUFFER, 0, 32, GL_MAP_READ_BIT));
    void* mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, 32, flags);
    ASSERT_NE(mapped, nullptr);
    point_at_bound_corners();
    std::memcpy(mapped, quad_corners.data(), 32);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Buffers, AnotherContextMayReplaceAndDeleteABoundBuffer) {
    use_color_program();
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, std::vector<float>(6));
    point_at_bound_corners();
    glDrawArrays(GL_TRIANGLES, 0, 3);

    make_current(create_context(context));
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, 32, quad_corners.data(), GL_STATIC_DRAW);
    glDeleteBuffers(1, &buffer);
    glFinish();

    make_current(context);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(count_pixels(green), size * size);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    GLint bytes = -1;
    glGetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &bytes);
    EXPECT_EQ(bytes, 0) << "the name must now mean a new buffer";
}

TEST_F(Buffers, AUniformBlockFollowsItsRange) {
    SKIP_UNLESS(version() >= 30);
    use_fragment_shader("#version 300 es\nlayout(std140) uniform Block { mediump vec4 color; };"
                        "out mediump vec4 result; void main() { result = color; }");
    const GLint alignment = get_integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT) * 16;
    std::vector<float> colors = {1, 0, 0, 1};
    colors.resize(alignment / 4);
    colors.insert(colors.end(), {0, 0, 1, 1});
    const GLuint buffer = make_buffer(GL_UNIFORM_BUFFER, colors);
    for (const auto& [offset, color] : {std::pair{0, red}, std::pair{alignment, blue}}) {
        glBindBufferRange(GL_UNIFORM_BUFFER, 0, buffer, offset, 16);
        draw_quad();
        EXPECT_EQ(pixel(), color);
    }
    glBufferData(GL_UNIFORM_BUFFER, 16, colors.data(), GL_STATIC_DRAW);
    draw_quad();
    EXPECT_EQ(pixel(), transparent) << "a range that the buffer has lost reads as zero";
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glBindBufferBase(GL_UNIFORM_BUFFER, UINT32_MAX, buffer));
}

} // namespace
} // namespace tepui::test
