// Texture targets: their tokens, their limits and the shapes of their mipmap chains.
#include "gl/texture/target.hpp"

#include "gl/context.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {

std::optional<TextureTarget> find_texture_target(const Context& ctx, GLenum token) {
    for (size_t i = 0; i < texture_target_count; ++i) {
        if (target_infos[i].token == token && ctx.knows(token))
            return static_cast<TextureTarget>(i);
    }
    return std::nullopt;
}

Texture* bound_texture(Context& ctx, GLenum token, TextureTargets allowed) {
    const auto target = find_texture_target(ctx, token);
    if (!target || !allowed.has(*target))
        return ctx.fail(GL_INVALID_ENUM, "invalid texture target");
    return ctx.texture.binding(*target).get();
}

std::optional<FaceTarget> parse_face_target(Context& ctx, GLenum token, TextureTargets allowed) {
    const unsigned face = token - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
    const auto target = face < 6 ? TextureTarget::cube : find_texture_target(ctx, token);
    if (!target || !allowed.has(*target) || token == GL_TEXTURE_CUBE_MAP)
        return ctx.fail(GL_INVALID_ENUM, "invalid texture target");
    return FaceTarget{*target, face < 6 ? face : 0};
}

std::optional<ImageSlot> bound_image_slot(Context& ctx, GLenum token, GLint level, TextureTargets allowed) {
    const auto parsed = parse_face_target(ctx, token, allowed);
    if (!parsed || !check_level(ctx, parsed->target, level))
        return std::nullopt;
    return ImageSlot{*ctx.texture.binding(parsed->target), static_cast<unsigned>(level), parsed->face};
}

std::optional<ImageSlot> slot_or_proxy(Context& ctx, GLenum token, GLint level, TextureTargets allowed) {
    if (!ctx.is_desktop() || !is_proxy(token))
        return bound_image_slot(ctx, token, level, allowed);
    const GLenum real = std::ranges::find(target_infos, token, &TargetInfo::proxy)->token;
    std::optional<ImageSlot> slot = bound_image_slot(
        ctx, real == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : real, level, allowed);
    if (slot)
        slot->is_proxy = true;
    return slot;
}

bool is_within_limits(const Context& ctx, TextureTarget target, unsigned level, ImageSize size) {
    return minified(target, largest_image(ctx, target), level).contains(size.box());
}

bool has_right_shape(TextureTarget target, ImageSize size) {
    return (!cube_targets.has(target) || size.width == size.height) &&
           (target != TextureTarget::cube_array || size.depth % 6 == 0);
}

ImageSize largest_image(const Context& ctx, TextureTarget target) {
    const auto square = [](uint32_t side, uint32_t depth) {
        return ImageSize{static_cast<GLsizei>(side), static_cast<GLsizei>(side), static_cast<GLsizei>(depth)};
    };
    switch (target_info(target).pipe) {
    case pipe::TextureTarget::cube: return square(ctx.caps.max_cube_size, 1);
    case pipe::TextureTarget::cube_array: return square(ctx.caps.max_cube_size, ctx.caps.max_array_layers);
    case pipe::TextureTarget::d3: return square(ctx.caps.max_3d_texture_size, ctx.caps.max_3d_texture_size);
    case pipe::TextureTarget::d2_array: return square(ctx.caps.max_texture_size, ctx.caps.max_array_layers);
    default: return square(ctx.caps.max_texture_size, 1);
    }
}

ImageSize minified(TextureTarget target, ImageSize size, unsigned levels) {
    const auto shrunk = [levels](GLsizei side) { return std::max(side >> levels, 1); };
    return {shrunk(size.width), shrunk(size.height),
            target == TextureTarget::d3 ? shrunk(size.depth) : size.depth};
}

unsigned chain_length(TextureTarget target, ImageSize size) {
    if (!mipmapped_targets.has(target))
        return 1;
    const GLsizei longest = std::max({size.width, size.height, target == TextureTarget::d3 ? size.depth : 1});
    return std::bit_width(static_cast<unsigned>(longest));
}

bool check_level(Context& ctx, TextureTarget target, GLint level) {
    if (static_cast<unsigned>(level) >= chain_length(target, largest_image(ctx, target)))
        return ctx.fail(GL_INVALID_VALUE, "the level is out of range");
    return true;
}

bool check_image_size(Context& ctx, TextureTarget target, unsigned level, ImageSize size) {
    if (!is_within_limits(ctx, target, level, size))
        return ctx.fail(GL_INVALID_VALUE, "the size is negative or above the limit");
    if (!has_right_shape(target, size))
        return ctx.fail(GL_INVALID_VALUE, "a cube must have six square faces");
    return true;
}

bool check_format_suits_target(Context& ctx, TextureTarget target, const InternalFormat& format) {
    if (target == TextureTarget::d3 && (format.is_compressed() || !format.description().is_color()))
        return ctx.fail(GL_INVALID_OPERATION, "a 3D texture can't hold compressed, depth or stencil texels");
    if (format.is_compressed() && (axis_count(target) == 1 || target == TextureTarget::rectangle))
        return ctx.fail(GL_INVALID_ENUM, "a 1D or rectangle texture can't be compressed");
    if (format.sized == GL_ETC1_RGB8_OES && !flat_targets.has(target))
        return ctx.fail(GL_INVALID_OPERATION, "ETC1 is for 2D textures and cube maps");
    if (format.sized == GL_STENCIL_INDEX8 && !ctx.has(Feature::OES_texture_stencil8))
        return ctx.fail(GL_INVALID_ENUM, "stencil textures aren't supported");
    return true;
}

} // namespace tepui::gl
