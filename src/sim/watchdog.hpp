// Ends a job that runs too long, or that nobody waits for any more.
#pragma once

#include <atomic>
#include <cstdint>

namespace tepui::sim {

class Watchdog {
public:
    // `seconds` are this thread's CPU time, so that a busy machine trips nothing.
    void start(double seconds, const std::atomic<bool>* abandoned = nullptr);

    // Every loop that a job can prolong calls this, with about the number of instructions or quads done.
    void spend(uint64_t work) {
        if ((work_ += work) > work_between_checks)
            check();
    }

private:
    static constexpr uint64_t work_between_checks = 1 << 16;

    void check();

    uint64_t work_ = 0;
    double seconds_ = 0, deadline_ = 0;
    const std::atomic<bool>* abandoned_ = nullptr;
};

} // namespace tepui::sim
