// The hardware names a format by the widths of its channels, from the highest, and how to read them.
#include "gallium/drivers/radeon/formats.hpp"

#include "gallium/drivers/radeon/commands.hpp"

namespace tepui::radeon {
namespace {

using amd::ColorFormat;
using amd::DstSel;
using amd::ImageFormat;
using amd::compiler::ExportFormat;
using format::Description;
using format::Numeric;
using pipe::Format;
using pipe::Usage;
using Widths = std::array<uint8_t, 4>;

enum Narrowing : uint8_t {
    not_narrowed,
    to_32,
    to_10_11_11 = 3,
    to_2_10_10_10,
    to_8_8_8_8,
    to_5_6_5,
    to_1_5_5_5,
    to_4_4_4_4,
    to_16_16
};

struct Packing {
    Widths widths;  // from the lowest channel
    unsigned unorm; // its ImageFormat, where there is one; the other numerics follow in Numeric's order
    ColorFormat::Value color = ColorFormat::COLOR_INVALID;
    Narrowing narrowing = not_narrowed;
    bool fetchable = false;
};

constexpr unsigned float_step = static_cast<unsigned>(Numeric::sfloat);

constexpr Packing packings[] = {
    {{8}, ImageFormat::FMT_8_UNORM, ColorFormat::COLOR_8, to_8_8_8_8, true},
    {{8, 8}, ImageFormat::FMT_8_8_UNORM, ColorFormat::COLOR_8_8, to_8_8_8_8, true},
    {{8, 8, 8, 8}, ImageFormat::FMT_8_8_8_8_UNORM, ColorFormat::COLOR_8_8_8_8, to_8_8_8_8, true},
    {{16}, ImageFormat::FMT_16_UNORM, ColorFormat::COLOR_16, to_16_16, true},
    {{16, 16}, ImageFormat::FMT_16_16_UNORM, ColorFormat::COLOR_16_16, to_16_16, true},
    {{16, 16, 16, 16},
     ImageFormat::FMT_16_16_16_16_UNORM,
     ColorFormat::COLOR_16_16_16_16,
     not_narrowed,
     true},
    {{32}, ImageFormat::FMT_32_FLOAT - float_step, ColorFormat::COLOR_32, to_32, true},
    {{32, 32}, ImageFormat::FMT_32_32_FLOAT - float_step, ColorFormat::COLOR_32_32, not_narrowed, true},
    {{32, 32, 32, 32},
     ImageFormat::FMT_32_32_32_32_FLOAT - float_step,
     ColorFormat::COLOR_32_32_32_32,
     not_narrowed,
     true},
    {{10, 10, 10, 2}, ImageFormat::FMT_2_10_10_10_UNORM, ColorFormat::COLOR_2_10_10_10, to_2_10_10_10, true},
    {{11, 11, 10}, ImageFormat::FMT_10_11_11_FLOAT - float_step, ColorFormat::COLOR_10_11_11, to_10_11_11},
    {{9, 9, 9}, ImageFormat::FMT_5_9_9_9_FLOAT - float_step},
    {{5, 6, 5}, ImageFormat::FMT_5_6_5_UNORM, ColorFormat::COLOR_5_6_5, to_5_6_5},
    {{5, 5, 5, 1}, ImageFormat::FMT_1_5_5_5_UNORM, ColorFormat::COLOR_1_5_5_5, to_1_5_5_5},
    {{1, 5, 5, 5}, ImageFormat::FMT_5_5_5_1_UNORM, ColorFormat::COLOR_5_5_5_1},
    {{4, 4, 4, 4}, ImageFormat::FMT_4_4_4_4_UNORM, ColorFormat::COLOR_4_4_4_4, to_4_4_4_4},
};

// Vertices only. The narrow ones are fetched with a fourth channel, which lies within their last word.
constexpr Packing triples[] = {
    {{8, 8, 8}, ImageFormat::FMT_8_8_8_8_UNORM},
    {{16, 16, 16}, ImageFormat::FMT_16_16_16_16_UNORM},
    {{32, 32, 32}, ImageFormat::FMT_32_32_32_FLOAT - float_step},
};

constexpr std::pair<Format, ImageFormat::Value> named_formats[] = {
    {Format::d16_unorm, ImageFormat::FMT_16_UNORM},
    {Format::x8_d24_unorm_pack32, ImageFormat::FMT_8_24_UNORM},
    {Format::d24_unorm_s8_uint, ImageFormat::FMT_8_24_UNORM},
    {Format::d32_sfloat, ImageFormat::FMT_32_FLOAT},
    {Format::d32_sfloat_s8_uint, ImageFormat::FMT_32_FLOAT},
    {Format::s8_uint, ImageFormat::FMT_8_UINT},
    {Format::bc1_rgb_unorm_block, ImageFormat::FMT_BC1_UNORM},
    {Format::bc1_rgb_srgb_block, ImageFormat::FMT_BC1_SRGB},
    {Format::bc1_rgba_unorm_block, ImageFormat::FMT_BC1_UNORM},
    {Format::bc1_rgba_srgb_block, ImageFormat::FMT_BC1_SRGB},
    {Format::bc2_unorm_block, ImageFormat::FMT_BC2_UNORM},
    {Format::bc2_srgb_block, ImageFormat::FMT_BC2_SRGB},
    {Format::bc3_unorm_block, ImageFormat::FMT_BC3_UNORM},
    {Format::bc3_srgb_block, ImageFormat::FMT_BC3_SRGB},
    {Format::bc4_unorm_block, ImageFormat::FMT_BC4_UNORM},
    {Format::bc4_snorm_block, ImageFormat::FMT_BC4_SNORM},
    {Format::bc5_unorm_block, ImageFormat::FMT_BC5_UNORM},
    {Format::bc5_snorm_block, ImageFormat::FMT_BC5_SNORM},
};

constexpr uint8_t all_sample_counts = 1 | 2 | 4 | 8;

// Sets the selects, and returns the widths in the order of memory.
Widths order_channels(const Description& format, HardwareFormat& out) {
    Widths widths = {};
    out.selects = {DstSel::X, DstSel::ZERO, DstSel::ZERO, DstSel::ONE};
    for (unsigned channel = 0; channel < format.channel_count(); ++channel) {
        const auto position = format.is_compressed()
                                  ? channel
                                  : std::ranges::count_if(format.color, [&](format::Channel other) {
                                        return other.bits != 0 && other.shift < format.color[channel].shift;
                                    });
        widths[position] = format.color[channel].bits;
        out.selects[channel] = DstSel::X + position;
    }
    return widths;
}

// One export for each format, whatever the blend state: any that can be blended carries alpha.
ExportFormat export_format(const Description& format) {
    const unsigned bits = format.color[0].bits;
    if (bits == 32 && format.is_integer() && format.channel_count() <= 2)
        return format.channel_count() == 1 ? ExportFormat::r32 : ExportFormat::gr32;
    if (bits == 32 || (bits == 16 && !format.is_integer() && !format.is_float()))
        return format.channel_count() == 1 ? ExportFormat::ar32 : ExportFormat::abgr32;
    if (format.is_integer())
        return format.numeric == Numeric::uint ? ExportFormat::uint16 : ExportFormat::sint16;
    return ExportFormat::fp16;
}

amd::CompSwap::Value swap_of(const HardwareFormat& format) {
    if (format.selects[0] == DstSel::X)
        return amd::CompSwap::STD;
    if (format.selects[0] == DstSel::Y)
        return amd::CompSwap::ALT_REV;
    return format.selects[3] == DstSel::W ? amd::CompSwap::ALT : amd::CompSwap::STD_REV;
}

void describe_target(const Description& format, const Packing& packing, HardwareFormat& out) {
    constexpr auto& info = reg::CB_COLOR_INFO;
    const bool is_normalized = !format.is_integer() && !format.is_float();
    const uint32_t number_type = format.srgb         ? amd::NumberType::SRGB
                                 : format.is_float() ? amd::NumberType::FLOAT
                                                     : static_cast<amd::NumberType::Value>(format.numeric);
    out.color_info = info.FORMAT(packing.color) | info.NUMBER_TYPE(number_type) |
                     info.COMP_SWAP(swap_of(out)) | info.BLEND_CLAMP(is_normalized) |
                     info.BLEND_BYPASS(format.is_integer()) | info.SIMPLE_FLOAT(1) |
                     info.ROUND_MODE(!is_normalized);
    out.exported = export_format(format);
    const bool narrows = format.color[0].bits < 16 || format.is_integer();
    out.narrowing = narrows ? packing.narrowing : not_narrowed;
    out.support.usages |= Usage::color_target;
    out.support.usages.set(Usage::blended, !format.is_integer());
    out.support.sample_counts = all_sample_counts;
}

void describe_color(const Description& format, const Widths& widths, HardwareFormat& out) {
    const unsigned step = std::min(static_cast<unsigned>(format.numeric), float_step);
    const Packing* packing = std::ranges::find(packings, widths, &Packing::widths);
    if (packing == std::end(packings)) {
        packing = std::ranges::find(triples, widths, &Packing::widths);
        if (packing != std::end(triples) && !format.srgb) {
            out.image = packing->unorm + step;
            out.support.usages = Usage::vertex_attribute;
        }
        return;
    }
    out.image = format.srgb ? ImageFormat::FMT_8_SRGB + format.channel_count() / 2 : packing->unorm + step;
    out.support.usages.set(Usage::vertex_attribute, packing->fetchable && !format.srgb);
    if (format.numeric == Numeric::uscaled || format.numeric == Numeric::sscaled)
        return;
    out.support.sample_counts = 1;
    out.support.usages |= Usage::sampled;
    out.support.usages.set(Usage::filtered, !format.is_integer());
    out.support.usages.set(Usage::storage_image, (packing->fetchable && !format.srgb) ||
                                                     packing->color == ColorFormat::COLOR_10_11_11);
    if (packing->color != ColorFormat::COLOR_INVALID)
        describe_target(format, *packing, out);
}

HardwareFormat translate(Format name) {
    const Description& format = describe(name);
    HardwareFormat out = {.bytes = format.block_bytes};
    const Widths widths = order_channels(format, out);
    const auto* named = std::ranges::find(named_formats, name, &std::pair<Format, ImageFormat::Value>::first);
    if (named != std::end(named_formats)) {
        out.image = named->second;
        out.support = {Usage::sampled, format.is_compressed() ? uint8_t{1} : all_sample_counts};
        out.support.usages.set(Usage::filtered, name != Format::s8_uint);
        out.support.usages.set(Usage::depth_stencil_target, !format.is_compressed());
    } else if (format.is_color() && !format.is_compressed()) {
        describe_color(format, widths, out);
    }
    out.buffer_word = select_bits(out, pipe::no_swizzle) | desc::BUF_RSRC.FORMAT(out.image) |
                      desc::BUF_RSRC.RESOURCE_LEVEL(1);
    return out;
}

} // namespace

const FormatTable& hardware_formats() {
    static const FormatTable table = [] {
        FormatTable formats;
        for (size_t i = 1; i < static_cast<size_t>(format::first_client_only); ++i)
            formats[i] = translate(static_cast<Format>(i));
        return formats;
    }();
    return table;
}

Format raw_format(unsigned bytes) {
    return format::array_format(std::max(bytes / 4, 1U), std::min(bytes, 4U) * 8, Numeric::uint);
}

uint32_t select_bits(const HardwareFormat& format, const pipe::Swizzles& swizzle) {
    uint32_t bits = 0;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const auto source = static_cast<unsigned>(swizzle[channel]);
        bits |= (source < 4 ? format.selects[source] : DstSel::ZERO + source - 4) << 3 * channel;
    }
    return bits;
}

} // namespace tepui::radeon
