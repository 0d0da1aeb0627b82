// Where each temporary is live, and what each instruction of a block must follow.
#pragma once

#include "panfrost/midgard/ir.hpp"

#include <utility>

namespace tepui::mali::compiler {

// A list of numbers for each of several keys, in one array.
class Lists {
public:
    struct Entry {
        uint32_t key, value;
    };

    Lists() = default;
    Lists(size_t keys, std::span<const Entry> entries); // each list keeps the order of its entries

    std::span<const uint32_t> operator[](uint32_t key) const {
        return {values_.data() + first_[key], values_.data() + first_[key + 1]};
    }

private:
    std::vector<uint32_t> first_, values_;
};

// It stays true while passes reorder blocks' instructions, or add temporaries that live within one block.
struct Liveness {
    Liveness() = default;
    explicit Liveness(const Program& program);

    Lists live_in, live_out; // by block
};

// From one position to another, both included.
struct Range {
    uint32_t cell, from, to;
};
// Those of each cell are in descending order.
std::vector<Range> live_ranges(const Program& program, const Liveness& liveness);

class Dependencies {
public:
    explicit Dependencies(const Program& program);

    // The lists are then by place in the block. A final branch has only what it reads before it.
    void find(const Block& block);

    Lists before, after;

private:
    static constexpr uint32_t none = ~0U;
    // Of a cell, or of memory.
    struct History {
        uint32_t block = 0;
        uint32_t writer = none;
        uint32_t readers = none; // a chain through readers_
    };

    void note(uint32_t place, uint32_t subject, bool writes);

    std::vector<History> histories_;
    std::vector<Lists::Entry> readers_, edges_;
    std::vector<uint32_t> last_follower_;
    uint32_t block_ = 0;
};

// Counts the live temporaries after each of a block's instructions.
class PressureMeter {
public:
    explicit PressureMeter(const Program& program) : last_read_(program.temporaries, dead) {}

    // `visit` gets each instruction's place, from the last, and the count after it.
    template <class Visit>
    void measure(std::span<const Instr> instrs, std::span<const uint32_t> live_out, Visit visit) {
        int count = live_out.size();
        for (const uint32_t cell : live_out)
            last_read_[cell] = instrs.size();
        for (size_t place = instrs.size(); place-- > 0;) {
            const int after = count;
            instrs[place].for_each_dest(
                [&](uint32_t cell) { count -= std::exchange(last_read_[cell], dead) != dead; });
            instrs[place].for_each_source([&](uint32_t cell) {
                if (last_read_[cell] == dead) {
                    last_read_[cell] = place;
                    ++count;
                }
            });
            visit(place, after);
        }
        for (const Instr& instr : instrs)
            instr.for_each_source([&](uint32_t cell) { last_read_[cell] = dead; });
        for (const uint32_t cell : live_out)
            last_read_[cell] = dead;
    }
    // During a visit, for a source of that instruction.
    uint32_t last_read(uint32_t cell) const { return last_read_[cell]; }

private:
    static constexpr uint32_t dead = ~0U;
    std::vector<uint32_t> last_read_;
};

} // namespace tepui::mali::compiler
