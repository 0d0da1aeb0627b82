// Parses the rule table at compile time, and matches its rules through swizzles.
#include "compiler/nir/rules.hpp"

#include "compiler/nir/rule_table.hpp"
#include "util/bits.hpp"
#include "util/half.hpp"

namespace tepui::nir {
namespace {

using NodeKind = RuleNode::Kind;
constexpr int8_t negative_zero = -128;

class RuleParser {
public:
    consteval explicit RuleParser(std::string_view text) : rest_(text) {}

    consteval Rule parse() {
        expression();
        rule_.exact = token() == "=>";
        expression();
        rule_.source_ops[0] = rule_.nodes[1].op;
        if (info(rule_.nodes[0].op).source_count > 1)
            rule_.source_ops[1] = rule_.nodes[1 + rule_.nodes[1].size].op;
        return rule_;
    }

private:
    consteval std::string_view token() {
        constexpr std::string_view separators = " (),";
        rest_.remove_prefix(rest_.find_first_not_of(separators));
        const std::string_view word = rest_.substr(0, rest_.find_first_of(separators));
        rest_.remove_prefix(word.size());
        return word;
    }

    // One digit, with an optional sign and an optional ".0" or ".5".
    static consteval RuleNode number(std::string_view word) {
        const int sign = word[0] == '-' ? -1 : 1;
        const int whole = word[sign < 0] - '0';
        if (word.find('.') == std::string_view::npos)
            return {NodeKind::integer, Op::constant, 1, static_cast<int8_t>(sign * whole)};
        const int halves = sign * (whole * 2 + (word.back() == '5'));
        return {NodeKind::real, Op::constant, 1,
                word == "-0.0" ? negative_zero : static_cast<int8_t>(halves)};
    }

    static consteval RuleNode node(std::string_view word) {
        const auto variable = static_cast<int8_t>(word.back() - 'a');
        switch (word[0]) {
        case '#': return {NodeKind::constant, Op::constant, 1, variable};
        case '^': return {NodeKind::power_of_two, Op::constant, 1, variable};
        case '?': return {NodeKind::undefined, Op::undef, 1, variable};
        default: break;
        }
        if (word[0] <= '9')
            return number(word);
        if (word == "true" || word == "false")
            return {NodeKind::boolean, Op::constant, 1, word == "true"};
        if (word.size() == 1)
            return {NodeKind::any, Op::nop, 1, variable};
        unsigned op = 0;
        while (op_table.at(op).name[0] != word[0] || name(static_cast<Op>(op)) != word)
            ++op;
        return {NodeKind::operation, static_cast<Op>(op)};
    }

    consteval void expression() {
        const unsigned at = used_++;
        RuleNode& root = rule_.nodes.at(at) = node(token());
        for (unsigned i = 0; root.kind == NodeKind::operation && i < info(root.op).source_count; ++i)
            expression();
        root.size = static_cast<uint8_t>(used_ - at);
    }

    std::string_view rest_;
    Rule rule_;
    unsigned used_ = 0;
};

constexpr uint64_t op_bit(Op op) {
    return uint64_t{op != Op::nop} << static_cast<unsigned>(op) % 64;
}

struct RuleIndex {
    std::array<Rule, rule_texts.size()> rules;
    std::array<uint16_t, op_count + 1> first{}; // by opcode
    // By opcode: the opcodes, modulo 64, that its rules want as one of the first two sources.
    std::array<uint64_t, op_count> wanted{};
};

consteval RuleIndex index_rules() {
    RuleIndex index;
    unsigned op = 0;
    for (size_t i = 0; i < rule_texts.size(); ++i) {
        index.rules[i] = RuleParser(rule_texts[i]).parse();
        // A rule out of the opcodes' order runs off the end of the array, which stops the build.
        while (op != static_cast<unsigned>(index.rules[i].nodes[0].op))
            index.first.at(++op) = static_cast<uint16_t>(i);
        for (const Op source : index.rules[i].source_ops)
            index.wanted[op] |= op_bit(source);
    }
    while (op < op_count)
        index.first[++op] = rule_texts.size();
    return index;
}
constexpr RuleIndex rule_index = index_rules();

class Match {
public:
    Match(Builder& builder, bool exact_rule) : b_(builder), exact_rule_(exact_rule) {}

    bool operands(const RuleNode* node, const Instr& instr, Value view, bool swapped) {
        if (instr.exact() && !exact_rule_)
            return false;
        const RuleNode* operand = node + 1;
        for (unsigned i = 0; i < info(instr.op).source_count; ++i, operand += operand->size)
            if (!value(operand, instr.src[swapped && i < 2 ? 1 - i : i].through(view)))
                return false;
        return true;
    }

    // `shape` is what a literal takes if there is no other operand to go by.
    Value build(const RuleNode* node, Shape shape) {
        if (node->is_literal()) {
            const uint32_t bits = node->literal_bits(shape.bits);
            return b_.constant(shape, {bits, bits, bits, bits});
        }
        if (node->kind != NodeKind::operation)
            return b_.select(bound_[node->value], Value(0, shape.components));
        std::array<Value, 3> sources;
        const RuleNode* operand = node + 1;
        for (unsigned i = 0; i < info(node->op).source_count; ++i, operand += operand->size)
            sources[i] = build(operand, i > 0 ? b_.shape(sources[i - 1]) : shape);
        return b_.alu(node->op, sources[0], sources[1], sources[2]);
    }

private:
    bool value(const RuleNode* node, Value candidate) {
        const Instr& instr = b_.def(candidate);
        if (node->op != Op::nop && node->op != instr.op)
            return false;
        if (node->kind == NodeKind::operation) {
            // Commuting operands are matched greedily: the first order that fits is kept.
            const auto before = bound_;
            if (operands(node, instr, candidate, false))
                return true;
            bound_ = before;
            return has_trait(instr.op, op_commutes) && operands(node, instr, candidate, true);
        }
        if (node->is_literal())
            return (node->kind != NodeKind::boolean || instr.shape.bits == 1) &&
                   b_.function().uniform_constant(candidate) == node->literal_bits(instr.shape.bits);
        for (unsigned i = 0; node->kind == NodeKind::power_of_two && i < candidate.components(); ++i)
            if (!std::has_single_bit(b_.constant_bits(candidate, i)))
                return false;
        Value& variable = bound_[node->value];
        variable = variable ? variable : candidate;
        return variable == candidate;
    }

    Builder& b_;
    bool exact_rule_;
    std::array<Value, Rule::max_variables> bound_;
};

bool may_match(const Rule& rule, Op first, Op second) {
    return (rule.source_ops[0] == Op::nop || rule.source_ops[0] == first) &&
           (rule.source_ops[1] == Op::nop || rule.source_ops[1] == second);
}

Value try_rule(Builder& b, const Rule& rule, const Instr& instr, bool swapped) {
    Match match(b, rule.exact);
    if ((!rule.exact && !b.shader().exactness_known) ||
        !match.operands(rule.pattern(), instr, Value(0, instr.shape.components), swapped))
        return {};
    const uint8_t flags = std::exchange(b.flags, instr.flags);
    const Value result = match.build(rule.replacement(), instr.shape);
    b.flags = flags;
    return result;
}

} // namespace

uint32_t RuleNode::literal_bits(unsigned bit_size) const {
    if (kind != Kind::real)
        return static_cast<uint32_t>(value) & low_bits(bit_size);
    const float real = value == negative_zero ? -0.0F : static_cast<float>(value) * 0.5F;
    return bit_size == 16 ? float_to_half(real) : std::bit_cast<uint32_t>(real);
}

std::span<const Rule> all_rules() {
    return rule_index.rules;
}

Value apply_rules(Builder& b, const Instr& instr) {
    const auto op = static_cast<unsigned>(instr.op);
    const Op first = b.def(instr.src[0]).op;
    const Op second = b.def(instr.src[1]).op;
    // Any other rule has equal sources, or looks at a third.
    if (!(rule_index.wanted[op] & (op_bit(first) | op_bit(second))) && instr.src[0] != instr.src[1] &&
        !instr.src[2])
        return {};
    const bool commutes = has_trait(instr.op, op_commutes);
    for (unsigned i = rule_index.first[op]; i < rule_index.first[op + 1]; ++i) {
        const Rule& rule = rule_index.rules[i];
        Value result = may_match(rule, first, second) ? try_rule(b, rule, instr, false) : Value();
        if (!result && commutes && may_match(rule, second, first))
            result = try_rule(b, rule, instr, true);
        if (result)
            return result;
    }
    return {};
}

} // namespace tepui::nir
