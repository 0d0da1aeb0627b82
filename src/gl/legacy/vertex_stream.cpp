#include "gl/legacy/vertex_stream.hpp"

#include "gallium/pipe/screen.hpp"

namespace tepui::gl {
namespace {

constexpr size_t least_buffer_size = 256 << 10;
// A buffer keeps the size that long primitives gave it, up to this.
constexpr size_t largest_kept_size = 16 << 20;

} // namespace

void VertexStream::make_room(pipe::Screen& screen, pipe::Context& pipe, size_t bytes) {
    if (buffer_ && !is_nearly_full() && next_ + bytes <= last_)
        return;
    const size_t wanted = std::max({std::bit_ceil(bytes + sizeof(CurrentValues)), least_buffer_size,
                                    std::min(buffer_ ? buffer_->size : 0, largest_kept_size)});
    if (wanted > screen.caps().max_buffer_size)
        throw std::bad_alloc();
    const Ref<pipe::Buffer> buffer = buffer_ && buffer_->size == wanted
                                         ? buffer_
                                         : screen.create_buffer(wanted, pipe::BufferAccess::write);
    // If there is no new memory, the old stays where it is.
    pipe.discard_buffer(*buffer);
    if (buffer == buffer_)
        pipe.unmap_buffer(*buffer);
    next_ = start_ = pipe.map_buffer(*buffer, 0, wanted, {pipe::Map::write, pipe::Map::explicit_flush});
    buffer_ = buffer;
    last_ = start_ + wanted - sizeof(CurrentValues);
    high_mark_ = start_ + wanted / 4 * 3;
}

void VertexStream::start_vertices(uint64_t attributes) {
    first_ = next_;
    if (attributes == batch.attributes && stride_ != 0)
        return;
    batch.attributes = attributes;
    stride_ = 0;
    for (const unsigned attribute : SetBits(attributes)) {
        sources_[stride_ / size] = attribute * size;
        stride_ += size;
    }
}

void VertexStream::open(pipe::Screen& screen, pipe::Context& pipe, uint64_t attributes, size_t count) {
    make_room(screen, pipe, count * size * std::popcount(attributes));
    start_vertices(attributes);
    batch.vertex_count = 0;
    batch.primitives.clear();
}

void VertexStream::reopen(pipe::Screen& screen, pipe::Context& pipe, uint64_t attributes,
                          const CurrentValues& current) {
    const std::vector<std::byte> old(first_, next_);
    const uint64_t had = batch.attributes;
    make_room(screen, pipe, (2 * size_t{batch.vertex_count} + 1) * size * std::popcount(attributes));
    start_vertices(attributes);
    for (size_t read = 0; read < old.size();) {
        for (const unsigned attribute : SetBits(attributes)) {
            const bool is_old = (had >> attribute & 1) != 0;
            std::memcpy(next_, is_old ? static_cast<const void*>(&old[read]) : &current[attribute], size);
            read += is_old ? size : 0;
            next_ += size;
        }
    }
}

} // namespace tepui::gl
