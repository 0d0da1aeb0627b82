// The grammar of expressions.
#pragma once

#include "compiler/glsl/parser/operators.hpp"

namespace tepui::glsl {

Expr parse_expression(Parser& p);
// An expression without a comma operator.
Expr parse_assignment(Parser& p);
// A loaded constant int or uint. `what` is its role, for messages.
Expr parse_constant_integer(Parser& p, const char* what);
// Loads the expression and returns its value.
nir::Value condition_value(Parser& p, Expr& condition);

// Wraps `element` in the dimensions that follow, if any.
const nir::Type* parse_array_sizes(Parser& p, const nir::Type* element);
// The built-in type or structure that a token names, or null.
const nir::Type* named_type(Parser& p, const Token& token);

// Calls a function of the shader or a built-in one. The arguments have been fetched, but for the last.
Expr call(Parser& p, const Token& name, std::span<Expr> arguments);
// The function's id in the NIR shader.
uint32_t function_id(Parser& p, Signature& signature);

// These follow '[' and '.'; the index is loaded.
void apply_index(Parser& p, Expr& e, const Expr& index);
void apply_field(Parser& p, Expr& e, const Token& name);
void apply_length(Parser& p, Expr& e);

} // namespace tepui::glsl
