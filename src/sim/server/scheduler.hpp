// Runs jobs, one at a time, on a thread of its own. Queues take turns, as the kernel's entities do, so work
// of two contexts is ordered only by fences.
#pragma once

#include "sim/server/exports.hpp"
#include "sim/server/options.hpp"
#include "sim/stats.hpp"

#include <atomic>
#include <deque>
#include <list>
#include <thread>

namespace tepui::sim {

class Job {
public:
    virtual ~Job() = default;

    // Without the lock. Throws a Fault to refuse the job.
    virtual void execute(double timeout, const std::atomic<bool>& abandoned) = 0;
    // With the lock, just before the fence of a good job signals.
    virtual void finish() {}

    Fence dependencies;

private:
    friend class Scheduler;

    Fence fence_;
    uint64_t number_ = 0;
    int process_ = 0;
    int64_t due_ = 0;
};

// A context's jobs.
struct Queue {
    std::deque<std::unique_ptr<Job>> jobs;
    uint32_t resets_at_start = 0;
    bool guilty = false;
    bool carries_on = false; // after a fault or a reset, which then cost only one job
};

class Scheduler {
public:
    Scheduler(Monitor& monitor, Exports& exports, const Options& options);
    ~Scheduler();

    // These three need the lock.
    std::shared_ptr<Queue> make_queue() const;
    Fence submit(const std::shared_ptr<Queue>& queue, std::unique_ptr<Job> job, int process);
    // Resets of the whole GPU, which lose every context. A fault costs only its own.
    uint32_t resets() const { return resets_; }

    // Ends the thread, after the jobs that are queued unless they are to be abandoned.
    void stop(bool abandon);
    void report(Stats& stats) const;

private:
    void run();
    void run_next_of(Queue& queue, std::unique_lock<std::mutex>& lock);
    int execute(Job& job);

    Monitor& monitor_;
    Exports& exports_;
    const Options& options_;
    std::list<std::shared_ptr<Queue>> busy_;
    uint64_t submitted_ = 0, faults_ = 0;
    uint32_t resets_ = 0;
    bool stopping_ = false;
    std::atomic<bool> abandoned_ = false;
    std::thread thread_;
};

} // namespace tepui::sim
