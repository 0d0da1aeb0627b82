// Bundles are filled from the end of a block, the second stage and then the first. A cluster is taken out of
// its turn only if that leaves the registers enough all the way, so the block's order bounds the pressure.
// An operand of another pipe holds one of that pipe's registers from its user back to its first fill. Fills
// wait for nothing else, so a register can always be freed.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using Edge = Graph::Edge;
using Node = Graph::Node;

constexpr unsigned window = 48; // how far before its turn a cluster may be taken
constexpr unsigned branch_unit = 1 << unit_count, condition_register = 2 << unit_count;
constexpr unsigned memory_registers = 3, texture_registers = 12; // masks, from r26 on

constexpr unsigned bit(Unit unit) {
    return 1U << unit;
}

struct Placement {
    unsigned units = 0; // all that it takes
    Unit unit = vmul, test_unit = sadd;
};

bool is_scalar_test(const Instr& select) {
    return std::ranges::all_of(std::span(select.sources).subspan(Instr::test_a), [](const Cells& cells) {
        return cells == splat(first_of(cells), lanes_of(cells));
    });
}

// The unit that fewest other instructions could use comes first.
[[gnu::always_inline]] inline Placement find_units(const Node& node, unsigned free, unsigned stage) {
    const auto when_free = [&](Placement wanted) {
        return (wanted.units & ~free) == 0 ? wanted : Placement();
    };
    const Instr& instr = *node.instr;
    const unsigned usable = node.units & free & stage;
    switch (instr.form) {
    case Instr::branch:
    case Instr::discard:
        return when_free({branch_unit | (instr.is_jump() ? 0 : bit(smul) | condition_register), smul, smul});
    case Instr::select: {
        const Unit test = free & bit(sadd) && is_scalar_test(instr) ? sadd : vmul;
        const Unit unit = test == sadd && usable & bit(smul) ? smul : vadd;
        return when_free({bit(unit) | bit(test) | condition_register, unit, test});
    }
    default:
        for (const Unit unit : {smul, lut, vadd, sadd, vmul}) {
            if (usable & bit(unit))
                return {bit(unit), unit};
        }
        return {};
    }
}

// A stage's units run in no set order, so only its widest result may reuse its own sources' lanes.
void set_stage_positions(std::span<Instr> stage, uint32_t start) {
    Instr* widest = stage.data();
    int most = -1;
    for (Instr& instr : stage) {
        instr.reads_at = start + 1;
        instr.writes_at = start;
        if (const int width = stage.size() > 1 ? lane_count(lanes_of(instr.dest)) : 0; width > most) {
            most = width;
            widest = &instr;
        }
    }
    if (widest->form != Instr::writeout)
        std::swap(widest->reads_at, widest->writes_at);
}

// The instructions of one pipe whose followers are all placed, best first.
class ReadyList {
public:
    struct Candidate {
        uint32_t node, rank, turn;
    };

    size_t size() const { return size_; }
    uint32_t operator[](size_t index) const { return candidates_[index].node; }

    void insert(Candidate added) {
        size_t index = size_++;
        for (; index > 0 && std::pair(candidates_[index - 1].rank, candidates_[index - 1].turn) <
                                std::pair(added.rank, added.turn);
             --index)
            candidates_[index] = candidates_[index - 1];
        candidates_[index] = added;
    }
    void erase(size_t index) {
        Candidate carried = candidates_[--size_];
        for (size_t place = size_; place-- > index;)
            std::swap(carried, candidates_[place]);
    }

private:
    // A cluster in the window, a sample that awaits its place in the order, or one of four operands' fills.
    std::array<Candidate, 2 * window + 16> candidates_;
    size_t size_ = 0;
};

class Scheduler {
public:
    Scheduler(const Program& program, const Graph& graph, const Sequence& sequence, const Model& model,
              unsigned cells)
        : constants_(program.constants), graph_(graph), nodes_(graph.nodes), notes_(sequence.notes),
          is_aliased_(model.aliases_textures), limit_(pressure_of(cells, (cells * 16 / 15 + 1) / 2)),
          turns_(sequence.turns), states_(nodes_.size()), fills_left_(program.fills),
          registers_(program.fills.size()) {
        for (uint32_t node = 0; node < nodes_.size(); ++node)
            states_[node] = {.waiting = nodes_[node].followers, .live = nodes_[node].live_out};
        taken_.reserve(nodes_.size());
    }

    void run(const Graph::Extent& extent, uint32_t end_turn, Block& block) {
        start(extent, end_turn);
        for (bundles_ = 0; end_ > first_ || unfinished_ != 0; ++bundles_)
            fill_bundle();
        first_ = end_turn;
        block.begins_at = 4 * first_bundle_ + 2 * blocks_ + 2;
        block.ends_at = block.begins_at + 4 * bundles_ + 1;
        write(block);
        first_bundle_ += bundles_;
        ++blocks_;
    }

private:
    // Time counts stages back from the block's end.
    struct State {
        uint32_t waiting = 0; // followers that are not yet placed
        uint32_t not_before = 0;
        uint32_t refused = Graph::none; // how many had been taken when there last was no room for it
        uint8_t live = 0;               // the lanes that are, where the bundles so far begin
    };
    struct Taken {
        uint32_t node, bundle;
        Unit unit, test_unit;
    };

    void start(const Graph::Extent& extent, uint32_t end_turn) {
        taken_.clear();
        samples_left_ = 0;
        for (uint32_t node = extent.first; node < extent.end; ++node)
            samples_left_ += nodes_[node].instr->pipe == Pipe::texture;
        sample_count_ = samples_left_;
        window_start_ = end_ = end_turn;
        peak_ = 0;
        for (uint32_t turn = first_; turn < end_; ++turn)
            raise_peak(turns_[turn].pressure);
        slide_window();
    }

    void raise_peak(Pressure pressure) {
        peak_ =
            pressure_of(std::max(int32_t(peak_), int32_t(pressure)), std::max(peak_ >> 32, pressure >> 32));
    }

    bool has_had_turn(uint32_t turn) const { return turns_[turn].leader == Graph::none; }

    void slide_window() {
        while (end_ > first_ && has_had_turn(end_ - 1))
            --end_;
        while (window_start_ > first_ && window_start_ + window > end_) {
            if (const uint32_t leader = turns_[--window_start_].leader; states_[leader].waiting == 0)
                make_ready(leader);
        }
    }

    // Those with the longest chain before them come first, though one whose turn is near leaves more room.
    void make_ready(uint32_t node) {
        const uint32_t leader = nodes_[node].leader;
        const Instr::Form form = nodes_[leader].instr->form;
        if (form == Instr::writeout || form == Instr::branch) {
            if (node == leader)
                (form == Instr::branch ? branch_ : writeout_) = node;
            return;
        }
        node -= notes_[node].is_elided;
        const Pipe pipe = nodes_[node].instr->pipe;
        const uint32_t turn = notes_[leader].turn;
        ready_[static_cast<size_t>(pipe)].insert(
            {node, notes_[node].depth * (pipe == Pipe::alu ? 8 : window) + turn, turn});
    }

    // Its result is no longer live after the clusters that it passes, and its sources are.
    template <class Visit>
    void for_each_change(uint32_t leader, Visit visit) {
        const uint32_t turn = notes_[leader].turn;
        uint32_t last_step = turn;
        for (const Edge& edge : graph_.cluster_inputs(leader)) {
            const Sequence::Note& source = notes_[edge.from];
            for (const unsigned lane : EachLane(fresh_lanes(edge))) {
                steps_[source.last_read[lane] - turn] +=
                    pressure_of(source.cells >> lane & 1, source.halves >> lane & 1);
                last_step = std::max(last_step, source.last_read[lane]);
            }
        }
        Pressure change = std::exchange(steps_[0], 0) - notes_[leader].weigh(states_[leader].live);
        for (uint32_t later = turn + 1; later < end_ && (change != 0 || later <= last_step); ++later) {
            change += std::exchange(steps_[later - turn], 0);
            if (!has_had_turn(later))
                visit(turns_[later].pressure, change);
        }
    }

    unsigned fresh_lanes(const Edge& edge) const {
        return edge.lanes & notes_[edge.from].held & ~states_[edge.from].live;
    }

    [[gnu::always_inline]] bool leaves_room(uint32_t node) {
        const uint32_t leader = nodes_[node].leader, turn = notes_[leader].turn;
        return turn + 1 == end_ || has_had_turn(turn) ||
               (limit_ != 0 && states_[leader].refused != taken_.size() && can_jump_queue(leader));
    }

    bool can_jump_queue(uint32_t leader) {
        Pressure most = -notes_[leader].weigh(states_[leader].live);
        for (const Edge& edge : graph_.cluster_inputs(leader))
            most += notes_[edge.from].weigh(fresh_lanes(edge));
        const auto overflow = [&](Pressure pressure, Pressure change) {
            return excess(change, 0) & excess(pressure + change, limit_);
        };
        uint64_t found = 0;
        if (overflow(peak_, most) != 0)
            for_each_change(leader,
                            [&](Pressure pressure, Pressure change) { found |= overflow(pressure, change); });
        if (found != 0)
            states_[leader].refused = taken_.size();
        return found == 0;
    }

    bool is_due(uint32_t node, uint32_t time) const {
        return states_[node].not_before <= time && samples_left_ <= notes_[node].gate;
    }

    // The whole cluster counts as placed, since nothing holds up its other members.
    void take_turn(uint32_t leader) {
        const uint32_t turn = notes_[leader].turn;
        if (turn + 1 != end_) {
            for_each_change(leader, [&](Pressure& pressure, Pressure change) {
                if (excess(pressure += change, peak_) != 0)
                    raise_peak(pressure);
            });
        }
        for (const Edge& edge : graph_.cluster_inputs(leader))
            states_[edge.from].live |= fresh_lanes(edge);
        turns_[turn].leader = Graph::none;
        unfinished_ += leader + 1 - nodes_[leader].first - notes_[leader].is_elided;
    }

    void take(uint32_t node, uint32_t until, Placement placement = {}) {
        if (!has_had_turn(notes_[nodes_[node].leader].turn))
            take_turn(nodes_[node].leader);
        --unfinished_;
        taken_.push_back({node, bundles_, placement.unit, placement.test_unit});
        const Cell result = first_of(nodes_[node].instr->dest);
        if (result.kind() == Cell::piped && nodes_[node].instr->pipe != Pipe::texture &&
            --fills_left_[result.index() / 4] == 0)
            free_registers_ |= 1U << (registers_[result.index() / 4] - reg::memory);
        for (const Edge& edge : graph_.inputs(node)) {
            State& input = states_[edge.from];
            input.not_before = std::max(input.not_before, until + edge.is_test);
            if (--input.waiting == 0 && nodes_[edge.from].instr &&
                notes_[nodes_[edge.from].leader].turn >= window_start_)
                make_ready(edge.from);
        }
        slide_window();
    }

    // Takes registers from `free` for its operands, and says if there were enough.
    bool claim(const Instr& access, unsigned& free, bool for_good) {
        const unsigned own =
            access.pipe == Pipe::memory || is_aliased_ ? memory_registers : texture_registers;
        if (const Cell result = first_of(access.dest);
            access.keeps_lanes() && result.kind() == Cell::piped && fills_left_[result.index() / 4] == 1)
            free |= 1U << (registers_[result.index() / 4] - reg::memory); // it can replace its source
        for (const Cells& source : std::span(access.sources).first(2)) {
            const Cell cell = first_of(source);
            if (!cell || registers_[cell.index() / 4] != 0)
                continue;
            if ((free & own) == 0)
                return false;
            const unsigned choice = std::countr_zero(free & own);
            free &= ~(1U << choice);
            if (for_good) {
                registers_[cell.index() / 4] = reg::memory + choice;
                claimed_ |= 1U << choice;
            }
        }
        return true;
    }

    // Returns its place among the ready, or else their number.
    size_t find_access(Pipe pipe, size_t from, unsigned& free) {
        const ReadyList& ready = ready_[static_cast<size_t>(pipe)];
        for (; from < ready.size(); ++from) {
            const uint32_t node = ready[from];
            unsigned left = free;
            if (is_due(node, 2 * bundles_) && claim(*nodes_[node].instr, left, false) && leaves_room(node)) {
                free = left;
                break;
            }
        }
        return from;
    }

    bool take_access(Pipe pipe, unsigned& free) {
        ReadyList& ready = ready_[static_cast<size_t>(pipe)];
        unsigned trial = free;
        const size_t index = find_access(pipe, 0, trial);
        if (index == ready.size())
            return false;
        const uint32_t node = ready[index];
        const Instr& access = *nodes_[node].instr;
        ready.erase(index);
        claimed_ = 0;
        claim(access, free, true);
        samples_left_ -= pipe == Pipe::texture;
        if (pipe == Pipe::texture && nodes_[node].leader != node) {
            open_results_ -= !notes_[nodes_[node].leader].is_elided;
            registers_[first_of(access.dest).index() / 4] =
                (is_aliased_ ? 0 : texture_results) + samples_left_ % 2;
        }
        take(node, 2 * bundles_ + 2);
        free_registers_ &= ~claimed_;
        return true;
    }

    bool fill_memory_bundle() {
        unsigned free = free_registers_;
        if (!take_access(Pipe::memory, free))
            return false;
        if (limit_ != 0)
            take_access(Pipe::memory, free);
        return true;
    }

    // A lone load or store waits for a partner while there is other work.
    bool wants_memory_bundle() {
        const ReadyList& ready = ready_[static_cast<size_t>(Pipe::memory)];
        unsigned free = free_registers_;
        const size_t first = find_access(Pipe::memory, 0, free);
        if (first == ready.size())
            return false;
        return find_access(Pipe::memory, first + 1, free) != ready.size();
    }

    // Helper invocations end at the last sample, so it goes before the arithmetic that has longer to wait.
    bool can_sample_sooner() const {
        const ReadyList &samples = ready_[static_cast<size_t>(Pipe::texture)],
                        &others = ready_[static_cast<size_t>(Pipe::alu)];
        if (samples_left_ != sample_count_ || samples.size() == 0 || others.size() == 0)
            return false;
        uint32_t deepest = 0;
        for (size_t index = 0; index < samples.size(); ++index)
            deepest = std::max(deepest, notes_[samples[index]].depth);
        return notes_[others[0]].depth > deepest && is_due(others[0], 2 * bundles_);
    }

    void fill_bundle() {
        unsigned free = free_registers_;
        if (branch_ != Graph::none
                ? fill_alu_bundle()
                : (wants_memory_bundle() && fill_memory_bundle()) ||
                      (!can_sample_sooner() && take_access(Pipe::texture, free)) || fill_alu_bundle() ||
                      take_access(Pipe::texture, free) || fill_memory_bundle())
            return;
        throw Refusal("its instructions can't be scheduled");
    }

    // A blend shader may use the load and store pipe, and a result that awaits its move may be in r0.
    bool can_write_out() {
        return writeout_ != Graph::none && is_due(writeout_, 2 * bundles_) &&
               (free_registers_ & memory_registers) == memory_registers &&
               (!is_aliased_ || open_results_ == 0) && leaves_room(writeout_);
    }

    void take_colors(uint32_t writeout, unsigned stage) {
        for (uint32_t node = nodes_[writeout].first; node < writeout; ++node) {
            if (const Unit unit = nodes_[node].instr->unit; stage & bit(unit))
                take(node, 2 * bundles_ + (stage == first_stage ? 2 : 1), {.unit = unit});
        }
    }

    bool fill_alu_bundle() {
        const size_t before = taken_.size();
        free_units_ = ~0U;
        pool_ = {};
        uint32_t writeout = Graph::none;
        if (branch_ != Graph::none) {
            const uint32_t branch = std::exchange(branch_, Graph::none);
            pool_.add(*nodes_[branch].instr, constants_);
            take_alu(branch, 2 * bundles_, find_units(nodes_[branch], free_units_, second_stage));
        } else if (can_write_out()) {
            writeout = std::exchange(writeout_, Graph::none);
            const Instr& instr = *nodes_[writeout].instr;
            for (uint32_t node = nodes_[writeout].first; node <= writeout; ++node) {
                pool_.add(*nodes_[node].instr, constants_);
                free_units_ &= ~(node < writeout ? bit(nodes_[node].instr->unit) : 0);
            }
            if (is_aliased_) // nothing may read a result while r0 and r1 are written
                free_units_ &= instr.target != 0 ? 0 : first_stage;
            take_alu(writeout, 2 * bundles_, {branch_unit | instr.writeout_units(), smul});
        }
        for (const unsigned stage : {second_stage, first_stage}) {
            if (writeout != Graph::none)
                take_colors(writeout, stage);
            // What can only be in this stage has the first pick.
            for (const unsigned shunned : {~stage, 0U}) {
                if (limit_ != 0 || taken_.size() == before)
                    fill_stage(stage, shunned);
            }
        }
        return taken_.size() != before;
    }

    void take_alu(uint32_t node, uint32_t time, Placement placement) {
        free_units_ &= ~placement.units;
        open_results_ +=
            nodes_[node].first < node && nodes_[node].leader == node && nodes_[node].instr->is_move();
        take(node, time + 1, placement);
    }

    // What becomes ready meanwhile can't be in this stage, so the list may change under the search.
    void fill_stage(unsigned stage, unsigned shunned) {
        const uint32_t time = 2 * bundles_ + (stage == first_stage);
        ReadyList& ready = ready_[static_cast<size_t>(Pipe::alu)];
        for (size_t index = 0; index < ready.size() && free_units_ & stage; ++index) {
            const uint32_t node = ready[index];
            const unsigned units = nodes_[node].units;
            if (!(units & stage & free_units_) || units & shunned || !is_due(node, time))
                continue;
            const Placement placement = find_units(nodes_[node], free_units_, stage);
            ConstantPool pool = pool_;
            if (placement.units == 0 || !leaves_room(node) ||
                (nodes_[node].has_constants && !pool.add(*nodes_[node].instr, constants_)))
                continue;
            pool_ = pool;
            ready.erase(index);
            take_alu(node, time, placement);
            if (limit_ == 0)
                return;
            index = -1;
        }
    }

    Cell bound(Cell cell) const {
        return cell.kind() == Cell::piped ? Cell::in_register(registers_[cell.index() / 4], cell.index() % 4)
                                          : cell;
    }

    void bind(Cells& cells) const {
        if (first_of(cells).kind() == Cell::piped)
            cells = {bound(cells[0]), bound(cells[1]), bound(cells[2]), bound(cells[3])};
    }

    void read_in_place(Instr& reader, const Instr& copy, unsigned lanes) const {
        for (const unsigned lane : EachLane(lanes)) {
            for (Cells& source : std::span(reader.sources).first(reader.source_count()))
                std::ranges::replace(source, copy.dest[lane], bound(copy.sources[1][lane]));
        }
    }

    void write(Block& block) const {
        block.instrs.reserve(taken_.size());
        for (size_t index = taken_.size(); index-- > 0;) {
            const auto [node, bundle, unit, test_unit] = taken_[index];
            Instr& instr = block.instrs.emplace_back(*nodes_[node].instr);
            instr.bundle = first_bundle_ + bundles_ - 1 - bundle;
            instr.unit = unit;
            instr.test_unit = test_unit;
            bind(instr.dest);
            bind(instr.sources[0]);
            bind(instr.sources[1]);
            for (const Edge& edge : graph_.inputs(node)) {
                if (notes_[edge.from].is_elided)
                    read_in_place(instr, *nodes_[edge.from].instr, edge.lanes);
            }
        }
        for (auto first = block.instrs.begin(), end = first; first != block.instrs.end(); first = end) {
            auto second = first;
            for (; end != block.instrs.end() && end->bundle == first->bundle; ++end)
                second += end->unit < vadd;
            set_positions({first, second}, {second, end},
                          block.begins_at + 1 + 4 * (first->bundle - first_bundle_));
        }
    }

    // A writeout's bundle that overwrites none of its sources can be its own retry.
    void set_positions(std::span<Instr> first, std::span<Instr> second, uint32_t start) const {
        const bool keeps_sources =
            !second.empty() && second.back().form == Instr::writeout && uint32_t(limit_) > 1;
        for (const auto& [stage, at] : {std::pair(first, start), std::pair(second, start + 2)}) {
            if (!stage.empty() && !keeps_sources)
                set_stage_positions(stage, at);
            for (Instr& instr : keeps_sources ? stage : std::span<Instr>()) {
                instr.writes_at = at;
                instr.reads_at = start + 3;
            }
        }
    }

    const std::span<const uint32_t> constants_;
    const Graph& graph_;
    const std::span<const Node> nodes_;
    const std::span<const Sequence::Note> notes_;
    const bool is_aliased_;
    const Pressure limit_;

    std::vector<Sequence::Turn> turns_; // without the leaders that have had theirs
    std::vector<State> states_;
    std::vector<uint8_t> fills_left_, registers_;            // by operand
    std::array<ReadyList, 3> ready_;                         // by pipe
    uint32_t branch_ = Graph::none, writeout_ = Graph::none; // if they are ready
    std::vector<Taken> taken_;
    std::array<Pressure, window> steps_{}; // all zero between uses

    Pressure peak_ = 0; // no turn's pressure is above it
    uint32_t blocks_ = 0, first_bundle_ = 0, bundles_ = 0;
    uint32_t first_ = 0, window_start_ = 0, end_ = 0; // turns; all from the end on are over
    uint32_t unfinished_ = 0;                         // members of the clusters that have had their turns
    uint32_t sample_count_ = 0, samples_left_ = 0, open_results_ = 0;
    unsigned free_registers_ = memory_registers | texture_registers, claimed_ = 0;
    unsigned free_units_ = 0;
    ConstantPool pool_;
};

} // namespace

Program schedule(const Program& program, const Graph& graph, const Sequence& sequence, const Model& model,
                 unsigned cells) {
    Program scheduled = program.without_code();
    Scheduler scheduler(program, graph, sequence, model, cells);
    for (uint32_t index = 0; index < program.blocks.size(); ++index)
        scheduler.run(graph.blocks[index], sequence.ends[index], scheduled.blocks[index]);
    return scheduled;
}

} // namespace tepui::mali::compiler
