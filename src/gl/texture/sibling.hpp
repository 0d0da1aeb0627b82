// Images that textures and renderbuffers share, across contexts: what EGL images and pbuffers need of GL.
#pragma once

#include "gallium/auxiliary/video_frame.hpp"
#include "gl/frontend.hpp"
#include "gl/texture/image.hpp"

namespace tepui::gl {

// Keeps its texels alive whatever becomes of the object that it was made from.
class SharedImage : public RefCounted {
public:
    SharedImage(Ref<pipe::Screen> screen, Image image) : screen(std::move(screen)), image(std::move(image)) {}

    const Ref<pipe::Screen> screen;
    const Image image;
    Ref<aux::VideoFrame> video; // if the image is its picture, which only external textures may show
};

// Named after the EGL errors that they become.
enum class ExportError : uint8_t { none, bad_parameter, bad_match, bad_access };

struct ExportResult {
    Ref<SharedImage> image;
    ExportError error = ExportError::none;
};

// The context must not be in use on another thread. `target` is GL_TEXTURE_2D, GL_TEXTURE_3D or a cube face.
ExportResult export_texture(Context& ctx, GLenum target, GLuint name, GLint level, GLint slice);
ExportResult export_renderbuffer(Context& ctx, GLuint name);

// A colour buffer that was made outside GL.
Image surface_image(const pipe::Screen& screen, const Ref<pipe::Texture>& color, bool has_alpha);

// Makes a pbuffer's colour buffer the only image of the bound 2D texture. Returns the texture, to be
// passed to release_surface_image, or null if it is immutable.
Ref<RefCounted> bind_surface_image(Context& ctx, const Ref<pipe::Texture>& color, bool has_alpha);
// Takes the buffer away again, unless the texture has been redefined since. `ctx` shares the texture.
void release_surface_image(Context& ctx, RefCounted& texture, const pipe::Texture& color);

} // namespace tepui::gl
