// Where each field of an instruction lies. One description serves both directions, so that they can't differ.
#include "amd/hw/instruction.hpp"

#include "util/bits.hpp"

#include <algorithm>

namespace tepui::amd {
namespace {

// What stands in the first source's place when an extra dword follows.
constexpr Operand dpp8_marker = 233, dpp8_inactive_marker = 234, sdwa_marker = 249, dpp16_marker = 250;

// The bits that identify an encoding, and the place of its opcode. Longer prefixes come first.
struct Frame {
    Encoding encoding;
    uint32_t prefix;
    uint32_t prefix_mask;
    uint8_t op_position;
    uint8_t op_width;
    uint8_t dwords;
    uint8_t top_op_bit = 64; // some encodings keep one more bit of the opcode apart
};

constexpr Frame frames[] = {
    {Encoding::vop1, 0x7e000000, 0xfe000000, 9, 8, 1},
    {Encoding::vopc, 0x7c000000, 0xfe000000, 17, 8, 1},
    {Encoding::vop2, 0x00000000, 0x80000000, 25, 6, 1},
    {Encoding::sop1, 0xbe800000, 0xff800000, 8, 8, 1},
    {Encoding::sopc, 0xbf000000, 0xff800000, 16, 7, 1},
    {Encoding::sopp, 0xbf800000, 0xff800000, 16, 7, 1},
    {Encoding::sopk, 0xb0000000, 0xf0000000, 23, 5, 1},
    {Encoding::sop2, 0x80000000, 0xc0000000, 23, 7, 1},
    {Encoding::vop3, 0xd4000000, 0xfc000000, 16, 10, 2},
    {Encoding::vop3p, 0xcc000000, 0xff800000, 16, 7, 2},
    {Encoding::vintrp, 0xc8000000, 0xfc000000, 16, 2, 1},
    {Encoding::smem, 0xf4000000, 0xfc000000, 18, 8, 2},
    {Encoding::ds, 0xd8000000, 0xfc000000, 18, 8, 2},
    {Encoding::scratch, 0xdc004000, 0xfc00c000, 18, 7, 2},
    {Encoding::global, 0xdc008000, 0xfc00c000, 18, 7, 2},
    {Encoding::mubuf, 0xe0000000, 0xfc000000, 18, 8, 2},
    {Encoding::mtbuf, 0xe8000000, 0xfc000000, 16, 3, 2, 53},
    {Encoding::mimg, 0xf0000000, 0xfc000000, 18, 7, 2, 0},
    {Encoding::exp, 0xf8000000, 0xfc000000, 0, 0, 2},
};

// What the VOP3 form adds to an opcode's number.
constexpr unsigned vop3_bias(Encoding encoding) {
    return encoding == Encoding::vop2 ? 256 : encoding == Encoding::vop1 ? 384 : 0;
}

// Moves fields between an instruction and its dwords. Positions count from bit 0 of the first dword.
class FieldCoder {
public:
    FieldCoder(Instruction& instruction, bool decoding) : in_(instruction), decoding_(decoding) {}

    uint32_t words[Instruction::max_dwords]{};
    uint32_t covered[Instruction::max_dwords]{};

    // Returns the instruction's length in dwords.
    unsigned operands(const Frame& frame) {
        info_ = in_.info();
        switch (frame.encoding) {
        case Encoding::vop1:
        case Encoding::vop2:
        case Encoding::vopc: short_vector(); break;
        case Encoding::vop3: vop3(); break;
        case Encoding::vop3p: vop3p(); break;
        case Encoding::vintrp: vintrp(); break;
        case Encoding::smem: smem(); break;
        case Encoding::ds: ds(); break;
        case Encoding::mubuf:
        case Encoding::mtbuf: buffer(); break;
        case Encoding::global:
        case Encoding::scratch: flat(); break;
        case Encoding::mimg: image(); break;
        case Encoding::exp: exp(); break;
        default: scalar(); break;
        }
        unsigned length = frame.dwords + in_.image.nsa_dwords;
        if (in_.form >= Form::sdwa)
            ++length;
        else if (in_.has_literal())
            field(in_.literal, 32 * length++, 32);
        return length;
    }

    unsigned opcode(const Frame& frame, unsigned number) {
        unsigned top = number >> frame.op_width;
        field(number, frame.op_position, frame.op_width);
        if (frame.top_op_bit < 64)
            field(top, frame.top_op_bit, 1);
        return number | top << frame.op_width;
    }

private:
    // The field holds (value - bias) / scale.
    template <class T>
    void field(T& value, unsigned position, unsigned width, unsigned bias = 0, unsigned scale = 1) {
        const uint32_t mask = low_bits(width) << position % 32;
        covered[position / 32] |= mask;
        if (decoding_)
            value = static_cast<T>(((words[position / 32] & mask) >> position % 32) * scale + bias);
        else
            words[position / 32] |= (static_cast<uint32_t>(value) - bias) / scale << position % 32 & mask;
    }
    void vgpr(Operand& value, unsigned position) { field(value, position, 8, operand::first_vgpr); }
    void signed_offset(unsigned position, unsigned width) {
        field(in_.imm, position, width);
        in_.imm = in_.imm << (32 - width) >> (32 - width);
    }
    void mask_bit(uint8_t& mask, unsigned bit, unsigned position) {
        bool value = mask >> bit & 1;
        field(value, position, 1);
        mask |= value << bit;
    }
    void sources(unsigned position, unsigned width) {
        for (unsigned i = 0; i < info_.sources; ++i)
            field(in_.src[i], position + i * width, width);
    }
    void vector_dst(unsigned position) {
        if (info_.dst == Type::mask || info_.dst == Type::scalar)
            field(in_.dst, position, 8);
        else if (info_.dst != Type::none)
            vgpr(in_.dst, position);
    }

    void scalar() {
        if (info_.dst != Type::none)
            field(in_.dst, 16, 7);
        if (info_.encoding != Encoding::sopk && info_.encoding != Encoding::sopp)
            return sources(0, 8);
        field(in_.imm, 0, 16);
        if (info_.src[0] == Type::literal)
            in_.src[0] = operand::literal;
        else
            sources(16, 7);
    }

    void short_vector() {
        if (info_.encoding == Encoding::vopc && in_.form != Form::sdwa)
            in_.dst = operand::vcc;
        else if (info_.encoding != Encoding::vopc)
            vector_dst(17);
        if (info_.sources >= 2)
            vgpr(in_.src[info_.src[1] == Type::literal ? 2 : 1], 9);
        for (unsigned i = 1; i < info_.sources; ++i)
            if (info_.src[i] == Type::literal || info_.src[i] == Type::mask)
                in_.src[i] = info_.src[i] == Type::mask ? operand::vcc : operand::literal;
        if (in_.form == Form::native)
            return info_.sources != 0 ? field(in_.src[0], 0, 9) : void();
        Operand marker = in_.form == Form::sdwa    ? sdwa_marker
                         : in_.form == Form::dpp16 ? dpp16_marker
                                                   : dpp8_marker + in_.dpp.fetch_inactive;
        field(marker, 0, 9);
        vgpr(in_.src[0], 32);
        if (in_.form == Form::sdwa)
            return sdwa();
        if (in_.form == Form::dpp16)
            return dpp16();
        in_.dpp.fetch_inactive = marker == dpp8_inactive_marker;
        field(in_.dpp.control, 40, 24);
    }

    void sdwa() {
        if (info_.encoding == Encoding::vopc) {
            bool named = in_.dst != operand::vcc && info_.dst != Type::none;
            field(named, 47, 1);
            if (named)
                field(in_.dst, 40, 7);
            else
                in_.dst = operand::vcc;
        } else {
            field(in_.sdwa.dst, 40, 3);
            field(in_.sdwa.unused, 43, 2);
            field(in_.clamp, 45, 1);
            field(in_.omod, 46, 2);
        }
        for (unsigned i = 0; i < std::min<unsigned>(info_.sources, 2); ++i) {
            const unsigned position = 48 + 8 * i;
            field(in_.sdwa.src[i], position, 3);
            mask_bit(in_.sdwa.sign_extend, i, position + 3);
            mask_bit(in_.neg, i, position + 4);
            mask_bit(in_.abs, i, position + 5);
            bool is_scalar = !operand::is_vgpr(in_.src[i]);
            field(is_scalar, position + 7, 1);
            if (is_scalar)
                in_.src[i] %= operand::first_vgpr;
        }
    }

    void dpp16() {
        field(in_.dpp.control, 40, 9);
        field(in_.dpp.fetch_inactive, 50, 1);
        field(in_.dpp.bound_control, 51, 1);
        for (unsigned i = 0; i < 2; ++i) {
            mask_bit(in_.neg, i, 52 + 2 * i);
            mask_bit(in_.abs, i, 53 + 2 * i);
        }
        field(in_.dpp.bank_mask, 56, 4);
        field(in_.dpp.row_mask, 60, 4);
    }

    void vop3() {
        if (info_.writes_exec) {
            in_.dst = operand::exec;
            field(in_.dst, 0, 8);
        }
        vector_dst(0);
        field(in_.clamp, 15, 1);
        field(in_.omod, 59, 2);
        if (info_.carries) {
            field(in_.carry, 8, 7);
        } else {
            field(in_.abs, is_vop3_interpolation(in_.op) ? 9 : 8, is_vop3_interpolation(in_.op) ? 2 : 3);
            field(in_.op_sel, 11, 4);
        }
        if (is_vop3_interpolation(in_.op)) { // the attribute takes the first source's place
            field(in_.interp.attribute, 32, 6);
            field(in_.interp.channel, 38, 2);
            field(in_.interp.high, 40, 1);
            field(in_.neg, 62, 2);
            return sources(41, 9);
        }
        field(in_.neg, 61, 3);
        sources(32, 9);
        if (info_.reads_dst && info_.sources == 2) // the third source is the result, whatever its field says
            field(in_.src[2], 50, 9);
    }

    void vop3p() {
        vgpr(in_.dst, 0);
        field(in_.abs, 8, 3);
        field(in_.op_sel, 11, 3);
        field(in_.clamp, 15, 1);
        sources(32, 9);
        mask_bit(in_.op_sel_hi, 0, 59);
        mask_bit(in_.op_sel_hi, 1, 60);
        mask_bit(in_.op_sel_hi, 2, 14);
        field(in_.neg, 61, 3);
    }

    void vintrp() {
        if (info_.sources != 0)
            vgpr(in_.src[0], 0);
        else
            field(in_.interp.parameter, 0, 2);
        field(in_.interp.channel, 8, 2);
        field(in_.interp.attribute, 10, 6);
        vgpr(in_.dst, 18);
    }

    void smem() {
        if (info_.dst != Type::none)
            field(in_.dst, 6, 7);
        if (in_.base_dwords() == 0) {
            Operand ignored = 0;
            return field(ignored, 57, 7);
        }
        field(memory_.base, 0, 6, 0, 2);
        field(memory_.dlc, 14, 1);
        field(memory_.glc, 16, 1);
        signed_offset(32, 21);
        field(memory_.soffset, 57, 7);
        covered[1] |= in_.imm < 0 ? 15 << 21 : 0; // assemblers differ in how far they extend the sign
    }

    void ds() {
        field(in_.imm, 0, 16);
        field(memory_.lds, 17, 1);
        if (in_.address_dwords() != 0)
            vgpr(memory_.address[0], 32);
        for (unsigned i = 0; i < info_.sources; ++i)
            vgpr(in_.src[i], 40 + 8 * i);
        vector_dst(56);
    }

    // Buffer and image instructions have one field for their data and their result.
    void shared_data() {
        vgpr(info_.sources != 0 ? in_.src[0] : in_.dst, 40);
        if (info_.is_atomic())
            in_.dst = in_.src[0];
    }

    void buffer() {
        if (in_.base_dwords() == 0)
            return;
        field(in_.imm, 0, 12);
        field(memory_.offen, 12, 1);
        field(memory_.idxen, 13, 1);
        field(memory_.glc, 14, 1);
        field(memory_.dlc, 15, 1);
        if (info_.encoding == Encoding::mtbuf)
            field(memory_.format, 19, 7);
        else
            field(memory_.lds, 16, 1);
        vgpr(memory_.address[0], 32);
        shared_data();
        field(memory_.base, 48, 5, 0, 4);
        field(memory_.slc, 54, 1);
        field(memory_.tfe, 55, 1);
        field(memory_.soffset, 56, 8);
    }

    void flat() {
        signed_offset(0, 12);
        field(memory_.dlc, 12, 1);
        field(memory_.glc, 16, 1);
        field(memory_.slc, 17, 1);
        vgpr(memory_.address[0], 32);
        if (info_.sources != 0)
            vgpr(in_.src[0], 40);
        field(memory_.base, 48, 7);
        vector_dst(56);
    }

    void image() {
        Instruction::Image& image = in_.image;
        field(image.nsa_dwords, 1, 2);
        field(image.dim, 3, 3);
        field(memory_.dlc, 7, 1);
        field(image.dmask, 8, 4);
        field(image.unorm, 12, 1);
        field(memory_.glc, 13, 1);
        field(image.r128, 15, 1);
        field(memory_.tfe, 16, 1);
        field(image.lwe, 17, 1);
        field(memory_.slc, 25, 1);
        shared_data();
        field(memory_.base, 48, 5, 0, 4);
        if (uses_sampler(in_.op))
            field(image.sampler, 53, 5, 0, 4);
        field(image.a16, 62, 1);
        field(image.d16, 63, 1);
        for (unsigned i = 0; i <= 4U * image.nsa_dwords; ++i)
            vgpr(memory_.address[i], i == 0 ? 32 : 56 + 8 * i);
    }

    void exp() {
        field(in_.exp.enable, 0, 4);
        field(in_.exp.target, 4, 6);
        field(in_.exp.compressed, 10, 1);
        field(in_.exp.done, 11, 1);
        field(in_.exp.valid_mask, 12, 1);
        for (unsigned i = 0; i < 4; ++i)
            vgpr(in_.src[i], 32 + 8 * i);
    }

    Instruction& in_;
    Instruction::Memory& memory_ = in_.memory;
    OpInfo info_;
    bool decoding_;
};

// Finds the opcode and form that an opcode field and the first source's field stand for.
bool identify(Encoding encoding, unsigned number, uint32_t first_word, Instruction& in) {
    if (encoding == Encoding::vop3 && !find_op(encoding, number)) {
        encoding = number < 256 ? Encoding::vopc : number < 384 ? Encoding::vop2 : Encoding::vop1;
        number -= vop3_bias(encoding);
        in.form = Form::vop3;
    } else if (encoding >= Encoding::vop2 && encoding <= Encoding::vopc) {
        switch (first_word & 511) {
        case sdwa_marker: in.form = Form::sdwa; break;
        case dpp16_marker: in.form = Form::dpp16; break;
        case dpp8_marker:
        case dpp8_inactive_marker: in.form = Form::dpp8; break;
        default: break;
        }
    }
    const std::optional<Op> op = find_op(encoding, number);
    in.op = op.value_or(Op::s_nop);
    return op && (in.form == Form::native || !in.info().lacks_vop3);
}

} // namespace

void encode(const Instruction& instruction, std::vector<uint32_t>& code) {
    const OpInfo& info = instruction.info();
    const bool promoted = instruction.form == Form::vop3;
    const Frame& frame =
        *std::ranges::find(frames, promoted ? Encoding::vop3 : info.encoding, &Frame::encoding);
    Instruction copy = instruction;
    FieldCoder coder(copy, false);
    coder.words[0] = frame.prefix;
    coder.opcode(frame, info.number + (promoted ? vop3_bias(info.encoding) : 0));
    const unsigned length = coder.operands(frame);
    code.insert(code.end(), coder.words, coder.words + length);
}

unsigned decode(std::span<const uint32_t> code, Instruction& instruction) {
    instruction = {};
    const Frame* frame = std::ranges::find_if(
        frames, [&](const Frame& f) { return !code.empty() && (code[0] & f.prefix_mask) == f.prefix; });
    if (frame == std::end(frames))
        return 0;
    FieldCoder coder(instruction, true);
    std::copy_n(code.begin(), std::min<size_t>(code.size(), Instruction::max_dwords), coder.words);
    coder.covered[0] = frame->prefix_mask;
    if (!identify(frame->encoding, coder.opcode(*frame, 0), code[0], instruction))
        return 0;
    const unsigned length = coder.operands(*frame);
    for (unsigned i = 0; i < length; ++i)
        if (i >= code.size() || (code[i] & ~coder.covered[i]) != 0)
            return 0;
    return length;
}

} // namespace tepui::amd
