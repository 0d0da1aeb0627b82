// Gives every value a register, in one sweep for each bank. A temporary keeps its name when it moves: a
// parallel copy goes before the instruction that needed the room. A block starts as one of its predecessors
// ended, and the other edges get copies.
#include "amd/compiler/affinities.hpp"
#include "amd/compiler/passes.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr unsigned spare_vgprs = 4; // beyond the demand, so that runs seldom need moves

class Allocator {
public:
    Allocator(Program& program, Bank bank, unsigned size)
        : program_(program), bank_(bank), first_reg_(bank == vector ? operand::first_vgpr : 0),
          file_(program, bank, size), affinities_(program, bank), borders_(program.blocks.size()) {}

    // Returns how many registers it used.
    unsigned run() {
        for (BlockId id = 0; id < borders_.size(); ++id) {
            if (id != 0)
                enter(id);
            sweep(program_.blocks[id].instrs);
            for (const BlockId succ : program_.blocks[id].succs[bank_])
                if (succ != no_block)
                    leave(id, succ);
        }
        for (BlockId id = 1; id < borders_.size(); ++id)
            for (size_t edge = 0; edge < program_.blocks[id].preds[bank_].size(); ++edge)
                resolve(id, edge);
        return file_.high_water();
    }

private:
    // The registers of a block's live_in and then of its phis, as an edge brings them. One past the last
    // edge, as the block wants them.
    std::span<uint16_t> border(BlockId id, size_t edge) {
        const Block& block = program_.blocks[id];
        const size_t size = block.live_in[bank_].size() + block.phis[bank_].size();
        if (!borders_[id]) {
            const auto all = program_.arena.array<uint16_t>(size * (block.preds[bank_].size() + 1));
            std::ranges::fill(all, no_register);
            borders_[id] = all.data();
        }
        return {borders_[id] + edge * size, size};
    }

    void leave(BlockId from, BlockId to) {
        const Block& block = program_.blocks[to];
        const size_t edge = block.pred_index(bank_, from);
        auto out = border(to, edge).begin();
        for (const TempId temp : block.live_in[bank_])
            *out++ = file_.where(temp);
        for (const Instr* phi : block.phis[bank_])
            *out++ = phi->src(edge).is_temp() ? file_.where(phi->src(edge).bits) : no_register;
    }

    // The last edge is the else arm's, which may then stay empty; a loop's exit follows its first break.
    void enter(BlockId id) {
        const Block& block = program_.blocks[id];
        const std::vector<BlockId>& preds = block.preds[bank_];
        if (preds.empty())
            return;
        const bool follows_loop = program_.blocks[preds[0]].loop_depth > block.loop_depth;
        const size_t edge = block.loop_last != 0 || follows_loop ? 0 : preds.size() - 1;
        file_.clear();
        auto in = border(id, edge).begin();
        for (const TempId temp : block.live_in[bank_])
            file_.put(temp, *in++);
        if (!block.phis[bank_].empty())
            place_phis(id, edge);

        auto out = border(id, preds.size()).begin();
        for (const TempId temp : block.live_in[bank_])
            *out++ = file_.where(temp);
        for (Instr* phi : block.phis[bank_]) {
            phi->def().reg = first_reg_ + (*out++ = file_.where(phi->def().bits));
            if (phi->def().dies)
                file_.remove(phi->def().bits);
        }
    }

    // First those that can stay where an edge brings their source.
    void place_phis(BlockId id, size_t first_edge) {
        const Block& block = program_.blocks[id];
        for (size_t i = 0; i < block.preds[bank_].size(); ++i) {
            auto in = border(id, (first_edge + i) % block.preds[bank_].size()).end() -
                      std::ssize(block.phis[bank_]);
            for (const Instr* phi : block.phis[bank_])
                if (const unsigned reg = *in++;
                    file_.where(phi->def().bits) == no_register && file_.has_room(reg, phi->def().size()))
                    put(phi->def(), reg);
        }
        for (const Instr* phi : block.phis[bank_]) {
            if (file_.where(phi->def().bits) != no_register)
                continue;
            const unsigned reg = find_vacancy(*phi, phi->def().size());
            if (reg == no_register)
                file_.repack({}, phi->def().size(), false);
            put(phi->def(), reg != no_register ? reg : 0);
        }
        file_.moves.clear(); // the edges make them
    }

    void sweep(std::vector<Instr*>& instrs) {
        std::vector<Instr*> with_copies;
        size_t copied = 0;
        for (size_t i = 0; i < instrs.size(); ++i) {
            instrs[i]->kind == Kind::start ? launch(*instrs[i]) : step(*instrs[i]);
            if (copies_.empty())
                continue;
            with_copies.insert(with_copies.end(), &instrs[std::exchange(copied, i)], &instrs[i]);
            with_copies.insert(with_copies.end(), copies_.begin(), copies_.end());
            copies_.clear();
        }
        if (!with_copies.empty()) {
            with_copies.insert(with_copies.end(), instrs.begin() + std::ptrdiff_t(copied), instrs.end());
            instrs.swap(with_copies);
        }
    }

    void put(Value def, unsigned reg) {
        file_.put(def.bits, reg);
        affinities_.note_home(def.bits, reg);
    }

    void launch(const Instr& start) {
        for (const Value def : start.defs())
            if (def.bank == bank_ && !def.dies)
                put(def, def.reg - first_reg_);
    }

    void step(Instr& instr) {
        const bool defines = instr.def_count != 0 && instr.def().is_temp(bank_);
        const unsigned count = defines ? instr.def_count * instr.def().size() : 0;
        RegisterSet locked;
        const bool repacked = instr.kind == Kind::memory && !gather_runs(instr, count, locked);
        const bool reuses = !defines || !instr.outlasts_sources(bank_);
        read_sources(instr, reuses);
        if (!defines)
            return;

        unsigned reg = instr.has(Flag::tied) ? instr.src(instr.first_data()).reg - first_reg_
                       : repacked            ? 0
                                             : find_vacancy(instr, count);
        if (reg == no_register) {
            reg = make_room(instr, count, locked);
            read_sources(instr, reuses);
        }
        for (Value& def : instr.defs()) {
            def.reg = first_reg_ + reg;
            put(def, std::exchange(reg, reg + def.size()));
            if (def.dies)
                file_.remove(def.bits);
        }
        if (!reuses)
            read_sources(instr, true);
    }

    // Returns false if it had to repack, which leaves room for the results at register 0.
    bool gather_runs(const Instr& instr, unsigned results, RegisterSet& locked) {
        bool gathered = true;
        for (unsigned i = 0; i < instr.src_count && gathered; i += std::max<unsigned>(instr.src(i).run, 1))
            if (instr.src(i).run > 1 && instr.src(i).bank == bank_)
                gathered = file_.gather(instr.srcs().subspan(i, instr.src(i).run), locked);
        if (!gathered)
            file_.repack(instr.srcs(), instr.has(Flag::tied) ? 0 : results, !instr.outlasts_sources(bank_));
        note_moves();
        return gathered;
    }

    // Backwards, since the use that dies is the first.
    void read_sources(Instr& instr, bool frees) {
        for (unsigned i = instr.src_count; i-- > 0;) {
            Value& source = instr.src(i);
            if (!source.is_temp(bank_))
                continue;
            source.reg = first_reg_ + file_.where(source.bits);
            if (frees && source.dies)
                file_.remove(source.bits);
        }
    }

    // Where the results can go without a move.
    unsigned find_vacancy(const Instr& instr, unsigned count) {
        if (const unsigned reg = affinities_.best_place(instr.def().bits, count, file_); reg != no_register)
            return reg;
        // The same register makes a move vanish, and an FMA short.
        if (instr.is_alu(Op::v_fma_f32) || instr.is_alu(Op::v_mov_b32) || instr.kind == Kind::swap_exec) {
            const Value last = instr.srcs().back();
            if (last.is_temp(bank_) && file_.has_room(last.reg - first_reg_, count))
                return last.reg - first_reg_;
        }
        if (bank_ == scalar && instr.kind == Kind::alu && instr.encoding() == Encoding::vopc &&
            file_.holder(operand::vcc) == 0)
            return operand::vcc;
        if (bank_ == vector || instr.kind != Kind::memory) {
            const unsigned reg =
                file_.vacant().without(affinities_.claimed()).find(count, file_.alignment(count));
            return reg != no_register ? reg : file_.vacant().find(count, file_.alignment(count));
        }

        // A scalar load must not land on the unused words of the one before, which may still be on their way.
        unsigned reg = file_.vacant().find(count, file_.alignment(count), after_loads_);
        if (reg == no_register)
            reg = file_.vacant().find(count, file_.alignment(count));
        after_loads_ = reg != no_register ? reg + count : 0;
        return reg;
    }

    // Returns the results' register, having moved what was in the way. The dying sources are back meanwhile,
    // since the moves come before the instruction.
    unsigned make_room(const Instr& instr, unsigned count, const RegisterSet& locked) {
        const bool reuses = !instr.outlasts_sources(bank_);
        RegisterSet dying;
        for (const Value source : instr.srcs()) {
            if (reuses && source.dies && source.bank == bank_) {
                file_.put(source.bits, source.reg - first_reg_);
                dying.add(source.reg - first_reg_, source.size());
            }
        }
        const unsigned reg = file_.clear_run(count, dying, locked);
        if (reg == no_register)
            file_.repack(instr.srcs(), count, reuses);
        note_moves();
        return reg != no_register ? reg : 0;
    }

    void add_move(Value to, unsigned to_reg, Value from, unsigned from_reg) {
        if (to_reg == from_reg || from.is_undef())
            return;
        copy_defs_.emplace_back(to).reg = first_reg_ + to_reg;
        copy_srcs_.emplace_back(from).reg = from.is_temp() ? first_reg_ + from_reg : 0;
    }
    Instr* take_copy() {
        Instr* copy = program_.new_instr({.kind = Kind::copy}, copy_defs_, copy_srcs_);
        copy_defs_.clear();
        copy_srcs_.clear();
        return copy;
    }

    void note_moves() {
        for (const auto [temp, from] : file_.moves)
            add_move(program_.value_of(temp), file_.where(temp), program_.value_of(temp), from);
        file_.moves.clear();
        if (!copy_defs_.empty())
            copies_.push_back(take_copy());
    }

    void resolve(BlockId id, size_t edge) {
        const Block& block = program_.blocks[id];
        const std::span<const uint16_t> from = border(id, edge);
        const std::span<const uint16_t> to = border(id, block.preds[bank_].size());
        if (std::ranges::equal(from, to))
            return;
        const std::vector<TempId>& live = block.live_in[bank_];
        for (size_t i = 0; i < to.size(); ++i) {
            const Instr* phi = i < live.size() ? nullptr : block.phis[bank_][i - live.size()];
            const Value def = phi ? phi->def() : program_.value_of(live[i]);
            add_move(def, to[i], phi ? phi->src(edge) : def, from[i]);
        }
        const BlockId pred = block.preds[bank_][edge];
        if (!copy_defs_.empty())
            program_.blocks[program_.blocks[pred].has_branch() ? split_edge(id, edge) : pred]
                .instrs.push_back(take_copy());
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
    Affinities affinities_;
    std::vector<uint16_t*> borders_; // by block
    unsigned after_loads_ = 0;
    std::vector<Value> copy_defs_, copy_srcs_;
    std::vector<Instr*> copies_; // for the current instruction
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
