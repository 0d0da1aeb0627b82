// Programs that must fail to link, with the cause in the log, and near misses that must link.
#include "linker/fixture.hpp"

namespace tepui::glsl::test {
namespace {

struct Verdict {
    const char* expected; // part of the log; empty if the program links
    const char* version;
    std::vector<Source> sources;
    LinkSettings settings = {};
};

void check_verdicts(const std::vector<Verdict>& verdicts) {
    for (const Verdict& verdict : verdicts) {
        SCOPED_TRACE(verdict.sources.empty() ? ""
                                             : verdict.sources[0].text + " / " + verdict.sources.back().text);
        const LinkResult result = try_link(verdict.version, verdict.sources, verdict.settings);
        EXPECT_EQ(result.program != nullptr, *verdict.expected == '\0') << result.log;
        EXPECT_NE(result.log.find(verdict.expected), std::string::npos) << result.log;
    }
}

// clang-format off
TEST(LinkErrors, Stages) {
    const std::string geometry = "layout(triangles) in; layout(points, max_vertices = 1) out;";
    check_verdicts({
        {"no shader", "100", {}},
        {"no fragment shader", "100", {vs("|")}},
        {"no vertex shader", "300 es", {fs("|")}},
        {"", "310 es", {fs("|")}, {.separable = true}},
        {"", "120", {fs("|")}},
        {"other stages", "310 es", {vs("|"), cs("layout(local_size_x = 1) in; |")}},
        {"local size", "310 es", {cs("|")}},
        {"no main", "100", {vs("uniform float u;"), fs("|")}},
        {"gl_Position", "120", {vs("|")}},
        {"primitives", "150", {vs("|"), gs("|")}},
        {"", "150", {vs("out float v; |"), gs("in float v[]; |"), gs(geometry)}},
        {"has 2 vertices", "150", {vs("out float v; |"), gs("in float v[2]; |"), gs(geometry)}},
        {"different input primitives", "150", {vs("|"), gs("layout(lines) in; |"), gs(geometry)}},
    });
}

TEST(LinkErrors, SeveralShadersToAStage) {
    check_verdicts({
        {"never defined", "120", {fs("float f(); | gl_FragColor = vec4(f());")}},
        {"", "120", {fs("float f(); | gl_FragColor = vec4(f());"), fs("float f() { return 1.0; }")}},
        {"more than one", "120", {fs("|"), fs("|")}},
        {"return types", "120", {fs("float f(); | f();"), fs("vec2 f() { return vec2(1); }")}},
        {"recurs", "120", {fs("void g(); void f() { g(); } | f();"), fs("void f(); void g() { f(); }")}},
        {"different types", "120", {fs("float g; |"), fs("int g;")}},
        {"different types", "120", {fs("float g; |"), fs("struct S { float f; }; S g[2]; float h() { return g[1].f; }")}},
        {"storage qualifiers", "120", {fs("float g; |"), fs("uniform float g;")}},
        {"initialisers", "120", {fs("float g = 1.0; |"), fs("float g = 2.0;")}},
        {"", "120", {fs("uniform float a[]; | gl_FragColor = vec4(a[1]);"), fs("uniform float a[4];")}},
        {"different types", "120", {fs("uniform float a[]; | gl_FragColor = vec4(a[4]);"), fs("uniform float a[4];")}},
    });
}

TEST(LinkErrors, Varyings) {
    check_verdicts({
        {"no output", "100", {vs("|"), fs("varying vec4 v; | gl_FragColor = v;")}},
        {"", "100", {vs("|"), fs("varying vec4 v; |")}},
        {"type: vec3 and vec4", "100", {vs("varying vec3 v; |"), fs("varying vec4 v; |")}},
        {"invariance", "100", {vs("invariant varying vec4 v; |"), fs("varying vec4 v; |")}},
        {"", "300 es", {vs("invariant out vec4 v; |"), fs("in vec4 v; |")}},
        {"only if gl_Position", "100", {vs("|"), fs("invariant gl_FragCoord; |")}},
        {"interpolation", "300 es", {vs("flat out vec4 v; |"), fs("in vec4 v; |")}},
        {"", "300 es", {vs("smooth out lowp vec4 v; |"), fs("centroid in vec4 v; |")}},
        {"", "310 es", {vs("layout(location = 3) out vec4 a; |"), fs("layout(location = 3) in vec4 b; | b;")}},
        {"overlaps", "310 es", {vs("layout(location = 0) out mat2 a; layout(location = 1) out vec4 b; |"), fs("|")}},
        {"32 varying vectors", "300 es", {vs("out vec4 v[33]; in vec4 p; | v[32] = p;"),
                                          fs("in vec4 v[33]; out vec4 c; | c = v[32];")}},
    });
}

TEST(LinkErrors, UniformsAndBlocks) {
    const std::string compute = "layout(local_size_x = 1) in; buffer O { uint o; };";
    check_verdicts({
        {"different types", "100", {vs("uniform vec2 u; |"), fs("uniform vec3 u; |")}},
        {"precisions", "100", {vs("uniform float u; | u;"), fs("uniform lowp float u; | u;")}},
        {"", "100", {vs("uniform float u; | u;"), fs("uniform lowp float u; |")}},
        {"precisions", "300 es", {vs("struct S { float a; }; uniform S u; |"),
                                  fs("struct S { lowp float a; }; uniform S u; |")}},
        {"initialisers", "150", {vs("uniform float u = 1.0; |"), fs("uniform float u = 2.0; |")}},
        {"layouts", "300 es", {vs("uniform B { mat2 m; }; |"), fs("layout(row_major) uniform B { mat2 m; }; |")}},
        {"layouts", "310 es", {vs("uniform B { vec2 v; }; |"), fs("layout(row_major) uniform B { vec2 v; }; |")}},
        {"instance names", "300 es", {vs("uniform B { float f; }; |"), fs("uniform B { float f; } b; |")}},
        {"names different", "300 es", {vs("uniform B { float f; }; |"), fs("uniform float f; |")}},
        {"bindings", "310 es", {vs("layout(binding = 1) uniform sampler2D s; |"),
                                fs("layout(binding = 2) uniform sampler2D s; |")}},
        {"shares a location", "310 es", {vs("layout(location = 0) uniform float a[2]; |"),
                                         fs("layout(location = 1) uniform float b; |")}},
        {"overlap", "310 es", {vs("layout(binding = 0) uniform atomic_uint a; |"),
                               fs("layout(binding = 0) uniform atomic_uint b; |")}},
        {"bytes in one block", "300 es", {vs("uniform B { vec4 v[4097]; }; |"), fs("|")}},
        {"15 uniform blocks", "300 es", {vs("uniform B { vec4 v; } b[15]; |"), fs("|")}},
        {"", "300 es", {vs("layout(packed) uniform B { vec4 v; } b[15]; |"), fs("|")}},
        {"uniform components", "300 es", {vs("uniform vec4 v[4097]; | gl_Position = v[gl_VertexID];"), fs("|")}},
        {"33 samplers", "100", {vs("|"), fs("uniform sampler2D s[33]; | gl_FragColor = texture2D(s[0], vec2(0));")}},
        {"shared memory", "310 es", {cs(compute + "shared uint s[8193]; | o = atomicAdd(s[o], 1u);")}},
        {"block members", "310 es", {cs(compute + "struct S { float f; }; buffer B { S s[2][999999]; }; |")}},
    });
}

TEST(LinkErrors, StructuresNestedPastTheLimit) {
    std::string text = "struct S0 { float a; };";
    for (int i = 1; i <= 24; ++i)
        text += "struct S" + std::to_string(i) + " { S" + std::to_string(i - 1) + " a, b; };";
    text += "buffer B { S24 s; }; |";
    check_verdicts({{"nested members", "310 es", {vs(text), fs(text)}}});
}

TEST(LinkErrors, Locations) {
    const LinkSettings aliased = {.attributes = {{"a", 1}, {"b", 1}}};
    check_verdicts({
        {"", "100", {vs("attribute vec4 a, b; | gl_Position = a + b;"), fs("|")}, aliased},
        {"shares a location", "300 es", {vs("in vec4 a, b; | gl_Position = a + b;"), fs("|")}, aliased},
        {"", "300 es", {vs("in vec4 a, b; | gl_Position = a;"), fs("|")}, aliased},
        {"does not fit", "300 es", {vs("in mat2 m; | gl_Position.xy = m[1];"), fs("|")}, {.attributes = {{"m", 15}}}},
        {"does not fit", "300 es", {vs("in mat4 a, b, c, d, e; | gl_Position = (a + b + c + d + e)[0];"), fs("|")}},
    });
}

TEST(LinkErrors, TransformFeedback) {
    const std::vector<Source> sources = {vs("struct S { float f; }; out S s; out vec4 v[17]; out mat2 m; |"), fs("|")};
    check_verdicts({
        {"", "310 es", sources, {.feedback_varyings = {"s.f", "v[16]", "m", "gl_PointSize"}}},
        {"not an output", "310 es", sources, {.feedback_varyings = {"w"}}},
        {"not an output", "310 es", sources, {.feedback_varyings = {"v[17]"}}},
        {"not an output", "310 es", sources, {.feedback_varyings = {"m[0]"}}},
        {"one by one", "310 es", sources, {.feedback_varyings = {"s"}}},
        {"more than once", "310 es", sources, {.feedback_varyings = {"v[1]", "v"}}},
        {"68 transform feedback components", "310 es", sources, {.feedback_varyings = {"v"}}},
    });
}
// clang-format on

} // namespace
} // namespace tepui::glsl::test
