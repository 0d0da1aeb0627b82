#include "amd/compiler/emitter.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr Value spare = Value::fixed(spare_sgprs);
constexpr uint32_t scratch_offsets = 1 << 11;
constexpr uint8_t provoking_vertex = 2; // P0, for v_interp_mov_f32

void set_source(Instruction& out, unsigned index, Value value) {
    out.src[index] = value.is_constant() ? operand::constant(value.bits) : value.reg;
    if (out.src[index] == operand::literal)
        out.literal = value.bits;
}

// The opcode that gives the same result with the first two sources exchanged, or s_nop.
Op with_sources_swapped(Op op) {
    const OpInfo& info = op_info(op);
    if (info.encoding == Encoding::vopc) { // less and greater change places
        const unsigned number = (info.number & ~5U) | (info.number & 1) << 2 | (info.number >> 2 & 1);
        return find_op(Encoding::vopc, number).value_or(Op::s_nop);
    }
    switch (op) {
    case Op::v_sub_f32: return Op::v_subrev_f32;
    case Op::v_subrev_f32: return Op::v_sub_f32;
    case Op::v_sub_nc_u32: return Op::v_subrev_nc_u32;
    case Op::v_cndmask_b32:
    case Op::v_lshlrev_b32:
    case Op::v_lshrrev_b32:
    case Op::v_ashrrev_i32:
    case Op::v_cvt_pkrtz_f16_f32: return Op::s_nop;
    default: return info.encoding == Encoding::vop2 || op == Op::v_fma_f32 ? op : Op::s_nop;
    }
}

// Rewrites an instruction that has no output modifier so that it needs no VOP3 encoding, if it can.
void shorten(Op& op, std::array<Value, 3>& in, Reg dst) {
    if (op == Op::v_add_f32 && in[0].neg != in[1].neg) {
        op = in[1].neg ? Op::v_sub_f32 : Op::v_subrev_f32;
        in[0].neg = in[1].neg = false;
    }
    if ((op == Op::v_mul_f32 || op == Op::v_fma_f32) && in[1].neg && (in[0].neg || in[0].is_constant()) &&
        !in[2].is_constant()) {
        in[0] = in[0].negated();
        in[1] = in[1].negated();
    }
    if (in[0].is_vgpr() && !in[1].is_vgpr() && !in[1].is_undef()) {
        if (const Op swapped = with_sources_swapped(op); swapped != Op::s_nop) {
            op = swapped;
            std::swap(in[0], in[1]);
        }
    }
    if (op != Op::v_fma_f32 || !in[1].is_vgpr() || std::ranges::any_of(in, &Value::is_modified))
        return;
    if (in[2].is_vgpr() && in[2].reg == dst) {
        op = Op::v_fmac_f32;
    } else if (in[2].is_literal()) {
        op = Op::v_fmaak_f32;
    } else if (in[0].is_literal() && in[2].is_vgpr()) {
        op = Op::v_fmamk_f32;
        std::swap(in[0], in[1]);
    }
}

// Which halves a 16-bit instruction reads.
void select_halves(const Instr& instr, Instruction& out) {
    if (instr.encoding() == Encoding::vop3p) {
        out.op_sel = instr.imm >> packed_select & 7;
        out.op_sel_hi = (instr.imm >> (packed_select + 3) & 7) | (instr.src_count == 2 ? 4 : 0);
        out.neg = instr.imm >> packed_negate & 7;
        out.abs = instr.imm >> (packed_negate + 3) & 7;
    }
    for (unsigned i = 0; i < instr.src_count; ++i) {
        if (instr.src(i).high && instr.encoding() == Encoding::vop3) {
            out.op_sel |= 1 << i;
        } else if (instr.src(i).high) {
            out.form = Form::sdwa;
            out.sdwa.src[i] = SdwaSelect::word1;
        }
    }
}

} // namespace

void Emitter::put(const Instruction& instruction) {
    encode(instruction, code);
    ++instructions;
}

void Emitter::emit_simple(Op op, Reg dst, Value a, Value b, int32_t imm) {
    Instruction out{.op = op, .dst = dst, .imm = imm};
    set_source(out, 0, a);
    set_source(out, 1, b);
    put(out);
}

// It writes only SCC.
void Emitter::emit_test(const Instr& instr) {
    emit_simple(instr.op, operand::null, instr.src(0), instr.src(1));
}

void Emitter::emit_vector(const Instr& instr) {
    std::array<Value, 3> in;
    std::ranges::copy(instr.srcs(), in.begin());
    Instruction out{
        .op = instr.op, .dst = instr.def().reg, .omod = instr.omod, .clamp = instr.has(Flag::clamp)};
    const bool scales = out.omod != 0 || out.clamp;
    if (instr.kind == Kind::shuffle) {
        out.form = Form::dpp16;
        out.dpp = {.control = instr.imm, .bound_control = true};
    } else if (!scales) {
        shorten(out.op, in, out.dst);
    }
    const OpInfo& info = out.info();
    for (unsigned i = 0; i < info.sources; ++i) {
        set_source(out, i, in[i]);
        out.neg |= in[i].neg << i;
        out.abs |= in[i].abs << i;
    }
    const bool misplaced = (info.sources > 1 && !in[1].is_vgpr()) ||
                           (info.dst == Type::mask && out.dst != operand::vcc) ||
                           (info.src[2] == Type::mask && in[2].reg != operand::vcc);
    if (info.encoding < Encoding::vop3 && !info.lacks_vop3 &&
        (scales || out.neg != 0 || out.abs != 0 || misplaced))
        out.form = Form::vop3;
    select_halves(instr, out);
    put(out);
}

void Emitter::emit_memory(const Instr& instr) {
    Instruction out{
        .op = instr.op, .dst = instr.def_count != 0 ? instr.def().reg : Reg{}, .imm = int32_t(instr.imm)};
    Instruction::Memory& memory = out.memory;
    const std::span<const Value> addresses = instr.srcs().subspan(instr.bases, instr.addresses);
    std::ranges::fill(memory.address, operand::first_vgpr);
    std::ranges::transform(addresses, memory.address, &Value::reg);
    memory.base = instr.bases != 0 ? instr.src(0).reg : operand::null;
    for (unsigned i = 0; i < out.info().sources; ++i)
        out.src[i] = instr.src(instr.first_data() + i).reg;
    memory.glc = instr.has(Flag::coherent) || instr.has(Flag::tied);
    memory.dlc = instr.has(Flag::coherent) && instr.def_count != 0;

    switch (instr.encoding()) {
    case Encoding::smem: memory.soffset = addresses.empty() ? operand::null : addresses[0].reg; break;
    case Encoding::mubuf:
        memory.soffset = operand::zero;
        memory.idxen = instr.has(Flag::indexed);
        memory.offen = !memory.idxen && !addresses.empty();
        break;
    case Encoding::scratch:
        memory.base = addresses.empty() ? no_scratch_address : operand::null;
        if (instr.imm >= scratch_offsets) { // a spill, which has no address of its own
            emit_simple(Op::s_mov_b32, memory.base = spare_sgprs, Value::constant(std::exchange(out.imm, 0)));
        }
        break;
    case Encoding::mimg: {
        const auto is_apart = [](Value a, Value b) { return b.reg != a.reg + 1; };
        const bool is_run = std::ranges::adjacent_find(addresses, is_apart) == addresses.end();
        out.image = {.sampler = uses_sampler(instr.op) ? instr.src(image_slot_words).reg : Reg{},
                     .dim = instr.dim,
                     .dmask = instr.dmask,
                     .nsa_dwords = uint8_t(is_run ? 0 : div_round_up(addresses.size() - 1, 4)),
                     .unorm = instr.has(Flag::unnormalized)};
        break;
    }
    default: break;
    }
    if (instr.has(Flag::live_only))
        emit_masks(Op::s_and_saveexec_b32, spare_sgprs, Value::fixed(live_lanes));
    put(out);
    if (instr.has(Flag::live_only))
        emit_masks(Op::s_mov_b32, operand::exec, spare);
}

void Emitter::emit_export(const Instr& instr) {
    Instruction out{.op = Op::exp};
    out.exp = {.target = uint8_t(instr.imm),
               .compressed = instr.has(Flag::compressed),
               .done = instr.has(Flag::done)};
    out.exp.valid_mask = out.exp.done && program_.stage == nir::Stage::fragment;
    for (unsigned i = 0; i < 4; ++i) {
        const bool present = i < instr.src_count && instr.src(i).is_temp();
        out.src[i] = present ? instr.src(i).reg : operand::first_vgpr;
        out.exp.enable |= !present ? 0 : out.exp.compressed ? 3 << 2 * i : 1 << i;
    }
    put(out);
}

void Emitter::emit_early_end() {
    emit_masks(Op::s_mov_b32, operand::exec, Value::constant(0));
    emit_export({.flags = Flag::done, .imm = export_target::null});
    emit_plain(Op::s_endpgm);
}

void Emitter::emit_interpolation(const Instr& instr) {
    Instruction out{.op = Op::v_interp_mov_f32, .dst = instr.def().reg};
    out.interp = {uint8_t(instr.imm / 4), uint8_t(instr.imm % 4), provoking_vertex};
    if (instr.src_count == 0)
        return put(out);
    for (const unsigned i : {0, 1}) {
        out.op = i == 0 ? Op::v_interp_p1_f32 : Op::v_interp_p2_f32;
        out.src[0] = instr.src(i).reg;
        put(out);
    }
}

void Emitter::emit_start() {
    const Reg system = program_.binary.launch.user_sgprs;
    if (program_.is_merged()) {
        // Messages name the wave in M0, and each half of the shader picks its own lanes.
        constexpr uint32_t third_byte = 8 << 16 | 16;
        emit_simple(Op::s_bfe_u32, operand::m0, Value::fixed(merged_wave_info), Value::constant(third_byte));
        emit_masks(Op::s_mov_b32, operand::exec, Value::constant(~0U));
    }
    if (program_.interpolates)
        emit_simple(Op::s_mov_b32, operand::m0, Value::fixed(system));
    for (const UserData& ring : program_.binary.user_data) {
        if (ring.table != Table::scratch)
            continue;
        const Reg address = program_.first_user_sgpr() + ring.sgpr;
        emit_simple(
            Op::s_add_u32, spare_sgprs, Value::fixed(address),
            Value::fixed(program_.is_merged() ? Reg{merged_scratch_offset} : system + program_.system_sgprs));
        emit_simple(Op::s_addc_u32, spare_sgprs + 1, Value::fixed(address + 1), Value::constant(0));
        emit_simple(Op::s_setreg_b32, 0, spare, {}, hwreg::field(hwreg::flat_scratch_lo));
        emit_simple(Op::s_setreg_b32, 0, Value::fixed(spare_sgprs + 1), {},
                    hwreg::field(hwreg::flat_scratch_hi));
    }
    if (program_.masks_lanes)
        emit_masks(Op::s_mov_b32, live_lanes, exec_mask);
    if (program_.whole_quads)
        emit_masks(Op::s_wqm_b32, operand::exec, exec_mask);
}

void Emitter::emit_move(Reg to, Value from) {
    emit_simple(operand::is_vgpr(to) ? Op::v_mov_b32 : Op::s_mov_b32, to, from);
}

// A register is written once nothing is left to read it. What remains is cycles, which swaps shorten.
void Emitter::emit_copy(const Instr& instr) {
    std::vector<std::pair<Reg, Reg>> moves; // to, from
    std::array<uint16_t, operand::first_vgpr + all_vgprs> readers{};
    for (unsigned i = 0; i < instr.def_count; ++i)
        for (unsigned half = 0; instr.src(i).is_temp() && half < instr.defs()[i].size(); ++half)
            ++readers[moves.emplace_back(instr.defs()[i].reg + half, instr.src(i).reg + half).second];
    const auto try_move = [&](std::pair<Reg, Reg> move) {
        const bool is_free = readers[move.first] == 0;
        if (is_free) {
            emit_move(move.first, Value::fixed(move.second));
            --readers[move.second];
        }
        return is_free;
    };
    while (std::erase_if(moves, try_move) != 0)
        continue;
    for (; !moves.empty(); moves.pop_back()) {
        const auto [to, from] = moves.back();
        if (to == from)
            continue;
        if (operand::is_vgpr(to)) {
            emit_simple(Op::v_swap_b32, to, Value::fixed(from));
        } else {
            emit_move(spare_sgprs, Value::fixed(to));
            emit_move(to, Value::fixed(from));
            emit_move(from, spare);
        }
        std::ranges::find(moves, to, &std::pair<Reg, Reg>::second)->second = from;
    }
    for (unsigned i = 0; i < instr.def_count; ++i) {
        if (instr.src(i).is_constant() && instr.defs()[i].wide)
            emit_simple(Op::s_mov_b64, instr.defs()[i].reg, instr.src(i));
        else if (instr.src(i).is_constant())
            emit_move(instr.defs()[i].reg, instr.src(i));
    }
}

void Emitter::emit_lane_transfer(const Instr& instr) {
    const Value value = instr.all_values()[0];
    for (unsigned half = 0; half < value.size(); ++half) {
        const unsigned word = instr.imm >> 16 * half & 0xffff;
        const Reg holder = operand::vgpr(program_.allocated_vgprs + word / program_.wave_size());
        const Value lane = Value::constant(word % program_.wave_size());
        if (instr.kind == Kind::spill)
            emit_simple(Op::v_writelane_b32, holder, Value::fixed(value.reg + half), lane);
        else
            emit_simple(Op::v_readlane_b32, value.reg + half, Value::fixed(holder), lane);
    }
}

size_t Emitter::emit_relative_address(Reg pair, bool backwards) {
    constexpr Value placeholder = Value::constant(INT32_MAX);
    emit_simple(Op::s_getpc_b64, pair);
    emit_simple(Op::s_add_u32, pair, Value::fixed(pair), placeholder);
    const size_t literal = code.size() - 1;
    emit_simple(Op::s_addc_u32, pair + 1, Value::fixed(pair + 1), Value::constant(backwards ? ~0U : 0));
    return literal;
}

Op Emitter::emit(const Instr& instr) {
    const Reg dst = instr.def_count != 0 ? instr.def().reg : 0;
    const Value first = instr.src_count != 0 ? instr.src(0) : Value();
    switch (instr.kind) {
    case Kind::alu:
    case Kind::shuffle:
        if (op_info(instr.op).is_vector_alu())
            emit_vector(instr);
        else
            emit_simple(instr.op, dst, first, instr.src_count > 1 ? instr.src(1) : Value(),
                        int32_t(instr.imm));
        break;
    case Kind::memory: emit_memory(instr); break;
    case Kind::interpolate: emit_interpolation(instr); break;
    case Kind::exp: emit_export(instr); break;
    case Kind::select:
        emit_test(instr);
        emit_simple(instr.def().wide ? Op::s_cselect_b64 : Op::s_cselect_b32, dst, instr.src(2),
                    instr.src(3));
        break;
    case Kind::start: emit_start(); break;
    case Kind::data_address: data_offsets.push_back(emit_relative_address(dst, false)); break;
    case Kind::copy: emit_copy(instr); break;
    case Kind::spill:
    case Kind::reload: emit_lane_transfer(instr); break;
    case Kind::branch: {
        if (!is_branch(instr.op))
            emit_test(instr);
        const Op jump = is_branch(instr.op) ? instr.op : Op::s_cbranch_scc1;
        return instr.has(Flag::inverted) ? opposite_branch(jump) : jump;
    }
    case Kind::split_exec:
    case Kind::swap_exec:
        emit_masks(instr.kind == Kind::swap_exec ? Op::s_or_saveexec_b32
                   : first.neg                   ? Op::s_andn1_saveexec_b32
                                                 : Op::s_and_saveexec_b32,
                   dst, first);
        emit_masks(Op::s_xor_b32, instr.kind == Kind::swap_exec ? operand::exec : dst, Value::fixed(dst),
                   exec_mask);
        break;
    case Kind::flip_exec: emit_masks(Op::s_andn2_b32, operand::exec, first, exec_mask); break;
    case Kind::discard:
        emit_masks(first.neg ? Op::s_and_b32 : Op::s_andn2_b32, dst, instr.def(), first);
        return Op::s_cbranch_scc0;
    default: break;
    }
    return Op::s_nop;
}

} // namespace tepui::amd::compiler
