// Fence syncs. Making one flushes, so that a wait on any thread is sure to end.
#include "egl/api.hpp"

namespace tepui::egl {
namespace {

Context* current_context_of(const Session& session) {
    Context* context = this_thread.context;
    if (!context || &context->session->display != &session.display)
        return fail(EGL_BAD_MATCH, "no context of this display is current");
    return context;
}

// Takes the descriptor over, if one is given and it is a sync file.
EGLSync create_native_sync(Context& context, const std::vector<Attribute>& list) {
    int fd = EGL_NO_NATIVE_FENCE_FD_ANDROID;
    for (const auto [name, value] : list) {
        if (name != EGL_SYNC_NATIVE_FENCE_FD_ANDROID)
            return fail(EGL_BAD_ATTRIBUTE, "not an attribute of a native fence");
        fd = static_cast<int>(value);
    }
    const bool is_given = fd != EGL_NO_NATIVE_FENCE_FD_ANDROID;
    const Ref<pipe::Fence> fence =
        is_given ? context.device->screen->import_sync_file(fd) : context.pipe().fence();
    if (!fence)
        return fail(EGL_BAD_ATTRIBUTE, "the descriptor is no sync file");
    const EGLenum condition =
        is_given ? EGL_SYNC_NATIVE_FENCE_SIGNALED_ANDROID : EGL_SYNC_PRIOR_COMMANDS_COMPLETE;
    EGLSync sync = publish(*make_ref<Sync>(context, fence, EGL_SYNC_NATIVE_FENCE_ANDROID, condition));
    if (sync && is_given)
        close(fd);
    return sync;
}

} // namespace

template <class Word>
EGLSync create_sync(Session& session, EGLenum type, const Word* list) {
    if (type == EGL_SYNC_NATIVE_FENCE_ANDROID && session.shares_buffers) {
        Context* context = current_context_of(session);
        return context ? create_native_sync(*context, attributes_of(list)) : EGL_NO_SYNC;
    }
    // The extension and EGL 1.5 name different errors.
    if (type != EGL_SYNC_FENCE)
        return fail(std::is_same_v<Word, EGLint> ? EGL_BAD_ATTRIBUTE : EGL_BAD_PARAMETER,
                    "not a type of sync");
    if (!attributes_of(list).empty())
        return fail(EGL_BAD_ATTRIBUTE, "a fence has no attributes");
    Context* context = current_context_of(session);
    if (!context)
        return EGL_NO_SYNC;
    return publish(
        *make_ref<Sync>(*context, context->pipe().fence(), type, EGL_SYNC_PRIOR_COMMANDS_COMPLETE));
}

template <class Word>
EGLBoolean get_sync_attrib(Session& /*session*/, Sync& sync, EGLint attribute, Word* value) {
    switch (attribute) {
    case EGL_SYNC_TYPE: return answer(value, sync.kind);
    case EGL_SYNC_CONDITION: return answer(value, sync.condition);
    case EGL_SYNC_STATUS: return answer(value, sync.fence->wait(0) ? EGL_SIGNALED : EGL_UNSIGNALED);
    default: return fail(EGL_BAD_ATTRIBUTE, "not an attribute of a sync");
    }
}

template EGLSync create_sync(Session&, EGLenum, const EGLint*);
template EGLSync create_sync(Session&, EGLenum, const Wide*);
template EGLBoolean get_sync_attrib(Session&, Sync&, EGLint, EGLint*);
template EGLBoolean get_sync_attrib(Session&, Sync&, EGLint, Wide*);

EGLint client_wait_sync(Session& /*session*/, Sync& sync, EGLint /*flags*/, EGLTime timeout) {
    return sync.fence->wait(timeout) ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

EGLBoolean wait_sync(Session& session, Sync& sync, EGLint flags) {
    if (flags != 0)
        return fail(EGL_BAD_PARAMETER, "the flags aren't zero");
    const Context* context = current_context_of(session);
    if (!context)
        return EGL_FALSE;
    if (context->device == sync.device)
        context->pipe().wait_on_gpu(*sync.fence);
    else
        sync.fence->wait(pipe::Fence::forever);
    return EGL_TRUE;
}

EGLint dup_native_fence(Session& /*session*/, Sync& sync) {
    UniqueFd file = sync.kind == EGL_SYNC_NATIVE_FENCE_ANDROID ? sync.fence->export_sync_file() : UniqueFd();
    if (!file)
        fail(EGL_BAD_PARAMETER, "the sync has no native fence");
    return file.release();
}

} // namespace tepui::egl
