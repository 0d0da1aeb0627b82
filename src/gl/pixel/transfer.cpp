// Chooses the way of each transfer: by a relay, plainly, or through the general conversion.
#include "gl/pixel/transfer.hpp"

#include "format/transcode.hpp"
#include "format/vector_rows.hpp"
#include "gl/context.hpp"
#include "gl/pixel/plain_transfer.hpp"
#include "gl/pixel/relay.hpp"

#include <functional>

namespace tepui::gl {
namespace {

// Into one layer of GL_DEPTH_STENCIL pixels in memory.
void read_depths(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                 const ClientPixels& destination) {
    const auto each_row = [&](const pipe::Pixels& pixels, auto convert) {
        for (int32_t y = 0; y < box.height; ++y)
            convert(std::bit_cast<std::byte*>(destination.address + y * destination.row_stride),
                    pixels.data + (bottom_up ? box.height - 1 - y : y) * pixels.row_stride, box.width);
    };
    const format::Description& layout = destination.layout.bits;
    const pipe::Aspects aspects = pipe::aspects_of(image.format.gl->layout);
    if (aspects.has(pipe::Aspect::depth)) {
        const pipe::Pixels depths = ctx.pipe.download(image.region(box, pipe::Aspect::depth));
        const pipe::Format given = depths.has_stencil
                                       ? pipe::Format::d24_unorm_s8_uint
                                       : pipe::transfer_format(image.format.stored, pipe::Aspect::depth);
        each_row(depths, format::Transcoder(layout, describe(given), {}));
        if (depths.has_stencil)
            return;
    }
    if (aspects.has(pipe::Aspect::stencil))
        each_row(ctx.pipe.download(image.region(box, pipe::Aspect::stencil)),
                 std::bind_front(format::add_stencil, layout));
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
    if (!pixels.are_raw())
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
    const std::string_view channels = destination.layout.channels;
    const bool is_packed_depth = channels == "ds" && destination.are_raw();
    if (is_packed_depth && !destination.buffer)
        return read_depths(ctx, image, box, bottom_up, destination);
    ClientPixels layer =
        tight_pixels(is_packed_depth ? destination.type : widest_type(format), size_of(box), nullptr);
    std::vector<std::byte> memory;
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
            read_depths(ctx, image, box, false, layer);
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
    if (write_by_relay(ctx, image, box, source))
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
    if (read_by_relay(ctx, image, box, bottom_up, destination))
        return;
    const InternalFormat& format = *image.format.gl;
    const bool is_plain = are_plain(destination, format, false) && format.description().is_color();
    for (int32_t z = 0; z < box.depth; ++z)
        (is_plain ? read_plainly : read_converted)(ctx, image,
                                                   {box.x, box.y, box.z + z, box.width, box.height},
                                                   bottom_up, destination.from(0, 0, z));
}

} // namespace tepui::gl
