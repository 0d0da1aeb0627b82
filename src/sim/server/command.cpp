#include "sim/server/command.hpp"

#include "sim/server/server.hpp"
#include "util/debug.hpp"
#include "util/text.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace tepui::sim {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
void prepend(const char* variable, const std::string& value) {
    const std::string_view old = setting(variable);
    setenv(variable, (old.empty() ? value : fmt::format("{}:{}", value, old)).c_str(), 1);
}

void set_environment(const std::filesystem::path& root, const std::filesystem::path& library) {
    const std::filesystem::path link = root / library.filename();
    std::filesystem::create_symlink(library, link);
    setenv(root_variable, root.c_str(), 1);
    prepend("LD_PRELOAD", link);
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0"); // or a sanitized program refuses any preload
}
// NOLINTEND(concurrency-mt-unsafe)

// Starts the command, passes `signals` on to it, and returns its status.
int supervise(char* const* command, const sigset_t& signals, const sigset_t& original_mask) {
    // Orphans stay our descendants, whose memory we may read.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    if (const int error = posix_spawnp(&child, command[0], nullptr, &attributes, command, environ)) {
        fmt::print(stderr, "tepui: can't run {}: {}\n", command[0], std::generic_category().message(error));
        return W_EXITCODE(error == ENOENT ? 127 : 126, 0);
    }
    // Each buffer takes a descriptor.
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    while (true) {
        siginfo_t signal{};
        // The terminal's signals reach the command without us.
        if (sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_signo != SIGPIPE &&
            signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child)
                return status;
        }
    }
}

void write_stats(const Kernel& kernel) {
    Stats stats;
    kernel.scheduler.report(stats);
    kernel.report(stats);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
    stats.add("model", "cpu_microseconds", microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
    const std::string line = stats.json() + '\n';
    if (!std::ofstream(kernel.options.stats_file, std::ios::app).write(line.data(), std::ssize(line)).flush())
        throw std::runtime_error("can't write " + kernel.options.stats_file);
}

} // namespace

int run_command(const MakeKernel& make_kernel, const std::string& library, char* const* command) {
    // Blocked before any thread starts, so that only supervise() sees them.
    sigset_t signals, original_mask;
    sigemptyset(&signals);
    for (int number : {SIGCHLD, SIGPIPE, SIGINT, SIGTERM, SIGHUP, SIGQUIT})
        sigaddset(&signals, number);
    std::signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &signals, &original_mask);

    const std::unique_ptr<Kernel> kernel = make_kernel();
    const std::string& stats_file = kernel->options.stats_file;
    if (!stats_file.empty() && !std::ofstream(stats_file, std::ios::app))
        throw std::system_error(errno, std::generic_category(), "can't write " + stats_file);
    int status = 0;
    {
        const Server server(*kernel);
        set_environment(server.root(), library);
        status = supervise(command, signals, original_mask);
    }
    pthread_sigmask(SIG_SETMASK, &original_mask, nullptr);
    kernel->scheduler.stop(WIFSIGNALED(status));
    if (!stats_file.empty())
        write_stats(*kernel);
    return status;
}

} // namespace tepui::sim
