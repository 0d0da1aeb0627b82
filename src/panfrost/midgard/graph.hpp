// What each instruction of a block must follow. It is found once, and then every order and schedule that is
// tried works on these few numbers, and not on the cells.
#pragma once

#include "panfrost/midgard/ir.hpp"

namespace tepui::mali::compiler {

class Graph {
public:
    static constexpr uint32_t none = ~0U;

    struct Edge {
        uint32_t from, to;
        uint32_t next;     // from the same node
        uint8_t lanes = 0; // of the result that are read; none if it only keeps an order
        bool is_test = false;
    };
    // A cluster is an instruction, its leader, and those before it that join it. Only a leader has followers
    // outside its cluster.
    struct Node {
        const Instr* instr = nullptr; // null for up to four cells that are written before the block
        uint32_t first_edge = 0, end_edge = 0;
        uint32_t last_follower = none; // an edge
        uint32_t followers = 0;
        uint32_t first = 0, leader = 0;
        uint8_t temporaries = 0; // the lanes of its result that are
        uint8_t live_out = 0;
        uint8_t units = 0;
        bool has_constants = false;
        bool is_mixed = false; // some source has both its cells and others
    };
    // A block's instructions, in their order. The nodes for what it inherits come after them.
    struct Extent {
        uint32_t first, end;
        uint32_t live_out; // how many cells
    };

    // The program must outlive it.
    explicit Graph(const Program& program);
    const Extent& add(const Block& block, std::span<const uint32_t> live_out);

    std::span<const Edge> inputs(uint32_t node) const {
        return {edges.data() + nodes[node].first_edge, edges.data() + nodes[node].end_edge};
    }
    // With those between its members.
    std::span<const Edge> cluster_inputs(uint32_t leader) const {
        return {edges.data() + nodes[nodes[leader].first].first_edge, edges.data() + nodes[leader].end_edge};
    }
    template <class Visit>
    void for_each_follower(uint32_t node, Visit visit) const {
        for (uint32_t index = nodes[node].last_follower; index != none; index = edges[index].next)
            visit(edges[index]);
    }

    std::vector<Node> nodes;
    std::vector<Edge> edges;
    std::vector<Extent> blocks;

private:
    struct Writer {
        uint32_t node : 30 = 0;
        uint32_t lane : 2 = 0;
    };

    Writer* writer_of(Cell cell);
    Writer inherit(uint32_t subject, bool is_temporary);
    void link(uint32_t from, uint32_t to, unsigned lanes, bool is_test = false);
    void keep_order(uint32_t from, uint32_t to);
    void note_reads(uint32_t node);
    void note_writes(uint32_t node);
    void note_memory(uint32_t node);

    // Subjects are temporaries, then fixed work cells, then piped ones.
    uint32_t first_fixed_, first_piped_;
    std::vector<Writer> writers_;
    std::vector<uint32_t> inherited_; // by four subjects
    uint32_t first_node_ = 0;         // of this block
    uint32_t last_store_ = none;
    std::vector<uint32_t> loads_; // since then
};

} // namespace tepui::mali::compiler
