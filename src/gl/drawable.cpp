// The buffers of a surface that GL, rather than the window system, provides.
#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"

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

void Drawable::bind(Context& ctx) {
    const std::lock_guard lock(mutex_);
    users_.try_emplace(&ctx);
}

void Drawable::unbind(Context& ctx) {
    const std::lock_guard lock(mutex_);
    users_.erase(&ctx);
}

const Drawable::Buffers& Drawable::buffers(Context& ctx) {
    const std::lock_guard lock(mutex_);
    if (!fetched_)
        fetch(ctx.screen);
    return users_[&ctx] = buffers_;
}

uint32_t Drawable::age(Context& ctx) {
    const std::lock_guard lock(mutex_);
    const pipe::Texture* color = buffers(ctx).color.get();
    return color && color->shown_frame != 0 ? frames_ - color->shown_frame + 1 : 0;
}

void Drawable::fetch(pipe::Screen& screen) {
    acquired_ = acquire_color();
    if (acquired_) {
        const Extent size = {acquired_->description.width, acquired_->description.height};
        const bool is_shown_as_it_is =
            config.flipped && config.buffering == DrawableConfig::Buffering::only_front;
        if (config.samples > 1 || has_front_ || is_shown_as_it_is)
            provide_buffer(buffers_.color, screen, config.color, config.samples, size);
        else
            buffers_.color = acquired_;
        if (has_front_)
            provide_buffer(buffers_.front, screen, config.color, config.samples, size);
        provide_buffer(buffers_.depth_stencil, screen, config.depth_stencil, config.samples, size);
        buffers_.extent = size;
    } else {
        buffers_ = {};
    }
    fetched_ = true;
}

pipe::Format Drawable::shown_color(const Context& ctx) const {
    return config.is_linear_in_es && !ctx.is_desktop() ? format::to_linear(config.color) : config.color;
}

pipe::Format Drawable::drawn_color(const Context& ctx) const {
    return converts_srgb(ctx) ? shown_color(ctx) : format::to_linear(config.color);
}

void Drawable::copy_color(Context& ctx, pipe::Texture& to, pipe::Texture& from) const {
    const pipe::Box box = to.description.level_box(0);
    ctx.pipe.blit({.src = {&from, drawn_color(ctx)},
                   .dst = {&to, drawn_color(ctx)},
                   .src_corners = {0, 0, box.width, box.height},
                   .dst_corners = {0, 0, box.width, box.height},
                   .clip = {0, 0, box.width, box.height}});
}

Ref<pipe::Texture> Drawable::resolve(Context& ctx) {
    const std::lock_guard lock(mutex_);
    if (const Buffers& current = buffers(ctx); current.color != acquired_)
        copy_color(ctx, *acquired_, *current.color);
    return acquired_;
}

void Drawable::use_front(Context& ctx) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(has_front_, true) || !fetched_ || !acquired_)
        return;
    provide_buffer(buffers_.front, ctx.screen, config.color, config.samples, buffers_.extent);
    if (buffers_.color == acquired_) {
        buffers_.color = nullptr;
        provide_buffer(buffers_.color, ctx.screen, config.color, 1, buffers_.extent);
        copy_color(ctx, *buffers_.color, *acquired_);
    }
    tell_users(ctx);
}

void Drawable::flush_front(Context& ctx) {
    if (!is_front_changed || !is_front_changed.exchange(false) || !config.flipped)
        return;
    const std::lock_guard lock(mutex_);
    if (!buffers(ctx).color)
        return;
    copy_color(ctx, *acquired_, has_front_ ? *buffers_.front : *buffers_.color);
    let_go(ctx);
    present_color(ctx, {});
}

void Drawable::let_go(Context& ctx) {
    if (buffers_.color == acquired_)
        buffers_.color = nullptr;
    acquired_ = nullptr;
    fetched_ = false;
    tell_users(ctx);
}

void Drawable::tell_users(Context& ctx) {
    ctx.dirty |= Dirty::framebuffer;
    for (auto& [user, seen] : users_) {
        if (user == &ctx)
            seen = {};
        else
            user->share.changed(Shared::textures);
    }
}

bool Drawable::swap(Context& ctx, std::span<const pipe::Rect> damage) {
    ctx.end_batch();
    const std::lock_guard lock(mutex_);
    if (config.buffering == DrawableConfig::Buffering::both && ctx.framebuffer.default_read->uses_front())
        use_front(ctx);
    const Buffers& current = buffers(ctx);
    if (current.depth_stencil && !ctx.is_desktop()) {
        // While the pass is still open, so that a tiler needn't store them.
        const pipe::Framebuffer framebuffer = {
            .colors = {current.color->target_view(drawn_color(ctx), 0, 0)},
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
    if (buffers_.color)
        buffers_.color->shown_frame = ++frames_;
    if (buffers_.front)
        std::swap(buffers_.color, buffers_.front);
    is_front_changed = false;
    let_go(ctx);
    ctx.check_lost();
    return present_color(ctx, damage);
}

} // namespace tepui::gl
