#include "gl/variant/state_values.hpp"

#include "gl/legacy/legacy.hpp"
#include "gl/state/raster.hpp"
#include "gl/texture/texture.hpp"

#include <cmath>
#include <cstring>

namespace tepui::gl {
namespace {

using enum StateValue;

uint32_t vectors_of(StateValue value) {
    switch (value) {
    case light:
    case polygon_stipple: return 8;
    case material: return 5;
    case modelview_projection:
    case modelview:
    case projection:
    case texture_matrix: return 4;
    case normal_matrix:
    case light_product: return 3;
    case point:
    case default_levels:
    case fog: return 2;
    default: return 1;
    }
}

// Each may end in one of the suffixes, which gives its `face`.
struct BuiltinUniform {
    std::string_view name;
    StateValue value;
    uint8_t elements = 1;
    uint8_t face = 0;
};

constexpr BuiltinUniform builtin_uniforms[] = {{"gl_ModelViewProjectionMatrix", modelview_projection},
                                               {"gl_ModelViewMatrix", modelview},
                                               {"gl_ProjectionMatrix", projection},
                                               {"gl_TextureMatrix", texture_matrix, legacy_units},
                                               {"gl_NormalMatrix", normal_matrix},
                                               {"gl_NormalScale", normal_scale},
                                               {"gl_ClipPlane", clip_plane, max_clip_planes},
                                               {"gl_Point", point},
                                               {"gl_FrontMaterial", material},
                                               {"gl_BackMaterial", material, 1, 1},
                                               {"gl_LightSource", light, max_lights},
                                               {"gl_LightModel", light_model},
                                               {"gl_FrontLightModelProduct", scene_color},
                                               {"gl_BackLightModelProduct", scene_color, 1, 1},
                                               {"gl_FrontLightProduct", light_product, max_lights},
                                               {"gl_BackLightProduct", light_product, max_lights, 1},
                                               {"gl_TextureEnvColor", environment_color, legacy_units},
                                               {"gl_EyePlane", eye_plane, legacy_units},
                                               {"gl_ObjectPlane", object_plane, legacy_units},
                                               {"gl_Fog", fog}};

constexpr std::pair<std::string_view, uint8_t> uniform_suffixes[] = {
    {"", 0},  {"Inverse", 1}, {"Transpose", 2}, {"InverseTranspose", 3},
    {"S", 0}, {"T", 1},       {"R", 2},         {"Q", 3}};

[[gnu::always_inline]] inline Matrix in_form(const Matrix& matrix, unsigned form) {
    if (form == 0) [[likely]]
        return matrix;
    return form == 1 ? matrix.inverse() : form == 2 ? matrix.transposed() : matrix.inverse().transposed();
}

Vec4 scene_color_of(const Context& ctx, unsigned face) {
    Vec4 color = material_of(ctx, face, MaterialPart::emission) +
                 material_of(ctx, face, MaterialPart::ambient) * ctx.legacy.lighting.ambient;
    color[3] = material_of(ctx, face, MaterialPart::diffuse)[3];
    return color;
}

// gl_PointCoord.y grows towards the bottom of the window.
Vec4 window_transform_of(const Context& ctx, bool from_top) {
    const auto height = static_cast<float>(ctx.pipe_state.framebuffer.height);
    const bool flips = ctx.target.flipped != from_top;
    return {flips ? -1.0F : 1.0F, flips ? height : 0, ctx.target.flipped ? 1.0F : -1.0F,
            ctx.target.flipped ? 0.0F : 1.0F};
}

} // namespace

void StateReads::add_uniforms(const glsl::Reflection& reflection, uint32_t base) {
    for (const glsl::StateUniform& uniform : reflection.state) {
        const uint32_t offset = base + uniform.offset;
        if (uniform.kind != glsl::StateKind::compatibility) {
            list.push_back(
                {StateValue(static_cast<unsigned>(depth_range) + static_cast<unsigned>(uniform.kind)), 0, 0,
                 offset});
            continue;
        }
        const std::string_view name = reflection.text(uniform.name);
        for (const BuiltinUniform& builtin : builtin_uniforms) {
            for (const auto& [suffix, face] : uniform_suffixes) {
                if (!name.starts_with(builtin.name) || name.substr(builtin.name.size()) != suffix)
                    continue;
                for (uint8_t i = 0; i < builtin.elements; ++i)
                    list.push_back({builtin.value, i, static_cast<uint8_t>(builtin.face + face),
                                    offset + 16 * i * vectors_of(builtin.value)});
            }
        }
    }
}

uint32_t StateReads::offset_of(StateValue value, unsigned index, unsigned face) {
    for (const StateRead& read : list) {
        if (read.value == value && read.index == index && read.face == face)
            return read.offset;
    }
    list.push_back({value, static_cast<uint8_t>(index), static_cast<uint8_t>(face), constants_bytes});
    return std::exchange(constants_bytes, constants_bytes + 16 * vectors_of(value));
}

void write_state(Context& ctx, const StateRead& read, uint32_t* constants) {
    const auto put = [&](const auto& value) {
        std::memcpy(constants + read.offset / 4, &value, sizeof value);
    };
    const LegacyState& state = ctx.legacy;
    const unsigned index = read.index, face = read.face;
    const auto [near, far] = ctx.fixed.depth_range;
    switch (read.value) {
    case modelview_projection: return put(in_form(state.projection.top * state.modelview.top, face));
    case modelview: return put(in_form(state.modelview.top, face));
    case projection: return put(in_form(state.projection.top, face));
    case texture_matrix: return put(in_form(state.texture_matrices[index].top, face));
    case normal_matrix: return put(state.modelview.top.for_normals());
    case normal_scale: return put(state.modelview.top.normal_scale());
    case clip_plane: return put(state.transform.clip_planes[index]);

    case point: return put(ctx.fixed.points);
    case point_size: return put(ctx.fixed.points.clamped_size());
    case half_line_width: return put(smooth_line_width(ctx) / 2);
    case viewport: {
        const pipe::Viewport box = viewport_of(ctx);
        return put(Vec4{box.width / 2, box.height / 2, box.x + box.width / 2, box.y + box.height / 2});
    }
    case material:
        return put(
            reinterpret_cast<const std::array<Vec4, 5>&>(ctx.vertex.current[material_attribute(face, {})]));
    case light: return put(state.lighting.lights[index]);
    case material_part: return put(material_of(ctx, face, static_cast<MaterialPart>(index)));
    case light_vector: return put(reinterpret_cast<const Vec4*>(&state.lighting.lights[index])[face]);
    case light_model: return put(state.lighting.ambient);
    case scene_color: return put(scene_color_of(ctx, face));
    case light_product: {
        const auto product = [&](const Vec4& color, MaterialPart part) {
            return Vec4{color[0], color[1], color[2], 1} * material_of(ctx, face, part);
        };
        const Light& source = state.lighting.lights[index];
        return put(std::array{product(source.ambient, MaterialPart::ambient),
                              product(source.diffuse, MaterialPart::diffuse),
                              product(source.specular, MaterialPart::specular)});
    }
    case environment_color: return put(shown_color(ctx, state.units[index].color));
    case eye_plane: return put(state.units[index].generators[face].eye_plane);
    case object_plane: return put(state.units[index].generators[face].object_plane);
    case fog: {
        const float depth = state.fog.end - state.fog.start;
        return put(std::array{
            shown_color(ctx, state.fog.color),
            Vec4{state.fog.density, state.fog.start, state.fog.end, depth != 0 ? 1 / depth : 1e20F}});
    }
    case depth_range: return put(Vec4{near, far, far - near});
    case window_transform:
    case window_from_top: return put(window_transform_of(ctx, read.value == window_from_top));
    case clip_enables: return put(static_cast<float>(enabled_clip_planes(ctx.fixed)));
    case alpha_reference: return put(shown_color(ctx, {state.alpha_reference}));
    case outline_offset: return put(outline_offset_terms(ctx));
    case polygon_stipple: return put(state.polygon_stipple);
    case default_levels: return put(ctx.fixed.default_levels);
    case buffer_texels: return put(buffer_in_slot(ctx, index).texels(ctx));
    case staged_constants: return;
    }
}

} // namespace tepui::gl
