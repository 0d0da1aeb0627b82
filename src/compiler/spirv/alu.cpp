// Arithmetic. Most operations are one core or GLSL.std.450 instruction, found in a table.
#include "compiler/spirv/translator.hpp"

namespace tepui::spirv {
namespace {

struct AluForm {
    uint16_t core = 0;
    uint16_t on_booleans = 0;
    uint8_t extended = 0;
};

constexpr auto alu_forms = [] {
    using namespace spv;
    using enum nir::Op;
    std::array<AluForm, nir::op_count> forms{};
    for (const auto& [op, code] :
         std::initializer_list<std::pair<nir::Op, spv::Op>>{{fneg, OpFNegate},
                                                            {ddx, OpDPdx},
                                                            {ddy, OpDPdy},
                                                            {ineg, OpSNegate},
                                                            {inot, OpNot},
                                                            {bit_reverse, OpBitReverse},
                                                            {bit_count, OpBitCount},
                                                            {f2i, OpConvertFToS},
                                                            {f2u, OpConvertFToU},
                                                            {i2f, OpConvertSToF},
                                                            {u2f, OpConvertUToF},
                                                            {ball, OpAll},
                                                            {bany, OpAny},
                                                            {fadd, OpFAdd},
                                                            {fsub, OpFSub},
                                                            {fmul, OpFMul},
                                                            {fdiv, OpFDiv},
                                                            {fmod, OpFMod},
                                                            {fdot, OpDot},
                                                            {iadd, OpIAdd},
                                                            {isub, OpISub},
                                                            {imul, OpIMul},
                                                            {idiv, OpSDiv},
                                                            {udiv, OpUDiv},
                                                            {irem, OpSRem},
                                                            {umod, OpUMod},
                                                            {iand, OpBitwiseAnd},
                                                            {ior, OpBitwiseOr},
                                                            {ixor, OpBitwiseXor},
                                                            {ishl, OpShiftLeftLogical},
                                                            {ishr, OpShiftRightArithmetic},
                                                            {ushr, OpShiftRightLogical},
                                                            {flt, OpFOrdLessThan},
                                                            {fge, OpFOrdGreaterThanEqual},
                                                            {feq, OpFOrdEqual},
                                                            {fne, OpFUnordNotEqual},
                                                            {ilt, OpSLessThan},
                                                            {ige, OpSGreaterThanEqual},
                                                            {ult, OpULessThan},
                                                            {uge, OpUGreaterThanEqual},
                                                            {ieq, OpIEqual},
                                                            {ine, OpINotEqual},
                                                            {bcsel, OpSelect}})
        forms[static_cast<unsigned>(op)].core = static_cast<uint16_t>(code);
    for (const auto& [op, code] :
         std::initializer_list<std::pair<nir::Op, spv::Op>>{{inot, OpLogicalNot},
                                                            {iand, OpLogicalAnd},
                                                            {ior, OpLogicalOr},
                                                            {ixor, OpLogicalNotEqual},
                                                            {ieq, OpLogicalEqual},
                                                            {ine, OpLogicalNotEqual}})
        forms[static_cast<unsigned>(op)].on_booleans = static_cast<uint16_t>(code);
    for (const auto& [op, code] :
         std::initializer_list<std::pair<nir::Op, GLSLstd450>>{{fabs, GLSLstd450FAbs},
                                                               {fsign, GLSLstd450FSign},
                                                               {ffloor, GLSLstd450Floor},
                                                               {fceil, GLSLstd450Ceil},
                                                               {ftrunc, GLSLstd450Trunc},
                                                               {fround_even, GLSLstd450RoundEven},
                                                               {ffract, GLSLstd450Fract},
                                                               {frsq, GLSLstd450InverseSqrt},
                                                               {fsqrt, GLSLstd450Sqrt},
                                                               {fexp2, GLSLstd450Exp2},
                                                               {flog2, GLSLstd450Log2},
                                                               {fsin, GLSLstd450Sin},
                                                               {fcos, GLSLstd450Cos},
                                                               {iabs, GLSLstd450SAbs},
                                                               {isign, GLSLstd450SSign},
                                                               {find_lsb, GLSLstd450FindILsb},
                                                               {ifind_msb, GLSLstd450FindSMsb},
                                                               {ufind_msb, GLSLstd450FindUMsb},
                                                               {pack_half_2x16, GLSLstd450PackHalf2x16},
                                                               {pack_snorm_2x16, GLSLstd450PackSnorm2x16},
                                                               {pack_unorm_2x16, GLSLstd450PackUnorm2x16},
                                                               {pack_snorm_4x8, GLSLstd450PackSnorm4x8},
                                                               {pack_unorm_4x8, GLSLstd450PackUnorm4x8},
                                                               {unpack_half_2x16, GLSLstd450UnpackHalf2x16},
                                                               {unpack_snorm_2x16, GLSLstd450UnpackSnorm2x16},
                                                               {unpack_unorm_2x16, GLSLstd450UnpackUnorm2x16},
                                                               {unpack_snorm_4x8, GLSLstd450UnpackSnorm4x8},
                                                               {unpack_unorm_4x8, GLSLstd450UnpackUnorm4x8},
                                                               {fmin, GLSLstd450FMin},
                                                               {fmax, GLSLstd450FMax},
                                                               {fpow, GLSLstd450Pow},
                                                               {ldexp, GLSLstd450Ldexp},
                                                               {imin, GLSLstd450SMin},
                                                               {imax, GLSLstd450SMax},
                                                               {umin, GLSLstd450UMin},
                                                               {umax, GLSLstd450UMax},
                                                               {ffma, GLSLstd450Fma},
                                                               {flrp, GLSLstd450FMix}})
        forms[static_cast<unsigned>(op)].extended = static_cast<uint8_t>(code);
    return forms;
}();

constexpr uint32_t float_one = std::bit_cast<uint32_t>(1.0F);

bool is_splat(Value value) {
    return value.components() > 1 && std::has_single_bit(value.lane_mask());
}

} // namespace

// What the table has no single instruction for, or has a better one for. 0 to use the table.
Word Translator::special_alu(const Instr& instr, Kind kind, Word type) {
    const auto& src = instr.src;
    const unsigned width = instr.shape.components;
    switch (instr.op) {
    case Op::fmul:
        for (const unsigned i : {0, 1})
            if (is_splat(src[i]) && !f_.is_constant(src[i]))
                return m_.compute(spv::OpVectorTimesScalar, type,
                                  {use(src[1 - i], kind), use(src[i][0], kind)});
        return 0;
    case Op::fne: return src[0] == src[1] ? m_.compute(spv::OpIsNan, type, {use(src[0], Kind::float32)}) : 0;
    case Op::fsat:
        return m_.extended(GLSLstd450FClamp, type,
                           {use(src[0], kind), m_.splat(kind, width, 0), m_.splat(kind, width, float_one)});
    case Op::frcp:
        return m_.compute(spv::OpFDiv, type, {m_.splat(kind, width, float_one), use(src[0], kind)});
    case Op::b2f:
    case Op::b2i:
        return m_.compute(spv::OpSelect, type,
                          {use(src[0], Kind::boolean),
                           m_.splat(kind, width, instr.op == Op::b2f ? float_one : 1),
                           m_.splat(kind, width, 0)});
    case Op::frexp_sig:
    case Op::frexp_exp: {
        const Word pair =
            m_.unique_type(spv::OpTypeStruct, {m_.type(Kind::float32, width), m_.type(Kind::uint32, width)});
        const Word both = m_.extended(GLSLstd450FrexpStruct, pair, {use(src[0], Kind::float32)});
        return m_.compute(spv::OpCompositeExtract, type, {both, instr.op == Op::frexp_exp});
    }
    case Op::imul_high:
    case Op::umul_high: {
        const Word both = m_.compute(instr.op == Op::imul_high ? spv::OpSMulExtended : spv::OpUMulExtended,
                                     m_.unique_type(spv::OpTypeStruct, {type, type}),
                                     {use(src[0], kind), use(src[1], kind)});
        return m_.compute(spv::OpCompositeExtract, type, {both, 1});
    }
    case Op::ubfe:
    case Op::ibfe:
    case Op::bfi: {
        // SPIR-V has one offset and one count for a whole vector.
        const spv::Op op = instr.op == Op::bfi    ? spv::OpBitFieldInsert
                           : instr.op == Op::ibfe ? spv::OpBitFieldSExtract
                                                  : spv::OpBitFieldUExtract;
        const unsigned count = nir::info(instr.op).source_count;
        std::array<Word, 4> parts{};
        for (unsigned i = 0; i < width; ++i) {
            std::array<Word, 4> operands{};
            for (unsigned s = 0; s < count; ++s)
                operands[s] = use(src[s][i], kind);
            parts[i] = m_.compute(op, m_.type(kind), std::span(operands).first(count));
        }
        return width == 1 ? parts[0]
                          : m_.compute(spv::OpCompositeConstruct, type, std::span(parts).first(width));
    }
    default: return 0;
    }
}

void Translator::alu(Id id) {
    const Instr& instr = f_[id];
    const nir::OpInfo& op = nir::info(instr.op);
    const bool on_booleans = f_.shape(instr.src[op.source_count - 1]).bits == 1;
    const Kind integer = on_booleans ? Kind::boolean : Kind::uint32;
    const Kind kind = instr.op == Op::bcsel   ? carrier(id, kind_of(instr.src[1]))
                      : instr.shape.bits == 1 ? Kind::boolean
                      : op.result == 'f'      ? Kind::float32
                                              : Kind::uint32;
    const Word type = m_.type(kind, instr.shape.components);

    Word result = special_alu(instr, kind, type);
    if (!result) {
        std::array<Word, 3> words{};
        for (unsigned i = 0; i < op.source_count; ++i) {
            const int letter = op.sources[i] | 32;
            words[i] = use(instr.src[i], letter == 'f'   ? Kind::float32
                                         : letter == 'b' ? Kind::boolean
                                         : letter == 'x' ? kind
                                                         : integer);
        }
        const auto operands = std::span(words).first(op.source_count);
        const AluForm form = alu_forms[static_cast<unsigned>(instr.op)];
        const auto core =
            static_cast<spv::Op>(on_booleans && form.on_booleans ? form.on_booleans : form.core);
        result = core ? m_.compute(core, type, operands)
                      : m_.extended(static_cast<GLSLstd450>(form.extended), type, operands);
    }
    if (kind == Kind::float32 && instr.op != Op::bcsel) {
        if (instr.exact())
            m_.decorate(result, spv::DecorationNoContraction);
        else if (instr.relaxed() && options_.relaxed_precision &&
                 (op.sources[0] == 'f' || instr.op == Op::fdot))
            m_.decorate(result, spv::DecorationRelaxedPrecision);
    }
    define(id, result, kind);
}

void Translator::vec(Id id) {
    const Instr& instr = f_[id];
    const Kind kind = carrier(id, kind_of(instr.src[0]));
    // Neighbours from one source are taken together, as long as that leaves more than one part.
    std::array<Word, 4> parts{};
    unsigned part_count = 0;
    for (unsigned first = 0, count = 0; first < instr.shape.components; first += count) {
        unsigned lanes = 0;
        const unsigned most = instr.shape.components - std::max(first, 1U);
        for (count = 0; count < std::max(most, 1U) && instr.src[first + count].id() == instr.src[first].id();
             ++count)
            lanes |= instr.src[first + count].lane(0) << 2 * count;
        parts[part_count++] = use(Value(instr.src[first].id(), count, lanes), kind);
    }
    define(id,
           m_.compute(spv::OpCompositeConstruct, m_.type(kind, instr.shape.components),
                      std::span(parts).first(part_count)),
           kind);
}

} // namespace tepui::spirv
