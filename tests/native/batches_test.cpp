// State that has to outlive the end of a batch, or the work of another kind in the middle of one.
#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Batches = GlTest;

TEST_F(Batches, ThatFillUpKeepTheirStateAndTheirQueries) {
    use_color_program();
    make_buffer(GL_ARRAY_BUFFER, quad_corners);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
    // An upload this large ends a batch, and so do this many words of commands.
    make_buffer(GL_COPY_WRITE_BUFFER, std::vector<std::byte>(1 << 20));
    for (int i = 0; i < 40; ++i) {
        glDrawArrays(GL_TRIANGLES, 0, 1);
        glCopyBufferSubData(GL_ARRAY_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, 4);
        glBufferData(GL_COPY_WRITE_BUFFER, 1 << 20, nullptr, GL_STATIC_DRAW);
    }
    for (int i = 0; i < 20'000; ++i)
        glDrawArrays(GL_TRIANGLES, i % 2, 1);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glFlush();
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    GLuint passed = 0;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed);
    EXPECT_EQ(passed, 1U);
    EXPECT_EQ(count_pixels(green), size * size);
}

TEST_F(Batches, TransformFeedbackGoesOnAfterAFlushAndAClear) {
    const GLuint program = assemble_program(
        {{GL_VERTEX_SHADER, "#version 300 es\nflat out int id; void main() { id = gl_VertexID; }"},
         {GL_FRAGMENT_SHADER, "#version 300 es\nvoid main() {}"}});
    const char* captured = "id";
    glTransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
    link_and_use(program);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0,
                     make_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, std::vector<int>(6, -1)));
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 10, 2);
    glFlush();
    glDrawArrays(GL_POINTS, 20, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 30, 2);
    glEndTransformFeedback();
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    EXPECT_EQ(read_buffer<int>(GL_TRANSFORM_FEEDBACK_BUFFER, 6), (std::vector{10, 11, 20, 30, 31, -1}));
    GLuint written = 0;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &written);
    EXPECT_EQ(written, 5U);
}

// A private array this long lives in scratch memory.
std::string reversing_code(int length) {
    return "const int n = " + std::to_string(length) + R"(; uniform int first;
        int reversed(int at) {
            int values[n];
            for (int i = first; i < n; ++i) values[i] = n - i;
            return values[at];
        })";
}

TEST_F(Batches, ScratchGrowsUnderAProgramThatIsInUse) {
    const GLuint drawing = use_fragment_shader(
        "#version 310 es\nprecision highp float; precision highp int; out vec4 color;" + reversing_code(300) +
        "void main() { int x = int(gl_FragCoord.x); color = vec4(0, reversed(x) == n - x, 0, 1); }");
    draw_quad();
    use_compute_program(
        "#version 310 es\nlayout(local_size_x = 2) in; layout(std430) buffer B { int out_[]; };" +
        reversing_code(900) + "void main() { int x = int(gl_LocalInvocationID.x); out_[x] = reversed(x); }");
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, make_buffer(GL_SHADER_STORAGE_BUFFER, std::vector<int>(2)));
    glDispatchCompute(1, 1, 1);
    glUseProgram(drawing);
    draw_quad();
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    EXPECT_EQ(count_pixels(green), size * size);
    EXPECT_EQ(read_buffer<int>(GL_SHADER_STORAGE_BUFFER, 2), (std::vector{900, 899}));
}

TEST_F(Batches, BorderColorsAreReleasedWithTheirSamplers) {
    use_fragment_shader(
        "uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(-1)); }");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &red);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glViewport(0, 0, 1, 1);
    // More colours than the table has room for, the last of them green.
    for (int left = 4200; left >= 0; --left) {
        const float border[] = {static_cast<float>(left) / 4200, 1, 0, 1};
        glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, border);
        draw_quad();
        if (left % 1000 == 0)
            glFinish();
    }
    EXPECT_EQ(pixel(), green);
}

} // namespace
} // namespace tepui::test
