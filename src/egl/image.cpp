// EGL images, made from GL's textures and renderbuffers.
#include "egl/api.hpp"

namespace tepui::egl {
namespace {

// GL_RENDERBUFFER or a texture target; 0 for anything else.
GLenum gl_target_of(EGLenum target) {
    if (target >= EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        return GL_TEXTURE_CUBE_MAP_POSITIVE_X + (target - EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X);
    switch (target) {
    case EGL_GL_TEXTURE_2D: return GL_TEXTURE_2D;
    case EGL_GL_TEXTURE_3D: return GL_TEXTURE_3D;
    case EGL_GL_RENDERBUFFER: return GL_RENDERBUFFER;
    default: return 0;
    }
}

// A context through which this thread can reach the objects of `named`, which may be current elsewhere.
class Borrowed {
public:
    explicit Borrowed(Context& named) : context(this_thread.context) {
        if (context && context->share_group == named.share_group)
            return;
        const std::lock_guard lock(state_mutex);
        taken_ = !std::exchange(named.is_in_use, true);
        context = taken_ ? &named : nullptr;
    }
    Borrowed(const Borrowed&) = delete;
    Borrowed& operator=(const Borrowed&) = delete;
    ~Borrowed() {
        if (const std::lock_guard lock(state_mutex); taken_)
            context->is_in_use = false;
    }

    Context* context; // null if there is none

private:
    bool taken_ = false;
};

} // namespace

template <class Word>
EGLImage create_image(Session& session, Context* context, EGLenum target, EGLClientBuffer buffer,
                      const Word* list) {
    if (target == EGL_LINUX_DMA_BUF_EXT) {
        return context || buffer ? fail(EGL_BAD_PARAMETER, "a dma-buf comes with no context or buffer")
                                 : import_dma_buf(session, attributes_of(list));
    }
    if (target == EGL_NATIVE_PIXMAP_KHR && session.display.platform == EGL_PLATFORM_GBM_KHR)
        return import_gbm_buffer(session, buffer);
    const GLenum gl_target = gl_target_of(target);
    if (gl_target == 0)
        return fail(EGL_BAD_PARAMETER, "not a source of images");
    if (!context)
        return fail(EGL_BAD_CONTEXT, "an image from GL needs a context");
    GLint level = 0;
    GLint slice = 0;
    for (const auto [name, value] : attributes_of(list)) {
        const auto number = static_cast<GLint>(std::clamp<EGLAttrib>(value, -1, INT32_MAX));
        if (name == EGL_GL_TEXTURE_LEVEL)
            level = number;
        else if (name == EGL_GL_TEXTURE_ZOFFSET)
            slice = gl_target == GL_TEXTURE_3D ? number : 0;
        else if (name != EGL_IMAGE_PRESERVED) // texels always are
            return fail(EGL_BAD_PARAMETER, "not an attribute of an image");
    }

    const Borrowed source(*context);
    if (!source.context)
        return fail(EGL_BAD_ACCESS, "the context is current on another thread");
    const auto name = static_cast<GLuint>(std::bit_cast<uintptr_t>(buffer));
    gl::Context& ctx = *source.context->gl;
    const gl::ExportResult result = gl_target == GL_RENDERBUFFER
                                        ? gl::export_renderbuffer(ctx, name)
                                        : gl::export_texture(ctx, gl_target, name, level, slice);
    switch (result.error) {
    case gl::ExportError::bad_parameter: return fail(EGL_BAD_PARAMETER, "not a complete object of this kind");
    case gl::ExportError::bad_match: return fail(EGL_BAD_MATCH, "the texture has no such level");
    case gl::ExportError::bad_access: return fail(EGL_BAD_ACCESS, "the object already shares its texels");
    case gl::ExportError::none: break;
    }
    source.context->pipe().flush(); // other contexts must find what has been put there
    return publish(*make_ref<Image>(session, result.image));
}

template EGLImage create_image(Session&, Context*, EGLenum, EGLClientBuffer, const EGLint*);
template EGLImage create_image(Session&, Context*, EGLenum, EGLClientBuffer, const Wide*);

Ref<gl::SharedImage> find_shared_image(void* handle) {
    const Ref<Object> object = find_object(handle, Image::object_type);
    return object ? static_cast<Image&>(*object).shared : nullptr;
}

} // namespace tepui::egl
