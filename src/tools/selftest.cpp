// `tepui selftest`. Each step has a process of its own, so that a crash or a hang ends only that step.
#include "tools/run.hpp"
#include "util/unique_fd.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace tepui::tools {
namespace {

constexpr std::chrono::seconds step_time{20};
constexpr size_t most_output = 1 << 20;
constexpr int skipped_status = 77;
constexpr char dumps[] =
    "errors,glsl,spirv,amd,radeon-errors,radeon-commands,midgard,panfrost-errors,panfrost-jobs";

struct Outcome {
    std::string verdict;
    std::string output;

    bool has_failed() const { return verdict != "passed" && verdict != "skipped"; }
};

// A process that is stuck in the kernel can't even be killed, so it isn't waited for.
std::string verdict_of(pid_t child) {
    const auto deadline = std::chrono::steady_clock::now() + step_time;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            kill(-child, SIGKILL);
            return fmt::format("FAILED: no end in {} seconds", step_time.count());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    if (WIFSIGNALED(status))
        return fmt::format("FAILED: signal {}", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ? "passed" : WEXITSTATUS(status) == skipped_status ? "skipped" : "FAILED";
}

Outcome run_apart(RunOptions options, std::vector<std::string> command, bool with_dumps = false) {
    options.command = std::move(command);
    const UniqueFd output(memfd_create("output", MFD_CLOEXEC));
    std::fflush(stdout);
    const pid_t child = output ? fork() : -1;
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "can't start a step");
    if (child == 0) {
        setpgid(0, 0);
        dup2(output.get(), STDOUT_FILENO);
        dup2(output.get(), STDERR_FILENO);
        // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
        setenv("TEPUI_CACHE", "off", 1);
        if (with_dumps)
            setenv("TEPUI_DEBUG", dumps, 1);
        // NOLINTEND(concurrency-mt-unsafe)
        _exit(run_program(std::move(options)));
    }
    Outcome outcome = {verdict_of(child), std::string(most_output, '\0')};
    outcome.output.resize(std::max<ssize_t>(pread(output.get(), outcome.output.data(), most_output, 0), 0));
    return outcome;
}

} // namespace

int run_selftest(const RunOptions& options, const std::filesystem::path& report) {
    std::ofstream file(report);
    if (!file)
        throw std::system_error(errno, std::generic_category(), "can't write " + report.string());
    const std::string program = locate("tepui-selftest", "tepui-selftest");
    const Outcome names = run_apart(options, {program});
    if (names.has_failed())
        throw std::runtime_error(names.output);
    utsname system = {};
    uname(&system);
    file << fmt::format("{} {} on {}\n", system.sysname, system.release, system.machine)
         << run_apart(options, {std::filesystem::read_symlink("/proc/self/exe"), "info"}).output;

    unsigned failures = 0;
    std::istringstream lines(names.output);
    for (std::string step; std::getline(lines, step);) {
        const Outcome outcome = run_apart(options, {program, step});
        fmt::print("{:20}{}\n", step, outcome.verdict);
        // It is flushed, in case the next step takes the machine down.
        file << fmt::format("\n== {}: {} ==\n{}", step, outcome.verdict, outcome.output) << std::flush;
        if (outcome.has_failed()) {
            ++failures;
            file << "-- Again, with its shaders and commands --\n"
                 << run_apart(options, {program, step}, true).output << std::flush;
        }
    }
    if (!file)
        throw std::runtime_error("can't write " + report.string());
    fmt::print("{} The report is in {}.\n",
               failures == 0 ? "No step failed." : fmt::format("{} failed.", failures), report.string());
    return failures == 0 ? 0 : 1;
}

} // namespace tepui::tools
