// Image units, through which shaders load and store texels.
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/derive.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

// Null where GL calls the access invalid, so that loads give zero and stores do nothing.
pipe::TextureView* image_unit_view(Context& ctx, const ImageUnit& unit, const glsl::ValueType& type) {
    using enum TextureTarget;
    if (!unit.texture || (multisample_targets | buffer).has(unit.texture->target))
        return nullptr;
    Texture& texture = *unit.texture;
    const Texture::Sampling& sampling = texture.settle(ctx);
    // Programs bind the base level whatever its filters are.
    if (!sampling.view)
        return nullptr;
    const Texture::Levels levels = *texture.levels();
    const auto level = static_cast<unsigned>(unit.level);
    if (level < levels.base || level > (sampling.meets.has(Demand::mipmaps) ? levels.last : levels.base))
        return nullptr;
    const Image& image = *texture.image(level);
    const InternalFormat& format = *find_sized_format(unit.format);
    if (!image.texture->description.storage_image ||
        format.description().block_bytes != image.format.gl->description().block_bytes)
        return nullptr;
    const bool picks_layer = !unit.layered && target_info(texture.target).pipe != pipe::TextureTarget::d2;
    const TextureTarget target = !picks_layer ? texture.target : texture.target == d1_array ? d1 : d2;
    const GLint layers = image.size.depth * static_cast<GLint>(texture.faces());
    const GLint layer = picks_layer ? unit.layer : 0;
    if (target != target_read_by(type) || layer >= layers)
        return nullptr;
    return image.texture->view({.target = target_info(target).pipe,
                                .format = format.layout,
                                .first_level = image.level,
                                .first_layer = static_cast<uint16_t>(layer),
                                .layers = static_cast<uint16_t>(picks_layer ? 1 : layers)});
}

} // namespace

void derive_images(Context& ctx) {
    const std::span<const UnitSlot> slots = ctx.shaders.images;
    for (size_t slot = 0; slot < slots.size(); ++slot)
        ctx.pipe_state.images[slot] =
            image_unit_view(ctx, ctx.texture.image_units[slots[slot].unit], slots[slot].type);
}

void api::BindImageTexture(Context& ctx, GLuint unit, GLuint texture, GLint level, GLboolean layered,
                           GLint layer, GLenum access, GLenum format) {
    if (unit >= ctx.limits.image_units)
        return ctx.error(GL_INVALID_VALUE, "no such image unit");
    if (level < 0 || layer < 0)
        return ctx.error(GL_INVALID_VALUE, "the level or layer is negative");
    if (access != GL_READ_ONLY && access != GL_WRITE_ONLY && access != GL_READ_WRITE)
        return ctx.error(GL_INVALID_ENUM, "invalid access");
    const InternalFormat* image_format = find_sized_format(format);
    if (!image_format || !(ctx.is_desktop() ? is_desktop_image_format(*image_format)
                                            : image_format->traits.has(FormatTrait::image)))
        return ctx.error(GL_INVALID_VALUE, "not an image format");
    Texture* object = ctx.share.textures.find(texture);
    if (texture != 0 && !object)
        return ctx.error(GL_INVALID_VALUE, "no such texture");
    if (object && object->immutable_levels() == 0 && !ctx.is_desktop())
        return ctx.error(GL_INVALID_OPERATION, "the texture isn't immutable");
    if (object)
        object->allow_image_access(ctx);
    ctx.texture.image_units[unit] =
        !object && ctx.is_desktop() ? ImageUnit() : ImageUnit{object,
                                                              level,
                                                              layer,
                                                              layered != GL_FALSE,
                                                              static_cast<GLenum16>(access),
                                                              image_format->sized};
    ctx.dirty |= Dirty::images;
}

bool get_indexed_image_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out) {
    const auto answer = [&](auto read) {
        if (index < ctx.limits.image_units)
            return read(ctx.texture.image_units[index]);
        ctx.error(GL_INVALID_VALUE, "no such image unit");
        return true;
    };
    const auto member = [&](auto field) {
        return answer([&](const ImageUnit& unit) { return out(unit.*field); });
    };
    switch (pname) {
    case GL_IMAGE_BINDING_NAME:
        return answer([&](const ImageUnit& unit) { return out.name(unit.texture.get()); });
    case GL_IMAGE_BINDING_LEVEL: return member(&ImageUnit::level);
    case GL_IMAGE_BINDING_LAYERED: return member(&ImageUnit::layered);
    case GL_IMAGE_BINDING_LAYER: return member(&ImageUnit::layer);
    case GL_IMAGE_BINDING_ACCESS: return member(&ImageUnit::access);
    case GL_IMAGE_BINDING_FORMAT:
        return answer([&](const ImageUnit& unit) {
            return out(unit.format != GL_NONE ? unit.format : ctx.is_desktop() ? GL_R8 : GL_R32UI);
        });
    default: return false;
    }
}

} // namespace tepui::gl
