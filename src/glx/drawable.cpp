// Windows, pixmaps and pbuffers.
#include "glx/api.hpp"

namespace tepui::glx {
namespace {

using Buffering = gl::DrawableConfig::Buffering;

// A pixmap is shown what has been drawn as a window of one buffer is.
class PixmapWindow final : public wsi::Window {
public:
    PixmapWindow(Ref<wsi::Connection> connection, Pixmap pixmap, wsi::Size size)
        : connection_(std::move(connection)), pixmap_(pixmap), size_(size) {}

    std::optional<wsi::Size> size() override { return size_; }
    bool swapchain_paces() const override { return true; }
    bool prepare_present(wsi::Size /*size*/, unsigned /*swap_interval*/) override { return true; }
    Ref<pipe::Swapchain> create_swapchain(pipe::Screen& screen, pipe::Format format,
                                          bool /*opaque*/) override {
        return make_ref<Copier>(
            *this, screen.create_texture({.format = format, .width = size_.width, .height = size_.height}));
    }

private:
    struct Copier final : pipe::Swapchain {
        Copier(PixmapWindow& owner, Ref<pipe::Texture> buffer) : window(&owner), texture(std::move(buffer)) {}
        Ref<pipe::Texture> acquire(const pipe::SwapchainRequest& /*request*/) override { return texture; }
        bool present(pipe::Context& context, std::span<const pipe::Rect> /*damage*/) override {
            window->connection_->write_pixmap(window->pixmap_, context, *texture);
            return true;
        }

        const Ref<PixmapWindow> window;
        const Ref<pipe::Texture> texture;
    };

    const Ref<wsi::Connection> connection_;
    const Pixmap pixmap_;
    const wsi::Size size_;
};

Drawable make_drawable(Drawable::Kind kind, const Config& config, Ref<wsi::Window> window,
                       egl::SurfaceAttributes attributes = {}) {
    attributes.buffering =
        config.is_double_buffered && kind != Drawable::pixmap ? Buffering::both : Buffering::only_front;
    attributes.has_accumulation = config.has_accumulation;
    // Programs enable GL_FRAMEBUFFER_SRGB without asking for a config that has it, since other drivers let
    // them.
    attributes.colorspace = EGL_GL_COLORSPACE_SRGB;
    attributes.is_linear_in_es = !config.is_srgb;
    attributes.is_shared = true;
    return {kind, &config,
            make_ref<egl::Surface>(*config.screen->session, *config.base, attributes, std::move(window))};
}

XID add_drawable(Drawable drawable) {
    Screen& screen = *drawable.config->screen;
    const XID name = XAllocID(screen.display);
    XNoOp(screen.display); // Xlib takes its next name with a request
    const std::lock_guard lock(screen.mutex);
    screen.drawables.emplace(name, std::move(drawable));
    return name;
}

// Calls `use` under the screen's lock. False if there is no such drawable.
template <class Use>
bool with_drawable(::Display* display, XID name, Use use) {
    return std::ranges::any_of(screens_of(display), [&](Screen* screen) {
        const std::lock_guard lock(screen->mutex);
        const auto found = screen->drawables.find(name);
        if (found != screen->drawables.end())
            use(found->second);
        return found != screen->drawables.end();
    });
}

void destroy_drawable(::Display* display, XID name, Drawable::Kind kind, GlxError error) {
    XFlush(display);
    for (Screen* screen : screens_of(display)) {
        const std::lock_guard lock(screen->mutex);
        const auto found = screen->drawables.find(name);
        if (found == screen->drawables.end() || found->second.kind != kind)
            continue;
        // A GLX window goes with its X window.
        const bool was_gone = kind == Drawable::window && !found->second.surface->window->size();
        screen->drawables.erase(found);
        if (!was_gone)
            return;
    }
    fail(display, error, name);
}

// A window that no context has used yet is its screen's all the same.
Ref<egl::Surface> window_surface(Screen& screen, XID name, const Config* config) {
    const std::lock_guard lock(screen.mutex);
    const auto is_gone = [](const auto& entry) {
        return entry.second.kind == Drawable::bare_window && !entry.second.surface->window->size();
    };
    if (const auto found = screen.drawables.find(name); found != screen.drawables.end() && !is_gone(*found))
        return found->second.surface;
    std::erase_if(screen.drawables, is_gone);
    XFlush(screen.display);
    const Ref<wsi::Window> window = name != None ? screen.session->connection->open_window(name) : nullptr;
    XWindowAttributes attributes = {};
    if (!window || (!config && !XGetWindowAttributes(screen.display, name, &attributes)))
        return nullptr;
    if (!config) {
        const XVisualInfo visual = {.visualid = XVisualIDFromVisual(attributes.visual),
                                    .screen = screen.number};
        config = config_of_visual(screen.display, &visual);
    }
    return config ? screen.drawables.emplace(name, make_drawable(Drawable::bare_window, *config, window))
                        .first->second.surface
                  : nullptr;
}

Ref<egl::Surface> any_surface(::Display* display, XID name) {
    Ref<egl::Surface> surface;
    if (with_drawable(display, name, [&](const Drawable& drawable) { surface = drawable.surface; }))
        return surface;
    Screen* screen = find_screen(display, DefaultScreen(display));
    return screen ? window_surface(*screen, name, nullptr) : nullptr;
}

egl::Surface* current_surface() {
    return current_screen() && egl::this_thread.context ? egl::this_thread.context->draw.get() : nullptr;
}

} // namespace

Ref<egl::Surface> surface_of(const Context& context, XID name) {
    return window_surface(*context.screen, name, context.config);
}

XID create_window(::Display* display, const Config* config, ::Window window, const int* /*list*/) {
    XFlush(display);
    const Ref<wsi::Window> native = config->screen->session->connection->open_window(window);
    return native ? add_drawable(make_drawable(Drawable::window, *config, native))
                  : fail(display, BadWindow, window);
}

XID create_pixmap(::Display* display, const Config* config, Pixmap pixmap, const int* /*list*/) {
    XFlush(display);
    const Ref<wsi::Connection>& connection = config->screen->session->connection;
    const std::optional<wsi::Size> size = connection->pixmap_size(pixmap);
    return size ? add_drawable(make_drawable(Drawable::pixmap, *config,
                                             make_ref<PixmapWindow>(connection, pixmap, *size)))
                : fail(display, BadPixmap, pixmap);
}

XID create_visual_pixmap(::Display* display, XVisualInfo* visual, Pixmap pixmap) {
    const Config* config = config_of_visual(display, visual);
    return config ? create_pixmap(display, config, pixmap, nullptr) : fail(display, BadValue);
}

XID create_pbuffer(::Display* display, const Config* config, const int* list) {
    egl::SurfaceAttributes attributes;
    EGLint is_preserved = True;
    const std::map<EGLAttrib, EGLint*> fields = {{GLX_PBUFFER_WIDTH, &attributes.width},
                                                 {GLX_PBUFFER_HEIGHT, &attributes.height},
                                                 {GLX_LARGEST_PBUFFER, &attributes.largest},
                                                 {GLX_PRESERVED_CONTENTS, &is_preserved}};
    for (const auto [name, value] : attributes_of(list)) {
        if (fields.contains(name))
            *fields.at(name) = static_cast<EGLint>(value);
    }
    for (EGLint* side : {&attributes.width, &attributes.height}) {
        if (*side < 0 || (*side > config->base->max_size && attributes.largest == False))
            return fail(display, *side < 0 ? BadValue : BadAlloc);
        *side = std::min(*side, config->base->max_size);
    }
    Drawable drawable = make_drawable(Drawable::pbuffer, *config, nullptr, attributes);
    drawable.is_preserved = is_preserved != False;
    return add_drawable(std::move(drawable));
}

void destroy_window(::Display* display, XID name) {
    destroy_drawable(display, name, Drawable::window, GlxError::bad_window);
}

void destroy_pixmap(::Display* display, XID name) {
    destroy_drawable(display, name, Drawable::pixmap, GlxError::bad_pixmap);
}

void destroy_pbuffer(::Display* display, XID name) {
    destroy_drawable(display, name, Drawable::pbuffer, GlxError::bad_pbuffer);
}

void query_drawable(::Display* display, XID name, int attribute, unsigned* value) {
    const Ref<egl::Surface> found = any_surface(display, name);
    if (!found || (attribute == GLX_BACK_BUFFER_AGE_EXT && found != current_surface()))
        return void(fail(display, GlxError::bad_drawable, name));
    if (attribute == GLX_BACK_BUFFER_AGE_EXT)
        return void(*value = found->age(*egl::this_thread.context));
    with_drawable(display, name, [&](const Drawable& drawable) {
        const egl::Surface& surface = *drawable.surface;
        const wsi::Size size = surface.window ? surface.window->size().value_or(wsi::Size{}) : surface.size();
        switch (attribute) {
        case GLX_WIDTH: *value = size.width; break;
        case GLX_HEIGHT: *value = size.height; break;
        case GLX_FBCONFIG_ID: *value = drawable.config->id; break;
        case GLX_PRESERVED_CONTENTS: *value = drawable.is_preserved; break;
        case GLX_LARGEST_PBUFFER: *value = surface.attributes.largest; break;
        case GLX_SWAP_INTERVAL_EXT: *value = surface.swap_interval; break;
        case GLX_MAX_SWAP_INTERVAL_EXT: *value = 1; break;
        default: break;
        }
    });
}

// A pbuffer is never clobbered, so no event is ever sent.
void select_event(::Display* display, XID name, unsigned long mask) {
    if (!any_surface(display, name) ||
        !with_drawable(display, name, [&](Drawable& drawable) { drawable.event_mask = mask; }))
        fail(display, GlxError::bad_drawable, name);
}

void get_selected_event(::Display* display, XID name, unsigned long* mask) {
    if (!any_surface(display, name) ||
        !with_drawable(display, name, [&](const Drawable& drawable) { *mask = drawable.event_mask; }))
        fail(display, GlxError::bad_drawable, name);
}

void swap_buffers(::Display* display, XID name) {
    const Ref<egl::Surface> surface = any_surface(display, name);
    if (!surface)
        return void(fail(display, GlxError::bad_drawable, name));
    if (surface != current_surface())
        return;
    if (surface->attributes.buffering == Buffering::both)
        surface->present(*egl::this_thread.context, {});
    else
        gl::get_proc_address("glFlush")();
}

void set_swap_interval(::Display* display, XID name, int interval) {
    if (const Ref<egl::Surface> surface = any_surface(display, name); surface && interval >= 0)
        surface->swap_interval = std::min(interval, 1);
    else
        fail(display, surface ? BadValue : BadWindow, name);
}

int set_current_swap_interval(unsigned interval) {
    if (!current_surface() || interval > INT32_MAX)
        return current_surface() ? GLX_BAD_VALUE : GLX_BAD_CONTEXT;
    current_surface()->swap_interval = static_cast<int>(std::min(interval, 1U));
    return Success;
}

int set_positive_swap_interval(int interval) {
    return interval > 0 ? set_current_swap_interval(interval) : GLX_BAD_VALUE;
}

int get_current_swap_interval() {
    return current_surface() ? current_surface()->swap_interval.load() : 0;
}

} // namespace tepui::glx
