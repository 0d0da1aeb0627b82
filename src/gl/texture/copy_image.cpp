// glCopyImageSubData, which copies bits. Where either image isn't stored in GL's layout, they pass through
// the CPU in that layout.
#include "gl/context.hpp"
#include "gl/framebuffer/renderbuffer.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/texture/specify.hpp"

namespace tepui::gl {
namespace {

// One level of a texture, or a renderbuffer.
struct CopyEnd {
    Image* first; // the faces of a cube follow it
    bool is_cube;

    ImageSize size() const {
        return {first->size.width, first->size.height, is_cube ? 6 : first->size.depth};
    }
    // The image that holds layer `z` of a box, and that layer within the image.
    std::pair<Image&, pipe::Box> layer(pipe::Box box, int32_t z) const {
        z += box.z;
        box.z = is_cube ? 0 : z;
        box.depth = 1;
        return {first[is_cube ? z : 0], box};
    }
};

std::optional<CopyEnd> renderbuffer_copy_end(Context& ctx, GLuint name, GLint level) {
    Renderbuffer* renderbuffer = ctx.share.renderbuffers.find(name);
    if (!renderbuffer || level != 0)
        return ctx.fail(GL_INVALID_VALUE, "no such renderbuffer or level");
    if (!renderbuffer->image.is_defined())
        return ctx.fail(GL_INVALID_OPERATION, "the renderbuffer has no storage");
    return CopyEnd{&renderbuffer->image, false};
}

std::optional<CopyEnd> find_copy_end(Context& ctx, GLuint name, GLenum token, GLint level) {
    if (token == GL_RENDERBUFFER)
        return renderbuffer_copy_end(ctx, name, level);
    const auto target = find_texture_target(ctx, token);
    if (!target || target == TextureTarget::external || target == TextureTarget::buffer)
        return ctx.fail(GL_INVALID_ENUM, "invalid target");
    Texture* texture = ctx.share.textures.find(name);
    if (!texture)
        return ctx.fail(GL_INVALID_VALUE, "no such texture");
    if (texture->target != target)
        return ctx.fail(GL_INVALID_ENUM, "the texture has another target");
    const Texture::Sampling& sampling = texture->settle(ctx);
    if (!sampling.view || !sampling.meets.contains(texture->sampler.demands() & Demand::mipmaps))
        return ctx.fail(GL_INVALID_OPERATION, "the texture is incomplete");
    Image* first = texture->image(level);
    for (unsigned face = 0; face < texture->faces(); ++face) {
        const Image* image = texture->image(level, face);
        if (!image || image->size != first->size || image->format.gl != first->format.gl)
            return ctx.fail(GL_INVALID_VALUE, "no such level");
    }
    return CopyEnd{first, target == TextureTarget::cube};
}

bool have_compatible_bits(const InternalFormat& a, const InternalFormat& b) {
    if (&a == &b)
        return true;
    if (!(a.traits & b.traits).has(FormatTrait::reinterprets) ||
        a.description().block_bytes != b.description().block_bytes)
        return false;
    if (!a.is_compressed() || !b.is_compressed())
        return true;
    // Each compression scheme has two neighbouring formats: unorm, then sRGB or snorm.
    const auto scheme = [](const InternalFormat& format) {
        return (static_cast<int>(format.layout) - static_cast<int>(pipe::Format::bc1_rgb_unorm_block)) / 2;
    };
    return scheme(a) == scheme(b);
}

// As many of the destination's blocks as the source has of its own, ending early at the image's edge.
int32_t copied_length(int32_t length, int32_t from_block, int32_t to_block, int32_t start, int32_t to_size) {
    if (from_block == to_block)
        return length;
    const int64_t whole = (int64_t{length} + from_block - 1) / from_block * to_block;
    const int64_t excess = start + whole - to_size;
    return static_cast<int32_t>(excess > 0 && excess < to_block ? whole - excess : whole);
}

bool stores_same_bits(const Image& a, const Image& b) {
    if (a.is_decoded() || b.is_decoded())
        return false;
    if (a.format.gl == b.format.gl && a.format.stored == b.format.stored)
        return true;
    const bool both_padded = a.format.has_padding_alpha() && b.format.has_padding_alpha();
    if (both_padded)
        return format::describe(a.format.stored).color == format::describe(b.format.stored).color;
    return a.format.stored == a.format.gl->layout && b.format.stored == b.format.gl->layout;
}

void copy_image_layer(Context& ctx, Image& to, const pipe::Box& to_box, const Image& from,
                      const pipe::Box& from_box) {
    // Multisampled images are renderable, and those formats that are compatible are stored alike.
    if (stores_same_bits(to, from) || from.samples != 0)
        return ctx.pipe.copy_texture(to.region(to_box), from.region(from_box));
    std::vector<std::byte> bits(
        tight_pixels(from.format.gl->layout, size_of(from_box), nullptr).layer_stride);
    read_image(ctx, from, from_box, false,
               tight_pixels(from.format.gl->layout, size_of(from_box), bits.data()));
    write_image(ctx, to, to_box, tight_pixels(to.format.gl->layout, size_of(to_box), bits.data()));
}

} // namespace

void api::CopyImageSubData(Context& ctx, GLuint srcName, GLenum srcTarget, GLint srcLevel, GLint srcX,
                           GLint srcY, GLint srcZ, GLuint dstName, GLenum dstTarget, GLint dstLevel,
                           GLint dstX, GLint dstY, GLint dstZ, GLsizei srcWidth, GLsizei srcHeight,
                           GLsizei srcDepth) {
    const auto from = find_copy_end(ctx, srcName, srcTarget, srcLevel);
    const auto to = from ? find_copy_end(ctx, dstName, dstTarget, dstLevel) : std::nullopt;
    if (!to)
        return;
    if (!have_compatible_bits(*from->first->format.gl, *to->first->format.gl) ||
        from->first->samples != to->first->samples)
        return ctx.error(GL_INVALID_OPERATION, "the formats or sample counts aren't compatible");
    const pipe::Box from_box = {srcX, srcY, srcZ, srcWidth, srcHeight, srcDepth};
    if (!from->size().contains(from_box) || !is_block_aligned(*from->first, from_box))
        return ctx.error(GL_INVALID_VALUE, "the source region is outside its image or splits blocks");

    const format::Description& from_format = from->first->format.gl->description();
    const format::Description& to_format = to->first->format.gl->description();
    const pipe::Box to_box = {
        dstX,
        dstY,
        dstZ,
        copied_length(srcWidth, from_format.block_width, to_format.block_width, dstX, to->size().width),
        copied_length(srcHeight, from_format.block_height, to_format.block_height, dstY, to->size().height),
        srcDepth};
    if (!to->size().contains(to_box) || !is_block_aligned(*to->first, to_box))
        return ctx.error(GL_INVALID_VALUE, "the destination region is outside its image or splits blocks");
    if (size_of(from_box).is_empty())
        return;
    for (int32_t z = 0; z < srcDepth; ++z) {
        const auto [to_image, to_layer] = to->layer(to_box, z);
        const auto [from_image, from_layer] = from->layer(from_box, z);
        copy_image_layer(ctx, to_image, to_layer, from_image, from_layer);
    }
}

} // namespace tepui::gl
