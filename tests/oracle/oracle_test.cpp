// Generated programs agree everywhere, and the check notices when they do not.
#include "compiler/nir/shader.hpp"
#include "driver.hpp"
#include "oracle.hpp"

#include <gtest/gtest.h>

namespace tepui::oracle {
namespace {

void expect_agreement(uint32_t first, uint32_t count, const Subjects& subjects) {
    for (uint32_t seed = first; seed < first + count; seed++) {
        const Fault fault = check(generate(seed), subjects);
        EXPECT_EQ(fault.step, "") << "seed " << seed << ": " << fault.detail;
    }
}

TEST(Oracle, EveryPassKeepsTheResult) {
    expect_agreement(1000, 300, {});
}

TEST(Oracle, TheDriverAgreesWithTheInterpreter) {
    const Driver driver;
    expect_agreement(0, 200, {.driver = Driver::run});
}

// x / 4 => x >> 2, which is wrong only for negative x that 4 does not divide.
void divide_by_shifting(nir::Shader& shader) {
    nir::Function& function = shader.main();
    nir::Value two;
    for (nir::Id id = 1; id < function.size(); id++) {
        nir::Instr& instr = function[id];
        if (instr.op == nir::Op::constant && instr.shape.bits == 32 && instr.constant[0] == 2)
            two = nir::Value(id, 1);
        if (two && instr.op == nir::Op::idiv && function.uniform_constant(instr.src[1]) == 4U) {
            instr.op = nir::Op::ishr;
            instr.src[1] = nir::Value(two.id(), instr.shape.components, 0);
        }
    }
}

TEST(Oracle, CatchesAndReducesAWrongRule) {
    const Subjects subjects = {.extra_pass = divide_by_shifting};
    uint32_t seed = 0;
    while (check(generate(seed), subjects).step.empty())
        ASSERT_LT(++seed, 300U);
    const Program program = generate(seed);
    const Program reduced = reduce(program, subjects);
    const Fault fault = check(reduced, subjects);
    EXPECT_EQ(fault.step, "extra pass");
    EXPECT_TRUE(fault.detail.starts_with("word ")) << fault.detail;
    EXPECT_LT(reduced.source.size(), program.source.size());
    EXPECT_NE(reduced.source.find(" / "), std::string::npos);
}

} // namespace
} // namespace tepui::oracle
