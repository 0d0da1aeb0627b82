// Runs the oracle on a range of seeds, for runs longer than the tests'.
#include "driver.hpp"
#include "oracle.hpp"
#include "util/text.hpp"

#include <charconv>
#include <optional>

namespace tepui::oracle {
namespace {

constexpr const char* usage = R"(usage: oracle print|interpret|driver FIRST_SEED COUNT
  print      writes the programs
  interpret  compares the interpreter's results before and after each pass
  driver     also compares the result on Tepui's driver; start it with 'tepui run --'
A program that fails is reduced and printed.
)";

std::optional<uint32_t> read_number(std::string_view text) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

int check_seeds(uint32_t first, uint32_t count, const Subjects& subjects) {
    uint32_t failures = 0;
    for (uint32_t seed = first; seed != first + count; seed++) {
        const Program program = generate(seed);
        const Fault fault = check(program, subjects);
        if (fault.step.empty())
            continue;
        failures++;
        fmt::print("// seed {}: {}: {}\n", seed, fault.step, fault.detail);
        std::fflush(stdout);
        // Any program that does not compile fails at the reference, so that fault cannot be reduced.
        fmt::print("{}\n", fault.step == "reference" ? "" : reduce(program, subjects).source);
    }
    fmt::print("{} agreed, {} failed\n", count - failures, failures);
    return failures == 0 ? 0 : 1;
}

int run(std::string_view mode, uint32_t first, uint32_t count) {
    if (mode == "interpret")
        return check_seeds(first, count, {});
    if (mode == "driver") {
        const Driver driver;
        fmt::print("{}\n", Driver::renderer());
        return check_seeds(first, count, {.driver = Driver::run});
    }
    for (uint32_t i = 0; i < count; i++)
        fmt::print("{}", generate(first + i).source);
    return 0;
}

} // namespace
} // namespace tepui::oracle

int main(int argc, char** argv) {
    using namespace tepui::oracle;
    const std::string_view mode = argc == 4 ? argv[1] : "";
    const bool known = mode == "print" || mode == "interpret" || mode == "driver";
    const std::optional<uint32_t> first = known ? read_number(argv[2]) : std::nullopt;
    const std::optional<uint32_t> count = known ? read_number(argv[3]) : std::nullopt;
    if (!first || !count) {
        std::fputs(usage, stderr);
        return 2;
    }
    try {
        return run(mode, *first, *count);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "oracle: %s\n", error.what());
        return 1;
    }
}
