// Runs the before-and-after cases in cases/, whose format docs/passes.md describes. Besides matching the
// text, each result must validate and must do, in the interpreter, what the original did.
#include "compiler/nir/analysis/offsets.hpp"
#include "compiler/nir/analysis/trip_count.hpp"
#include "compiler/nir/analysis/uniform_expressions.hpp"
#include "compiler/nir/analysis/variable_uses.hpp"
#include "compiler/nir/interpret.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/text.hpp"
#include "compiler/nir/validate.hpp"
#include "util/debug.hpp"
#include "util/text.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <random>

namespace tepui::nir {
namespace {

struct Case {
    std::string title;
    std::string steps; // the "run" line
    std::string before;
    std::string after;
};

struct CaseFile {
    std::string declarations;
    std::vector<Case> cases;
};

CaseFile read_cases(const std::string& path) {
    CaseFile file;
    std::string* section = &file.declarations;
    std::ifstream stream(path);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with("=== ")) {
            Case& added = file.cases.emplace_back(Case{line.substr(4)});
            std::getline(stream, added.steps);
            section = &added.before;
        } else if (line == "---") {
            section = &file.cases.back().after;
        } else if (!line.empty()) {
            *section += line + "\n";
        }
    }
    return file;
}

void write_cases(const std::string& path, const CaseFile& file) {
    std::ofstream stream(path);
    stream << file.declarations;
    for (const Case& each : file.cases)
        stream << fmt::format("\n=== {}\n{}\n{}---\n{}", each.title, each.steps, each.before, each.after);
}

// Analyses answer in lines of text.

std::string report_overlaps(const Shader& shader) {
    constexpr std::array names = {"disjoint", "may alias", "equal", "contains", "contained"};
    std::vector<Value> pair;
    std::string text;
    const Derefs derefs(shader);
    for (const Instr& instr : shader.main().body) {
        if (instr.op == Op::copy_deref || instr.op == Op::load_deref)
            pair.push_back(instr.src[0]);
        if (pair.size() == 2) {
            append(text, "{}, and in reverse {}\n",
                   names.at(static_cast<size_t>(derefs.compare(pair[0], pair[1]))),
                   names.at(static_cast<size_t>(derefs.compare(pair[1], pair[0]))));
            pair.clear();
        }
    }
    return text;
}

std::string report_offsets(const Shader& shader) {
    std::string text;
    for (const Instr& instr : shader.main().body) {
        if (instr.op != Op::load_deref)
            continue;
        const auto offset = [&](Layout layout) {
            const std::optional<uint32_t> bytes =
                constant_offset(Derefs(shader), instr.src[0], {.layout = layout});
            return bytes ? std::to_string(*bytes) : "varies";
        };
        append(text, "std140 {}, std430 {}, row-major std430 {}\n", offset({Packing::std140}),
               offset({Packing::std430}), offset({Packing::std430, true}));
    }
    return text;
}

std::string report_trips(const Shader& shader) {
    TripCounter counter(shader.main());
    std::string text;
    for (const Loop& loop : find_loops(shader)) {
        const TripCount trips = counter.count(loop, 100);
        append(text, "exits {}, trips {}\n", loop.exits.size(),
               trips.at_most         ? std::to_string(*trips.at_most)
               : trips.exceeds_limit ? "over 100"
                                     : "unknown");
    }
    return text;
}

std::string report_uniform_roots(const Shader& shader) {
    std::string text;
    for (const Id id : UniformExpressions(shader.main()).roots())
        append(text, "{}\n", name(shader.main()[id].op));
    return text;
}

std::string report_uses(const Shader& shader) {
    const std::vector<VariableUse> uses = find_variable_uses(shader);
    std::string text;
    for (size_t i = 0; i < uses.size(); ++i) {
        const VariableUse& use = uses[i];
        if (use.used())
            append(text, "{}:{}{}{}{}\n", shader.variables[i].name, use.read ? " read" : "",
                   use.written ? " written" : "", use.indirect ? " indirect" : "",
                   use.constant ? fmt::format(" always {:#x}", (*use.constant)[0]) : "");
    }
    return text;
}

const std::map<std::string_view, std::string (*)(const Shader&)> reports = {
    {"overlaps", report_overlaps}, {"offsets", report_offsets},
    {"trips", report_trips},       {"uniform-roots", report_uniform_roots},
    {"uses", report_uses},         {"whole", [](const Shader& shader) { return print(shader); }},
};

// Small whole numbers, which serve as counts and indices, except in the odd input slots: those hold floats.
Machine random_machine(unsigned seed) {
    std::minstd_rand random(seed + 1);
    const auto words = [&] {
        std::vector<uint32_t> buffer(256);
        for (uint32_t& word : buffer)
            word = random() % 4;
        return buffer;
    };
    Machine machine;
    machine.inputs.resize(3);
    for (Machine::Slots& vertex : machine.inputs) {
        for (size_t slot = 0; slot < vertex.size(); ++slot) {
            for (uint32_t& word : vertex[slot])
                word = slot % 2 ? std::bit_cast<uint32_t>(static_cast<float>(random() % 17) / 4 - 2)
                                : random() % 4;
        }
    }
    machine.uniforms = words();
    for (unsigned i = 0; i < 8; ++i) {
        machine.uniform_buffers.push_back(words());
        machine.storage_buffers.push_back(words());
    }
    return machine;
}

void expect_same_behaviour(const Shader& before, const Shader& after) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        Machine expected = random_machine(seed);
        Machine actual = expected;
        ASSERT_EQ(interpret(before, expected), "");
        ASSERT_EQ(interpret(after, actual), "");
        ASSERT_EQ(actual.discarded, expected.discarded) << "seed " << seed;
        ASSERT_TRUE(actual.storage_buffers == expected.storage_buffers) << "seed " << seed;
        ASSERT_TRUE(actual.emitted == expected.emitted) << "seed " << seed;
        const bool has_outputs = !expected.discarded && before.stage() != Stage::geometry;
        ASSERT_TRUE(!has_outputs || actual.outputs == expected.outputs) << "seed " << seed;
    }
}

std::string run_case(const std::string& declarations, const Case& test) {
    std::string error;
    const std::unique_ptr<Shader> before =
        parse(test.before.starts_with("shader ") ? test.before
                                                 : declarations + "function @main {\n" + test.before + "}\n",
              error);
    if (!before) {
        ADD_FAILURE() << error;
        return "";
    }
    const std::unique_ptr<Shader> shader = before->clone();
    PassOptions options;
    bool same_results = true;
    std::string report;
    std::istringstream steps(test.steps.substr(std::string_view("run").size()));
    for (std::string step; error.empty() && steps >> step;) {
        PassContext pass(*shader, options);
        if (step == "optimize")
            pass.error = optimize(*shader, options);
        else if (step == "lower")
            lower(*shader, options);
        else if (step == "+16-bit")
            options.narrow_mediump = true;
        else if (step == "+select")
            options.max_select_slots = 4;
        else if (step == "+window")
            options.window_transform = 64;
        else if (step == "+results-differ")
            same_results = false;
        else if (reports.contains(step))
            report = reports.at(step)(*shader);
        else if (!run_pass(step, pass))
            ADD_FAILURE() << "there is no pass named " << step;
        error = pass.error;
        EXPECT_EQ(validate(*shader), "") << "after " << step;
    }
    if (!error.empty())
        return "error: " + error + "\n";
    if (print(*shader) == print(*before))
        return report.empty() ? "unchanged\n" : report;
    if (same_results)
        expect_same_behaviour(*before, *shader);
    return report.empty() ? print(*shader, shader->main()) : report;
}

std::vector<std::string> case_files() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(CASES_FOLDER))
        names.push_back(entry.path().stem());
    std::sort(names.begin(), names.end());
    return names;
}

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, GiveTheTextThatFollowsThem) {
    const std::string path = fmt::format("{}/{}.txt", CASES_FOLDER, GetParam());
    CaseFile file = read_cases(path);
    ASSERT_FALSE(file.cases.empty());
    const bool update = !setting("UPDATE_CASES").empty();
    for (Case& test : file.cases) {
        SCOPED_TRACE(test.title);
        const std::string result = run_case(file.declarations, test);
        if (update)
            test.after = result;
        EXPECT_EQ(result, test.after);
    }
    if (update)
        write_cases(path, file);
}

INSTANTIATE_TEST_SUITE_P(Passes, Cases, testing::ValuesIn(case_files()),
                         [](const auto& file) { return file.param; });

} // namespace
} // namespace tepui::nir
