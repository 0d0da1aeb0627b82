// Lights, materials and the shade model.
#include "gl/api/arguments.hpp"
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/legacy.hpp"

#include <cmath>
#include <numbers>

namespace tepui::gl {
namespace {

// The attributes that a face and a parameter name, counted from attrib::material0. None if either is unknown.
uint16_t material_mask(GLenum face, GLenum pname) {
    const auto only = [](MaterialPart part) { return 1U << static_cast<unsigned>(part); };
    unsigned parts = 0;
    switch (pname) {
    case GL_EMISSION: parts = only(MaterialPart::emission); break;
    case GL_AMBIENT: parts = only(MaterialPart::ambient); break;
    case GL_DIFFUSE: parts = only(MaterialPart::diffuse); break;
    case GL_AMBIENT_AND_DIFFUSE: parts = only(MaterialPart::ambient) | only(MaterialPart::diffuse); break;
    case GL_SPECULAR: parts = only(MaterialPart::specular); break;
    case GL_SHININESS: parts = only(MaterialPart::shininess); break;
    case GL_COLOR_INDEXES: parts = only(MaterialPart::color_indexes); break;
    default: break;
    }
    return (face == GL_FRONT || face == GL_FRONT_AND_BACK ? parts : 0) |
           (face == GL_BACK || face == GL_FRONT_AND_BACK ? parts << material_parts : 0);
}

Light* find_light(Context& ctx, GLenum token) {
    if (token - GL_LIGHT0 >= max_lights)
        return ctx.fail(GL_INVALID_ENUM, "no such light");
    return &ctx.legacy.lighting.lights[token - GL_LIGHT0];
}

// Empty for an unknown parameter.
std::span<float> light_parameter(Light& light, GLenum pname) {
    switch (pname) {
    case GL_AMBIENT: return light.ambient;
    case GL_DIFFUSE: return light.diffuse;
    case GL_SPECULAR: return light.specular;
    case GL_POSITION: return light.position;
    case GL_SPOT_DIRECTION: return light.spot_direction;
    case GL_SPOT_EXPONENT: return {&light.spot_exponent, 1};
    case GL_SPOT_CUTOFF: return {&light.spot_cutoff, 1};
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION: return {&light.attenuation[pname - GL_CONSTANT_ATTENUATION], 1};
    default: return {};
    }
}

bool is_light_color(GLenum pname) {
    return pname >= GL_AMBIENT && pname <= GL_SPECULAR;
}

bool is_in_range(GLenum pname, float value) {
    switch (pname) {
    case GL_SHININESS:
    case GL_SPOT_EXPONENT: return value >= 0 && value <= 128;
    case GL_SPOT_CUTOFF: return (value >= 0 && value <= 90) || value == 180;
    default: return value_count(pname) > 1 || value >= 0;
    }
}

// Whether a material that is set between primitives is better kept in each vertex than in a draw of its own.
// That takes other shaders, which pays only if materials keep ending small batches.
bool joins_batch(const Context& ctx, unsigned attribute) {
    constexpr uint32_t vertices_worth_a_draw = 32, draws_worth_a_variant = 3;
    const VertexBatch& batch = ctx.legacy.stream.batch;
    return ctx.program.variant_key.emulated.contains({Emulate::fixed_vertex, Emulate::fixed_fragment}) &&
           (batch.has(attribute) ||
            (ctx.legacy.batches_ended_by_materials >= draws_worth_a_variant &&
             batch.vertex_count < vertices_worth_a_draw &&
             std::cmp_less(std::popcount(batch.attributes), pipe::max_vertex_attributes)));
}

} // namespace

uint16_t color_materials(const Context& ctx) {
    const Lighting& lighting = ctx.legacy.lighting;
    return ctx.is_enabled(Capability::color_material)
               ? material_mask(lighting.color_material_face, lighting.color_material_parameter)
               : 0;
}

void settle_color_material(Context& ctx) {
    for (const unsigned part : SetBits(color_materials(ctx)))
        ctx.vertex.current[attrib::material0 + part] = ctx.vertex.current[attrib::color];
}

bool get_lighting_state(Context& ctx, GLenum pname, StateWriter& out) {
    const Lighting& lighting = ctx.legacy.lighting;
    switch (pname) {
    case GL_LIGHT_MODEL_AMBIENT: return out.normalized(lighting.ambient);
    case GL_LIGHT_MODEL_LOCAL_VIEWER: return out(lighting.local_viewer);
    case GL_LIGHT_MODEL_TWO_SIDE: return out(lighting.two_sided);
    case GL_LIGHT_MODEL_COLOR_CONTROL: return out(lighting.color_control);
    case GL_SHADE_MODEL: return out(lighting.shade_model);
    case GL_COLOR_MATERIAL_FACE: return out(lighting.color_material_face);
    case GL_COLOR_MATERIAL_PARAMETER: return out(lighting.color_material_parameter);
    case GL_CLAMP_VERTEX_COLOR: return out(lighting.clamp_vertex_color);
    case GL_MAX_LIGHTS: return out(max_lights);
    default: return false;
    }
}

void api::ShadeModel(Context& ctx, GLenum mode) {
    if (mode != GL_FLAT && mode != GL_SMOOTH)
        return ctx.error(GL_INVALID_ENUM, "unknown shade model");
    ctx.set_after_batch(ctx.legacy.lighting.shade_model, mode, Dirty::variant);
}

void api::Light(Context& ctx, GLenum name, GLenum pname, Setting value) {
    gl::Light* light = find_light(ctx, name);
    if (!light)
        return;
    const std::span<float> parameter = light_parameter(*light, pname);
    if (parameter.empty() || !value.suits(pname))
        return ctx.error(GL_INVALID_ENUM, "unknown light parameter");
    if (!is_in_range(pname, value.real()))
        return ctx.error(GL_INVALID_VALUE, "the value is out of range");
    const bool is_spatial = pname == GL_POSITION || pname == GL_SPOT_DIRECTION;
    const Vec4 given = is_light_color(pname) ? value.color
                       : is_spatial          ? ctx.legacy.modelview.top * value.values
                                             : value.values;
    std::copy_n(given.begin(), parameter.size(), parameter.begin());
    if (pname == GL_SPOT_CUTOFF)
        light->spot_cosine = std::cos(light->spot_cutoff * (std::numbers::pi_v<float> / 180));
    if (pname == GL_POSITION)
        light->half_vector = unit_vector(unit_vector(light->position) + Vec4{0, 0, 1}) + Vec4{0, 0, 0, 1};
    ctx.dirty |=
        is_light_color(pname) ? Dirty::state_uniforms : DirtyMask{Dirty::state_uniforms, Dirty::variant};
}

void api::GetLight(Context& ctx, GLenum name, GLenum pname, StateWriter out) {
    gl::Light* light = find_light(ctx, name);
    if (!light)
        return;
    const std::span<const float> parameter = light_parameter(*light, pname);
    if (parameter.empty())
        ctx.error(GL_INVALID_ENUM, "unknown light parameter");
    else if (is_light_color(pname))
        out.normalized(parameter);
    else
        out.all(parameter);
}

void api::LightModel(Context& ctx, GLenum pname, Setting value) {
    Lighting& lighting = ctx.legacy.lighting;
    switch (value.suits(pname) ? pname : GL_NONE) {
    case GL_LIGHT_MODEL_AMBIENT: return ctx.set(lighting.ambient, value.color, Dirty::state_uniforms);
    case GL_LIGHT_MODEL_LOCAL_VIEWER:
        return ctx.set(lighting.local_viewer, value.real() != 0, Dirty::variant);
    case GL_LIGHT_MODEL_TWO_SIDE: return ctx.set(lighting.two_sided, value.real() != 0, Dirty::variant);
    case GL_LIGHT_MODEL_COLOR_CONTROL:
        if (value.token() == GL_SINGLE_COLOR || value.token() == GL_SEPARATE_SPECULAR_COLOR)
            return ctx.set(lighting.color_control, value.token(), Dirty::variant);
        [[fallthrough]];
    default: ctx.error(GL_INVALID_ENUM, "unknown parameter or value");
    }
}

MaterialChange material_change(GLenum face, GLenum pname, const Setting& value) {
    const bool is_color = pname != GL_SHININESS && pname != GL_COLOR_INDEXES;
    if (pname == GL_SHININESS ? !is_in_range(pname, value.real()) : value.is_vector == 0)
        return {};
    return {material_mask(face, pname), real_value(is_color ? value.color : value.values)};
}

[[gnu::noinline]] void set_material(Context& ctx, unsigned attribute, AttributeValue value) {
    AttributeValue& current = ctx.vertex.current[attribute];
    if (is_same(current, value) || (color_materials(ctx) >> (attribute - attrib::material0) & 1) != 0)
        return;
    if (ctx.mode == Mode::in_primitive || (ctx.mode == Mode::batching && joins_batch(ctx, attribute)))
        return set_attribute(ctx, attribute, value);
    const unsigned ended = ctx.legacy.batches_ended_by_materials + (ctx.mode == Mode::batching ? 1 : 0);
    ctx.end_batch();
    ctx.legacy.batches_ended_by_materials = ended;
    store_whole(current, value);
    ctx.dirty |= Dirty::state_uniforms;
}

[[gnu::flatten]] void api::Material(Context& ctx, GLenum face, GLenum pname, Setting value) {
    const MaterialChange change = material_change(face, pname, value);
    if (change.parts == 0)
        return material_mask(face, pname) != 0 && value.suits(pname)
                   ? ctx.error(GL_INVALID_VALUE, "the shininess is out of range")
                   : ctx.error(GL_INVALID_ENUM, "unknown face or material parameter");
    for (const unsigned part : SetBits(change.parts)) {
        if (ctx.mode != Mode::in_primitive || !quick::Attribute(ctx, attrib::material0 + part, change.value))
            set_material(ctx, attrib::material0 + part, change.value);
    }
}

void api::GetMaterial(Context& ctx, GLenum face, GLenum pname, StateWriter out) {
    const uint16_t parts = material_mask(face, pname);
    if (!std::has_single_bit(parts))
        return ctx.error(GL_INVALID_ENUM, "not one face and one material parameter");
    settle_color_material(ctx);
    const Vec4 value = ctx.vertex.current[attrib::material0 + std::countr_zero(parts)].floats();
    if (value_count(pname) == 4)
        out.normalized(value);
    else
        out.all(std::span(value).first(value_count(pname)));
}

void api::ColorMaterial(Context& ctx, GLenum face, GLenum mode) {
    if (material_mask(face, mode) == 0 || value_count(mode) != 4)
        return ctx.error(GL_INVALID_ENUM, "unknown face or material colour");
    settle_color_material(ctx);
    ctx.set(ctx.legacy.lighting.color_material_face, face, {Dirty::variant, Dirty::state_uniforms});
    ctx.set(ctx.legacy.lighting.color_material_parameter, mode, {Dirty::variant, Dirty::state_uniforms});
}

} // namespace tepui::gl
