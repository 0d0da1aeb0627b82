// Picks the fastest loop that converts a row between two formats, and runs it over a rectangle.
#include "format/convert.hpp"

#include "format/encode.hpp"
#include "format/pack.hpp"
#include "format/vector_rows.hpp"
#include "util/bits.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace tepui::format {
namespace {

template <typename T>
T load(const std::byte* source) {
    T value;
    std::memcpy(&value, source, sizeof value);
    return value;
}

template <typename T>
void store(std::byte* destination, T value) {
    std::memcpy(destination, &value, sizeof value);
}

bool is_array(Format format) {
    const Description& description = describe(format);
    return format ==
           array_format(description.channel_count(), description.color[0].bits, description.numeric);
}

bool is_small_unorm(const Description& description) {
    return description.is_color() && description.numeric == Numeric::unorm && description.block_bytes <= 4 &&
           description.color[0].bits <= 10;
}

bool is_byte_quad(Format format) {
    return format == Format::r8g8b8a8_unorm || format == Format::b8g8r8a8_unorm;
}

// Converts rows of uncompressed texels, or copies rows of blocks.
class RowConverter {
public:
    RowConverter(Format to, Format from, Alpha alpha)
        : to_(to_linear(to)), from_(to_linear(from)),
          opaque_(alpha == Alpha::opaque && describe(from).has_alpha() && describe(to).has_alpha()),
          loop_(choose_loop()) {
        if (loop_ == &RowConverter::rescale_unorm)
            rescaler_ = {describe(to_), describe(from_), opaque_};
    }

    void operator()(std::byte* out, const std::byte* in, size_t width) const {
        (this->*loop_)(out, in, width);
    }

private:
    using Loop = void (RowConverter::*)(std::byte*, const std::byte*, size_t) const;

    Loop choose_loop() {
        const Description& to = describe(to_);
        const Description& from = describe(from_);
        if (to_ == from_ && !opaque_ && !(to.has_depth() && to.is_float())) // float depth must be clamped
            return &RowConverter::copy;
        if (is_byte_quad(to_) && is_byte_quad(from_))
            return &RowConverter::byte_quads;
        if (is_array(to_) && is_array(from_) && to.numeric == from.numeric && to.color[0] == from.color[0]) {
            pack(to_, {0, 0, 0, 1}, defaults_.data());
            if (from.block_bytes == 3 && to.block_bytes == 4)
                return &RowConverter::three_bytes_to_four;
            if (to.color[0].bits == 8)
                return &RowConverter::resize_array<uint8_t>;
            return to.color[0].bits == 16 ? &RowConverter::resize_array<uint16_t>
                                          : &RowConverter::resize_array<uint32_t>;
        }
        if (is_array(to_) && is_array(from_) && from.numeric == Numeric::sfloat &&
            to.numeric == Numeric::sfloat && to.color[0].bits == 16)
            return &RowConverter::narrow_floats;
        if (is_small_unorm(to) && is_small_unorm(from))
            return &RowConverter::rescale_unorm;
        return &RowConverter::by_texel;
    }

    void copy(std::byte* out, const std::byte* in, size_t width) const {
        std::memcpy(out, in, describe(to_).row_bytes(width));
    }

    void byte_quads(std::byte* out, const std::byte* in, size_t width) const {
        copy_byte_quads(out, in, width, to_ != from_, opaque_ ? 0xff000000 : 0);
    }

    // The channels that are missing are added on the way, a stretch at a time.
    void narrow_floats(std::byte* out, const std::byte* in, size_t width) const {
        const unsigned channels = describe(to_).channel_count();
        const Format wide = array_format(channels, 32, Numeric::sfloat);
        if (wide == from_ && !opaque_)
            return floats_to_halves(out, in, width * channels);
        const RowConverter resize(wide, from_, opaque_ ? Alpha::opaque : Alpha{});
        std::array<std::byte, size_t{64} * 16> stretch; // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (size_t x = 0; x < width; x += 64) {
            const size_t count = std::min<size_t>(width - x, 64);
            resize(stretch.data(), in + describe(from_).row_bytes(x), count);
            floats_to_halves(out + describe(to_).row_bytes(x), stretch.data(), count * channels);
        }
    }

    void three_bytes_to_four(std::byte* out, const std::byte* in, size_t width) const {
        widen_byte_triples(out, in, width, load<uint32_t>(defaults_.data()));
    }

    template <typename T>
    void resize_array(std::byte* out, const std::byte* in, size_t width) const {
        const size_t in_bytes = describe(from_).block_bytes;
        const size_t out_bytes = describe(to_).block_bytes;
        const size_t kept = std::min(in_bytes / sizeof(T), size_t{opaque_ ? 3U : 4U});
        const auto fill = load<std::array<T, 4>>(defaults_.data());
        for (; width > 0; --width, in += in_bytes, out += out_bytes) {
            for (size_t i = 0; i < out_bytes / sizeof(T); ++i)
                store(out + i * sizeof(T), i < kept ? load<T>(in + i * sizeof(T)) : fill[i]);
        }
    }

    void rescale_unorm(std::byte* out, const std::byte* in, size_t width) const {
        const Description& to = describe(to_);
        const Description& from = describe(from_);
        if (to.block_bytes % 2 == 0 && from.block_bytes % 2 == 0)
            return rescale_unorms(out, to.block_bytes, in, from.block_bytes, width, rescaler_);
        for (; width > 0; --width, in += from.block_bytes, out += to.block_bytes) {
            uint32_t source = 0;
            for (unsigned i = 0; i < from.block_bytes; ++i)
                source |= static_cast<uint32_t>(in[i]) << 8 * i;
            const uint32_t result = rescaler_(source);
            for (unsigned i = 0; i < to.block_bytes; ++i)
                out[i] = static_cast<std::byte>(result >> 8 * i);
        }
    }

    void by_texel(std::byte* out, const std::byte* in, size_t width) const {
        for (; width > 0; --width, in += describe(from_).block_bytes, out += describe(to_).block_bytes) {
            Texel texel = unpack(from_, in);
            if (opaque_)
                texel[3] = 1;
            pack(to_, texel, out);
        }
    }

    Format to_;
    Format from_;
    bool opaque_;
    std::array<std::byte, 32> defaults_ = {}; // a texel, with the channels that the source lacks
    Loop loop_;
    UnormRescaler rescaler_;
};

void decode_rows(const Rows<std::byte>& destination, const Rows<const std::byte>& source, uint32_t width,
                 uint32_t height, Alpha alpha) {
    const Format decoded = decoded_format(source.format);
    const RowConverter convert_row(destination.format, decoded, alpha);
    const uint32_t tile_width = describe(source.format).block_width;
    const uint32_t tile_height = describe(source.format).block_height;
    const size_t tile_stride = describe(decoded).row_bytes(tile_width);
    // A row of tiles is gathered first, since conversions are fast only on long rows.
    const size_t band_stride = div_round_up(width, tile_width) * tile_stride;
    std::vector<std::byte> band(band_stride * tile_height);
    for (uint32_t y = 0; y < height; y += tile_height) {
        const std::byte* block = source.data + y / tile_height * source.stride;
        for (size_t x = 0; x < band_stride; x += tile_stride, block += describe(source.format).block_bytes) {
            const Tile tile = decode_block(source.format, block);
            for (uint32_t row = 0; row < tile_height; ++row)
                std::memcpy(&band[row * band_stride + x], &tile[row * tile_stride], tile_stride);
        }
        for (uint32_t row = 0; row < std::min(height - y, tile_height); ++row)
            convert_row(destination.data + (y + row) * destination.stride, &band[row * band_stride], width);
    }
}

void encode_rows(const Rows<std::byte>& destination, const Rows<const std::byte>& source, uint32_t width,
                 uint32_t height, Alpha alpha) {
    constexpr uint32_t side = 4;
    const Format decoded = decoded_format(destination.format);
    const RowConverter convert_row(decoded, source.format, alpha);
    for (uint32_t y = 0; y < height; y += side) {
        std::byte* block = destination.data + y / side * destination.stride;
        for (uint32_t x = 0; x < width; x += side, block += describe(destination.format).block_bytes) {
            Tile tile;
            // Past the edge, the last texel repeats.
            for (uint32_t i = 0; i < side * side; ++i) {
                convert_row(reinterpret_cast<std::byte*>(tile.data()) + describe(decoded).row_bytes(i),
                            source.data + std::min(y + i / side, height - 1) * source.stride +
                                describe(source.format).row_bytes(std::min(x + i % side, width - 1)),
                            1);
            }
            encode_block(destination.format, tile, block);
        }
    }
}

} // namespace

void convert(const Rows<std::byte>& destination, const Rows<const std::byte>& source, uint32_t width,
             uint32_t height, Alpha alpha) {
    if (width == 0 || height == 0)
        return;
    const Description& from = describe(source.format);
    if (from.is_compressed() && !describe(destination.format).is_compressed())
        return decode_rows(destination, source, width, height, alpha);
    if (!from.is_compressed() && describe(destination.format).is_compressed())
        return encode_rows(destination, source, width, height, alpha);

    const RowConverter convert_row(destination.format, source.format, alpha);
    const auto rows = static_cast<ptrdiff_t>(from.block_rows(height));
    const size_t whole_width = size_t{div_round_up(width, from.block_width)} * from.block_width;
    if (source.stride == static_cast<ptrdiff_t>(from.row_bytes(width)) &&
        destination.stride == static_cast<ptrdiff_t>(describe(destination.format).row_bytes(width)))
        return convert_row(destination.data, source.data, rows * whole_width);
    for (ptrdiff_t y = 0; y < rows; ++y)
        convert_row(destination.data + y * destination.stride, source.data + y * source.stride, width);
}

} // namespace tepui::format
