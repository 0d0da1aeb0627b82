#include "panfrost/sim/gfx/blend.hpp"

namespace tepui::mali::sim {
namespace {

using desc::BlendA;
using desc::BlendB;
using desc::BlendC;

bool reads_destination(const desc::BlendFunction& function) {
    if (function.a == 0 || function.c == 0 || function.c == BlendC::twice_source)
        bad_data("a BlendFunction has an operand that Midgard lacks");
    const bool has_product = function.c != BlendC::zero || function.invert_c;
    return function.a == BlendA::destination ||
           (has_product && (function.b != BlendB::source || function.c == BlendC::destination ||
                            function.c == BlendC::destination_alpha));
}

} // namespace

Blend::Blend(Gpu& gpu, uint64_t address, const desc::RendererState& state, const ColorPlane& target)
    : descriptor(gpu.memory.read<desc::Blend>(address)), format_(target.fixed) {
    if (!descriptor.enable)
        return;
    if (descriptor.has_shader) {
        shader = &Program::at(gpu, descriptor.how);
        check_state(*shader, state, Role::blend);
        if (state.last_blend_shader == 0)
            bad_data("a draw with a blend shader must also name one in its RendererState, for an erratum");
        return;
    }
    if (!format_)
        bad_data("the Blend at {:#x} has no shader, and its target has a raw format", address);
    fixed_ = gpu.memory.unpack<desc::FixedBlend>(descriptor.how);
    color_ = gpu.memory.unpack<desc::BlendFunction>(uint32_t{fixed_.color});
    alpha_ = gpu.memory.unpack<desc::BlendFunction>(uint32_t{fixed_.alpha});
    reads_destination_ = reads_destination(color_) || reads_destination(alpha_);
    if ((reads_destination_ || fixed_.mask != 15) && fixed_.mask != 0 && !descriptor.loads_destination)
        bad_data("the Blend at {:#x} needs the destination, and doesn't load it", address);
}

Float4 Blend::evaluate(const desc::BlendFunction& function, Float4 source, Float4 destination) const {
    const Float4 zero{};
    const Float4 a = function.a == BlendA::zero ? zero : function.a == BlendA::source ? source : destination;
    const Float4 b = std::array{source - destination, source + destination, source, destination}[function.b];
    const Float4 c = std::array{zero,
                                zero,
                                source,
                                destination,
                                zero,
                                splat(source[3]),
                                splat(destination[3]),
                                splat(fixed_.constant)}[function.c];
    return (function.negate_a ? -a : a) + (function.negate_b ? -b : b) * (function.invert_c ? 1 - c : c);
}

void Blend::write(uint8_t* sample, Float4 color) const {
    uint32_t word = 0;
    std::memcpy(&word, sample, sizeof word);
    const Float4 source = saturate(color, splat(0), splat(1));
    const Float4 destination = reads_destination_ ? format_->decode(word, descriptor.srgb) : Float4{};
    Float4 result = evaluate(color_, source, destination);
    if (fixed_.color != fixed_.alpha)
        result[3] = evaluate(alpha_, source, destination)[3];
    word = format_->encode(word, result, fixed_.mask, descriptor.srgb, descriptor.round_to_format);
    std::memcpy(sample, &word, sizeof word);
}

} // namespace tepui::mali::sim
