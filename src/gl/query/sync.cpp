// Fence syncs. Making one flushes, so no wait has to.
#include "gl/query/sync.hpp"

#include "gl/context.hpp"

namespace tepui::gl {

namespace {

GLuint sync_name(const void* handle) {
    const auto name = reinterpret_cast<uintptr_t>(handle);
    return name <= UINT32_MAX ? static_cast<GLuint>(name) : 0;
}

std::optional<GLint> sync_parameter(Context& ctx, const Sync& sync, GLenum pname) {
    switch (pname) {
    case GL_OBJECT_TYPE: return GL_SYNC_FENCE;
    case GL_SYNC_CONDITION: return GL_SYNC_GPU_COMMANDS_COMPLETE;
    case GL_SYNC_FLAGS: return 0;
    case GL_SYNC_STATUS: return sync.fence->wait(0) ? GL_SIGNALED : GL_UNSIGNALED;
    default: return ctx.fail(GL_INVALID_ENUM, "unknown sync parameter");
    }
}

} // namespace

Ref<Sync> checked_sync(Context& ctx, const void* handle) {
    std::unique_lock lock(ctx.share.mutex);
    Ref<Sync> sync = ctx.share.syncs.find(sync_name(handle));
    lock.unlock();
    if (!sync)
        ctx.error(GL_INVALID_VALUE, "not a sync object");
    return sync;
}

GLsync api::FenceSync(Context& ctx, GLenum condition, GLbitfield flags) {
    if (condition != GL_SYNC_GPU_COMMANDS_COMPLETE)
        return ctx.fail(GL_INVALID_ENUM, "unknown condition");
    if (flags != 0)
        return ctx.fail(GL_INVALID_VALUE, "the flags must be zero");
    const Ref<pipe::Fence> fence = ctx.pipe.fence();
    const GLuint name = ctx.share.syncs.generate();
    ctx.share.syncs.find_or_create(name, fence);
    return std::bit_cast<GLsync>(uintptr_t{name});
}

GLboolean api::IsSync(Context& ctx, GLsync sync) {
    return ctx.share.syncs.find(sync_name(sync)) != nullptr;
}

void api::DeleteSync(Context& ctx, GLsync sync) {
    if (sync && checked_sync(ctx, sync)) {
        const std::scoped_lock lock(ctx.share.mutex);
        ctx.share.syncs.remove(sync_name(sync));
    }
}

GLenum api::ClientWaitSync(Context& ctx, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    const Ref<Sync> object = checked_sync(ctx, sync);
    if (!object)
        return GL_WAIT_FAILED;
    if (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) {
        ctx.error(GL_INVALID_VALUE, "unknown flags");
        return GL_WAIT_FAILED;
    }
    if (object->fence->wait(0))
        return GL_ALREADY_SIGNALED;
    return timeout > 0 && object->fence->wait(timeout) ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

void api::WaitSync(Context& ctx, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    if (flags != 0 || timeout != GL_TIMEOUT_IGNORED)
        return ctx.error(GL_INVALID_VALUE, "the flags must be zero and the timeout GL_TIMEOUT_IGNORED");
    if (const Ref<Sync> object = checked_sync(ctx, sync))
        ctx.pipe.wait_on_gpu(*object->fence);
}

void api::GetSynciv(Context& ctx, GLsync sync, GLenum pname, GLsizei count, GLsizei* length, GLint* values) {
    if (ctx.check_lost()) {
        if (pname == GL_SYNC_STATUS && count > 0)
            *values = GL_SIGNALED;
        return ctx.error(GL_CONTEXT_LOST, "the context was lost");
    }
    if (count < 0)
        return ctx.error(GL_INVALID_VALUE, "the buffer size is negative");
    const Ref<Sync> object = checked_sync(ctx, sync);
    const std::optional<GLint> value = object ? sync_parameter(ctx, *object, pname) : std::nullopt;
    if (!value)
        return;
    if (count > 0)
        *values = *value;
    if (length)
        *length = std::min(count, 1);
}

} // namespace tepui::gl
