// `tepui compile`: the shader compiler without a GL context.
#pragma once

#include <string>
#include <vector>

namespace tepui::tools {

struct CompileOptions {
    std::string target = "nir";
    bool stats = false;
    bool disassemble = false;
    bool compare = false; // The files are two outputs of --stats, before and after a change.
    std::string output_dir;
    std::vector<std::string> files;
};

// Returns the exit status: 1 if any file failed.
int run_compile(const CompileOptions& options);

} // namespace tepui::tools
