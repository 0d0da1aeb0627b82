// Contexts, and making them current.
#include "glx/api.hpp"

namespace tepui::glx {
namespace {

constinit thread_local Screen* screen_in_use = nullptr;

constexpr int es_profile = GLX_CONTEXT_ES2_PROFILE_BIT_EXT;

void call_gl(std::string_view name) {
    gl::get_proc_address(name)();
}

} // namespace

Screen* current_screen() {
    return screen_in_use;
}

Context* create_context_with_attributes(::Display* display, const Config* config, Context* share,
                                        Bool /*direct*/, const int* list) {
    EGLint major = 1, minor = 0, flags = 0, profile = GLX_CONTEXT_CORE_PROFILE_BIT_ARB, number = 0;
    EGLint reset = GLX_NO_RESET_NOTIFICATION_ARB, render_type = GLX_RGBA_TYPE;
    const std::map<EGLAttrib, EGLint*> fields = {{GLX_CONTEXT_MAJOR_VERSION_ARB, &major},
                                                 {GLX_CONTEXT_MINOR_VERSION_ARB, &minor},
                                                 {GLX_CONTEXT_FLAGS_ARB, &flags},
                                                 {GLX_CONTEXT_PROFILE_MASK_ARB, &profile},
                                                 {GLX_SCREEN, &number},
                                                 {GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB, &reset},
                                                 {GLX_RENDER_TYPE, &render_type}};
    for (const auto [name, value] : attributes_of(list)) {
        if (!fields.contains(name))
            return fail(display, BadValue);
        *fields.at(name) = static_cast<EGLint>(value);
    }
    Screen* screen = config ? config->screen : find_screen(display, number);
    const bool loses = reset == GLX_LOSE_CONTEXT_ON_RESET_ARB, is_es = profile == es_profile;
    if (!screen || flags < 0 || flags >= 8 || (!loses && reset != GLX_NO_RESET_NOTIFICATION_ARB) ||
        (render_type != GLX_RGBA_TYPE && render_type != GLX_COLOR_INDEX_TYPE))
        return fail(display, BadValue);
    if (!std::has_single_bit<unsigned>(profile) || profile < 0 || profile > es_profile)
        return fail(display, GlxError::bad_profile);
    if (render_type != GLX_RGBA_TYPE || (share && share->screen != screen))
        return fail(display, BadMatch);

    // EGL's bits for flags and profiles are the same.
    const EGLint request[] = {EGL_CONTEXT_MAJOR_VERSION,
                              major,
                              EGL_CONTEXT_MINOR_VERSION,
                              minor,
                              EGL_CONTEXT_FLAGS_KHR,
                              flags,
                              EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                              loses ? EGL_LOSE_CONTEXT_ON_RESET : EGL_NO_RESET_NOTIFICATION,
                              is_es ? EGL_NONE : EGL_CONTEXT_OPENGL_PROFILE_MASK,
                              profile,
                              EGL_NONE};
    void* handle = egl::create_context(*screen->session, nullptr, share ? share->base : nullptr, request,
                                       is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const Ref<egl::Object> object = egl::find_object(handle, egl::Context::object_type);
    if (auto* base = static_cast<egl::Context*>(object.get())) {
        const auto context = make_ref<Context>(screen, config, base);
        base->outer = context;
        return context.get();
    }
    if (is_es)
        return fail(display, GlxError::bad_profile);
    return major == 4 && minor >= 0 && minor <= 6 ? fail(display, GlxError::bad_config)
                                                  : fail(display, BadMatch);
}

Context* create_new_context(::Display* display, const Config* config, int render_type, Context* share,
                            Bool direct) {
    const int list[] = {GLX_RENDER_TYPE, render_type, None};
    return create_context_with_attributes(display, config, share, direct, list);
}

Context* create_context(::Display* display, XVisualInfo* visual, Context* share, Bool direct) {
    const Config* config = config_of_visual(display, visual);
    return config ? create_new_context(display, config, GLX_RGBA_TYPE, share, direct)
                  : fail(display, BadValue);
}

void destroy_context(::Display* /*display*/, Context* context) {
    egl::withdraw(*context->base);
}

void copy_context(::Display* display, Context* from, Context* to, unsigned long mask) {
    if (const std::lock_guard lock(egl::state_mutex); !to->base->is_in_use && from->screen == to->screen)
        return gl::copy_state(*to->base->gl, *from->base->gl, mask);
    fail(display, from->screen == to->screen ? BadAccess : BadMatch);
}

Bool is_direct(::Display* /*display*/, Context* /*context*/) {
    return True;
}

int query_context(::Display* /*display*/, Context* context, int attribute, int* value) {
    switch (attribute) {
    case GLX_FBCONFIG_ID: *value = context->config ? context->config->id : None; return Success;
    case GLX_VISUAL_ID_EXT:
        *value = context->config ? static_cast<int>(context->config->visual) : None;
        return Success;
    case GLX_RENDER_TYPE: *value = GLX_RGBA_TYPE; return Success;
    case GLX_SCREEN: *value = context->screen->number; return Success;
    default: return GLX_BAD_ATTRIBUTE;
    }
}

Bool make_context_current(::Display* display, XID draw, XID read, Context* context) {
    if (!context) {
        screen_in_use = nullptr;
        return static_cast<Bool>(egl::release_current());
    }
    const Ref<egl::Surface> to = surface_of(*context, draw), from = surface_of(*context, read);
    if ((draw != None && !to) || (read != None && !from))
        return fail(display, GlxError::bad_drawable, to ? read : draw);
    if (!egl::make_current(*context->screen->session, *context->base, to.get(), from.get()))
        return fail(display, egl::this_thread.error == EGL_BAD_ACCESS ? BadAccess : BadMatch);
    screen_in_use = context->screen;
    return True;
}

Bool make_current(::Display* display, XID drawable, Context* context) {
    return make_context_current(display, drawable, drawable, context);
}

void wait_gl() {
    call_gl("glFinish");
    wait_x();
}

void wait_x() {
    if (screen_in_use)
        XSync(screen_in_use->display, False);
}

} // namespace tepui::glx
