// The shaders that a file holds: one for .vert, .frag, .geom and .comp, a program's for .shader_test.
#pragma once

#include "compiler/nir/stage.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace tepui::tools {

// Ends the work on one file. The message is printed as it is.
class FileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    FileError(const std::string& path, const std::string& cause)
        : runtime_error(path + ": error: " + cause) {}
};

struct ShaderText {
    nir::Stage stage;
    std::string source;
    size_t file_offset = 0; // Where the shader starts in the file.
    size_t added_bytes = 0; // Of a #version line that the file's [require] section implies.
};

struct ProgramText {
    std::vector<ShaderText> shaders;
    bool separable = false;
};

std::string read_text_file(const std::string& path);
ProgramText split_program(const std::string& path, std::string_view text);

// In either case.
bool has_suffix(const std::string& path, std::string_view suffix);
// ".vert" and so on.
std::string_view stage_suffix(nir::Stage stage);

} // namespace tepui::tools
