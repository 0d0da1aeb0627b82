// Draw calls: indices of every kind, loops, restarts, base vertices, indirect draws and bad ranges.
#include <array>
#include <optional>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

constexpr uint32_t restart = UINT32_MAX;

struct IndexCase {
    GLenum type;
    size_t size;
    std::optional<size_t> buffer_offset; // none for client memory
};

const std::vector<IndexCase> index_cases = {
    {GL_UNSIGNED_BYTE, 1, {}}, {GL_UNSIGNED_BYTE, 1, 1},  {GL_UNSIGNED_SHORT, 2, {}},
    {GL_UNSIGNED_SHORT, 2, 1}, {GL_UNSIGNED_SHORT, 2, 2}, {GL_UNSIGNED_INT, 4, {}},
    {GL_UNSIGNED_INT, 4, 2},   {GL_UNSIGNED_INT, 4, 4},
};

// Vertex n is at the centre of pixel n, counting along the rows.
class Draws : public GlTest {
protected:
    void SetUp() override {
        GlTest::SetUp();
        use_color_program();
        const auto centre = [](int i) { return (static_cast<float>(i) + 0.5F) / size * 2 - 1; };
        for (int i = 0; i < size * size; ++i)
            grid.insert(grid.end(), {centre(i % size), centre(i / size)});
        use_grid(true);
    }

    void use_grid(bool in_buffer) {
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        if (in_buffer)
            make_buffer(GL_ARRAY_BUFFER, grid);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, in_buffer ? nullptr : grid.data());
        glEnableVertexAttribArray(0);
    }

    // Clears, draws, and returns the numbers of the pixels that were lit.
    static std::vector<uint32_t> lit_by(GLenum mode, const std::vector<uint32_t>& indices,
                                        const IndexCase& kind, GLint base_vertex = 0) {
        std::vector<char> bytes(kind.buffer_offset.value_or(0));
        for (const uint32_t& index : indices)
            std::copy_n(reinterpret_cast<const char*>(&index), kind.size, std::back_inserter(bytes));
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
        if (kind.buffer_offset)
            make_buffer(GL_ELEMENT_ARRAY_BUFFER, bytes);
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawElementsBaseVertex(mode, static_cast<GLsizei>(indices.size()), kind.type,
                                 kind.buffer_offset ? at_offset(*kind.buffer_offset) : bytes.data(),
                                 base_vertex);
        return lit();
    }

    static std::vector<uint32_t> lit() {
        std::array<Rgba, size_t{size} * size> pixels;
        glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        std::vector<uint32_t> numbers;
        for (uint32_t i = 0; i < pixels.size(); ++i) {
            if (pixels[i] == green)
                numbers.push_back(i);
        }
        return numbers;
    }

    // Also makes a vertex array object, as indirect draws need.
    void bind_command(const std::vector<uint32_t>& command) {
        GLuint array = 0;
        glGenVertexArrays(1, &array);
        glBindVertexArray(array);
        use_grid(true);
        make_buffer(GL_DRAW_INDIRECT_BUFFER, command);
    }

    std::vector<float> grid;
};

using Numbers = std::vector<uint32_t>;

TEST_F(Draws, EveryKindOfIndexPicksTheSameVertices) {
    SKIP_UNLESS(version() >= 30);
    for (const bool in_buffer : {false, true}) {
        use_grid(in_buffer);
        for (const IndexCase& kind : index_cases) {
            EXPECT_EQ(lit_by(GL_POINTS, {255, 40, 41}, kind), (Numbers{40, 41, 255}));
            EXPECT_EQ(lit_by(GL_POINTS, {20, 30}, kind, -15), (Numbers{5, 15}));
            EXPECT_EQ(lit_by(GL_POINTS, {20, 30}, kind, 100), (Numbers{120, 130}));
        }
    }
}

TEST_F(Draws, ARestartEndsStripsLoopsAndLists) {
    SKIP_UNLESS(version() >= 30);
    const IndexCase& plain = index_cases.back();
    const Numbers strips = lit_by(GL_LINES, {0, 5, 32, 37}, plain);
    const Numbers loops = lit_by(GL_LINES, {0, 5, 5, 85, 85, 0, 10, 14, 14, 10}, plain);
    ASSERT_GE(strips.size(), 8U);
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    for (const bool in_buffer : {false, true}) {
        use_grid(in_buffer);
        for (const IndexCase& kind : index_cases) {
            EXPECT_EQ(lit_by(GL_LINE_STRIP, {restart, 0, 5, restart, restart, 32, 37}, kind), strips);
            EXPECT_EQ(lit_by(GL_LINES, {0, 5, 200, restart, 32, 37, restart}, kind), strips);
            EXPECT_EQ(lit_by(GL_LINE_LOOP, {0, 5, 85, restart, 200, restart, 10, 14}, kind), loops);
            EXPECT_EQ(lit_by(GL_LINE_LOOP, {restart}, kind), Numbers{});
        }
    }
}

TEST_F(Draws, ALoopWithoutIndicesIsClosed) {
    SKIP_UNLESS(version() >= 30);
    const Numbers expected = lit_by(GL_LINE_STRIP, {15, 16, 17, 18, 15}, index_cases.back());
    for (const bool in_buffer : {false, true}) {
        use_grid(in_buffer);
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawArrays(GL_LINE_LOOP, 15, 4);
        EXPECT_EQ(lit(), expected);
    }
}

TEST_F(Draws, AClientArrayKeepsItsVertexNumbers) {
    SKIP_UNLESS(version() >= 30);
    use_program("#version 300 es\nin vec4 position; flat out int id;"
                "void main() { gl_Position = position; gl_PointSize = 1.0; id = gl_VertexID; }",
                "#version 300 es\nflat in highp int id; out mediump vec4 color;"
                "void main() { color = vec4(0, id == 101, 0, 1); }");
    use_grid(false);
    glDrawArrays(GL_POINTS, 100, 3);
    EXPECT_EQ(lit(), Numbers{101});
}

TEST_F(Draws, MultiDrawIsAllOrNothing) {
    const auto multi_draw = proc<PFNGLMULTIDRAWARRAYSEXTPROC>("glMultiDrawArraysEXT");
    const std::array<GLint, 3> firsts = {3, 9, 20};
    const std::array<GLsizei, 3> counts = {1, 2, -1};
    EXPECT_GL_ERROR(GL_INVALID_VALUE, multi_draw(GL_POINTS, firsts.data(), counts.data(), 3));
    EXPECT_EQ(lit(), Numbers{});
    multi_draw(GL_POINTS, firsts.data(), counts.data(), 2);
    EXPECT_EQ(lit(), (Numbers{3, 9, 10}));
}

// So much new memory ends a batch after the first run.
TEST_F(Draws, MultiDrawOutlastsItsBatch) {
    grid.resize(20 << 20);
    use_grid(true);
    const std::array<GLint, 3> firsts = {3, 9, 20};
    const std::array<GLsizei, 3> counts = {1, 2, 1};
    proc<PFNGLMULTIDRAWARRAYSEXTPROC>("glMultiDrawArraysEXT")(GL_POINTS, firsts.data(), counts.data(), 3);
    EXPECT_EQ(lit(), (Numbers{3, 9, 10, 20}));
}

TEST_F(Draws, FarApartVerticesAreCopiedAlone) {
    use_grid(false);
    const uint32_t last_row = size * (size - 1);
    for (const IndexCase& kind : index_cases) {
        EXPECT_EQ(lit_by(GL_POINTS, {last_row, 1, 2}, kind, 3), (Numbers{4, 5, last_row + 3}));
        const Numbers outline = lit_by(GL_LINE_LOOP, {0, size - 1, last_row}, kind);
        EXPECT_EQ(std::ranges::count(outline, 3 * size), 1);
    }
}

TEST_F(Draws, IndicesPastTheBufferAreNotRead) {
    make_buffer(GL_ELEMENT_ARRAY_BUFFER, std::vector<uint16_t>{7, 8});
    for (const uintptr_t offset : {uintptr_t{4}, UINTPTR_MAX - 1, UINTPTR_MAX})
        glDrawElements(GL_POINTS, INT32_MAX, GL_UNSIGNED_SHORT, at_offset(offset));
    EXPECT_EQ(lit(), Numbers{});
    glDrawElements(GL_POINTS, INT32_MAX, GL_UNSIGNED_SHORT, at_offset(2));
    EXPECT_EQ(lit(), Numbers{8});
}

TEST_F(Draws, VerticesPastTheBufferAreHarmless) {
    const std::array<uint32_t, 2> indices = {1, 0x7ffffff0};
    for (const GLenum type : {GL_FLOAT, GL_FIXED}) {
        glVertexAttribPointer(0, 2, type, GL_FALSE, 0, nullptr);
        glDrawElements(GL_POINTS, 2, GL_UNSIGNED_INT, indices.data());
        glDrawArrays(GL_POINTS, INT32_MAX - 2, 2);
    }
    use_grid(true);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 1, 1);
    EXPECT_EQ(lit(), Numbers{1});
}

TEST_F(Draws, PointCoordinatesStartAtTheTopLeft) {
    use_program("void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 16.0; }",
                "void main() { gl_FragColor = vec4(step(0.5, gl_PointCoord), 0, 1); }");
    const auto check = [] {
        glDrawArrays(GL_POINTS, 0, 1);
        EXPECT_EQ(pixel(0, size - 1), black);
        EXPECT_EQ(pixel(size - 1, size - 1), red);
        EXPECT_EQ(pixel(0, 0), green);
    };
    check();
    GLuint texture = 0, framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    check();
}

TEST_F(Draws, BadArgumentsDrawNothing) {
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glDrawArrays(GL_TRIANGLE_FAN + 1, 0, 3));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDrawArrays(GL_POINTS, -1, 3));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDrawArrays(GL_POINTS, 0, -1));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glDrawElements(GL_POINTS, 1, GL_SHORT, grid.data()));
    glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, nullptr);
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    for (int again = 0; again < 2; ++again)
        EXPECT_GL_ERROR(GL_INVALID_FRAMEBUFFER_OPERATION, glDrawArrays(GL_POINTS, 0, 3));
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    EXPECT_EQ(lit(), Numbers{});
}

TEST_F(Draws, AnIndirectDrawReadsItsCommand) {
    SKIP_UNLESS(version() >= 31);
    bind_command({99, 2, 1, 30, 0});
    glDrawArraysIndirect(GL_POINTS, at_offset(4));
    EXPECT_EQ(lit(), (Numbers{30, 31}));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArraysIndirect(GL_POINTS, at_offset(8)));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDrawArraysIndirect(GL_POINTS, at_offset(2)));
    glBindVertexArray(0);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArraysIndirect(GL_POINTS, nullptr));
}

TEST_F(Draws, AnIndirectLoopIsClosed) {
    SKIP_UNLESS(version() >= 31);
    const Numbers expected = lit_by(GL_LINE_STRIP, {1, 6, 86, 1}, index_cases.back());
    bind_command({3, 1, 1, 1, 0});
    make_buffer(GL_ELEMENT_ARRAY_BUFFER, std::vector<uint8_t>{200, 0, 5, 85});
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawElementsIndirect(GL_LINE_LOOP, GL_UNSIGNED_BYTE, nullptr);
    EXPECT_EQ(lit(), expected);
}

// Two passes over one surface, by programs that share only the sum for the position.
TEST_F(GlTest, AnInvariantPositionIsTheSameInEachProgram) {
    const std::string start =
        "invariant gl_Position; attribute vec4 position; varying float extra; void main() {"
        "float wave = position.x * 0.3123 + position.y * 0.171; gl_Position = vec4(position.xy, wave * 0.77 "
        "+ 0.0131 * position.y, 1);";
    glEnable(GL_DEPTH_TEST);
    use_program(start + "}", "void main() { gl_FragColor = vec4(1); }");
    draw_quad();
    glDepthFunc(GL_EQUAL);
    use_program(start + "extra = wave * 0.77 - position.x * 0.3123; }",
                "varying mediump float extra; void main() { gl_FragColor = vec4(0, 9. + extra, 0, 1); }");
    draw_quad();
    EXPECT_EQ(count_pixels(green), size * size);
}

// Programs written for desktops overflow 16 bits without knowing it.
TEST_F(GlTest, MediumpHasTheRangeOfAFloat) {
    use_fragment_shader("precision mediump float; varying vec2 uv; void main() { float far = (uv.x + 1.) * "
                        "400.; gl_FragColor = vec4(0, sqrt(far * far) / far * 0.5 < 0.6, 0, 1); }");
    draw_quad();
    EXPECT_EQ(count_pixels(green), size * size);
}

} // namespace
} // namespace tepui::test
