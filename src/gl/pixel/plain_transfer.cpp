// Pixels are converted straight into or out of the pipe's staging memory. A pixel buffer that needs no
// conversion is copied by the GPU, so that nothing waits.
#include "gl/pixel/plain_transfer.hpp"

#include "format/convert.hpp"
#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

struct Layers {
    pipe::Format format;
    std::byte* data;
    size_t row_stride;
    size_t layer_stride;
};

Layers layers_of(pipe::Format format, const pipe::Pixels& pixels) {
    return {format, pixels.data, pixels.row_stride, pixels.layer_stride};
}

Layers layers_of(const ClientPixels& pixels, const std::byte* data) {
    return {pixels.layout.plain, const_cast<std::byte*>(data), pixels.row_stride, pixels.layer_stride};
}

void convert_layers(const Layers& to, const Layers& from, ImageSize size, bool bottom_up = false,
                    format::Alpha alpha = format::Alpha::keep) {
    for (GLsizei z = 0; z < size.depth; ++z) {
        format::Rows<const std::byte> source = {from.format, from.data + z * from.layer_stride,
                                                static_cast<ptrdiff_t>(from.row_stride)};
        if (bottom_up) {
            source.data += (size.height - 1) * source.stride;
            source.stride = -source.stride;
        }
        format::convert({to.format, to.data + z * to.layer_stride, static_cast<ptrdiff_t>(to.row_stride)},
                        source, size.width, size.height, alpha);
    }
}

// The blocks that a decoded image keeps, from the corner of a box.
Layers kept_blocks(const Image& image, const pipe::Box& box) {
    const format::Description& description = image.format.gl->description();
    const ClientPixels all = tight_pixels(image.format.gl->layout, image.size, image.blocks.data());
    return layers_of(all, image.blocks.data() + box.z * all.layer_stride +
                              description.block_rows(box.y) * all.row_stride + description.row_bytes(box.x));
}

void keep_blocks(Image& image, const pipe::Box& box, const Layers& source) {
    const ClientPixels all = tight_pixels(image.format.gl->layout, image.size, nullptr);
    image.blocks.resize(all.layer_stride * image.size.depth);
    convert_layers(kept_blocks(image, box), source, size_of(box));
}

} // namespace

std::optional<pipe::BufferPixels> as_buffer_pixels(const ClientPixels& pixels, pipe::Format stored,
                                                   ImageSize size) {
    const format::Description& description = format::describe(stored);
    const bool same_bits =
        format::to_linear(pixels.layout.plain) == format::to_linear(stored) && description.is_color();
    if (!pixels.buffer || !same_bits || pixels.address % 4 != 0 ||
        pixels.address % description.block_bytes != 0)
        return std::nullopt;
    const bool overlaps = pixels.row_stride < description.row_bytes(size.width) ||
                          pixels.layer_stride / pixels.row_stride < description.block_rows(size.height);
    if (overlaps || pixels.row_stride % description.block_bytes != 0 || pixels.layer_stride > INT32_MAX)
        return std::nullopt;
    return pipe::BufferPixels{pixels.buffer, pixels.address, pixels.row_stride, pixels.layer_stride};
}

void write_plainly(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source) {
    if (const auto direct = as_buffer_pixels(source, image.format.stored, size_of(box));
        direct && !image.is_decoded())
        return ctx.pipe.copy_to_texture(image.region(box), *direct);

    Layers from = layers_of(source, bytes_of(ctx, source));
    if (image.is_decoded()) {
        keep_blocks(image, box, from);
        from = kept_blocks(image, box);
    }
    const pipe::Aspects aspects = pipe::aspects_of(image.format.gl->layout);
    for (const pipe::Aspect aspect : {pipe::Aspect::color, pipe::Aspect::depth, pipe::Aspect::stencil}) {
        if (!aspects.has(aspect))
            continue;
        const pipe::Pixels staging = ctx.pipe.upload(image.region(box, aspect));
        convert_layers(layers_of(pipe::transfer_format(image.format.stored, aspect), staging), from,
                       size_of(box));
        ctx.pipe.end_upload(image.region(box, aspect));
    }
}

void read_plainly(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                  const ClientPixels& destination) {
    const bool padded = image.format.has_padding_alpha();
    const auto direct = as_buffer_pixels(destination, image.format.stored, size_of(box));
    if (direct && !bottom_up && !padded)
        return ctx.pipe.copy_from_texture(*direct, image.region(box));

    const Layers from = image.is_decoded()
                            ? kept_blocks(image, box)
                            : layers_of(image.format.stored, ctx.pipe.download(image.region(box)));
    const format::Alpha alpha = padded && !image.is_decoded() ? format::Alpha::opaque : format::Alpha::keep;
    if (!destination.buffer) {
        convert_layers(layers_of(destination, std::bit_cast<std::byte*>(destination.address)), from,
                       size_of(box), bottom_up, alpha);
        return;
    }
    // Only the pixels themselves may be written, so rows with gaps between them go one by one.
    const size_t row_bytes = format::describe(destination.layout.plain).row_bytes(box.width);
    std::vector<std::byte> rows(row_bytes * destination.layout.bits.block_rows(box.height));
    convert_layers({destination.layout.plain, rows.data(), row_bytes, 0}, from, size_of(box), bottom_up,
                   alpha);
    const size_t run = destination.row_stride == row_bytes ? rows.size() : row_bytes;
    for (size_t i = 0; i * run < rows.size(); ++i)
        ctx.pipe.write_buffer(*destination.buffer, destination.address + i * destination.row_stride, run,
                              &rows[i * run]);
}

} // namespace tepui::gl
