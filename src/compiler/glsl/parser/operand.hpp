// A typed value, as the parser and the built-in functions pass it around.
#pragma once

#include "compiler/nir/instr.hpp"
#include "compiler/nir/type.hpp"

#include <array>

namespace tepui::glsl {

struct Operand {
    const nir::Type* type = nullptr;
    // A scalar or vector is columns[0]. So is the deref of an opaque value, or of an atomic function's
    // memory. All are none in code that is only checked, unless the operand is constant.
    std::array<nir::Value, 4> columns{};
    nir::Precision precision = nir::Precision::none;
    bool constant = false; // a constant expression in the language's sense

    // Of the variable that an opaque value or an atomic function's memory belongs to.
    nir::Mode mode = nir::Mode::local;
    uint8_t access = 0; // mask of nir::Access
    nir::ImageFormat format = nir::ImageFormat::none;

    nir::Value value() const { return columns[0]; }
};

} // namespace tepui::glsl
