// Copies to, from and between textures. The CPU tiles a texture that the GPU isn't using. One that is in use
// moves if that is cheap, and is otherwise drawn to. One that is often replaced or read back becomes linear,
// and its texels are then reached in place.
#include "gallium/drivers/panfrost/context.hpp"

namespace tepui::panfrost {
namespace {

using pipe::Aspect;
using pipe::Pixels;
using pipe::TextureRegion;

constexpr size_t largest_moved = 256 << 10;
constexpr size_t largest_kept_rows = 4 << 20;
constexpr size_t large_transfer = 64 << 10;
constexpr uint32_t transfers_before_untiling = 4;

const format::Description& element_format(const TextureRegion& region) {
    return describe(pipe::transfer_format(region.texture->description.format, region.aspect));
}

// Rows for the region, with no gaps.
Pixels rows_in(std::vector<std::byte>& memory, const TextureRegion& region,
               const format::Description& format) {
    const size_t row_stride = format.row_bytes(region.box.width),
                 layer_stride = row_stride * format.block_rows(region.box.height);
    const size_t bytes = layer_stride * region.box.depth;
    if (bytes > memory.size() || memory.size() > std::max(4 * bytes, largest_kept_rows))
        memory = std::vector<std::byte>(bytes);
    return {memory.data(), row_stride, layer_stride};
}

template <class Copy>
void for_each_layer(const TextureRegion& region, const Pixels& pixels, unsigned sample, Copy copy) {
    const Backing& backing = downcast(*region.texture).backing();
    const format::Description& format = element_format(region);
    const auto& [x, y, z, width, height, depth] = region.box;
    const auto across = [&](int32_t texels) { return div_round_up<uint32_t>(texels, format.block_width); };
    const auto down = [&](int32_t texels) { return div_round_up<uint32_t>(texels, format.block_height); };
    for (int32_t layer = 0; layer < depth; ++layer)
        copy(backing.surface(backing.plane(region.aspect), region.level, z + layer, sample),
             {pixels.data + layer * pixels.layer_stride, pixels.row_stride, across(x), down(y), across(width),
              down(height)});
}

// Each word has 24 bits of depth, and the stencil above them.
bool shares_words(const TextureRegion& region) {
    return region.texture->description.format == pipe::Format::d24_unorm_s8_uint;
}

template <class Visit>
void for_each_texel(const TextureRegion& region, const Pixels& words, const Pixels& own, Visit visit) {
    const bool is_stencil = region.aspect == Aspect::stencil;
    for (int32_t layer = 0; layer < region.box.depth; ++layer) {
        for (int32_t row = 0; row < region.box.height; ++row) {
            std::byte* word = words.data + layer * words.layer_stride + row * words.row_stride;
            std::byte* texel = own.data + layer * own.layer_stride + row * own.row_stride;
            for (int32_t x = 0; x < region.box.width; ++x)
                visit(word + 4 * x + (is_stencil ? 3 : 0), texel + (is_stencil ? x : 4 * x),
                      is_stencil ? 1 : 3);
        }
    }
}

bool can_be_drawn(const pipe::TextureDescription& texture) {
    return describe(texture.format).is_color() && !describe(texture.format).is_compressed() &&
           texture.samples == 1;
}

bool is_whole(const TextureRegion& region) {
    const pipe::TextureDescription& texture = region.texture->description;
    return texture.levels == 1 && region.box == texture.level_box(0) && region.aspect == Aspect::color;
}

bool lies_in_rows(const Texture& texture) {
    return !texture.backing().main.is_tiled() && can_be_drawn(texture.description);
}

Pixels pixels_of(const TextureRegion& region) {
    const Backing& backing = downcast(*region.texture).backing();
    const Plane::Level& level = backing.main.levels[region.level];
    return {backing.storage->data + backing.main.offset_of(region.level, region.box.z) +
                size_t{level.row_stride} * region.box.y + size_t{backing.main.element_bytes} * region.box.x,
            level.row_stride, level.surface_bytes};
}

TextureRegion all_of(pipe::Texture& texture) {
    return {&texture, 0, texture.description.level_box(0)};
}

void copy_rows(const Pixels& dst, const Pixels& src, const TextureRegion& region) {
    const format::Description& format = element_format(region);
    for (int32_t layer = 0; layer < region.box.depth; ++layer) {
        for (size_t row = 0; row < format.block_rows(region.box.height); ++row)
            std::memcpy(dst.data + layer * dst.layer_stride + row * dst.row_stride,
                        src.data + layer * src.layer_stride + row * src.row_stride,
                        format.row_bytes(region.box.width));
    }
}

size_t bytes_spanned(const pipe::BufferPixels& pixels, const TextureRegion& region) {
    const format::Description& format = element_format(region);
    return (region.box.depth - 1) * pixels.layer_stride +
           (format.block_rows(region.box.height) - 1) * pixels.row_stride +
           format.row_bytes(region.box.width);
}

void store_region(const TextureRegion& region, const Pixels& pixels, unsigned sample = 0) {
    downcast(*region.texture).add_contents(region.aspect, region.level);
    if (!shares_words(region))
        return for_each_layer(region, pixels, sample, store_elements);
    std::vector<std::byte> memory;
    const Pixels words = rows_in(memory, region, describe(pipe::Format::r32_uint));
    for_each_layer(region, words, sample, load_elements);
    for_each_texel(region, words, pixels,
                   [](std::byte* part, std::byte* texel, size_t bytes) { std::memcpy(part, texel, bytes); });
    for_each_layer(region, words, sample, store_elements);
}

void load_region(const TextureRegion& region, const Pixels& pixels, unsigned sample = 0) {
    if (!shares_words(region) || region.aspect != Aspect::stencil)
        return for_each_layer(region, pixels, sample, load_elements);
    std::vector<std::byte> memory;
    const Pixels words = rows_in(memory, region, describe(pipe::Format::r32_uint));
    for_each_layer(region, words, sample, load_elements);
    for_each_texel(region, words, pixels, [](std::byte* part, std::byte* texel, size_t) { *texel = *part; });
}

} // namespace

void Context::move_texture(Texture& texture, Backing backing) {
    texture.move_to(std::move(backing));
    dirty_ |= {pipe::Dirty::textures, pipe::Dirty::images};
}

// Another context could be reading its views, so only a texture that this context has to itself can move.
bool Context::can_move(const Storage& storage) const {
    return !storage.is_shareable() && !storage.is_being_written() &&
           storage.used.is_only_by(batches_.serial());
}

// Tiles sample faster, but not by enough to repay the CPU's tiling most of them for each use.
bool Context::should_untile(const TextureRegion& region) const {
    Texture& texture = downcast(*region.texture);
    const pipe::TextureDescription& description = texture.description;
    const Backing& backing = texture.backing();
    const size_t texels = size_t(region.box.width) * region.box.height;
    return texels * backing.main.element_bytes >= large_transfer && backing.main.is_tiled() &&
           2 * texels >= size_t{description.width} * description.height && description.levels == 1 &&
           description.depth == 1 && can_be_drawn(description) &&
           ++texture.large_transfers >= transfers_before_untiling && can_move(*backing.storage);
}

void Context::untile(Texture& texture, bool keeps_texels) {
    Backing linear(texture.description, false);
    linear.storage = queue_.allocate(Heap::video, linear.size());
    if (keeps_texels)
        load_region(all_of(texture), {linear.storage->data, linear.main.levels[0].row_stride, 0});
    move_texture(texture, std::move(linear));
}

// Whether the CPU may write the texture now, if need be by moving it away from queued work.
bool Context::free_for_writing(Texture& texture, const TextureRegion& region) {
    const Storage& old = *texture.backing().storage;
    if (old.is_shareable())
        return false;
    if (!old.is_idle())
        queue_.retire();
    if (old.is_idle())
        return true;
    if ((!is_whole(region) && old.size > largest_moved) || !can_move(old))
        return false;
    Backing moved = texture.backing();
    moved.storage = queue_.allocate(Heap::video, moved.size());
    if (!is_whole(region))
        std::memcpy(moved.storage->data, old.data, moved.size());
    move_texture(texture, std::move(moved));
    return true;
}

Ref<pipe::Texture> Context::staging_texture(const TextureRegion& region) {
    const pipe::TextureDescription description{
        .target = pipe::TextureTarget::d2_array,
        .format = shares_words(region) ? pipe::Format::r32_uint : region.texture->description.format,
        .width = static_cast<uint32_t>(region.box.width),
        .height = static_cast<uint32_t>(region.box.height),
        .depth = static_cast<uint32_t>(region.box.depth)};
    Backing backing(description, false);
    backing.storage = queue_.allocate(Heap::upload, backing.size());
    return make_ref<Texture>(queue_, description, std::move(backing));
}

Pixels Context::upload(const TextureRegion& region) {
    Texture& texture = downcast(*region.texture);
    staging_ = nullptr;
    if (should_untile(region))
        untile(texture, !is_whole(region));
    if (!free_for_writing(texture, region)) {
        if (can_be_drawn(texture.description)) {
            staging_ = staging_texture(region);
            return pixels_of(all_of(*staging_));
        }
        finish_with(*texture.backing().storage);
    }
    return lies_in_rows(texture) ? pixels_of(region) : rows_in(uploaded_, region, element_format(region));
}

void Context::end_upload(const TextureRegion& region) {
    if (const Ref<pipe::Texture> staged = std::move(staging_))
        draw_copy(region, all_of(*staged));
    else if (Texture& texture = downcast(*region.texture); lies_in_rows(texture))
        texture.add_contents(region.aspect, region.level);
    else
        store_region(region, rows_in(uploaded_, region, element_format(region)));
}

// The GPU copies what another device made, which the CPU may be unable to map, and depths, which stay in
// tiles.
Pixels Context::download(const TextureRegion& region) {
    Texture& texture = downcast(*region.texture);
    const Storage& storage = *texture.backing().storage;
    read_in_place_ = nullptr;
    const bool has_stencil = shares_words(region) && region.aspect == Aspect::depth;
    if (!storage.data ||
        (has_stencil && size_t{4} * region.box.width * region.box.height >= large_transfer)) {
        const Ref<pipe::Texture> staged = staging_texture(region);
        draw_copy(all_of(*staged), region);
        Pixels pixels = download(all_of(*staged));
        pixels.has_stencil = has_stencil;
        return pixels;
    }
    if (storage.is_shareable())
        finish_with(storage);
    wait_for_writes(storage);
    if (should_untile(region))
        untile(texture, true);
    // The reference makes it look busy, so an upload meanwhile goes elsewhere.
    if (lies_in_rows(texture) && !texture.backing().storage->is_shareable()) {
        read_in_place_ = texture.backing().storage;
        return pixels_of(region);
    }
    Pixels pixels = rows_in(downloaded_, region, element_format(region));
    pixels.has_stencil = has_stencil;
    load_region(region, pixels);
    return pixels;
}

void Context::copy_to_texture(const TextureRegion& dst, const pipe::BufferPixels& src) {
    const std::byte* data = read_buffer(*src.buffer, src.offset, bytes_spanned(src, dst));
    copy_rows(upload(dst), {const_cast<std::byte*>(data), src.row_stride, src.layer_stride}, dst);
    end_upload(dst);
}

void Context::copy_from_texture(const pipe::BufferPixels& dst, const TextureRegion& src) {
    const Pixels pixels = download(src);
    Buffer& buffer = downcast(*dst.buffer);
    finish_with(buffer.storage());
    copy_rows({buffer.place().data + dst.offset, dst.row_stride, dst.layer_stride}, pixels, src);
    buffer.add_contents(dst.offset, bytes_spanned(dst, src));
}

void Context::draw_copy(const TextureRegion& dst, const TextureRegion& src) {
    const pipe::Format format = exact_twin(dst.texture->description.format);
    const auto& [x, y, z, width, height, depth] = src.box;
    for (int32_t layer = 0; layer < depth; ++layer)
        blit({.src = {src.texture, format, src.level, static_cast<uint32_t>(z + layer)},
              .dst = {dst.texture, format, dst.level, static_cast<uint32_t>(dst.box.z + layer)},
              .src_corners = {x, y, x + width, y + height},
              .dst_corners = {dst.box.x, dst.box.y, dst.box.x + width, dst.box.y + height},
              .clip = {dst.box.x, dst.box.y, width, height}});
}

void Context::copy_texture(const TextureRegion& dst, const TextureRegion& src) {
    if (can_be_drawn(dst.texture->description) && can_be_drawn(src.texture->description))
        return draw_copy(dst, src);
    const format::Description &from_format = element_format(src), &to_format = element_format(dst);
    TextureRegion from = src, to = dst;
    to.box.width = div_round_up<int32_t>(src.box.width, from_format.block_width) * to_format.block_width;
    to.box.height = div_round_up<int32_t>(src.box.height, from_format.block_height) * to_format.block_height;
    to.box.depth = src.box.depth;
    wait_for_writes(*downcast(*src.texture).backing().storage);
    finish_with(*downcast(*dst.texture).backing().storage);
    for (const unsigned aspect : SetBits(pipe::aspects_of(src.texture->description.format).bits())) {
        to.aspect = from.aspect = static_cast<Aspect>(aspect);
        const Pixels pixels = rows_in(uploaded_, from, element_format(from));
        for (unsigned sample = 0; sample < src.texture->description.samples; ++sample) {
            load_region(from, pixels, sample);
            store_region(to, pixels, sample);
        }
    }
}

// Within one surface, what has been drawn must leave the tile buffer before it can be sampled.
void Context::blit(const pipe::Blit& blit) {
    const std::optional<aux::PlainCopy> plain = aux::as_plain_copy(blit);
    if (plain && blit.src.texture->description.samples > 1 && blit.dst.texture->description.samples > 1)
        return copy_texture(plain->dst, plain->src);
    if (blit.src.texture == blit.dst.texture)
        batches_.submit_users(*downcast(*blit.src.texture).backing().storage);
    blitter_.blit(blit);
}

void Context::generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) {
    blitter_.generate_mipmaps(texture, base, last);
}

} // namespace tepui::panfrost
