#include "amd/sim/shader/counters.hpp"

#include "amd/hw/disassemble.hpp"
#include "sim/fault.hpp"

#include <ranges>

namespace tepui::amd::sim {
namespace {

using Queue = WaitCounters::Queue;

// Whether the results of `in` arrive after those of all earlier instructions of the queue.
bool follows_in_order(const Instruction& in, Queue queue) {
    if (in.info().is_vector_memory())
        return queue == (uses_sampler(in.op) ? Queue::samples : Queue::loads);
    return in.info().encoding == Encoding::ds && queue == Queue::lds;
}

} // namespace

void WaitCounters::reset(bool memory_ordered) {
    outstanding_.clear();
    loading_ = in_use_ = {};
    busy_ = false;
    memory_ordered_ = memory_ordered;
}

void WaitCounters::mark(const Outstanding& entry) {
    loading_ |= entry.step->writes;
    in_use_ |= entry.queue == Queue::exports ? entry.step->reads : entry.step->writes;
    busy_ = true;
}

void WaitCounters::issue(Queue queue, const Step& step, LaneMask lanes) {
    // A counter that is full stalls the wave. Only scalar loads could pile up beyond this, in a loop.
    constexpr size_t limit = 512;
    if (outstanding_.size() == limit)
        outstanding_.erase(outstanding_.begin(), outstanding_.begin() + limit / 2);
    mark(outstanding_.emplace_back(Outstanding{&step, lanes, queue}));
}

void WaitCounters::wait(WaitCounts counts) {
    // How many of each queue's newest may remain. Any scalar load may be among the last to finish.
    int remaining[] = {counts.vm, counts.vm, counts.lgkm == 0 ? 0 : INT32_MAX, counts.lgkm, counts.exp};
    loading_ = in_use_ = {};
    busy_ = false;
    auto kept = outstanding_.end();
    for (const auto& entry : std::views::reverse(outstanding_)) {
        const Queue queue = entry.queue == Queue::samples && memory_ordered_ ? Queue::loads : entry.queue;
        if (remaining[static_cast<unsigned>(queue)]-- > 0)
            mark(*--kept = entry);
    }
    outstanding_.erase(outstanding_.begin(), kept);
}

void WaitCounters::check_closely(const Step& step, LaneMask lanes) const {
    constexpr const char* counter_names[] = {"vmcnt", "vmcnt", "lgkmcnt", "lgkmcnt", "expcnt"};
    for (const Outstanding& entry : outstanding_) {
        const Step& earlier = *entry.step;
        const RegisterSet& busy = entry.queue == Queue::exports ? earlier.reads : earlier.writes;
        const bool read = entry.queue != Queue::exports && step.reads.intersects(busy);
        if (!read && (!step.writes.intersects(busy) || follows_in_order(step.in, entry.queue)))
            continue;
        const Operand code = busy.first_common(read ? step.reads : step.writes);
        // The two sides of a divergent branch may use one VGPR, each for its own lanes.
        if (operand::is_vgpr(code) && (lanes & entry.lanes) == 0)
            continue;
        tepui::sim::fault("{} is {} before {} shows that the {} at {:#x} has finished", operand_name(code, 1),
                          read ? "read" : "written", counter_names[static_cast<unsigned>(entry.queue)],
                          earlier.in.info().name, earlier.address);
    }
}

} // namespace tepui::amd::sim
