// Turns the bytes of a texel into channels, and back. Written apart from src/format on purpose: a model that
// shared the drivers' conversions would share their mistakes.
#pragma once

#include "sim/texel/texel.hpp"

#include <array>

namespace tepui::sim {

enum class Number : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, srgb, real, shared_exponent };

class Codec {
public:
    Codec() = default;
    // `bits` lists the channels from the least significant up; no channel crosses a 32-bit word.
    Codec(std::array<uint8_t, 4> bits, Number number);

    unsigned bytes() const { return bytes_; }
    unsigned channels() const { return channels_; }
    Number number() const { return number_; }
    bool is_integer() const { return number_ == Number::uint || number_ == Number::sint; }
    uint32_t one() const { return is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F); }

    // Missing channels read as 0, 0, 0, 1.
    Texel decode(const uint8_t* bytes) const { return decode_(*this, bytes); }
    // Rounds to nearest, and saturates.
    void encode(Texel texel, uint8_t* bytes) const { encode_(*this, texel, bytes); }
    // The nearest value inside the format's range.
    Texel clamp(Texel texel) const;
    // The bits of a stored texel that belong to the channels of a mask.
    Texel bits_of(unsigned channel_mask) const;

private:
    static Texel decode_any(const Codec& codec, const uint8_t* bytes);
    static void encode_any(const Codec& codec, Texel texel, uint8_t* bytes);
    Number number_of(unsigned channel) const;

    Texel (*decode_)(const Codec&, const uint8_t*) = nullptr;
    void (*encode_)(const Codec&, Texel, uint8_t*) = nullptr;
    std::array<uint8_t, 4> bits_{};
    std::array<uint8_t, 4> position_{};
    uint8_t bytes_ = 0;
    uint8_t channels_ = 0;
    Number number_ = Number::unorm;
};

float linear_to_srgb(float linear);
float srgb_to_linear(float encoded);

// Widens four binary16 values.
inline Float4 widen_halves(Texel halves) {
    const Texel magnitude = halves & 0x7fff;
    const Texel normal = (magnitude << 13) + (112U << 23);
    const Texel tiny = as_texel(__builtin_convertvector(std::bit_cast<Int4>(magnitude), Float4) * 0x1p-24F);
    const Texel wide = magnitude < 0x400 ? tiny : magnitude < 0x7c00 ? normal : normal | 0x7f800000;
    return as_floats(wide | (halves & 0x8000) << 16);
}

// Rounds to nearest, ties to even.
inline Texel narrow_to_halves(Float4 value) {
    const Texel magnitude = as_texel(value) & 0x7fffffff;
    const Texel normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    // Beside 0.5, a float's last bit is worth as much as a subnormal half's.
    const Texel tiny = as_texel(as_floats(magnitude) + 0.5F) - as_texel(splat(0.5F));
    const Texel huge = magnitude > 0x7f800000 ? Texel{} + 0x7e00 : Texel{} + 0x7c00;
    return (magnitude < (113U << 23)   ? tiny
            : magnitude < (143U << 23) ? normal
                                       : huge) |
           (as_texel(value) >> 16 & 0x8000);
}

} // namespace tepui::sim
