// Turns each instruction of the IR into machine code, in the shortest encoding that its registers allow.
#pragma once

#include "amd/compiler/ir.hpp"

namespace tepui::amd::compiler {

// The conditional branches come in pairs.
constexpr Op opposite_branch(Op op) {
    constexpr auto first = unsigned(Op::s_cbranch_scc0);
    return Op(first + ((unsigned(op) - first) ^ 1));
}

class Emitter {
public:
    explicit Emitter(const Program& program) : program_(program) {}

    std::vector<uint32_t> code;
    uint32_t instructions = 0;
    // The dwords that are to get the distance from the dword before them to the constant data.
    std::vector<size_t> data_offsets;

    // Of a branch or a discard, only what comes before the jump, whose opcode is returned; else s_nop.
    Op emit(const Instr& instr);
    // What a pixel wave runs when all its pixels are discarded.
    void emit_early_end();
    // Adds the distance in the literal at the returned dword to the address after s_getpc.
    size_t emit_relative_address(Reg pair, bool backwards);
    void emit_simple(Op op, Reg dst = 0, Value a = {}, Value b = {}, int32_t imm = 0);
    void emit_plain(Op op, int32_t imm = 0) { emit_simple(op, 0, {}, {}, imm); }

private:
    void put(const Instruction& instruction);
    void emit_masks(Op op, Reg dst, Value a, Value b = {}) { emit_simple(program_.mask_op(op), dst, a, b); }
    void emit_test(const Instr& instr);
    void emit_vector(const Instr& instr);
    void emit_memory(const Instr& instr);
    void emit_export(const Instr& instr);
    void emit_interpolation(const Instr& instr);
    void emit_start();
    void emit_copy(const Instr& instr);
    void emit_move(Reg to, Value from);
    void emit_lane_transfer(const Instr& instr);

    const Program& program_;
};

} // namespace tepui::amd::compiler
