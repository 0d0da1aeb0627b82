// Integer and floating-point literals, and the versions that allow their suffixes.
#include "compiler/glsl/preprocessor/literals.hpp"

#include "util/text.hpp"

#include <charconv>
#include <limits>

namespace tepui::glsl {
namespace {

bool has_suffix(std::string_view text, char lower_case) {
    return (text.back() | 0x20) == lower_case;
}

// from_chars leaves the value alone when it is out of range; GLSL wants infinity or zero.
float saturated_float(std::string_view text) {
    double wide = 0;
    const bool fits = std::from_chars(text.begin(), text.end(), wide).ec == std::errc{};
    const bool tiny = fits ? wide < 1 : text.find('-') != std::string_view::npos;
    return tiny ? 0.0F : std::numeric_limits<float>::infinity();
}

std::optional<float> float_value(std::string_view text) {
    if (has_suffix(text, 'f'))
        text.remove_suffix(1);
    float value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (end != text.end() || text.find_first_of(".eE") == std::string_view::npos)
        return std::nullopt;
    return error == std::errc{} ? value : saturated_float(text);
}

} // namespace

std::optional<uint64_t> integer_value(std::string_view text) {
    if (has_suffix(text, 'u'))
        text.remove_suffix(1);
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    const int base = hexadecimal ? 16 : text.starts_with('0') ? 8 : 10;
    uint64_t value = std::numeric_limits<uint64_t>::max();
    const auto [end, error] = std::from_chars(text.begin() + (hexadecimal ? 2 : 0), text.end(), value, base);
    if (end != text.end() || error == std::errc::invalid_argument)
        return std::nullopt;
    return value;
}

void convert_literal(Token& token, std::string_view text, const Language& language,
                     Diagnostics& diagnostics) {
    bool suffix_allowed = true;
    if (const std::optional<uint64_t> integer = integer_value(text)) {
        token.kind = has_suffix(text, 'u') ? TokenKind::uint_literal : TokenKind::int_literal;
        token.value = uint32_t(*integer);
        const bool has_32_bits = language.at_least(300, 130);
        suffix_allowed = token.kind == TokenKind::int_literal || has_32_bits;
        if (*integer != token.value && has_32_bits)
            diagnostics.error(token.location, fmt::format("{} does not fit in 32 bits", text));
    } else if (const std::optional<float> real = float_value(text)) {
        token.kind = TokenKind::float_literal;
        token.value = std::bit_cast<uint32_t>(*real);
        suffix_allowed = !has_suffix(text, 'f') || language.at_least(300, 120);
    } else {
        diagnostics.error(token.location, fmt::format("'{}' is not a valid number", text));
    }
    if (suffix_allowed)
        return;
    std::string message = fmt::format("{} has no '{}' suffix", language.name(), text.back());
    // Shipped programs write 1.0f in GLSL 1.10.
    if (token.kind == TokenKind::float_literal && !language.es)
        diagnostics.warning(token.location, std::move(message));
    else
        diagnostics.error(token.location, std::move(message));
}

} // namespace tepui::glsl
