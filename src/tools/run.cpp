// Points libglvnd at Tepui's vendor file alone, so that a program can't fall back to another vendor.
#include "tools/run.hpp"

#include "util/debug.hpp"
#include "util/text.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace tepui::tools {
namespace {

namespace fs = std::filesystem;

int execute(std::vector<std::string> command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    fmt::print(stderr, "tepui: can't run {}: {}\n", arguments[0], std::generic_category().message(error));
    return error == ENOENT ? 127 : 126; // as a shell does
}

} // namespace

fs::path locate(const char* in_build_tree, const char* installed) {
    const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
    const fs::path moved = here / fs::path(TEPUI_PRIVATE_DIR).lexically_relative(TEPUI_BIN_DIR) / installed;
    return fs::weakly_canonical(fs::exists(here / in_build_tree) ? here / in_build_tree : moved);
}

int run_program(RunOptions options) {
    const fs::path vendor = locate("../egl/uninstalled.json", "vendor.json");
    if (!fs::exists(vendor)) {
        fmt::print(stderr, "tepui: {} is missing; install Tepui again\n", vendor.string());
        return 1;
    }
    // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", vendor.c_str(), 1);

    setenv("__GLX_VENDOR_LIBRARY_NAME", "tepui", 1);
    setenv("GBM_BACKEND", "tepui", 1);
    // The libraries are found by name alone.
    const std::string others(setting("LD_LIBRARY_PATH"));
    const std::string folder = vendor.parent_path();
    setenv("GBM_BACKENDS_PATH", folder.c_str(), 1);
    setenv("LD_LIBRARY_PATH", (others.empty() ? folder : folder + ":" + others).c_str(), 1);
    if (!options.driver.empty())
        setenv("TEPUI_DRIVER", options.driver.c_str(), 1);
    // NOLINTEND(concurrency-mt-unsafe)
    if (options.gpu.empty())
        return execute(std::move(options.command));
    options.command.insert(options.command.begin(), {"--gpu", options.gpu, "--"});
    return run_simulator(std::move(options.command));
}

int run_simulator(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), locate("tepui-sim", "tepui-sim"));
    return execute(std::move(arguments));
}

} // namespace tepui::tools
