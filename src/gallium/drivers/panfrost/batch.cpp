#include "gallium/drivers/panfrost/batch.hpp"

namespace tepui::panfrost {
namespace {

constexpr size_t slab_bytes = 128 << 10;

bool contains(const std::vector<uint64_t>& addresses, const Storage& storage) {
    return (!storage.is_idle() || storage.is_shareable()) &&
           std::ranges::find(addresses, storage.address) != addresses.end();
}

} // namespace

Batch::Batch(Batches& owner)
    : queue(owner.queue), serial_(owner.take_serial()), memory_(Heap::upload, slab_bytes), owner_(owner),
      open_(queue.open_submission()) {
    submission().blocks.push_back(queue.tiler_heap.handle);
}

// One that was never sent.
Batch::~Batch() {
    for (const Submission& unsent : open_) {
        for (Storage* storage : unsent.written)
            storage->pending_writes.fetch_sub(1, std::memory_order_release);
    }
}

bool Batch::has_used(const Storage& storage) const {
    return contains(used_, storage);
}

bool Batch::has_written(const Storage& storage) const {
    return contains(written_, storage);
}

void Batch::add(Storage& storage) {
    submission().hold(storage);
    fresh_bytes_ += storage.fresh_bytes();
    storage.used.set(serial_);
}

void Batch::add_reader(Storage& storage) {
    if (storage.is_being_written() || storage.is_shareable())
        owner_.submit_if([&](const Batch& other) { return &other != this && other.has_written(storage); });
    used_.push_back(storage.address);
    add(storage);
}

void Batch::add_writer(Storage& storage) {
    owner_.submit_if([&](const Batch& other) { return &other != this && other.has_used(storage); });
    read(storage);
    written_.push_back(storage.address);
    submission().note_written(storage);
    storage.written.set(serial_);
}

Place Batch::allocate_more(size_t size) {
    if (size > slab_bytes / 4) {
        const Ref<Storage> storage = queue.allocate(Heap::upload, size);
        hold(*storage);
        return *storage;
    }
    // If the batch can't hold the new storage, it must not stay in use.
    Submission& open = submission();
    open.held.reserve(std::bit_ceil(open.held.size() + 1));
    open.blocks.reserve(std::bit_ceil(open.blocks.size() + 1));
    memory_.renew(queue, size);
    hold(*memory_.storage());
    return memory_.take(size);
}

desc::LocalStorage Batch::allocate_stacks(uint32_t bytes_a_thread) {
    constexpr uint32_t no_shared_memory = 31;
    desc::LocalStorage storage{.shared_instances_shift = no_shared_memory};
    if (bytes_a_thread != 0) {
        const uint32_t size = std::bit_ceil(std::max(bytes_a_thread, 16U));
        storage.stack_shift = std::countr_zero(size / 16);
        storage.stacks =
            allocate_pages(size_t{size} * queue.connection.stacks_a_core * queue.connection.cores).address;
    }
    return storage;
}

void Batch::add_job(ComputeJob job) {
    const Place place = allocate(job_bytes);
    job.header.barrier = 1;
    job.header.index = take_index();
    std::memcpy(place.data, &job, sizeof job);
    append(place, place);
}

// A batch that can't be closed loses the queue, since its work is missing from what follows.
void Batches::submit(Batch& batch) noexcept {
    const auto place = std::ranges::find(open_, &batch, &std::unique_ptr<Batch>::get);
    const std::unique_ptr<Batch> owned = std::move(*place);
    open_.erase(place);
    for (Batch** current : {&drawing, &computing})
        *current = *current == &batch ? nullptr : *current;
    try {
        batch.close();
    } catch (const std::bad_alloc&) {
        return queue.lose();
    }
    const Submission& submission = batch.submission();
    if (submission.commands[first_job].storage || submission.commands[fragment_job].storage) {
        last_fence = submission.fence;
        queue.submit(batch.open_);
    }
}

} // namespace tepui::panfrost
