// One compile: preprocess, parse the global declarations, then settle what only the whole shader tells.
#include "compiler/glsl/parser/compile.hpp"

#include "compiler/glsl/parser/builtin_variables.hpp"
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Precision;
using nir::Stage;
using nir::Type;

namespace {

void check_stage(const Parser& p) {
    if (p.stage() == Stage::geometry)
        p.require({never, 150}, 0, "geometry shaders");
    else if (p.stage() == Stage::compute)
        p.require(feature::compute, 0, "compute shaders");
    else if (nir::is_tessellation(p.stage()))
        p.require(feature::tessellation, 0, "tessellation shaders");
}

void set_first_precisions(Parser& p) {
    const bool fragment = p.stage() == Stage::fragment;
    p.scopes.set_default_precision(float_type(), fragment ? Precision::none : Precision::high);
    p.scopes.set_default_precision(int_type(), fragment ? Precision::medium : Precision::high);
    p.scopes.set_default_precision(nir::atomic_counter_type(), Precision::high);
    for (const nir::Dim dim : {nir::Dim::d2, nir::Dim::cube, nir::Dim::external})
        p.scopes.set_default_precision(nir::sampler_type({.dim = dim}), Precision::low);
    // The extensions that bring these to GLSL ES 1.00 leave them usable without a precision.
    if (p.language.version == 100) {
        p.scopes.set_default_precision(nir::sampler_type({.dim = nir::Dim::d3}), Precision::low);
        p.scopes.set_default_precision(nir::sampler_type({.dim = nir::Dim::d2, .shadow = true}),
                                       Precision::low);
    }
}

void emit_initializers(Parser& p) {
    p.emitting = true;
    for (const LateInitializer& late : p.late_initializers) {
        const bool used = p.variable(*late.variable).used;
        const Expr place = refer(p, *late.variable, late.tokens->location);
        p.variable(*late.variable).used = used;
        const std::span<const uint32_t> words = p.result.declarations[late.variable->variable].first_value;
        const Symbol constant{.kind = Symbol::Kind::constant, .type = place.type, .words = words.data()};
        p.seek(late.tokens);
        store(p, place,
              words.empty() ? parse_initializer(p, place.type) : refer(p, constant, place.location));
    }
    p.result.initializer = p.shader.add_function("globals");
    p.finish_function(*p.result.initializer);
}

// A shader's colours go through gl_FragColor, gl_FragData or its own outputs: never two of these.
void check_color_outputs(Parser& p) {
    enum class Route : uint8_t { color, data, own };
    std::optional<Route> taken;
    for (const nir::Variable& variable : p.shader.variables) {
        if (variable.mode != Mode::output || !variable.written || variable.slot > nir::result_dual_source)
            continue;
        const Route route = !variable.builtin           ? Route::own
                            : variable.type->is_array() ? Route::data
                                                        : Route::color;
        if (taken.value_or(route) != route)
            p.fail(p.last_color_write,
                   "a shader can write only one of gl_FragColor, gl_FragData and outputs of its own");
        taken = route;
    }
    p.shader.info.fragment.broadcast_color = taken == Route::color;
}

void make_outputs_invariant(Parser& p, const Token& first_token) {
    if (p.stage() == Stage::fragment && p.language.at_least(300, 120))
        p.fail(first_token.location, "a fragment shader cannot use #pragma STDGL invariant(all)");
    p.result.invariant_all = true;
    for (nir::Variable& variable : p.shader.variables)
        if (variable.mode == Mode::output)
            variable.qualifiers.invariant = true;
}

const Type* implicitly_sized(Parser& p, const Type* array, uint32_t variable, int32_t member) {
    const auto used = p.implicit_lengths.find({variable, member});
    p.result.declarations[variable].implicit_size = true;
    p.resized = true;
    return p.array_type(array->element, used == p.implicit_lengths.end() ? 1 : used->second, p.here());
}

// Sizes the arrays that are members of a block, or of gl_in, within any arrays of it.
const Type* size_members(Parser& p, const Type* type, uint32_t variable) {
    if (type->is_array()) {
        const Type* element = is_unsized(type->element) ? implicitly_sized(p, type->element, variable, 0)
                                                        : size_members(p, type->element, variable);
        return element == type->element ? type : p.array_type(element, type->length, p.here());
    }
    if (type->base != nir::BaseType::block)
        return type;
    // The last member of a buffer block ends with the buffer.
    const size_t count = type->fields.size() - (p.shader.variables[variable].mode == Mode::storage_buffer);
    if (std::ranges::none_of(type->fields.first(count), is_unsized, &nir::Field::type))
        return type;
    std::vector<nir::Field> fields(type->fields.begin(), type->fields.end());
    for (size_t member = 0; member < count; ++member)
        if (is_unsized(fields[member].type))
            fields[member].type =
                implicitly_sized(p, fields[member].type, variable, static_cast<int32_t>(member));
    return p.record_type(type->base, type->name, fields, p.here());
}

void size_implicit_arrays(Parser& p) {
    for (uint32_t id = 0; id < p.shader.variables.size(); ++id) {
        nir::Variable& variable = p.shader.variables[id];
        if (!is_aggregate(variable.type))
            continue;
        variable.type = size_members(p, variable.type, id);
        if (is_unsized(variable.type) && !is_per_vertex(p.stage(), variable))
            variable.type = implicitly_sized(p, variable.type, id, no_member);
        if (p.result.declarations[id].implicit_size)
            p.check_variable_size(variable.type, p.here());
    }
}

void parse_shader(Parser& p, const TokenStream& stream) {
    check_stage(p);
    if (p.language.es)
        set_first_precisions(p);
    p.may_run = find_reachable_names(stream);
    while (!p.is(TokenKind::end)) {
        p.update_extensions();
        // The grammar has no empty declaration here, but real shaders put ';' after functions.
        if (!p.accept(TokenKind::semicolon))
            parse_declaration(p);
    }
    check_recursion(p);
    if (p.stage() == Stage::fragment)
        check_color_outputs(p);
    if (stream.invariant_all)
        make_outputs_invariant(p, stream.tokens[*stream.invariant_all]);
    if (!p.language.es)
        size_implicit_arrays(p);
    if (!p.late_initializers.empty())
        emit_initializers(p);
    if (p.resized)
        for (nir::Function& function : p.shader.functions)
            update_deref_types(p.shader, function);
}

} // namespace

void update_deref_types(const nir::Shader& shader, nir::Function& function) {
    for (nir::Instr& instr : function.body) {
        if (instr.op == nir::Op::deref_var) {
            instr.deref.type = shader.variables[instr.deref.index].type->id;
        } else if (instr.op == nir::Op::deref_member || instr.op == nir::Op::deref_array) {
            const Type* parent = shader.types[function.def(instr.src[0]).deref.type];
            instr.deref.type =
                (parent->is_record() ? parent->fields[instr.deref.index].type : parent->element)->id;
        }
    }
}

CompiledShader compile(const std::string& source, Stage stage, const Options& options) {
    Diagnostics diagnostics(source);
    const TokenStream stream = preprocess(source, stage, options, diagnostics);
    CompiledShader result{.language = stream.language};
    if (!diagnostics.failed()) {
        result.nir = std::make_unique<nir::Shader>(stage);
        result.nir->algebraic_rules = options.algebraic_rules != 0;
        try {
            Parser parser(stream, options, diagnostics, result);
            parse_shader(parser, stream);
            result.language = parser.language;
        } catch (const CompileFailed&) {
            result = {.language = stream.language};
        }
    }
    result.diagnostics = diagnostics.take();
    return result;
}

} // namespace tepui::glsl
