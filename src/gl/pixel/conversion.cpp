// The general conversion, for pixels that format::convert() can't take as they are.
#include "format/transcode.hpp"
#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"

#include <cmath>
#include <cstring>

namespace tepui::gl {
namespace {

using format::Texel;

bool is_bitmap(const ClientPixels& pixels) {
    return pixels.type.type == GL_BITMAP;
}

unsigned bit_in_byte(const ClientPixels& pixels, size_t bit) {
    return pixels.lsb_first ? bit % 8 : 7 - bit % 8;
}

bool read_bit(const ClientPixels& pixels, const std::byte* row, size_t x) {
    const size_t bit = pixels.first_bit + x;
    return (std::to_integer<int>(row[bit / 8]) >> bit_in_byte(pixels, bit) & 1) != 0;
}

void write_bit(const ClientPixels& pixels, std::byte* row, size_t x, bool value) {
    const size_t bit = pixels.first_bit + x;
    const auto mask = std::byte{1} << bit_in_byte(pixels, bit);
    row[bit / 8] = (row[bit / 8] & ~mask) | (value ? mask : std::byte{});
}

void swap_bytes(std::span<std::byte> row, size_t datum_bytes) {
    for (size_t first = 0; first < row.size(); first += datum_bytes)
        std::ranges::reverse(row.subspan(first, datum_bytes));
}

// Where the only channel of a pixel belongs in a texel.
size_t lone_channel(char channel) {
    return channel == 's' || channel == 'g' ? 1 : channel == 'b' ? 2 : channel == 'a' ? 3 : 0;
}

// The layout with each channel in the place that it has in a texel.
format::Description in_texel_order(const PixelLayout& layout, bool is_source) {
    format::Description bits = layout.bits;
    if (layout.channels[0] == 'l' && is_source)
        bits.color[1] = bits.color[2] = bits.color[0];
    else if (layout.channels.size() == 1)
        std::swap(bits.color[0], bits.color[lone_channel(layout.channels[0])]);
    return bits;
}

// Goes by way of whole texels if the pixels need more than a change of layout.
class RowConversion {
public:
    RowConversion(const PixelState& state, const ClientPixels& to, const ClientPixels& from, size_t width)
        : state_(state), to_(to), from_(from), width_(width) {
        format::Description given = in_texel_order(from.layout, true);
        if (is_bitmap(to) || is_bitmap(from) || to.transfers || from.transfers ||
            from.layout.channels == "s") {
            texels_.resize(width);
            if (!is_bitmap(from))
                unpack_.emplace(format::texel_layout, given, format::Transcoder::Options{});
            given = format::texel_layout;
        }
        if (!is_bitmap(to))
            pack_.emplace(
                in_texel_order(to.layout, false), given,
                format::Transcoder::Options{.saturates = to.clamps,
                                            .sums = to.sums_luminance && to.layout.channels[0] == 'l'});
    }

    void operator()(std::span<std::byte> out, const std::byte* in) {
        if (from_.swaps_bytes) {
            swapped_.assign(in, in + from_.layout.bits.row_bytes(width_ + from_.first_bit));
            swap_bytes(swapped_, from_.layout.datum_bytes);
            in = swapped_.data();
        }
        if (!texels_.empty()) {
            unpack(in);
            change_texels();
            in = reinterpret_cast<const std::byte*>(texels_.data());
        }
        if (pack_)
            (*pack_)(out.data(), in, width_);
        for (size_t x = 0; !pack_ && x < width_; ++x)
            write_bit(to_, out.data(), x, std::llround(texels_[x][lone_channel(to_.layout.channels[0])]) & 1);
        if (to_.swaps_bytes)
            swap_bytes(out, to_.layout.datum_bytes);
    }

private:
    void unpack(const std::byte* in) {
        if (unpack_)
            return (*unpack_)(reinterpret_cast<std::byte*>(texels_.data()), in, width_);
        for (size_t x = 0; x < width_; ++x) {
            texels_[x] = {0, 0, 0, 1};
            texels_[x][lone_channel(from_.layout.channels[0])] = read_bit(from_, in, x);
        }
    }

    void change_texels() {
        if (from_.transfers || to_.transfers) {
            for (Texel& texel : texels_)
                apply_transfer(state_, (from_.transfers ? from_ : to_).type.format, texel);
        } else if (from_.layout.channels == "s") {
            for (Texel& texel : texels_)
                texel[1] = static_cast<double>(std::llround(texel[1]) & 0xff);
        }
    }

    const PixelState& state_;
    const ClientPixels &to_, &from_;
    const size_t width_;
    std::optional<format::Transcoder> unpack_, pack_; // none for a bitmap
    std::vector<Texel> texels_;
    std::vector<std::byte> swapped_;
};

} // namespace

const std::byte* bytes_of(Context& ctx, const ClientPixels& pixels) {
    return pixels.buffer ? ctx.pipe.read_buffer(*pixels.buffer, pixels.address, pixels.bytes)
                         : std::bit_cast<const std::byte*>(pixels.address);
}

void store_bytes(Context& ctx, const ClientPixels& pixels, size_t offset, std::span<const std::byte> bytes) {
    if (pixels.buffer)
        ctx.pipe.write_buffer(*pixels.buffer, pixels.address + offset, bytes.size(), bytes.data());
    else
        std::copy(bytes.begin(), bytes.end(), std::bit_cast<std::byte*>(pixels.address + offset));
}

void convert_pixels(Context& ctx, const ClientPixels& to, const ClientPixels& from, ImageSize size,
                    bool bottom_up) {
    if (to.bytes == 0 || from.bytes == 0)
        return;
    const std::byte* source = bytes_of(ctx, from);
    RowConversion convert(ctx.pixel, to, from, size.width);
    const size_t row_bytes = to.layout.bits.row_bytes(size.width + to.first_bit);
    std::vector<std::byte> row(to.buffer ? row_bytes : 0);
    for (GLsizei z = 0; z < size.depth; ++z) {
        for (GLsizei y = 0; y < size.height; ++y) {
            const std::byte* given =
                source + z * from.layer_stride + (bottom_up ? size.height - 1 - y : y) * from.row_stride;
            const size_t offset = z * to.layer_stride + y * to.row_stride;
            if (!to.buffer) {
                convert({std::bit_cast<std::byte*>(to.address + offset), row_bytes}, given);
                continue;
            }
            if (is_bitmap(to)) // the bits beside the row are kept
                std::copy_n(bytes_of(ctx, to.from(0, y, z)), row.size(), row.begin());
            convert(row, given);
            store_bytes(ctx, to, offset, row);
        }
    }
}

std::vector<uint8_t> unpack_bitmap(Context& ctx, const ClientPixels& source, ImageSize size) {
    static constexpr auto mirrored = [] {
        std::array<uint8_t, 256> table = {};
        for (unsigned i = 1; i < table.size(); ++i)
            table[i] = table[i / 2] >> 1 | (i & 1) << 7;
        return table;
    }();
    const size_t width = size.width, row_bytes = div_round_up<size_t>(width, 8);
    std::vector<uint8_t> bits(row_bytes * size.height);
    const std::byte* row = bytes_of(ctx, source);
    const auto byte_at = [&](size_t i) {
        const uint8_t given = 8 * i < source.first_bit + width ? std::to_integer<uint8_t>(row[i]) : 0;
        return source.lsb_first ? given : mirrored[given];
    };
    for (size_t first = 0; first < bits.size(); first += row_bytes) {
        row += first != 0 ? source.row_stride : 0;
        for (size_t i = 0; i < row_bytes; ++i)
            bits[first + i] = (byte_at(i) | byte_at(i + 1) << 8) >> source.first_bit &
                              low_bits(std::min<size_t>(width - 8 * i, 8));
    }
    return bits;
}

void pack_bitmap(Context& ctx, std::span<const uint8_t> bits, ImageSize size,
                 const ClientPixels& destination) {
    ClientPixels unchanged = destination;
    unchanged.transfers = false;
    convert_pixels(ctx, unchanged, tight_pixels({GL_COLOR_INDEX, GL_UNSIGNED_BYTE}, size, bits.data()), size);
}

} // namespace tepui::gl
