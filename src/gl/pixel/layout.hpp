// What the `format` and `type` arguments of a transfer mean.
#pragma once

#include "format/format.hpp"
#include "gl/types.hpp"

#include <string_view>

namespace tepui::gl {

struct PixelType {
    GLenum format;
    GLenum type;

    bool operator==(const PixelType&) const = default;
};

// Formats of GL's own, which no program can name.
inline constexpr GLenum red_alpha = 1, red_alpha_integer = 2, depth_in_vector = 3, red_alpha_in_vector = 4,
                        alpha_in_vector = 5;

struct DepthAndStencil {
    float depth;
    uint32_t stencil;
};
inline constexpr PixelType depth_and_stencil_type = {GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV};

struct PixelLayout {
    // In memory order, from r, g, b, a, l for luminance, d for depth, s for stencil and i for a colour index.
    std::string_view channels;
    // Luminance, and any channel that is alone, is described as red. A bitmap has blocks of eight pixels.
    format::Description bits;
    // The same, as format::convert() takes it, with luminance and alpha filling the channels from red. May be
    // `none`.
    format::Format plain = format::Format::none;
    uint8_t datum_bytes = 1;
};

// Nothing if they don't go together.
std::optional<PixelLayout> layout_of(PixelType pixel_type);
bool is_integer_format(GLenum format);
// Raises GL_INVALID_ENUM for a token that is no format or no type. In ES, they may still not go together.
bool check_pixel_type(Context& ctx, PixelType pixel_type);

} // namespace tepui::gl
