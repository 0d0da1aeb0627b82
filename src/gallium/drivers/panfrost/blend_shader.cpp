// A blend shader gets a fragment's colours, and gives the bits that the tile buffer is to hold.
#include "gallium/auxiliary/build_shader.hpp"
#include "gallium/drivers/panfrost/blend.hpp"

namespace tepui::panfrost {
namespace {

using format::Numeric;
using nir::Value;
using pipe::BlendFactor;
using pipe::BlendOp;

class BlendWriter {
public:
    BlendWriter(nir::Builder& builder, const BlendKey& key)
        : b(builder), key_(key), format_(describe(key.format)), tile_(hardware_format(key.format).tile),
          count_(format_.channel_count()), words_(div_round_up<unsigned>(tile_.bytes, 4)) {}

    void write() {
        const Value sample = key_.samples > 1 ? b.load_system_value(nir::SystemValue::sample_id) : Value();
        const Value old = b.load_input(words_, compiler::blend_tile, 0, sample);
        Value color = clamped(b.load_input(4, compiler::blend_source));
        if (key_.blend.enabled)
            color = blend(color, with_srgb(unpack(old), false));
        Value packed = pack(with_srgb(b.channels(color, 0, count_), true));
        if (key_.logic_op != pipe::LogicOp::copy)
            packed = combine_bits(packed, old);
        if (key_.blend.write_mask != 0xf)
            packed = b.ixor(old, b.iand(b.ixor(old, packed), written_bits()));
        b.store_output(repeated(packed), nir::result_color0);
    }

private:
    Value real(float value) { return b.imm_float(value); }

    // A vector, from each channel's place in its word and its width.
    template <class Function>
    Value by_channel(Function function) {
        nir::Constant bits{};
        for (unsigned channel = 0; channel < count_; ++channel)
            bits[channel] = std::bit_cast<uint32_t>(
                function(tile_.channels[channel].shift % 32U, +tile_.channels[channel].bits));
        return b.constant(count_, bits);
    }
    Value most(bool is_signed) {
        return by_channel([&](unsigned, unsigned bits) { return low_bits(bits - is_signed); });
    }
    Value shifts() {
        return by_channel([](unsigned shift, unsigned) { return shift; });
    }
    // From a half's bits to those of an unsigned float.
    Value dropped_bits() {
        return by_channel([](unsigned, unsigned bits) { return 15 - bits; });
    }
    bool is_signed() const { return format_.numeric == Numeric::snorm || format_.numeric == Numeric::sint; }
    bool is_whole_words() const { return tile_.channels[0].bits == 32; }

    Value clamped(Value color) {
        if (format_.numeric == Numeric::snorm)
            return b.fmin(b.fmax(color, real(-1)), real(1));
        return format_.numeric == Numeric::unorm ? b.fsat(color) : color;
    }

    Value with_srgb(Value color, bool encodes) {
        if (!format_.srgb)
            return color;
        const Value x = encodes ? b.fsat(color) : color;
        const Value curve = encodes ? b.ffma(b.fpow(x, real(1 / 2.4F)), real(1.055F), real(-0.055F))
                                    : b.fpow(b.fmul(b.fadd(x, real(0.055F)), real(1 / 1.055F)), real(2.4F));
        const Value line = b.fmul(x, real(encodes ? 12.92F : 1 / 12.92F));
        return b.blend(x, b.bcsel(b.flt(x, real(encodes ? 0.0031308F : 0.04045F)), line, curve), 7);
    }

    Value to_halves(Value color) {
        const auto pair = [&](unsigned first) {
            return b.pack_half_2x16(
                b.vec({b.channel(color, first), first + 1 < count_ ? b.channel(color, first + 1) : real(0)}));
        };
        return count_ <= 2 ? pair(0) : b.vec({pair(0), pair(2)});
    }

    Value from_halves(Value words) {
        const Value low = b.unpack_half_2x16(b.channel(words, 0));
        return b.channels(count_ <= 2 ? low : b.vec({low, b.unpack_half_2x16(b.channel(words, 1))}), 0,
                          count_);
    }

    Value fields_of(Value color) {
        switch (format_.numeric) {
        case Numeric::uint: return b.umin(color, most(false));
        case Numeric::sint: return b.iand(b.imax(b.imin(color, most(true)), b.inot(most(true))), most(false));
        case Numeric::ufloat: {
            const Value halves = b.swizzle(to_halves(b.fmax(color, real(0))), {0, 0, 1});
            return b.iand(b.ushr(halves, b.iadd(dropped_bits(), b.constant(3, {0, 16, 0}))), most(false));
        }
        default: {
            const Value steps = b.f2i(b.fround_even(b.fmul(clamped(color), b.u2f(most(is_signed())))));
            return is_signed() ? b.iand(steps, most(false)) : steps;
        }
        }
    }

    Value pack(Value color) {
        if (is_whole_words())
            return color;
        if (format_.numeric == Numeric::sfloat)
            return to_halves(color);
        const Value fields = b.ishl(fields_of(color), shifts());
        if (count_ == 4) {
            const Value pairs = b.ior(b.swizzle(fields, {0, 2}), b.swizzle(fields, {1, 3}));
            return words_ == 2 ? pairs : b.ior(b.channel(pairs, 0), b.channel(pairs, 1));
        }
        Value word = b.channel(fields, 0);
        for (unsigned channel = 1; channel < count_; ++channel)
            word = b.ior(word, b.channel(fields, channel));
        return word;
    }

    // Of a format that is blended.
    Value unpack_channels(Value words) {
        if (is_whole_words())
            return words;
        if (format_.numeric == Numeric::sfloat)
            return from_halves(words);
        const Value homes = words_ == 2 ? b.swizzle(words, {0, 0, 1, 1}) : words;
        const Value topmost =
            b.ishl(homes, by_channel([](unsigned shift, unsigned bits) { return 32 - shift - bits; }));
        const Value fields = b.alu(is_signed() ? nir::Op::ishr : nir::Op::ushr, topmost,
                                   by_channel([](unsigned, unsigned bits) { return 32 - bits; }));
        if (format_.numeric == Numeric::ufloat) {
            const Value halves = b.ishl(fields, b.iadd(dropped_bits(), b.constant(3, {0, 16, 0})));
            return from_halves(
                b.vec({b.ior(b.channel(halves, 0), b.channel(halves, 1)), b.channel(halves, 2)}));
        }
        return clamped(b.fmul(b.i2f(fields), b.frcp(b.u2f(most(is_signed())))));
    }

    Value unpack(Value words) {
        const Value channels = unpack_channels(words), absent = b.vec({real(0), real(0), real(0), real(1)});
        return count_ == 4 ? channels : b.vec({channels, b.channels(absent, count_, 4 - count_)});
    }

    Value factor(BlendFactor which, Value source, Value destination) {
        if (which == BlendFactor::src_alpha_saturate)
            return b.splat(b.fmin(b.channel(source, 3), b.fsub(real(1), b.channel(destination, 3))), 4);
        const unsigned number = static_cast<unsigned>(which) - (which > BlendFactor::src_alpha_saturate);
        const Value constant = b.constant(4, key_.constant);
        const Value second = clamped(b.load_input(4, compiler::blend_second_source));
        const auto alpha = [&](Value color) { return b.swizzle(color, {3, 3, 3, 3}); };
        const Value term =
            std::array{b.zero(4), source,          destination, alpha(source), alpha(destination),
                       constant,  alpha(constant), second,      alpha(second)}[number / 2];
        return number % 2 != 0 ? b.fsub(real(1), term) : term;
    }

    Value equation(const pipe::BlendEquation& how, Value source, Value destination) {
        if (how.op >= BlendOp::min)
            return how.op == BlendOp::min ? b.fmin(source, destination) : b.fmax(source, destination);
        const auto term = [&](Value color, BlendFactor which, bool is_negated) {
            const Value product =
                which == BlendFactor::zero ? b.zero(4) : b.fmul(color, factor(which, source, destination));
            return is_negated ? b.fneg(product) : product;
        };
        return b.fadd(term(source, how.src, how.op == BlendOp::reverse_subtract),
                      term(destination, how.dst, how.op == BlendOp::subtract));
    }

    Value blend(Value source, Value destination) {
        return b.blend(equation(key_.blend.color, source, destination),
                       equation(key_.blend.alpha, source, destination), 8);
    }

    Value combine_bits(Value source, Value destination) {
        Value result = b.zero(words_);
        for (const unsigned row : SetBits(static_cast<uint32_t>(key_.logic_op)))
            result = b.ior(result, b.iand(row < 2 ? source : b.inot(source),
                                          row % 2 == 0 ? destination : b.inot(destination)));
        return b.iand(result, written_bits());
    }

    Value written_bits() {
        nir::Constant bits{};
        for (const unsigned channel : SetBits<uint32_t>(key_.blend.write_mask)) {
            const auto [shift, width] = tile_.channels[channel];
            bits[shift / 32] |= low_bits(width) << shift % 32;
        }
        return b.constant(words_, bits);
    }

    // Once for each sample in 128 bits.
    Value repeated(Value packed) {
        if (tile_.bytes < 4)
            packed = b.imul(b.iand(packed, b.imm_uint(low_bits(8 * tile_.bytes))),
                            b.imm_uint(~0U / low_bits(8 * tile_.bytes)));
        return words_ == 4 ? packed : words_ == 2 ? b.swizzle(packed, {0, 1, 0, 1}) : b.splat(packed, 4);
    }

    nir::Builder& b;
    const BlendKey& key_;
    const format::Description& format_;
    const TileFormat& tile_;
    const unsigned count_, words_;
};

} // namespace

Shader compile_blend_shader(Queue& queue, const BlendKey& key) {
    nir::Shader shader(nir::Stage::fragment);
    aux::build_shader(shader, [&](nir::Builder& b) { BlendWriter(b, key).write(); });
    const unsigned chunks = div_round_up(hardware_format(key.format).tile.bytes * key.samples, 16);
    return Shader::compile(queue, shader, {.blend = {{key.target, static_cast<uint8_t>(chunks)}}});
}

} // namespace tepui::panfrost
