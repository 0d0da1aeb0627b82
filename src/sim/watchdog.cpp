#include "sim/watchdog.hpp"

#include "sim/fault.hpp"

#include <ctime>

namespace tepui::sim {
namespace {

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

} // namespace

void Watchdog::start(double seconds, const std::atomic<bool>* abandoned) {
    work_ = 0;
    seconds_ = seconds;
    deadline_ = thread_seconds() + seconds;
    abandoned_ = abandoned;
}

void Watchdog::check() {
    work_ = 0;
    if (abandoned_ && *abandoned_)
        fault("the job was abandoned");
    if (seconds_ > 0 && thread_seconds() > deadline_)
        fault("the job is still running after {} s", seconds_);
}

} // namespace tepui::sim
