// The views and samplers of a draw. A texture that meets every demand supplies both ready-made.
#include "gl/texture/derive.hpp"

#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/texture/texture.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

Demand texel_demand(const glsl::ValueType& type) {
    return type.shadow ? Demand::shadow : static_cast<Demand>(type.texel);
}

// An incomplete texture reads as opaque black, and fails every depth comparison.
TextureState::StandIn make_stand_in(Context& ctx, TextureTarget target, Demand texel) {
    using enum pipe::Format;
    using enum pipe::Swizzle;
    constexpr pipe::Format formats[texel_kind_count] = {r8g8b8a8_unorm, r8g8b8a8_sint, r8g8b8a8_uint,
                                                        d16_unorm};
    const pipe::Format format = formats[static_cast<size_t>(texel)];
    const unsigned counts = ctx.screen.format_support(format).sample_counts & ~1U;
    const uint8_t samples = multisample_targets.has(target) && counts != 0 ? counts & -counts : 1;
    const uint16_t layers = cube_targets.has(target) ? 6 : 1;
    const pipe::TextureTarget pipe_target = target_info(target).pipe;

    TextureState::StandIn stand_in;
    stand_in.texture = ctx.screen.create_texture(
        {.target = pipe_target, .format = format, .samples = samples, .depth = layers});
    stand_in.sampler = ctx.screen.create_sampler({.compare_enabled = texel == Demand::shadow});
    stand_in.view = stand_in.texture->view({.target = pipe_target,
                                            .format = format,
                                            .aspects = pipe::aspects_of(format),
                                            .swizzle = {red, zero, zero, one},
                                            .layers = layers});
    return stand_in;
}

uint32_t clamped_border_channel(uint32_t raw, format::Numeric numeric, unsigned bits) {
    const auto clamp_float = [&](float low, float high) {
        return std::bit_cast<uint32_t>(std::clamp(std::bit_cast<float>(raw), low, high));
    };
    const auto largest_signed = static_cast<int32_t>(low_bits(bits - 1));
    switch (numeric) {
    case format::Numeric::unorm: return clamp_float(0, 1);
    case format::Numeric::snorm: return clamp_float(-1, 1);
    case format::Numeric::ufloat: return clamp_float(0, 65408);
    case format::Numeric::uint: return std::min(raw, low_bits(bits));
    case format::Numeric::sint:
        return std::clamp(static_cast<int32_t>(raw), -largest_signed - 1, largest_signed);
    default: return bits == 16 ? clamp_float(-65504, 65504) : raw;
    }
}

// The border colour as a texel of the image: within its range, and with its channels where it stores them.
pipe::ColorBits border_texel(const pipe::ColorBits& color, const InternalFormat& format,
                             pipe::Aspects aspects, bool is_integer) {
    pipe::ColorBits texel = {0, 0, 0, is_integer ? 1 : std::bit_cast<uint32_t>(1.0F)};
    const format::Numeric numeric = format.description().numeric;
    if (aspects.has(pipe::Aspect::depth))
        texel[0] = clamped_border_channel(color[0], numeric, 32);
    if (aspects.has(pipe::Aspect::stencil))
        texel[0] = clamped_border_channel(color[0], format::Numeric::uint, 8);
    const auto bits = format.color_bits();
    for (size_t i = 0; i < 4; ++i) {
        if (bits[i] != 0 && (i == 0 || format.client_format != GL_INTENSITY))
            texel[static_cast<size_t>(format.swizzle()[i])] =
                clamped_border_channel(color[i], numeric, bits[i]);
    }
    return texel;
}

pipe::SamplerDescription tailor_sampler(Context& ctx, Texture& texture, const SamplerState& state,
                                        float bias) {
    const Texture::Sampling& sampling = texture.settle(ctx);
    pipe::SamplerDescription description = state.description(ctx);
    description.compare_enabled &= sampling.meets.has(Demand::comparison);
    description.lod_bias =
        std::clamp(state.values().pipe.lod_bias + bias, -ctx.caps.max_lod_bias, ctx.caps.max_lod_bias);
    if (ctx.is_desktop())
        description.seamless_cube = ctx.is_enabled(Capability::seamless_cube_maps);
    if ((state.demands() - sampling.meets).has(Demand::filtering)) {
        description.min_filter = description.mag_filter = pipe::Filter::nearest;
        description.mip_filter = std::min(description.mip_filter, pipe::MipFilter::nearest);
    }
    if (state.demands().has(Demand::border)) {
        description.integer_border = !sampling.meets.has(Demand::floats);
        description.border =
            border_texel(state.values().pipe.border, *texture.image(texture.levels()->base)->format.gl,
                         sampling.view->description.aspects, description.integer_border);
    }
    return description;
}

pipe::Sampler* slot_sampler(Context& ctx, size_t slot, const pipe::SamplerDescription& description) {
    ctx.texture.tailored_samplers.resize(pipe::max_texture_slots);
    TextureState::TailoredSampler& tailored = ctx.texture.tailored_samplers[slot];
    if (!tailored.sampler || tailored.description != description)
        tailored = {description, ctx.screen.create_sampler(description)};
    return tailored.sampler.get();
}

[[gnu::noinline]] pipe::TextureBinding bind_with_unmet_demands(Context& ctx, size_t slot, Texture& texture,
                                                               const SamplerState& state, Demands unmet) {
    const Demand texel = texel_demand(ctx.shaders.samplers[slot].type);
    if (state.clamped_axes() != 0)
        ctx.set(ctx.texture.has_met_clamp, true, Dirty::variant);
    // Multisample textures are only ever fetched from, so no sampling state matters.
    if (multisample_targets.has(texture.target) && !unmet.has(texel))
        return {texture.settle(ctx).view, slot_sampler(ctx, slot, {})};
    // Desktop GL filters all floats, so shaders filter those that the GPU can't.
    if (ctx.is_desktop() && texture.settle(ctx).meets.has(Demand::floats) && unmet.has(Demand::filtering)) {
        unmet -= Demand::filtering;
        ctx.set(ctx.texture.has_met_unfilterable, true, Dirty::variant);
    }
    if (!(unmet - tailoring_demands)) {
        pipe::TextureView* view = texture.settle(ctx).view;
        pipe::ViewDescription wanted = view->description;
        if (unmet.has(Demand::encoded_texels))
            wanted.format = format::to_linear(wanted.format);
        if (texel == Demand::shadow && ctx.is_desktop())
            wanted.swizzle = pipe::no_swizzle; // the shader spreads the result
        if (wanted != view->description)
            view = view->texture->view(wanted);
        const float bias = ctx.texture.units[ctx.shaders.samplers[slot].unit].lod_bias;
        return {view, slot_sampler(ctx, slot, tailor_sampler(ctx, texture, state, bias))};
    }
    auto& stand_in = ctx.texture.stand_ins[static_cast<size_t>(texture.target)][static_cast<size_t>(texel)];
    if (!stand_in.view)
        stand_in = make_stand_in(ctx, texture.target, texel);
    return {stand_in.view, stand_in.sampler.get()};
}

} // namespace

bool derive_textures(Context& ctx) {
    const std::span<const UnitSlot> slots = ctx.shaders.samplers;
    for (size_t slot = 0; slot < slots.size(); ++slot) {
        const glsl::ValueType& type = slots[slot].type;
        const TextureUnit& unit = ctx.texture.units[slots[slot].unit];
        Texture& texture = *unit.textures[static_cast<size_t>(target_read_by(type))];
        SamplerState& state = unit.sampler ? unit.sampler->state : texture.sampler;
        const Texture::Sampling& sampling = texture.settle(ctx);
        if (const Demands unmet = (state.demands() | texel_demand(type)) - sampling.meets;
            unmet || (ctx.is_desktop() &&
                      (unit.lod_bias != 0 || cube_targets.has(texture.target) ||
                       (type.shadow && sampling.view->description.swizzle[0] != pipe::Swizzle::red))))
            [[unlikely]]
            ctx.pipe_state.textures[slot] = bind_with_unmet_demands(ctx, slot, texture, state, unmet);
        else
            ctx.pipe_state.textures[slot] = {sampling.view, state.pipe_sampler(ctx)};
    }
    return true;
}

} // namespace tepui::gl
