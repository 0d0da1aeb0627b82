// `tepui compile` on files in a scratch folder.
#include "tools/compile.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace tepui::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* looping_shader = R"(#version 300 es
precision highp float;
uniform int count;
out vec4 color;
void main() {
    color = vec4(0.0);
    for (int i = 0; i < count; i++)
        color = sin(color) + 1.0;
}
)";

constexpr const char* two_stages = R"([require]
GLSL >= 1.30

[vertex shader]
out float shade;
void main() { shade = float(uint(gl_VertexID)); gl_Position = gl_Vertex; }

[fragment shader]
in float shade;
void main() { gl_FragColor = vec4(shade); }

[test]
draw rect -1 -1 2 2
)";

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

class CompileCommand : public testing::Test {
protected:
    void SetUp() override {
        std::string pattern = fs::temp_directory_path() / "tepui-compile-XXXXXX";
        ASSERT_NE(mkdtemp(pattern.data()), nullptr);
        folder_ = pattern;
        fs::current_path(folder_);
    }
    void TearDown() override {
        fs::current_path(home_);
        fs::remove_all(folder_);
    }

    static std::string file(const std::string& name, const std::string& text) {
        fs::create_directories(fs::absolute(name).parent_path());
        std::ofstream(name, std::ios::binary) << text;
        return name;
    }

    static Outcome run(const CompileOptions& options) {
        testing::internal::CaptureStdout();
        testing::internal::CaptureStderr();
        const int status = run_compile(options);
        return {status, testing::internal::GetCapturedStdout(), testing::internal::GetCapturedStderr()};
    }

private:
    fs::path home_ = fs::current_path();
    fs::path folder_;
};

bool holds(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
}

TEST_F(CompileCommand, PrintsIrThatItReadsBack) {
    const Outcome first = run({.files = {file("a.frag", looping_shader)}});
    EXPECT_EQ(first.status, 0) << first.err;
    EXPECT_TRUE(holds(first.out, "loop {")) << first.out;
    const Outcome second = run({.target = "spirv", .disassemble = true, .files = {file("a.nir", first.out)}});
    EXPECT_EQ(second.status, 0) << second.err;
    EXPECT_TRUE(holds(second.out, "OpLoopMerge")) << second.out;
}

TEST_F(CompileCommand, ReadsFilesAsEditorsSaveThem) {
    const std::string expected = run({.files = {file("a.shader_test", two_stages)}}).out;
    ASSERT_TRUE(holds(expected, "shader vertex") && holds(expected, "shader fragment")) << expected;
    for (const char* line_end : {"\r\n", "\r", " \n"}) {
        std::string text = "\xef\xbb\xbf";
        for (const char c : std::string_view(two_stages))
            text += c == '\n' ? line_end : std::string(1, c);
        EXPECT_EQ(run({.files = {file("B.SHADER_TEST", text)}}).out, expected);
    }
}

TEST_F(CompileCommand, PointsAtErrorsInTheFile) {
    const Outcome outcome =
        run({.files = {file("a.shader_test",
                            "[require]\nGLSL >= 1.20\n[vertex shader]\n#line 90\n\t/* \xc3\xa9 */ @\n")}});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err,
              "a.shader_test:5:10: error: stray '@' in the shader\n\t/* \xc3\xa9 */ @\n\t        ^\n");
    EXPECT_TRUE(
        run({.files = {file("a.nir", "shader fragment\nnonsense\n")}}).err.starts_with("a.nir:2:1: error: "));
}

TEST_F(CompileCommand, CarriesOnPastBadFiles) {
    fs::create_directory("folder.vert");
    const Outcome outcome = run({.stats = true,
                                 .files = {"missing.vert", "folder.vert", file("a.txt", ""),
                                           file("wide.vert", {"v\0o\0", 4}), file("empty.shader_test", ""),
                                           file("no_main.vert", ""), file("good.frag", looping_shader)}});
    EXPECT_EQ(outcome.status, 1);
    for (const char* message :
         {"missing.vert: error: No such file", "folder.vert: error: Is a directory",
          "a.txt: error: the name must", "wide.vert: error: the file holds a NUL",
          "empty.shader_test: error: there is no shader", "no_main.vert: error: ", "6 of 7 files failed"})
        EXPECT_TRUE(holds(outcome.err, message)) << outcome.err;
    EXPECT_TRUE(outcome.out.starts_with(R"({"file": "good.frag", "stage": "fragment", "instructions": )"))
        << outcome.out;
}

TEST_F(CompileCommand, KeepsOutputsOfOneNameApart) {
    const Outcome outcome =
        run({.target = "spirv",
             .stats = true,
             .output_dir = "out",
             .files = {file("in/x/a.frag", looping_shader), file("in/y/a.frag", looping_shader),
                       file("in/y/\"b\".shader_test", two_stages)}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(holds(outcome.out, R"("in/y/\"b\".shader_test")")) << outcome.out;
    for (const char* name : {"out/x/a.frag.spv", "out/y/a.frag.spv", "out/y/\"b\".shader_test.vert.spv"})
        EXPECT_TRUE(
            holds(outcome.out, ("\"code_bytes\": " + std::to_string(fs::file_size(name)) + ",").c_str()))
            << name;
    EXPECT_EQ(run({.output_dir = "in/x/a.frag", .files = {"in/x/a.frag"}}).status, 1);
}

TEST_F(CompileCommand, ComparesStatistics) {
    const std::string before =
        file("before", R"({"file": "a", "stage": "vertex", "instructions": 100, "max_waves": 8}
{"file": "b", "stage": "vertex", "instructions": 100, "max_waves": 8}
{"file": "c", "stage": "vertex", "instructions": 7, "max_waves": 8}
)");
    const std::string after =
        file("after", R"({"file": "b", "stage": "vertex", "instructions": 110, "max_waves": 4}
{"file": "a", "stage": "vertex", "instructions": 50, "max_waves": 8}
)");
    EXPECT_EQ(run({.compare = true, .files = {before, after}}).out,
              R"(instructions helped: a vertex: 100 -> 50 (-50.00%)
instructions hurt: b vertex: 100 -> 110 (+10.00%)
max_waves hurt: b vertex: 8 -> 4 (-50.00%)
lost: c vertex

shaders in both: 2
instructions: 200 -> 160 (-20.00%), 1 helped, 1 hurt
max_waves: 16 -> 12 (-25.00%), 0 helped, 1 hurt
)");
    EXPECT_TRUE(
        run({.compare = true, .files = {before, file("bad", "\n{")}}).err.starts_with("bad:2: error: "));
}

} // namespace
} // namespace tepui::tools
