// Clearing and invalidating a framebuffer's images.
#include <cstring>

#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/legacy/accumulation.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

// A channel that GL's format lacks counts as written, so that the driver sees a whole clear.
uint8_t clear_write_mask(uint8_t mask, const InternalFormat& format) {
    uint8_t present = 0;
    const auto bits = format.color_bits();
    for (size_t i = 0; i < 4; ++i)
        present |= (bits[i] != 0 ? 1U : 0U) << i;
    return (mask & present) == 0 ? 0 : (mask | ~present) & 0xf;
}

struct ClearValues {
    pipe::ColorBits color = {};
    GLenum color_type = GL_FLOAT; // colour buffers of another type are left alone
    float depth = 0;
    GLint stencil = 0;
};

void add_color_clear(const Context& ctx, pipe::Clear& clear, unsigned index, const ClearValues& values) {
    const AttachedImage* image = ctx.framebuffer.draw->draw_image(index);
    if (!image)
        return;
    const InternalFormat& format = *image->format.gl;
    const uint8_t mask = clear_write_mask(ctx.fixed.blend[index].write_mask, format);
    if (mask == 0 ||
        (ctx.is_desktop()
             ? (values.color_type == GL_FLOAT) == format.is_integer_color()
             : values.color_type != (format.is_integer_color() ? format.component_type() : GL_FLOAT)))
        return;
    clear.attachments |= 1U << index;
    clear.color_write_masks[index] = mask;
    clear.colors[index] = values.color;
    // A compositor may read the padding.
    if (image->format.has_padding_alpha())
        clear.colors[index][3] = std::bit_cast<uint32_t>(1.0F);
}

void clear_attachments(Context& ctx, pipe::AttachmentMask wanted, const ClearValues& values) {
    if (!ctx.update_framebuffer() || ctx.is_enabled(Capability::rasterizer_discard) ||
        ctx.query.skips_drawing || ctx.legacy.reporting.mode != GL_RENDER)
        return;
    const pipe::Framebuffer& framebuffer = ctx.pipe_state.framebuffer;
    pipe::Clear clear = {.area = scissor_area(ctx.fixed, framebuffer, ctx.target.flipped),
                         .depth = values.depth > 0 ? std::min(values.depth, 1.0F) : 0,
                         .stencil = static_cast<uint8_t>(values.stencil),
                         .stencil_write_mask = static_cast<uint8_t>(ctx.fixed.stencil_front.write_mask)};
    for (const unsigned index : SetBits(wanted & pipe::color_attachments))
        add_color_clear(ctx, clear, index, values);
    if (ctx.target.has_depth && ctx.fixed.depth_write)
        clear.attachments |= wanted & pipe::depth_attachment;
    if (ctx.target.has_stencil && clear.stencil_write_mask != 0)
        clear.attachments |= wanted & pipe::stencil_attachment;
    if (clear.attachments == 0 || clear.area.width == 0 || clear.area.height == 0)
        return;
    if (!std::ranges::any_of(ctx.framebuffer.draw->attachments, &Attachment::is_layered))
        return ctx.pipe.clear(framebuffer, clear);
    // Each attachment is cleared to its own last layer.
    for (unsigned layer = 0;; ++layer) {
        const pipe::Framebuffer views = ctx.framebuffer.draw->layer(layer);
        for (unsigned i = 0; i < pipe::max_color_targets; ++i)
            clear.attachments &= views.colors[i] ? ~0U : ~(1U << i);
        clear.attachments &= views.depth_stencil ? ~0U : pipe::color_attachments;
        if (clear.attachments == 0)
            return;
        ctx.pipe.clear(views, clear);
    }
}

void clear_color_buffer(Context& ctx, GLenum buffer, GLint index, GLenum type, const void* color) {
    if (buffer != GL_COLOR)
        return ctx.error(GL_INVALID_ENUM, "this function can't clear that buffer");
    if (static_cast<unsigned>(index) >= ctx.limits.draw_buffers)
        return ctx.error(GL_INVALID_VALUE, "no such draw buffer");
    ClearValues values = {.color_type = type};
    std::memcpy(values.color.data(), color, sizeof values.color);
    const Framebuffer& framebuffer = *ctx.framebuffer.draw;
    const bool names_both = index == 0 && framebuffer.is_default() && framebuffer.draw_buffers[1] == GL_NONE;
    clear_attachments(ctx, names_both ? 0b11 : 1U << index, values);
}

void clear_depth_stencil(Context& ctx, GLint index, pipe::AttachmentMask wanted, const ClearValues& values) {
    if (index != 0)
        return ctx.error(GL_INVALID_VALUE, "the draw buffer must be zero for depth and stencil");
    clear_attachments(ctx, wanted, values);
}

std::optional<pipe::AttachmentMask> invalidated_points(Context& ctx, const Framebuffer& framebuffer,
                                                       GLenum token) {
    if (!framebuffer.is_default())
        return attachment_points(ctx, token);
    switch (token) {
    case GL_COLOR: return 1;
    case GL_BACK_LEFT:
    case GL_FRONT_LEFT:
    case GL_ACCUM:
        return ctx.is_desktop() ? std::optional(0U)
                                : ctx.fail(GL_INVALID_ENUM, "not a buffer of the default framebuffer");
    case GL_DEPTH: return pipe::depth_attachment;
    case GL_STENCIL: return pipe::stencil_attachment;
    default: return ctx.fail(GL_INVALID_ENUM, "not a buffer of the default framebuffer");
    }
}

// Invalidation is a hint. It is passed on for the draw buffers, depth and stencil that the area covers.
void invalidate_area(Context& ctx, Framebuffer& framebuffer, pipe::AttachmentMask points,
                     const pipe::Rect& area) {
    if (area.x > 0 || area.y > 0 || framebuffer.describe(ctx).status != GL_FRAMEBUFFER_COMPLETE)
        return;
    const Framebuffer::Resolved& resolved = *framebuffer.prepare(ctx);
    pipe::AttachmentMask covered = 0;
    for (const unsigned point : SetBits(points)) {
        const AttachedImage& image = resolved.images[point];
        if (image.surface.texture && (point >= depth_point || framebuffer.draw_image(point) == &image) &&
            area.x + area.width >= image.size.width && area.y + area.height >= image.size.height)
            covered |= 1U << point;
    }
    if (covered != 0)
        ctx.pipe.invalidate(resolved.pipe, covered);
}

} // namespace

void api::Clear(Context& ctx, GLbitfield mask) {
    if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT |
                 (ctx.is_compatibility() ? GL_ACCUM_BUFFER_BIT : 0)))
        return ctx.error(GL_INVALID_VALUE, "the mask has an unknown bit");
    if (mask & GL_ACCUM_BUFFER_BIT)
        clear_accumulation(ctx);
    const pipe::AttachmentMask wanted = (mask & GL_COLOR_BUFFER_BIT ? pipe::color_attachments : 0) |
                                        (mask & GL_DEPTH_BUFFER_BIT ? pipe::depth_attachment : 0) |
                                        (mask & GL_STENCIL_BUFFER_BIT ? pipe::stencil_attachment : 0);
    clear_attachments(ctx, wanted,
                      {.color = std::bit_cast<pipe::ColorBits>(ctx.fixed.clear_color),
                       .color_type = ctx.fixed.clear_color_type,
                       .depth = ctx.fixed.clear_depth,
                       .stencil = ctx.fixed.clear_stencil});
}

void api::ClearBufferfv(Context& ctx, GLenum buffer, GLint drawbuffer, const GLfloat* value) {
    if (buffer == GL_DEPTH)
        clear_depth_stencil(ctx, drawbuffer, pipe::depth_attachment, {.depth = *value});
    else
        clear_color_buffer(ctx, buffer, drawbuffer, GL_FLOAT, value);
}

void api::ClearBufferiv(Context& ctx, GLenum buffer, GLint drawbuffer, const GLint* value) {
    if (buffer == GL_STENCIL)
        clear_depth_stencil(ctx, drawbuffer, pipe::stencil_attachment, {.stencil = *value});
    else
        clear_color_buffer(ctx, buffer, drawbuffer, GL_INT, value);
}

void api::ClearBufferuiv(Context& ctx, GLenum buffer, GLint drawbuffer, const GLuint* value) {
    clear_color_buffer(ctx, buffer, drawbuffer, GL_UNSIGNED_INT, value);
}

void api::ClearBufferfi(Context& ctx, GLenum buffer, GLint drawbuffer, GLfloat depth, GLint stencil) {
    if (buffer != GL_DEPTH_STENCIL)
        return ctx.error(GL_INVALID_ENUM, "the buffer must be GL_DEPTH_STENCIL");
    clear_depth_stencil(ctx, drawbuffer, pipe::depth_attachment | pipe::stencil_attachment,
                        {.depth = depth, .stencil = stencil});
}

void api::InvalidateSubFramebuffer(Context& ctx, GLenum target, GLsizei numAttachments,
                                   const GLenum* attachments, GLint x, GLint y, GLsizei width,
                                   GLsizei height) {
    Framebuffer* framebuffer = bound_framebuffer(ctx, target);
    if (!framebuffer)
        return;
    if (numAttachments < 0 || width < 0 || height < 0)
        return ctx.error(GL_INVALID_VALUE, "the count or size is negative");
    pipe::AttachmentMask points = 0;
    for (const GLenum token : std::span(attachments, numAttachments)) {
        const auto named = invalidated_points(ctx, *framebuffer, token);
        if (!named)
            return;
        points |= *named;
    }
    invalidate_area(ctx, *framebuffer, points, {x, y, width, height});
}

void api::InvalidateFramebuffer(Context& ctx, GLenum target, GLsizei numAttachments,
                                const GLenum* attachments) {
    InvalidateSubFramebuffer(ctx, target, numAttachments, attachments, 0, 0, INT32_MAX, INT32_MAX);
}

void api::DiscardFramebuffer(Context& ctx, GLenum target, GLsizei numAttachments, const GLenum* attachments) {
    if (target != GL_FRAMEBUFFER)
        return ctx.error(GL_INVALID_ENUM, "the target must be GL_FRAMEBUFFER");
    InvalidateFramebuffer(ctx, target, numAttachments, attachments);
}

} // namespace tepui::gl
