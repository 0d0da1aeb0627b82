// The built-in inputs, outputs and system values.
#include "compiler/glsl/parser/builtin_variables.hpp"

#include "compiler/glsl/parser/operators.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Mode;
using nir::Precision;
using nir::Stage;
using nir::SystemValue;
using nir::Type;

namespace {

using Stages = Flags<Stage, uint8_t>;

enum class Length : uint8_t {
    none,
    implicit,
    draw_buffers,
    dual_source_draw_buffers,
    outer_levels,
    inner_levels
};

struct BuiltinVariable {
    std::string_view name;
    Stages stages;
    Mode mode;
    uint8_t slot;
    Availability availability;
    uint8_t rows = 4;
    BaseType base = BaseType::float32;
    Length length = Length::none;
    Precision precision = Precision::high;
};

constexpr BuiltinVariable system_value(std::string_view name, Stages stages, SystemValue value, Since since,
                                       uint8_t rows, BaseType base, Precision precision = Precision::high) {
    return {name, stages, Mode::system_value, static_cast<uint8_t>(value), {since}, rows,
            base, {},     precision};
}

constexpr BuiltinVariable compute_value(std::string_view name, SystemValue value, uint8_t rows = 3) {
    return system_value(name, Stage::compute, value, feature::compute, rows, BaseType::uint32);
}

constexpr BuiltinVariable legacy_input(std::string_view name, Stage stage, unsigned slot, uint8_t rows = 4,
                                       Length length = Length::none) {
    return {name,           stage, Mode::input,       static_cast<uint8_t>(slot),
            fixed_function, rows,  BaseType::float32, length};
}

// Also a member of gl_in.
constexpr BuiltinVariable vertex_output(std::string_view name, uint8_t slot, Availability availability,
                                        uint8_t rows = 4, Length length = Length::none) {
    return {name,
            {Stage::vertex, Stage::tess_eval, Stage::geometry},
            Mode::output,
            slot,
            availability,
            rows,
            BaseType::float32,
            length};
}

constexpr BuiltinVariable color_output(std::string_view name, uint8_t slot, Since since, Length length) {
    return {name,   Stage::fragment,  Mode::output, slot, {since, true}, 4, BaseType::float32,
            length, Precision::medium};
}

constexpr BuiltinVariable levels(std::string_view name, Mode mode, uint8_t slot, Length length) {
    return {name,
            mode == Mode::output ? Stage::tess_control : Stage::tess_eval,
            mode,
            slot,
            {feature::tessellation},
            1,
            BaseType::float32,
            length};
}

constexpr Stages both_tessellation_stages = {Stage::tess_control, Stage::tess_eval};
constexpr Since clip_inputs{never, 130};
constexpr Since geometry_shaders{never, 150};
constexpr Since dual_source{never, never, Extension::ext_blend_func_extended};
constexpr BaseType float32 = BaseType::float32;
constexpr BaseType int32 = BaseType::int32;

constexpr std::array builtin_variables = std::to_array<BuiltinVariable>({
    vertex_output("gl_Position", nir::varying_position, {feature::always}),
    vertex_output("gl_PointSize", nir::varying_point_size, {feature::always}, 1),
    vertex_output("gl_ClipDistance", nir::varying_clip_distance0, {feature::clip_distances}, 1,
                  Length::implicit),
    vertex_output("gl_ClipVertex", nir::varying_clip_vertex, fixed_function),
    vertex_output("gl_FrontColor", nir::varying_color0, fixed_function),
    vertex_output("gl_FrontSecondaryColor", nir::varying_color1, fixed_function),
    vertex_output("gl_BackColor", nir::varying_back_color0, fixed_function),
    vertex_output("gl_BackSecondaryColor", nir::varying_back_color1, fixed_function),
    vertex_output("gl_TexCoord", nir::varying_tex0, fixed_function, 4, Length::implicit),
    vertex_output("gl_FogFragCoord", nir::varying_fog, fixed_function, 1),

    color_output("gl_FragColor", nir::result_color0, feature::always, Length::none),
    color_output("gl_FragData", nir::result_color0, feature::always, Length::draw_buffers),
    color_output("gl_SecondaryFragColorEXT", nir::result_dual_source, dual_source, Length::none),
    color_output("gl_SecondaryFragDataEXT", nir::result_dual_source, dual_source,
                 Length::dual_source_draw_buffers),
    {"gl_FragDepth", Stage::fragment, Mode::output, nir::result_depth, {{300, 110}}, 1},
    {"gl_FragDepthEXT",
     Stage::fragment,
     Mode::output,
     nir::result_depth,
     {{never, never, Extension::ext_frag_depth}},
     1},

    system_value("gl_FragCoord", Stage::fragment, SystemValue::frag_coord, feature::always, 4, float32),
    system_value("gl_FrontFacing", Stage::fragment, SystemValue::front_facing, feature::always, 1,
                 BaseType::boolean, Precision::none),
    system_value("gl_PointCoord", Stage::fragment, SystemValue::point_coord, feature::always, 2, float32,
                 Precision::medium),
    system_value("gl_HelperInvocation", Stage::fragment, SystemValue::helper_invocation, {310}, 1,
                 BaseType::boolean, Precision::none),
    {"gl_ClipDistance",
     Stage::fragment,
     Mode::input,
     nir::varying_clip_distance0,
     {clip_inputs},
     1,
     float32,
     Length::implicit},
    {"gl_PrimitiveID", Stage::fragment, Mode::input, nir::varying_primitive_id, {geometry_shaders}, 1, int32},
    legacy_input("gl_Color", Stage::fragment, nir::varying_color0),
    legacy_input("gl_SecondaryColor", Stage::fragment, nir::varying_color1),
    legacy_input("gl_TexCoord", Stage::fragment, nir::varying_tex0, 4, Length::implicit),
    legacy_input("gl_FogFragCoord", Stage::fragment, nir::varying_fog, 1),

    system_value("gl_VertexID", Stage::vertex, SystemValue::vertex_id, {300, 130}, 1, int32),
    system_value("gl_InstanceID", Stage::vertex, SystemValue::instance_id,
                 {300, 140, Extension::arb_draw_instanced}, 1, int32),
    system_value("gl_InstanceIDARB", Stage::vertex, SystemValue::instance_id,
                 {never, never, Extension::arb_draw_instanced}, 1, int32),
    legacy_input("gl_Vertex", Stage::vertex, nir::attrib_position),
    legacy_input("gl_Normal", Stage::vertex, nir::attrib_normal, 3),
    legacy_input("gl_Color", Stage::vertex, nir::attrib_color0),
    legacy_input("gl_SecondaryColor", Stage::vertex, nir::attrib_color1),
    legacy_input("gl_FogCoord", Stage::vertex, nir::attrib_fog, 1),
    legacy_input("gl_MultiTexCoord0", Stage::vertex, nir::attrib_tex0),
    legacy_input("gl_MultiTexCoord1", Stage::vertex, nir::attrib_tex0 + 1),
    legacy_input("gl_MultiTexCoord2", Stage::vertex, nir::attrib_tex0 + 2),
    legacy_input("gl_MultiTexCoord3", Stage::vertex, nir::attrib_tex0 + 3),
    legacy_input("gl_MultiTexCoord4", Stage::vertex, nir::attrib_tex0 + 4),
    legacy_input("gl_MultiTexCoord5", Stage::vertex, nir::attrib_tex0 + 5),
    legacy_input("gl_MultiTexCoord6", Stage::vertex, nir::attrib_tex0 + 6),
    legacy_input("gl_MultiTexCoord7", Stage::vertex, nir::attrib_tex0 + 7),

    system_value("gl_PatchVerticesIn", both_tessellation_stages, SystemValue::patch_vertices,
                 feature::tessellation, 1, int32),
    system_value("gl_PrimitiveID", both_tessellation_stages, SystemValue::primitive_id, feature::tessellation,
                 1, int32),
    system_value("gl_InvocationID", Stage::tess_control, SystemValue::invocation_id, feature::tessellation, 1,
                 int32),
    system_value("gl_TessCoord", Stage::tess_eval, SystemValue::tess_coord, feature::tessellation, 3,
                 float32),
    levels("gl_TessLevelOuter", Mode::output, nir::varying_outer_levels, Length::outer_levels),
    levels("gl_TessLevelOuter", Mode::input, nir::varying_outer_levels, Length::outer_levels),
    levels("gl_TessLevelInner", Mode::output, nir::varying_inner_levels, Length::inner_levels),
    levels("gl_TessLevelInner", Mode::input, nir::varying_inner_levels, Length::inner_levels),

    system_value("gl_PrimitiveIDIn", Stage::geometry, SystemValue::primitive_id, geometry_shaders, 1, int32),
    {"gl_PrimitiveID",
     Stage::geometry,
     Mode::output,
     nir::varying_primitive_id,
     {geometry_shaders},
     1,
     int32},
    {"gl_Layer", Stage::geometry, Mode::output, nir::varying_layer, {geometry_shaders}, 1, int32},

    compute_value("gl_NumWorkGroups", SystemValue::num_workgroups),
    compute_value("gl_WorkGroupID", SystemValue::workgroup_id),
    compute_value("gl_LocalInvocationID", SystemValue::local_invocation_id),
    compute_value("gl_GlobalInvocationID", SystemValue::global_invocation_id),
    compute_value("gl_LocalInvocationIndex", SystemValue::local_invocation_index, 1),
});

const BuiltinVariable* find_entry(const Language& language, Stage stage, std::string_view name) {
    for (const BuiltinVariable& entry : builtin_variables)
        if (entry.name == name && entry.stages.has(stage) && entry.availability.in(language))
            return &entry;
    return nullptr;
}

bool is_in_per_vertex(const BuiltinVariable& entry) {
    return entry.mode == Mode::output && entry.stages.has(Stage::vertex);
}

void check_kept(const Parser& p, const BuiltinVariable& entry, Mode mode, Location at) {
    const uint32_t kept = p.result.per_vertex[mode == Mode::output];
    if (kept && is_in_per_vertex(entry) && !(kept >> entry.slot & 1))
        p.fail(at, "'{}' is not in the redeclared gl_PerVertex", entry.name);
}

nir::Variable variable_of(Parser& p, const BuiltinVariable& entry, Location at) {
    nir::Variable variable{.name = entry.name,
                           .type = nir::vector_type(entry.base, entry.rows),
                           .mode = entry.mode,
                           .builtin = true,
                           .slot = entry.slot};
    const std::array lengths = {0U, 0U, p.limits.draw_buffers, p.limits.dual_source_draw_buffers, 4U, 2U};
    if (entry.length != Length::none)
        variable.type = p.array_type(variable.type, lengths[static_cast<size_t>(entry.length)], at);
    variable.qualifiers.patch = variable.is_tight = entry.length >= Length::outer_levels;
    if (p.language.es)
        variable.qualifiers.precision = entry.precision;
    if (entry.base == int32 && entry.mode != Mode::system_value)
        variable.qualifiers.interpolation = nir::Interpolation::flat;
    return variable;
}

// Built-ins are not all named by tokens, so their symbols are also found by their variables.
Symbol& symbol_of(Parser& p, const nir::Variable& variable) {
    for (Symbol* symbol : p.builtins)
        if (p.variable(*symbol).name == variable.name && p.variable(*symbol).mode == variable.mode)
            return *symbol;
    return *p.builtins.emplace_back(p.arena.make<Symbol>(Symbol{.kind = Symbol::Kind::variable,
                                                                .precision = variable.qualifiers.precision,
                                                                .variable = p.add_variable(variable)}));
}

std::optional<nir::Variable> describe_builtin(Parser& p, std::string_view name, Location at) {
    if (const BuiltinVariable* entry = find_entry(p.language, p.stage(), name)) {
        check_kept(p, *entry, entry->mode, at);
        return variable_of(p, *entry, at);
    }
    if (const Type* type = builtin_uniform_type(p, name, at))
        return nir::Variable{.name = name, .type = type, .mode = Mode::uniform, .builtin = true};
    return std::nullopt;
}

Symbol& add_builtin_constant(Parser& p, Name name, BaseType base, std::span<const uint32_t> words) {
    Symbol& symbol = p.scopes.add_outer(name, Symbol::Kind::constant, 0);
    symbol.type = nir::vector_type(base, static_cast<unsigned>(words.size()));
    symbol.words = words.data();
    if (p.language.es)
        symbol.precision = words.size() == 1 ? Precision::medium : Precision::high;
    return symbol;
}

} // namespace

Symbol* find_builtin_variable(Parser& p, const Token& name) {
    const std::string_view text = p.text(name.name());
    if (!text.starts_with("gl_"))
        return nullptr;
    if (Symbol* known = p.scopes.find(name.name()))
        return known;
    if (const std::optional<nir::Variable> variable = describe_builtin(p, text, name.location)) {
        Symbol& symbol = p.scopes.add_outer(name.name(), Symbol::Kind::variable, 0);
        symbol.variable = symbol_of(p, *variable).variable;
        symbol.precision = variable->qualifiers.precision;
        return &symbol;
    }
    if (const std::span<const uint32_t> words = builtin_constant(p, text); !words.empty())
        return &add_builtin_constant(p, name.name(), BaseType::int32, words);
    if ((text == "gl_in" && nir::reads_primitives(p.stage())) ||
        (text == "gl_out" && p.stage() == Stage::tess_control))
        return &p.scopes.add_outer(name.name(), Symbol::Kind::vertices, 0);
    if (text == "gl_WorkGroupSize" && p.stage() == Stage::compute) {
        if (p.shader.info.compute.local_size[0] == 0)
            p.fail(name.location, "gl_WorkGroupSize is used before the local size is declared");
        return &add_builtin_constant(p, name.name(), BaseType::uint32, p.shader.info.compute.local_size);
    }
    return nullptr;
}

Symbol& find_variable(Parser& p, const Token& name) {
    Symbol* symbol = p.scopes.find(name.name());
    // GLSL 1.10 keeps functions and variables apart.
    if (symbol && symbol->kind == Symbol::Kind::function && !p.language.at_least(100, 120) && symbol->hidden)
        symbol = symbol->hidden;
    if (!symbol)
        symbol = find_builtin_variable(p, name);
    if (!symbol)
        p.fail(name.location, "'{}' is not declared", name.name());
    if (!symbol->is_value())
        p.fail(name.location, "'{}' is not a variable", name.name());
    return *symbol;
}

Symbol& per_vertex_member(Parser& p, std::string_view name, Mode mode, Location at) {
    const BuiltinVariable* entry = find_entry(p.language, Stage::geometry, name);
    if (!entry || !is_in_per_vertex(*entry))
        p.fail(at, "gl_PerVertex has no member '{}'", name);
    check_kept(p, *entry, mode, at);
    nir::Variable variable = variable_of(p, *entry, at);
    variable.mode = mode;
    if (mode == Mode::input || p.stage() == Stage::tess_control)
        variable.type = p.array_type(variable.type, p.shader.info.vertices(mode == Mode::output), at);
    return symbol_of(p, variable);
}

bool is_per_vertex_member(const nir::Variable& variable) {
    return variable.builtin && (variable.mode == Mode::input || variable.mode == Mode::output) &&
           !variable.qualifiers.patch && variable.slot != nir::varying_layer &&
           variable.slot != nir::varying_primitive_id;
}

void check_builtin_length(const Parser& p, const nir::Variable& variable, uint32_t length, Location at) {
    const uint32_t limit =
        variable.slot == nir::varying_tex0 ? p.limits.texture_coords : p.limits.clip_distances;
    if (length > limit)
        p.fail(at, "{} cannot have more than {} elements", variable.name, limit);
}

bool is_ftransform(const Parser& p, const Token& name) {
    return p.language.compatibility && p.stage() == Stage::vertex && p.text(name.name()) == "ftransform";
}

Expr ftransform(Parser& p, Location at) {
    const auto value_of = [&](std::string_view name) {
        Expr e = refer(p, symbol_of(p, describe_builtin(p, name, at).value()), at);
        load(p, e);
        return e;
    };
    Expr product = value_of("gl_ModelViewProjectionMatrix");
    Expr vertex = value_of("gl_Vertex");
    apply_binary(p, TokenKind::star, at, product, vertex);
    return product;
}

} // namespace tepui::glsl
