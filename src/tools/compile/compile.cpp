// Works through the files, carrying on past those that fail. Results go to standard output, and messages and
// progress to standard error.
#include "tools/compile.hpp"

#include "tools/compile/input.hpp"
#include "tools/compile/targets.hpp"
#include "util/text.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace tepui::tools {
namespace {

namespace fs = std::filesystem;

// A bar on the terminal's last line, which makes way for other output.
class ProgressBar {
public:
    explicit ProgressBar(size_t total) : total_(total), wanted_(total > 1 && isatty(STDERR_FILENO) != 0) {}
    ~ProgressBar() { hide(); }

    void show(size_t done) {
        constexpr size_t width = 40;
        if (wanted_)
            fmt::print(stderr, "\r[{:<{}}] {}/{}", std::string(done * width / total_, '#'), width, done,
                       total_);
        shown_ = wanted_;
    }

    void print(FILE* stream, std::string_view text) {
        if (text.empty())
            return;
        hide();
        std::fwrite(text.data(), 1, text.size(), stream);
        if (wanted_)
            std::fflush(stream);
    }

private:
    void hide() {
        if (shown_)
            std::fputs("\r\x1b[K", stderr);
        shown_ = false;
    }

    size_t total_;
    bool wanted_;
    bool shown_ = false;
};

fs::path normal_path(const std::string& file) {
    return fs::absolute(file).lexically_normal();
}

// Outputs keep their inputs' paths below this folder, so that files of one name don't overwrite each other.
fs::path common_folder(const std::vector<std::string>& files) {
    fs::path folder = normal_path(files[0]).parent_path();
    for (const std::string& file : files) {
        while (normal_path(file).lexically_relative(folder).begin()->string() == "..")
            folder = folder.parent_path();
    }
    return folder;
}

void write_output(const fs::path& path, std::string_view contents) {
    std::error_code reported_below;
    fs::create_directories(path.parent_path(), reported_below);
    std::ofstream file(path, std::ios::binary);
    if (!file.write(contents.data(), std::streamsize(contents.size())).flush())
        throw FileError(path, fmt::format("cannot write: {}", std::strerror(errno)));
}

class CompileRun {
public:
    CompileRun(const CompileOptions& options, const Target& target) : options_(options), target_(target) {
        if (saves())
            input_folder_ = common_folder(options.files);
    }

    // Returns what goes to standard output.
    std::string compile(const std::string& file, std::string& messages) const {
        const Stages stages = build_program(file, messages);
        const bool prints_text = options_.disassemble || (target_.is_text && !options_.stats && !saves());
        std::string printed;
        for (size_t i = 0; i < stages.size(); i++) {
            const nir::Stage stage = stages[i]->stage();
            const Code code = target_.translate(stages, i, prints_text || (target_.is_text && saves()));
            if (saves())
                write_output(output_path(file, stage), target_.is_text ? code.text : code.bytes);
            if (prints_text)
                printed += code.text;
            if (options_.stats)
                printed += stats_line(file, nir::name(stage), code.statistics) + "\n";
        }
        return printed;
    }

private:
    bool saves() const { return !options_.output_dir.empty(); }

    fs::path output_path(const std::string& file, nir::Stage stage) const {
        fs::path path = options_.output_dir / normal_path(file).lexically_relative(input_folder_);
        if (!has_suffix(file, stage_suffix(stage)))
            path += stage_suffix(stage);
        return path += target_.suffix;
    }

    const CompileOptions& options_;
    const Target& target_;
    fs::path input_folder_;
};

int compile_files(const CompileOptions& options) {
    const Target* target = find_target(options.target);
    if (!target)
        throw FileError("tepui compile", fmt::format("there is no target '{}'", options.target));
    const CompileRun run(options, *target);
    ProgressBar progress(options.files.size());
    size_t failures = 0;
    for (size_t i = 0; i < options.files.size(); i++) {
        progress.show(i);
        std::string messages;
        try {
            progress.print(stdout, run.compile(options.files[i], messages));
        } catch (const FileError& error) {
            append(messages, "{}\n", error.what());
            failures++;
        } catch (const std::exception& error) {
            append(messages, "{}: error: {}\n", options.files[i], error.what());
            failures++;
        }
        progress.print(stderr, messages);
    }
    if (failures != 0 && options.files.size() > 1)
        progress.print(stderr, fmt::format("{} of {} files failed\n", failures, options.files.size()));
    return failures == 0 ? 0 : 1;
}

} // namespace

int run_compile(const CompileOptions& options) {
    try {
        if (options.compare ? options.files.size() != 2 : options.files.empty())
            throw FileError("tepui compile",
                            options.compare ? "--compare takes two files" : "no files were given");
        int status = 0;
        if (options.compare)
            std::fputs(compare_stats(options.files[0], options.files[1]).c_str(), stdout);
        else
            status = compile_files(options);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            throw FileError("tepui compile",
                            fmt::format("cannot write the output: {}", std::strerror(errno)));
        return status;
    } catch (const FileError& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}

} // namespace tepui::tools
