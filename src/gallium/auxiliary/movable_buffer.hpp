// What a driver notes of a buffer in order to write to it, or give it new storage, without waiting.
#pragma once

#include "gallium/pipe/state.hpp"

namespace tepui::aux {

class MovableBuffer : public pipe::Buffer {
public:
    using pipe::Buffer::Buffer;

    // The span of bytes that anything has written. Nothing can depend on those outside it.
    bool has_contents(size_t offset, size_t length) const {
        return offset < end_ && offset + length > begin_;
    }
    void add_contents(size_t offset, size_t length) {
        ++version_;
        if (offset < begin_)
            begin_ = offset;
        if (offset + length > end_)
            end_ = offset + length;
    }
    void drop_contents() {
        begin_ = SIZE_MAX;
        end_ = 0;
    }

    // Changes with each write that is noted, and is never that of another buffer.
    uint64_t version() const { return version_; }

    // The groups to bind again when the buffer moves.
    pipe::DirtyMask bound_as() const { return bound_as_.load(std::memory_order_relaxed); }
    void note_bound_as(pipe::Dirty group) {
        if (!bound_as().has(group))
            bound_as_.store(bound_as() | group, std::memory_order_relaxed);
    }

private:
    static uint64_t first_version() {
        static std::atomic<uint64_t> buffers = 0;
        return buffers.fetch_add(1, std::memory_order_relaxed) << 32;
    }

    uint64_t version_ = first_version();
    size_t begin_ = SIZE_MAX;
    size_t end_ = 0;
    std::atomic<pipe::DirtyMask> bound_as_;
};

} // namespace tepui::aux
