// glPushAttrib and glPushClientAttrib. A pop dirties only what it changes.
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/texture/texture.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

// Only the members of its groups mean anything.
struct PushedAttributes {
    struct BoundTexture {
        unsigned unit; // zero for a default texture, which stands for every binding that isn't listed
        Ref<Texture> texture;
        Texture::Parameters parameters;
        SamplerState::Values sampling;
    };

    GLbitfield groups = 0;
    FixedState fixed;
    LegacySettings legacy;
    CurrentValues current = {};
    TransferSettings transfer;
    std::array<GLenum16, pipe::max_color_targets> draw_buffers = {};
    GLenum16 read_buffer = GL_NONE;
    bool had_default_draw = false, had_default_read = false;
    unsigned active_unit = 0, units_used = 0;
    std::array<float, legacy_units> lod_biases = {};
    std::vector<BoundTexture> textures;
};

struct PushedArrays {
    Ref<VertexArray> array;
    Ref<Buffer> array_buffer, indices;
    uint32_t enabled;
    decltype(VertexArray::attributes) attributes;
    decltype(VertexArray::bindings) bindings;
    unsigned client_unit;
    GLuint restart_index;
    bool restarts;
};

struct PushedClientAttributes {
    GLbitfield groups;
    PixelStore pack, unpack;
    Ref<Buffer> pack_buffer, unpack_buffer;
};

struct AttributeStacks {
    std::vector<PushedAttributes> server; // those from `depth` on are kept for their memory
    size_t depth = 0;
    std::vector<PushedClientAttributes> client;
    std::vector<PushedArrays> arrays; // for those of `client` that have them
};

namespace {

// Copies the members of some groups, in either direction, and gathers what depends on those that differed.
class GroupCopier {
public:
    explicit GroupCopier(GLbitfield groups) : groups_(groups) {}

    template <class State, class... Members>
    void copy(GLbitfield group, DirtyMask dependents, State& to, const std::type_identity_t<State>& from,
              Members State::*... members) {
        if (groups_ & group)
            (copy_bytes(dependents, &(to.*members), &(from.*members), sizeof(Members)), ...);
    }

    void copy_values(GLbitfield group, DirtyMask dependents, std::span<AttributeValue> to,
                     const AttributeValue* from) {
        if (groups_ & group)
            copy_bytes(dependents, to.data(), from, to.size_bytes());
    }

    DirtyMask dirty;

private:
    [[gnu::always_inline]] void copy_bytes(DirtyMask dependents, void* to, const void* from, size_t size) {
        if (std::memcmp(to, from, size) == 0)
            return;
        std::memcpy(to, from, size);
        dirty |= dependents;
    }

    const GLbitfield groups_;
};

constexpr DirtyMask shaders = {Dirty::variant, Dirty::state_uniforms};

DirtyMask copy_groups(FixedState& to, const FixedState& from, GLbitfield groups) {
    using F = FixedState;
    GroupCopier copier(groups);
    const auto group = [&](GLbitfield bit, DirtyMask dependents, auto... members) {
        copier.copy(bit, dependents, to, from, members...);
    };
    group(GL_COLOR_BUFFER_BIT, {Dirty::blend, Dirty::blend_color}, &F::blend, &F::blend_color, &F::logic_op);
    group(GL_COLOR_BUFFER_BIT, {}, &F::clear_color, &F::clear_color_type, &F::clamp_read_color);
    group(GL_DEPTH_BUFFER_BIT, Dirty::depth_stencil, &F::depth_write, &F::depth_compare, &F::clear_depth);
    group(GL_HINT_BIT, {}, &F::hints);
    group(GL_LIGHTING_BIT, shaders | Dirty::rasterizer, &F::provoking_vertex);
    group(GL_LINE_BIT, {Dirty::rasterizer, Dirty::state_uniforms}, &F::line_width);
    group(GL_MULTISAMPLE_BIT, Dirty::multisample, &F::sample_coverage, &F::sample_coverage_inverted);
    group(GL_POINT_BIT, shaders, &F::points);
    group(GL_POLYGON_BIT, shaders | Dirty::rasterizer, &F::cull_face, &F::front_face, &F::polygon_modes,
          &F::polygon_offset_factor, &F::polygon_offset_units);
    group(GL_SCISSOR_BIT, Dirty::scissor, &F::scissor);
    group(GL_STENCIL_BUFFER_BIT, Dirty::depth_stencil, &F::stencil_front, &F::stencil_back,
          &F::clear_stencil);
    group(GL_VIEWPORT_BIT, {Dirty::viewport, Dirty::state_uniforms}, &F::viewport, &F::depth_range);
    for (unsigned i = 0; groups & GL_ENABLE_BIT && i < pipe::max_color_targets; ++i)
        copier.copy(GL_ENABLE_BIT, Dirty::blend, to.blend[i], from.blend[i], &pipe::TargetBlend::enabled);
    return copier.dirty;
}

DirtyMask copy_groups(LegacySettings& to, const LegacySettings& from, GLbitfield groups) {
    using L = LegacySettings;
    using U = LegacyUnit;
    GroupCopier copier(groups);
    const auto group = [&](GLbitfield bit, DirtyMask dependents, auto... members) {
        copier.copy(bit, dependents, to, from, members...);
    };
    group(GL_COLOR_BUFFER_BIT, shaders | Dirty::blend_color, &L::alpha_function, &L::alpha_reference,
          &L::clamp_fragment_color);
    group(GL_COLOR_BUFFER_BIT, {}, &L::clear_index, &L::index_mask);
    group(GL_ACCUM_BUFFER_BIT, {}, &L::clear_accum);
    group(GL_CURRENT_BIT, {}, &L::raster);
    group(GL_EVAL_BIT, {}, &L::evaluation);
    group(GL_FOG_BIT, shaders, &L::fog);
    group(GL_LIGHTING_BIT, shaders, &L::lighting);
    group(GL_LINE_BIT, {Dirty::variant, Dirty::rasterizer}, &L::line_pattern, &L::line_repeat);
    group(GL_LIST_BIT, {}, &L::list_base);
    group(GL_POLYGON_STIPPLE_BIT, Dirty::state_uniforms, &L::polygon_stipple);
    group(GL_TRANSFORM_BIT, Dirty::state_uniforms, &L::transform);
    copier.copy(GL_ENABLE_BIT, {}, to.evaluation, from.evaluation, &Evaluation::enabled);
    for (unsigned i = 0; groups & (GL_ENABLE_BIT | GL_POINT_BIT | GL_TEXTURE_BIT) && i < legacy_units; ++i) {
        const auto unit = [&](GLbitfield bits, auto... members) {
            copier.copy(bits, shaders, to.units[i], from.units[i], members...);
        };
        unit(GL_ENABLE_BIT | GL_TEXTURE_BIT, &U::enabled_targets, &U::generated_coords);
        unit(GL_POINT_BIT, &U::replaces_coords);
        unit(GL_TEXTURE_BIT, &U::mode, &U::color, &U::combiners, &U::generators);
    }
    return copier.dirty;
}

DirtyMask copy_groups(CurrentValues& to, const CurrentValues& from, GLbitfield groups) {
    GroupCopier copier(groups);
    copier.copy_values(GL_CURRENT_BIT, Dirty::current_values, std::span(to).first(attrib::material0),
                       from.data());
    copier.copy_values(GL_LIGHTING_BIT, {Dirty::current_values, Dirty::state_uniforms},
                       std::span(to).subspan(attrib::material0), &from[attrib::material0]);
    return copier.dirty;
}

// A deleted object's name now means nothing, or something else.
template <class T>
Ref<T> unless_deleted(const Ref<T>& object) {
    return object && !object->deleted ? object : nullptr;
}

void push_textures(const TextureState& state, PushedAttributes& pushed) {
    const auto push = [&](unsigned unit, const Ref<Texture>& texture) {
        pushed.textures.push_back({unit, texture, texture->parameters(), texture->sampler.values()});
    };
    for (const Ref<Texture>& texture : state.defaults.textures)
        push(0, texture);
    for (unsigned unit = 0; unit < state.units_used; ++unit) {
        for (size_t target = 0; target < texture_target_count; ++target) {
            if (state.units[unit].textures[target] != state.defaults.textures[target])
                push(unit, state.units[unit].textures[target]);
        }
    }
    for (unsigned unit = 0; unit < legacy_units; ++unit)
        pushed.lod_biases[unit] = state.units[unit].lod_bias;
    pushed.active_unit = state.active;
    pushed.units_used = state.units_used;
}

void pop_textures(Context& ctx, const PushedAttributes& pushed) {
    TextureState& state = ctx.texture;
    state.units_used = std::max(state.units_used, pushed.units_used);
    auto bound = pushed.textures.begin();
    const auto restore = [&](Texture& texture) {
        texture.set_parameters(ctx, bound->parameters);
        texture.sampler.set(ctx, bound->sampling);
        ++bound;
    };
    for (const Ref<Texture>& texture : state.defaults.textures)
        restore(*texture);
    for (unsigned unit = 0; unit < state.units_used; ++unit) {
        for (size_t target = 0; target < texture_target_count; ++target) {
            Texture* texture = state.defaults.textures[target].get();
            if (bound != pushed.textures.end() && bound->unit == unit &&
                bound->texture->target == texture->target) {
                texture = bound->texture->deleted ? texture : bound->texture.get();
                restore(*bound->texture);
            }
            if (rebind(state.units[unit].textures[target], texture))
                ctx.dirty |= Dirty::textures;
        }
    }
    for (unsigned unit = 0; unit < legacy_units; ++unit)
        ctx.set(state.units[unit].lod_bias, pushed.lod_biases[unit], Dirty::textures);
    state.active = pushed.active_unit;
}

void push(Context& ctx, PushedAttributes& pushed, GLbitfield groups) {
    settle_color_material(ctx);
    pushed.groups = groups;
    pushed.fixed = ctx.fixed;
    copy_groups(pushed.legacy, ctx.legacy, groups);
    copy_groups(pushed.current, ctx.vertex.current, groups);
    pushed.transfer = ctx.pixel.transfer;
    const Framebuffer &draw = *ctx.framebuffer.draw, &read = *ctx.framebuffer.read;
    pushed.draw_buffers = draw.draw_buffers;
    pushed.read_buffer = read.read_buffer;
    pushed.had_default_draw = draw.is_default();
    pushed.had_default_read = read.is_default();
    pushed.textures.clear();
    if (groups & GL_TEXTURE_BIT)
        push_textures(ctx.texture, pushed);
}

void pop(Context& ctx, const PushedAttributes& pushed) {
    settle_color_material(ctx);
    const GLbitfield groups = pushed.groups;
    set_capabilities(ctx, capabilities_in(groups), pushed.fixed.enabled);
    ctx.dirty |= copy_groups(ctx.fixed, pushed.fixed, groups) |
                 copy_groups(ctx.legacy, pushed.legacy, groups) |
                 copy_groups(ctx.vertex.current, pushed.current, groups);
    if (groups & GL_TEXTURE_BIT)
        pop_textures(ctx, pushed);
    if (groups & GL_PIXEL_MODE_BIT)
        ctx.pixel.transfer = pushed.transfer;
    // The names of a window's buffers mean nothing to a framebuffer object, nor the other way round.
    Framebuffer& draw = *ctx.framebuffer.draw;
    if (groups & GL_PIXEL_MODE_BIT && ctx.framebuffer.read->is_default() == pushed.had_default_read)
        ctx.framebuffer.read->read_buffer = pushed.read_buffer;
    if (groups & GL_COLOR_BUFFER_BIT && draw.is_default() == pushed.had_default_draw &&
        std::exchange(draw.draw_buffers, pushed.draw_buffers) != pushed.draw_buffers)
        draw.changed(ctx);
}

void pop_arrays(Context& ctx, PushedArrays& pushed) {
    if (pushed.array->deleted)
        return;
    VertexArray& array = *(ctx.vertex.array = pushed.array.get());
    array.enabled = pushed.enabled;
    array.attributes = pushed.attributes;
    array.bindings = std::move(pushed.bindings);
    array.indices = unless_deleted(pushed.indices);
    array.stale = true;
    ctx.buffers.array = unless_deleted(pushed.array_buffer);
    ctx.legacy.client_unit = pushed.client_unit;
    ctx.fixed.restart_index = pushed.restart_index;
    ctx.fixed.enabled.set(Capability::restart_at_index, pushed.restarts);
    ctx.dirty |= Dirty::vertex_array;
}

AttributeStacks& stacks_of(Context& ctx) {
    if (!ctx.legacy.stacks)
        ctx.legacy.stacks = std::make_shared<AttributeStacks>();
    return *ctx.legacy.stacks;
}

bool check_push(Context& ctx, size_t depth) {
    return depth < max_attribute_depth || ctx.fail(GL_STACK_OVERFLOW, "the attribute stack is full");
}

bool check_pop(Context& ctx, size_t depth) {
    return depth > 0 || ctx.fail(GL_STACK_UNDERFLOW, "the attribute stack is empty");
}

} // namespace

bool get_stack_state(Context& ctx, GLenum pname, StateWriter& out) {
    switch (pname) {
    case GL_ATTRIB_STACK_DEPTH: return out(stacks_of(ctx).depth);
    case GL_CLIENT_ATTRIB_STACK_DEPTH: return out(stacks_of(ctx).client.size());
    case GL_MAX_ATTRIB_STACK_DEPTH:
    case GL_MAX_CLIENT_ATTRIB_STACK_DEPTH: return out(max_attribute_depth);
    default: return false;
    }
}

void api::PushAttrib(Context& ctx, GLbitfield mask) {
    AttributeStacks& stacks = stacks_of(ctx);
    if (!check_push(ctx, stacks.depth))
        return;
    if (stacks.depth == stacks.server.size())
        stacks.server.emplace_back();
    push(ctx, stacks.server[stacks.depth], mask);
    ++stacks.depth;
}

void api::PopAttrib(Context& ctx) {
    AttributeStacks& stacks = stacks_of(ctx);
    if (!check_pop(ctx, stacks.depth))
        return;
    PushedAttributes& pushed = stacks.server[--stacks.depth];
    pop(ctx, pushed);
    pushed.textures.clear();
}

void api::PushClientAttrib(Context& ctx, GLbitfield mask) {
    AttributeStacks& stacks = stacks_of(ctx);
    if (!check_push(ctx, stacks.client.size()))
        return;
    stacks.client.reserve(max_attribute_depth); // so that the two stacks stay in step
    if (VertexArray& array = *ctx.vertex.array; mask & GL_CLIENT_VERTEX_ARRAY_BIT)
        stacks.arrays.push_back({&array, ctx.buffers.array, array.indices, array.enabled, array.attributes,
                                 array.bindings, ctx.legacy.client_unit, ctx.fixed.restart_index,
                                 ctx.is_enabled(Capability::restart_at_index)});
    stacks.client.push_back(
        {mask, ctx.pixel.pack, ctx.pixel.unpack, ctx.buffers.pixel_pack, ctx.buffers.pixel_unpack});
}

void api::PopClientAttrib(Context& ctx) {
    AttributeStacks& stacks = stacks_of(ctx);
    if (!check_pop(ctx, stacks.client.size()))
        return;
    const PushedClientAttributes& pushed = stacks.client.back();
    if (pushed.groups & GL_CLIENT_PIXEL_STORE_BIT) {
        ctx.pixel.pack = pushed.pack;
        ctx.pixel.unpack = pushed.unpack;
        ctx.buffers.pixel_pack = unless_deleted(pushed.pack_buffer);
        ctx.buffers.pixel_unpack = unless_deleted(pushed.unpack_buffer);
    }
    if (pushed.groups & GL_CLIENT_VERTEX_ARRAY_BIT) {
        pop_arrays(ctx, stacks.arrays.back());
        stacks.arrays.pop_back();
    }
    stacks.client.pop_back();
}

void copy_state(Context& to, Context& from, GLbitfield groups) {
    from.end_batch();
    const auto pushed = std::make_unique<PushedAttributes>();
    push(from, *pushed, &to.share == &from.share ? groups : groups & ~GL_TEXTURE_BIT);
    pop(to, *pushed);
}

} // namespace tepui::gl
