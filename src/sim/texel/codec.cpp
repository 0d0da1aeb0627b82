#include "sim/texel/codec.hpp"

#include "util/bits.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui::sim {
namespace {

using Byte4 = uint8_t __attribute__((vector_size(4)));

constexpr int shared_bias = 15;
constexpr int shared_mantissa_bits = 9;

int32_t sign_extend(uint32_t value, unsigned bits) {
    return static_cast<int32_t>(value << (32 - bits)) >> (32 - bits);
}

float srgb_byte_to_linear(uint32_t byte) {
    static const auto table = [] {
        std::array<float, 256> values{};
        for (unsigned i = 0; i < values.size(); ++i)
            values[i] = srgb_to_linear(static_cast<float>(i) / 255);
        return values;
    }();
    return table[byte];
}

// With five exponent bits and no sign. Only infinity becomes infinity.
uint32_t encode_small_float(float value, unsigned mantissa_bits) {
    const uint32_t infinity = 31U << mantissa_bits;
    if (std::isnan(value) || value == INFINITY)
        return infinity | std::isnan(value);
    const float magnitude = saturate(value, 0.0F, 0x1p16F);
    const int exponent = std::max(static_cast<int>(std::bit_cast<uint32_t>(magnitude) >> 23) - 127, -14);
    const auto scale = std::bit_cast<float>((127 + mantissa_bits - exponent) << 23);
    // The leading one, and a carry out of the mantissa, both add to the exponent.
    const auto steps = static_cast<uint32_t>(std::lrint(magnitude * scale));
    return std::min((static_cast<uint32_t>(exponent + 14) << mantissa_bits) + steps, infinity - 1);
}

uint32_t encode_real(float value, unsigned bits) {
    if (bits == 32)
        return std::bit_cast<uint32_t>(value);
    return bits == 16 ? narrow_to_halves(Float4{value})[0] : encode_small_float(value, bits - 5);
}

uint32_t decode_channel(uint32_t raw, unsigned bits, Number number) {
    const auto bits_of = [](auto value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); };
    switch (number) {
    case Number::unorm: return bits_of(static_cast<float>(raw) / static_cast<float>(low_bits(bits)));
    case Number::snorm:
        return bits_of(std::max(sign_extend(raw, bits) / static_cast<double>(low_bits(bits - 1)), -1.0));
    case Number::uscaled: return bits_of(raw);
    case Number::sscaled: return bits_of(sign_extend(raw, bits));
    case Number::sint: return sign_extend(raw, bits);
    case Number::srgb: return bits_of(srgb_byte_to_linear(raw));
    case Number::real:
        return bits == 32 ? raw : bits_of(widen_halves(Texel{raw << (bits < 16 ? 15 - bits : 0)})[0]);
    default: return raw;
    }
}

uint32_t encode_channel(uint32_t value, unsigned bits, Number number) {
    const double real = std::isnan(std::bit_cast<float>(value)) ? 0 : std::bit_cast<float>(value);
    const double most = low_bits(bits);
    const double most_signed = low_bits(bits - 1);
    switch (number) {
    case Number::unorm: return std::lrint(saturate(real, 0.0, 1.0) * most);
    case Number::snorm: return std::lrint(saturate(real, -1.0, 1.0) * most_signed);
    case Number::uscaled: return std::lrint(saturate(real, 0.0, most));
    case Number::sscaled: return std::lrint(saturate(real, -most_signed - 1, most_signed));
    case Number::uint: return std::min(value, low_bits(bits));
    case Number::sint:
        return std::lrint(saturate<double>(static_cast<int32_t>(value), -most_signed - 1, most_signed));
    case Number::srgb: return std::lrint(linear_to_srgb(static_cast<float>(saturate(real, 0.0, 1.0))) * most);
    default: return encode_real(std::bit_cast<float>(value), bits);
    }
}

Texel decode_shared_exponent(const Codec&, const uint8_t* bytes) {
    uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    const float step = std::ldexp(1.0F, static_cast<int>(word >> 27) - shared_bias - shared_mantissa_bits);
    Float4 value = __builtin_convertvector(Texel{word, word >> 9, word >> 18} & 511, Float4) * step;
    value[3] = 1;
    return as_texel(value);
}

void encode_shared_exponent(const Codec& codec, Texel texel, uint8_t* bytes) {
    const Float4 value = as_floats(codec.clamp(texel));
    const float largest = std::max({value[0], value[1], value[2]});
    const auto steps = [](float channel, int exponent) {
        return std::llround(std::ldexp(channel, shared_bias + shared_mantissa_bits - exponent));
    };
    int exponent = 0;
    while (steps(largest, exponent) > 511)
        ++exponent;
    uint32_t word = static_cast<uint32_t>(exponent) << 27;
    for (unsigned i = 0; i < 3; ++i)
        word |= steps(value[i], exponent) << 9 * i;
    std::memcpy(bytes, &word, sizeof word);
}

Texel decode_unorm8x4(const Codec&, const uint8_t* bytes) {
    return as_texel(__builtin_convertvector(Int4{bytes[0], bytes[1], bytes[2], bytes[3]}, Float4) / 255.0F);
}

void encode_unorm8x4(const Codec&, Texel texel, uint8_t* bytes) {
    const Float4 scaled = saturate(as_floats(texel), splat(0), splat(1)) * 255.0F + 0.5F;
    const Byte4 packed = __builtin_convertvector(__builtin_convertvector(scaled, Int4), Byte4);
    std::memcpy(bytes, &packed, sizeof packed);
}

template <unsigned Count>
Texel decode_words(const Codec& codec, const uint8_t* bytes) {
    std::array<uint32_t, Count> words;
    std::memcpy(words.data(), bytes, sizeof words);
    const auto word = [&](unsigned i, uint32_t absent) { return i < Count ? words[i] : absent; };
    return Texel{words[0], word(1, 0), word(2, 0), word(3, codec.one())};
}

template <unsigned Count>
void encode_words(const Codec&, Texel texel, uint8_t* bytes) {
    std::memcpy(bytes, &texel, Count * 4);
}

} // namespace

float linear_to_srgb(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

float srgb_to_linear(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

Codec::Codec(std::array<uint8_t, 4> bits, Number number)
    : decode_(decode_any), encode_(encode_any), bits_(bits), number_(number) {
    unsigned total = 0;
    for (; channels_ < 4 && bits[channels_]; ++channels_) {
        position_[channels_] = total;
        total += bits[channels_];
    }
    bytes_ = div_round_up(total, 8);
    if (number == Number::shared_exponent) {
        decode_ = decode_shared_exponent;
        encode_ = encode_shared_exponent;
    } else if (number == Number::unorm && bits == std::array<uint8_t, 4>{8, 8, 8, 8}) {
        decode_ = decode_unorm8x4;
        encode_ = encode_unorm8x4;
    } else if (total == channels_ * 32U && (is_integer() || number == Number::real)) {
        decode_ =
            std::array{decode_words<1>, decode_words<2>, decode_words<3>, decode_words<4>}[channels_ - 1];
        encode_ =
            std::array{encode_words<1>, encode_words<2>, encode_words<3>, encode_words<4>}[channels_ - 1];
    }
}

Number Codec::number_of(unsigned channel) const {
    return number_ == Number::srgb && channel == 3 ? Number::unorm : number_;
}

Texel Codec::decode_any(const Codec& codec, const uint8_t* bytes) {
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < codec.bytes_; ++i)
        words[i / 4] |= uint32_t{bytes[i]} << i % 4 * 8;
    std::array<uint32_t, 4> texel = {0, 0, 0, codec.one()};
    for (unsigned i = 0; i < codec.channels_; ++i) {
        const uint32_t raw = words[codec.position_[i] / 32] >> codec.position_[i] % 32;
        texel[i] = decode_channel(raw & low_bits(codec.bits_[i]), codec.bits_[i], codec.number_of(i));
    }
    return Texel{texel[0], texel[1], texel[2], texel[3]};
}

void Codec::encode_any(const Codec& codec, Texel texel, uint8_t* bytes) {
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < codec.channels_; ++i) {
        const uint32_t raw = encode_channel(texel[i], codec.bits_[i], codec.number_of(i));
        words[codec.position_[i] / 32] |= (raw & low_bits(codec.bits_[i])) << codec.position_[i] % 32;
    }
    std::memcpy(bytes, words.data(), codec.bytes_);
}

Texel Codec::clamp(Texel texel) const {
    switch (number_) {
    case Number::unorm:
    case Number::srgb: return as_texel(saturate(as_floats(texel), splat(0), splat(1)));
    case Number::snorm: return as_texel(saturate(as_floats(texel), splat(-1), splat(1)));
    case Number::shared_exponent: return as_texel(saturate(as_floats(texel), splat(0), splat(511 << 7)));
    case Number::uint:
    case Number::sint:
        for (unsigned i = 0; i < channels_; ++i)
            texel[i] = encode_channel(texel[i], bits_[i], number_);
        return texel;
    default: return texel;
    }
}

Texel Codec::bits_of(unsigned channel_mask) const {
    Texel mask{};
    for (unsigned i : SetBits(channel_mask & low_bits(channels_)))
        mask[position_[i] / 32] |= low_bits(bits_[i]) << position_[i] % 32;
    return mask;
}

} // namespace tepui::sim
