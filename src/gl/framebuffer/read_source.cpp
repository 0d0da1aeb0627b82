// Finds, resolves and clips the read buffer.
#include "gl/framebuffer/read_source.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {

namespace {

void copy_samples(Context& ctx, pipe::Surface to, pipe::Surface from, const pipe::Rect& area) {
    const pipe::Corners corners = {area.x, area.y, area.x + area.width, area.y + area.height};
    to.format = from.format;
    ctx.pipe.blit({from, to, corners, corners, area, pipe::aspects_of(from.format)});
}

} // namespace

Image single_sampled(Context& ctx, const AttachedImage& attached) {
    const pipe::Surface& surface = attached.surface;
    Image image = {attached, surface.texture, static_cast<uint8_t>(surface.level),
                   static_cast<uint16_t>(surface.layer)};
    if (attached.samples == 0 || !surface.texture)
        return image;
    image = {attached};
    image.samples = 0;
    image.size.depth = 1;
    image.texture = ctx.screen.create_texture(image.storage(pipe::TextureTarget::d2));
    copy_samples(ctx, image.surface(), surface, {0, 0, image.size.width, image.size.height});
    return image;
}

void put_back(Context& ctx, const AttachedImage& attached, const Image& image, const pipe::Rect& area) {
    if (attached.samples != 0)
        copy_samples(ctx, attached.surface, image.surface(), area);
}

ClientPixels read_for_transfer(Context& ctx, const ReadSource& source, PixelType type,
                               std::vector<std::byte>& memory) {
    const ImageSize size = size_of(source.box);
    memory.resize(tight_pixels(type, size, nullptr).layer_stride);
    ClientPixels pixels = tight_pixels(type, size, memory.data());
    read_image(ctx, source.image, source.box, source.flipped, pixels);
    pixels.transfers = changes_pixels(ctx, type.format);
    return pixels;
}

std::optional<ReadSource> read_source(Context& ctx, const pipe::Rect& area, GLenum format) {
    Framebuffer& framebuffer = *ctx.framebuffer.read;
    const Framebuffer::Resolved* resolved = framebuffer.prepare(ctx);
    if (!resolved)
        return std::nullopt;
    const bool needs_depth = format == GL_DEPTH_COMPONENT || format == GL_DEPTH_STENCIL;
    const bool needs_stencil = format == GL_STENCIL_INDEX || format == GL_DEPTH_STENCIL;
    const AttachedImage* attached = needs_stencil ? &resolved->images[stencil_point]
                                    : needs_depth ? &resolved->images[depth_point]
                                                  : framebuffer.read_image();
    if (!attached || !attached->is_defined() || (needs_depth && !resolved->images[depth_point].is_defined()))
        return ctx.fail(GL_INVALID_OPERATION, "there is no read buffer");
    if (resolved->samples != 0 && !framebuffer.is_default())
        return ctx.fail(GL_INVALID_OPERATION, "the read framebuffer is multisampled");

    ReadSource source = {.image = single_sampled(ctx, *attached), .flipped = resolved->flipped};
    const auto clamped = [](int64_t edge, int32_t size) {
        return static_cast<int32_t>(std::clamp<int64_t>(edge, 0, size));
    };
    const int32_t left = clamped(area.x, attached->size.width);
    const int32_t right = clamped(int64_t{area.x} + area.width, attached->size.width);
    const int32_t bottom = clamped(area.y, attached->size.height);
    const int32_t top = clamped(int64_t{area.y} + area.height, attached->size.height);
    source.box = {left, source.flipped ? attached->size.height - top : bottom, 0, right - left, top - bottom,
                  1};
    if (!size_of(source.box).is_empty()) {
        source.skipped_x = left - area.x;
        source.skipped_y = bottom - area.y;
    }
    return source;
}

} // namespace tepui::gl
