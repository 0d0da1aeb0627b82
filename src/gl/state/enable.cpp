// glEnable and its relatives.
#include "gl/context.hpp"
#include "gl/hooks.hpp"

namespace tepui::gl {

namespace {

struct CapabilityInfo {
    GLenum16 token;
    Capability capability;
    DirtyMask groups;
};

constexpr CapabilityInfo clip_distance(unsigned index) {
    return {static_cast<GLenum16>(GL_CLIP_DISTANCE0_APPLE + index),
            static_cast<Capability>(static_cast<unsigned>(Capability::clip_distance0) + index),
            Dirty::state_uniforms};
}

constexpr CapabilityInfo capability_table[] = {
    {GL_DEPTH_TEST, Capability::depth_test, Dirty::depth_stencil},
    {GL_CULL_FACE, Capability::cull_face, Dirty::rasterizer},
    {GL_SCISSOR_TEST, Capability::scissor_test, Dirty::scissor},
    {GL_STENCIL_TEST, Capability::stencil_test, Dirty::depth_stencil},
    {GL_POLYGON_OFFSET_FILL, Capability::polygon_offset_fill, Dirty::rasterizer},
    {GL_DITHER, Capability::dither, {}},
    {GL_RASTERIZER_DISCARD, Capability::rasterizer_discard, Dirty::rasterizer},
    {GL_PRIMITIVE_RESTART_FIXED_INDEX, Capability::primitive_restart, Dirty::fast_draw},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, Capability::sample_alpha_to_coverage, Dirty::multisample},
    {GL_SAMPLE_COVERAGE, Capability::sample_coverage, Dirty::multisample},
    {GL_SAMPLE_MASK, Capability::sample_mask, Dirty::multisample},
    {GL_DEBUG_OUTPUT, Capability::debug_output, {}},
    {GL_DEBUG_OUTPUT_SYNCHRONOUS, Capability::debug_output_synchronous, {}},
    clip_distance(0),
    clip_distance(1),
    clip_distance(2),
    clip_distance(3),
    clip_distance(4),
    clip_distance(5),
    clip_distance(6),
    clip_distance(7),
};

const CapabilityInfo* find_capability(const Context& ctx, GLenum token) {
    const CapabilityInfo* info = std::ranges::find(capability_table, token, &CapabilityInfo::token);
    return info != std::end(capability_table) && ctx.knows(token) ? info : nullptr;
}

void set_capability(Context& ctx, GLenum token, bool on) {
    if (token == GL_BLEND)
        return set_blending(ctx, std::nullopt, on);
    const CapabilityInfo* info = find_capability(ctx, token);
    if (!info)
        return ctx.error(GL_INVALID_ENUM, "unknown capability");
    Flags<Capability> enabled = ctx.fixed.enabled;
    enabled.set(info->capability, on);
    ctx.set(ctx.fixed.enabled, enabled, info->groups);
}

bool check_indexed_capability(Context& ctx, GLenum token, GLuint index) {
    if (token != GL_BLEND)
        return ctx.fail(GL_INVALID_ENUM, "only GL_BLEND has an index");
    return check_index(ctx, index, ctx.limits.draw_buffers);
}

} // namespace

bool get_capability_state(Context& ctx, GLenum pname, StateWriter& out) {
    const CapabilityInfo* info = find_capability(ctx, pname);
    return info && out(ctx.is_enabled(info->capability));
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
    const CapabilityInfo* info = find_capability(ctx, cap);
    if (!info)
        ctx.error(GL_INVALID_ENUM, "unknown capability");
    return info && ctx.is_enabled(info->capability);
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
