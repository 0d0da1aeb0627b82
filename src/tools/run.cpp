// Points libglvnd at Tepui's vendor file alone, so that a program can't fall back to another vendor.
#include "tools/run.hpp"

#include "util/text.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace tepui::tools {

int run_program(RunOptions options) {
    namespace fs = std::filesystem;
    const fs::path in_build_tree =
        fs::read_symlink("/proc/self/exe").parent_path() / "../egl/uninstalled.json";
    const fs::path vendor = fs::exists(in_build_tree) ? fs::canonical(in_build_tree) : TEPUI_INSTALLED_VENDOR;
    if (!fs::exists(vendor)) {
        fmt::print(stderr, "tepui: {} is missing; install Tepui again\n", vendor.string());
        return 1;
    }
    // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", vendor.c_str(), 1);
    if (!options.driver.empty())
        setenv("TEPUI_DRIVER", options.driver.c_str(), 1);

    std::vector<char*> arguments;
    for (std::string& word : options.command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    fmt::print(stderr, "tepui: can't run {}: {}\n", arguments[0], std::strerror(error));
    // NOLINTEND(concurrency-mt-unsafe)
    return error == ENOENT ? 127 : 126; // as a shell does
}

} // namespace tepui::tools
