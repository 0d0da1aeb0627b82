#include "gallium/drivers/radeon/queue.hpp"
#include "amd/hw/names.hpp"
#include "util/debug.hpp"

#include <algorithm>
#include <new>
#include <thread>

namespace tepui::radeon {
namespace {

const DebugSwitch print_commands("radeon-commands", "Print each batch that Radeon submits, decoded");

constexpr unsigned most_submit_retries = 1000;
constexpr size_t most_zeroed_in_batch = 64;
constexpr uint64_t most_zeroed_bytes = 32 << 20;
constexpr uint64_t zeroing_command_bytes = 32 << 10; // a fill of 64 GiB fits

template <class T>
drm_amdgpu_cs_chunk chunk_of(uint32_t kind, const T* data, size_t count = 1) {
    return {kind, static_cast<uint32_t>(count * sizeof(T) / 4), reinterpret_cast<uintptr_t>(data)};
}

} // namespace

Queue::Queue(const Ref<Connection>& opened)
    : native::Queue(opened->fd(), make_ref<Memory>(opened)), connection(opened) {
    amdgpu_context_handle context = nullptr;
    if (amdgpu_cs_ctx_create(connection->device(), &context) != 0)
        throw std::bad_alloc();
    context_.reset(context);
}

void Queue::zero(Storage& storage) {
    if (storage.is_zero)
        return;
    std::unique_lock lock(mutex_);
    if (zeroing_.empty()) {
        const Ref<Storage> commands = memory->allocate(Heap::cached, zeroing_command_bytes, Memory::granule);
        Submissions open = open_submission();
        open.front().hold(*commands);
        open.front().commands[0] = *commands;
        zeroing_commands_ = Commands(reinterpret_cast<uint32_t*>(commands->data));
        zeroing_bytes_ = 0;
        zeroing_ = std::move(open);
    }
    zeroing_.front().hold(storage);
    zeroing_commands_.fill_with_zeros(storage.address, storage.size);
    zeroing_bytes_ += storage.size;
    if (zeroing_bytes_ < most_zeroed_bytes && zeroing_.front().held.size() < most_zeroed_in_batch)
        return;
    send_own_work();
    lock.unlock();
    retire_down_to(most_in_flight);
}

void Queue::send_own_work() noexcept {
    if (!zeroing_.empty())
        send(zeroing_, zeroing_commands_);
}

bool Queue::hand_over(Submission& batch, Commands& end) noexcept try {
    const auto* start = reinterpret_cast<const uint32_t*>(batch.commands[0].data);
    end.pad(start);
    if (print_commands)
        debug_print(amd::describe_commands({start, end.next}));
    batch.drop_repeated_blocks();
    listed_.clear();
    for (const uint32_t handle : batch.blocks)
        listed_.push_back({handle, 0});

    const drm_amdgpu_bo_list_in blocks = {.operation = ~0U,
                                          .list_handle = ~0U,
                                          .bo_number = static_cast<uint32_t>(listed_.size()),
                                          .bo_info_size = sizeof(drm_amdgpu_bo_list_entry),
                                          .bo_info_ptr = reinterpret_cast<uintptr_t>(listed_.data())};
    // Each batch invalidates the caches as it starts, so the kernel need only write them back.
    const drm_amdgpu_cs_chunk_ib commands = {.flags = AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE,
                                             .va_start = batch.commands[0].address,
                                             .ib_bytes = static_cast<uint32_t>(end.next - start) * 4,
                                             .ip_type = AMDGPU_HW_IP_GFX};
    const drm_amdgpu_cs_chunk_sem signal = {batch.fence->sync.handle()};
    drm_amdgpu_cs_chunk chunks[] = {
        chunk_of(AMDGPU_CHUNK_ID_BO_HANDLES, &blocks), chunk_of(AMDGPU_CHUNK_ID_IB, &commands),
        chunk_of(AMDGPU_CHUNK_ID_SYNCOBJ_OUT, &signal),
        chunk_of(AMDGPU_CHUNK_ID_SYNCOBJ_IN, batch.waits.data(), batch.waits.size())};
    uint64_t sequence = 0;
    // The kernel runs short of memory while it moves other processes' buffers out of the way.
    for (unsigned tries = 0;; ++tries) {
        const int result = amdgpu_cs_submit_raw2(connection->device(), context_.get(), 0,
                                                 batch.waits.empty() ? 3 : 4, chunks, &sequence);
        if (result != -ENOMEM || tries == most_submit_retries)
            return result == 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
} catch (const std::bad_alloc&) {
    return false;
}

void Queue::send(Submissions& open, Commands& end) noexcept {
    if (!lost_ && !hand_over(open.front(), end))
        lost_ = true;
    in_flight_.splice(in_flight_.end(), open);
}

void Queue::submit(Submissions& batch, Commands& end) noexcept {
    {
        const std::lock_guard lock(mutex_);
        send_own_work();
        send(batch, end);
    }
    retire_down_to(most_in_flight);
}

bool Queue::has_failed(const Submissions&) noexcept {
    uint64_t flags = 0;
    return amdgpu_cs_query_reset_state2(context_.get(), &flags) != 0 ||
           (flags & AMDGPU_CTX_QUERY2_FLAGS_RESET);
}

} // namespace tepui::radeon
