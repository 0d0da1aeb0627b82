#include "gallium/drivers/radeon/queue.hpp"

#include <algorithm>
#include <new>

namespace tepui::radeon {
namespace {

constexpr size_t most_batches_in_flight = 8;
constexpr size_t most_zeroed_in_batch = 64;
constexpr uint64_t most_zeroed_bytes = 32 << 20;
constexpr uint64_t zeroing_command_bytes = 32 << 10; // a fill of 64 GiB fits

template <class T>
drm_amdgpu_cs_chunk chunk_of(uint32_t kind, const T* data, size_t count = 1) {
    return {kind, static_cast<uint32_t>(count * sizeof(T) / 4), reinterpret_cast<uintptr_t>(data)};
}

} // namespace

Fence::Fence(Queue& owner, drm::SyncObject::Start start)
    : queue(&owner), sync(owner.connection->fd(), start) {}

Fence::~Fence() = default;

bool Fence::has_signaled(uint64_t timeout_ns) {
    if (signaled_ || queue->lost_)
        return true;
    const drm::SyncObject::Outcome outcome = sync.wait(timeout_ns);
    if (outcome == drm::SyncObject::Outcome::timed_out)
        return false;
    if (outcome == drm::SyncObject::Outcome::failed)
        queue->lost_ = true;
    signaled_ = true;
    return true;
}

bool Fence::wait(uint64_t timeout_ns) {
    if (signaled_)
        return true;
    if (!has_signaled(timeout_ns))
        return false;
    queue->retire();
    return true;
}

void Batch::hold(Storage& storage) {
    held.emplace_back(&storage);
    if (blocks.empty() || blocks.back().bo_handle != storage.block->handle)
        blocks.push_back({storage.block->handle, 0});
}

Queue::Queue(Ref<Connection> opened, Ref<Memory> memory)
    : connection(std::move(opened)), memory_(std::move(memory)) {
    amdgpu_context_handle context = nullptr;
    if (amdgpu_cs_ctx_create(connection->device(), &context) != 0)
        throw std::bad_alloc();
    context_.reset(context);
}

Ref<Storage> Queue::allocate(Heap heap, uint64_t size, uint64_t alignment) {
    try {
        return memory_->allocate(heap, size, alignment);
    } catch (const std::bad_alloc&) {
        wait_idle();
        memory_->trim();
        return memory_->allocate(heap, size, alignment);
    }
}

OpenBatch Queue::open_batch() {
    OpenBatch open(1);
    open.front().fence = make_ref<Fence>(*this, drm::SyncObject::Start::empty);
    return open;
}

void Queue::zero(Storage& storage) {
    if (storage.is_zero)
        return;
    std::unique_lock lock(mutex_);
    if (zeroing_.empty()) {
        const Ref<Storage> commands = memory_->allocate(Heap::cached, zeroing_command_bytes, Memory::granule);
        OpenBatch open = open_batch();
        open.front().hold(*commands);
        open.front().commands = *commands;
        zeroing_commands_ = Commands(reinterpret_cast<uint32_t*>(commands->data));
        zeroing_bytes_ = 0;
        zeroing_ = std::move(open);
    }
    zeroing_.front().hold(storage);
    zeroing_commands_.fill_with_zeros(storage.address, storage.size);
    zeroing_bytes_ += storage.size;
    if (zeroing_bytes_ < most_zeroed_bytes && zeroing_.front().held.size() < most_zeroed_in_batch)
        return;
    send_zeroing();
    lock.unlock();
    retire_down_to(most_batches_in_flight);
}

void Queue::send_zeroing() noexcept {
    if (!zeroing_.empty())
        send(zeroing_, zeroing_commands_);
}

void Queue::send(OpenBatch& open, Commands& end) noexcept {
    Batch& batch = open.front();
    const auto* start = reinterpret_cast<const uint32_t*>(batch.commands.data);
    end.pad(start);
    constexpr auto handle = &drm_amdgpu_bo_list_entry::bo_handle;
    std::ranges::sort(batch.blocks, {}, handle);
    batch.blocks.erase(std::ranges::unique(batch.blocks, {}, handle).begin(), batch.blocks.end());

    const drm_amdgpu_bo_list_in blocks = {.operation = ~0U,
                                          .list_handle = ~0U,
                                          .bo_number = static_cast<uint32_t>(batch.blocks.size()),
                                          .bo_info_size = sizeof(drm_amdgpu_bo_list_entry),
                                          .bo_info_ptr = reinterpret_cast<uintptr_t>(batch.blocks.data())};
    // Each batch invalidates the caches as it starts, so the kernel need only write them back.
    const drm_amdgpu_cs_chunk_ib commands = {.flags = AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE,
                                             .va_start = batch.commands.address,
                                             .ib_bytes = static_cast<uint32_t>(end.next - start) * 4,
                                             .ip_type = AMDGPU_HW_IP_GFX};
    const drm_amdgpu_cs_chunk_sem signal = {batch.fence->sync.handle()};
    drm_amdgpu_cs_chunk chunks[] = {
        chunk_of(AMDGPU_CHUNK_ID_BO_HANDLES, &blocks), chunk_of(AMDGPU_CHUNK_ID_IB, &commands),
        chunk_of(AMDGPU_CHUNK_ID_SYNCOBJ_OUT, &signal),
        chunk_of(AMDGPU_CHUNK_ID_SYNCOBJ_IN, batch.waits.data(), batch.waits.size())};
    uint64_t sequence = 0;
    if (!lost_ && amdgpu_cs_submit_raw2(connection->device(), context_.get(), 0, batch.waits.empty() ? 3 : 4,
                                        chunks, &sequence) != 0)
        lost_ = true;
    in_flight_.splice(in_flight_.end(), open);
}

void Queue::submit(OpenBatch& batch, Commands& end) noexcept {
    {
        const std::lock_guard lock(mutex_);
        send_zeroing();
        send(batch, end);
    }
    retire_down_to(most_batches_in_flight);
}

// A batch that hung signals its fence like any other.
void Queue::check_for_reset() {
    uint64_t flags = 0;
    if (amdgpu_cs_query_reset_state2(context_.get(), &flags) != 0 || (flags & AMDGPU_CTX_QUERY2_FLAGS_RESET))
        lost_ = true;
}

void Queue::retire_down_to(size_t in_flight) noexcept {
    std::list<Batch> finished;
    std::unique_lock lock(mutex_);
    if (in_flight == 0)
        send_zeroing();
    if (in_flight_.size() > in_flight) {
        const Ref<Fence> last = std::prev(in_flight_.end(), static_cast<ptrdiff_t>(in_flight) + 1)->fence;
        lock.unlock();
        last->has_signaled(Fence::forever);
        lock.lock();
    }
    auto end = std::find_if(in_flight_.rbegin(), in_flight_.rend(), [](const Batch& batch) {
                   return batch.fence->signaled_.load();
               }).base();
    while (end != in_flight_.end() && end->fence->has_signaled(0))
        ++end;
    finished.splice(finished.end(), in_flight_, in_flight_.begin(), end);
    if (!finished.empty())
        check_for_reset();
    for (const Batch& batch : finished) {
        for (Storage* storage : batch.written)
            storage->pending_writes.fetch_sub(1, std::memory_order_release);
    }
    lock.unlock();
}

} // namespace tepui::radeon
