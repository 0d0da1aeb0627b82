// Scalars, vectors and matrices of a function live in the builder's SSA locals; all else is reached by
// derefs.
#include "compiler/glsl/parser/places.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Type;
using nir::Value;
using Form = Expr::Form;

namespace {

// A constant up to this size is stored piece by piece, so that the optimiser sees each value.
constexpr uint32_t max_scattered_scalars = 64;

void set_words(Parser& p, Expr& e, const uint32_t* words) {
    e.words = words;
    e.form = is_aggregate(e.type) ? Form::words : Form::value;
    for (unsigned column = 0; column < e.type->columns; ++column) {
        nir::Constant bits{};
        std::copy_n(words + size_t{column} * e.type->rows, e.type->rows, bits.begin());
        e.columns[column] = p.builder.constant(column_shape(e.type), bits);
    }
}

void enter_member(Parser& p, Expr& e, uint32_t n) {
    const nir::Field& field = e.type->fields[n];
    if (e.type->base == nir::BaseType::block)
        e.member = static_cast<int16_t>(n);
    e.type = field.type;
    e.precision = field.qualifiers.precision;
    e.access |= field.qualifiers.access;
    if (e.form == Form::words)
        set_words(p, e, e.words + field.first_scalar);
    else if (p.evaluates(false, nir::Precision::none))
        e.deref = p.builder.deref_member(e.deref, n);
}

void refer_to_variable(Parser& p, Expr& e, const Symbol& symbol) {
    nir::Variable& variable = p.variable(symbol);
    variable.used = true;
    e.form = Form::memory;
    e.type = variable.type;
    e.mode = variable.mode;
    e.access = variable.qualifiers.access;
    e.format = variable.format;
    e.assignable = e.assignable && !nir::is_read_only(e.mode);
    e.is_shared_vertex = e.mode == Mode::output && is_per_vertex(p.stage(), variable);
    if (p.evaluates(false, nir::Precision::none))
        e.deref = p.builder.deref_var(symbol.variable);
    if (symbol.member != no_member)
        enter_member(p, e, symbol.member);
}

// Gives a constant array or structure a variable, so that it can be indexed at run time or copied.
void move_to_memory(Parser& p, Expr& e) {
    e.form = Form::memory;
    e.mode = Mode::constant;
    e.constant = false;
    if (!p.evaluates(false, nir::Precision::none))
        return;
    const auto [known, is_new] = p.constant_variables.try_emplace({e.words, e.type});
    if (is_new) {
        p.charge_aggregate(e.type, e.location);
        known->second = p.add_variable({.type = e.type,
                                        .mode = Mode::constant,
                                        .qualifiers = {.precision = e.precision},
                                        .initializer = {e.words, e.type->scalars}});
    }
    e.deref = p.builder.deref_var(known->second);
}

Value pick_column(nir::Builder& b, const std::array<Value, 4>& columns, unsigned count, Value index) {
    Value picked = columns[0];
    for (unsigned i = 1; i < count; ++i)
        picked = b.bcsel(b.ieq(index, b.imm_uint(i)), columns[i], picked);
    return picked;
}

// These two move the whole vector that a place lies in, or the column `n` of a matrix.
Value read_vector(nir::Builder& b, const Expr& place, unsigned n) {
    if (place.form == Form::memory)
        return b.load(place.type->is_matrix() ? b.deref_array(place.deref, b.imm_uint(n)) : place.deref,
                      place.access);
    if (place.column_count == 0)
        return b.get(place.locals[n]);
    std::array<Value, 4> columns;
    for (unsigned i = 0; i < place.column_count; ++i)
        columns[i] = b.get(place.locals[i]);
    return pick_column(b, columns, place.column_count, place.column);
}

void write_vector(nir::Builder& b, const Expr& place, unsigned n, Value value) {
    if (place.form == Form::memory)
        b.store(place.type->is_matrix() ? b.deref_array(place.deref, b.imm_uint(n)) : place.deref, value,
                (1U << value.components()) - 1, place.access);
    else if (place.column_count == 0)
        b.set(place.locals[n], value);
    for (unsigned i = 0; i < place.column_count; ++i)
        b.set(place.locals[i], b.bcsel(b.ieq(place.column, b.imm_uint(i)), value, b.get(place.locals[i])));
}

void write_components(Parser& p, const Expr& place, Value value) {
    nir::Builder& b = p.builder;
    if (place.lane) {
        // Other invocations may be writing the vector's other components.
        if (place.mode == Mode::storage_buffer || place.mode == Mode::shared ||
            (place.mode == Mode::output && p.stage() == nir::Stage::tess_control))
            b.store(address(p, place), value, 1, place.access);
        else
            write_vector(b, place, 0, b.insert(read_vector(b, place, 0), place.lane, value));
        return;
    }
    unsigned spread = 0;
    for (unsigned i = 0; i < place.view.components(); ++i)
        spread |= i << 2 * place.view.lane(i);
    const Value wide = b.select(value, Value(0, place.whole_width, spread));
    if (place.form == Form::memory)
        b.store(place.deref, wide, place.view.lane_mask(), place.access);
    else
        write_vector(b, place, 0, b.blend(read_vector(b, place, 0), wide, place.view.lane_mask()));
}

void read_basic(Parser& p, Expr& e) {
    if (!p.evaluates(false, e.precision))
        return;
    for (unsigned n = 0; n < e.type->columns; ++n)
        e.columns[n] = read_vector(p.builder, e, n);
    if (e.whole_width)
        e.columns[0] = e.lane ? p.builder.extract(e.value(), e.lane) : p.builder.select(e.value(), e.view);
}

void store_aggregate(Parser& p, const Expr& place, Expr value) {
    if (value.form == Form::words && value.type->scalars <= max_scattered_scalars) {
        for (uint32_t n = 0; n < part_count(value.type); ++n) {
            Expr to = place;
            Expr from = value;
            select_part(p, to, n);
            select_part(p, from, n);
            store(p, to, from);
        }
        return;
    }
    if (value.form == Form::words)
        move_to_memory(p, value);
    p.builder.copy(place.deref, value.deref);
}

void check_root_size(const Parser& p, const Expr& e) {
    if (e.root && e.root->oversized)
        p.fail(e.location, "'{}' is larger than the limit of {} scalars in a variable", e.root->name,
               max_variable_scalars);
}

bool is_whole_value(const Type* type) {
    return !has_unsized(type) && type->without_arrays()->base != nir::BaseType::block;
}

} // namespace

Expr refer(Parser& p, const Symbol& symbol, Location at) {
    Expr e(symbol.type, at);
    e.root = &symbol;
    e.precision = symbol.precision;
    e.assignable = !symbol.read_only;
    switch (symbol.kind) {
    case Symbol::Kind::local:
        e.form = Form::local;
        e.locals = symbol.columns;
        break;
    case Symbol::Kind::variable: refer_to_variable(p, e, symbol); break;
    case Symbol::Kind::memory:
        e.form = Form::memory;
        e.deref = symbol.deref;
        e.mode = symbol.type->has_opaque ? Mode::uniform : Mode::local;
        e.access = symbol.access;
        e.format = symbol.format;
        break;
    case Symbol::Kind::constant:
        e.constant = true;
        e.assignable = false;
        set_words(p, e, symbol.words);
        break;
    default: p.fail(at, "'{}' is not a variable", symbol.name);
    }
    return e;
}

Expr scalar_constant(Parser& p, const Type* type, uint32_t bits, Location at) {
    Expr e(type, at);
    e.constant = true;
    e.columns[0] = p.builder.constant(nir::shape_of(type), {bits});
    return e;
}

Expr temporary(Parser& p, const Type* type, nir::Precision precision, Location at) {
    p.check_variable_size(type, at);
    Expr e(type, at);
    e.form = Form::memory;
    e.precision = precision;
    e.temporary = true;
    if (p.evaluates(false, nir::Precision::none))
        e.deref = p.builder.deref_var(p.add_variable({.type = type, .qualifiers = {.precision = precision}}));
    return e;
}

Expr local_place(Parser& p, const Type* type, nir::Precision precision, Location at, bool escapes) {
    Expr e(type, at);
    e.form = Form::local;
    e.precision = precision;
    if (p.evaluates(false, precision))
        for (unsigned n = 0; n < type->columns; ++n)
            e.locals[n] =
                escapes ? p.builder.local(column_shape(type)) : p.builder.scoped_local(column_shape(type));
    return e;
}

void release(Parser& p, const Expr& place) {
    for (const nir::Local column : place.locals)
        if (column != nir::Local::none)
            p.builder.release(column);
}

void load_place(Parser& p, Expr& e) {
    check_root_size(p, e);
    e.assignable = false;
    if (e.type->is_opaque()) {
        e.columns[0] = e.deref;
        e.form = Form::value;
        return;
    }
    if ((e.access & nir::access_writeonly) && !e.type->has_opaque)
        p.fail(e.location, "a writeonly variable cannot be read");
    if (e.type->is_basic()) {
        if (!e.fetched)
            read_basic(p, e);
        e.form = Form::value;
    } else if (!is_whole_value(e.type)) {
        p.fail(e.location, "a block or an array without a size cannot be used as a whole");
    } else if (e.fetched) {
        e.deref = e.value();
        e.mode = Mode::local;
        e.access = 0;
        e.temporary = true;
    }
    e.fetched = false;
}

void fetch(Parser& p, Expr& e) {
    if (!e.assignable || e.type->has_opaque)
        return;
    if (e.type->is_basic()) {
        read_basic(p, e);
        e.fetched = true;
    } else if (is_whole_value(e.type)) {
        Expr copy = e;
        make_temporary(p, copy);
        e.columns[0] = copy.deref;
        e.fetched = true;
    }
}

void make_temporary(Parser& p, Expr& e) {
    if (e.temporary)
        return;
    const Expr copy = temporary(p, e.type, e.precision, e.location);
    store(p, copy, e);
    e = copy;
}

void note_write(Parser& p, const Expr& place) {
    check_root_size(p, place);
    const Symbol* root = place.root;
    if (place.type->has_opaque)
        p.fail(place.location, "a value of type {} cannot be assigned", place.type);
    if (!place.assignable || (place.access & nir::access_readonly)) {
        if (root && (root->read_only || place.constant || nir::is_read_only(place.mode) || place.access))
            p.fail(place.location, "'{}' is read-only", root->name);
        p.fail(place.location, "this expression cannot be assigned");
    }
    if (place.is_shared_vertex)
        p.fail(place.location, "a control shader can write only the vertex at [gl_InvocationID]");
    if (!place.type->is_basic() && !is_whole_value(place.type))
        p.fail(place.location, "a block or an array without a size cannot be assigned");
    if (place.whole_width && !place.lane &&
        std::popcount(place.view.lane_mask()) != static_cast<int>(place.view.components()))
        p.fail(place.location, "a swizzle that repeats a component cannot be assigned");
    if (root->kind == Symbol::Kind::variable) {
        p.variable(*root).written = true;
        if (place.mode == Mode::output)
            p.last_color_write = place.location;
    }
}

void store(Parser& p, const Expr& place, const Expr& value) {
    if (!p.evaluates(false, place.precision))
        return;
    if (place.whole_width)
        write_components(p, place, value.value());
    else if (is_aggregate(place.type))
        store_aggregate(p, place, value);
    else
        for (unsigned n = 0; n < place.type->columns; ++n)
            write_vector(p.builder, place, n, value.columns[n]);
}

Value address(Parser& p, const Expr& place) {
    if (!place.whole_width || !p.emitting)
        return place.deref;
    return p.builder.deref_array(place.deref,
                                 place.lane ? place.lane : p.builder.imm_uint(place.view.lane(0)));
}

void select_part(Parser& p, Expr& e, uint32_t n) {
    const Type* whole = e.type;
    e.temporary = false;
    if (whole->is_record())
        return enter_member(p, e, n);
    if (whole->is_vector())
        return select_components(p, e, Value(0, 1, n));
    e.type = whole->element;
    switch (e.form) {
    case Form::value: e.columns[0] = e.columns[n]; break;
    case Form::local: e.locals[0] = e.locals[n]; break;
    case Form::words: set_words(p, e, e.words + size_t{n} * e.type->scalars); break;
    case Form::memory:
        if (p.evaluates(false, nir::Precision::none))
            e.deref = p.builder.deref_array(e.deref, p.builder.imm_uint(n));
        break;
    }
}

void select_element(Parser& p, Expr& e, Value index) {
    if (e.form == Form::words)
        move_to_memory(p, e);
    const Type* whole = e.type;
    nir::Builder& b = p.builder;
    e.type = whole->element;
    e.constant = false;
    e.temporary = false;
    if (!p.evaluates(false, e.form == Form::value ? e.precision : nir::Precision::none))
        return;

    if (e.form == Form::value) {
        e.columns[0] = whole->is_vector() ? b.extract(e.value(), index)
                                          : pick_column(b, e.columns, whole->columns, index);
    } else if (whole->is_vector() && e.whole_width) {
        const nir::Constant lanes = {e.view.lane(0), e.view.lane(1), e.view.lane(2), e.view.lane(3)};
        e.lane = b.extract(b.constant({4, 32}, lanes), index);
    } else if (whole->is_vector()) {
        e.whole_width = whole->rows;
        e.lane = index;
    } else if (e.form == Form::local) {
        e.column_count = whole->columns;
        e.column = index;
    } else {
        e.deref = b.deref_array(e.deref, index);
    }
}

void select_components(Parser& p, Expr& e, Value view) {
    if (e.type->is_scalar() && view.components() == 1)
        return;
    if (e.type->is_scalar())
        load(p, e);
    if (e.form == Form::value) {
        if (p.evaluates(e.constant, e.precision))
            e.columns[0] = p.builder.select(e.value(), view);
    } else if (e.whole_width) {
        e.view = e.view.through(view);
    } else {
        e.whole_width = e.type->rows;
        e.view = view;
    }
    e.type = nir::vector_type(e.type->base, view.components());
}

void write_words(Parser& p, const Expr& constant, uint32_t* words) {
    if (constant.form == Form::words)
        std::copy_n(constant.words, constant.type->scalars, words);
    for (unsigned column = 0; column < constant.type->columns; ++column) {
        assert(p.builder.is_constant(constant.columns[column]));
        for (unsigned row = 0; row < constant.type->rows; ++row)
            *words++ = p.builder.constant_bits(constant.columns[column], row);
    }
}

const uint32_t* words_of(Parser& p, const Expr& constant) {
    if (constant.form == Form::words)
        return constant.words;
    uint32_t* words = p.arena.array<uint32_t>(constant.type->scalars).data();
    write_words(p, constant, words);
    return words;
}

} // namespace tepui::glsl
