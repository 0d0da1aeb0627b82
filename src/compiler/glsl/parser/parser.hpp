// The state of one compile. The parser makes a single pass, checking and emitting as it reads.
//
// Code that cannot run (functions that main never reaches, and the global scope) is only checked: `emitting`
// is off, and nothing but constant expressions has values.
#pragma once

#include "compiler/glsl/parser/compile.hpp"
#include "compiler/glsl/parser/cursor.hpp"
#include "compiler/glsl/parser/expr.hpp"
#include "compiler/glsl/parser/features.hpp"
#include "util/flags.hpp"

#include <map>

namespace tepui::glsl {

// What may occur in a type, at any depth.
enum class Content : uint8_t { boolean, integer, matrix, array, structure, sampler, image, atomic_counter };
using Contents = Flags<Content, uint8_t>;

// What a block has unless it says otherwise.
struct BlockDefaults {
    BlockLayout layout = BlockLayout::shared;
    nir::MatrixOrder order = nir::MatrixOrder::column_major;
};

struct AtomicBinding {
    uint32_t next_offset = 0;
    std::vector<bool> taken; // by counter
};

// A global variable's initialiser that is not constant. It is parsed again, to emit it, at the shader's end.
struct LateInitializer {
    const Symbol* variable;
    const Token* tokens;
};

struct Parser : Cursor {
    Parser(const TokenStream& stream, const Options& options, Diagnostics& diagnostics,
           CompiledShader& output);

    CompiledShader& result;
    nir::Shader& shader;
    const Limits& limits;
    Arena arena;
    Scopes scopes;
    nir::Builder builder;
    bool emitting = false;

    std::vector<Expr> arguments; // a stack: those of all the calls being parsed
    std::vector<bool> may_run;   // by Name: whether functions of that name are emitted
    std::vector<Signature*> signatures;
    std::vector<Signature*> calls;             // of all function bodies, in order
    std::vector<Symbol*> builtins;             // the built-in variables named so far
    std::vector<const nir::Type*> state_types; // and the built-in structures
    std::vector<LateInitializer> late_initializers;
    std::map<std::pair<const uint32_t*, const nir::Type*>, uint32_t> constant_variables;

    // The length so far of each array that has no size yet, by variable and block member.
    std::map<std::pair<uint32_t, int32_t>, uint32_t> implicit_lengths;
    bool resized = false; // some variable has changed its type since its declaration

    BlockDefaults uniform_defaults;
    BlockDefaults buffer_defaults;
    std::map<uint32_t, AtomicBinding> atomic_bindings;
    // The length so far of the arrays over vertices that a layout decides: a geometry shader's inputs, or a
    // control shader's outputs.
    uint32_t shown_vertices = 0;
    bool is_in_lockstep = false; // every invocation runs this statement, once

    Location last_color_write = 0;

    nir::Stage stage() const { return language.stage; }
    nir::Variable& variable(const Symbol& symbol) { return shader.variables[symbol.variable]; }

    // Whether an operation needs its value. If so, the builder is set to the operation's precision.
    bool evaluates(bool constant, nir::Precision precision) {
        const bool relaxed = precision == nir::Precision::low || precision == nir::Precision::medium;
        builder.flags = relaxed ? nir::flag_relaxed : 0;
        return emitting || constant;
    }

    // Declares a name in the current scope, unless it is reserved or taken.
    Symbol& declare(const Token& name, Symbol::Kind kind);
    void check_not_reserved(const Token& name) const;
    uint32_t add_variable(const nir::Variable& variable, Declaration declaration = {});
    void finish_function(uint32_t function);

    const nir::Type* array_type(const nir::Type* element, uint32_t length, Location at);
    const nir::Type* record_type(nir::BaseType base, std::string_view name,
                                 std::span<const nir::Field> fields, Location at);
    Contents contents(const nir::Type* type) const;

    void check_variable_size(const nir::Type* type, Location at) const;
    // Counts work that is proportional to the size of an array or structure.
    void charge_aggregate(const nir::Type* type, Location at);
    void check_code_size() const {
        if (finished_instructions_ + builder.size() > max_shader_instructions)
            fail(here(), "the shader is larger than the limit of {} instructions", max_shader_instructions);
    }

private:
    const nir::Type* checked_type(const nir::Type* type, Location at) const;

    std::vector<Contents> record_contents_; // by type id
    uint32_t aggregate_scalars_ = 0;
    uint32_t finished_instructions_ = 0;
};

inline const nir::Type* bool_type() {
    return nir::vector_type(nir::BaseType::boolean);
}
inline const nir::Type* int_type() {
    return nir::vector_type(nir::BaseType::int32);
}
inline const nir::Type* float_type() {
    return nir::vector_type(nir::BaseType::float32);
}
inline bool is_aggregate(const nir::Type* type) {
    return type->is_array() || type->is_record();
}
inline bool is_unsized(const nir::Type* type) {
    return type->is_array() && type->length == 0;
}
// Whether any dimension of an array lacks its size.
inline bool has_unsized(const nir::Type* type) {
    return type->is_array() && (type->length == 0 || has_unsized(type->element));
}
inline nir::Shape column_shape(const nir::Type* type) {
    return nir::shape_of(type->is_matrix() ? type->element : type);
}

} // namespace tepui::glsl
