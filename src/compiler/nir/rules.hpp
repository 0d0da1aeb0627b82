// Algebraic rules. rule_table.hpp lists them as text, which is parsed while Tepui is being compiled.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::nir {

// One node of an expression in prefix order: an operation's operands follow it.
struct RuleNode {
    enum class Kind : uint8_t { operation, any, constant, power_of_two, undefined, integer, real, boolean };

    Kind kind = Kind::any;
    Op op = Op::nop;  // what the matching value's instruction must be; nop if anything will do
    uint8_t size = 1; // nodes in this subtree
    int8_t value = 0; // a variable's number, an integer, or twice a real (with -128 for -0.0)

    constexpr bool is_literal() const { return kind >= Kind::integer; }
    uint32_t literal_bits(unsigned bit_size) const;
};

struct Rule {
    static constexpr unsigned max_variables = 4;

    bool exact = true;
    std::array<Op, 2> source_ops{};   // of the pattern's first two operands, to reject most rules quickly
    std::array<RuleNode, 12> nodes{}; // the pattern, then its replacement

    const RuleNode* pattern() const { return nodes.data(); }
    const RuleNode* replacement() const { return &nodes[nodes[0].size]; }
};

std::span<const Rule> all_rules();

// Builds what the first matching rule puts in place of an ALU instruction. None if no rule matches.
Value apply_rules(Builder& b, const Instr& instr);

} // namespace tepui::nir
