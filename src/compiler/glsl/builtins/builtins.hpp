// Built-in functions: finding the overload for a call, and emitting it. Nothing is built at run time.
#pragma once

#include "compiler/glsl/options.hpp"
#include "compiler/glsl/parser/operand.hpp"
#include "compiler/glsl/preprocessor/language.hpp"
#include "compiler/nir/builder.hpp"

namespace tepui::glsl {

struct Overload;

// All the overloads of one name.
enum class BuiltinName : uint16_t { none };
BuiltinName find_builtin(std::string_view name);
// Whether the language has any overload of the name.
bool has_builtin(BuiltinName name, const Language& language);

// `memory` is an atomic function's first argument, which is passed as a deref.
enum class Passing : uint8_t { in, out, memory };

// One more than any function has.
inline constexpr size_t max_builtin_parameters = 6;

struct BuiltinCall {
    const nir::Type* result = nullptr; // Null when no overload fits.
    // The parser converts the arguments to these.
    std::array<const nir::Type*, max_builtin_parameters> parameters{};
    std::array<Passing, max_builtin_parameters> passing{};
    nir::Precision precision = nir::Precision::none;           // Of the result.
    nir::Precision operation_precision = nir::Precision::none; // The parser sets Builder::flags from it.
    bool folds = false; // Constant arguments make a constant expression.
    bool follows_depth_mode = false;
    BuiltinName name = BuiltinName::none;
    const Overload* overload = nullptr;
};

// Reads types and precisions only. Tries implicit conversions if the language has them.
BuiltinCall resolve_builtin(BuiltinName name, std::span<const Operand> arguments, const Language& language);

// Why the arguments are illegal, or nothing: an offset that is not constant, a write to a readonly image.
// Only constant operands need have values.
std::string check_builtin(const BuiltinCall& call, std::span<const Operand> arguments,
                          const nir::Builder& builder, const Limits& limits);

// Returns the result's columns, and leaves the values of `out` parameters in their arguments.
std::array<nir::Value, 4> emit_builtin(const BuiltinCall& call, std::span<Operand> arguments,
                                       nir::Builder& builder);

} // namespace tepui::glsl
