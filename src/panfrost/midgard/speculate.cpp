// The bundles around a conditional branch are mostly empty, so the head of the longest chain after it moves
// before it. So does a load that would otherwise have a bundle to itself on each side.
#include "panfrost/midgard/passes.hpp"

namespace tepui::mali::compiler {
namespace {

constexpr unsigned most_hoisted = 2;

bool has_lone_access(const Block& block) {
    return std::ranges::count(block.instrs, Pipe::memory, &Instr::pipe) % 2 != 0;
}

class Speculator {
public:
    explicit Speculator(const Program& program) : counts_(program), graph_(program) {}

    void hoist(Block& from, Block& to) {
        const uint32_t first = graph_.add(from, {}).first;
        const size_t count = from.instrs.size();
        std::vector<uint32_t> heights(count);
        for (size_t place = count; place-- > 0;) {
            graph_.for_each_follower(first + place, [&](const Graph::Edge& edge) {
                heights[place] = std::max(heights[place], heights[edge.to - first] + 1);
            });
        }
        const uint32_t longest = std::ranges::max(heights);
        bool wants_load = has_lone_access(from) && has_lone_access(to);
        unsigned room = most_hoisted;
        std::vector<bool> is_moved(count);
        std::vector<Instr> kept;
        for (size_t place = 0; place < count; ++place) {
            const Instr& instr = from.instrs[place];
            const bool is_ready =
                is_harmless(instr) &&
                std::ranges::all_of(graph_.inputs(first + place), [&](const Graph::Edge& edge) {
                    return edge.from - first >= count || is_moved[edge.from - first];
                });
            if (is_ready && instr.is_repeatable())
                is_moved[place] = std::exchange(wants_load, false);
            else if (is_ready && instr.is_alu() && room != 0 && !info(instr.op).reduces && longest > 2 &&
                     heights[place] == longest)
                is_moved[place] = room-- != 0;
            if (is_moved[place])
                to.instrs.insert(to.instrs.end() - 1, instr);
            else
                kept.push_back(instr);
        }
        from.instrs = std::move(kept);
    }

private:
    bool is_harmless(const Instr& instr) const {
        bool is_only_writer = true;
        instr.for_each_dest([&](uint32_t cell) { is_only_writer &= counts_.writes[cell] == 1; });
        return is_only_writer && !instr.has_effect() && instr.order == Order::free;
    }

    const Counts counts_;
    Graph graph_;
};

} // namespace

void speculate(Program& program) {
    std::vector<Block>& blocks = program.blocks;
    std::vector<bool> is_target(blocks.size());
    for (const Block& block : blocks) {
        if (block.ends_in_branch())
            is_target[block.instrs.back().target] = true;
    }
    std::optional<Speculator> speculator;
    for (size_t index = blocks.size() - 1; index > 0; --index) {
        Block& before = blocks[index - 1];
        if (is_target[index] || blocks[index].instrs.empty() || !before.ends_in_branch() ||
            !before.falls_through())
            continue;
        if (!speculator)
            speculator.emplace(program);
        speculator->hoist(blocks[index], before);
    }
}

} // namespace tepui::mali::compiler
