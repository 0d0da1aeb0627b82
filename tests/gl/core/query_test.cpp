// Queries, syncs and transform feedback.
#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Queries = GlTest;

GLuint begin_query(GLenum target) {
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(target, query);
    return query;
}

GLuint query_result(GLuint query) {
    GLuint result = 12345;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
    return result;
}

TEST_F(Queries, OcclusionCountsDrawsButNotClears) {
    use_color_program();
    const GLuint query = begin_query(GL_ANY_SAMPLES_PASSED);
    draw_quad();
    glFlush();
    draw_quad(2);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    EXPECT_EQ(query_result(query), 1U);

    glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
    glColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT);
    draw_quad(2);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    EXPECT_EQ(query_result(query), 0U);
}

TEST_F(Queries, MisuseIsRefused) {
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBeginQuery(GL_ANY_SAMPLES_PASSED, 0));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glEndQuery(GL_ANY_SAMPLES_PASSED));
    const GLuint query = begin_query(GL_ANY_SAMPLES_PASSED);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, begin_query(GL_ANY_SAMPLES_PASSED_CONSERVATIVE));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, query_result(query));
    glDeleteQueries(1, &query); // it stays active until the context goes
    EXPECT_FALSE(glIsQuery(query));
}

TEST_F(Queries, ElapsedTimeLiesBetweenTimestamps) {
    SKIP_UNLESS(has_extension("GL_EXT_disjoint_timer_query"));
    const auto stamp = [] {
        GLuint query = 0;
        glGenQueries(1, &query);
        proc<PFNGLQUERYCOUNTEREXTPROC>("glQueryCounterEXT")(query, GL_TIMESTAMP_EXT);
        return query;
    };
    const auto nanoseconds = [](GLuint query) {
        GLuint64 result = 0;
        proc<PFNGLGETQUERYOBJECTUI64VEXTPROC>("glGetQueryObjectui64vEXT")(query, GL_QUERY_RESULT, &result);
        return result;
    };
    use_color_program();
    const GLuint before = stamp();
    glFinish();
    const GLuint elapsed = begin_query(GL_TIME_ELAPSED_EXT);
    draw_quad();
    glEndQuery(GL_TIME_ELAPSED_EXT);
    glFinish();
    const GLuint after = stamp();
    EXPECT_GT(nanoseconds(after), nanoseconds(before));
    EXPECT_LE(nanoseconds(elapsed), nanoseconds(after) - nanoseconds(before));
}

TEST_F(Queries, ASyncSignalsAndIsShared) {
    SKIP_UNLESS(version() >= 30);
    use_color_program();
    draw_quad();
    GLsync sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    make_current(create_context(context));
    glWaitSync(sync, 0, GL_TIMEOUT_IGNORED);
    EXPECT_NE(glClientWaitSync(sync, 0, GL_TIMEOUT_IGNORED), GLenum{GL_TIMEOUT_EXPIRED});
    GLint status = 0;
    glGetSynciv(sync, GL_SYNC_STATUS, 1, nullptr, &status);
    EXPECT_EQ(status, GL_SIGNALED);
    glDeleteSync(sync);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, EXPECT_EQ(glClientWaitSync(sync, 0, 0), GLenum{GL_WAIT_FAILED}));
    EXPECT_FALSE(glIsSync(reinterpret_cast<GLsync>(&status)));
}

// Captures each vertex's number into a buffer with room for four.
class Feedback : public GlTest {
protected:
    void SetUp() override {
        GlTest::SetUp();
        SKIP_UNLESS(version() >= 30);
        program = assemble_program(
            {{GL_VERTEX_SHADER, "#version 300 es\nflat out int id; void main() { id = gl_VertexID; }"},
             {GL_FRAGMENT_SHADER, "#version 300 es\nvoid main() {}"}});
        const char* name = "id";
        glTransformFeedbackVaryings(program, 1, &name, GL_INTERLEAVED_ATTRIBS);
        link_and_use(program);
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0,
                         make_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, std::vector<int>(4, -1), GL_STREAM_READ));
        glEnable(GL_RASTERIZER_DISCARD);
    }

    static std::vector<int> captured() { return read_buffer<int>(GL_TRANSFORM_FEEDBACK_BUFFER, 4); }

    GLuint program = 0;
};

TEST_F(Feedback, ResumesWhereItPaused) {
    const GLuint query = begin_query(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 10, 2);
    glPauseTransformFeedback();
    glDrawArrays(GL_LINES, 20, 2);
    glFlush();
    glResumeTransformFeedback();
    glDrawArrays(GL_POINTS, 30, 1);
    glEndTransformFeedback();
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    EXPECT_EQ(captured(), (std::vector{10, 11, 30, -1}));
    EXPECT_EQ(query_result(query), 3U);
}

TEST_F(Feedback, RefusesWhatItCannotCapture) {
    const uint16_t indices[] = {0, 1};
    glBeginTransformFeedback(GL_LINES);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_LINE_STRIP, 0, 2));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawElements(GL_LINES, 2, GL_UNSIGNED_SHORT, indices));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArraysInstanced(GL_LINES, 0, 1 << 16, 1 << 16));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glLinkProgram(program));
    glDrawArrays(GL_LINES, 1, 5);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_LINES, 0, 2));
    glEndTransformFeedback();
    EXPECT_EQ(captured(), (std::vector{1, 2, 3, 4}));
}

} // namespace
} // namespace tepui::test
