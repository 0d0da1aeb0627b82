// What crosses between stages, in one program and between the programs of a pipeline.
#include <bit>

#include "linker/fixture.hpp"

namespace tepui::glsl::test {
namespace {

using nir::Stage;

int generic_slots(uint64_t slots) {
    return std::popcount(slots >> nir::varying_generic0);
}

TEST(Varyings, AnUnreadOneIsDroppedWithAllThatFeedsIt) {
    const auto program = link_program(
        "150", {vs("in vec4 p, q; uniform vec4 u; out vec4 a, b; | a = p; b = q * u;"),
                gs("layout(points) in; layout(points, max_vertices = 1) out; in vec4 a[], b[]; out vec4 c, d;"
                   "| c = a[0]; d = b[0]; EmitVertex();"),
                fs("in vec4 c, d; out vec4 o; | o = false ? d : c;")});
    EXPECT_EQ(generic_slots(shader_of(*program, Stage::vertex).info.outputs_written), 1);
    EXPECT_EQ(generic_slots(shader_of(*program, Stage::geometry).info.outputs_written), 1);
    EXPECT_EQ(resource_names(*program, Interface::input), "p");
    EXPECT_EQ(resource_names(*program, Interface::uniform), "");
}

TEST(Varyings, AConstantMovesToItsReader) {
    const auto program = link_program("100", {vs("varying vec2 v; | v = vec2(1, 2);"),
                                              fs("varying vec2 v; | gl_FragColor = vec4(v.x + v.y);")});
    const nir::Shader& fragment = shader_of(*program, Stage::fragment);
    EXPECT_EQ(shader_of(*program, Stage::vertex).info.outputs_written, 0U);
    EXPECT_EQ(fragment.info.inputs_read, 0U);
    EXPECT_EQ(fragment.main().uniform_constant(fragment.main().body.back().src[0]),
              std::bit_cast<uint32_t>(3.0F));
}

TEST(Varyings, PackByInterpolation) {
    const std::string list = "@ vec3 a; @ vec2 b, c; @ float d; flat @ float e; flat @ ivec3 f;";
    const auto declare = [&](const char* direction) {
        std::string text = list;
        for (size_t at = 0; (at = text.find('@')) != std::string::npos;)
            text.replace(at, 1, direction);
        return text;
    };
    const auto program = link_program(
        "300 es",
        {vs(declare("out") + "in vec4 p; | a = p.xyz; b = p.xy; c = p.zw; d = e = p.w; f = ivec3(p);"),
         fs(declare("in") + "out vec4 o; | o = vec4(a, d) + vec4(b, c) + vec4(f, e);")});
    const nir::ShaderInfo& info = shader_of(*program, Stage::fragment).info;
    EXPECT_EQ(generic_slots(info.inputs_read), 3);
    EXPECT_EQ(shader_of(*program, Stage::vertex).info.outputs_written, info.inputs_read);
}

TEST(Varyings, LegacyOnesStayOnlyIfRead) {
    const auto program =
        link_program("120", {vs("| gl_Position = gl_FrontColor = gl_BackColor = gl_TexCoord[1] = gl_Vertex;"),
                             fs("| gl_FragColor = gl_Color;")});
    EXPECT_EQ(shader_of(*program, Stage::vertex).info.outputs_written,
              1U << nir::varying_position | 1U << nir::varying_color0 | 1U << nir::varying_back_color0);
}

TEST(Varyings, ACapturedOneStays) {
    const auto program =
        link_program("300 es", {vs("out vec3 a; out float b[2]; | a = vec3(1); b[0] = b[1] = 2.0;"), fs("|")},
                     {.feedback_varyings = {"b[1]", "a"}});
    const nir::ShaderInfo& info = shader_of(*program, Stage::vertex).info;
    EXPECT_EQ(info.xfb_strides[0], 16U);
    ASSERT_EQ(info.xfb.size(), 2U);
    const auto fields = [](nir::XfbOutput x) {
        return std::array<uint32_t, 4>{x.slot, x.component, x.count, x.offset};
    };
    EXPECT_EQ(fields(info.xfb[0]), (std::array<uint32_t, 4>{nir::varying_generic0 + 1, 3, 1, 0}));
    EXPECT_EQ(fields(info.xfb[1]), (std::array<uint32_t, 4>{nir::varying_generic0, 0, 3, 4}));
}

LinkResult combine_two(const std::string& vertex, const std::string& fragment) {
    const LinkSettings settings = {.separable = true, .for_pipeline = true};
    const auto first = link_program("310 es", {vs(vertex)}, settings);
    const auto second = link_program("310 es", {fs(fragment)}, settings);
    const std::array<PipelinePart, 2> parts = {
        {{first.get(), {}}, {second.get(), first->reflection.facts.slots}}};
    return combine(parts, {.api = Api::es});
}

TEST(Pipelines, AreOptimisedAsOneProgram) {
    const LinkResult result = combine_two(
        "uniform sampler2D s; uniform vec2 u; out vec2 a, b, c; | a = texture(s, u).xy; b = c = u;",
        "uniform sampler2D s; in vec2 c, b, a; out vec4 o; | o = texture(s, a + c);");
    ASSERT_TRUE(result.program) << result.log;
    const nir::ShaderInfo& fragment = shader_of(*result.program, Stage::fragment).info;
    EXPECT_EQ(fragment.textures_used, 0b10U);
    EXPECT_EQ(generic_slots(fragment.inputs_read), 1);
    EXPECT_EQ(shader_of(*result.program, Stage::vertex).info.outputs_written, fragment.inputs_read);
}

TEST(Pipelines, MustMatchExactly) {
    for (const char* fragment : {"|", "in vec2 v, w; |", "in vec3 v; |", "in lowp vec2 v; |",
                                 "flat in vec2 v; |", "layout(location = 0) in vec2 v; |"})
        EXPECT_FALSE(combine_two("out vec2 v; |", fragment).program) << fragment;
    EXPECT_TRUE(combine_two("out vec2 v; |", "centroid in vec2 v; |").program);
}

} // namespace
} // namespace tepui::glsl::test
