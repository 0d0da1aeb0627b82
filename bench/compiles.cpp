// The CPU cost of taking programs from GLSL text through their first draw.
#include "harness.hpp"

#include <cstdio>
#include <fstream>
#include <vector>

namespace tepui::bench {
namespace {

ProgramText read_shader_test(const std::string& path) {
    std::ifstream file(path);
    require(file.is_open(), "can't read " + path);
    ProgramText text;
    std::string others;
    std::string* section = &others;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("[vertex shader]"))
            section = &text.vertex;
        else if (line.starts_with("[fragment shader]"))
            section = &text.fragment;
        else if (line.starts_with('['))
            section = &others;
        else
            section->append(line).push_back('\n');
    }
    // A desktop context takes ES shaders only if they say what they are.
    for (std::string* source : {&text.vertex, &text.fragment}) {
        if (others.find("GLSL ES") != std::string::npos && source->find("#version") == std::string::npos)
            source->insert(0, "#version 100\n");
    }
    return text;
}

// Samplers of different types may not share a unit, so each gets its own.
void assign_texture_units(GLuint program) {
    GLint count = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    for (GLint index = 0, unit = 0; index < count; ++index) {
        char name[256] = {};
        GLint size = 0;
        GLenum type = 0;
        glGetActiveUniform(program, index, sizeof name, nullptr, &size, &type, name);
        // The float samplers lie between the square matrices and the others.
        if (type > GL_FLOAT_MAT4 && type < GL_FLOAT_MAT2x3) {
            const std::vector<GLint> units(size, unit++);
            glUniform1iv(glGetUniformLocation(program, name), size, units.data());
        }
    }
}

} // namespace

void run_compiles(std::span<const std::string> files, bool is_second_time) {
    std::vector<ProgramText> programs;
    for (const std::string& path : files)
        programs.push_back(read_shader_test(path));
    // What a stack does only once counts as start-up.
    run_first_pixel(false);
    use_new_program(
        {"#version 100\nvoid main() { gl_Position = vec4(0); }",
         "#version 100\nuniform sampler2D s; void main() { gl_FragColor = texture2D(s, vec2(0)); }"});
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();

    const auto compile_all = [&] {
        for (const ProgramText& text : programs) {
            assign_texture_units(use_new_program(text));
            glDrawArrays(GL_TRIANGLES, 0, 3);
        }
        glFinish();
    };
    if (is_second_time)
        compile_all();
    const double start = cpu_nanoseconds();
    compile_all();
    std::printf("compile\t%.2f\n", (cpu_nanoseconds() - start) / 1e6);
}

} // namespace tepui::bench
