// Pixels are converted straight into or out of the pipe's staging memory. A pixel buffer that needs no
// conversion is copied by the GPU, so that nothing waits.
#include "gl/pixel/transfer.hpp"

#include "format/convert.hpp"
#include "format/transcode.hpp"
#include "gl/context.hpp"

#include <cstring>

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

// The pixels as the pipe could copy them, if they are in a buffer and laid out as it requires.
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

void write_plainly(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source) {
    if (const auto direct = as_buffer_pixels(source, image.format.stored, size_of(box)))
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

// One layer of colours.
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

// Into a layer of DepthAndStencil.
void read_depths(Context& ctx, const Image& image, const pipe::Box& box, std::byte* texels) {
    std::vector<uint32_t> row(box.width);
    for (const pipe::Aspect aspect : {pipe::Aspect::depth, pipe::Aspect::stencil}) {
        if (!pipe::aspects_of(image.format.gl->layout).has(aspect))
            continue;
        const bool is_depth = aspect == pipe::Aspect::depth;
        format::Description word = describe(is_depth ? pipe::Format::r32_sfloat : pipe::Format::r32_uint);
        std::swap(word.color[0], word.color[is_depth ? 0 : 1]);
        const format::Transcoder widen(word, describe(pipe::transfer_format(image.format.stored, aspect)),
                                       {});
        const pipe::Pixels pixels = ctx.pipe.download(image.region(box, aspect));
        std::byte* out = texels + (is_depth ? 0 : offsetof(DepthAndStencil, stencil));
        for (int32_t y = 0; y < box.height; ++y) {
            widen(reinterpret_cast<std::byte*>(row.data()), pixels.data + y * pixels.row_stride, row.size());
            for (const uint32_t value : row)
                std::memcpy(std::exchange(out, out + sizeof(DepthAndStencil)), &value, sizeof value);
        }
    }
}

// The image's channels in the order of its layout, each at least as wide as there.
PixelType widest_type(const InternalFormat& format) {
    PixelType type = lossless_type(format);
    const format::Description& layout = format.description();
    if (!layout.is_compressed() && layout.numeric == format::Numeric::unorm && layout.color[0].bits == 8)
        type.type = GL_UNSIGNED_BYTE;
    const bool is_integer = format.is_integer_color();
    if (format.client_format == GL_ALPHA && format.description().has_alpha())
        type.format = alpha_in_vector;
    else if (format.client_format == GL_ALPHA)
        type.format = is_integer ? GL_ALPHA_INTEGER : GL_ALPHA;
    else if (format.is_legacy() && format.description().has_alpha())
        type.format = red_alpha_in_vector;
    else if (format.client_format == GL_LUMINANCE_ALPHA)
        type.format = is_integer ? red_alpha_integer : red_alpha;
    else if (format.client_format == GL_LUMINANCE || format.client_format == GL_INTENSITY)
        type.format = is_integer ? GL_RED_INTEGER : GL_RED;
    return type;
}

// Whether each channel of the pixels means what the same one of the image's layout does.
bool are_plain(const ClientPixels& pixels, const InternalFormat& format, bool is_written) {
    const std::string_view channels = pixels.layout.channels;
    if (channels.empty())
        return true;
    if (pixels.layout.plain == pipe::Format::none || pixels.transfers || pixels.swaps_bytes || pixels.clamps)
        return false;
    if (!format.description().is_color())
        return is_written;
    const bool are_legacy = channels[0] == 'l' || channels == "a";
    if (!format.is_legacy())
        return !are_legacy;
    return !format.description().has_alpha() &&
           channels == (format.client_format == GL_ALPHA             ? "a"
                        : format.client_format == GL_LUMINANCE_ALPHA ? "la"
                                                                     : "l");
}

// If so, the general conversion can use the pipe's memory in place of a layer of its own.
bool is_stored_as(const Image& image, const ClientPixels& layer) {
    return !image.is_decoded() && image.format.gl->description().is_color() &&
           layer.layout.plain == format::to_linear(image.format.stored);
}

ClientPixels moved_to(ClientPixels layer, const pipe::Pixels& memory) {
    layer.address = std::bit_cast<uintptr_t>(memory.data);
    layer.row_stride = memory.row_stride;
    layer.layer_stride = memory.layer_stride;
    layer.bytes = memory.layer_stride;
    return layer;
}

// One layer, by way of the widest type wherever the pipe's memory doesn't serve as it is.
void read_converted(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                    const ClientPixels& destination) {
    const InternalFormat& format = *image.format.gl;
    ClientPixels layer = tight_pixels(widest_type(format), size_of(box), nullptr);
    std::vector<std::byte> memory;
    const std::string_view channels = destination.layout.channels;
    if (const auto aspect = channels == "d" ? pipe::Aspect::depth : pipe::Aspect::stencil;
        channels.size() == 1 && pipe::aspects_of(format.layout).has(aspect)) {
        layer.layout.bits = describe(pipe::transfer_format(image.format.stored, aspect));
        layer = moved_to(layer, ctx.pipe.download(image.region(box, aspect)));
    } else if (is_stored_as(image, layer) && !image.format.has_padding_alpha()) {
        layer = moved_to(layer, ctx.pipe.download(image.region(box)));
    } else {
        memory.resize(layer.layer_stride);
        layer = moved_to(layer, {memory.data(), layer.row_stride, layer.layer_stride});
        if (format.description().is_color())
            read_plainly(ctx, image, box, false, layer);
        else
            read_depths(ctx, image, box, memory.data());
    }
    convert_pixels(ctx, destination, layer, size_of(box), bottom_up);
}

} // namespace

PixelType lossless_type(const InternalFormat& format) {
    if (!format.description().is_color())
        return depth_and_stencil_type;
    return {format.is_integer_color() ? GLenum{GL_RGBA_INTEGER} : GL_RGBA,
            format.is_integer_color() ? format.component_type() : GL_FLOAT};
}

void write_image(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source) {
    if (source.bytes == 0 || size_of(box).is_empty())
        return;
    if (are_plain(source, *image.format.gl, true))
        return write_plainly(ctx, image, box, source);
    const ImageSize size = {box.width, box.height};
    const ClientPixels shape = tight_pixels(widest_type(*image.format.gl), size, nullptr);
    // Reading a pixel buffer may submit work, which can't come between the two halves of an upload.
    if (is_stored_as(image, shape) && !source.buffer) {
        convert_pixels(ctx, moved_to(shape, ctx.pipe.upload(image.region(box))), source, size_of(box));
        return ctx.pipe.end_upload(image.region(box));
    }
    std::vector<std::byte> memory(shape.layer_stride);
    const ClientPixels layer = moved_to(shape, {memory.data(), shape.row_stride, shape.layer_stride});
    for (int32_t z = 0; z < box.depth; ++z) {
        convert_pixels(ctx, layer, source.from(0, 0, z), size);
        write_plainly(ctx, image, {box.x, box.y, box.z + z, box.width, box.height}, layer);
    }
}

void read_image(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                const ClientPixels& destination) {
    if (destination.bytes == 0 || size_of(box).is_empty() || (image.is_decoded() && image.blocks.empty()))
        return;
    const InternalFormat& format = *image.format.gl;
    const bool is_plain = are_plain(destination, format, false) && format.description().is_color();
    for (int32_t z = 0; z < box.depth; ++z)
        (is_plain ? read_plainly : read_converted)(ctx, image,
                                                   {box.x, box.y, box.z + z, box.width, box.height},
                                                   bottom_up, destination.from(0, 0, z));
}

} // namespace tepui::gl
