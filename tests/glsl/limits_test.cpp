// Malformed and huge shaders: each limit is named when it is passed, within a small stack and bounded memory.
#include "../small_stack.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/glsl/parser/limits.hpp"
#include "util/text.hpp"

#include <gtest/gtest.h>

#include <malloc.h>

namespace tepui::glsl {
namespace {

std::string repeated(std::string_view text, size_t count) {
    std::string all;
    while (count-- > 0)
        all += text;
    return all;
}

// `pattern` for each n from 0: {0} is n and {1} is n + 1.
std::string numbered(const char* pattern, size_t count) {
    std::string all;
    for (size_t n = 0; n < count; ++n)
        all += fmt::format(fmt::runtime(pattern), n, n + 1);
    return all;
}

std::string shader_with(const std::string& body, const std::string& globals = "") {
    return "#version 330\n#extension GL_ARB_arrays_of_arrays : enable\n"
           "#extension GL_ARB_shading_language_420pack : enable\n"
           "uniform int u, a[4]; uniform bool b; int f(int x) { return x; }\n" +
           globals + "void main() { int i = u; " + body + " gl_PointSize = float(i); }";
}

// The info log, from a thread with the smallest stack that we promise to work on.
std::string log_on_small_stack(const std::string& source) {
    std::string log;
    on_small_stack([&] { log = info_log(compile(source, nir::Stage::vertex, {}).diagnostics); });
    return log;
}

TEST(ParserLimits, NestingIsRefusedBeforeTheStackEnds) {
    struct Shape {
        const char *before, *open, *middle, *close;
    };
    const Shape shapes[] = {
        {"i = ", "(", "i", ")"},
        {"i = ", "f(", "i", ")"},
        {"i = ", "abs(", "i", ")"},
        {"i = ", "int(", "i", ")"},
        {"i = ", "a[", "i", "]"},
        {"i = ", "- ", "i", ""},
        {"", "i = ", "i", ""},
        {"i = ", "i + f(", "i", ")"},
        {"i = ", "(i, ", "i", ")"},
        {"i = ", "b ? f(", "i", ") : 0"},
        {"i = ", "b ? 0 : ", "i", ""},
        {"i = ", "int(b && 0 < f(", "i", "))"},
        {"i = ", "int(b || b ^^ b && b == i < i + i * (", "i", "))"},
        {"i = ", "int[](", "i", ")[0]"},
        {"", "{", "", "}"},
        {"", "if (i++ > 0) ", "", ""},
        {"", "for (int j = 0; j < i; j++) ", "", ""},
        {"", "do {", "", "} while (b);"},
        {"", "switch (i) { case 1: ", ";", "}"},
    };
    for (const Shape& shape : shapes) {
        const auto nested = [&](size_t depth) {
            return shader_with(shape.before + repeated(shape.open, depth) + shape.middle +
                               repeated(shape.close, depth) + ";");
        };
        EXPECT_EQ(log_on_small_stack(nested(12)), "") << shape.open;
        EXPECT_NE(log_on_small_stack(nested(2000)).find("nest deeper than the limit of 128"),
                  std::string::npos)
            << shape.open;
    }
}

TEST(ParserLimits, EachIsNamed) {
    const std::pair<std::string, uint32_t> cases[] = {
        {shader_with("int x" + repeated("[1]", 40) + ";"), max_type_nesting},
        {shader_with("", "struct S0 { int x; };" + numbered("struct S{1} {{ S{0} x; }};", 40)),
         max_type_nesting},
        {shader_with("", "struct S0 { int x; };" + numbered("struct S{1} {{ S{0} x, y; }};", 30)),
         max_type_scalars},
        {shader_with("int x[2000000000];"), max_type_scalars},
        {shader_with("vec4 x[20000]; x[u].y = 1.0;"), max_variable_scalars},
        {shader_with("", "vec4 x[20000];"), max_variable_scalars},
        {shader_with("x[100000] = 1;", "int x[];"), max_variable_scalars},
        {shader_with("", "struct S {" + numbered("int x{0};", 5000) + "};"), max_members},
        {shader_with("", "void g(" + repeated("int, ", 300) + "int);"), max_parameters},
        {shader_with("", numbered("void g(int x[{1}]);", 300)), max_overloads},
        {shader_with("", "const int c0[] = {1, 2}; const int big[][2] = {" + repeated("c0,", 30000) + "};" +
                             numbered("const int d{0}[][30000][2] = {{big}};", 20)),
         max_aggregate_scalars},
        {shader_with("mat4 m = mat4(u);" + repeated("m *= m;", 40000)), max_shader_instructions},
    };
    for (const auto& [source, limit] : cases) {
        const std::string log = log_on_small_stack(source);
        EXPECT_NE(log.find(fmt::format("limit of {}", limit)), std::string::npos) << log;
    }
}

TEST(ParserLimits, LongFlatShadersCompile) {
    EXPECT_EQ(log_on_small_stack(shader_with(numbered("if (i == {0}) i = a[u] + {1}; else ", 5000) + ";")),
              "");
    EXPECT_EQ(log_on_small_stack(shader_with("i = i" + repeated(" * u + 1", 20000) + ";")), "");
    EXPECT_EQ(
        log_on_small_stack(shader_with(
            "i = g5000();", "int g0() { return u; }" + numbered("int g{1}() {{ return g{0}(); }}", 5000))),
        "");
}

TEST(ParserLimits, CodeGrowsWithTheSource) {
    for (const char* statement :
         {"i = i * u + {0};", "if (i > {0}) i = a[i];", "int v{0} = i * {1}; i += v{0};",
          "int v{0} = a[i]; if (v{0} > {0}) break; i += v{0};",
          "int v{0} = u; for (int j = 0; j < i; j++) v{0} += a[j]; i ^= v{0};"}) {
        const auto size = [&](size_t count) {
            const CompiledShader compiled = compile(
                shader_with("while (b) {" + numbered(statement, count) + "}"), nir::Stage::vertex, {});
            return compiled.nir->main().body.size() + compiled.nir->main().lists.size();
        };
        EXPECT_LE(size(2000), 11 * size(200)) << statement;
    }
}

// Under the sanitizers it is LeakSanitizer that judges.
TEST(ParserLimits, CompilesLeakNothing) {
    const std::string source =
        shader_with("struct S { int x[2]; } s = S(int[](1, i)); switch (f(s.x[u])) { case 1: i++; }");
    const auto compile_many = [&](size_t count) {
        for (size_t n = 0; n < count; ++n) {
            const bool whole = n % 2 == 0;
            const std::string text = whole ? source : source.substr(0, source.size() - 1 - n / 2 % 90);
            ASSERT_EQ(compile(text, nir::Stage::vertex, {}).nir != nullptr, whole) << text;
        }
    };
    compile_many(360);
    const size_t before = mallinfo2().uordblks;
    compile_many(10000);
    // Less than any leak: the allocator's caches count as memory in use.
    EXPECT_LE(mallinfo2().uordblks, before + 10000);
}

} // namespace
} // namespace tepui::glsl
