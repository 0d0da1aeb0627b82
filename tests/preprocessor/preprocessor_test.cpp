// Source text in; tokens, or the first error with its place, out.
#include "../small_stack.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"
#include "util/text.hpp"

#include <gtest/gtest.h>

namespace tepui::glsl {
namespace {

std::string show(const Token& token, const NameTable& names) {
    switch (token.kind) {
    case TokenKind::int_literal: return fmt::format("{}", int32_t(token.value));
    case TokenKind::uint_literal: return fmt::format("{}u", token.value);
    case TokenKind::float_literal: return fmt::format("{}f", token.float_value());
    case TokenKind::bool_literal: return token.value != 0 ? "<true>" : "<false>";
    case TokenKind::identifier: return std::string(names.spelling(token.name()));
    case TokenKind::type_name: return fmt::format("<{}>", names.spelling(token.name()));
    default:
        return token.is_keyword() ? fmt::format("<{}>", spelling(token.kind))
                                  : std::string(spelling(token.kind));
    }
}

// The log, then the tokens with spaces between. Keywords are in angle brackets.
std::string run(const std::string& source, const Options& options = {}) {
    Diagnostics diagnostics(source);
    const TokenStream stream = preprocess(source, nir::Stage::vertex, options, diagnostics);
    EXPECT_EQ(stream.tokens.back().kind, TokenKind::end);
    std::string text = info_log(diagnostics.messages());
    for (size_t i = 0; i + 1 < stream.tokens.size(); i++)
        append(text, "{}{}", i == 0 ? "" : " ", show(stream.tokens[i], stream.names));
    return text;
}

struct Case {
    const char* source;
    const char* expected;
};

void expect_tokens(std::initializer_list<Case> cases) {
    for (const Case& one : cases)
        EXPECT_EQ(run(one.source), one.expected) << one.source;
}

void expect_errors(std::initializer_list<Case> cases) {
    for (const Case& one : cases)
        EXPECT_EQ(run(one.source), fmt::format("0:{}\n", one.expected)) << one.source;
}

std::string repeat(std::string_view text, size_t times) {
    std::string result;
    for (size_t i = 0; i < times; i++)
        result += text;
    return result;
}

TEST(Lexer, SplitsPunctuatorsAndSkipsComments) {
    expect_tokens({
        {"a+++b<<=c>>d>=e^^f&&=g==h!=-=", "a ++ + b <<= c >> d >= e ^^ f && = g == h != -="},
        {"a/*/ x */b/**/c// d\ne", "a b c e"},
        {"// a \\\nb\nc", "c"},
        {"ab\\\ncd\\\r\nef", "abcdef"},
        {"\xef\xbb\xbf#version 130\r\n// caf\xc3\xa9\r\nuint", "<uint>"},
        {"#if 0\ra\r#else\rb\r#endif", "b"},
    });
    EXPECT_EQ(run(std::string("a\0b", 3)), "a");
}

TEST(Lexer, ConvertsLiterals) {
    expect_tokens({
        {"1.5f", "0:1:1: warning: GLSL 1.10 has no 'f' suffix\n1.5f"},
        {"10 010 0x1F 0xE+1 0", "10 8 31 14 + 1 0"},
        {"1. .5 1e2 1.5E-1 09.5 1e50 1e-50 1e999 1e-999", "1f 0.5f 100f 0.15f 9.5f inff 0f inff 0f"},
        {"#version 300 es\n4294967295u 0xffffffff 2.5F 1.0.x true", "4294967295u -1 2.5f 1f . x <true>"},
    });
    expect_errors({
        {"1xyz", "1:1: error: '1xyz' is not a valid number"},
        {"09", "1:1: error: '09' is not a valid number"},
        {"0x", "1:1: error: '0x' is not a valid number"},
        {"#version 130\n1f", "2:1: error: '1f' is not a valid number"},
        {"#define e +1\n1e", "2:1: error: '1e' is not a valid number"},
        {"1u", "1:1: error: GLSL 1.10 has no 'u' suffix"},
        {"#version 100\n1.0f", "2:1: error: GLSL ES 1.00 has no 'f' suffix"},
        {"#version 130\n4294967296", "2:1: error: 4294967296 does not fit in 32 bits"},
    });
}

TEST(Keywords, FollowVersionAndExtensions) {
    expect_tokens({
        {"uint flat mat2x3 lowp attribute sampler2DRect",
         "uint flat mat2x3 lowp <attribute> <sampler2DRect>"},
        {"#version 300 es\nuint flat packed buffer", "<uint> <flat> packed buffer"},
        {"#version 130\nlayout\n#extension GL_ARB_uniform_buffer_object : enable\nlayout", "layout <layout>"},
    });
    expect_errors({
        {"#version 300 es\n varying", "2:2: error: 'varying' is a reserved word in GLSL ES 3.00"},
        {"#version 100\nsampler3D", "2:1: error: 'sampler3D' is a reserved word in GLSL ES 1.00"},
    });
}

TEST(Keywords, DescribeTypes) {
    NameTable names;
    const TypeKeyword& matrix = type_keyword(names.intern("mat4x2"));
    EXPECT_EQ(std::pair(matrix.columns, matrix.rows), (std::pair<uint8_t, uint8_t>(4, 2)));
    const TypeKeyword& sampler = type_keyword(names.intern("usampler2DMSArray"));
    EXPECT_TRUE(sampler.arrayed && sampler.dim == nir::Dim::multisample &&
                sampler.scalar == nir::BaseType::uint32);
    EXPECT_EQ(type_keyword(names.intern("image2D")).scalar, nir::BaseType::float32);
    EXPECT_EQ(type_keyword(names.intern("iimage2D")).scalar, nir::BaseType::int32);
}

TEST(Macros, Expand) {
    expect_tokens({
        {"#define A B + A\n#define B A\nA B", "A + A B + A"},
        {"#define F(a, b) b a\nF((1, 2),\n F(x, y)) F + F", "y x ( 1 , 2 ) F + F"},
        {"#define F(a) [a]\n#define G F\nG(1) G\n(2) F()", "[ 1 ] [ 2 ] [ ]"},
        {"#define F (a) a\nF", "( a ) a"},
        {"#define F() 1\nF() F( )", "1 1"},
        {"#define F(a) a\n#define G F(G\nG)", "G"},
        {"#define F(a) a a\nF(\n#if 0\nx\n#else\n#undef F\ny\n#endif\n) F", "y y F"},
        {"#define J(a, b) a##b\n#define X 1\n#define X2 3\nJ(X, 2) J(, X) J(+, =) J(,) J(a b, c d)",
         "3 1 += a bc d"},
        {"#define J(a, b, c) x a##b##c\nJ(,, z) J(p,, q)", "x z x pq"},
        {"#define A 1 /* x */ + 2\n#define A  1 +\t2 \nA\n#undef A\nA", "1 + 2 A"},
        {"#define float int\nfloat", "<int>"},
        {"#version 310 es\n__VERSION__ GL_ES __LINE__ GL_OES_texture_3D", "310 1 2 GL_OES_texture_3D"},
        {"#version 150 compatibility\nGL_compatibility_profile GL_core_profile", "1 GL_core_profile"},
    });
    expect_errors({
        {"#define A 1+2\n#define A 1 +2", "2:9: error: macro 'A' is redefined differently"},
        {"#define F(a) a\n#define F(b) b", "2:9: error: macro 'F' is redefined differently"},
        {"#define F(a, a)", "1:14: error: expected a new parameter name, not 'a'"},
        {"#define F(a", "1:12: error: expected ',' or ')' after a macro parameter"},
        {"#define F(a) a\nF(1, 2)", "2:1: error: macro 'F' takes 1 arguments, not 2"},
        {"#define F(a) a\n F(1", "2:2: error: the call of macro 'F' has no ')'"},
        {"#define J a ## +\nJ", "2:1: error: pasting 'a' and '+' does not give a token"},
        {"#define GL_X", "1:9: error: the macro name 'GL_X' is reserved"},
        {"#undef __LINE__", "1:8: error: '__LINE__' cannot be undefined"},
    });
}

TEST(Conditionals, ChooseGroups) {
    expect_tokens({
        {"#if 1 + 2 * 3 == 7 && -1 < 0 && (1 << 4 | 1) % 5 == 2 && !~-1\na\n#endif", "a"},
        {"#if 0\na\n#elif 1\nb\n#elif 1 / 0\nc\n#else\nd\n#endif", "b"},
        {"#if 0\n#if nonsense (\n#else junk\n#endif\n#bogus ' @\n#else\na\n#endif", "a"},
        {"#if 0\n/*\n#endif\n*/ x // /*\n /* c */ # /* d */ else\na\n#endif", "a"},
        {"#if 0\nx # else\ny /*\n*/ #else\n#endif\na", "a"},
        {"#define A\n#define D defined(A)\n#if defined A && !defined(B) && D && !B\na\n#endif", "a"},
        {"#version 100\n#if 1 || B / 0\na\n#endif\n#ifndef GL_ES\nb\n#endif", "a"},
        {"#if (-9223372036854775807 - 1) / -1\na\n#endif", "a"},
        {"#\n#pragma anything \xa4\na", "a"},
    });
    expect_errors({
        {"#version 100\n#if B\n#endif", "2:5: error: macro 'B' is not defined"},
        {"#if 1 / 0\n#endif", "1:7: error: division by zero"},
        {"#if 1.5\n#endif", "1:5: error: expected an integer, not '1.5'"},
        {"#if (1\n#endif", "1:7: error: expected ')', not the end of the line"},
        {"#if defined\n#endif", "1:5: error: expected 'defined NAME' or 'defined(NAME)'"},
        {"\n#if 0\n", "2:1: error: this #if has no #endif"},
        {"#if 0\n#else\n#elif 1\n#endif", "3:1: error: #elif after #else"},
        {"#endif", "1:1: error: #endif without #if"},
        {"#if 1\n#endif x", "2:8: error: unexpected 'x' in this directive"},
    });
}

TEST(Directives, ChooseTheLanguage) {
    expect_errors({
        {"#version 400", "1:10: error: GLSL 4.00 is not supported; the versions are 100, 300 es, 310 es, "
                         "110, 120, 130, 140, 150, 330"},
        {"#version 130 core", "1:14: error: GLSL 1.30 has no profile 'core'"},
        {"a\n#version 110", "2:1: error: #version must come before anything else"},
        {"#extension GL_X : require", "1:12: error: extension GL_X is not supported in GLSL 1.10"},
        {"#extension GL_X : enable", "1:12: warning: extension GL_X is not supported in GLSL 1.10"},
        {"#extension all : enable", "1:18: error: 'all' extensions can only be set to warn or disable"},
        {"#version 100\na\n#extension all : warn",
         "3:1: error: #extension must come before the shader's code"},
    });
    EXPECT_EQ(run("a\n#extension GL_ARB_texture_rectangle : enable\nb"), "a b"); // as games do
    EXPECT_EQ(run("__VERSION__ GL_EXT_frag_depth", {.api = Api::es}), "100 1");
    EXPECT_EQ(run("GL_EXT_frag_depth", {.extensions = 0, .api = Api::es}), "GL_EXT_frag_depth");
}

TEST(Directives, RecordWhereTheyTakeEffect) {
    const std::string source =
        "#version 120\na\n#extension GL_EXT_texture_array : enable\nb\n#pragma STDGL invariant(all)\n";
    Diagnostics diagnostics(source);
    const TokenStream stream = preprocess(source, nir::Stage::vertex, {}, diagnostics);
    EXPECT_FALSE(stream.language.has(Extension::ext_texture_array));
    ASSERT_EQ(stream.extension_changes.size(), 1U);
    EXPECT_EQ(stream.extension_changes[0].token, 1U);
    EXPECT_TRUE(stream.extension_changes[0].enabled.intersects(Extension::ext_texture_array));
    EXPECT_EQ(stream.invariant_all, 2U);
}

TEST(Diagnostics, CountLinesAsTheAuthorSeesThem) {
    expect_errors({
        {"a \\\n b\\\n  $", "3:3: error: stray '$' in the shader"},
        {"\r\n\r\n/* \xc3\xa9 */\xc3\xa9", "3:8: error: stray byte 0xc3 in the shader"},
        {"\xef\xbb\xbf @", "1:2: error: stray '@' in the shader"},
        {"a /* b", "1:3: error: this comment is never closed"},
        {"#error no good", "1:1: error: #error no good"},
    });
    EXPECT_EQ(run("#version 330\n#line 20 + 1 7\n\n@"), "7:22:1: error: stray '@' in the shader\n");
    EXPECT_EQ(run("#line 20 3\n__LINE__\n#line 5\n__FILE__"), "21 3");
    EXPECT_EQ(source_line("ab\r\ncd\r\nef", 5), "cd");
}

void expect_limits() {
    std::string doubling = "#define M0\n";
    for (int i = 1; i < 40; i++)
        append(doubling, "#define M{} M{} M{}\n", i, i - 1, i - 1);
    const std::string sources[] = {
        doubling + "M39",
        "#define D(a) a a\n" + repeat("D(", 40) + "x" + repeat(")", 40),
        "#define F(a) a\n" + repeat("F(", 2000) + repeat(")", 2000),
        "#if " + repeat("(", 100000),
        "#if " + repeat("1||2&&3|4^5&6==7<8<<9+1*(", 1000),
        repeat("a", max_token_length + 1),
        repeat(";", max_tokens + 1),
        repeat(" ", max_source_bytes + 1),
    };
    for (const std::string& source : sources)
        EXPECT_NE(run(source).find(" limit of "), std::string::npos) << source.substr(0, 40);
    EXPECT_EQ(run(repeat("#if 1\n", 50000) + "a\n" + repeat("#endif\n", 50000)), "a");
}

TEST(Limits, AreNamedAndHoldOnASmallStack) {
    on_small_stack([] { expect_limits(); });
}

} // namespace
} // namespace tepui::glsl
