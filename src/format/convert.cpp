// Picks the fastest loop that converts a row between two formats, and runs it over a rectangle.
#include "format/convert.hpp"

#include "format/encode.hpp"
#include "format/transcode.hpp"
#include "format/vector_rows.hpp"
#include "util/bits.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

namespace tepui::format {
namespace {

bool is_small_unorm(const Description& description) {
    return description.is_color() && description.numeric == Numeric::unorm &&
           (description.block_bytes == 2 || description.block_bytes == 4) && description.color[0].bits <= 10;
}

bool is_byte_quad(Format format) {
    return format == Format::r8g8b8a8_unorm || format == Format::b8g8r8a8_unorm;
}

// Converts rows of uncompressed texels, or copies rows of blocks.
class RowConverter {
public:
    RowConverter(Format to, Format from, Alpha alpha)
        : to_(to_linear(to)), from_(to_linear(from)),
          opaque_(alpha == Alpha::opaque && describe(from).has_alpha() && describe(to).has_alpha()) {
        const Description &made = describe(to_), &given = describe(from_);
        if (to_ == from_ && !opaque_ &&
            !(made.has_depth() && made.is_float())) { // float depth must be clamped
            loop_ = Loop::copy;
        } else if (is_byte_quad(to_) && is_byte_quad(from_)) {
            loop_ = Loop::byte_quads;
        } else if (is_small_unorm(made) && is_small_unorm(given)) {
            loop_ = Loop::rescale_unorms;
            rescaler_ = {made, given, opaque_};
        } else if (is_small_unorm(made) && made.color[0].bits != 8 && from_ == Format::r8g8b8_unorm) {
            loop_ = Loop::pad_and_rescale;
            transcoder_.emplace(describe(Format::r8g8b8a8_unorm), given, Transcoder::Options{});
            rescaler_ = {made, describe(Format::r8g8b8a8_unorm), opaque_};
        } else {
            transcoder_.emplace(made, given, Transcoder::Options{.opaque = opaque_});
        }
    }

    void operator()(std::byte* out, const std::byte* in, size_t width) const {
        const Description& made = describe(to_);
        if (loop_ == Loop::pad_and_rescale)
            pad_and_rescale(out, in, width);
        else if (transcoder_)
            (*transcoder_)(out, in, width);
        else if (loop_ == Loop::byte_quads)
            copy_byte_quads(out, in, width, to_ != from_, opaque_ ? 0xff000000 : 0);
        else if (loop_ == Loop::rescale_unorms)
            rescale_unorms(out, made.block_bytes, in, describe(from_).block_bytes, width, rescaler_);
        else
            std::memcpy(out, in, made.row_bytes(width));
    }

private:
    enum class Loop : uint8_t { copy, byte_quads, rescale_unorms, pad_and_rescale };

    void pad_and_rescale(std::byte* out, const std::byte* in, size_t width) const {
        constexpr size_t stretch = 512;
        std::array<std::byte, 4 * stretch> quads; // NOLINT(cppcoreguidelines-pro-type-member-init)
        const unsigned out_bytes = describe(to_).block_bytes;
        for (size_t x = 0; x < width; x += stretch) {
            const size_t count = std::min(stretch, width - x);
            (*transcoder_)(quads.data(), in + 3 * x, count);
            rescale_unorms(out + x * out_bytes, out_bytes, quads.data(), 4, count, rescaler_);
        }
    }

    Format to_;
    Format from_;
    bool opaque_;
    Loop loop_ = Loop::copy;
    UnormRescaler rescaler_;
    std::optional<Transcoder> transcoder_;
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
    const size_t texel_bytes = describe(decoded).block_bytes, tile_stride = side * texel_bytes;
    const size_t band_stride = div_round_up(width, side) * tile_stride;
    constexpr size_t widest_stride = 16; // copying a fixed size needs no call
    std::vector<std::byte> band(band_stride * side + widest_stride);
    for (uint32_t y = 0; y < height; y += side) {
        // Past an edge, the last texel repeats.
        for (uint32_t row = 0; row < side; ++row) {
            std::byte* const texels = &band[row * band_stride];
            convert_row(texels, source.data + std::min(y + row, height - 1) * source.stride, width);
            for (size_t byte = width * texel_bytes; byte < band_stride; ++byte)
                texels[byte] = texels[byte - texel_bytes];
        }
        std::byte* block = destination.data + y / side * destination.stride;
        for (size_t x = 0; x < band_stride;
             x += tile_stride, block += describe(destination.format).block_bytes) {
            Tile tile;
            for (uint32_t row = 0; row < side; ++row)
                std::memcpy(&tile[row * tile_stride], &band[row * band_stride + x], widest_stride);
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
