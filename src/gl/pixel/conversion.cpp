// The general conversion, for pixels that format::convert() can't take as they are.
#include "format/transcode.hpp"
#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"

#include <cmath>
#include <cstring>

namespace tepui::gl {
namespace {

using format::Texel;

unsigned bit_in_byte(const ClientPixels& pixels, size_t bit) {
    return pixels.lsb_first ? bit % 8 : 7 - bit % 8;
}

void swap_bytes(const ClientPixels& pixels, std::byte* pixel) {
    const PixelLayout& layout = pixels.layout;
    for (unsigned first = 0; pixels.swaps_bytes && first < layout.bits.block_bytes;
         first += layout.datum_bytes)
        std::reverse(pixel + first, pixel + first + layout.datum_bytes);
}

// Where the only channel of a pixel belongs in a texel.
size_t lone_channel(char channel) {
    return channel == 's' || channel == 'g' ? 1 : channel == 'b' ? 2 : channel == 'a' ? 3 : 0;
}

Texel read_texel(const ClientPixels& pixels, const std::byte* row, size_t x) {
    const PixelLayout& layout = pixels.layout;
    Texel texel = {0, 0, 0, 1};
    if (const size_t bit = pixels.first_bit + x; pixels.type.type == GL_BITMAP) {
        texel[0] = std::to_integer<int>(row[bit / 8]) >> bit_in_byte(pixels, bit) & 1;
    } else {
        std::array<std::byte, 16> bytes;
        std::memcpy(bytes.data(), row + x * layout.bits.block_bytes, layout.bits.block_bytes);
        swap_bytes(pixels, bytes.data());
        texel = format::unpack(layout.bits, bytes.data());
    }
    if (layout.channels[0] == 'l')
        texel[1] = texel[2] = texel[0];
    else if (layout.channels.size() == 1)
        texel[lone_channel(layout.channels[0])] = std::exchange(texel[0], 0);
    return texel;
}

void write_texel(const ClientPixels& pixels, Texel texel, std::byte* row, size_t x) {
    const PixelLayout& layout = pixels.layout;
    if (layout.channels[0] == 'l' && pixels.sums_luminance)
        texel[0] += texel[1] + texel[2];
    for (double& channel : texel)
        channel = pixels.clamps ? std::clamp(channel, 0.0, 1.0) : channel;
    if (layout.channels.size() == 1)
        texel[0] = texel[lone_channel(layout.channels[0])];
    if (const size_t bit = pixels.first_bit + x; pixels.type.type == GL_BITMAP) {
        const auto mask = std::byte{1} << bit_in_byte(pixels, bit);
        row[bit / 8] = (row[bit / 8] & ~mask) | (std::llround(texel[0]) & 1 ? mask : std::byte{});
        return;
    }
    std::byte* pixel = row + x * layout.bits.block_bytes;
    format::pack(layout.bits, texel, pixel);
    swap_bytes(pixels, pixel);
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

// None if the pixels need more than a change of layout.
std::optional<format::Transcoder> transcoder_for(const ClientPixels& to, const ClientPixels& from) {
    const auto is_plain = [](const ClientPixels& pixels) {
        return !pixels.transfers && !pixels.swaps_bytes && pixels.type.type != GL_BITMAP;
    };
    if (!is_plain(to) || !is_plain(from) || from.layout.channels == "s" ||
        (to.layout.channels[0] == 'l' && to.sums_luminance))
        return {};
    return format::Transcoder(in_texel_order(to.layout, false), in_texel_order(from.layout, true),
                              {.saturates = to.clamps});
}

void convert_each(const Context& ctx, const ClientPixels& to, std::byte* out, const ClientPixels& from,
                  const std::byte* in, size_t width) {
    for (size_t x = 0; x < width; ++x) {
        Texel texel = read_texel(from, in, x);
        if (from.transfers || to.transfers)
            apply_transfer(ctx.pixel, (from.transfers ? from : to).type.format, texel);
        else if (from.layout.channels == "s")
            texel[1] = static_cast<double>(std::llround(texel[1]) & 0xff);
        write_texel(to, texel, out, x);
    }
}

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
    const std::optional<format::Transcoder> transcode = transcoder_for(to, from);
    std::vector<std::byte> row(to.layout.bits.row_bytes(size.width + to.first_bit));
    for (GLsizei z = 0; z < size.depth; ++z) {
        for (GLsizei y = 0; y < size.height; ++y) {
            const std::byte* given =
                source + z * from.layer_stride + (bottom_up ? size.height - 1 - y : y) * from.row_stride;
            if (to.type.type == GL_BITMAP) // the bits beside the row are kept
                std::copy_n(bytes_of(ctx, to.from(0, y, z)), row.size(), row.begin());
            if (transcode)
                (*transcode)(row.data(), given, size.width);
            else
                convert_each(ctx, to, row.data(), from, given, size.width);
            store_bytes(ctx, to, z * to.layer_stride + y * to.row_stride, row);
        }
    }
}

std::vector<uint8_t> unpack_bitmap(Context& ctx, const ClientPixels& source, ImageSize size) {
    std::vector<uint8_t> bits(size_t{1} * size.width * size.height);
    const std::byte* data = bytes_of(ctx, source);
    for (size_t i = 0; i < bits.size(); ++i)
        bits[i] = read_texel(source, data + i / size.width * source.row_stride, i % size.width)[0] != 0;
    return bits;
}

void pack_bitmap(Context& ctx, std::span<const uint8_t> bits, ImageSize size,
                 const ClientPixels& destination) {
    ClientPixels unchanged = destination;
    unchanged.transfers = false;
    convert_pixels(ctx, unchanged, tight_pixels({GL_COLOR_INDEX, GL_UNSIGNED_BYTE}, size, bits.data()), size);
}

} // namespace tepui::gl
