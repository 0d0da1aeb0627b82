// Resolves a framebuffer's attachments to images, decides whether it is complete, and makes its views.
// A framebuffer object keeps the result until it, or any texture or renderbuffer of the group, changes.
#include "gl/framebuffer/framebuffer.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

AttachedImage attached_image(const Attachment& attachment, bool converts_srgb) {
    const Image* image = nullptr;
    if (attachment.type == GL_RENDERBUFFER)
        image = &static_cast<const Renderbuffer&>(*attachment.object).image;
    else if (attachment.type == GL_TEXTURE)
        image = static_cast<const Texture&>(*attachment.object).image(attachment.level, attachment.face);
    if (!image)
        return {};
    AttachedImage attached = {*image, image->surface(attachment.layer)};
    if (!converts_srgb)
        attached.surface.format = format::to_linear(attached.surface.format);
    if (const auto* texture = static_cast<const Texture*>(attachment.object.get());
        attachment.is_layered && texture->target == TextureTarget::cube) {
        attached.size.depth = 6;
        for (unsigned face = 0; face < 6; ++face) {
            const Image* other = texture->image(attachment.level, face);
            if (!other || other->texture != image->texture || other->level != image->level)
                attached.surface.texture = nullptr;
        }
    }
    return attached;
}

bool is_attachment_complete(const Attachment& attachment, const AttachedImage& image, unsigned point) {
    if (!image.surface.texture || attachment.layer >= image.size.depth || image.format.gl->is_compressed())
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

pipe::TextureView* attachment_view(const AttachedImage* image, unsigned first_layer, unsigned layers) {
    if (!image || !image->surface.texture ||
        (first_layer != 0 && std::cmp_greater_equal(first_layer, image->size.depth)))
        return nullptr;
    const pipe::Surface& surface = image->surface;
    if (layers == 1)
        return surface.texture->target_view(surface.format, surface.level, surface.layer + first_layer);
    return surface.texture->view({.target = pipe::TextureTarget::d2_array,
                                  .format = surface.format,
                                  .aspects = pipe::aspects_of(surface.format),
                                  .first_level = static_cast<uint8_t>(surface.level),
                                  .layers = static_cast<uint16_t>(layers)});
}

} // namespace

bool converts_srgb(const Context& ctx) {
    return !ctx.is_desktop() || ctx.is_enabled(Capability::framebuffer_srgb);
}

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
    const unsigned point = !is_default()                             ? buffer - GL_COLOR_ATTACHMENT0
                           : has_two_buffers_ && names_front(buffer) ? front_point
                                                                     : 0;
    return resolved_.images[point].is_defined() ? &resolved_.images[point] : nullptr;
}

// A token that names both buffers gives the back one the next index.
const AttachedImage* Framebuffer::draw_image(unsigned index) const {
    const bool names_both =
        has_two_buffers_ && (draw_buffers[0] == GL_FRONT_AND_BACK || draw_buffers[0] == GL_LEFT);
    return selected_image(index == 1 && names_both ? GL_BACK : draw_buffers[index]);
}

bool Framebuffer::uses_front() const {
    return names_front(read_buffer) || std::ranges::any_of(draw_buffers, names_front);
}

bool Framebuffer::has_float_colors() const {
    return std::ranges::any_of(
        std::span(resolved_.images).first(depth_point), [](const AttachedImage& image) {
            return image.is_defined() &&
                   (image.format.gl->description().is_float() || image.format.gl->is_integer_color());
        });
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
    resolved_.converts_srgb = converts_srgb(ctx);
    has_two_buffers_ = config.buffering == DrawableConfig::Buffering::both;
    const auto describe = [&](unsigned point, const InternalFormat& format, pipe::Format stored) {
        resolved_.images[point] = {
            {storage_as(ctx.screen, format, stored), format.sized, {}, resolved_.samples},
            {.format = point == 0 ? drawable(ctx)->drawn_color(ctx) : stored}};
    };
    const pipe::Format color = drawable(ctx)->shown_color(ctx);
    describe(0, *find_surface_format(color, config.has_alpha), color);
    if (has_two_buffers_)
        resolved_.images[front_point] = resolved_.images[0];
    if (config.depth_bits != 0)
        describe(depth_point, shown_depth_stencil(config), config.depth_stencil);
    if (config.stencil_bits != 0)
        describe(stencil_point, shown_depth_stencil(config), config.depth_stencil);
}

GLenum Framebuffer::layer_completeness() const {
    const Attachment *first = nullptr, *first_color = nullptr;
    const auto target_of = [](const Attachment& attachment) {
        return static_cast<const Texture&>(*attachment.object).target;
    };
    for (const Attachment& attachment : attachments) {
        if (!attachment.object)
            continue;
        first = first ? first : &attachment;
        const bool is_color = &attachment < &attachments[depth_point];
        first_color = first_color || !is_color ? first_color : &attachment;
        if (attachment.is_layered != first->is_layered ||
            (attachment.is_layered && is_color && target_of(attachment) != target_of(*first_color)))
            return GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS;
    }
    return GL_FRAMEBUFFER_COMPLETE;
}

GLenum Framebuffer::completeness(const Context& ctx) const {
    const auto& images = resolved_.images;
    const AttachedImage* first = nullptr;
    GLenum status = layer_completeness();
    for (unsigned point = 0; point < attachment_point_count; ++point) {
        if (!attachments[point].object)
            continue;
        const AttachedImage& image = images[point];
        if (!is_attachment_complete(attachments[point], image, point))
            return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
        if (!image.format.is_renderable()) {
            const bool is_allowed = image.format.may_be_drawn || image.format.gl->is_legacy();
            return ctx.is_desktop() && is_allowed ? GL_FRAMEBUFFER_UNSUPPORTED
                                                  : GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
        }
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
        if (attachment.type != GL_TEXTURE)
            continue;
        auto& texture = static_cast<Texture&>(*attachment.object);
        if (ctx.is_compatibility())
            texture.allow_drawing(ctx);
        texture.settle(ctx);
    }
    const uint64_t epoch = ctx.share.epoch(Shared::textures);
    resolved_.samples = empty_framebuffer_samples(ctx, defaults.samples);
    resolved_.converts_srgb = converts_srgb(ctx);
    resolved_.layers = 0;
    std::optional<ImageSize> size;
    for (unsigned point = 0; point < attachment_point_count; ++point) {
        const AttachedImage& image = resolved_.images[point] =
            attached_image(attachments[point], resolved_.converts_srgb);
        if (!image.is_defined())
            continue;
        const ImageSize others = size.value_or(image.size);
        size = {std::min(others.width, image.size.width), std::min(others.height, image.size.height)};
        resolved_.samples = image.samples;
        if (attachments[point].is_layered && (resolved_.layers == 0 || image.size.depth < resolved_.layers))
            resolved_.layers = image.size.depth;
    }
    resolved_.layers = std::max<uint16_t>(resolved_.layers, 1);
    resolved_.status = completeness(ctx);
    if (resolved_.status == GL_FRAMEBUFFER_COMPLETE)
        make_views(ctx, size.value_or(ImageSize{defaults.width, defaults.height}));
    resolved_epoch_ = epoch;
}

pipe::Framebuffer Framebuffer::views(unsigned first_layer, unsigned layers) const {
    pipe::Framebuffer pipe = resolved_.pipe;
    for (unsigned i = 0; i < pipe::max_color_targets; ++i)
        pipe.colors[i] = attachment_view(draw_image(i), first_layer, layers);
    const AttachedImage& depth = resolved_.images[depth_point];
    pipe.depth_stencil =
        attachment_view(depth.is_defined() ? &depth : &resolved_.images[stencil_point], first_layer, layers);
    pipe.layers = layers;
    return pipe;
}

void Framebuffer::make_views(const Context& ctx, ImageSize size) {
    pipe::Framebuffer& pipe = resolved_.pipe = views(0, ctx.caps.geometry ? resolved_.layers : 1);
    pipe.width = size.width;
    pipe.height = size.height;
    pipe.samples = std::max<uint16_t>(resolved_.samples, 1);
}

const Framebuffer::Resolved& Framebuffer::describe(Context& ctx) {
    if (is_default())
        describe_drawable(ctx);
    else if (resolved_epoch_ != ctx.share.epoch(Shared::textures) ||
             resolved_.converts_srgb != converts_srgb(ctx))
        resolve_attachments(ctx);
    return resolved_;
}

const Framebuffer::Resolved* Framebuffer::prepare(Context& ctx) {
    if (describe(ctx).status != GL_FRAMEBUFFER_COMPLETE)
        return ctx.fail(GL_INVALID_FRAMEBUFFER_OPERATION, "the framebuffer is incomplete");
    if (is_default()) {
        if (has_two_buffers_ && uses_front())
            drawable(ctx)->use_front(ctx);
        if (ctx.framebuffer.draw == this && std::ranges::any_of(draw_buffers, names_front))
            drawable(ctx)->is_front_changed = true;
        const Drawable::Buffers& buffers = drawable(ctx)->buffers(ctx);
        const ImageSize size = {static_cast<GLsizei>(buffers.extent.width),
                                static_cast<GLsizei>(buffers.extent.height)};
        for (const unsigned point : {0U, front_point, depth_point, stencil_point}) {
            if (AttachedImage& image = resolved_.images[point]; image.is_defined()) {
                image.size = size;
                image.surface.texture = (point == 0             ? buffers.color
                                         : point == front_point ? buffers.front
                                                                : buffers.depth_stencil)
                                            .get();
            }
        }
        make_views(ctx, size);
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
                  .multisampled = resolved->samples != 0,
                  .converts_srgb = resolved->converts_srgb,
                  .has_float_colors = framebuffer.has_float_colors(),
                  .layers = resolved->layers};
    for (unsigned i = 0; i < pipe::max_color_targets; ++i) {
        const AttachedImage* image = framebuffer.draw_image(i);
        if (image && image->format.has_padding_alpha())
            ctx.target.padded_alpha |= 1U << i;
        if (image && image->format.gl->component_type() == GL_SIGNED_NORMALIZED &&
            !image->format.usages.has(pipe::Usage::blended))
            ctx.target.unblendable |= 1U << i;
        ctx.target.has_integer_alpha |= i == 0 && image && image->format.gl->is_integer_color();
        ctx.target.has_wide_colors |= image && image->format.gl->component_type() != GL_UNSIGNED_NORMALIZED;
    }
    return true;
}

bool clamps_queries(Context& ctx) {
    const GLenum setting = ctx.legacy.clamp_fragment_color;
    ctx.framebuffer.draw->describe(ctx);
    return setting == GL_TRUE || (setting == GL_FIXED_ONLY && !ctx.framebuffer.draw->has_float_colors());
}

} // namespace tepui::gl
