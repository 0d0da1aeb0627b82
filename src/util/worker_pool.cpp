#include "util/worker_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <new>
#include <pthread.h>
#include <thread>

namespace tepui {

class WorkerPool {
public:
    static WorkerPool& instance() {
        static WorkerPool& pool = *new WorkerPool;
        return pool;
    }

    void add(Job& job) {
        const std::lock_guard lock(mutex_);
        queue_.emplace_back(&job);
        if (workers_ == busy_ && workers_ < most_workers_)
            start_worker();
        work_added_.notify_one();
    }

    // Jobs call into libraries whose own exit handlers must not run under them, and a forked child has no
    // workers to finish what was begun. So both wait for the running jobs, and exit starts no more.
    void pause() {
        std::unique_lock lock(mutex_);
        paused_ = true;
        became_idle_.wait(lock, [this] { return busy_ == 0; });
    }

private:
    WorkerPool() {
        std::atexit([] { instance().pause(); });
        pthread_atfork([] { instance().before_fork(); }, [] { instance().after_fork(false); },
                       [] { instance().after_fork(true); });
    }

    void before_fork() {
        pause();
        mutex_.lock();
    }

    void after_fork(bool in_child) {
        paused_ = false;
        if (in_child) {
            workers_ = 0;
            new (&work_added_) std::condition_variable;
        }
        mutex_.unlock();
        work_added_.notify_all();
    }

    void start_worker() {
        sigset_t all;
        sigset_t previous;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &previous);
        pthread_t thread{};
        if (pthread_create(&thread, nullptr, work, this) == 0) {
            pthread_setname_np(thread, "tepui-worker");
            pthread_detach(thread);
            ++workers_;
        }
        pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    }

    static void* work(void* argument) {
        WorkerPool& pool = *static_cast<WorkerPool*>(argument);
        std::unique_lock lock(pool.mutex_);
        for (;;) {
            pool.work_added_.wait(lock, [&] { return !pool.paused_ && !pool.queue_.empty(); });
            Ref<Job> job = std::move(pool.queue_.front());
            pool.queue_.pop_front();
            ++pool.busy_;
            lock.unlock();
            if (job->claim())
                job->run_claimed();
            job = nullptr;
            lock.lock();
            if (--pool.busy_ == 0)
                pool.became_idle_.notify_all();
        }
    }

    const unsigned most_workers_ = std::clamp(std::thread::hardware_concurrency(), 2U, 9U) - 1;
    std::mutex mutex_;
    std::condition_variable work_added_;
    std::condition_variable became_idle_;
    std::deque<Ref<Job>> queue_;
    unsigned workers_ = 0;
    unsigned busy_ = 0;
    bool paused_ = false;
};

void Job::start() {
    WorkerPool::instance().add(*this);
}

bool Job::claim() {
    State expected = State::waiting;
    return state_.compare_exchange_strong(expected, State::running, std::memory_order_acquire);
}

void Job::run_claimed() {
    try {
        run();
    } catch (const std::bad_alloc&) {
        out_of_memory_ = true;
    }
    state_.store(State::finished, std::memory_order_release);
    state_.notify_all();
}

void Job::run_or_wait() {
    if (claim())
        run_claimed();
    else
        state_.wait(State::running, std::memory_order_acquire);
}

void Job::cancel() {
    State expected = State::waiting;
    if (!state_.compare_exchange_strong(expected, State::finished))
        state_.wait(State::running, std::memory_order_acquire);
}

} // namespace tepui
