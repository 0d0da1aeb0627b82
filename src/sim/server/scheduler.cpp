#include "sim/server/scheduler.hpp"

#include "sim/fault.hpp"

#include <algorithm>
#include <csignal>

namespace tepui::sim {

Scheduler::Scheduler(Monitor& monitor, Exports& exports, const Options& options)
    : monitor_(monitor), exports_(exports), options_(options), thread_([this] { run(); }) {}

Scheduler::~Scheduler() {
    stop(true);
}

std::shared_ptr<Queue> Scheduler::make_queue() const {
    return std::make_shared<Queue>(Queue{.resets_at_start = resets_});
}

Fence Scheduler::submit(const std::shared_ptr<Queue>& queue, std::unique_ptr<Job> job, int process) {
    job->number_ = ++submitted_;
    if (options_.noop && options_.delay == 0 && options_.reset_at_job == 0) {
        job->finish();
        return {};
    }
    Fence fence = job->fence_ = Fence::pending();
    job->process_ = process;
    job->due_ = monotonic_time() + static_cast<int64_t>(options_.delay * 1e9);
    if (queue->jobs.empty())
        busy_.push_front(queue);
    queue->jobs.push_back(std::move(job));
    monitor_.runnable.notify_one();
    return fence;
}

void Scheduler::stop(bool abandon) {
    {
        const std::lock_guard lock(monitor_.mutex);
        stopping_ = true;
        abandoned_ = abandon;
    }
    monitor_.runnable.notify_one();
    if (thread_.joinable())
        thread_.join();
}

void Scheduler::run() {
    std::unique_lock lock(monitor_.mutex);
    while (!stopping_ || !busy_.empty()) {
        // Fences come only from earlier jobs, so some queue is always ready.
        const auto ready = std::ranges::find_if(
            busy_, [](const auto& queue) { return queue->jobs.front()->dependencies.has_signalled(); });
        if (ready == busy_.end()) {
            monitor_.runnable.wait(lock);
        } else if (const int64_t early = (*ready)->jobs.front()->due_ - monotonic_time();
                   early > 0 && monitor_.waiters == 0 && !stopping_) {
            monitor_.runnable.wait_for(lock, std::chrono::nanoseconds(early));
        } else {
            run_next_of(**ready, lock);
            if ((*ready)->jobs.empty())
                busy_.erase(ready);
            else
                busy_.splice(busy_.end(), busy_, ready);
        }
    }
}

void Scheduler::run_next_of(Queue& queue, std::unique_lock<std::mutex>& lock) {
    Job& job = *queue.jobs.front();
    int error = 0;
    if (abandoned_ || (!queue.carries_on && (queue.guilty || queue.resets_at_start != resets_))) {
        error = ECANCELED;
    } else if (job.number_ == options_.reset_at_job) {
        fmt::print(stderr, "tepui sim: resetting the GPU at job {}, as asked\n", job.number_);
        ++resets_;
        error = ETIME;
    } else if (!options_.noop) {
        lock.unlock();
        error = execute(job);
        lock.lock();
    }
    queue.guilty |= error == ETIME;
    if (error == 0)
        job.finish();
    job.fence_.signal(error);
    queue.jobs.pop_front();
    exports_.announce_signals();
    monitor_.changed.notify_all();
}

int Scheduler::execute(Job& job) {
    Fault failure("");
    try {
        job.execute(options_.timeout, abandoned_);
        return 0;
    } catch (const Fault& fault) {
        failure = fault;
    } catch (const std::exception& error) {
        failure.message = fmt::format("the model failed: {}", error.what());
    }
    if (abandoned_)
        return ECANCELED;
    ++faults_;
    fmt::print(stderr, "tepui sim: GPU fault: {}\n{}in job {}, of process {}\n", failure.message,
               failure.context, job.number_, job.process_);
    if (options_.kill_on_fault)
        kill(job.process_, SIGKILL);
    return ETIME;
}

void Scheduler::report(Stats& stats) const {
    stats.add("jobs", "submitted", submitted_);
    stats.add("jobs", "faults", faults_);
    stats.add("jobs", "resets", resets_);
}

} // namespace tepui::sim
