// Reads shader files. Of piglit's shader_test format, only the shaders and [require] matter here.
#include "tools/compile/input.hpp"

#include "compiler/glsl/preprocessor/characters.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"
#include "util/text.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace tepui::tools {
namespace {

constexpr size_t max_file_bytes = size_t{4} * glsl::max_source_bytes;

struct StageNames {
    nir::Stage stage;
    std::string_view suffix;
    std::string_view section;
};

constexpr StageNames stage_file_names[] = {
    {nir::Stage::vertex, ".vert", "[vertex shader]"},
    {nir::Stage::tess_control, ".tesc", "[tessellation control shader]"},
    {nir::Stage::tess_eval, ".tese", "[tessellation evaluation shader]"},
    {nir::Stage::geometry, ".geom", "[geometry shader]"},
    {nir::Stage::fragment, ".frag", "[fragment shader]"},
    {nir::Stage::compute, ".comp", "[compute shader]"},
};

constexpr std::string_view passthrough_shader =
    "#if __VERSION__ >= 130\nin\n#else\nattribute\n#endif\n"
    "vec4 piglit_vertex;\nvoid main() { gl_Position = piglit_vertex; }\n";

std::string_view trimmed(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
}

// "GLSL >= 1.20" and "GLSL ES >= 3.00" name the version of shaders that have no #version.
std::string version_required(std::string_view line) {
    std::string digits;
    std::copy_if(line.begin(), line.end(), std::back_inserter(digits), glsl::is_digit);
    const bool es = glsl::contains_text(line, "ES") && digits != "100";
    return fmt::format("#version {}{}\n", digits, es ? " es" : "");
}

bool has_version(std::string_view source) {
    for (size_t hash = 0; (hash = source.find('#', hash)) != std::string_view::npos; hash++) {
        if (trimmed(source.substr(hash + 1, 32)).starts_with("version"))
            return true;
    }
    return false;
}

class ShaderTestReader {
public:
    explicit ShaderTestReader(const std::string& path) : path_(path) {}

    ProgramText read(std::string_view text) {
        for (size_t start = text.starts_with(glsl::byte_order_mark) ? glsl::byte_order_mark.size() : 0;
             start < text.size();) {
            const size_t end = start + line_length(text.substr(start));
            read_line(text.substr(start, end - start), end);
            start = end;
        }
        for (ShaderText& shader : program_.shaders) {
            shader.added_bytes = has_version(shader.source) ? 0 : version_.size();
            shader.source.insert(0, version_, 0, shader.added_bytes);
        }
        if (program_.shaders.empty())
            throw FileError(path_, "there is no shader section, such as [vertex shader]");
        return std::move(program_);
    }

private:
    enum class Section : uint8_t { other, require, shader };

    static size_t line_length(std::string_view rest) {
        return std::min<size_t>(std::find_if(rest.begin(), rest.end(), glsl::is_line_end) - rest.begin() + 1,
                                rest.size());
    }

    void read_line(std::string_view line, size_t end) {
        const std::string_view words = trimmed(line);
        // A line of GLSL may be bracketed too: an [[attribute]], or an index.
        const bool heading =
            line.starts_with('[') && words.ends_with(']') &&
            (section_ != Section::shader || words == "[test]" || words == "[require]" ||
             words.starts_with("[vertex ") || words.ends_with(" shader]") || words.ends_with(" program]"));
        if (heading)
            open_section(words, end);
        else if (section_ == Section::shader)
            program_.shaders.back().source += line;
        else if (section_ == Section::require && words.starts_with("GLSL") &&
                 glsl::contains_text(words, ">="))
            version_ = version_required(words.substr(0, words.find('#')));
        else if (section_ == Section::require && words == "SSO ENABLED")
            program_.separable = true;
    }

    void open_section(std::string_view heading, size_t offset) {
        section_ = heading == "[require]" ? Section::require : Section::other;
        for (const StageNames& names : stage_file_names) {
            if (heading == names.section) {
                program_.shaders.push_back({names.stage, "", offset});
                section_ = Section::shader;
            }
        }
        if (heading == "[vertex shader passthrough]")
            program_.shaders.push_back({nir::Stage::vertex, std::string(passthrough_shader), offset});
        else if (section_ == Section::other &&
                 (heading.ends_with(" shader]") || heading.ends_with(" program]")))
            throw FileError(path_, fmt::format("the section {} is not supported", heading));
    }

    const std::string& path_;
    ProgramText program_;
    std::string version_;
    Section section_ = Section::other;
};

} // namespace

std::string read_text_file(const std::string& path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    std::string text;
    std::array<char, 1 << 16> block;
    while (file && !std::feof(file.get()) && !std::ferror(file.get()) && text.size() <= max_file_bytes)
        text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (!file || std::ferror(file.get()))
        throw FileError(path, std::strerror(errno));
    if (text.size() > max_file_bytes)
        throw FileError(path, fmt::format("the file exceeds the limit of {} bytes", max_file_bytes));
    if (text.find('\0') != std::string::npos)
        throw FileError(path, "the file holds a NUL byte; if it is UTF-16 text, save it as UTF-8");
    return text;
}

ProgramText split_program(const std::string& path, std::string_view text) {
    if (has_suffix(path, ".shader_test"))
        return ShaderTestReader(path).read(text);
    for (const StageNames& names : stage_file_names) {
        if (has_suffix(path, names.suffix))
            return {.shaders = {{names.stage, std::string(text)}}, .separable = true};
    }
    throw FileError(path, "the name must end in .vert, .frag, .geom, .comp, .shader_test or .nir");
}

bool has_suffix(const std::string& path, std::string_view suffix) {
    return path.size() >= suffix.size() &&
           strncasecmp(path.c_str() + path.size() - suffix.size(), suffix.data(), suffix.size()) == 0;
}

std::string_view stage_suffix(nir::Stage stage) {
    for (const StageNames& names : stage_file_names) {
        if (names.stage == stage)
            return names.suffix;
    }
    return "";
}

} // namespace tepui::tools
