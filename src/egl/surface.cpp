// The colour buffers of surfaces. A window's size is read once a frame, as GL first needs its buffers, so a
// resize never disturbs a frame under way.
#include "egl/api.hpp"

namespace tepui::egl {
namespace {

gl::DrawableConfig drawable_config(const Surface& surface) {
    using pipe::Format;
    const Config& config = surface.config;
    const bool srgb = surface.attributes.colorspace == EGL_GL_COLORSPACE_SRGB;
    const Format window_color = srgb ? Format::b8g8r8a8_srgb : Format::b8g8r8a8_unorm;
    const Format pbuffer_color = srgb ? Format::r8g8b8a8_srgb : config.color;
    return {
        .color = surface.window ? window_color : pbuffer_color,
        .depth_stencil = config.depth_stencil,
        .has_alpha = config.alpha_size != 0,
        .depth_bits = static_cast<uint8_t>(config.depth_size),
        .stencil_bits = static_cast<uint8_t>(config.stencil_size),
        .samples = static_cast<uint8_t>(std::max(config.samples, 1)),
        .flipped = static_cast<bool>(surface.window),
        .has_accumulation = surface.attributes.has_accumulation,
        .is_linear_in_es = surface.attributes.is_linear_in_es,
        .buffering = surface.attributes.buffering.value_or(
            surface.window ? gl::DrawableConfig::Buffering::both : gl::DrawableConfig::Buffering::only_back)};
}

} // namespace

// GL holds these only while the surface is current, so the surface outlives them.
class Surface::Buffers final : public gl::Drawable {
public:
    explicit Buffers(Surface& surface) : Drawable(drawable_config(surface)), surface_(surface) {}

    gl::Extent extent() override {
        const wsi::Size size = surface_.size();
        return {size.width, size.height};
    }

    Ref<pipe::Swapchain> swapchain; // of a window
    Ref<pipe::Texture> pbuffer;     // null if it has no area

private:
    Ref<pipe::Texture> acquire_color() override {
        if (!swapchain)
            return pbuffer;
        wsi::Window& window = *surface_.window;
        const std::optional<wsi::Size> size = window.size();
        const bool vsync = window.swapchain_paces() && surface_.swap_interval > 0;
        Ref<pipe::Texture> color = size ? swapchain->acquire({size->width, size->height, vsync}) : nullptr;
        if (color)
            surface_.frame_size_ = {color->description.width, color->description.height};
        return color;
    }

    bool present_color(gl::Context& ctx, std::span<const pipe::Rect> damage) override {
        return !swapchain || surface_.show(gl::pipe_context(ctx), {damage.begin(), damage.end()});
    }

    Surface& surface_;
};

Surface::Surface(Session& owner, const Config& chosen, const SurfaceAttributes& given,
                 Ref<wsi::Window> native)
    : Object(object_type, owner), config(chosen), attributes(given), window(std::move(native)),
      frame_size_({static_cast<uint32_t>(given.width), static_cast<uint32_t>(given.height)}) {}

Surface::~Surface() {
    buffers_ = nullptr;
    binding.color = nullptr;
    binding.texture = nullptr;
    forget_window(*this);
}

gl::Drawable* Surface::drawable_on(gl::Device& device) {
    const std::lock_guard lock(mutex_);
    if (buffers_ && device_ == &device)
        return buffers_.get();
    buffers_ = nullptr; // a window takes one swapchain at a time
    device_ = &device;
    const auto fresh = make_ref<Buffers>(*this);
    if (window) {
        frame_size_ = wsi::Size{};
        if (window->size())
            fresh->swapchain =
                window->create_swapchain(*device.screen, fresh->config.color, config.alpha_size == 0);
        if (!fresh->swapchain)
            return nullptr;
    } else if (const wsi::Size area = size(); area.width != 0 && area.height != 0) {
        fresh->pbuffer = device.screen->create_texture(
            {.format = fresh->config.color, .width = area.width, .height = area.height});
    }
    buffers_ = fresh;
    return buffers_.get();
}

Ref<pipe::Texture> Surface::pbuffer_on(const gl::Device& device) const {
    return buffers_ && device_ == &device ? buffers_->pbuffer : nullptr;
}

wsi::Size Surface::size() const {
    const wsi::Size frame = frame_size_;
    return window && frame.width == 0 ? window->size().value_or(frame) : frame;
}

bool Surface::present(Context& context, std::span<const pipe::Rect> damage) {
    return buffers_->swap(*context.gl, damage);
}

uint32_t Surface::age(Context& context) {
    return window ? buffers_->age(*context.gl) : 0;
}

bool Surface::show(pipe::Context& context, std::vector<pipe::Rect> damage) {
    const wsi::Size frame = frame_size_.exchange({});
    if (frame.width == 0)
        return window->size().has_value(); // it may only have no area just now
    for (pipe::Rect& rect : damage)
        rect.y = static_cast<int32_t>(frame.height) - rect.y - rect.height;
    if (!window->swapchain_paces())
        context.flush(); // the GPU works while we wait for the compositor
    return window->prepare_present(frame, swap_interval) && buffers_->swapchain->present(context, damage);
}

} // namespace tepui::egl
