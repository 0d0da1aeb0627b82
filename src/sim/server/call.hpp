// One system call of a client, and the means that a kernel has to reach the caller.
#pragma once

#include "sim/node/protocol.hpp"
#include "util/unique_fd.hpp"

#include <cerrno>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace tepui::sim {

// Ends a call with an errno value.
struct Refusal {
    int error;
};

inline void require(bool condition, int error = EINVAL) {
    if (!condition)
        throw Refusal{error};
}

// Nanoseconds of CLOCK_MONOTONIC, which all the ioctls' deadlines are in.
int64_t monotonic_time();

Inode inode_of(int descriptor);

// One lock guards all of the kernel's objects. Only a job's execution and waits are outside it.
struct Monitor {
    std::mutex mutex;
    std::condition_variable changed; // a fence signalled, or a sync object got one
    std::condition_variable runnable;
    unsigned waiters = 0;
};

class Call {
public:
    Call(Monitor& monitor, int connection, int process, Message& message);

    unsigned number() const; // of the ioctl
    int process() const { return process_; }

    // Zeros follow what the caller gave, as in the kernel.
    template <class T>
    T& argument() {
        static_assert(sizeof(T) <= sizeof(Message::argument));
        return *reinterpret_cast<T*>(message_.argument);
    }

    // These refuse with EFAULT.
    void copy_in(void* to, uint64_t address, size_t size) const;
    void copy_out(uint64_t address, const void* from, size_t size) const;
    template <class T>
    std::vector<T> array(uint64_t address, uint64_t count) const {
        require(count <= (uint64_t{1} << 24) / sizeof(T), ENOMEM);
        std::vector<T> values(count);
        copy_in(values.data(), address, count * sizeof(T));
        return values;
    }

    // The file behind one of the caller's descriptors; all zeros if there is none.
    Inode file(int descriptor) const;
    // Gives the caller a descriptor, whose number there goes in `slot`, a member of the argument.
    void give(UniqueFd descriptor, const void* slot);
    UniqueFd take_given() { return std::move(given_); }

    // Unlocks until `done`, and says whether that came before the deadline. Refuses if the caller dies.
    bool wait_until(int64_t deadline, const std::function<bool()>& done);

private:
    Monitor& monitor_;
    std::unique_lock<std::mutex> lock_;
    int connection_, process_;
    Message& message_;
    UniqueFd given_;
};

} // namespace tepui::sim
