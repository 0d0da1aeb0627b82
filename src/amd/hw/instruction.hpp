// A machine instruction of GFX10.3 as a plain struct, and its encoding in dwords.
#pragma once

#include "amd/hw/opcodes.hpp"

#include <span>
#include <vector>

namespace tepui::amd {

// The nine-bit code of an operand: a register (the first, if several are used) or a constant.
using Operand = uint16_t;

namespace operand {
constexpr unsigned sgpr_count = 106; // SGPRs are their own codes
constexpr Operand vcc = 106;
constexpr Operand m0 = 124;
constexpr Operand null = 125;
constexpr Operand exec = 126;
constexpr Operand zero = 128;        // up to 64 follow, then -1 down to -16
constexpr Operand first_float = 240; // 0.5, -0.5, 1, -1, 2, -2, 4, -4, 1 / 2 pi
constexpr Operand vccz = 251;
constexpr Operand execz = 252;
constexpr Operand scc = 253;
constexpr Operand literal = 255;
constexpr Operand first_vgpr = 256;

constexpr Operand vgpr(unsigned index) {
    return first_vgpr + index;
}
constexpr Operand integer(int value) {
    return value >= 0 ? zero + value : zero + 64 - value;
}
constexpr bool is_vgpr(Operand code) {
    return code >= first_vgpr;
}
constexpr bool is_scalar_register(Operand code) {
    return code < zero;
}
constexpr bool is_inline_integer(Operand code) {
    return code >= zero && code <= integer(-16);
}
constexpr bool is_inline_float(Operand code) {
    return code >= first_float && code <= first_float + 8;
}
constexpr bool is_inline_constant(Operand code) {
    return is_inline_integer(code) || is_inline_float(code);
}

// The bits that an inline constant stands for in an operand of 16, 32 or 64 bits; integers are sign-extended.
uint64_t inline_value(Operand code, unsigned bit_size);
// The inline constant with these bits in an operand of 16 or 32 bits, or else `literal`.
Operand constant(uint32_t bits, unsigned bit_size = 32);
} // namespace operand

// How a VOP1, VOP2 or VOPC opcode is encoded. Every other opcode has only its `native` form.
enum class Form : uint8_t { native, vop3, sdwa, dpp16, dpp8 };

enum class SdwaSelect : uint8_t { byte0, byte1, byte2, byte3, word0, word1, dword };
enum class SdwaUnused : uint8_t { pad, sign_extend, preserve };
enum class ImageDim : uint8_t { d1, d2, d3, cube, d1_array, d2_array, d2_msaa, d2_msaa_array };

namespace export_target {
constexpr unsigned mrt0 = 0, mrtz = 8, null = 9, pos0 = 12, prim = 20, param0 = 32, count = 64;
}

struct AddressRange {
    unsigned first, count;
};

// Fields that the opcode has no use for keep their defaults.
struct Instruction {
    static constexpr unsigned max_dwords = 5;
    static constexpr unsigned max_addresses = 13;

    Op op = Op::s_nop;
    Form form = Form::native;
    Operand dst = 0;              // a load's too; a buffer or image atomic returns in src[0]
    Operand carry = operand::vcc; // the second result
    // In the signature's order. Where a short form implies VCC, decoding fills it in and encoding ignores it.
    // A DS, buffer, global, scratch or image instruction has its data here; an export has four sources.
    Operand src[4]{};
    uint32_t literal = 0;
    // SOPK and SOPP: the 16-bit constant, unsigned. Memory: the offset; two of eight bits in ds_*2*.
    int32_t imm = 0;

    // Vector ALU. Masks have a bit for each source; bit 3 of a VOP3's op_sel is the result's.
    uint8_t abs = 0; // also a VOP3P's neg_hi
    uint8_t neg = 0;
    uint8_t op_sel = 0;
    uint8_t op_sel_hi = 0; // VOP3P; 7 is the plain case, but for v_fma_mix*, where it marks 16-bit sources
    uint8_t omod = 0;      // times 1, 2, 4, 0.5
    bool clamp = false;

    struct Sdwa {
        SdwaSelect dst = SdwaSelect::dword;
        SdwaUnused unused = SdwaUnused::pad;
        SdwaSelect src[2] = {SdwaSelect::dword, SdwaSelect::dword};
        uint8_t sign_extend = 0;
    } sdwa;

    struct Dpp {
        uint32_t control = 0; // below 0x100, a quad permutation; in DPP8, eight lanes of three bits
        uint8_t row_mask = 15;
        uint8_t bank_mask = 15;
        bool bound_control = false;
        bool fetch_inactive = false;
    } dpp;

    struct Interpolation {
        uint8_t attribute = 0;
        uint8_t channel = 0;
        uint8_t parameter = 0; // v_interp_mov_f32: P10, P20, P0
        bool high = false;     // of a 16-bit pair
    } interp;

    struct Memory {
        // VGPRs. Only an image instruction with `nsa_dwords` has more than one: up to 1 + 4 * nsa_dwords.
        Operand address[max_addresses]{};
        Operand base = 0; // SGPRs: a descriptor, an SMEM address, or a global or scratch saddr (or null)
        Operand soffset = operand::null;
        bool glc = false;
        bool slc = false;
        bool dlc = false;
        bool tfe = false;
        bool lds = false; // in a DS instruction, the GDS bit
        bool offen = false;
        bool idxen = false;
        uint8_t format = 0; // MTBUF
    } memory;

    struct Image {
        Operand sampler = 0;
        ImageDim dim = ImageDim::d1;
        uint8_t dmask = 0;
        uint8_t nsa_dwords = 0;
        bool unorm = false;
        bool r128 = false;
        bool lwe = false;
        bool a16 = false;
        bool d16 = false;
    } image;

    struct Export {
        uint8_t target = 0;
        uint8_t enable = 0;
        bool compressed = false; // src[0] and src[1] hold two halves each
        bool done = false;
        bool valid_mask = false;
    } exp;

    const OpInfo& info() const { return op_info(op); }
    bool has_literal() const;
    // Of the registers that the result, a source and the address take.
    unsigned dst_dwords(unsigned wave_size) const;
    unsigned src_dwords(unsigned index, unsigned wave_size) const;
    unsigned address_dwords() const;
    unsigned base_dwords() const;
    // Which of a sample's addresses are the coordinates that its level of detail depends on.
    AddressRange differentiated_addresses() const;
    Operand address(unsigned index) const {
        return image.nsa_dwords != 0 ? memory.address[index] : memory.address[0] + index;
    }
};

// A scratch instruction's `base` when it has neither a scalar nor a vector address.
constexpr Operand no_scratch_address = 127;

bool uses_sampler(Op op);
bool takes_implicit_derivatives(Op op);
bool is_branch(Op op); // to `imm` dwords after the next instruction
bool is_vop3_interpolation(Op op);

// The operand of s_waitcnt. The defaults wait for nothing.
struct WaitCounts {
    uint8_t vm = 63;
    uint8_t exp = 7;
    uint8_t lgkm = 63;

    constexpr uint16_t pack() const { return (vm & 15) | exp << 4 | lgkm << 8 | (vm >> 4) << 14; }
    static constexpr WaitCounts unpack(uint32_t imm) {
        return {static_cast<uint8_t>((imm & 15) | (imm >> 14 & 3) << 4), static_cast<uint8_t>(imm >> 4 & 7),
                static_cast<uint8_t>(imm >> 8 & 63)};
    }
};

// The operand of s_getreg and s_setreg.
namespace hwreg {
constexpr unsigned mode = 1, flat_scratch_lo = 20, flat_scratch_hi = 21, shader_cycles = 29;

constexpr uint16_t field(unsigned id, unsigned offset = 0, unsigned size = 32) {
    return id | offset << 6 | (size - 1) << 11;
}
} // namespace hwreg

// Appends the instruction. The caller sees to it that the operands fit the form.
void encode(const Instruction& instruction, std::vector<uint32_t>& code);

// Returns the number of dwords, or zero for an unknown opcode, a set bit without meaning, or too little code.
unsigned decode(std::span<const uint32_t> code, Instruction& instruction);

} // namespace tepui::amd
