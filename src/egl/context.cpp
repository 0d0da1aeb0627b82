// Making contexts, and making them current.
#include "egl/api.hpp"

namespace tepui::egl {
namespace {

struct ContextRequest {
    EGLAttrib major = 1;
    EGLAttrib minor = 0;
    bool is_desktop = false;
    EGLAttrib profile = EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    gl::ContextConfig config;

    // False if the attribute or its value has no meaning for the API.
    bool set(EGLAttrib name, EGLAttrib value) {
        const bool is_boolean = value == EGL_TRUE || value == EGL_FALSE;
        switch (name) {
        case EGL_CONTEXT_MAJOR_VERSION: major = value; return true;
        case EGL_CONTEXT_MINOR_VERSION: minor = value; return true;
        case EGL_CONTEXT_OPENGL_DEBUG: config.debug = value == EGL_TRUE; return is_boolean;
        case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
        case EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT:
            config.robust_access = value == EGL_TRUE;
            return is_boolean;
        case EGL_CONTEXT_FLAGS_KHR:
            config.debug |= (value & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR) != 0;
            config.robust_access |= (value & EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR) != 0;
            config.forward_compatible |= (value & EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR) != 0;
            return value >= 0 && value < 8 && (is_desktop || !config.forward_compatible);
        case EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE:
            config.forward_compatible = value == EGL_TRUE;
            return is_boolean && is_desktop;
        case EGL_CONTEXT_OPENGL_PROFILE_MASK: profile = value; return is_desktop;
        case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
        case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
            config.lose_on_reset = value == EGL_LOSE_CONTEXT_ON_RESET;
            return config.lose_on_reset || value == EGL_NO_RESET_NOTIFICATION;
        default: return false;
        }
    }

    // Nothing if the device has no version that serves.
    std::optional<gl::Api> choose_api(const gl::Device& device) const {
        if (!is_desktop) {
            const bool exists = (major == 2 && minor == 0) || (major == 3 && minor >= 0 && minor <= 2);
            return exists && major * 10 + minor <= static_cast<EGLAttrib>(device.es_version)
                       ? std::optional(gl::Api::es)
                       : std::nullopt;
        }
        const bool exists = major >= 1 && major <= 3 && minor >= 0 &&
                            minor <= (major == 1   ? 5
                                      : major == 2 ? 1
                                                   : 3);
        const bool has_profiles = major == 3 && minor >= 2,
                   is_core = profile == EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
        if (!device.has_desktop || !exists || (config.forward_compatible && major < 3) ||
            (has_profiles && !is_core && profile != EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT))
            return std::nullopt;
        return config.forward_compatible || (has_profiles && is_core) ? gl::Api::core
                                                                      : gl::Api::compatibility;
    }
};

// A context and the surfaces that it is current with, any of which may be null.
struct Binding {
    Ref<Context> context;
    Ref<Surface> draw;
    Ref<Surface> read;

    static Binding of_this_thread() {
        Context* context = this_thread.context;
        return context ? Binding{context, context->draw, context->read} : Binding{};
    }

    // These two need the lock.
    bool is_in_use() const {
        return (context && context->is_in_use) || (draw && draw->is_in_use) || (read && read->is_in_use);
    }

    void mark(bool in_use) const {
        if (context)
            context->is_in_use = in_use;
        if (draw && !draw->attributes.is_shared)
            draw->is_in_use = read->is_in_use = in_use;
    }
};

// Takes what `next` names for this thread, for as long as it lasts, unless another thread has any of it.
// As it ends, whatever is not current on this thread is free for others again.
class Claim {
public:
    explicit Claim(const Binding& next) : previous_(Binding::of_this_thread()), next_(next) {
        const std::lock_guard lock(state_mutex);
        previous_.mark(false);
        granted_ = !next.is_in_use();
        previous_.mark(true);
        if (granted_)
            next.mark(true);
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    ~Claim() {
        if (!granted_)
            return;
        const std::lock_guard lock(state_mutex);
        previous_.mark(false);
        next_.mark(false);
        Binding::of_this_thread().mark(true);
    }

    bool granted() const { return granted_; }

    void commit() {
        const std::lock_guard lock(state_mutex);
        if (Context* context = previous_.context.get()) {
            context->draw = context->read = nullptr;
            context->release();
        }
        this_thread.context = next_.context.get();
        if (Context* context = this_thread.context) {
            context->retain();
            context->draw = next_.draw;
            context->read = next_.read;
        }
    }

private:
    const Binding previous_; // keeps the last references, if they are the last, until the lock is let go
    const Binding& next_;
    bool granted_;
};

} // namespace

EGLContext create_context(Session& session, const Config* config, Context* share, const EGLint* list,
                          EGLenum bound_api) {
    if (bound_api != EGL_OPENGL_ES_API && bound_api != EGL_OPENGL_API)
        return fail(EGL_BAD_MATCH, "the bound API is neither OpenGL nor OpenGL ES");
    ContextRequest request = {.is_desktop = bound_api == EGL_OPENGL_API};
    for (const auto [name, value] : attributes_of(list)) {
        if (!request.set(name, value))
            return fail(EGL_BAD_ATTRIBUTE, "not an attribute of such a context, or a bad value for one");
    }
    const Ref<gl::Device> device = session.working_device();
    if (!device)
        return fail(EGL_BAD_ALLOC, "the device was reset, and failed to open again");
    const std::optional<gl::Api> api = request.choose_api(*device);
    if (!api)
        return fail(config && request.major == 1 && !request.is_desktop ? EGL_BAD_CONFIG : EGL_BAD_MATCH,
                    "this version isn't supported");
    if (share && (share->device != device || share->lose_on_reset != request.config.lose_on_reset))
        return fail(EGL_BAD_MATCH, "the context to share with is lost, or has another reset strategy");

    const auto context = make_ref<Context>(session);
    context->config = config;
    context->client_type = bound_api;
    request.config.api = *api;
    context->requested_major = static_cast<EGLint>(request.major);
    context->lose_on_reset = request.config.lose_on_reset;
    context->share_group = share ? share->share_group : make_ref<RefCounted>();
    context->device = device;
    request.config.share_with = share ? share->gl.get() : nullptr;
    context->gl = gl::create_context(device, request.config);
    return publish(*context);
}

EGLBoolean query_context(Session& /*session*/, Context& context, EGLint attribute, EGLint* value) {
    const auto has_surface = [&] {
        const std::lock_guard lock(state_mutex);
        return static_cast<bool>(context.draw);
    };
    switch (attribute) {
    case EGL_CONFIG_ID: return answer(value, context.config ? context.config->id : 0);
    case EGL_CONTEXT_CLIENT_TYPE: return answer(value, context.client_type);
    case EGL_CONTEXT_CLIENT_VERSION: return answer(value, context.requested_major);
    case EGL_RENDER_BUFFER: return answer(value, has_surface() ? EGL_BACK_BUFFER : EGL_NONE);
    default: return fail(EGL_BAD_ATTRIBUTE, "not an attribute of a context");
    }
}

EGLBoolean make_current(Session& /*session*/, Context& context, Surface* draw, Surface* read) {
    if (!draw != !read)
        return fail(EGL_BAD_MATCH, "only one of the surfaces is given");
    if (draw && context.config &&
        !(context.config->is_compatible(draw->config) && context.config->is_compatible(read->config)))
        return fail(EGL_BAD_MATCH, "the configs of the context and a surface don't match");

    const Binding next = {&context, draw, read};
    Claim claim(next);
    if (!claim.granted())
        return fail(EGL_BAD_ACCESS, "the context or a surface is current on another thread");
    // A surface that moves to another device must have left the old context first.
    if (const Context* current = this_thread.context; current && current->device != context.device)
        gl::make_current(current->gl.get(), nullptr, nullptr);
    gl::Drawable* draw_buffers = draw ? draw->drawable_on(*context.device) : nullptr;
    gl::Drawable* read_buffers = read ? read->drawable_on(*context.device) : nullptr;
    if (draw && !(draw_buffers && read_buffers))
        return fail(EGL_BAD_NATIVE_WINDOW, "the window is gone");
    gl::make_current(context.gl.get(), draw_buffers, read_buffers);
    claim.commit();
    return EGL_TRUE;
}

EGLBoolean release_current() {
    const Binding none;
    Claim claim(none);
    gl::make_current(nullptr, nullptr, nullptr);
    claim.commit();
    return EGL_TRUE;
}

EGLBoolean wait_client() {
    if (const Context* context = this_thread.context)
        context->pipe().fence()->wait(pipe::Fence::forever);
    return EGL_TRUE;
}

EGLBoolean wait_native(EGLint engine) {
    if (engine != EGL_CORE_NATIVE_ENGINE)
        return fail(EGL_BAD_PARAMETER, "not a rendering engine");
    if (const Context* context = this_thread.context; context && context->session->connection)
        context->session->connection->finish();
    return EGL_TRUE;
}

} // namespace tepui::egl
