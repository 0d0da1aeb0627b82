// The fixed-function fragment stage, as a shader: texture environments, the colour sum and fog.
#include "gl/texture/target.hpp"
#include "gl/variant/writer.hpp"

#include <numbers>

namespace tepui::gl {
namespace {

using nir::Value;

class FixedFragmentWriter {
public:
    FixedFragmentWriter(nir::Builder& builder, VariantWriter& writer)
        : b(builder), writer_(writer), key_(writer.key) {}

    void write() {
        for (unsigned unit = 0; unit < legacy_units; ++unit)
            texels_[unit] = key_.units[unit].target != 0 ? sample(unit) : b.splat(real(1), 4);
        Value color = b.load_input(4, nir::varying_color0);
        for (unsigned unit = 0; unit < legacy_units; ++unit)
            color = key_.units[unit].target != 0 ? apply_environment(unit, color) : color;
        if (key_.has(Emulate::color_sum))
            color = b.blend(color, clamped(b.fadd(color, b.load_input(4, nir::varying_color1))), 0b0111);
        if (key_.fog != FogMode::none)
            color =
                b.blend(color, b.flrp(writer_.state(b, StateValue::fog), color, b.fsat(clearness())), 0b0111);
        b.shader().info.fragment.broadcast_color = true;
        b.store_output(color, nir::result_color0);
    }

private:
    Value real(float value) { return b.imm_float(value); }
    Value clamped(Value color) { return key_.has(Emulate::clamped_environments) ? b.fsat(color) : color; }

    Value sample(unsigned unit) {
        const UnitKey& key = key_.units[unit];
        const glsl::TextureShape shape = target_info(static_cast<TextureTarget>(key.target - 1)).shape;
        const bool compares = key.compares != 0;
        const nir::SamplerKind kind = {.dim = static_cast<nir::Dim>(shape), .shadow = compares};
        const uint8_t slot =
            writer_.add_sampler({.kind = glsl::ValueKind::sampler, .shape = shape, .shadow = compares}, unit);
        const bool is_cube = kind.dim == nir::Dim::cube;
        const Value given = b.load_input(4, nir::varying_tex0 + unit);
        const Value coords = is_cube ? given : b.fmul(given, b.frcp(given[3]));
        const Value texel = b.texture(nir::Op::tex, {.slot = slot, .kind = kind},
                                      {Value(), b.channels(coords, 0, kind.axes()),
                                       compares ? b.channel(coords, is_cube ? 3 : 2) : Value()});
        if (!compares)
            return texel;
        std::array<Value, 4> spread;
        std::ranges::transform(key.swizzle, spread.begin(), [&](pipe::Swizzle swizzle) {
            return swizzle == pipe::Swizzle::red ? texel : real(swizzle == pipe::Swizzle::one ? 1 : 0);
        });
        return b.vec(spread);
    }

    Value argument(const CombinerKey& combiner, unsigned i, unsigned unit, Value previous) {
        const uint8_t source = combiner.sources[i];
        Value value = source == CombinerKey::previous  ? previous
                      : source == CombinerKey::primary ? b.load_input(4, nir::varying_color0)
                      : source == CombinerKey::constant
                          ? writer_.state(b, StateValue::environment_color, unit)
                          : texels_[source];
        if (combiner.operands[i] & CombinerKey::alpha)
            value = b.splat(b.channel(value, 3), 4);
        return combiner.operands[i] & CombinerKey::inverted ? b.fsub(real(1), value) : value;
    }

    Value combine(const CombinerKey& combiner, unsigned unit, Value previous) {
        using enum CombinerKey::Function;
        const auto given = [&](unsigned i) { return argument(combiner, i, unit, previous); };
        const auto centred = [&](unsigned i) { return b.fsub(b.channels(given(i), 0, 3), real(0.5F)); };
        switch (combiner.function) {
        case replace: return given(0);
        case modulate: return b.fmul(given(0), given(1));
        case add: return b.fadd(given(0), given(1));
        case add_signed: return b.fsub(b.fadd(given(0), given(1)), real(0.5F));
        case interpolate: return b.flrp(given(1), given(0), given(2));
        case subtract: return b.fsub(given(0), given(1));
        default: return b.splat(b.fmul(b.fdot(centred(0), centred(1)), real(4)), 4);
        }
    }

    Value apply_environment(unsigned unit, Value previous) {
        const auto scaled = [&](const CombinerKey& combiner) {
            return b.fmul(combine(combiner, unit, previous), real(combiner.scale));
        };
        const auto& [color, alpha] = key_.units[unit].combiners;
        // Where both do the same, one operation serves all four channels.
        const bool are_alike = color.function == alpha.function && color.scale == alpha.scale &&
                               color.sources == alpha.sources &&
                               std::ranges::equal(color.operands, alpha.operands, [](unsigned a, unsigned c) {
                                   return ((a ^ c) & CombinerKey::inverted) == 0;
                               });
        if (are_alike || color.function == CombinerKey::Function::dot3_to_all)
            return clamped(scaled(color));
        return clamped(b.blend(scaled(color), scaled(alpha), 0b1000));
    }

    Value clearness() {
        const Value distance = b.load_input(1, nir::varying_fog);
        const Value terms = writer_.state(b, StateValue::fog, 0, 0, 4); // the density, start, end and scale
        if (key_.fog == FogMode::linear)
            return b.fmul(b.fsub(terms[2], distance), terms[3]);
        const Value depth = b.fmul(distance, terms[0]);
        return b.fexp2(b.fmul(key_.fog == FogMode::squared ? b.fmul(depth, depth) : depth,
                              real(-std::numbers::log2e_v<float>)));
    }

    nir::Builder& b;
    VariantWriter& writer_;
    const VariantKey& key_;
    std::array<Value, legacy_units> texels_;
};

} // namespace

void write_fixed_fragment(nir::Builder& b, VariantWriter& writer) {
    FixedFragmentWriter(b, writer).write();
}

} // namespace tepui::gl
