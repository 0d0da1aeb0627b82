// What the core profile has beyond OpenGL ES.
#include "desktop/fixture.hpp"

#include <array>

namespace tepui::test {
namespace {

class Core : public DesktopTest {
    void SetUp() override {
        DesktopTest::SetUp();
        use_profile(EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT);
        GLuint array = 0;
        glGenVertexArrays(1, &array);
        glBindVertexArray(array);
    }
};

// Each point becomes a triangle that covers the layer of its number.
GLuint covering_program(const std::string& fragment) {
    return assemble_program(
        {{GL_VERTEX_SHADER, "#version 330\nout int id; void main() { id = gl_VertexID; }"},
         {GL_GEOMETRY_SHADER, R"(#version 330
        layout(points) in; layout(triangle_strip, max_vertices = 3) out;
        in int id[]; flat out int number;
        void main() {
            for (int i = 0; i < 3; ++i) {
                gl_Position = vec4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0, 1);
                gl_Layer = number = id[0];
                EmitVertex();
            }
        })"},
         {GL_FRAGMENT_SHADER, "#version 330\nout vec4 color; flat in int number;" + fragment}});
}

TEST_F(Core, LacksTheOldFunctionsAndModes) {
    glBegin(GL_POINTS);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_OPERATION});
    glDrawArrays(GL_QUADS, 0, 4);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_ENUM});
}

TEST_F(Core, TakesNoBitForAToken) {
    static_assert(GL_LIGHT0 == GL_COLOR_BUFFER_BIT);
    glEnable(GL_LIGHT0);
    EXPECT_EQ(glGetError(), GL_INVALID_ENUM);
}

TEST_F(Core, TheRightBuffersAreAbsent) {
    for (const GLenum buffer : {GL_FRONT_RIGHT, GL_BACK_RIGHT}) {
        GLint type = -1;
        glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, buffer, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                              &type);
        EXPECT_EQ(type, GL_NONE);
    }
}

TEST_F(Core, AGeometryShaderChoosesItsLayer) {
    GLuint texture = 0, framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_R8, 4, 1, 3);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    link_and_use(covering_program("void main() { color = vec4(number) / 255.0; }"));
    glDrawArrays(GL_POINTS, 1, 2);
    std::array<GLuint, 3> layers = {};
    glGetTexImage(GL_TEXTURE_2D_ARRAY, 0, GL_RED, GL_UNSIGNED_BYTE, layers.data());
    EXPECT_EQ(layers, (std::array<GLuint, 3>{0, 0x01010101, 0x02020202}));
}

TEST_F(Core, AGeometryShadersPrimitivesAreCountedAndCaptured) {
    const GLuint program = covering_program("void main() { color = vec4(1); }");
    const char* const captured = "number";
    glTransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
    link_and_use(program);
    GLuint buffer = 0, query = 0, generated = 0;
    std::array<GLint, 6> numbers = {};
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, sizeof numbers, nullptr, GL_STREAM_READ);
    glGenQueries(1, &query);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    glBeginTransformFeedback(GL_TRIANGLES);
    glDrawArrays(GL_POINTS, 4, 3);
    glEndTransformFeedback();
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &generated);
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, sizeof numbers, numbers.data());
    EXPECT_EQ(generated, 3U);
    EXPECT_EQ(numbers, (std::array<GLint, 6>{4, 4, 4, 5, 5, 5}));
}

TEST_F(Core, ABufferTextureIsDecoded) {
    const GLubyte texels[] = {0, 0, 0, 255};
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer);
    glBufferData(GL_TEXTURE_BUFFER, sizeof texels, texels, GL_STATIC_DRAW);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RG8, buffer);
    link_and_use(
        covering_program("uniform samplerBuffer texels; void main() { color = texelFetch(texels, 1); }"));
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(count_pixels(green), size * size);
}

TEST_F(Core, AFailedConditionSkipsDraws) {
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glEndQuery(GL_SAMPLES_PASSED);
    link_and_use(covering_program("void main() { color = vec4(1); }"));
    glBeginConditionalRender(query, GL_QUERY_WAIT);
    glDrawArrays(GL_POINTS, 0, 1);
    glEndConditionalRender();
    EXPECT_EQ(pixel(), black);
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(pixel(), white);
}

TEST_F(Core, AnImageUniformChoosesItsUnitAndNeedsNoMipmaps) {
    GLint invocations = 0;
    glGetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &invocations);
    if (glGetError() == GL_INVALID_ENUM)
        GTEST_SKIP() << "no ARB_compute_shader";
    const GLuint program =
        assemble_program({{GL_COMPUTE_SHADER, "#version 330\n#extension GL_ARB_compute_shader : "
                                              "require\n#extension GL_ARB_shader_image_load_store : require\n"
                                              "layout(local_size_x = 1) in; writeonly uniform image2D image; "
                                              "void main() { imageStore(image, ivec2(0), vec4(1)); }"}});
    link_and_use(program);
    GLuint texture = 0;
    std::array<uint32_t, 4> texels = {};
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glBindImageTexture(3, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glUniform1i(glGetUniformLocation(program, "image"), 3);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    EXPECT_EQ(texels, (std::array<uint32_t, 4>{UINT32_MAX}));
}

} // namespace
} // namespace tepui::test
