#include "gallium/drivers/panfrost/sampler.hpp"

#include <cmath>

namespace tepui::panfrost {
namespace {

using desc::WrapMode;

// With eight fractional bits.
int32_t fixed_lod(float lod, float least) {
    constexpr float most = 32 - 1.0F / 256;
    return static_cast<int32_t>(std::fmin(std::fmax(lod, least), most) * 256);
}

// The hardware has the texel on the left of the comparison.
uint32_t mirrored(pipe::Compare compare) {
    const auto bits = static_cast<uint32_t>(compare);
    return bits >> 2 | (bits & 2) | (bits & 1) << 2;
}

desc::Sampler describe(const pipe::SamplerDescription& wanted) {
    constexpr uint32_t wraps[] = {WrapMode::repeat, WrapMode::mirror, WrapMode::edge, WrapMode::border,
                                  WrapMode::mirror_edge};
    const auto wrap = [&](unsigned axis) { return wraps[static_cast<size_t>(wanted.wrap[axis])]; };
    // Without mipmaps, one step is left so that minifying is still told from magnifying.
    const auto limit = [&](float lod) {
        return std::min<uint32_t>(fixed_lod(lod, 0),
                                  wanted.mip_filter == pipe::MipFilter::none ? 1 : UINT16_MAX);
    };
    return {.magnify_nearest = wanted.mag_filter == pipe::Filter::nearest,
            .minify_nearest = wanted.min_filter == pipe::Filter::nearest,
            .mipmap_mode = wanted.mip_filter == pipe::MipFilter::linear ? desc::MipmapMode::linear
                                                                        : desc::MipmapMode::nearest,
            .normalized = 1,
            .lod_bias = fixed_lod(wanted.lod_bias, -31),
            .min_lod = limit(wanted.min_lod),
            .max_lod = limit(std::fmax(wanted.min_lod, wanted.max_lod)),
            .wrap_s = wrap(0),
            .wrap_t = wrap(1),
            .wrap_r = wrap(2),
            .compare = wanted.compare_enabled ? mirrored(wanted.compare) : 0,
            .seamless = wanted.seamless_cube,
            .border_r = wanted.border[0],
            .border_g = wanted.border[1],
            .border_b = wanted.border[2],
            .border_a = wanted.border[3]};
}

} // namespace

Sampler::Sampler(const pipe::SamplerDescription& description) : descriptor(describe(description)) {}

} // namespace tepui::panfrost
