// Where each temporary is live.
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

} // namespace tepui::mali::compiler
