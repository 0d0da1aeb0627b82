// Sampler objects, and the pipe samplers that are made from sampling state.
#include "gl/texture/sampler.hpp"

#include "gl/context.hpp"

namespace tepui::gl {

void SamplerState::assign(const Values& values) {
    values_ = values;
    const pipe::SamplerDescription& state = values.pipe;
    const bool filters = state.min_filter == pipe::Filter::linear ||
                         state.mag_filter == pipe::Filter::linear ||
                         state.mip_filter == pipe::MipFilter::linear;
    demands_ = {};
    demands_.set(Demand::mipmaps, state.mip_filter != pipe::MipFilter::none);
    demands_.set(state.compare_enabled ? Demand::filtered_comparison : Demand::filtering, filters);
    demands_.set(Demand::comparison, state.compare_enabled);
    demands_.set(Demand::encoded_texels, values.skips_srgb_decode);
    demands_.set(Demand::border,
                 std::count(state.wrap.begin(), state.wrap.end(), pipe::Wrap::clamp_to_border) != 0);
}

void SamplerState::set(Context& ctx, const Values& values) {
    if (values == values_)
        return;
    const std::lock_guard lock(ctx.share.mutex);
    assign(values);
    published_.store(nullptr, std::memory_order_relaxed);
    ctx.share.changed(Shared::samplers);
}

uint8_t SamplerState::clamped_axes() const {
    const bool blends_in_border =
        values_.pipe.min_filter == pipe::Filter::linear || values_.pipe.mag_filter == pipe::Filter::linear;
    return blends_in_border ? values_.legacy_clamps : 0;
}

pipe::SamplerDescription SamplerState::description(const Context& ctx) const {
    pipe::SamplerDescription description = values_.pipe;
    description.seamless_cube = ctx.has(Feature::es_3_0);
    description.border = {};
    description.lod_bias = std::clamp(description.lod_bias, -ctx.caps.max_lod_bias, ctx.caps.max_lod_bias);
    for (const unsigned axis : SetBits<uint32_t>(values_.legacy_clamps & ~clamped_axes()))
        description.wrap[axis] = pipe::Wrap::clamp_to_edge;
    description.max_lod = std::max(description.max_lod, description.min_lod);
    if (description.min_filter == pipe::Filter::linear)
        description.max_anisotropy = static_cast<uint16_t>(values_.max_anisotropy);
    return description;
}

pipe::Sampler* SamplerState::create(Context& ctx) {
    const std::lock_guard lock(ctx.share.mutex);
    if (!published_.load(std::memory_order_relaxed)) {
        sampler_ = ctx.screen.create_sampler(description(ctx));
        published_.store(sampler_.get(), std::memory_order_release);
    }
    return sampler_.get();
}

void api::GenSamplers(Context& ctx, GLsizei count, GLuint* samplers) {
    ctx.share.samplers.generate(ctx, count, samplers);
    for (GLsizei i = 0; i < count; ++i)
        ctx.share.samplers.find_or_create(samplers[i]);
}

void api::DeleteSamplers(Context& ctx, GLsizei count, const GLuint* samplers) {
    ctx.share.samplers.remove(ctx, count, samplers, [&](Sampler& sampler) {
        for (TextureUnit& unit : ctx.texture.units) {
            if (unit.sampler == &sampler)
                unit.sampler = nullptr;
        }
        ctx.dirty |= Dirty::textures;
    });
}

GLboolean api::IsSampler(Context& ctx, GLuint sampler) {
    return ctx.share.samplers.find(sampler) != nullptr;
}

void api::BindSampler(Context& ctx, GLuint unit, GLuint sampler) {
    if (unit >= ctx.limits.texture_units)
        return ctx.error(GL_INVALID_VALUE, "no such texture unit");
    Sampler* object = ctx.share.samplers.find(sampler);
    if (sampler != 0 && !object)
        return ctx.error(GL_INVALID_OPERATION, "no such sampler");
    if (rebind(ctx.texture.units[unit].sampler, object))
        ctx.dirty |= Dirty::textures;
}

} // namespace tepui::gl
