// Statements. The builder makes the phis; this file only tells it the shape of the control flow.
#include "compiler/glsl/parser/declarations.hpp"
#include "util/replaced.hpp"

#include <set>

namespace tepui::glsl {

using nir::Label;
using nir::Value;

namespace {

// A longer chain of `else if` is laid out flat, since later stages recurse over nesting.
constexpr unsigned max_nested_else_ifs = 16;

// The builder's control flow, silenced in code that is only checked.
class Flow {
public:
    explicit Flow(Parser& p) : b_(p.emitting ? &p.builder : nullptr) {}

    template <class Result, class... Parameters, class... Arguments>
    Result operator()(Result (nir::Builder::*step)(Parameters...), Arguments... arguments) const {
        if (!b_)
            return Result();
        b_->flags = 0;
        return (b_->*step)(arguments...);
    }

private:
    nir::Builder* b_;
};

using B = nir::Builder;

class StatementParser {
public:
    StatementParser(Parser& p, const Signature& signature, const Expr& result_place)
        : p_(p), emit_(p), signature_(signature), result_place_(result_place) {}

    bool parse_body() {
        p_.is_in_lockstep = p_.stage() == nir::Stage::tess_control && p_.text(signature_.name) == "main";
        parse_braces();
        return returns_;
    }

private:
    // Where `break` and `continue` lead. In a do-while loop, `continue` leaves a block around the body.
    struct Targets {
        std::optional<Label> breaks;
        std::optional<Label> continues;
        bool continue_leaves = false;
    };

    struct Switch {
        const nir::Type* type;
        Value selector;
        nir::Local entered; // whether an earlier case runs on into the next
        std::set<uint32_t> values{};
        bool has_default = false;
    };

    void parse_braces() {
        p_.expect(TokenKind::left_brace);
        while (!p_.accept(TokenKind::right_brace))
            parse_statement();
    }

    void parse_scoped(bool joined = false) {
        p_.scopes.enter(joined);
        if (p_.is(TokenKind::left_brace))
            parse_braces();
        else
            parse_statement();
        p_.scopes.leave(p_.builder);
    }

    void parse_statement() {
        const Parser::Nesting nesting(p_);
        p_.update_extensions();
        const nir::Unroll unroll =
            p_.is(TokenKind::left_bracket) ? parse_attributes() : nir::Unroll::automatic;
        const bool is_plain = !p_.is(TokenKind::kw_if) && !p_.is(TokenKind::kw_switch) &&
                              !p_.is(TokenKind::kw_for) && !p_.is(TokenKind::kw_while) &&
                              !p_.is(TokenKind::kw_do);
        const Replaced<bool> lockstep(p_.is_in_lockstep, p_.is_in_lockstep && is_plain && !returns_);
        switch (p_.kind()) {
        case TokenKind::left_brace: return parse_scoped();
        case TokenKind::kw_if: return parse_if();
        case TokenKind::kw_switch: return parse_switch();
        case TokenKind::kw_for:
        case TokenKind::kw_while: return parse_loop(unroll);
        case TokenKind::kw_do: return parse_do(unroll);
        case TokenKind::kw_return: return parse_return();
        case TokenKind::kw_break:
        case TokenKind::kw_continue:
        case TokenKind::kw_discard: return parse_jump();
        case TokenKind::kw_case:
        case TokenKind::kw_default: p_.fail(p_.here(), "'{}' must be directly within a switch", p_.kind());
        default: return parse_simple();
        }
    }

    [[gnu::noinline]] void parse_simple() {
        if (starts_declaration(p_))
            return parse_declaration(p_);
        if (!p_.is(TokenKind::semicolon))
            parse_expression(p_);
        p_.expect(TokenKind::semicolon);
    }

    // [[unroll]] and the like. Those that say nothing of unrolling are hints that we do not need.
    [[gnu::noinline]] nir::Unroll parse_attributes() {
        static constexpr std::array<std::string_view, 5> ignored = {
            "flatten", "dont_flatten", "branch", "dependency_infinite", "dependency_length"};
        p_.require(feature::control_flow_attributes, p_.take().location, "attributes");
        p_.expect(TokenKind::left_bracket);
        nir::Unroll unroll = nir::Unroll::automatic;
        do {
            const Token& name = p_.expect(TokenKind::identifier);
            const std::string_view text = p_.text(name.name());
            if (text == "unroll")
                unroll = nir::Unroll::always;
            else if (text == "dont_unroll" || text == "loop")
                unroll = nir::Unroll::never;
            else if (std::ranges::find(ignored, text) == ignored.end())
                p_.warn(name.location, "the attribute '{}' is unknown", name.name());
            if (p_.accept(TokenKind::left_paren)) {
                parse_constant_integer(p_, "an attribute's argument");
                p_.expect(TokenKind::right_paren);
            }
        } while (p_.accept(TokenKind::comma));
        p_.expect(TokenKind::right_bracket);
        p_.expect(TokenKind::right_bracket);
        if (!p_.is(TokenKind::kw_if) && !p_.is(TokenKind::kw_switch) &&
            (p_.kind() < TokenKind::kw_for || p_.kind() > TokenKind::kw_do))
            p_.fail_unexpected("a loop, 'if' or 'switch'");
        return unroll;
    }

    [[gnu::noinline]] Value parse_condition(bool may_declare) {
        Expr e =
            may_declare && starts_declaration(p_) ? parse_condition_declaration(p_) : parse_expression(p_);
        return condition_value(p_, e);
    }

    Value parse_condition_in_parentheses() {
        p_.expect(TokenKind::left_paren);
        const Value condition = parse_condition(false);
        p_.expect(TokenKind::right_paren);
        return condition;
    }

    void parse_if() {
        unsigned open_ifs = 0;
        std::optional<Label> rest;
        for (bool more = true; more;) {
            p_.take();
            if (open_ifs == max_nested_else_ifs && !rest)
                rest = emit_(&B::begin_once);
            emit_(&B::begin_if, parse_condition_in_parentheses());
            parse_scoped();
            const bool has_else = p_.accept(TokenKind::kw_else);
            if (rest) {
                emit_(&B::break_to, *rest);
                emit_(&B::end_if);
            } else {
                ++open_ifs;
                if (has_else)
                    emit_(&B::begin_else);
            }
            more = has_else && p_.is(TokenKind::kw_if);
            if (has_else && !more)
                parse_scoped();
        }
        if (rest)
            emit_(&B::end_once);
        while (open_ifs-- > 0)
            emit_(&B::end_if);
    }

    void break_unless(Value condition, Label loop) {
        emit_(&B::begin_if, emit_(&B::inot, condition));
        emit_(&B::break_to, loop);
        emit_(&B::end_if);
    }

    // A `for` loop's step is parsed after its body, where it runs.
    void parse_loop(nir::Unroll unroll) {
        const bool is_for = p_.take().kind == TokenKind::kw_for;
        const Token& open = p_.expect(TokenKind::left_paren);
        p_.scopes.enter();
        if (is_for)
            parse_simple();
        p_.scopes.let_variables_escape();
        const Label loop = emit_(&B::begin_loop, unroll);
        if (!is_for || !p_.is(TokenKind::semicolon))
            break_unless(parse_condition(true), loop);
        p_.expect(is_for ? TokenKind::semicolon : TokenKind::right_paren);
        const Token* step = is_for && !p_.accept(TokenKind::right_paren) ? p_.position() : nullptr;
        if (step)
            p_.seek(skip_brackets(&open));

        const Targets outer = std::exchange(targets_, {loop, loop});
        parse_scoped(true);
        targets_ = outer;
        if (step)
            parse_step(step);
        emit_(&B::end_loop);
        p_.scopes.leave(p_.builder);
    }

    [[gnu::noinline]] void parse_step(const Token* step) {
        const Token* after = p_.position();
        emit_(&B::begin_continue);
        p_.seek(step);
        parse_expression(p_);
        p_.expect(TokenKind::right_paren);
        p_.seek(after);
    }

    void parse_do(nir::Unroll unroll) {
        p_.take();
        const Label loop = emit_(&B::begin_loop, unroll);
        const Targets outer = std::exchange(targets_, {loop, emit_(&B::begin_once), true});
        parse_scoped();
        targets_ = outer;
        emit_(&B::end_once);
        p_.expect(TokenKind::kw_while);
        break_unless(parse_condition_in_parentheses(), loop);
        p_.expect(TokenKind::semicolon);
        emit_(&B::end_loop);
    }

    [[gnu::noinline]] Switch parse_selector() {
        p_.take();
        p_.expect(TokenKind::left_paren);
        Expr selector = parse_expression(p_);
        if (!selector.type->is_scalar() || !selector.type->is_integer())
            p_.fail(selector.location, "a switch needs an integer, not a {}", selector.type);
        load(p_, selector);
        p_.expect(TokenKind::right_paren);
        const nir::Local entered = emit_(&B::scoped_local, nir::Shape(1, 1));
        emit_(&B::set, entered, emit_(&B::imm_bool, false));
        return {selector.type, selector.value(), entered};
    }

    // After `case`.
    [[gnu::noinline]] Value parse_case_value(const Switch& state) {
        const Expr value = parse_constant_integer(p_, "a case's value");
        if (value.type != state.type)
            p_.fail(value.location, "the case is of type {}, but the switch of type {}", value.type,
                    state.type);
        p_.expect(TokenKind::colon);
        return value.value();
    }

    // `default` is entered if no later case is; an earlier one would have run on to here, or left.
    Value misses_later_cases(const Switch& state) {
        const Token* resume = p_.position();
        Value misses = emit_(&B::imm_bool, true);
        while (!p_.is(TokenKind::right_brace) && !p_.is(TokenKind::end)) {
            if (p_.is(TokenKind::left_brace))
                p_.seek(skip_brackets(p_.position()));
            else if (p_.take().kind == TokenKind::kw_case)
                misses = emit_(&B::iand, misses, emit_(&B::ine, state.selector, parse_case_value(state)));
        }
        p_.seek(resume);
        return misses;
    }

    bool at_label() const { return p_.is(TokenKind::kw_case) || p_.is(TokenKind::kw_default); }

    // Returns whether the statements after a run of labels are entered.
    [[gnu::noinline]] Value parse_labels(Switch& state) {
        Value enters = emit_(&B::get, state.entered);
        while (at_label()) {
            const Token& label = p_.take();
            if (label.kind == TokenKind::kw_default) {
                if (std::exchange(state.has_default, true))
                    p_.fail(label.location, "the switch already has a default");
                p_.expect(TokenKind::colon);
                enters = emit_(&B::ior, enters, misses_later_cases(state));
                continue;
            }
            const Value value = parse_case_value(state);
            if (!state.values.insert(p_.builder.constant_bits(value)).second)
                p_.fail(label.location, "the switch already has this case");
            enters = emit_(&B::ior, enters, emit_(&B::ieq, state.selector, value));
        }
        if (p_.is(TokenKind::right_brace))
            p_.fail(p_.here(), "the last label of a switch needs a statement");
        return enters;
    }

    // A block that `break` leaves, with one `if` for each run of labels.
    [[gnu::noinline]] void parse_switch() {
        Switch state = parse_selector();
        p_.expect(TokenKind::left_brace);
        p_.scopes.enter();
        p_.scopes.let_variables_escape();
        const std::optional<Label> outer = std::exchange(targets_.breaks, emit_(&B::begin_once));
        while (!p_.accept(TokenKind::right_brace)) {
            if (!at_label())
                p_.fail_unexpected("'case' or 'default'");
            emit_(&B::begin_if, parse_labels(state));
            while (!at_label() && !p_.is(TokenKind::right_brace))
                parse_statement();
            emit_(&B::set, state.entered, emit_(&B::imm_bool, true));
            emit_(&B::end_if);
        }
        targets_.breaks = outer;
        p_.scopes.leave(p_.builder);
        emit_(&B::release, state.entered);
        emit_(&B::end_once);
    }

    [[gnu::noinline]] void parse_return() {
        const Location at = p_.take().location;
        const nir::Type* wanted = signature_.result;
        returns_ = true;
        if (p_.is(TokenKind::semicolon) != (wanted == nir::void_type()))
            p_.fail(at, "'{}' returns {}", signature_.name, wanted);
        Value returned;
        if (wanted != nir::void_type()) {
            Expr value = parse_expression(p_);
            load(p_, value);
            if (value.type != wanted &&
                !(p_.language.has(feature::pack420) && convert_implicitly(p_, value, wanted)))
                p_.fail(value.location, "'{}' returns {}, not {}", signature_.name, wanted, value.type);
            if (signature_.returns_in_memory())
                store(p_, result_place_, value);
            else
                returned = value.value();
        }
        p_.expect(TokenKind::semicolon);
        emit_(&B::ret, returned);
    }

    void parse_jump() {
        const Token& jump = p_.take();
        p_.expect(TokenKind::semicolon);
        if (jump.kind == TokenKind::kw_discard) {
            if (p_.stage() != nir::Stage::fragment)
                p_.fail(jump.location, "only fragment shaders can discard");
            emit_(&B::discard, emit_(&B::imm_bool, true));
            return;
        }
        const bool is_break = jump.kind == TokenKind::kw_break;
        const std::optional<Label> target = is_break ? targets_.breaks : targets_.continues;
        if (!target)
            p_.fail(jump.location,
                    is_break ? "'break' is outside any loop or switch" : "'continue' is outside any loop");
        emit_(is_break || targets_.continue_leaves ? &B::break_to : &B::continue_to, *target);
    }

    Parser& p_;
    Flow emit_;
    const Signature& signature_;
    const Expr& result_place_;
    Targets targets_;
    bool returns_ = false;
};

} // namespace

bool parse_function_body(Parser& p, const Signature& signature, const Expr& result_place) {
    return StatementParser(p, signature, result_place).parse_body();
}

} // namespace tepui::glsl
