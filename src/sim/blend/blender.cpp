#include "sim/blend/blender.hpp"

#include "util/bits.hpp"

#include <cstring>

namespace tepui::sim {
namespace {

using BlendInputs = std::array<Float4, 6>;

Float4 weighted(Float4 value, BlendWeight factor, const BlendInputs& inputs) {
    Float4 weight = factor.alpha ? splat(inputs[factor.input][3]) : inputs[factor.input];
    if (factor.inverted)
        weight = 1 - weight;
    // Zero times anything is zero, so that an unused input can't bring a NaN.
    return weight == 0 ? Float4{} : value * weight;
}

Float4 evaluate(const BlendEquation& equation, const BlendInputs& inputs) {
    const Float4 source = weighted(inputs[BlendWeight::source], equation.source, inputs);
    const Float4 destination = weighted(inputs[BlendWeight::destination], equation.destination, inputs);
    switch (equation.function) {
    case BlendFunction::add: return source + destination;
    case BlendFunction::subtract: return source - destination;
    case BlendFunction::min: return source < destination ? source : destination;
    case BlendFunction::max: return source > destination ? source : destination;
    default: return destination - source;
    }
}

Texel apply_logic(uint8_t table, Texel source, Texel destination) {
    Texel result{};
    for (unsigned row : SetBits(table))
        result |= (row & 2 ? source : ~source) & (row & 1 ? destination : ~destination);
    return result;
}

} // namespace

Blender::Blender(const BlendState& state) : state_(state) {
    unsigned written = 0;
    for (unsigned i = 0; i < state.codec.channels(); ++i) {
        written |= (state.write_mask >> state.order[i] & 1) << i;
        reordered_ |= state.order[i] != i;
    }
    if (state.codec.number() == Number::shared_exponent && written)
        written = 0xf;
    if (state.clamp)
        state_.constant = as_floats(state.codec.clamp(as_texel(state.constant)));
    state_.enabled &= !state.codec.is_integer();
    written_bits_ = state.codec.bits_of(written);
    whole_ = written == low_bits(state.codec.channels()) && state.logic_op == BlendState::copy;
    overwrites_ = whole_ && !state_.enabled;
}

Texel Blender::read(const uint8_t* stored) const {
    const Texel channels = state_.codec.decode(stored);
    if (!reordered_)
        return channels;
    Texel color = {0, 0, 0, state_.codec.one()};
    for (unsigned i = 0; i < state_.codec.channels(); ++i)
        color[state_.order[i]] = channels[i];
    return color;
}

Float4 Blender::blend(Texel color, Texel second_color, Float4 destination) const {
    const auto input = [&](Texel value) {
        return as_floats(state_.clamp ? state_.codec.clamp(value) : value);
    };
    const Float4 source = input(color);
    if (state_.opaque)
        destination[3] = 1;
    const float room = source[3] < 1 - destination[3] ? source[3] : 1 - destination[3];
    const BlendInputs inputs = {Float4{},    source,          input(second_color),
                                destination, state_.constant, Float4{room, room, room, 1}};
    Float4 result = evaluate(state_.color, inputs);
    result[3] = evaluate(state_.alpha, inputs)[3];
    return result;
}

void Blender::combine(uint8_t* stored, Texel color, Texel second_color) const {
    if (state_.enabled)
        color = as_texel(blend(color, second_color, as_floats(read(stored))));
    if (whole_)
        return state_.codec.encode(in_stored_order(color), stored);
    Texel source{};
    Texel destination{};
    state_.codec.encode(in_stored_order(color), reinterpret_cast<uint8_t*>(&source));
    std::memcpy(&destination, stored, state_.codec.bytes());
    const Texel result =
        (apply_logic(state_.logic_op, source, destination) & written_bits_) | (destination & ~written_bits_);
    std::memcpy(stored, &result, state_.codec.bytes());
}

} // namespace tepui::sim
