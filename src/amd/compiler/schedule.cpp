// Starts loads early and in batches, so that their latencies overlap each other and the arithmetic. A load
// moves up with the arithmetic of its address, for as long as no wave is lost to the registers that it takes.
#include "amd/compiler/passes.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr size_t max_distance = 400; // in instructions
constexpr size_t max_batch = 16;
constexpr size_t max_slice = 48;
constexpr size_t max_refusals = 4;

// Nothing moves above one of these.
bool is_fence(const Instr& instr) {
    if (instr.kind == Kind::memory || instr.kind == Kind::exp || instr.kind == Kind::keep)
        return false;
    return !instr.is_pure();
}

class Scheduler {
public:
    explicit Scheduler(Program& program)
        : program_(program), target_(std::min(vgprs_at_same_occupancy(program, program.demand[vector]),
                                              program.limits[vector])) {}

    // Returns whether anything moved.
    bool run(Block& block) {
        if (std::ranges::none_of(block.instrs, &Instr::is_vector_load))
            return false;
        measure(block);
        out_.clear();
        out_.reserve(nodes_.size());
        bool after_fence = true;
        for (size_t at = 0; at < nodes_.size(); ++at) {
            if (!nodes_[at].placed && (after_fence || nodes_[at].instr->is_vector_load()))
                start_batch(at);
            after_fence = is_fence(*nodes_[at].instr) || (after_fence && nodes_[at].placed);
            place(at);
        }
        const bool moved = out_ != block.instrs;
        block.instrs.swap(out_);
        return moved;
    }

private:
    struct Node {
        Instr* instr;
        uint32_t demand;       // of VGPRs, on entry
        uint32_t last_use = 0; // of any of its results; past the end if one leaves the block
        uint32_t visit = 0;
        bool placed = false;
    };

    void measure(const Block& block) {
        nodes_.clear();
        nodes_.reserve(block.instrs.size());
        nodes_of_.resize(program_.temps.size());
        uint32_t demand = block.live_in[vector].size() + block.phis[vector].size();
        for (Instr* instr : block.instrs) {
            const uint32_t index = nodes_.size();
            nodes_.push_back({instr, demand, UINT32_MAX});
            for (const Value source : instr->srcs()) {
                demand -= source.is_vgpr() && source.dies;
                if (Node* node = source.dies ? node_of(source) : nullptr)
                    node->last_use = index;
            }
            for (const Value def : instr->defs()) {
                demand += def.is_vgpr() && !def.dies;
                nodes_of_[def.is_temp() ? def.bits : 0] = index;
            }
        }
    }

    // Null unless this block defines it.
    Node* node_of(Value value) {
        const uint32_t index = value.is_temp() ? nodes_of_[value.bits] : UINT32_MAX;
        return index < nodes_.size() && nodes_[index].instr == program_.temps[value.bits].def ? &nodes_[index]
                                                                                              : nullptr;
    }

    void place(size_t index) {
        if (!std::exchange(nodes_[index].placed, true))
            out_.push_back(nodes_[index].instr);
    }

    // Lists what a load needs that is not yet placed. False if that is more than a little arithmetic.
    bool gather_slice(const Instr& user) {
        for (const Value source : user.srcs()) {
            Node* node = node_of(source);
            if (!node || node->placed || std::exchange(node->visit, visit_) == visit_)
                continue;
            if (node->instr->kind == Kind::memory || ++slice_size_ > max_slice || !gather_slice(*node->instr))
                return false;
            slice_.push_back(node - nodes_.data());
        }
        return true;
    }

    // Whether the registers allow the slice and its load to move from `load` up to `at`. If so, counts them.
    bool reserve(size_t at, size_t load) {
        const Instr& instr = *nodes_[load].instr;
        uint32_t kept = instr.def_count;
        for (const size_t index : slice_) {
            const Node& node = nodes_[index];
            const bool ends_in_slice =
                node.last_use == load || (node.last_use < load && nodes_[node.last_use].visit == visit_);
            kept += node.instr->def().is_vgpr() && !ends_in_slice;
        }
        // Every address of the batch is ready before its first load starts.
        const uint32_t passing = batch_addresses_ + (slice_.empty() ? 0 : instr.addresses + 1);
        if (nodes_[at].demand + std::max(kept + batch_results_, passing) - batch_results_ > target_)
            return false;
        for (size_t i = at; i < load; ++i)
            if (nodes_[i + 1].demand + kept >= target_)
                return false;
        for (size_t i = at; i <= load; ++i)
            nodes_[i].demand += kept;
        batch_addresses_ += instr.addresses;
        batch_results_ += instr.def_count;
        return true;
    }

    void start_batch(size_t at) {
        batch_.clear();
        batch_addresses_ = batch_results_ = 0;
        bool passed_store = false;
        size_t refusals = 0;
        const size_t end = std::min(nodes_.size(), at + max_distance);
        for (size_t i = at;
             i < end && !is_fence(*nodes_[i].instr) && batch_.size() < max_batch && refusals < max_refusals;
             ++i) {
            const Instr& instr = *nodes_[i].instr;
            passed_store |= instr.has(Flag::effect) || instr.has(Flag::coherent);
            if (nodes_[i].placed || !instr.is_vector_load() || (passed_store && !instr.has(Flag::read_only)))
                continue;
            slice_.clear();
            slice_size_ = 0;
            ++visit_;
            if (!gather_slice(instr)) {
                ++refusals;
                continue;
            }
            if (!reserve(at, i) && i != at)
                break;
            for (const size_t index : slice_)
                place(index);
            batch_.push_back(i);
        }
        for (const size_t index : batch_)
            place(index);
    }

    Program& program_;
    uint32_t target_;
    std::vector<Node> nodes_;        // in the old order
    std::vector<uint32_t> nodes_of_; // by temporary
    std::vector<Instr*> out_;
    std::vector<size_t> slice_; // in an order that can run
    size_t slice_size_ = 0;
    std::vector<size_t> batch_;
    uint32_t batch_addresses_ = 0;
    uint32_t batch_results_ = 0;
    uint32_t visit_ = 0;
};

} // namespace

void schedule(Program& program) {
    if (program.demand[vector] > program.limits[vector])
        return;
    Scheduler scheduler(program);
    std::vector<BlockId> changed;
    for (BlockId id = 0; id < program.blocks.size(); ++id)
        if (scheduler.run(program.blocks[id]))
            changed.push_back(id);
    refresh_liveness(program, changed);
}

} // namespace tepui::amd::compiler
