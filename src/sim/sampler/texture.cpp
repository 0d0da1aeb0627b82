#include "sim/sampler/texture.hpp"

namespace tepui::sim {

Texel TexelFormat::read_compressed(Port& port, const Surface& surface, uint32_t x, uint32_t y,
                                   uint32_t z) const {
    Float4 color = block(port.at(surface.address(x / 4, y / 4, z)), x % 4 + y % 4 * 4);
    if (codec.number() == Number::srgb)
        color =
            Float4{srgb_to_linear(color[0]), srgb_to_linear(color[1]), srgb_to_linear(color[2]), color[3]};
    return as_texel(color);
}

} // namespace tepui::sim
