// Dispatches, with storage buffers, atomic counters and barriers.
#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Counts = std::vector<uint32_t>;

// Each work group adds one to the counter, and its number plus one to its word of the storage buffer.
class Compute : public GlTest {
protected:
    void SetUp() override {
        GlTest::SetUp();
        SKIP_UNLESS(version() >= 31);
        program = use_compute_program("#version 310 es\nlayout(local_size_x = 1) in;"
                                      "layout(std430, binding = 2) buffer Words { uint words[]; };"
                                      "layout(binding = 0) uniform atomic_uint groups;"
                                      "void main() { words[gl_WorkGroupID.x] += gl_WorkGroupID.x + 1u;"
                                      "              atomicCounterIncrement(groups); }");
        glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, make_buffer(GL_ATOMIC_COUNTER_BUFFER, Counts{0}));
        storage = make_buffer(GL_SHADER_STORAGE_BUFFER, Counts(4));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, storage);
    }

    static Counts words() {
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        return read_buffer<uint32_t>(GL_SHADER_STORAGE_BUFFER, 4);
    }

    GLuint program = 0;
    GLuint storage = 0;
};

TEST_F(Compute, ABlockMayBeAsLargeAsTheLimit) {
    GLint64 limit = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limit);
    const GLuint largest =
        use_compute_program("#version 310 es\nlayout(local_size_x = 1) in;"
                            "layout(std430, binding = 2) buffer Words { uint words[" +
                            std::to_string(limit / 4) + "]; }; void main() { words[1] = 7u; }");
    GLint size = 0;
    const GLenum property = GL_BUFFER_DATA_SIZE;
    glGetProgramResourceiv(largest, GL_SHADER_STORAGE_BLOCK, 0, 1, &property, 1, nullptr, &size);
    EXPECT_EQ(size, limit);
}

TEST_F(Compute, DispatchesAndDrawsAlternate) {
    glDispatchCompute(3, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    use_color_program();
    draw_quad();
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDispatchCompute(1, 1, 1));
    glUseProgram(program);
    make_buffer(GL_DISPATCH_INDIRECT_BUFFER, Counts{9, 2, 1, 1});
    glDispatchComputeIndirect(4);
    EXPECT_EQ(words(), (Counts{2, 4, 3, 0}));
    EXPECT_EQ(read_buffer<uint32_t>(GL_ATOMIC_COUNTER_BUFFER, 1), Counts{5});
    EXPECT_EQ(pixel(), green);
}

TEST_F(Compute, IndependentDispatchesNeedNoBarrier) {
    const GLuint colors = use_color_program();
    const GLuint writer = use_compute_program("#version 310 es\nlayout(local_size_x = 1) in;"
                                              "layout(location = 0) uniform uint given;"
                                              "layout(std430, binding = 2) buffer Word { uint word; };"
                                              "void main() { word = given; }");
    Counts buffers;
    for (uint32_t turn = 0; turn < 8; ++turn) {
        buffers.push_back(make_buffer(GL_SHADER_STORAGE_BUFFER, Counts{9}));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, buffers.back());
        if (turn % 2 == 0)
            glUniform1ui(0, turn);
        glDispatchCompute(1, 1, 1);
        if (turn == 2)
            glFlush();
        if (turn == 4) {
            glUseProgram(colors);
            draw_quad();
            glUseProgram(writer);
        }
    }
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (uint32_t turn = 0; turn < 8; ++turn) {
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers[turn]);
        EXPECT_EQ(read_buffer<uint32_t>(GL_SHADER_STORAGE_BUFFER, 1), Counts{turn - turn % 2});
    }
    EXPECT_EQ(pixel(), green);
}

TEST_F(Compute, ABarrierOrdersDispatches) {
    for (int turn = 0; turn < 3; ++turn) {
        glDispatchCompute(4, 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_ATOMIC_COUNTER_BARRIER_BIT);
    }
    EXPECT_EQ(words(), (Counts{3, 6, 9, 12}));
}

TEST_F(Compute, StoresStayWithinTheBoundRange) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, storage, 0, 8);
    glDispatchCompute(1000, 1, 1);
    const Counts after = words();
    EXPECT_EQ((Counts{after[2], after[3]}), (Counts{0, 0}));
}

TEST_F(Compute, BadDispatchesDoNothing) {
    glDispatchCompute(4, 0, 1);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDispatchCompute(UINT32_MAX, 1, 1));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDispatchComputeIndirect(0));
    make_buffer(GL_DISPATCH_INDIRECT_BUFFER, Counts{1, 1, 1});
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDispatchComputeIndirect(4));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDispatchComputeIndirect(-4));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glMemoryBarrierByRegion(GL_COMMAND_BARRIER_BIT));
    EXPECT_EQ(words(), Counts(4));
}

} // namespace
} // namespace tepui::test
