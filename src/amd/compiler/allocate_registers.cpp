// Gives every value a register, in one sweep for each bank. A temporary keeps its name when it moves: a
// parallel copy goes before the instruction that needed the room. A block starts as one of its predecessors
// ended, and the other edges get copies.
//
// A result looks first for the register that would save a move later: its phi's, or its place in a run.
#include "amd/compiler/passes.hpp"
#include "amd/compiler/register_file.hpp"

#include "util/bits.hpp"

#include <ranges>

namespace tepui::amd::compiler {
namespace {

constexpr unsigned max_phi_chain = 4;
constexpr unsigned spare_vgprs = 4; // beyond the demand, so that runs seldom need moves

class Allocator {
public:
    Allocator(Program& program, Bank bank, unsigned size)
        : program_(program), bank_(bank), first_reg_(bank == vector ? operand::first_vgpr : 0),
          file_(program, bank, size), notes_(program.temps.size()), entries_(program.blocks.size()),
          exits_(program.blocks.size()) {}

    // Returns how many registers it used.
    unsigned run() {
        find_affinities();
        for (BlockId id = 0; id < exits_.size(); ++id) {
            Block& block = program_.blocks[id];
            if (id != 0)
                enter(id);
            out_.reserve(block.instrs.size() + 4);
            for (Instr* instr : block.instrs) {
                instr->kind == Kind::start ? launch(*instr) : step(*instr);
                out_.push_back(instr);
            }
            block.instrs.swap(out_);
            out_.clear();
            if (block.succs[bank_][0] != no_block)
                exits_[id] = snapshot();
        }
        for (BlockId id = 1; id < exits_.size(); ++id)
            for (size_t edge = 0; edge < program_.blocks[id].preds[bank_].size(); ++edge)
                resolve(id, edge);
        return file_.high_water();
    }

private:
    struct Note {
        const Instr* phi = nullptr;  // that takes it
        uint32_t run = 0;            // that it is wanted in; 0 is none
        uint16_t offset = 0;         // in that run
        uint16_t home = no_register; // where it was defined
    };
    struct Run {
        uint16_t size = 1;
        uint16_t first = no_register; // as its first member chose
    };
    using Snapshot = std::vector<std::pair<TempId, unsigned>>; // in order

    void join(std::span<const Value> run) {
        if (run.size() < 2 || !run[0].is_temp(bank_))
            return;
        for (size_t i = 0; i < run.size(); ++i) {
            notes_[run[i].bits].run = runs_.size();
            notes_[run[i].bits].offset = i;
        }
        runs_.push_back({uint16_t(run.size())});
    }

    // Backwards, so that a temporary's first use decides.
    void find_affinities() {
        for (Block& block : std::views::reverse(program_.blocks)) {
            for (const Instr* instr : std::views::reverse(block.instrs)) {
                if (instr->kind != Kind::memory || bank_ == scalar)
                    continue;
                join(instr->srcs().subspan(instr->bases, instr->addresses)); // which saves an NSA dword
                join(instr->srcs().subspan(instr->first_data()));
            }
            for (const Instr* phi : block.phis[bank_]) {
                for (const Value source : phi->srcs()) {
                    notes_[source.is_temp() ? source.bits : 0] = notes_[phi->def().bits];
                    notes_[source.is_temp() ? source.bits : 0].phi = phi;
                }
            }
        }
    }

    Snapshot snapshot() const {
        Snapshot state;
        for (const TempId temp : file_.residents())
            state.emplace_back(temp, file_.where(temp));
        std::ranges::sort(state);
        return state;
    }
    static unsigned where_in(const Snapshot& state, Value value) {
        const auto at = std::ranges::lower_bound(state, std::pair(value.bits, 0U));
        return value.is_temp() && at != state.end() && at->first == value.bits ? at->second : no_register;
    }

    void put(Value def, unsigned reg) {
        file_.put(def.bits, reg);
        Note& note = notes_[def.bits];
        note.home = reg;
        if (note.run != 0 && runs_[note.run].first == no_register && reg >= note.offset)
            runs_[note.run].first = reg - note.offset;
    }

    bool is_vacant(unsigned reg, unsigned count) const {
        return file_.vacant().has_all(reg, count) && reg % file_.alignment(count) == 0;
    }

    // The register of the phi that takes a value, of that phi's other sources, or likewise of the next phi.
    unsigned place_for_phi(Value def, unsigned count) const {
        const Instr* phi = notes_[def.bits].phi;
        for (unsigned depth = 0; phi && depth < max_phi_chain; ++depth, phi = notes_[phi->def().bits].phi)
            for (const Value other :
                 phi->all_values().first(std::min<size_t>(phi->src_count + 1, max_phi_chain)))
                if (other.is_temp() && is_vacant(notes_[other.bits].home, count))
                    return notes_[other.bits].home;
        return no_register;
    }

    // Runs start from the top, out of the way of single values.
    unsigned place_in_run(Value def, unsigned count) const {
        const Note& note = notes_[def.bits];
        const Run run = runs_[note.run];
        if (note.run == 0)
            return no_register;
        if (run.first != no_register)
            return is_vacant(run.first + note.offset, count) ? run.first + note.offset : no_register;
        const unsigned size = std::max<unsigned>(run.size, note.offset + count);
        const unsigned first = size > count ? file_.vacant().find_last(size, 1, file_.size()) : no_register;
        return first != no_register ? first + note.offset : first;
    }

    // The last forward edge is the else arm's, which may then stay empty; a loop's exit follows its first
    // break.
    void enter(BlockId id) {
        const Block& block = program_.blocks[id];
        const std::vector<BlockId>& preds = block.preds[bank_];
        file_.clear();
        if (preds.empty())
            return;
        const bool follows_loop = program_.blocks[preds[0]].loop_depth > block.loop_depth;
        const size_t edge = block.loop_last != 0 || follows_loop ? 0 : preds.size() - 1;
        const Snapshot& state = exits_[preds[edge]];
        for (const TempId temp : block.live_in[bank_])
            file_.put(temp, where_in(state, program_.value_of(temp)));

        for (size_t i = 0; i < preds.size(); ++i) {
            const size_t other = (edge + i) % preds.size();
            for (const Instr* phi : block.phis[bank_]) {
                const unsigned reg = where_in(exits_[preds[other]], phi->src(other));
                if (file_.where(phi->def().bits) == no_register && is_vacant(reg, phi->def().size()))
                    put(phi->def(), reg);
            }
        }
        for (const Instr* phi : block.phis[bank_]) {
            if (file_.where(phi->def().bits) != no_register)
                continue;
            unsigned reg = place_for_phi(phi->def(), phi->def().size());
            if (reg == no_register)
                reg = file_.vacant().find(phi->def().size(), phi->def().size());
            if (reg == no_register) {
                file_.repack({}, phi->def().size(), false);
                reg = 0;
            }
            put(phi->def(), reg);
        }
        file_.moves.clear(); // the edges make them
        entries_[id] = snapshot();
        for (Instr* phi : block.phis[bank_]) {
            phi->def().reg = first_reg_ + file_.where(phi->def().bits);
            if (phi->def().dies)
                file_.remove(phi->def().bits);
        }
    }

    void launch(Instr& start) {
        for (const Value def : start.defs())
            if (def.bank == bank_ && !def.dies)
                put(def, def.reg - first_reg_);
    }

    // Where the results can go without a move, once the dying sources have gone.
    unsigned find_vacancy(const Instr& instr, unsigned count) {
        const Value def = instr.def();
        if (const unsigned reg = place_for_phi(def, count); reg != no_register)
            return reg;
        if (const unsigned reg = place_in_run(def, count); reg != no_register)
            return reg;
        if (instr.kind == Kind::alu && instr.encoding() == Encoding::vopc && file_.holder(operand::vcc) == 0)
            return operand::vcc;
        // The same register makes a move vanish, and an FMA short.
        const bool prefers_source =
            instr.is_alu(Op::v_fma_f32) || instr.is_alu(Op::v_mov_b32) || instr.kind == Kind::swap_exec;
        if (const Value last = prefers_source ? instr.srcs().back() : Value();
            last.is_temp(bank_) && is_vacant(last.reg - first_reg_, count))
            return last.reg - first_reg_;
        // A scalar load must not land on the unused words of the one before, which may still be on their way.
        const bool is_scalar_load = bank_ == scalar && instr.kind == Kind::memory;
        unsigned reg = file_.vacant().find(count, file_.alignment(count), is_scalar_load ? after_loads_ : 0);
        if (reg == no_register)
            reg = file_.vacant().find(count, file_.alignment(count));
        after_loads_ = is_scalar_load && reg != no_register ? reg + count : after_loads_;
        return reg;
    }

    void stamp_sources(Instr& instr) {
        for (Value& source : instr.srcs())
            if (source.is_temp(bank_))
                source.reg = first_reg_ + file_.where(source.bits);
    }
    void remove_dying(const Instr& instr) {
        for (const Value source : instr.srcs())
            if (source.dies && source.bank == bank_)
                file_.remove(source.bits);
    }

    // Returns the results' register, having moved what was in the way.
    unsigned make_room(Instr& instr, unsigned count, const RegisterSet& locked) {
        const bool reuses = !instr.outlasts_sources(bank_);
        RegisterSet dying;
        for (const Value source : instr.srcs()) {
            if (reuses && source.dies && source.bank == bank_) {
                file_.put(source.bits, source.reg - first_reg_);
                dying.add(source.reg - first_reg_, source.size());
            }
        }
        unsigned reg = file_.clear_run(count, dying, locked);
        if (reg == no_register) {
            file_.repack(instr.srcs(), count, reuses);
            reg = 0;
        }
        return reg;
    }

    void step(Instr& instr) {
        const unsigned count =
            instr.def_count != 0 && instr.def().is_temp(bank_) ? instr.def_count * instr.def().size() : 0;
        const bool is_tied = count != 0 && instr.has(Flag::tied);
        const bool reuses = !instr.outlasts_sources(bank_);
        RegisterSet locked;
        unsigned reg = no_register;
        for (unsigned i = 0; instr.kind == Kind::memory && i < instr.src_count && reg == no_register; ++i) {
            if (instr.src(i).run > 1 && instr.src(i).bank == bank_ &&
                !file_.gather(instr.srcs().subspan(i, instr.src(i).run), locked)) {
                file_.repack(instr.srcs(), is_tied ? 0 : count, reuses);
                reg = 0;
            }
        }
        stamp_sources(instr);
        if (!file_.moves.empty() || reg != no_register)
            note_moves();
        if (reuses)
            remove_dying(instr);
        if (is_tied)
            reg = instr.src(instr.first_data()).reg - first_reg_;
        if (count != 0 && reg == no_register && (reg = find_vacancy(instr, count)) == no_register) {
            reg = make_room(instr, count, locked);
            stamp_sources(instr);
            note_moves();
            if (reuses)
                remove_dying(instr);
        }
        if (count != 0)
            define(instr, reg);
        if (!reuses)
            remove_dying(instr);
    }

    void define(Instr& instr, unsigned first) {
        for (Value& def : instr.defs()) {
            def.reg = first_reg_ + first;
            put(def, first);
            first += def.size();
            if (def.dies)
                file_.remove(def.bits);
        }
    }

    void add_move(Value to, unsigned to_reg, Value from, unsigned from_reg) {
        if (from.is_undef() || (from.is_temp() && to_reg == from_reg))
            return;
        copy_defs_.emplace_back(to).reg = first_reg_ + to_reg;
        copy_srcs_.emplace_back(from).reg = first_reg_ + from_reg;
    }
    // Null if nothing moves.
    Instr* take_copy() {
        if (copy_defs_.empty())
            return nullptr;
        Instr* copy = program_.new_instr({.kind = Kind::copy}, copy_defs_, copy_srcs_);
        copy_defs_.clear();
        copy_srcs_.clear();
        return copy;
    }

    void note_moves() {
        for (const auto [temp, from] : file_.moves)
            add_move(program_.value_of(temp), file_.where(temp), program_.value_of(temp), from);
        file_.moves.clear();
        if (Instr* copy = take_copy())
            out_.push_back(copy);
    }

    void resolve(BlockId id, size_t edge) {
        const Block& block = program_.blocks[id];
        const BlockId pred = block.preds[bank_][edge];
        if (block.preds[bank_].size() == 1 && block.phis[bank_].empty())
            return;
        for (const TempId temp : block.live_in[bank_]) {
            const Value value = program_.value_of(temp);
            add_move(value, where_in(entries_[id], value), value, where_in(exits_[pred], value));
        }
        for (const Instr* phi : block.phis[bank_])
            add_move(phi->def(), phi->def().reg - first_reg_, phi->src(edge),
                     where_in(exits_[pred], phi->src(edge)));
        if (Instr* copy = take_copy())
            program_.blocks[program_.blocks[pred].has_branch() ? split_edge(id, edge) : pred]
                .instrs.push_back(copy);
    }

    // Only linear edges can be critical. The new block goes after all others.
    BlockId split_edge(BlockId to, size_t edge) {
        const BlockId middle = program_.blocks.size();
        const BlockId from = std::exchange(program_.blocks[to].preds[scalar][edge], middle);
        *std::ranges::find(program_.blocks[from].succs[scalar], to) = middle;
        Block& block = program_.blocks.emplace_back();
        block.preds[scalar] = {from};
        block.succs[scalar][Block::next] = to;
        return middle;
    }

    Program& program_;
    Bank bank_;
    Reg first_reg_;
    RegisterFile file_;
    std::vector<Note> notes_; // by temporary
    std::vector<Run> runs_{1};
    std::vector<Snapshot> entries_, exits_; // by block
    unsigned after_loads_ = 0;
    std::vector<Value> copy_defs_, copy_srcs_;
    std::vector<Instr*> out_;
};

} // namespace

void allocate_registers(Program& program) {
    const unsigned needed = std::max(program.demand[vector], program.launch_vgprs) + program.spill_vgprs;
    const unsigned roomy = std::min(align_up(needed + spare_vgprs, vgpr_granule(program)),
                                    vgprs_at_same_occupancy(program, needed));
    const unsigned vgprs = std::min(roomy - program.spill_vgprs, program.limits[vector]);
    program.allocated_vgprs = std::max(Allocator(program, vector, vgprs).run(), program.launch_vgprs);
    Allocator(program, scalar, program.limits[scalar]).run();
}

} // namespace tepui::amd::compiler
