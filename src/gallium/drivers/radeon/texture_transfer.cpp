// Copies to, from and between textures. Each is a dispatch that moves elements as integers.
#include "gallium/drivers/radeon/context.hpp"
#include "gallium/drivers/radeon/texture.hpp"

#include <new>

namespace tepui::radeon {

// One end of a copy: a region of a texture, or else rows in memory.
struct CopySide {
    const pipe::TextureRegion* region = nullptr;
    Place memory;
    size_t row_stride = 0;
    size_t layer_stride = 0;
    bool is_staging = false; // the memory is the batch's own
};

namespace {

using pipe::TextureRegion;

constexpr size_t words_a_dispatch = 96;

const format::Description& element_format(const TextureRegion& region) {
    return describe(pipe::transfer_format(region.texture->description.format, region.aspect));
}

// The region's size in elements.
pipe::Box elements_of(const TextureRegion& region) {
    const format::Description& format = element_format(region);
    return {.width = div_round_up<int32_t>(region.box.width, format.block_width),
            .height = div_round_up<int32_t>(region.box.height, format.block_height),
            .depth = region.box.depth};
}

// A shader's view of blocks as texels would have the wrong sizes for levels, so it gets one surface at a
// time.
bool goes_by_layer(const CopySide& side) {
    return side.region && element_format(*side.region).is_compressed();
}

size_t extra_words(const TextureRegion& region) {
    return element_format(region).is_compressed() ? words_a_dispatch * region.box.depth : 0;
}

Storage& storage_of(const CopySide& side) {
    return side.region ? *downcast(*side.region->texture).backing().storage : *side.memory.storage;
}

// A side as the copying shader takes it.
struct BoundSide {
    CopyEnd kind = CopyEnd::buffer;
    ImageDescriptor descriptor = {};
    std::array<uint32_t, 3> placement = {};
};

CopyEnd end_for(amd::ImageType::Value type) {
    switch (type) {
    case amd::ImageType::IMG_2D_ARRAY: return CopyEnd::d2_array;
    case amd::ImageType::IMG_3D: return CopyEnd::d3;
    case amd::ImageType::IMG_2D_MSAA: return CopyEnd::multisample;
    case amd::ImageType::IMG_2D_MSAA_ARRAY: return CopyEnd::multisample_array;
    default: return CopyEnd::d2;
    }
}

BoundSide bind_region(const TextureRegion& region, unsigned layer) {
    const Texture& texture = downcast(*region.texture);
    const format::Description& format = element_format(region);
    Image image = texture.image(region.aspect, raw_format(format.block_bytes));
    image.first_level = image.last_level = region.level;
    layer += region.box.z;
    if (format.is_compressed()) {
        const Plane::Level level = texture.backing().main.locate(region.level, layer);
        image = {.address = texture.backing().storage->address + level.offset,
                 .tiling = image.tiling,
                 .extent = level.extent,
                 .levels = level.levels,
                 .format = image.format,
                 .first_level = level.level,
                 .last_level = level.level};
    }
    return {end_for(image.type),
            image.descriptor(),
            {word_of(region.box.x / format.block_width), word_of(region.box.y / format.block_height), layer}};
}

size_t bytes_spanned(const CopySide& side, const pipe::Box& size, unsigned element_bytes) {
    return (size.depth - 1) * side.layer_stride + (size.height - 1) * side.row_stride +
           size_t{element_bytes} * size.width;
}

BoundSide bind_side(const CopySide& side, const pipe::Box& size, unsigned element_bytes, unsigned layer) {
    if (side.region)
        return bind_region(*side.region, layer);
    BoundSide bound = {.placement = {1, word_of(side.row_stride / element_bytes),
                                     word_of(side.layer_stride / element_bytes)}};
    std::ranges::copy(element_buffer(side.memory.address + layer * side.layer_stride,
                                     bytes_spanned(side, size, element_bytes),
                                     hardware_format(raw_format(element_bytes)), element_bytes),
                      bound.descriptor.begin());
    return bound;
}

// The region with no gaps, and no memory yet.
CopySide packed(const TextureRegion& region, size_t largest) {
    const pipe::Box size = elements_of(region);
    const size_t row_stride = size_t{element_format(region).block_bytes} * size.width;
    if (uint64_t{row_stride} * size.height * size.depth > largest)
        throw std::bad_alloc();
    return {.row_stride = row_stride, .layer_stride = row_stride * size.height};
}

CopySide in_buffer(const pipe::BufferPixels& pixels) {
    return {nullptr, downcast(*pixels.buffer).place() + pixels.offset, pixels.row_stride,
            pixels.layer_stride};
}

} // namespace

// The batch has been prepared.
void Context::copy_elements(const CopySide& dst, const CopySide& src, const pipe::Box& size) {
    const TextureRegion& region = dst.region ? *dst.region : *src.region;
    const unsigned element_bytes = element_format(region).block_bytes;
    const uint32_t samples = region.texture->description.samples;
    pipe::Box step = size;
    if (goes_by_layer(dst) || goes_by_layer(src))
        step.depth = 1;

    interrupt_draws();
    recorder_.begin_transfer(storage_of(dst), src.is_staging ? nullptr : &storage_of(src));
    for (int32_t layer = 0; layer < size.depth; layer += step.depth) {
        const BoundSide from = bind_side(src, step, element_bytes, layer);
        const BoundSide to = bind_side(dst, step, element_bytes, layer);
        const std::array<ImageDescriptor, 2> images = {from.descriptor, to.descriptor};
        const CopyConstants constants = {from.placement, word_of(size.width), to.placement,
                                         word_of(size.height), word_of(std::countr_zero(samples))};
        bindings_.set(Table::images, &images, sizeof images);
        bindings_.set(Table::constants, &constants, sizeof constants);
        launch(screen_->copy_programs.get(queue_, from.kind, to.kind),
               {{div_round_up(constants.width, copy_group_size),
                 div_round_up(constants.height, copy_group_size), step.depth * samples}});
    }
}

pipe::Pixels Context::upload(const TextureRegion& region) {
    CopySide staged = packed(region, screen_->caps().max_buffer_size);
    prepare(extra_words(region));
    staged.memory = recorder_.allocate(staged.layer_stride * region.box.depth);
    staged.is_staging = true;
    copy_elements({&region}, staged, elements_of(region));
    return {staged.memory.data, staged.row_stride, staged.layer_stride};
}

pipe::Pixels Context::download(const TextureRegion& region) {
    CopySide staged = packed(region, screen_->caps().max_buffer_size);
    staged.memory = readback_storage(downloaded_, staged.layer_stride * region.box.depth);
    prepare(extra_words(region));
    copy_elements(staged, {&region}, elements_of(region));
    finish_with(*staged.memory.storage);
    return {staged.memory.data, staged.row_stride, staged.layer_stride};
}

void Context::copy_to_texture(const TextureRegion& dst, const pipe::BufferPixels& src) {
    prepare(extra_words(dst));
    copy_elements({&dst}, in_buffer(src), elements_of(dst));
}

void Context::copy_from_texture(const pipe::BufferPixels& dst, const TextureRegion& src) {
    const CopySide rows = in_buffer(dst);
    const pipe::Box size = elements_of(src);
    prepare(extra_words(src));
    copy_elements(rows, {&src}, size);
    downcast(*dst.buffer)
        .add_contents(dst.offset, bytes_spanned(rows, size, element_format(src).block_bytes));
}

void Context::copy_texture(const TextureRegion& dst, const TextureRegion& src) {
    TextureRegion to = dst;
    TextureRegion from = src;
    to.box.depth = from.box.depth;
    for (const unsigned aspect : SetBits(pipe::aspects_of(src.texture->description.format).bits())) {
        to.aspect = from.aspect = static_cast<pipe::Aspect>(aspect);
        prepare(extra_words(to) + extra_words(from));
        copy_elements({&to}, {&from}, elements_of(from));
    }
}

void Context::blit(const pipe::Blit& blit) {
    const std::optional<aux::PlainCopy> plain = aux::as_plain_copy(blit);
    if (plain && blit.src.texture->description.samples == blit.dst.texture->description.samples)
        return copy_texture(plain->dst, plain->src);
    // Within one surface, the framebuffer may not change, so nothing else would place a barrier.
    if (blit.src.texture == blit.dst.texture)
        memory_barrier();
    blitter_.blit(blit);
    if (blit.src.texture == blit.dst.texture)
        memory_barrier();
}

void Context::generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) {
    blitter_.generate_mipmaps(texture, base, last);
}

} // namespace tepui::radeon
