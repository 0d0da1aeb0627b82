// The buffers of a surface that GL, rather than the window system, provides.
#include "gl/context.hpp"

namespace tepui::gl {

namespace {

// Keeps last frame's texture if it still fits.
void provide_buffer(Ref<pipe::Texture>& texture, pipe::Screen& screen, pipe::Format format, uint8_t samples,
                    Extent extent) {
    const pipe::TextureDescription wanted = {
        .format = format, .samples = samples, .width = extent.width, .height = extent.height};
    if (format != pipe::Format::none && (!texture || texture->description != wanted))
        texture = screen.create_texture(wanted);
}

} // namespace

const Drawable::Buffers& Drawable::buffers(pipe::Screen& screen) {
    if (fetched_)
        return buffers_;
    acquired_ = acquire_color();
    if (acquired_) {
        const Extent size = {acquired_->description.width, acquired_->description.height};
        if (config.samples > 1)
            provide_buffer(buffers_.color, screen, config.color, config.samples, size);
        else
            buffers_.color = acquired_;
        provide_buffer(buffers_.depth_stencil, screen, config.depth_stencil, config.samples, size);
        buffers_.extent = size;
    } else {
        buffers_ = {};
    }
    fetched_ = true;
    return buffers_;
}

Ref<pipe::Texture> Drawable::resolve(Context& ctx) {
    const Buffers& current = buffers(ctx.screen);
    if (acquired_ && config.samples > 1) {
        const pipe::Box box = acquired_->description.level_box(0);
        ctx.pipe.blit({.src = {current.color.get(), config.color},
                       .dst = {acquired_.get(), config.color},
                       .src_corners = {0, 0, box.width, box.height},
                       .dst_corners = {0, 0, box.width, box.height},
                       .clip = {0, 0, box.width, box.height}});
    }
    return acquired_;
}

void Drawable::end_frame(Context& ctx) {
    const Buffers& current = buffers(ctx.screen);
    if (current.depth_stencil) {
        // While the pass is still open, so that a tiler needn't store them.
        const pipe::Framebuffer framebuffer = {
            .colors = {current.color->target_view(config.color, 0, 0)},
            .depth_stencil = current.depth_stencil->target_view(config.depth_stencil, 0, 0),
            .width = current.extent.width,
            .height = current.extent.height,
            .samples = config.samples};
        const pipe::Aspects aspects = pipe::aspects_of(config.depth_stencil);
        ctx.pipe.invalidate(framebuffer,
                            (aspects.has(pipe::Aspect::depth) ? pipe::depth_attachment : 0) |
                                (aspects.has(pipe::Aspect::stencil) ? pipe::stencil_attachment : 0));
    }
    resolve(ctx);
    if (buffers_.color == acquired_)
        buffers_.color = nullptr;
    acquired_ = nullptr;
    fetched_ = false;
    ctx.dirty |= Dirty::framebuffer;
    ctx.check_lost();
}

} // namespace tepui::gl
