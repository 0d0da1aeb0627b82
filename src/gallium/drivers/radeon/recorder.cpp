#include "gallium/drivers/radeon/recorder.hpp"

#include "amd/compiler/compiler.hpp"

namespace tepui::radeon {
namespace {

constexpr size_t command_storage_size = 512 << 10;
constexpr size_t upload_storage_size = 256 << 10;
constexpr size_t most_fresh_bytes = 32 << 20;

constexpr auto& acquire = pm4::ACQUIRE_MEM;
constexpr uint32_t shader_caches = acquire.GLK_INV(1) | acquire.GLV_INV(1) | acquire.GL1_INV(1);
constexpr uint32_t l2_cache = acquire.GL2_WB(1) | acquire.GL2_INV(1) | acquire.GLM_WB(1) | acquire.GLM_INV(1);

// Shaders read their tables from the video memory of a card, if the CPU can reach all of that.
Heap table_heap(const Chip& chip) {
    return chip.is_vram_mappable && !chip.is_integrated ? Heap::mappable : Heap::upload;
}

} // namespace

Recorder::Recorder(Queue& owner)
    : queue(owner),
      uploads_(table_heap(owner.connection->chip), upload_storage_size, amd::compiler::table_padding_bytes),
      drained_(owner.allocate(Heap::cached, sizeof drains_)) {
    std::memset(drained_->data, 0, sizeof drains_);
}

// Consecutive batches share a storage, so that a short one takes little of it.
void Recorder::open(std::span<const uint32_t> preamble, Storage& global, size_t extra_words) {
    const size_t needed = (3 * operation_words + extra_words) * 4;
    if (!command_storage_ || command_offset_ + needed > command_storage_->size) {
        command_storage_ = queue.allocate(Heap::cached, std::max(needed, command_storage_size));
        command_offset_ = 0;
    }
    Submissions open = queue.open_submission();
    Submission& batch = open.front();
    batch.commands[0] = Place(*command_storage_) + command_offset_;
    for (Storage* storage : {command_storage_.get(), &global, drained_.get(), uploads_.storage()}) {
        if (storage)
            batch.hold(*storage);
    }
    open_ = std::move(open);
    fence_ = batch.fence;
    known_.fill(UINT64_MAX);
    commands = Commands(reinterpret_cast<uint32_t*>(batch.commands[0].data));
    limit_ = reinterpret_cast<uint32_t*>(command_storage_->data + command_storage_->size) - operation_words;
    commands.append(preamble);
    // The CPU and other engines may have written anything since the last batch.
    invalidate_caches(shader_caches | l2_cache | acquire.GLI_INV(1));
}

// The kernel lets batches overlap, so each waits for its own work.
void Recorder::submit() noexcept {
    if (running_)
        drain();
    queue.submit(open_, commands);
    command_offset_ = align_up<size_t>(reinterpret_cast<std::byte*>(commands.next) - command_storage_->data,
                                       Memory::granule);
    commands.next = limit_ = nullptr;
    serial_ = serial_.next();
    fresh_bytes_ = 0;
}

void Recorder::add(Storage& storage) {
    open_.front().hold(storage);
    fresh_bytes_ += storage.fresh_bytes();
    if (fresh_bytes_ > most_fresh_bytes)
        limit_ = commands.next;
    storage.used.set(serial_);
}

void Recorder::add(const RefCounted& object, aux::UseStamp& stamp) {
    open_.front().held.emplace_back(&object);
    stamp.set(serial_);
}

void Recorder::use_to_write(Storage& storage) {
    use(storage);
    if (storage.written.is(serial_))
        return;
    open_.front().note_written(storage);
    storage.written.set(serial_);
}

Place Recorder::allocate_more(size_t size) {
    if (size > upload_storage_size / 2) {
        const Ref<Storage> storage = queue.allocate(Heap::upload, size + amd::compiler::table_padding_bytes);
        use(*storage);
        return *storage;
    }
    // If the batch can't hold the new storage, it must not stay in use.
    open_.front().held.reserve(open_.front().held.size() + 1);
    open_.front().blocks.reserve(open_.front().blocks.size() + 1);
    uploads_.renew(queue, size);
    use(*uploads_.storage());
    return uploads_.take(size);
}

void Recorder::begin_transfer(Storage& dst, Storage* src) {
    // A shared buffer may have been imported twice, as two storages.
    const auto is_touched = [&](const Storage& one) {
        return one.used.may_be(serial_) || one.is_shareable();
    };
    if (is_touched(dst) || (src && is_touched(*src)))
        barrier();
    use_to_write(dst);
    if (src)
        use(*src);
    running_ |= Work::transfer;
}

// Waits until all work is done, and the colour and depth caches have written back.
void Recorder::drain() {
    if (std::exchange(running_, {}).has(Work::draw)) {
        constexpr auto& release = pm4::RELEASE_MEM;
        constexpr auto& wait = pm4::WAIT_REG_MEM;
        constexpr uint32_t after_write_confirm = 3;
        const uint64_t address = drained_->address;
        commands.packet(release,
                        release.EVENT_TYPE(amd::Event::CACHE_FLUSH_AND_INV_TS_EVENT) | release.EVENT_INDEX(5),
                        release.INT_SEL(after_write_confirm) | release.DATA_SEL(amd::DataSel::VALUE_32BIT),
                        low(address), high(address), ++drains_, 0, 0);
        commands.packet(wait, wait.FUNCTION(amd::WaitFunction::EQUAL) | wait.MEM_SPACE(1), low(address),
                        high(address), drains_, ~0U, 4);
    } else {
        commands.event(amd::Event::CS_PARTIAL_FLUSH, 4);
    }
}

// The packet also holds back the prefetch parser, which reads indices and indirect commands.
void Recorder::invalidate_caches(uint32_t caches) {
    commands.packet(acquire, 0, ~0U, acquire.SIZE_HI.mask(), 0, 0, 10, caches);
}

void Recorder::barrier() {
    if (!running_)
        return;
    const bool has_drawn = running_.has(Work::draw);
    drain();
    invalidate_caches(shader_caches |
                      (has_drawn && queue.connection->chip.targets_bypass_cache ? l2_cache : 0));
}

} // namespace tepui::radeon
