// Packing and unpacking driven by the description table: slow, and the reference for the fast conversions.
#include "format/pack.hpp"

#include "util/bits.hpp"
#include "util/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace tepui::format {
namespace {

// No channel straddles a 32-bit word.
using Words = std::array<uint32_t, 4>;

uint32_t extract(const Words& words, Channel channel) {
    return (words[channel.shift / 32] >> channel.shift % 32) & low_bits(channel.bits);
}

void deposit(Words& words, Channel channel, uint32_t value) {
    words[channel.shift / 32] |= (value & low_bits(channel.bits)) << channel.shift % 32;
}

// Maps NaN to zero, which every range here contains.
double saturate(double value, double low, double high) {
    return std::isnan(value) ? 0 : std::clamp(value, low, high);
}

uint32_t round_to_bits(double value) {
    return static_cast<uint32_t>(static_cast<int64_t>(value + (value < 0 ? -0.5 : 0.5)));
}

double decode_channel(uint32_t raw, unsigned bits, Numeric numeric) {
    const int32_t extended = static_cast<int32_t>(raw << (32 - bits)) >> (32 - bits);
    switch (numeric) {
    case Numeric::unorm: return raw / static_cast<double>(low_bits(bits));
    case Numeric::snorm: return std::max(extended / static_cast<double>(low_bits(bits - 1)), -1.0);
    case Numeric::uscaled:
    case Numeric::uint: return raw;
    case Numeric::sscaled:
    case Numeric::sint: return extended;
    case Numeric::sfloat: return bits == 32 ? std::bit_cast<float>(raw) : half_to_float(raw);
    case Numeric::ufloat: return half_to_float(raw << (15 - bits));
    }
    return 0;
}

uint32_t encode_channel(double value, unsigned bits, Numeric numeric) {
    const double unsigned_max = low_bits(bits);
    const double signed_max = low_bits(bits - 1);
    switch (numeric) {
    case Numeric::unorm: return round_to_bits(saturate(value, 0, 1) * unsigned_max);
    case Numeric::snorm: return round_to_bits(saturate(value, -1, 1) * signed_max);
    case Numeric::uscaled:
    case Numeric::uint: return round_to_bits(saturate(value, 0, unsigned_max));
    case Numeric::sscaled:
    case Numeric::sint: return round_to_bits(saturate(value, -signed_max - 1, signed_max));
    case Numeric::sfloat: {
        const auto single = static_cast<float>(value);
        return bits == 32 ? std::bit_cast<uint32_t>(single) : float_to_half(single);
    }
    case Numeric::ufloat: return encode_unsigned_float(value, bits);
    }
    return 0;
}

Texel unpack_shared_exponent(uint32_t word) {
    const double unit = std::ldexp(1.0, static_cast<int>(word >> 27) - shared_exponent_bias);
    return {(word & 511) * unit, (word >> 9 & 511) * unit, (word >> 18 & 511) * unit, 1};
}

uint32_t pack_shared_exponent(Texel texel) {
    constexpr double largest = 511 * 128;
    for (double& value : texel)
        value = saturate(value, 0, largest);
    const auto mantissa = [](double value, int exponent) {
        return round_to_bits(std::ldexp(value, shared_exponent_bias - exponent));
    };
    const double brightest = std::max({texel[0], texel[1], texel[2]});
    int exponent = brightest > 0 ? std::max(std::ilogb(brightest) + 16, 0) : 0;
    if (mantissa(brightest, exponent) > 511)
        ++exponent;
    return mantissa(texel[0], exponent) | mantissa(texel[1], exponent) << 9 |
           mantissa(texel[2], exponent) << 18 | static_cast<uint32_t>(exponent) << 27;
}

} // namespace

// An unsigned 10- or 11-bit float is a half without its sign and its lowest mantissa bits.
uint32_t encode_unsigned_float(double value, unsigned bits) {
    const unsigned dropped = 15 - bits;
    const uint32_t infinity = 0x7c00U >> dropped;
    if (std::isnan(value))
        return infinity | 1;
    if (std::isinf(value) && value > 0)
        return infinity;
    const uint32_t half = float_to_half(static_cast<float>(std::clamp(value, 0.0, 65504.0))) & 0x7fffU;
    return std::min((half + (1U << (dropped - 1))) >> dropped, infinity - 1);
}

Texel unpack(const Description& description, const void* source) {
    Words words{};
    std::memcpy(words.data(), source, description.block_bytes);
    if (has_shared_exponent(description))
        return unpack_shared_exponent(words[0]);

    Texel texel{0, 0, 0, 1};
    const auto read = [&](size_t index, Channel channel, Numeric numeric) {
        if (channel.bits != 0)
            texel[index] = decode_channel(extract(words, channel), channel.bits, numeric);
    };
    for (size_t i = 0; i < 4; ++i)
        read(i, description.color[i], description.numeric);
    read(0, description.depth, description.numeric);
    read(1, description.stencil, Numeric::uint);
    return texel;
}

void pack(const Description& description, const Texel& texel, void* destination) {
    Words words{};
    const auto write = [&](double value, Channel channel, Numeric numeric) {
        if (channel.bits != 0)
            deposit(words, channel, encode_channel(value, channel.bits, numeric));
    };
    if (has_shared_exponent(description)) {
        words[0] = pack_shared_exponent(texel);
    } else {
        for (size_t i = 0; i < 4; ++i)
            write(texel[i], description.color[i], description.numeric);
        write(saturate(texel[0], 0, 1), description.depth, description.numeric);
        write(texel[1], description.stencil, Numeric::uint);
    }
    std::memcpy(destination, words.data(), description.block_bytes);
}

} // namespace tepui::format
