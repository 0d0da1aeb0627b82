// Separable programs, program pipelines and the interface queries.
#include <array>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Pipelines = GlTest;

GLuint separable_program(GLenum type, const std::string& text) {
    const std::array<const char*, 2> source = {"#version 310 es\nprecision highp float;", text.c_str()};
    return glCreateShaderProgramv(type, 2, source.data());
}

GLuint tint_vertex_program() {
    return separable_program(GL_VERTEX_SHADER,
                             "layout(location = 0) in vec4 position; layout(location = 0) uniform vec4 tint;"
                             "out vec4 v; void main() { gl_Position = position; v = tint; }");
}

GLuint bind_new_pipeline(GLuint vertex, GLuint fragment) {
    GLuint pipeline = 0;
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, vertex);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragment);
    return pipeline;
}

TEST_F(Pipelines, JoinTheValuesOfTheirPrograms) {
    SKIP_UNLESS(version() >= 31);
    const GLuint vertex = tint_vertex_program();
    const GLuint fragment =
        separable_program(GL_FRAGMENT_SHADER, "layout(location = 0) uniform vec4 tint; in vec4 v; out vec4 c;"
                                              "void main() { c = v + tint * gl_DepthRange.far; }");
    const GLuint pipeline = bind_new_pipeline(vertex, fragment);
    glProgramUniform4f(vertex, 0, 1, 0, 0, 1);
    draw_quad();
    EXPECT_EQ(pixel(), red);
    glActiveShaderProgram(pipeline, fragment);
    glUniform4f(0, -1, 1, 0, 0);
    glDeleteProgram(fragment);
    draw_quad();
    EXPECT_EQ(pixel(), green);
    glDeleteProgramPipelines(1, &pipeline);
    EXPECT_FALSE(glIsProgram(fragment));
}

TEST_F(Pipelines, WhoseStagesDisagreeDoNotDraw) {
    SKIP_UNLESS(version() >= 31);
    const GLuint pipeline = bind_new_pipeline(
        tint_vertex_program(),
        separable_program(GL_FRAGMENT_SHADER, "in vec3 v; out vec3 c; void main() { c = v; }"));
    glValidateProgramPipeline(pipeline);
    char log[200] = {};
    glGetProgramPipelineInfoLog(pipeline, sizeof log, nullptr, log);
    EXPECT_NE(std::strstr(log, "vec4 and vec3"), nullptr) << log;
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_quad());
    use_color_program(); // a program in use comes before the pipeline
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

TEST_F(Pipelines, InterfaceQueriesDescribeAProgram) {
    SKIP_UNLESS(version() >= 31);
    const GLuint program =
        separable_program(GL_COMPUTE_SHADER, "layout(local_size_x = 1) in;"
                                             "layout(std430, binding = 2) buffer B { int n; mat3 m[]; } b;"
                                             "void main() { b.n = 1; }");
    const GLuint index = glGetProgramResourceIndex(program, GL_BUFFER_VARIABLE, "B.m");
    const std::array<GLenum, 5> properties = {GL_TYPE, GL_ARRAY_SIZE, GL_OFFSET, GL_ARRAY_STRIDE,
                                              GL_REFERENCED_BY_COMPUTE_SHADER};
    std::array<GLint, 5> values = {};
    glGetProgramResourceiv(program, GL_BUFFER_VARIABLE, index, 5, properties.data(), 5, nullptr,
                           values.data());
    EXPECT_EQ(values, (std::array<GLint, 5>{GL_FLOAT_MAT3, 0, 16, 48, 1}));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    glGetProgramResourceiv(program, GL_SHADER_STORAGE_BLOCK, 0, 1, properties.data(), 1,
                                           nullptr, values.data()));
}

} // namespace
} // namespace tepui::test
