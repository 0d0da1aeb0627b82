#include "linker/fixture.hpp"

#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/validate.hpp"

namespace tepui::glsl::test {

namespace {

std::string full_text(const std::string& version, std::string text) {
    if (const size_t bar = text.find('|'); bar != std::string::npos)
        text = text.replace(bar, 1, "\nvoid main() {") + "}";
    const bool es = version == "100" || version.ends_with("es");
    return "#version " + version + (es ? "\nprecision highp float; precision highp int;\n" : "\n") + text;
}

} // namespace

LinkResult try_link(const std::string& version, const std::vector<Source>& sources,
                    const LinkSettings& settings) {
    std::vector<CompiledShader> compiled;
    std::vector<const CompiledShader*> shaders;
    compiled.reserve(sources.size());
    for (const Source& source : sources) {
        compiled.push_back(compile(full_text(version, source.text), source.stage, {}));
        shaders.push_back(&compiled.back());
        EXPECT_TRUE(compiled.back().nir) << source.text << '\n' << info_log(compiled.back().diagnostics);
    }
    LinkResult result = link(shaders, settings, {});
    for (unsigned stage = 0; result.program && stage < nir::stage_count; ++stage) {
        const auto& shader = result.program->shaders[stage];
        EXPECT_EQ(shader ? nir::validate(*shader) : "", "");
    }
    return result;
}

std::unique_ptr<LinkedProgram> link_program(const std::string& version, const std::vector<Source>& sources,
                                            const LinkSettings& settings) {
    LinkResult result = try_link(version, sources, settings);
    if (!result.program)
        throw std::runtime_error(result.log);
    return std::move(result.program);
}

const nir::Shader& shader_of(const LinkedProgram& program, nir::Stage stage) {
    return *program.shaders[static_cast<size_t>(stage)];
}

std::string resource_names(const LinkedProgram& program, Interface interface) {
    std::string names;
    for (const Resource& entry : program.reflection.list(interface))
        names.append(names.empty() ? "" : " ").append(program.reflection.text(entry.name));
    return names;
}

const Resource& resource(const LinkedProgram& program, Interface interface, std::string_view name) {
    for (const Resource& entry : program.reflection.list(interface)) {
        if (program.reflection.text(entry.name) == name)
            return entry;
    }
    throw std::runtime_error("no " + std::string(name) + " among " + resource_names(program, interface));
}

} // namespace tepui::glsl::test
