// Resolves a framebuffer's attachments to images, decides whether it is complete, and makes its views.
// A framebuffer object keeps the result until it, or any texture or renderbuffer of the group, changes.
#include "gl/framebuffer/framebuffer.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

AttachedImage attached_image(const Attachment& attachment) {
    const Image* image = nullptr;
    if (attachment.type == GL_RENDERBUFFER)
        image = &static_cast<const Renderbuffer&>(*attachment.object).image;
    else if (attachment.type == GL_TEXTURE)
        image = static_cast<const Texture&>(*attachment.object).image(attachment.level, attachment.face);
    return image ? AttachedImage{*image, image->surface(attachment.layer)} : AttachedImage{};
}

bool is_attachment_complete(const Attachment& attachment, const AttachedImage& image, unsigned point) {
    if (!image.surface.texture || attachment.layer >= image.size.depth || !image.format.is_renderable())
        return false;
    // The extensions that define the unsized forms of these two don't let them be drawn to.
    if (!image.is_sized() && (image.format.gl->sized == GL_RGBA32F || image.format.gl->sized == GL_RGB10_A2))
        return false;
    const format::Description& description = image.format.gl->description();
    if (point == depth_point)
        return description.has_depth();
    return point == stencil_point ? description.has_stencil() : description.is_color();
}

// What the program is told of a drawable's depth and stencil, whatever stores them.
const InternalFormat& shown_depth_stencil(const DrawableConfig& config) {
    if (config.stencil_bits == 0) {
        return *find_sized_format(config.depth_bits <= 16   ? GL_DEPTH_COMPONENT16
                                  : config.depth_bits <= 24 ? GL_DEPTH_COMPONENT24
                                                            : GL_DEPTH_COMPONENT32F);
    }
    return *find_sized_format(config.depth_bits == 0    ? GL_STENCIL_INDEX8
                              : config.depth_bits <= 24 ? GL_DEPTH24_STENCIL8
                                                        : GL_DEPTH32F_STENCIL8);
}

uint8_t empty_framebuffer_samples(const Context& ctx, GLint wanted) {
    const unsigned enough =
        ctx.caps.empty_framebuffer_sample_counts & ~(std::bit_ceil<unsigned>(wanted) - 1) & ~1U;
    return wanted == 0 ? 0 : enough & -enough;
}

pipe::TextureView* attachment_view(const AttachedImage* image) {
    if (!image || !image->surface.texture)
        return nullptr;
    const pipe::Surface& surface = image->surface;
    return surface.texture->target_view(surface.format, surface.level, surface.layer);
}

} // namespace

Framebuffer::Framebuffer(GLuint name)
    : Object(name), read_buffer(name == 0 ? GL_BACK : GL_COLOR_ATTACHMENT0) {
    draw_buffers[0] = read_buffer;
}

void Framebuffer::changed(Context& ctx) {
    resolved_epoch_.reset();
    if (ctx.framebuffer.draw == this)
        ctx.dirty |= Dirty::framebuffer;
}

const AttachedImage* Framebuffer::selected_image(GLenum buffer) const {
    if (buffer == GL_NONE)
        return nullptr;
    const AttachedImage& image = resolved_.images[buffer == GL_BACK ? 0 : buffer - GL_COLOR_ATTACHMENT0];
    return image.is_defined() ? &image : nullptr;
}

Drawable* Framebuffer::drawable(const Context& ctx) const {
    return (ctx.framebuffer.default_draw == this ? ctx.draw_drawable : ctx.read_drawable).get();
}

void Framebuffer::describe_drawable(Context& ctx) {
    resolved_ = {.status = GL_FRAMEBUFFER_UNDEFINED};
    if (!drawable(ctx))
        return;
    const DrawableConfig& config = drawable(ctx)->config;
    resolved_.status = GL_FRAMEBUFFER_COMPLETE;
    resolved_.samples = config.samples > 1 ? config.samples : 0;
    resolved_.flipped = config.flipped;
    const auto describe = [&](unsigned point, const InternalFormat& format, pipe::Format stored) {
        resolved_.images[point] = {
            {storage_as(ctx.screen, format, stored), format.sized, {}, resolved_.samples},
            {.format = stored}};
    };
    describe(0, *find_surface_format(config.color, config.has_alpha), config.color);
    if (config.depth_bits != 0)
        describe(depth_point, shown_depth_stencil(config), config.depth_stencil);
    if (config.stencil_bits != 0)
        describe(stencil_point, shown_depth_stencil(config), config.depth_stencil);
}

GLenum Framebuffer::completeness(const Context& ctx) const {
    const auto& images = resolved_.images;
    const AttachedImage* first = nullptr;
    GLenum status = GL_FRAMEBUFFER_COMPLETE;
    for (unsigned point = 0; point < attachment_point_count; ++point) {
        if (!attachments[point].object)
            continue;
        const AttachedImage& image = images[point];
        if (!is_attachment_complete(attachments[point], image, point))
            return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
        if (!first)
            first = &image;
        if (image.samples != first->samples || image.fixed_sample_locations != first->fixed_sample_locations)
            status = GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
        if (!ctx.has(Feature::es_3_0) &&
            (image.size.width != first->size.width || image.size.height != first->size.height))
            status = GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
    }
    if (!first && (defaults.width == 0 || defaults.height == 0))
        return GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
    const bool separate_depth_and_stencil = attachments[depth_point].object &&
                                            attachments[stencil_point].object &&
                                            attachments[depth_point] != attachments[stencil_point];
    return status == GL_FRAMEBUFFER_COMPLETE && separate_depth_and_stencil ? GL_FRAMEBUFFER_UNSUPPORTED
                                                                           : status;
}

void Framebuffer::resolve_attachments(Context& ctx) {
    // Settled first, so that a draw which also samples one of these textures doesn't move its images.
    for (const Attachment& attachment : attachments) {
        if (attachment.type == GL_TEXTURE)
            static_cast<Texture&>(*attachment.object).settle(ctx);
    }
    const uint64_t epoch = ctx.share.epoch(Shared::textures);
    resolved_.samples = empty_framebuffer_samples(ctx, defaults.samples);
    std::optional<ImageSize> size;
    for (unsigned point = 0; point < attachment_point_count; ++point) {
        const AttachedImage& image = resolved_.images[point] = attached_image(attachments[point]);
        if (!image.is_defined())
            continue;
        const ImageSize others = size.value_or(image.size);
        size = {std::min(others.width, image.size.width), std::min(others.height, image.size.height)};
        resolved_.samples = image.samples;
    }
    resolved_.status = completeness(ctx);
    if (resolved_.status == GL_FRAMEBUFFER_COMPLETE)
        make_views(size.value_or(ImageSize{defaults.width, defaults.height}));
    resolved_epoch_ = epoch;
}

void Framebuffer::make_views(ImageSize size) {
    pipe::Framebuffer& pipe = resolved_.pipe;
    for (unsigned i = 0; i < pipe::max_color_targets; ++i)
        pipe.colors[i] = attachment_view(draw_image(i));
    const AttachedImage& depth = resolved_.images[depth_point];
    pipe.depth_stencil = attachment_view(depth.is_defined() ? &depth : &resolved_.images[stencil_point]);
    pipe.width = size.width;
    pipe.height = size.height;
    pipe.samples = std::max<uint16_t>(resolved_.samples, 1);
}

const Framebuffer::Resolved& Framebuffer::describe(Context& ctx) {
    if (is_default())
        describe_drawable(ctx);
    else if (resolved_epoch_ != ctx.share.epoch(Shared::textures))
        resolve_attachments(ctx);
    return resolved_;
}

const Framebuffer::Resolved* Framebuffer::prepare(Context& ctx) {
    if (describe(ctx).status != GL_FRAMEBUFFER_COMPLETE)
        return ctx.fail(GL_INVALID_FRAMEBUFFER_OPERATION, "the framebuffer is incomplete");
    if (is_default()) {
        const Drawable::Buffers& buffers = drawable(ctx)->buffers(ctx.screen);
        const ImageSize size = {static_cast<GLsizei>(buffers.extent.width),
                                static_cast<GLsizei>(buffers.extent.height)};
        for (const unsigned point : {0U, depth_point, stencil_point}) {
            if (AttachedImage& image = resolved_.images[point]; image.is_defined()) {
                image.size = size;
                image.surface.texture = (point == 0 ? buffers.color : buffers.depth_stencil).get();
            }
        }
        make_views(size);
    }
    return &resolved_;
}

bool derive_framebuffer(Context& ctx) {
    Framebuffer& framebuffer = *ctx.framebuffer.draw;
    const Framebuffer::Resolved* resolved = framebuffer.prepare(ctx);
    // A window may have no buffers, and then drawing does nothing.
    if (!resolved || resolved->pipe.width == 0)
        return false;
    ctx.pipe_state.framebuffer = resolved->pipe;
    ctx.target = {.flipped = resolved->flipped,
                  .has_depth = resolved->images[depth_point].is_defined(),
                  .has_stencil = resolved->images[stencil_point].is_defined(),
                  .multisampled = resolved->samples != 0};
    for (unsigned i = 0; i < pipe::max_color_targets; ++i) {
        if (const AttachedImage* image = framebuffer.draw_image(i);
            image && image->format.has_padding_alpha())
            ctx.target.padded_alpha |= 1U << i;
    }
    return true;
}

} // namespace tepui::gl
