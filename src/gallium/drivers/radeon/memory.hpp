// Buffer objects of libdrm_amdgpu.
#pragma once

#include "gallium/drivers/radeon/connection.hpp"
#include "gallium/native/memory.hpp"

namespace tepui::radeon {

using native::Heap;
using native::Place;
using native::Storage;

// Constructors throw std::bad_alloc.
class Block final : public native::Block {
public:
    Block(const Connection& connection, Heap heap, uint64_t bytes);
    // Takes over an imported buffer object.
    Block(const Connection& connection, amdgpu_bo_handle imported, uint64_t bytes);
    ~Block() override;

    static amdgpu_bo_handle object_of(const Storage& storage) {
        return static_cast<const Block*>(storage.block)->object();
    }

private:
    amdgpu_bo_handle object() const { return object_.get(); }
    void place(const Connection& connection);

    Owned<amdgpu_va_handle, amdgpu_va_range_free> addresses_;
    Owned<amdgpu_bo_handle, amdgpu_bo_free> object_;
};

class Memory final : public native::Memory {
public:
    explicit Memory(Ref<Connection> connection) : connection_(std::move(connection)) {}
    ~Memory() override { drop_blocks(); }

    Heap heap_for(pipe::BufferAccess access) const override;

private:
    Heap home_of(Heap heap) const override { return heap == Heap::code ? Heap::mappable : heap; }
    std::unique_ptr<native::Block> make_block(Heap heap, uint64_t needed, uint64_t wanted) override;
    std::unique_ptr<native::Block> import_block(int fd) override;

    const Ref<Connection> connection_;
};

} // namespace tepui::radeon
