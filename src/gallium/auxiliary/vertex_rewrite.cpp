// Channels are read as bit fields of the little-endian element, so one loop serves every format.
#include "gallium/auxiliary/vertex_rewrite.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "util/bits.hpp"
#include "util/half.hpp"

namespace tepui::aux {

namespace {

using format::Format;
using format::Numeric;

uint32_t widen_channel(const VertexFormat& format, uint32_t raw, unsigned bits) {
    const int32_t signed_raw = static_cast<int32_t>(raw << (32 - bits)) >> (32 - bits);
    const auto as_float = [](double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); };
    switch (format.numeric) {
    case Numeric::unorm: return as_float(raw / static_cast<double>(low_bits(bits)));
    case Numeric::snorm:
        return as_float(std::max(signed_raw / static_cast<double>(low_bits(bits - 1)), -1.0));
    case Numeric::uscaled: return as_float(raw);
    case Numeric::sscaled: return as_float(format.fixed_point ? signed_raw * 0x1p-16 : signed_raw);
    case Numeric::sint: return static_cast<uint32_t>(signed_raw);
    case Numeric::sfloat: return bits == 16 ? as_float(half_to_float(static_cast<uint16_t>(raw))) : raw;
    default: return raw;
    }
}

void narrow_doubles(std::byte* out, const VertexSource& source) {
    for (size_t i = 0; i < source.count; ++i) {
        for (unsigned channel = 0; channel < source.format.channels; ++channel, out += sizeof(float)) {
            double wide = 0;
            std::memcpy(&wide, source.data + i * source.stride + channel * sizeof wide, sizeof wide);
            const auto narrow = static_cast<float>(wide);
            std::memcpy(out, &narrow, sizeof narrow);
        }
    }
}

// With a constant size, each copy is a move or two.
template <size_t bytes>
void pack_elements(std::byte* out, const VertexSource& source) {
    for (size_t i = 0; i < source.count; ++i)
        std::memcpy(out + i * bytes, source.data + i * source.stride, bytes);
}

} // namespace

Format VertexFormat::exact() const {
    if (bgra)
        return bits == 8 ? Format::b8g8r8a8_unorm : Format::none;
    if (fixed_point || bits == 64)
        return Format::none;
    if (bits != packed)
        return format::array_format(channels, bits, numeric);
    // The packed formats are in the order of Numeric.
    return static_cast<Format>(static_cast<int>(Format::a2b10g10r10_unorm_pack32) +
                               static_cast<int>(numeric));
}

Format VertexFormat::widened() const {
    const bool is_integer = numeric == Numeric::uint || numeric == Numeric::sint;
    return format::array_format(channels, 32, is_integer ? numeric : Numeric::sfloat);
}

void pack_vertices(std::byte* out, const VertexSource& source) {
    const size_t bytes = source.format.bytes();
    if (source.stride == bytes) {
        std::memcpy(out, source.data, source.count * bytes);
        return;
    }
    switch (bytes) {
    case 1: return pack_elements<1>(out, source);
    case 2: return pack_elements<2>(out, source);
    case 3: return pack_elements<3>(out, source);
    case 4: return pack_elements<4>(out, source);
    case 6: return pack_elements<6>(out, source);
    case 8: return pack_elements<8>(out, source);
    case 12: return pack_elements<12>(out, source);
    default: return pack_elements<16>(out, source);
    }
}

void widen_vertices(std::byte* out, const VertexSource& source) {
    const VertexFormat& format = source.format;
    if (format.bits == 64)
        return narrow_doubles(out, source);
    for (size_t i = 0; i < source.count; ++i) {
        std::array<uint32_t, 4> words = {};
        std::memcpy(words.data(), source.data + i * source.stride, format.bytes());
        for (unsigned channel = 0; channel < format.channels; ++channel) {
            const unsigned shift = (format.bgra && channel < 3 ? 2 - channel : channel) * format.bits;
            const unsigned bits = std::min<unsigned>(format.bits, 32 - shift % 32);
            const uint32_t value =
                widen_channel(format, words[shift / 32] >> shift % 32 & low_bits(bits), bits);
            std::memcpy(out, &value, sizeof value);
            out += sizeof value;
        }
    }
}

} // namespace tepui::aux
