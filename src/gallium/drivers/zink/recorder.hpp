// A context's current batch: what it holds, where its barriers go, and its ring of upload memory.
//
// A render pass or a run of dispatches is fenced by barriers on both sides, so draws check no hazards.
// Between transfers there is a barrier only when they touch the same resource.
#pragma once

#include "gallium/drivers/zink/buffer.hpp"
#include "gallium/drivers/zink/texture.hpp"
#include "util/bits.hpp"

namespace tepui::zink {

// A batch is submitted unasked at these sizes, so that the GPU isn't kept idle and memory comes back.
inline constexpr uint32_t most_draws_in_batch = 16384;
inline constexpr size_t most_bytes_in_batch = 32 << 20;
inline constexpr size_t least_bytes_in_early_batch = 512 << 10;

// What a transfer reads or writes.
struct Operand {
    Operand(Storage& buffer) : storage(&buffer), used(buffer.used), transferred(buffer.transferred) {}
    Operand(Texture& image) : texture(&image), used(image.used), transferred(image.transferred) {}

    Storage* storage = nullptr;
    Texture* texture = nullptr;
    aux::UseStamp& used;
    TransferStamps& transferred;
};

class Recorder {
public:
    explicit Recorder(Gpu& gpu);

    Batch& batch() { return *batch_; }
    VkCommandBuffer commands() const { return main_; }
    aux::Serial serial() const { return serial_; }
    // A batch begins by holding the ring.
    bool has_work() const { return batch_->held.size() > 1 || unordered_ != Unordered::nothing; }
    size_t allocated_bytes() const { return allocated_bytes_; }
    bool is_large() const { return fresh_bytes_ > most_bytes_in_batch; }

    // Keeps an object alive for a command of the main part. True the first time in a batch.
    template <class Object>
    bool use(Object& object) {
        if (object.used.is(serial_)) [[likely]]
            return false;
        first_use(object);
        return true;
    }
    void note_write(Storage& storage) {
        if (!storage.written_in_order.is(serial_))
            note_write(Batch::main, storage);
    }

    // Whether a transfer may run ahead of the main part.
    bool is_unused(const Operand& operand) const { return !operand.used.may_be(serial_); }
    // Readies a part for a transfer. `src` is null for memory that only the CPU writes.
    VkCommandBuffer begin_transfer(Batch::Part part, const Operand& dst, const Operand* src);
    // Before a render pass.
    void begin_shader_work();
    // Dispatches overlap each other until `end_dispatches`.
    void begin_dispatch();
    void end_dispatches() { unordered_ = std::min(unordered_, Unordered::shaders); }

    // Upload memory that lasts for this batch.
    Location allocate(size_t size, size_t alignment) {
        const size_t offset = align_up(ring_used_, alignment);
        if (offset + size > ring_size_) [[unlikely]]
            return allocate_slowly(size);
        ring_used_ = offset + size;
        return ring_ + offset;
    }
    Ref<Storage> make_storage(size_t size, Placement placement);

    // Starts the next batch. Nothing may be open in the main part.
    uint64_t submit(VkSemaphore to_signal);
    // The same without a next batch, which cannot fail.
    uint64_t submit_last() noexcept { return submit_in_turn(gpu_, std::move(batch_), VK_NULL_HANDLE); }

    uint32_t draws_left = most_draws_in_batch; // before the batch is flushed

private:
    // What has been recorded since the main part's last barrier.
    enum class Unordered : uint8_t { nothing, transfers, shaders, dispatches };

    template <class Object>
    [[gnu::noinline]] void first_use(Object& object) {
        hold(object);
        object.used.set(serial_);
    }
    void hold(const RefCounted& object) { batch_->held.emplace_back(&object); }
    void count_if_fresh(NeedsFirstUse& object, const Allocation& allocation);
    void hold(Storage& storage);
    void hold(Texture& texture);
    void hold_for(Batch::Part part, const Operand& operand);
    void note_write(Batch::Part part, Storage& storage);
    Location allocate_slowly(size_t size);
    void barrier(Batch::Part part);
    aux::Serial take_serial() { return latest_serial_ = latest_serial_.next(); }

    Gpu& gpu_;
    std::unique_ptr<Batch> batch_;
    VkCommandBuffer main_;
    aux::Serial latest_serial_ = aux::Serial::first_of_new_context();
    aux::Serial serial_ = take_serial();
    aux::Serial main_epoch_ = take_serial(); // the stretches since each part's last barrier
    aux::Serial setup_epoch_ = take_serial();
    Unordered unordered_ = Unordered::nothing;

    Ref<Storage> ring_storage_;
    Location ring_;
    size_t ring_size_ = 0;
    size_t ring_used_ = 0;
    size_t allocated_bytes_ = 0;
    size_t fresh_bytes_ = 0;
};

} // namespace tepui::zink
