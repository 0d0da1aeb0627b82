// Buffer objects. All are in system memory, which the CPU writes through a combining buffer and reads slowly.
#pragma once

#include "gallium/drivers/panfrost/connection.hpp"
#include "gallium/native/memory.hpp"

#include <map>

namespace tepui::panfrost {

using native::Heap;
using native::Place;
using native::Storage;

class Memory final : public native::Memory {
public:
    // Throws std::bad_alloc.
    explicit Memory(Ref<Connection> opened);
    ~Memory() override { drop_blocks(); }

    Heap heap_for(pipe::BufferAccess) const override { return Heap::upload; }

    // The tiler's heap, which the kernel grows as the GPU touches it. It goes with the connection.
    static constexpr uint32_t tiler_heap_size = 128 << 20;
    kernel::CreateBuffer tiler_heap;
    const Ref<Connection> connection;

private:
    class Block;

    Heap home_of(Heap heap) const override { return heap == Heap::code ? heap : Heap::upload; }
    std::unique_ptr<native::Block> make_block(Heap heap, uint64_t needed, uint64_t wanted) override;
    std::unique_ptr<native::Block> import_block(int fd) override;

    // Importing a buffer that the file already has gives the same handle again.
    std::mutex handles_mutex_;
    std::map<uint32_t, unsigned> handle_users_;
};

} // namespace tepui::panfrost
