// Reduces the forms of vector ALU instructions (VOP3, SDWA, DPP, packed, mixed, interpolating) to passes.
#include "amd/sim/shader/vector.hpp"

#include "util/bits.hpp"

namespace tepui::amd::sim {
namespace {

using Origin = LaneSource::Origin;

enum PlaneMember : uint32_t { p10, p20, p0 };

struct BitRange {
    uint8_t offset, width;
};

BitRange range_of(SdwaSelect select) {
    constexpr BitRange ranges[] = {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}, {0, 32}, {0, 32}};
    return ranges[static_cast<unsigned>(select)];
}

bool is_mixed(Op op) {
    return op >= Op::v_fma_mix_f32 && op <= Op::v_fma_mixhi_f16;
}

bool is_dot_product(Op op) {
    return op >= Op::v_dot2_f32_f16 && op <= Op::v_dot8_u32_u4;
}

LaneSource locate(const Instruction& in, Operand code, Type type) {
    if (type == Type::mask)
        return {.origin = Origin::mask, .value = code};
    if (code == operand::literal)
        return {.origin = Origin::constant, .value = in.literal};
    if (operand::is_inline_constant(code))
        return {.origin = Origin::constant,
                .value = static_cast<uint32_t>(operand::inline_value(code, is_16_bit(type) ? 16 : 32))};
    return {.origin = operand::is_vgpr(code) ? Origin::vgpr : Origin::scalar, .value = code};
}

// `high` chooses the half of a 16-bit operand.
LaneSource typed(LaneSource source, Type type, bool high) {
    if (is_16_bit(type)) {
        source.modified = true;
        source.offset = high ? 16 : 0;
        source.width = 16;
        source.is_signed = type == Type::i16;
        source.is_half = type == Type::f16;
    }
    return source;
}

void apply_sdwa(LaneSource& source, const Instruction& in, unsigned index) {
    const BitRange range = range_of(in.sdwa.src[index]);
    if (range.width == 32)
        return;
    source.modified = true;
    source.offset = range.offset;
    if (range.width < source.width) {
        source.width = range.width;
        source.is_signed = (in.sdwa.sign_extend >> index & 1) != 0;
        if (in.info().src[index] == Type::u16)
            source.keep = 0xffff;
    }
}

void apply_signs(LaneSource& source, bool abs, bool neg, uint32_t sign = sign_bit) {
    source.modified |= abs || neg;
    source.keep &= abs ? ~sign : ~0U;
    source.flip = neg ? sign : 0;
}

LaneSource plain_source(const Instruction& in, unsigned index) {
    const OpInfo& info = in.info();
    Type type = info.src[index] == Type::literal ? info.dst : info.src[index];
    if (is_mixed(in.op) && (in.op_sel_hi >> index & 1) != 0)
        type = Type::f16;
    LaneSource source = locate(in, in.src[index], type);
    if (index == 0 && (in.form == Form::dpp16 || in.form == Form::dpp8))
        source.origin = Origin::permuted;
    if (is_dot_product(in.op))
        return source;
    // These two look at the bits of a half, which widening would change.
    const bool raw = type == Type::f16 && (in.op == Op::v_pack_b32_f16 || tests_class(info));
    source = typed(source, raw ? Type::u16 : type, (in.op_sel >> index & 1) != 0);
    if (in.form == Form::sdwa && index < 2)
        apply_sdwa(source, in, index);
    apply_signs(source, (in.abs >> index & 1) != 0, (in.neg >> index & 1) != 0, raw ? 0x8000 : sign_bit);
    return source;
}

// A 16-bit result leaves the other half of its register alone.
LaneResult half_result(bool high) {
    return {true, static_cast<uint8_t>(high ? 16 : 0), 16, SdwaUnused::preserve};
}

LaneResult result_of(const Instruction& in) {
    const BitRange range = range_of(in.sdwa.dst);
    const bool is_16 = is_16_bit(in.info().dst);
    if (range.width < 32)
        return {true, range.offset, range.width, in.sdwa.unused};
    if (is_16 && in.form == Form::sdwa)
        return {true, 0, 16, SdwaUnused::pad};
    return is_16 ? half_result((in.op_sel & 8) != 0 || in.op == Op::v_fma_mixhi_f16)
                 : LaneResult{.modified = in.clamp || in.omod != 0};
}

LaneSource accumulator(const Instruction& in, bool high) {
    return typed(locate(in, in.dst, Type::u32), in.info().dst, high);
}

LanePass plain_pass(const Instruction& in) {
    const OpInfo& info = in.info();
    LanePass pass{.result = result_of(in)};
    for (unsigned i = 0; i < info.sources; ++i)
        pass.sources[i] = plain_source(in, i);
    if (info.reads_dst)
        pass.sources[2] = accumulator(in, false);
    else if (info.encoding == Encoding::vopc)
        pass.sources[2] = {.origin = Origin::constant, .value = relations_of(info)};
    else if (in.op == Op::v_mbcnt_lo_u32_b32 || in.op == Op::v_mbcnt_hi_u32_b32)
        pass.sources[2] = {.origin = Origin::lane_index};
    return pass;
}

LanePass packed_pass(const Instruction& in, bool high) {
    const OpInfo& info = in.info();
    const unsigned halves = info.reads_dst ? (high ? 7 : 0) : high ? in.op_sel_hi : in.op_sel;
    const unsigned negated = high ? in.abs : in.neg;
    LanePass pass{.result = half_result(high)};
    if (!high)
        pass.result.unused = SdwaUnused::pad;
    for (unsigned i = 0; i < info.sources; ++i) {
        const Type type = info.src[i];
        const LaneSource source = locate(in, in.src[i], type == Type::f16 ? type : Type::u32);
        pass.sources[i] = typed(source, type, (halves >> i & 1) != 0);
        apply_signs(pass.sources[i], false, (negated >> i & 1) != 0 && type == Type::f16);
    }
    if (info.reads_dst)
        pass.sources[2] = accumulator(in, high);
    return pass;
}

// Each step of an interpolation is a multiply-add: a barycentric, a plane's slope, and what came before.
LanePass interpolation_pass(const Instruction& in) {
    const auto plane = [&](uint32_t member) {
        const Type type = is_vop3_interpolation(in.op) ? Type::f16 : Type::f32;
        return typed({.origin = Origin::plane, .value = member}, type, in.interp.high);
    };
    LanePass pass = plain_pass(in);
    LaneSource* sources = pass.sources;
    if (in.op == Op::v_interp_mov_f32) {
        sources[0] = plane(std::min<uint32_t>(in.interp.parameter, p0));
        return pass;
    }
    if (in.op == Op::v_interp_p1lv_f16)
        sources[1].offset = in.interp.high ? 16 : 0;
    if (!in.info().reads_dst)
        sources[2] = in.info().sources == 2 ? sources[1] : plane(p0);
    sources[1] = plane(in.op == Op::v_interp_p2_f32 || in.op == Op::v_interp_p2_f16 ? p20 : p10);
    return pass;
}

bool has_wide_operand(const OpInfo& info) {
    const auto is_wide = [](Type type) { return dwords_of(type, 0) == 2; };
    return is_wide(info.dst) || std::ranges::any_of(info.src, is_wide);
}

} // namespace

Handler prepare_vector(Step& step) {
    const Instruction& in = step.in;
    const OpInfo& info = in.info();
    Kernels& kernels = step.kernels;
    if (has_wide_operand(info)) {
        kernels = {.wide_value = wide_kernel(in.op), .wide_carry = wide_carry_kernel(in.op)};
        return kernels.wide_value && in.form <= Form::vop3 && in.omod == 0 ? run_wide_lanes : nullptr;
    }
    if (info.encoding == Encoding::vopc) {
        kernels.value = comparison_kernel(info);
        step.pass = plain_pass(in);
        return run_lane_comparison;
    }
    kernels = {float_kernel(in.op), carry_kernel(in.op)};
    if (!kernels.value)
        kernels.value = integer_kernel(in.op, in.clamp);
    const bool selects = in.op_sel != 0 || in.op_sel_hi != 7 || in.neg != 0 || in.abs != 0;
    if (!kernels.value || (is_dot_product(in.op) && selects))
        return nullptr;
    if (std::string_view(info.name).starts_with("v_pk_")) {
        step.pass = packed_pass(in, false);
        step.high_pass = packed_pass(in, true);
        return in.form == Form::native ? run_packed_lanes : nullptr;
    }
    const bool interpolates = info.encoding == Encoding::vintrp || is_vop3_interpolation(in.op);
    step.pass = interpolates ? interpolation_pass(in) : plain_pass(in);
    return run_lanes;
}

} // namespace tepui::amd::sim
