// GL's internal formats, and the formats in which a screen stores them.
#pragma once

#include <span>

#include "gallium/pipe/screen.hpp"
#include "gl/types.hpp"

namespace tepui::gl {

class Device;

enum class FormatTrait : uint8_t {
    renderable,
    image,        // may be bound to an image unit, even in ES
    reinterprets, // may be copied to other formats of its size that have this trait
};

struct InternalFormat {
    GLenum16 sized;
    GLenum16 client_format; // the `format` of its pixels, such as GL_RG_INTEGER; it also names the channels
    pipe::Format layout;    // its bits, exactly; luminance and alpha fill the channels from red
    Flags<FormatTrait, uint8_t> traits;
    std::array<GLenum16, 3> types; // of its pixels, the exact one first; none if it can't be encoded
    GLenum16 unsized;              // the unsized format that means this one when given types[0], if any

    const format::Description& description() const { return format::describe(layout); }
    bool is_compressed() const { return description().is_compressed(); }
    bool is_integer_color() const { return description().is_color() && description().is_integer(); }
    // GL_RGBA, GL_INTENSITY and so on, for integers too.
    GLenum base_format() const;
    // Whether its channels aren't red, green, blue and alpha.
    bool is_legacy() const;
    // Where GL's red, green, blue and alpha are found in `layout`.
    pipe::Swizzles swizzle() const;
    // The sizes of GL's red, green, blue and alpha. Luminance counts as red.
    std::array<uint8_t, 4> color_bits() const;
    // GL_UNSIGNED_NORMALIZED, GL_FLOAT and so on.
    GLenum component_type() const;
};

std::span<const InternalFormat> internal_formats();
// Each of these returns null if there is no such format.
const InternalFormat* find_sized_format(GLenum sized);
// Sized, and known to the context.
const InternalFormat* find_sized_format(const Context& ctx, GLenum sized);
// What glTexImage makes of a sized or unsized format, given pixels of this format and type.
const InternalFormat* match_format(GLenum internal_format, GLenum format, GLenum type);
// The colour format whose channels have these sizes, in whatever order they are stored.
const InternalFormat* find_surface_format(pipe::Format stored, bool has_alpha);
bool is_unsized_format(GLenum internal_format);
// Desktop GL has more of those, and some that ask for any compression, which they don't get.
bool is_generic_format(GLenum internal_format);
bool is_generic_compressed(GLenum internal_format);
// What desktop GL makes of any internal format, sized or not.
const InternalFormat* find_desktop_format(const Context& ctx, GLenum internal_format);
// Alpha is stored in red, where it can't be blended, until it is drawn to. Other formats have one form.
const InternalFormat& drawable_form(const InternalFormat& format);
bool is_desktop_image_format(const InternalFormat& format);

// An internal format on a screen. `stored` may have more channels or bits than GL's format, or be decoded.
// A padding alpha channel holds anything: whoever reads it must read one instead.
struct StorageFormat {
    const InternalFormat* gl = nullptr;
    pipe::Format stored = pipe::Format::none;
    pipe::Usages usages; // of `stored`
    uint8_t sample_counts = 0;
    bool may_be_drawn = false; // as far as the API goes

    bool is_renderable() const {
        return may_be_drawn && usages.any({pipe::Usage::color_target, pipe::Usage::depth_stencil_target});
    }
    bool is_filterable() const { return usages.has(pipe::Usage::filtered); }
    bool has_padding_alpha() const {
        return format::describe(stored).has_alpha() && gl->color_bits()[3] == 0;
    }
    // The counts above one with which it can be drawn to, as a mask.
    unsigned multisample_counts() const { return is_renderable() ? sample_counts & ~1U : 0; }
};

// GPUs don't store three equal channels well, if at all.
pipe::Format padded_to_four_channels(pipe::Format format);
StorageFormat choose_storage(const Device& device, const InternalFormat& format);
bool suits_images(const StorageFormat& format);
StorageFormat storage_as(const pipe::Screen& screen, const InternalFormat& format, pipe::Format stored);

} // namespace tepui::gl
