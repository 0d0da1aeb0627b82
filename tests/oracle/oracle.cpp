// Interprets a program before the optimiser and after each of its passes, and shrinks programs that fail.
#include "oracle.hpp"

#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/interpret.hpp"
#include "compiler/nir/passes/schedule.hpp"
#include "compiler/nir/validate.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <stdexcept>

namespace tepui::oracle {
namespace {

// The linker would give the two aliasing blocks a slot each, and the interpreter a buffer each. So the blocks
// are placed here, by binding; the linker is checked through the driver.
std::unique_ptr<nir::Shader> compile_placed(const Program& program, bool algebraic_rules) {
    glsl::CompiledShader compiled =
        glsl::compile(program.source, nir::Stage::compute, {.algebraic_rules = algebraic_rules});
    if (!compiled.nir)
        throw std::runtime_error(glsl::info_log(compiled.diagnostics));
    for (nir::Variable& variable : compiled.nir->variables) {
        if (variable.mode == nir::Mode::uniform_buffer || variable.mode == nir::Mode::storage_buffer)
            variable.slot = variable.binding;
    }
    return std::move(compiled.nir);
}

Words run_interpreter(const nir::Shader& shader, const Program& program) {
    nir::Machine machine;
    machine.uniform_buffers = {program.uniforms};
    machine.storage_buffers = {program.storage};
    std::string problem = nir::validate(shader);
    if (problem.empty())
        problem = nir::interpret(shader, machine);
    if (!problem.empty())
        throw std::runtime_error(problem);
    return machine.storage_buffers[0];
}

class Comparison final : nir::PassObserver {
public:
    explicit Comparison(const Program& program) : program_(program) {}

    Fault run(const Subjects& subjects) {
        try {
            run_steps(subjects);
            return {};
        } catch (const std::runtime_error& error) {
            return {step_, error.what()};
        }
    }

private:
    void run_steps(const Subjects& subjects) {
        expected_ = run_interpreter(*compile_placed(program_, false), program_);
        step_ = "rules";
        const std::unique_ptr<nir::Shader> shader = compile_placed(program_, true);
        after_pass("rules", *shader);

        // The options that differ between back ends take turns.
        const nir::PassOptions options = {.observer = this, .max_select_slots = program_.storage[0] % 2 * 8};
        if (const std::string limit = nir::optimize(*shader, options); !limit.empty())
            throw std::runtime_error(limit);
        nir::lower(*shader, options);
        if (subjects.extra_pass)
            subjects.extra_pass(*shader);
        after_pass(subjects.extra_pass ? "extra pass" : "lower", *shader);
        if (subjects.driver) {
            step_ = "driver";
            compare(subjects.driver(program_));
        }
    }

    void after_pass(std::string_view pass, const nir::Shader& shader) override {
        step_ = pass;
        compare(run_interpreter(shader, program_));
    }

    void compare(const Words& got) const {
        const auto [wrong, right] = std::mismatch(got.begin(), got.end(), expected_.begin());
        if (wrong != got.end())
            throw std::runtime_error(
                fmt::format("word {} is {:#x}, not {:#x}", wrong - got.begin(), *wrong, *right));
    }

    const Program& program_;
    Words expected_;
    std::string step_ = "reference";
};

// Where the statement that starts at a line ends: at the first line end with its braces balanced.
size_t end_of_statement(std::string_view source, size_t start) {
    int open = 0;
    for (size_t at = start; at < source.size() && open >= 0; at++) {
        open += source[at] == '{' ? 1 : source[at] == '}' ? -1 : 0;
        if (source[at] == '\n' && open == 0)
            return at + 1;
    }
    return start;
}

} // namespace

Fault check(const Program& program, const Subjects& subjects) {
    return Comparison(program).run(subjects);
}

Program reduce(Program program, const Subjects& subjects) {
    const std::string step = check(program, subjects).step;
    const size_t first_line = program.source.find("\nvoid keep") + 1;
    for (size_t size_before = 0; size_before != program.source.size();) {
        size_before = program.source.size();
        for (size_t start = first_line; start < program.source.find("void main");) {
            Program smaller = program;
            smaller.source.erase(start, end_of_statement(program.source, start) - start);
            if (smaller.source != program.source && check(smaller, subjects).step == step)
                program = std::move(smaller);
            else
                start = program.source.find('\n', start) + 1;
        }
    }
    return program;
}

} // namespace tepui::oracle
