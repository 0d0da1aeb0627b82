// A whole group leaves the registers: it is stored after each write, and loaded before each read.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

#include <numeric>

namespace tepui::mali::compiler {
namespace {

constexpr uint32_t max_stack_bytes = 1 << 17;

class Spiller {
public:
    explicit Spiller(Program& program) : program_(program), groups_(program), homes_(program.temporaries) {}

    void choose(unsigned cells, bool uses_stack) {
        program_.number();
        const std::vector<Range> ranges = live_ranges(program_, Liveness(program_));
        std::vector<int> pressure(program_.blocks.back().ends_at + 2);
        std::vector<Lists::Entry> by_group;
        for (const Range& range : ranges) {
            ++pressure[range.from];
            --pressure[range.to + 1];
            homes_[groups_.of(range.cell)].length += range.to - range.from;
            by_group.push_back({groups_.of(range.cell), uint32_t(by_group.size())});
        }
        std::partial_sum(pressure.begin(), pressure.end(), pressure.begin());
        const Lists ranges_of(homes_.size(), by_group);
        const auto along = [&](uint32_t index) {
            return std::span(pressure).subspan(ranges[index].from, ranges[index].to - ranges[index].from + 1);
        };

        for (const uint32_t group : candidates(uses_stack)) {
            // It would still be live beside its reads and writes.
            const auto relieves = [&](uint32_t index) {
                const std::span<const int> span = along(index);
                return span.size() > 2 && std::any_of(span.begin() + 1, span.end() - 1,
                                                      [&](int count) { return count > int(cells); });
            };
            if (cells != 0 && std::ranges::none_of(ranges_of[group], relieves))
                continue;
            for (const uint32_t index : ranges_of[group])
                std::ranges::for_each(along(index), [](int& count) { --count; });
            evict(homes_[group]);
        }
    }

    void rewrite() {
        for (Block& block : program_.blocks) {
            for (Instr instr : block.instrs) {
                for (Cells& source : instr.sources)
                    reload(source);
                const Home* home = home_of(first_of(instr.dest));
                if (home && home->is_repeatable())
                    continue;
                Instr store = home ? on_stack(MemoryOp::st_128, *home) : Instr();
                for (Cell& cell : instr.dest) {
                    if (home && cell) {
                        const unsigned lane = lane_at_home(cell);
                        cell = store.sources[Instr::data][lane] = program_.fresh(1)[0];
                    }
                }
                instrs_.push_back(instr);
                if (home)
                    instrs_.push_back(store);
            }
            block.instrs = std::exchange(instrs_, {});
        }
    }

private:
    struct Home {
        uint32_t length = 0, cost = 0, writes = 0;
        uint32_t load = 0; // in loads_, if its last write is repeatable
        uint32_t offset = 0;
        bool is_evicted = false;

        bool is_repeatable() const { return writes == 1 && load != 0; }
    };

    // Best first.
    std::vector<uint32_t> candidates(bool uses_stack) {
        for (const Block& block : program_.blocks) {
            const uint32_t weight = 1U << 2 * std::min<unsigned>(block.loop_depth, 4);
            for (const Instr& instr : block.instrs) {
                for (const Cells& source : instr.sources) {
                    if (const Cell cell = first_of(source); cell.is_temporary())
                        homes_[groups_.of(cell.index())].cost += weight;
                }
                if (!first_of(instr.dest).is_temporary())
                    continue;
                Home& home = homes_[groups_.of(first_of(instr.dest).index())];
                ++home.writes;
                home.cost += instr.is_repeatable() ? 0 : 2 * weight;
                if (instr.is_repeatable()) {
                    home.load = loads_.size();
                    loads_.push_back(instr);
                }
            }
        }
        std::vector<uint32_t> groups;
        for (uint32_t group = 0; group < homes_.size(); ++group) {
            if (homes_[group].writes != 0 && (uses_stack || homes_[group].is_repeatable()))
                groups.push_back(group);
        }
        std::ranges::stable_sort(groups, std::greater(), [&](uint32_t group) {
            return std::pair(homes_[group].is_repeatable(),
                             float(homes_[group].length) / (homes_[group].cost + 1));
        });
        return groups;
    }

    void evict(Home& home) {
        home.is_evicted = true;
        if (home.is_repeatable())
            return;
        home.offset = std::exchange(program_.stack_bytes, program_.stack_bytes + 16);
        ++program_.spills;
        if (program_.stack_bytes > max_stack_bytes)
            throw Refusal("its arrays and spilled values take more than 128 KiB");
    }

    const Home* home_of(Cell cell) const {
        const bool is_old = cell.is_temporary() && cell.index() < homes_.size();
        return is_old && homes_[groups_.of(cell.index())].is_evicted ? &homes_[groups_.of(cell.index())]
                                                                     : nullptr;
    }

    unsigned lane_at_home(Cell cell) const {
        if (const Home& home = *home_of(cell); home.is_repeatable())
            return std::ranges::find(loads_[home.load].dest, cell) - loads_[home.load].dest.begin();
        unsigned lane = 0;
        for (uint32_t other = groups_.of(cell.index()); other != cell.index(); other = groups_.next(other))
            ++lane;
        return lane;
    }

    static Instr on_stack(MemoryOp op, const Home& home) {
        Instr access = memory_access(op, home.offset, MemoryWord::storage);
        access.order = info(op).stores() ? Order::writes : Order::reads;
        return access;
    }

    void reload(Cells& source) {
        for (unsigned first = 0; first < 4; ++first) {
            const Home* home = home_of(source[first]);
            if (!home)
                continue;
            Instr load = home->is_repeatable() ? loads_[home->load] : on_stack(MemoryOp::ld_128, *home);
            load.dest = {};
            for (Cell& cell : source) {
                if (home_of(cell) != home)
                    continue;
                Cell& loaded = load.dest[lane_at_home(cell)];
                cell = loaded = loaded ? loaded : program_.fresh(1)[0];
            }
            instrs_.push_back(load);
        }
    }

    Program& program_;
    const Groups groups_;
    std::vector<Home> homes_; // by group
    std::vector<Instr> loads_{1}, instrs_;
};

} // namespace

void spill(Program& program, unsigned cells, bool uses_stack) {
    Spiller spiller(program);
    spiller.choose(cells, uses_stack);
    spiller.rewrite();
}

} // namespace tepui::mali::compiler
