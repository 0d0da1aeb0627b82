// The GPU memory that glVertex writes to, so that no vertex is copied. The CPU may be slow to read it, which
// it does only when a batch outgrows its buffer or gains an attribute.
#pragma once

#include "gl/legacy/batch.hpp"
#include "util/lanes.hpp"

#include <cstring>

namespace tepui::gl {

class VertexStream {
public:
    // Starts an empty batch, with room for at least `count` vertices.
    void open(pipe::Screen& screen, pipe::Context& pipe, uint64_t attributes, size_t count = 1);
    // Lays the batch out again, with room for more. Its vertices take new attributes from `current`.
    void reopen(pipe::Screen& screen, pipe::Context& pipe, uint64_t attributes, const CurrentValues& current);

    bool has_room() const { return next_ <= last_; }
    // Whether the batch had better end, so that the next can have a new buffer.
    bool is_nearly_full() const { return next_ > high_mark_; }
    pipe::VertexBuffer place() const { return {buffer_.get(), static_cast<size_t>(first_ - start_)}; }

    // There is room. Short vertices take no loop, since a taken branch costs as much as all the rest.
    [[gnu::always_inline]] void append(Lanes<float, 4> position, const CurrentValues& current) {
        std::byte* const out = next_;
        const size_t stride = stride_;
        const auto value = [&](size_t i) {
            Lanes<float, 4> held;
            std::memcpy(&held, reinterpret_cast<const std::byte*>(&current) + sources_[i], size);
            return held;
        };
        const auto put = [&](size_t i, Lanes<float, 4> given) { std::memcpy(out + i * size, &given, size); };
        const Lanes<float, 4> second = value(1); // before any store, which it might have to wait for
        next_ += stride;
        ++batch.vertex_count;
        __builtin_prefetch(out + 1024, 1);
        put(0, position);
        put(1, second);
        if (stride <= 2 * size) [[likely]]
            return;
        put(2, value(2));
        put(3, value(3));
        for (size_t i = 4; i * size < stride; ++i)
            put(i, value(i));
    }
    void append(std::span<const std::byte> vertices, uint32_t count) {
        next_ = std::ranges::copy(vertices, next_).out;
        batch.vertex_count += count;
    }

    VertexBatch batch;

private:
    static constexpr size_t size = sizeof(AttributeValue);

    void make_room(pipe::Screen& screen, pipe::Context& pipe, size_t bytes);
    void start_vertices(uint64_t attributes);

    std::byte* next_ = nullptr;
    std::byte* last_ = nullptr; // where the widest vertex still fits
    std::byte* high_mark_ = nullptr;
    size_t stride_ = 0;
    std::array<uint16_t, attrib::count> sources_ = {}; // of each value of a vertex, in bytes
    std::byte* start_ = nullptr;
    std::byte* first_ = nullptr;
    Ref<pipe::Buffer> buffer_;
};

} // namespace tepui::gl
