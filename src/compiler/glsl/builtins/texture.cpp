// The texture built-ins. A function's name spells out what it does, and with the sampler's type that gives
// its parameters, so the table holds little more than names.
#include "compiler/glsl/builtins/overload.hpp"
#include "compiler/glsl/preprocessor/keywords.hpp"
#include "util/text.hpp"

namespace tepui::glsl {
namespace texture {
namespace {

using nir::BaseType;
using nir::Dim;
using nir::Op;
using nir::SamplerKind;
using nir::Value;
using enum Extension;

constexpr Op operation_named(std::string_view name) {
    constexpr std::pair<std::string_view, Op> marks[] = {
        {"Lod", Op::tex_lod},       {"Grad", Op::tex_grad}, {"Fetch", Op::tex_fetch},
        {"Gather", Op::tex_gather}, {"Size", Op::tex_size},
    };
    for (const auto& [mark, op] : marks) {
        if (contains_text(name, mark))
            return op;
    }
    return Op::tex;
}

constexpr TextureForm form_named(std::string_view name) {
    const bool shadow = name.starts_with("shadow");
    return {.projects = contains_text(name, "Proj"),
            .has_offset = contains_text(name, "Offset"),
            .names_sampler = contains_text(name, "D") || contains_text(name, "Cube"),
            .arrayed = contains_text(name, "Array"),
            .shadow = shadow,
            .returns_vector = shadow && !name.ends_with("EXT"),
            .dim = dimension_spelt(name)};
}

bool has_levels(SamplerKind kind) {
    return kind.dim != Dim::rect && kind.dim != Dim::buffer && kind.dim != Dim::multisample;
}

bool is_filtered(SamplerKind kind) {
    return kind.dim != Dim::buffer && kind.dim != Dim::multisample;
}

bool is_layered_2d_shadow(SamplerKind kind) {
    return kind.dim == Dim::d2 && kind.arrayed && kind.shadow;
}

// Its coordinate has no room for the reference, which follows it.
bool is_layered_cube_shadow(SamplerKind kind) {
    return kind.dim == Dim::cube && kind.arrayed && kind.shadow;
}

bool matches_name(TextureForm form, Op op, SamplerKind kind) {
    const Dim dim = kind.dim == Dim::external && op == Op::tex ? Dim::d2 : kind.dim;
    return dim == form.dim && kind.arrayed == form.arrayed && kind.shadow == form.shadow &&
           kind.result == BaseType::float32;
}

bool takes_sampler(TextureForm form, Op op, SamplerKind kind, const Language& language) {
    const bool flat = kind.dim != Dim::cube;
    const bool external = kind.dim == Dim::external;
    if (form.names_sampler ? !matches_name(form, op, kind)
                           : external && !language.has(oes_egl_image_external_essl3))
        return false;
    if ((form.projects && (!flat || kind.arrayed)) ||
        (form.has_offset && (!flat || external || !is_filtered(kind))))
        return false;
    switch (op) {
    case Op::tex: return is_filtered(kind) && !(form.has_offset && is_layered_2d_shadow(kind) && language.es);
    case Op::tex_lod:
        return has_levels(kind) && !external && !is_layered_2d_shadow(kind) && (flat || !kind.shadow);
    case Op::tex_grad: return is_filtered(kind) && !external && !is_layered_cube_shadow(kind);
    case Op::tex_fetch: return flat && !kind.shadow;
    case Op::tex_gather: return (kind.dim == Dim::d2 || !flat) && (language.es || !kind.shadow);
    default: return true;
    }
}

// Before GLSL 1.30, only a vertex shader could name a level.
bool allows_level(const Overload& overload, const Language& language) {
    return language.stage == nir::Stage::vertex || language.has(Since{300, 130, arb_shader_texture_lod}) ||
           overload.name.ends_with("EXT") || overload.name == "textureLod";
}

bool allows_bias(TextureForm form, SamplerKind kind, const Language& language) {
    return language.stage == nir::Stage::fragment && has_levels(kind) && !is_layered_2d_shadow(kind) &&
           !is_layered_cube_shadow(kind) && !(kind.dim == Dim::external && form.names_sampler);
}

// A comparison's reference is the third component of the coordinate, or the fourth if that is taken.
unsigned reference_lane(SamplerKind kind) {
    return std::max(kind.texture_coords(), 2U);
}

unsigned coordinate_width(TextureForm form, Op op, SamplerKind kind, std::span<const Operand> arguments) {
    if (form.projects)
        return kind.shadow || (arguments.size() > 1 && arguments[1].type->rows == 4) ? 4 : kind.axes() + 1;
    return kind.shadow && op != Op::tex_gather && !is_layered_cube_shadow(kind) ? reference_lane(kind) + 1
                                                                                : kind.texture_coords();
}

// Whether an integer level, or a sample's number, follows the coordinate.
bool fetch_takes_level(SamplerKind kind) {
    return has_levels(kind) || kind.dim == Dim::multisample;
}

// How many arguments lie between the coordinate and the offset.
unsigned level_arguments(Op op, SamplerKind kind) {
    switch (op) {
    case Op::tex_lod: return 1;
    case Op::tex_grad: return 2;
    case Op::tex_fetch: return fetch_takes_level(kind) ? 1 : 0;
    case Op::tex_gather: return kind.shadow ? 1 : 0;
    default: return is_layered_cube_shadow(kind) ? 1 : 0;
    }
}

bool describe(const Overload& overload, std::span<const Operand> arguments, const Language& language,
              BuiltinCall& call) {
    const TextureForm form = overload.form;
    const Op op = overload.op;
    const SamplerKind kind = arguments[0].type->sampler;
    if (arguments[0].type->base != BaseType::sampler || !takes_sampler(form, op, kind, language) ||
        (op == Op::tex_lod && !allows_level(overload, language)))
        return false;

    size_t count = 0;
    call.parameters[count++] = arguments[0].type;
    const auto add = [&](BaseType base, unsigned width) {
        call.parameters[count++] = nir::vector_type(base, width);
    };
    if (op == Op::tex_size) {
        if (has_levels(kind))
            add(BaseType::int32, 1);
        call.result = nir::vector_type(BaseType::int32, kind.size_components());
        return true;
    }

    const BaseType position = op == Op::tex_fetch ? BaseType::int32 : BaseType::float32;
    add(position, coordinate_width(form, op, kind, arguments));
    for (unsigned i = 0; i < level_arguments(op, kind); i++)
        add(position, op == Op::tex_grad ? kind.axes() : 1);
    if (form.has_offset)
        add(BaseType::int32, kind.axes());
    if (arguments.size() > count && op == Op::tex && allows_bias(form, kind, language))
        add(BaseType::float32, 1);
    if (arguments.size() > count && op == Op::tex_gather && !kind.shadow && language.es)
        add(BaseType::int32, 1);
    call.follows_depth_mode = form.returns_vector && language.has_depth_modes;
    call.result =
        nir::vector_type(kind.result, kind.shadow && !form.returns_vector && op != Op::tex_gather ? 1 : 4);
    return true;
}

// Where the optional arguments of a call are, or null.
struct Extras {
    const Operand* offset = nullptr;
    const Operand* last = nullptr; // A bias, or the component to gather.
};

Extras extras_of(const Overload& overload, std::span<const Operand> arguments) {
    if (overload.op == Op::tex_size)
        return {};
    size_t next = 2 + level_arguments(overload.op, arguments[0].type->sampler);
    const Operand* offset = overload.form.has_offset ? &arguments[next++] : nullptr;
    return {offset, next < arguments.size() ? &arguments[next] : nullptr};
}

std::string check_constant(const Operand& operand, std::string_view what, int32_t lowest, int32_t highest,
                           const nir::Builder& builder) {
    if (!operand.constant)
        return fmt::format("{} must be a constant expression", what);
    for (unsigned i = 0; i < operand.type->rows; i++) {
        const auto value = int32_t(builder.constant_bits(operand.value(), i));
        if (value < lowest || value > highest)
            return fmt::format("{} must be from {} to {}, not {}", what, lowest, highest, value);
    }
    return {};
}

std::string check(const BuiltinCall& call, std::span<const Operand> arguments, const nir::Builder& builder,
                  const Limits& limits) {
    const Extras extras = extras_of(*call.overload, arguments);
    const bool gathers = call.overload->op == Op::tex_gather;
    std::string problem;
    if (extras.offset)
        problem = check_constant(*extras.offset, "a texel offset",
                                 gathers ? limits.min_gather_offset : limits.min_texel_offset,
                                 gathers ? limits.max_gather_offset : limits.max_texel_offset, builder);
    if (extras.last && gathers && problem.empty())
        problem = check_constant(*extras.last, "the component to gather", 0, 3, builder);
    return problem;
}

// Sets the coordinate and the reference, with any projection divided out.
void split_coordinate(Expansion& call, SamplerKind kind, std::array<Value, 5>& sources) {
    nir::Builder& b = call.builder;
    const bool compares =
        kind.shadow && call.call.overload->op != Op::tex_gather && !is_layered_cube_shadow(kind);
    const Value given = call[1];
    sources[nir::tex_coord] = b.channels(given, 0, kind.texture_coords());
    sources[nir::tex_compare] = compares ? b.channel(given, reference_lane(kind)) : Value();
    if (!call.call.overload->form.projects)
        return;
    // The sampler's precision is that of its texels, not of its coordinates.
    const uint8_t flags = b.flags;
    b.flags &= ~nir::flag_relaxed;
    const Value scale = b.frcp(b.channel(given, given.components() - 1));
    sources[nir::tex_coord] = b.fmul(sources[nir::tex_coord], scale);
    if (compares)
        sources[nir::tex_compare] = b.fmul(sources[nir::tex_compare], scale);
    b.flags = flags;
}

Value spread_by_depth_mode(nir::Builder& b, Value sampler, Value result) {
    const Value mask =
        b.channel(b.texture(Op::tex_size, {.gather_component = nir::query_depth_channels}, {sampler}), 0);
    const Value bits = b.iand(mask, b.constant(4, {1, 2, 4, 8}));
    return b.bcsel(b.ine(bits, b.imm_uint(0)), result, b.vec({b.zero(3), b.imm_float(1)}));
}

Value expand(Expansion& call) {
    nir::Builder& b = call.builder;
    const Overload& overload = *call.call.overload;
    const SamplerKind kind = call.arguments[0].type->sampler;
    nir::Instr::Tex tex{};
    std::array<Value, 5> sources = {call[0]};
    Op op = overload.op;
    if (op == Op::tex_size) {
        sources[nir::tex_level] = has_levels(kind) ? call[1] : Value();
        return b.texture(op, tex, sources);
    }

    split_coordinate(call, kind, sources);
    const size_t first_level =
        op == Op::tex_gather || is_layered_cube_shadow(kind) ? nir::tex_compare : nir::tex_level;
    for (unsigned i = 0; i < level_arguments(op, kind); i++)
        sources[first_level + i] = call[2 + i];
    const Extras extras = extras_of(overload, call.arguments);
    for (unsigned i = 0; extras.offset && i < kind.axes(); i++)
        tex.offset[i] = int8_t(b.constant_bits(extras.offset->value(), i));
    if (extras.last && op == Op::tex_gather) {
        tex.gather_component = uint8_t(b.constant_bits(extras.last->value()));
    } else if (extras.last) {
        op = Op::tex_bias;
        sources[nir::tex_level] = extras.last->value();
    }
    const Value texel = b.texture(op, tex, sources);
    if (call.call.follows_depth_mode)
        return spread_by_depth_mode(b, call[0], texel);
    return overload.form.returns_vector ? b.vec({b.splat(texel, 3), b.imm_float(1)}) : texel;
}

constexpr Overload named(std::string_view names, Since since, uint16_t traits = 0) {
    return {names, "", since, expand, uint16_t(traits | never_folds | precision_of_first)};
}

constexpr Overload rows[] = {
    named(
        "textureProj textureOffset textureProjOffset textureLodOffset textureProjLod "
        "textureProjLodOffset textureGrad textureGradOffset textureProjGrad textureProjGradOffset texelFetch "
        "texelFetchOffset",
        {300, 130}),
    named("texture textureLod", {300, 130, arb_texture_cube_map_array}),
    named("textureSize", {300, 130}, computes_highp | returns_highp),
    named("textureGather textureGatherOffset", {310, 400, arb_texture_gather}),

    named("texture2D texture2DProj texture2DLod texture2DProjLod textureCube textureCubeLod", {100, 110},
          only_es_100),
    named("texture3D texture3DProj texture3DLod texture3DProjLod", {never, 110, oes_texture_3d}),
    named("texture1D texture1DProj texture1DLod texture1DProjLod shadow1D shadow1DProj shadow1DLod "
          "shadow1DProjLod "
          "shadow2D shadow2DProj shadow2DLod shadow2DProjLod",
          {never, 110}),
    named("texture2DRect texture2DRectProj shadow2DRect shadow2DRectProj",
          {never, 140, arb_texture_rectangle}),
    named("texture1DArray texture1DArrayLod texture2DArray texture2DArrayLod shadow1DArray shadow1DArrayLod "
          "shadow2DArray",
          {never, never, ext_texture_array}),
    named("texture1DGradARB texture1DProjGradARB texture2DGradARB texture2DProjGradARB texture3DGradARB "
          "texture3DProjGradARB textureCubeGradARB shadow1DGradARB shadow1DProjGradARB shadow2DGradARB "
          "shadow2DProjGradARB texture2DRectGradARB texture2DRectProjGradARB shadow2DRectGradARB "
          "shadow2DRectProjGradARB",
          {never, never, arb_shader_texture_lod}),
    named("texture2DLodEXT texture2DProjLodEXT textureCubeLodEXT texture2DGradEXT texture2DProjGradEXT "
          "textureCubeGradEXT",
          {never, never, ext_shader_texture_lod}),
    named("shadow2DEXT shadow2DProjEXT", {never, never, ext_shadow_samplers}),
};

constexpr auto sorted = [] {
    auto overloads = sort_overloads<rows>();
    for (Overload& overload : overloads) {
        overload.op = operation_named(overload.name);
        overload.form = form_named(overload.name);
    }
    return overloads;
}();

} // namespace
} // namespace texture

constinit const OverloadFamily texture_family = {texture::sorted, texture::describe, texture::check};

} // namespace tepui::glsl
