// A context's texture units and image units.
#pragma once

#include "gl/device.hpp"
#include "gl/texture/image.hpp"
#include <map>

namespace tepui::gl {

class Sampler;
class Texture;

enum class TextureTarget : uint8_t {
    d2,
    cube,
    d3,
    d2_array,
    multisample,
    multisample_array,
    external,
    d1,
    d1_array,
    rectangle,
    buffer,
    cube_array
};
inline constexpr size_t texture_target_count = 12;

// After those of the program. It holds the pixels of glDrawPixels.
inline constexpr unsigned pixel_unit = max_texture_units;

// What a shader's sampler returns: floats, signed or unsigned integers, or the result of a comparison.
inline constexpr size_t texel_kind_count = 4;

struct TextureUnit {
    std::array<Ref<Texture>, texture_target_count> textures; // never null
    Ref<Sampler> sampler;
    float lod_bias = 0;
};

struct ImageUnit {
    Ref<Texture> texture;
    GLint level = 0;
    GLint layer = 0;
    bool layered = false;
    GLenum16 access = GL_READ_ONLY;
    GLenum16 format = GL_NONE; // stands for the API's default
};

struct TextureState {
    // What a shader samples in place of an incomplete texture. Made on first use.
    struct StandIn {
        Ref<pipe::Texture> texture;
        Ref<pipe::Sampler> sampler;
        pipe::TextureView* view = nullptr;
    };

    // A sampler that depends on the format of the texture that it reads.
    struct TailoredSampler {
        pipe::SamplerDescription description;
        Ref<pipe::Sampler> sampler;
    };

    TextureState();
    ~TextureState();

    Ref<Texture>& binding(TextureTarget target) {
        return units[active].textures[static_cast<size_t>(target)];
    }

    unsigned active = 0;
    unsigned units_used = 1; // none beyond has been active
    std::array<TextureUnit, pixel_unit + 1> units;
    std::array<ImageUnit, max_image_units> image_units;
    TextureUnit defaults;
    std::map<std::pair<TextureTarget, unsigned>, ImageDescription> proxies; // by level
    std::array<std::array<StandIn, texel_kind_count>, texture_target_count> stand_ins;
    // Once a draw has met such a texture, each change of texture may be a change of variant.
    bool has_met_unfilterable = false, has_met_clamp = false;
    std::vector<TailoredSampler> tailored_samplers; // by pipe slot; empty until one is needed
};

} // namespace tepui::gl
