// An image: one level of a texture or of a cube face, a renderbuffer, or a buffer of a drawable.
#pragma once

#include "gl/texture/internal_format.hpp"

namespace tepui::gl {

struct ImageSize {
    GLsizei width = 0;
    GLsizei height = 0;
    GLsizei depth = 1; // slices or layers
    bool operator==(const ImageSize&) const = default;

    bool is_negative() const { return width < 0 || height < 0 || depth < 0; }
    bool is_empty() const { return width == 0 || height == 0 || depth == 0; }
    pipe::Box box() const { return {0, 0, 0, width, height, depth}; }
    bool contains(const pipe::Box& box) const {
        const auto within = [](int32_t start, int32_t count, int32_t size) {
            return start >= 0 && count >= 0 && count <= size - start;
        };
        return within(box.x, box.width, width) && within(box.y, box.height, height) &&
               within(box.z, box.depth, depth);
    }
};

inline ImageSize size_of(const pipe::Box& box) {
    return {box.width, box.height, box.depth};
}

// What GL knows of an image, apart from its texels.
struct ImageDescription {
    StorageFormat format;
    GLenum16 internal_format = GL_NONE; // as the program named it, perhaps unsized
    ImageSize size;
    uint8_t samples = 0; // zero unless multisampled
    bool fixed_sample_locations = true;

    bool is_defined() const { return format.gl != nullptr; }
    bool is_sized() const { return internal_format == format.gl->sized; }
    // The sizes of red, green, blue, alpha, depth and stencil; all zero if the image is undefined.
    std::array<uint8_t, 6> channel_bits() const;
    // Storage for this image alone, in which it is level 0.
    pipe::TextureDescription storage(pipe::TextureTarget target) const {
        return {.target = target,
                .format = format.stored,
                .samples = std::max<uint8_t>(samples, 1),
                .width = static_cast<uint32_t>(size.width),
                .height = static_cast<uint32_t>(size.height),
                .depth = target == pipe::TextureTarget::cube ? 6 : static_cast<uint32_t>(size.depth)};
    }
};

struct Image : ImageDescription {
    // Where the texels are. The texture is null exactly when the image is undefined or empty.
    Ref<pipe::Texture> texture;
    uint8_t level = 0;
    uint16_t layer = 0;
    // The blocks of a compressed image that is stored decoded, for copies. Empty until first written.
    std::vector<std::byte> blocks;

    pipe::TextureRegion region(pipe::Box box, pipe::Aspect aspect = pipe::Aspect::color) const {
        box.z += layer;
        return {texture.get(), level, box, aspect};
    }
    pipe::Surface surface(unsigned slice = 0) const {
        return {texture.get(), format.stored, level, layer + slice};
    }
    bool is_decoded() const { return format.gl->is_compressed() && format.stored != format.gl->layout; }
};

// Of colour, to start with. Nothing is decoded or encoded as sRGB.
pipe::Blit blit_between(pipe::Surface to, const pipe::Rect& to_area, pipe::Surface from,
                        const pipe::Rect& from_area);

// The least supported count that isn't below `wanted`. Raises an error if there is none.
std::optional<uint8_t> round_up_samples(Context& ctx, const StorageFormat& format, GLsizei wanted);
// The storage of a format that may be drawn to. Raises an error for any other.
std::optional<StorageFormat> renderable_storage(Context& ctx, GLenum internal_format);

} // namespace tepui::gl
