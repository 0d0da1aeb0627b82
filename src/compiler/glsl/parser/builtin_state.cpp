// The built-in uniforms and constants.
#include "compiler/glsl/parser/builtin_variables.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Stage;
using nir::Type;

namespace {

// A limit of the context, or of one stage.
struct BuiltinConstant {
    std::string_view name; // after "gl_Max"
    Availability availability;
    uint32_t Limits::*limit = nullptr;
    uint32_t StageLimits::*stage_limit = nullptr;
    Stage stage = Stage::vertex;
    uint8_t shift =
        0; // 2 turns components into vectors, or for a limit of the context vectors into components
};

constexpr BuiltinConstant of_stage(std::string_view name, Since since, Stage stage,
                                   uint32_t StageLimits::*limit, uint8_t shift = 0) {
    return {name, {since}, nullptr, limit, stage, shift};
}

constexpr Since es_only{100};
constexpr Since gl130{never, 130};
constexpr Since gl150{never, 150};
constexpr Since counters = feature::atomic_counters;
constexpr Since desktop_counters{never, never, counters.extensions};

constexpr std::array builtin_constants = std::to_array<BuiltinConstant>({
    {"VertexAttribs", {feature::always}, &Limits::vertex_attribs},
    {"CombinedTextureImageUnits", {feature::always}, &Limits::combined_samplers},
    {"DrawBuffers", {feature::always}, &Limits::draw_buffers},
    {"DualSourceDrawBuffersEXT",
     {{never, never, Extension::ext_blend_func_extended}},
     &Limits::dual_source_draw_buffers},
    {"VaryingVectors", {es_only, true}, &Limits::varying_vectors},
    {.name = "VaryingFloats",
     .availability = {feature::desktop},
     .limit = &Limits::varying_vectors,
     .shift = 2},
    {.name = "VaryingComponents", .availability = {gl130}, .limit = &Limits::varying_vectors, .shift = 2},
    {"ClipDistances", {feature::clip_distances}, &Limits::clip_distances},
    {"Lights", fixed_function, &Limits::lights},
    {"ClipPlanes", fixed_function, &Limits::clip_planes},
    {"TextureUnits", fixed_function, &Limits::fixed_texture_units},
    {"TextureCoords", fixed_function, &Limits::texture_coords},
    {"GeometryOutputVertices", {gl150}, &Limits::geometry_output_vertices},
    {"GeometryTotalOutputComponents", {gl150}, &Limits::geometry_total_output_components},
    {"PatchVertices", {feature::tessellation}, &Limits::patch_vertices},
    {"TessGenLevel", {feature::tessellation}, &Limits::tessellation_level},
    {"TessPatchComponents", {feature::tessellation}, &Limits::patch_components},
    {"TessControlTotalOutputComponents", {feature::tessellation}, &Limits::control_total_output_components},
    {"ImageUnits", {feature::images}, &Limits::image_units},
    {"CombinedImageUniforms", {feature::images}, &Limits::combined_images},
    {"CombinedShaderOutputResources", {feature::images}, &Limits::combined_output_resources},
    {"CombinedImageUnitsAndFragmentOutputs", {feature::desktop_images}, &Limits::combined_output_resources},
    {"CombinedAtomicCounters", {counters}, &Limits::combined_atomic_counters},
    {"AtomicCounterBindings", {counters}, &Limits::atomic_counter_bindings},
    {"CombinedAtomicCounterBuffers", {{310}}, &Limits::combined_atomic_counter_buffers},
    {"AtomicCounterBufferSize", {{310}}, &Limits::atomic_counter_buffer_size},

    of_stage("VertexUniformVectors", es_only, Stage::vertex, &StageLimits::uniform_components, 2),
    of_stage("VertexUniformComponents", feature::desktop, Stage::vertex, &StageLimits::uniform_components),
    of_stage("VertexTextureImageUnits", feature::always, Stage::vertex, &StageLimits::samplers),
    of_stage("VertexOutputVectors", {300}, Stage::vertex, &StageLimits::output_components, 2),
    of_stage("VertexOutputComponents", gl150, Stage::vertex, &StageLimits::output_components),
    of_stage("VertexImageUniforms", feature::images, Stage::vertex, &StageLimits::images),
    of_stage("VertexAtomicCounters", counters, Stage::vertex, &StageLimits::atomic_counters),
    of_stage("VertexAtomicCounterBuffers", {310}, Stage::vertex, &StageLimits::atomic_counter_buffers),

    of_stage("GeometryUniformComponents", gl150, Stage::geometry, &StageLimits::uniform_components),
    of_stage("GeometryTextureImageUnits", gl150, Stage::geometry, &StageLimits::samplers),
    of_stage("GeometryInputComponents", gl150, Stage::geometry, &StageLimits::input_components),
    of_stage("GeometryOutputComponents", gl150, Stage::geometry, &StageLimits::output_components),
    of_stage("GeometryVaryingComponents", gl150, Stage::geometry, &StageLimits::output_components),
    of_stage("GeometryAtomicCounters", desktop_counters, Stage::geometry, &StageLimits::atomic_counters),
    of_stage("TessControlInputComponents", feature::tessellation, Stage::tess_control,
             &StageLimits::input_components),
    of_stage("TessControlOutputComponents", feature::tessellation, Stage::tess_control,
             &StageLimits::output_components),
    of_stage("TessControlTextureImageUnits", feature::tessellation, Stage::tess_control,
             &StageLimits::samplers),
    of_stage("TessControlUniformComponents", feature::tessellation, Stage::tess_control,
             &StageLimits::uniform_components),
    of_stage("TessEvaluationInputComponents", feature::tessellation, Stage::tess_eval,
             &StageLimits::input_components),
    of_stage("TessEvaluationOutputComponents", feature::tessellation, Stage::tess_eval,
             &StageLimits::output_components),
    of_stage("TessEvaluationTextureImageUnits", feature::tessellation, Stage::tess_eval,
             &StageLimits::samplers),
    of_stage("TessEvaluationUniformComponents", feature::tessellation, Stage::tess_eval,
             &StageLimits::uniform_components),
    of_stage("TessControlAtomicCounters", desktop_counters, Stage::tess_control,
             &StageLimits::atomic_counters),
    of_stage("TessEvaluationAtomicCounters", desktop_counters, Stage::tess_eval,
             &StageLimits::atomic_counters),

    of_stage("GeometryImageUniforms", feature::desktop_images, Stage::geometry, &StageLimits::images),
    of_stage("TessControlImageUniforms", feature::desktop_images, Stage::tess_control, &StageLimits::images),
    of_stage("TessEvaluationImageUniforms", feature::desktop_images, Stage::tess_eval, &StageLimits::images),
    of_stage("FragmentUniformVectors", es_only, Stage::fragment, &StageLimits::uniform_components, 2),
    of_stage("FragmentUniformComponents", feature::desktop, Stage::fragment,
             &StageLimits::uniform_components),
    of_stage("TextureImageUnits", feature::always, Stage::fragment, &StageLimits::samplers),
    of_stage("FragmentInputVectors", {300}, Stage::fragment, &StageLimits::input_components, 2),
    of_stage("FragmentInputComponents", gl150, Stage::fragment, &StageLimits::input_components),
    of_stage("FragmentImageUniforms", feature::images, Stage::fragment, &StageLimits::images),
    of_stage("FragmentAtomicCounters", counters, Stage::fragment, &StageLimits::atomic_counters),
    of_stage("FragmentAtomicCounterBuffers", {310}, Stage::fragment, &StageLimits::atomic_counter_buffers),

    of_stage("ComputeUniformComponents", feature::compute, Stage::compute, &StageLimits::uniform_components),
    of_stage("ComputeTextureImageUnits", feature::compute, Stage::compute, &StageLimits::samplers),
    of_stage("ComputeImageUniforms", feature::compute, Stage::compute, &StageLimits::images),
    of_stage("ComputeAtomicCounters", feature::compute, Stage::compute, &StageLimits::atomic_counters),
    of_stage("ComputeAtomicCounterBuffers", feature::compute, Stage::compute,
             &StageLimits::atomic_counter_buffers),
});

std::optional<uint32_t> scalar_limit(const Parser& p, std::string_view name) {
    if (p.language.has({300, 130, Extension::arb_shading_language_420pack})) {
        if (name == "gl_MinProgramTexelOffset")
            return p.limits.min_texel_offset;
        if (name == "gl_MaxProgramTexelOffset")
            return p.limits.max_texel_offset;
    }
    if (name == "gl_MaxImageSamples" && p.language.has(feature::desktop_images))
        return 0;
    constexpr std::string_view prefix = "gl_Max";
    if (!name.starts_with(prefix))
        return std::nullopt;
    const auto* entry =
        std::ranges::find(builtin_constants, name.substr(prefix.size()), &BuiltinConstant::name);
    if (entry == builtin_constants.end() || !entry->availability.in(p.language))
        return std::nullopt;
    return entry->limit ? p.limits.*entry->limit << entry->shift
                        : p.limits.of(entry->stage).*entry->stage_limit >> entry->shift;
}

// Members are listed as a digit, for the width of a float vector, and a name.
struct StateStructure {
    std::string_view name;
    std::string_view members;
};

constexpr StateStructure depth_range{"gl_DepthRangeParameters", "1near1far1diff"};
constexpr StateStructure point{"gl_PointParameters", "1size1sizeMin1sizeMax1fadeThresholdSize"
                                                     "1distanceConstantAttenuation1distanceLinearAttenuation"
                                                     "1distanceQuadraticAttenuation"};
constexpr StateStructure material{"gl_MaterialParameters", "4emission4ambient4diffuse4specular1shininess"};
constexpr StateStructure light_source{
    "gl_LightSourceParameters", "4ambient4diffuse4specular4position4halfVector3spotDirection1spotExponent"
                                "1spotCutoff1spotCosCutoff1constantAttenuation1linearAttenuation"
                                "1quadraticAttenuation"};
constexpr StateStructure light_model{"gl_LightModelParameters", "4ambient"};
constexpr StateStructure light_model_products{"gl_LightModelProducts", "4sceneColor"};
constexpr StateStructure light_products{"gl_LightProducts", "4ambient4diffuse4specular"};
constexpr StateStructure fog{"gl_FogParameters", "4color1density1start1end1scale"};

struct FixedState {
    std::string_view name;
    const StateStructure* structure = nullptr;
    uint32_t Limits::*length = nullptr;
    uint8_t rows = 4;
    uint8_t columns = 1;
};

constexpr std::array fixed_function_state = std::to_array<FixedState>({
    // Each 4x4 matrix also has its Inverse, Transpose and InverseTranspose.
    {"gl_ModelViewProjectionMatrix", nullptr, nullptr, 4, 4},
    {"gl_ModelViewMatrix", nullptr, nullptr, 4, 4},
    {"gl_ProjectionMatrix", nullptr, nullptr, 4, 4},
    {"gl_TextureMatrix", nullptr, &Limits::texture_coords, 4, 4},
    {"gl_NormalMatrix", nullptr, nullptr, 3, 3},
    {"gl_NormalScale", nullptr, nullptr, 1},
    {"gl_ClipPlane", nullptr, &Limits::clip_planes},
    {"gl_Point", &point},
    {"gl_FrontMaterial", &material},
    {"gl_BackMaterial", &material},
    {"gl_LightSource", &light_source, &Limits::lights},
    {"gl_LightModel", &light_model},
    {"gl_FrontLightModelProduct", &light_model_products},
    {"gl_BackLightModelProduct", &light_model_products},
    {"gl_FrontLightProduct", &light_products, &Limits::lights},
    {"gl_BackLightProduct", &light_products, &Limits::lights},
    {"gl_TextureEnvColor", nullptr, &Limits::fixed_texture_units},
    {"gl_EyePlaneS", nullptr, &Limits::texture_coords},
    {"gl_EyePlaneT", nullptr, &Limits::texture_coords},
    {"gl_EyePlaneR", nullptr, &Limits::texture_coords},
    {"gl_EyePlaneQ", nullptr, &Limits::texture_coords},
    {"gl_ObjectPlaneS", nullptr, &Limits::texture_coords},
    {"gl_ObjectPlaneT", nullptr, &Limits::texture_coords},
    {"gl_ObjectPlaneR", nullptr, &Limits::texture_coords},
    {"gl_ObjectPlaneQ", nullptr, &Limits::texture_coords},
    {"gl_Fog", &fog},
});

constexpr std::array state_structures = {&depth_range,    &point,       &material,
                                         &light_source,   &light_model, &light_model_products,
                                         &light_products, &fog};

const Type* state_type(Parser& p, const StateStructure& structure, Location at) {
    if (const auto known = std::ranges::find(p.state_types, structure.name, &Type::name);
        known != p.state_types.end())
        return *known;
    std::vector<nir::Field> fields;
    for (std::string_view rest = structure.members; !rest.empty();) {
        const size_t end = std::min(rest.find_first_of("1234", 1), rest.size());
        fields.push_back({rest.substr(1, end - 1),
                          nir::vector_type(BaseType::float32, rest[0] - '0'),
                          {.precision = p.language.es ? nir::Precision::high : nir::Precision::none}});
        rest.remove_prefix(end);
    }
    return p.state_types.emplace_back(p.record_type(BaseType::structure, structure.name, fields, at));
}

bool names_state(std::string_view name, const FixedState& state) {
    if (!name.starts_with(state.name))
        return false;
    const std::string_view suffix = name.substr(state.name.size());
    return suffix.empty() || (state.columns == 4 &&
                              (suffix == "Inverse" || suffix == "Transpose" || suffix == "InverseTranspose"));
}

} // namespace

std::span<const uint32_t> builtin_constant(Parser& p, std::string_view name) {
    if (const std::optional<uint32_t> value = scalar_limit(p, name))
        return {p.arena.make<uint32_t>(*value), 1};
    if (name == "gl_MaxComputeWorkGroupCount" && p.language.has(feature::compute))
        return p.limits.work_group_count;
    if (name == "gl_MaxComputeWorkGroupSize" && p.language.has(feature::compute))
        return p.limits.work_group_size;
    return {};
}

const Type* builtin_structure(Parser& p, std::string_view name, Location at) {
    for (const StateStructure* structure : state_structures)
        if (structure->name == name && (structure == &depth_range || fixed_function.in(p.language)))
            return state_type(p, *structure, at);
    return nullptr;
}

const Type* builtin_uniform_type(Parser& p, std::string_view name, Location at) {
    if (name == "gl_DepthRange")
        return state_type(p, depth_range, at);
    if (!fixed_function.in(p.language))
        return nullptr;
    for (const FixedState& state : fixed_function_state) {
        if (!names_state(name, state))
            continue;
        const Type* type = state.structure     ? state_type(p, *state.structure, at)
                           : state.columns > 1 ? nir::matrix_type(state.columns, state.rows)
                                               : nir::vector_type(BaseType::float32, state.rows);
        return state.length ? p.array_type(type, p.limits.*state.length, at) : type;
    }
    return nullptr;
}

} // namespace tepui::glsl
