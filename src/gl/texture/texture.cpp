// Where a texture's images are stored.
//
// Invariant: all the images that one pipe texture holds are the same distance from their GL levels, so a
// place in it can be claimed by one image only.
#include "gl/texture/texture.hpp"

#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

SamplerState::Values initial_sampler_values(TextureTarget target) {
    SamplerState::Values values;
    if ((multisample_targets | TextureTarget::external | TextureTarget::rectangle).has(target)) {
        values.pipe.min_filter = values.pipe.mag_filter =
            multisample_targets.has(target) ? pipe::Filter::nearest : pipe::Filter::linear;
        values.pipe.mip_filter = pipe::MipFilter::none;
        values.pipe.wrap.fill(pipe::Wrap::clamp_to_edge);
    }
    return values;
}

// Gives an image a new place, with the texels that it had.
void relocate(Context& ctx, Image& image, const Ref<pipe::Texture>& texture, unsigned level, unsigned layer) {
    if (image.texture == texture)
        return;
    if (image.texture) {
        const pipe::Box origin = {.z = static_cast<int32_t>(layer)};
        ctx.pipe.copy_texture({texture.get(), level, origin}, image.region(image.size.box()));
    }
    image.texture = texture;
    image.level = level;
    image.layer = layer;
}

} // namespace

Texture::Texture(GLuint name, TextureTarget target)
    : Object(name), target(target), sampler(initial_sampler_values(target)) {}

const Image* Texture::image(unsigned level, unsigned face) const {
    if (level >= images_.size() / faces())
        return nullptr;
    const Image& image = images_[level * faces() + face];
    return image.is_defined() ? &image : nullptr;
}

Image& Texture::slot(unsigned level, unsigned face) {
    images_.resize(std::max(images_.size(), size_t{level + 1} * faces()));
    return images_[level * faces() + face];
}

void Texture::changed(Context& ctx) {
    settled_.store(false, std::memory_order_relaxed);
    ctx.share.changed(Shared::textures);
}

void Texture::set_parameters(Context& ctx, const Parameters& parameters) {
    if (parameters == parameters_)
        return;
    const std::lock_guard lock(ctx.share.mutex);
    parameters_ = parameters;
    changed(ctx);
}

Ref<pipe::Texture> Texture::create_storage(Context& ctx, const ImageDescription& first,
                                           unsigned levels) const {
    pipe::TextureDescription description = first.storage(target_info(target).pipe);
    description.levels = levels;
    description.storage_image = is_stored_to_ && first.samples == 0 && suits_images(first.format);
    return ctx.screen.create_texture(description);
}

Texture::Place Texture::find_place(Context& ctx, unsigned level, const ImageDescription& description) const {
    if (description.size.is_empty())
        return {};
    for (size_t i = 0; i < images_.size(); ++i) {
        const Image& other = images_[i];
        if (!other.texture)
            continue;
        const pipe::TextureDescription& storage = other.texture->description;
        const size_t candidate = other.level + level - i / faces(); // wraps if it would precede the first
        if (candidate >= storage.levels || storage.format != description.format.stored ||
            storage.samples != std::max<uint8_t>(description.samples, 1))
            continue;
        pipe::Box box = storage.level_box(candidate);
        box.depth /= static_cast<int32_t>(faces());
        if (size_of(box) == description.size)
            return {other.texture, static_cast<unsigned>(candidate)};
    }
    // Leave room for smaller levels, unless the texture shows that it will have none.
    const bool alone = level == 0 && (!sampler.demands().has(Demand::mipmaps) || parameters_.max_level == 0 ||
                                      !description.format.gl->description().is_color());
    return {create_storage(ctx, description, alone ? 1 : chain_length(target, description.size))};
}

void Texture::separate_images(Context& ctx) {
    changed(ctx);
    for (size_t i = 0; i < images_.size(); ++i) {
        if (Image& image = images_[i]; image.texture)
            relocate(ctx, image, create_storage(ctx, image, 1), 0, i % faces());
    }
    sharing_ = Sharing::none;
}

Image& Texture::define(Context& ctx, unsigned level, unsigned face, const ImageDescription& given) {
    const ImageDescription description = as_stored(ctx, given);
    const std::lock_guard lock(ctx.share.mutex);
    if (sharing_ != Sharing::none)
        separate_images(ctx);
    Image& image = slot(level, face);
    // Video players define the same image again for every frame.
    if (image.format.gl == description.format.gl && image.internal_format == description.internal_format &&
        image.size == description.size && image.samples == description.samples &&
        image.fixed_sample_locations == description.fixed_sample_locations &&
        image.format.stored == description.format.stored)
        return image;
    const Place place = find_place(ctx, level, description);
    image = {description, place.texture, static_cast<uint8_t>(place.level), static_cast<uint16_t>(face)};
    changed(ctx);
    return image;
}

// Describes the levels after the base as its mipmaps. They are left without a place.
void Texture::describe_chain(Levels levels, ImageDescription first) {
    for (unsigned level = levels.base + 1; level <= levels.last; ++level) {
        first.size = minified(target, first.size, 1);
        for (unsigned face = 0; face < faces(); ++face)
            slot(level, face) = {first};
    }
}

void Texture::make_immutable(Context& ctx, unsigned levels, const ImageDescription& given) {
    const ImageDescription description = as_stored(ctx, given);
    const std::lock_guard lock(ctx.share.mutex);
    const Place place = {create_storage(ctx, description, levels)};
    images_ = std::vector<Image>(size_t{levels} * faces(), Image{description});
    describe_chain({0, levels - 1}, description);
    move_levels(ctx, {0, levels - 1}, place);
    immutable_levels_ = levels;
    sharing_ = Sharing::none;
    changed(ctx);
}

bool Texture::is_gathered(Levels levels) const {
    const Ref<pipe::Texture>& storage = image(levels.base)->texture;
    return std::all_of(images_.data() + size_t{levels.base} * faces(),
                       images_.data() + size_t{levels.last + 1} * faces(),
                       [&](const Image& image) { return image.texture == storage; });
}

// Storage for all the levels: the base level's own, if that has room.
Texture::Place Texture::gathering_place(Context& ctx, Levels levels) const {
    const Image& base = *image(levels.base);
    const unsigned count = levels.last - levels.base + 1;
    if (!is_imported() && base.level + count <= base.texture->description.levels)
        return {base.texture, base.level};
    return {create_storage(ctx, base, count)};
}

void Texture::move_levels(Context& ctx, Levels levels, const Place& place) {
    for (unsigned level = levels.base; level <= levels.last; ++level) {
        for (unsigned face = 0; face < faces(); ++face)
            relocate(ctx, slot(level, face), place.texture, place.level + level - levels.base, face);
    }
}

void Texture::generate_mipmaps(Context& ctx, Levels levels) {
    std::unique_lock lock(ctx.share.mutex);
    if (!is_mipmap_complete(levels) || !is_gathered(levels)) {
        slot(levels.last, 0); // allocates now, so that nothing fails half-way
        const Place place = gathering_place(ctx, levels);
        changed(ctx);
        move_levels(ctx, {levels.base, levels.base}, place);
        describe_chain(levels, *image(levels.base));
        move_levels(ctx, levels, place);
        if (is_imported())
            sharing_ = Sharing::none;
    }
    const Image& base = *image(levels.base);
    lock.unlock();
    if (!base.format.usages.contains({pipe::Usage::filtered, pipe::Usage::color_target}) ||
        base.format.gl->is_compressed())
        return generate_mipmaps_on_cpu(ctx, *this, levels);
    ctx.pipe.generate_mipmaps(*base.texture, base.level, base.level + levels.last - levels.base);
}

void Texture::allow_image_access(Context& ctx) {
    const std::lock_guard lock(ctx.share.mutex);
    if (std::exchange(is_stored_to_, true))
        return;
    if (immutable_levels_ == 0)
        return separate_images(ctx);
    changed(ctx);
    move_levels(ctx, {0, immutable_levels_ - 1U}, {create_storage(ctx, *image(0), immutable_levels_)});
}

void Texture::allow_drawing(Context& ctx) {
    if (std::exchange(is_drawn_to_, true))
        return;
    for (size_t i = 0; i < images_.size(); ++i) {
        const Image old = images_[i];
        if (!old.texture || &drawable_form(*old.format.gl) == old.format.gl)
            continue;
        std::vector<uint8_t> bytes(size_t{1} * old.size.width * old.size.height * old.size.depth);
        const ClientPixels pixels = tight_pixels({GL_ALPHA, GL_UNSIGNED_BYTE}, old.size, bytes.data());
        read_image(ctx, old, old.size.box(), false, pixels);
        write_image(ctx, define(ctx, i / faces(), i % faces(), old), old.size.box(), pixels);
    }
}

ImageDescription Texture::as_stored(const Context& ctx, ImageDescription description) const {
    if (const InternalFormat& form = drawable_form(*description.format.gl);
        is_drawn_to_ && &form != description.format.gl)
        description.format = choose_storage(ctx.device, form);
    return description;
}

void Texture::import(Context& ctx, const Image* image) {
    const std::lock_guard lock(ctx.share.mutex);
    images_ = image ? std::vector{*image} : std::vector<Image>();
    sharing_ = image ? Sharing::imported : Sharing::none;
    changed(ctx);
}

} // namespace tepui::gl
