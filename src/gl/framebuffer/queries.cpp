// Queries of framebuffers, their attachments and their limits, and the parameters of empty framebuffers.
#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/hooks.hpp"
#include "gl/legacy/accumulation.hpp"
#include "gl/pixel/read_pixels.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

std::optional<pipe::AttachmentMask> default_attachment_points(Context& ctx, GLenum token) {
    if (!ctx.has(Feature::es_3_0))
        return ctx.fail(GL_INVALID_OPERATION, "the default framebuffer is bound");
    if (ctx.is_desktop() && (token == GL_FRONT_RIGHT || token == GL_BACK_RIGHT))
        return 1 << 1; // a colour attachment that the default framebuffer never has
    switch (ctx.is_desktop() && (token == GL_FRONT_LEFT || token == GL_BACK_LEFT) ? GL_BACK : token) {
    case GL_BACK: return 1;
    case GL_DEPTH: return pipe::depth_attachment;
    case GL_STENCIL: return pipe::stencil_attachment;
    default: return ctx.fail(GL_INVALID_ENUM, "not a buffer of the default framebuffer");
    }
}

bool get_attachment_value(const Attachment& attachment, const AttachedImage& image, unsigned point,
                          GLenum pname, StateWriter& out) {
    const bool is_texture = attachment.type == GL_TEXTURE;
    switch (pname) {
    case GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME: return attachment.object && out.name(attachment.object.get());
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: return is_texture && out(attachment.level);
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: return is_texture && out(attachment.layer);
    case GL_FRAMEBUFFER_ATTACHMENT_LAYERED: return is_texture && out(attachment.is_layered);
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE: {
        const bool is_cube =
            is_texture && static_cast<const Texture&>(*attachment.object).target == TextureTarget::cube;
        return is_texture && out(is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment.face : 0);
    }
    case GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE:
    case GL_FRAMEBUFFER_ATTACHMENT_GREEN_SIZE:
    case GL_FRAMEBUFFER_ATTACHMENT_BLUE_SIZE:
    case GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE:
    case GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE:
    case GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE:
        return out(image.channel_bits()[pname - GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE]);
    case GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE:
        if (!image.is_defined())
            return out(GL_NONE);
        return out(point == stencil_point ? GL_UNSIGNED_INT : image.format.gl->component_type());
    case GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING:
        return out(image.is_defined() && image.format.gl->description().srgb ? GL_SRGB : GL_LINEAR);
    default: return false;
    }
}

struct DefaultParameter {
    GLint* value;
    uint32_t limit;
};

uint32_t max_empty_framebuffer_samples(const Context& ctx) {
    return std::bit_floor(ctx.caps.empty_framebuffer_sample_counts);
}

std::optional<DefaultParameter> default_parameter(Context& ctx, GLenum target, GLenum pname) {
    Framebuffer* framebuffer = bound_framebuffer(ctx, target);
    if (!framebuffer)
        return std::nullopt;
    Framebuffer::Defaults& defaults = framebuffer->defaults;
    DefaultParameter parameter = {nullptr, ctx.caps.max_framebuffer_size};
    switch (pname) {
    case GL_FRAMEBUFFER_DEFAULT_WIDTH: parameter.value = &defaults.width; break;
    case GL_FRAMEBUFFER_DEFAULT_HEIGHT: parameter.value = &defaults.height; break;
    case GL_FRAMEBUFFER_DEFAULT_LAYERS:
        if (!ctx.is_desktop())
            return ctx.fail(GL_INVALID_ENUM, "invalid parameter");
        parameter = {&defaults.layers, ctx.caps.max_array_layers};
        break;
    case GL_FRAMEBUFFER_DEFAULT_SAMPLES:
        parameter = {&defaults.samples, max_empty_framebuffer_samples(ctx)};
        break;
    case GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS:
        parameter = {&defaults.fixed_sample_locations, 1};
        break;
    default: return ctx.fail(GL_INVALID_ENUM, "invalid parameter");
    }
    return bound_framebuffer_object(ctx, target) ? std::optional(parameter) : std::nullopt;
}

bool get_read_format(Context& ctx, GLenum pname, StateWriter& out) {
    Framebuffer& framebuffer = *ctx.framebuffer.read;
    const bool complete = framebuffer.describe(ctx).status == GL_FRAMEBUFFER_COMPLETE;
    if (!complete || !framebuffer.read_image()) {
        ctx.error(GL_INVALID_OPERATION, "there is no complete framebuffer with a read buffer");
        return true;
    }
    const PixelType preferred = preferred_read_type(ctx, *framebuffer.read_image()->format.gl);
    return out(pname == GL_IMPLEMENTATION_COLOR_READ_FORMAT ? preferred.format : preferred.type);
}

// `channel` counts red, green, blue, alpha, depth and stencil.
unsigned draw_framebuffer_bits(Context& ctx, unsigned channel) {
    const auto& images = ctx.framebuffer.draw->describe(ctx).images;
    if (const AttachedImage* color = ctx.framebuffer.draw->draw_image(0);
        color && channel < 4 && ctx.is_desktop())
        return color->channel_bits()[channel];
    return images[channel < 4 ? 0 : depth_point + channel - 4].channel_bits()[channel];
}

std::array<GLint, 4> signed_channels(Context& ctx) {
    using enum format::Numeric;
    std::array<GLint, 4> are_signed = {};
    ctx.framebuffer.draw->describe(ctx);
    if (const AttachedImage* color = ctx.framebuffer.draw->draw_image(0); color && color->is_defined()) {
        const format::Numeric numeric = color->format.gl->description().numeric;
        for (size_t i = 0; i < 4; ++i)
            are_signed[i] =
                color->channel_bits()[i] != 0 && (numeric == snorm || numeric == sint || numeric == sfloat);
    }
    return are_signed;
}

} // namespace

bool get_framebuffer_state(Context& ctx, GLenum pname, StateWriter& out) {
    FramebufferState& state = ctx.framebuffer;
    if (const unsigned index = pname - GL_DRAW_BUFFER0; index < ctx.limits.draw_buffers)
        return out(state.draw->draw_buffers[index]);
    if (pname >= GL_RED_BITS && pname <= GL_STENCIL_BITS)
        return out(draw_framebuffer_bits(ctx, pname - GL_RED_BITS));
    const DrawableConfig window =
        state.draw->is_default() && ctx.draw_drawable ? ctx.draw_drawable->config : DrawableConfig();
    if (pname >= GL_ACCUM_RED_BITS && pname <= GL_ACCUM_ALPHA_BITS)
        return out(window.has_accumulation ? accumulation_bits : 0);
    const auto any_color_is = [&](auto predicate) {
        const auto colors = std::span(state.draw->describe(ctx).images).first(pipe::max_color_targets);
        return out(std::ranges::any_of(colors, [&](const AttachedImage& image) {
            return image.is_defined() && predicate(*image.format.gl);
        }));
    };
    switch (pname) {
    case GL_DRAW_BUFFER: return out(state.draw->draw_buffers[0]);
    case GL_STEREO: return out(false);
    case GL_DOUBLEBUFFER:
        return out(state.draw->is_default() && window.buffering != DrawableConfig::Buffering::only_front);
    case GL_MAX_FRAMEBUFFER_LAYERS: return out(ctx.caps.max_array_layers);
    case GL_FRAMEBUFFER_SRGB_CAPABLE_EXT:
        return any_color_is([](const InternalFormat& format) { return format.description().srgb; });
    case GL_RGBA_FLOAT_MODE_ARB:
        return any_color_is([](const InternalFormat& format) { return format.description().is_float(); });
    case GL_RGBA_INTEGER_MODE_EXT:
        return any_color_is([](const InternalFormat& format) { return format.is_integer_color(); });
    case GL_RGBA_SIGNED_COMPONENTS_EXT: return out.all(signed_channels(ctx));
    case GL_DRAW_FRAMEBUFFER_BINDING: return out.name(state.draw);
    case GL_READ_FRAMEBUFFER_BINDING: return out.name(state.read);
    case GL_RENDERBUFFER_BINDING: return out.name(state.renderbuffer.get());
    case GL_READ_BUFFER: return out(state.read->read_buffer);
    case GL_SAMPLES: return out(state.draw->describe(ctx).samples);
    case GL_SAMPLE_BUFFERS: return out(state.draw->describe(ctx).samples != 0);
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
    case GL_IMPLEMENTATION_COLOR_READ_TYPE: return get_read_format(ctx, pname, out);
    case GL_MAX_DRAW_BUFFERS: return out(ctx.limits.draw_buffers);
    case GL_MAX_COLOR_ATTACHMENTS: return out(max_color_attachments(ctx));
    case GL_MAX_RENDERBUFFER_SIZE: return out(largest_renderbuffer(ctx));
    case GL_MAX_SAMPLES: return out(ctx.limits.samples);
    case GL_MAX_SAMPLE_MASK_WORDS: return out(1);
    case GL_MAX_FRAMEBUFFER_WIDTH:
    case GL_MAX_FRAMEBUFFER_HEIGHT: return out(ctx.caps.max_framebuffer_size);
    case GL_MAX_FRAMEBUFFER_SAMPLES: return out(max_empty_framebuffer_samples(ctx));
    default: return false;
    }
}

GLenum api::CheckFramebufferStatus(Context& ctx, GLenum target) {
    Framebuffer* framebuffer = bound_framebuffer(ctx, target);
    return framebuffer ? framebuffer->describe(ctx).status : 0;
}

void api::GetFramebufferAttachmentParameteriv(Context& ctx, GLenum target, GLenum attachment, GLenum pname,
                                              GLint* params) {
    Framebuffer* framebuffer = bound_framebuffer(ctx, target);
    if (!framebuffer)
        return;
    const bool is_default = framebuffer->is_default();
    const auto points =
        is_default ? default_attachment_points(ctx, attachment) : attachment_points(ctx, attachment);
    if (!points)
        return;
    const unsigned point = std::countr_zero(*points);
    const Attachment& attached = framebuffer->attachments[point];
    if (attachment == GL_DEPTH_STENCIL_ATTACHMENT && (attached != framebuffer->attachments[stencil_point] ||
                                                      pname == GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE))
        return ctx.error(GL_INVALID_OPERATION, "the depth and stencil attachments differ in this");

    const AttachedImage& image = framebuffer->describe(ctx).images[point];
    const GLenum type = is_default && image.is_defined() ? GL_FRAMEBUFFER_DEFAULT : attached.type;
    StateWriter out(params);
    if (pname == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        out(type);
    else if (type == GL_NONE && ctx.has(Feature::es_3_0) && pname == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
        out(0);
    else if (type == GL_NONE && ctx.has(Feature::es_3_0))
        ctx.error(GL_INVALID_OPERATION, "nothing is attached");
    else if (type == GL_NONE || !ctx.knows(pname) ||
             !get_attachment_value(attached, image, point, pname, out))
        ctx.error(GL_INVALID_ENUM, "invalid parameter for this attachment");
}

void api::FramebufferParameteri(Context& ctx, GLenum target, GLenum pname, GLint param) {
    const auto parameter = default_parameter(ctx, target, pname);
    if (!parameter)
        return;
    if (pname == GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS)
        param = param != 0;
    if (static_cast<uint32_t>(param) > parameter->limit)
        return ctx.error(GL_INVALID_VALUE, "the value is negative or above the limit");
    *parameter->value = param;
    bound_framebuffer(ctx, target)->changed(ctx);
}

void api::GetFramebufferParameteriv(Context& ctx, GLenum target, GLenum pname, GLint* params) {
    if (const auto parameter = default_parameter(ctx, target, pname))
        *params = *parameter->value;
}

void api::GetMultisamplefv(Context& ctx, GLenum pname, GLuint index, GLfloat* val) {
    // The standard locations, as 0xXY in sixteenths of a pixel. Those for n samples start at n - 2.
    constexpr uint8_t locations[] = {0xcc, 0x44, 0x62, 0xe6, 0x2a, 0xae, 0x95, 0x7b, 0xd9, 0x53,
                                     0x3d, 0x17, 0xbf, 0xf1, 0x99, 0x75, 0x5a, 0xc7, 0x36, 0xad,
                                     0xdb, 0xb3, 0x6e, 0x81, 0x42, 0x2c, 0x08, 0xf4, 0xef, 0x10};
    if (pname != GL_SAMPLE_POSITION)
        return ctx.error(GL_INVALID_ENUM, "the parameter must be GL_SAMPLE_POSITION");
    const Framebuffer::Resolved& resolved = ctx.framebuffer.draw->describe(ctx);
    if (index >= resolved.samples)
        return ctx.error(GL_INVALID_VALUE, "the framebuffer has no such sample");
    const unsigned location = resolved.samples <= 16 ? locations[resolved.samples - 2 + index] : 0x88;
    const float row = static_cast<float>(location & 15) / 16;
    val[0] = static_cast<float>(location >> 4) / 16;
    val[1] = resolved.flipped ? 1 - row : row;
}

} // namespace tepui::gl
