// The rows of the built-in function tables, and what their expansions work with.
#pragma once

#include "compiler/glsl/builtins/builtins.hpp"
#include "compiler/glsl/preprocessor/characters.hpp"

#include <algorithm>

namespace tepui::glsl {

enum OverloadTrait : uint16_t {
    only_fragment = 1 << 0,
    only_geometry = 1 << 1,
    only_compute = 1 << 2,
    only_vectors = 1 << 3, // The generic width is at least two.
    only_es_100 = 1 << 4,  // In ES; desktop GLSL keeps it.
    never_folds = 1 << 5,
    swaps_operands = 1 << 6,
    computes_highp = 1 << 7, // Whatever the precision of its arguments and result.
    computes_exactly = 1 << 8,
    returns_lowp = 1 << 9,
    returns_mediump = 1 << 10,
    returns_highp = 1 << 11,
    precision_of_first = 1 << 12, // Later arguments do not raise the result's precision.
    precision_of_first_two = 1 << 13,
    only_control = 1 << 14,
};

// One call being emitted.
struct Expansion {
    nir::Builder& builder;
    const BuiltinCall& call;
    std::span<Operand> arguments;
    std::array<nir::Value, 4> columns{}; // An expansion to a matrix fills these and returns the first.

    nir::Value operator[](size_t i) const { return arguments[i].value(); }
    void output(size_t i, nir::Value value) const { arguments[i].columns[0] = value; }
};

// What the name of a texture function says.
struct TextureForm {
    bool projects = false;
    bool has_offset = false;
    bool names_sampler = false; // As texture2D does; arrayed, shadow and dim then describe the sampler.
    bool arrayed = false;
    bool shadow = false;
    bool returns_vector = false; // Though it compares, as shadow2D does.
    nir::Dim dim = nir::Dim::d2;
};

struct Overload {
    // In a table as it is written, the name and the signature may each be several, with spaces between.
    std::string_view name;
    // The result, a colon and the parameters; empty if the family works them out.
    //   f i u b    a scalar, or with a digit after it a vector     v  void        a  atomic_uint
    //   F I U B    a scalar or vector of the call's generic width
    //   M          the generic matrix   T  its transpose   Q  the same, if square   C, R  its column, its row
    //   &X  an out parameter            *X  a variable in memory
    std::string_view signature;
    Since since;
    nir::Value (*expand)(Expansion&) = nullptr;
    uint16_t traits = 0;
    nir::Op op = nir::Op::nop;
    nir::AtomicOp atomic = nir::AtomicOp::add;
    TextureForm form = {};
};

// A table, sorted by name, and the rules that its signatures cannot express.
struct OverloadFamily {
    std::span<const Overload> overloads;
    // Sets the result and parameters of an overload without a signature. False if there is none for such
    // arguments.
    bool (*describe)(const Overload&, std::span<const Operand>, const Language&, BuiltinCall&) = nullptr;
    std::string (*check)(const BuiltinCall&, std::span<const Operand>, const nir::Builder&,
                         const Limits&) = nullptr;
};

extern const OverloadFamily math_family;
extern const OverloadFamily matrix_family;
extern const OverloadFamily texture_family;
extern const OverloadFamily memory_family;

// The table with one name and signature a row, in order of name and then as written.
template <const auto& rows>
consteval auto sort_overloads() {
    constexpr size_t count = [] {
        size_t names = 0;
        for (const Overload& row : rows)
            names += count_words(row.name) * count_words(row.signature);
        return names;
    }();
    std::array<Overload, count> sorted;
    auto end = sorted.begin();
    const auto insert = [&](const Overload& row) {
        const auto place = std::upper_bound(
            sorted.begin(), end, row, [](const Overload& a, const Overload& b) { return a.name < b.name; });
        std::move_backward(place, end, end + 1);
        *place = row;
        ++end;
    };
    for (const Overload& group : rows) {
        Overload row = group;
        for_each_word(group.name, [&](std::string_view name) {
            row.name = name;
            for_each_word(group.signature, [&](std::string_view signature) {
                row.signature = signature;
                insert(row);
            });
        });
    }
    return sorted;
}

// A float scalar or vector with operators, so that expansions read as their formulas do.
struct Real {
    nir::Builder& builder;
    nir::Value value;

    operator nir::Value() const { return value; }
    Real with(nir::Value other) const { return {builder, other}; }
    Real with(float number) const { return with(builder.imm_float(number)); }
    Real apply(nir::Op op) const { return with(builder.alu(op, value)); }
    template <class Other>
    Real apply(nir::Op op, Other other) const {
        return with(builder.alu(op, value, with(other)));
    }
    Real swizzle(std::initializer_list<uint8_t> lanes) const { return with(builder.swizzle(value, lanes)); }

    Real operator-() const { return apply(nir::Op::fneg); }
    Real operator+(auto other) const { return apply(nir::Op::fadd, other); }
    Real operator-(auto other) const { return apply(nir::Op::fsub, other); }
    Real operator*(auto other) const { return apply(nir::Op::fmul, other); }
    Real operator/(auto other) const { return apply(nir::Op::fdiv, other); }
    nir::Value operator<(auto other) const { return apply(nir::Op::flt, other); }
    friend Real operator-(float number, Real x) { return x.with(number) - x; }
};

inline Real real(const Expansion& call, size_t argument) {
    return {call.builder, call[argument]};
}

} // namespace tepui::glsl
