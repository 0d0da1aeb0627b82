#include "gallium/drivers/radeon/sampler.hpp"

#include "gallium/drivers/radeon/commands.hpp"

#include <cmath>
#include <new>

namespace tepui::radeon {
namespace {

constexpr auto& sampler = desc::IMG_SAMP;
constexpr uint32_t border_color_count = sampler.BORDER_COLOR_PTR.mask() + 1;

uint32_t clamp_mode(pipe::Wrap wrap) {
    using amd::TexClamp;
    constexpr TexClamp::Value modes[] = {TexClamp::WRAP, TexClamp::MIRROR, TexClamp::CLAMP_LAST_TEXEL,
                                         TexClamp::CLAMP_BORDER, TexClamp::MIRROR_ONCE_LAST_TEXEL};
    return modes[static_cast<size_t>(wrap)];
}

// With eight bits of fraction. NaN becomes `least`.
uint32_t fixed_point(float value, float least, float most) {
    return static_cast<uint32_t>(static_cast<int32_t>(std::fmin(std::fmax(value, least), most) * 256));
}

} // namespace

BorderColors::BorderColors(native::Memory& memory)
    : storage(memory.allocate(Heap::mappable, border_color_count * sizeof(pipe::ColorBits), Memory::granule)),
      indices_(border_color_count) {}

uint32_t BorderColors::claim(const pipe::ColorBits& color) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[color];
    if (entry.users == 0) {
        const std::optional<uint64_t> index = indices_.allocate(1, 1);
        if (!index) {
            entries_.erase(color);
            throw std::bad_alloc();
        }
        entry.index = *index;
        std::memcpy(storage->data + *index * sizeof color, &color, sizeof color);
    }
    ++entry.users;
    return entry.index;
}

void BorderColors::drop(const pipe::ColorBits& color) noexcept {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(color);
    if (--entry->second.users > 0)
        return;
    indices_.free(entry->second.index, 1);
    entries_.erase(entry);
}

Sampler::Sampler(BorderColors& table, const pipe::SamplerDescription& description)
    : border_(description.border) {
    const auto& [across, down, deep] = description.wrap;
    const unsigned anisotropy_log2 =
        std::bit_width(std::clamp<unsigned>(description.max_anisotropy, 1, 16)) - 1;
    const auto filter = [&](pipe::Filter asked) {
        return (anisotropy_log2 != 0 ? amd::XyFilter::ANISO_POINT : amd::XyFilter::POINT) + word_of(asked);
    };
    descriptor = {
        sampler.CLAMP_X(clamp_mode(across)) | sampler.CLAMP_Y(clamp_mode(down)) |
            sampler.CLAMP_Z(clamp_mode(deep)) | sampler.MAX_ANISO_RATIO(anisotropy_log2) |
            sampler.ANISO_THRESHOLD(anisotropy_log2 / 2) | sampler.ANISO_BIAS(anisotropy_log2) |
            sampler.DEPTH_COMPARE_FUNC(description.compare_enabled ? word_of(description.compare) : 0) |
            sampler.DISABLE_CUBE_WRAP(!description.seamless_cube),
        sampler.MIN_LOD(fixed_point(description.min_lod, 0, 15)) |
            sampler.MAX_LOD(fixed_point(description.max_lod, 0, 15)),
        sampler.LOD_BIAS(fixed_point(description.lod_bias, -32, 31)) |
            sampler.XY_MAG_FILTER(filter(description.mag_filter)) |
            sampler.XY_MIN_FILTER(filter(description.min_filter)) |
            sampler.MIP_FILTER(word_of(description.mip_filter)),
        sampler.BORDER_COLOR_TYPE(amd::BorderColor::TRANS_BLACK)};
    if (border_ != pipe::ColorBits{} &&
        std::ranges::count(description.wrap, pipe::Wrap::clamp_to_border) != 0) {
        descriptor[3] = sampler.BORDER_COLOR_TYPE(amd::BorderColor::REGISTER) |
                        sampler.BORDER_COLOR_PTR(table.claim(border_));
        border_table = &table;
    }
}

Sampler::~Sampler() {
    if (border_table)
        border_table->drop(border_);
}

} // namespace tepui::radeon
