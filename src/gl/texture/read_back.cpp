// glGetTexImage and glGetCompressedTexImage.
#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/texture/specify.hpp"

namespace tepui::gl {

void api::GetnTexImage(Context& ctx, GLenum target, GLint level, GLenum format, GLenum type, GLsizei bufSize,
                       void* pixels) {
    const auto slot = bound_image_slot(ctx, target, level, image_targets);
    if (!slot || !check_pixel_type(ctx, {format, type}))
        return;
    if (format == GL_COLOR_INDEX || type == GL_BITMAP)
        return ctx.error(GL_INVALID_ENUM, "a texture has no indices");
    const Image* image = slot->texture.image(slot->level, slot->face);
    if (!image || !check_pixels_suit(ctx, *image->format.gl, format))
        return;
    if (format == GL_DEPTH_STENCIL && !image->format.gl->description().has_stencil())
        return ctx.error(GL_INVALID_OPERATION, "the image has no stencil");
    const TextureTarget kind = slot->texture.target;
    auto destination =
        pack_destination(ctx, {format, type}, size_of(with_layers_in_z(kind, image->size.box())),
                         volume_targets.has(kind), std::max(bufSize, 0), pixels);
    if (!destination)
        return;
    destination->transfers = false;
    if (kind == TextureTarget::d1_array)
        destination->layer_stride = destination->row_stride;
    read_image(ctx, *image, image->size.box(), false, *destination);
}

void api::GetTexImage(Context& ctx, GLenum target, GLint level, GLenum format, GLenum type, void* pixels) {
    GetnTexImage(ctx, target, level, format, type, INT32_MAX, pixels);
}

void api::GetnCompressedTexImage(Context& ctx, GLenum target, GLint lod, GLsizei bufSize, void* pixels) {
    const auto slot = bound_image_slot(ctx, target, lod, image_targets);
    if (!slot)
        return;
    const Image* image = slot->texture.image(slot->level, slot->face);
    if (!image || !image->format.gl->is_compressed())
        return ctx.error(GL_INVALID_OPERATION, "the image isn't compressed");
    if (const auto destination =
            plain_destination(ctx, image->format.gl->layout, image->size, std::max(bufSize, 0), pixels))
        read_image(ctx, *image, image->size.box(), false, *destination);
}

void api::GetCompressedTexImage(Context& ctx, GLenum target, GLint level, void* img) {
    GetnCompressedTexImage(ctx, target, level, INT32_MAX, img);
}

} // namespace tepui::gl
