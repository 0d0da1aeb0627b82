// The matrix built-ins.
#include "compiler/glsl/builtins/overload.hpp"

namespace tepui::glsl {
namespace matrix {
namespace {

using nir::Value;

Value fill_columns(Expansion& call, auto&& make_column) {
    for (unsigned column = 0; column < call.call.result->columns; column++)
        call.columns[column] = make_column(column);
    return call.columns[0];
}

Value fill_elements(Expansion& call, auto&& make_element) {
    return fill_columns(call, [&](unsigned column) {
        std::array<Value, 4> elements;
        for (unsigned row = 0; row < call.call.result->rows; row++)
            elements[row] = make_element(column, row);
        return call.builder.vec(std::span(elements.data(), call.call.result->rows));
    });
}

Value element(Expansion& call, unsigned column, unsigned row) {
    return call.builder.channel(call.arguments[0].columns[column], row);
}

// The determinant of the columns and rows in two masks, by expansion along the first column. The builder's
// value numbering shares the smaller determinants.
Value minor_determinant(Expansion& call, unsigned columns, unsigned rows) {
    const auto column = unsigned(std::countr_zero(columns));
    if (std::has_single_bit(columns))
        return element(call, column, unsigned(std::countr_zero(rows)));
    Value sum;
    bool subtract = false;
    for (unsigned left = rows; left != 0; left &= left - 1, subtract = !subtract) {
        const auto row = unsigned(std::countr_zero(left));
        const Value rest = minor_determinant(call, columns & ~(1U << column), rows & ~(1U << row));
        const Value term = call.builder.fmul(element(call, column, row), rest);
        sum = sum ? call.builder.alu(subtract ? nir::Op::fsub : nir::Op::fadd, sum, term) : term;
    }
    return sum;
}

unsigned whole_mask(const Expansion& call) {
    return (1U << call.arguments[0].type->columns) - 1;
}

Value determinant(Expansion& call) {
    return minor_determinant(call, whole_mask(call), whole_mask(call));
}

Value inverse(Expansion& call) {
    const unsigned whole = whole_mask(call);
    fill_elements(call, [&](unsigned column, unsigned row) {
        const Value rest = minor_determinant(call, whole & ~(1U << row), whole & ~(1U << column));
        return (column + row) % 2 != 0 ? call.builder.fneg(rest) : rest;
    });
    const Value divisor = determinant(call);
    return fill_columns(call,
                        [&](unsigned column) { return call.builder.fdiv(call.columns[column], divisor); });
}

Value transpose(Expansion& call) {
    return fill_elements(call, [&](unsigned across, unsigned down) { return element(call, down, across); });
}

Value multiply_components(Expansion& call) {
    return fill_columns(call, [&](unsigned column) {
        return call.builder.fmul(call.arguments[0].columns[column], call.arguments[1].columns[column]);
    });
}

Value outer_product(Expansion& call) {
    return fill_columns(
        call, [&](unsigned column) { return real(call, 0) * call.builder.channel(call[1], column); });
}

constexpr Overload rows[] = {
    {"matrixCompMult", "M:MM", {100, 110}, multiply_components},
    {"outerProduct", "M:CR", {300, 120}, outer_product},
    {"transpose", "T:M", {300, 120}, transpose},
    {"determinant", "f:Q", {300, 150}, determinant},
    {"inverse", "Q:Q", {300, 140}, inverse},
};

constexpr auto sorted = sort_overloads<rows>();

} // namespace
} // namespace matrix

constinit const OverloadFamily matrix_family = {matrix::sorted};

} // namespace tepui::glsl
