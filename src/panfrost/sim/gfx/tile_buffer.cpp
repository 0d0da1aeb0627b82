#include "panfrost/sim/gfx/tile_buffer.hpp"

#include "util/bits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tepui::mali::sim {
namespace {

using desc::ColorFormat;
using desc::InternalColor;

constexpr unsigned top_left_rule = 2;

constexpr FixedPoint fixed_points[] = {
    {{8, 8, 8, 8}, {0, 0, 0, 0}}, {{10, 10, 10, 2}, {0, 0, 0, 0}}, {{8, 8, 8, 2}, {2, 2, 2, 0}},
    {{4, 4, 4, 4}, {4, 4, 4, 4}}, {{5, 6, 5, 0}, {5, 4, 5, 2}},    {{5, 5, 5, 1}, {5, 5, 5, 1}},
};

Codec stored_codec(unsigned format) {
    switch (format) {
    case ColorFormat::r8: return {{8}, Number::unorm};
    case ColorFormat::rg8: return {{8, 8}, Number::unorm};
    case ColorFormat::rgb8: return {{8, 8, 8}, Number::unorm};
    case ColorFormat::rgba8: return {{8, 8, 8, 8}, Number::unorm};
    case ColorFormat::rgba4: return {{4, 4, 4, 4}, Number::unorm};
    case ColorFormat::rgb565: return {{5, 6, 5}, Number::unorm};
    case ColorFormat::rgb10a2: return {{10, 10, 10, 2}, Number::unorm};
    case ColorFormat::rgb5a1: return {{5, 5, 5, 1}, Number::unorm};
    default: bad_data("a blendable target can't be stored in the format {}", format);
    }
}

Float4 encode_srgb(Float4 color) {
    for (unsigned channel = 0; channel < 3; ++channel)
        color[channel] = linear_to_srgb(color[channel]);
    return color;
}

// In sixteenths of a pixel, from its corner.
SamplePattern sample_pattern(unsigned name, unsigned samples) {
    constexpr std::string_view patterns[] = {"88", "44c44ccc", "62e62aae", "957bd9533d17bff1",
                                             "99755ac736addbb36e8f422c08f4ef10"};
    if (name >= std::size(patterns) || patterns[name].size() != 2 * samples)
        bad_data("the sample pattern {} with {} samples is not modelled", name, samples);
    const auto digit = [&](unsigned index) {
        const char letter = patterns[name][index];
        return (letter < 'a' ? letter - '0' : letter - 'a' + 10) * subpixels / 16;
    };
    SamplePattern pattern{.count = samples};
    for (auto& pixel : pattern.positions) {
        for (unsigned sample = 0; sample < samples; ++sample)
            pixel[sample] = {digit(2 * sample), digit(2 * sample + 1)};
    }
    return pattern;
}

} // namespace

Float4 FixedPoint::decode(uint32_t word, bool is_srgb) const {
    Float4 color;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const unsigned bits = whole_bits[channel] + fraction_bits[channel];
        const auto one = static_cast<float>(low_bits(whole_bits[channel]) << fraction_bits[channel]);
        const float value = one != 0 ? (word & low_bits(bits)) / one : 1;
        color[channel] = is_srgb && channel < 3 ? srgb_to_linear(value) : value;
        word >>= bits;
    }
    return color;
}

uint32_t FixedPoint::encode(uint32_t word, Float4 color, unsigned mask, bool is_srgb,
                            bool drops_fraction) const {
    color = saturate(color, splat(0), splat(1));
    color = is_srgb ? encode_srgb(color) : color;
    for (unsigned channel = 0, first = 0; channel < 4; ++channel) {
        const unsigned fraction = fraction_bits[channel], bits = whole_bits[channel] + fraction;
        const unsigned kept = drops_fraction ? 0 : fraction;
        const auto steps = static_cast<uint32_t>(
            std::floor(color[channel] * (low_bits(whole_bits[channel]) << kept) + 0.5F));
        if (mask >> channel & 1)
            word = (word & ~(low_bits(bits) << first)) | uint64_t{steps} << (fraction - kept + first);
        first += bits;
    }
    return word;
}

TileBuffer::TileBuffer(Gpu& gpu, uint64_t tagged_framebuffer)
    : pointer(gpu.memory.unpack<desc::FramebufferPointer>(tagged_framebuffer)),
      address(uint64_t{pointer.address_by_64} * 64),
      framebuffer(gpu.memory.read<desc::Framebuffer>(address + parameters_offset)),
      samples(1U << framebuffer.samples_shift), pattern(sample_pattern(framebuffer.sample_pattern, samples)),
      depth_format(DepthFormat(framebuffer.internal_depth)), gpu_(gpu) {
    if (!pointer.multiple_targets || pointer.has_depth_stencil != framebuffer.has_depth_stencil ||
        pointer.last_target != framebuffer.last_target)
        bad_data("the framebuffer's tag disagrees with its Framebuffer");
    if (framebuffer.tie_break != top_left_rule || framebuffer.internal_depth > desc::InternalDepth::float32 ||
        framebuffer.tile_pixels_shift < 4 || framebuffer.tile_pixels_shift > 8 ||
        framebuffer.last_target > 7 || framebuffer.color_kibibytes * 1024 > tile_buffer_bytes)
        bad_data("the Framebuffer has a tie-break rule, a depth or a size of tile that the GPU or the model "
                 "lacks");

    const float clear = framebuffer.depth_clear;
    const uint32_t most = depth_format == DepthFormat::unorm16 ? 0xffff : 0xffffff;
    const uint32_t steps = std::lrint(saturate<double>(clear, 0, 1) * most);
    depth = {4, Texel{} + (depth_format == DepthFormat::float32 ? std::bit_cast<uint32_t>(clear) : steps)};
    stencil = {1, Texel{} + framebuffer.stencil_clear * 0x01010101U};

    uint64_t record = address + extension_offset;
    if (framebuffer.has_depth_stencil)
        read_depth_stencil(std::exchange(record, record + sizeof(desc::DepthStencil)));
    for (unsigned index = 0; index <= framebuffer.last_target; ++index)
        read_target(record + index * sizeof(desc::RenderTarget));
}

void TileBuffer::place(Plane& plane, Placement placement, unsigned block, unsigned mode, const char* name) {
    if (block != desc::BlockFormat::tiled && block != desc::BlockFormat::linear)
        bad_data("{} is compressed, or has a block format that is not modelled", name);
    if (mode == 2 || placement.address % 64 != 0)
        bad_data("{} is misaligned, or interleaves its samples", name);
    placement.tiled = block == desc::BlockFormat::tiled;
    plane.averages = mode == desc::Samples::average;
    plane.address = placement.address;
    for (unsigned index = 0; index < (mode == desc::Samples::layered ? samples : 1); ++index) {
        plane.surfaces.push_back(map_surface(gpu_.memory, placement,
                                             {framebuffer.last_x + 1U, framebuffer.last_y + 1U, 1},
                                             Access::write, name));
        placement.address += placement.slice_stride;
    }
}

void TileBuffer::read_depth_stencil(uint64_t record) {
    const auto given = gpu_.memory.read<desc::DepthStencil>(record);
    depth.writes_clean = stencil.writes_clean = given.write_clean;
    if (framebuffer.depth_write) {
        using Stored = desc::DepthFormat;
        stored_depth_ = given.depth_format;
        const bool is_24_bits = stored_depth_ == Stored::d24x8 || stored_depth_ == Stored::d24s8;
        if (!std::array{stored_depth_ == Stored::d16, is_24_bits,
                        stored_depth_ == Stored::d32}[framebuffer.internal_depth])
            bad_data("the depth format {} isn't that of the tile buffer", stored_depth_);
        place(depth,
              {given.depth, false, stored_depth_ == Stored::d16 ? 2U : 4U, given.depth_row_stride,
               given.depth_sample_stride},
              given.depth_block, given.depth_samples, "the depth buffer");
    }
    if (framebuffer.stencil_write) {
        if (given.stencil_format != desc::StencilFormat::s8)
            bad_data("the stencil format {} is not modelled", given.stencil_format);
        place(stencil, {given.stencil, false, 1, given.stencil_row_stride, given.stencil_sample_stride},
              given.stencil_block, given.stencil_samples, "the stencil buffer");
    }
}

void TileBuffer::read_target(uint64_t record) {
    const auto given = gpu_.memory.read<desc::RenderTarget>(record);
    ColorPlane& plane = colors.emplace_back();
    const unsigned internal = given.internal_format;
    if (internal >= InternalColor::rgba8 && internal <= InternalColor::rgb5a1)
        plane.fixed = &fixed_points[internal - InternalColor::rgba8];
    else if (internal < InternalColor::raw8 || internal > InternalColor::raw128)
        bad_data("the RenderTarget at {:#x} has the unknown internal format {}", record, internal);
    plane.bytes = plane.fixed ? 4 : 1U << (internal - InternalColor::raw8);
    plane.clear = Texel{given.clear_0, given.clear_1, given.clear_2, given.clear_3};
    plane.is_srgb = given.srgb;
    if (!given.write)
        return;

    const unsigned first = given.offset_by_16 * 16,
                   end = first + (plane.bytes * samples << framebuffer.tile_pixels_shift);
    if (end > framebuffer.color_kibibytes * 1024U || std::ranges::any_of(allocations_, [&](auto other) {
            return first < other.second && other.first < end;
        }))
        bad_data("the RenderTarget at {:#x} overlaps another, or the end of the tile buffer", record);
    allocations_.emplace_back(first, end);
    if (plane.fixed) {
        plane.stored = stored_codec(given.format);
        plane.stored_bytes = plane.stored.bytes();
    } else {
        plane.stored_bytes =
            given.format <= ColorFormat::raw128 ? std::array{1, 2, 3, 4, 6, 8, 12, 16}[given.format] : 0;
        if (std::bit_ceil(plane.stored_bytes) != plane.bytes || plane.stored_bytes == 0)
            bad_data("a raw target of {} bytes can't be stored in the format {}", plane.bytes, given.format);
    }
    plane.swizzle = Swizzle(given.swizzle);
    plane.writes_clean = given.write_clean;
    place(plane, {given.address, false, plane.stored_bytes, given.row_stride, given.sample_stride},
          given.block, given.samples, "a render target");
}

void TileBuffer::start_bin(const Box& box, TileMask tiles) {
    bin = box;
    enabled = tiles;
    const auto clear = [&](Plane& plane) {
        const size_t row_bytes = size_t{bin_size} * samples * plane.bytes;
        const size_t end = ((box.bottom - 1) % bin_size + 1) * row_bytes;
        plane.data.resize(std::max(plane.data.size(), end + row_bytes));
        for (size_t offset = box.top % bin_size * row_bytes; offset < end; offset += sizeof(Texel))
            std::memcpy(&plane.data[offset], &plane.clear, sizeof(Texel));
        plane.dirty = 0;
    };
    std::ranges::for_each(colors, clear);
    clear(depth);
    clear(stencil);
}

// A tile is stored whole, or not at all.
template <class Store>
void TileBuffer::store_tiles(Plane& plane, Store store) {
    if (plane.surfaces.empty())
        return;
    for (const unsigned tile : SetBits(plane.writes_clean ? enabled : plane.dirty)) {
        const int left = bin.left / bin_size * bin_size + tile % 8 * tile_size;
        const int top = bin.top / bin_size * bin_size + tile / 8 * tile_size;
        const Box box = bin & Box{left, top, left + int{tile_size}, top + int{tile_size}};
        for (unsigned index = 0; index < plane.surfaces.size(); ++index) {
            for (int y = box.top; y < box.bottom; ++y) {
                for (int x = box.left; x < box.right; ++x)
                    store(x, y, index, reinterpret_cast<uint8_t*>(plane.surfaces[index].address(x, y, 0)));
            }
        }
        ++gpu_.usage.tiles_stored;
    }
}

// Dithering is not modelled: the fraction is rounded.
void TileBuffer::store_color(ColorPlane& plane, int x, int y, unsigned index, uint8_t* to) {
    const auto color_of = [&](unsigned each, bool is_srgb) {
        uint32_t word = 0;
        std::memcpy(&word, sample(plane, x, y, each), sizeof word);
        return plane.fixed->decode(word, is_srgb);
    };
    Float4 color{};
    if (plane.averages) {
        for (unsigned each = 0; each < samples; ++each)
            color += color_of(each, plane.is_srgb) / static_cast<float>(samples);
        color = plane.is_srgb ? encode_srgb(color) : color;
    } else {
        color = color_of(index, false);
    }
    plane.stored.encode(plane.swizzle.apply(as_texel(color), plane.stored.one()), to);
}

void TileBuffer::write_back() {
    for (ColorPlane& plane : colors) {
        const bool is_plain = plane.fixed == fixed_points && plane.stored_bytes == 4 && !plane.averages &&
                              plane.stored.bits_of(1)[0] == 0xff;
        store_tiles(plane, [&](int x, int y, unsigned index, uint8_t* to) {
            const uint8_t* from = sample(plane, x, y, index);
            if (is_plain) {
                const Texel bytes = plane.swizzle.apply(Texel{from[0], from[1], from[2], from[3]}, 0xff);
                const uint32_t word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | bytes[3] << 24;
                std::memcpy(to, &word, sizeof word);
            } else if (plane.fixed) {
                store_color(plane, x, y, index, to);
            } else {
                std::memcpy(to, from, plane.stored_bytes);
            }
        });
    }
    const bool holds_stencil = stored_depth_ == desc::DepthFormat::d24s8;
    depth.dirty |= holds_stencil ? stencil.dirty : 0;
    store_tiles(depth, [&](int x, int y, unsigned index, uint8_t* to) {
        std::memcpy(to, sample(depth, x, y, index), 2);
        if (stored_depth_ != desc::DepthFormat::d16)
            std::memcpy(to + 2, sample(depth, x, y, index) + 2, 2);
        if (holds_stencil)
            to[3] = *sample(stencil, x, y, index);
    });
    store_tiles(stencil,
                [&](int x, int y, unsigned index, uint8_t* to) { *to = *sample(stencil, x, y, index); });
}

} // namespace tepui::mali::sim
