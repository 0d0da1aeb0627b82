// Prototypes and definitions of functions.
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Type;

namespace {

Parameter parse_parameter(Parser& p) {
    const Qualifiers q = parse_qualifiers(p);
    allow_only(p, q,
               {Qualifier::constant, Qualifier::in, Qualifier::out, Qualifier::inout, Qualifier::precision,
                Qualifier::memory, Qualifier::image_format},
               "a parameter");
    const Location at = p.here();
    if (p.is(TokenKind::kw_struct) && p.language.at_least(300, never))
        p.fail(at, "a structure cannot be defined as a parameter's type");
    Parameter parameter{.type = parse_type(p), .access = q.access, .format = q.format};
    if (p.is(TokenKind::identifier)) {
        parameter.name = &p.take();
        parameter.type = parse_array_sizes(p, parameter.type);
    }
    const Type* type = parameter.type;
    parameter.is_const = q.has(Qualifier::constant);
    parameter.direction = q.has(Qualifier::out)     ? Direction::out
                          : q.has(Qualifier::inout) ? Direction::inout
                                                    : Direction::in;
    parameter.precision = resolve_precision(p, q, type, at);
    if (type == nir::void_type() || has_unsized(type))
        p.fail(at, "a parameter cannot be of type {}", type);
    if (parameter.direction != Direction::in && (parameter.is_const || type->has_opaque))
        p.fail(at, "a parameter that is const or opaque cannot be 'out' or 'inout'");
    if (parameter.direction != Direction::in && type->is_array() && !p.language.at_least(100, 120))
        p.fail(at, "GLSL 1.10 does not have arrays as 'out' parameters");
    check_memory_qualifiers(p, q, type, at);
    p.check_variable_size(type, at);
    return parameter;
}

std::span<const Parameter> parse_parameters(Parser& p) {
    p.expect(TokenKind::left_paren);
    if (named_type(p, *p.position()) == nir::void_type() && p.position()[1].kind == TokenKind::right_paren)
        p.take();
    if (p.accept(TokenKind::right_paren))
        return {};
    std::vector<Parameter> parameters;
    do {
        if (parameters.size() == max_parameters)
            p.fail(p.here(), "there are more parameters than the limit of {}", max_parameters);
        parameters.push_back(parse_parameter(p));
    } while (p.accept(TokenKind::comma));
    p.expect(TokenKind::right_paren);
    return p.arena.copy(std::span<const Parameter>(parameters));
}

void check_result(const Parser& p, const Signature& signature) {
    const Type* type = signature.result;
    if (type->has_opaque || has_unsized(type))
        p.fail(signature.location, "a function cannot return a {}", type);
    if (p.language.es && p.contents(type).has(Content::array))
        p.require(feature::array_values, signature.location, "arrays as results");
    if (p.text(signature.name) == "main" && (type != nir::void_type() || !signature.parameters.empty()))
        p.fail(signature.location, "main must be declared as 'void main()'");
}

// GLSL ES 1.00 forbids redefining a built-in function, and later versions overloading one too.
void check_not_builtin(Parser& p, const Signature& signature) {
    const BuiltinName builtin = p.scopes.builtin_function(signature.name, p.text(signature.name));
    if (builtin == BuiltinName::none || !has_builtin(builtin, p.language))
        return;
    std::vector<Operand> operands;
    for (const Parameter& parameter : signature.parameters)
        operands.push_back({.type = parameter.type});
    if (p.language.version > 100 || resolve_builtin(builtin, operands, p.language).result)
        p.fail(signature.location, "the built-in function '{}' cannot be redeclared", signature.name);
}

Symbol& function_symbol(Parser& p, const Token& name) {
    Symbol* symbol = p.scopes.find(name.name());
    for (; symbol && symbol->kind != Symbol::Kind::function; symbol = symbol->hidden)
        if (p.language.at_least(100, 120) || symbol->kind == Symbol::Kind::structure)
            p.fail(name.location, "'{}' is already declared, and not as a function", name.name());
    p.check_not_reserved(name);
    return symbol ? *symbol : p.scopes.add_outer(name.name(), Symbol::Kind::function, Scopes::global_depth);
}

void check_same_declaration(const Parser& p, const Signature& old, const Signature& fresh) {
    const auto same_qualifiers = [](const Parameter& a, const Parameter& b) {
        return a.direction == b.direction && a.is_const == b.is_const && a.precision == b.precision &&
               a.access == b.access;
    };
    if (old.result != fresh.result || old.precision != fresh.precision)
        p.fail(fresh.location, "'{}' was declared with another result", fresh.name);
    if (!std::ranges::equal(old.parameters, fresh.parameters, same_qualifiers))
        p.fail(fresh.location, "'{}' was declared with other qualifiers on its parameters", fresh.name);
}

Signature& declare_signature(Parser& p, const Token& name, Signature fresh) {
    Symbol& symbol = function_symbol(p, name);
    uint32_t count = 0;
    for (Signature* old = symbol.overloads; old; old = old->next, ++count) {
        if (std::ranges::equal(old->parameters, fresh.parameters, {}, &Parameter::type, &Parameter::type)) {
            check_same_declaration(p, *old, fresh);
            return *old;
        }
    }
    if (count == max_overloads)
        p.fail(name.location, "'{}' has more overloads than the limit of {}", name.name(), max_overloads);
    if (p.language.es)
        check_not_builtin(p, fresh);
    fresh.next = symbol.overloads;
    fresh.number = static_cast<uint32_t>(p.signatures.size());
    symbol.overloads = p.signatures.emplace_back(p.arena.make<Signature>(fresh));
    return *symbol.overloads;
}

// `next` counts the NIR parameters, of which a matrix takes several.
void bind_parameter(Parser& p, const Parameter& parameter, unsigned& next) {
    const Type* type = parameter.type;
    if (!parameter.name)
        p.fail(p.here(), "each parameter of a function's definition needs a name");
    Symbol& symbol =
        p.declare(*parameter.name, parameter.by_value() ? Symbol::Kind::local : Symbol::Kind::memory);
    symbol.type = type;
    symbol.precision = parameter.precision;
    symbol.read_only = parameter.is_const || type->has_opaque;
    symbol.access = parameter.access;
    symbol.format = parameter.format;
    if (!p.evaluates(false, parameter.precision))
        return;
    if (!parameter.by_value()) {
        symbol.deref =
            p.builder.deref_param(next++, type, type->has_opaque ? nir::Mode::uniform : nir::Mode::local);
        return;
    }
    symbol.columns = local_place(p, type, parameter.precision, p.here(), false).locals;
    for (unsigned i = 0; i < type->columns; ++i)
        p.builder.set(symbol.columns[i], p.builder.param(next++, column_shape(type)));
}

void parse_definition(Parser& p, Signature& signature, std::span<const Parameter> parameters, Location at) {
    if (std::exchange(signature.defined, true))
        p.fail(at, "'{}' is already defined", signature.name);
    p.emitting = p.may_run[static_cast<uint32_t>(signature.name)];
    signature.first_call = static_cast<uint32_t>(p.calls.size());
    p.scopes.enter();
    unsigned next = 0;
    for (const Parameter& parameter : parameters)
        bind_parameter(p, parameter, next);
    Expr result(signature.result, at);
    result.form = Expr::Form::memory;
    result.precision = signature.precision;
    if (p.emitting && signature.returns_in_memory())
        result.deref = p.builder.deref_param(next, signature.result);

    // Only in GLSL ES 1.00 may the body hide a parameter.
    p.scopes.enter(!p.language.es || p.language.version > 100);
    if (!parse_function_body(p, signature, result) && signature.result != nir::void_type())
        p.fail(at, "'{}' returns a {}, but has no return statement", signature.name, signature.result);
    p.scopes.leave(p.builder);
    p.scopes.leave(p.builder);
    signature.end_call = static_cast<uint32_t>(p.calls.size());
    if (!p.emitting)
        return;
    if (signature.result->is_leaf() && p.builder.reachable())
        p.builder.ret(p.builder.undef(nir::shape_of(signature.result)));
    p.finish_function(function_id(p, signature));
    if (p.text(signature.name) == "main") {
        p.result.has_main = true;
        p.shader.entry = *signature.function;
    }
}

} // namespace

void parse_function(Parser& p, const Qualifiers& qualifiers, const Type* result, const Token& name) {
    allow_only(p, qualifiers, Qualifier::precision, "a function's result");
    const bool global = p.scopes.at_global_scope();
    if (!global && p.language.at_least(100, 120))
        p.fail(name.location, "a function must be declared at global scope");
    const Signature fresh{.name = name.name(),
                          .location = name.location,
                          .result = result,
                          .precision = resolve_precision(p, qualifiers, result, name.location),
                          .parameters = parse_parameters(p)};
    check_result(p, fresh);
    Signature& signature = declare_signature(p, name, fresh);
    if (global && p.is(TokenKind::left_brace))
        return parse_definition(p, signature, fresh.parameters, name.location);
    p.expect(TokenKind::semicolon);
    if (std::exchange(signature.prototyped, true) && p.language.es && p.language.version == 100)
        p.fail(name.location, "'{}' already has a prototype", name.name());
}

void check_recursion(const Parser& p) {
    enum class State : uint8_t { unseen, on_path, done };
    struct Step {
        const Signature* function;
        uint32_t next_call;
    };
    std::vector<State> states(p.signatures.size());
    std::vector<Step> path;
    const auto visit = [&](const Signature* function) {
        State& state = states[function->number];
        if (state == State::on_path)
            p.fail(function->location, "'{}' calls itself, which GLSL forbids", function->name);
        if (state == State::unseen && function->first_call != function->end_call) {
            state = State::on_path;
            path.push_back({function, function->first_call});
        }
    };
    for (const Signature* root : p.signatures) {
        for (visit(root); !path.empty();) {
            Step& step = path.back();
            if (step.next_call < step.function->end_call) {
                visit(p.calls[step.next_call++]);
            } else {
                states[step.function->number] = State::done;
                path.pop_back();
            }
        }
    }
}

} // namespace tepui::glsl
