// Dead lanes, and branches that lead nowhere.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {

void remove_dead_code(Program& program) {
    struct Write {
        const Instr* instr;
        uint32_t lane, next; // of the same cell, counted from 1
    };
    std::vector<Write> writes;
    std::vector<uint32_t> last_write(program.temporaries), pending;
    std::vector<uint8_t> is_needed(program.temporaries);
    writes.reserve(program.temporaries);
    pending.reserve(program.temporaries);
    const auto need = [&](uint32_t cell) {
        if (!std::exchange(is_needed[cell], true))
            pending.push_back(cell);
    };
    for (const Block& block : program.blocks) {
        for (const Instr& instr : block.instrs) {
            if (instr.has_effect()) {
                instr.for_each_source(need);
                instr.for_each_dest(need);
            }
            for (uint32_t lane = 0; lane < 4; ++lane) {
                if (const Cell cell = instr.dest[lane]; cell.is_temporary())
                    writes.push_back(
                        {&instr, lane, std::exchange(last_write[cell.index()], writes.size() + 1)});
            }
        }
    }

    while (!pending.empty()) {
        uint32_t next = last_write[pending.back()];
        for (pending.pop_back(); next != 0; next = writes[next - 1].next) {
            const Instr& instr = *writes[next - 1].instr;
            if (!instr.is_lane_for_lane()) {
                instr.for_each_source(need);
                continue;
            }
            for (unsigned index = 0; index < instr.source_count(); ++index) {
                if (const Cell cell = instr.sources[index][writes[next - 1].lane]; cell.is_temporary())
                    need(cell.index());
            }
        }
    }

    const auto needed_lanes = [&](const Instr& instr) {
        unsigned lanes = 0;
        for (const unsigned lane : EachLane(lanes_of(instr.dest)))
            lanes |= unsigned{is_needed[instr.dest[lane].index()]} << lane;
        return lanes;
    };
    for (Block& block : program.blocks) {
        for (Instr& instr : block.instrs) {
            if (instr.has_effect())
                continue;
            const unsigned lanes = needed_lanes(instr);
            instr.dest = keep_lanes(instr.dest, lanes);
            for (unsigned index = 0; index < instr.source_count() && instr.is_lane_for_lane(); ++index)
                instr.sources[index] = keep_lanes(instr.sources[index], lanes);
            if (lanes == 0)
                instr = {};
        }
        block.drop_blanks();
    }
}

// A loop that starts with nothing but its test makes that test again at its end, and doesn't jump back to it.
void rotate_loops(Program& program) {
    std::vector<Block>& blocks = program.blocks;
    const auto skip_empty = [&](uint32_t index) {
        while (index + 1 < blocks.size() && blocks[index].instrs.empty())
            ++index;
        return index;
    };
    for (uint32_t index = 0; index < blocks.size(); ++index) {
        if (blocks[index].falls_through() || blocks[index].instrs.back().target > index)
            continue;
        Instr& jump = blocks[index].instrs.back();
        const uint32_t head = skip_empty(jump.target);
        const Instr& test = blocks[head].instrs.front();
        if (test.form != Instr::branch || test.is_jump() || test.target <= index ||
            skip_empty(test.target) != skip_empty(index + 1))
            continue;
        jump = test;
        jump.when = Branch::Condition(~test.when & Branch::always);
        jump.target = head + 1;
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
