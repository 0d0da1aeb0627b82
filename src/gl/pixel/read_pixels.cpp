// glReadPixels.
#include "gl/pixel/read_pixels.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/read_source.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

bool can_read_as(const Context& ctx, const InternalFormat& format, PixelType wanted) {
    if (wanted == preferred_read_type(ctx, format))
        return true;
    switch (format.component_type()) {
    case GL_INT: return wanted == PixelType{GL_RGBA_INTEGER, GL_INT};
    case GL_UNSIGNED_INT: return wanted == PixelType{GL_RGBA_INTEGER, GL_UNSIGNED_INT};
    case GL_FLOAT: return wanted == PixelType{GL_RGBA, GL_FLOAT};
    default: break;
    }
    if (wanted.format == GL_BGRA_EXT) {
        return wanted.type == GL_UNSIGNED_BYTE || wanted.type == GL_UNSIGNED_SHORT_4_4_4_4_REV_EXT ||
               wanted.type == GL_UNSIGNED_SHORT_1_5_5_5_REV_EXT;
    }
    return wanted.format == GL_RGBA && (wanted.type == GL_UNSIGNED_BYTE ||
                                        (wanted.type == GL_UNSIGNED_SHORT && format.types[0] == wanted.type));
}

void read_pixels(Context& ctx, const pipe::Rect& area, PixelType pixel_type, size_t capacity, void* data) {
    const ImageSize size = {area.width, area.height};
    if (size.is_negative())
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    const std::optional<ReadSource> source = read_source(ctx, area);
    if (!source || !check_pixel_type(ctx, pixel_type))
        return;
    if (!can_read_as(ctx, *source->image.format.gl, pixel_type))
        return ctx.error(GL_INVALID_OPERATION, "the read buffer can't be read in this format and type");
    std::optional<ClientPixels> pixels = pack_destination(ctx, pixel_type, size, capacity, data);
    if (!pixels || size_of(source->box).is_empty())
        return;
    pixels->address += source->skipped_y * pixels->row_stride +
                       format::describe(pixels->format).row_bytes(source->skipped_x);
    read_image(ctx, source->image, source->box, source->flipped, *pixels);
}

} // namespace

PixelType preferred_read_type(const Context& ctx, const InternalFormat& format) {
    const bool old_half = format.types[0] == GL_HALF_FLOAT && !ctx.has(Feature::es_3_0);
    return {format.client_format, old_half ? GLenum{GL_HALF_FLOAT_OES} : format.types[0]};
}

void api::ReadPixels(Context& ctx, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                     GLenum type, void* pixels) {
    read_pixels(ctx, {x, y, width, height}, {format, type}, SIZE_MAX, pixels);
}

void api::ReadnPixels(Context& ctx, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                      GLenum type, GLsizei bufSize, void* data) {
    read_pixels(ctx, {x, y, width, height}, {format, type}, std::max(bufSize, 0), data);
}

} // namespace tepui::gl
