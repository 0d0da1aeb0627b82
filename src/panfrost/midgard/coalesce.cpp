// Two cells become one if they are never live together, or if each is written once, which makes them equal.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

#include <map>
#include <memory_resource>
#include <numeric>

namespace tepui::mali::compiler {
namespace {

class Coalescer {
public:
    explicit Coalescer(Program& program)
        : program_(program), groups_(program), writes_(Counts(program).writes), alias_(program.temporaries) {
        std::iota(alias_.begin(), alias_.end(), 0);
    }

    void run() {
        struct Copy {
            const Instr* move;
            int urgency;
        };
        std::vector<Copy> copies;
        std::vector<bool> is_copied(program_.temporaries);
        bool needs_lives = false;
        const auto note = [&](uint32_t cell) {
            is_copied[cell] = true;
            needs_lives |= writes_[cell] != 1;
        };
        for (const Block& block : program_.blocks) {
            for (const Instr& instr : block.instrs) {
                if (!instr.is_move() || !first_of(instr.sources[1]).is_temporary() ||
                    !first_of(instr.dest).is_temporary())
                    continue;
                copies.push_back({&instr, block.loop_depth + (is_written_once(instr) ? 256 : 0)});
                instr.for_each_source(note);
                instr.for_each_dest(note);
            }
        }
        if (copies.empty())
            return;
        if (needs_lives) {
            lives_.resize(program_.temporaries);
            program_.number();
            for (const Range& range : live_ranges(program_, Liveness(program_))) {
                if (is_copied[range.cell])
                    occupy(lives_[range.cell], range.from, range.to);
            }
            std::ranges::stable_sort(copies, std::greater(), &Copy::urgency);
        }
        for (const Copy& copy : copies)
            try_merging(*copy.move);
        rename();
    }

private:
    using Life = std::pmr::map<uint32_t, uint32_t>; // where each range starts, by its end

    bool is_written_once(const Instr& move) const {
        return writes_[first_of(move.dest).index()] == 1 && writes_[first_of(move.sources[1]).index()] == 1;
    }

    uint32_t find(uint32_t cell) {
        while (alias_[cell] != cell)
            cell = alias_[cell] = alias_[alias_[cell]];
        return cell;
    }

    static void occupy(Life& life, uint32_t from, uint32_t to) {
        auto next = life.lower_bound(from == 0 ? 0 : from - 1);
        for (; next != life.end() && next->second <= to + 1; next = life.erase(next)) {
            from = std::min(from, next->second);
            to = std::max(to, next->first);
        }
        life.emplace_hint(next, to, from);
    }

    // The shorter life comes first.
    bool can_merge(uint32_t a, uint32_t b) const {
        return (writes_[a] == 1 && writes_[b] == 1) ||
               std::ranges::none_of(lives_[a], [&](const auto& range) {
                   const auto other = lives_[b].lower_bound(range.second);
                   return other != lives_[b].end() && other->second <= range.first;
               });
    }

    // All of the move goes, or none of it.
    void try_merging(const Instr& move) {
        std::array<uint32_t, 8> cells;
        unsigned count = 0;
        for (const unsigned lane : EachLane(lanes_of(move.dest))) {
            uint32_t a = find(move.dest[lane].index()), b = find(move.sources[1][lane].index());
            if (a == b)
                continue;
            if (!lives_.empty() && lives_[a].size() > lives_[b].size())
                std::swap(a, b);
            const auto is_taken = [&](uint32_t cell) { return cell == a || cell == b; };
            if (std::any_of(cells.begin(), cells.begin() + count, is_taken) || !can_merge(a, b))
                return;
            cells[count++] = a;
            cells[count++] = b;
        }
        if (count == 0 || (groups_.of(cells[0]) != groups_.of(cells[1]) &&
                           groups_.size(cells[0]) + groups_.size(cells[1]) - count / 2 > 4))
            return;
        groups_.join(cells[0], cells[1]);
        for (unsigned index = 0; index < count; index += 2) {
            const uint32_t gone = cells[index], kept = cells[index + 1];
            if (!lives_.empty()) {
                for (const auto& [to, from] : lives_[gone])
                    occupy(lives_[kept], from, to);
            }
            writes_[kept] += writes_[gone] - 1;
            alias_[gone] = kept;
            groups_.remove(gone);
        }
    }

    void rename() {
        const auto rename_cells = [&](Cells& cells) {
            for (Cell& cell : cells)
                cell = cell.is_temporary() ? Cell(Cell::temporary, find(cell.index())) : cell;
        };
        for (Block& block : program_.blocks) {
            for (Instr& instr : block.instrs) {
                rename_cells(instr.dest);
                std::for_each_n(instr.sources.begin(), instr.source_count(), rename_cells);
                for (unsigned lane = 0; lane < 4 && instr.is_move(); ++lane) {
                    if (instr.dest[lane] == instr.sources[1][lane])
                        instr.dest[lane] = instr.sources[1][lane] = {};
                }
            }
            block.drop_blanks();
        }
    }

    Program& program_;
    Groups groups_;
    std::vector<uint32_t> writes_, alias_;
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::vector<Life> lives_{&memory_}; // none if every copied cell is written once
};

} // namespace

void coalesce(Program& program) {
    Coalescer(program).run();
}

} // namespace tepui::mali::compiler
