// GL_ARB_tessellation_shader, where the driver has it.
#include "desktop/fixture.hpp"

#include <array>
#include <cstring>

namespace tepui::test {
namespace {

class Tessellation : public DesktopTest {
    void SetUp() override {
        DesktopTest::SetUp();
        if (!std::strstr(reinterpret_cast<const char*>(glGetString(GL_EXTENSIONS)),
                         "GL_ARB_tessellation_shader"))
            GTEST_SKIP() << "the driver doesn't tessellate";
    }
};

std::pair<GLenum, std::string> shader(GLenum type, const std::string& text) {
    return {type, "#version 330\n#extension GL_ARB_tessellation_shader : require\n" + text};
}

// Each patch covers the window, in the colour that the evaluation shader's `tint` gives.
GLuint covering_patches(const std::string& declarations, const std::string& tint,
                        const std::string& control = "") {
    std::vector shaders = {
        shader(GL_VERTEX_SHADER, "out float id; void main() { id = gl_VertexID; }"),
        shader(GL_TESS_EVALUATION_SHADER,
               "layout(quads) in; out vec3 tint;" + declarations +
                   "void main() { gl_Position = vec4(gl_TessCoord.xy * 1.875 - 0.9375, 0, 1); tint = " +
                   tint + "; }"),
        shader(GL_FRAGMENT_SHADER, "in vec3 tint; out vec4 color; void main() { color = vec4(tint, 1); }")};
    if (!control.empty())
        shaders.push_back(shader(GL_TESS_CONTROL_SHADER, control));
    return assemble_program(shaders);
}

void set_levels(float level) {
    const std::array levels = {level, level, level, level};
    glPatchParameterfv(GL_PATCH_DEFAULT_OUTER_LEVEL, levels.data());
    glPatchParameterfv(GL_PATCH_DEFAULT_INNER_LEVEL, levels.data());
}

TEST_F(Tessellation, InvocationsOfAControlShaderShareTheirOutputs) {
    link_and_use(covering_patches("patch in vec3 sums;", "sums / 255.0", R"(
        layout(vertices = 3) out; in float id[]; out float doubled[]; patch out vec3 sums;
        void main() {
            doubled[gl_InvocationID] = 2.0 * id[gl_InvocationID];
            barrier();
            sums[gl_InvocationID] = doubled[(gl_InvocationID + 1) % 3] + gl_PatchVerticesIn;
            gl_TessLevelOuter = float[](1, 1, 1, 1);
            gl_TessLevelInner = float[](1, 1);
        })"));
    glPatchParameteri(GL_PATCH_VERTICES, 5);
    glDrawArrays(GL_PATCHES, 1, 5);
    EXPECT_EQ(pixel(8, 8), 0x090b07U);
}

TEST_F(Tessellation, WithoutAControlShaderTheSizeAndLevelsAreState) {
    link_and_use(
        covering_patches("in float id[];", "vec3(gl_PatchVerticesIn, gl_TessLevelOuter[2], id[1]) / 255.0"));
    set_levels(7);
    for (const GLint vertices : {2, 32}) {
        glPatchParameteri(GL_PATCH_VERTICES, vertices);
        glDrawArrays(GL_PATCHES, 4, vertices);
        EXPECT_EQ(pixel(8, 8), vertices << 16 | 0x0705U);
    }
}

TEST_F(Tessellation, PrimitivesAreCountedAndRestarted) {
    link_and_use(covering_patches("", "vec3(1)"));
    set_levels(20);
    glEnable(GL_PRIMITIVE_RESTART);
    glPrimitiveRestartIndex(0xff);
    const std::array<GLubyte, 9> indices = {0, 1, 2, 0, 1, 0xff, 0, 1, 2};
    GLuint query = 0, generated = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    glDrawElementsInstanced(GL_PATCHES, indices.size(), GL_UNSIGNED_BYTE, indices.data(), 3);
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &generated);
    EXPECT_EQ(generated, 2U * 3 * 2 * 20 * 20);
    EXPECT_EQ(pixel(8, 8), white);
}

TEST_F(Tessellation, PolygonModesApplyToWhatItMakes) {
    link_and_use(covering_patches("", "vec3(0, gl_PrimitiveID, 0)"));
    set_levels(3);
    glPolygonMode(GL_FRONT_AND_BACK, GL_POINT);
    glDrawArrays(GL_PATCHES, 0, 6);
    EXPECT_EQ(count_pixels(green), 16);
}

TEST_F(Tessellation, OnlyAnEvaluationShaderTakesPatches) {
    glDrawArrays(GL_PATCHES, 0, 3);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_OPERATION});
    link_and_use(covering_patches("", "vec3(1)"));
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_OPERATION});
    EXPECT_EQ(count_pixels(white), 0);
}

TEST_F(Tessellation, AllFiveStagesHaveTheirSamplersAtOnce) {
    const auto sum = [](const std::string& name) {
        std::string text = "uniform sampler2D " + name + "[16]; float sum() { return 0.0";
        for (int i = 0; i < 16; ++i)
            text += " + texelFetch(" + name + "[" + std::to_string(i) + "], ivec2(0), 0).a";
        return text + "; }";
    };
    link_and_use(assemble_program({
        shader(GL_VERTEX_SHADER, sum("v") + "out float a; void main() { a = sum(); }"),
        shader(GL_TESS_CONTROL_SHADER,
               sum("c") + R"(layout(vertices = 1) out; in float a[]; patch out float b;
            void main() { b = a[0] + sum(); gl_TessLevelOuter = float[](1, 1, 1, 1); })"),
        shader(GL_TESS_EVALUATION_SHADER,
               sum("e") + R"(layout(isolines, point_mode) in; patch in float b; out float d;
            void main() { d = b + sum(); })"),
        shader(GL_GEOMETRY_SHADER, sum("g") + R"(layout(points) in; layout(points, max_vertices = 1) out;
            in float d[]; out float h;
            void main() { h = d[0] + sum(); gl_Position = vec4(0.06, 0.06, 0, 1); EmitVertex(); })"),
        shader(GL_FRAGMENT_SHADER,
               sum("f") + "in float h; out vec4 o; void main() { o = vec4(h + sum()) / 255.0; }"),
    }));
    glDrawArrays(GL_PATCHES, 0, 3);
    EXPECT_EQ(pixel(8, 8), 0x505050U); // each incomplete texture has an alpha of one
}

} // namespace
} // namespace tepui::test
