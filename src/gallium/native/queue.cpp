#include "gallium/native/queue.hpp"

#include <algorithm>
#include <new>

namespace tepui::native {

Fence::Fence(Queue& owner, drm::SyncObject::Start start) : queue(&owner), sync(owner.fd, start) {}

Fence::~Fence() = default;

Ref<Fence> Fence::from_sync_file(Queue& owner, int fd) {
    const auto fence = make_ref<Fence>(owner, drm::SyncObject::Start::empty);
    fence->is_foreign = true;
    return fence->sync.import_sync_file(fd) ? fence : nullptr;
}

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

void Submission::hold(Storage& storage) {
    held.emplace_back(&storage);
    if (blocks.empty() || blocks.back() != storage.block->handle)
        blocks.push_back(storage.block->handle);
}

void Submission::note_written(Storage& storage) {
    written.push_back(&storage);
    storage.pending_writes.fetch_add(1, std::memory_order_relaxed);
}

void Submission::wait_for(Fence& awaited) {
    held.emplace_back(&awaited);
    waits.push_back(awaited.sync.handle());
}

void Submission::drop_repeated_blocks() noexcept {
    std::ranges::sort(blocks);
    blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
}

Ref<Storage> Queue::allocate(Heap heap, uint64_t size, uint64_t alignment) {
    try {
        return memory->allocate(heap, size, alignment);
    } catch (const std::bad_alloc&) {
        wait_idle();
        memory->trim();
        return memory->allocate(heap, size, alignment);
    }
}

Submissions Queue::open_submission() {
    Submissions open(1);
    open.front().fence = make_ref<Fence>(*this, drm::SyncObject::Start::empty);
    return open;
}

void Queue::retire_down_to(size_t in_flight) noexcept {
    Submissions finished;
    std::unique_lock lock(mutex_);
    if (in_flight == 0)
        send_own_work();
    if (in_flight_.size() > in_flight) {
        const Ref<Fence> last = std::prev(in_flight_.end(), static_cast<ptrdiff_t>(in_flight) + 1)->fence;
        lock.unlock();
        last->has_signaled(Fence::forever);
        lock.lock();
    }
    auto end = std::find_if(in_flight_.rbegin(), in_flight_.rend(), [](const Submission& each) {
                   return each.fence->signaled_.load();
               }).base();
    while (end != in_flight_.end() && end->fence->has_signaled(0))
        ++end;
    finished.splice(finished.end(), in_flight_, in_flight_.begin(), end);
    if (!finished.empty() && !lost_ && has_failed(finished))
        lost_ = true;
    for (const Submission& each : finished) {
        for (Storage* storage : each.written)
            storage->pending_writes.fetch_sub(1, std::memory_order_release);
    }
    lock.unlock();
}

void Slab::renew(Queue& queue, size_t bytes) {
    storage_ = queue.allocate(heap_, std::max(bytes + padding_, size_));
    next_ = *storage_;
    left_ = storage_->size - padding_;
}

} // namespace tepui::native
