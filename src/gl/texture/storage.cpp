// The commands that define many images at once: glTexStorage and glGenerateMipmap.
#include "gl/context.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

bool check_immutable_size(Context& ctx, const Texture& texture, ImageSize size) {
    if (size.is_empty())
        return ctx.fail(GL_INVALID_VALUE, "the size is zero");
    return check_image_size(ctx, texture.target, 0, size);
}

void allocate_immutable(Context& ctx, Texture& texture, unsigned levels,
                        const ImageDescription& description) {
    if (texture.name == 0)
        return ctx.error(GL_INVALID_OPERATION, "a default texture can't be made immutable");
    if (texture.immutable_levels() != 0)
        return ctx.error(GL_INVALID_OPERATION, "the texture is already immutable");
    if (check_format_suits_target(ctx, texture.target, *description.format.gl))
        texture.make_immutable(ctx, levels, description);
}

void tex_storage(Context& ctx, Texture* texture, GLsizei levels, GLenum internal_format, ImageSize size) {
    if (!texture)
        return;
    const InternalFormat* format = find_sized_format(ctx, internal_format);
    if (!format)
        return ctx.error(GL_INVALID_ENUM, "not a sized internal format");
    if (levels < 1)
        return ctx.error(GL_INVALID_VALUE, "there must be at least one level");
    if (!check_immutable_size(ctx, *texture, size))
        return;
    if (static_cast<unsigned>(levels) > chain_length(texture->target, size))
        return ctx.error(GL_INVALID_OPERATION, "there are too many levels for the size");
    allocate_immutable(ctx, *texture, levels, {choose_storage(ctx.screen, *format), format->sized, size});
}

void tex_storage_multisample(Context& ctx, Texture* texture, GLsizei samples, GLenum internal_format,
                             ImageSize size, bool fixed_locations) {
    if (!texture || !check_immutable_size(ctx, *texture, size))
        return;
    if (samples < 1)
        return ctx.error(GL_INVALID_VALUE, "there must be at least one sample");
    const auto format = renderable_storage(ctx, internal_format);
    if (const auto count = format ? round_up_samples(ctx, *format, samples) : std::nullopt)
        allocate_immutable(ctx, *texture, 1, {*format, format->gl->sized, size, *count, fixed_locations});
}

bool can_generate_mipmaps(const Image& base) {
    const StorageFormat& format = base.format;
    if (!format.is_filterable() || !format.usages.has(pipe::Usage::color_target))
        return false;
    // EXT_sRGB excepts its unsized formats.
    return base.is_sized() ? format.is_renderable() : !format.gl->description().srgb;
}

} // namespace

void api::TexStorage2D(Context& ctx, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width,
                       GLsizei height) {
    tex_storage(ctx, bound_texture(ctx, target, flat_targets), levels, internalformat, {width, height});
}

void api::TexStorage3D(Context& ctx, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width,
                       GLsizei height, GLsizei depth) {
    tex_storage(ctx, bound_texture(ctx, target, volume_targets), levels, internalformat,
                {width, height, depth});
}

void api::TexStorage2DMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                  GLsizei width, GLsizei height, GLboolean fixedsamplelocations) {
    tex_storage_multisample(ctx, bound_texture(ctx, target, TextureTarget::multisample), samples,
                            internalformat, {width, height}, fixedsamplelocations != GL_FALSE);
}

void api::TexStorage3DMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                  GLsizei width, GLsizei height, GLsizei depth,
                                  GLboolean fixedsamplelocations) {
    tex_storage_multisample(ctx, bound_texture(ctx, target, TextureTarget::multisample_array), samples,
                            internalformat, {width, height, depth}, fixedsamplelocations != GL_FALSE);
}

void api::GenerateMipmap(Context& ctx, GLenum target) {
    Texture* texture = bound_texture(ctx, target, mipmapped_targets);
    if (!texture)
        return;
    const std::optional<Texture::Levels> levels = texture->levels();
    const Image* base = texture->image(levels ? levels->base : texture->parameters().base_level);
    if (!base || (!levels && texture->target == TextureTarget::cube))
        return ctx.error(GL_INVALID_OPERATION, "the base level is undefined or isn't a complete cube");
    if (!can_generate_mipmaps(*base))
        return ctx.error(GL_INVALID_OPERATION, "the format must be colour-renderable and filterable");
    if (levels && levels->last > levels->base)
        texture->generate_mipmaps(ctx, *levels);
}

} // namespace tepui::gl
