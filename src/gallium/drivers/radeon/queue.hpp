// The graphics queue, which all of a screen's contexts share. Batches run in the order of their submission.
#pragma once

#include "drm/sync_object.hpp"
#include "gallium/drivers/radeon/commands.hpp"
#include "gallium/drivers/radeon/memory.hpp"
#include "gallium/pipe/resource.hpp"

#include <amdgpu_drm.h>

#include <list>

namespace tepui::radeon {

class Queue;

class Fence final : public pipe::Fence {
public:
    Fence(Queue& owner, drm::SyncObject::Start start);
    ~Fence() override;

    bool wait(uint64_t timeout_ns) override;
    UniqueFd export_sync_file() override { return sync.export_sync_file(); }

    const Ref<Queue> queue;
    const drm::SyncObject sync;
    bool is_foreign = false; // it came from a sync file, so the queue's order doesn't cover it

private:
    friend class Queue;
    bool has_signaled(uint64_t timeout_ns);

    std::atomic<bool> signaled_ = false;
};

// A command buffer, and all that must live until it has run.
struct Batch {
    void hold(Storage& storage);

    Ref<Fence> fence;
    Place commands;
    aux::HeldObjects held;
    std::vector<drm_amdgpu_bo_list_entry> blocks;
    std::vector<Storage*> written; // each has counted the batch in its pending_writes
    std::vector<drm_amdgpu_cs_chunk_sem> waits;
};

// A list of one, so that submitting it allocates nothing.
using OpenBatch = std::list<Batch>;

// Safe on any thread. A submission that the kernel refuses, or a reset of the GPU, loses the queue for good.
class Queue final : public RefCounted {
public:
    Queue(Ref<Connection> opened, Ref<Memory> memory);

    // Like Memory::allocate, but frees what it can before it gives up.
    Ref<Storage> allocate(Heap heap, uint64_t size, uint64_t alignment = Memory::granule);
    // Fills the storage with zeros, ahead of whatever is submitted next.
    void zero(Storage& storage);

    OpenBatch open_batch();
    // `end` is where the batch's commands have got to.
    void submit(OpenBatch& batch, Commands& end) noexcept;
    // Lets go of what finished batches hold.
    void retire() noexcept { retire_down_to(SIZE_MAX); }
    void wait_idle() noexcept { retire_down_to(0); }

    const std::atomic<bool>& lost() const { return lost_; }

    const Ref<Connection> connection;

private:
    friend class Fence;
    void send(OpenBatch& open, Commands& end) noexcept;
    void send_zeroing() noexcept;
    void retire_down_to(size_t in_flight) noexcept;
    void check_for_reset();

    const Ref<Memory> memory_;
    Owned<amdgpu_context_handle, amdgpu_cs_ctx_free> context_;
    std::atomic<bool> lost_ = false;

    std::mutex mutex_; // guards the rest
    std::list<Batch> in_flight_;
    OpenBatch zeroing_;
    Commands zeroing_commands_;
    uint64_t zeroing_bytes_ = 0;
};

} // namespace tepui::radeon
