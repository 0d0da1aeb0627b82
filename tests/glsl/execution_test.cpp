// What the parser's code computes. Each program runs unoptimised in the interpreter and reports ints with
// put().
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/builder.hpp"
#include "compiler/nir/interpret.hpp"
#include "compiler/nir/validate.hpp"

#include <gtest/gtest.h>

namespace tepui::glsl {
namespace {

struct Program {
    const char* name;
    const char* source; // after the prologue; `zero`, `one` and `two` are not constant
    std::vector<int32_t> expected;
    bool desktop = false;
};

constexpr const char* es_header = "#version 310 es\n";
constexpr const char* desktop_header = "#version 330\n"
                                       "#extension GL_ARB_compute_shader : require\n"
                                       "#extension GL_ARB_shader_storage_buffer_object : require\n"
                                       "#extension GL_ARB_shading_language_420pack : require\n";
constexpr const char* prologue = R"(
    layout(local_size_x = 1) in;
    layout(std430, binding = 0) buffer Io { int zero, one, two, count; int results[]; };
    void put(int x) { results[count++] = x; }
    void put(bool x) { put(int(x)); }
    void put(float x) { put(int(x)); }
    void put(vec2 v) { put(v.x); put(v.y); }
    void put(ivec3 v) { put(v.x); put(v.y); put(v.z); }
)";

const Program programs[] = {
    {"Precedence",
     "void main() { put(one + two * 3 << one | 1); put(-two % 5 == -2 ^^ true); put(7 / two - 1); }",
     {15, 0, 2}},
    {"LeftToRight",
     R"(int f(int a, int b) { return a * 10 + b; }
        void main() { int i = one; put(f(i, i++)); put(i + (i = 7)); put(i-- - --i); put((i++, i * 2)); })",
     {11, 9, 2, 12}},
    {"ShortCircuit",
     R"(bool noisy(bool b) { put(9); return b; }
        void main() { put(zero > 0 && noisy(true)); put(one > 0 || noisy(false)); put(one > 0 && noisy(false)); })",
     {0, 1, 9, 0}},
    {"Choice",
     R"(struct S { int a; };
        void main() {
            int i = zero; put(one > 0 ? i++ : i--); put(i); put(zero > 0 ? 1 : two > 1 ? 2 : 3);
            S s = S(4), t = S(5); put((zero > 0 ? s : t).a); one > 0 ? put(6) : put(7);
        })",
     {0, 1, 2, 5, 6}},
    {"ChoiceConverts",
     "int f() { return 3; } void main() { put((one > 0 ? f() : 0.5) / 2.0 * 4.0); put((zero > 0 ? 0.5 : f()) "
     "/ 2.0 * 4.0); }",
     {6, 6},
     true},
    {"Swizzles",
     R"(void main() {
            ivec3 v = ivec3(1, 2, 3); v.zx = v.xy; put(v); v.zyx.xy += ivec2(10, 20); put(v);
            v.zx[one] = 7; v[two]++; put(v); put(v.yzx[two]);
        })",
     {2, 2, 1, 2, 22, 11, 7, 22, 12, 7}},
    {"Matrices",
     R"(void main() {
            mat2 m = mat2(1, 2, 3, 4); vec2 v = vec2(one, two); put(m * v); put(v * m); put((m * m)[1]);
            m[one][zero] = 9.0; m[zero].y++; put(m[0]); put(m[one]); put(mat3(m)[2].z); put(mat2(5)[1]);
            put(mat3x2(1, 2, 3, 4, 5, 6) * vec3(v, 3));
        })",
     {7, 10, 5, 11, 15, 22, 1, 3, 9, 4, 1, 0, 5, 22, 28}},
    {"Constructors",
     "void main() { put(ivec3(vec2(1.9, -2.9), true)); put(ivec3(mat2(one, 2, 3, 4))); put(ivec3(bvec3(0.0, "
     "0.5, two))); }",
     {1, -2, 1, 1, 2, 3, 0, 1, 1}},
    {"Aggregates",
     R"(struct S { int a[2]; vec2 b; };
        const S table[] = S[](S(int[](1, 2), vec2(3, 4)), S(int[](5, 6), vec2(7, 8)));
        void main() {
            put(table[one].a[zero]); int sized[table[1].a[1]]; put(sized.length());
            S s = table[0]; put(s == table[zero]); s.a[one] = 0; put(s != table[0]);
            int grid[2][3] = int[][](int[](1, 2, 3), int[](4, two, 6)); put(grid[one][one]); put(grid[0].length());
        })",
     {5, 6, 1, 1, 2, 3}},
    {"Parameters",
     R"(void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
        int spoil(int a[2], out float f) { a[0] = 9; f = 5.0; return a[0] + a[1]; }
        mat2 twice(mat2 m) { m *= 2.0; return m; }
        void main() {
            int a[2] = int[](1, 2), i = zero; swap(a[i++], a[i]); put(a[0]); put(i);
            vec2 v = vec2(0); put(spoil(a, v.y)); put(a[0]); put(v); put(twice(mat2(3))[1]);
        })",
     {2, 1, 10, 2, 0, 5, 0, 6}},
    {"Loops",
     R"(void main() {
            int sum = 0;
            for (int i = 0; i < 9; i++) { if (i == two) continue; if (i > 4) break; sum += i; }
            put(sum);
            do { if (++sum < 11) continue; put(sum); } while (sum < 12);
            while (bool more = sum > 10) sum--;
            put(sum);
        })",
     {8, 11, 12, 10}},
    {"StepSeesNoVariableOfTheBody",
     "void main() { int k = one; for (int i = 0; i < 2; i += k) { int k = 5; put(k); } }",
     {5, 5}},
    {"Switch",
     R"(void main() {
            for (int i = zero; i < 5; i++) {
                switch (i) { case 0: put(10); default: put(11); break; case 2: case 3: if (i == 2) continue; put(13); }
                put(i);
            }
        })",
     {10, 11, 0, 11, 1, 13, 3, 11, 4}},
    {"VariablesOutliveTheirCaseOrCondition",
     R"(void main() {
            switch (one) { case 1: int k = 3; if (two > 0) k++; case 2: put(k); }
            for (int i = zero; bool more = i < 2; i += int(more)) { if (i == 0) continue; put(i); }
        })",
     {4, 1}},
    {"LongElseIf",
     R"(#define A(n) if (i == n) put(n); else
        #define B(n) A(n) A(n + 1) A(n + 2) A(n + 3) A(n + 4) A(n + 5) A(n + 6) A(n + 7) A(n + 8) A(n + 9)
        void main() { for (int i = zero; i < 40; i += 13) { B(0) B(10) B(20) put(-1); } })",
     {0, 13, 26, -1}},
    {"Scopes",
     "int x = 1; void main() { put(x); int x = x + 1; { int x = x * 5; put(x); } put(x); }",
     {1, 10, 2}},
    {"OutParametersOfBuiltins",
     "void main() { vec2 v = vec2(0); put(modf(float(two) + 0.5, v.y) * 2.0); put(v); put(atomicAdd(one, "
     "2)); put(one); }",
     {1, 0, 2, 1, 3}},
    {"LengthOfAnArrayPastTheLimit", "void main() { int a[100][101][102]; put(a[0].length()); }", {101}},
    {"RuntimeLength", "void main() { put(results.length()); }", {60}},
    {"GlobalsStartInOrder",
     "int f() { return two; } int a = f(); int b = a + 1; void main() { put(b); }",
     {3},
     true},
    {"ImplicitSizes", "int a[]; void main() { a[3] = two; put(a[3]); }", {2}, true},
    {"Lists",
     "struct S { float f; int a[2]; }; void main() { S s[] = {{1, {2, 3}}, {two, {5, 6}},}; put(s[1].f); "
     "put(s[one].a[1]); put(s[0].f.xx); }",
     {2, 6, 1, 1},
     true},
    {"Overloads",
     "int f(float x) { return 1; } int f(ivec2 x) { return 2; } void main() { put(f(3)); put(f(ivec2(0))); }",
     {1, 2},
     true},
    {"LaterDefinition",
     "int f(); void main() { put(f()); } int g() { return 4; } int f() { return g(); }",
     {4}},
};

class Execution : public testing::TestWithParam<Program> {};

// The linker does this for real programs.
void call_initializer_first(CompiledShader& compiled) {
    nir::Shader& shader = *compiled.nir;
    nir::Builder builder(shader);
    builder.call(*compiled.initializer, {});
    builder.call(shader.entry, {});
    shader.entry = shader.add_function("start");
    builder.finish(shader.main());
}

TEST_P(Execution, GivesTheExpectedValues) {
    const Program& program = GetParam();
    const std::string source =
        std::string(program.desktop ? desktop_header : es_header) + prologue + program.source;
    CompiledShader compiled = compile(source, nir::Stage::compute, {});
    ASSERT_TRUE(compiled.nir) << info_log(compiled.diagnostics);
    ASSERT_EQ(nir::validate(*compiled.nir), "");
    if (compiled.initializer)
        call_initializer_first(compiled);

    nir::Machine machine;
    std::vector<uint32_t>& buffer = machine.storage_buffers.emplace_back(std::vector<uint32_t>{0, 1, 2, 0});
    buffer.resize(64);
    ASSERT_EQ(nir::interpret(*compiled.nir, machine), "");
    EXPECT_EQ(std::vector<int32_t>(buffer.begin() + 4, buffer.begin() + 4 + buffer[3]), program.expected);
}

INSTANTIATE_TEST_SUITE_P(Parser, Execution, testing::ValuesIn(programs),
                         [](const auto& test) { return test.param.name; });

TEST(Parser, LeavesOutFunctionsThatMainCannotReach) {
    const CompiledShader compiled =
        compile("uniform float u; float idle() { return u; } float leaf() { return 1.0; }"
                "float used() { return leaf(); } void main() { gl_PointSize = used(); }",
                nir::Stage::vertex, {});
    std::vector<std::string_view> names;
    for (const nir::Function& function : compiled.nir->functions)
        names.push_back(function.name);
    EXPECT_EQ(names, (std::vector<std::string_view>{"leaf()", "used()", "main"}));
    EXPECT_TRUE(compiled.nir->variables[0].used) << "static use counts in any function";
}

TEST(Parser, OperationsTakeTheirOperandsHighestPrecision) {
    const CompiledShader compiled =
        compile("#version 100\nprecision mediump float; varying float m; varying highp float h;"
                "void main() { gl_FragColor = vec4(m * 3.0, m + h, 0, 0); }",
                nir::Stage::fragment, {});
    const std::vector<nir::Instr>& body = compiled.nir->main().body;
    EXPECT_TRUE(std::ranges::find(body, nir::Op::fmul, &nir::Instr::op)->relaxed());
    EXPECT_FALSE(std::ranges::find(body, nir::Op::fadd, &nir::Instr::op)->relaxed());
}

} // namespace
} // namespace tepui::glsl
