// Buffer lists and command submission.
#include "amd/sim/kernel/driver.hpp"

#include <algorithm>
#include <optional>

namespace tepui::amd::sim {

// It holds the addresses as they were at submission, for the kernel defers unmapping until a job is done.
struct Submission : Job {
    explicit Submission(CommandProcessor& target) : processor(target) {}

    void execute(double timeout, const std::atomic<bool>& abandoned) override {
        processor.device().watchdog.start(timeout, &abandoned);
        processor.run(mappings, commands, invalidates_l2);
    }
    void finish() override {
        if (user_fence)
            std::memcpy(user_fence->data() + user_fence_offset, &sequence, sizeof sequence);
    }

    CommandProcessor& processor;
    std::vector<IndirectBuffer> commands;
    std::optional<BufferList> list;
    std::vector<Mapping> mappings;
    BufferList mapped;
    std::shared_ptr<GemBuffer> user_fence;
    uint32_t user_fence_offset = 0;
    uint64_t sequence = 0;
    bool invalidates_l2 = false, preemptible = false;
    std::vector<std::pair<std::shared_ptr<SyncObject>, uint64_t>> signals;
};

namespace {

constexpr size_t jobs_in_flight = 32; // of one context

template <class T>
std::vector<T> chunk_array(const Call& call, const drm_amdgpu_cs_chunk& chunk) {
    return call.array<T>(chunk.chunk_data, uint64_t{chunk.length_dw} * 4 / sizeof(T));
}

template <class T>
T chunk_value(const Call& call, const drm_amdgpu_cs_chunk& chunk) {
    require(chunk.length_dw >= sizeof(T) / 4);
    return call.array<T>(chunk.chunk_data, 1).front();
}

void add_commands(const drm_amdgpu_cs_chunk_ib& ib, Submission& job) {
    require_ring(ib.ip_type, ib.ip_instance, ib.ring);
    require(!(ib.flags & (AMDGPU_IB_FLAG_CE | AMDGPU_IB_FLAGS_SECURE)));
    require(!(ib.flags & AMDGPU_IB_FLAG_PREEMPT) || !std::exchange(job.preemptible, true));
    require(ib.ib_bytes / 4 <= pm4::INDIRECT_BUFFER.IB_SIZE.mask());
    job.invalidates_l2 |= job.commands.empty() && ib.flags & AMDGPU_IB_FLAG_EMIT_MEM_SYNC;
    job.commands.push_back({ib.va_start, ib.ib_bytes / 4});
}

} // namespace

BufferList DriverFile::read_list(const Call& call, const drm_amdgpu_bo_list_in& list) const {
    require(list.bo_number == 0 || list.bo_info_size >= sizeof(uint32_t));
    const auto bytes = call.array<uint8_t>(list.bo_info_ptr, uint64_t{list.bo_number} * list.bo_info_size);
    BufferList buffers;
    for (size_t offset = 0; offset < bytes.size(); offset += list.bo_info_size) {
        uint32_t handle = 0;
        std::memcpy(&handle, &bytes[offset], sizeof handle);
        buffers.push_back(buffer(handle));
    }
    return buffers;
}

void DriverFile::list_operation(Call& call) {
    auto& request = call.argument<drm_amdgpu_bo_list>();
    uint32_t handle = request.in.list_handle;
    switch (request.in.operation) {
    case AMDGPU_BO_LIST_OP_CREATE:
        handle = lists_.add(std::make_shared<BufferList>(read_list(call, request.in)));
        break;
    case AMDGPU_BO_LIST_OP_UPDATE: *lists_.get(handle, ENOENT) = read_list(call, request.in); break;
    case AMDGPU_BO_LIST_OP_DESTROY: lists_.remove(std::exchange(handle, 0)); break;
    default: throw Refusal{EINVAL};
    }
    request.in = {};
    request.out.list_handle = handle;
}

void DriverFile::read_chunk(Call& call, const drm_amdgpu_cs_chunk& chunk, Submission& job) {
    switch (chunk.chunk_id) {
    case AMDGPU_CHUNK_ID_IB: return add_commands(chunk_value<drm_amdgpu_cs_chunk_ib>(call, chunk), job);
    case AMDGPU_CHUNK_ID_BO_HANDLES:
        require(!job.list);
        job.list = read_list(call, chunk_value<drm_amdgpu_bo_list_in>(call, chunk));
        return;
    case AMDGPU_CHUNK_ID_FENCE: {
        const auto fence = chunk_value<drm_amdgpu_cs_chunk_fence>(call, chunk);
        require(!job.user_fence);
        job.user_fence = buffer(fence.handle, EINVAL);
        job.user_fence_offset = fence.offset;
        return require(job.user_fence->size() == gpu_page_size && fence.offset <= gpu_page_size - 8 &&
                       job.user_fence->creation.domains == AMDGPU_GEM_DOMAIN_GTT);
    }
    case AMDGPU_CHUNK_ID_DEPENDENCIES:
    case AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES:
        for (const auto& on : chunk_array<drm_amdgpu_cs_chunk_dep>(call, chunk))
            job.dependencies.merge(find_fence({on.ctx_id, on.ip_type, on.ip_instance, on.ring, on.handle}));
        return;
    default: return read_sync_chunk(call, chunk, job);
    }
}

void DriverFile::read_sync_chunk(Call& call, const drm_amdgpu_cs_chunk& chunk, Submission& job) {
    const uint32_t id = chunk.chunk_id;
    std::vector<drm_amdgpu_cs_chunk_syncobj> entries;
    if (id == AMDGPU_CHUNK_ID_SYNCOBJ_IN || id == AMDGPU_CHUNK_ID_SYNCOBJ_OUT) {
        for (uint32_t handle : chunk_array<uint32_t>(call, chunk))
            entries.push_back({handle});
    } else {
        require(id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT || id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL);
        entries = chunk_array<drm_amdgpu_cs_chunk_syncobj>(call, chunk);
    }
    const bool waits = id == AMDGPU_CHUNK_ID_SYNCOBJ_IN || id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT;
    require(waits || job.signals.empty());
    for (const auto& entry : entries) {
        if (waits)
            job.dependencies.merge(File::find_fence(call, entry.handle, entry.point, entry.flags));
        else
            job.signals.emplace_back(sync_objects_.get(entry.handle, EINVAL), entry.point);
    }
}

void DriverFile::map_buffers(Submission& job, const BufferList& sorted_list) const {
    for (const auto& [address, range] : addresses_) {
        const bool listed = range.buffer->creation.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID ||
                            std::ranges::binary_search(sorted_list, range.buffer);
        job.mappings.push_back({address, range.size, range.buffer->data() + range.offset,
                                (range.flags & AMDGPU_VM_PAGE_READABLE) != 0,
                                (range.flags & AMDGPU_VM_PAGE_WRITEABLE) != 0,
                                (range.flags & AMDGPU_VM_PAGE_EXECUTABLE) != 0, listed});
        if (listed)
            job.mapped.push_back(range.buffer);
    }
}

void DriverFile::submit(Call& call) {
    auto& request = call.argument<drm_amdgpu_cs>();
    require(request.in.num_chunks != 0 && request.in.flags == 0);
    const auto context = contexts_.get(request.in.ctx_id, EINVAL);
    require(!context->queue->guilty && context->queue->resets_at_start == driver_.scheduler.resets(),
            ECANCELED);

    auto job = std::make_unique<Submission>(driver_.processor);
    if (request.in.bo_list_handle != 0)
        job->list = *lists_.get(request.in.bo_list_handle, ENOENT);
    for (uint64_t address : call.array<uint64_t>(request.in.chunks, request.in.num_chunks))
        read_chunk(call, call.array<drm_amdgpu_cs_chunk>(address, 1).front(), *job);
    require(!job->commands.empty());
    call.wait_until(INT64_MAX, [&] { return context->queue->jobs.size() < jobs_in_flight; });

    BufferList list = std::move(job->list).value_or(BufferList());
    std::ranges::sort(list);
    if (!driver_.options.noop)
        map_buffers(*job, list);
    // Implicit synchronisation is only with other files' jobs.
    for (const auto& listed : list) {
        if (!(listed->creation.domain_flags & AMDGPU_GEM_CREATE_EXPLICIT_SYNC))
            job->dependencies.merge(listed->users.without(jobs_));
    }

    const auto signals = std::move(job->signals);
    job->sequence = ++context->submitted;
    const Fence fence = driver_.scheduler.submit(context->queue, std::move(job), call.process());
    context->recent.push_back(fence);
    if (context->recent.size() > jobs_in_flight)
        context->recent.pop_front();
    jobs_.merge(fence);
    for (const auto& listed : list) {
        listed->users.merge(fence);
        listed->writers.merge(fence);
    }
    for (const auto& [object, point] : signals)
        object->set(point, fence);
    driver_.monitor.changed.notify_all();
    request.in = {};
    request.out.handle = context->submitted;
}

} // namespace tepui::amd::sim
