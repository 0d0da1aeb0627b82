#include "gallium/drivers/panfrost/formats.hpp"

#include "format/pack.hpp"
#include "util/bits.hpp"

#include <cmath>
#include <cstring>

namespace tepui::panfrost {
namespace {

using format::Description;
using format::Numeric;
using pipe::Format;
using pipe::Swizzle;
using pipe::Usage;
using Known = desc::Format;
using Widths = std::array<uint8_t, 4>;

constexpr uint8_t sample_counts = 1 | 4;

// The channels as they lie in memory, from the lowest bit.
struct Stored {
    explicit Stored(const Description& format) {
        for (unsigned channel = 0; channel < format.channel_count(); ++channel) {
            const auto place = std::ranges::count_if(format.color, [&](const format::Channel& other) {
                return other.bits != 0 && other.shift < format.color[channel].shift;
            });
            widths[place] = format.color[channel].bits;
            reading[channel] = static_cast<Swizzle>(place);
            writing[place] = static_cast<Swizzle>(channel);
        }
    }

    Widths widths{};
    pipe::Swizzles reading = {Swizzle::zero, Swizzle::zero, Swizzle::zero, Swizzle::one};
    pipe::Swizzles writing = pipe::no_swizzle;
};

bool is_signed(Numeric numeric) {
    return numeric == Numeric::sint || numeric == Numeric::sscaled;
}

// Zero if there is none.
uint32_t color_number(const Description& format, const Widths& widths) {
    const Numeric numeric = format.numeric;
    if (widths == Widths{10, 10, 10, 2})
        return numeric == Numeric::unorm   ? Known::rgb10a2
               : numeric == Numeric::snorm ? Known::rgb10a2_snorm
               : is_signed(numeric)        ? Known::rgb10a2_sint
                                           : Known::rgb10a2_uint;
    if (numeric == Numeric::ufloat)
        return widths[0] == 11 ? Known::r11g11b10_float : Known::rgb9e5;
    if (widths == Widths{5, 6, 5} || widths == Widths{5, 5, 5, 1})
        return widths[3] == 0 ? Known::rgb565 : Known::rgb5a1;
    if (widths[0] < 4)
        return 0;
    const uint32_t channels = 8 * (format.channel_count() - 1);
    if (numeric == Numeric::sfloat)
        return (widths[0] == 32 ? Known::unorm_or_float32 : Known::sint_or_float16) + channels + 7;
    const uint32_t kind = numeric == Numeric::unorm   ? Known::unorm_or_float32
                          : numeric == Numeric::snorm ? Known::snorm
                          : is_signed(numeric)        ? Known::sint_or_float16
                                                      : Known::uint;
    return kind + channels + std::countr_zero(widths[0]);
}

TileFormat tile_format(const Description& format, const Stored& stored) {
    using Internal = desc::InternalColor;
    using Color = desc::ColorFormat;
    struct Blendable {
        Widths widths;
        uint8_t stored, internal;
        Widths fractions;
    };
    constexpr Blendable blendables[] = {
        {{8}, Color::r8, Internal::rgba8, {}},
        {{8, 8}, Color::rg8, Internal::rgba8, {}},
        {{8, 8, 8, 8}, Color::rgba8, Internal::rgba8, {}},
        {{10, 10, 10, 2}, Color::rgb10a2, Internal::rgb10a2, {}},
        {{4, 4, 4, 4}, Color::rgba4, Internal::rgba4, {4, 4, 4, 4}},
        {{5, 6, 5}, Color::rgb565, Internal::rgb565, {5, 4, 5}},
        {{5, 5, 5, 1}, Color::rgb5a1, Internal::rgb5a1, {5, 5, 5, 1}},
    };
    const auto* fixed = std::ranges::find(blendables, stored.widths, &Blendable::widths);
    if (format.numeric != Numeric::unorm || fixed == std::end(blendables)) {
        constexpr uint8_t raws[] = {Color::raw8, Color::raw16, Color::raw32, Color::raw64, Color::raw128};
        const unsigned log = std::countr_zero(format.block_bytes);
        return {format.color, format.block_bytes, static_cast<uint8_t>(Internal::raw8 + log), raws[log],
                swizzle_bits(pipe::no_swizzle)};
    }
    TileFormat tile{
        {}, 4, fixed->internal, fixed->stored, static_cast<uint16_t>(swizzle_bits(stored.writing))};
    for (unsigned channel = 0, shift = 0; channel < 4; shift += fixed->widths[channel++]) {
        shift += fixed->fractions[channel];
        tile.channels[channel] = {static_cast<uint8_t>(shift), fixed->widths[channel]};
    }
    return tile;
}

uint32_t with_srgb(uint32_t pixel, const Description& format) {
    return pixel | std::bit_cast<uint32_t>(desc::PixelFormat{.srgb = format.srgb});
}

HardwareFormat color_format(Format name, const Description& format) {
    const Stored stored(format);
    const uint32_t number = color_number(format, stored.widths);
    if (number == 0)
        return {};
    HardwareFormat result{with_srgb(pixel_format(number, stored.reading), format)};
    pipe::Usages& usages = result.support.usages;
    usages.set(Usage::vertex_attribute, !format.srgb && format.numeric != Numeric::ufloat);
    if (format.numeric == Numeric::uscaled || format.numeric == Numeric::sscaled ||
        !std::has_single_bit(format.block_bytes))
        return result;
    usages |= Usage::sampled;
    usages.set(Usage::filtered, !format.is_integer());
    result.support.sample_counts = 1;
    if (name == Format::e5b9g9r9_ufloat_pack32)
        return result;
    usages |= Usage::color_target;
    usages.set(Usage::blended, !format.is_integer());
    usages.set(Usage::storage_image, !format.srgb);
    result.support.sample_counts = sample_counts;
    result.tile = tile_format(format, stored);
    return result;
}

HardwareFormat compressed_format(Format name, const Description& format) {
    constexpr uint8_t numbers[] = {
        Known::etc2_rgb8,  Known::etc2_rgb8, Known::etc2_rgb8a1,   Known::etc2_rgb8a1, Known::etc2_rgba8,
        Known::etc2_rgba8, Known::eac_r11,   Known::eac_r11_snorm, Known::eac_rg11,    Known::eac_rg11_snorm};
    const size_t index = static_cast<size_t>(name) - static_cast<size_t>(Format::etc2_r8g8b8_unorm_block);
    if (index >= std::size(numbers))
        return {};
    pipe::Swizzles swizzle = Stored(Description()).reading;
    std::copy_n(pipe::no_swizzle.begin(), format.channel_count(), swizzle.begin());
    return {
        with_srgb(pixel_format(numbers[index], swizzle), format), {}, {{Usage::sampled, Usage::filtered}, 1}};
}

// Stencil alone is kept beside 24 bits of depth.
HardwareFormat depth_format(const Description& format) {
    constexpr uint32_t unorm16 = Known::unorm_or_float32 + 4, float32 = Known::unorm_or_float32 + 7;
    const uint32_t number = format.depth.bits == 16   ? unorm16
                            : format.depth.bits == 24 ? +Known::z24x8
                                                      : float32;
    return {pixel_format(number, {Swizzle::red, Swizzle::zero, Swizzle::zero, Swizzle::one}),
            {},
            {{Usage::sampled, Usage::filtered, Usage::depth_stencil_target}, sample_counts}};
}

float encode_srgb(float linear) {
    return linear <= 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

} // namespace

const FormatTable& hardware_formats() {
    static const FormatTable table = [] {
        FormatTable formats{};
        for (size_t index = 0; index < static_cast<size_t>(format::first_client_only); ++index) {
            const auto name = static_cast<Format>(index);
            const Description& format = describe(name);
            formats[index] = format.is_compressed() ? compressed_format(name, format)
                             : format.is_color()    ? color_format(name, format)
                             : format.has_depth()   ? depth_format(format)
                                                    : HardwareFormat();
        }
        return formats;
    }();
    return table;
}

Format exact_twin(Format format) {
    const TileFormat& tile = hardware_format(format).tile;
    if (tile.bytes != 0 && !tile.is_raw())
        return format::to_linear(format);
    const unsigned bytes = describe(format).block_bytes;
    return format::array_format(div_round_up(bytes, 4), std::min(8 * bytes, 32U), Numeric::uint);
}

pipe::ColorBits pack_clear_color(Format format, const pipe::ColorBits& color) {
    const Description& description = describe(format);
    const TileFormat& tile = hardware_format(format).tile;
    format::Texel texel;
    std::ranges::transform(color, texel.begin(), [&](uint32_t bits) -> double {
        if (description.numeric == Numeric::sint)
            return static_cast<int32_t>(bits);
        return description.is_integer() ? bits : double{std::bit_cast<float>(bits)};
    });
    pipe::ColorBits packed{};
    if (tile.is_raw()) {
        for (unsigned offset = 0; offset < sizeof packed; offset += tile.bytes)
            format::pack(format, texel, reinterpret_cast<std::byte*>(&packed) + offset);
        return packed;
    }
    uint32_t word = 0;
    for (unsigned channel = 0; channel < description.channel_count(); ++channel) {
        const float unit = texel[channel] > 0 ? std::min<float>(texel[channel], 1) : 0;
        const float value = description.srgb && channel < 3 ? encode_srgb(unit) : unit;
        const auto [shift, bits] = tile.channels[channel];
        word |= static_cast<uint32_t>(std::lround(value * low_bits(bits))) << shift;
    }
    packed.fill(word);
    return packed;
}

} // namespace tepui::panfrost
