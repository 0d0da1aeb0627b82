// Whether a texture is complete, and the view through which shaders then sample it.
#include "gl/context.hpp"
#include "gl/texture/texture.hpp"

namespace tepui::gl {
namespace {

Demands demands_met_by(const Context& ctx, const Image& image, pipe::Aspect aspect) {
    const format::Description& description = image.format.gl->description();
    Demands met;
    if (aspect == pipe::Aspect::depth) {
        met = {Demand::floats, Demand::shadow, Demand::comparison, Demand::filtered_comparison};
        // ES 3 forbids filtering depth values; OES_depth_texture's unsized formats allow it.
        met.set(Demand::filtering, (ctx.is_desktop() || !image.is_sized()) && image.format.is_filterable());
    } else if (aspect == pipe::Aspect::stencil || description.numeric == format::Numeric::uint) {
        met = Demand::unsigned_integers;
    } else if (description.numeric == format::Numeric::sint) {
        met = Demand::signed_integers;
    } else {
        met = Demand::floats;
        met.set({Demand::filtering, Demand::filtered_comparison}, image.format.is_filterable());
    }
    // The result is undefined, but desktop programs read integers of either sign with one sampler.
    if (ctx.is_desktop() && aspect == pipe::Aspect::color && description.is_integer())
        met |= {Demand::signed_integers, Demand::unsigned_integers};
    return met;
}

// The program's swizzle, applied after the one that the format needs.
pipe::Swizzles sampling_swizzle(const InternalFormat& format, pipe::Swizzles swizzle) {
    using enum pipe::Swizzle;
    const pipe::Swizzles inner = format.swizzle();
    for (pipe::Swizzle& channel : swizzle) {
        if (channel <= alpha)
            channel = inner[static_cast<size_t>(channel)];
    }
    return swizzle;
}

} // namespace

GLenum depth_mode_of(const Context& ctx, const Texture& texture) {
    const GLenum mode = texture.parameters().depth_mode;
    return !ctx.is_compatibility() ? GL_RED : mode != GL_NONE ? mode : GL_LUMINANCE;
}

std::optional<Texture::Levels> Texture::levels() const {
    auto base = static_cast<unsigned>(parameters_.base_level);
    auto limit = static_cast<unsigned>(parameters_.max_level);
    if (immutable_levels_ != 0) {
        base = std::min(base, immutable_levels_ - 1U);
        limit = std::min(limit, immutable_levels_ - 1U);
    }
    const Image* first = image(base);
    if (!first || first->size.is_empty())
        return std::nullopt;
    for (unsigned face = 1; face < faces(); ++face) {
        const Image* other = image(base, face);
        if (!other || other->format.gl != first->format.gl || other->size != first->size)
            return std::nullopt;
    }
    return Levels{base, std::clamp(limit, base, base + chain_length(target, first->size) - 1)};
}

bool Texture::is_mipmap_complete(Levels levels) const {
    if (immutable_levels_ != 0)
        return true;
    const Image& first = *image(levels.base);
    for (unsigned level = levels.base + 1; level <= levels.last; ++level) {
        const ImageSize size = minified(target, first.size, level - levels.base);
        for (unsigned face = 0; face < faces(); ++face) {
            const Image* other = image(level, face);
            if (!other || other->format.gl != first.format.gl || other->size != size)
                return false;
        }
    }
    return parameters_.base_level <= parameters_.max_level;
}

Texture::Sampling Texture::make_sampling(const Context& ctx, Levels levels) const {
    const Image& base = *image(levels.base);
    const format::Description& description = base.format.gl->description();
    pipe::Aspect aspect = description.has_depth() ? pipe::Aspect::depth : pipe::Aspect::color;
    if (description.has_stencil() && (parameters_.samples_stencil || !description.has_depth()))
        aspect = pipe::Aspect::stencil;
    InternalFormat shown = *base.format.gl;
    if (aspect == pipe::Aspect::depth)
        shown.client_format = ctx.is_desktop()  ? depth_mode_of(ctx, *this)
                              : base.is_sized() ? GL_RED
                                                : GL_LUMINANCE;
    pipe::TextureView* view = base.texture->view({
        .target = target_info(target).pipe,
        .format = base.format.stored,
        .aspects = aspect,
        .first_level = base.level,
        .levels = static_cast<uint8_t>(levels.last - levels.base + 1),
        .swizzle = sampling_swizzle(shown, parameters_.swizzle),
        .first_layer = base.layer,
        .layers = static_cast<uint16_t>(target == TextureTarget::d3 ? 1 : base.size.depth * faces()),
    });
    return {view, demands_met_by(ctx, base, aspect), static_cast<GLenum16>(shown.base_format())};
}

// Everything that any sampler could read is gathered at once, so that contexts which only sample a settled
// texture never change it under one another.
void Texture::settle_slowly(Context& ctx) {
    const std::lock_guard lock(ctx.share.mutex);
    if (settled_.load(std::memory_order_relaxed))
        return;
    sampling_ = {};
    if (std::optional<Levels> used = levels()) {
        const bool has_mipmaps = is_mipmap_complete(*used);
        if (!has_mipmaps)
            used->last = used->base;
        if (!is_gathered(*used)) {
            changed(ctx);
            move_levels(ctx, *used, gathering_place(ctx, *used));
            // Other contexts have no reason to wait for a copy that the program didn't ask for.
            if (!ctx.share.has_one_owner())
                ctx.pipe.flush();
        }
        sampling_ = make_sampling(ctx, *used);
        sampling_.meets.set(Demand::mipmaps, has_mipmaps);
    }
    settled_.store(true, std::memory_order_release);
}

} // namespace tepui::gl
