// Runs piglit's glslparser files through the front end, in process, and compares each verdict with the
// file's.
#include "compiler/glsl/link.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/validate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

namespace tepui::glsl {
namespace {

namespace fs = std::filesystem;

std::string read_whole_file(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

// The words after "key:" in the file's [config] comment.
std::vector<std::string> config_words(const std::string& source, const std::string& key) {
    const size_t at = source.find(key + ':');
    if (at == std::string::npos)
        return {};
    const size_t start = at + key.size() + 1;
    std::istringstream line(source.substr(start, source.find('\n', start) - start));
    return {std::istream_iterator<std::string>(line), {}};
}

// The options of a context that the file can run in, if we have one.
std::optional<Options> options_for(const std::string& source) {
    const std::vector<std::string> version = config_words(source, "glsl_version");
    if (version.empty())
        return std::nullopt;
    Language language;
    language.version = static_cast<uint16_t>(std::lround(std::stod(version[0]) * 100));
    language.es = language.version == 100 || (language.version >= 300 && language.version <= 320);
    Options options;
    if (language.version > (language.es ? options.max_es_version : options.max_desktop_version))
        return std::nullopt;
    if (language.es) {
        options.api = Api::es;
        options.max_desktop_version = 0;
    }
    for (const std::string& name : config_words(source, "require_extensions")) {
        const bool wanted = name[0] != '!';
        const std::optional<Extension> extension = find_extension(name.substr(wanted ? 0 : 1));
        if (wanted && !extension)
            return std::nullopt;
        if (!wanted && extension)
            options.extensions &= ~ExtensionSet(*extension).bits();
    }
    return options;
}

// Why the shader is refused, or nothing.
std::string refusal(const std::string& source, nir::Stage stage, const Options& options,
                    const std::string& name) {
    const CompiledShader shader = compile(source, stage, options);
    if (!shader.nir)
        return info_log(shader.diagnostics);
    EXPECT_EQ(nir::validate(*shader.nir), "") << name;
    const std::vector<std::string> check_link = config_words(source, "check_link");
    if (check_link.empty() || check_link[0] != "true")
        return {};
    const LinkResult linked = link(std::array{&shader}, {.separable = true}, options);
    return linked.program ? "" : linked.log;
}

// Each line that is not a comment holds a path; the comment above it gives the cause.
std::set<std::string> known_misses() {
    std::set<std::string> misses;
    std::ifstream file(PIGLIT_MISSES);
    for (std::string line; std::getline(file, line);)
        if (!line.empty() && line[0] != '#')
            misses.insert(line);
    return misses;
}

TEST(Piglit, ParserFilesGetTheirVerdicts) {
    const std::map<fs::path, nir::Stage> stages = {
        {".vert", nir::Stage::vertex},    {".tesc", nir::Stage::tess_control},
        {".tese", nir::Stage::tess_eval}, {".geom", nir::Stage::geometry},
        {".frag", nir::Stage::fragment},  {".comp", nir::Stage::compute}};
    const std::set<std::string> misses = known_misses();
    size_t files = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(PIGLIT_FOLDER)) {
        const auto stage = stages.find(entry.path().extension());
        const std::string source = stage == stages.end() ? "" : read_whole_file(entry.path());
        const std::optional<Options> options = options_for(source);
        if (!options)
            continue;
        ++files;
        const std::string name = entry.path().string().substr(sizeof PIGLIT_FOLDER);
        const std::string why = refusal(source, stage->second, *options, name);
        const bool agrees = why.empty() == (config_words(source, "expect_result").at(0) == "pass");
        if (agrees == misses.contains(name))
            ADD_FAILURE() << name
                          << (agrees        ? " is listed as a miss, but agrees"
                              : why.empty() ? " was accepted"
                                            : ": " + why);
    }
    std::cout << files << " files, " << misses.size() << " known misses\n";
    EXPECT_GT(files, 5000U);
    EXPECT_LE(misses.size() * 200, files);
}

} // namespace
} // namespace tepui::glsl
