// Background work. A job runs once, on a worker or on the first thread that needs its result, so waiting
// for a job that no worker has reached costs nothing, and nothing hangs if no worker can be started.
#pragma once

#include "util/ref.hpp"

namespace tepui {

class Job : public RefCounted {
public:
    // Offers the job to the workers, which start on first use, with signals blocked.
    void start();
    // Returns when the job has run: runs it here unless another thread has begun.
    void finish() {
        if (!is_finished())
            run_or_wait();
    }
    // Returns when the job has run or never will. For an owner that is about to go away.
    void cancel();

    bool is_finished() const { return state_.load(std::memory_order_acquire) == State::finished; }
    // Whether run() was cut short by bad_alloc. Meaningful once finished.
    bool ran_out_of_memory() const { return out_of_memory_; }

protected:
    virtual void run() = 0;

private:
    friend class WorkerPool;
    enum class State : uint32_t { waiting, running, finished };

    bool claim();
    void run_claimed();
    void run_or_wait();

    std::atomic<State> state_ = State::waiting;
    bool out_of_memory_ = false;
};

} // namespace tepui
