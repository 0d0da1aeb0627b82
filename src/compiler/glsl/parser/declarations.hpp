// The grammar of declarations, statements and functions.
#pragma once

#include "compiler/glsl/parser/expressions.hpp"
#include "compiler/glsl/parser/qualifiers.hpp"

namespace tepui::glsl {

// A name with its full type, and the qualifiers of its declaration.
struct Declarator {
    const Qualifiers& qualifiers;
    const Token& name;
    const nir::Type* type;
    nir::Precision precision;

    Location at() const { return name.location; }
};

struct Members {
    std::vector<nir::Field> fields;
    std::vector<const Token*> names;
};

// declarations.cpp
bool starts_declaration(Parser& p);
// Anything that may stand at global scope, or a declaration statement.
void parse_declaration(Parser& p);
// The variable that a loop's condition may declare.
Expr parse_condition_declaration(Parser& p);
// An assignment expression or, where the language has them, a list in braces. The result is loaded and has
// the type, with any missing array sizes filled in.
Expr parse_initializer(Parser& p, const nir::Type* type);

// structures.cpp
const nir::Type* parse_type(Parser& p);
// The declarators up to and with the ';', for a structure or a block.
void parse_members(Parser& p, const Qualifiers& qualifiers, Members& members);
void check_members_differ(const Parser& p, const Members& members);

// interface.cpp
nir::Mode interface_mode(const Parser& p, const Qualifiers& qualifiers);
// Checks an input, output, uniform or shared variable, and returns it as NIR has it.
nir::Variable interface_variable(Parser& p, const Declarator& declarator);
void check_varying(const Parser& p, const nir::Type* type, const nir::Qualifiers& qualifiers, nir::Mode mode,
                   Location at);
void check_memory_qualifiers(const Parser& p, const Qualifiers& qualifiers, const nir::Type* type,
                             Location at);
// These two return -1 if there is none.
int16_t explicit_location(const Parser& p, const Qualifiers& q, const Since& since, const char* feature);
int32_t explicit_binding(const Parser& p, const Qualifiers& qualifiers, const nir::Type* type,
                         uint32_t limit);
// Checks an input or output that is an array over vertices, and gives it their number if that is known.
const nir::Type* size_over_vertices(Parser& p, const nir::Type* type, nir::Mode mode,
                                    const Qualifiers& qualifiers);
// A declaration of an atomic_uint without a name.
void set_atomic_default(Parser& p, const Qualifiers& qualifiers);

// redeclarations.cpp
// Returns null, having done nothing, if the declaration is of a new variable.
Symbol* redeclare(Parser& p, const Declarator& declarator);
// Gives an array without a size the type, unless that has no size either.
void resize_variable(Parser& p, uint32_t id, const nir::Type* type, Location at);
void parse_invariant_list(Parser& p, const Qualifiers& qualifiers);
void check_invariant(const Parser& p, nir::Mode mode, Location at);
void redeclare_per_vertex(Parser& p, nir::Mode mode, std::span<const nir::Field> fields, Location at);

// blocks.cpp
void parse_block(Parser& p, const Qualifiers& qualifiers);
// layouts.cpp: qualifiers that are followed by ';'.
void apply_default_layout(Parser& p, const Qualifiers& qualifiers);
void apply_block_layout(const Parser& p, const Qualifiers& qualifiers, BlockDefaults& layout);

// functions.cpp
void parse_function(Parser& p, const Qualifiers& qualifiers, const nir::Type* result, const Token& name);
void check_recursion(const Parser& p);
// statements.cpp: the braces and what is between them, in the current scope. Returns whether there is a
// return.
bool parse_function_body(Parser& p, const Signature& signature, const Expr& result_place);

// reachability.cpp: by Name, whether main may reach a function of that name.
std::vector<bool> find_reachable_names(const TokenStream& stream);

} // namespace tepui::glsl
