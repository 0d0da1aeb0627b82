#include "panfrost/midgard/graph.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {

// No block has the first node, so a writer of zero is from before any.
Graph::Graph(const Program& program)
    : nodes(1), first_fixed_(align_up(program.temporaries, 4)), first_piped_(first_fixed_ + fixed_work_cells),
      writers_(first_piped_ + 4 * program.fills.size()), inherited_(writers_.size() / 4) {
    const size_t count = program.length();
    nodes.reserve(count + count / 2 + 2);
    edges.reserve(2 * count);
    blocks.reserve(program.blocks.size());
}

inline Graph::Writer* Graph::writer_of(Cell cell) {
    return cell.is_temporary()          ? &writers_[cell.index()]
           : cell.kind() == Cell::piped ? &writers_[first_piped_ + cell.index()]
           : cell.is_fixed_work()       ? &writers_[first_fixed_ + cell.index()]
                                        : nullptr;
}

Graph::Writer Graph::inherit(uint32_t subject, bool is_temporary) {
    uint32_t& node = inherited_[subject / 4];
    if (node < first_node_) {
        node = nodes.size();
        nodes.push_back({.first = node, .leader = node, .temporaries = uint8_t(is_temporary ? 15 : 0)});
    }
    return {node, subject % 4};
}

[[gnu::always_inline]] inline void Graph::link(uint32_t from, uint32_t to, unsigned lanes, bool is_test) {
    Node& earlier = nodes[from];
    if (earlier.last_follower == none || edges[earlier.last_follower].to != to) {
        edges.push_back({from, to, std::exchange(earlier.last_follower, edges.size())});
        ++earlier.followers;
    }
    edges[earlier.last_follower].lanes |= lanes;
    edges[earlier.last_follower].is_test |= is_test;
}

void Graph::keep_order(uint32_t from, uint32_t to) {
    if (nodes[from].instr && nodes[from].leader != nodes[to].leader)
        link(nodes[from].leader, to, 0);
}

[[gnu::always_inline]] inline void Graph::note_reads(uint32_t node) {
    const Instr& instr = *nodes[node].instr;
    for (unsigned index = 0; index < instr.source_count(); ++index) {
        uint32_t from = none;
        unsigned lanes = 0;
        const bool is_test = index >= Instr::test_a && instr.form == Instr::select;
        const Cell first = first_of(instr.sources[index]);
        nodes[node].has_constants |= first.kind() == Cell::constant;
        if (!first || (instr.is_alu() && (first.kind() == Cell::constant ||
                                          (first.kind() == Cell::fixed && !first.is_fixed_work()))))
            continue;
        for (const unsigned lane : EachLane(lanes_of(instr.sources[index]))) {
            const Cell cell = instr.sources[index][lane];
            Writer* writer = writer_of(cell);
            if (!writer)
                continue;
            if (writer->node < first_node_)
                *writer = inherit(writer - writers_.data(), cell.is_temporary());
            // What an earlier writeout left in r0 comes through that writeout.
            if (const uint32_t leader = nodes[writer->node].leader;
                leader != writer->node && leader != nodes[node].leader) {
                link(leader, node, 0);
                continue;
            }
            if (from != writer->node && from != none) {
                link(from, node, std::exchange(lanes, 0), is_test);
                nodes[from].is_mixed = nodes[writer->node].is_mixed = true;
            }
            from = writer->node;
            lanes |= 1U << writer->lane;
        }
        if (from != none)
            link(from, node, lanes, is_test);
    }
}

[[gnu::always_inline]] inline void Graph::note_writes(uint32_t node) {
    const Cells& dest = nodes[node].instr->dest;
    for (const uint32_t lane : EachLane(lanes_of(dest))) {
        Writer* writer = writer_of(dest[lane]);
        if (!writer)
            continue;
        nodes[node].temporaries |= dest[lane].is_temporary() << lane;
        const Writer old = std::exchange(*writer, {node, lane});
        if (old.node < first_node_)
            continue;
        for (uint32_t index = nodes[old.node].last_follower; index != none; index = edges[index].next) {
            if (edges[index].lanes >> old.lane & 1)
                keep_order(edges[index].to, node);
        }
        keep_order(old.node, node);
    }
}

void Graph::note_memory(uint32_t node) {
    if (last_store_ != none)
        keep_order(last_store_, node);
    if (nodes[node].instr->order == Order::reads)
        return loads_.push_back(node);
    for (const uint32_t load : loads_)
        keep_order(load, node);
    loads_.clear();
    last_store_ = node;
}

const Graph::Extent& Graph::add(const Block& block, std::span<const uint32_t> live_out) {
    first_node_ = nodes.size();
    last_store_ = none;
    loads_.clear();
    const uint32_t end = first_node_ + block.instrs.size();
    nodes.resize(end);
    for (uint32_t node = end, leader = none; node-- > first_node_;) {
        const Instr& instr = block.instrs[node - first_node_];
        leader = instr.joins_next ? leader : node;
        nodes[node].instr = &instr;
        nodes[node].leader = leader;
        nodes[node].units = instr.units();
        nodes[leader].first = node;
    }
    for (uint32_t node = first_node_; node < end; ++node) {
        nodes[node].first_edge = edges.size();
        note_reads(node);
        note_writes(node);
        if (nodes[node].instr->order != Order::free)
            note_memory(node);
        nodes[node].end_edge = edges.size();
    }
    for (const uint32_t cell : live_out) {
        if (const Writer writer = writers_[cell]; writer.node >= first_node_)
            nodes[writer.node].live_out |= 1U << writer.lane;
    }
    return blocks.emplace_back(first_node_, end, live_out.size());
}

} // namespace tepui::mali::compiler
