// Generating mipmaps.
#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

bool can_generate_mipmaps(const Context& ctx, const Image& base) {
    const StorageFormat& format = base.format;
    if (const InternalFormat& gl = *format.gl; ctx.is_desktop())
        return !gl.description().is_integer() && !gl.description().has_stencil() &&
               (!gl.is_compressed() || gl.types[0] != GL_NONE);
    if (!format.is_filterable() || !format.usages.has(pipe::Usage::color_target))
        return false;
    // EXT_sRGB excepts its unsized formats.
    return base.is_sized() ? format.is_renderable() : !format.gl->description().srgb;
}

size_t texel_count(ImageSize size) {
    return size_t{1} * size.width * size.height * size.depth;
}

std::vector<Vec4> shrunk(std::span<const Vec4> texels, ImageSize from, ImageSize to) {
    std::vector<Vec4> result(texel_count(to));
    const auto source = [](size_t place, size_t size, size_t smaller, unsigned second) {
        return size == smaller ? place : 2 * place + second;
    };
    for (size_t i = 0; i < result.size(); ++i) {
        for (unsigned corner = 0; corner < 8; ++corner) {
            const size_t x = source(i % to.width, from.width, to.width, corner & 1);
            const size_t y = source(i / to.width % to.height, from.height, to.height, corner >> 1 & 1);
            const size_t z = source(i / to.width / to.height, from.depth, to.depth, corner >> 2);
            result[i] = result[i] + texels[(z * from.height + y) * from.width + x] * 0.125F;
        }
    }
    return result;
}

} // namespace

void generate_mipmaps_on_cpu(Context& ctx, Texture& texture, Texture::Levels levels) {
    for (unsigned face = 0; face < texture.faces(); ++face) {
        const Image& base = *texture.image(levels.base, face);
        const bool is_depth = base.format.gl->description().has_depth();
        // A depth is the first of four floats.
        const auto pixels_of = [&](ImageSize size, const void* data) {
            return tight_pixels({is_depth ? depth_in_vector : GLenum{GL_RGBA}, GL_FLOAT}, size, data);
        };
        std::vector<Vec4> texels(texel_count(base.size));
        read_image(ctx, base, base.size.box(), false, pixels_of(base.size, texels.data()));
        for (unsigned level = levels.base + 1; level <= levels.last; ++level) {
            Image& image = *texture.image(level, face);
            texels = shrunk(texels, texture.image(level - 1, face)->size, image.size);
            write_image(ctx, image, image.size.box(), pixels_of(image.size, texels.data()));
        }
    }
}

void texels_changed(Context& ctx, const ImageSlot& slot) {
    if (!slot.texture.parameters().generates_mipmaps)
        return;
    const std::optional<Texture::Levels> levels = slot.texture.levels();
    if (levels && slot.level == levels->base && levels->last > levels->base &&
        can_generate_mipmaps(ctx, *slot.texture.image(slot.level)))
        slot.texture.generate_mipmaps(ctx, *levels);
}

void api::GenerateMipmap(Context& ctx, GLenum target) {
    Texture* texture = bound_texture(ctx, target, mipmapped_targets);
    if (!texture)
        return;
    const std::optional<Texture::Levels> levels = texture->levels();
    const Image* base = texture->image(levels ? levels->base : texture->parameters().base_level);
    if (!base && ctx.is_desktop() && texture->target != TextureTarget::cube)
        return;
    if (!base || (!levels && texture->target == TextureTarget::cube))
        return ctx.error(GL_INVALID_OPERATION, "the base level is undefined or isn't a complete cube");
    if (!can_generate_mipmaps(ctx, *base))
        return ctx.error(GL_INVALID_OPERATION, "the format must be colour-renderable and filterable");
    if (levels && levels->last > levels->base)
        texture->generate_mipmaps(ctx, *levels);
}

} // namespace tepui::gl
