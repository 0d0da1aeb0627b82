#include "panfrost/sim/formats.hpp"

#include "util/bits.hpp"

#include <cmath>

namespace tepui::mali::sim {
namespace {

using Known = desc::Format;

TexelFormat plain(std::array<uint8_t, 4> bits, Number number) {
    const Codec codec(bits, number);
    return {codec, nullptr, static_cast<uint8_t>(codec.bytes())};
}

TexelFormat uniform(unsigned channels, unsigned bits, Number number) {
    std::array<uint8_t, 4> widths{};
    std::fill_n(widths.begin(), channels, bits);
    return plain(widths, number);
}

TexelFormat regular(unsigned number, Number unorm) {
    const unsigned kind = number & ~31U, channels = number / 8 % 4 + 1, bits = 1U << number % 8;
    if (bits == 128 && kind >= Known::unorm_or_float32)
        return uniform(channels, kind == Known::unorm_or_float32 ? 32 : 16, Number::real);
    if (number < Known::snorm || kind > Known::sint_or_float16 || bits > 32 || channels * bits % 8 != 0)
        bad_data("the pixel format {} is not modelled", number);
    return uniform(channels, bits,
                   std::array{Number::snorm, Number::uint, unorm, Number::sint}[kind / 32 - 3]);
}

TexelFormat look_up(unsigned number, Number unorm) {
    const auto blocks = [](BlockDecoder decoder, uint8_t bytes, Number range) {
        return TexelFormat{Codec({8, 8, 8, 8}, range), decoder, bytes};
    };
    switch (number) {
    case Known::etc2_rgb8: return blocks(decode_etc2_rgb8, 8, unorm);
    case Known::etc2_rgb8a1: return blocks(decode_etc2_rgb8a1, 8, unorm);
    case Known::etc2_rgba8: return blocks(decode_etc2_rgba8, 16, unorm);
    case Known::eac_r11: return blocks(decode_eac_r11, 8, unorm);
    case Known::eac_rg11: return blocks(decode_eac_rg11, 16, unorm);
    case Known::eac_r11_snorm: return blocks(decode_eac_r11_snorm, 8, Number::snorm);
    case Known::eac_rg11_snorm: return blocks(decode_eac_rg11_snorm, 16, Number::snorm);
    case Known::rgb565: return plain({5, 6, 5}, unorm);
    case Known::rgb5a1: return plain({5, 5, 5, 1}, unorm);
    case Known::rgb332: return plain({3, 3, 2}, unorm);
    case Known::rgb10a2: return plain({10, 10, 10, 2}, unorm);
    case Known::rgb10a2_snorm: return plain({10, 10, 10, 2}, Number::snorm);
    case Known::rgb10a2_uint: return plain({10, 10, 10, 2}, Number::uint);
    case Known::rgb10a2_sint: return plain({10, 10, 10, 2}, Number::sint);
    case Known::z24x8: return plain({24, 8}, unorm);
    case Known::x32s8x24: return plain({32, 8, 24}, Number::uint);
    case Known::r11g11b10_float: return plain({11, 11, 10}, Number::real);
    case Known::rgb9e5: return plain({9, 9, 9, 5}, Number::shared_exponent);
    case Known::r32_fixed:
    case Known::rg32_fixed:
    case Known::rgb32_fixed:
    case Known::rgba32_fixed: return uniform(number - Known::r32_fixed + 1, 32, Number::sscaled);
    case Known::position: return uniform(4, 32, Number::real);
    case Known::constant: return uniform(0, 0, Number::unorm);
    default: return regular(number, unorm);
    }
}

// Each bit of y also flips the bit of x beside it.
Tiling make_tiling(unsigned side_log2, unsigned element_bytes) {
    const unsigned shift = std::countr_zero(element_bytes);
    Tiling tiling{.bytes_log2 = static_cast<uint8_t>(2 * side_log2 + shift),
                  .width_log2 = static_cast<uint8_t>(side_log2),
                  .height_log2 = static_cast<uint8_t>(side_log2),
                  .scale = static_cast<uint8_t>(element_bytes >> shift)};
    for (unsigned i = 0; i < tiling.x.size(); ++i) {
        for (const unsigned bit : SetBits(i & low_bits(side_log2)))
            tiling.x[i] |= 1U << (2 * bit + shift);
        tiling.y[i] = tiling.x[i] * 3;
    }
    return tiling;
}

const Tiling& tiling_of(const Placement& placement) {
    static thread_local std::map<std::pair<unsigned, unsigned>, Tiling> known;
    const std::pair key(!placement.tiled ? 0U : placement.compressed ? 2U : 4U, placement.element_bytes);
    if (key.second == 0 || key.second > 16)
        bad_data("an image has elements of {} bytes", key.second);
    const auto found = known.find(key);
    return found != known.end() ? found->second : known[key] = make_tiling(key.first, key.second);
}

} // namespace

Swizzle::Swizzle(uint32_t bits) : bits_(bits) {
    for (unsigned index = 0; index < 4; ++index) {
        if (channel(index) > 5)
            bad_data("the swizzle {:#o} names no channel", bits);
    }
}

Texel Swizzle::undo(Texel value) const {
    Texel stored{};
    for (unsigned index = 4; index-- > 0;) {
        if (channel(index) < 4)
            stored[channel(index)] = value[index];
    }
    return stored;
}

Format::Format(Gpu& gpu, uint32_t bits) {
    const auto given = gpu.memory.unpack<desc::PixelFormat>(bits);
    number = given.format;
    swizzle = Swizzle(given.swizzle);
    static_cast<TexelFormat&>(*this) = look_up(number, given.srgb ? Number::srgb : Number::unorm);
    if (codec.number() == Number::srgb && !block && element_bytes != codec.channels())
        bad_data("the pixel format {} can't be sRGB", number);
    ++gpu.usage.formats[number];
}

Texel Format::decode(const uint8_t* bytes) const {
    Texel value = codec.decode(bytes);
    if (codec.number() == Number::sscaled) {
        for (unsigned channel = 0; channel < codec.channels(); ++channel)
            value[channel] = std::bit_cast<uint32_t>(as_floats(value)[channel] / 65536);
    }
    return swizzle.apply(value, codec.one());
}

void Format::encode(Texel value, uint8_t* bytes) const {
    if (number == Known::position) {
        Float4 snapped = as_floats(value);
        for (unsigned axis = 0; axis < 2; ++axis)
            snapped[axis] = std::rint(snapped[axis] * 256.0) / 256;
        value = as_texel(snapped);
    }
    codec.encode(swizzle.undo(value), bytes);
}

Surface lay_out(const Placement& placement, uint32_t width, uint32_t height, uint32_t depth) {
    return {.base = placement.address,
            .tiling = &tiling_of(placement),
            .width = width,
            .height = height,
            .depth = depth,
            .row_bytes = placement.row_stride,
            .slab_bytes = placement.slice_stride};
}

Surface map_surface(Memory& memory, const Placement& placement, std::array<uint32_t, 3> size, Access access,
                    const char* user) {
    Surface surface = lay_out(placement, size[0], size[1], size[2]);
    const Tiling& tiling = *surface.tiling;
    const auto last_tile = [&](uint32_t texels) {
        return (texels - 1) / (placement.compressed ? 4 : 1) & ~low_bits(tiling.width_log2);
    };
    const uint64_t bytes = surface.address(last_tile(size[0]), last_tile(size[1]), size[2] - 1) -
                           surface.base + (tiling.scale << tiling.bytes_log2);
    surface.base = reinterpret_cast<uintptr_t>(memory.at(placement.address, bytes, access, user));
    return surface;
}

} // namespace tepui::mali::sim
