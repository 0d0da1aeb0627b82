// glPushAttrib and glPushClientAttrib. A push copies all the plain state, and a pop takes back the groups
// that it was asked for.
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/texture/texture.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

struct PushedAttributes {
    struct BoundTexture {
        unsigned unit;
        Ref<Texture> texture;
        Texture::Parameters parameters;
        SamplerState::Values sampling;
    };

    GLbitfield groups;
    FixedState fixed;
    LegacySettings legacy;
    CurrentValues current;
    TransferSettings transfer;
    std::array<GLenum16, pipe::max_color_targets> draw_buffers;
    GLenum16 read_buffer;
    bool had_default_draw, had_default_read;
    unsigned active_unit;
    std::array<float, legacy_units> lod_biases = {};
    std::vector<BoundTexture> textures;
};

struct PushedClientAttributes {
    GLbitfield groups;
    PixelStore pack, unpack;
    Ref<Buffer> pack_buffer, unpack_buffer, array_buffer, indices;
    Ref<VertexArray> array;
    uint32_t enabled;
    decltype(VertexArray::attributes) attributes;
    decltype(VertexArray::bindings) bindings;
    unsigned client_unit;
    GLuint restart_index;
    bool restarts;
};

namespace {

template <class State, class... Members>
void restore(State& state, const std::type_identity_t<State>& pushed, Members State::*... members) {
    ((state.*members = pushed.*members), ...);
}

// A deleted object's name now means nothing, or something else.
template <class T>
Ref<T> unless_deleted(const Ref<T>& object) {
    return object && !object->deleted ? object : nullptr;
}

void push_textures(Context& ctx, PushedAttributes& pushed) {
    for (unsigned unit = 0; unit < std::max(legacy_units, ctx.texture.units_used); ++unit) {
        for (const Ref<Texture>& texture : ctx.texture.units[unit].textures)
            pushed.textures.push_back({unit, texture, texture->parameters(), texture->sampler.values()});
        if (unit < legacy_units)
            pushed.lod_biases[unit] = ctx.texture.units[unit].lod_bias;
    }
}

void pop_textures(Context& ctx, const PushedAttributes& pushed) {
    TextureState& state = ctx.texture;
    for (const auto& [unit, texture, parameters, sampling] : pushed.textures) {
        const auto target = static_cast<size_t>(texture->target);
        state.units[unit].textures[target] = texture->deleted ? state.defaults.textures[target] : texture;
        texture->set_parameters(ctx, parameters);
        texture->sampler.set(ctx, sampling);
    }
    for (unsigned unit = 0; unit < legacy_units; ++unit) {
        state.units[unit].lod_bias = pushed.lod_biases[unit];
        const bool replaces_coords = ctx.legacy.units[unit].replaces_coords;
        ctx.legacy.units[unit] = pushed.legacy.units[unit];
        ctx.legacy.units[unit].replaces_coords = replaces_coords;
    }
    state.active = pushed.active_unit;
}

void pop_switches(Context& ctx, const PushedAttributes& pushed) {
    const Capabilities popped = capabilities_in(pushed.groups);
    ctx.fixed.enabled = (ctx.fixed.enabled - popped) | (pushed.fixed.enabled & popped);
    if (pushed.groups & GL_ENABLE_BIT) {
        for (unsigned i = 0; i < pipe::max_color_targets; ++i)
            ctx.fixed.blend[i].enabled = pushed.fixed.blend[i].enabled;
        for (unsigned i = 0; i < legacy_units; ++i)
            restore(ctx.legacy.units[i], pushed.legacy.units[i], &LegacyUnit::enabled_targets,
                    &LegacyUnit::generated_coords);
        ctx.legacy.evaluation.enabled = pushed.legacy.evaluation.enabled;
    }
}

void pop_core_groups(FixedState& state, const FixedState& pushed, GLbitfield groups) {
    using F = FixedState;
    const auto group = [&](GLbitfield bit, auto... members) {
        if (groups & bit)
            restore(state, pushed, members...);
    };
    group(GL_COLOR_BUFFER_BIT, &F::blend, &F::blend_color, &F::logic_op, &F::clear_color,
          &F::clear_color_type, &F::clamp_read_color);
    group(GL_DEPTH_BUFFER_BIT, &F::depth_write, &F::depth_compare, &F::clear_depth);
    group(GL_HINT_BIT, &F::hints);
    group(GL_LIGHTING_BIT, &F::provoking_vertex);
    group(GL_LINE_BIT, &F::line_width);
    group(GL_MULTISAMPLE_BIT, &F::sample_coverage, &F::sample_coverage_inverted);
    group(GL_POINT_BIT, &F::points);
    group(GL_POLYGON_BIT, &F::cull_face, &F::front_face, &F::polygon_modes, &F::polygon_offset_factor,
          &F::polygon_offset_units);
    group(GL_SCISSOR_BIT, &F::scissor);
    group(GL_STENCIL_BUFFER_BIT, &F::stencil_front, &F::stencil_back, &F::clear_stencil);
    group(GL_VIEWPORT_BIT, &F::viewport, &F::depth_range);
}

void pop_legacy_groups(LegacySettings& state, const LegacySettings& pushed, GLbitfield groups) {
    using L = LegacySettings;
    const auto group = [&](GLbitfield bit, auto... members) {
        if (groups & bit)
            restore(state, pushed, members...);
    };
    group(GL_ACCUM_BUFFER_BIT, &L::clear_accum);
    group(GL_COLOR_BUFFER_BIT, &L::alpha_function, &L::alpha_reference, &L::clamp_fragment_color,
          &L::clear_index, &L::index_mask);
    group(GL_CURRENT_BIT, &L::raster);
    group(GL_EVAL_BIT, &L::evaluation);
    group(GL_FOG_BIT, &L::fog);
    group(GL_LIGHTING_BIT, &L::lighting);
    group(GL_LINE_BIT, &L::line_pattern, &L::line_repeat);
    group(GL_LIST_BIT, &L::list_base);
    group(GL_POLYGON_STIPPLE_BIT, &L::polygon_stipple);
    group(GL_TRANSFORM_BIT, &L::transform);
    for (unsigned i = 0; groups & GL_POINT_BIT && i < legacy_units; ++i)
        state.units[i].replaces_coords = pushed.units[i].replaces_coords;
}

void pop_arrays(Context& ctx, const PushedClientAttributes& pushed) {
    if (pushed.array->deleted)
        return;
    VertexArray& array = *(ctx.vertex.array = pushed.array.get());
    array.enabled = pushed.enabled;
    array.attributes = pushed.attributes;
    array.bindings = pushed.bindings;
    array.indices = unless_deleted(pushed.indices);
    array.stale = true;
    ctx.buffers.array = unless_deleted(pushed.array_buffer);
    ctx.legacy.client_unit = pushed.client_unit;
    ctx.fixed.restart_index = pushed.restart_index;
    ctx.fixed.enabled.set(Capability::restart_at_index, pushed.restarts);
    ctx.dirty |= {Dirty::vertex_array, Dirty::variant};
}

template <class Pushed>
bool check_room(Context& ctx, const std::vector<Pushed>& stack) {
    return stack.size() < max_attribute_depth || ctx.fail(GL_STACK_OVERFLOW, "the attribute stack is full");
}

template <class Pushed>
Pushed take_top(Context& ctx, std::vector<Pushed>& stack) {
    if (stack.empty()) {
        ctx.error(GL_STACK_UNDERFLOW, "the attribute stack is empty");
        return nullptr;
    }
    Pushed top = std::move(stack.back());
    stack.pop_back();
    return top;
}

} // namespace

void api::PushAttrib(Context& ctx, GLbitfield mask) {
    if (!check_room(ctx, ctx.legacy.pushed))
        return;
    settle_color_material(ctx);
    const Framebuffer &draw = *ctx.framebuffer.draw, &read = *ctx.framebuffer.read;
    const auto pushed = std::make_shared<PushedAttributes>(PushedAttributes{
        mask, ctx.fixed, ctx.legacy, ctx.vertex.current, ctx.pixel.transfer, draw.draw_buffers,
        read.read_buffer, draw.is_default(), read.is_default(), ctx.texture.active});
    if (mask & GL_TEXTURE_BIT)
        push_textures(ctx, *pushed);
    ctx.legacy.pushed.push_back(pushed);
}

void api::PopAttrib(Context& ctx) {
    const std::shared_ptr<PushedAttributes> pushed = take_top(ctx, ctx.legacy.pushed);
    if (!pushed)
        return;
    settle_color_material(ctx);
    const GLbitfield groups = pushed->groups;
    pop_switches(ctx, *pushed);
    pop_core_groups(ctx.fixed, pushed->fixed, groups);
    pop_legacy_groups(ctx.legacy, pushed->legacy, groups);
    for (unsigned i = 0; i < attrib::count; ++i) {
        if (groups & (i < attrib::material0 ? GL_CURRENT_BIT : GL_LIGHTING_BIT))
            ctx.vertex.current[i] = pushed->current[i];
    }
    if (groups & GL_TEXTURE_BIT)
        pop_textures(ctx, *pushed);
    if (groups & GL_PIXEL_MODE_BIT)
        ctx.pixel.transfer = pushed->transfer;
    // The names of a window's buffers mean nothing to a framebuffer object, nor the other way round.
    Framebuffer& draw = *ctx.framebuffer.draw;
    if (groups & GL_PIXEL_MODE_BIT && ctx.framebuffer.read->is_default() == pushed->had_default_read)
        ctx.framebuffer.read->read_buffer = pushed->read_buffer;
    if (groups & GL_COLOR_BUFFER_BIT && draw.is_default() == pushed->had_default_draw &&
        std::exchange(draw.draw_buffers, pushed->draw_buffers) != pushed->draw_buffers)
        draw.changed(ctx);
    const bool converts = ctx.is_enabled(Capability::framebuffer_srgb);
    ctx.dirty |= all_dirty - Dirty::program -
                 (converts == ctx.target.converts_srgb ? Dirty::framebuffer : DirtyMask());
}

void api::PushClientAttrib(Context& ctx, GLbitfield mask) {
    VertexArray& array = *ctx.vertex.array;
    if (check_room(ctx, ctx.legacy.pushed_client))
        ctx.legacy.pushed_client.push_back(std::make_shared<PushedClientAttributes>(PushedClientAttributes{
            mask, ctx.pixel.pack, ctx.pixel.unpack, ctx.buffers.pixel_pack, ctx.buffers.pixel_unpack,
            ctx.buffers.array, array.indices, &array, array.enabled, array.attributes, array.bindings,
            ctx.legacy.client_unit, ctx.fixed.restart_index, ctx.is_enabled(Capability::restart_at_index)}));
}

void api::PopClientAttrib(Context& ctx) {
    const std::shared_ptr<PushedClientAttributes> pushed = take_top(ctx, ctx.legacy.pushed_client);
    if (pushed && pushed->groups & GL_CLIENT_PIXEL_STORE_BIT) {
        ctx.pixel.pack = pushed->pack;
        ctx.pixel.unpack = pushed->unpack;
        ctx.buffers.pixel_pack = unless_deleted(pushed->pack_buffer);
        ctx.buffers.pixel_unpack = unless_deleted(pushed->unpack_buffer);
    }
    if (pushed && pushed->groups & GL_CLIENT_VERTEX_ARRAY_BIT)
        pop_arrays(ctx, *pushed);
}

void copy_state(Context& to, Context& from, GLbitfield groups) {
    flush_vertices(from);
    const Replaced<decltype(from.legacy.pushed)> from_stack(from.legacy.pushed, {});
    api::PushAttrib(from, &to.share == &from.share ? groups : groups & ~GL_TEXTURE_BIT);
    const Replaced<decltype(to.legacy.pushed)> to_stack(to.legacy.pushed, from.legacy.pushed);
    api::PopAttrib(to);
}

} // namespace tepui::gl
