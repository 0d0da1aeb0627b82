// A chain of jobs that hasn't been submitted, and the memory that it uses. A context may have several open.
// None of them depends on another: one that comes to is preceded by the other's submission.
#pragma once

#include "gallium/drivers/panfrost/formats.hpp"
#include "gallium/drivers/panfrost/queue.hpp"
#include "util/bits.hpp"

#include <cstring>

namespace tepui::panfrost {

// Every descriptor's alignment divides this.
inline constexpr size_t descriptor_alignment = 64;

// The logs of how many vertices a core takes at once.
inline constexpr uint32_t vertex_task_split = 5, tiler_task_split = 6;

struct ComputeJob {
    desc::JobHeader header{.is_64_bit = 1, .type = desc::JobType::compute};
    desc::Invocation invocation{};
    desc::ComputeParameters parameters{};
    desc::Draw draw{.four_components = 1, .is_64_bit = 1, .textures_are_64_bit = 1};
};

struct TilerJob {
    desc::JobHeader header{.is_64_bit = 1, .type = desc::JobType::tiler};
    desc::Invocation invocation{};
    desc::Primitive primitive{.task_split = tiler_task_split};
    desc::Draw draw{.four_components = 1, .is_64_bit = 1, .textures_are_64_bit = 1};
    desc::PrimitiveSize size{};
};

inline constexpr size_t job_bytes = sizeof(TilerJob);

class Batches;

class Batch {
public:
    explicit Batch(Batches& owner);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    virtual ~Batch();

    // For what never changes.
    void hold(Storage& storage) {
        if (!storage.used.is(serial_)) [[unlikely]]
            add(storage);
    }
    void read(Storage& storage) {
        if (!storage.used.is(serial_)) [[unlikely]]
            add_reader(storage);
    }
    void write(Storage& storage) {
        if (!storage.written.is(serial_)) [[unlikely]]
            add_writer(storage);
    }
    void keep(const RefCounted& object) { submission().held.emplace_back(&object); }
    void wait_for(Fence& fence) { submission().wait_for(fence); }
    bool has_used(const Storage& storage) const;
    bool has_written(const Storage& storage) const;

    // Memory that lasts until the batch has run. Its contents are undefined.
    Place allocate(size_t size) {
        size = align_up(size, descriptor_alignment);
        if (!memory_.fits(size)) [[unlikely]]
            return allocate_more(size);
        return memory_.take(size);
    }
    // For what is only known to work at the start of a page.
    Place allocate_pages(size_t size) {
        constexpr uint64_t page = 4096;
        const Place place = allocate(size + page);
        return place + (align_up(place.address, page) - place.address);
    }
    uint64_t push(const void* data, size_t size) {
        const Place place = allocate(size);
        std::memcpy(place.data, data, size);
        return place.address;
    }
    template <class Descriptor>
    uint64_t push(const Descriptor& descriptor) {
        return push(&descriptor, sizeof descriptor);
    }
    bool is_full() const { return next_index_ > most_jobs || fresh_bytes_ > most_bytes; }

    // The stacks of all the threads that can run at once.
    desc::LocalStorage allocate_stacks(uint32_t bytes_a_thread);
    // Appends a job that starts when all before it have ended.
    void add_job(ComputeJob job);

    Queue& queue;
    bool has_side_effects = false; // its shaders store to memory

protected:
    friend class Batches;

    // The first indices are left for jobs that are put in front at the end.
    static constexpr uint32_t reserved_indices = 2;

    Submission& submission() { return open_.front(); }
    uint32_t take_index() { return next_index_++; }
    // `first` leads to `last`.
    void append(const Place& first, const Place& last) {
        std::array<Place, 4>& chain = submission().commands;
        if (chain[last_job].data)
            std::memcpy(chain[last_job].data + offsetof(desc::JobHeader, next), &first.address,
                        sizeof first.address);
        else
            chain[first_job] = first;
        chain[last_job] = last;
    }
    // Adds the last jobs.
    virtual void close() {}

private:
    // The kernel resets the GPU if a chain runs for half a second.
    static constexpr uint32_t most_jobs = 20'000;
    static constexpr size_t most_bytes = 64 << 20;

    void add(Storage& storage);
    void add_reader(Storage& storage);
    void add_writer(Storage& storage);
    Place allocate_more(size_t size);

    const aux::Serial serial_;
    Slab memory_;
    uint32_t next_index_ = reserved_indices + 1;
    size_t fresh_bytes_ = 0;
    Batches& owner_;
    Submissions open_;
    // By address, since a buffer that was imported twice is two storages.
    std::vector<uint64_t> used_, written_;
};

// A context's open batches, oldest first.
class Batches {
public:
    explicit Batches(Queue& shared) : queue(shared) {}

    template <class Kind, class... Args>
    Kind& open(Args&&... args) {
        constexpr size_t most_open = 16;
        if (open_.size() == most_open)
            submit(*open_.front());
        auto batch = std::make_unique<Kind>(*this, std::forward<Args>(args)...);
        return static_cast<Kind&>(*open_.emplace_back(std::move(batch)));
    }
    const std::vector<std::unique_ptr<Batch>>& all() const { return open_; }

    void submit(Batch& batch) noexcept;
    template <class Predicate>
    void submit_if(Predicate is_due) noexcept {
        for (size_t index = 0; index < open_.size();) {
            if (is_due(*open_[index]))
                submit(*open_[index]);
            else
                ++index;
        }
    }
    void submit_all() noexcept {
        submit_if([](const Batch&) { return true; });
    }
    void submit_users(const Storage& storage) noexcept {
        submit_if([&](const Batch& batch) { return batch.has_used(storage); });
    }

    aux::Serial serial() const { return serial_; }
    aux::Serial take_serial() { return serial_ = serial_.next(); }

    Queue& queue;
    // The context's. Each is cleared when its batch is submitted.
    Batch* drawing = nullptr;
    Batch* computing = nullptr;
    Ref<Fence> last_fence;

private:
    aux::Serial serial_ = aux::Serial::first_of_new_context();
    std::vector<std::unique_ptr<Batch>> open_;
};

} // namespace tepui::panfrost
