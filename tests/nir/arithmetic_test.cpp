// The value of each kind of operation, and a property test of every algebraic rule.
#include "compiler/nir/evaluate.hpp"
#include "compiler/nir/interpret.hpp"
#include "compiler/nir/replay.hpp"
#include "compiler/nir/rule_table.hpp"
#include "compiler/nir/rules.hpp"
#include "compiler/nir/validate.hpp"
#include "nir/parsed.hpp"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

namespace tepui::nir {
namespace {

std::string folded(std::string_view operation) {
    const auto shader = parsed(
        in_main("%r = " + std::string(operation) + "\ncall @keep, %r", "shader fragment") + "function @keep");
    rewrite(*shader, shader->main());
    const std::string text = print(*shader, shader->main());
    return text.substr(text.find(", ") + 2, text.size() - text.find(", ") - 3);
}

TEST(Evaluate, KnownValues) {
    constexpr auto cases = std::to_array<std::pair<const char*, const char*>>({
        {"fround_even (0.5, 1.5, -2.5)", "(0, 2.0, -2.0)"},
        {"ffract -1.25", "0.75"},
        {"fmod -1.0, 3.0", "2.0"},
        {"fsat (0x7fc00000, 7.0)", "(0, 1.0)"},
        {"fmin (0x7fc00000, 2.0, 0.0), (1.0, 0x7fc00000, -0.0)", "(1.0, 2.0, 0x80000000)"},
        {"flrp 2.0, 4.0, 0.25", "2.5"},
        {"fdot (1.0, 2.0, 3.0), (4.0, 5.0, 6.0)", "32.0"},
        {"frexp_sig 12.0", "0.75"},
        {"frexp_exp 12.0", "4"},
        {"ldexp 0.75, -2", "0.1875"},
        {"f2i (-1.9, 1e20, 0x7fc00000)", "(-1, 0x7fffffff, 0)"},
        {"f2u (-1.0, 4294967040.0)", "(0, -256)"},
        {"fadd 2048.0h, 1.0h", "2048.0h"},
        {"f2f16 0.1", "0.099975586h"},
        {"fne 0x7fc00000, 0x7fc00000", "true"},
        {"idiv (0x80000000, -7, 1), (-1, 2, 0)", "(0x80000000, -3, -1)"},
        {"irem -7, 2", "-1"},
        {"ishr -8, 33", "-4"},
        {"imul_high -2, 3", "-1"},
        {"umul_high -1, 4", "3"},
        {"ifind_msb (-1, -9, 9)", "(-1, 3, 3)"},
        {"bit_reverse 0x40000000", "2"},
        {"ibfe (0xf0, 0xf0, -1), (4, 4, 0), (4, 5, 32)", "(-1, 15, -1)"},
        {"bfi (0xff, 5), (2, 9), (4, 0), (3, 32)", "(175, 9)"},
        {"pack_snorm_4x8 (-1.0, 0.5, 0.0, 0.0)", "16513"},
        {"unpack_snorm_2x16 0x7fff8000", "(-1.0, 1.0)"},
        {"unpack_half_2x16 0xc0003c00", "(1.0, -2.0)"},
        {"ball (true, false)", "false"},
        {"bany (true, false)", "true"},
    });
    for (const auto& [operation, result] : cases)
        EXPECT_EQ(folded(operation), result) << operation;
}

TEST(Evaluate, IgnoresAndKeepsTheHostsRoundingMode) {
    const Instr divide(Op::fdiv, 1);
    const std::array sources = {Constant{std::bit_cast<uint32_t>(1.0F)},
                                Constant{std::bit_cast<uint32_t>(3.0F)}};
    std::fesetround(FE_TOWARDZERO);
    const uint32_t third = evaluate(divide, 32, sources)[0];
    EXPECT_EQ(std::fegetround(), FE_TOWARDZERO);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(third, 0x3eaaaaabU);
}

constexpr auto ordinary_floats = std::to_array({0.25F, 0.5F, 1.0F, 1.5F, 2.0F, 3.0F, -0.75F, -1.0F, -2.5F});
constexpr auto special_floats =
    std::to_array({0.0F, -0.0F, NAN, INFINITY, -INFINITY, 1e-40F, 3e38F, -1e-30F});
constexpr auto edge_integers =
    std::to_array<uint32_t>({0, 1, 2, 3, 31, 32, 0x7fffffff, 0x80000000, ~1U, ~0U});

// Writes a rule's pattern out without simplifying it, over inputs and constants drawn for the occasion.
class RuleInstance {
public:
    RuleInstance(const Rule& rule, std::minstd_rand& random) : rule_(rule), random_(random) {
        shader.exactness_known = true;
        function().body.emplace_back();
        const bool on_booleans = std::ranges::any_of(
            rule.nodes, [](const RuleNode& node) { return node.kind == RuleNode::Kind::boolean; });
        Value result = expression(rule.pattern(), 'u', on_booleans ? 1 : 32);
        if (const unsigned bits = function().shape(result).bits; bits != 32)
            result = add(Instr(bits == 1 ? Op::b2i : Op::f2f32, 2, {result}));
        add(Instr(Op::store_output, {}, {result}));
        compact(function());
    }

    Constant run() {
        EXPECT_EQ(interpret(shader, machine_), "");
        return machine_.outputs[0];
    }

    Shader shader{Stage::fragment};

private:
    Function& function() {
        return shader.functions[shader.functions.empty() ? shader.add_function("main") : 0];
    }

    Value add(const Instr& instr) {
        function().body.push_back(instr);
        return {function().size() - 1, 2};
    }

    uint32_t draw(RuleNode::Kind kind, char letter) {
        if (kind == RuleNode::Kind::power_of_two)
            return 1U << random_() % 32;
        if (letter != 'f')
            return random_() % 3 ? edge_integers[random_() % edge_integers.size()]
                                 : static_cast<uint32_t>(random_());
        const bool special = rule_.exact && random_() % 2;
        return std::bit_cast<uint32_t>(special ? special_floats[random_() % special_floats.size()]
                                               : ordinary_floats[random_() % ordinary_floats.size()]);
    }

    Value leaf(const RuleNode& node, char letter, unsigned bits) {
        Instr instr(node.op == Op::nop ? Op::load_input : node.op, {2, bits});
        const Constant drawn = {draw(node.kind, letter), draw(node.kind, letter)};
        if (node.is_literal())
            instr.constant = {node.literal_bits(bits), node.literal_bits(bits)};
        else if (node.op == Op::constant)
            instr.constant = drawn;
        if (node.op != Op::nop)
            return add(instr);
        instr.io.slot = static_cast<uint8_t>(node.value);
        machine_.inputs[0][instr.io.slot] = drawn;
        if (bits != 1)
            return add(instr);
        instr.shape.bits = 32;
        const Value words = add(instr);
        return add(Instr(Op::ult, {2, 1}, {words, Value(words.id(), 2, 0b00'01)}));
    }

    Value expression(const RuleNode* node, char letter, unsigned bits) {
        if (node->is_literal())
            return leaf(*node, letter, bits);
        if (node->kind != RuleNode::Kind::operation) {
            Value& variable = variables_[node->value];
            return variable = variable ? variable : leaf(*node, letter, bits);
        }
        const OpInfo& op = info(node->op);
        const bool keeps_size = op.result != 'b' && !has_trait(node->op, op_to16);
        const unsigned source_bits = node->op == Op::f2f32 ? 16 : keeps_size ? bits : 32;
        Instr instr(node->op);
        const RuleNode* operand = node + 1;
        for (unsigned i = 0; i < op.source_count; ++i, operand += operand->size)
            instr.src[i] = expression(operand, op.sources[i], op.sources[i] == 'b' ? 1 : source_bits);
        instr.shape = implied_shape(shader, function(), instr);
        return add(instr);
    }

    const Rule& rule_;
    std::minstd_rand& random_;
    Machine machine_;
    std::array<Value, Rule::max_variables> variables_;
};

bool agrees(const Rule& rule, uint32_t before, uint32_t after) {
    const auto a = std::bit_cast<float>(before);
    const auto b = std::bit_cast<float>(after);
    const bool gives_float =
        info(rule.pattern()->op).result == 'f' || (!rule.exact && rule.pattern()->op == Op::bcsel);
    if (before == after || !gives_float)
        return before == after;
    // An inexact rule owes nothing outside its operations' domains.
    return rule.exact ? std::isnan(a) && std::isnan(b)
                      : !std::isfinite(a) || std::abs(a - b) <= 1e-5F * std::abs(a);
}

// Whether the rule applies, and never changes a result.
testing::AssertionResult holds(const Rule& rule) {
    std::minstd_rand random(1); // NOLINT(cert-msc*): a fixed seed keeps the test repeatable
    const bool has_undef =
        std::ranges::any_of(rule.nodes, [](const RuleNode& node) { return node.op == Op::undef; });
    for (int round = 0; round < 150; ++round) {
        RuleInstance instance(rule, random);
        Function& function = instance.shader.main();
        const Function written = function;
        const Constant before = instance.run();
        rewrite(instance.shader, function);
        const Constant after = instance.run();
        if (round == 0 && (!validate(instance.shader).empty() ||
                           print(instance.shader, written) == print(instance.shader, function)))
            return testing::AssertionFailure() << "did not apply:\n" << print(instance.shader);
        // The interpreter's undef is 0, but any other value will do.
        for (const unsigned i : {0, 1})
            if (!agrees(rule, before[i], after[i]) && !(has_undef && before[i] == 0))
                return testing::AssertionFailure()
                       << std::hex << before[i] << " became " << after[i] << " in\n"
                       << print(instance.shader, written);
    }
    return testing::AssertionSuccess();
}

TEST(Rules, EachAppliesAndKeepsResults) {
    for (size_t i = 0; i < all_rules().size(); ++i)
        EXPECT_TRUE(holds(all_rules()[i])) << rule_texts[i];
}

TEST(Rules, TheCheckRefusesAnInexactRuleThatClaimsToBeExact) {
    for (const std::string_view text : {"fadd(a, 0.0) ~> a", "fsub(a, a) ~> 0.0", "fmul(a, 0.0) ~> 0.0"}) {
        Rule rule =
            all_rules()[static_cast<size_t>(std::ranges::find(rule_texts, text) - rule_texts.begin())];
        rule.exact = true;
        EXPECT_FALSE(holds(rule)) << text;
    }
}

} // namespace
} // namespace tepui::nir
