// The passes, in the order in which they run. Each is in the file of its name, and may throw Failure.
#pragma once

#include "amd/compiler/ir.hpp"

namespace tepui::amd::compiler {

void select_instructions(Program& program, const nir::Shader& shader, const Options& options);
void combine(Program& program);
void place_tables(Program& program);

// Sets each block's live_in, each value's `dies`, and the demand.
void find_liveness(Program& program);
// These two keep liveness up to date.
void schedule(Program& program);
[[nodiscard]] bool spill(Program& program); // false if it needs scratch memory and the program has none

void allocate_registers(Program& program);
void simplify_branches(Program& program);
void insert_waits(Program& program);
void assemble(Program& program);

// The checkers. The first needs liveness; the second runs just after allocation.
void check_form(const Program& program);
void check_allocation(const Program& program);

// Updates `dies` and the demand of some blocks whose instructions have changed places.
void refresh_liveness(Program& program, std::span<const BlockId> blocks);

// Calls `visit(phi, source)` for what the phis of one bank take from a block.
template <class ProgramType, class Visitor>
void for_each_phi_source(ProgramType& program, BlockId block, Bank bank, Visitor visit) {
    for (const BlockId id : program.blocks[block].succs[bank]) {
        if (id == no_block || program.blocks[id].phis[bank].empty())
            continue;
        const unsigned edge = program.blocks[id].pred_index(bank, block);
        for (Instr* phi : program.blocks[id].phis[bank])
            visit(*phi, phi->src(edge));
    }
}

} // namespace tepui::amd::compiler
