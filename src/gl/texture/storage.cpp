// The commands that give a texture storage without texels: glTexStorage, glTexImage*Multisample and
// glTexBuffer.
#include "gl/context.hpp"
#include "gl/texture/specify.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

// glTexStorage names a cube map whole.
std::optional<ImageSlot> whole_texture(Context& ctx, GLenum target, TextureTargets allowed) {
    if (is_proxy(target))
        return slot_or_proxy(ctx, target, 0, allowed);
    Texture* texture = bound_texture(ctx, target, allowed);
    return texture ? std::optional(ImageSlot{*texture, 0, 0}) : std::nullopt;
}

bool check_immutable_size(Context& ctx, const ImageSlot& slot, ImageSize size) {
    return size.is_empty() ? ctx.fail(GL_INVALID_VALUE, "the size is zero")
                           : check_new_image(ctx, slot, size, 0);
}

// `levels` is zero for an image that may be replaced.
void allocate(Context& ctx, const ImageSlot& slot, unsigned levels, ImageDescription description) {
    Texture& texture = slot.texture;
    if (!slot.is_proxy && texture.name == 0 && levels != 0)
        return ctx.error(GL_INVALID_OPERATION, "a default texture can't be made immutable");
    if (!slot.is_proxy && texture.immutable_levels() != 0)
        return ctx.error(GL_INVALID_OPERATION, "the texture is already immutable");
    if (!check_format_suits_target(ctx, texture.target, *description.format.gl))
        return;
    if (!slot.is_proxy)
        return levels != 0 ? texture.make_immutable(ctx, levels, description)
                           : void(texture.define(ctx, 0, 0, description));
    for (unsigned level = 0; level < std::max(levels, 1U); ++level) {
        define_proxy(ctx, texture.target, level, description);
        description.size = minified(texture.target, description.size, 1);
    }
}

void tex_storage(Context& ctx, const std::optional<ImageSlot>& slot, GLsizei levels, GLenum internal_format,
                 ImageSize size) {
    if (!slot)
        return;
    const InternalFormat* format = ctx.is_desktop() ? find_desktop_format(ctx, internal_format)
                                                    : find_sized_format(ctx, internal_format);
    if (!format || (ctx.is_desktop() && is_generic_format(internal_format)))
        return ctx.error(GL_INVALID_ENUM, "not a sized internal format");
    if (levels < 1)
        return ctx.error(GL_INVALID_VALUE, "there must be at least one level");
    if (!check_immutable_size(ctx, *slot, size))
        return;
    size = size_of(with_layers_in_z(slot->texture.target, size.box()));
    if (static_cast<unsigned>(levels) > chain_length(slot->texture.target, size))
        return ctx.error(GL_INVALID_OPERATION, "there are too many levels for the size");
    allocate(ctx, *slot, levels,
             {choose_storage(ctx.device, *format),
              static_cast<GLenum16>(ctx.is_desktop() ? internal_format : format->sized), size});
}

void tex_multisample(Context& ctx, const std::optional<ImageSlot>& slot, bool is_immutable, GLsizei samples,
                     GLenum internal_format, ImageSize size, GLboolean fixed_locations) {
    if (!slot ||
        !(is_immutable ? check_immutable_size(ctx, *slot, size) : check_new_image(ctx, *slot, size, 0)))
        return;
    if (samples < 1)
        return ctx.error(GL_INVALID_VALUE, "there must be at least one sample");
    if (is_immutable && ctx.is_desktop() && is_generic_format(internal_format))
        return ctx.error(GL_INVALID_ENUM, "not a sized internal format");
    const auto format = renderable_storage(ctx, internal_format);
    if (format && slot->is_proxy && std::cmp_greater(samples, std::bit_floor(format->multisample_counts())))
        ctx.texture.proxies[{slot->texture.target, 0}] = {.size = {0, 0, 0}};
    else if (const auto count = format ? round_up_samples(ctx, *format, samples) : std::nullopt)
        allocate(ctx, *slot, is_immutable,
                 {*format, format->gl->sized, size, *count, fixed_locations != GL_FALSE});
}

bool suits_buffers(const InternalFormat& format) {
    const format::Description& description = format.description();
    const unsigned channels = description.channel_count(), bits = description.color[0].bits;
    return description.numeric != format::Numeric::snorm && (channels != 3 || bits == 32) &&
           format.sized != GL_LUMINANCE4_ALPHA4 &&
           format.layout == format::array_format(channels, bits, description.numeric);
}

void tex_buffer(Context& ctx, GLenum target, GLenum internal_format, GLuint name, GLintptr offset,
                std::optional<GLsizeiptr> size) {
    Texture* texture = bound_texture(ctx, target, TextureTarget::buffer);
    const InternalFormat* format = find_sized_format(ctx, internal_format);
    Buffer* buffer = ctx.share.buffers.find(name);
    if (!texture)
        return;
    if (!format || !suits_buffers(*format))
        return ctx.error(GL_INVALID_ENUM, "a buffer texture can't have this format");
    if (name != 0 && !buffer)
        return ctx.error(GL_INVALID_OPERATION, "no such buffer");
    if (buffer && size &&
        (*size <= 0 || !buffer->contains(offset, *size) || offset % ctx.caps.storage_buffer_alignment != 0))
        return ctx.error(GL_INVALID_VALUE, "the range is empty, misaligned or outside the buffer");
    if (buffer)
        buffer->allow_unseen_writes();
    texture->buffer = {
        buffer ? IndexedBuffer{buffer, static_cast<size_t>(offset), static_cast<size_t>(size.value_or(0))}
               : IndexedBuffer(),
        format};
    ctx.share.changed(Shared::textures);
}

} // namespace

void api::TexStorage2D(Context& ctx, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width,
                       GLsizei height) {
    tex_storage(ctx, whole_texture(ctx, target, flat_targets), levels, internalformat, {width, height});
}

void api::TexStorage3D(Context& ctx, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width,
                       GLsizei height, GLsizei depth) {
    tex_storage(ctx, whole_texture(ctx, target, volume_targets), levels, internalformat,
                {width, height, depth});
}

void api::TexStorage2DMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                  GLsizei width, GLsizei height, GLboolean fixedsamplelocations) {
    tex_multisample(ctx, whole_texture(ctx, target, TextureTarget::multisample), true, samples,
                    internalformat, {width, height}, fixedsamplelocations);
}

void api::TexStorage3DMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                  GLsizei width, GLsizei height, GLsizei depth,
                                  GLboolean fixedsamplelocations) {
    tex_multisample(ctx, whole_texture(ctx, target, TextureTarget::multisample_array), true, samples,
                    internalformat, {width, height, depth}, fixedsamplelocations);
}

void api::TexStorage1D(Context& ctx, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width) {
    tex_storage(ctx, whole_texture(ctx, target, TextureTarget::d1), levels, internalformat, {width, 1});
}

void api::TexImage2DMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                GLsizei width, GLsizei height, GLboolean fixedsamplelocations) {
    tex_multisample(ctx, whole_texture(ctx, target, TextureTarget::multisample), false, samples,
                    internalformat, {width, height}, fixedsamplelocations);
}

void api::TexImage3DMultisample(Context& ctx, GLenum target, GLsizei samples, GLenum internalformat,
                                GLsizei width, GLsizei height, GLsizei depth,
                                GLboolean fixedsamplelocations) {
    tex_multisample(ctx, whole_texture(ctx, target, TextureTarget::multisample_array), false, samples,
                    internalformat, {width, height, depth}, fixedsamplelocations);
}

void api::TexBuffer(Context& ctx, GLenum target, GLenum internalformat, GLuint buffer) {
    tex_buffer(ctx, target, internalformat, buffer, 0, std::nullopt);
}

void api::TexBufferRange(Context& ctx, GLenum target, GLenum internalformat, GLuint buffer, GLintptr offset,
                         GLsizeiptr size) {
    tex_buffer(ctx, target, internalformat, buffer, offset, size);
}

uint32_t BufferTexels::texels(const Context& ctx) const {
    return std::min(source.range().size / format->description().block_bytes,
                    ctx.limits.storage_block_size / 16);
}

const BufferTexels& buffer_texture(const Context& ctx, unsigned unit) {
    return ctx.texture.units[unit].textures[static_cast<size_t>(TextureTarget::buffer)]->buffer;
}

BufferTexels buffer_image(const Context& ctx, unsigned unit) {
    const ImageUnit& bound = ctx.texture.image_units[unit];
    const InternalFormat* format = find_sized_format(bound.format);
    if (!bound.texture || bound.texture->target != TextureTarget::buffer ||
        bound.texture->buffer.format->description().block_bytes != format->description().block_bytes)
        return {};
    return {bound.texture->buffer.source, format};
}

BufferTexels buffer_in_slot(const Context& ctx, unsigned slot) {
    return slot < first_image_slot ? buffer_texture(ctx, ctx.shaders.samplers[slot].unit)
                                   : buffer_image(ctx, ctx.shaders.images[slot - first_image_slot].unit);
}

} // namespace tepui::gl
