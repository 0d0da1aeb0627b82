#include "gallium/drivers/panfrost/blend.hpp"

namespace tepui::panfrost {
namespace {

using desc::BlendA;
using desc::BlendB;
using desc::BlendC;
using pipe::BlendEquation;
using pipe::BlendFactor;
using pipe::BlendOp;

// Factors come in pairs, each followed by one minus itself, up to src_alpha_saturate and after it.
BlendFactor plain(BlendFactor factor) {
    const auto number = static_cast<unsigned>(factor);
    const unsigned skipped = factor > BlendFactor::src_alpha_saturate;
    return BlendFactor(((number - skipped) & ~1U) + skipped);
}

bool uses(const pipe::TargetBlend& blend, std::initializer_list<BlendFactor> factors) {
    return std::ranges::any_of(factors, [&](BlendFactor wanted) {
        return plain(blend.color.src) == wanted || plain(blend.color.dst) == wanted ||
               plain(blend.alpha.src) == wanted || plain(blend.alpha.dst) == wanted;
    });
}

BlendFactor simplest(BlendFactor factor, bool is_for_alpha, bool has_alpha) {
    using enum BlendFactor;
    if (factor == src_alpha_saturate)
        return is_for_alpha ? one : has_alpha ? factor : zero;
    if (!has_alpha && plain(factor) == dst_alpha)
        return factor == dst_alpha ? one : zero;
    return factor;
}

void simplify(BlendKey& key) {
    const format::Description& format = describe(key.format);
    pipe::TargetBlend& blend = key.blend;
    for (BlendEquation* equation : {&blend.color, &blend.alpha}) {
        const bool is_alpha = equation == &blend.alpha;
        equation->src = simplest(equation->src, is_alpha, format.has_alpha());
        equation->dst = simplest(equation->dst, is_alpha, format.has_alpha());
        if (!blend.enabled || format.is_integer() || (is_alpha && !format.has_alpha()))
            *equation = {};
    }
    blend.enabled = blend.color != BlendEquation{} || blend.alpha != BlendEquation{};
    if (format.is_float() || format.srgb)
        key.logic_op = pipe::LogicOp::copy;
    const uint8_t present = low_bits(format.channel_count());
    blend.write_mask = (blend.write_mask & present) == present ? 0xf : blend.write_mask & present;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const auto value = std::bit_cast<float>(key.constant[channel]);
        const float least = format.numeric == format::Numeric::snorm ? -1 : 0;
        key.constant[channel] =
            std::bit_cast<uint32_t>(format.is_float() ? value : std::clamp(value, least, 1.0F));
    }
    if (!blend.enabled || !uses(blend, {BlendFactor::constant_color, BlendFactor::constant_alpha}))
        key.constant = {};
}

// The blender computes a + b * c, so one factor must be zero or one, or the two must have one term.
std::optional<desc::BlendFunction> as_function(const BlendEquation& equation) {
    using enum BlendFactor;
    const auto [op, src, dst] = equation;
    if (op >= BlendOp::min || std::max(src, dst) >= src_alpha_saturate)
        return {};
    const bool negates_src = op == BlendOp::reverse_subtract, negates_dst = op == BlendOp::subtract;
    const auto function = [](uint32_t a, bool negate_a, uint32_t b, bool negate_b, BlendFactor c) {
        constexpr uint32_t terms[] = {BlendC::zero,
                                      BlendC::source,
                                      BlendC::destination,
                                      BlendC::source_alpha,
                                      BlendC::destination_alpha,
                                      BlendC::constant,
                                      BlendC::constant};
        return desc::BlendFunction{.a = a,
                                   .negate_a = negate_a && a != BlendA::zero,
                                   .b = b,
                                   .negate_b = negate_b,
                                   .c = terms[static_cast<size_t>(c) / 2],
                                   .invert_c = c != plain(c)};
    };
    if (src == one && dst == zero)
        return function(BlendA::source, negates_src, BlendB::source, false, zero);
    if (src <= one)
        return function(src == one ? BlendA::source : BlendA::zero, negates_src, BlendB::destination,
                        negates_dst, dst);
    if (dst <= one)
        return function(dst == one ? BlendA::destination : BlendA::zero, negates_dst, BlendB::source,
                        negates_src, src);
    if (plain(src) != plain(dst))
        return {};
    if (src == dst)
        return function(BlendA::zero, false, op == BlendOp::add ? BlendB::sum : BlendB::difference,
                        negates_src, src);
    return function(BlendA::destination, negates_dst, op == BlendOp::add ? BlendB::difference : BlendB::sum,
                    negates_src, src);
}

// The blender has one constant for all channels.
std::optional<float> single_constant(const BlendKey& key) {
    const auto channels_of = [](BlendFactor factor, unsigned own) {
        return plain(factor) == BlendFactor::constant_color   ? own
               : plain(factor) == BlendFactor::constant_alpha ? 8
                                                              : 0;
    };
    const auto& [enabled, mask, color, alpha] = key.blend;
    const unsigned channels = channels_of(color.src, 7) | channels_of(color.dst, 7) |
                              channels_of(alpha.src, 8) | channels_of(alpha.dst, 8);
    std::optional<uint32_t> bits;
    for (const unsigned channel : SetBits(channels)) {
        if (std::exchange(bits, key.constant[channel]).value_or(key.constant[channel]) !=
            key.constant[channel])
            return {};
    }
    return std::bit_cast<float>(bits.value_or(0));
}

std::optional<desc::FixedBlend> as_fixed_function(const BlendKey& key) {
    const auto color = as_function(key.blend.color), alpha = as_function(key.blend.alpha);
    const std::optional<float> constant = single_constant(key);
    if (hardware_format(key.format).tile.is_raw() || key.logic_op != pipe::LogicOp::copy || !color ||
        !alpha || !constant)
        return {};
    return desc::FixedBlend{.color = std::bit_cast<uint32_t>(*color),
                            .alpha = std::bit_cast<uint32_t>(*alpha),
                            .mask = key.blend.write_mask,
                            .constant = *constant};
}

} // namespace

const Shader& Blender::shader_for(Queue& queue, const BlendKey& key) {
    constexpr size_t most_shaders = 512; // a program may animate the constant colour
    if (const auto known = shaders_.find(key); known != shaders_.end())
        return *known->second;
    if (shaders_.size() == most_shaders)
        shaders_.clear();
    return *shaders_.emplace(key, std::make_unique<Shader>(compile_blend_shader(queue, key))).first->second;
}

void Blender::set(Batch& batch, Blends& blends, BlendKey key) {
    simplify(key);
    if (key.blend.write_mask == 0)
        return;
    const uint8_t bit = 1U << key.target;
    desc::Blend& blend = blends.targets[key.target];
    blend = {.loads_destination = key.reads_tile(),
             .enable = 1,
             .srgb = describe(key.format).srgb,
             .round_to_format = 1};
    blends.enabled |= bit;
    if (const std::optional<desc::FixedBlend> fixed = as_fixed_function(key)) {
        blend.how = std::bit_cast<uint64_t>(*fixed);
        return;
    }
    const Shader& shader = shader_for(batch.queue, key);
    batch.hold(*shader.code);
    blend.has_shader = 1;
    blend.how = shader.state.shader;
    blends.registers[key.target] = shader.state.work_registers;
    blends.with_shader |= bit;
    blends.per_sample |= key.samples > 1 && key.reads_tile() ? bit : 0;
    blends.dual_source |= uses(key.blend, {BlendFactor::src1_color, BlendFactor::src1_alpha});
}

FragmentKey Blends::key(uint8_t colors) const {
    FragmentKey key{.color_targets = colors, .dual_source = dual_source};
    for (const unsigned target : SetBits<uint32_t>(with_shader & colors & ~std::bit_floor(colors)))
        key.clobbered = std::max<uint8_t>(key.clobbered, align_up<unsigned>(registers[target], 4));
    return key;
}

// For an erratum, the state names a blend shader too.
uint64_t Blends::push(Batch& batch, desc::RendererState state, unsigned count, uint8_t colors) const {
    for (const unsigned target : SetBits<uint32_t>(with_shader & colors)) {
        state.work_registers = std::max<uint32_t>(state.work_registers, registers[target]);
        state.last_blend_shader = targets[target].how;
    }
    state.per_sample |= (per_sample & colors) != 0;
    const Place place = batch.allocate(sizeof state + count * sizeof(desc::Blend));
    std::memcpy(place.data, &state, sizeof state);
    auto* out = reinterpret_cast<desc::Blend*>(place.data + sizeof state);
    for (unsigned target = 0; target < count; ++target)
        out[target] = (colors >> target & 1) != 0 ? targets[target] : desc::Blend();
    return place.address;
}

} // namespace tepui::panfrost
