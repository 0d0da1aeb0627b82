// Links the programs of piglit's shader tests, in every GLSL version and extension that the compiler serves,
// and compares each verdict with the file's.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "compiler/glsl/link.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/validate.hpp"
#include "tools/compile/input.hpp"

namespace tepui::glsl::test {
namespace {

// Whether the [require] section asks only for what the compiler has, and for one program.
bool is_served(const std::string& text) {
    const size_t start = text.find("[require]");
    if (start == std::string::npos)
        return false;
    std::istringstream section(text.substr(start, text.find("\n[", start) - start));
    for (std::string line; std::getline(section, line);) {
        const std::string first = line.substr(0, line.find_first_of(" \t<>="));
        const size_t digit = line.find_first_of("1234");
        const bool es = line.find(" ES") != std::string::npos;
        if ((first == "GLSL" || first == "GL") && std::stod(line.substr(digit)) > (es ? 3.15 : 3.35))
            return false;
        if (first == "SSO" || first.starts_with('!') ||
            (first.starts_with("GL_") && !first.starts_with("GL_MAX") && !find_extension(first)))
            return false;
    }
    return true;
}

// Why the program doesn't link, or nothing.
std::string link_failure(const tools::ProgramText& text, bool separable) {
    std::vector<CompiledShader> compiled;
    std::vector<const CompiledShader*> shaders;
    compiled.reserve(text.shaders.size());
    for (const tools::ShaderText& shader : text.shaders) {
        shaders.push_back(&compiled.emplace_back(compile(shader.source, shader.stage, {})));
        if (!compiled.back().nir)
            return info_log(compiled.back().diagnostics);
    }
    const LinkResult result = link(shaders, {.separable = separable, .for_pipeline = separable}, {});
    if (!result.program)
        return result.log;
    for (const auto& shader : result.program->shaders)
        EXPECT_EQ(shader ? nir::validate(*shader) : "", "");
    return {};
}

TEST(PiglitPrograms, GetTheirVerdicts) {
    std::set<std::string> misses;
    std::ifstream list(PIGLIT_MISSES);
    for (std::string line; std::getline(list, line);)
        misses.insert(line);
    size_t programs = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(PIGLIT_FOLDER "/tests")) {
        const std::string text =
            entry.path().extension() == ".shader_test" ? tools::read_text_file(entry.path()) : "";
        if (!is_served(text) || text.find(" shader]") == std::string::npos)
            continue;
        ++programs;
        const std::string name = entry.path().string().substr(sizeof PIGLIT_FOLDER);
        SCOPED_TRACE(name);
        const std::string why = link_failure(tools::split_program(name, text),
                                             text.find("\nSEPARABLE PROGRAM") != std::string::npos);
        const bool agrees = why.empty() == (text.find("\nlink error") == std::string::npos);
        EXPECT_NE(agrees, misses.contains(name)) << (why.empty() ? "it links" : why);
    }
    std::cout << programs << " programs\n";
    EXPECT_GT(programs, 1000U);
}

} // namespace
} // namespace tepui::glsl::test
