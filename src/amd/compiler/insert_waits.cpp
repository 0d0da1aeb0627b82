// Waits for a load before its registers are read or written, and for an export before its sources are
// written. Then marks neighbouring loads as clauses. GFX10.3 has no other hazards.
#include "amd/compiler/passes.hpp"

#include <bitset>

namespace tepui::amd::compiler {
namespace {

// A wait also covers the needs of this many instructions after it, rather than be followed by another.
constexpr size_t wait_lookahead = 8;
constexpr size_t max_pending = 64;
constexpr size_t max_clause = 64;

// Scalar loads and exports finish in any order.
enum class Queue : uint8_t { vector_memory, shared_memory, scalar_memory, exports };

struct Pending {
    Reg first;
    uint8_t count;
    Queue queue;
    uint8_t younger = 0; // in its queue

    bool operator==(const Pending&) const = default;
};

class WaitState {
public:
    bool empty() const { return pending_.empty(); }
    size_t size() const { return pending_.size(); }

    void add(const WaitState& other) {
        for (const Pending& entry : other.pending_)
            if (std::ranges::find(pending_, entry) == pending_.end())
                add(entry);
    }

    void require(const Instr& instr, WaitCounts& counts) const {
        for (const Value& value : instr.all_values()) {
            if (!value.is_temp() || !(busy_[value.reg] || (value.wide && busy_[value.reg + 1])))
                continue;
            const bool is_written = &value < instr.srcs().data();
            for (const Pending& entry : pending_)
                if (value.reg < entry.first + entry.count && entry.first < value.reg + value.size() &&
                    (is_written || entry.queue != Queue::exports))
                    require(entry, counts);
        }
    }
    void require_all(WaitCounts& counts) const {
        for (const Pending& entry : pending_)
            require(entry, counts);
    }

    void wait(WaitCounts counts) {
        const bool in_order = !has_scalar_loads();
        std::erase_if(pending_, [&](const Pending& entry) {
            switch (entry.queue) {
            case Queue::vector_memory: return entry.younger >= counts.vm;
            case Queue::exports: return counts.exp == 0;
            default: return counts.lgkm == 0 || (in_order && entry.younger >= counts.lgkm);
            }
        });
        busy_.reset();
        for (const Pending& entry : pending_)
            mark(entry);
    }

    void issue(const Instr& instr) {
        if (instr.kind == Kind::exp) {
            for (const Value source : instr.srcs())
                if (source.is_temp())
                    add({source.reg, 1, Queue::exports});
        }
        if (instr.kind != Kind::memory || instr.def_count == 0)
            return;
        const Queue queue = instr.encoding() == Encoding::smem ? Queue::scalar_memory
                            : instr.encoding() == Encoding::ds ? Queue::shared_memory
                                                               : Queue::vector_memory;
        for (Pending& entry : pending_)
            entry.younger += entry.queue == queue && entry.younger < WaitCounts().vm - 1;
        add({instr.def().reg, uint8_t(instr.def_count), queue});
    }

private:
    bool has_scalar_loads() const {
        return std::ranges::count(pending_, Queue::scalar_memory, &Pending::queue) != 0;
    }

    void mark(const Pending& entry) {
        for (unsigned i = 0; i < entry.count; ++i)
            busy_[entry.first + i] = true;
    }
    void add(const Pending& entry) { mark(pending_.emplace_back(entry)); }

    void require(const Pending& entry, WaitCounts& counts) const {
        if (entry.queue == Queue::vector_memory)
            counts.vm = std::min(counts.vm, entry.younger);
        else if (entry.queue == Queue::exports)
            counts.exp = 0;
        else
            counts.lgkm = has_scalar_loads() ? 0 : std::min(counts.lgkm, entry.younger);
    }

    std::vector<Pending> pending_;
    std::bitset<operand::first_vgpr + all_vgprs> busy_;
};

// 0 for what can't be in a clause.
unsigned clause_kind(const Instr& instr) {
    if (!instr.is_vector_load() || instr.has(Flag::effect) || instr.encoding() == Encoding::ds ||
        instr.encoding() == Encoding::scratch)
        return 0;
    return 2 * unsigned(instr.encoding()) + uses_sampler(instr.op);
}

class WaitInserter {
public:
    explicit WaitInserter(Program& program) : program_(program), entries_(program.blocks.size()) {}

    void run() {
        for (BlockId id = 0; id < entries_.size(); ++id) {
            Block& block = program_.blocks[id];
            state_ = std::move(entries_[id]);
            out_.reserve(block.instrs.size() + 8);
            for (size_t i = 0; i < block.instrs.size(); ++i)
                step(std::span(block.instrs).subspan(i));

            // Nothing is pending where a back edge arrives, so one sweep is enough.
            const auto ends_sweep = [&](BlockId succ) {
                return succ != no_block && (succ <= id || program_.blocks[succ].loop_last != 0);
            };
            if (std::ranges::any_of(block.succs[scalar], ends_sweep) ||
                (state_.size() > max_pending && block.succs[scalar][0] != no_block)) {
                WaitCounts counts;
                state_.require_all(counts);
                wait(counts, out_.end() - block.has_branch());
            }
            for (const BlockId succ : block.succs[scalar])
                if (succ != no_block)
                    entries_[succ].add(state_);
            block.instrs.swap(out_);
            out_.clear();
        }
    }

private:
    static bool waits(WaitCounts counts) { return counts.pack() != WaitCounts().pack(); }

    void wait(WaitCounts counts, std::vector<Instr*>::iterator place) {
        if (!waits(counts))
            return;
        out_.insert(place, program_.new_instr({.op = Op::s_waitcnt, .imm = counts.pack()}));
        state_.wait(counts);
    }

    void step(std::span<Instr* const> ahead) {
        Instr& instr = *ahead[0];
        const unsigned kind = clause_kind(instr);
        const size_t reach = kind != 0 && clause_left_ == 0 ? clause_length(ahead) : 1;
        if (!state_.empty()) {
            WaitCounts counts;
            for (size_t i = 0; i < reach; ++i)
                state_.require(*ahead[i], counts);
            for (size_t i = 1; waits(counts) && i < std::min(wait_lookahead, ahead.size()) &&
                               ahead[i - 1]->kind != Kind::memory;
                 ++i)
                state_.require(*ahead[i], counts);
            wait(counts, out_.end());
        }
        if (reach > 1) {
            out_.push_back(program_.new_instr({.op = Op::s_clause, .imm = uint32_t(reach - 1)}));
            clause_left_ = reach;
        }
        clause_left_ -= clause_left_ != 0;
        if (instr.is_alu(Op::s_waitcnt))
            state_.wait(WaitCounts::unpack(instr.imm));
        state_.issue(instr);
        out_.push_back(&instr);
    }

    // A clause can't hold a wait, so it ends before a load that touches the result of one within it.
    static size_t clause_length(std::span<Instr* const> ahead) {
        std::bitset<operand::first_vgpr + all_vgprs> results;
        size_t length = 0;
        for (; length < std::min(max_clause, ahead.size()) &&
               clause_kind(*ahead[length]) == clause_kind(*ahead[0]);
             ++length) {
            if (std::ranges::any_of(ahead[length]->all_values(),
                                    [&](Value value) { return results[value.reg]; }))
                break;
            for (const Value def : ahead[length]->defs())
                results[def.reg] = true;
        }
        return length;
    }

    Program& program_;
    std::vector<WaitState> entries_; // by block
    WaitState state_;
    size_t clause_left_ = 0;
    std::vector<Instr*> out_;
};

} // namespace

void insert_waits(Program& program) {
    WaitInserter(program).run();
}

} // namespace tepui::amd::compiler
