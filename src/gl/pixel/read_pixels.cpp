// glReadPixels.
#include "gl/pixel/read_pixels.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/read_source.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

bool can_read_as(const Context& ctx, const InternalFormat& format, PixelType wanted) {
    if (ctx.is_desktop())
        return wanted.format != GL_COLOR_INDEX &&
               is_integer_format(wanted.format) == format.is_integer_color();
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
    const std::optional<ReadSource> source =
        read_source(ctx, area, ctx.is_desktop() ? pixel_type.format : GL_RGBA);
    if (!source || !check_pixel_type(ctx, pixel_type))
        return;
    if (!can_read_as(ctx, *source->image.format.gl, pixel_type))
        return ctx.error(GL_INVALID_OPERATION, "the read buffer can't be read in this format and type");
    std::optional<ClientPixels> pixels = pack_destination(ctx, pixel_type, size, false, capacity, data);
    if (!pixels || size_of(source->box).is_empty())
        return;
    const InternalFormat& format = *source->image.format.gl;
    const bool is_unorm = format.component_type() == GL_UNSIGNED_NORMALIZED,
               is_fixed = is_unorm || format.component_type() == GL_SIGNED_NORMALIZED;
    const GLenum clamp = ctx.fixed.clamp_read_color;
    pixels->sums_luminance = true;
    pixels->clamps = ctx.is_desktop() && format.description().is_color() && !format.is_integer_color() &&
                     (clamp == GL_TRUE || (clamp == GL_FIXED_ONLY && is_fixed)) &&
                     (!is_unorm || pixels->transfers || pixels->layout.channels[0] == 'l');
    read_image(ctx, source->image, source->box, source->flipped,
               pixels->from(source->skipped_x, source->skipped_y));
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
