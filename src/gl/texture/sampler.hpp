// Sampling state, which sampler objects and textures both have.
#pragma once

#include "gallium/pipe/resource.hpp"
#include "gl/object.hpp"

namespace tepui::gl {

// What a shader's sampler and the sampling state ask of a texture. A texture lists those that it can meet,
// so that checking a binding for a draw is one comparison.
enum class Demand : uint16_t {
    // In the order of glsl::ValueKind.
    floats,
    signed_integers,
    unsigned_integers,
    shadow,

    mipmaps,
    filtering,
    filtered_comparison,
    comparison,
    border,
    encoded_texels,
};
using Demands = Flags<Demand, uint16_t>;
// Unmet, these leave the texture complete, but call for a sampler or a view tailored to its format.
inline constexpr Demands tailoring_demands = {Demand::comparison, Demand::border, Demand::encoded_texels};

class SamplerState {
public:
    struct Values {
        pipe::SamplerDescription pipe = {.mag_filter = pipe::Filter::linear,
                                         .mip_filter = pipe::MipFilter::linear,
                                         .compare = pipe::Compare::less_equal};
        float max_anisotropy = 1;
        uint8_t legacy_clamps = 0; // the axes with GL_CLAMP, which `pipe` clamps to the border
        bool skips_srgb_decode = false;
        bool operator==(const Values&) const = default;
    };

    explicit SamplerState(const Values& values) { assign(values); }

    const Values& values() const { return values_; }
    void set(Context& ctx, const Values& values);
    Demands demands() const { return demands_; }
    // Those whose coordinates the shader must clamp.
    uint8_t clamped_axes() const;

    // For a texture that meets every demand.
    pipe::SamplerDescription description(const Context& ctx) const;
    pipe::Sampler* pipe_sampler(Context& ctx) {
        pipe::Sampler* sampler = published_.load(std::memory_order_acquire);
        return sampler ? sampler : create(ctx);
    }

private:
    void assign(const Values& values);
    pipe::Sampler* create(Context& ctx);

    std::atomic<pipe::Sampler*> published_ = nullptr; // `sampler_`, for contexts that hold no lock
    Demands demands_;
    Ref<pipe::Sampler> sampler_;
    Values values_;
};

class Sampler : public Object {
public:
    using Object::Object;

    SamplerState state{SamplerState::Values{}};
};

} // namespace tepui::gl
