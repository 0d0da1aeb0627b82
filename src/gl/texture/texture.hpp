// Texture objects.
//
// The levels of a mutable texture may be defined in any order and at any size, so each image points to its
// own place in some pipe texture. A new image goes beside the others whenever it fits there. Before a
// changed texture is used it is settled: images that ended up apart are gathered, and the view is made.
#pragma once

#include "gallium/auxiliary/video_frame.hpp"
#include "gl/buffer/buffer.hpp"
#include "gl/texture/sampler.hpp"
#include "gl/texture/target.hpp"

namespace tepui::gl {

// What a buffer texture shows.
struct BufferTexels {
    uint32_t texels(const Context& ctx) const;

    IndexedBuffer source;
    const InternalFormat* format = find_sized_format(GL_R8);
};

class Texture : public Object {
public:
    struct Parameters {
        GLint base_level = 0;
        GLint max_level = 1000;
        pipe::Swizzles swizzle = pipe::no_swizzle;
        bool samples_stencil = false;
        bool generates_mipmaps = false;
        GLenum16 depth_mode = GL_NONE; // stands for the profile's default
        float priority = 1;
        bool operator==(const Parameters&) const = default;
    };

    struct Sampling {
        pipe::TextureView* view = nullptr; // null if the base level is incomplete
        Demands meets;                     // empty likewise
        GLenum16 base_format = GL_NONE;    // as a texture environment sees it
    };

    struct Levels {
        unsigned base;
        unsigned last;
    };

    Texture(GLuint name, TextureTarget target);

    unsigned faces() const { return target == TextureTarget::cube ? 6 : 1; }
    unsigned immutable_levels() const { return immutable_levels_; }
    // Whether the images came from an EGL image or a pbuffer.
    bool is_imported() const { return sharing_ == Sharing::imported; }
    // Null if the image is undefined.
    const Image* image(unsigned level, unsigned face = 0) const;
    Image* image(unsigned level, unsigned face = 0) {
        return const_cast<Image*>(std::as_const(*this).image(level, face));
    }

    const Parameters& parameters() const { return parameters_; }
    void set_parameters(Context& ctx, const Parameters& parameters);

    // The levels that a mipmap filter would read; nothing if the base level is incomplete.
    std::optional<Levels> levels() const;
    const Sampling& settle(Context& ctx) {
        if (!settled_.load(std::memory_order_acquire)) [[unlikely]]
            settle_slowly(ctx);
        return sampling_;
    }

    // Replaces one image with one whose texels are undefined.
    Image& define(Context& ctx, unsigned level, unsigned face, const ImageDescription& given);
    void make_immutable(Context& ctx, unsigned levels, const ImageDescription& given);
    void generate_mipmaps(Context& ctx, Levels levels);
    // Each of these moves the images, if need be, to storage that allows it.
    void allow_image_access(Context& ctx);
    void allow_drawing(Context& ctx);
    // Replaces every image with `image` as level 0, or with nothing.
    void import(Context& ctx, const Image* image);
    // Notes that others now share the storage, which redefining any image must leave to them.
    void mark_exported() { sharing_ = std::max(sharing_, Sharing::exported); }

    const TextureTarget target;
    BufferTexels buffer;
    Ref<aux::VideoFrame> video; // of an external texture; it is converted at each binding

private:
    enum class Sharing : uint8_t { none, exported, imported };

    struct Place {
        Ref<pipe::Texture> texture;
        unsigned level = 0;
    };

    void changed(Context& ctx);
    void settle_slowly(Context& ctx);
    bool is_mipmap_complete(Levels levels) const;
    Sampling make_sampling(const Context& ctx, Levels levels) const;

    Image& slot(unsigned level, unsigned face);
    Ref<pipe::Texture> create_storage(Context& ctx, const ImageDescription& first, unsigned levels) const;
    Place find_place(Context& ctx, unsigned level, const ImageDescription& description) const;
    void describe_chain(Levels levels, ImageDescription first);
    bool is_gathered(Levels levels) const;
    Place gathering_place(Context& ctx, Levels levels) const;
    void move_levels(Context& ctx, Levels levels, const Place& place);
    void separate_images(Context& ctx);
    ImageDescription as_stored(const Context& ctx, ImageDescription description) const;

    // Beside the start of `sampler`, so that a draw touches few cache lines.
    std::atomic<bool> settled_ = false;
    Sampling sampling_;

public:
    SamplerState sampler;

private:
    Parameters parameters_;
    uint8_t immutable_levels_ = 0;
    Sharing sharing_ = Sharing::none;
    bool is_stored_to_ = false, is_drawn_to_ = false;
    std::vector<Image> images_; // by level, then face
};

const BufferTexels& buffer_texture(const Context& ctx, unsigned unit);
// What a slot of the program in use shows: a sampler's, or from `first_image_slot` on an image's.
BufferTexels buffer_in_slot(const Context& ctx, unsigned slot);
BufferTexels buffer_image(const Context& ctx, unsigned unit);
inline constexpr unsigned first_image_slot = pipe::max_texture_slots;
// How depths are spread over the channels.
GLenum depth_mode_of(const Context& ctx, const Texture& texture);
// For a format that the GPU can't draw to or filter. The levels exist.
void generate_mipmaps_on_cpu(Context& ctx, Texture& texture, Texture::Levels levels);
// For GL_GENERATE_MIPMAP.
void texels_changed(Context& ctx, const ImageSlot& slot);

} // namespace tepui::gl
