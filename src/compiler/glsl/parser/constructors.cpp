// Constructors of scalars, vectors, matrices, arrays and structures.
#include "compiler/glsl/parser/operators.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Type;
using nir::Value;

namespace {

void check_basic_arguments(const Parser& p, const Type* type, std::span<const Expr> arguments, Location at) {
    unsigned given = 0;
    for (const Expr& argument : arguments) {
        if (!argument.type->is_basic())
            p.fail(argument.location, "a {} cannot be made from a value of type {}", type, argument.type);
        if (given >= type->scalars)
            p.fail(argument.location, "too many arguments for a {}", type);
        if (type->is_matrix() && argument.type->is_matrix()) {
            p.require(feature::matrix_from_matrix, argument.location, "matrices made from matrices");
            if (arguments.size() > 1)
                p.fail(argument.location, "a matrix made from a matrix takes no other arguments");
            return;
        }
        given += argument.type->scalars;
    }
    if (given < type->scalars && given != 1)
        p.fail(at, "a {} needs {} components, but has {}", type, type->scalars, given);
}

// A diagonal matrix, overlaid with `source` if that is a matrix.
void fill_matrix(nir::Builder& b, Expr& matrix, const Expr& source) {
    const Type* from = source.type;
    const Value diagonal = from->is_matrix()
                               ? b.imm_float(1)
                               : convert_scalars(b, source.value(), from->base, BaseType::float32);
    for (unsigned column = 0; column < matrix.type->columns; ++column) {
        std::array<Value, 4> rows;
        for (unsigned row = 0; row < matrix.type->rows; ++row) {
            if (from->is_matrix() && column < from->columns && row < from->rows)
                rows[row] = b.channel(source.columns[column], row);
            else
                rows[row] = row == column ? diagonal : b.imm_float(0);
        }
        matrix.columns[column] = b.vec(std::span(rows.data(), matrix.type->rows));
    }
}

// Deals the arguments' components out in order.
void fill_in_order(nir::Builder& b, Expr& e, std::span<const Expr> arguments) {
    std::array<Value, 16> scalars;
    unsigned count = 0;
    for (const Expr& argument : arguments) {
        for (unsigned column = 0; column < argument.type->columns && count < e.type->scalars; ++column) {
            const unsigned wanted = std::min<unsigned>(argument.type->rows, e.type->scalars - count);
            const Value part = convert_scalars(b, b.channels(argument.columns[column], 0, wanted),
                                               argument.type->base, e.type->base);
            for (unsigned i = 0; i < wanted; ++i)
                scalars[count++] = part[i];
        }
    }
    if (count == 1) {
        e.columns[0] = b.splat(scalars[0], e.type->rows);
        return;
    }
    for (unsigned column = 0; column < e.type->columns; ++column)
        e.columns[column] = b.vec(std::span(scalars).subspan(size_t{column} * e.type->rows, e.type->rows));
}

void construct_basic(Parser& p, Expr& e, std::span<const Expr> arguments) {
    check_basic_arguments(p, e.type, arguments, e.location);
    if (p.evaluates(e.constant, e.precision)) {
        if (e.type->is_matrix() && arguments.size() == 1 && !arguments[0].type->is_vector())
            fill_matrix(p.builder, e, arguments[0]);
        else
            fill_in_order(p.builder, e, arguments);
    }
    if (e.type->base == BaseType::boolean)
        e.precision = nir::Precision::none;
}

void check_parts(Parser& p, const Type* type, std::span<Expr> arguments, Location at) {
    if (arguments.size() != part_count(type))
        p.fail(at, "a {} needs {} arguments, but has {}", type, part_count(type), arguments.size());
    for (size_t n = 0; n < arguments.size(); ++n) {
        const Type* wanted = type->is_array() ? type->element : type->fields[n].type;
        if (!convert_implicitly(p, arguments[n], wanted))
            p.fail(arguments[n].location, "expected a value of type {}, found {}", wanted, arguments[n].type);
    }
}

void construct_aggregate(Parser& p, Expr& e, std::span<Expr> arguments) {
    if (e.type->is_array()) {
        const Type* given =
            p.array_type(arguments[0].type, static_cast<uint32_t>(arguments.size()), e.location);
        e.type = complete_type(p, e.type, given, e.location);
    } else {
        e.precision = nir::Precision::none;
    }
    check_parts(p, e.type, arguments, e.location);
    p.charge_aggregate(e.type, e.location);
    if (e.constant) {
        uint32_t* words = p.arena.array<uint32_t>(e.type->scalars).data();
        e.form = Expr::Form::words;
        e.words = words;
        for (const Expr& argument : arguments) {
            write_words(p, argument, words);
            words += argument.type->scalars;
        }
        return;
    }
    e = temporary(p, e.type, e.precision, e.location);
    for (uint32_t n = 0; n < arguments.size(); ++n) {
        Expr part = e;
        select_part(p, part, n);
        store(p, part, arguments[n]);
    }
}

} // namespace

Value convert_scalars(nir::Builder& b, Value value, BaseType from, BaseType to) {
    if (from == to)
        return value;
    if (to == BaseType::boolean)
        return from == BaseType::float32 ? b.fne(value, b.imm_float(0)) : b.ine(value, b.imm_uint(0));
    if (from == BaseType::boolean)
        return to == BaseType::float32 ? b.b2f(value) : b.b2i(value);
    if (to == BaseType::float32)
        return from == BaseType::int32 ? b.i2f(value) : b.u2f(value);
    if (from == BaseType::float32)
        return to == BaseType::int32 ? b.f2i(value) : b.f2u(value);
    return value;
}

const Type* complete_type(Parser& p, const Type* declared, const Type* actual, Location at) {
    if (!has_unsized(declared) || !actual->is_array())
        return declared;
    return p.array_type(complete_type(p, declared->element, actual->element, at),
                        declared->length ? declared->length : actual->length, at);
}

Expr construct(Parser& p, const Type* type, std::span<Expr> arguments, Location at) {
    if (type->has_opaque || type == nir::void_type())
        p.fail(at, "{} has no constructor", type);
    if (arguments.empty())
        p.fail(at, "the constructor of {} needs arguments", type);
    Expr e(type, at);
    e.constant = true;
    for (Expr& argument : arguments) {
        load(p, argument);
        e.constant = e.constant && argument.constant;
        e.precision = std::max(e.precision, argument.precision);
    }
    if (type->is_basic())
        construct_basic(p, e, arguments);
    else
        construct_aggregate(p, e, arguments);
    return e;
}

} // namespace tepui::glsl
