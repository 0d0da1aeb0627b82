// Dead lanes, and branches that lead nowhere.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {

void remove_dead_code(Program& program) {
    std::vector<Instr*> instrs;
    std::vector<Lists::Entry> writes;
    std::vector<bool> is_needed(program.temporaries);
    std::vector<uint32_t> pending;
    const auto need = [&](uint32_t cell) {
        if (!is_needed[cell])
            pending.push_back(cell);
        is_needed[cell] = true;
    };
    for (Block& block : program.blocks) {
        for (Instr& instr : block.instrs) {
            instr.for_each_dest([&](uint32_t cell) { writes.push_back({cell, uint32_t(instrs.size())}); });
            instrs.push_back(&instr);
            if (instr.has_effect()) {
                instr.for_each_source(need);
                instr.for_each_dest(need);
            }
        }
    }

    const Lists writers(program.temporaries, writes);
    while (!pending.empty()) {
        const Cell cell(Cell::temporary, pending.back());
        pending.pop_back();
        for (const uint32_t writer : writers[cell.index()]) {
            const Instr& instr = *instrs[writer];
            if (!instr.is_lane_for_lane()) {
                instr.for_each_source(need);
                continue;
            }
            const size_t lane = std::ranges::find(instr.dest, cell) - instr.dest.begin();
            for (const Cells& source : instr.sources) {
                if (source[lane].is_temporary())
                    need(source[lane].index());
            }
        }
    }

    const auto needed_lanes = [&](const Instr& instr) {
        unsigned lanes = 0;
        for (const unsigned lane : SetBits(lanes_of(instr.dest)))
            lanes |= unsigned{is_needed[instr.dest[lane].index()]} << lane;
        return lanes;
    };
    for (Block& block : program.blocks) {
        std::erase_if(block.instrs,
                      [&](const Instr& instr) { return !instr.has_effect() && !needed_lanes(instr); });
        for (Instr& instr : block.instrs) {
            if (instr.has_effect())
                continue;
            instr.dest = keep_lanes(instr.dest, needed_lanes(instr));
            for (Cells& source : instr.sources)
                source = instr.is_lane_for_lane() ? keep_lanes(source, lanes_of(instr.dest)) : source;
        }
    }
}

void simplify_branches(Program& program) {
    std::vector<Block>& blocks = program.blocks;
    const uint32_t last = blocks.size() - 1;
    const auto only_jumps = [&](uint32_t index) {
        return blocks[index].instrs.size() == 1 && blocks[index].instrs[0].is_jump();
    };
    // Where control that enters each block first has something to do, if that lies ahead.
    std::vector<uint32_t> arrival(blocks.size(), last), entries(blocks.size());
    for (uint32_t index = last; index-- > 0;) {
        const uint32_t onward = blocks[index].instrs.empty() ? index + 1
                                : only_jumps(index)          ? blocks[index].instrs[0].target
                                                             : index;
        arrival[index] = onward > index ? arrival[onward] : index;
    }
    bool is_reached = true;
    for (uint32_t index = 0; index < last; ++index) {
        Block& block = blocks[index];
        is_reached |= entries[index] != 0;
        if (!is_reached)
            block.instrs.clear();
        if (block.ends_in_branch()) {
            uint32_t& target = block.instrs.back().target;
            ++entries[target = target > index ? arrival[target] : target];
        }
        is_reached &= block.falls_through();
    }

    // A branch to the next code goes, and one over a lone jump takes that jump's place.
    std::vector<uint32_t> next_code(blocks.size(), last);
    for (uint32_t index = last; index-- > 0;) {
        const uint32_t next = next_code[index + 1];
        Block& block = blocks[index];
        if (block.ends_in_branch() && block.instrs.back().target > index) {
            Instr& branch = block.instrs.back();
            if (next_code[branch.target] == next) {
                block.instrs.pop_back();
            } else if (next == index + 1 && entries[next] == 0 && only_jumps(next) && !branch.is_jump() &&
                       next_code[branch.target] == next_code[next + 1]) {
                branch.when = Branch::Condition(~branch.when & Branch::always);
                branch.target = blocks[next].instrs[0].target;
                blocks[next].instrs.clear();
                next_code[next] = next_code[next + 1];
            }
        }
        next_code[index] = block.instrs.empty() ? next_code[index + 1] : index;
    }
}

} // namespace tepui::mali::compiler
