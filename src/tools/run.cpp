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

// A file of the build tree that this program is in, or else the installed one.
fs::path locate(const char* in_build_tree, const char* installed) {
    const fs::path built = fs::read_symlink("/proc/self/exe").parent_path() / in_build_tree;
    return fs::exists(built) ? fs::canonical(built) : installed;
}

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

int run_program(RunOptions options) {
    const fs::path vendor = locate("../egl/uninstalled.json", TEPUI_INSTALLED_VENDOR);
    if (!fs::exists(vendor)) {
        fmt::print(stderr, "tepui: {} is missing; install Tepui again\n", vendor.string());
        return 1;
    }
    // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", vendor.c_str(), 1);

    setenv("__GLX_VENDOR_LIBRARY_NAME", "tepui", 1);
    // GLX finds its vendors by name alone.
    const std::string others(setting("LD_LIBRARY_PATH"));
    const std::string folder = locate("../egl/libGLX_tepui.so.0", TEPUI_INSTALLED_GLX).parent_path();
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
    arguments.insert(arguments.begin(), locate("tepui-sim", TEPUI_INSTALLED_SIMULATOR));
    return execute(std::move(arguments));
}

} // namespace tepui::tools
