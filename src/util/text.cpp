// Compiles fmt privately, so that a host program's own copy can never be mixed with ours.
#include "util/text.hpp"

#include <fmt/format-inl.h>

namespace fmt::detail {

// What fmt's headers declare and leave to its library.
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);

} // namespace fmt::detail

namespace tepui {

void append_formatted(std::string& text, fmt::string_view pattern, fmt::format_args arguments) {
    text += fmt::vformat(pattern, arguments);
}

} // namespace tepui
