// Attaching images to framebuffer objects.
#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/texture/texture.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

struct AttachmentSite {
    Framebuffer& framebuffer;
    pipe::AttachmentMask points;

    void attach(Context& ctx, const Attachment& attachment) const {
        for (const unsigned point : SetBits(points)) {
            if (framebuffer.attachments[point] != attachment) {
                framebuffer.attachments[point] = attachment;
                framebuffer.changed(ctx);
            }
        }
    }
};

std::optional<AttachmentSite> attachment_site(Context& ctx, GLenum target, GLenum attachment) {
    Framebuffer* framebuffer = bound_framebuffer_object(ctx, target);
    if (const auto points = framebuffer ? attachment_points(ctx, attachment) : std::nullopt)
        return AttachmentSite{*framebuffer, *points};
    return std::nullopt;
}

// Attaches a texture whose target is among the allowed ones, or detaches if the name is zero.
void attach_texture(Context& ctx, const AttachmentSite& site, GLuint name, TextureTargets allowed,
                    GLint level, unsigned face, GLint layer) {
    if (name == 0)
        return site.attach(ctx, {});
    Texture* texture = ctx.share.textures.find(name);
    if (!texture || !allowed.has(texture->target))
        return ctx.error(GL_INVALID_OPERATION, "no such texture, or it has the wrong target");
    if (!check_level(ctx, texture->target, level))
        return;
    if (texture->target == TextureTarget::cube && layer >= 0 && layer < 6)
        face += std::exchange(layer, 0);
    if (layer < 0 || layer >= largest_image(ctx, texture->target).depth)
        return ctx.error(GL_INVALID_VALUE, "the layer is out of range");
    site.attach(ctx, {texture, GL_TEXTURE, static_cast<uint8_t>(level), static_cast<uint8_t>(face), layer});
}

void attach_texture_target(Context& ctx, GLenum target, GLenum attachment, GLenum texture_target,
                           TextureTargets allowed, GLuint name, GLint level, GLint layer) {
    const auto site = attachment_site(ctx, target, attachment);
    if (!site)
        return;
    if (name == 0)
        return site->attach(ctx, {});
    if (const auto face = parse_face_target(ctx, texture_target, allowed))
        attach_texture(ctx, *site, name, face->target, level, face->face, layer);
}

} // namespace

void detach_from_bound_framebuffers(Context& ctx, const Object& object) {
    for (Framebuffer* framebuffer : {ctx.framebuffer.draw, ctx.framebuffer.read}) {
        for (Attachment& attachment : framebuffer->attachments) {
            if (attachment.object == &object) {
                attachment = {};
                framebuffer->changed(ctx);
            }
        }
    }
}

void api::FramebufferRenderbuffer(Context& ctx, GLenum target, GLenum attachment, GLenum renderbuffertarget,
                                  GLuint renderbuffer) {
    if (renderbuffertarget != GL_RENDERBUFFER)
        return ctx.error(GL_INVALID_ENUM, "the renderbuffer target must be GL_RENDERBUFFER");
    const auto site = attachment_site(ctx, target, attachment);
    if (!site)
        return;
    Renderbuffer* object = ctx.share.renderbuffers.find(renderbuffer);
    if (renderbuffer != 0 && !object)
        return ctx.error(GL_INVALID_OPERATION, "no such renderbuffer");
    site->attach(ctx, object ? Attachment{object, GL_RENDERBUFFER} : Attachment{});
}

void api::FramebufferTexture2D(Context& ctx, GLenum target, GLenum attachment, GLenum textarget,
                               GLuint texture, GLint level) {
    attach_texture_target(ctx, target, attachment, textarget,
                          (flat_targets - TextureTarget::d1_array) | TextureTarget::multisample, texture,
                          level, 0);
}

void api::FramebufferTexture3D(Context& ctx, GLenum target, GLenum attachment, GLenum textarget,
                               GLuint texture, GLint level, GLint zoffset) {
    attach_texture_target(ctx, target, attachment, textarget, TextureTarget::d3, texture, level, zoffset);
}

void api::FramebufferTextureLayer(Context& ctx, GLenum target, GLenum attachment, GLuint texture, GLint level,
                                  GLint layer) {
    if (const auto site = attachment_site(ctx, target, attachment))
        attach_texture(ctx, *site, texture,
                       volume_targets |
                           TextureTargets{TextureTarget::multisample_array, TextureTarget::d1_array},
                       level, 0, layer);
}

void api::FramebufferTexture1D(Context& ctx, GLenum target, GLenum attachment, GLenum textarget,
                               GLuint texture, GLint level) {
    attach_texture_target(ctx, target, attachment, textarget, TextureTarget::d1, texture, level, 0);
}

void api::FramebufferTexture(Context& ctx, GLenum target, GLenum attachment, GLuint texture, GLint level) {
    const auto site = attachment_site(ctx, target, attachment);
    Texture* object = ctx.share.textures.find(texture);
    if (!site)
        return;
    if (texture == 0)
        return site->attach(ctx, {});
    if (!object || object->target == TextureTarget::buffer)
        return ctx.error(object ? GL_INVALID_OPERATION : GL_INVALID_VALUE,
                         "no such texture, or it is a buffer");
    if (check_level(ctx, object->target, level))
        site->attach(ctx, {.object = object,
                           .type = GL_TEXTURE,
                           .level = static_cast<uint8_t>(level),
                           .is_layered = target_info(object->target).pipe != pipe::TextureTarget::d2});
}

} // namespace tepui::gl
