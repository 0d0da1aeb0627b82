// Uniforms, from glUniform* to the shader, and those that GL's own state feeds.
#include <array>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Uniforms = GlTest;

// A fragment shader that is green where the condition holds, and red elsewhere.
GLuint use_condition(const std::string& version, const std::string& declarations,
                     const std::string& condition) {
    return use_fragment_shader("#version " + version + "\nprecision highp float; out vec4 color;" +
                               declarations + "void main() { color = " + condition +
                               " ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }");
}

bool condition_holds() {
    draw_quad();
    return pixel() == green;
}

TEST_F(Uniforms, OfEveryShapeReachTheShader) {
    SKIP_UNLESS(version() >= 30);
    const GLuint program = use_condition(
        "300 es", "uniform vec3 v; uniform float f; uniform bvec2 b; uniform uint u; uniform mat2x3 m[2];",
        "v == vec3(1, 2, 3) && f == 4.0 && b == bvec2(false, true) && u == 7u && "
        "m[0] == mat2x3(1, 2, 3, 4, 5, 6) && m[1] == mat2x3(1, 3, 5, 2, 4, 6)");
    const auto at = [&](const char* name) { return glGetUniformLocation(program, name); };
    const std::array<float, 12> numbers = {1, 2, 3, 4, 5, 6};
    glUniform1f(at("f"), 4);
    glUniform3fv(at("v"), 1, numbers.data());
    glUniform2f(at("b"), -0.0F, 0.5F);
    glUniformMatrix2x3fv(at("m"), 1, GL_FALSE, numbers.data());
    glUniformMatrix2x3fv(at("m[1]"), 2, GL_TRUE, numbers.data()); // the second is past the end, and ignored
    EXPECT_FALSE(condition_holds());
    glUniform1ui(at("u"), 7);
    EXPECT_TRUE(condition_holds());

    std::array<GLint, 6> values = {};
    glGetUniformiv(program, at("m[1]"), values.data());
    EXPECT_EQ(values, (std::array{1, 3, 5, 2, 4, 6}));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1i(at("u"), 1));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1fv(at("f"), 2, numbers.data()));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glUniform1fv(at("f"), -1, numbers.data()));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1f(-2, 0));
    EXPECT_GL_ERROR(GL_NO_ERROR, glUniform1f(-1, 0));
    EXPECT_TRUE(condition_holds());
}

TEST_F(Uniforms, AreFoundByName) {
    SKIP_UNLESS(version() >= 31);
    const GLuint program =
        use_condition("310 es",
                      "layout(location = 10) uniform float a[2][3]; layout(location = 1) uniform float s;"
                      "layout(location = 2) uniform float idle;",
                      "a[1][2] == s");
    const std::pair<const char*, GLint> locations[] = {
        {"a[0]", 10},   {"a[1]", 13}, {"a[1][0]", 13}, {"a[1][2]", 15},  {"a[1][3]", -1},
        {"a", -1},      {"s", 1},     {"s[0]", -1},    {"a[1][02]", -1}, {"a[1][+1]", -1},
        {"a[1][]", -1}, {"idle", -1}, {"", -1},
    };
    for (const auto& [name, location] : locations)
        EXPECT_EQ(glGetUniformLocation(program, name), location) << name;
    EXPECT_GL_ERROR(GL_NO_ERROR, glUniform1f(2, 0));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1f(3, 0));
}

TEST_F(Uniforms, SamplersOfTwoTypesMayNotShareAUnit) {
    SKIP_UNLESS(version() >= 30);
    const GLuint program = use_condition("300 es", "uniform sampler2D flat_[2]; uniform samplerCube cube;",
                                         "texture(flat_[0], vec2(0)) == texture(cube, vec3(1))");
    const GLint first = glGetUniformLocation(program, "flat_");
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_quad());
    glUniform1i(first, 1); // the second element stays at 0, but is never read
    EXPECT_TRUE(condition_holds());
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glUniform1i(first, get_integer(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS)));
    glUniform1i(first, 0);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_quad());
}

TEST_F(Uniforms, ABlockFollowsItsBinding) {
    SKIP_UNLESS(version() >= 30);
    const GLuint program = use_condition("300 es", "uniform Block { float f; };", "f == 1.0");
    for (const GLuint binding : {0U, 1U})
        glBindBufferBase(GL_UNIFORM_BUFFER, binding,
                         make_buffer(GL_UNIFORM_BUFFER, std::vector<float>(4, static_cast<float>(binding))));
    EXPECT_FALSE(condition_holds());
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Block"), 1);
    EXPECT_TRUE(condition_holds());
}

TEST_F(Uniforms, TheDepthRangeFollowsTheState) {
    SKIP_UNLESS(version() >= 30);
    const GLuint program = use_condition("300 es", "uniform float f;", "gl_DepthRange.diff == f");
    glUniform1f(glGetUniformLocation(program, "f"), 1);
    EXPECT_TRUE(condition_holds());
    glDepthRangef(0.25F, 0.75F);
    EXPECT_FALSE(condition_holds());
    glUniform1f(glGetUniformLocation(program, "f"), 0.5F);
    EXPECT_TRUE(condition_holds());
}

TEST_F(Uniforms, WindowCoordinatesGrowUpwardsInEveryFramebuffer) {
    SKIP_UNLESS(version() >= 30);
    use_condition("300 es", "in vec2 uv;", "abs(gl_FragCoord.y - uv.y * 16.0) < 0.1 && dFdy(uv.y) > 0.0");
    EXPECT_TRUE(condition_holds());
    GLuint renderbuffer = 0;
    GLuint framebuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size, 2 * size);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    EXPECT_TRUE(condition_holds());
}

TEST_F(Uniforms, AreSeenByAnotherContextThatUsesTheProgramAgain) {
    const GLuint program = use_color_program();
    draw_quad();
    make_current(create_context(context));
    glUseProgram(program);
    set_color(blue);
    make_current(context);
    glUseProgram(program);
    draw_quad();
    EXPECT_EQ(pixel(), blue);
}

} // namespace
} // namespace tepui::test
