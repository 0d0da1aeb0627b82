// Naming, reading and writing variables and their parts.
#pragma once

#include "compiler/glsl/parser/parser.hpp"

namespace tepui::glsl {

// The value or place that a symbol stands for.
Expr refer(Parser& p, const Symbol& symbol, Location at);
Expr scalar_constant(Parser& p, const nir::Type* type, uint32_t bits, Location at);
// A new place in the function's memory, or in SSA locals. Those cost less if they do not escape from the open
// branch or loop body.
Expr temporary(Parser& p, const nir::Type* type, nir::Precision precision, Location at);
Expr local_place(Parser& p, const nir::Type* type, nir::Precision precision, Location at, bool escapes);
void release(Parser& p, const Expr& place);

// Makes an expression a value. Arrays and structures stay where they are, but can no longer be assigned.
void load_place(Parser& p, Expr& place);
inline void load(Parser& p, Expr& e) {
    if (e.form != Expr::Form::value)
        load_place(p, e);
}
// Reads a place now but keeps it, for an argument that may turn out to be read or written. load() then gives
// what was read.
void fetch(Parser& p, Expr& e);
// Copies a loaded array or structure to a temporary, unless it is one.
void make_temporary(Parser& p, Expr& e);

// Fails unless the program may write the place, and notes that it does.
void note_write(Parser& p, const Expr& place);
// The value is loaded, and of the place's type.
void store(Parser& p, const Expr& place, const Expr& value);
// The deref of exactly this place in memory, even if it is a vector's component.
nir::Value address(Parser& p, const Expr& place);

// Narrows an array, structure, matrix or vector to its part `n`, which exists.
void select_part(Parser& p, Expr& e, uint32_t n);
void select_element(Parser& p, Expr& e, nir::Value index);
void select_components(Parser& p, Expr& e, nir::Value view);
inline uint32_t part_count(const nir::Type* type) {
    return type->is_record() ? static_cast<uint32_t>(type->fields.size()) : type->length;
}

// The scalars of a loaded constant, matrices by column.
void write_words(Parser& p, const Expr& constant, uint32_t* words);
const uint32_t* words_of(Parser& p, const Expr& constant);

} // namespace tepui::glsl
