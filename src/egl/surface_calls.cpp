// What a program does with a surface: queries, swaps, copies, and binding it to a texture.
#include "egl/api.hpp"

namespace tepui::egl {
namespace {

// Null, with an error, unless this thread draws to `surface`.
Context* context_drawing_to(const Surface& surface) {
    Context* context = this_thread.context;
    if (!context || context->draw != &surface)
        return fail(EGL_BAD_SURFACE, "the surface isn't this thread's draw surface");
    if (context->device->screen->is_lost())
        return fail(EGL_CONTEXT_LOST, "the device was reset");
    return context;
}

bool check_bindable(const Surface& surface, EGLint buffer) {
    if (surface.window)
        return fail(EGL_BAD_SURFACE, "the surface isn't a pbuffer");
    if (buffer != EGL_BACK_BUFFER)
        return fail(EGL_BAD_PARAMETER, "the buffer isn't EGL_BACK_BUFFER");
    if (surface.attributes.texture_format == EGL_NO_TEXTURE)
        return fail(EGL_BAD_MATCH, "the pbuffer has no texture format");
    return true;
}

Ref<pipe::Texture> color_buffer_of(Surface& surface, Context& context) {
    gl::Drawable* drawable = surface.drawable_on(*context.device);
    return drawable ? drawable->resolve(*context.gl) : nullptr;
}

} // namespace

EGLBoolean query_surface(Session& /*session*/, Surface& surface, EGLint attribute, EGLint* value) {
    // Asking a window for these is no error, and gives no answer.
    const auto of_pbuffer = [&](EGLint result) { return surface.window ? EGL_TRUE : answer(value, result); };
    const SurfaceAttributes& given = surface.attributes;
    switch (attribute) {
    case EGL_WIDTH: return answer(value, surface.size().width);
    case EGL_HEIGHT: return answer(value, surface.size().height);
    case EGL_BUFFER_AGE_EXT: {
        Context* context = context_drawing_to(surface);
        return context ? answer(value, surface.age(*context)) : EGL_FALSE;
    }
    case EGL_CONFIG_ID: return answer(value, surface.config.id);
    case EGL_GL_COLORSPACE: return answer(value, given.colorspace);
    case EGL_RENDER_BUFFER: return answer(value, given.render_buffer);
    case EGL_SWAP_BEHAVIOR: return answer(value, EGL_BUFFER_DESTROYED);
    case EGL_MULTISAMPLE_RESOLVE: return answer(value, EGL_MULTISAMPLE_RESOLVE_DEFAULT);
    case EGL_VG_ALPHA_FORMAT: return answer(value, EGL_VG_ALPHA_FORMAT_NONPRE);
    case EGL_VG_COLORSPACE: return answer(value, EGL_VG_COLORSPACE_sRGB);
    case EGL_HORIZONTAL_RESOLUTION:
    case EGL_VERTICAL_RESOLUTION:
    case EGL_PIXEL_ASPECT_RATIO: return answer(value, EGL_UNKNOWN);
    case EGL_LARGEST_PBUFFER: return of_pbuffer(given.largest != EGL_FALSE ? EGL_TRUE : EGL_FALSE);
    case EGL_MIPMAP_TEXTURE: return of_pbuffer(given.mipmap_texture != EGL_FALSE ? EGL_TRUE : EGL_FALSE);
    case EGL_MIPMAP_LEVEL: return of_pbuffer(surface.mipmap_level);
    case EGL_TEXTURE_FORMAT: return of_pbuffer(given.texture_format);
    case EGL_TEXTURE_TARGET: return of_pbuffer(given.texture_target);
    default: return fail(EGL_BAD_ATTRIBUTE, "not an attribute of a surface");
    }
}

EGLBoolean surface_attrib(Session& /*session*/, Surface& surface, EGLint attribute, EGLint value) {
    const auto allow_only = [value](EGLint supported, EGLint unsupported) -> EGLBoolean {
        if (value == supported)
            return EGL_TRUE;
        return fail(value == unsupported ? EGL_BAD_MATCH : EGL_BAD_PARAMETER, "the config lacks this mode");
    };
    switch (attribute) {
    case EGL_MIPMAP_LEVEL: surface.mipmap_level = value; return EGL_TRUE;
    case EGL_SWAP_BEHAVIOR: return allow_only(EGL_BUFFER_DESTROYED, EGL_BUFFER_PRESERVED);
    case EGL_MULTISAMPLE_RESOLVE:
        return allow_only(EGL_MULTISAMPLE_RESOLVE_DEFAULT, EGL_MULTISAMPLE_RESOLVE_BOX);
    default: return fail(EGL_BAD_ATTRIBUTE, "not an attribute that can be set");
    }
}

EGLBoolean swap_interval(Session& session, EGLint interval) {
    const Context* context = this_thread.context;
    if (!context || &context->session->display != &session.display)
        return fail(EGL_BAD_CONTEXT, "no context of this display is current");
    if (!context->draw)
        return fail(EGL_BAD_SURFACE, "the context has no surface");
    context->draw->swap_interval = std::clamp(interval, 0, 1);
    return EGL_TRUE;
}

EGLBoolean swap_buffers(Session& /*session*/, Surface& surface, const EGLint* rects, EGLint count) {
    Context* context = context_drawing_to(surface);
    if (!context)
        return EGL_FALSE;
    if (count < 0 || (count > 0 && !rects))
        return fail(EGL_BAD_PARAMETER, "the damage has a negative count, or no rectangles");
    if (!surface.window)
        return EGL_TRUE;

    // Far outside any window, and small enough for sums not to overflow.
    const auto bounded = [](EGLint number) { return std::clamp(number, -(1 << 28), 1 << 28); };
    std::vector<pipe::Rect> damage;
    for (; count > 0; --count, rects += 4)
        damage.push_back({bounded(rects[0]), bounded(rects[1]), bounded(rects[2]), bounded(rects[3])});
    if (surface.present(*context, damage))
        return EGL_TRUE;
    return context_drawing_to(surface) ? fail(EGL_BAD_NATIVE_WINDOW, "the window is gone") : Failure{};
}

EGLBoolean copy_buffers(Session& session, Surface& surface, uintptr_t pixmap) {
    const std::optional<wsi::Size> size =
        session.connection ? session.connection->pixmap_size(pixmap) : std::nullopt;
    if (!size)
        return fail(EGL_BAD_NATIVE_PIXMAP, "not a pixmap of 8-bit RGB");
    Context* context = context_drawing_to(surface);
    if (!context)
        return EGL_FALSE;
    const Ref<pipe::Texture> color = color_buffer_of(surface, *context);
    if (!color || color->description.width != size->width || color->description.height != size->height)
        return fail(EGL_BAD_MATCH, "the pixmap and the surface differ in size");

    const pipe::Format source = color->description.format;
    const pipe::Format format =
        format::describe(source).srgb ? pipe::Format::b8g8r8a8_srgb : pipe::Format::b8g8r8a8_unorm;
    const Ref<pipe::Texture> copy = context->device->screen->create_texture(
        {.format = format, .width = size->width, .height = size->height});
    const pipe::Box box = copy->description.level_box(0);
    const int32_t top = surface.window ? 0 : box.height;
    pipe::Swizzles swizzle = pipe::no_swizzle;
    swizzle[3] = surface.config.alpha_size != 0 ? pipe::Swizzle::alpha : pipe::Swizzle::one;
    context->pipe().blit({.src = {color.get(), source},
                          .dst = {copy.get(), format},
                          .src_corners = {0, top, box.width, box.height - top},
                          .dst_corners = {0, 0, box.width, box.height},
                          .clip = {0, 0, box.width, box.height},
                          .swizzle = swizzle});
    session.connection->write_pixmap(pixmap, context->pipe(), *copy);
    return EGL_TRUE;
}

EGLBoolean bind_tex_image(Session& /*session*/, Surface& surface, EGLint buffer) {
    if (!check_bindable(surface, buffer))
        return EGL_FALSE;
    Context* context = this_thread.context;
    if (!context)
        return EGL_TRUE;
    if (context->session != surface.session)
        return fail(EGL_BAD_MATCH, "the current context belongs to another display");
    if (std::unique_lock lock(state_mutex); surface.binding.texture) {
        lock.unlock();
        return fail(EGL_BAD_ACCESS, "the pbuffer is already bound");
    }
    const Ref<pipe::Texture> color = surface.pbuffer_on(*context->device);
    if (!color)
        return fail(EGL_BAD_MATCH, "the pbuffer has no area, or was made before a reset");
    context->pipe().flush();
    Surface::TextureBinding binding = {
        context,
        gl::bind_surface_image(*context->gl, color, surface.attributes.texture_format == EGL_TEXTURE_RGBA),
        color};
    if (!binding.texture)
        return fail(EGL_BAD_MATCH, "the bound texture is immutable");
    const std::lock_guard lock(state_mutex);
    std::swap(surface.binding, binding);
    return EGL_TRUE;
}

EGLBoolean release_tex_image(Session& /*session*/, Surface& surface, EGLint buffer) {
    if (!check_bindable(surface, buffer))
        return EGL_FALSE;
    std::unique_lock lock(state_mutex);
    const Surface::TextureBinding binding = std::exchange(surface.binding, {});
    lock.unlock();
    if (binding.texture)
        gl::release_surface_image(*binding.context->gl, *binding.texture, *binding.color);
    return EGL_TRUE;
}

} // namespace tepui::egl
