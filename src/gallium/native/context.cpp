// Writing, reading and mapping buffers, without a wait or a barrier wherever that is possible.
#include "gallium/native/context.hpp"

#include "util/bits.hpp"

#include <cstring>

namespace tepui::native {
namespace {

using pipe::Map;

constexpr size_t small_buffer_size = 4 << 10; // such buffers share storages when they move
constexpr size_t largest_moved_for_map = 256 << 10;
constexpr size_t stream_size = 256 << 10;

} // namespace

void Context::replace_storage(Buffer& buffer) {
    dirty_ |= buffer.bound_as();
    if (buffer.size > small_buffer_size)
        return buffer.move_to(*queue_.allocate(queue_.memory->heap_for(buffer.access), buffer.size));
    const size_t size = align_up(buffer.size, 64);
    if (!small_buffers_.fits(size)) [[unlikely]]
        small_buffers_.renew(queue_, size);
    buffer.move_to(small_buffers_.take(size));
}

void Context::discard_buffer(pipe::Buffer& discarded) {
    Buffer& buffer = downcast(discarded);
    if (!buffer.can_move() || !buffer.has_contents(0, buffer.size))
        return;
    if (!buffer.storage().is_idle())
        replace_storage(buffer);
    dirty_ |= buffer.bound_as(); // so that a binding for writing gives it contents again
    buffer.drop_contents();
}

// Whether the CPU may write the range in place now, if need be by moving the buffer away from queued work.
bool Context::make_writable(Buffer& buffer, size_t offset, size_t size, size_t largest_moved) {
    const Place old = buffer.place();
    if (!old.data)
        return false;
    if (!buffer.has_contents(offset, size) || old.storage->is_idle())
        return true;
    if (buffer.size > std::max(largest_moved, cheap_move_) || !buffer.can_move() ||
        old.storage->is_being_written())
        return false;
    const Ref<Storage> kept(old.storage);
    replace_storage(buffer);
    std::memcpy(buffer.place().data, old.data, buffer.size);
    return true;
}

void Context::write_buffer(pipe::Buffer& written, size_t offset, size_t size, const void* data) {
    Buffer& buffer = downcast(written);
    if (size == buffer.size)
        discard_buffer(buffer);
    if (make_writable(buffer, offset, size, small_buffer_size))
        std::memcpy(buffer.place().data + offset, data, size);
    else
        write_memory(buffer.place() + offset, data, size);
    buffer.add_contents(offset, size);
}

void Context::wait_for_writes(const Storage& storage) {
    if (!storage.is_being_written())
        return;
    queue_.retire();
    if (storage.is_being_written())
        finish_with(storage);
}

Storage& Context::readback_storage(Ref<Storage>& kept, size_t size) {
    if (!kept || size > kept->size || kept->size > stream_size + 4 * size)
        kept = queue_.allocate(Heap::cached, size);
    return *kept;
}

const std::byte* Context::read_buffer(pipe::Buffer& read, size_t offset, size_t size) {
    const Place source = downcast(read).place() + offset;
    const Place readable = source.data ? source : readback_storage(read_back_, size);
    if (!source.data)
        copy_memory(readable, source, size);
    wait_for_writes(*readable.storage);
    return readable.data;
}

std::byte* Context::map_buffer(pipe::Buffer& mapped, size_t offset, size_t size, pipe::MapFlags flags) {
    Buffer& buffer = downcast(mapped);
    const bool is_discarded = flags.has(Map::discard_range) && !flags.has(Map::read) && buffer.can_move();
    const bool is_synchronized = !flags.has(Map::unsynchronized);
    if (is_discarded && is_synchronized && size == buffer.size)
        discard_buffer(buffer);

    buffer.stand_in = {};
    if (!buffer.place().data ||
        (is_discarded && is_synchronized && !make_writable(buffer, offset, size, 0))) {
        const Ref<Storage> stand_in = queue_.allocate(is_discarded ? Heap::upload : Heap::cached, size);
        if (!is_discarded) {
            copy_memory(*stand_in, buffer.place() + offset, size);
            finish_with(*stand_in);
        }
        const bool flushes_all = flags.has(Map::write) && !flags.has(Map::explicit_flush);
        buffer.stand_in = {stand_in, offset, flushes_all ? size : 0};
        return stand_in->data;
    }

    // Even without synchronisation, the driver's own copies into the range must land first.
    if (buffer.has_contents(offset, size) && (is_synchronized || buffer.can_move()))
        wait_for_writes(buffer.storage());
    if (flags.has(Map::write)) {
        if (is_synchronized && !make_writable(buffer, offset, size, largest_moved_for_map))
            finish_with(buffer.storage());
        buffer.add_contents(offset, size);
    }
    return buffer.place().data + offset;
}

void Context::flush_mapped_range(pipe::Buffer& mapped, size_t offset, size_t size) {
    Buffer& buffer = downcast(mapped);
    const Buffer::StandIn& stand_in = buffer.stand_in;
    if (!stand_in.storage)
        return;
    copy_memory(buffer.place() + (stand_in.offset + offset), Place(*stand_in.storage) + offset, size);
    buffer.add_contents(stand_in.offset + offset, size);
}

void Context::unmap_buffer(pipe::Buffer& mapped) {
    Buffer::StandIn& stand_in = downcast(mapped).stand_in;
    if (stand_in.size_to_flush != 0)
        flush_mapped_range(mapped, 0, stand_in.size_to_flush);
    stand_in = {};
}

pipe::StreamSlice Context::stream(size_t size, size_t alignment) {
    if (std::exchange(has_drawn_, false) && streams_.size() > 1)
        streams_.erase(streams_.begin(), streams_.end() - 1);
    streamed_ = align_up(streamed_, alignment);
    if (streams_.empty() || streamed_ + size > streams_.back()->size) [[unlikely]] {
        const size_t bytes = std::max(size, stream_size);
        streams_.push_back(
            make_ref<Buffer>(bytes, pipe::BufferAccess::write, *queue_.allocate(Heap::upload, bytes)));
        streamed_ = 0;
    }
    const size_t offset = std::exchange(streamed_, streamed_ + size);
    return {streams_.back().get(), offset, streams_.back()->place().data + offset};
}

} // namespace tepui::native
