#include "gallium/drivers/panfrost/texture.hpp"

#include "util/bits.hpp"

#include <cstring>

namespace tepui::panfrost {
namespace {

using pipe::Aspect;
using pipe::Format;
using pipe::TextureTarget;

constexpr unsigned surfaces_with_strides = 3;

uint32_t dimension_of(TextureTarget target) {
    switch (target) {
    case TextureTarget::d1:
    case TextureTarget::d1_array: return desc::Dimension::d1;
    case TextureTarget::d3: return desc::Dimension::d3;
    case TextureTarget::cube:
    case TextureTarget::cube_array: return desc::Dimension::cube;
    default: return desc::Dimension::d2;
    }
}

uint32_t sampled_format(const pipe::ViewDescription& view, const Backing& backing) {
    using enum pipe::Swizzle;
    if (view.aspects != Aspect::stencil)
        return hardware_format(view.format).pixel;
    if (backing.has_stencil_apart())
        return hardware_format(Format::r8_uint).pixel;
    return pixel_format(std::bit_cast<desc::PixelFormat>(hardware_format(Format::r8g8b8a8_uint).pixel).format,
                        {alpha, zero, zero, one});
}

std::array<uint32_t, 4> size_of(const pipe::TextureDescription& texture, const pipe::ViewDescription& view) {
    const pipe::Box box = texture.level_box(view.first_level);
    const uint32_t depth = view.target == TextureTarget::d3           ? box.depth
                           : view.target == TextureTarget::cube_array ? view.layers / 6
                                                                      : view.layers;
    return {static_cast<uint32_t>(box.width), view.target == TextureTarget::d1_array ? depth : box.height,
            depth};
}

} // namespace

Plane::Plane(const pipe::TextureDescription& texture, Format format, bool tiled, uint32_t start)
    : end(start), element_bytes(describe(format).block_bytes), samples(texture.samples) {
    const format::Description& block = describe(format);
    tile_shift = !tiled ? 0 : block.is_compressed() ? 2 : 4;
    for (unsigned level = 0; level < texture.levels; ++level) {
        const pipe::Box box = texture.level_box(level);
        const size_t tile_bytes = size_t{element_bytes} << 2 * tile_shift;
        const size_t across =
            div_round_up(block.row_bytes(box.width) / element_bytes, size_t{1} << tile_shift);
        const uint64_t down = div_round_up(block.block_rows(box.height), size_t{1} << tile_shift);
        const uint64_t row_stride = align_up(across * tile_bytes, surface_alignment);
        const uint64_t level_end = end + row_stride * down * samples * box.depth;
        if (level_end > INT32_MAX)
            throw std::bad_alloc();
        levels[level] = {end, static_cast<uint32_t>(row_stride), static_cast<uint32_t>(row_stride * down)};
        end = level_end;
    }
}

Backing::Backing(const pipe::TextureDescription& texture, bool tiled)
    : main(texture, pipe::transfer_format(texture.format, Aspect::depth), tiled),
      stencil(texture.format == Format::d32_sfloat_s8_uint ? Plane(texture, Format::s8_uint, tiled, main.end)
                                                           : main) {}

Texture::Texture(Queue& queue, const pipe::TextureDescription& description, Backing backing)
    : pipe::Texture(description), queue_(&queue), backing_(std::move(backing)),
      contents_(backing_.storage->is_shareable() ? ~0U : 0) {}

// Of a layer's surfaces, those of one level come together: the six faces, or the samples.
Ref<Storage> Texture::describe_view(const pipe::ViewDescription& view, const Backing& backing) const {
    const Plane& plane = backing.plane(view.aspects == Aspect::stencil ? Aspect::stencil : Aspect::color);
    const pipe::Box box = description.level_box(view.first_level);
    const uint32_t dimension = dimension_of(view.target);
    const bool is_volume = dimension == desc::Dimension::d3;
    const unsigned faces = dimension == desc::Dimension::cube ? 6 : 1;
    const unsigned layers = is_volume ? 1 : view.layers / faces, together = faces * plane.samples;
    const desc::Texture header{.last_x = box.width - 1U,
                               .last_y = box.height - 1U,
                               .last_z_or_sample = (is_volume ? box.depth : plane.samples) - 1U,
                               .last_layer = layers - 1,
                               .format = sampled_format(view, backing),
                               .dimension = dimension,
                               .layout = plane.is_tiled() ? desc::TextureLayout::tiled
                                                          : desc::TextureLayout::linear,
                               .surface_type = surfaces_with_strides,
                               .last_level = view.levels - 1U,
                               .swizzle = swizzle_bits(view.swizzle)};
    Ref<Storage> storage = queue_->allocate(
        Heap::upload, sizeof header + size_t{layers} * view.levels * together * sizeof(desc::Surface));
    std::memcpy(storage->data, &header, sizeof header);
    auto* surface = reinterpret_cast<desc::Surface*>(storage->data + sizeof header);
    for (unsigned layer = 0; layer < layers; ++layer) {
        const unsigned first = is_volume ? 0 : view.first_layer + layer * faces;
        for (unsigned level = view.first_level; level < view.first_level + view.levels; ++level) {
            for (unsigned index = 0; index < together; ++index)
                *surface++ = {backing.storage->address + plane.offset_of(level, first, index),
                              static_cast<int32_t>(plane.levels[level].row_stride),
                              static_cast<int32_t>(plane.levels[level].surface_bytes)};
        }
    }
    return storage;
}

pipe::TextureView* Texture::view(const pipe::ViewDescription& wanted) {
    const std::lock_guard lock(mutex_);
    if (const auto known = views_.find(wanted); known != views_.end())
        return known->second.get();
    auto view = std::make_unique<TextureView>(pipe::TextureView{this, wanted}, backing_.storage.get(),
                                              describe_view(wanted, backing_), size_of(description, wanted));
    return views_.emplace(wanted, std::move(view)).first->second.get();
}

void Texture::move_to(Backing backing) {
    const std::lock_guard lock(mutex_);
    std::vector<Ref<Storage>> descriptors;
    descriptors.reserve(views_.size());
    for (const auto& [wanted, view] : views_)
        descriptors.push_back(describe_view(wanted, backing));
    backing_ = std::move(backing);
    auto next = descriptors.begin();
    for (const auto& [wanted, view] : views_) {
        view->storage = backing_.storage.get();
        view->descriptor = std::move(*next++);
    }
    if (backing_.storage->is_shareable())
        contents_ = ~0U;
}

} // namespace tepui::panfrost
