#include "compiler/nir/text.hpp"
#include "linker/fixture.hpp"
#include "util/blob.hpp"

namespace tepui::glsl::test {
namespace {

using enum Interface;

TEST(Reflection, ListsLeavesOfActiveUniforms) {
    const auto program = link_program(
        "310 es", {vs("struct S { vec3 a; sampler2D t; float b[2]; }; uniform S s[2]; uniform float idle;"
                      "layout(location = 1) uniform vec4 placed; layout(location = 3) uniform float reserved;"
                      "| gl_Position = placed * s[1].b[1] * gl_DepthRange.far;"),
                   fs("|")});
    EXPECT_EQ(resource_names(*program, uniform), "s[0].a s[0].t s[0].b[0] s[1].a s[1].t s[1].b[0] placed "
                                                 "gl_DepthRange.near gl_DepthRange.far gl_DepthRange.diff");
    EXPECT_EQ(resource(*program, uniform, "placed").location, 1);
    EXPECT_EQ(resource(*program, uniform, "s[0].a").location, 4);
    EXPECT_EQ(resource(*program, uniform, "s[1].a").location, 8);
    EXPECT_EQ(resource(*program, uniform, "s[1].t").storage, 1U);
    EXPECT_EQ(resource(*program, uniform, "gl_DepthRange.far").location, -1);
    EXPECT_EQ(program->reflection.idle_locations.at(0).first, 3U);
    EXPECT_EQ(program->reflection.state.at(0).offset,
              resource(*program, uniform, "gl_DepthRange.near").storage);
    EXPECT_EQ(program->reflection.facts.samplers_used, 0U);
}

TEST(Reflection, PacksConstantsWithTheirInitialisers) {
    const auto program = link_program(
        "150", {vs("uniform int f = 1; uniform ivec2 p = ivec2(2, 3); uniform ivec3 t = ivec3(4, 5, 6);"
                   "uniform bool b = true; uniform int a[2] = int[](7, 8);"
                   "| gl_Position = vec4(t, f) + vec4(p, b, a[1]);")});
    EXPECT_EQ(program->reflection.constants,
              (std::vector<uint32_t>{7, 0, 0, 0, 8, 0, 0, 0, 4, 5, 6, 1, 2, 3, 1, 0}));
}

TEST(Reflection, AddsTheWindowTransformOnlyWhereItIsNeeded) {
    for (const auto& [value, needed] :
         {std::pair("gl_FragCoord", true), std::pair("dFdy(v)", true), std::pair("dFdx(v)", false)}) {
        const auto program =
            link_program("300 es", {vs("in vec4 p; out vec4 v; | v = p;"),
                                    fs(std::string("in vec4 v; out vec4 c; | c = ") + value + ";")});
        EXPECT_EQ(program->reflection.state.size(), needed ? 1U : 0U) << value;
    }
}

TEST(Reflection, LaysOutBlocks) {
    const auto program = link_program(
        "310 es",
        {cs("layout(local_size_x = 2, local_size_y = 3) in; struct S { vec2 p; float q[3]; };"
            "layout(std140, binding = 2) uniform U { float f; layout(row_major) mat2x3 m; S s[2]; } u[2];"
            "layout(packed) uniform Unused { float g; };"
            "layout(std430) buffer B { float head; S tail[]; }; | head = u[1].f;")});
    EXPECT_EQ(program->reflection.facts.local_size, (std::array<uint32_t, 3>{2, 3, 1}));
    EXPECT_EQ(resource_names(*program, uniform_block), "U[0] U[1]");
    EXPECT_EQ(resource(*program, uniform_block, "U[1]").binding, 3U);
    EXPECT_EQ(resource(*program, uniform_block, "U[1]").data_size, 192U);
    const Resource& matrix = resource(*program, uniform, "U.m");
    EXPECT_EQ(std::tuple(matrix.offset, matrix.matrix_stride, matrix.row_major), std::tuple(16, 16, true));
    EXPECT_EQ(resource(*program, uniform, "U.s[1].q[0]").offset, 144);
    EXPECT_EQ(shader_of(*program, nir::Stage::compute).info.uniform_buffers_used, 0b10U);

    EXPECT_EQ(resource_names(*program, buffer_variable), "head tail[0].p tail[0].q[0]");
    const Resource& q = resource(*program, buffer_variable, "tail[0].q[0]");
    EXPECT_EQ(std::tuple(q.offset, q.array_stride, q.top_level_array_size, q.top_level_array_stride),
              std::tuple(16, 4, 0U, 24U));
    EXPECT_EQ(resource(*program, storage_block, "B").data_size, 32U);
}

TEST(Reflection, GathersAtomicCountersIntoBuffersAfterTheStorageBlocks) {
    const auto program =
        link_program("310 es", {cs("layout(local_size_x = 1) in; buffer B { uint o; };"
                                   "layout(binding = 3, offset = 8) uniform atomic_uint a[2]; layout(binding "
                                   "= 1) uniform atomic_uint b;"
                                   "layout(binding = 2) uniform atomic_uint idle;"
                                   "| o = atomicCounterIncrement(a[1]) + atomicCounterIncrement(b);")});
    const std::vector<Resource>& buffers = program->reflection.list(atomic_counter_buffer);
    ASSERT_EQ(buffers.size(), 2U);
    EXPECT_EQ(std::tuple(buffers[1].binding, buffers[1].data_size, buffers[1].storage),
              std::tuple(3U, 16U, 2U));
    EXPECT_EQ(resource(*program, uniform, "a[0]").block, 1);
    EXPECT_EQ(shader_of(*program, nir::Stage::compute).info.storage_buffers_used, 0b111U);
}

TEST(Reflection, GivesLocationsToAttributesAndOutputs) {
    const auto program =
        link_program("330",
                     {vs("in vec4 loose, bound; layout(location = 1) in vec4 fixed_; in mat2 m; in vec4 idle;"
                         "| gl_Position = loose + bound + fixed_ + vec4(m) + float(gl_VertexID);"),
                      fs("out vec4 a, b[2]; | a = b[0] = b[1] = vec4(1);")},
                     {.attributes = {{"bound", 3}, {"fixed_", 9}}, .fragment_outputs = {{"a", 1}}});
    for (const auto& [name, location] :
         {std::pair("loose", 0), {"fixed_", 1}, {"bound", 3}, {"m", 4}, {"gl_VertexID", -1}})
        EXPECT_EQ(resource(*program, input, name).location, location) << name;
    EXPECT_EQ(program->reflection.facts.attributes, 0b111011U);
    EXPECT_TRUE(program->reflection.facts.reads_vertex_id);
    EXPECT_EQ(resource(*program, output, "a").location, 1);
    EXPECT_EQ(resource(*program, output, "b[0]").location, 2);
}

TEST(Reflection, SeveralShadersShareGlobalsAndFunctions) {
    const auto program = link_program(
        "120", {fs("struct S { float f; }; float g = 2.0; float times(S s) { return g * s.f; }"),
                fs("struct S { float f; }; float g; float times(S); | gl_FragColor = vec4(times(S(3.0)));")});
    const nir::Shader& shader = shader_of(*program, nir::Stage::fragment);
    EXPECT_EQ(nir::print(shader, shader.main()), "store_output (6.0, 6.0, 6.0, 6.0)\n");
}

TEST(Reflection, SurvivesSerialisation) {
    const auto program = link_program("310 es", {vs("uniform vec4 u; out vec4 v; | v = u;")},
                                      {.feedback_varyings = {"v"}, .separable = true, .for_pipeline = true});
    BlobWriter out;
    serialize(*program, out);
    BlobReader whole(out.bytes());
    const auto copy = deserialize(whole);
    ASSERT_TRUE(copy);
    EXPECT_EQ(resource_names(*copy, uniform), "u");
    EXPECT_EQ(copy->captures.size(), 1U);
    EXPECT_EQ(nir::print(shader_of(*copy, nir::Stage::vertex)),
              nir::print(shader_of(*program, nir::Stage::vertex)));
    BlobReader half(std::span(out.bytes()).first(out.bytes().size() / 2));
    EXPECT_FALSE(deserialize(half));
}

} // namespace
} // namespace tepui::glsl::test
