#include "sim/server/call.hpp"

#include "util/text.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>

namespace tepui::sim {
namespace {

void transfer(decltype(process_vm_readv)* function, int process, const void* ours, uint64_t theirs,
              size_t size) {
    const iovec local{const_cast<void*>(ours), size}, remote{reinterpret_cast<void*>(theirs), size};
    if (size == 0)
        return;
    const ssize_t done = function(process, &local, 1, &remote, 1, 0);
    if (done < 0 && errno == EPERM)
        fmt::print(stderr, "tepui sim: can't reach the memory of process {}: ptrace isn't allowed\n",
                   process);
    require(done == static_cast<ssize_t>(size), EFAULT);
}

} // namespace

int64_t monotonic_time() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Inode inode_of(int descriptor) {
    struct stat status {};
    fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
}

Call::Call(Monitor& monitor, int connection, int process, Message& message)
    : monitor_(monitor), lock_(monitor.mutex), connection_(connection), process_(process), message_(message) {
}

unsigned Call::number() const {
    return _IOC_NR(message_.request);
}

void Call::copy_in(void* to, uint64_t address, size_t size) const {
    transfer(process_vm_readv, process_, to, address, size);
}

void Call::copy_out(uint64_t address, const void* from, size_t size) const {
    transfer(process_vm_writev, process_, from, address, size);
}

Inode Call::file(int descriptor) const {
    struct stat status {};
    stat(fmt::format("/proc/{}/fd/{}", process_, descriptor).c_str(), &status);
    return {status.st_dev, status.st_ino};
}

void Call::give(UniqueFd descriptor, const void* slot) {
    require(static_cast<bool>(descriptor), EMFILE);
    given_ = std::move(descriptor);
    message_.descriptor_offset = static_cast<const unsigned char*>(slot) - message_.argument;
}

bool Call::wait_until(int64_t deadline, const std::function<bool()>& done) {
    constexpr int64_t between_looks_at_caller = 100'000'000;
    while (!done()) {
        const int64_t now = monotonic_time();
        if (now >= deadline)
            return false;
        if (monitor_.waiters++ == 0)
            monitor_.runnable.notify_one();
        monitor_.changed.wait_for(
            lock_, std::chrono::nanoseconds(std::min(deadline - now, between_looks_at_caller)));
        --monitor_.waiters;
        pollfd caller{connection_, 0, 0};
        require(done() || poll(&caller, 1, 0) == 0, ENODEV);
    }
    return true;
}

} // namespace tepui::sim
