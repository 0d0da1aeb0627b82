// glTexImage, glTexSubImage and their compressed forms.
#include "gl/texture/specify.hpp"

#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

// Raises the error that it finds.
const InternalFormat* format_for_pixels(Context& ctx, GLenum internal_format, PixelType pixel_type) {
    if (ctx.is_desktop()) {
        const InternalFormat* format = find_desktop_format(ctx, internal_format);
        if (!format)
            return ctx.fail(GL_INVALID_VALUE, "invalid internal format");
        if (format->is_compressed() && format->types[0] == GL_NONE)
            return ctx.fail(GL_INVALID_OPERATION, "pixels can't be compressed to this format");
        if (pixel_type.format == GL_STENCIL_INDEX && format->description().has_depth())
            return ctx.fail(GL_INVALID_OPERATION, "stencil values alone can't fill an image that has depths");
        return check_pixels_suit(ctx, *format, pixel_type.format) ? format : nullptr;
    }
    const InternalFormat* format = match_format(internal_format, pixel_type.format, pixel_type.type);
    if (!ctx.knows(internal_format) ||
        (!format && !is_unsized_format(internal_format) && !find_sized_format(internal_format)))
        return ctx.fail(GL_INVALID_VALUE, "invalid internal format");
    return format ? format
                  : ctx.fail(GL_INVALID_OPERATION, "the internal format, format and type don't go together");
}

void write_slot(Context& ctx, const ImageSlot& slot, Image& image, const pipe::Box& box,
                ClientPixels source) {
    if (slot.texture.target == TextureTarget::d1_array)
        source.layer_stride = source.row_stride;
    write_image(ctx, image, box, source);
    texels_changed(ctx, slot);
}

void tex_image(Context& ctx, const std::optional<ImageSlot>& slot, GLenum internal_format, ImageSize size,
               GLint border, PixelType pixel_type, const void* data) {
    if (!slot || !check_new_image(ctx, *slot, size, border) || !check_pixel_type(ctx, pixel_type))
        return;
    const InternalFormat* format = format_for_pixels(ctx, internal_format, pixel_type);
    if (!format)
        return;
    const pipe::Box inside = without_border(slot->texture.target, size, border);
    const auto source =
        slot->is_proxy ? ClientPixels()
                       : unpack_source(ctx, pixel_type, size, volume_targets.has(slot->texture.target), data);
    if (Image* image = source ? define_image(ctx, *slot, internal_format, *format, size_of(inside)) : nullptr)
        write_slot(ctx, *slot, *image, image->size.box(), source->from(inside.x, inside.y, inside.z));
}

void tex_sub_image(Context& ctx, const std::optional<ImageSlot>& slot, const pipe::Box& box,
                   PixelType pixel_type, const void* data) {
    if (!slot || !check_pixel_type(ctx, pixel_type))
        return;
    const pipe::Box stored = with_layers_in_z(slot->texture.target, box);
    Image* image = image_containing(ctx, *slot, stored);
    if (!image || (ctx.is_desktop() && !format_for_pixels(ctx, image->format.gl->sized, pixel_type)))
        return;
    if (!ctx.is_desktop() && !match_format(image->internal_format, pixel_type.format, pixel_type.type) &&
        !match_format(image->format.gl->sized, pixel_type.format, pixel_type.type))
        return ctx.error(GL_INVALID_OPERATION,
                         "the format and type don't go with the image's internal format");
    if (!is_block_aligned(*image, stored))
        return ctx.error(GL_INVALID_OPERATION, "the region isn't made of whole blocks");
    if (const auto source =
            unpack_source(ctx, pixel_type, size_of(box), volume_targets.has(slot->texture.target), data))
        write_slot(ctx, *slot, *image, stored, *source);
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
    if (format && border != 0)
        return ctx.error(GL_INVALID_VALUE, "the border must be zero");
    if (!format || !check_new_image(ctx, *slot, size, border) ||
        !check_format_suits_target(ctx, slot->texture.target, *format))
        return;
    const auto source =
        slot->is_proxy ? ClientPixels() : compressed_source(ctx, format->layout, size, bytes, data);
    if (Image* image = source ? define_image(ctx, *slot, internal_format, *format, size) : nullptr)
        write_slot(ctx, *slot, *image, size.box(), *source);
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
        write_slot(ctx, *slot, *image, box, *source);
}

} // namespace

bool check_pixels_suit(Context& ctx, const InternalFormat& image, GLenum format) {
    const format::Description& description = image.description();
    const bool has_depth = format == GL_DEPTH_COMPONENT || format == GL_DEPTH_STENCIL;
    const bool suits = format == GL_STENCIL_INDEX ? description.has_stencil()
                       : has_depth
                           ? description.has_depth()
                           : description.is_color() && is_integer_format(format) == description.is_integer();
    return suits || ctx.fail(GL_INVALID_OPERATION, "the pixels' format doesn't suit the image's");
}

pipe::Box without_border(TextureTarget target, ImageSize size, GLint border) {
    const auto edge = [&](unsigned axis) { return axis < axis_count(target) ? border : 0; };
    return with_layers_in_z(target, {edge(0), edge(1), edge(2), size.width - 2 * edge(0),
                                     size.height - 2 * edge(1), size.depth - 2 * edge(2)});
}

bool check_new_image(Context& ctx, const ImageSlot& slot, ImageSize size, GLint border) {
    const TextureTarget target = slot.texture.target;
    if (border < 0 || border > (ctx.is_compatibility() && target != TextureTarget::rectangle) ||
        size.is_negative())
        return ctx.fail(GL_INVALID_VALUE, "the size is negative, or the border isn't allowed");
    const ImageSize inside = size_of(without_border(target, size, border));
    return (slot.is_proxy && !inside.is_negative()) || check_image_size(ctx, target, slot.level, inside);
}

void define_proxy(Context& ctx, TextureTarget target, unsigned level, const ImageDescription& description) {
    constexpr uint64_t most_bytes = 1 << 30;
    const ImageSize size = description.size;
    const bool fits =
        is_within_limits(ctx, target, level, size) && has_right_shape(target, size) &&
        tight_pixels(description.format.stored, size, nullptr).layer_stride * uint64_t(size.depth) <=
            most_bytes;
    ctx.texture.proxies[{target, level}] = fits ? description : ImageDescription{.size = {0, 0, 0}};
}

Image* define_image(Context& ctx, const ImageSlot& slot, GLenum internal_format, const InternalFormat& format,
                    ImageSize size) {
    if (!check_format_suits_target(ctx, slot.texture.target, format))
        return nullptr;

    const ImageDescription description = {choose_storage(ctx.device, format),
                                          static_cast<GLenum16>(is_generic_compressed(internal_format)
                                                                    ? format.base_format()
                                                                    : internal_format),
                                          size};
    if (slot.is_proxy) {
        define_proxy(ctx, slot.texture.target, slot.level, description);
        return nullptr;
    }
    if (slot.texture.immutable_levels() != 0)
        return ctx.fail(GL_INVALID_OPERATION, "the texture is immutable");
    return &slot.texture.define(ctx, slot.level, slot.face, description);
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
    tex_image(ctx, slot_or_proxy(ctx, target, level, flat_targets), internalformat, {width, height}, border,
              {format, type}, pixels);
}

void api::TexImage3D(Context& ctx, GLenum target, GLint level, GLint internalformat, GLsizei width,
                     GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type,
                     const void* pixels) {
    tex_image(ctx, slot_or_proxy(ctx, target, level, volume_targets), internalformat, {width, height, depth},
              border, {format, type}, pixels);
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
    compressed_tex_image(ctx, slot_or_proxy(ctx, target, level, flat_targets), internalformat,
                         {width, height}, border, imageSize, data);
}

void api::CompressedTexImage3D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                               GLsizei height, GLsizei depth, GLint border, GLsizei imageSize,
                               const void* data) {
    compressed_tex_image(ctx, slot_or_proxy(ctx, target, level, volume_targets), internalformat,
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

void api::TexImage1D(Context& ctx, GLenum target, GLint level, GLint internalformat, GLsizei width,
                     GLint border, GLenum format, GLenum type, const void* pixels) {
    tex_image(ctx, slot_or_proxy(ctx, target, level, TextureTarget::d1), internalformat, {width, 1}, border,
              {format, type}, pixels);
}

void api::TexSubImage1D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLsizei width, GLenum format,
                        GLenum type, const void* pixels) {
    tex_sub_image(ctx, bound_image_slot(ctx, target, level, TextureTarget::d1), {xoffset, 0, 0, width, 1, 1},
                  {format, type}, pixels);
}

void api::CompressedTexImage1D(Context& ctx, GLenum target, GLint level, GLenum internalformat, GLsizei width,
                               GLint border, GLsizei imageSize, const void* data) {
    compressed_tex_image(ctx, slot_or_proxy(ctx, target, level, TextureTarget::d1), internalformat,
                         {width, 1}, border, imageSize, data);
}

void api::CompressedTexSubImage1D(Context& ctx, GLenum target, GLint level, GLint xoffset, GLsizei width,
                                  GLenum format, GLsizei imageSize, const void* data) {
    compressed_tex_sub_image(ctx, bound_image_slot(ctx, target, level, TextureTarget::d1),
                             {xoffset, 0, 0, width, 1, 1}, format, imageSize, data);
}

// Only a hint, and one that costs more to follow than it saves.
void api::InvalidateTexSubImage(Context& ctx, GLuint texture, GLint level, GLint xoffset, GLint yoffset,
                                GLint zoffset, GLsizei width, GLsizei height, GLsizei depth) {
    const Texture* object = ctx.share.textures.find(texture);
    if (!object)
        return ctx.error(GL_INVALID_VALUE, "no such texture");
    if (!check_level(ctx, object->target, level))
        return;
    ImageSize size = object->image(level) ? object->image(level)->size : ImageSize{0, 0, 0};
    size.depth *= static_cast<GLsizei>(object->faces());
    if (!size.contains(with_layers_in_z(object->target, {xoffset, yoffset, zoffset, width, height, depth})))
        ctx.error(GL_INVALID_VALUE, "the region reaches outside the image");
}

void api::InvalidateTexImage(Context& ctx, GLuint texture, GLint level) {
    InvalidateTexSubImage(ctx, texture, level, 0, 0, 0, 0, 0, 0);
}

} // namespace tepui::gl
