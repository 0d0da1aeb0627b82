// Writing, reading and mapping buffers without waiting or splitting a render pass, wherever that is possible.
#include "gallium/drivers/zink/context.hpp"

#include <cstring>

namespace tepui::zink {
namespace {

using pipe::BufferAccess;
using pipe::Map;

constexpr size_t shared_storage_size = 64 << 10;
constexpr size_t stream_size = 256 << 10;
// The sizes up to which a busy buffer is given new storage in preference to:
constexpr size_t limit_for_sharing = 4 << 10;  // storage of its own
constexpr size_t limit_for_cpu_copy = 4 << 10; // a staged write
constexpr size_t limit_for_move = 1 << 20;     // a wait, or the end of a render pass

} // namespace

VkCommandBuffer Context::begin_transfer(const Operand& dst, const Operand* src) {
    if (recorder_.is_unused(dst) && (!src || recorder_.is_unused(*src)))
        return recorder_.begin_transfer(Batch::setup, dst, src);
    end_pass();
    return recorder_.begin_transfer(Batch::main, dst, src);
}

void Context::copy_memory(const Location& dst, const Location& src, size_t size) {
    const Operand source(*src.storage);
    const VkBufferCopy region{src.offset, dst.offset, size};
    vkCmdCopyBuffer(begin_transfer(*dst.storage, &source), src.handle, dst.handle, 1, &region);
}

void Context::replace_storage(Buffer& buffer) {
    dirty_ |= buffer.bound_as();
    if (buffer.size > limit_for_sharing) {
        const Ref<Storage> storage = recorder_.make_storage(buffer.size, buffer.placement());
        storage->needs_zeros = storage->allocation.is_fresh;
        return buffer.move_to(Location(*storage));
    }
    if (!orphan_storage_ || orphan_storage_used_ + buffer.size > shared_storage_size) {
        orphan_storage_ = recorder_.make_storage(shared_storage_size, Placement::upload);
        orphan_storage_->needs_zeros = orphan_storage_->allocation.is_fresh;
        orphan_storage_->initialize();
        orphan_storage_used_ = 0;
    }
    buffer.move_to(Location(*orphan_storage_) + orphan_storage_used_);
    orphan_storage_used_ += align_up(buffer.size, binding_alignment_);
}

void Context::discard_buffer(pipe::Buffer& discarded) {
    Buffer& buffer = downcast(discarded);
    if (buffer.access == BufferAccess::persistent || !buffer.has_contents(0, buffer.size))
        return;
    if (!buffer.location.storage->is_idle())
        replace_storage(buffer);
    // A bound storage buffer regains contents when it is bound again.
    dirty_ |= buffer.bound_as();
    buffer.drop_contents();
    flush_if_large();
}

bool Context::is_writable_now(const Buffer& buffer, size_t offset, size_t size) const {
    return buffer.location.data && (!buffer.has_contents(offset, size) || buffer.location.storage->is_idle());
}

// Gives a busy buffer fresh storage with the same contents, if the CPU can do that cheaply.
bool Context::move_contents_by_cpu(Buffer& buffer, size_t limit) {
    const Location old = buffer.location;
    if (buffer.size > limit || buffer.access == BufferAccess::persistent || !old.data || !old.is_cached() ||
        old.storage->is_being_written())
        return false;
    const Ref<Storage> kept(old.storage);
    replace_storage(buffer);
    buffer.location.storage->needs_zeros.store(false, std::memory_order_relaxed);
    std::memcpy(buffer.location.data, old.data, buffer.size);
    return true;
}

// Rather than end a render pass, gives the buffer new storage that has all but the range that is to be
// written. The main part has only read the old storage, so the copy can be made ahead of that part.
bool Context::move_around(Buffer& buffer, size_t offset, size_t size) {
    const Location old = buffer.location;
    if (!pass_.is_begun() || recorder_.is_unused(*old.storage) || buffer.size > limit_for_move ||
        buffer.access == BufferAccess::persistent || old.storage->written_in_order.may_be(recorder_.serial()))
        return false;
    const Ref<Storage> storage = recorder_.make_storage(buffer.size, buffer.placement());
    const Operand source(*old.storage);
    const Location moved(*storage);
    for (const auto& [first, end] : {std::pair(size_t{0}, offset), {offset + size, buffer.size}}) {
        if (const VkBufferCopy kept{old.offset + first, moved.offset + first, end - first}; kept.size != 0)
            vkCmdCopyBuffer(recorder_.begin_transfer(Batch::setup, *storage, &source), old.handle,
                            moved.handle, 1, &kept);
    }
    buffer.move_to(moved);
    buffer.add_contents(0, buffer.size);
    dirty_ |= buffer.bound_as();
    return true;
}

void Context::write_staged(Buffer& buffer, size_t offset, const Location& staged, size_t size) {
    const VkBufferCopy region{staged.offset, buffer.location.offset + offset, size};
    vkCmdCopyBuffer(begin_transfer(*buffer.location.storage, nullptr), staged.handle, buffer.location.handle,
                    1, &region);
    buffer.add_contents(offset, size);
    flush_if_large();
}

void Context::write_buffer(pipe::Buffer& written, size_t offset, size_t size, const void* data) {
    Buffer& buffer = downcast(written);
    if (size == buffer.size) {
        discard_buffer(buffer);
        buffer.location.storage->needs_zeros.store(false, std::memory_order_relaxed);
    }
    if (is_writable_now(buffer, offset, size) || move_contents_by_cpu(buffer, limit_for_cpu_copy)) {
        buffer.location.storage->initialize();
        std::memcpy(buffer.location.data + offset, data, size);
        return buffer.add_contents(offset, size);
    }
    if (move_around(buffer, offset, size) && buffer.location.data) {
        std::memcpy(buffer.location.data + offset, data, size);
        return flush_if_large();
    }
    const Location staged = recorder_.allocate(size, 16);
    std::memcpy(staged.data, data, size);
    write_staged(buffer, offset, staged, size);
}

void Context::copy_buffer(pipe::Buffer& dst, size_t dst_offset, pipe::Buffer& src, size_t src_offset,
                          size_t size) {
    copy_memory(downcast(dst).location + dst_offset, downcast(src).location + src_offset, size);
    downcast(dst).add_contents(dst_offset, size);
    downcast(src).add_contents(src_offset, size);
}

void Context::wait_for_writes(const Storage& storage) {
    if (storage.is_being_written())
        gpu_.queue.retire();
    if (storage.is_being_written())
        finish();
}

Location Context::readback_memory(Ref<Storage>& kept, size_t size) {
    if (!kept || kept->allocation.size < size || kept->allocation.size > std::max(size * 4, stream_size))
        kept = make_ref<Storage>(gpu_, size, Placement::readback);
    return Location(*kept);
}

const std::byte* Context::read_buffer(pipe::Buffer& read, size_t offset, size_t size) {
    const Location place = downcast(read).location + offset;
    if (place.data) {
        place.storage->initialize();
        wait_for_writes(*place.storage);
        return place.data;
    }
    const Location copy = readback_memory(read_back_, size);
    copy_memory(copy, place, size);
    finish();
    return copy.data;
}

std::byte* Context::map_buffer(pipe::Buffer& mapped, size_t offset, size_t size, pipe::MapFlags flags) {
    Buffer& buffer = downcast(mapped);
    const bool is_persistent = buffer.access == BufferAccess::persistent;
    if (flags.has(Map::discard_range) && size == buffer.size && !flags.has(Map::unsynchronized))
        discard_buffer(buffer);
    const bool keeps_contents = flags.has(Map::read) || !flags.has(Map::discard_range);

    Ref<Storage> staging;
    // The program cannot know of our own queued writes, so even an unsynchronised mapping respects them.
    const bool is_quiet = is_persistent || !buffer.location.storage->is_being_written();
    if (buffer.location.data &&
        (is_writable_now(buffer, offset, size) || (flags.has(Map::unsynchronized) && is_quiet))) {
        // Nothing is in the way.
    } else if (buffer.location.data && !flags.has(Map::write)) {
        wait_for_writes(*buffer.location.storage);
    } else if (buffer.location.data && (keeps_contents || is_persistent)) {
        gpu_.queue.retire();
        if (!buffer.location.storage->is_idle() && !move_contents_by_cpu(buffer, limit_for_move))
            finish();
    } else {
        staging = recorder_.make_storage(size, keeps_contents ? Placement::readback : Placement::upload);
        if (keeps_contents) {
            copy_memory(Location(*staging), buffer.location + offset, size);
            finish();
        }
    }

    buffer.mapping = {offset, size, flags, staging};
    if (staging)
        return Location(*staging).data;
    buffer.location.storage->initialize();
    if (flags.has(Map::write))
        buffer.add_contents(offset, size);
    return buffer.location.data + offset;
}

void Context::flush_mapped_range(pipe::Buffer& mapped, size_t offset, size_t size) {
    Buffer& buffer = downcast(mapped);
    if (const Ref<Storage>& staging = buffer.mapping.staging) {
        recorder_.batch().held.emplace_back(staging);
        move_around(buffer, buffer.mapping.offset + offset, size);
        write_staged(buffer, buffer.mapping.offset + offset, Location(*staging) + offset, size);
    }
}

void Context::unmap_buffer(pipe::Buffer& mapped) {
    Buffer::Mapping& mapping = downcast(mapped).mapping;
    if (mapping.flags.has(Map::write) && !mapping.flags.has(Map::explicit_flush))
        flush_mapped_range(mapped, 0, mapping.size);
    mapping = {};
}

pipe::StreamSlice Context::stream(size_t size, size_t alignment) {
    size_t offset = align_up(stream_used_, alignment);
    if (streams_.empty() || offset + size > streams_.back()->size) [[unlikely]] {
        streams_.push_back(make_ref<Buffer>(gpu_, std::max(size, stream_size), BufferAccess::write));
        streams_.back()->location.storage->needs_zeros =
            streams_.back()->location.storage->allocation.is_fresh;
        streams_.back()->location.storage->initialize();
        offset = 0;
        // Earlier buffers can go only after the draw that they may have been filled for.
        streamed_bytes_ += streams_.back()->size;
        if (streamed_bytes_ > most_bytes_in_batch)
            recorder_.draws_left = 1;
    }
    stream_used_ = offset + size;
    Buffer& buffer = *streams_.back();
    return {&buffer, offset, buffer.location.data + offset};
}

} // namespace tepui::zink
