// Declarations of variables, with their initialisers, and the choice among the other kinds of declaration.
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Type;

namespace {

void parse_default_precision(Parser& p) {
    if (!is_precision(p.kind()))
        p.fail_unexpected("lowp, mediump or highp");
    const nir::Precision precision = precision_of(p.take().kind);
    const Location at = p.here();
    const Type* type = parse_type(p);
    if (precision_class(type) != type)
        p.fail(at, "only float, int and opaque types have a default precision, not {}", type);
    if (type == nir::atomic_counter_type() && precision != nir::Precision::high)
        p.fail(at, "an atomic counter must be highp");
    p.scopes.set_default_precision(type, precision);
    p.expect(TokenKind::semicolon);
}

Expr parse_initializer_list(Parser& p, const Type* type) {
    const Parser::Nesting nesting(p);
    const Location at = p.take().location;
    p.require(feature::pack420, at, "initialiser lists");
    if (!type->element && !type->is_record())
        p.fail(at, "a {} cannot be initialised with a list", type);
    std::vector<Expr> parts;
    do {
        if (!is_unsized(type) && parts.size() == part_count(type))
            p.fail(p.here(), "too many values for a {}", type);
        parts.push_back(
            parse_initializer(p, type->is_record() ? type->fields[parts.size()].type : type->element));
    } while (p.accept(TokenKind::comma) && !p.is(TokenKind::right_brace));
    if (parts.size() < part_count(type))
        p.fail(p.here(), "too few values for a {}", type);
    p.expect(TokenKind::right_brace);
    return construct(p, type, parts, at);
}

void check_complete(const Parser& p, const Declarator& d) {
    if (d.type->is_array() && (p.language.es ? has_unsized(d.type) : has_unsized(d.type->element)))
        p.fail(d.at(), "the array '{}' needs a size", d.name.name());
    if (p.scopes.at_global_scope())
        p.check_variable_size(d.type, d.at());
}

Symbol& declare_variable(Parser& p, const Declarator& d, nir::Variable variable) {
    Symbol& symbol = p.declare(d.name, Symbol::Kind::variable);
    variable.name = p.text(d.name.name());
    symbol.precision = d.precision;
    symbol.variable = p.add_variable(variable);
    return symbol;
}

void declare_constant(Parser& p, const Declarator& d, const Expr& value) {
    Symbol& symbol = p.declare(d.name, Symbol::Kind::constant);
    symbol.type = d.type;
    symbol.precision = d.precision;
    symbol.words = words_of(p, value);
}

Symbol& declare_local(Parser& p, const Declarator& d, const Expr* value) {
    if (is_aggregate(d.type) && (p.emitting || is_unsized(d.type))) {
        Symbol& symbol = declare_variable(p, d, {.type = d.type, .qualifiers = {.precision = d.precision}});
        if (value)
            store(p, refer(p, symbol, d.at()), *value);
        return symbol;
    }
    Symbol& symbol = p.declare(d.name, d.type->is_basic() ? Symbol::Kind::local : Symbol::Kind::memory);
    const Expr place = local_place(p, d.type, d.precision, d.at(), p.scopes.variables_escape());
    symbol.precision = d.precision;
    symbol.type = d.type;
    symbol.columns = place.locals;
    if (value)
        store(p, place, *value);
    return symbol;
}

void initialize_global(Parser& p, const Symbol& symbol, const Expr& value, const Token* tokens) {
    const Mode mode = p.variable(symbol).mode;
    if (mode == Mode::uniform)
        p.require(feature::uniform_initializers, value.location, "initialisers of uniforms");
    else if (mode != Mode::global)
        p.fail(value.location, "an input, output or shared variable cannot have an initialiser");
    if (!value.constant && (mode == Mode::uniform || p.language.es))
        p.fail(value.location, "the initialiser of '{}' must be constant", symbol.name);

    std::span<const uint32_t> words;
    if (value.constant) {
        p.charge_aggregate(value.type, value.location);
        words = p.shader.arena.copy(std::span(words_of(p, value), value.type->scalars));
    }
    if (mode == Mode::uniform) {
        p.variable(symbol).initializer = words;
        return;
    }
    Declaration& declaration = p.result.declarations[symbol.variable];
    declaration.initialized = true;
    declaration.first_value = words;
    p.late_initializers.push_back({&symbol, tokens});
}

Symbol& declare_global(Parser& p, const Declarator& d) {
    if (d.qualifiers.given.any(storage_qualifiers - Qualifier::constant))
        return declare_variable(p, d, interface_variable(p, d));
    return declare_variable(p, d,
                            {.type = d.type, .mode = Mode::global, .qualifiers = {.precision = d.precision}});
}

void check_private(const Parser& p, const Declarator& d, const Expr* value) {
    const bool is_const = d.qualifiers.has(Qualifier::constant);
    allow_only(p, d.qualifiers, {Qualifier::constant, Qualifier::precision},
               is_const                     ? "a constant"
               : p.scopes.at_global_scope() ? "a plain global variable"
                                            : "a local variable");
    if (d.type->has_opaque)
        p.fail(d.at(), "a variable of type {} must be a uniform", d.type);
    if (is_const && !value)
        p.fail(d.at(), "the constant '{}' needs an initialiser", d.name.name());
    if (is_const && !value->constant && (p.scopes.at_global_scope() || !p.language.has(feature::pack420)))
        p.fail(value->location, "the initialiser of '{}' must be constant", d.name.name());
}

[[gnu::noinline]] void declare(Parser& p, Declarator d, const Expr* value, const Token* initializer) {
    const bool global = p.scopes.at_global_scope();
    const bool is_const = d.qualifiers.has(Qualifier::constant);
    if (value) {
        d.type = value->type;
        p.check_variable_size(d.type, d.at());
    }
    if (!global || is_const || !d.qualifiers.given.any(storage_qualifiers))
        check_private(p, d, value);
    check_complete(p, d);
    if (is_const && value->constant)
        return declare_constant(p, d, *value);
    Symbol* symbol = redeclare(p, d);
    if (symbol && value && !global)
        store(p, refer(p, *symbol, d.at()), *value);
    if (!symbol)
        symbol = global ? &declare_global(p, d) : &declare_local(p, d, value);
    symbol->read_only = is_const;
    symbol->oversized = d.type->scalars > max_variable_scalars;
    if (value && global)
        initialize_global(p, *symbol, *value, initializer);
}

// What follows a variable's name.
void parse_declarator(Parser& p, const Qualifiers& qualifiers, const Type* base, const Token& name) {
    const Type* type = parse_array_sizes(p, base);
    if (type == nir::void_type())
        p.fail(name.location, "the variable '{}' cannot be void", name.name());
    const Declarator d{qualifiers, name, type, resolve_precision(p, qualifiers, type, name.location)};
    if (!p.accept(TokenKind::assign))
        return declare(p, d, nullptr, nullptr);
    const Token* tokens = p.position();
    const Expr value = parse_initializer(p, type);
    declare(p, d, &value, tokens);
}

void declare_nothing(Parser& p, const Qualifiers& qualifiers, const Type* type) {
    if (type == nir::atomic_counter_type() && qualifiers.has(Qualifier::uniform))
        return set_atomic_default(p, qualifiers);
    if (p.language.es && has_unsized(type))
        p.fail(qualifiers.location, "an array needs a size");
    if (qualifiers.has(Qualifier::precision))
        resolve_precision(p, qualifiers, type, qualifiers.location);
}

// Declarations in which no type follows the qualifiers. Returns whether this was one.
bool parse_typeless(Parser& p, const Qualifiers& qualifiers) {
    const bool is_name = p.is(TokenKind::identifier);
    const bool is_block = is_name && p.position()[1].kind == TokenKind::left_brace;
    const bool is_list = is_name && qualifiers.has(Qualifier::invariant) && !named_type(p, *p.position());
    if (!is_block && !is_list && !p.is(TokenKind::semicolon))
        return false;
    if (!p.scopes.at_global_scope())
        p.fail(qualifiers.location, "this declaration must be at global scope");
    if (is_block)
        parse_block(p, qualifiers);
    else if (is_list)
        parse_invariant_list(p, qualifiers);
    else
        apply_default_layout(p, qualifiers);
    p.expect(TokenKind::semicolon);
    return true;
}

} // namespace

bool starts_declaration(Parser& p) {
    if (p.kind() >= TokenKind::kw_attribute)
        return p.kind() <= TokenKind::kw_struct;
    if (p.is(TokenKind::identifier) && p.position()[1].kind == TokenKind::identifier)
        return true;
    if (!p.is(TokenKind::type_name) && !named_type(p, *p.position()))
        return false;
    const Token* next = p.position() + 1;
    while (next->kind == TokenKind::left_bracket)
        next = skip_brackets(next);
    return next->kind != TokenKind::left_paren;
}

void parse_declaration(Parser& p) {
    if (p.accept(TokenKind::kw_precision))
        return parse_default_precision(p);
    const Qualifiers qualifiers = parse_qualifiers(p);
    if (qualifiers.given && parse_typeless(p, qualifiers))
        return;
    const bool defines_structure = p.is(TokenKind::kw_struct);
    const Type* type = parse_type(p);
    if (p.is(TokenKind::identifier)) {
        const Token& name = p.take();
        if (p.is(TokenKind::left_paren)) {
            if (defines_structure && p.language.at_least(300, never))
                p.fail(name.location, "a structure cannot be defined as a function's result");
            return parse_function(p, qualifiers, type, name);
        }
        parse_declarator(p, qualifiers, type, name);
    } else if (p.is(TokenKind::semicolon) || p.is(TokenKind::comma)) {
        declare_nothing(p, qualifiers, type);
    } else {
        p.fail_unexpected("a name");
    }
    while (p.accept(TokenKind::comma))
        parse_declarator(p, qualifiers, type, p.expect(TokenKind::identifier));
    p.expect(TokenKind::semicolon);
}

Expr parse_condition_declaration(Parser& p) {
    const Qualifiers qualifiers = parse_qualifiers(p);
    const Type* type = parse_type(p);
    const Token& name = p.expect(TokenKind::identifier);
    if (!p.is(TokenKind::assign))
        p.fail_unexpected("'='");
    parse_declarator(p, qualifiers, type, name);
    return refer(p, *p.scopes.find(name.name()), name.location);
}

Expr parse_initializer(Parser& p, const Type* type) {
    Expr value = p.is(TokenKind::left_brace) ? parse_initializer_list(p, type) : parse_assignment(p);
    load(p, value);
    if (!convert_implicitly(p, value, complete_type(p, type, value.type, value.location)))
        p.fail(value.location, "a {} cannot be initialised with a value of type {}", type, value.type);
    check_copyable(p, value, TokenKind::assign);
    return value;
}

} // namespace tepui::glsl
