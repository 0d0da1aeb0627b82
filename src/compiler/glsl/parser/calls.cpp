// Overload resolution and the passing of arguments. The caller owns the memory of `out` parameters, of arrays
// and structures, and of results that are wider than a vector.
#include "compiler/glsl/parser/builtin_variables.hpp"
#include "compiler/glsl/parser/expressions.hpp"

namespace tepui::glsl {

using nir::Type;
using nir::Value;

namespace {

enum class Fit : uint8_t { none, converted, exact };

Fit fit(const Parser& p, const Signature& signature, std::span<const Expr> arguments) {
    if (signature.parameters.size() != arguments.size())
        return Fit::none;
    Fit worst = Fit::exact;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        const Type* given = arguments[i].type;
        if (parameter.type == given)
            continue;
        if ((parameter.direction != Direction::out && !converts_implicitly(p, given, parameter.type)) ||
            (parameter.direction != Direction::in && !converts_implicitly(p, parameter.type, given)))
            return Fit::none;
        worst = Fit::converted;
    }
    return worst;
}

struct Candidates {
    Signature* exact = nullptr;
    Signature* converted = nullptr;
    bool ambiguous = false;
};

Candidates find_candidates(const Parser& p, Signature* overloads, std::span<const Expr> arguments) {
    Candidates found;
    for (Signature* signature = overloads; signature && !found.exact; signature = signature->next) {
        const Fit how = fit(p, *signature, arguments);
        if (how == Fit::exact)
            found.exact = signature;
        else if (how == Fit::converted)
            found.ambiguous = std::exchange(found.converted, signature) != nullptr;
    }
    return found;
}

// Copies an `out` parameter's value back to its argument.
void copy_out(Parser& p, const Expr& place, Expr value) {
    load(p, value);
    convert_implicitly(p, value, place.type);
    store(p, place, value);
}

void check_image_argument(const Parser& p, const Parameter& parameter, const Expr& argument) {
    if (argument.access & ~parameter.access & ~(p.language.es ? nir::access_restrict : 0))
        p.fail(argument.location, "the parameter lacks a memory qualifier that this image has");
}

// Returns what the callee sees: a value, or a place of the caller's.
Expr pass(Parser& p, const Parameter& parameter, Expr argument) {
    if (parameter.direction != Direction::in)
        note_write(p, argument);
    if (parameter.direction == Direction::out)
        return temporary(p, parameter.type, parameter.precision, argument.location);
    load(p, argument);
    convert_implicitly(p, argument, parameter.type);
    if (parameter.type->without_arrays()->base == nir::BaseType::image)
        check_image_argument(p, parameter, argument);
    if (!parameter.by_value() && !parameter.type->has_opaque)
        make_temporary(p, argument);
    return argument;
}

Expr call_signature(Parser& p, Signature& signature, std::span<Expr> arguments, Location at) {
    if (!p.scopes.at_global_scope())
        p.calls.push_back(&signature);
    std::vector<Value> sources;
    std::vector<std::pair<const Expr*, Expr>> outputs;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        const Expr passed = pass(p, parameter, arguments[i]);
        if (!p.emitting)
            continue;
        if (parameter.by_value())
            sources.insert(sources.end(), passed.columns.begin(),
                           passed.columns.begin() + passed.type->columns);
        else
            sources.push_back(passed.deref);
        if (parameter.direction != Direction::in)
            outputs.emplace_back(&arguments[i], passed);
    }

    Expr result(signature.result, at);
    if (signature.returns_in_memory())
        result = temporary(p, signature.result, signature.precision, at);
    result.precision = signature.precision;
    if (!p.evaluates(false, signature.precision))
        return result;
    if (signature.returns_in_memory())
        sources.push_back(result.deref);
    result.columns[0] = p.builder.call(function_id(p, signature), sources);
    for (const auto& [place, value] : outputs)
        copy_out(p, *place, value);
    return result;
}

using Operands = std::array<Operand, max_builtin_parameters>;

void pass_to_builtin(Parser& p, const Type* type, Passing passing, Expr& argument, Operand& operand) {
    if (passing == Passing::in) {
        load(p, argument);
        convert_implicitly(p, argument, type);
    } else {
        note_write(p, argument);
    }
    operand = argument;
    operand.type = type;
    if (passing == Passing::memory && argument.form == Expr::Form::memory)
        operand.columns[0] = address(p, argument);
}

Expr call_builtin(Parser& p, const BuiltinCall& call, std::span<Expr> arguments, std::span<Operand> operands,
                  const Token& name) {
    Expr result(call.result, name.location);
    result.precision = call.precision;
    result.constant = call.folds;
    for (size_t i = 0; i < arguments.size(); ++i) {
        pass_to_builtin(p, call.parameters[i], call.passing[i], arguments[i], operands[i]);
        result.constant = result.constant && operands[i].constant;
    }
    if (const std::string fault = check_builtin(call, operands, p.builder, p.limits); !fault.empty())
        p.fail(name.location, "{}: {}", name.name(), fault.c_str());
    if (p.stage() == nir::Stage::tess_control && !p.is_in_lockstep && p.text(name.name()) == "barrier")
        p.fail(name.location, "barrier() must be in main, outside control flow and before any return");
    if (!p.evaluates(result.constant, call.operation_precision))
        return result;
    result.columns = emit_builtin(call, operands, p.builder);
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (call.passing[i] == Passing::out) {
            Expr value(call.parameters[i], name.location);
            value.columns = operands[i].columns;
            copy_out(p, arguments[i], value);
        }
    }
    return result;
}

[[noreturn]] void fail_call(const Parser& p, const Token& name, std::span<const Expr> arguments,
                            const char* pattern) {
    constexpr size_t max_listed = 16;
    std::string types;
    for (const Expr& argument : arguments.first(std::min(arguments.size(), max_listed)))
        types += (types.empty() ? "" : ", ") + nir::type_name(argument.type);
    p.fail(name.location, pattern, name.name(), types.c_str());
}

Signature* overloads_of(const Parser& p, const Token& name) {
    for (const Symbol* symbol = p.scopes.find(name.name()); symbol; symbol = symbol->hidden) {
        if (symbol->kind == Symbol::Kind::function)
            return symbol->overloads;
        if (p.language.at_least(100, 120))
            p.fail(name.location, "'{}' is not a function", name.name());
    }
    return nullptr;
}

} // namespace

Expr call(Parser& p, const Token& name, std::span<Expr> arguments) {
    Signature* overloads = overloads_of(p, name);
    const Candidates own = find_candidates(p, overloads, arguments);
    if (own.exact)
        return call_signature(p, *own.exact, arguments, name.location);

    // In the first desktop versions, a function hides all the built-in ones of its name.
    const bool hidden = overloads && !p.language.at_least(100, 130);
    const BuiltinName builtin =
        hidden ? BuiltinName::none : p.scopes.builtin_function(name.name(), p.text(name.name()));
    if (Operands all; builtin != BuiltinName::none && arguments.size() <= all.size()) {
        const std::span operands(all.data(), arguments.size());
        std::ranges::copy(arguments, all.begin());
        if (const BuiltinCall found = resolve_builtin(builtin, operands, p.language); found.result)
            return call_builtin(p, found, arguments, operands, name);
    }
    if (own.ambiguous)
        fail_call(p, name, arguments, "the call {}({}) fits more than one overload");
    if (own.converted)
        return call_signature(p, *own.converted, arguments, name.location);
    if (arguments.empty() && is_ftransform(p, name))
        return ftransform(p, name.location);
    if (overloads || (builtin != BuiltinName::none && has_builtin(builtin, p.language)))
        fail_call(p, name, arguments, "no overload fits the call {}({})");
    p.fail(name.location, "there is no function '{}'", name.name());
}

uint32_t function_id(Parser& p, Signature& signature) {
    if (signature.function)
        return *signature.function;
    std::string name(p.text(signature.name));
    if (name != "main") {
        name += '(';
        for (const Parameter& parameter : signature.parameters)
            name += (name.back() == '(' ? "" : ",") + nir::type_name(parameter.type);
        name += ')';
    }
    const nir::Shape result = signature.result->is_leaf() ? nir::shape_of(signature.result) : nir::Shape();
    return signature.function.emplace(p.shader.add_function(name, result));
}

} // namespace tepui::glsl
