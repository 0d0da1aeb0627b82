// glTexImage, glTexSubImage and their compressed forms.
#include "gl/texture/specify.hpp"

#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

void tex_image(Context& ctx, const std::optional<ImageSlot>& slot, GLenum internal_format, ImageSize size,
               GLint border, PixelType pixel_type, const void* data) {
    if (!slot || !check_new_image(ctx, *slot, size, border) || !check_pixel_type(ctx, pixel_type))
        return;
    const InternalFormat* format = match_format(internal_format, pixel_type.format, pixel_type.type);
    if (!ctx.knows(internal_format) ||
        (!format && !is_unsized_format(internal_format) && !find_sized_format(internal_format)))
        return ctx.error(GL_INVALID_VALUE, "invalid internal format");
    if (!format)
        return ctx.error(GL_INVALID_OPERATION, "the internal format, format and type don't go together");
    const auto source = unpack_source(ctx, pixel_type, size, volume_targets.has(slot->texture.target), data);
    if (Image* image = source ? define_image(ctx, *slot, internal_format, *format, size) : nullptr)
        write_image(ctx, *image, size.box(), *source);
}

void tex_sub_image(Context& ctx, const std::optional<ImageSlot>& slot, const pipe::Box& box,
                   PixelType pixel_type, const void* data) {
    if (!slot || !check_pixel_type(ctx, pixel_type))
        return;
    Image* image = image_containing(ctx, *slot, box);
    if (!image)
        return;
    if (!match_format(image->internal_format, pixel_type.format, pixel_type.type) &&
        !match_format(image->format.gl->sized, pixel_type.format, pixel_type.type))
        return ctx.error(GL_INVALID_OPERATION,
                         "the format and type don't go with the image's internal format");
    if (!is_block_aligned(*image, box))
        return ctx.error(GL_INVALID_OPERATION, "the region isn't made of whole blocks");
    if (const auto source =
            unpack_source(ctx, pixel_type, size_of(box), volume_targets.has(slot->texture.target), data))
        write_image(ctx, *image, box, *source);
}

const InternalFormat* compressed_format(Context& ctx, GLenum token) {
    const InternalFormat* format = find_sized_format(ctx, token);
    if (!format || !format->is_compressed())
        return ctx.fail(GL_INVALID_ENUM, "not a compressed format");
    return format;
}

void compressed_tex_image(Context& ctx, const std::optional<ImageSlot>& slot, GLenum internal_format,
                          ImageSize size, GLint border, GLsizei bytes, const void* data) {
    const InternalFormat* format = slot ? compressed_format(ctx, internal_format) : nullptr;
    if (!format || !check_new_image(ctx, *slot, size, border) ||
        !check_format_suits_target(ctx, slot->texture.target, *format))
        return;
    const auto source = compressed_source(ctx, format->layout, size, bytes, data);
    if (Image* image = source ? define_image(ctx, *slot, internal_format, *format, size) : nullptr)
        write_image(ctx, *image, size.box(), *source);
}

void compressed_tex_sub_image(Context& ctx, const std::optional<ImageSlot>& slot, const pipe::Box& box,
                              GLenum internal_format, GLsizei bytes, const void* data) {
    const InternalFormat* format = slot ? compressed_format(ctx, internal_format) : nullptr;
    if (!format || !check_format_suits_target(ctx, slot->texture.target, *format))
        return;
    Image* image = image_containing(ctx, *slot, box);
    if (!image)
        return;
    if (image->format.gl != format)
        return ctx.error(GL_INVALID_OPERATION, "the format isn't the image's");
    if (format->sized == GL_ETC1_RGB8_OES)
        return ctx.error(GL_INVALID_OPERATION, "an ETC1 image can only be replaced whole");
    if (!is_block_aligned(*image, box))
        return ctx.error(GL_INVALID_OPERATION, "the region isn't made of whole blocks");
    if (const auto source = compressed_source(ctx, format->layout, size_of(box), bytes, data))
        write_image(ctx, *image, box, *source);
}

} // namespace

bool check_new_image(Context& ctx, const ImageSlot& slot, ImageSize size, GLint border) {
    if (border != 0)
        return ctx.fail(GL_INVALID_VALUE, "the border must be zero");
    return check_image_size(ctx, slot.texture.target, slot.level, size);
}

Image* define_image(Context& ctx, const ImageSlot& slot, GLenum internal_format, const InternalFormat& format,
                    ImageSize size) {
    if (!check_format_suits_target(ctx, slot.texture.target, format))
        return nullptr;
    if (slot.texture.immutable_levels() != 0)
        return ctx.fail(GL_INVALID_OPERATION, "the texture is immutable");
    return &slot.texture.define(
        ctx, slot.level, slot.face,
        {choose_storage(ctx.screen, format), static_cast<GLenum16>(internal_format), size});
}

Image* image_containing(Context& ctx, const ImageSlot& slot, const pipe::Box& box) {
    if (std::min({box.x, box.y, box.z}) < 0 || size_of(box).is_negative())
        return ctx.fail(GL_INVALID_VALUE, "an offset or size is negative");
    Image* image = slot.texture.image(slot.level, slot.face);
    if (!image)
        return ctx.fail(GL_INVALID_OPERATION, "the level has no image");
    if (!image->size.contains(box))
        return ctx.fail(GL_INVALID_VALUE, "the region reaches outside the image");
    return image;
}

bool is_block_aligned(const ImageDescription& image, const pipe::Box& box) {
    const format::Description& description = image.format.gl->description();
    const auto aligned = [](int32_t start, int32_t count, int32_t size, int32_t block) {
        return start % block == 0 && (count % block == 0 || start + count == size);
    };
    return aligned(box.x, box.width, image.size.width, description.block_width) &&
           aligned(box.y, box.height, image.size.height, description.block_height);
}

void api::TexImage2D(Context& ctx, GLenum target, GLint level, GLint internalformat, GLsizei width,
                     GLsizei height, GLint border, GLenum format, GLenum type, const void* pixels) {
    tex_image(ctx, bound_image_slot(ctx, target, level, flat_targets), internalformat, {width, height},
              border, {format, type}, pixels);
}

void api::TexImage3D(Context& ctx, GLenum target, GLint level, GLint internalformat, GLsizei width,
                     GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type,
                     const void* pixels) {
    tex_image(ctx, bound_image_slot(ctx, target, level, volume_targets), internalformat,
              {width, height, depth}, border, {format, type}, pixels);
}

void api::TexSubImage2D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLsizei width,
                        GLsizei height, GLenum format, GLenum type, const void* pixels) {
    tex_sub_image(ctx, bound_image_slot(ctx, target, level, flat_targets),
                  {xoffset, yoffset, 0, width, height, 1}, {format, type}, pixels);
}

void api::TexSubImage3D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                        GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                        const void* pixels) {
    tex_sub_image(ctx, bound_image_slot(ctx, target, level, volume_targets),
                  {xoffset, yoffset, zoffset, width, height, depth}, {format, type}, pixels);
}

void api::CompressedTexImage2D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                               GLsizei height, GLint border, GLsizei imageSize, const void* data) {
    compressed_tex_image(ctx, bound_image_slot(ctx, target, level, flat_targets), internalformat,
                         {width, height}, border, imageSize, data);
}

void api::CompressedTexImage3D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                               GLsizei height, GLsizei depth, GLint border, GLsizei imageSize,
                               const void* data) {
    compressed_tex_image(ctx, bound_image_slot(ctx, target, level, volume_targets), internalformat,
                         {width, height, depth}, border, imageSize, data);
}

void api::CompressedTexSubImage2D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint yoffset,
                                  GLsizei width, GLsizei height, GLenum format, GLsizei imageSize,
                                  const void* data) {
    compressed_tex_sub_image(ctx, bound_image_slot(ctx, target, level, flat_targets),
                             {xoffset, yoffset, 0, width, height, 1}, format, imageSize, data);
}

void api::CompressedTexSubImage3D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLint yoffset,
                                  GLint zoffset, GLsizei width, GLsizei height, GLsizei depth, GLenum format,
                                  GLsizei imageSize, const void* data) {
    compressed_tex_sub_image(ctx, bound_image_slot(ctx, target, level, volume_targets),
                             {xoffset, yoffset, zoffset, width, height, depth}, format, imageSize, data);
}

} // namespace tepui::gl
