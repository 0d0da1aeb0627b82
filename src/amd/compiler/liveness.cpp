// A temporary is live from its definition to its uses, along the graph of its bank. A phi's source is used at
// the end of its predecessor.
#include "amd/compiler/passes.hpp"

#include <ranges>

namespace tepui::amd::compiler {
namespace {

// Walks up from each use that is outside the defining block, so the work is the size of the result.
void find_live_in(Program& program) {
    std::vector<BlockId> homes(program.temps.size(), no_block);
    std::vector<std::pair<TempId, BlockId>> far_uses;
    for (BlockId id = 0; id < program.blocks.size(); ++id) {
        Block& block = program.blocks[id];
        const auto use = [&](Value value) {
            if (value.is_temp() && homes[value.bits] != id)
                far_uses.emplace_back(value.bits, id);
        };
        for (const Bank bank : banks) {
            block.live_in[bank].clear();
            for (const Instr* phi : block.phis[bank])
                homes[phi->def().bits] = id;
        }
        for (const Instr* instr : block.instrs) {
            std::ranges::for_each(instr->srcs(), use);
            for (const Value def : instr->defs())
                homes[def.is_temp() ? def.bits : 0] = id;
        }
        for (const Bank bank : banks)
            for_each_phi_source(program, id, bank, [&](const Instr&, Value source) { use(source); });
    }

    std::ranges::sort(far_uses);
    std::vector<BlockId> stack;
    for (const auto& [temp, user] : far_uses) {
        const Bank bank = program.temps[temp].bank;
        for (stack.push_back(user); !stack.empty();) {
            const BlockId id = stack.back();
            stack.pop_back();
            std::vector<TempId>& live = program.blocks[id].live_in[bank];
            if (id == homes[temp] || (!live.empty() && live.back() == temp))
                continue;
            live.push_back(temp);
            stack.insert(stack.end(), program.blocks[id].preds[bank].begin(),
                         program.blocks[id].preds[bank].end());
        }
    }
}

class DeathMarker {
public:
    explicit DeathMarker(Program& program) : program_(program), live_(program.temps.size()) {}

    void mark(BlockId id) {
        Block& block = program_.blocks[id];
        ++stamp_;
        count_ = {};
        for (const Bank bank : banks) {
            for (const BlockId succ : block.succs[bank])
                for (const TempId temp :
                     succ != no_block ? program_.blocks[succ].live_in[bank] : std::span<TempId>())
                    make_live(program_.value_of(temp));
            for_each_phi_source(program_, id, bank, [&](const Instr&, Value source) {
                if (source.is_temp())
                    make_live(source);
            });
        }
        block.demand = count_;
        for (Instr* instr : std::views::reverse(block.instrs))
            step_over(*instr, block.demand);
        for (const Bank bank : banks) {
            for (Instr* phi : block.phis[bank])
                phi->def().dies = make_live(phi->def());
            block.demand[bank] = std::max(block.demand[bank], count_[bank]);
        }
    }

private:
    // Returns whether it wasn't.
    bool make_live(Value temp) {
        const bool was_dead = std::exchange(live_[temp.bits], stamp_) != stamp_;
        count_[temp.bank] += was_dead ? temp.size() : 0;
        return was_dead;
    }

    void step_over(Instr& instr, ByBank<uint32_t>& demand) {
        ByBank<uint32_t> results{};
        for (Value& def : instr.defs()) {
            if (!def.is_temp())
                continue;
            def.dies = make_live(def);
            results[def.bank] += def.size();
        }
        const ByBank<uint32_t> after = count_;
        for (Value& source : instr.srcs())
            source.dies = source.is_temp() && make_live(source);
        for (const Bank bank : banks) {
            const uint32_t during = instr.outlasts_sources(bank) ? count_[bank] : after[bank];
            count_[bank] -= results[bank];
            demand[bank] = std::max({demand[bank], during, count_[bank]});
        }
    }

    Program& program_;
    std::vector<uint32_t> live_; // by temporary: the stamp of the block, if it is live further down
    uint32_t stamp_ = 0;
    ByBank<uint32_t> count_{};
};

void total_demand(Program& program) {
    program.demand = {};
    for (const Block& block : program.blocks)
        for (const Bank bank : banks)
            program.demand[bank] = std::max(program.demand[bank], block.demand[bank]);
}

} // namespace

void find_liveness(Program& program) {
    if (program.blocks.size() > 1)
        find_live_in(program);
    DeathMarker marker(program);
    for (BlockId id = 0; id < program.blocks.size(); ++id)
        marker.mark(id);
    total_demand(program);
}

void refresh_liveness(Program& program, std::span<const BlockId> blocks) {
    if (blocks.empty())
        return;
    DeathMarker marker(program);
    for (const BlockId id : blocks)
        marker.mark(id);
    total_demand(program);
}

} // namespace tepui::amd::compiler
