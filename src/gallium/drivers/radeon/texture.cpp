#include "gallium/drivers/radeon/texture.hpp"

namespace tepui::radeon {
namespace {

using amd::ImageType;
using pipe::Aspect;
using pipe::TextureTarget;

// A view of one layer of many is still an array to the hardware, or else its layer would be read as a pitch.
ImageType::Value image_type(const pipe::TextureDescription& texture, TextureTarget view) {
    using enum TextureTarget;
    const bool is_array = texture.depth > 1 || view == d1_array || view == d2_array;
    if (texture.target == d3)
        return ImageType::IMG_3D;
    if (view == cube || view == cube_array)
        return ImageType::IMG_CUBE;
    if (view == d1 || view == d1_array)
        return is_array ? ImageType::IMG_1D_ARRAY : ImageType::IMG_1D;
    if (texture.samples > 1)
        return is_array ? ImageType::IMG_2D_MSAA_ARRAY : ImageType::IMG_2D_MSAA;
    return is_array ? ImageType::IMG_2D_ARRAY : ImageType::IMG_2D;
}

} // namespace

Backing::Backing(const pipe::TextureDescription& texture, Tiling tiling)
    : main(texture, pipe::transfer_format(texture.format, Aspect::depth), tiling), stencil(main),
      size(main.size()) {
    if (pipe::aspects_of(texture.format).contains({Aspect::depth, Aspect::stencil})) {
        stencil = Plane(texture, pipe::Format::s8_uint, tiling);
        stencil.offset = size;
        size += stencil.size();
    }
}

Image Texture::image(Aspect aspect, pipe::Format format) const {
    const Plane& plane = backing_.plane(aspect);
    return {.address = backing_.address(plane),
            .tiling = plane.tiling,
            .type = image_type(description, TextureTarget::d2),
            .extent = {description.width, description.height},
            .pitch = backing_.pitch,
            .levels = description.levels,
            .samples = description.samples,
            .format = format,
            .last_layer = description.depth - 1};
}

void Texture::fill(TextureView& view) const {
    const pipe::ViewDescription& wanted = view.description;
    const Aspect aspect = wanted.aspects == Aspect::stencil ? Aspect::stencil : Aspect::color;
    Image seen = image(aspect, pipe::transfer_format(wanted.format, aspect));
    seen.type = image_type(description, wanted.target);
    seen.swizzle = wanted.swizzle;
    seen.first_level = wanted.first_level;
    seen.last_level = wanted.first_level + wanted.levels - 1;
    if (wanted.target != TextureTarget::d3) {
        seen.first_layer = wanted.first_layer;
        seen.last_layer = wanted.first_layer + wanted.layers - 1;
        seen.is_sliced = seen.type == ImageType::IMG_3D;
    }
    view.storage = backing_.storage.get();
    view.sampled = seen.descriptor();
    if (seen.type == ImageType::IMG_CUBE)
        seen.type = ImageType::IMG_2D_ARRAY;
    view.stored = seen.descriptor();
}

pipe::TextureView* Texture::view(const pipe::ViewDescription& wanted) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<TextureView>& view = views_[wanted];
    if (!view) {
        view = std::make_unique<TextureView>(pipe::TextureView{this, wanted});
        fill(*view);
    }
    return view.get();
}

void Texture::move_to(const Texture& other) {
    const std::lock_guard lock(mutex_);
    backing_ = other.backing_;
    for (const auto& [wanted, view] : views_) {
        if (view)
            fill(*view);
    }
}

} // namespace tepui::radeon
