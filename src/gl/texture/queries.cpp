// Queries of texture images, formats, bindings and limits.
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/pixel/client_pixels.hpp"
#include "gl/texture/texture.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

bool get_level_value(const ImageDescription& image, GLenum pname, StateWriter& out) {
    // An undefined image has no channels.
    constexpr InternalFormat undefined = {};
    const InternalFormat& format = image.is_defined() ? *image.format.gl : undefined;
    const bool is_luminance =
        format.client_format == GL_LUMINANCE || format.client_format == GL_LUMINANCE_ALPHA;
    auto bits = format.color_bits();
    const unsigned luminance_bits = is_luminance ? std::exchange(bits[0], 0) : 0;
    const unsigned intensity_bits = format.client_format == GL_INTENSITY ? std::exchange(bits, {})[0] : 0;
    const auto type_if = [&](unsigned size) { return out(size != 0 ? format.component_type() : GL_NONE); };
    switch (pname) {
    case GL_TEXTURE_WIDTH: return out(image.size.width);
    case GL_TEXTURE_HEIGHT: return out(image.size.height);
    case GL_TEXTURE_DEPTH: return out(image.size.depth);
    case GL_TEXTURE_SAMPLES: return out(image.samples);
    case GL_TEXTURE_FIXED_SAMPLE_LOCATIONS: return out(image.fixed_sample_locations);
    case GL_TEXTURE_INTERNAL_FORMAT: return out(image.internal_format);
    case GL_TEXTURE_COMPRESSED: return out(format.is_compressed());
    case GL_TEXTURE_RED_SIZE:
    case GL_TEXTURE_GREEN_SIZE:
    case GL_TEXTURE_BLUE_SIZE:
    case GL_TEXTURE_ALPHA_SIZE: return out(bits[pname - GL_TEXTURE_RED_SIZE]);
    case GL_TEXTURE_BORDER: return out(0);
    case GL_TEXTURE_LUMINANCE_SIZE: return out(luminance_bits);
    case GL_TEXTURE_INTENSITY_SIZE: return out(intensity_bits);
    case GL_TEXTURE_LUMINANCE_TYPE: return type_if(luminance_bits);
    case GL_TEXTURE_INTENSITY_TYPE: return type_if(intensity_bits);
    case GL_TEXTURE_DEPTH_SIZE: return out(format.description().depth.bits);
    case GL_TEXTURE_STENCIL_SIZE: return out(format.description().stencil.bits);
    case GL_TEXTURE_SHARED_SIZE: return out(format.sized == GL_RGB9_E5 ? 5 : 0);
    case GL_TEXTURE_RED_TYPE:
    case GL_TEXTURE_GREEN_TYPE:
    case GL_TEXTURE_BLUE_TYPE:
    case GL_TEXTURE_ALPHA_TYPE: return type_if(bits[pname - GL_TEXTURE_RED_TYPE]);
    case GL_TEXTURE_DEPTH_TYPE: return type_if(format.description().depth.bits);
    default: return false;
    }
}

bool get_buffer_value(const IndexedBuffer& source, GLenum pname, StateWriter& out) {
    switch (pname) {
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING: return out.name(source.buffer.get());
    case GL_TEXTURE_BUFFER_OFFSET: return out(source.offset);
    case GL_TEXTURE_BUFFER_SIZE:
        return out(source.size != 0 || !source.buffer ? source.size : source.buffer->size);
    default: return false;
    }
}

ImageDescription image_in(const Context& ctx, const ImageSlot& slot) {
    const Texture& texture = slot.texture;
    const ImageDescription* image = texture.image(slot.level, slot.face);
    if (slot.is_proxy) {
        const auto found = ctx.texture.proxies.find({texture.target, slot.level});
        image = found != ctx.texture.proxies.end() ? &found->second : nullptr;
    }
    if (const BufferTexels& buffer = texture.buffer; texture.target == TextureTarget::buffer)
        return {{buffer.format}, buffer.format->sized, {static_cast<GLsizei>(buffer.texels(ctx)), 1, 1}};
    ImageDescription shown = image ? *image : ImageDescription{.internal_format = GL_RGBA, .size = {0, 0, 0}};
    shown.size = size_of(with_layers_in_z(texture.target, shown.size.box()));
    return shown;
}

void get_level_parameter(Context& ctx, GLenum target, GLint level, GLenum pname, StateWriter out) {
    const auto slot = slot_or_proxy(ctx, target, level, TextureTargets::all() - TextureTarget::external);
    if (!slot)
        return;
    const ImageDescription image = image_in(ctx, *slot);
    const GLenum known = ctx.knows(pname) ? pname : GL_NONE;
    if (known != GL_TEXTURE_COMPRESSED_IMAGE_SIZE) {
        if (!get_level_value(image, known, out) && !get_buffer_value(slot->texture.buffer.source, known, out))
            ctx.error(GL_INVALID_ENUM, "invalid parameter");
    } else if (image.is_defined() && image.format.gl->is_compressed() && !slot->is_proxy) {
        out(tight_pixels(image.format.gl->layout, image.size, nullptr).layer_stride * image.size.depth);
    } else {
        ctx.error(GL_INVALID_OPERATION, "the image isn't compressed");
    }
}

bool is_listed_compressed_format(const Context& ctx, const InternalFormat& format) {
    // Desktop GL lists only those that suit any picture.
    const bool is_special = format.description().srgb || format.client_format == GL_RED ||
                            format.client_format == GL_RG || format.sized == GL_COMPRESSED_RGBA_S3TC_DXT1_EXT;
    return format.is_compressed() && ctx.knows(format.sized) &&
           !(ctx.is_desktop() && is_special && format.layout < pipe::Format::etc2_r8g8b8_unorm_block);
}

// The most samples that every one of these formats supports.
unsigned common_max_samples(const Context& ctx, std::initializer_list<GLenum> formats) {
    unsigned counts = ~0U;
    for (const GLenum format : formats)
        counts &= choose_storage(ctx.device, *find_sized_format(format)).multisample_counts();
    return std::bit_floor(counts | 1);
}

bool get_texture_limit(const Context& ctx, GLenum pname, StateWriter& out) {
    switch (pname) {
    case GL_MAX_RECTANGLE_TEXTURE_SIZE:
    case GL_MAX_TEXTURE_SIZE: return out(ctx.caps.max_texture_size);
    case GL_MAX_CUBE_MAP_TEXTURE_SIZE: return out(ctx.caps.max_cube_size);
    case GL_MAX_3D_TEXTURE_SIZE: return out(ctx.caps.max_3d_texture_size);
    case GL_MAX_ARRAY_TEXTURE_LAYERS: return out(ctx.caps.max_array_layers);
    case GL_MAX_TEXTURE_LOD_BIAS: return out(ctx.caps.max_lod_bias);
    case GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT: return out(ctx.caps.max_anisotropy);
    case GL_MAX_COLOR_TEXTURE_SAMPLES: return out(common_max_samples(ctx, {GL_RGBA8, GL_RGB10_A2}));
    case GL_MAX_DEPTH_TEXTURE_SAMPLES:
        return out(common_max_samples(ctx, {GL_DEPTH24_STENCIL8, GL_DEPTH_COMPONENT32F}));
    case GL_MAX_INTEGER_SAMPLES: return out(common_max_samples(ctx, {GL_RGBA8UI, GL_RGBA32I}));
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS:
        return out(std::count_if(
            internal_formats().begin(), internal_formats().end(),
            [&](const InternalFormat& format) { return is_listed_compressed_format(ctx, format); }));
    case GL_COMPRESSED_TEXTURE_FORMATS:
        for (const InternalFormat& format : internal_formats()) {
            if (is_listed_compressed_format(ctx, format))
                out(format.sized);
        }
        return true;
    default: return false;
    }
}

} // namespace

bool get_texture_state(Context& ctx, GLenum pname, StateWriter& out) {
    const TextureUnit& unit = ctx.texture.units[ctx.texture.active];
    for (size_t target = 0; target < texture_target_count; ++target) {
        if (pname == target_infos[target].binding_query)
            return out.name(unit.textures[target].get());
    }
    switch (pname) {
    case GL_ACTIVE_TEXTURE: return out(GL_TEXTURE0 + ctx.texture.active);
    case GL_TEXTURE_BUFFER_FORMAT_ARB: return out(buffer_texture(ctx, ctx.texture.active).format->sized);
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING:
        return out.name(buffer_texture(ctx, ctx.texture.active).source.buffer.get());
    case GL_SAMPLER_BINDING: return out.name(unit.sampler.get());
    default: return get_texture_limit(ctx, pname, out);
    }
}

void api::GetTexLevelParameterfv(Context& ctx, GLenum target, GLint level, GLenum pname, GLfloat* params) {
    get_level_parameter(ctx, target, level, pname, StateWriter(params));
}

void api::GetTexLevelParameteriv(Context& ctx, GLenum target, GLint level, GLenum pname, GLint* params) {
    get_level_parameter(ctx, target, level, pname, StateWriter(params));
}

void api::GetInternalformativ(Context& ctx, GLenum target, GLenum internalformat, GLenum pname, GLsizei count,
                              GLint* params) {
    if (target != GL_RENDERBUFFER && !bound_texture(ctx, target, multisample_targets))
        return;
    if (pname != GL_NUM_SAMPLE_COUNTS && pname != GL_SAMPLES)
        return ctx.error(GL_INVALID_ENUM, "invalid parameter");
    if (count < 0)
        return ctx.error(GL_INVALID_VALUE, "the count is negative");
    // These two unsized formats count as renderable.
    if (internalformat == GL_RGB || internalformat == GL_RGBA)
        internalformat = internalformat == GL_RGB ? GL_RGB8 : GL_RGBA8;
    const auto format = renderable_storage(ctx, internalformat);
    if (!format || count == 0)
        return;
    unsigned counts = format->multisample_counts();
    if (format->gl->is_integer_color() && !ctx.has(Feature::es_3_1))
        counts = 0;
    if (pname == GL_NUM_SAMPLE_COUNTS) {
        *params = std::popcount(counts);
        return;
    }
    for (; counts != 0 && count > 0; --count, counts -= std::bit_floor(counts))
        *params++ = static_cast<GLint>(std::bit_floor(counts));
}

} // namespace tepui::gl
