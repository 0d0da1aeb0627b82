// Errors give their line, column and cause. In each source, @ marks the place that the message must name.
#include "compiler/glsl/parser/compile.hpp"

#include <gtest/gtest.h>

namespace tepui::glsl {
namespace {

using enum nir::Stage;

struct BadShader {
    const char* version;
    nir::Stage stage;
    const char* source;
    const char* cause;
};

const BadShader bad_shaders[] = {
    {"100", vertex, "void main() { int i = 1 @}", "expected ';', found '}'"},
    {"100", vertex, "void main() {\n  gl_Position = @missing; }", "'missing' is not declared"},
    {"100", vertex, "void idle() { float f = @1; } void main() {}",
     "float cannot be initialised with a value of type int"},
    {"100", vertex, "void main() { vec2(1) @* vec3(1); }", "'*' cannot take values of types vec2 and vec3"},
    {"100", vertex, "void main() { 1 @% 2; }", "GLSL ES 1.00 does not have remainder"},
    {"100", vertex, "uniform float u; void main() { @u = 1.0; }", "'u' is read-only"},
    {"100", vertex, "void main() { vec2 v; @v.xx = v; }", "repeats a component"},
    {"100", vertex, "void main() { vec2 v; v.@xz; }", "'xz' is not a swizzle of a vec2"},
    {"100", vertex, "void main() { float a[2]; a[@2]; }", "index 2 is out of range"},
    {"100", vertex, "void main() { int n = 2; float a[@n]; }", "must be a constant integer"},
    {"100", vertex, "void main() { @sin(1, 2); }", "no overload fits the call sin(int, int)"},
    {"100", vertex, "void main() { vec2(1, 2, @3); }", "too many arguments"},
    {"100", vertex, "void @f(); void g() { f(); } void f() { g(); } void main() {}", "'f' calls itself"},
    {"100", vertex, "float @sin(float x) { return x; }", "cannot be redeclared"},
    {"100", vertex, "void main() { @discard; }", "only fragment shaders"},
    {"100", fragment, "varying float @f;", "needs a precision"},
    {"100", fragment, "void main() { gl_FragColor = vec4(0); @gl_FragData[0] = vec4(0); }", "only one of"},
    {"300 es", vertex, "out int @i;", "must be flat"},
    {"300 es", vertex, "out @flat int i;", "must come before"},
    {"300 es", vertex, "void main() { for (int i; ; ) { int @i; } }", "already declared"},
    {"300 es", vertex, "void main() { switch (1) { case 1: @case 1: break; } }", "already has this case"},
    {"300 es", vertex, "uniform sampler2D s[2]; void main() { texture(s[@gl_VertexID], vec2(0)); }",
     "must be constant"},
    {"300 es", vertex, "layout(@binding = 1) uniform sampler2D s;", "not a layout qualifier of GLSL ES 3.00"},
    {"300 es", vertex, "uniform B { int a; float @a; };", "two members named 'a'"},
    {"310 es", compute, "buffer B { writeonly int w; }; void main() { int i = @w; }", "writeonly"},
    {"310 es", compute, "buffer B { int a[]; int @b; };", "only the last member"},
    {"310 es", compute, "layout(rgba8) uniform highp image2D @i;", "readonly or writeonly"},
    {"310 es", compute,
     "layout(binding = 0) uniform atomic_uint a; layout(binding = 0, offset = 0) uniform atomic_uint @b;",
     "overlaps"},
    {"310 es", compute, "@layout(local_size_x = 1024, local_size_y = 2) in;", "more than 1024 invocations"},
    {"120", vertex, "float a[]; void f() { a[4] = 0.0; } float @a[3];", "indexed with 4"},
    {"120", vertex, "void f(float a, int b) {} void f(int a, float b) {} void main() { @f(1, 1); }",
     "more than one overload"},
    {"150", geometry, "layout(lines) in; @in vec4 v[3];", "has 3 vertices"},
};

TEST(ParserErrors, NameTheirPlaceAndCause) {
    for (const BadShader& bad : bad_shaders) {
        std::string source = std::string("#version ") + bad.version + '\n' + bad.source;
        const auto mark = static_cast<Location>(source.find('@'));
        source.erase(mark, 1);
        const CompiledShader compiled = compile(source, bad.stage, {});
        EXPECT_FALSE(compiled.nir) << source;
        const Position place = position_of(source, mark);
        const std::string log = info_log(compiled.diagnostics);
        EXPECT_TRUE(log.starts_with("0:" + std::to_string(place.line) + ':' + std::to_string(place.column) +
                                    ": error: ") &&
                    log.find(bad.cause) != std::string::npos)
            << source << '\n'
            << log;
    }
}

} // namespace
} // namespace tepui::glsl
