// Afterwards no point needs more registers than its bank's limit. SGPRs go to the lanes of VGPRs, and VGPRs
// to scratch memory.
//
// First, the least used of the values that pass between blocks are sent to memory for good, until every block
// has room to work in. Then each block evicts, of the others, the one whose next use is furthest. A reloaded
// value is a new temporary that ends in its block, so no phis are needed.
#include "amd/compiler/passes.hpp"

#include "util/bits.hpp"

#include <queue>
#include <ranges>

namespace tepui::amd::compiler {
namespace {

constexpr uint32_t never = UINT32_MAX;
constexpr unsigned alignment_slack = 4; // SGPRs that aligned runs may leave unusable
constexpr unsigned max_spill_vgprs = 128;
constexpr uint32_t max_scratch_bytes = 127 << 10; // of a lane

// The most registers that one instruction takes.
unsigned own_demand(const Block& block, Bank bank) {
    unsigned most = 2;
    for (const Instr* instr : block.instrs) {
        unsigned total = 0;
        for (const Value value : instr->all_values())
            total += value.is_temp(bank) ? value.size() : 0;
        most = std::max(most, total);
    }
    return most;
}

class Spiller {
public:
    Spiller(Program& program, Bank bank) : program_(program), bank_(bank), states_(program.temps.size()) {}

    // Returns the number of words that it needs.
    uint32_t run() {
        const unsigned slack = bank_ == scalar ? alignment_slack : 0;
        for (const Block& block : program_.blocks)
            program_.limits[bank_] =
                std::max(program_.limits[bank_], align_up(own_demand(block, bank_) + slack + 2, 2));
        limit_ = program_.limits[bank_] - slack;
        weigh();
        for (BlockId id = 0; id < program_.blocks.size(); ++id)
            thin_out_exit(id);
        for (BlockId id = 0; id < program_.blocks.size(); ++id)
            rewrite(id);
        for (Block& block : program_.blocks)
            std::erase_if(block.phis[bank_],
                          [&](const Instr* phi) { return states_[phi->def().bits].in_memory; });
        program_.binary.statistics.spills +=
            std::ranges::count_if(states_, [](const State& state) { return state.slot != 0; });
        return assign_slots();
    }

private:
    struct State {
        uint32_t weight = 0;
        uint32_t slot = 0;
        uint32_t incoming = 0; // the slot that the edges fill for a loop's phi
        bool is_loop_phi = false;
        bool in_memory = false; // between blocks
        // Within the current block.
        bool stored = false;
        BlockId leaves = no_block; // the block after which it must still be in its register
        TempId current = 0;        // what holds it, if anything does
        uint32_t next_use = never;
    };
    // A place in memory, and the times between which it is needed.
    struct Slot {
        uint32_t first, last;
        unsigned size;
        uint32_t words = 0; // once assigned; one in each half
    };

    Value value_of(TempId temp) const { return program_.value_of(temp); }

    void weigh() {
        for (const Block& block : program_.blocks) {
            for (const Instr* phi : block.phis[bank_])
                states_[phi->def().bits].is_loop_phi = block.loop_last != 0;
            for (const Instr* instr : block.instrs)
                for (const Value value : instr->all_values())
                    if (value.is_temp(bank_))
                        states_[value.bits].weight += 1 << 2 * std::min(block.loop_depth, 4U);
        }
    }

    template <class Visitor>
    void for_each_live_out(BlockId id, Visitor visit) {
        for (const BlockId succ : program_.blocks[id].succs[bank_])
            for (const TempId temp :
                 succ != no_block ? program_.blocks[succ].live_in[bank_] : std::span<TempId>())
                visit(temp);
    }

    void thin_out_exit(BlockId id) {
        std::vector<TempId> passing;
        for_each_live_out(id, [&](TempId temp) { passing.push_back(temp); });
        for_each_phi_source(program_, id, bank_,
                            [&](const Instr& phi, Value) { passing.push_back(phi.def().bits); });
        std::erase_if(passing, [&](TempId temp) { return states_[temp].in_memory; });
        std::ranges::sort(passing, {}, [&](TempId temp) { return std::pair(~states_[temp].weight, temp); });
        const unsigned working = std::max(own_demand(program_.blocks[id], bank_),
                                          program_.blocks[id].demand[bank_] > limit_ ? limit_ / 4 : 0);
        unsigned size = working;
        for (size_t i = 0; i < passing.size(); ++i) {
            size += i > 0 && passing[i] == passing[i - 1] ? 0 : value_of(passing[i]).size();
            states_[passing[i]].in_memory = size > limit_;
        }
    }

    uint32_t touch(uint32_t& slot, TempId temp) {
        if (slot == 0) {
            slot = slots_.size();
            slots_.push_back({clock_, clock_, value_of(temp).size()});
        }
        slots_[slot].last = ++clock_;
        return slot;
    }

    void emit_transfer(Value value, uint32_t slot, bool stores) {
        Instr header{.kind = stores ? Kind::spill : Kind::reload, .imm = slot};
        if (bank_ == vector) {
            header.kind = Kind::memory;
            header.op = stores ? Op::scratch_store_dword : Op::scratch_load_dword;
        }
        out_.push_back(stores ? program_.new_instr(header, {}, {value})
                              : program_.new_instr(header, {value}));
        transfers_.push_back(out_.back());
    }

    void store(TempId temp) {
        State& state = states_[temp];
        if (!std::exchange(state.stored, true))
            emit_transfer(value_of(state.current), touch(state.slot, temp), true);
    }

    void hold(TempId temp, TempId holder) {
        states_[temp].current = holder;
        held_.push_back(temp);
        size_ += value_of(temp).size();
    }
    void release(TempId temp) {
        states_[temp].current = 0;
        std::erase(held_, temp);
        size_ -= value_of(temp).size();
    }
    void release_if_finished(TempId temp) {
        if (states_[temp].current != 0 && states_[temp].next_use == never && states_[temp].leaves != block_)
            release(temp);
    }

    // What is used at `now` stays.
    void make_room(unsigned size, uint32_t now) {
        while (size_ + size > limit_) {
            const auto distance = [&](TempId temp) {
                return states_[temp].leaves == block_ ? 0 : states_[temp].next_use;
            };
            const TempId victim = *std::ranges::max_element(held_, {}, distance);
            if (distance(victim) <= now)
                throw Failure{"the spiller ran out of registers"};
            store(victim);
            release(victim);
        }
    }

    void bring(Value& source, uint32_t now) {
        State& state = states_[source.bits];
        if (state.current == 0) {
            make_room(source.size(), now);
            const Value fresh = program_.new_temp(bank_, source.wide);
            emit_transfer(fresh, touch(state.slot, source.bits), false);
            hold(source.bits, fresh.bits);
        }
        source.bits = state.current;
    }

    void define(TempId temp) {
        hold(temp, temp);
        states_[temp].stored = false;
        if (states_[temp].in_memory)
            store(temp);
        release_if_finished(temp);
    }

    // Times count from 1. Each use also notes the one after it, to be taken from the back of `later_uses_`.
    void find_next_uses(const Block& block, const Instr* branch) {
        const auto use = [&](Value source, uint32_t time) {
            if (source.is_temp(bank_))
                later_uses_.push_back(std::exchange(states_[source.bits].next_use, time));
        };
        uint32_t time = block.instrs.size() + exit_sources_.size() + 1;
        for (const Value source : std::views::reverse(branch ? branch->srcs() : std::span<const Value>()))
            use(source, time);
        for (const auto& [phi, source] : std::views::reverse(exit_sources_))
            use(*source, --time);
        for (const Instr* instr : std::views::reverse(block.instrs)) {
            --time;
            for (const Value source : std::views::reverse(instr->srcs()))
                use(source, time);
        }
    }
    void advance(TempId temp) {
        states_[temp].next_use = later_uses_.back();
        later_uses_.pop_back();
    }

    void enter(const Block& block) {
        for (const TempId temp : block.live_in[bank_]) {
            states_[temp].stored = states_[temp].in_memory;
            if (!states_[temp].in_memory)
                hold(temp, temp);
        }
        for (const Instr* phi : block.phis[bank_]) {
            states_[phi->def().bits].stored = states_[phi->def().bits].in_memory;
            if (!states_[phi->def().bits].in_memory)
                define(phi->def().bits);
        }
        // The back edge fills another slot than the phi's own, which other phis may still have to read.
        for (const Instr* phi : block.phis[bank_]) {
            const TempId temp = phi->def().bits;
            if (!states_[temp].is_loop_phi || !states_[temp].in_memory)
                continue;
            make_room(phi->def().size(), 0);
            emit_transfer(value_of(temp), touch(states_[temp].incoming, temp), false);
            define(temp);
        }
    }

    void step(Instr& instr, uint32_t now) {
        sources_.clear();
        for (Value& source : instr.srcs()) {
            if (source.is_temp(bank_)) {
                sources_.push_back(source.bits);
                bring(source, now);
            }
        }
        // Room is made before the sources go, since what is evicted must be stored before the instruction.
        unsigned results = 0;
        for (const Value def : instr.defs())
            results += def.is_temp(bank_) ? def.size() : 0;
        make_room(results, now);
        for (const TempId temp : sources_)
            advance(temp);
        for (const TempId temp : sources_)
            release_if_finished(temp);
        out_.push_back(&instr);
        for (const Value def : instr.defs())
            if (def.is_temp(bank_))
                define(def.bits);
    }

    // The phis in memory come first, so that the sources of the others can stay in registers to the end.
    void pass_to_phi(const Instr& phi, Value& source, uint32_t now) {
        const TempId temp = source.is_temp() ? source.bits : 0;
        if (temp != 0) {
            bring(source, now);
            advance(temp);
        }
        State& state = states_[phi.def().bits];
        if (!state.in_memory) {
            states_[temp].leaves = block_;
            return;
        }
        Value stored = source;
        if (temp == 0) {
            make_room(phi.def().size(), now);
            stored = program_.new_temp(bank_, phi.def().wide);
            const Op move = bank_ == vector ? Op::v_mov_b32 : stored.wide ? Op::s_mov_b64 : Op::s_mov_b32;
            out_.push_back(program_.new_instr({.op = move}, {stored}, {Value::constant(source.bits)}));
        }
        emit_transfer(stored, touch(state.is_loop_phi ? state.incoming : state.slot, phi.def().bits), true);
        release_if_finished(temp);
    }

    void rewrite(BlockId id) {
        Block& block = program_.blocks[block_ = id];
        exit_sources_.clear();
        for_each_phi_source(program_, id, bank_,
                            [&](Instr& phi, Value& source) { exit_sources_.emplace_back(&phi, &source); });
        std::ranges::stable_partition(
            exit_sources_, [&](const auto& pair) { return states_[pair.first->def().bits].in_memory; });
        for_each_live_out(
            id, [&](TempId temp) { states_[temp].leaves = states_[temp].in_memory ? no_block : id; });

        Instr* branch = block.has_branch() ? block.instrs.back() : nullptr;
        if (branch)
            block.instrs.pop_back();
        find_next_uses(block, branch);
        enter(block);
        uint32_t now = 0;
        for (Instr* instr : block.instrs)
            step(*instr, ++now);
        for (const auto& [phi, source] : exit_sources_)
            pass_to_phi(*phi, *source, ++now);
        if (branch)
            step(*branch, ++now);

        for_each_live_out(id, [&](TempId temp) {
            if (states_[temp].in_memory)
                touch(states_[temp].slot, temp);
        });
        while (!held_.empty())
            release(held_.back());
        block.instrs.swap(out_);
        out_.clear();
    }

    // Slots were made in order of time, and share words where their times don't overlap.
    uint32_t assign_slots() {
        using Tenancy = std::pair<uint32_t, uint32_t>; // the last time, and the word
        std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> tenancies;
        for (Slot& slot : slots_) {
            for (unsigned half = 0; half < slot.size; ++half) {
                uint32_t word = tenancies.size();
                if (!tenancies.empty() && tenancies.top().first <= slot.first) {
                    word = tenancies.top().second;
                    tenancies.pop();
                }
                tenancies.emplace(slot.last, word);
                slot.words |= word << 16 * half;
            }
        }
        for (Instr* instr : transfers_)
            instr->imm = bank_ == vector ? program_.lane_scratch_bytes + 4 * slots_[instr->imm].words
                                         : slots_[instr->imm].words;
        return tenancies.size();
    }

    Program& program_;
    Bank bank_;
    unsigned limit_ = 0;
    std::vector<State> states_; // by the original temporaries
    std::vector<Slot> slots_{{0, 0, 0}};
    std::vector<Instr*> transfers_;
    uint32_t clock_ = 0;

    BlockId block_ = 0;
    std::vector<TempId> held_;
    unsigned size_ = 0; // of those
    std::vector<uint32_t> later_uses_;
    std::vector<std::pair<Instr*, Value*>> exit_sources_;
    std::vector<TempId> sources_;
    std::vector<Instr*> out_;
};

} // namespace

bool spill(Program& program) {
    if (program.demand[scalar] + alignment_slack > program.limits[scalar]) {
        program.spill_vgprs = div_round_up(Spiller(program, scalar).run(), program.wave_size());
        if (program.spill_vgprs > max_spill_vgprs)
            throw Failure{"the shader keeps too many uniform values at once"};
        program.limits[vector] =
            std::max(program.limits[vector], program.spill_vgprs + 1) - program.spill_vgprs;
        find_liveness(program);
    }
    if (program.demand[vector] <= program.limits[vector])
        return true;
    if (!program.has_scratch)
        return false;
    program.lane_scratch_bytes += 4 * Spiller(program, vector).run();
    if (program.lane_scratch_bytes > max_scratch_bytes)
        throw Failure{"the shader needs more than 127 KiB of memory for each invocation"};
    find_liveness(program);
    return true;
}

} // namespace tepui::amd::compiler
