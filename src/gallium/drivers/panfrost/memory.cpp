#include "gallium/drivers/panfrost/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include <bit>

namespace tepui::panfrost {
namespace {

// A shader's load may reach a little past the last storage.
constexpr uint64_t guard_bytes = 4096;
constexpr uint64_t usual_code_block = 256 << 10;

void check(bool has_worked) {
    if (!has_worked)
        throw std::bad_alloc();
}

} // namespace

class Memory::Block final : public native::Block {
public:
    Block(Memory& memory, uint64_t bytes) : native::Block(bytes), memory_(memory) {}

    ~Block() override {
        if (data)
            munmap(data, size);
        const std::lock_guard lock(memory_.handles_mutex_);
        if (const auto users = memory_.handle_users_.find(handle); users != memory_.handle_users_.end()) {
            if (--users->second != 0)
                return;
            memory_.handle_users_.erase(users);
        }
        if (handle != 0)
            drmCloseBufferHandle(memory_.connection->fd(), handle);
    }

    bool map() {
        kernel::MapBuffer request{.handle = handle};
        if (!memory_.connection->call(request))
            return false;
        void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.connection->fd(),
                            static_cast<off_t>(request.file_offset));
        data = mapped != MAP_FAILED ? static_cast<std::byte*>(mapped) : nullptr;
        return data != nullptr;
    }

private:
    bool advise(uint32_t advice) const {
        kernel::Advise request{.handle = handle, .advice = advice};
        return memory_.connection->call(request) && request.retained != 0;
    }
    void offer() noexcept override { advise(kernel::Advise::purgeable); }
    bool reclaim() noexcept override { return advise(kernel::Advise::needed); }

    Memory& memory_;
};

Memory::Memory(Ref<Connection> opened)
    : tiler_heap{.size = tiler_heap_size,
                 .flags = kernel::CreateBuffer::no_execute | kernel::CreateBuffer::heap},
      connection(std::move(opened)) {
    check(connection->call(tiler_heap));
}

// The kernel aligns code to its size, so a power of two never crosses the end of a segment.
std::unique_ptr<native::Block> Memory::make_block(Heap heap, uint64_t needed, uint64_t wanted) {
    const bool is_code = heap == Heap::code;
    const uint64_t size = is_code ? std::bit_ceil(std::max(needed, usual_code_block)) : wanted;
    check(size <= (is_code ? mali::code_segment : INT32_MAX));
    auto block = std::make_unique<Block>(*this, size);
    kernel::CreateBuffer request{.size = static_cast<uint32_t>(size + (is_code ? 0 : guard_bytes)),
                                 .flags = is_code ? 0 : kernel::CreateBuffer::no_execute};
    check(connection->call(request));
    block->handle = request.handle;
    block->address = request.address;
    check(block->map());
    const std::lock_guard lock(handles_mutex_);
    ++handle_users_[block->handle];
    return block;
}

std::unique_ptr<native::Block> Memory::import_block(int fd) {
    const off_t size = lseek(fd, 0, SEEK_END);
    if (size <= 0)
        return nullptr;
    auto block = std::make_unique<Block>(*this, size);
    {
        const std::lock_guard lock(handles_mutex_);
        if (drmPrimeFDToHandle(connection->fd(), fd, &block->handle) == 0)
            ++handle_users_[block->handle];
    }
    kernel::GetAddress request{.handle = block->handle};
    if (block->handle == 0 || !connection->call(request))
        return nullptr;
    block->address = request.address;
    block->map(); // its exporter may not allow that
    return block;
}

} // namespace tepui::panfrost
