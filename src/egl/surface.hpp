// An EGL surface: a window or a pbuffer, and the attributes that the program gave it.
#pragma once

#include "egl/display.hpp"

namespace tepui::egl {

struct SurfaceAttributes {
    EGLint colorspace = EGL_GL_COLORSPACE_LINEAR;
    EGLint render_buffer = EGL_BACK_BUFFER;
    EGLint width = 0, height = 0;
    EGLint largest = EGL_FALSE;
    EGLint texture_format = EGL_NO_TEXTURE, texture_target = EGL_NO_TEXTURE;
    EGLint mipmap_texture = EGL_FALSE;
    // Beyond what EGL can ask for.
    std::optional<gl::DrawableConfig::Buffering> buffering;
    bool has_accumulation = false;
    bool is_linear_in_es = false;
    bool is_shared = false; // several threads may have it current
};

class Surface final : public Object {
public:
    static constexpr EGLenum object_type = EGL_OBJECT_SURFACE_KHR;
    static constexpr EGLint bad_handle = EGL_BAD_SURFACE;

    class Buffers;

    // A pbuffer, unless `native` is given.
    Surface(Session& owner, const Config& chosen, const SurfaceAttributes& given, Ref<wsi::Window> native);
    ~Surface() override;

    // What GL draws to. A surface outlives a GPU reset: its buffers are made anew on another device.
    // Null if the device can't present to the window. For a thread that has the surface in use.
    gl::Drawable* drawable_on(gl::Device& device);
    // Null unless this is a pbuffer with texels on that device.
    Ref<pipe::Texture> pbuffer_on(const gl::Device& device) const;
    // The size of the frame being drawn, or else of the next one.
    wsi::Size size() const;
    // False if the window is gone. `damage` has GL's coordinates.
    bool present(Context& context, std::span<const pipe::Rect> damage);
    // Of the buffer that `context` draws to next.
    uint32_t age(Context& context);

    const Config& config;
    const SurfaceAttributes attributes;
    const Ref<wsi::Window> window;
    std::atomic<EGLint> swap_interval = 1;
    std::atomic<EGLint> mipmap_level = 0;

    bool is_in_use = false; // guarded

    // Set by eglBindTexImage; guarded.
    struct TextureBinding {
        Ref<Context> context;
        Ref<RefCounted> texture;
        Ref<pipe::Texture> color;
    } binding;

private:
    bool show(pipe::Context& context, std::vector<pipe::Rect> damage);

    std::mutex mutex_; // for making the buffers
    Ref<gl::Device> device_;
    Ref<Buffers> buffers_;
    std::atomic<wsi::Size> frame_size_{}; // zero between a window's frames
};

} // namespace tepui::egl
