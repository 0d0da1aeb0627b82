// Counts a loop's iterations by running just the arithmetic that its exits depend on. So any counter will do
// (float, vector, shifted, multiplied), and the count agrees with the constant folder to the last bit.
#pragma once

#include "compiler/nir/analysis/loops.hpp"
#include "compiler/nir/analysis/ranges.hpp"

namespace tepui::nir {

// Iterations count from when they start, so the one that leaves is among them.
struct TripCount {
    std::optional<uint32_t> at_most;
    bool exceeds_limit = false; // no bound was found, though an exit was computed at every iteration
};

class TripCounter {
public:
    explicit TripCounter(const Function& function);

    TripCount count(const Loop& loop, uint32_t limit);

private:
    class Run;

    const Function& function_;
    std::vector<Id> marker_of_; // by phi
    std::optional<Ranges> ranges_;
};

} // namespace tepui::nir
