// Exporting images to EGL, and importing them with OES_EGL_image.
#include "gl/texture/sibling.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

ExportResult export_image(Context& ctx, Image image, GLint slice) {
    image.layer += slice;
    image.size.depth = 1;
    ctx.pipe.flush();
    return {make_ref<SharedImage>(&ctx.screen, std::move(image))};
}

// An incomplete texture can give only level 0, and only if it has no other.
bool is_exportable(Context& ctx, Texture& texture, unsigned level) {
    const Texture::Sampling& sampling = texture.settle(ctx);
    if (!sampling.view)
        return false;
    if (sampling.meets.contains(texture.sampler.demands() & Demand::mipmaps))
        return true;
    for (unsigned other = 1; other < chain_length(texture.target, largest_image(ctx, texture.target));
         ++other) {
        if (texture.image(other))
            return false;
    }
    return level == 0;
}

Ref<SharedImage> find_shared_image(Context& ctx, GLeglImageOES handle) {
    Ref<SharedImage> shared = ctx.device.find_shared_image ? ctx.device.find_shared_image(handle) : nullptr;
    if (!shared)
        ctx.error(GL_INVALID_VALUE, "no such EGL image");
    else if (shared->screen == &ctx.screen)
        return shared;
    else
        ctx.error(GL_INVALID_OPERATION, "the EGL image belongs to another device");
    return nullptr;
}

// An imported image takes pixels as ES 2.0's unsized formats do, whatever size it was made with.
Image as_texture_image(Image image) {
    const InternalFormat& format = *image.format.gl;
    if ((format.unsized == GL_RGB || format.unsized == GL_RGBA) && format.color_bits()[0] <= 8)
        image.internal_format = format.unsized;
    return image;
}

} // namespace

ExportResult export_texture(Context& ctx, GLenum target, GLuint name, GLint level, GLint slice) {
    const bool is_face = target != GL_TEXTURE_2D && target != GL_TEXTURE_3D;
    Texture* texture = ctx.share.textures.find(name);
    if (!texture || target_info(texture->target).token != (is_face ? GL_TEXTURE_CUBE_MAP : target))
        return {.error = ExportError::bad_parameter};
    if (texture->is_imported())
        return {.error = ExportError::bad_access};
    if (!is_exportable(ctx, *texture, level))
        return {.error = ExportError::bad_parameter};
    const Image* image = texture->image(level, is_face ? target - GL_TEXTURE_CUBE_MAP_POSITIVE_X : 0);
    if (!image || !image->texture)
        return {.error = ExportError::bad_match};
    if (target != GL_TEXTURE_3D)
        slice = 0;
    if (slice < 0 || slice >= image->size.depth)
        return {.error = ExportError::bad_parameter};
    // Moving the storage later would part it from its siblings.
    if (texture->immutable_levels() != 0)
        texture->allow_image_access(ctx);
    texture->mark_exported();
    return export_image(ctx, *image, slice);
}

ExportResult export_renderbuffer(Context& ctx, GLuint name) {
    const Renderbuffer* renderbuffer = ctx.share.renderbuffers.find(name);
    if (!renderbuffer || !renderbuffer->image.texture || renderbuffer->image.samples != 0)
        return {.error = ExportError::bad_parameter};
    return export_image(ctx, renderbuffer->image, 0);
}

Image surface_image(const pipe::Screen& screen, const Ref<pipe::Texture>& color, bool has_alpha) {
    const pipe::Format stored = color->description.format;
    const InternalFormat& format = *find_surface_format(stored, has_alpha);
    return {{storage_as(screen, format, stored), format.sized, size_of(color->description.level_box(0))},
            color};
}

Ref<RefCounted> bind_surface_image(Context& ctx, const Ref<pipe::Texture>& color, bool has_alpha) {
    const Ref<Texture>& texture = ctx.texture.binding(TextureTarget::d2);
    if (texture->immutable_levels() != 0)
        return nullptr;
    const Image image = as_texture_image(surface_image(ctx.screen, color, has_alpha));
    texture->import(ctx, &image);
    return texture;
}

void release_surface_image(Context& ctx, RefCounted& texture, const pipe::Texture& color) {
    auto& bound = static_cast<Texture&>(texture);
    if (const Image* image = bound.image(0); image && image->texture == &color)
        bound.import(ctx, nullptr);
}

void api::EGLImageTargetTexture2D(Context& ctx, GLenum target, GLeglImageOES image) {
    Texture* texture = bound_texture(ctx, target, {TextureTarget::d2, TextureTarget::external});
    const Ref<SharedImage> shared = texture ? find_shared_image(ctx, image) : nullptr;
    if (!shared)
        return;
    if (texture->immutable_levels() != 0)
        return ctx.error(GL_INVALID_OPERATION, "the texture is immutable");
    if (shared->image.texture->description.target == pipe::TextureTarget::d3)
        return ctx.error(GL_INVALID_OPERATION, "a slice of a 3D texture can become a renderbuffer only");
    if (shared->video && texture->target != TextureTarget::external)
        return ctx.error(GL_INVALID_OPERATION, "a YUV image can become an external texture only");
    const Image imported = as_texture_image(shared->image);
    texture->import(ctx, &imported);
    texture->video = shared->video;
    if (texture->video)
        texture->video->convert(ctx.pipe);
}

void api::EGLImageTargetRenderbufferStorage(Context& ctx, GLenum target, GLeglImageOES image) {
    Renderbuffer* renderbuffer = bound_renderbuffer(ctx, target);
    const Ref<SharedImage> shared = renderbuffer ? find_shared_image(ctx, image) : nullptr;
    if (!shared)
        return;
    if (!shared->image.format.is_renderable() || shared->video)
        return ctx.error(GL_INVALID_OPERATION, "the EGL image can't be rendered to");
    renderbuffer->replace(ctx, shared->image);
}

} // namespace tepui::gl
