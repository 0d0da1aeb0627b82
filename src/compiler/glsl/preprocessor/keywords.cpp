// What keywords denote. A type's description is read from its spelling at compile time.
#include "compiler/glsl/preprocessor/keywords.hpp"

namespace tepui::glsl {
namespace {

constexpr TypeKeyword type_spelt(std::string_view text) {
    using enum nir::BaseType;
    using Class = TypeKeyword::Class;
    if (text == "void")
        return {};
    if (text == "atomic_uint")
        return {Class::atomic_uint, uint32};

    TypeKeyword type = {Class::numeric};
    if (!text.starts_with("image"))
        type.scalar = text[0] == 'i' ? int32 : text[0] == 'u' ? uint32 : text[0] == 'b' ? boolean : float32;
    if (contains_text(text, "sampler") || contains_text(text, "image")) {
        type.type_class = contains_text(text, "image") ? Class::image : Class::sampler;
        type.dim = dimension_spelt(text);
        type.arrayed = contains_text(text, "Array");
        type.shadow = contains_text(text, "Shadow");
    } else if (contains_text(text, "vec") || text.starts_with("mat")) {
        type.rows = uint8_t(text.back() - '0');
        type.columns = text.starts_with("mat") ? uint8_t(text[3] - '0') : 1;
    }
    return type;
}

constexpr auto type_keywords = [] {
    std::array<TypeKeyword, known_words.size()> types;
    for (size_t i = 0; i < types.size(); i++)
        types[i] =
            known_words[i].kind == TokenKind::type_name ? type_spelt(known_words[i].spelling) : TypeKeyword{};
    return types;
}();

} // namespace

const TypeKeyword& type_keyword(Name name) {
    return type_keywords[uint32_t(name)];
}

std::string_view spelling(TokenKind kind) {
    switch (kind) {
    case TokenKind::end: return "end of input";
    case TokenKind::newline: return "end of line";
    case TokenKind::identifier: return "identifier";
    case TokenKind::int_literal:
    case TokenKind::uint_literal:
    case TokenKind::float_literal:
    case TokenKind::number: return "number";
    case TokenKind::bool_literal: return "true or false";
    case TokenKind::type_name: return "type name";
    default: break;
    }
    if (kind <= TokenKind::hash_hash)
        return punctuators[size_t(kind) - size_t(first_punctuator)];
    const auto* word = std::find_if(known_words.begin(), known_words.end(),
                                    [kind](const Word& candidate) { return candidate.kind == kind; });
    return word != known_words.end() ? word->spelling : "token";
}

} // namespace tepui::glsl
