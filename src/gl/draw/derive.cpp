// The table of dirty groups. The lowest dirty one is derived, until none is left.
#include "gl/draw/derive.hpp"

#include <bit>

#include "gl/context.hpp"
#include "gl/hooks.hpp"

namespace tepui::gl {

namespace {

struct DirtyGroup {
    bool (*derive)(Context&);
    pipe::DirtyMask changes;
    DirtyMask implies;
};

template <void (*derive)(Context&)>
bool infallibly(Context& ctx) {
    derive(ctx);
    return true;
}

bool derive_current_program(Context& ctx) {
    return derive_program(ctx, ctx.program_work);
}

constexpr DirtyMask shader_resources = {Dirty::textures, Dirty::images, Dirty::uniform_buffers,
                                        Dirty::storage_buffers};

constexpr DirtyGroup dirty_groups[] = {
    {derive_framebuffer,
     pipe::Dirty::framebuffer,
     {Dirty::variant, Dirty::blend_color, Dirty::state_uniforms, Dirty::viewport, Dirty::scissor,
      Dirty::rasterizer, Dirty::depth_stencil, Dirty::blend, Dirty::multisample, Dirty::fast_draw}},
    {infallibly<derive_variant>, {}, Dirty::fast_draw},
    {derive_current_program, pipe::Dirty::program,
     shader_resources | DirtyMask{Dirty::state_uniforms, Dirty::fast_draw}},
    {infallibly<derive_current_values>, pipe::Dirty::current_attributes},
    {infallibly<derive_state_uniforms>, pipe::Dirty::constants},
    {infallibly<derive_modelview>, pipe::Dirty::constants},
    {derive_textures, pipe::Dirty::textures},
    {infallibly<derive_images>, pipe::Dirty::images},
    {infallibly<derive_uniform_buffers>, pipe::Dirty::uniform_buffers},
    {infallibly<derive_storage_buffers>, pipe::Dirty::storage_buffers},
    {infallibly<derive_vertex_array>, pipe::Dirty::vertex_buffers, Dirty::fast_draw},
    {infallibly<derive_feedback>, pipe::Dirty::stream_output, Dirty::fast_draw},
    {infallibly<derive_viewport>, pipe::Dirty::viewport},
    {infallibly<derive_scissor>, pipe::Dirty::scissor},
    {infallibly<derive_rasterizer>, pipe::Dirty::rasterizer},
    {infallibly<derive_depth_stencil>, pipe::Dirty::depth_stencil},
    {derive_blend, pipe::Dirty::blend},
    {infallibly<derive_blend_color>, pipe::Dirty::blend_color},
    {infallibly<derive_multisample>, pipe::Dirty::multisample},
    {derive_fast_draw},
};
static_assert(std::size(dirty_groups) == static_cast<size_t>(Dirty::count));

bool derive_groups(Context& ctx, DirtyMask wanted) {
    while (const DirtyMask pending = ctx.dirty & wanted) {
        const int index = std::countr_zero(pending.bits());
        const DirtyGroup& group = dirty_groups[index];
        if (!group.derive(ctx))
            return false;
        ctx.dirty = (ctx.dirty - static_cast<Dirty>(index)) | group.implies;
        ctx.pipe_dirty |= group.changes;
    }
    return true;
}

} // namespace

bool derive_dirty_state(Context& ctx, Work work) {
    ctx.observe_share_group();
    // A dispatch leaves fast_draw dirty, so the next draw comes here and gets its program back.
    ctx.set(ctx.program_work, work, Dirty::program);
    if (const DirtyMask groups = ctx.dirty & ctx.program.variant_groups;
        groups && may_change_variant(ctx, groups))
        ctx.dirty |= Dirty::variant;
    return derive_groups(ctx, work == Work::draw
                                  ? all_dirty
                                  : shader_resources |
                                        DirtyMask{Dirty::variant, Dirty::program, Dirty::state_uniforms});
}

bool Context::update_framebuffer() {
    observe_share_group();
    return derive_groups(*this, Dirty::framebuffer);
}

} // namespace tepui::gl
