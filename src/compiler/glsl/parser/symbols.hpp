// What names mean, scope by scope. A lookup is one index: each name leads to its innermost symbol.
#pragma once

#include "compiler/glsl/builtins/builtins.hpp"
#include "compiler/glsl/preprocessor/token.hpp"
#include "compiler/nir/builder.hpp"

#include <optional>

namespace tepui::glsl {

enum class Direction : uint8_t { in, out, inout };

struct Parameter {
    const nir::Type* type = nullptr;
    const Token* name = nullptr; // null if it has none
    Direction direction = Direction::in;
    nir::Precision precision = nir::Precision::none;
    uint8_t access = 0;
    nir::ImageFormat format = nir::ImageFormat::none;
    bool is_const = false;

    // Otherwise it is a deref.
    bool by_value() const { return direction == Direction::in && type->is_basic(); }
};

// One overload of a function that the shader declares.
struct Signature {
    Name name{};
    Location location = 0;
    const nir::Type* result = nullptr;
    nir::Precision precision = nir::Precision::none;
    std::span<const Parameter> parameters{};
    Signature* next = nullptr;          // of the same name
    uint32_t number = 0;                // its place in Parser::signatures
    std::optional<uint32_t> function{}; // in the NIR shader, once emitted code needs it
    bool prototyped = false;
    bool defined = false;
    uint32_t first_call = 0; // its body's part of Parser::calls
    uint32_t end_call = 0;

    // Then a last parameter is the deref of where to put it.
    bool returns_in_memory() const { return result != nir::void_type() && !result->is_leaf(); }
};

inline constexpr int32_t no_member = -1;

struct Symbol {
    enum class Kind : uint8_t {
        local,    // a scalar, vector or matrix in SSA form
        variable, // a NIR variable, or a member of a block without an instance name
        memory,   // a parameter passed as a deref; an array or structure of code that is only checked
        constant,
        vertices, // gl_in or gl_out
        structure,
        function,
        block,
    };

    Name name{};
    Kind kind = Kind::local;
    nir::Precision precision = nir::Precision::none;
    bool read_only = false;
    bool oversized = false;    // a local past the limit, which may be declared and measured but not used
    uint8_t access = 0;        // of a parameter
    nir::ImageFormat format{}; // likewise
    uint16_t depth = 0;        // of its scope: 0 for built-ins, 1 for globals
    uint16_t block_modes = 0;  // a bit for each nir::Mode that has a block of this name
    int32_t member = no_member;
    uint32_t variable = 0;
    nir::Value deref{};
    std::array<nir::Local, 4> columns{};
    const nir::Type* type = nullptr; // not of a variable, whose type may still change
    const uint32_t* words = nullptr; // of a constant
    Signature* overloads = nullptr;
    Symbol* hidden = nullptr; // what the name meant before

    bool is_value() const { return kind <= Kind::vertices; }
};

class Scopes {
public:
    static constexpr uint16_t global_depth = 1;

    Scopes(Arena& arena, uint32_t name_count) : arena_(arena), names_(name_count) {}

    // A name declared in a joined scope clashes with those of the scope around it.
    void enter(bool joined = false);
    // Also tells the builder which locals have died.
    void leave(nir::Builder& builder);
    // From here on, the variables of this scope may be used after the branch or loop body that declares them.
    void let_variables_escape() { open_.back().escapes = true; }
    bool variables_escape() const { return open_.back().escapes; }
    uint16_t depth() const { return static_cast<uint16_t>(global_depth + open_.size()); }
    bool at_global_scope() const { return open_.empty(); }

    Symbol* find(Name name) const { return names_[static_cast<uint32_t>(name)].symbol; }
    bool in_current_scope(const Symbol& symbol) const {
        return symbol.depth >= depth() - (!open_.empty() && open_.back().joined);
    }
    Symbol& add(Name name, Symbol::Kind kind);
    // Adds a built-in or a global symbol from any scope, beneath those that hide it.
    Symbol& add_outer(Name name, Symbol::Kind kind, uint16_t depth);

    BuiltinName builtin_function(Name name, std::string_view text);

    nir::Precision default_precision(const nir::Type* type) const { return precisions_[type->id]; }
    void set_default_precision(const nir::Type* type, nir::Precision precision);

private:
    struct Meaning {
        Symbol* symbol = nullptr;
        std::optional<BuiltinName> builtin;
    };
    struct Open {
        uint32_t symbols;
        uint32_t precisions;
        bool joined;
        bool escapes = false;
    };
    struct SavedPrecision {
        uint32_t type;
        nir::Precision precision;
    };

    Arena& arena_;
    std::vector<Meaning> names_;
    std::vector<Open> open_;
    std::vector<Symbol*> locals_;
    Symbol* spare_ = nullptr; // symbols of closed scopes, linked by `hidden`
    std::array<nir::Precision, nir::TypeTable::static_count> precisions_{};
    std::vector<SavedPrecision> saved_precisions_;
};

} // namespace tepui::glsl
