// The queue that all of a screen's contexts share. Batches run in the order of their submission.
#pragma once

#include "drm/sync_object.hpp"
#include "gallium/native/memory.hpp"

#include <list>

namespace tepui::native {

class Queue;

class Fence final : public pipe::Fence {
public:
    Fence(Queue& owner, drm::SyncObject::Start start);
    ~Fence() override;

    // Null if `fd` is no sync file.
    static Ref<Fence> from_sync_file(Queue& owner, int fd);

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

// What goes to the kernel at once, and all that must live until it has run.
struct Submission {
    void hold(Storage& storage);
    void note_written(Storage& storage);
    void wait_for(Fence& awaited);
    // The kernel refuses a list that names a block twice.
    void drop_repeated_blocks() noexcept;

    Ref<Fence> fence;
    aux::HeldObjects held;
    std::vector<uint32_t> blocks;  // handles
    std::vector<uint32_t> waits;   // sync objects
    std::vector<Storage*> written; // each has counted the submission in its pending_writes
    std::array<Place, 4> commands; // in the driver's terms
};

// Before it is sent, a submission is a list of one, so that sending allocates nothing.
using Submissions = std::list<Submission>;

// Safe on any thread. A submission that the kernel refuses, or a reset of the GPU, loses the queue for good.
class Queue : public RefCounted {
public:
    // `node` stays open for as long as `source` lives.
    Queue(int node, Ref<Memory> source) : fd(node), memory(std::move(source)) {}

    // Like Memory::allocate, but frees what it can before it gives up.
    Ref<Storage> allocate(Heap heap, uint64_t size, uint64_t alignment = Memory::granule);
    Submissions open_submission();

    // Lets go of what finished batches hold.
    void retire() noexcept { retire_down_to(SIZE_MAX); }
    void wait_idle() noexcept { retire_down_to(0); }
    void lose() noexcept { lost_ = true; }
    const std::atomic<bool>& lost() const { return lost_; }

    const int fd;
    const Ref<Memory> memory;

protected:
    static constexpr size_t most_in_flight = 8;

    void retire_down_to(size_t in_flight) noexcept;
    // Both are called with the mutex held. Work that hung or faulted signals its fence like any other.
    virtual bool has_failed(const Submissions& finished) noexcept = 0;
    virtual void send_own_work() noexcept {}

    std::atomic<bool> lost_ = false;
    std::mutex mutex_; // guards the rest
    Submissions in_flight_;

private:
    friend class Fence;
};

// Hands out pieces of storages in order, and never takes one back.
class Slab {
public:
    // The last `padding` bytes of each storage stay unused.
    Slab(Heap heap, size_t size, size_t padding = 0) : heap_(heap), size_(size), padding_(padding) {}

    bool fits(size_t bytes) const { return bytes <= left_; }
    // `bytes` fits, and keeps the alignment that the next piece needs.
    Place take(size_t bytes) {
        const Place place = next_;
        next_.address += bytes;
        next_.data += bytes;
        left_ -= bytes;
        return place;
    }
    // Moves on to a new storage, which has room for `bytes`.
    void renew(Queue& queue, size_t bytes);
    Storage* storage() const { return storage_.get(); }

private:
    Place next_;
    size_t left_ = 0;
    Ref<Storage> storage_;
    const Heap heap_;
    const size_t size_;
    const size_t padding_;
};

} // namespace tepui::native
