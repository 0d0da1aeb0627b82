// Runs the front end and the linker on a file, and shows their messages against its lines.
#include "tools/compile/program.hpp"

#include "compiler/glsl/link.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/passes/schedule.hpp"
#include "compiler/nir/text.hpp"
#include "tools/compile/input.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <charconv>

namespace tepui::tools {
namespace {

// Minified shaders are one long line; this many bytes are shown on each side of the caret.
constexpr size_t excerpt_reach = 100;

bool continues_character(char c) {
    return (c & 0xc0) == 0x80;
}

// "file:line:column: severity: cause", the line and a caret under the place.
std::string with_caret(const std::string& path, std::string_view text, size_t offset,
                       std::string_view message) {
    const auto at = glsl::Location(std::min(offset, text.size()));
    const glsl::Position position = glsl::position_of(text, at);
    const std::string_view line = glsl::source_line(text, at);
    const size_t caret = std::min(size_t(text.data() + at - line.data()), line.size());
    const size_t first = caret - std::min(caret, excerpt_reach);

    std::string excerpt;
    std::string margin;
    for (size_t i = first; i < std::min(line.size(), caret + excerpt_reach); i++) {
        const char c = line[i];
        excerpt += uint8_t(c) < ' ' && c != '\t' ? '?' : c;
        if (i < caret && !continues_character(c))
            margin += c == '\t' ? '\t' : ' ';
    }
    return fmt::format("{}:{}:{}: {}\n{}\n{}^", path, position.line, position.column, message, excerpt,
                       margin);
}

// The IR's parser says "line:column: error: cause".
std::string locate_nir_error(const std::string& path, std::string_view text, std::string_view error) {
    const char* end = error.data() + error.size();
    size_t line = 0;
    size_t column = 0;
    const char* rest = std::from_chars(error.data(), end, line).ptr;
    rest = std::from_chars(std::min(rest + 1, end), end, column).ptr;
    if (line == 0 || column == 0)
        return fmt::format("{}: {}", path, error);
    size_t offset = 0;
    for (; line > 1 && offset < text.size(); line--)
        offset = std::min(text.find('\n', offset), text.size()) + 1;
    return with_caret(path, text, offset + column - 1, {std::min(rest + 2, end), end});
}

Stages build_from_nir(const std::string& path, std::string text) {
    if (text.find('\n') == std::string::npos)
        std::replace(text.begin(), text.end(), '\r', '\n');
    std::string error;
    std::unique_ptr<nir::Shader> shader = nir::parse(text, error);
    if (!shader)
        throw FileError(locate_nir_error(path, text, error));
    if (error = nir::optimize(*shader); !error.empty())
        throw FileError(path, error);
    nir::lower(*shader);
    Stages stages;
    stages.push_back(std::move(shader));
    return stages;
}

glsl::CompiledShader compile_section(const std::string& path, std::string_view text, const ShaderText& shader,
                                     std::string& messages) {
    glsl::CompiledShader compiled = glsl::compile(shader.source, shader.stage, {});
    for (const glsl::Diagnostic& entry : compiled.diagnostics) {
        const size_t offset =
            shader.file_offset + entry.offset - std::min<size_t>(entry.offset, shader.added_bytes);
        if (entry.severity == glsl::Severity::error)
            throw FileError(with_caret(path, text, offset, "error: " + entry.message));
        append(messages, "{}\n", with_caret(path, text, offset, "warning: " + entry.message));
    }
    return compiled;
}

// A link log's lines have no place in the source.
std::string name_link_log(const std::string& path, std::string_view log) {
    std::string named;
    while (!log.empty()) {
        const std::string_view line = log.substr(0, log.find('\n'));
        append(named, "{}{}: {}", named.empty() ? "" : "\n", path, line);
        log.remove_prefix(std::min(line.size() + 1, log.size()));
    }
    return named;
}

} // namespace

Stages build_program(const std::string& path, std::string& messages) {
    const std::string text = read_text_file(path);
    if (has_suffix(path, ".nir"))
        return build_from_nir(path, text);

    const ProgramText program = split_program(path, text);
    std::vector<glsl::CompiledShader> compiled;
    std::vector<const glsl::CompiledShader*> attached;
    compiled.reserve(program.shaders.size());
    attached.reserve(program.shaders.size());
    for (const ShaderText& shader : program.shaders)
        attached.push_back(&compiled.emplace_back(compile_section(path, text, shader, messages)));

    const glsl::LinkResult linked = glsl::link(attached, {.separable = program.separable}, {});
    if (!linked.program)
        throw FileError(name_link_log(path, linked.log));
    if (!linked.log.empty())
        append(messages, "{}\n", name_link_log(path, linked.log));
    Stages stages;
    for (std::unique_ptr<nir::Shader>& shader : linked.program->shaders) {
        if (shader)
            stages.push_back(std::move(shader));
    }
    return stages;
}

} // namespace tepui::tools
