#include "amd/hw/disassemble.hpp"

#include "util/bits.hpp"
#include "util/text.hpp"

namespace tepui::amd {
namespace {

std::string scalar_name(Operand code, unsigned dwords) {
    using namespace operand;
    constexpr Operand first_ttmp = 108;
    const bool pair = dwords == 2;
    switch (code) {
    case vcc: return pair ? "vcc" : "vcc_lo";
    case vcc + 1: return "vcc_hi";
    case m0: return "m0";
    case null: return "null";
    case exec: return pair ? "exec" : "exec_lo";
    case exec + 1: return "exec_hi";
    case vccz: return "src_vccz";
    case execz: return "src_execz";
    case scc: return "src_scc";
    default: return code < m0 ? fmt::format("ttmp{}", code - first_ttmp) : fmt::format("reserved{}", code);
    }
}

std::string literal_text(uint32_t bits, unsigned bit_size = 32) {
    const Operand code = operand::constant(bits, bit_size);
    return code != operand::literal ? operand_name(code, 1) : fmt::format("{:#x}", bits);
}

std::string wait_text(uint32_t imm) {
    const WaitCounts counts = WaitCounts::unpack(imm), none;
    const bool all = counts.pack() == none.pack();
    std::string text;
    if (all || counts.vm != none.vm)
        append(text, " vmcnt({})", counts.vm);
    if (all || counts.exp != none.exp)
        append(text, " expcnt({})", counts.exp);
    if (all || counts.lgkm != none.lgkm)
        append(text, " lgkmcnt({})", counts.lgkm);
    return text.substr(1);
}

std::string message_text(uint32_t imm) {
    constexpr const char* operations[] = {"NOP", "CUT", "EMIT", "EMIT_CUT"};
    const unsigned message = imm & 15, operation = imm >> 4 & 7, stream = imm >> 8 & 3;
    if (imm == 3)
        return "sendmsg(MSG_GS_DONE, GS_OP_NOP)";
    if (imm == 9)
        return "sendmsg(MSG_GS_ALLOC_REQ)";
    if ((message == 2 || message == 3) && operation >= 1 && operation <= 3)
        return fmt::format("sendmsg(MSG_GS{}, GS_OP_{}, {})", message == 3 ? "_DONE" : "",
                           operations[operation], stream);
    return std::to_string(imm);
}

std::string hwreg_text(uint32_t imm) {
    const unsigned id = imm & 63, offset = imm >> 6 & 31, size = (imm >> 11) + 1;
    const std::string name = id == hwreg::mode              ? "HW_REG_MODE"
                             : id == hwreg::flat_scratch_lo ? "HW_REG_FLAT_SCR_LO"
                             : id == hwreg::flat_scratch_hi ? "HW_REG_FLAT_SCR_HI"
                             : id == hwreg::shader_cycles   ? "HW_REG_SHADER_CYCLES"
                                                            : std::to_string(id);
    return imm == hwreg::field(id) ? fmt::format("hwreg({})", name)
                                   : fmt::format("hwreg({}, {}, {})", name, offset, size);
}

std::string dpp_control_text(uint32_t control) {
    const unsigned amount = control & 15;
    if (control < 0x100)
        return fmt::format("quad_perm:[{},{},{},{}]", control & 3, control >> 2 & 3, control >> 4 & 3,
                           control >> 6);
    switch (control >> 4 & 15) {
    case 0: return fmt::format("row_shl:{}", amount);
    case 1: return fmt::format("row_shr:{}", amount);
    case 2: return fmt::format("row_ror:{}", amount);
    case 4: return amount == 0 ? "row_mirror" : "row_half_mirror";
    case 5: return fmt::format("row_share:{}", amount);
    case 6: return fmt::format("row_xmask:{}", amount);
    default: return fmt::format("dpp_ctrl:{:#x}", control);
    }
}

// Each layout takes a number for each type in a range of them.
std::string buffer_format_text(unsigned format) {
    struct Layout {
        const char* name;
        unsigned first_type, type_count;
    };
    constexpr const char* types[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT"};
    constexpr Layout layouts[] = {{"8", 0, 6},        {"16", 0, 7},         {"8_8", 0, 6},
                                  {"32", 4, 3},       {"16_16", 0, 7},      {"10_11_11", 0, 7},
                                  {"11_11_10", 0, 7}, {"10_10_10_2", 0, 6}, {"2_10_10_10", 0, 6},
                                  {"8_8_8_8", 0, 6},  {"32_32", 4, 3},      {"16_16_16_16", 0, 7},
                                  {"32_32_32", 4, 3}, {"32_32_32_32", 4, 3}};
    unsigned index = format - 1;
    for (const Layout& layout : layouts) {
        if (index < layout.type_count)
            return fmt::format("[BUF_FMT_{}_{}]", layout.name, types[layout.first_type + index]);
        index -= layout.type_count;
    }
    return format == 0 ? "[BUF_FMT_INVALID]" : std::to_string(format);
}

class InstructionPrinter {
public:
    InstructionPrinter(const Instruction& instruction, unsigned wave_size)
        : in_(instruction), wave_size_(wave_size) {}

    std::string print() {
        switch (info_.encoding) {
        case Encoding::sopp: sopp(); break;
        case Encoding::sopk: sopk(); break;
        case Encoding::smem: smem(); break;
        case Encoding::ds: ds(); break;
        case Encoding::mubuf:
        case Encoding::mtbuf: buffer(); break;
        case Encoding::global:
        case Encoding::scratch: flat(); break;
        case Encoding::mimg: image(); break;
        case Encoding::exp: exp(); break;
        default: alu(); break;
        }
        return std::move(text_);
    }

private:
    void item(const std::string& text) {
        text_ += items_++ == 0 ? " " : ", ";
        text_ += text;
    }
    void registers(Operand code, unsigned dwords) {
        if (dwords != 0)
            item(operand_name(code, dwords));
    }
    void registers_or_off(Operand code, unsigned dwords) {
        item(dwords != 0 ? operand_name(code, dwords) : "off");
    }
    void result() { registers(in_.dst, in_.dst_dwords(wave_size_)); }
    void flag(bool set, const char* name) {
        if (set)
            append(text_, " {}", name);
    }
    void number(const char* name, int value) {
        if (value != 0)
            append(text_, " {}:{}", name, value);
    }
    void list(const char* name, uint32_t packed, unsigned count, unsigned width = 1) {
        append(text_, " {}:[", name);
        for (unsigned i = 0; i < count; ++i)
            append(text_, "{}{}", packed >> i * width & low_bits(width), i + 1 < count ? ',' : ']');
    }
    void cache_flags() {
        flag(memory_.glc, "glc");
        flag(memory_.slc, "slc");
        flag(memory_.dlc, "dlc");
    }
    bool is_mix() const { return in_.op >= Op::v_fma_mix_f32 && in_.op <= Op::v_fma_mixhi_f16; }
    bool is_packed() const { return info_.encoding == Encoding::vop3p && !is_mix(); }

    void sopp() {
        switch (in_.op) {
        case Op::s_endpgm:
        case Op::s_barrier:
        case Op::s_icache_inv:
        case Op::s_code_end:
        case Op::s_wait_idle: return;
        case Op::s_waitcnt: return item(wait_text(in_.imm));
        case Op::s_sendmsg: return item(message_text(in_.imm));
        case Op::s_clause:
        case Op::s_inst_prefetch:
        case Op::s_round_mode:
        case Op::s_waitcnt_depctr: return item(fmt::format("{:#x}", in_.imm));
        default: return item(is_branch(in_.op) ? std::to_string(in_.imm) : literal_text(in_.imm));
        }
    }

    void sopk() {
        if (in_.op == Op::s_setreg_b32 || in_.op == Op::s_setreg_imm32_b32) {
            item(hwreg_text(in_.imm));
            return source(0);
        }
        result();
        if (info_.sources != 0)
            source(0);
        item(in_.op == Op::s_getreg_b32 ? hwreg_text(in_.imm)
             : in_.op == Op::s_call_b64 ? std::to_string(in_.imm)
                                        : fmt::format("{:#x}", in_.imm));
    }

    std::string literal_source(Type type) const {
        if (type == Type::literal && info_.is_vector_alu())
            return fmt::format("{:#x}", in_.literal);
        if ((is_16_bit(type) && !is_packed()) || is_mix())
            return literal_text(in_.literal & 0xffff, 16);
        return dwords_of(type, wave_size_) == 2 && in_.literal > 64 ? fmt::format("{:#x}", in_.literal)
                                                                    : literal_text(in_.literal);
    }

    void source(unsigned i) {
        const Operand code = in_.src[i];
        const bool is_constant = code == operand::literal || operand::is_inline_constant(code);
        std::string text = code == operand::literal ? literal_source(info_.src[i])
                                                    : operand_name(code, in_.src_dwords(i, wave_size_));
        const bool abs = !is_packed() && in_.abs >> i & 1;
        if (abs)
            text = '|' + text + '|';
        if (!is_packed() && in_.neg >> i & 1)
            text = is_constant && !abs ? "neg(" + text + ')' : '-' + text;
        item(in_.sdwa.sign_extend >> i & 1 ? "sext(" + text + ')' : text);
    }

    void alu() {
        constexpr const char* suffixes[] = {"_e32", "_e64", "_sdwa", "_dpp", "_dpp"};
        const bool has_forms = info_.is_vector_alu() && info_.encoding != Encoding::vop3 &&
                               info_.encoding != Encoding::vop3p && !info_.lacks_vop3 && in_.op != Op::v_nop;
        if (has_forms)
            text_ += suffixes[static_cast<unsigned>(in_.form)];
        result();
        if (info_.carries)
            registers(in_.carry, wave_size_ / 32);
        if (info_.encoding == Encoding::vintrp || is_vop3_interpolation(in_.op))
            interpolation_sources();
        else
            for (unsigned i = 0; i < info_.sources; ++i)
                source(i);
        selections();
        flag(in_.clamp, "clamp");
        flag(in_.omod != 0, in_.omod == 1 ? "mul:2" : in_.omod == 2 ? "mul:4" : "div:2");
        if (in_.form == Form::sdwa)
            sdwa();
        else if (in_.form == Form::dpp16 || in_.form == Form::dpp8)
            dpp();
        if (is_mix() && in_.literal > 0xffff && in_.has_literal()) // LLVM's syntax has room for only 16 bits
            append(text_, " ; the literal is {:#x}", in_.literal);
    }

    void interpolation_sources() {
        constexpr const char* parameters[] = {"p10", "p20", "p0", "invalid_param_3"};
        if (info_.sources == 0)
            item(parameters[in_.interp.parameter]);
        else
            source(0);
        item(fmt::format("attr{}.{}", in_.interp.attribute, "xyzw"[in_.interp.channel]));
        if (info_.sources == 2)
            source(1);
        flag(in_.interp.high, "high");
    }

    void selections() {
        const unsigned count = info_.sources, all = low_bits(count);
        if (in_.op == Op::v_permlane16_b32 || in_.op == Op::v_permlanex16_b32)
            return in_.op_sel != 0 ? list("op_sel", in_.op_sel, 2) : void();
        if (info_.encoding != Encoding::vop3p)
            return in_.op_sel != 0 ? list("op_sel", (in_.op_sel & all) | in_.op_sel >> 3 << count, count + 1)
                                   : void();
        if ((in_.op_sel & all) != 0)
            list("op_sel", in_.op_sel, count);
        if ((in_.op_sel_hi & all) != (is_packed() ? all : 0))
            list("op_sel_hi", in_.op_sel_hi, count);
        if (is_packed() && in_.neg != 0)
            list("neg_lo", in_.neg, count);
        if (is_packed() && in_.abs != 0)
            list("neg_hi", in_.abs, count);
    }

    void sdwa() {
        constexpr const char* selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                           "WORD_0", "WORD_1", "DWORD",  "INVALID"};
        constexpr const char* unused[] = {"PAD", "SEXT", "PRESERVE", "INVALID"};
        if (info_.encoding != Encoding::vopc)
            append(text_, " dst_sel:{} dst_unused:UNUSED_{}", selects[static_cast<unsigned>(in_.sdwa.dst)],
                   unused[static_cast<unsigned>(in_.sdwa.unused)]);
        for (unsigned i = 0; i < info_.sources && i < 2; ++i)
            append(text_, " src{}_sel:{}", i, selects[static_cast<unsigned>(in_.sdwa.src[i])]);
    }

    void dpp() {
        if (in_.form == Form::dpp8)
            list("dpp8", in_.dpp.control, 8, 3);
        else
            append(text_, " {} row_mask:{:#x} bank_mask:{:#x}", dpp_control_text(in_.dpp.control),
                   in_.dpp.row_mask, in_.dpp.bank_mask);
        number("bound_ctrl", in_.dpp.bound_control);
        number("fi", in_.dpp.fetch_inactive);
    }

    void smem() {
        result();
        if (in_.base_dwords() == 0)
            return;
        registers(memory_.base, in_.base_dwords());
        if (memory_.soffset == operand::null && in_.imm != 0) {
            item(fmt::format("{:#x}", in_.imm));
        } else {
            registers(memory_.soffset, 1);
            if (in_.imm != 0)
                append(text_, " offset:{:#x}", in_.imm);
        }
        cache_flags();
    }

    void ds() {
        result();
        registers(memory_.address[0], in_.address_dwords());
        for (unsigned i = 0; i < info_.sources; ++i)
            source(i);
        const std::string_view name = info_.name;
        if (name.starts_with("ds_read2") || name.starts_with("ds_write2")) {
            number("offset0", in_.imm & 255);
            number("offset1", in_.imm >> 8);
        } else if (in_.op == Op::ds_swizzle_b32 && in_.imm >> 8 == 0x80) {
            append(text_, " offset:swizzle(QUAD_PERM,{},{},{},{})", in_.imm & 3, in_.imm >> 2 & 3,
                   in_.imm >> 4 & 3, in_.imm >> 6 & 3);
        } else {
            number("offset", in_.imm);
        }
        flag(memory_.lds, "gds");
    }

    void shared_data() { info_.sources != 0 ? source(0) : result(); }

    void buffer() {
        if (in_.base_dwords() == 0)
            return;
        shared_data();
        registers_or_off(memory_.address[0], in_.address_dwords());
        registers(memory_.base, 4);
        registers(memory_.soffset, 1);
        if (info_.encoding == Encoding::mtbuf && memory_.format != 1)
            append(text_, " format:{}", buffer_format_text(memory_.format));
        flag(memory_.idxen, "idxen");
        flag(memory_.offen, "offen");
        number("offset", in_.imm);
        cache_flags();
        flag(memory_.lds, "lds");
        flag(memory_.tfe, "tfe");
    }

    void flat() {
        result();
        registers_or_off(memory_.address[0], in_.address_dwords());
        if (info_.sources != 0)
            source(0);
        registers_or_off(memory_.base, in_.base_dwords());
        number("offset", in_.imm);
        cache_flags();
    }

    void image() {
        constexpr const char* dims[] = {"1D",       "2D",       "3D",      "CUBE",
                                        "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
        shared_data();
        if (in_.image.nsa_dwords != 0) {
            std::string addresses;
            for (unsigned i = 0; i < in_.address_dwords(); ++i)
                addresses += (i == 0 ? "[" : ", ") + operand_name(memory_.address[i], 1);
            item(addresses + ']');
        } else {
            registers(memory_.address[0], in_.address_dwords());
        }
        registers(memory_.base, 8);
        registers(in_.image.sampler, uses_sampler(in_.op) ? 4 : 0);
        if (in_.image.dmask != 0)
            append(text_, " dmask:{:#x}", in_.image.dmask);
        append(text_, " dim:SQ_RSRC_IMG_{}", dims[static_cast<unsigned>(in_.image.dim)]);
        flag(in_.image.unorm, "unorm");
        cache_flags();
        flag(in_.image.r128, "r128");
        flag(in_.image.a16, "a16");
        flag(memory_.tfe, "tfe");
        flag(in_.image.lwe, "lwe");
        flag(in_.image.d16, "d16");
    }

    void exp() {
        text_ += ' ' + export_target_name(in_.exp.target);
        for (unsigned i = 0; i < 4; ++i)
            registers_or_off(in_.src[in_.exp.compressed ? i / 2 : i], in_.exp.enable >> i & 1);
        flag(in_.exp.done, "done");
        flag(in_.exp.compressed, "compr");
        flag(in_.exp.valid_mask, "vm");
    }

    const Instruction& in_;
    const Instruction::Memory& memory_ = in_.memory;
    const OpInfo& info_ = in_.info();
    unsigned wave_size_;
    std::string text_ = info_.name;
    unsigned items_ = 0;
};

} // namespace

std::string operand_name(Operand code, unsigned dwords) {
    constexpr const char* floats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                      "-2.0", "4.0",  "-4.0", "0.15915494"};
    if (operand::is_inline_integer(code))
        return std::to_string(static_cast<int>(operand::inline_value(code, 32)));
    if (operand::is_inline_float(code))
        return dwords == 2 && code == operand::first_float + 8 ? "0.15915494309189532"
                                                               : floats[code - operand::first_float];
    if (code >= operand::sgpr_count && !operand::is_vgpr(code))
        return scalar_name(code, dwords);
    const char file = operand::is_vgpr(code) ? 'v' : 's';
    const unsigned index = code % operand::first_vgpr;
    return dwords == 1 ? fmt::format("{}{}", file, index)
                       : fmt::format("{}[{}:{}]", file, index, index + dwords - 1);
}

std::string export_target_name(unsigned target) {
    using namespace export_target;
    if (target == mrtz || target == null || target == prim)
        return target == mrtz ? "mrtz" : target == null ? "null" : "prim";
    return target >= param0 ? fmt::format("param{}", target - param0)
           : target >= pos0 ? fmt::format("pos{}", target - pos0)
                            : fmt::format("mrt{}", target);
}

std::string to_text(const Instruction& instruction, unsigned wave_size) {
    return InstructionPrinter(instruction, wave_size).print();
}

std::string disassemble(std::span<const uint32_t> code, unsigned wave_size) {
    std::string text;
    for (Instruction instruction; !code.empty();) {
        const unsigned length = decode(code, instruction);
        text += length != 0 ? to_text(instruction, wave_size) : fmt::format(".long {:#010x}", code[0]);
        text += '\n';
        code = code.subspan(std::max(length, 1U));
    }
    return text;
}

} // namespace tepui::amd
