// Range analysis against the constant folder: over random expressions and awkward inputs, no value is ever
// outside its range.
#include "compiler/nir/analysis/ranges.hpp"
#include "compiler/nir/evaluate.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace tepui::nir {
namespace {

uint32_t awkward_word(std::minstd_rand& random) {
    constexpr std::array floats = {0.0F,   1.0F,   0.5F,  0.1F,     3.0F, 255.0F,
                                   1e-30F, 1e-40F, 3e38F, INFINITY, NAN};
    constexpr std::array integers = {0U, 1U, 2U, 7U, 31U, 32U, 255U, 0x10000U, 0x7fffffffU, 0x80000000U};
    const bool negative = random() % 3 == 0;
    if (random() % 2)
        return std::bit_cast<uint32_t>(floats[random() % floats.size()]) | uint32_t{negative} << 31;
    return integers[random() % integers.size()] * (negative ? ~0U : 1U);
}

// Scalar operations on 32-bit words.
std::vector<Op> word_operations() {
    std::vector<Op> ops;
    for (unsigned i = 0; i < op_count; ++i) {
        const auto op = static_cast<Op>(i);
        const OpInfo& row = info(op);
        if (is_alu(op) && row.result != 'b' && row.sources[0] != 'b' &&
            !(row.traits & (op_horizontal | op_to16 | op_to32)))
            ops.push_back(op);
    }
    return ops;
}

Function random_expressions(std::minstd_rand& random) {
    static const std::vector<Op> ops = word_operations();
    Function function{.body = {Instr(), Instr(Op::load_input, 1), Instr(Op::load_input, 1)}};
    for (unsigned i = 0; i < 3; ++i)
        function.body.emplace_back(Op::constant, 1).constant[0] = awkward_word(random);
    while (function.size() < 40) {
        Instr instr(ops[random() % ops.size()], 1);
        for (unsigned i = 0; i < info(instr.op).source_count; ++i)
            instr.src[i] = function.value(1 + random() % (function.size() - 1));
        function.body.push_back(instr);
    }
    return function;
}

bool is_within(const Ranges& ranges, Value value, uint32_t bits) {
    const IntRange integers = ranges.as_int(value);
    const FloatRange floats = ranges.as_float(value);
    const auto integer = static_cast<int32_t>(bits);
    const auto real = std::bit_cast<float>(bits);
    if (integer < integers.low || integer > integers.high)
        return false;
    if (std::isnan(real))
        return floats.maybe_nan;
    return real >= floats.low && real <= floats.high && (!floats.integral || std::trunc(real) == real);
}

TEST(Ranges, HoldEveryValue) {
    for (unsigned seed = 1; seed <= 3000; ++seed) {
        std::minstd_rand random(seed);
        const Function function = random_expressions(random);
        const Ranges ranges(function);
        std::vector<Constant> values(function.size());
        for (unsigned trial = 0; trial < 6; ++trial) {
            for (Id id = 1; id < function.size(); ++id) {
                const Instr& instr = function[id];
                std::array<Constant, 4> sources{};
                for (unsigned i = 0; i < info(instr.op).source_count; ++i)
                    sources[i] = values[instr.src[i].id()];
                if (is_alu(instr.op))
                    values[id] = evaluate(instr, 32, sources);
                else
                    values[id] = instr.op == Op::constant ? instr.constant : Constant{awkward_word(random)};
                ASSERT_TRUE(is_within(ranges, function.value(id), values[id][0]))
                    << "seed " << seed << ": " << name(instr.op) << std::hex << " of " << sources[0][0]
                    << " and " << sources[1][0] << " gave " << values[id][0];
            }
        }
    }
}

} // namespace
} // namespace tepui::nir
