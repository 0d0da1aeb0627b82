// The result of parsing an expression: a value, or a place that has not been read yet and may be written.
#pragma once

#include "compiler/glsl/parser/operand.hpp"
#include "compiler/glsl/parser/symbols.hpp"

namespace tepui::glsl {

struct Expr : Operand {
    enum class Form : uint8_t {
        value,  // in Operand::columns
        local,  // in `locals`
        memory, // at `deref`
        words,  // a constant array or structure
    };

    Form form = Form::value;
    bool assignable = false;
    bool temporary = false;        // a whole array or structure in memory that nothing else refers to
    bool fetched = false;          // the place is kept, but Operand::columns hold what it held: see fetch()
    bool is_shared_vertex = false; // a control shader's output that may be another invocation's
    Location location = 0;

    // A place may be part of a vector of `whole_width` components: those that `view` names, or else the one
    // at the run-time index `lane`.
    uint8_t whole_width = 0;
    // A local may be the one of `column_count` columns at the run-time index `column`.
    uint8_t column_count = 0;
    int16_t member = no_member; // which member of the root block this lies in
    nir::Value view;
    nir::Value lane;
    nir::Value column;

    nir::Value deref;
    std::array<nir::Local, 4> locals{};
    const uint32_t* words = nullptr;
    const Symbol* root = nullptr; // the variable that this is, or is part of

    Expr() = default;
    Expr(const nir::Type* value_type, Location at) : location(at) { type = value_type; }
};

} // namespace tepui::glsl
