// The tokens that the preprocessor hands to the parser.
#pragma once

#include "compiler/glsl/preprocessor/diagnostics.hpp"
#include "compiler/nir/info.hpp"

#include <bit>
#include <cstdint>
#include <string_view>

namespace tepui::glsl {

// An interned spelling. Ids are dense, so that what is known of a name can live in a vector.
enum class Name : uint32_t {};

enum class TokenKind : uint8_t {
    end,
    identifier,
    int_literal,
    uint_literal,
    float_literal,
    bool_literal,
    type_name, // A built-in type, void included: see type_keyword.

    // In the order of the spellings in keywords.cpp.
    left_paren,
    right_paren,
    left_bracket,
    right_bracket,
    left_brace,
    right_brace,
    dot,
    comma,
    colon,
    semicolon,
    question,
    bang,
    tilde,
    plus_plus,
    minus_minus,
    star,
    slash,
    percent,
    plus,
    minus,
    shift_left,
    shift_right,
    less,
    greater,
    less_equal,
    greater_equal,
    equal_equal,
    not_equal,
    amp,
    caret,
    pipe,
    amp_amp,
    caret_caret,
    pipe_pipe,
    assign,
    star_assign,
    slash_assign,
    percent_assign,
    plus_assign,
    minus_assign,
    shift_left_assign,
    shift_right_assign,
    amp_assign,
    caret_assign,
    pipe_assign,
    hash,
    hash_hash,

    // A word is a keyword only in the versions that have it; elsewhere it is an identifier or an error.
    // Qualifiers run from kw_attribute to kw_layout.
    kw_attribute,
    kw_varying,
    kw_const,
    kw_uniform,
    kw_buffer,
    kw_shared,
    kw_in,
    kw_out,
    kw_inout,
    kw_centroid,
    kw_patch,
    kw_flat,
    kw_smooth,
    kw_noperspective,
    kw_invariant,
    kw_coherent,
    kw_volatile,
    kw_restrict,
    kw_readonly,
    kw_writeonly,
    kw_lowp,
    kw_mediump,
    kw_highp,
    kw_layout,
    kw_precision,
    kw_struct,
    kw_if,
    kw_else,
    kw_switch,
    kw_case,
    kw_default,
    kw_for,
    kw_while,
    kw_do,
    kw_break,
    kw_continue,
    kw_return,
    kw_discard,

    // These and the two hashes never leave the preprocessor.
    reserved,
    number,
    stray,
    newline,
    parameter,
    macro_end,
};

struct Token {
    TokenKind kind = TokenKind::end;
    bool space_before = false;
    bool never_expands = false;
    // A literal's bits, or the Name of an identifier, a type or a keyword.
    uint32_t value = 0;
    // For a token from a macro's body, that of the macro's use.
    Location location = 0;

    Name name() const { return Name(value); }
    float float_value() const { return std::bit_cast<float>(value); }
    bool is_keyword() const { return kind >= TokenKind::kw_attribute && kind <= TokenKind::kw_discard; }
};

// The text of a punctuator or keyword, or a description such as "identifier".
std::string_view spelling(TokenKind kind);

// What a TokenKind::type_name token denotes.
struct TypeKeyword {
    enum class Class : uint8_t { void_type, numeric, sampler, image, atomic_uint };
    using Scalar = nir::BaseType;
    using Dim = nir::Dim;

    Class type_class = Class::void_type;
    Scalar scalar = Scalar::float32; // For a sampler or image, that of its texels.
    uint8_t rows = 1;                // The width of a vector or of a matrix's column.
    uint8_t columns = 1;
    Dim dim = Dim::d2;
    bool arrayed = false;
    bool shadow = false;
};

// Every keyword's Name is below this, the same in every compile.
inline constexpr uint32_t max_keywords = 256;

const TypeKeyword& type_keyword(Name name);

} // namespace tepui::glsl
