// The switches of `tepui sim`.
#pragma once

#include <cstdint>
#include <string>

namespace tepui::sim {

struct Options {
    bool noop = false;
    bool kill_on_fault = false;
    double timeout = 60; // CPU seconds of one job
    double delay = 0;    // seconds that a job is held back, unless a client waits
    // These count from 1, over all clients.
    uint64_t reset_at_job = 0, fail_allocation = 0;
    std::string stats_file;
};

} // namespace tepui::sim
