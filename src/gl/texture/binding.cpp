// Texture names and texture units.
#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

[[gnu::always_inline]] inline void bind_texture(Context& ctx, Texture& texture) {
    Ref<Texture>& binding = ctx.texture.binding(texture.target);
    if (binding == &texture)
        return;
    ctx.end_batch();
    binding = &texture;
    ctx.dirty |= Dirty::textures;
}

// A first bind, or one that is in error.
[[gnu::noinline]] void bind_texture_slowly(Context& ctx, GLenum token, GLuint name) {
    const auto target = find_texture_target(ctx, token);
    if (!target)
        return ctx.error(GL_INVALID_ENUM, "invalid texture target");
    if (!ctx.share.textures.check_bindable(ctx, name))
        return;
    Texture* texture = name == 0 ? ctx.texture.defaults.textures[static_cast<size_t>(*target)].get()
                                 : ctx.share.textures.find_or_create(name, *target);
    if (texture->target != target)
        return ctx.error(GL_INVALID_OPERATION, "the texture was made for another target");
    bind_texture(ctx, *texture);
}

void unbind_texture(Context& ctx, const Texture& texture) {
    TextureState& state = ctx.texture;
    const auto target = static_cast<size_t>(texture.target);
    for (TextureUnit& unit : state.units) {
        if (unit.textures[target] == &texture)
            unit.textures[target] = state.defaults.textures[target];
    }
    for (ImageUnit& unit : state.image_units) {
        if (unit.texture == &texture)
            unit = {};
    }
    ctx.dirty |= {Dirty::textures, Dirty::images};
    detach_from_bound_framebuffers(ctx, texture);
}

} // namespace

TextureState::TextureState() = default;
TextureState::~TextureState() = default;

void init_textures(Context& ctx) {
    TextureState& state = ctx.texture;
    for (size_t target = 0; target < texture_target_count; ++target)
        state.defaults.textures[target] = make_ref<Texture>(0, static_cast<TextureTarget>(target));
    state.units.fill(state.defaults);
}

void api::GenTextures(Context& ctx, GLsizei n, GLuint* textures) {
    ctx.share.textures.generate(ctx, n, textures);
}

void api::DeleteTextures(Context& ctx, GLsizei n, const GLuint* textures) {
    ctx.share.textures.remove(ctx, n, textures, [&](Texture& texture) { unbind_texture(ctx, texture); });
}

GLboolean api::IsTexture(Context& ctx, GLuint texture) {
    return ctx.share.textures.find(texture) != nullptr;
}

void api::ActiveTexture(Context& ctx, GLenum texture) {
    if (texture - GL_TEXTURE0 >= ctx.limits.texture_units)
        return ctx.error(GL_INVALID_ENUM, "no such texture unit");
    ctx.texture.active = texture - GL_TEXTURE0;
    ctx.texture.units_used = std::max(ctx.texture.units_used, ctx.texture.active + 1);
}

void api::BindTexture(Context& ctx, GLenum target, GLuint texture) {
    Texture* object = ctx.share.textures.find(texture);
    if (!object || target_info(object->target).token != target) [[unlikely]]
        return bind_texture_slowly(ctx, target, texture);
    bind_texture(ctx, *object);
    // Binding is what makes another device's changes to an external texture visible.
    if (target == GL_TEXTURE_EXTERNAL_OES && object->video) [[unlikely]]
        object->video->convert(ctx.pipe);
}

// Every texture is as resident as any other.
GLboolean api::AreTexturesResident(Context& ctx, GLsizei n, const GLuint* textures,
                                   GLboolean* /*residences*/) {
    const bool all_exist =
        n >= 0 && std::all_of(textures, textures + n, [&](GLuint name) { return IsTexture(ctx, name); });
    if (!all_exist)
        ctx.error(GL_INVALID_VALUE, "the count is negative, or a name is no texture's");
    return all_exist;
}

void api::PrioritizeTextures(Context& ctx, GLsizei n, const GLuint* textures, const GLfloat* priorities) {
    if (n < 0)
        return ctx.error(GL_INVALID_VALUE, "the count is negative");
    for (GLsizei i = 0; i < n; ++i) {
        if (Texture* texture = ctx.share.textures.find(textures[i])) {
            Texture::Parameters parameters = texture->parameters();
            parameters.priority = clamp_to_unit(priorities[i]);
            texture->set_parameters(ctx, parameters);
        }
    }
}

} // namespace tepui::gl
