// The wait counters. Memory instructions take effect at once, but their registers count as busy for as long
// as s_waitcnt gives no guarantee.
#pragma once

#include "amd/sim/shader/step.hpp"

#include <vector>

namespace tepui::amd::sim {

class WaitCounters {
public:
    // Each finishes its instructions in order, but for `scalar`.
    enum class Queue : uint8_t { loads, samples, scalar, lds, exports };

    // With MEM_ORDERED, loads and samples count down in order between them.
    void reset(bool memory_ordered);
    void issue(Queue queue, const Step& step, LaneMask lanes);
    void wait(WaitCounts counts);

    void check(const Step& step, LaneMask lanes) const {
        if (busy_ && (step.reads.intersects(loading_) || step.writes.intersects(in_use_))) [[unlikely]]
            check_closely(step, lanes);
    }

private:
    struct Outstanding {
        const Step* step;
        LaneMask lanes;
        Queue queue;
    };

    void check_closely(const Step& step, LaneMask lanes) const;
    void mark(const Outstanding& entry);

    std::vector<Outstanding> outstanding_; // oldest first
    RegisterSet loading_;                  // these may not be read
    RegisterSet in_use_;                   // nor these written: those, and what exports have yet to read
    bool busy_ = false;
    bool memory_ordered_ = false;
};

} // namespace tepui::amd::sim
