// Framebuffer objects and the default framebuffer.
#pragma once

#include "gl/object.hpp"
#include "gl/texture/image.hpp"

namespace tepui::gl {

class Drawable;
class Renderbuffer;
class Texture;

// Attachment points are numbered like the bits of a pipe::AttachmentMask.
inline constexpr unsigned depth_point = pipe::max_color_targets;
inline constexpr unsigned stencil_point = depth_point + 1;
inline constexpr unsigned attachment_point_count = stencil_point + 1;

// A drawable's back buffer, or its only one, is at point 0.
inline constexpr unsigned front_point = 1;

constexpr bool names_front(GLenum buffer) {
    return buffer == GL_FRONT || buffer == GL_FRONT_LEFT || buffer == GL_LEFT || buffer == GL_FRONT_AND_BACK;
}

// What the program attached.
struct Attachment {
    Ref<Object> object; // a texture or a renderbuffer
    GLenum16 type = GL_NONE;
    uint8_t level = 0;
    uint8_t face = 0;
    GLint layer = 0;
    bool is_layered = false;
    bool operator==(const Attachment&) const = default;
};

// What an attachment refers to now. Undefined if that is nothing.
struct AttachedImage : ImageDescription {
    pipe::Surface surface;
};

class Framebuffer : public Object {
public:
    // The size and so on of a framebuffer without attachments.
    struct Defaults {
        GLint width = 0;
        GLint height = 0;
        GLint samples = 0;
        GLint layers = 0;
        GLint fixed_sample_locations = 0;
    };

    struct Resolved {
        GLenum16 status = GL_NONE;
        uint8_t samples = 0; // zero unless multisampled
        bool flipped = false;
        bool converts_srgb = false;
        uint16_t layers = 1;
        std::array<AttachedImage, attachment_point_count> images;
        pipe::Framebuffer pipe; // of the draw buffers, if complete; only layer 0 without Caps::geometry
    };

    explicit Framebuffer(GLuint name);

    bool is_default() const { return name == 0; }
    // Call after changing any public member.
    void changed(Context& ctx);
    bool uses_front() const;

    // The status and the formats. For a default framebuffer this doesn't fetch the drawable's buffers.
    const Resolved& describe(Context& ctx);
    // Everything, for drawing or reading. Null, with the error raised, if the framebuffer is incomplete.
    const Resolved* prepare(Context& ctx);

    // As of the last `describe` or `prepare`. Null if the buffer is GL_NONE or has nothing attached.
    const AttachedImage* read_image() const { return selected_image(read_buffer); }
    const AttachedImage* draw_image(unsigned index) const;
    bool has_float_colors() const; // or integers: those that aren't fixed-point
    // The views of one layer, of the attachments that have it.
    pipe::Framebuffer layer(unsigned index) const { return views(index, 1); }

    std::array<Attachment, attachment_point_count> attachments;
    std::array<GLenum16, pipe::max_color_targets> draw_buffers = {};
    GLenum16 read_buffer;
    Defaults defaults;

private:
    const AttachedImage* selected_image(GLenum buffer) const;
    Drawable* drawable(const Context& ctx) const;
    void describe_drawable(Context& ctx);
    void resolve_attachments(Context& ctx);
    GLenum completeness(const Context& ctx) const;
    GLenum layer_completeness() const;

    pipe::Framebuffer views(unsigned first_layer, unsigned layers) const;
    void make_views(const Context& ctx, ImageSize size);

    Resolved resolved_;
    bool has_two_buffers_ = false;           // its drawable
    std::optional<uint64_t> resolved_epoch_; // of the share group's textures
};

// Raises an error for a bad target.
Framebuffer* bound_framebuffer(Context& ctx, GLenum target);
// Likewise, and for a default framebuffer.
Framebuffer* bound_framebuffer_object(Context& ctx, GLenum target);
// The points that a token names in a framebuffer object. Raises an error if it names none.
std::optional<pipe::AttachmentMask> attachment_points(Context& ctx, GLenum token);
// For a texture or renderbuffer that is being deleted.
void detach_from_bound_framebuffers(Context& ctx, const Object& object);

unsigned max_color_attachments(const Context& ctx);
uint32_t largest_renderbuffer(const Context& ctx);

bool converts_srgb(const Context& ctx);

} // namespace tepui::gl
