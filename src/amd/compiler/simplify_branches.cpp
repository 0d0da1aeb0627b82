// Once allocation has shown which blocks stay empty, removes the branches and changes of EXEC that they make
// needless. Afterwards only the linear successors are kept up to date.
#include "amd/compiler/passes.hpp"

#include <ranges>

namespace tepui::amd::compiler {
namespace {

constexpr size_t max_idle_instructions = 6; // cheaper to run for no lane than to branch around

bool does_nothing(const Instr* instr) {
    const bool moves =
        instr->is_alu(Op::v_mov_b32) || instr->is_alu(Op::s_mov_b32) || instr->is_alu(Op::s_mov_b64);
    return instr->kind == Kind::keep ||
           (moves && instr->src(0).is_temp() && instr->src(0).reg == instr->def().reg);
}

class BranchSimplifier {
public:
    explicit BranchSimplifier(Program& program) : program_(program), blocks_(program.blocks) {}

    void run() {
        for (Block& block : blocks_)
            std::erase_if(block.instrs, does_nothing);
        for (Block& block : blocks_)
            if (block.has_branch())
                drop_empty_arm(block);
        for (Block& block : std::views::reverse(blocks_)) {
            for (BlockId& succ : block.succs[scalar])
                if (succ != no_block && blocks_[succ].instrs.empty())
                    succ = blocks_[succ].succs[scalar][Block::next];
            if (block.has_branch())
                simplify(block);
        }
    }

private:
    static void drop_branch(Block& block) {
        block.instrs.pop_back();
        block.succs[scalar][Block::taken] = no_block;
    }

    // The arm that a block's branch skips, if it is one block.
    const Block* skipped_arm(const Block& block) const {
        const Block& arm = blocks_[block.succs[scalar][Block::next]];
        const bool rejoins =
            !arm.has_branch() && arm.succs[scalar][Block::next] == block.succs[scalar][Block::taken];
        return block.instrs.back()->has(Flag::optional) && rejoins ? &arm : nullptr;
    }

    void drop_empty_arm(Block& block) {
        const Block* arm = skipped_arm(block);
        if (!arm || !arm->instrs.empty() || block.instrs.size() < 2)
            return;
        Instr& change = *block.instrs.end()[-2];
        std::vector<Instr*>& after = blocks_[block.succs[scalar][Block::taken]].instrs;
        if (change.kind == Kind::flip_exec) {
            change.kind = Kind::removed;
        } else if (change.kind == Kind::swap_exec) {
            // The merge adds the waiting lanes to EXEC; it may as well add the else arm's to the then arm's.
            change.kind = change.def().reg == change.src(0).reg ? Kind::removed : Kind::alu;
            change.op = program_.mask_op(Op::s_mov_b32);
        } else if (change.kind == Kind::split_exec && !after.empty() &&
                   after[0]->is_alu(program_.mask_op(Op::s_mov_b32)) && after[0]->def() == exec_mask &&
                   after[0]->src(0) == change.def() && after[0]->src(0).reg == change.def().reg) {
            // Lanes that only jump just leave EXEC.
            const Value leaving = change.src(0);
            const Op op = program_.mask_op(leaving.neg ? Op::s_and_b32 : Op::s_andn2_b32);
            block.instrs.end()[-2] =
                program_.new_instr({.op = op}, {exec_mask}, {exec_mask, leaving.unmodified()});
            after.erase(after.begin());
        }
        drop_branch(block);
        if (change.kind == Kind::removed)
            block.instrs.pop_back();
    }

    void simplify(Block& block) {
        const auto is_cheap = [](const Instr* instr) {
            return instr->kind == Kind::copy || instr->kind == Kind::interpolate ||
                   (instr->kind == Kind::alu && instr->is_pure() && instr->op != Op::v_readfirstlane_b32);
        };
        const Block* arm = skipped_arm(block);
        if (block.succs[scalar][Block::next] == block.succs[scalar][Block::taken] ||
            (arm && arm->instrs.size() <= max_idle_instructions &&
             std::ranges::all_of(arm->instrs, is_cheap)))
            return drop_branch(block);
        test_vcc_directly(block);
    }

    // A comparison leaves the bits of inactive lanes clear, so its mask needs no AND with the same EXEC.
    void test_vcc_directly(Block& block) {
        Instr& branch = *block.instrs.back();
        if (branch.op != program_.mask_op(Op::s_and_b32) || !branch.src(0).is_temp() ||
            branch.src(0).reg != operand::vcc)
            return;
        for (const Instr* instr : std::views::reverse(block.instrs) | std::views::drop(1)) {
            if (instr->def_count != 0 && instr->def() == branch.src(0) && instr->kind == Kind::alu &&
                instr->encoding() == Encoding::vopc)
                branch.op = Op::s_cbranch_vccnz;
            if (branch.op == Op::s_cbranch_vccnz || !instr->is_pure())
                return;
        }
    }

    Program& program_;
    std::vector<Block>& blocks_;
};

} // namespace

void simplify_branches(Program& program) {
    BranchSimplifier(program).run();
}

} // namespace tepui::amd::compiler
