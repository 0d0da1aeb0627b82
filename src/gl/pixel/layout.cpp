#include "gl/pixel/layout.hpp"

#include "gl/context.hpp"

namespace tepui::gl {
namespace {

using format::Format;
using format::Numeric;

enum Users : uint8_t { nobody, es_only, desktop_only, everybody };

struct PixelFormatInfo {
    GLenum16 token;
    std::string_view channels;
    Users users;
    bool is_integer = false;
};

constexpr PixelFormatInfo pixel_formats[] = {
    {GL_RGBA, "rgba", everybody},
    {GL_RGB, "rgb", everybody},
    {GL_BGRA, "bgra", everybody},
    {GL_RED, "r", everybody},
    {GL_RG, "rg", everybody},
    {GL_ALPHA, "a", everybody},
    {GL_LUMINANCE, "l", everybody},
    {GL_LUMINANCE_ALPHA, "la", everybody},
    {GL_DEPTH_COMPONENT, "d", everybody},
    {GL_DEPTH_STENCIL, "ds", everybody},
    {GL_STENCIL_INDEX, "s", everybody, true},
    {GL_RGBA_INTEGER, "rgba", everybody, true},
    {GL_RGB_INTEGER, "rgb", everybody, true},
    {GL_RG_INTEGER, "rg", everybody, true},
    {GL_RED_INTEGER, "r", everybody, true},
    {GL_SRGB, "rgb", es_only},
    {GL_SRGB_ALPHA, "rgba", es_only},
    {GL_BGR, "bgr", desktop_only},
    {GL_ABGR_EXT, "abgr", desktop_only},
    {GL_GREEN, "g", desktop_only},
    {GL_BLUE, "b", desktop_only},
    {GL_COLOR_INDEX, "i", desktop_only, true},
    {GL_BGRA_INTEGER, "bgra", desktop_only, true},
    {GL_BGR_INTEGER, "bgr", desktop_only, true},
    {GL_GREEN_INTEGER, "g", desktop_only, true},
    {GL_BLUE_INTEGER, "b", desktop_only, true},
    {GL_ALPHA_INTEGER, "a", desktop_only, true},
    {GL_LUMINANCE_INTEGER_EXT, "l", desktop_only, true},
    {GL_LUMINANCE_ALPHA_INTEGER_EXT, "la", desktop_only, true},
    {red_alpha, "ra", nobody},
    {red_alpha_integer, "ra", nobody, true},
    {depth_in_vector, "d---", nobody},
    {red_alpha_in_vector, "r--a", nobody},
    {alpha_in_vector, "---a", nobody},
};

struct PixelTypeInfo {
    GLenum16 token;
    uint8_t bytes;                      // of one datum
    Numeric numeric = Numeric::unorm;   // unless the format is an integer one
    std::array<uint8_t, 4> fields = {}; // of a packed type, from its first channel
    bool starts_low = false;
    Format whole = Format::none; // for one that serves a single format
};

constexpr PixelTypeInfo pixel_types[] = {
    {GL_UNSIGNED_BYTE, 1},
    {GL_BYTE, 1, Numeric::snorm},
    {GL_UNSIGNED_SHORT, 2},
    {GL_SHORT, 2, Numeric::snorm},
    {GL_UNSIGNED_INT, 4},
    {GL_INT, 4, Numeric::snorm},
    {GL_HALF_FLOAT, 2, Numeric::sfloat},
    {GL_HALF_FLOAT_OES, 2, Numeric::sfloat},
    {GL_FLOAT, 4, Numeric::sfloat},
    {GL_BITMAP, 1},
    {GL_UNSIGNED_BYTE_3_3_2, 1, {}, {3, 3, 2}},
    {GL_UNSIGNED_BYTE_2_3_3_REV, 1, {}, {3, 3, 2}, true},
    {GL_UNSIGNED_SHORT_5_6_5, 2, {}, {5, 6, 5}},
    {GL_UNSIGNED_SHORT_5_6_5_REV, 2, {}, {5, 6, 5}, true},
    {GL_UNSIGNED_SHORT_4_4_4_4, 2, {}, {4, 4, 4, 4}},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, 2, {}, {4, 4, 4, 4}, true},
    {GL_UNSIGNED_SHORT_5_5_5_1, 2, {}, {5, 5, 5, 1}},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, 2, {}, {5, 5, 5, 1}, true},
    {GL_UNSIGNED_INT_8_8_8_8, 4, {}, {8, 8, 8, 8}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, 4, {}, {8, 8, 8, 8}, true},
    {GL_UNSIGNED_INT_10_10_10_2, 4, {}, {10, 10, 10, 2}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 4, {}, {10, 10, 10, 2}, true},
    {.token = GL_UNSIGNED_INT_10F_11F_11F_REV, .bytes = 4, .whole = Format::b10g11r11_ufloat_pack32},
    {.token = GL_UNSIGNED_INT_5_9_9_9_REV, .bytes = 4, .whole = Format::e5b9g9r9_ufloat_pack32},
    {.token = GL_UNSIGNED_INT_24_8, .bytes = 4, .whole = Format::d24_unorm_s8_uint_pack32},
    {.token = GL_FLOAT_32_UNSIGNED_INT_24_8_REV, .bytes = 4, .whole = Format::d32_sfloat_s8_uint},
};

template <class Row, size_t count>
const Row* find_row(const Row (&rows)[count], GLenum token) {
    const Row* found = std::ranges::find(rows, token, &Row::token);
    return found != std::end(rows) ? found : nullptr;
}

// Only ES has this pair.
bool is_padded_rgb(PixelType pixel_type) {
    return pixel_type.format == GL_RGB && pixel_type.type == GL_UNSIGNED_INT_2_10_10_10_REV;
}

Format plain_format(const PixelLayout& layout, const PixelTypeInfo& type) {
    const std::string_view channels = layout.channels;
    const format::Description& bits = layout.bits;
    if (channels == "d")
        return type.token == GL_UNSIGNED_SHORT ? Format::d16_unorm
               : type.token == GL_UNSIGNED_INT ? Format::d32_unorm
               : type.token == GL_FLOAT        ? Format::d32_sfloat
                                               : Format::none;
    if (channels == "s")
        return type.token == GL_UNSIGNED_BYTE ? Format::s8_uint : Format::none;
    if (type.fields[0] == 0 && (std::string_view("rgba").starts_with(channels) || channels[0] == 'l' ||
                                channels == "a" || channels == "ra" || channels.ends_with("--a")))
        return format::array_format(channels.size(), 8 * type.bytes, bits.numeric);
    const auto found = std::ranges::find_if(format::descriptions, [&](const format::Description& other) {
        return other.color == bits.color && other.numeric == bits.numeric &&
               other.block_bytes == bits.block_bytes;
    });
    return channels.size() >= 3 && channels[0] != 'd' && found != format::descriptions.end()
               ? static_cast<Format>(found - format::descriptions.begin())
               : Format::none;
}

} // namespace

std::optional<PixelLayout> layout_of(PixelType pixel_type) {
    const PixelFormatInfo* format = find_row(pixel_formats, pixel_type.format);
    const PixelTypeInfo* type = find_row(pixel_types, pixel_type.type);
    if (!format || !type)
        return std::nullopt;
    const std::string_view channels = format->channels;
    PixelLayout layout = {channels, describe(type->whole), type->whole, type->bytes};
    const bool is_index = channels == "s" || channels == "i";
    if (type->whole != Format::none || channels == "ds") {
        const bool suits = layout.bits.has_depth() ? channels == "ds" : pixel_type.format == GL_RGB;
        return suits ? std::optional(layout) : std::nullopt;
    }
    if (type->token == GL_BITMAP) {
        layout.bits = {.block_bytes = 1, .block_width = 8};
        return is_index ? std::optional(layout) : std::nullopt;
    }
    const size_t fields = type->fields.size() - std::ranges::count(type->fields, 0);
    if ((fields != 0 && (fields != channels.size() || channels == "bgr") && !is_padded_rgb(pixel_type)) ||
        (format->is_integer && !is_index && type->numeric == Numeric::sfloat))
        return std::nullopt;

    layout.bits.block_bytes = type->bytes * (fields != 0 ? 1 : channels.size());
    layout.bits.numeric = !format->is_integer || type->numeric == Numeric::sfloat ? type->numeric
                          : type->numeric == Numeric::snorm                       ? Numeric::sint
                                                                                  : Numeric::uint;
    for (unsigned i = 0, used = 0; i < channels.size(); ++i) {
        const uint8_t width = fields != 0 ? type->fields[i] : 8 * type->bytes;
        const uint8_t shift = fields != 0 && !type->starts_low ? 8 * type->bytes - used - width : used;
        const size_t channel = std::string_view("rgba").find(channels[i]);
        if (channels[i] != '-')
            layout.bits.color[channel < 4 && channels.size() > 1 ? channel : 0] = {shift, width};
        used += width;
    }
    layout.plain = plain_format(layout, *type);
    return layout;
}

bool is_integer_format(GLenum format) {
    const PixelFormatInfo* info = find_row(pixel_formats, format);
    return info && info->is_integer && format != GL_STENCIL_INDEX && format != GL_COLOR_INDEX;
}

bool check_pixel_type(Context& ctx, PixelType pixel_type) {
    const PixelFormatInfo* format = find_row(pixel_formats, pixel_type.format);
    if (!ctx.knows(pixel_type.format) || !format ||
        (format->users & (ctx.is_desktop() ? desktop_only : es_only)) == 0)
        return ctx.fail(GL_INVALID_ENUM, "invalid pixel format");
    if (!ctx.knows(pixel_type.type) || !find_row(pixel_types, pixel_type.type))
        return ctx.fail(GL_INVALID_ENUM, "invalid pixel type");
    const bool is_bad_token =
        pixel_type.type == GL_BITMAP || pixel_type.format == GL_DEPTH_STENCIL ||
        (format->is_integer && (pixel_type.type == GL_FLOAT || pixel_type.type == GL_HALF_FLOAT));
    return !ctx.is_desktop() || (layout_of(pixel_type) && !is_padded_rgb(pixel_type)) ||
           ctx.fail(is_bad_token ? GL_INVALID_ENUM : GL_INVALID_OPERATION,
                    "the format and the type don't go together");
}

} // namespace tepui::gl
