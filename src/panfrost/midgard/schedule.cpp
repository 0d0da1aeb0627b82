// Bundles are filled from the end of a block, the second stage and then the first. An instruction is taken
// out of its turn only if that leaves the registers enough all the way, so the block's order bounds the
// pressure.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

constexpr unsigned window = 48; // how far before its turn an instruction may be taken
constexpr unsigned branch_unit = 1 << unit_count, condition_register = 2 << unit_count;
constexpr unsigned first_stage = 1 << vmul | 1 << sadd, second_stage = 1 << vadd | 1 << smul | 1 << lut;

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
Placement find_units(const Instr& instr, unsigned free, unsigned stage) {
    const bool is_scalar = std::has_single_bit(lanes_of(instr.dest));
    const auto when_free = [&](Placement wanted) {
        return (wanted.units & ~free) == 0 ? wanted : Placement();
    };
    if (instr.form != Instr::plain && stage != second_stage)
        return {};
    switch (instr.form) {
    case Instr::branch:
    case Instr::discard:
        return when_free({branch_unit | (instr.is_jump() ? 0 : bit(smul) | condition_register), smul, smul});
    case Instr::writeout: {
        const Unit unit = info(instr.op).runs_on(lut) ? lut : vadd;
        return when_free({branch_unit | bit(smul) | bit(unit) | (instr.target != 0 ? bit(sadd) : 0) |
                              (first_of(instr.sources[Instr::depth]) ? bit(vadd) : 0),
                          unit});
    }
    case Instr::select: {
        const Unit test = free & bit(sadd) && is_scalar_test(instr) ? sadd : vmul;
        const Unit unit = test == sadd && is_scalar && free & bit(smul) ? smul : vadd;
        return when_free({bit(unit) | bit(test) | condition_register, unit, test});
    }
    default:
        for (const Unit unit : {smul, lut, vadd, sadd, vmul}) {
            const bool fits = !mali::is_scalar(unit) || (is_scalar && instr.form == Instr::plain);
            if (free & stage & bit(unit) && info(instr.op).runs_on(unit) && fits)
                return {bit(unit), unit};
        }
        return {};
    }
}

// In stages from the start of the block, if its inputs end at `ready` and it never waits for a unit.
uint32_t earliest_end(const Instr& instr, unsigned stages, uint32_t ready) {
    if (stages == 0 || instr.form == Instr::select)
        return align_up(ready, 2) + 2;
    return ready + (stages >> ready % 2 & 1 ? 1 : 2);
}

class Scheduler {
public:
    Scheduler(const Program& program, unsigned cells)
        : constants_(program.constants), limit_(cells), dependencies_(program), meter_(program),
          live_in_block_(program.temporaries) {}

    void run(Block& block, std::span<const uint32_t> live_out) {
        start(block, live_out);
        for (bundles_ = 0; end_ > 0; ++bundles_)
            fill_bundle();
        std::vector<Instr> ordered;
        ordered.reserve(taken_.size());
        for (size_t index = taken_.size(); index-- > 0;) {
            ordered.push_back(instrs_[taken_[index]]);
            ordered.back().bundle = first_bundle_ + bundles_ - 1 - ordered.back().bundle;
        }
        block.instrs = std::move(ordered);
        block.begins_at = 4 * first_bundle_ + 2 * block_;
        first_bundle_ += bundles_;
        block.ends_at = 4 * first_bundle_ + 2 * block_ + 1;
        set_positions(block.instrs);
    }

private:
    // Time counts stages back from the block's end.
    struct Node {
        uint32_t waiting = 0; // followers that are not yet placed
        uint32_t not_before = 0;
        uint32_t depth = 0;
        int pressure = 0; // after it
        uint32_t first_source = 0, end_source = 0;
        uint8_t stages = 0; // a mask of those that it can be in
        bool is_placed = false;
    };
    struct Source {
        uint32_t cell, last_read;
    };

    void start(Block& block, std::span<const uint32_t> live_out) {
        ++block_;
        instrs_ = block.instrs;
        end_ = instrs_.size();
        dependencies_.find(block);
        nodes_.assign(end_, {});
        sources_.clear();
        sources_.reserve(4 * end_);
        taken_.clear();
        taken_.reserve(end_);
        ready_.clear();
        peak_ = 0;
        for (const uint32_t cell : live_out)
            live_in_block_[cell] = block_;
        meter_.measure(instrs_, live_out, [&](size_t place, int count) {
            Node& node = nodes_[place];
            node.pressure = count;
            peak_ = std::max(peak_, count);
            node.first_source = sources_.size();
            instrs_[place].for_each_source([&](uint32_t cell) {
                const auto is_it = [&](const Source& source) { return source.cell == cell; };
                if (std::none_of(sources_.begin() + node.first_source, sources_.end(), is_it))
                    sources_.push_back({cell, meter_.last_read(cell)});
            });
            node.end_source = sources_.size();
        });
        for (uint32_t place = 0; place < end_; ++place) {
            Node& node = nodes_[place];
            node.waiting = dependencies_.after[place].size();
            for (const uint32_t input : dependencies_.before[place])
                node.depth = std::max(node.depth, nodes_[input].depth);
            const Instr& instr = instrs_[place];
            node.stages = !instr.is_alu() ? 0
                                          : (find_units(instr, ~0U, first_stage).units != 0) |
                                                (find_units(instr, ~0U, second_stage).units != 0) << 1;
            node.depth = earliest_end(instr, node.stages, node.depth);
        }
        window_start_ = end_;
        slide_window();
    }

    void slide_window() {
        while (end_ > 0 && nodes_[end_ - 1].is_placed)
            --end_;
        for (; window_start_ > 0 && window_start_ + window > end_; --window_start_) {
            if (nodes_[window_start_ - 1].waiting == 0)
                ready_.push_back(window_start_ - 1);
        }
    }

    // Its result is no longer live after the instructions that it passes, and its sources are.
    template <class Visit>
    bool for_each_change(uint32_t place, Visit visit) {
        std::array<int16_t, window + 1> steps{};
        instrs_[place].for_each_dest([&](uint32_t cell) { steps[0] -= live_in_block_[cell] == block_; });
        for (uint32_t index = nodes_[place].first_source; index < nodes_[place].end_source; ++index) {
            const auto [cell, last_read] = sources_[index];
            if (last_read == place || (last_read < end_ && live_in_block_[cell] != block_))
                ++steps[last_read - place];
        }
        int change = steps[0];
        for (uint32_t later = place + 1; later < end_; ++later) {
            change += steps[later - place];
            if (!nodes_[later].is_placed && !visit(nodes_[later].pressure, change))
                return false;
        }
        return true;
    }

    bool leaves_room(uint32_t place) {
        const Node& node = nodes_[place];
        if (place + 1 == end_ || (limit_ != 0 && peak_ + int(node.end_source - node.first_source) <= limit_))
            return true;
        return for_each_change(place, [&](int pressure, int change) {
            return limit_ != 0 && (change <= 0 || pressure + change <= limit_);
        });
    }

    void take(uint32_t place, uint32_t until) {
        if (place + 1 != end_) {
            for_each_change(place, [&](int& pressure, int change) {
                peak_ = std::max(peak_, pressure += change);
                return true;
            });
        }
        Instr& instr = instrs_[place];
        instr.bundle = bundles_;
        instr.for_each_dest([&](uint32_t cell) { live_in_block_[cell] = 0; });
        instr.for_each_source([&](uint32_t cell) { live_in_block_[cell] = block_; });
        nodes_[place].is_placed = true;
        taken_.push_back(place);
        std::erase(ready_, place);
        for (const uint32_t input : dependencies_.before[place]) {
            nodes_[input].not_before = std::max(nodes_[input].not_before, until);
            if (--nodes_[input].waiting == 0 && input >= window_start_)
                ready_.push_back(input);
        }
        slide_window();
    }

    // The ready instruction with the longest chain before it.
    template <class Fits>
    std::optional<uint32_t> best(uint32_t time, Fits fits) {
        std::optional<uint32_t> found;
        const auto rank = [&](uint32_t place) {
            return std::tuple(instrs_[place].form == Instr::branch, nodes_[place].depth, place);
        };
        for (const uint32_t place : ready_) {
            if (nodes_[place].not_before <= time && (!found || rank(place) > rank(*found)) && fits(place) &&
                leaves_room(place))
                found = place;
        }
        return found;
    }

    std::optional<uint32_t> best_of(Pipe pipe, std::optional<uint32_t> other_than = {}) {
        return best(2 * bundles_,
                    [&](uint32_t place) { return instrs_[place].pipe == pipe && place != other_than; });
    }

    // A lone load or store waits for a partner while there is other work.
    void fill_bundle() {
        const uint32_t next = 2 * bundles_ + 2;
        if (taken_.empty() && instrs_.back().form == Instr::branch)
            return fill_alu_bundle();
        const std::optional<uint32_t> access = best_of(Pipe::memory);
        if (!access || !best_of(Pipe::memory, access)) {
            if (const std::optional<uint32_t> sample = best_of(Pipe::texture))
                return take(*sample, next);
            if (best_of(Pipe::alu))
                return fill_alu_bundle();
        }
        take(access.value(), next);
        if (const std::optional<uint32_t> partner = limit_ != 0 ? best_of(Pipe::memory) : std::nullopt)
            take(*partner, next);
    }

    void fill_alu_bundle() {
        unsigned free = ~0U;
        ConstantPool pool;
        for (const unsigned stage : {second_stage, first_stage}) {
            const uint32_t time = 2 * bundles_ + (stage == first_stage);
            const auto fits = [&](uint32_t place) {
                const Instr& instr = instrs_[place];
                return nodes_[place].stages & (stage == first_stage ? 1 : 2) &&
                       find_units(instr, free, stage).units != 0 && ConstantPool(pool).add(instr, constants_);
            };
            // What can only be in this stage has the first pick.
            for (const bool is_choosy : {true, false}) {
                const auto is_wanted = [&](uint32_t place) {
                    return (!is_choosy || nodes_[place].stages == (stage == first_stage ? 1 : 2)) &&
                           fits(place);
                };
                while (const std::optional<uint32_t> place = best(time, is_wanted)) {
                    Instr& instr = instrs_[*place];
                    const Placement placement = find_units(instr, free, stage);
                    instr.unit = placement.unit;
                    instr.test_unit = placement.test_unit;
                    free &= ~placement.units;
                    pool.add(instr, constants_);
                    take(*place, time + 1 + (instr.form == Instr::select));
                    if (limit_ == 0)
                        return;
                }
            }
        }
    }

    // A stage's units run in no set order, so only its widest result may reuse its own sources' lanes.
    void set_positions(std::span<Instr> instrs) const {
        const auto reads_first = [](const Instr& instr) { return !instr.is_alu() || instr.unit < vadd; };
        for (size_t first = 0, end = 0; first < instrs.size(); first = end) {
            Instr* widest = &instrs[first];
            const uint32_t start = 4 * widest->bundle + 2 * block_ + 1 + (reads_first(*widest) ? 0 : 2);
            for (; end < instrs.size() && instrs[end].bundle == widest->bundle &&
                   reads_first(instrs[end]) == reads_first(*widest);
                 ++end) {
                instrs[end].reads_at = start + 1;
                instrs[end].writes_at = start;
                if (std::popcount(lanes_of(instrs[end].dest)) > std::popcount(lanes_of(widest->dest)))
                    widest = &instrs[end];
            }
            std::swap(widest->reads_at, widest->writes_at);
        }
        for (const Instr& instr : instrs) {
            if (instr.form == Instr::writeout && limit_ > 1)
                keep_sources(std::ranges::equal_range(instrs, instr.bundle, {}, &Instr::bundle));
        }
    }

    // A writeout's bundle that overwrites none of its sources can be its own retry.
    void keep_sources(std::span<Instr> bundle) const {
        for (Instr& instr : bundle) {
            const uint32_t start = 4 * instr.bundle + 2 * block_ + 1;
            instr.writes_at = instr.unit < vadd ? start : start + 2;
            instr.reads_at = start + 3;
        }
    }

    std::span<const uint32_t> constants_;
    int limit_;
    int peak_ = 0; // no node's pressure is above it
    Dependencies dependencies_;
    PressureMeter meter_;
    std::vector<uint32_t> live_in_block_; // by cell: block_, if it is live where the bundles so far begin

    std::span<Instr> instrs_;
    std::vector<Node> nodes_;
    std::vector<Source> sources_;
    std::vector<uint32_t> ready_, taken_;
    uint32_t block_ = 0, first_bundle_ = 0, bundles_ = 0;
    uint32_t window_start_ = 0, end_ = 0; // all from the end on are placed
};

} // namespace

void schedule(Program& program, const Liveness& liveness, unsigned cells) {
    Scheduler scheduler(program, cells);
    for (uint32_t index = 0; index < program.blocks.size(); ++index)
        scheduler.run(program.blocks[index], liveness.live_out[index]);
}

} // namespace tepui::mali::compiler
