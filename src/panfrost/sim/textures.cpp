#include "panfrost/sim/textures.hpp"

#include <algorithm>

namespace tepui::mali::sim {
namespace {

using desc::Dimension;

constexpr unsigned surfaces_with_strides = 3;

Wrap wrap_of(unsigned mode) {
    constexpr Wrap wraps[] = {Wrap::repeat,
                              Wrap::edge,
                              Wrap::half_border,
                              Wrap::border,
                              Wrap::mirror,
                              Wrap::mirror_once_edge,
                              Wrap::mirror_once_half_border,
                              Wrap::mirror_once_border};
    if (mode < desc::WrapMode::repeat)
        bad_data("the Sampler has the unknown wrap mode {}", mode);
    return wraps[mode - desc::WrapMode::repeat];
}

SamplerState sampler_state(const desc::Sampler& sampler, const Format& format) {
    const auto filter = [](bool is_nearest) { return is_nearest ? Filter::nearest : Filter::linear; };
    if (sampler.mipmap_mode != desc::MipmapMode::nearest && sampler.mipmap_mode != desc::MipmapMode::linear)
        bad_data("the Sampler has the unknown mipmap mode {}", sampler.mipmap_mode);
    const Texel border = {sampler.border_r, sampler.border_g, sampler.border_b, sampler.border_a};
    return {.wrap = {wrap_of(sampler.wrap_s), wrap_of(sampler.wrap_t), wrap_of(sampler.wrap_r)},
            .magnify = filter(sampler.magnify_nearest),
            .minify = filter(sampler.minify_nearest),
            .between_levels = filter(sampler.mipmap_mode == desc::MipmapMode::nearest),
            .min_lod = sampler.min_lod / 256.0F,
            .max_lod = sampler.max_lod / 256.0F,
            .lod_bias = sampler.lod_bias / 256.0F,
            .normalized = sampler.normalized != 0,
            .seamless = sampler.seamless != 0,
            .border = format.codec.clamp(format.swizzle.undo(border))};
}

} // namespace

TextureView::TextureView(Gpu& gpu, uint64_t address)
    : descriptor(gpu.memory.read<desc::Texture>(address)), format(gpu, descriptor.format),
      memory_(gpu.memory), surfaces_(address + sizeof descriptor), swizzle_(descriptor.swizzle) {
    if (descriptor.surface_type != surfaces_with_strides || descriptor.last_level >= Texture::max_levels ||
        (descriptor.layout != desc::TextureLayout::tiled && descriptor.layout != desc::TextureLayout::linear))
        bad_data(
            "the Texture at {:#x} has a layout, a kind of surface or a number of levels that is not modelled",
            address);
    if (descriptor.dimension == Dimension::cube && descriptor.last_x != descriptor.last_y)
        bad_data("the cube at {:#x} is not square", address);
}

Surface TextureView::read_level(uint64_t record, unsigned level) {
    const auto first = memory_.read<desc::Surface>(record);
    const auto size = [&](uint32_t last) { return std::max((last + 1) >> level, 1U); };
    uint64_t slice_stride = first.slice_stride;
    uint32_t depth = descriptor.dimension == Dimension::d3 ? size(descriptor.last_z_or_sample) : 1;
    if (descriptor.dimension == Dimension::cube) {
        for (depth = 1; depth < 6; ++depth) {
            const uint64_t distance =
                memory_.read<desc::Surface>(record + depth * sizeof first).address - first.address;
            slice_stride = depth == 1 ? distance : slice_stride;
            if (distance != depth * slice_stride)
                bad_data("a cube whose faces are unevenly spaced is not modelled");
        }
    }
    if (first.row_stride < 0 || slice_stride > INT32_MAX)
        bad_data("the Surface at {:#x} has a negative stride", record);
    if (first.address % (descriptor.dimension == Dimension::d1 ? 16 : 64) != 0)
        bad_data("the Surface at {:#x} has the misaligned address {:#x}", record, first.address);
    addresses_.push_back(first.address);
    return map_surface(memory_,
                       {first.address, descriptor.layout == desc::TextureLayout::tiled, format.element_bytes,
                        static_cast<uint32_t>(first.row_stride), static_cast<uint32_t>(slice_stride),
                        format.block != nullptr},
                       {size(descriptor.last_x), size(descriptor.last_y), depth}, Access::read, "a texture");
}

const Texture& TextureView::layer(uint32_t index, uint32_t sample) {
    const auto [entry, is_new] = layers_.try_emplace(index << 16 | sample);
    Texture& texture = entry->second;
    if (is_new) {
        texture.shape =
            std::array{Shape::cube, Shape::line, Shape::plane, Shape::volume}[descriptor.dimension];
        texture.format = &format;
        texture.level_count = descriptor.last_level + 1;
        const uint64_t a_level = texture.shape == Shape::cube ? 6 : samples();
        for (unsigned level = 0; level < texture.level_count; ++level) {
            const uint64_t place = (index * texture.level_count + level) * a_level + sample;
            texture.levels[level] = read_level(surfaces_ + place * sizeof(desc::Surface), level);
        }
    }
    return texture;
}

bool TextureView::has_read(uint64_t surface_address) const {
    return std::ranges::count(addresses_, surface_address) != 0;
}

TextureTable::Binding& TextureTable::bind(uint16_t texture, uint16_t sampler) {
    const uint32_t key = uint32_t{texture} << 16 | sampler;
    if (const auto found = bindings_.find(key); found != bindings_.end())
        return found->second;
    // A fetch has to name a sampler, which need not be counted.
    if (texture >= state_.texture_count || (sampler >= state_.sampler_count && sampler != 0))
        bad_data("the shader uses texture {} and sampler {}, and its state has {} and {}", texture, sampler,
                 state_.texture_count, state_.sampler_count);
    const auto address =
        gpu_.memory.load<uint64_t>(draw_.textures + texture * sizeof(uint64_t), "the textures");
    TextureView& view = views_.try_emplace(texture, gpu_, address).first->second;
    const auto given = gpu_.memory.read<desc::Sampler>(draw_.samplers + sampler * sizeof(desc::Sampler));
    const auto reversed =
        static_cast<Compare>(given.compare >> 2 | (given.compare & 2) | (given.compare & 1) << 2);
    return bindings_.emplace(key, Binding{view, sampler_state(given, view.format), reversed}).first->second;
}

bool TextureTable::has_read(uint64_t surface_address) const {
    return std::ranges::any_of(views_,
                               [&](const auto& entry) { return entry.second.has_read(surface_address); });
}

} // namespace tepui::mali::sim
