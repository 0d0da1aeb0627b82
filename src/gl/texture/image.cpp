// What the makers of renderable images share.
#include "gl/texture/image.hpp"

#include "gl/context.hpp"
#include "util/bits.hpp"

namespace tepui::gl {

std::array<uint8_t, 6> ImageDescription::channel_bits() const {
    if (!is_defined())
        return {};
    const auto [red, green, blue, alpha] = format.gl->color_bits();
    return {
        red, green, blue, alpha, format.gl->description().depth.bits, format.gl->description().stencil.bits};
}

pipe::Blit blit_between(pipe::Surface to, const pipe::Rect& to_area, pipe::Surface from,
                        const pipe::Rect& from_area) {
    const auto corners = [](const pipe::Rect& area) {
        return pipe::Corners{area.x, area.y, area.x + area.width, area.y + area.height};
    };
    to.format = format::to_linear(to.format);
    from.format = format::to_linear(from.format);
    return {from, to, corners(from_area), corners(to_area), to_area};
}

std::optional<uint8_t> round_up_samples(Context& ctx, const StorageFormat& format, GLsizei wanted) {
    if (wanted == 0)
        return 0;
    // A legacy format gets its storage, and then makes its framebuffer unsupported.
    for (const unsigned bit :
         SetBits(format.gl->is_legacy() ? format.sample_counts & ~1U : format.multisample_counts())) {
        if (1 << bit >= wanted)
            return 1 << bit;
    }
    return ctx.fail(GL_INVALID_OPERATION, "the format doesn't support that many samples");
}

std::optional<StorageFormat> renderable_storage(Context& ctx, GLenum internal_format) {
    if (const InternalFormat* format = ctx.is_desktop() ? find_desktop_format(ctx, internal_format)
                                                        : find_sized_format(ctx, internal_format)) {
        if (const StorageFormat storage =
                choose_storage(ctx.device, ctx.is_desktop() ? drawable_form(*format) : *format);
            !is_generic_compressed(internal_format) &&
            (storage.is_renderable() || (ctx.is_desktop() && format->is_legacy())))
            return storage;
    }
    return ctx.fail(GL_INVALID_ENUM, "not a sized format that can be rendered to");
}

} // namespace tepui::gl
