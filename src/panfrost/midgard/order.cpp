// Two orders are tried for each block: the program's own, and one that computes each result just before it is
// needed. In both, a load waits for its first user, and what frees registers runs as soon as it can.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using Edge = Graph::Edge;
using Node = Graph::Node;

// In stages from the start of the block, if its inputs end at `ready` and it never waits for a unit.
uint32_t earliest_end(const Node& node, uint32_t ready) {
    if (!node.instr->is_alu())
        return align_up(ready, 2) + 2;
    return ready + (node.units & (ready % 2 == 0 ? first_stage : second_stage) ? 1 : 2);
}

class Orderer {
public:
    Orderer(const Graph& graph, const Halves& halves, const Model& model, Sequence& sequence)
        : graph_(graph), nodes_(graph.nodes), halves_(halves), is_aliased_(model.aliases_textures),
          sequence_(sequence), notes_(sequence.notes), states_(nodes_.size()) {
        for (std::vector<uint32_t>* list : {&leaders_, &best_, &other_, &stack_, &ready_})
            list->reserve(nodes_.size());
    }

    void order(const Graph::Extent& block) {
        first_ = sequence_.turns.size();
        survey(block);
        arrange(block, false, best_);
        int peak = measure(block, best_);
        if (peak > std::max<int>(harmless, sequence_.peak * 3 / 4)) {
            arrange(block, true, other_);
            if (const int second = measure(block, other_); second < peak) {
                peak = second;
                std::swap(best_, other_);
            } else {
                measure(block, best_);
            }
        }
        sequence_.peak = std::max<unsigned>(sequence_.peak, peak);
        sequence_.ends.push_back(sequence_.turns.size());
        set_gates();
        set_depths();
    }

private:
    static constexpr int placed = -1;
    static constexpr int harmless = 12; // cells, which fit the fewest registers with room to spare

    struct State {
        int inputs = 0, waiting = 0; // of a cluster: edges from others, and from those not yet placed
        uint32_t readers = 0, reads_left = 0;
        uint8_t lanes_read = 0, live = 0;
        bool reads_cells = false, is_half = false;
    };

    bool comes_from_outside(const Edge& edge, uint32_t leader) const {
        return nodes_[edge.from].instr && nodes_[edge.from].leader != leader;
    }

    void survey(const Graph::Extent& block) {
        leaders_.clear();
        writeouts_ = 0;
        for (uint32_t node = block.first; node < block.end; ++node) {
            const uint32_t leader = nodes_[node].leader;
            if (leader == node)
                leaders_.push_back(node);
            if (nodes_[node].instr->form == Instr::writeout)
                writeouts_ += nodes_[node].instr->target != 0 ? 2 : 1;
            for (const Edge& edge : graph_.inputs(node)) {
                const unsigned lanes = edge.lanes & nodes_[edge.from].temporaries;
                notes_[edge.from].held = nodes_[edge.from].temporaries;
                states_[leader].inputs += comes_from_outside(edge, leader);
                states_[leader].reads_cells |= lanes != 0;
                states_[edge.from].lanes_read |= lanes;
                states_[edge.from].readers += lanes != 0;
            }
            notes_[node].held = nodes_[node].temporaries;
            if (!halves_.empty() && nodes_[node].temporaries != 0)
                states_[node].is_half = halves_[first_of(nodes_[node].instr->dest).index()] != 0;
        }
        inherited_end_ = &block == &graph_.blocks.back() ? nodes_.size() : (&block)[1].first;
    }

    void arrange(const Graph::Extent& block, bool on_demand, std::vector<uint32_t>& order) {
        for (uint32_t node = block.first; node < inherited_end_; ++node) {
            states_[node].waiting = states_[node].inputs;
            states_[node].reads_left = states_[node].readers;
        }
        order.clear();
        for (const uint32_t leader : leaders_) {
            const bool is_lazy = nodes_[leader].followers != 0 && (on_demand || !states_[leader].reads_cells);
            if (!is_lazy && states_[leader].waiting != placed)
                place_with_inputs(leader, order);
        }
    }

    // Depth first, with the inputs that read nothing last.
    void place_with_inputs(uint32_t root, std::vector<uint32_t>& order) {
        for (stack_.push_back(root); !stack_.empty();) {
            const uint32_t top = stack_.back();
            if (states_[top].waiting <= 0) {
                stack_.pop_back();
                if (states_[top].waiting == 0)
                    place_with_followers(top, order);
                continue;
            }
            const std::span<const Edge> inputs = graph_.cluster_inputs(top);
            for (const bool reads_cells : {false, true}) {
                for (size_t index = inputs.size(); index-- > 0;) {
                    const State& input = states_[inputs[index].from];
                    if (input.waiting != placed && input.reads_cells == reads_cells &&
                        comes_from_outside(inputs[index], top))
                        stack_.push_back(inputs[index].from);
                }
            }
        }
    }

    bool frees_registers(uint32_t leader) const {
        int gain = -int(lane_count(nodes_[leader].temporaries));
        for (const Edge& edge : graph_.cluster_inputs(leader)) {
            if (const State& input = states_[edge.from]; edge.lanes != 0 && input.reads_left == 1)
                gain += lane_count(unsigned(input.lanes_read & ~nodes_[edge.from].live_out));
            else if (!(edge.lanes & (edge.lanes - 1)) && edge.lanes & nodes_[edge.from].temporaries &&
                     input.readers == lane_count(input.lanes_read))
                gain += !(edge.lanes & nodes_[edge.from].live_out); // each reader has its own lane
        }
        const Instr::Form form = nodes_[leader].instr->form;
        return gain >= 0 && form != Instr::branch && form != Instr::writeout;
    }

    void place_with_followers(uint32_t first, std::vector<uint32_t>& order) {
        for (ready_.push_back(first); !ready_.empty();) {
            const uint32_t leader = ready_.back();
            ready_.pop_back();
            states_[leader].waiting = placed;
            order.push_back(leader);
            for (const Edge& edge : graph_.cluster_inputs(leader))
                states_[edge.from].reads_left -= (edge.lanes & nodes_[edge.from].temporaries) != 0;
            graph_.for_each_follower(leader, [&](const Edge& edge) {
                const uint32_t follower = nodes_[edge.to].leader;
                if (--states_[follower].waiting == 0 && frees_registers(follower))
                    ready_.push_back(follower);
            });
        }
    }

    // Results land in r0 and r1, and other work goes on beside or after a writeout.
    bool is_crowded() const { return is_aliased_ && writeouts_ > 1; }

    // A result stays where it lands if all its readers come before that register is needed again. Where that
    // is r0 or r1, it must also keep out of a writeout's way.
    void leave_results(size_t index) {
        const uint32_t copy = nodes_[samples_[index]].leader;
        if (copy == samples_[index])
            return;
        const uint32_t last =
            index + 2 < samples_.size() ? notes_[nodes_[samples_[index + 2]].leader].turn : Graph::none;
        bool stays = nodes_[copy].live_out == 0 && !nodes_[copy].is_mixed && !is_crowded();
        graph_.for_each_follower(copy, [&](const Edge& edge) {
            const uint32_t reader = nodes_[edge.to].leader;
            stays &= edge.lanes == 0 || (notes_[reader].turn <= last &&
                                         !(is_aliased_ && nodes_[reader].instr->form == Instr::writeout));
        });
        notes_[copy].is_elided = stays;
        notes_[copy].held = stays && !is_aliased_ ? 0 : nodes_[copy].temporaries;
    }

    // Its result can go from a bundle's first stage to the second, in no work register.
    bool is_brief(uint32_t leader, uint32_t next) const {
        const Node& node = nodes_[leader];
        if (node.followers != 1 || node.live_out != 0 || !(node.units & first_stage))
            return false;
        const Node& reader = nodes_[graph_.edges[node.last_follower].to];
        return reader.leader == next && reader.units & second_stage;
    }

    // Makes it the block's part of the sequence, and returns the most cells that are live.
    int measure(const Graph::Extent& block, std::span<const uint32_t> order) {
        sequence_.turns.resize(first_ + order.size());
        samples_.clear();
        for (uint32_t index = 0; index < order.size(); ++index) {
            const uint32_t leader = order[index];
            notes_[leader].turn = first_ + index;
            const uint32_t main =
                leader - (nodes_[leader].first != leader && nodes_[leader].instr->is_move());
            if (nodes_[main].instr->pipe == Pipe::texture)
                samples_.push_back(main);
        }
        for (size_t index = 0; index < samples_.size(); ++index)
            leave_results(index);

        Pressure count = block.live_out;
        for (uint32_t node = block.first; node < inherited_end_; ++node) {
            states_[node].live = notes_[node].cells = notes_[node].halves = 0;
            for (const unsigned lane : EachLane(nodes_[node].live_out))
                count += make_live(node, lane) - 1;
        }
        int peak = block.live_out;
        for (uint32_t index = order.size(); index-- > 0;) {
            const uint32_t leader = order[index];
            const Pressure after = count;
            count -= notes_[leader].weigh(states_[leader].live);
            const Pressure lasting =
                index + 1 < order.size() && is_brief(leader, order[index + 1]) ? count : after;
            sequence_.turns[first_ + index] = {leader, lasting};
            peak = std::max({peak, int(uint32_t(lasting)), int(lasting >> 32) * 2});
            for (const Edge& edge : graph_.cluster_inputs(leader)) {
                for (const unsigned lane :
                     EachLane(edge.lanes & notes_[edge.from].held & ~states_[edge.from].live)) {
                    notes_[edge.from].last_read[lane] = first_ + index;
                    count += make_live(edge.from, lane);
                }
            }
        }
        return peak;
    }

    // Two cells of a result take half a register, and three the whole. Two lanes of 16 bits are one cell.
    Pressure make_live(uint32_t node, unsigned lane) {
        const unsigned others = lane_count(states_[node].live);
        const bool is_half = states_[node].is_half;
        const unsigned cells = !is_half || others % 2 == 0, halves = others == 2 || (others == 1 && !is_half);
        states_[node].live |= 1U << lane;
        notes_[node].cells |= cells << lane;
        notes_[node].halves |= halves << lane;
        return pressure_of(cells, halves);
    }

    // Samples keep this order, and take the two registers for results in turn.
    void set_gates() {
        for (uint32_t index = 0; index < samples_.size(); ++index) {
            const uint32_t sample = samples_[index], copy = nodes_[sample].leader;
            notes_[sample].gate = index + 1;
            if (copy != sample && !notes_[copy].is_elided)
                notes_[copy].gate = index + (is_crowded() ? 1 : 2);
            if (!notes_[copy].is_elided)
                continue;
            graph_.for_each_follower(copy, [&](const Edge& edge) {
                const uint32_t leader = nodes_[edge.to].leader;
                uint32_t& gate =
                    notes_[nodes_[leader].instr->form == Instr::writeout ? leader : edge.to].gate;
                gate = edge.lanes != 0 ? std::min(gate, index + 2) : gate;
            });
        }
    }

    // A sample seldom follows another without some arithmetic between them.
    void set_depths() {
        uint32_t sampled = 0;
        for (const uint32_t leader : best_) {
            for (uint32_t node = nodes_[leader].first; node <= leader; ++node) {
                const bool is_sample = nodes_[node].instr->pipe == Pipe::texture;
                uint32_t ready = is_sample ? sampled : 0;
                for (const Edge& edge : graph_.inputs(node))
                    ready = std::max(ready, edge.is_test ? align_up(notes_[edge.from].depth, 2)
                                                         : notes_[edge.from].depth);
                notes_[node].depth = notes_[node].is_elided ? ready : earliest_end(nodes_[node], ready);
                sampled = is_sample ? notes_[node].depth : sampled;
            }
        }
    }

    const Graph& graph_;
    const std::span<const Node> nodes_;
    const Halves& halves_;
    const bool is_aliased_;
    Sequence& sequence_;
    const std::span<Sequence::Note> notes_;
    std::vector<State> states_;
    std::vector<uint32_t> leaders_, samples_, best_, other_, stack_, ready_;
    uint32_t first_ = 0, inherited_end_ = 0;
    unsigned writeouts_ = 0; // one that names its target counts twice
};

} // namespace

Sequence order_for_pressure(const Graph& graph, const Halves& halves, const Model& model) {
    Sequence sequence{.notes = std::vector<Sequence::Note>(graph.nodes.size())};
    sequence.turns.reserve(graph.nodes.size());
    Orderer orderer(graph, halves, model, sequence);
    for (const Graph::Extent& block : graph.blocks)
        orderer.order(block);
    return sequence;
}

Program in_sequence(const Program& program, const Graph& graph, const Sequence& sequence) {
    Program ordered = program.without_code();
    for (uint32_t index = 0, turn = 0; index < program.blocks.size(); ++index) {
        for (; turn < sequence.ends[index]; ++turn) {
            const uint32_t leader = sequence.turns[turn].leader;
            for (uint32_t node = graph.nodes[leader].first; node <= leader; ++node) {
                if (const uint32_t origin = graph.nodes[node].instr->origin; origin != Instr::added)
                    ordered.blocks[index].instrs.push_back(program.blocks[index].instrs[origin]);
            }
        }
    }
    return ordered;
}

} // namespace tepui::mali::compiler
