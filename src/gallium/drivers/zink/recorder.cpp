#include "gallium/drivers/zink/recorder.hpp"

namespace tepui::zink {
namespace {

constexpr size_t ring_chunk_size = 256 << 10;

} // namespace

Recorder::Recorder(Gpu& gpu)
    : gpu_(gpu), batch_(gpu.queue.take_batch()), main_(batch_->commands(Batch::main)) {
    batch_->held.emplace_back(ring_storage_);
}

// New memory may be deleted before the batch has run, and only the batch would keep it.
void Recorder::count_if_fresh(NeedsFirstUse& object, const Allocation& allocation) {
    if (object.was_held.load(std::memory_order_relaxed))
        return;
    object.was_held.store(true, std::memory_order_relaxed);
    fresh_bytes_ += allocation.size;
    if (is_large())
        draws_left = 1;
}

void Recorder::hold(Storage& storage) {
    batch_->held.emplace_back(&storage);
    count_if_fresh(storage, storage.allocation);
    storage.initialize();
}

void Recorder::hold(Texture& texture) {
    batch_->held.emplace_back(&texture);
    count_if_fresh(texture, texture.allocation());
    if (!texture.shared)
        texture.initialize();
    else if (std::ranges::count(batch_->shared, &texture) == 0)
        batch_->shared.push_back(&texture);
}

void Recorder::note_write(Batch::Part part, Storage& storage) {
    if (part == Batch::main)
        storage.written_in_order.set(serial_);
    if (storage.written.is(serial_))
        return;
    batch_->written.push_back(&storage);
    storage.pending_writes.fetch_add(1, std::memory_order_relaxed);
    storage.written.set(serial_);
}

void Recorder::hold_for(Batch::Part part, const Operand& operand) {
    if (operand.used.is(serial_))
        return;
    if (operand.storage)
        hold(*operand.storage);
    else
        hold(*operand.texture);
    if (part == Batch::main)
        operand.used.set(serial_);
}

void Recorder::barrier(Batch::Part part) {
    record_barrier(batch_->commands(part));
    (part == Batch::main ? main_epoch_ : setup_epoch_) = take_serial();
}

VkCommandBuffer Recorder::begin_transfer(Batch::Part part, const Operand& dst, const Operand* src) {
    hold_for(part, dst);
    if (src)
        hold_for(part, *src);
    if (src && src->texture)
        src->texture->note_read();
    if (dst.storage)
        note_write(part, *dst.storage);

    const aux::Serial& epoch = part == Batch::main ? main_epoch_ : setup_epoch_;
    if (dst.transferred[part].may_be(epoch) || (src && src->transferred[part].may_be(epoch)) ||
        (part == Batch::main && unordered_ >= Unordered::shaders))
        barrier(part);
    dst.transferred[part].set(epoch);
    if (src)
        src->transferred[part].set(epoch);
    if (part == Batch::main)
        unordered_ = Unordered::transfers;
    return batch_->commands(part);
}

void Recorder::begin_shader_work() {
    if (unordered_ != Unordered::nothing)
        barrier(Batch::main);
    unordered_ = Unordered::shaders;
}

void Recorder::begin_dispatch() {
    if (unordered_ != Unordered::dispatches)
        begin_shader_work();
    unordered_ = Unordered::dispatches;
}

Ref<Storage> Recorder::make_storage(size_t size, Placement placement) {
    allocated_bytes_ += size;
    return make_ref<Storage>(gpu_, size, placement);
}

Location Recorder::allocate_slowly(size_t size) {
    const bool is_large = size > ring_chunk_size / 2;
    const Ref<Storage> storage = make_storage(is_large ? size : ring_chunk_size, Placement::upload);
    hold(*storage);
    if (is_large)
        return Location(*storage);
    ring_storage_ = storage;
    ring_ = Location(*storage);
    ring_size_ = ring_chunk_size;
    ring_used_ = size;
    return ring_;
}

uint64_t Recorder::submit(VkSemaphore to_signal) {
    // What can fail comes first, while the current batch is still whole.
    std::unique_ptr<Batch> next = gpu_.queue.take_batch();
    VkCommandBuffer next_main = next->commands(Batch::main);
    next->held.emplace_back(ring_storage_);

    const uint64_t value = submit_in_turn(gpu_, std::exchange(batch_, std::move(next)), to_signal);
    main_ = next_main;
    serial_ = take_serial();
    main_epoch_ = take_serial();
    setup_epoch_ = take_serial();
    unordered_ = Unordered::nothing;
    allocated_bytes_ = fresh_bytes_ = 0;
    draws_left = most_draws_in_batch;
    return value;
}

} // namespace tepui::zink
