// The life of a context: creation, binding, errors, flushes and loss.
#include "gl/context.hpp"

#include <bit>
#include <cstring>

#include "gl/api/dispatch.hpp"
#include "gl/debug/log.hpp"
#include "gl/draw/kept_arrays.hpp"
#include "gl/draw/kept_lists.hpp"
#include "gl/feedback/feedback.hpp"
#include "gl/hooks.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/query/query.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

namespace {

void flush_all(Context& ctx) {
    ctx.end_batch();
    if (ctx.draw_drawable)
        ctx.draw_drawable->flush_front(ctx);
    ctx.pipe.flush();
}

void bind_drawables(Context& ctx, Drawable* draw, Drawable* read) {
    for (const auto& [bound, wanted] : {std::pair(&ctx.draw_drawable, draw), {&ctx.read_drawable, read}}) {
        if (*bound && *bound != draw && *bound != read)
            (*bound)->unbind(ctx);
        *bound = wanted;
        if (wanted)
            wanted->bind(ctx);
    }
}

} // namespace

Context::Context(const Ref<Device>& owner, const ContextConfig& requested)
    : share_owner_(requested.share_with ? requested.share_with->share_owner_ : make_ref<ShareGroup>(owner)),
      pipe_owner_(owner->screen->create_context()), share(*share_owner_), pipe(*pipe_owner_),
      api(requested.api), callable(share.device->speaking(api).entries), device(share.device->speaking(api)),
      screen(*device.screen), caps(screen.caps()), limits(device.glsl.limits), config(requested),
      debug(std::make_unique<DebugLog>()) {
    fixed.enabled.set(Capability::debug_output, config.debug);

    vertex.default_array = make_ref<VertexArray>(0);
    vertex.array = vertex.default_array.get();
    vertex.current_types.fill(GL_FLOAT);
    fixed.points.max_size = caps.max_point_size;
    pipe_state.vertex_input = &vertex.rewritten;
    route.kept_arrays = std::make_unique<KeptArrays>();
    route.kept_lists = std::make_unique<KeptLists>();

    feedback.default_object = make_ref<TransformFeedback>(0);
    feedback.object = feedback.default_object.get();

    init_textures(*this);
    init_framebuffers(*this);
    init_legacy_state(*this);
}

Context::~Context() {
    try {
        end_active_queries(*this);
    } catch (const std::bad_alloc&) { // nobody can ask for their results any more
    }
    release_programs(*this);
    bind_drawables(*this, nullptr, nullptr);
}

void Context::error(GLenum code, std::string_view why) {
    if (pending_error == GL_NO_ERROR)
        pending_error = code;
    ++error_count;
    report_error(*this, code, why);
}

void Context::out_of_memory() noexcept {
    error(GL_OUT_OF_MEMORY, "out of memory");
    // The call may have stopped half way through telling the pipe.
    dirty = all_dirty;
    pipe_dirty = pipe::DirtyMask::all();
}

void Context::catch_up() {
    using enum Dirty;
    static constexpr std::array<DirtyMask, shared_kind_count> dependents = {{
        {vertex_array, uniform_buffers, storage_buffers, state_uniforms},
        {Dirty::framebuffer, textures, images},
        {textures, images},
        {Dirty::program},
    }};
    seen_epoch_ = share.epoch();
    for (unsigned kind = 0; kind < shared_kind_count; ++kind)
        set(seen_epochs_[kind], share.epoch(static_cast<Shared>(kind)), dependents[kind]);
}

bool Context::check_lost() {
    if (!lost && screen.is_lost() && config.lose_on_reset) {
        lost = true;
        callable.fill({});
        // These keep answering, so that a program can notice the loss and no polling loop spins for ever.
        for (const Entry kept :
             {Entry::GetError, Entry::GetGraphicsResetStatus, Entry::GetSynciv, Entry::GetQueryObjectuiv})
            callable[static_cast<unsigned>(kept)] = Modes::all();
    }
    return lost;
}

void return_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* out) {
    size_t written = 0;
    if (out && capacity > 0) {
        written = text.copy(out, capacity - 1);
        out[written] = '\0';
    }
    if (length)
        *length = static_cast<GLsizei>(written);
}

void ContextDeleter::operator()(Context* ctx) const {
    if (current_context == ctx)
        current_context = nullptr;
    delete ctx;
}

ContextPtr create_context(const Ref<Device>& device, const ContextConfig& config) {
    return ContextPtr(new Context(device, config));
}

void make_current(Context* ctx, Drawable* draw, Drawable* read) {
    if (Context* previous = current_context) {
        flush_all(*previous);
        bind_drawables(*previous, nullptr, nullptr);
    }
    current_context = ctx;
    if (!ctx)
        return;
    bind_drawables(*ctx, draw, read);
    ctx->dirty = all_dirty;
    if (draw && !ctx->has_had_drawable) {
        const Extent extent = draw->extent();
        ctx->fixed.viewport = {0, 0, static_cast<int32_t>(extent.width), static_cast<int32_t>(extent.height)};
        ctx->fixed.scissor = ctx->fixed.viewport;
        ctx->has_had_drawable = true;
        choose_default_buffers(*ctx);
    }
}

pipe::Context& pipe_context(Context& ctx) {
    ctx.end_batch();
    return ctx.pipe;
}

GLenum api::GetError(Context& ctx) {
    if (!ctx.lost && ctx.check_lost())
        ctx.error(GL_CONTEXT_LOST, "the context was lost");
    return std::exchange(ctx.pending_error, GL_NO_ERROR);
}

GLenum api::GetGraphicsResetStatus(Context& ctx) {
    // A lost screen is never restored, so the reset is over as soon as it has been reported.
    return ctx.check_lost() && !std::exchange(ctx.reset_reported, true) ? GL_UNKNOWN_CONTEXT_RESET
                                                                        : GL_NO_ERROR;
}

void api::Flush(Context& ctx) {
    flush_all(ctx);
    ctx.check_lost();
}

void api::Finish(Context& ctx) {
    if (ctx.draw_drawable)
        ctx.draw_drawable->flush_front(ctx);
    ctx.pipe.fence()->wait(pipe::Fence::forever);
    ctx.check_lost();
}

} // namespace tepui::gl
