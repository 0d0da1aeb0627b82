// Recursive descent with precedence climbing. An operand is loaded before the next is parsed, so that side
// effects happen from left to right.
#include "compiler/glsl/parser/expressions.hpp"

#include "compiler/glsl/parser/builtin_variables.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Type;
using nir::Value;

namespace {

// From 1 for || up; 0 for a token that is no binary operator.
unsigned precedence(TokenKind kind) {
    // clang-format off
    static constexpr std::array<uint8_t, 19> levels = {
        11, 11, 11, // * / %
        10, 10,     // + -
        9, 9,       // << >>
        8, 8, 8, 8, // < > <= >=
        7, 7,       // == !=
        6, 5, 4,    // & ^ |
        3, 2, 1,    // && ^^ ||
    };
    // clang-format on
    const unsigned index = static_cast<unsigned>(kind) - static_cast<unsigned>(TokenKind::star);
    return index < levels.size() ? levels[index] : 0;
}

bool is_assignment(TokenKind kind) {
    return kind >= TokenKind::assign && kind <= TokenKind::pipe_assign;
}

TokenKind operator_of_assignment(TokenKind kind) {
    static constexpr std::array operators = {
        TokenKind::star,       TokenKind::slash,       TokenKind::percent, TokenKind::plus,  TokenKind::minus,
        TokenKind::shift_left, TokenKind::shift_right, TokenKind::amp,     TokenKind::caret, TokenKind::pipe};
    return operators[static_cast<unsigned>(kind) - static_cast<unsigned>(TokenKind::star_assign)];
}

// Whether the operands after `op` (&&, || or ?) are so short and harmless that they may always be evaluated.
// That saves building a branch which the optimiser would only flatten again.
bool needs_no_branch(const Token& op) {
    constexpr ptrdiff_t max_tokens_seen = 32;
    int depth = 0;
    for (const Token* token = &op; token - &op < max_tokens_seen; ++token) {
        switch (token->kind) {
        case TokenKind::left_paren:
            if (token[-1].kind == TokenKind::identifier)
                return false;
            [[fallthrough]];
        case TokenKind::question: ++depth; break;
        case TokenKind::right_paren:
        case TokenKind::colon:
            if (--depth < 0)
                return true;
            break;
        case TokenKind::comma:
            if (depth == 0)
                return true;
            break;
        case TokenKind::semicolon:
        case TokenKind::right_bracket:
        case TokenKind::end: return true;
        case TokenKind::left_bracket:
        case TokenKind::plus_plus:
        case TokenKind::minus_minus: return false;
        default:
            if (is_assignment(token->kind))
                return false;
        }
    }
    return false;
}

Expr parse_unary(Parser& p);

// The arguments lie on Parser::arguments for as long as this lives.
class ArgumentList {
public:
    explicit ArgumentList(Parser& p) : stack_(p.arguments), first_(stack_.size()) {
        p.expect(TokenKind::left_paren);
        if (p.is(TokenKind::type_name) && p.position()[1].kind == TokenKind::right_paren &&
            named_type(p, *p.position()) == nir::void_type())
            p.take();
        if (p.accept(TokenKind::right_paren))
            return;
        for (stack_.push_back(parse_assignment(p)); p.accept(TokenKind::comma);
             stack_.push_back(parse_assignment(p)))
            fetch(p, stack_.back());
        p.expect(TokenKind::right_paren);
    }
    ArgumentList(const ArgumentList&) = delete;
    ArgumentList& operator=(const ArgumentList&) = delete;
    ~ArgumentList() { stack_.resize(first_); }

    std::span<Expr> all() const { return std::span(stack_).subspan(first_); }

private:
    std::vector<Expr>& stack_;
    size_t first_;
};

Expr parse_constructor(Parser& p, const Type* named, Location at) {
    const Type* type = parse_array_sizes(p, named);
    if (type->is_array())
        p.require(feature::array_values, at, "array constructors");
    return construct(p, type, ArgumentList(p).all(), at);
}

// After the opening bracket. A control shader writes a vertex only through an index that is spelt so.
bool is_own_vertex(const Parser& p) {
    return p.stage() == nir::Stage::tess_control && p.is(TokenKind::identifier) &&
           p.text(p.position()->name()) == "gl_InvocationID" &&
           p.position()[1].kind == TokenKind::right_bracket;
}

// gl_in and gl_out are no values of their own: each of their members is an array.
[[gnu::noinline]] Expr parse_builtin_vertex(Parser& p, const Token& array) {
    const bool is_output = p.text(array.name()) == "gl_out";
    if (p.accept(TokenKind::dot)) {
        if (p.text(p.expect(TokenKind::identifier).name()) != "length")
            p.fail(array.location, "{} is an array, and has no members", array.name());
        p.expect(TokenKind::left_paren);
        p.expect(TokenKind::right_paren);
        const uint32_t vertices = p.shader.info.vertices(is_output);
        if (vertices == 0)
            p.fail(array.location, "{} has no length before the layout gives it one", array.name());
        return scalar_constant(p, int_type(), vertices, array.location);
    }
    p.expect(TokenKind::left_bracket);
    const bool is_own = is_own_vertex(p);
    Expr index = parse_expression(p);
    load(p, index);
    p.expect(TokenKind::right_bracket);
    p.expect(TokenKind::dot);
    const Token& member = p.expect(TokenKind::identifier);
    Symbol& symbol = per_vertex_member(p, p.text(member.name()),
                                       is_output ? nir::Mode::output : nir::Mode::input, member.location);
    symbol.name = array.name();
    Expr e = refer(p, symbol, array.location);
    e.is_shared_vertex &= !is_own;
    apply_index(p, e, index);
    return e;
}

Expr parse_name(Parser& p, const Token& name) {
    const Symbol* symbol = p.scopes.find(name.name());
    if (symbol && symbol->kind == Symbol::Kind::structure)
        return parse_constructor(p, symbol->type, name.location);
    if (p.is(TokenKind::left_paren))
        return call(p, name, ArgumentList(p).all());
    if (!symbol || !symbol->is_value())
        symbol = &find_variable(p, name);
    if (symbol->kind == Symbol::Kind::vertices)
        return parse_builtin_vertex(p, name);
    return refer(p, *symbol, name.location);
}

Expr parse_parenthesized(Parser& p) {
    Expr e = parse_expression(p);
    p.expect(TokenKind::right_paren);
    return e;
}

Expr parse_primary(Parser& p) {
    const Token& token = p.take();
    switch (token.kind) {
    case TokenKind::identifier: return parse_name(p, token);
    case TokenKind::float_literal: return scalar_constant(p, float_type(), token.value, token.location);
    case TokenKind::int_literal: return scalar_constant(p, int_type(), token.value, token.location);
    case TokenKind::bool_literal: return scalar_constant(p, bool_type(), token.value, token.location);
    case TokenKind::uint_literal:
        return scalar_constant(p, nir::vector_type(BaseType::uint32), token.value, token.location);
    case TokenKind::type_name: return parse_constructor(p, named_type(p, token), token.location);
    case TokenKind::left_paren: return parse_parenthesized(p);
    default: p.seek(&token); p.fail_unexpected("an expression");
    }
}

// The functions that hold a second Expr stay out of line, to keep the frames of the recursion small.
[[gnu::noinline]] void increment(Parser& p, const Token& op, Expr& e, bool yields_old) {
    if (e.type->base > BaseType::uint32)
        p.fail(op.location, "'{}' cannot take a value of type {}", op.kind, e.type);
    note_write(p, e);
    const Expr place = e;
    load(p, e);
    Expr changed = e;
    const uint32_t bits = e.type->is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F);
    Expr one = scalar_constant(p, nir::vector_type(e.type->base), bits, op.location);
    apply_binary(p, op.kind == TokenKind::plus_plus ? TokenKind::plus : TokenKind::minus, op.location,
                 changed, one);
    store(p, place, changed);
    if (!yields_old)
        e = changed;
}

[[gnu::noinline]] void parse_index(Parser& p, Expr& e) {
    if (e.is_shared_vertex && e.type == p.variable(*e.root).type && is_own_vertex(p))
        e.is_shared_vertex = false;
    Expr index = parse_expression(p);
    load(p, index);
    p.expect(TokenKind::right_bracket);
    apply_index(p, e, index);
}

void parse_selection(Parser& p, Expr& e) {
    const Token& name = p.expect(TokenKind::identifier);
    if (!p.accept(TokenKind::left_paren))
        return apply_field(p, e, name);
    p.require(feature::array_values, name.location, "methods");
    if (p.text(name.name()) != "length")
        p.fail(name.location, "there is no method '{}'", name.name());
    p.expect(TokenKind::right_paren);
    apply_length(p, e);
}

Expr parse_postfix(Parser& p) {
    Expr e = parse_primary(p);
    for (;;) {
        p.check_code_size();
        if (p.accept(TokenKind::dot))
            parse_selection(p, e);
        else if (p.accept(TokenKind::left_bracket))
            parse_index(p, e);
        else if (p.is(TokenKind::plus_plus) || p.is(TokenKind::minus_minus))
            increment(p, p.take(), e, true);
        else
            return e;
    }
}

Expr parse_prefixed(Parser& p) {
    const Parser::Nesting nesting(p);
    const Token& op = p.take();
    Expr e = parse_unary(p);
    if (op.kind == TokenKind::plus_plus || op.kind == TokenKind::minus_minus) {
        increment(p, op, e, false);
    } else {
        load(p, e);
        apply_unary(p, op, e);
    }
    return e;
}

Expr parse_unary(Parser& p) {
    const bool prefixed = (p.kind() >= TokenKind::bang && p.kind() <= TokenKind::minus_minus) ||
                          p.is(TokenKind::plus) || p.is(TokenKind::minus);
    return prefixed ? parse_prefixed(p) : parse_postfix(p);
}

void parse_operators(Parser& p, Expr& left, unsigned lowest);

// The right operand of `op`, with all that binds more tightly.
Expr parse_right_operand(Parser& p, const Token& op) {
    Expr right = parse_unary(p);
    if (precedence(p.kind()) > precedence(op.kind)) {
        const Parser::Nesting nesting(p);
        parse_operators(p, right, precedence(op.kind) + 1);
    }
    load(p, right);
    return right;
}

[[gnu::noinline]] void parse_short_circuit(Parser& p, Expr& left, const Token& op) {
    nir::Builder& b = p.builder;
    const bool is_and = op.kind == TokenKind::amp_amp;
    const Value first = condition_value(p, left);
    const bool branches = p.evaluates(false, nir::Precision::none) && !needs_no_branch(op);
    nir::Local outcome{};
    if (branches) {
        outcome = b.scoped_local({1, 1});
        b.set(outcome, b.imm_bool(!is_and));
        b.begin_if(is_and ? first : b.inot(first));
    }
    Expr right = parse_right_operand(p, op);
    const Value second = condition_value(p, right);
    left.constant = left.constant && right.constant;
    left.root = nullptr;
    if (branches) {
        b.set(outcome, second);
        b.end_if();
        left.columns[0] = b.get(outcome);
        b.release(outcome);
    }
    if (p.evaluates(left.constant, nir::Precision::none) && (left.constant || !branches))
        left.columns[0] = is_and ? b.iand(first, second) : b.ior(first, second);
}

[[gnu::noinline]] void parse_binary(Parser& p, Expr& left, const Token& op) {
    load(p, left);
    if (is_aggregate(left.type) && left.form == Expr::Form::memory && !nir::is_read_only(left.mode) &&
        !left.type->has_opaque)
        make_temporary(p, left);
    Expr right = parse_right_operand(p, op);
    apply_binary(p, op.kind, op.location, left, right);
}

void parse_operators(Parser& p, Expr& left, unsigned lowest) {
    while (precedence(p.kind()) >= lowest) {
        const Token& op = p.take();
        if (op.kind == TokenKind::amp_amp || op.kind == TokenKind::pipe_pipe)
            parse_short_circuit(p, left, op);
        else
            parse_binary(p, left, op);
    }
}

// The making of `condition ? yes : no`. The first arm tells the type, and so how the value leaves its branch.
class Choice {
public:
    Choice(Parser& p, Expr& condition, const Token& op)
        : p_(p), condition_(condition_value(p, condition)), constant_(condition.constant), at_(op.location),
          branches_(p.emitting && !needs_no_branch(op)) {
        if (branches_)
            p.builder.begin_if(condition_);
    }

    [[gnu::noinline]] void take_yes(const Expr& yes) {
        yes_ = yes;
        load(p_, yes_);
        check_copyable(p_, yes_, TokenKind::question);
        if (!branches_ && p_.emitting && is_aggregate(yes_.type)) {
            branches_ = true;
            p_.builder.begin_if(condition_);
        }
        if (!branches_)
            return;
        // The other arm's precision is not known yet.
        place_ = is_aggregate(yes_.type) ? temporary(p_, yes_.type, nir::Precision::none, at_)
                                         : local_place(p_, yes_.type, nir::Precision::none, at_, true);
        store(p_, place_, yes_);
        p_.builder.begin_else();
        renew_deref();
    }

    [[gnu::noinline]] void take_no(Expr no, Expr& result) {
        load(p_, no);
        if (branches_)
            leave_branch(no);
        unify(yes_, no);
        const nir::Precision precision = std::max(yes_.precision, no.precision);
        const bool constant = constant_ && yes_.constant && no.constant;
        if (constant) {
            result = p_.builder.constant_bits(condition_) ? yes_ : no;
        } else if (branches_) {
            result = place_;
        } else {
            result = is_aggregate(no.type) ? temporary(p_, no.type, precision, at_) : Expr(no.type, at_);
            if (p_.evaluates(false, precision))
                for (unsigned i = 0; i < no.type->columns; ++i)
                    result.columns[i] = p_.builder.bcsel(condition_, yes_.columns[i], no.columns[i]);
        }
        result.precision = precision;
        result.root = nullptr;
    }

private:
    void unify(Expr& yes, Expr& no) const {
        if (yes.type != no.type)
            balance(p_, yes, no);
        if (yes.type != no.type)
            p_.fail(at_, "the values of '?:' have different types, {} and {}", yes.type, no.type);
    }

    // A deref is not visible outside the branch that made it.
    void renew_deref() {
        if (place_.deref)
            place_.deref = p_.builder.deref_var(p_.builder.def(place_.deref).deref.index);
    }

    // Leaves the chosen value in place_.
    void leave_branch(Expr& no) {
        nir::Builder& b = p_.builder;
        convert_implicitly(p_, no, yes_.type);
        // If it is the first arm that converts, its branch is closed already: the second gets a place of its
        // own.
        const bool converts_late = no.type != yes_.type && converts_implicitly(p_, yes_.type, no.type);
        Expr second = converts_late ? local_place(p_, no.type, no.precision, at_, true) : place_;
        if (second.type == no.type)
            store(p_, second, no);
        b.end_if();
        renew_deref();
        if (place_.type != nir::void_type())
            load(p_, place_);
        release(p_, place_);
        if (converts_late) {
            load(p_, second);
            release(p_, second);
            unify(place_, second);
            place_.columns[0] = b.bcsel(condition_, place_.value(), second.value());
            if (!yes_.constant)
                yes_ = place_;
        }
    }

    Parser& p_;
    Value condition_;
    bool constant_;
    Location at_;
    bool branches_;
    Expr yes_;
    Expr place_;
};

[[gnu::noinline]] void parse_choice(Parser& p, Expr& e) {
    Choice choice(p, e, p.take());
    choice.take_yes(parse_expression(p));
    p.expect(TokenKind::colon);
    choice.take_no(parse_assignment(p), e);
}

[[gnu::noinline]] void assign(Parser& p, Expr& e, const Token& op, Expr& value) {
    load(p, value);
    const Expr place = e;
    if (op.kind != TokenKind::assign) {
        load(p, e);
        apply_binary(p, operator_of_assignment(op.kind), op.location, e, value);
        value = e;
    }
    if (!convert_implicitly(p, value, place.type))
        p.fail(op.location, "a value of type {} cannot be assigned to a {}", value.type, place.type);
    store(p, place, value);
    e = value;
    e.location = place.location;
    e.precision = place.precision;
    e.root = nullptr;
    e.constant = false;
}

[[gnu::noinline]] void parse_assigned_value(Parser& p, Expr& e) {
    const Token& op = p.take();
    note_write(p, e);
    check_copyable(p, e, op.kind);
    Expr value = parse_assignment(p);
    assign(p, e, op, value);
}

[[gnu::noinline]] void parse_sequence(Parser& p, Expr& e) {
    bool constant = e.constant && !p.language.at_least(300, 120);
    while (p.accept(TokenKind::comma)) {
        e = parse_assignment(p);
        constant = constant && e.constant;
    }
    load(p, e);
    e.constant = constant;
}

uint32_t parse_array_size(Parser& p) {
    if (p.is(TokenKind::right_bracket))
        return 0;
    const Expr size = parse_constant_integer(p, "an array's size");
    const uint32_t length = p.builder.constant_bits(size.value());
    if (length == 0 || (size.type == int_type() && static_cast<int32_t>(length) < 0))
        p.fail(size.location, "an array's size must be greater than zero");
    return length;
}

} // namespace

Expr parse_assignment(Parser& p) {
    const Parser::Nesting nesting(p);
    Expr e = parse_unary(p);
    if (is_assignment(p.kind())) {
        parse_assigned_value(p, e);
        return e;
    }
    parse_operators(p, e, 1);
    if (p.is(TokenKind::question))
        parse_choice(p, e);
    return e;
}

Expr parse_expression(Parser& p) {
    Expr e = parse_assignment(p);
    if (p.is(TokenKind::comma))
        parse_sequence(p, e);
    return e;
}

Expr parse_constant_integer(Parser& p, const char* what) {
    Expr e = parse_assignment(p);
    if (!e.constant || !e.type->is_scalar() || !e.type->is_integer())
        p.fail(e.location, "{} must be a constant integer", what);
    return e;
}

Value condition_value(Parser& p, Expr& condition) {
    if (condition.type != bool_type())
        p.fail(condition.location, "expected a bool, found a value of type {}", condition.type);
    load(p, condition);
    return condition.value();
}

const Type* parse_array_sizes(Parser& p, const Type* element) {
    if (!p.is(TokenKind::left_bracket))
        return element;
    const Parser::Nesting nesting(p);
    const Location at = p.take().location;
    const uint32_t length = parse_array_size(p);
    p.expect(TokenKind::right_bracket);
    const Type* inner = parse_array_sizes(p, element);
    if (inner->is_array())
        p.require(feature::arrays_of_arrays, at, "arrays of arrays");
    return p.array_type(inner, length, at);
}

const Type* named_type(Parser& p, const Token& token) {
    if (token.kind == TokenKind::identifier) {
        const Symbol* symbol = p.scopes.find(token.name());
        if (!symbol)
            return builtin_structure(p, p.text(token.name()), token.location);
        return symbol->kind == Symbol::Kind::structure ? symbol->type : nullptr;
    }
    if (token.kind != TokenKind::type_name)
        return nullptr;
    const TypeKeyword& keyword = type_keyword(token.name());

    if (keyword.type_class == TypeKeyword::Class::numeric)
        return keyword.columns > 1 ? nir::matrix_type(keyword.columns, keyword.rows)
                                   : nir::vector_type(keyword.scalar, keyword.rows);
    const nir::SamplerKind kind = {keyword.dim, keyword.arrayed, keyword.shadow, keyword.scalar};
    switch (keyword.type_class) {
    case TypeKeyword::Class::sampler: return nir::sampler_type(kind);
    case TypeKeyword::Class::image: return nir::image_type(kind);
    case TypeKeyword::Class::atomic_uint: return nir::atomic_counter_type();
    default: return nir::void_type();
    }
}

} // namespace tepui::glsl
