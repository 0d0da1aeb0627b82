#include "panfrost/midgard/liveness.hpp"

#include <numeric>

namespace tepui::mali::compiler {
namespace {

constexpr uint32_t nowhere = ~0U;
constexpr uint32_t fixed_cells = 4 * (texture_results + 2), memory_subject = fixed_cells;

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
    std::vector<uint32_t> last_written(program.temporaries, nowhere);
    written.reserve(program.temporaries);
    for (uint32_t index = 0; index < blocks; ++index) {
        for (const Instr& instr : program.blocks[index].instrs) {
            instr.for_each_source([&](uint32_t cell) {
                if (last_written[cell] != index)
                    exposed.push_back({cell, index});
            });
            instr.for_each_dest([&](uint32_t cell) {
                written.push_back({cell, last_written[cell] = index});
            });
        }
    }
    if (!exposed.empty()) {
        const Lists readers(program.temporaries, exposed), writers(program.temporaries, written);
        const Lists predecessors = predecessors_of(program);
        std::vector<uint32_t> writes(blocks, nowhere), enters = writes, leaves = writes, pending;
        for (uint32_t cell = 0; cell < program.temporaries; ++cell) {
            for (const uint32_t block : writers[cell])
                writes[block] = cell;
            pending.assign(readers[cell].begin(), readers[cell].end());
            while (!pending.empty()) {
                const uint32_t block = pending.back();
                pending.pop_back();
                if (std::exchange(enters[block], cell) == cell)
                    continue;
                in.push_back({block, cell});
                for (const uint32_t earlier : predecessors[block]) {
                    if (std::exchange(leaves[earlier], cell) != cell)
                        out.push_back({earlier, cell});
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

Dependencies::Dependencies(const Program& program) : histories_(memory_subject + 1 + program.temporaries) {}

void Dependencies::note(uint32_t place, uint32_t subject, bool writes) {
    const auto follow = [&](uint32_t earlier) {
        if (earlier != none && earlier != place && std::exchange(last_follower_[earlier], place) != place)
            edges_.push_back({place, earlier});
    };
    History& history = histories_[subject];
    if (history.block != block_)
        history = {block_};
    follow(history.writer);
    if (!writes) {
        readers_.push_back({place, history.readers});
        history.readers = readers_.size() - 1;
        return;
    }
    for (uint32_t link = history.readers; link != none; link = readers_[link].value)
        follow(readers_[link].key);
    history = {block_, place};
}

void Dependencies::find(const Block& block) {
    ++block_;
    readers_.clear();
    edges_.clear();
    readers_.reserve(4 * block.instrs.size());
    edges_.reserve(2 * block.instrs.size());
    last_follower_.assign(block.instrs.size(), none);
    for (uint32_t place = 0; place < block.instrs.size(); ++place) {
        const Instr& instr = block.instrs[place];
        const auto note_cells = [&](const Cells& cells, bool writes) {
            for (const Cell cell : cells) {
                if (cell.is_temporary())
                    note(place, memory_subject + 1 + cell.index(), writes);
                else if (cell.is_fixed_work() ||
                         (cell.kind() == Cell::fixed && cell.index() >= 4 * reg::pipeline))
                    note(place, cell.index(), writes);
            }
        };
        for (const Cells& source : instr.sources)
            note_cells(source, false);
        note_cells(instr.dest, true);
        // A blend shader may use the load and store pipe.
        if (instr.form == Instr::writeout) {
            for (const unsigned number : {1, +reg::memory, reg::memory + 1})
                note_cells(whole_register(number), true);
        }
        if (instr.order != Order::free)
            note(place, memory_subject, instr.order == Order::writes);
    }
    before = {block.instrs.size(), edges_};
    for (Lists::Entry& edge : edges_)
        std::swap(edge.key, edge.value);
    after = {block.instrs.size(), edges_};
}

} // namespace tepui::mali::compiler
