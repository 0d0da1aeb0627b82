#include "amd/sim/gfx/color_targets.hpp"

#include "amd/sim/gfx/exports.hpp"
#include "amd/sim/image/format.hpp"
#include "amd/sim/image/layout.hpp"

namespace tepui::amd::sim {
namespace {

constexpr unsigned color_buffer_count = 8;

uint32_t nibble(uint32_t word, unsigned index) {
    return word >> 4 * index & 0xf;
}

BlendWeight blend_weight(uint32_t factor) {
    using enum BlendWeight::Input;
    // Each factor is followed by its inverse.
    const auto pair = [&](uint32_t first, BlendWeight::Input input, bool alpha) {
        return BlendWeight{input, alpha, factor != first};
    };
    switch (factor < BlendFactor::CONSTANT_COLOR ? factor & ~1U : (factor - 1) | 1) {
    case BlendFactor::ZERO: return pair(BlendFactor::ZERO, zero, false);
    case BlendFactor::SRC_COLOR: return pair(BlendFactor::SRC_COLOR, source, false);
    case BlendFactor::SRC_ALPHA: return pair(BlendFactor::SRC_ALPHA, source, true);
    case BlendFactor::DST_ALPHA: return pair(BlendFactor::DST_ALPHA, destination, true);
    case BlendFactor::DST_COLOR: return pair(BlendFactor::DST_COLOR, destination, false);
    case BlendFactor::CONSTANT_COLOR: return pair(BlendFactor::CONSTANT_COLOR, constant, false);
    case BlendFactor::SRC1_COLOR: return pair(BlendFactor::SRC1_COLOR, second_source, false);
    case BlendFactor::SRC1_ALPHA: return pair(BlendFactor::SRC1_ALPHA, second_source, true);
    case BlendFactor::CONSTANT_ALPHA: return pair(BlendFactor::CONSTANT_ALPHA, constant, true);
    default: break;
    }
    if (factor != BlendFactor::SRC_ALPHA_SATURATE)
        fault("the model has no blend factor {}", factor);
    return {saturated_alpha};
}

// The alpha fields have the layout of the colour fields, and CombFunc counts as BlendFunction does.
BlendEquation blend_equation(uint32_t bits) {
    constexpr auto& control = reg::CB_BLEND_CONTROL;
    if (control.COLOR_COMB_FCN.get(bits) > CombFunc::DST_MINUS_SRC)
        fault("there is no blend function {}", control.COLOR_COMB_FCN.get(bits));
    return {static_cast<BlendFunction>(control.COLOR_COMB_FCN.get(bits)),
            blend_weight(control.COLOR_SRCBLEND.get(bits)), blend_weight(control.COLOR_DESTBLEND.get(bits))};
}

BlendState read_storage(const Registers& registers, unsigned index) {
    constexpr auto& info = reg::CB_COLOR_INFO;
    // By the number of channels, and by COMP_SWAP.
    static constexpr std::array<uint8_t, 4> orders[4][4] = {
        {{0}, {1}, {2}, {3}},
        {{0, 1}, {0, 3}, {1, 0}, {3, 0}},
        {{0, 1, 2}, {0, 1, 3}, {2, 1, 0}, {3, 1, 0}},
        {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 2, 1, 0}, {3, 0, 1, 2}},
    };
    if (registers[info.DCC_ENABLE[index]] || registers[info.FAST_CLEAR[index]])
        fault("colour buffer {} is compressed: the model has no DCC or CMASK (for Mesa, set AMD_DEBUG=nodcc)",
              index);
    if (registers[info.COMPRESSION[index]])
        fault("colour buffer {} is compressed: the model has no FMASK (for Mesa, set AMD_DEBUG=nofmask)",
              index);
    const Codec codec = color_buffer_codec(registers[info.FORMAT[index]], registers[info.NUMBER_TYPE[index]]);
    if (!codec.channels())
        fault("colour buffer {} has format {} with number type {}, which don't go together", index,
              registers[info.FORMAT[index]], registers[info.NUMBER_TYPE[index]]);
    return {.codec = codec, .order = orders[codec.channels() - 1][registers[info.COMP_SWAP[index]]]};
}

BlendState read_blend_state(const Registers& registers, unsigned index) {
    constexpr auto& control = reg::CB_BLEND_CONTROL;
    BlendState state = read_storage(registers, index);
    state.write_mask = nibble(registers[reg::CB_TARGET_MASK], index);
    state.enabled = registers[control.ENABLE[index]] && !registers[reg::CB_COLOR_INFO.BLEND_BYPASS[index]];
    if (!registers[control.DISABLE_ROP3[index]] && state.codec.number() != Number::real)
        state.logic_op = registers[reg::CB_COLOR_CONTROL.ROP3] & 0xf;
    if (!state.enabled)
        return state;
    const uint32_t bits = registers[control[index]];
    state.clamp = registers[reg::CB_COLOR_INFO.BLEND_CLAMP[index]];
    state.opaque = registers[reg::CB_COLOR_ATTRIB.FORCE_DST_ALPHA_1[index]];
    state.color = blend_equation(bits);
    state.alpha =
        blend_equation(control.SEPARATE_ALPHA_BLEND.get(bits) ? bits >> control.ALPHA_SRCBLEND.shift : bits);
    std::memcpy(&state.constant, registers.data(reg::CB_BLEND_RED), sizeof state.constant);
    return state;
}

bool uses_second_source(const BlendState& state) {
    const std::array weights = {state.color.source, state.color.destination, state.alpha.source,
                                state.alpha.destination};
    return std::ranges::count(weights, BlendWeight::second_source, &BlendWeight::input) != 0;
}

} // namespace

ColorTargets::Target& ColorTargets::add_target(unsigned index, const BlendState& state) {
    constexpr uint32_t volume_type = 2;
    const Registers& registers = device_.registers;
    const auto field = [&](Field which) { return registers[which[index]]; };
    const uint32_t samples_log2 = field(reg::CB_COLOR_ATTRIB.NUM_FRAGMENTS);
    if (samples_log2 != field(reg::CB_COLOR_ATTRIB.NUM_SAMPLES))
        fault("colour buffer {} has fewer fragments than samples: the model has no EQAA", index);
    const ImageLayout layout = {
        .swizzle = {device_.chip.gb_addr_config,
                    static_cast<uint8_t>(field(reg::CB_COLOR_ATTRIB3.COLOR_SW_MODE)),
                    static_cast<uint8_t>(std::countr_zero(state.codec.bytes())),
                    static_cast<uint8_t>(samples_log2),
                    field(reg::CB_COLOR_ATTRIB3.RESOURCE_TYPE) == volume_type},
        .address = registers.address(reg::CB_COLOR_BASE[index], reg::CB_COLOR_BASE_EXT[index]),
        .width = field(reg::CB_COLOR_ATTRIB2.MIP0_WIDTH) + 1,
        .height = field(reg::CB_COLOR_ATTRIB2.MIP0_HEIGHT) + 1,
        .level_count = field(reg::CB_COLOR_ATTRIB2.MAX_MIP) + 1,
    };
    Target& target = targets_.emplace_back(
        Target{layout.level(field(reg::CB_COLOR_VIEW.MIP_LEVEL)), Blender(state), 1U << samples_log2});
    target.surface.set_layers(field(reg::CB_COLOR_VIEW.SLICE_START), field(reg::CB_COLOR_VIEW.SLICE_MAX));
    samples_ = std::max(samples_, target.samples);
    return target;
}

void ColorTargets::begin_draw() {
    const Registers& registers = device_.registers;
    const uint32_t mode = registers[reg::CB_COLOR_CONTROL.MODE];
    targets_.clear();
    used_exports_ = 0;
    samples_ = 1;
    port_.open(Client::color, true);
    resolves_ = mode == CbMode::RESOLVE;
    if (resolves_) {
        resolve_port_.open(Client::color, false);
        add_target(0, read_storage(registers, 0));
        add_target(1, read_storage(registers, 1));
    } else if (mode > CbMode::NORMAL) {
        fault("colour block mode {} works on compressed buffers: the model has no DCC, CMASK or FMASK", mode);
    }
    // Exports are numbered without gaps, and go to the buffers that CB_SHADER_MASK names in turn.
    unsigned next_export = 0;
    for (unsigned index = 0; mode == CbMode::NORMAL && index < color_buffer_count; ++index) {
        if (!nibble(registers[reg::CB_SHADER_MASK], index))
            continue;
        const unsigned source = next_export++;
        const uint32_t format = nibble(registers[reg::SPI_SHADER_COL_FORMAT], source);
        if (!format || !nibble(registers[reg::CB_TARGET_MASK], index) ||
            !registers[reg::CB_COLOR_INFO.FORMAT[index]])
            continue;
        const BlendState state = read_blend_state(registers, index);
        Target& target = add_target(index, state);
        target.source = export_target::mrt0 + source;
        target.format = format;
        target.dual_source = uses_second_source(state);
        used_exports_ |= uint64_t{target.dual_source ? 3U : 1U} << target.source;
        if (target.dual_source)
            break;
    }
}

void ColorTargets::write(const Wave& wave, std::span<const Quad> quads) {
    for (const Target& target : targets_) {
        check_export(wave, target.source, target.format);
        write(target, wave, quads);
    }
}

[[gnu::flatten]] void ColorTargets::write(const Target& target, const Wave& wave,
                                          std::span<const Quad> quads) {
    for (unsigned lane = 0; lane < quads.size() * 4; ++lane) {
        const Quad& quad = quads[lane / 4];
        const unsigned coverage = stored_coverage(quad.alive[lane % 4], target.samples);
        if (!coverage)
            continue;
        const Texel color = unpack_export(wave.exports[target.source], target.format, lane);
        const Texel second = target.dual_source
                                 ? unpack_export(wave.exports[target.source + 1], target.format, lane)
                                 : Texel{};
        for (unsigned sample : SetBits(coverage))
            target.blender.write(port_.at(target.address(quad, lane % 4, sample)), color, second);
    }
}

void ColorTargets::resolve(const Quad& quad) {
    const Target& from = targets_[0];
    const Target& to = targets_[1];
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
        if (!quad.alive[pixel])
            continue;
        const auto read = [&](unsigned sample) {
            return from.blender.read(resolve_port_.at(from.address(quad, pixel, sample)));
        };
        Float4 sum{};
        for (unsigned sample = 0; sample < from.samples; ++sample)
            sum += as_floats(read(sample));
        const Texel color =
            from.blender.is_integer() ? read(0) : as_texel(sum / static_cast<float>(from.samples));
        to.blender.write(port_.at(to.address(quad, pixel, 0)), color, Texel{});
    }
}

} // namespace tepui::amd::sim
