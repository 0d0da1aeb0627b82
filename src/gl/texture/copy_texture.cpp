// glCopyTexImage and glCopyTexSubImage: blits from the read buffer.
#include "gl/context.hpp"
#include "gl/framebuffer/read_source.hpp"
#include "gl/texture/specify.hpp"

namespace tepui::gl {
namespace {

// A copy may drop channels, but neither make them up nor change what their numbers mean.
bool check_copy_formats(Context& ctx, const InternalFormat& to, const InternalFormat& from, bool same_sizes) {
    const format::Description& description = to.description();
    if (!description.is_color() || description.is_compressed() || to.sized == GL_RGB9_E5)
        return ctx.fail(GL_INVALID_OPERATION, "the format can't be copied to");
    if (to.component_type() != from.component_type() || description.srgb != from.description().srgb)
        return ctx.fail(GL_INVALID_OPERATION, "the read buffer has another component type or encoding");
    const auto to_bits = to.color_bits();
    const auto from_bits = from.color_bits();
    for (size_t i = 0; i < 4; ++i) {
        if (to_bits[i] != 0 && (from_bits[i] == 0 || (same_sizes && to_bits[i] != from_bits[i])))
            return ctx.fail(GL_INVALID_OPERATION,
                            "the read buffer lacks a channel, or has it in another size");
    }
    return true;
}

// The sized format that an unsized one stands for, given what is copied to it.
const InternalFormat* effective_copy_format(GLenum unsized, const InternalFormat& from) {
    if (from.component_type() == GL_FLOAT)
        return match_format(unsized, unsized, from.types[0]);
    if (from.color_bits()[0] > 8)
        return nullptr;
    if (from.description().srgb && (unsized == GL_RGB || unsized == GL_RGBA))
        unsized = unsized == GL_RGB ? GL_SRGB_EXT : GL_SRGB_ALPHA_EXT;
    return match_format(unsized, unsized, GL_UNSIGNED_BYTE);
}

// Moves alpha to where alpha and luminance-alpha formats store it.
pipe::Swizzles copy_swizzle(const InternalFormat& to) {
    pipe::Swizzles swizzle = pipe::no_swizzle;
    if (const pipe::Swizzle alpha = to.swizzle()[3]; alpha < pipe::Swizzle::alpha)
        swizzle[static_cast<size_t>(alpha)] = pipe::Swizzle::alpha;
    return swizzle;
}

void copy_from_read_buffer(Context& ctx, const Image& image, const pipe::Box& box, const ReadSource& source) {
    const pipe::Box& from = source.box;
    if (size_of(from).is_empty())
        return;
    const pipe::Rect to = {box.x + source.skipped_x, box.y + source.skipped_y, from.width, from.height};
    pipe::Blit blit = {.src = source.image.surface(),
                       .dst = image.surface(box.z),
                       .src_corners = {from.x, from.y, from.x + from.width, from.y + from.height},
                       .dst_corners = {to.x, to.y, to.x + to.width, to.y + to.height},
                       .clip = to,
                       .swizzle = copy_swizzle(*image.format.gl)};
    if (source.flipped)
        std::swap(blit.src_corners.y0, blit.src_corners.y1);
    ctx.pipe.blit(blit);
}

void copy_tex_sub_image(Context& ctx, const std::optional<ImageSlot>& slot, const pipe::Box& box, GLint x,
                        GLint y) {
    if (!slot)
        return;
    if (size_of(box).is_negative())
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    const auto source = read_source(ctx, {x, y, box.width, box.height});
    const Image* image = source ? image_containing(ctx, *slot, box) : nullptr;
    if (image && check_copy_formats(ctx, *image->format.gl, *source->image.format.gl, false))
        copy_from_read_buffer(ctx, *image, box, *source);
}

} // namespace

void api::CopyTexImage2D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y,
                         GLsizei width, GLsizei height, GLint border) {
    const ImageSize size = {width, height};
    const auto slot = bound_image_slot(ctx, target, level, flat_targets);
    if (!slot || !check_new_image(ctx, *slot, size, border))
        return;
    const bool unsized = is_unsized_format(internalformat);
    const InternalFormat* format = find_sized_format(ctx, internalformat);
    if (!ctx.knows(internalformat) || (!unsized && !format))
        return ctx.error(GL_INVALID_ENUM, "invalid internal format");
    // The source keeps its texels alive, even if they belong to the image that is about to be replaced.
    const auto source = read_source(ctx, {x, y, width, height});
    if (!source)
        return;
    const InternalFormat& from = *source->image.format.gl;
    if (unsized)
        format = effective_copy_format(internalformat, from);
    if (!format)
        return ctx.error(GL_INVALID_OPERATION, "the read buffer can't be copied to this unsized format");
    if (!check_copy_formats(ctx, *format, from, !unsized))
        return;
    if (const Image* image = define_image(ctx, *slot, internalformat, *format, size))
        copy_from_read_buffer(ctx, *image, size.box(), *source);
}

void api::CopyTexSubImage2D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint x,
                            GLint y, GLsizei width, GLsizei height) {
    copy_tex_sub_image(ctx, bound_image_slot(ctx, target, level, flat_targets),
                       {xoffset, yoffset, 0, width, height, 1}, x, y);
}

void api::CopyTexSubImage3D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint yoffset,
                            GLint zoffset, GLint x, GLint y, GLsizei width, GLsizei height) {
    copy_tex_sub_image(ctx, bound_image_slot(ctx, target, level, volume_targets),
                       {xoffset, yoffset, zoffset, width, height, 1}, x, y);
}

} // namespace tepui::gl
