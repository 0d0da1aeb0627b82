// The rules by which declarations in different shaders must agree. They apply to what is declared, used or
// not.
#include <algorithm>
#include <tsl/robin_map.h>

#include "compiler/glsl/linker/linker.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Type;
using nir::Variable;

namespace {

bool is_block(const Variable& variable) {
    return variable.type->without_arrays()->base == nir::BaseType::block;
}

// Whether `agree` holds for the qualifiers of all corresponding members of two equal types.
template <class Agree>
bool members_agree(const Type* a, const Type* b, const Agree& agree) {
    const auto fields_agree = [&](const nir::Field& x, const nir::Field& y) {
        return agree(x.type->without_arrays(), x.qualifiers, y.qualifiers) &&
               members_agree(x.type, y.type, agree);
    };
    return std::ranges::equal(a->without_arrays()->fields, b->without_arrays()->fields, fields_agree);
}

template <class Agree>
bool qualifiers_agree(const Variable& a, const Variable& b, const Agree& agree) {
    return agree(a.type->without_arrays(), a.qualifiers, b.qualifiers) &&
           members_agree(a.type, b.type, agree);
}

bool same_precision(const Type* type, const nir::Qualifiers& a, const nir::Qualifiers& b) {
    return type->is_record() || a.precision == b.precision;
}

bool same_interpolation(const Type* /*type*/, const nir::Qualifiers& a, const nir::Qualifiers& b) {
    const auto effective = [](const nir::Qualifiers& q) {
        return std::max(q.interpolation, nir::Interpolation::smooth);
    };
    return effective(a) == effective(b);
}

bool same_matrix_order(const Type* /*type*/, const nir::Qualifiers& a, const nir::Qualifiers& b) {
    const auto row_major = [](const nir::Qualifiers& q) { return q.order == nir::MatrixOrder::row_major; };
    return row_major(a) == row_major(b);
}

// `ours`, with each array at least as long as its counterpart in `theirs`.
const Type* grown_type(nir::TypeTable& types, const Type* ours, const Type* theirs) {
    if (ours->is_array() && theirs->is_array())
        return types.array(grown_type(types, ours->element, theirs->element),
                           std::max(ours->length, theirs->length));
    if (ours->base != nir::BaseType::block || ours->fields.size() != theirs->fields.size())
        return ours;
    std::vector<nir::Field> fields(ours->fields.begin(), ours->fields.end());
    for (size_t i = 0; i < fields.size(); ++i)
        fields[i].type = grown_type(types, fields[i].type, theirs->fields[i].type);
    return types.record(ours->base, ours->name, fields);
}

// An array whose size was never stated grows to that of another declaration.
void grow_to(StageVariable variable, const Type* other) {
    const Type* type = variable->type;
    if (variable.declaration().implicit_size ||
        (is_per_vertex(variable.stage->stage(), *variable) && type->length == 0))
        variable.stage->resize(*variable, grown_type(variable.stage->nir->types, type, other));
}

// -1 means that it isn't stated.
template <class T>
bool unify_stated(T& a, T& b) {
    if (a >= 0 && b >= 0)
        return a == b;
    a = b = std::max(a, b);
    return true;
}

bool unify_initializers(StageVariable a, StageVariable b) {
    if (a->initializer.empty())
        std::swap(a, b);
    if (!a->initializer.empty() && b->initializer.empty())
        b->initializer = b.stage->nir->arena.copy(a->initializer);
    return std::ranges::equal(a->initializer, b->initializer);
}

// A plain global may be initialised twice only with one constant.
bool unify_first_values(Declaration& a, const Declaration& b) {
    if (a.initialized && b.initialized)
        return !a.first_value.empty() && std::ranges::equal(a.first_value, b.first_value);
    if (b.initialized) {
        a.initialized = true;
        a.first_value = b.first_value;
    }
    return true;
}

// What differs between two declarations of one type; null if nothing that matters does.
const char* find_difference(StageVariable a, StageVariable b) {
    if (a->mode != b->mode || a->qualifiers.patch != b->qualifiers.patch)
        return "storage qualifiers";
    if (!unify_stated(a->qualifiers.location, b->qualifiers.location))
        return "locations";
    if (!unify_stated(a->binding, b->binding))
        return "bindings";
    if (a->offset != b->offset || a->format != b->format)
        return "layouts";
    if (!unify_initializers(a, b) || !unify_first_values(a.declaration(), b.declaration()))
        return "initialisers";
    if (is_block(*a)) {
        if (a->name.empty() != b->name.empty())
            return "instance names";
        const bool same = a.declaration().layout == b.declaration().layout &&
                          members_agree(a->type, b->type, same_matrix_order);
        return same ? nullptr : "layouts";
    }
    // Shipped ES 1.00 programs declare uniforms that one stage ignores, in that stage's default precision.
    const bool precision_matters = a.stage->language.version > 100 || (a->used && b->used);
    if (precision_matters && !a->builtin && !qualifiers_agree(*a, *b, same_precision))
        return "precisions";
    if (a->builtin)
        return nullptr;
    if (a->qualifiers.invariant != b->qualifiers.invariant && !a.stage->invariant_all)
        return "invariance";
    return a->qualifiers.sampling == b->qualifiers.sampling && qualifiers_agree(*a, *b, same_interpolation)
               ? nullptr
               : "interpolation";
}

// A patch's locations are apart from those of its vertices.
int location_key(const Variable& variable) {
    return 2 * variable.qualifiers.location + variable.qualifiers.patch;
}

bool same_members(const Type* a, const Type* b) {
    return a->is_record() &&
           std::ranges::equal(a->fields, b->fields, nir::same_type, &nir::Field::type, &nir::Field::type);
}

void check_connection(Linker& linker, StageVariable output, StageVariable input, Matching matching) {
    const Language& language = input.stage->language;
    if (matching == Matching::linked && !is_per_vertex(input.stage->stage(), *input) && !is_block(*input)) {
        grow_to(output, input->type);
        grow_to(input, output->type);
    }
    const auto differ_in = [&](std::string_view what) {
        linker.error("the {} shader's output '{}' and the {} shader's input '{}' differ in {}",
                     nir::name(output.stage->stage()), external_name(*output),
                     nir::name(input.stage->stage()), external_name(*input), what);
    };
    const Type* given = vertex_type(output.stage->stage(), *output);
    const Type* type = vertex_type(input.stage->stage(), *input);
    const bool names_matter = language.es || input->qualifiers.location < 0;
    if (output->qualifiers.patch != input->qualifiers.patch)
        return differ_in("being 'patch'");
    if (!nir::same_type(given, type) && (names_matter || !same_members(given, type)))
        return differ_in(fmt::format("type: {} and {}", nir::type_name(given), nir::type_name(type)));
    if (matching == Matching::loose)
        return;
    if (!qualifiers_agree(*output, *input, same_interpolation))
        return differ_in("interpolation");
    if (matching == Matching::exact) {
        if (!qualifiers_agree(*output, *input, same_precision))
            differ_in("precision");
    } else if (!language.at_least(300, 420) && !output.stage->invariant_all &&
               output->qualifiers.invariant != input->qualifiers.invariant) {
        differ_in("invariance");
    } else if (!language.at_least(100, 130) && input->used && !output->written) {
        linker.error("'{}' is read, but the {} shader never writes it", input->name,
                     nir::name(output.stage->stage()));
    }
}

bool is_invariant(const LinkedStage& stage, std::string_view name) {
    return std::ranges::any_of(stage.nir->variables, [&](const Variable& variable) {
        return variable.type && variable.name == name && variable.qualifiers.invariant;
    });
}

void check_builtin_invariance(Linker& linker, const Boundary& boundary) {
    for (const auto& [input, output] :
         {std::pair("gl_FragCoord", "gl_Position"), std::pair("gl_PointCoord", "gl_PointSize")}) {
        if (is_invariant(*boundary.consumer, input) && !boundary.producer->invariant_all &&
            !is_invariant(*boundary.producer, output))
            linker.error("{} may be invariant only if {} is", input, output);
    }
}

// A colour that is read has one interpolation, on whichever face it is written.
void check_color_interpolation(Linker& linker, const Boundary& boundary) {
    for (const Variable* input : boundary.consumer->variables(Mode::input)) {
        if (!input->builtin || !input->used ||
            (input->slot != nir::varying_color0 && input->slot != nir::varying_color1))
            continue;
        for (const Variable* output : boundary.producer->variables(Mode::output)) {
            if (output->builtin && output->written &&
                (output->slot == input->slot || output->slot == input->slot + 2) &&
                output->qualifiers.interpolation != input->qualifiers.interpolation)
                linker.error("{} and {} differ in interpolation", output->name, input->name);
        }
    }
}

// The members of a block without an instance name are known by their own names in the whole program.
void check_member_names(Linker& linker) {
    tsl::robin_map<std::string_view, const Global*> owners;
    const auto claim = [&](std::string_view name, const Global& global) {
        if (!owners.emplace(name, &global).second)
            linker.error("'{}' names different uniforms or buffer variables in different stages", name);
    };
    for (const Global& global : linker.globals) {
        if (global.variable().name.empty()) {
            for (const nir::Field& field : global.variable().type->fields)
                claim(field.name, global);
        }
    }
    for (const Global& global : linker.globals) {
        if (!owners.empty() && !is_block(global.variable()))
            claim(global.variable().name, global);
    }
}

} // namespace

std::string_view external_name(const Variable& variable) {
    return is_block(variable) ? variable.type->without_arrays()->name : variable.name;
}

void unify_declarations(Linker& linker, StageVariable a, StageVariable b) {
    grow_to(a, b->type);
    grow_to(b, a->type);
    a.declaration().implicit_size &= b.declaration().implicit_size;
    if (!nir::same_type(a->type, b->type))
        linker.error("'{}' is declared with different types: {} and {}", external_name(*a),
                     nir::type_name(a->type), nir::type_name(b->type));
    else if (const char* difference = find_difference(a, b))
        linker.error("'{}' is declared with different {}", external_name(*a), difference);
}

void collect_globals(Linker& linker) {
    for (const Mode mode : {Mode::uniform, Mode::uniform_buffer, Mode::storage_buffer}) {
        tsl::robin_map<std::string_view, size_t> known;
        for (LinkedStage& stage : linker.stages) {
            for (const Variable& variable : stage.nir->variables) {
                if (!variable.type || variable.mode != mode)
                    continue;
                const auto [entry, is_new] = known.emplace(external_name(variable), linker.globals.size());
                Global& global = is_new ? linker.globals.emplace_back() : linker.globals[entry->second];
                const StageVariable declaration{&stage, stage.id_of(variable)};
                for (const StageVariable& earlier : global.declarations)
                    unify_declarations(linker, earlier, declaration);
                global.declarations.push_back(declaration);
            }
        }
    }
    check_member_names(linker);
}

void match_varyings(Linker& linker, Boundary& boundary, Matching matching) {
    LinkedStage& producer = *boundary.producer;
    LinkedStage& consumer = *boundary.consumer;
    tsl::robin_map<std::string_view, uint32_t> by_name;
    tsl::robin_map<int, uint32_t> by_location;
    for (const Variable* output : producer.variables(Mode::output)) {
        if (output->builtin)
            continue;
        if (output->qualifiers.location >= 0)
            by_location.emplace(location_key(*output), producer.id_of(*output));
        if (output->qualifiers.location < 0 || matching == Matching::linked)
            by_name.emplace(external_name(*output), producer.id_of(*output));
    }
    const auto look_up = [](const auto& table, const auto& key) {
        const auto entry = table.find(key);
        return entry != table.end() ? std::optional(entry->second) : std::nullopt;
    };
    for (const Variable* input : consumer.variables(Mode::input)) {
        if (input->builtin)
            continue;
        if (const auto output = input->qualifiers.location >= 0 ? look_up(by_location, location_key(*input))
                                                                : look_up(by_name, external_name(*input))) {
            check_connection(linker, {&producer, *output}, {&consumer, consumer.id_of(*input)}, matching);
            boundary.connections.push_back({*output, consumer.id_of(*input)});
        } else if (matching == Matching::exact || (matching == Matching::linked && input->used)) {
            linker.error("the {} shader has no output for the {} shader's input '{}'",
                         nir::name(producer.stage()), nir::name(consumer.stage()), external_name(*input));
        }
    }
    if (matching == Matching::exact && boundary.connections.size() < by_name.size() + by_location.size())
        linker.error("the {} shader has an output that the {} shader does not declare",
                     nir::name(producer.stage()), nir::name(consumer.stage()));
    if (producer.per_vertex[1] && consumer.per_vertex[0] &&
        *producer.per_vertex[1] != *consumer.per_vertex[0])
        linker.error("the {} and {} shaders do not redeclare gl_PerVertex alike", nir::name(producer.stage()),
                     nir::name(consumer.stage()));
    if (linker.settings.separable && nir::reads_primitives(consumer.stage()) &&
        (producer.per_vertex[1] == 0U || consumer.per_vertex[0] == 0U))
        linker.error("a separable program must redeclare gl_PerVertex between its stages");
    if (matching == Matching::linked && consumer.language.version == 100)
        check_builtin_invariance(linker, boundary);
    if (matching == Matching::linked && consumer.stage() == nir::Stage::fragment &&
        consumer.language.at_least(never, 130))
        check_color_interpolation(linker, boundary);
}

void check_varying_locations(Linker& linker, const LinkedStage& stage, Mode mode) {
    std::array<uint64_t, 2> spaces = {}; // of a vertex and of a patch
    for (const Variable& variable : stage.nir->variables) {
        if (!variable.type || variable.mode != mode || variable.qualifiers.location < 0)
            continue;
        uint64_t& taken = spaces[variable.qualifiers.patch];
        const uint64_t count = vertex_type(stage.stage(), variable)->slots;
        if (variable.qualifiers.location + count > std::min(linker.limits.varying_vectors, 32U))
            return linker.error("the location of '{}' is past the last varying", external_name(variable));
        const uint64_t locations = ((uint64_t{1} << count) - 1) << variable.qualifiers.location;
        if (taken & locations)
            return linker.error("the location of '{}' overlaps another's", external_name(variable));
        taken |= locations;
    }
}

} // namespace tepui::glsl
