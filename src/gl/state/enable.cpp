// glEnable and its relatives.
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/legacy/legacy.hpp"

namespace tepui::gl {

namespace {

struct CapabilityInfo {
    GLenum16 token;
    Capability capability;
    DirtyMask groups;
    GLbitfield pushed_with = 0; // besides GL_ENABLE_BIT
};

constexpr Capability nth(Capability first, unsigned index) {
    return static_cast<Capability>(static_cast<unsigned>(first) + index);
}

constexpr CapabilityInfo clip_distance(uint16_t index) {
    return {GLenum16(GL_CLIP_DISTANCE0 + index),
            nth(Capability::clip_distance0, index),
            {Dirty::state_uniforms, Dirty::variant},
            GL_TRANSFORM_BIT};
}

constexpr CapabilityInfo light_switch(uint16_t index) {
    return {GLenum16(GL_LIGHT0 + index), nth(Capability::light0, index), Dirty::variant, GL_LIGHTING_BIT};
}

// clang-format off
constexpr CapabilityInfo capability_table[] = {
    {GL_DEPTH_TEST, Capability::depth_test, Dirty::depth_stencil, GL_DEPTH_BUFFER_BIT},
    {GL_CULL_FACE, Capability::cull_face, Dirty::rasterizer, GL_POLYGON_BIT},
    {GL_SCISSOR_TEST, Capability::scissor_test, Dirty::scissor, GL_SCISSOR_BIT},
    {GL_STENCIL_TEST, Capability::stencil_test, Dirty::depth_stencil, GL_STENCIL_BUFFER_BIT},
    {GL_POLYGON_OFFSET_FILL, Capability::polygon_offset_fill, Dirty::rasterizer, GL_POLYGON_BIT},
    {GL_LIGHTING, Capability::lighting, Dirty::variant, GL_LIGHTING_BIT},
    {GL_ALPHA_TEST, Capability::alpha_test, Dirty::variant, GL_COLOR_BUFFER_BIT},
    {GL_FOG, Capability::fog, Dirty::variant, GL_FOG_BIT},
    {GL_DITHER, Capability::dither, {}, GL_COLOR_BUFFER_BIT},
    {GL_RASTERIZER_DISCARD, Capability::rasterizer_discard, Dirty::rasterizer},
    {GL_PRIMITIVE_RESTART_FIXED_INDEX, Capability::primitive_restart, Dirty::fast_draw},
    {GL_PRIMITIVE_RESTART, Capability::restart_at_index, Dirty::fast_draw},
    {GL_MULTISAMPLE, Capability::multisample, {Dirty::multisample, Dirty::variant}, GL_MULTISAMPLE_BIT},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, Capability::sample_alpha_to_coverage, {Dirty::multisample, Dirty::variant},
     GL_MULTISAMPLE_BIT},
    {GL_SAMPLE_ALPHA_TO_ONE, Capability::sample_alpha_to_one, Dirty::variant, GL_MULTISAMPLE_BIT},
    {GL_SAMPLE_COVERAGE, Capability::sample_coverage, Dirty::multisample, GL_MULTISAMPLE_BIT},
    {GL_SAMPLE_MASK, Capability::sample_mask, Dirty::multisample},
    {GL_DEBUG_OUTPUT, Capability::debug_output, {}},
    {GL_DEBUG_OUTPUT_SYNCHRONOUS, Capability::debug_output_synchronous, {}},
    {GL_DEPTH_CLAMP, Capability::depth_clamp, Dirty::rasterizer, GL_TRANSFORM_BIT},
    {GL_FRAMEBUFFER_SRGB, Capability::framebuffer_srgb, Dirty::framebuffer, GL_COLOR_BUFFER_BIT},
    {GL_TEXTURE_CUBE_MAP_SEAMLESS, Capability::seamless_cube_maps, Dirty::textures},
    {GL_PROGRAM_POINT_SIZE, Capability::program_point_size, Dirty::variant, GL_ENABLE_BIT},
    {GL_COLOR_LOGIC_OP, Capability::color_logic_op, Dirty::blend, GL_COLOR_BUFFER_BIT},
    {GL_INDEX_LOGIC_OP, Capability::index_logic_op, {}, GL_COLOR_BUFFER_BIT},
    {GL_LINE_SMOOTH, Capability::line_smooth, {Dirty::variant, Dirty::state_uniforms}, GL_LINE_BIT},
    {GL_LINE_STIPPLE, Capability::line_stipple, Dirty::variant, GL_LINE_BIT},
    {GL_POLYGON_SMOOTH, Capability::polygon_smooth, {}, GL_POLYGON_BIT},
    {GL_POLYGON_STIPPLE, Capability::polygon_stipple, Dirty::variant, GL_POLYGON_BIT},
    {GL_POLYGON_OFFSET_LINE, Capability::polygon_offset_line,
     {Dirty::variant, Dirty::rasterizer, Dirty::state_uniforms}, GL_POLYGON_BIT},
    {GL_POLYGON_OFFSET_POINT, Capability::polygon_offset_point, {Dirty::variant, Dirty::state_uniforms},
     GL_POLYGON_BIT},
    {GL_POINT_SMOOTH, Capability::point_smooth, Dirty::variant, GL_POINT_BIT},
    {GL_POINT_SPRITE, Capability::point_sprite, Dirty::variant, GL_POINT_BIT},
    {GL_COLOR_MATERIAL, Capability::color_material, {Dirty::variant, Dirty::state_uniforms}, GL_LIGHTING_BIT},
    {GL_NORMALIZE, Capability::normalize, Dirty::variant, GL_TRANSFORM_BIT},
    {GL_RESCALE_NORMAL, Capability::rescale_normal, Dirty::variant, GL_TRANSFORM_BIT},
    {GL_COLOR_SUM, Capability::color_sum, Dirty::variant, GL_FOG_BIT},
    {GL_AUTO_NORMAL, Capability::auto_normal, {}, GL_EVAL_BIT},
    {GL_VERTEX_PROGRAM_TWO_SIDE, Capability::vertex_program_two_side, Dirty::variant, GL_ENABLE_BIT},
    clip_distance(0), clip_distance(1), clip_distance(2), clip_distance(3),
    clip_distance(4), clip_distance(5), clip_distance(6), clip_distance(7),
    light_switch(0), light_switch(1), light_switch(2), light_switch(3),
    light_switch(4), light_switch(5), light_switch(6), light_switch(7),
};
// clang-format on

// The least number modulo which no two tokens are alike.
constexpr unsigned capability_slots = [] {
    const auto has_clash = [](unsigned slots) {
        return std::ranges::any_of(capability_table, [&](const CapabilityInfo& info) {
            return std::ranges::count(capability_table, info.token % slots,
                                      [&](const CapabilityInfo& other) { return other.token % slots; }) > 1;
        });
    };
    unsigned slots = std::size(capability_table);
    while (has_clash(slots))
        ++slots;
    return slots;
}();

const CapabilityInfo* find_capability(const Context& ctx, GLenum token) {
    static constexpr auto slots = [] {
        std::array<uint8_t, capability_slots> table = {};
        for (size_t i = 0; i < std::size(capability_table); ++i)
            table[capability_table[i].token % capability_slots] = i;
        return table;
    }();
    const CapabilityInfo& info = capability_table[slots[token % capability_slots]];
    return info.token == token && ctx.knows(token) ? &info : nullptr;
}

void set_capability(Context& ctx, GLenum token, bool on) {
    if (token == GL_BLEND)
        return set_blending(ctx, std::nullopt, on);
    const CapabilityInfo* info = find_capability(ctx, token);
    if (!info)
        return set_legacy_enabled(ctx, token, on) ? void() : ctx.error(GL_INVALID_ENUM, "unknown capability");
    if (token == GL_COLOR_MATERIAL)
        settle_color_material(ctx);
    Capabilities enabled = ctx.fixed.enabled;
    enabled.set(info->capability, on);
    ctx.set_after_batch(ctx.fixed.enabled, enabled, info->groups);
}

bool check_indexed_capability(Context& ctx, GLenum token, GLuint index) {
    if (token != GL_BLEND)
        return ctx.fail(GL_INVALID_ENUM, "only GL_BLEND has an index");
    return check_index(ctx, index, ctx.limits.draw_buffers);
}

std::optional<bool> is_switched_on(Context& ctx, GLenum token) {
    if (const CapabilityInfo* info = find_capability(ctx, token))
        return ctx.is_enabled(info->capability);
    return ctx.is_compatibility() ? is_legacy_enabled(ctx, token) : std::nullopt;
}

} // namespace

Capabilities capabilities_in(GLbitfield groups) {
    static constexpr auto by_group = [] {
        std::array<Capabilities, 32> table = {};
        for (const CapabilityInfo& info : capability_table) {
            if (info.pushed_with == 0)
                continue;
            table[std::countr_zero(info.pushed_with)] |= info.capability;
            table[std::countr_zero(GLbitfield{GL_ENABLE_BIT})] |= info.capability;
        }
        return table;
    }();
    Capabilities found;
    for (const unsigned group : SetBits(groups))
        found |= by_group[group];
    return found;
}

void set_capabilities(Context& ctx, Capabilities which, Capabilities values) {
    static constexpr auto dependents = [] {
        std::array<DirtyMask, 64> table = {};
        for (const CapabilityInfo& info : capability_table)
            table[static_cast<size_t>(info.capability)] = info.groups;
        return table;
    }();
    const Capabilities before = ctx.fixed.enabled;
    ctx.fixed.enabled = (before - which) | (values & which);
    for (const unsigned changed : SetBits(before.bits() ^ ctx.fixed.enabled.bits()))
        ctx.dirty |= dependents[changed];
}

bool get_capability_state(Context& ctx, GLenum pname, StateWriter& out) {
    const std::optional<bool> is_on = is_switched_on(ctx, pname);
    return is_on && out(*is_on);
}

void api::Enable(Context& ctx, GLenum cap) {
    set_capability(ctx, cap, true);
}

void api::Disable(Context& ctx, GLenum cap) {
    set_capability(ctx, cap, false);
}

GLboolean api::IsEnabled(Context& ctx, GLenum cap) {
    if (cap == GL_BLEND)
        return ctx.fixed.blend[0].enabled;
    const std::optional<bool> is_on = is_switched_on(ctx, cap);
    if (!is_on)
        ctx.error(GL_INVALID_ENUM, "unknown capability");
    return is_on.value_or(false);
}

void api::Enablei(Context& ctx, GLenum target, GLuint index) {
    if (check_indexed_capability(ctx, target, index))
        set_blending(ctx, index, true);
}

void api::Disablei(Context& ctx, GLenum target, GLuint index) {
    if (check_indexed_capability(ctx, target, index))
        set_blending(ctx, index, false);
}

GLboolean api::IsEnabledi(Context& ctx, GLenum target, GLuint index) {
    return check_indexed_capability(ctx, target, index) && ctx.fixed.blend[index].enabled;
}

} // namespace tepui::gl
