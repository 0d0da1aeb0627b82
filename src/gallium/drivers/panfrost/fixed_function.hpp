// The descriptors of the fixed functions, from the state block.
#pragma once

#include "gallium/drivers/panfrost/formats.hpp"

namespace tepui::panfrost {

// The fields of a fragment shader's state that its code doesn't settle.
desc::RendererState fixed_functions(const pipe::DepthStencil& tests, const pipe::Rasterizer& rasterizer,
                                    const pipe::Multisample& multisample,
                                    const pipe::Framebuffer& framebuffer);

inline desc::RendererState merged(const desc::RendererState& a, const desc::RendererState& b) {
    using Words = std::array<uint64_t, sizeof a / 8>;
    auto words = std::bit_cast<Words>(a);
    const auto others = std::bit_cast<Words>(b);
    for (size_t index = 0; index < words.size(); ++index)
        words[index] |= others[index];
    return std::bit_cast<desc::RendererState>(words);
}

// Nothing clips primitives, so the viewport is part of the scissor.
pipe::Rect visible_area(const pipe::Viewport& viewport, const pipe::Rect& scissor);
// `area` isn't empty.
desc::Viewport describe_viewport(const pipe::Rect& area, float near_depth, float far_depth);

struct DepthStencilUse {
    pipe::AttachmentMask used = 0, written = 0;
};
DepthStencilUse use_of(const pipe::DepthStencil& tests);

// Instances are a small odd number times a power of two apart.
uint32_t instance_stride(uint32_t vertices);

inline void set_vertices(desc::Draw& draw, uint32_t first, uint32_t stride_of_instances) {
    draw.instance_shift = std::countr_zero(stride_of_instances);
    draw.instance_odd = stride_of_instances >> draw.instance_shift >> 1;
    draw.first_vertex = first;
}

// Division by a multiplication: ((n + rounds_down) * (2^31 + multiplier)) >> (32 + shift).
struct Divisor {
    explicit Divisor(uint32_t divisor); // no power of two
    uint32_t multiplier, shift, rounds_down;
};

// Throws std::bad_alloc if the sizes need more than 32 bits in all.
desc::Invocation pack_invocation(const std::array<uint32_t, 3>& size, const std::array<uint32_t, 3>& groups);
desc::Invocation vertex_invocation(uint32_t vertices, uint32_t instances);

} // namespace tepui::panfrost
