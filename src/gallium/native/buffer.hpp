// Buffers, which move from storage to storage to avoid waits.
#pragma once

#include "gallium/auxiliary/movable_buffer.hpp"
#include "gallium/native/memory.hpp"

namespace tepui::native {

class Buffer final : public aux::MovableBuffer {
public:
    Buffer(size_t bytes, pipe::BufferAccess use, Storage& storage) : MovableBuffer(bytes, use) {
        move_to(storage);
    }

    const Place& place() const { return place_; }
    Storage& storage() const { return *place_.storage; }
    void move_to(const Place& place) {
        if (storage_ != place.storage)
            storage_ = place.storage;
        place_ = place;
    }
    bool can_move() const { return access != pipe::BufferAccess::persistent; }

    // What the program sees in place of a mapped range that the CPU can't, or shouldn't yet, write.
    struct StandIn {
        Ref<Storage> storage;
        size_t offset = 0;
        size_t size_to_flush = 0; // when it is unmapped
    } stand_in;

private:
    Place place_;
    Ref<Storage> storage_;
};

inline Buffer& downcast(pipe::Buffer& buffer) {
    return static_cast<Buffer&>(buffer);
}

} // namespace tepui::native
