// Contexts, their reset status and their fences.
#include "amd/sim/kernel/driver.hpp"

#include <algorithm>

namespace tepui::amd::sim {

Fence Context::fence(uint64_t sequence) const {
    const uint64_t age = sequence == ~uint64_t{0} ? 0 : submitted - sequence;
    require(age <= submitted);
    return age < recent.size() ? recent[recent.size() - 1 - age] : Fence();
}

void DriverFile::context_operation(drm_amdgpu_ctx& request) {
    const drm_amdgpu_ctx_in asked = request.in;
    const uint32_t resets = driver_.scheduler.resets();
    require(asked.flags == 0);
    if (asked.op == AMDGPU_CTX_OP_ALLOC_CTX) {
        // Higher priorities are for privileged callers. A value that is none of the priorities means normal.
        require(asked.priority != AMDGPU_CTX_PRIORITY_HIGH && asked.priority != AMDGPU_CTX_PRIORITY_VERY_HIGH,
                EACCES);
        request.out.alloc = {contexts_.add(std::make_shared<Context>(
            Context{.queue = driver_.scheduler.make_queue(), .resets_at_query = resets}))};
        return;
    }
    const auto context = contexts_.get(asked.ctx_id, EINVAL);
    const bool guilty = context->queue->guilty, lost = context->queue->resets_at_start != resets;
    switch (asked.op) {
    case AMDGPU_CTX_OP_FREE_CTX: return contexts_.remove(asked.ctx_id);
    case AMDGPU_CTX_OP_QUERY_STATE: {
        const bool is_news = std::exchange(context->resets_at_query, resets + guilty) != resets + guilty;
        request.out.state = {0, 0,
                             static_cast<uint32_t>(is_news ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET)};
        return;
    }
    case AMDGPU_CTX_OP_QUERY_STATE2:
        request.out.state = {(guilty || lost ? AMDGPU_CTX_QUERY2_FLAGS_RESET : 0u) |
                             (lost ? AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST : 0u) |
                             (guilty ? AMDGPU_CTX_QUERY2_FLAGS_GUILTY : 0u)};
        return;
    default: throw Refusal{EINVAL};
    }
}

Fence DriverFile::find_fence(const drm_amdgpu_fence& name) const {
    require_ring(name.ip_type, name.ip_instance, name.ring);
    return contexts_.get(name.ctx_id, EINVAL)->fence(name.seq_no);
}

void DriverFile::wait_for_submission(Call& call) const {
    auto& wait = call.argument<drm_amdgpu_wait_cs>();
    const Fence fence =
        find_fence({wait.in.ctx_id, wait.in.ip_type, wait.in.ip_instance, wait.in.ring, wait.in.handle});
    const bool done = call.wait_until(deadline_of(wait.in.timeout), [&] { return fence.has_signalled(); });
    require(fence.error() == 0, fence.error());
    wait.in = {};
    wait.out.status = !done;
}

void DriverFile::wait_for_fences(Call& call) const {
    auto& wait = call.argument<drm_amdgpu_wait_fences>();
    std::vector<Fence> fences;
    for (const drm_amdgpu_fence& name : call.array<drm_amdgpu_fence>(wait.in.fences, wait.in.fence_count))
        fences.push_back(find_fence(name));
    const bool all = wait.in.wait_all;
    require(all || !fences.empty());
    const bool done = call.wait_until(deadline_of(wait.in.timeout_ns), [&] {
        return all ? std::ranges::all_of(fences, &Fence::has_signalled)
                   : std::ranges::any_of(fences, &Fence::has_signalled);
    });
    for (const Fence& fence : fences)
        require(fence.error() == 0, fence.error());
    wait.in = {};
    wait.out = {done,
                static_cast<uint32_t>(std::ranges::find_if(fences, &Fence::has_signalled) - fences.begin())};
}

void DriverFile::export_fence(Call& call) {
    auto& request = call.argument<drm_amdgpu_fence_to_handle>();
    const Fence fence = find_fence(request.in.fence);
    auto object = std::make_shared<SyncObject>();
    object->set(0, fence);
    switch (request.in.what) {
    case AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ: request.out.handle = sync_objects_.add(object); return;
    case AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ_FD: return call.give(driver_.exports.add(object), &request.out);
    case AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD: return call.give(driver_.exports.add(fence), &request.out);
    default: throw Refusal{EINVAL};
    }
}

} // namespace tepui::amd::sim
