#include "gallium/drivers/panfrost/fixed_function.hpp"

#include "util/bits.hpp"

#include <cmath>

namespace tepui::panfrost {
namespace {

using pipe::Compare;

uint32_t number(auto value) {
    return static_cast<uint32_t>(value);
}

uint32_t describe_stencil(const pipe::StencilFace& face) {
    using Op = desc::StencilOp;
    constexpr uint32_t ops[] = {Op::keep,      Op::zero,   Op::replace,        Op::increment,
                                Op::decrement, Op::invert, Op::increment_wrap, Op::decrement_wrap};
    return std::bit_cast<uint32_t>(desc::Stencil{.reference = face.reference,
                                                 .mask = face.compare_mask,
                                                 .function = number(face.compare),
                                                 .on_fail = ops[number(face.fail)],
                                                 .on_depth_fail = ops[number(face.depth_fail)],
                                                 .on_pass = ops[number(face.pass)]});
}

bool writes(const pipe::StencilFace& face) {
    return face.write_mask != 0 && std::max({face.fail, face.depth_fail, face.pass}) != pipe::StencilOp::keep;
}

} // namespace

desc::RendererState fixed_functions(const pipe::DepthStencil& tests, const pipe::Rasterizer& rasterizer,
                                    const pipe::Multisample& multisample,
                                    const pipe::Framebuffer& framebuffer) {
    const bool is_multisampled = framebuffer.samples > 1 && !multisample.covers_by_centre;
    desc::RendererState state{.sample_mask = is_multisampled ? multisample.sample_mask : UINT16_MAX,
                              .multisample = is_multisampled,
                              .clamp_fixed_depth_to_unit = 1,
                              .clamp_shader_depth_to_unit = 1,
                              .depth_function =
                                  number(tests.depth_test ? tests.depth_compare : Compare::always),
                              .depth_write = tests.depth_test && tests.depth_write,
                              .discard_near = !rasterizer.depth_clamp,
                              .discard_far = !rasterizer.depth_clamp,
                              .alpha_to_coverage = is_multisampled && multisample.alpha_to_coverage,
                              .alpha_function = number(Compare::always),
                              .aliased_lines = !is_multisampled};
    if (tests.stencil_test) {
        state.stencil_write_front = tests.front.write_mask;
        state.stencil_write_back = tests.back.write_mask;
        state.stencil_test = 1;
        state.stencil_front = describe_stencil(tests.front);
        state.stencil_back = describe_stencil(tests.back);
    }
    if (rasterizer.depth_bias && framebuffer.depth_stencil) {
        // For fixed-point depths, the hardware's unit is too small to be sure of a step.
        const bool is_float = describe(framebuffer.depth_stencil->description.format).is_float();
        state.depth_units = rasterizer.depth_bias_units * (is_float ? 1 : 2);
        state.depth_factor = rasterizer.depth_bias_factor;
        state.bias_front = state.bias_back = 1;
    }
    return state;
}

pipe::Rect visible_area(const pipe::Viewport& viewport, const pipe::Rect& scissor) {
    const auto edge = [](float place) { return static_cast<int32_t>(std::clamp(place, 0.0F, 65536.0F)); };
    const auto [left, right] = std::minmax({edge(viewport.x), edge(viewport.x + viewport.width)});
    const auto [top, bottom] = std::minmax({edge(viewport.y), edge(viewport.y + viewport.height)});
    return intersection({left, top, right - left, bottom - top}, scissor);
}

desc::Viewport describe_viewport(const pipe::Rect& area, float near_depth, float far_depth) {
    return {-INFINITY,
            -INFINITY,
            INFINITY,
            INFINITY,
            std::min(near_depth, far_depth),
            std::max(near_depth, far_depth),
            number(area.x),
            number(area.y),
            number(area.x + area.width - 1),
            number(area.y + area.height - 1)};
}

DepthStencilUse use_of(const pipe::DepthStencil& tests) {
    DepthStencilUse use;
    if (tests.depth_test)
        use = {pipe::depth_attachment, tests.depth_write ? pipe::depth_attachment : 0};
    if (tests.stencil_test) {
        use.used |= pipe::stencil_attachment;
        use.written |= writes(tests.front) || writes(tests.back) ? pipe::stencil_attachment : 0;
    }
    return use;
}

// These are the strides that the hardware is known to take. An instance's number can't be found with one
// of 1.
uint32_t instance_stride(uint32_t vertices) {
    if (vertices < 20)
        return vertices < 10 ? std::max(vertices, 2U) : align_up(vertices, 2);
    const unsigned shift = std::bit_width(vertices) - 4, top = vertices >> shift;
    return (top == 8 ? 9 : (top | 1) + 1) << shift;
}

// Of the two nearest multipliers, one is exact for every 32-bit number.
Divisor::Divisor(uint32_t divisor) : shift(std::bit_width(divisor) - 1) {
    const uint64_t scale = uint64_t{1} << (32 + shift);
    rounds_down = scale % divisor <= 1U << shift;
    multiplier = (scale / divisor + 1 - rounds_down) & INT32_MAX;
}

desc::Invocation pack_invocation(const std::array<uint32_t, 3>& size, const std::array<uint32_t, 3>& groups) {
    std::array<uint32_t, 7> shifts{};
    uint64_t counts = 0;
    for (unsigned index = 0; index < 6; ++index) {
        const uint32_t last = (index < 3 ? size : groups)[index % 3] - 1;
        counts |= uint64_t{last} << shifts[index];
        shifts[index + 1] = shifts[index] + std::bit_width(last);
        if (shifts[index + 1] > 32)
            throw std::bad_alloc();
    }
    return {number(counts), shifts[1], shifts[2], shifts[3], shifts[4], shifts[5], shifts[3]};
}

desc::Invocation vertex_invocation(uint32_t vertices, uint32_t instances) {
    constexpr uint32_t finest_split = 2;
    desc::Invocation invocation = instances == 1
                                      ? desc::Invocation{.counts = vertices - 1, .groups_z_shift = 32}
                                      : pack_invocation({1, 1, 1}, {1, vertices, instances});
    invocation.thread_group_split = finest_split;
    return invocation;
}

} // namespace tepui::panfrost
