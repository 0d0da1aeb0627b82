// A context's open batch: its commands, its short-lived memory, and the barriers between its kinds of work.
#pragma once

#include "gallium/drivers/radeon/queue.hpp"
#include "util/flags.hpp"

namespace tepui::radeon {

enum class Work : uint8_t { draw, dispatch, transfer };

class Recorder {
public:
    // The most that one draw, dispatch or transfer writes, with the end of the batch after it.
    static constexpr size_t operation_words = 2048;

    explicit Recorder(Queue& owner);

    bool is_open() const { return !open_.empty(); }
    // False also if the batch isn't open, or holds so much memory that it should be submitted.
    bool has_room() const { return commands.next < limit_; }
    bool has_room(size_t extra_words) const { return limit_ - commands.next > std::ptrdiff_t(extra_words); }
    // Opens a batch, in which the registers are as `preamble` leaves them. That points to `global`.
    void open(std::span<const uint32_t> preamble, Storage& global, size_t extra_words);
    void submit() noexcept;
    // Follows the open batch, or else the last one. Null before the first.
    const Ref<Fence>& fence() const { return fence_; }

    // These need an open batch.
    void use(Storage& storage) {
        if (!storage.used.is(serial_)) [[unlikely]]
            add(storage);
    }
    // For storage that the CPU may go on to read.
    void use_to_write(Storage& storage);
    // For what else the batch depends on, even if only for its address to stay unique.
    void hold(const RefCounted& object, aux::UseStamp& stamp) {
        if (!stamp.is(serial_)) [[unlikely]]
            add(object, stamp);
    }
    void wait_for(Fence& fence) { open_.front().wait_for(fence); }
    // Memory for the CPU to fill and this batch to read, aligned to 16 bytes.
    Place allocate(size_t size) {
        size = align_up(size, 16);
        if (!uploads_.fits(size)) [[unlikely]]
            return allocate_more(size);
        return uploads_.take(size);
    }

    // Sets context registers unless they have these values already: each change costs the GPU a context.
    template <class... Words>
    void update(amd::Register first, Words... words) {
        uint64_t* known = &known_[first.index - amd::context_registers];
        uint64_t difference = 0;
        ((difference |= std::exchange(*known++, word_of(words)) ^ word_of(words)), ...);
        if (difference != 0)
            commands.set_context(first, words...);
    }

    // Work of the kinds in `after` finishes first, and what it wrote becomes visible.
    void begin(Work work, Flags<Work> after) {
        if (running_.any(after))
            barrier();
        running_ |= work;
    }
    // A transfer need wait only if the batch has touched its storages. `src` is null for allocate()'s memory.
    void begin_transfer(Storage& dst, Storage* src);
    void barrier();

    Queue& queue;
    Commands commands;

private:
    void add(Storage& storage);
    void add(const RefCounted& object, aux::UseStamp& stamp);
    Place allocate_more(size_t size);
    void drain();
    void invalidate_caches(uint32_t caches);

    uint32_t* limit_ = nullptr;
    aux::Serial serial_ = aux::Serial::first_of_new_context();
    Slab uploads_;
    Flags<Work> running_; // since the last barrier
    Submissions open_;
    Ref<Fence> fence_;
    size_t fresh_bytes_ = 0;
    Ref<Storage> command_storage_;
    size_t command_offset_ = 0;
    const Ref<Storage> drained_; // holds the number of the last drain to finish
    uint32_t drains_ = 0;
    std::array<uint64_t, 1024> known_ = {}; // the context registers; more than 32 bits if unknown
};

} // namespace tepui::radeon
