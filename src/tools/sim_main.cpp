// tepui-sim, which `tepui sim` runs. It is a program of its own, so that the driver's command carries no
// model.
#include "amd/sim/kernel/amdgpu.hpp"
#include "panfrost/sim/kernel.hpp"
#include "sim/server/command.hpp"
#include "util/text.hpp"

#include <getopt.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <charconv>
#include <csignal>
#include <filesystem>

namespace {

using namespace tepui;

constexpr char usage[] = R"(Run a program with a simulated render node, whichever driver it loads
Usage: tepui sim --gpu GPU [OPTIONS] -- COMMAND...

  --gpu GPU             {}
  --noop                Accept jobs, and execute nothing
  --stats FILE          Append a line of JSON: what the GPU did, and which of its features were used
  --timeout SECONDS     Fault a job that takes the model longer than this; 0 for never ({})
  --delay SECONDS       Hold each job back for this long, or until some client waits
  --kill-on-fault       Kill the process whose job faults, instead of resetting its context
  --reset-at N          Reset the whole GPU instead of running job N
  --fail-allocation N   Refuse buffer allocation N
)";

constexpr option switches[] = {
    {"gpu", required_argument, nullptr, 'g'},      {"noop", no_argument, nullptr, 'n'},
    {"stats", required_argument, nullptr, 's'},    {"timeout", required_argument, nullptr, 't'},
    {"delay", required_argument, nullptr, 'd'},    {"kill-on-fault", no_argument, nullptr, 'k'},
    {"reset-at", required_argument, nullptr, 'r'}, {"fail-allocation", required_argument, nullptr, 'a'},
    {"help", no_argument, nullptr, 'h'},           {},
};

template <class T>
void read_number(std::string_view text, T& value) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || !(value >= 0 && value <= 1e9))
        throw std::runtime_error(fmt::format("'{}' is not a number that fits here", text));
}

std::string gpu_names() {
    std::string names;
    for (const amd::sim::Chip& chip : amd::sim::chips)
        append(names, "{}{}", names.empty() ? "" : ", ", chip.name);
    for (const mali::Model& model : mali::models)
        append(names, ", {}", model.name);
    return names;
}

sim::MakeKernel find_gpu(std::string_view name, const sim::Options& options) {
    for (const mali::Model& model : mali::models) {
        if (model.name == name)
            return [&] { return mali::sim::make_panfrost(model, options); };
    }
    for (const amd::sim::Chip& chip : amd::sim::chips) {
        if (chip.name != name)
            continue;
#ifdef __x86_64__
        if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
            throw std::runtime_error("the model needs a CPU with AVX2 and FMA");
#endif
        return [&] { return amd::sim::make_amdgpu(chip, options); };
    }
    throw std::runtime_error("--gpu must be one of " + gpu_names());
}

std::filesystem::path find_library() {
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const auto in_build_tree = folder / "../sim/node/libtepui-node.so";
    return canonical(exists(in_build_tree) ? in_build_tree : folder / in_build_tree.filename());
}

// Ends as the command did.
int imitate(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

int simulate(int argc, char** argv) {
    sim::Options options;
    std::string_view gpu;
    for (int letter; (letter = getopt_long(argc, argv, "+h", switches, nullptr)) != -1;) {
        switch (letter) {
        case 'g': gpu = optarg; break;
        case 'n': options.noop = true; break;
        case 's': options.stats_file = optarg; break;
        case 't': read_number(optarg, options.timeout); break;
        case 'd': read_number(optarg, options.delay); break;
        case 'k': options.kill_on_fault = true; break;
        case 'r': read_number(optarg, options.reset_at_job); break;
        case 'a': read_number(optarg, options.fail_allocation); break;
        case 'h': fmt::print(usage, gpu_names(), sim::Options().timeout); return 0;
        default: throw std::runtime_error("see tepui sim --help");
        }
    }
    const sim::MakeKernel make_kernel = find_gpu(gpu, options);
    if (optind == argc)
        throw std::runtime_error("name a command to run, after --");
    return imitate(sim::run_command(make_kernel, find_library(), argv + optind));
}

} // namespace

int main(int argc, char** argv) {
    try {
        return simulate(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "tepui sim: %s\n", error.what());
        return 1;
    }
}
