// Shader and program objects: their lifetimes, links in the background, binaries and the cache.
#include <filesystem>
#include <thread>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

using Programs = GlTest;

GLint program_value(GLuint program, GLenum pname) {
    GLint value = -1;
    glGetProgramiv(program, pname, &value);
    return value;
}

GLuint assemble_solid(const std::string& color) {
    return assemble_program(
        {{GL_VERTEX_SHADER, "attribute vec4 position; void main() { gl_Position = position; }"},
         {GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(" + color + "); }"}});
}

void replace_fragment_shader(GLuint program, const char* source) {
    GLuint shaders[2] = {};
    glGetAttachedShaders(program, 2, nullptr, shaders);
    glShaderSource(shaders[1], 1, &source, nullptr);
    glCompileShader(shaders[1]);
}

Rgba draw_with(GLuint program) {
    glUseProgram(program);
    draw_quad();
    return pixel();
}

TEST_F(Programs, KeepTheirNamesWhileHeld) {
    const GLuint program = link_and_use(assemble_solid("0, 1, 0, 1"));
    GLuint shader = 0;
    glGetAttachedShaders(program, 1, nullptr, &shader);
    glDeleteShader(shader);
    glDeleteProgram(program);
    glDeleteProgram(program);
    EXPECT_EQ(program_value(program, GL_DELETE_STATUS), GL_TRUE);
    EXPECT_TRUE(glIsShader(shader));
    EXPECT_EQ(draw_with(program), green);
    glUseProgram(0);
    EXPECT_FALSE(glIsProgram(program));
    EXPECT_FALSE(glIsShader(shader));
}

TEST_F(Programs, ARelinkTakesEffectAtOnceUnlessItFails) {
    const GLuint program = link_and_use(assemble_solid("0, 1, 0, 1"));
    replace_fragment_shader(program, "void main() { gl_FragColor = vec4(1); }");
    draw_quad();
    EXPECT_EQ(pixel(), green);
    glLinkProgram(program);
    draw_quad();
    EXPECT_EQ(pixel(), white);

    replace_fragment_shader(program, "varying lowp vec4 missing; void main() { gl_FragColor = missing; }");
    glLinkProgram(program);
    char log[200] = {};
    glGetProgramInfoLog(program, sizeof log, nullptr, log);
    EXPECT_NE(std::strstr(log, "'missing'"), nullptr) << log;
    glClear(GL_COLOR_BUFFER_BIT);
    draw_quad();
    EXPECT_EQ(pixel(), white);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUseProgram(program));
}

TEST_F(Programs, ALinkSeesItsShadersAsTheyWere) {
    const GLuint program = assemble_solid("0, 0, 1, 1");
    glLinkProgram(program);
    replace_fragment_shader(program, "broken");
    EXPECT_EQ(draw_with(program), blue);
}

TEST_F(Programs, LinkInTheBackground) {
    for (const GLuint threads : {0U, 4U}) {
        proc<PFNGLMAXSHADERCOMPILERTHREADSKHRPROC>("glMaxShaderCompilerThreadsKHR")(threads);
        std::vector<GLuint> programs;
        for (int i = 0; i < 8; ++i) {
            programs.push_back(assemble_solid("0"));
            replace_fragment_shader(programs.back(),
                                    i % 2 == 0 ? "void main() { gl_FragColor = vec4(1); }" : "broken");
            glLinkProgram(programs.back());
        }
        glDeleteProgram(programs.back());
        programs.pop_back();
        for (size_t i = 0; i < programs.size(); ++i) {
            while (program_value(programs[i], GL_COMPLETION_STATUS_KHR) == GL_FALSE)
                std::this_thread::yield();
            EXPECT_EQ(program_value(programs[i], GL_LINK_STATUS), i % 2 == 0);
        }
        EXPECT_EQ(draw_with(programs[0]), white);
    }
}

TEST_F(Programs, ABinaryRestoresAProgramUnlessItIsDamaged) {
    const GLuint original = use_color_program();
    std::vector<char> binary(program_value(original, GL_PROGRAM_BINARY_LENGTH));
    const auto length = static_cast<GLsizei>(binary.size());
    GLenum format = 0;
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    glGetProgramBinary(original, length - 1, nullptr, &format, binary.data()));
    glGetProgramBinary(original, length, nullptr, &format, binary.data());
    EXPECT_EQ(static_cast<GLint>(format), get_integer(GL_PROGRAM_BINARY_FORMATS));

    const GLuint copy = glCreateProgram();
    for (GLsizei i = 0; i < length; i += 7) {
        glProgramBinary(copy, format, binary.data(), i);
        EXPECT_EQ(program_value(copy, GL_LINK_STATUS), GL_FALSE) << i;
        binary[i] ^= 0x10;
        glProgramBinary(copy, format, binary.data(), length);
        EXPECT_EQ(program_value(copy, GL_LINK_STATUS), GL_FALSE) << i;
        binary[i] ^= 0x10;
    }
    glProgramBinary(copy, format, binary.data(), length);
    EXPECT_EQ(draw_with(copy), transparent); // uniforms start again from zero
    set_color(blue);
    EXPECT_EQ(draw_with(copy), blue);
}

// Runs one test in a new process, and counts the compiles and links that it reports.
int count_compiles(const std::string& cache, const char* test) {
    const std::string command = "TEPUI_DEBUG=compiles TEPUI_CACHE='" + cache + "' '" +
                                std::filesystem::read_symlink("/proc/self/exe").string() +
                                "' --gtest_output= --gtest_filter=" + test + " 2>&1";
    FILE* output = popen(command.c_str(), "r");
    int count = 0;
    for (char line[256]; std::fgets(line, sizeof line, output) != nullptr;)
        count += std::string_view(line).starts_with("tepui: ") ? 1 : 0;
    EXPECT_EQ(pclose(output), 0);
    return count;
}

TEST(ProgramCache, SparesASecondRunItsCompilesAndOutlivesDamage) {
    std::string cache = testing::TempDir() + "tepui-programs-XXXXXX";
    ASSERT_NE(mkdtemp(cache.data()), nullptr);
    const char* test = "Programs.KeepTheirNamesWhileHeld:Pipelines.JoinTheValuesOfTheirPrograms";
    const int uncached = count_compiles(cache, test);
    EXPECT_GE(uncached, 3);
    EXPECT_EQ(count_compiles(cache, test), 0);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(cache)) {
        if (entry.is_regular_file())
            std::filesystem::resize_file(entry, entry.file_size() - 1);
    }
    EXPECT_EQ(count_compiles(cache, test), uncached);
    std::filesystem::remove_all(cache);
}

} // namespace
} // namespace tepui::test
