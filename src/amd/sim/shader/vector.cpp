// Runs vector ALU instructions in three stages, each a loop over lanes: the sources become 32-bit lanes, a
// kernel computes, and the result is narrowed and merged. A plain instruction needs only the second.
#include "amd/sim/shader/vector.hpp"

#include "amd/sim/shader/wave_state.hpp"

namespace tepui::amd::sim {
namespace {

using Origin = LaneSource::Origin;

void spread_planes(const WaveState& wave, const Instruction& in, unsigned member, uint32_t* out,
                   size_t count) {
    if (wave.config->stage != ShaderStage::pixel || in.interp.attribute >= wave.attribute_count)
        fault("attribute {} is interpolated, but the shader has {}", in.interp.attribute,
              wave.attribute_count);
    if (wave.sgpr[operand::m0] != wave.primitive_mask)
        fault("M0 doesn't hold the primitive mask that interpolation needs");
    constexpr float Plane::*members[] = {&Plane::p10, &Plane::p20, &Plane::p0};
    const unsigned index = in.interp.attribute * 4 + in.interp.channel;
    for (size_t quad = 0; quad < count / 4; ++quad) {
        const Plane* planes = wave.planes[quad];
        std::fill_n(out + 4 * quad, 4, planes ? bits_of(planes[index].*members[member]) : poison);
    }
}

void flush_halves(uint32_t* lanes, size_t count) {
    for_lanes(count, [=](size_t i) { lanes[i] &= (lanes[i] & 0x7c00) != 0 ? 0xffff : 0x8000; });
}

void modify(const LaneSource& source, FloatMode mode, const uint32_t* in, uint32_t* out, size_t count) {
    if (source.width < 32) {
        const unsigned left = 32 - source.offset - source.width, right = 32 - source.width;
        const uint32_t kept = source.is_signed ? ~0U : low_bits(source.width);
        for_lanes(count, [=](size_t i) { out[i] = (static_cast<int32_t>(in[i] << left) >> right) & kept; });
        in = out;
    }
    if (source.is_half) {
        if (mode.flushes_16())
            flush_halves(out, count);
        for_lanes(count, [=](size_t i) { out[i] = widen_half(out[i]); });
    }
    const uint32_t keep = source.keep, flip = source.flip;
    for_lanes(count, [=](size_t i) { out[i] = (in[i] & keep) ^ flip; });
}

// The lanes of up to three sources. Those that aren't a VGPR as it stands are made in `room_`.
class Sources {
public:
    [[gnu::always_inline]] Sources(const WaveState& wave, const Step& step, const LanePass& pass)
        : active(wave.active()), count(lanes_to_compute(active)), normal_bits_(wave.mode.normal_bits()) {
        for (unsigned i = 0; i < 3; ++i) {
            const LaneSource& source = pass.sources[i];
            rows_[i] = source.origin == Origin::vgpr ? wave.row(source.value) : room_[i];
            if (source.modified || source.origin > Origin::vgpr)
                make(wave, step.in, source, i);
        }
    }

    void apply(Kernel kernel, uint32_t* result) const {
        kernel(result, rows_[0], rows_[1], rows_[2], count, normal_bits_);
    }

    LaneMask test(Kernel kernel) const {
        alignas(64) Lanes result;
        apply(kernel, result);
        LaneMask lanes = 0;
        for (size_t row = 0; row < count; row += row_lanes) {
            uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
            for (uint32_t i = 0; i < row_lanes; ++i)
                bits |= std::min(result[row + i], 1U) << i;
            lanes |= LaneMask{bits} << row;
        }
        return lanes & active;
    }

    LaneMask active;
    size_t count;

private:
    void make(const WaveState& wave, const Instruction& in, const LaneSource& source, unsigned index) {
        uint32_t* out = room_[index];
        switch (source.origin) {
        case Origin::constant:
        case Origin::scalar: {
            const uint32_t value = source.origin == Origin::scalar ? wave.scalar(source.value) : source.value;
            for_lanes(max_lanes, [=](size_t i) { out[i] = value; });
            break;
        }
        case Origin::mask:
            for_lanes(count, wave.mask(source.value, in.literal),
                      [=](size_t i, uint32_t on) { out[i] = -on; });
            break;
        case Origin::lane_index: for_lanes(count, [=](size_t i) { out[i] = i; }); break;
        case Origin::plane: spread_planes(wave, in, source.value, out, count); break;
        case Origin::permuted: active = permute_dpp(wave, in, out); break;
        default: break;
        }
        if (source.modified)
            modify(source, wave.mode, rows_[index], out, count);
        rows_[index] = out;
    }

    alignas(64) Lanes room_[3];
    const uint32_t* rows_[3];
    uint32_t normal_bits_;
};

// An output multiplier works only where subnormal results are flushed.
float output_scale(const Instruction& in, FloatMode mode) {
    constexpr float scales[] = {1, 2, 4, 0.5};
    const bool flushes = in.info().dst == Type::f32 ? mode.flushes_32() : mode.flushes_16();
    return scales[flushes && !mode.ieee() ? in.omod : 0];
}

template <class T>
T clamp_to_unit(T value, bool clamps_nan) {
    return value > 0 ? std::min(value, T{1}) : !std::isnan(value) || clamps_nan ? 0 : value;
}

void finish_floats(const Instruction& in, FloatMode mode, uint32_t* lanes, size_t count) {
    if (const float scale = output_scale(in, mode); scale != 1)
        for_lanes(count, [=](size_t i) {
            const uint32_t bits = bits_of(float_of(lanes[i]) * scale);
            lanes[i] = (bits & exponent_bits) != 0 ? bits : 0;
        });
    if (in.clamp)
        for_lanes(count, [=, nan = mode.clamps_nan()](size_t i) {
            lanes[i] = bits_of(clamp_to_unit(float_of(lanes[i]), nan));
        });
    if (in.info().dst != Type::f16)
        return;
    const uint32_t nearest = mode.rounding_16() == 0 ? ~0U : 0;
    for_lanes(count, [=](size_t i) { lanes[i] = narrow_half(lanes[i], nearest); });
    if (mode.flushes_16())
        flush_halves(lanes, count);
}

// Turns a kernel's result into the whole of what the VGPR will hold. `old` is what it holds now.
void finish(const Instruction& in, const LaneResult& result, FloatMode mode, uint32_t* lanes,
            const uint32_t* old, size_t count) {
    const Type type = in.info().dst;
    if (is_float(type))
        finish_floats(in, mode, lanes, count);
    else if (in.clamp && type == Type::u16)
        for_lanes(count, [=](size_t i) { lanes[i] = std::min(lanes[i], 0xffffU); });
    else if (in.clamp && type == Type::i16)
        for_lanes(count,
                  [=](size_t i) { lanes[i] = std::min(std::max<int32_t>(lanes[i], -0x8000), 0x7fff); });
    if (result.width == 32)
        return;
    const unsigned left = 32 - result.width, offset = result.offset;
    const uint32_t field = result.unused == SdwaUnused::sign_extend ? ~0U : low_bits(result.width) << offset;
    const uint32_t kept = result.unused == SdwaUnused::preserve ? ~field : 0;
    for_lanes(count, [=](size_t i) {
        lanes[i] = (static_cast<int32_t>(lanes[i] << left) >> left << offset & field) | (old[i] & kept);
    });
}

uint64_t wide_source(const WaveState& wave, const Instruction& in, unsigned index, unsigned lane) {
    const Type type = in.info().src[index];
    const Operand code = in.src[index];
    const bool pair = dwords_of(type, 0) == 2;
    uint64_t value = 0;
    if (operand::is_vgpr(code))
        value = wave.row(code)[lane] | (pair ? uint64_t{wave.row(code + 1)[lane]} << 32 : 0);
    else if (code == operand::literal && type == Type::f64)
        value = uint64_t{in.literal} << 32;
    else if (code == operand::literal && type == Type::i64)
        value = static_cast<int32_t>(in.literal);
    else
        value = pair ? wave.scalar_pair(code, in.literal) : wave.scalar(code, in.literal);
    const unsigned sign = pair ? 63 : 31;
    return (value & ~(uint64_t{in.abs >> index & 1U} << sign)) ^ uint64_t { in.neg >> index & 1U } << sign;
}

} // namespace

void run_lanes(WaveState& wave, const Step& step) {
    const Sources sources(wave, step, step.pass);
    uint32_t* dst = wave.row(step.in.dst);
    if (step.kernels.carry) [[unlikely]]
        wave.set_mask(step.in.carry, sources.test(step.kernels.carry));
    if (!step.pass.result.modified && sources.active == first_lanes(sources.count))
        return sources.apply(step.kernels.value, dst);
    alignas(64) Lanes result;
    sources.apply(step.kernels.value, result);
    if (step.pass.result.modified)
        finish(step.in, step.pass.result, wave.mode, result, dst, sources.count);
    copy_lanes(dst, result, sources.active);
}

void run_packed_lanes(WaveState& wave, const Step& step) {
    alignas(64) Lanes halves[2];
    for (unsigned i = 0; i < 2; ++i) {
        const LanePass& pass = i == 0 ? step.pass : step.high_pass;
        const Sources sources(wave, step, pass);
        sources.apply(step.kernels.value, halves[i]);
        finish(step.in, pass.result, wave.mode, halves[i], halves[0], sources.count);
    }
    copy_lanes(wave.row(step.in.dst), halves[1], wave.active());
}

void run_lane_comparison(WaveState& wave, const Step& step) {
    const LaneMask lanes = Sources(wave, step, step.pass).test(step.kernels.value);
    wave.set_mask(step.in.info().writes_exec ? operand::exec : step.in.dst, lanes);
}

void run_wide_lanes(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const OpInfo& info = in.info();
    const bool compares = info.encoding == Encoding::vopc;
    LaneMask flags = 0;
    for (const unsigned lane : SetBits(wave.active())) {
        uint64_t x[3] = {0, 0, compares ? relations_of(info) : 0};
        for (unsigned i = 0; i < info.sources; ++i)
            x[i] = wide_source(wave, in, i, lane);
        uint64_t result = step.kernels.wide_value(x[0], x[1], x[2]);
        if (compares || info.carries)
            flags |= LaneMask{(compares ? result : step.kernels.wide_carry(x[0], x[1], x[2])) != 0} << lane;
        if (in.clamp && info.dst == Type::f64)
            result =
                std::bit_cast<uint64_t>(clamp_to_unit(std::bit_cast<double>(result), wave.mode.clamps_nan()));
        for (unsigned i = 0; !compares && i < dwords_of(info.dst, 0); ++i)
            wave.row(in.dst + i)[lane] = result >> 32 * i;
    }
    if (compares || info.carries)
        wave.set_mask(info.carries ? in.carry : info.writes_exec ? operand::exec : in.dst, flags);
}

} // namespace tepui::amd::sim
