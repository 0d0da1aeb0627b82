#include "llvm.hpp"

#include "amd/hw/disassemble.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tepui::amd {
namespace {

// Makes valid instructions with random operands and modifiers.
class InstructionMaker {
public:
    Instruction make(Op op, Form form) {
        in_ = {.op = op, .form = form};
        const OpInfo& info = in_.info();
        in_.literal = random_() % 0x3000 + 0x100;
        if (info.is_scalar_alu())
            scalar();
        else if (info.is_vector_alu())
            vector();
        else
            memory();
        return in_;
    }

private:
    unsigned below(unsigned limit) { return random_() % limit; }
    Operand sgpr() { return below(20) * 4; }
    Operand vgpr() { return operand::vgpr(below(240)); }
    Operand scalar_source(bool literal) {
        const Operand choices[] = {sgpr(), operand::vcc, operand::exec, operand::integer(below(81) - 16),
                                   operand::literal};
        return choices[below(literal ? 5 : 4)];
    }

    void scalar() {
        const OpInfo& info = in_.info();
        const bool takes_constants = info.encoding != Encoding::sopk && in_.op != Op::s_setpc_b64 &&
                                     in_.op != Op::s_movrels_b32 && in_.op != Op::s_movrels_b64;
        in_.dst = sgpr();
        for (unsigned i = 0; i < info.sources; ++i)
            in_.src[i] = takes_constants ? scalar_source(true) : sgpr();
        switch (in_.op) {
        case Op::s_endpgm:
        case Op::s_barrier:
        case Op::s_icache_inv:
        case Op::s_code_end:
        case Op::s_wait_idle: break;
        case Op::s_sendmsg: in_.imm = below(2) != 0 ? 3 : 2 | (below(3) + 1) << 4 | below(4) << 8; break;
        case Op::s_getreg_b32:
        case Op::s_setreg_b32:
        case Op::s_setreg_imm32_b32:
            in_.imm = hwreg::field(below(2) != 0 ? 1 : 20, below(8), 32 - below(8));
            break;
        default: in_.imm = below(0x10000) & (in_.op == Op::s_waitcnt ? 0xff7f : 0xffff);
        }
    }

    void vector() {
        const OpInfo& info = in_.info();
        const bool is_long = in_.form == Form::vop3 || info.encoding == Encoding::vop3;
        const bool is_free = (is_long || info.encoding == Encoding::vop3p) && !is_vop3_interpolation(in_.op);
        in_.dst = info.dst == Type::mask || info.dst == Type::scalar ? sgpr() : vgpr();
        in_.carry = is_long ? sgpr() : operand::vcc;
        for (unsigned i = 0; i < info.sources; ++i) {
            const Type type = info.src[i];
            const bool any = is_free && is_float(type) && below(2) != 0;
            in_.src[i] = type == Type::mask || type == Type::scalar ? sgpr()
                         : any                                      ? scalar_source(true)
                                                                    : vgpr();
            if (any && below(4) == 0)
                in_.src[i] = operand::first_float + below(9);
            if (is_float(type) && (is_free || in_.form == Form::sdwa || in_.form == Form::dpp16)) {
                in_.neg |= below(2) << i;
                in_.abs |= info.carries ? 0 : below(2) << i;
            }
        }
        if (info.dst == Type::f32 && is_long) {
            in_.clamp = below(2) != 0;
            in_.omod = below(4);
        }
        if (info.encoding == Encoding::vop3p)
            in_.op_sel_hi = info.src[0] == Type::u32 ? 7 : below(8) | (info.sources == 2 ? 4 : 0);
        if (in_.op == Op::v_fma_f16 || in_.op == Op::v_pk_fma_f16)
            in_.op_sel = below(is_long ? 16 : 8);
        in_.interp = {uint8_t(below(32)), uint8_t(below(4)), uint8_t(below(3)), is_long && below(2) != 0};
        if (in_.form == Form::sdwa)
            in_.sdwa = {
                SdwaSelect(below(7)), SdwaUnused(below(3)), {SdwaSelect(below(7)), SdwaSelect(below(7))}};
        const uint32_t controls[] = {below(256),        0x101 + below(15), 0x111 + below(15),
                                     0x121 + below(15), 0x140 + below(2),  0x150 + below(32)};
        in_.dpp = {in_.form == Form::dpp8 ? below(1 << 24) : controls[below(6)], uint8_t(below(16)),
                   uint8_t(below(16)), below(2) != 0, below(2) != 0};
    }

    void memory() {
        const Encoding encoding = in_.info().encoding;
        const bool is_flat = encoding == Encoding::global || encoding == Encoding::scratch;
        in_.dst = encoding == Encoding::smem ? sgpr() : vgpr();
        in_.src[0] = vgpr();
        in_.src[1] = vgpr();
        in_.src[2] = in_.src[3] = vgpr();
        in_.imm = in_.op == Op::ds_swizzle_b32 ? 0x8000 | below(256) : below(2) * below(2048);
        in_.memory = {.base = is_flat && below(2) != 0 ? operand::null : sgpr(),
                      .soffset = below(2) != 0 ? operand::null : sgpr(),
                      .glc = below(2) != 0,
                      .slc = encoding != Encoding::smem && below(2) != 0,
                      .offen = below(2) != 0,
                      .idxen = below(2) != 0,
                      .format = uint8_t(below(78))};
        if (is_flat && in_.info().is_atomic() && !in_.memory.glc)
            in_.dst = operand::first_vgpr;
        if (encoding == Encoding::mimg)
            image();
        for (Operand& address : in_.memory.address)
            address = in_.address_dwords() != 0 ? vgpr() : operand::first_vgpr;
        in_.exp = {uint8_t(below(2) != 0 ? below(10) : 32 + below(32)), uint8_t(below(16)), below(2) != 0,
                   below(2) != 0, below(2) != 0};
    }

    void image() {
        const bool is_atomic = in_.info().is_atomic();
        in_.image = {.sampler = sgpr(),
                     .dim = ImageDim(below(in_.op == Op::image_load || is_atomic ? 8 : 6)),
                     .dmask = uint8_t(in_.op == Op::image_atomic_cmpswap ? 3
                                      : is_atomic                        ? 1
                                                                         : below(15) + 1),
                     .unorm = below(2) != 0,
                     .a16 = below(4) == 0,
                     .d16 = !is_atomic && in_.op != Op::image_get_resinfo && in_.op != Op::image_get_lod &&
                            below(4) == 0};
        in_.image.nsa_dwords = below(2) * ((in_.address_dwords() + 2) / 4);
    }

    std::mt19937 random_{1};
    Instruction in_;
};

bool has_form(const OpInfo& info, Form form) {
    if (form == Form::native)
        return true;
    if (info.encoding < Encoding::vop2 || info.encoding > Encoding::vopc || info.lacks_vop3 ||
        info.sources == 0)
        return false;
    const std::string_view name = info.name;
    const bool is_wide = name.find("64") != name.npos, compares = info.encoding == Encoding::vopc;
    return form == Form::vop3 ||
           (!is_wide && name.find("legacy") == name.npos && name.find("movrel") == name.npos &&
            (form == Form::sdwa ? !info.reads_dst && name != "v_cvt_pkrtz_f16_f32" : !compares));
}

std::vector<llvm::Code> instructions_of_every_kind() {
    InstructionMaker maker;
    std::vector<llvm::Code> instructions;
    for (unsigned number = 0; number < static_cast<unsigned>(Op::count); ++number) {
        const auto op = static_cast<Op>(number);
        for (const Form form : {Form::native, Form::vop3, Form::sdwa, Form::dpp16, Form::dpp8})
            for (unsigned i = 0; i < 4 && has_form(op_info(op), form) && op != Op::s_waitcnt_depctr; ++i)
                encode(maker.make(op, form), instructions.emplace_back());
    }
    return instructions;
}

TEST(Disassembler, AgreesWithLlvmOnEveryOpcodeAndForm) {
    const std::vector<llvm::Code> instructions = instructions_of_every_kind();
    EXPECT_EQ(llvm::disagreements(instructions, 32), "");
    EXPECT_EQ(llvm::disagreements(instructions, 64), "");
}

TEST(Decoder, AcceptsOnlyWhatEncodesToTheSameBits) {
    std::mt19937 random(2);
    unsigned accepted = 0;
    for (llvm::Code code : instructions_of_every_kind()) {
        code[random() % code.size()] ^= 1U << random() % 32;
        code.resize(Instruction::max_dwords, random());
        Instruction instruction;
        code.resize(decode(code, instruction));
        const OpInfo& info = instruction.info();
        if (code.empty() || info.encoding == Encoding::smem || info.writes_exec) // these have ignored fields
            continue;
        llvm::Code again;
        encode(instruction, again);
        EXPECT_EQ(again, code) << to_text(instruction, 64);
        ++accepted;
    }
    EXPECT_GT(accepted, 4000U);
}

TEST(Disassembler, PrintsWhatItCannotDecodeAsData) {
    const uint32_t code[] = {0, 0xbf810000, 0xd54b0000};
    EXPECT_EQ(disassemble(code, 32), ".long 0x00000000\ns_endpgm\n.long 0xd54b0000\n");
}

TEST(Operands, ChooseInlineConstantsBySize) {
    EXPECT_EQ(operand::constant(64), operand::integer(64));
    EXPECT_EQ(operand::constant(65), operand::literal);
    EXPECT_EQ(operand::constant(0xfff0, 16), operand::integer(-16));
    EXPECT_EQ(operand_name(operand::constant(0xc0800000), 1), "-4.0");
    EXPECT_EQ(operand_name(operand::constant(0x3c00, 16), 1), "1.0");
    EXPECT_EQ(operand::constant(0x3c00), operand::literal);
}

} // namespace
} // namespace tepui::amd
