// Renderbuffers: their names, storage and queries.
#include "gl/framebuffer/renderbuffer.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/state/writer.hpp"

namespace tepui::gl {
namespace {

bool get_renderbuffer_value(const ImageDescription& image, GLenum pname, StateWriter out) {
    switch (pname) {
    case GL_RENDERBUFFER_WIDTH: return out(image.size.width);
    case GL_RENDERBUFFER_HEIGHT: return out(image.size.height);
    case GL_RENDERBUFFER_INTERNAL_FORMAT: return out(image.internal_format);
    case GL_RENDERBUFFER_SAMPLES: return out(image.samples);
    case GL_RENDERBUFFER_RED_SIZE:
    case GL_RENDERBUFFER_GREEN_SIZE:
    case GL_RENDERBUFFER_BLUE_SIZE:
    case GL_RENDERBUFFER_ALPHA_SIZE:
    case GL_RENDERBUFFER_DEPTH_SIZE:
    case GL_RENDERBUFFER_STENCIL_SIZE: return out(image.channel_bits()[pname - GL_RENDERBUFFER_RED_SIZE]);
    default: return false;
    }
}

} // namespace

void Renderbuffer::replace(Context& ctx, Image replacement) {
    const std::lock_guard lock(ctx.share.mutex);
    image = std::move(replacement);
    if (!ctx.is_desktop() || image.internal_format == GL_NONE)
        image.internal_format = image.format.gl->sized;
    ctx.share.changed(Shared::textures);
}

Renderbuffer* bound_renderbuffer(Context& ctx, GLenum target) {
    if (target != GL_RENDERBUFFER)
        return ctx.fail(GL_INVALID_ENUM, "the target must be GL_RENDERBUFFER");
    if (!ctx.framebuffer.renderbuffer)
        return ctx.fail(GL_INVALID_OPERATION, "no renderbuffer is bound");
    return ctx.framebuffer.renderbuffer.get();
}

void api::GenRenderbuffers(Context& ctx, GLsizei n, GLuint* renderbuffers) {
    ctx.share.renderbuffers.generate(ctx, n, renderbuffers);
}

void api::DeleteRenderbuffers(Context& ctx, GLsizei n, const GLuint* renderbuffers) {
    ctx.share.renderbuffers.remove(ctx, n, renderbuffers, [&](Renderbuffer& renderbuffer) {
        if (ctx.framebuffer.renderbuffer == &renderbuffer)
            ctx.framebuffer.renderbuffer = nullptr;
        detach_from_bound_framebuffers(ctx, renderbuffer);
    });
}

GLboolean api::IsRenderbuffer(Context& ctx, GLuint renderbuffer) {
    return ctx.share.renderbuffers.find(renderbuffer) != nullptr;
}

void api::BindRenderbuffer(Context& ctx, GLenum target, GLuint renderbuffer) {
    if (target != GL_RENDERBUFFER)
        return ctx.error(GL_INVALID_ENUM, "the target must be GL_RENDERBUFFER");
    if (ctx.share.renderbuffers.check_bindable(ctx, renderbuffer))
        ctx.framebuffer.renderbuffer =
            renderbuffer != 0 ? ctx.share.renderbuffers.find_or_create(renderbuffer) : nullptr;
}

void api::RenderbufferStorage(Context& ctx, GLenum target, GLenum internalformat, GLsizei width,
                              GLsizei height) {
    RenderbufferStorageMultisample(ctx, target, 0, internalformat, width, height);
}

void api::RenderbufferStorageMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                         GLsizei width, GLsizei height) {
    Renderbuffer* renderbuffer = bound_renderbuffer(ctx, target);
    const auto format = renderbuffer ? renderable_storage(ctx, internalformat) : std::nullopt;
    if (!format)
        return;
    const ImageSize size = {width, height};
    const auto limit = static_cast<GLsizei>(largest_renderbuffer(ctx));
    if (samples < 0 || !ImageSize{limit, limit}.contains(size.box()))
        return ctx.error(GL_INVALID_VALUE,
                         "the size or sample count is negative, or the size is above the limit");
    if (samples > 0 && format->gl->is_integer_color() && !ctx.has(Feature::es_3_1))
        return ctx.error(GL_INVALID_OPERATION, "integer formats can't be multisampled");
    const auto count = round_up_samples(ctx, *format, samples);
    if (!count)
        return;
    Image image = {{*format, static_cast<GLenum16>(internalformat), size, *count}};
    if (!size.is_empty())
        image.texture = ctx.screen.create_texture(image.storage(pipe::TextureTarget::d2));
    renderbuffer->replace(ctx, std::move(image));
}

void api::GetRenderbufferParameteriv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    const Renderbuffer* renderbuffer = bound_renderbuffer(ctx, target);
    if (renderbuffer &&
        (!ctx.knows(pname) || !get_renderbuffer_value(renderbuffer->image, pname, StateWriter(params))))
        ctx.error(GL_INVALID_ENUM, "invalid parameter");
}

} // namespace tepui::gl
