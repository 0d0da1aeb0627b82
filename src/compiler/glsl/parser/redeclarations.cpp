// Declarations of what exists already: sizes for arrays that had none, invariance, and qualified built-ins.
#include "compiler/glsl/parser/builtin_variables.hpp"
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Stage;
using nir::Type;

namespace {

bool gives_size(const Type* old, const Type* fresh) {
    return is_unsized(old) && fresh->is_array() && fresh->element == old->element;
}

bool is_legacy_color(const Parser& p, const nir::Variable& variable) {
    return variable.mode == (p.stage() == Stage::fragment ? Mode::input : Mode::output) &&
           variable.slot >= nir::varying_color0 && variable.slot <= nir::varying_back_color1;
}

void redeclare_frag_coord(Parser& p, const Declarator& d, bool used, bool redeclared) {
    const Qualifiers& q = d.qualifiers;
    p.require({never, 150, Extension::arb_fragment_coord_conventions}, d.at(),
              "redeclarations of gl_FragCoord");
    allow_only(p, q,
               {Qualifier::in, Qualifier::varying, Qualifier::precision, Qualifier::origin_upper_left,
                Qualifier::pixel_center_integer},
               "gl_FragCoord");
    auto& fragment = p.shader.info.fragment;
    if (used && !redeclared)
        p.fail(d.at(), "gl_FragCoord must be redeclared before it is used");
    if (redeclared && (fragment.origin_upper_left != q.has(Qualifier::origin_upper_left) ||
                       fragment.pixel_center_integer != q.has(Qualifier::pixel_center_integer)))
        p.fail(d.at(), "gl_FragCoord was redeclared with another layout");
    fragment.origin_upper_left = q.has(Qualifier::origin_upper_left);
    fragment.pixel_center_integer = q.has(Qualifier::pixel_center_integer);
}

void merge_qualifiers(nir::Qualifiers& old, const nir::Qualifiers& fresh) {
    old.interpolation = fresh.interpolation;
    old.sampling = fresh.sampling;
    old.invariant = old.invariant || fresh.invariant;
}

void redeclare_builtin(Parser& p, const Symbol& symbol, const Declarator& d) {
    nir::Variable& variable = p.variable(symbol);
    const Qualifiers& q = d.qualifiers;
    const Mode mode = variable.mode == Mode::system_value ? Mode::input : variable.mode;
    const bool sizes = gives_size(variable.type, d.type);
    if (d.type != variable.type && !sizes)
        p.fail(d.at(), "'{}' is of type {}", d.name.name(), variable.type);
    if (!q.given.any(storage_qualifiers) || interface_mode(p, q) != mode)
        p.fail(d.at(), "'{}' cannot be redeclared with this storage", d.name.name());

    if (p.result.per_vertex[1] && mode == Mode::output && is_per_vertex_member(variable))
        p.fail(d.at(), "'{}' cannot be redeclared outside the redeclared gl_PerVertex", d.name.name());
    const bool redeclared = std::exchange(p.result.declarations[symbol.variable].redeclared, true);
    if (variable.name == "gl_FragCoord")
        return redeclare_frag_coord(p, d, variable.used, redeclared);
    if (!sizes && !(is_legacy_color(p, variable) && p.language.version >= 130))
        p.fail(d.at(), "the built-in '{}' cannot be redeclared", d.name.name());
    allow_only(p, q,
               {Qualifier::in, Qualifier::out, Qualifier::varying, Qualifier::precision, Qualifier::invariant,
                Qualifier::interpolation, Qualifier::centroid},
               "a redeclared built-in");
    merge_qualifiers(variable.qualifiers, to_nir(q, d.precision));
    if (sizes)
        resize_variable(p, symbol.variable, d.type, d.at());
}

// Gives a member of a redeclared gl_PerVertex its size and qualifiers.
const nir::Variable& redeclare_member(Parser& p, Mode mode, const nir::Field& field, Location at) {
    const uint32_t id = per_vertex_member(p, field.name, mode, at).variable;
    nir::Variable& variable = p.shader.variables[id];
    const Type* old = vertex_type(p.stage(), variable);
    if (field.type != old && !gives_size(old, field.type))
        p.fail(at, "'{}' is of type {}", field.name, old);
    if (field.type->is_array())
        check_builtin_length(p, variable, field.type->length, at);
    variable.type =
        is_per_vertex(p.stage(), variable) ? p.array_type(field.type, variable.type->length, at) : field.type;
    merge_qualifiers(variable.qualifiers, field.qualifiers);
    p.result.declarations[id].redeclared = true;
    return variable;
}

} // namespace

void resize_variable(Parser& p, uint32_t id, const Type* type, Location at) {
    nir::Variable& variable = p.shader.variables[id];
    if (type->length == 0)
        return;
    if (const auto used = p.implicit_lengths.find({id, no_member}); used != p.implicit_lengths.end()) {
        if (used->second > type->length)
            p.fail(at, "'{}' has been indexed with {}, which is past this size", variable.name,
                   used->second - 1);
        p.implicit_lengths.erase(used);
    }
    if (variable.builtin && !is_per_vertex(p.stage(), variable))
        check_builtin_length(p, variable, type->length, at);
    variable.type = type;
    p.resized = true;
}

Symbol* redeclare(Parser& p, const Declarator& d) {
    if (p.language.es &&
        !(p.language.has(feature::clip_distances) && p.text(d.name.name()) == "gl_ClipDistance"))
        return nullptr;
    if (Symbol* builtin = p.scopes.at_global_scope() ? find_builtin_variable(p, d.name) : nullptr) {
        if (builtin->kind != Symbol::Kind::variable)
            return nullptr;
        redeclare_builtin(p, *builtin, d);
        return builtin;
    }
    Symbol* old = d.type->is_array() ? p.scopes.find(d.name.name()) : nullptr;
    if (!old || old->kind != Symbol::Kind::variable || old->member != no_member ||
        !p.scopes.in_current_scope(*old) || !gives_size(p.variable(*old).type, d.type))
        return nullptr;
    const Mode mode = p.variable(*old).mode;
    if (d.qualifiers.given.any(storage_qualifiers) && interface_mode(p, d.qualifiers) != mode)
        return nullptr;
    resize_variable(p, old->variable,
                    is_per_vertex(p.stage(), p.variable(*old))
                        ? size_over_vertices(p, d.type, mode, d.qualifiers)
                        : d.type,
                    d.at());
    return old;
}

void check_invariant(const Parser& p, Mode mode, Location at) {
    const bool fragment = p.stage() == Stage::fragment;
    if (mode == Mode::output ? fragment && !p.language.at_least(100, 130)
                             : (mode != Mode::input && mode != Mode::system_value) ||
                                   p.stage() == Stage::vertex || p.language.at_least(300, never))
        p.fail(at, "only variables that leave a shader for the next stage can be invariant");
}

void parse_invariant_list(Parser& p, const Qualifiers& qualifiers) {
    allow_only(p, qualifiers, Qualifier::invariant, "a list of invariant variables");
    do {
        const Token& name = p.expect(TokenKind::identifier);
        const Symbol& symbol = find_variable(p, name);
        if (symbol.kind != Symbol::Kind::variable || p.variable(symbol).name == "gl_FrontFacing")
            p.fail(name.location, "'{}' cannot be invariant", name.name());
        nir::Variable& variable = p.variable(symbol);
        check_invariant(p, variable.mode, name.location);
        if (variable.used)
            p.fail(name.location, "'{}' must be made invariant before it is used", name.name());
        variable.qualifiers.invariant = true;
    } while (p.accept(TokenKind::comma));
}

void redeclare_per_vertex(Parser& p, Mode mode, std::span<const nir::Field> fields, Location at) {
    uint32_t& kept = p.result.per_vertex[mode == Mode::output];
    if (kept)
        p.fail(at, "gl_PerVertex is redeclared twice");
    for (const Symbol* symbol : p.builtins) {
        const nir::Variable& variable = p.variable(*symbol);
        if (variable.mode == mode && is_per_vertex_member(variable))
            p.fail(at, "gl_PerVertex must be redeclared before '{}' is named", variable.name);
    }
    uint32_t slots = 0;
    for (const nir::Field& field : fields)
        slots |= 1U << redeclare_member(p, mode, field, at).slot;
    kept = slots;
}

} // namespace tepui::glsl
