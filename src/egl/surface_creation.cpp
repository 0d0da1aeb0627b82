// Making window and pbuffer surfaces.
#include "egl/api.hpp"

#include <map>

namespace tepui::egl {
namespace {

// EGL_SUCCESS, or the error that the attribute earns.
EGLint set_surface_attribute(SurfaceAttributes& attributes, bool is_window, EGLAttrib name, EGLAttrib value) {
    const auto store = [value](EGLint& field, bool applies, bool is_valid, EGLint error = EGL_BAD_ATTRIBUTE) {
        field = static_cast<EGLint>(value);
        if (!applies)
            return EGL_BAD_ATTRIBUTE;
        return is_valid ? EGL_SUCCESS : error;
    };
    const auto is_among = [value](auto... values) { return ((value == values) || ...); };
    switch (name) {
    case EGL_GL_COLORSPACE:
        return store(attributes.colorspace, true, is_among(EGL_GL_COLORSPACE_LINEAR, EGL_GL_COLORSPACE_SRGB));
    case EGL_RENDER_BUFFER:
        return store(attributes.render_buffer, is_window, is_among(EGL_BACK_BUFFER, EGL_SINGLE_BUFFER));
    case EGL_WIDTH: return store(attributes.width, !is_window, value >= 0, EGL_BAD_PARAMETER);
    case EGL_HEIGHT: return store(attributes.height, !is_window, value >= 0, EGL_BAD_PARAMETER);
    case EGL_LARGEST_PBUFFER: return store(attributes.largest, !is_window, true);
    case EGL_MIPMAP_TEXTURE: return store(attributes.mipmap_texture, !is_window, true);
    case EGL_TEXTURE_FORMAT:
        return store(attributes.texture_format, !is_window,
                     is_among(EGL_NO_TEXTURE, EGL_TEXTURE_RGB, EGL_TEXTURE_RGBA));
    case EGL_TEXTURE_TARGET:
        return store(attributes.texture_target, !is_window, is_among(EGL_NO_TEXTURE, EGL_TEXTURE_2D));
    // No config has OpenVG's other modes.
    case EGL_VG_COLORSPACE: return value == EGL_VG_COLORSPACE_sRGB ? EGL_SUCCESS : EGL_BAD_MATCH;
    case EGL_VG_ALPHA_FORMAT: return value == EGL_VG_ALPHA_FORMAT_NONPRE ? EGL_SUCCESS : EGL_BAD_MATCH;
    default: return EGL_BAD_ATTRIBUTE;
    }
}

bool read_surface_attributes(SurfaceAttributes& attributes, const Config& config, bool is_window,
                             const std::vector<Attribute>& list) {
    for (const auto [name, value] : list) {
        if (const EGLint error = set_surface_attribute(attributes, is_window, name, value);
            error != EGL_SUCCESS)
            return fail(error, "not an attribute of this kind of surface, or a bad value for one");
    }
    if (attributes.colorspace == EGL_GL_COLORSPACE_SRGB && !config.allows_srgb())
        return fail(EGL_BAD_MATCH, "the config has no sRGB form");
    return true;
}

// The native windows that have a surface, by display. Guarded, and never destroyed.
using WindowKey = std::pair<const Display*, uintptr_t>;
std::map<WindowKey, const Surface*>& taken_windows() {
    static auto* const windows = new std::map<WindowKey, const Surface*>;
    return *windows;
}

// Reserves a window, and gives it back unless a surface comes of it.
class WindowReservation {
public:
    explicit WindowReservation(WindowKey key) {
        const std::lock_guard lock(state_mutex);
        std::tie(entry_, granted_) = taken_windows().emplace(key, nullptr);
        is_open_ = granted_;
    }
    WindowReservation(const WindowReservation&) = delete;
    WindowReservation& operator=(const WindowReservation&) = delete;
    ~WindowReservation() {
        if (const std::lock_guard lock(state_mutex); is_open_)
            taken_windows().erase(entry_);
    }

    bool granted() const { return granted_; }
    void give_to(const Surface& surface) {
        const std::lock_guard lock(state_mutex);
        entry_->second = &surface;
        is_open_ = false;
    }

private:
    std::map<WindowKey, const Surface*>::iterator entry_;
    bool granted_ = false;
    bool is_open_ = false;
};

// Makes the buffers now, so that a lack of memory or an unfit window is this call's error.
EGLSurface complete_surface(Surface& surface) {
    const Ref<gl::Device> device = surface.session->working_device();
    if (!device)
        return fail(EGL_BAD_ALLOC, "the device was reset, and failed to open again");
    if (!surface.drawable_on(*device))
        return fail(EGL_BAD_MATCH, "the device can't present this config to this window");
    return publish(surface);
}

} // namespace

void forget_window(const Surface& surface) {
    const std::lock_guard lock(state_mutex);
    std::erase_if(taken_windows(), [&](const auto& entry) { return entry.second == &surface; });
}

EGLSurface create_window_surface(Session& session, const Config& config, uintptr_t window,
                                 const std::vector<Attribute>& list) {
    if (!session.connection || window == 0)
        return fail(EGL_BAD_NATIVE_WINDOW, "no window is given, or this platform has none");
    if ((config.surface_type & EGL_WINDOW_BIT) == 0)
        return fail(EGL_BAD_MATCH, "the config isn't for windows");
    SurfaceAttributes attributes;
    if (!read_surface_attributes(attributes, config, true, list))
        return EGL_NO_SURFACE;
    WindowReservation reservation({&session.display, window});
    if (!reservation.granted())
        return fail(EGL_BAD_ALLOC, "the window already has a surface");
    const Ref<wsi::Window> native = session.connection->open_window(window);
    if (!native)
        return fail(EGL_BAD_NATIVE_WINDOW, "not a window");
    const auto surface = make_ref<Surface>(session, config, attributes, native);
    reservation.give_to(*surface);
    return complete_surface(*surface);
}

EGLSurface create_pbuffer_surface(Session& session, const Config& config, const EGLint* list) {
    SurfaceAttributes attributes;
    if (!read_surface_attributes(attributes, config, false, attributes_of(list)))
        return EGL_NO_SURFACE;
    if ((attributes.texture_format == EGL_NO_TEXTURE) != (attributes.texture_target == EGL_NO_TEXTURE))
        return fail(EGL_BAD_MATCH, "a texture needs both a format and a target");
    if ((attributes.texture_format == EGL_TEXTURE_RGB && config.binds_rgb == EGL_FALSE) ||
        (attributes.texture_format == EGL_TEXTURE_RGBA && config.binds_rgba == EGL_FALSE))
        return fail(EGL_BAD_ATTRIBUTE, "the config can't be bound to a texture of this format");
    if (std::max(attributes.width, attributes.height) > config.max_size && attributes.largest == EGL_FALSE)
        return fail(EGL_BAD_ALLOC, "the pbuffer is larger than the config allows");
    attributes.width = std::min(attributes.width, config.max_size);
    attributes.height = std::min(attributes.height, config.max_size);
    return complete_surface(*make_ref<Surface>(session, config, attributes, nullptr));
}

EGLSurface create_pixmap_surface(Session& session, const Config& /*config*/, void* /*pixmap*/,
                                 const void* /*list*/) {
    if (session.display.platform == EGL_PLATFORM_WAYLAND_KHR)
        return fail(EGL_BAD_PARAMETER, "Wayland has no pixmaps");
    return fail(session.connection ? EGL_BAD_MATCH : EGL_BAD_NATIVE_PIXMAP, "no config is for pixmaps");
}

EGLSurface create_pbuffer_from_client_buffer(Session& /*session*/, EGLenum /*type*/,
                                             EGLClientBuffer /*buffer*/, const Config& /*config*/,
                                             const EGLint* /*list*/) {
    return fail(EGL_BAD_PARAMETER, "only OpenVG has client buffers");
}

} // namespace tepui::egl
