#include "gl/legacy/cpu_vertices.hpp"

#include "gl/draw/shaded.hpp"
#include "gl/legacy/legacy.hpp"

namespace tepui::gl {
namespace {

Vec4 eye_normal(const Context& ctx) {
    const Matrix& modelview = ctx.legacy.modelview.top;
    const std::array<Vec4, 3> columns = modelview.for_normals();
    const Vec4 given = ctx.vertex.current[attrib::normal].floats();
    const Vec4 turned = columns[0] * given[0] + columns[1] * given[1] + columns[2] * given[2];
    if (ctx.is_enabled(Capability::normalize))
        return unit_vector(turned);
    return ctx.is_enabled(Capability::rescale_normal) ? turned * modelview.normal_scale() : turned;
}

float strength_of(const Light& light, const Vec4& path) {
    const float distance = std::sqrt(dot(path, path));
    const auto [constant, linear, quadratic] = light.attenuation;
    const float strength =
        light.position[3] != 0 ? 1 / (constant + (linear + quadratic * distance) * distance) : 1;
    if (light.spot_cutoff == 180)
        return strength;
    const auto [x, y, z] = light.spot_direction;
    const float cosine = -dot(unit_vector(path), unit_vector({x, y, z}));
    return cosine < light.spot_cosine ? 0 : strength * std::pow(std::max(cosine, 0.0F), light.spot_exponent);
}

} // namespace

std::array<Vec4, 2> lit_colors(Context& ctx, const Vec4& eye) {
    using enum MaterialPart;
    settle_color_material(ctx);
    const Lighting& lighting = ctx.legacy.lighting;
    const auto material = [&](MaterialPart part) { return material_of(ctx, 0, part); };
    const Vec4 normal = eye_normal(ctx),
               to_viewer = lighting.local_viewer ? unit_vector(eye * -1) : Vec4{0, 0, 1};
    Vec4 color = material(emission) + material(ambient) * lighting.ambient, highlight = {};
    for (const unsigned index : SetBits(enabled_lights(ctx.fixed))) {
        const Light& light = lighting.lights[index];
        Vec4 path =
            light.position[3] != 0 ? light.position * (1 / light.position[3]) + eye * -1 : light.position;
        path[3] = 0;
        const float strength = strength_of(light, path), cosine = dot(normal, unit_vector(path));
        const float alignment = std::max(dot(normal, unit_vector(unit_vector(path) + to_viewer)), 0.0F);
        color = color + (light.ambient * material(ambient) +
                         light.diffuse * material(diffuse) * std::max(cosine, 0.0F)) *
                            strength;
        if (cosine > 0)
            highlight = highlight + light.specular * material(specular) *
                                        (std::pow(alignment, material(shininess)[0]) * strength);
    }
    if (lighting.color_control == GL_SINGLE_COLOR)
        color = color + std::exchange(highlight, {});
    color[3] = material(diffuse)[3];
    highlight[3] = 1;
    return {color, highlight};
}

bool only_selects(const Context& ctx) {
    const VariantKey& key = ctx.program.variant_key;
    return ctx.legacy.reporting.mode == GL_SELECT && key.has(Emulate::fixed_vertex) &&
           !key.has(Emulate::edge_flags) && !ctx.program.current && !ctx.program.pipeline &&
           !ctx.query.primitives_generated && !ctx.pipe_state.rasterizer.discard;
}

void select_primitives(Context& ctx, const aux::PrimitiveList& list, const aux::VertexSource& positions,
                       uint32_t first) {
    const LegacyState& state = ctx.legacy;
    const Matrix to_clip = state.projection.top * state.modelview.top;
    const unsigned planes = enabled_clip_planes(ctx.fixed);
    ShadedVertices vertices = {
        {1U << nir::varying_position | (planes != 0 ? 3U << nir::varying_clip_distance0 : 0)}};
    // Where most of the range is unused, each corner has a vertex of its own.
    const bool is_sparse = positions.count > list.vertices.size();
    const size_t count = std::min(positions.count, list.vertices.size());
    vertices.values.resize(count * vertices.record.vectors());
    for (uint32_t i = 0; i < count; ++i) {
        const size_t element = is_sparse ? list.vertices[i] - first : i;
        Vec4 position = {0, 0, 0, 1};
        aux::widen_vertices(
            std::as_writable_bytes(std::span(position)).data(),
            {positions.format, positions.data + element * positions.stride, positions.stride, 1});
        vertices.at(i, nir::varying_position) = to_clip * position;
        for (const unsigned plane : SetBits(planes))
            vertices.at(i, nir::varying_clip_distance0 + plane / 4)[plane % 4] =
                dot(state.transform.clip_planes[plane], state.modelview.top * position);
    }
    std::vector<aux::Corner> table(list.vertices.size());
    for (uint32_t i = 0; i < table.size(); ++i)
        table[i] = {.vertex = is_sparse ? i : list.vertices[i] - first,
                    .marks = list.marks[i / list.corners]};
    run_primitive_stages(ctx, vertices, list.corners, table, {});
}

} // namespace tepui::gl
