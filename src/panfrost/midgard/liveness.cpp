#include "panfrost/midgard/liveness.hpp"

#include <numeric>

namespace tepui::mali::compiler {
namespace {

constexpr uint32_t nowhere = ~0U;

Lists predecessors_of(const Program& program) {
    std::vector<Lists::Entry> edges;
    for (uint32_t index = 0; index + 1 < program.blocks.size(); ++index) {
        const Block& block = program.blocks[index];
        if (block.falls_through())
            edges.push_back({index + 1, index});
        if (block.ends_in_branch())
            edges.push_back({block.instrs.back().target, index});
    }
    return {program.blocks.size(), edges};
}

} // namespace

Lists::Lists(size_t keys, std::span<const Entry> entries) : first_(keys + 2), values_(entries.size()) {
    for (const Entry& entry : entries)
        ++first_[entry.key + 2];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (const Entry& entry : entries)
        values_[first_[entry.key + 1]++] = entry.value;
}

// Each cell is followed back from where it is read, so the work is in proportion to the answer.
Liveness::Liveness(const Program& program) {
    const size_t blocks = program.blocks.size();
    std::vector<Lists::Entry> exposed, written, in, out;
    for (std::vector<Lists::Entry>* entries : {&exposed, &written, &in, &out})
        entries->reserve(blocks > 2 ? 16 * blocks : 0);
    // Few cells are read before they are written in a block. Those are numbered afresh.
    std::vector<uint32_t> last_seen(program.temporaries, nowhere), cells, numbers;
    for (uint32_t index = 0; index < blocks; ++index) {
        for (const Instr& instr : program.blocks[index].instrs) {
            instr.for_each_source([&](uint32_t cell) {
                if (std::exchange(last_seen[cell], index) != index)
                    exposed.push_back({cell, index});
            });
            instr.for_each_dest([&](uint32_t cell) { last_seen[cell] = index; });
        }
    }
    if (!exposed.empty()) {
        numbers.assign(program.temporaries, nowhere);
        for (Lists::Entry& entry : exposed) {
            if (numbers[entry.key] == nowhere) {
                numbers[entry.key] = cells.size();
                cells.push_back(entry.key);
            }
            entry.key = numbers[entry.key];
        }
        for (uint32_t index = 0; index < blocks; ++index) {
            for (const Instr& instr : program.blocks[index].instrs) {
                instr.for_each_dest([&](uint32_t cell) {
                    if (numbers[cell] != nowhere)
                        written.push_back({numbers[cell], index});
                });
            }
        }
        const Lists readers(cells.size(), exposed), writers(cells.size(), written);
        const Lists predecessors = predecessors_of(program);
        std::vector<uint32_t> writes(blocks, nowhere), enters = writes, leaves = writes, pending;
        for (uint32_t cell = 0; cell < cells.size(); ++cell) {
            for (const uint32_t block : writers[cell])
                writes[block] = cell;
            for (const uint32_t block : readers[cell])
                pending.push_back(block);
            while (!pending.empty()) {
                const uint32_t block = pending.back();
                pending.pop_back();
                if (std::exchange(enters[block], cell) == cell)
                    continue;
                in.push_back({block, cells[cell]});
                for (const uint32_t earlier : predecessors[block]) {
                    if (std::exchange(leaves[earlier], cell) != cell)
                        out.push_back({earlier, cells[cell]});
                    if (writes[earlier] != cell)
                        pending.push_back(earlier);
                }
            }
        }
    }
    live_in = {blocks, in};
    live_out = {blocks, out};
}

std::vector<Range> live_ranges(const Program& program, const Liveness& liveness) {
    std::vector<Range> ranges;
    ranges.reserve(program.temporaries);
    std::vector<uint32_t> until(program.temporaries, nowhere);
    for (size_t index = program.blocks.size(); index-- > 0;) {
        const Block& block = program.blocks[index];
        for (const uint32_t cell : liveness.live_out[index])
            until[cell] = block.ends_at;
        for (size_t place = block.instrs.size(); place-- > 0;) {
            const Instr& instr = block.instrs[place];
            instr.for_each_dest([&](uint32_t cell) {
                const uint32_t to = std::exchange(until[cell], nowhere);
                // A result that nothing reads still takes its lane to the end of the stage.
                ranges.push_back(
                    {cell, instr.writes_at, to != nowhere ? to : std::max(instr.reads_at, instr.writes_at)});
            });
            instr.for_each_source([&](uint32_t cell) {
                until[cell] = until[cell] == nowhere ? instr.reads_at : std::max(until[cell], instr.reads_at);
            });
        }
        for (const uint32_t cell : liveness.live_in[index])
            ranges.push_back({cell, block.begins_at, std::exchange(until[cell], nowhere)});
    }
    return ranges;
}

} // namespace tepui::mali::compiler
