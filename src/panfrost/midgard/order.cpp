// Two orders are tried for each block: the program's own, and one that computes each result just before it is
// needed. In both, a load waits for its first user, and what frees registers runs as soon as it can.
#include "panfrost/midgard/passes.hpp"

namespace tepui::mali::compiler {
namespace {

class Orderer {
public:
    explicit Orderer(const Program& program)
        : dependencies_(program), meter_(program), reads_left_(program.temporaries) {}

    unsigned reorder(Block& block, std::span<const uint32_t> live_out) {
        dependencies_.find(block);
        instrs_ = block.instrs;
        std::vector<Instr> as_written = arrange(live_out, false), on_demand;
        const int first = pressure(as_written, live_out);
        const int second =
            first <= harmless ? first : pressure(on_demand = arrange(live_out, true), live_out);
        block.instrs = std::move(first <= second ? as_written : on_demand);
        return std::min(first, second);
    }

private:
    static constexpr int placed = -1;
    static constexpr int harmless = 8; // cells, which fit the fewest registers with room to spare

    int pressure(std::span<const Instr> instrs, std::span<const uint32_t> live_out) {
        int most = live_out.size();
        meter_.measure(instrs, live_out, [&](size_t, int count) { most = std::max(most, count); });
        return most;
    }

    std::vector<Instr> arrange(std::span<const uint32_t> live_out, bool on_demand) {
        const uint32_t count = instrs_.size();
        waiting_.resize(count);
        for (uint32_t place = 0; place < count; ++place) {
            waiting_[place] = dependencies_.before[place].size();
            instrs_[place].for_each_source([&](uint32_t cell) { ++reads_left_[cell]; });
        }
        for (const uint32_t cell : live_out)
            ++reads_left_[cell];
        arranged_.reserve(count);
        for (uint32_t place = 0; place < count; ++place) {
            const bool is_lazy = !dependencies_.after[place].empty() && (on_demand || reads_nothing(place));
            if (!is_lazy && instrs_[place].form != Instr::branch)
                place_with_inputs(place);
        }
        if (count != 0)
            place_with_inputs(count - 1);
        for (const uint32_t cell : live_out)
            --reads_left_[cell];
        return std::exchange(arranged_, {});
    }

    bool reads_nothing(uint32_t place) const {
        bool reads = false;
        instrs_[place].for_each_source([&](uint32_t) { reads = true; });
        return !reads;
    }

    // Depth first, with the inputs that read nothing last.
    void place_with_inputs(uint32_t root) {
        for (stack_.push_back(root); !stack_.empty();) {
            const uint32_t top = stack_.back();
            if (waiting_[top] <= 0) {
                stack_.pop_back();
                place_with_followers(top);
                continue;
            }
            const std::span<const uint32_t> inputs = dependencies_.before[top];
            for (const bool leaves : {true, false}) {
                for (size_t index = inputs.size(); index-- > 0;) {
                    if (waiting_[inputs[index]] != placed && reads_nothing(inputs[index]) == leaves)
                        stack_.push_back(inputs[index]);
                }
            }
        }
    }

    bool frees_registers(const Instr& instr) {
        int gain = 0;
        instr.for_each_source([&](uint32_t cell) { gain += --reads_left_[cell] == 0; });
        instr.for_each_source([&](uint32_t cell) { ++reads_left_[cell]; });
        instr.for_each_dest([&](uint32_t) { --gain; });
        return gain >= 0 && instr.form != Instr::branch && instr.form != Instr::writeout;
    }

    void place_with_followers(uint32_t first) {
        for (ready_.push_back(first); !ready_.empty();) {
            const uint32_t place = ready_.back();
            ready_.pop_back();
            if (std::exchange(waiting_[place], placed) == placed)
                continue;
            arranged_.push_back(instrs_[place]);
            instrs_[place].for_each_source([&](uint32_t cell) { --reads_left_[cell]; });
            for (const uint32_t follower : dependencies_.after[place]) {
                if (--waiting_[follower] == 0 && frees_registers(instrs_[follower]))
                    ready_.push_back(follower);
            }
        }
    }

    Dependencies dependencies_;
    PressureMeter meter_;
    std::span<const Instr> instrs_;
    std::vector<Instr> arranged_;
    std::vector<int> waiting_; // how many inputs are not yet placed
    std::vector<uint32_t> reads_left_, stack_, ready_;
};

} // namespace

unsigned order_for_pressure(Program& program, const Liveness& liveness) {
    Orderer orderer(program);
    unsigned most = 0;
    for (uint32_t index = 0; index < program.blocks.size(); ++index)
        most = std::max(most, orderer.reorder(program.blocks[index], liveness.live_out[index]));
    return most;
}

} // namespace tepui::mali::compiler
