// Framebuffer names and bindings, and the choice of draw and read buffers.
#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

void bind_draw_framebuffer(Context& ctx, Framebuffer* object) {
    ctx.set(ctx.framebuffer.draw, object ? object : ctx.framebuffer.default_draw.get(), Dirty::framebuffer);
}

void bind_read_framebuffer(Context& ctx, Framebuffer* object) {
    ctx.framebuffer.read = object ? object : ctx.framebuffer.default_read.get();
}

bool is_color_attachment_token(GLenum token) {
    return token >= GL_COLOR_ATTACHMENT0 && token <= GL_COLOR_ATTACHMENT31;
}

// Whether the token could name a draw or read buffer of this framebuffer.
bool check_color_buffer(Context& ctx, const Framebuffer& framebuffer, GLenum token) {
    if (token == GL_NONE)
        return true;
    const bool is_desktop_token =
        ctx.is_desktop() && token >= GL_FRONT_LEFT && token <= GL_AUX3 && ctx.knows(token);
    if (token != GL_BACK && !is_desktop_token && !is_color_attachment_token(token))
        return ctx.fail(GL_INVALID_ENUM, "not a colour buffer");
    const Drawable* drawable =
        (&framebuffer == ctx.framebuffer.draw ? ctx.draw_drawable : ctx.read_drawable).get();
    const bool has_back =
        !ctx.is_desktop() || !drawable || drawable->config.buffering != DrawableConfig::Buffering::only_front;
    if (framebuffer.is_default()
            ? !names_front(token) && !(has_back && (token == GL_BACK || token == GL_BACK_LEFT))
            : token - GL_COLOR_ATTACHMENT0 >= max_color_attachments(ctx))
        return ctx.fail(GL_INVALID_OPERATION, "the framebuffer has no such buffer");
    return true;
}

} // namespace

FramebufferState::FramebufferState() = default;
FramebufferState::~FramebufferState() = default;

void init_framebuffers(Context& ctx) {
    ctx.framebuffer.default_draw = make_ref<Framebuffer>(0);
    ctx.framebuffer.default_read = make_ref<Framebuffer>(0);
    bind_draw_framebuffer(ctx, nullptr);
    bind_read_framebuffer(ctx, nullptr);
}

void choose_default_buffers(Context& ctx) {
    if (ctx.is_desktop() && ctx.draw_drawable->config.buffering == DrawableConfig::Buffering::only_front)
        ctx.framebuffer.default_draw->draw_buffers[0] = ctx.framebuffer.default_read->read_buffer = GL_FRONT;
    // Each of the two serves only one purpose.
    ctx.framebuffer.default_read->draw_buffers = {};
}

unsigned max_color_attachments(const Context& ctx) {
    return ctx.limits.draw_buffers;
}

uint32_t largest_renderbuffer(const Context& ctx) {
    return std::min(ctx.caps.max_framebuffer_size, ctx.caps.max_texture_size);
}

Framebuffer* bound_framebuffer(Context& ctx, GLenum target) {
    if (target == GL_FRAMEBUFFER || (target == GL_DRAW_FRAMEBUFFER && ctx.knows(target)))
        return ctx.framebuffer.draw;
    if (target == GL_READ_FRAMEBUFFER && ctx.knows(target))
        return ctx.framebuffer.read;
    return ctx.fail(GL_INVALID_ENUM, "invalid framebuffer target");
}

Framebuffer* bound_framebuffer_object(Context& ctx, GLenum target) {
    Framebuffer* framebuffer = bound_framebuffer(ctx, target);
    if (framebuffer && framebuffer->is_default())
        return ctx.fail(GL_INVALID_OPERATION, "the default framebuffer is bound");
    return framebuffer;
}

std::optional<pipe::AttachmentMask> attachment_points(Context& ctx, GLenum token) {
    if (token == GL_DEPTH_ATTACHMENT)
        return pipe::depth_attachment;
    if (token == GL_STENCIL_ATTACHMENT)
        return pipe::stencil_attachment;
    if (token == GL_DEPTH_STENCIL_ATTACHMENT && ctx.knows(token))
        return pipe::depth_attachment | pipe::stencil_attachment;
    if (!is_color_attachment_token(token) || !ctx.knows(token))
        return ctx.fail(GL_INVALID_ENUM, "not an attachment point");
    if (token - GL_COLOR_ATTACHMENT0 >= max_color_attachments(ctx))
        return ctx.fail(GL_INVALID_OPERATION, "there aren't that many colour attachments");
    return 1U << (token - GL_COLOR_ATTACHMENT0);
}

Object* find_image_object(Context& ctx, GLenum identifier, GLuint name) {
    switch (identifier) {
    case GL_TEXTURE: return ctx.share.textures.find(name);
    case GL_SAMPLER: return ctx.share.samplers.find(name);
    case GL_RENDERBUFFER: return ctx.share.renderbuffers.find(name);
    default: return ctx.framebuffer.objects.find(name);
    }
}

void api::GenFramebuffers(Context& ctx, GLsizei n, GLuint* framebuffers) {
    ctx.framebuffer.objects.generate(ctx, n, framebuffers);
}

void api::DeleteFramebuffers(Context& ctx, GLsizei n, const GLuint* framebuffers) {
    ctx.framebuffer.objects.remove(ctx, n, framebuffers, [&](const Framebuffer& framebuffer) {
        if (ctx.framebuffer.draw == &framebuffer)
            bind_draw_framebuffer(ctx, nullptr);
        if (ctx.framebuffer.read == &framebuffer)
            bind_read_framebuffer(ctx, nullptr);
    });
}

GLboolean api::IsFramebuffer(Context& ctx, GLuint framebuffer) {
    return ctx.framebuffer.objects.find(framebuffer) != nullptr;
}

void api::BindFramebuffer(Context& ctx, GLenum target, GLuint framebuffer) {
    if (!bound_framebuffer(ctx, target) || !ctx.framebuffer.objects.check_bindable(ctx, framebuffer))
        return;
    Framebuffer* object = framebuffer != 0 ? ctx.framebuffer.objects.find_or_create(framebuffer) : nullptr;
    if (target != GL_READ_FRAMEBUFFER)
        bind_draw_framebuffer(ctx, object);
    if (target != GL_DRAW_FRAMEBUFFER)
        bind_read_framebuffer(ctx, object);
}

void api::DrawBuffers(Context& ctx, GLsizei n, const GLenum* bufs) {
    if (static_cast<unsigned>(n) > ctx.limits.draw_buffers)
        return ctx.error(GL_INVALID_VALUE, "the count is negative or above the limit");
    Framebuffer& framebuffer = *ctx.framebuffer.draw;
    std::array<GLenum16, pipe::max_color_targets> buffers = {};
    for (GLsizei i = 0; i < n; ++i) {
        if (ctx.is_desktop() && bufs[i] >= GL_FRONT && bufs[i] <= GL_FRONT_AND_BACK &&
            (bufs[i] != GL_BACK || n != 1))
            return ctx.error(GL_INVALID_ENUM, "a token names more than one buffer");
        if (!check_color_buffer(ctx, framebuffer, bufs[i]))
            return;
        if (bufs[i] != GL_NONE && std::ranges::count(buffers, bufs[i]) != 0)
            return ctx.error(GL_INVALID_OPERATION, "a buffer is named twice");
        buffers[i] = bufs[i];
        if (!ctx.is_desktop() && is_color_attachment_token(bufs[i]) && buffers[i] != GL_COLOR_ATTACHMENT0 + i)
            return ctx.error(GL_INVALID_OPERATION, "draw buffer n must be GL_NONE or colour attachment n");
    }
    if (!ctx.is_desktop() && framebuffer.is_default() && n != 1)
        return ctx.error(GL_INVALID_OPERATION, "the default framebuffer has one draw buffer");
    if (std::exchange(framebuffer.draw_buffers, buffers) != buffers)
        framebuffer.changed(ctx);
}

void api::DrawBuffer(Context& ctx, GLenum buf) {
    Framebuffer& framebuffer = *ctx.framebuffer.draw;
    const std::array<GLenum16, pipe::max_color_targets> buffers = {static_cast<GLenum16>(buf)};
    if (check_color_buffer(ctx, framebuffer, buf) &&
        std::exchange(framebuffer.draw_buffers, buffers) != buffers)
        framebuffer.changed(ctx);
}

void api::ReadBuffer(Context& ctx, GLenum src) {
    if (check_color_buffer(ctx, *ctx.framebuffer.read, src))
        ctx.framebuffer.read->read_buffer = src;
}

} // namespace tepui::gl
