#include "amd/sim/image/format.hpp"

#include <initializer_list>

namespace tepui::amd::sim {
namespace {

using tepui::sim::Codec;
using tepui::sim::Number;
using tepui::sim::TexelFormat;
using Widths = std::array<uint8_t, 4>;
using FormatTable = std::array<TexelFormat, 192>;

// Each layout takes consecutive numbers, one for each of its number types.
void add_formats(FormatTable& table, unsigned first, Widths widths, std::initializer_list<Number> numbers) {
    for (Number number : numbers) {
        TexelFormat& format = table[first++];
        format.codec = Codec(widths, number);
        format.element_bytes = format.codec.bytes();
    }
}

void add_buffer_formats(FormatTable& table) {
    using enum Number;
    const auto fixed = {unorm, snorm, uscaled, sscaled, uint, sint};
    const auto all = {unorm, snorm, uscaled, sscaled, uint, sint, real};
    const auto words = {uint, sint, real};
    add_formats(table, 1, {8}, fixed);
    add_formats(table, 7, {16}, all);
    add_formats(table, 14, {8, 8}, fixed);
    add_formats(table, 20, {32}, words);
    add_formats(table, 23, {16, 16}, all);
    add_formats(table, 36, {11, 11, 10}, {real});
    add_formats(table, 43, {10, 11, 11}, {real});
    add_formats(table, 44, {2, 10, 10, 10}, fixed);
    add_formats(table, 50, {10, 10, 10, 2}, fixed);
    add_formats(table, 56, {8, 8, 8, 8}, fixed);
    add_formats(table, 62, {32, 32}, words);
    add_formats(table, 65, {16, 16, 16, 16}, all);
    add_formats(table, 72, {32, 32, 32}, words);
    add_formats(table, 75, {32, 32, 32, 32}, words);
}

void add_image_formats(FormatTable& table) {
    using enum Number;
    add_formats(table, 128, {8}, {srgb});
    add_formats(table, 129, {8, 8}, {srgb});
    add_formats(table, 130, {8, 8, 8, 8}, {srgb});
    add_formats(table, 132, {9, 9, 9, 5}, {shared_exponent});
    add_formats(table, 133, {5, 6, 5}, {unorm});
    add_formats(table, 134, {5, 5, 5, 1}, {unorm});
    add_formats(table, 135, {1, 5, 5, 5}, {unorm});
    add_formats(table, 136, {4, 4, 4, 4}, {unorm});
    add_formats(table, 137, {4, 4}, {unorm});
    add_formats(table, 141, {24, 8}, {unorm, uint});
    add_formats(table, 143, {8, 24}, {unorm, uint});
    add_formats(table, 145, {32, 32}, {uint, real});
}

void add_compressed_formats(FormatTable& table) {
    using namespace tepui::sim;
    unsigned next = 169;
    const auto add = [&](uint8_t bytes, BlockDecoder decoder, std::initializer_list<Number> numbers) {
        for (Number number : numbers)
            table[next++] = {Codec({16, 16, 16, 16}, number), decoder, bytes};
    };
    add(8, decode_bc1, {Number::unorm, Number::srgb});
    add(16, decode_bc2, {Number::unorm, Number::srgb});
    add(16, decode_bc3, {Number::unorm, Number::srgb});
    add(8, decode_bc4_unorm, {Number::unorm});
    add(8, decode_bc4_snorm, {Number::snorm});
    add(16, decode_bc5_unorm, {Number::unorm});
    add(16, decode_bc5_snorm, {Number::snorm});
    add(16, decode_bc6_unsigned, {Number::real});
    add(16, decode_bc6_signed, {Number::real});
    add(16, decode_bc7, {Number::unorm, Number::srgb});
}

} // namespace

const TexelFormat* texel_format(unsigned format) {
    static const FormatTable table = [] {
        FormatTable formats;
        add_buffer_formats(formats);
        add_image_formats(formats);
        add_compressed_formats(formats);
        return formats;
    }();
    return format < table.size() && table[format].element_bytes ? &table[format] : nullptr;
}

Codec color_buffer_codec(unsigned format, unsigned number_type) {
    // clang-format off
    static constexpr std::array<Widths, 25> layouts = {{
        {}, {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11},
        {2, 10, 10, 10}, {10, 10, 10, 2}, {8, 8, 8, 8}, {32, 32}, {16, 16, 16, 16}, {}, {32, 32, 32, 32}, {},
        {5, 6, 5}, {5, 5, 5, 1}, {1, 5, 5, 5}, {4, 4, 4, 4}, {24, 8}, {8, 24}, {32, 32}, {}, {9, 9, 9, 5},
    }};
    // clang-format on
    constexpr unsigned shared_exponent_format = 24;
    if (format >= layouts.size())
        return {};
    const Widths widths = layouts[format];
    if (format == shared_exponent_format)
        return {widths, Number::shared_exponent};
    // NUMBER_TYPE counts as Number does.
    const auto number = static_cast<Number>(number_type);
    const bool has_floats = widths[0] == 16 || widths[0] == 32 || widths[1] == 11;
    if ((number == Number::real && !has_floats) ||
        (number == Number::srgb && (widths[0] != 8 || widths[1] > 8)))
        return {};
    return {widths, number};
}

} // namespace tepui::amd::sim
