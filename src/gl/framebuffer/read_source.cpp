// Finds, resolves and clips the read buffer.
#include "gl/framebuffer/read_source.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"

namespace tepui::gl {

std::optional<ReadSource> read_source(Context& ctx, const pipe::Rect& area) {
    Framebuffer& framebuffer = *ctx.framebuffer.read;
    const Framebuffer::Resolved* resolved = framebuffer.prepare(ctx);
    if (!resolved)
        return std::nullopt;
    const AttachedImage* attached = framebuffer.read_image();
    if (!attached)
        return ctx.fail(GL_INVALID_OPERATION, "there is no read buffer");
    if (resolved->samples != 0 && !framebuffer.is_default())
        return ctx.fail(GL_INVALID_OPERATION, "the read framebuffer is multisampled");

    const pipe::Surface& surface = attached->surface;
    ReadSource source = {.image = {*attached,
                                   resolved->samples != 0 ? ctx.read_drawable->resolve(ctx) : surface.texture,
                                   static_cast<uint8_t>(surface.level), static_cast<uint16_t>(surface.layer)},
                         .flipped = resolved->flipped};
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
