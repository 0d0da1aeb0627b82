// How CPU time and peak memory grow with a shader's size, from GLSL text to SPIR-V.
// Usage: compiler_scaling [STATEMENTS]. Each kind of shader is measured at that size and at ten times it.
#include "compiler/glsl/link.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/shader.hpp"
#include "compiler/spirv/spirv.hpp"
#include "util/text.hpp"

#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

namespace {

size_t heap_bytes = 0;
size_t peak_heap_bytes = 0;

} // namespace

void* operator new(size_t size) {
    void* block = std::malloc(size);
    if (!block)
        throw std::bad_alloc();
    heap_bytes += size_t{malloc_usable_size(block)};
    peak_heap_bytes = std::max(peak_heap_bytes, heap_bytes);
    return block;
}

void operator delete(void* block) noexcept {
    heap_bytes -= malloc_usable_size(block);
    std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept {
    operator delete(block);
}

namespace tepui {
namespace {

// In the patterns, {0} is a statement's number. All of `first` come before all of `then`.
struct ShaderKind {
    std::string_view name;
    std::string_view functions;
    std::string_view first;
    std::string_view then;
};

constexpr auto shader_kinds = std::to_array<ShaderKind>({
    {"straight-line code", "", "x = sin(x.yzwx * {0}.5) + u;\n", ""},
    {"many branches", "", "if (x.y > {0}.5) x = texture(map, x.xy); else x += u;\n", ""},
    {"many variables", "", "vec4 v{0} = x * {0}.5 + u;\n", "x = x.yzwx * v{0};\n"},
    {"variables across branches", "", "vec4 v{0} = x * {0}.5;\n",
     "if (x.y > {0}.5) v{0} = sin(x); x += v{0};\n"},
    {"many arrays", "", "vec4 v{0}[2] = vec4[](x, u * {0}.5);\n", "x += v{0}[n];\n"},
    {"many loops", "", "for (int i = 0; i < 2; i++) x = sin(x) + {0}.5;\n",
     "for (int i = 0; i < n; i++) x = cos(x) + {0}.5;\n"},
    {"many calls", "vec4 f{0}(vec4 x) {{ if (x.y > {0}.5) return u; return sin(x); }}\n", "x = f{0}(x);\n",
     ""},
    {"many exits", "", "if (x.y > {0}.5) {{ color = x; return; }} x = sin(x);\n", ""},
});

std::string shader_text(const ShaderKind& kind, unsigned statements) {
    std::string text =
        "#version 300 es\nprecision highp float;\n"
        "uniform vec4 u; uniform int n; uniform sampler2D map; in vec4 start; out vec4 color;\n";
    const auto repeat = [&](std::string_view pattern) {
        for (unsigned i = 0; i < statements; ++i)
            append(text, fmt::runtime(pattern), i);
    };
    repeat(kind.functions);
    text += "void main() {\nvec4 x = start;\n";
    repeat(kind.first);
    repeat(kind.then);
    return text + "color = x;\n}\n";
}

void compile_to_spirv(const std::string& text) {
    const glsl::CompiledShader compiled = glsl::compile(text, nir::Stage::fragment, {});
    if (!compiled.diagnostics.empty())
        throw std::runtime_error(compiled.diagnostics.front().message);
    const std::array attached = {&compiled};
    const glsl::LinkResult linked = glsl::link(attached, {.separable = true}, {});
    if (!linked.program)
        throw std::runtime_error(linked.log);
    spirv::translate(*linked.program->shaders[static_cast<size_t>(nir::Stage::fragment)], {});
}

double cpu_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

struct Cost {
    std::string text;
    double milliseconds = 1e9; // the least of all runs
    double kibibytes = 0;

    void measure() {
        const size_t before = peak_heap_bytes = heap_bytes;
        const double start = cpu_milliseconds();
        compile_to_spirv(text);
        milliseconds = std::min(milliseconds, cpu_milliseconds() - start);
        kibibytes = static_cast<double>(peak_heap_bytes - before) / 1024;
    }
};

void report(unsigned statements) {
    constexpr unsigned runs = 20;
    std::printf("%-26s %9s %9s %6s %9s %9s %6s\n", "", "ms", "ms, x10", "ratio", "KiB", "KiB, x10", "ratio");
    for (const ShaderKind& kind : shader_kinds) {
        Cost small{shader_text(kind, statements)};
        Cost large{shader_text(kind, statements * 10)};
        for (unsigned run = 0; run < runs; ++run) {
            small.measure();
            large.measure();
        }
        std::printf("%-26s %9.2f %9.2f %6.1f %9.0f %9.0f %6.1f\n", std::string(kind.name).c_str(),
                    small.milliseconds, large.milliseconds, large.milliseconds / small.milliseconds,
                    small.kibibytes, large.kibibytes, large.kibibytes / small.kibibytes);
    }
}

} // namespace
} // namespace tepui

int main(int argc, char** argv) {
    // Otherwise malloc returns large blocks to the kernel, and only the large shader pays to fault them in
    // again.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    try {
        tepui::report(argc > 1 ? std::stoul(argv[1]) : 500);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "compiler_scaling: %s\n", failure.what());
        return 1;
    }
    return 0;
}
