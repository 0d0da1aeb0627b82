// The words that every compile knows, and the versions in which each is a keyword or reserved. The table is
// flattened at compile time; a word's position in it is its Name.
#pragma once

#include "compiler/glsl/preprocessor/characters.hpp"
#include "compiler/glsl/preprocessor/language.hpp"
#include "compiler/glsl/preprocessor/token.hpp"

#include <algorithm>
#include <array>

namespace tepui::glsl {

struct Word {
    std::string_view spelling; // In words::groups, several with spaces between.
    TokenKind kind = TokenKind::identifier;
    Since keyword = {};
    Since reserved = {};     // Where it is not a keyword.
    Since no_keyword = {};   // From here on it is only reserved.
    Since not_reserved = {}; // From here on it is an identifier again.
};

namespace words {

using enum TokenKind;
using enum Extension;

inline constexpr Since always = {100, 110};
inline constexpr Since with_integers = {300, 130};
inline constexpr Since with_memory = {310, 420,
                                      arb_shader_image_load_store | arb_shader_storage_buffer_object};
inline constexpr Since with_desktop_images = {never, 420, arb_shader_image_load_store};
inline constexpr Since with_layout = {
    300, 140,
    arb_compute_shader | arb_tessellation_shader | arb_explicit_attrib_location |
        arb_explicit_uniform_location | arb_fragment_coord_conventions | arb_separate_shader_objects |
        arb_shader_atomic_counters | arb_shader_image_load_store | arb_shader_storage_buffer_object |
        arb_shading_language_420pack | arb_uniform_buffer_object};

inline constexpr Word groups[] = {
    {"define undef ifdef ifndef elif endif error pragma extension version line defined __LINE__ __FILE__"},
    {"attribute", kw_attribute, always, always, {300}},
    {"varying", kw_varying, always, always, {300}},
    {"const", kw_const, always},
    {"uniform", kw_uniform, always},
    {"buffer", kw_buffer, {310, 430, arb_shader_storage_buffer_object}},
    {"shared", kw_shared, {310, 430, arb_compute_shader}},
    {"in", kw_in, always},
    {"out", kw_out, always},
    {"inout", kw_inout, always},
    {"centroid", kw_centroid, {300, 120}},
    {"patch", kw_patch, {never, 400, arb_tessellation_shader}, {300}},
    {"flat", kw_flat, with_integers, {100}},
    {"smooth", kw_smooth, with_integers},
    {"noperspective", kw_noperspective, {never, 130}, {300}},
    {"invariant", kw_invariant, {100, 120}},
    {"coherent", kw_coherent, with_memory, {300}},
    {"volatile", kw_volatile, with_memory, always},
    {"restrict", kw_restrict, with_memory, {300}},
    {"readonly", kw_readonly, with_memory, {300}},
    {"writeonly", kw_writeonly, with_memory, {300}},
    {"lowp", kw_lowp, {100, 130}, {100, 120}},
    {"mediump", kw_mediump, {100, 130}, {100, 120}},
    {"highp", kw_highp, {100, 130}, {100, 120}},
    {"precision", kw_precision, {100, 130}, {100, 120}},
    {"layout", kw_layout, with_layout},
    {"struct", kw_struct, always},
    {"if", kw_if, always},
    {"else", kw_else, always},
    {"switch", kw_switch, with_integers, always},
    {"case", kw_case, with_integers},
    {"default", kw_default, with_integers, always},
    {"for", kw_for, always},
    {"while", kw_while, always},
    {"do", kw_do, always},
    {"break", kw_break, always},
    {"continue", kw_continue, always},
    {"return", kw_return, always},
    {"discard", kw_discard, always},
    {"true false", bool_literal, always},

    {"void float int bool vec2 vec3 vec4 ivec2 ivec3 ivec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D "
     "samplerCube",
     type_name, always},
    {"mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4", type_name, {300, 120}},
    {"uint uvec2 uvec3 uvec4 samplerCubeShadow isampler2D isampler3D isamplerCube isampler2DArray usampler2D "
     "usampler3D usamplerCube usampler2DArray",
     type_name, with_integers},
    {"sampler1D sampler1DShadow", type_name, {never, 110}, always},
    {"sampler3D", type_name, {300, 110, oes_texture_3d}, always},
    {"sampler2DShadow", type_name, {300, 110, ext_shadow_samplers}, always},
    {"sampler2DArray sampler2DArrayShadow", type_name, {300, 130, ext_texture_array}},
    {"sampler1DArray sampler1DArrayShadow", type_name, {never, 130, ext_texture_array}, {300}},
    {"isampler1D isampler1DArray usampler1D usampler1DArray", type_name, {never, 130}, {300}},
    {"sampler2DRect sampler2DRectShadow", type_name, {never, 140, arb_texture_rectangle}, always},
    {"samplerBuffer", type_name, {never, 140}, with_integers},
    {"isampler2DRect usampler2DRect isamplerBuffer usamplerBuffer", type_name, {never, 140}, {300}},
    {"sampler2DMS isampler2DMS usampler2DMS", type_name, {310, 150, arb_texture_multisample}, {300}},
    {"sampler2DMSArray isampler2DMSArray usampler2DMSArray",
     type_name,
     {320, 150, arb_texture_multisample | oes_texture_storage_multisample_2d_array},
     {300}},
    {"samplerExternalOES", type_name, {never, never, oes_egl_image_external | oes_egl_image_external_essl3}},
    {"image2D image3D imageCube image2DArray iimage2D iimage3D iimageCube iimage2DArray uimage2D uimage3D "
     "uimageCube uimage2DArray",
     type_name,
     {310, 420, arb_shader_image_load_store},
     with_integers},
    {"image1D iimage1D uimage1D image1DArray iimage1DArray uimage1DArray imageBuffer iimageBuffer "
     "uimageBuffer",
     type_name, with_desktop_images, with_integers},
    {"image2DRect iimage2DRect uimage2DRect image2DMS iimage2DMS uimage2DMS image2DMSArray iimage2DMSArray "
     "uimage2DMSArray",
     type_name,
     with_desktop_images,
     {310}},
    {"imageCubeArray iimageCubeArray uimageCubeArray", type_name, with_desktop_images},
    {"samplerCubeArray samplerCubeArrayShadow isamplerCubeArray usamplerCubeArray",
     type_name,
     {never, 400, arb_texture_cube_map_array}},
    {"atomic_uint", type_name, {310, 420, arb_shader_atomic_counters}, {300}},

    {.spelling =
         "asm class union enum typedef template this goto inline noinline public static extern external "
         "interface long short double half fixed unsigned input output hvec2 hvec3 hvec4 dvec2 dvec3 "
         "dvec4 fvec2 fvec3 fvec4 sampler3DRect sizeof cast namespace using",
     .reserved = always},
    {.spelling = "superp", .reserved = {100, 130}},
    {.spelling = "common partition active filter", .reserved = with_integers},
    {.spelling = "image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow",
     .reserved = {never, 130}},
    {.spelling = "resource sample subroutine", .reserved = {300}},

    {.spelling = "packed", .reserved = always, .not_reserved = {300, 140, arb_uniform_buffer_object}},
    {.spelling = "row_major",
     .reserved = {never, 130},
     .not_reserved = {300, 140, arb_uniform_buffer_object}},
};

constexpr size_t total() {
    size_t total = 0;
    for (const Word& group : groups)
        total += count_words(group.spelling);
    return total;
}

} // namespace words

inline constexpr auto known_words = [] {
    std::array<Word, words::total()> flat;
    size_t next = 0;
    for (const Word& group : words::groups) {
        for_each_word(group.spelling, [&](std::string_view spelling) {
            flat[next] = group;
            flat[next++].spelling = spelling;
        });
    }
    return flat;
}();
static_assert(known_words.size() <= max_keywords);

consteval Name known_name(std::string_view spelling) {
    uint32_t index = 0;
    while (known_words.at(index).spelling != spelling)
        index++;
    return Name(index);
}

// The dimension that the name of a sampler type or of a texture function holds.
constexpr nir::Dim dimension_spelt(std::string_view text) {
    using enum nir::Dim;
    constexpr std::pair<std::string_view, nir::Dim> marks[] = {
        {"1D", d1},         {"3D", d3},          {"Cube", cube},         {"Rect", rect},
        {"Buffer", buffer}, {"MS", multisample}, {"External", external},
    };
    for (const auto& [mark, dim] : marks) {
        if (contains_text(text, mark))
            return dim;
    }
    return d2;
}

// A keyword's kind, TokenKind::reserved or TokenKind::identifier.
inline TokenKind classify_word(Name name, const Language& language) {
    if (uint32_t(name) >= known_words.size())
        return TokenKind::identifier;
    const Word& word = known_words[uint32_t(name)];
    if (language.has(word.keyword) && !language.has(word.no_keyword))
        return word.kind;
    return language.has(word.reserved) && !language.has(word.not_reserved) ? TokenKind::reserved
                                                                           : TokenKind::identifier;
}

inline constexpr TokenKind first_punctuator = TokenKind::left_paren;
inline constexpr std::array<std::string_view, 47> punctuators = {
    "(",  ")",  "[", "]",  "{",  "}",  ".",  ",",  ":",   ";",   "?",  "!",  "~",  "++", "--", "*",
    "/",  "%",  "+", "-",  "<<", ">>", "<",  ">",  "<=",  ">=",  "==", "!=", "&",  "^",  "|",  "&&",
    "^^", "||", "=", "*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|=", "#",  "##"};
static_assert(size_t(first_punctuator) + punctuators.size() == size_t(TokenKind::hash_hash) + 1);

} // namespace tepui::glsl
