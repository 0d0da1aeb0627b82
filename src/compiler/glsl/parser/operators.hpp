// The type rules and the code of operators, conversions and constructors. Operands are loaded, and the result
// takes the place of the first.
#pragma once

#include "compiler/glsl/parser/places.hpp"

namespace tepui::glsl {

bool converts_implicitly(const Parser& p, const nir::Type* from, const nir::Type* to);
// Whether `e` now has that type.
bool convert_implicitly(Parser& p, Expr& e, const nir::Type* to);
// Converts one operand to the other's kind of scalar, where the language does so.
void balance(Parser& p, Expr& left, Expr& right);
// Fails for values that cannot be assigned, compared or selected as a whole.
void check_copyable(const Parser& p, const Expr& e, TokenKind op);

void apply_unary(Parser& p, const Token& op, Expr& operand);
// Any but && and ||, which are control flow.
void apply_binary(Parser& p, TokenKind op, Location at, Expr& left, Expr& right);

// The type of an array may lack sizes, which the arguments then give.
Expr construct(Parser& p, const nir::Type* type, std::span<Expr> arguments, Location at);
nir::Value convert_scalars(nir::Builder& builder, nir::Value value, nir::BaseType from, nir::BaseType to);
// The array type `declared` with its missing sizes taken from `actual`.
const nir::Type* complete_type(Parser& p, const nir::Type* declared, const nir::Type* actual, Location at);

} // namespace tepui::glsl
