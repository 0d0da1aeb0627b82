// glCopyTexImage and glCopyTexSubImage: blits from the read buffer.
#include "gl/context.hpp"
#include "gl/framebuffer/read_source.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/texture/specify.hpp"

namespace tepui::gl {
namespace {

// A copy may drop channels, but neither make them up nor change what their numbers mean.
bool check_copy_formats(Context& ctx, const InternalFormat& to, const InternalFormat& from, bool same_sizes) {
    const format::Description& description = to.description();
    if (ctx.is_desktop())
        return ((!to.is_integer_color() && !from.is_integer_color()) ||
                to.component_type() == from.component_type()) &&
                       (!to.is_compressed() || to.types[0] != GL_NONE)
                   ? true
                   : ctx.fail(GL_INVALID_OPERATION, "the read buffer can't be copied to this format");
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
    if (const pipe::Swizzle alpha = to.swizzle()[3];
        alpha < pipe::Swizzle::alpha && to.client_format != GL_INTENSITY)
        swizzle[static_cast<size_t>(alpha)] = pipe::Swizzle::alpha;
    return swizzle;
}

// What glReadPixels would be asked for.
GLenum pixels_for(const InternalFormat& format) {
    return format.description().is_color() ? GL_RGBA : format.client_format;
}

void copy_to_slot(Context& ctx, const ImageSlot& slot, Image& image, const pipe::Box& box,
                  const ReadSource& source) {
    if (slot.texture.target != TextureTarget::d1_array) {
        copy_from_read_buffer(ctx, image, box, source);
    } else {
        for (GLint row = 0; row < source.box.height; ++row) {
            ReadSource one = source;
            one.box.y += source.flipped ? source.box.height - 1 - row : row;
            one.box.height = 1;
            one.skipped_y = 0;
            copy_from_read_buffer(ctx, image, {box.x, 0, box.z + source.skipped_y + row, box.width}, one);
        }
    }
    texels_changed(ctx, slot);
}

void copy_tex_sub_image(Context& ctx, const std::optional<ImageSlot>& slot, const pipe::Box& box, GLint x,
                        GLint y) {
    if (!slot)
        return;
    if (size_of(box).is_negative())
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    const Image* known = slot->texture.image(slot->level, slot->face);
    const auto source = read_source(ctx, {x, y, box.width, box.height},
                                    known && ctx.is_desktop() ? pixels_for(*known->format.gl) : GL_RGBA);
    const pipe::Box stored = with_layers_in_z(slot->texture.target, box);
    Image* image = source ? image_containing(ctx, *slot, stored) : nullptr;
    if (image && !is_block_aligned(*image, stored))
        return ctx.error(GL_INVALID_OPERATION, "the region isn't made of whole blocks");
    if (image && check_copy_formats(ctx, *image->format.gl, *source->image.format.gl, false))
        copy_to_slot(ctx, *slot, *image, stored, *source);
}

void copy_tex_image(Context& ctx, const std::optional<ImageSlot>& slot, GLenum internal_format,
                    const pipe::Rect& area, GLint border) {
    if (!slot || !check_new_image(ctx, *slot, {area.width, area.height}, border))
        return;
    const bool unsized = !ctx.is_desktop() && is_unsized_format(internal_format);
    const InternalFormat* format = ctx.is_desktop() ? find_desktop_format(ctx, internal_format)
                                                    : find_sized_format(ctx, internal_format);
    if (!ctx.knows(internal_format) || (!unsized && !format) || (ctx.is_desktop() && internal_format <= 4))
        return ctx.error(GL_INVALID_ENUM, "invalid internal format");
    const pipe::Box inside = without_border(slot->texture.target, {area.width, area.height}, border);
    const pipe::Box read = with_layers_in_z(slot->texture.target, inside);
    const auto past_border = [](int64_t start, int32_t skipped) {
        return static_cast<int32_t>(std::clamp<int64_t>(start + skipped, INT32_MIN, INT32_MAX));
    };
    // The source keeps its texels alive, even if they belong to the image that is about to be replaced.
    const auto source =
        read_source(ctx, {past_border(area.x, read.x), past_border(area.y, read.y), read.width, read.height},
                    ctx.is_desktop() ? pixels_for(*format) : GL_RGBA);
    if (!source)
        return;
    const InternalFormat& from = *source->image.format.gl;
    if (unsized)
        format = effective_copy_format(internal_format, from);
    if (!format)
        return ctx.error(GL_INVALID_OPERATION, "the read buffer can't be copied to this unsized format");
    if (!check_copy_formats(ctx, *format, from, !unsized))
        return;
    if (Image* image = define_image(ctx, *slot, internal_format, *format, size_of(inside)))
        copy_to_slot(ctx, *slot, *image, image->size.box(), *source);
}

} // namespace

void copy_from_read_buffer(Context& ctx, Image& image, const pipe::Box& box, const ReadSource& source) {
    const pipe::Box& from = source.box;
    if (size_of(from).is_empty())
        return;
    const pipe::Rect to = {box.x + source.skipped_x, box.y + source.skipped_y, from.width, from.height};
    const InternalFormat& format = *image.format.gl;
    const GLenum kind = pixels_for(format);
    if (format.is_compressed() ||
        !image.format.usages.any({pipe::Usage::color_target, pipe::Usage::depth_stencil_target}) ||
        (!format.is_integer_color() && changes_pixels(ctx, kind))) {
        std::vector<std::byte> memory;
        return write_image(ctx, image, {to.x, to.y, box.z, to.width, to.height},
                           read_for_transfer(ctx, source, lossless_type(format), memory));
    }
    pipe::Blit blit = blit_between(image.surface(box.z), to, source.image.surface(),
                                   {from.x, from.y, from.width, from.height});
    blit.aspects = pipe::aspects_of(format.layout);
    blit.swizzle = copy_swizzle(format);
    if (source.image.format.has_padding_alpha() && format.color_bits()[3] != 0)
        std::ranges::replace(blit.swizzle, pipe::Swizzle::alpha, pipe::Swizzle::one);
    if (source.flipped)
        std::swap(blit.src_corners.y0, blit.src_corners.y1);
    ctx.pipe.blit(blit);
}

void api::CopyTexImage1D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y,
                         GLsizei width, GLint border) {
    copy_tex_image(ctx, bound_image_slot(ctx, target, level, TextureTarget::d1), internalformat,
                   {x, y, width, 1}, border);
}

void api::CopyTexImage2D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y,
                         GLsizei width, GLsizei height, GLint border) {
    copy_tex_image(ctx, bound_image_slot(ctx, target, level, flat_targets), internalformat,
                   {x, y, width, height}, border);
}

void api::CopyTexSubImage1D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint x, GLint y,
                            GLsizei width) {
    copy_tex_sub_image(ctx, bound_image_slot(ctx, target, level, TextureTarget::d1),
                       {xoffset, 0, 0, width, 1, 1}, x, y);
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
