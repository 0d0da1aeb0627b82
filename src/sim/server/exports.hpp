// The descriptors by which objects pass between processes. A dma-buf is the buffer's own memory file; a sync
// file is a pipe that becomes readable. Each keeps its object alive until the last copy is closed.
#pragma once

#include "sim/server/objects.hpp"

#include <variant>

namespace tepui::sim {

class Exports {
public:
    UniqueFd add(std::shared_ptr<Buffer> buffer, bool writable);
    UniqueFd add(std::shared_ptr<SyncObject> object);
    UniqueFd add(Fence fence);

    // T is one of the three types above.
    template <class T>
    T find(Inode inode, int error = EINVAL) const {
        const auto found = entries_.find(inode);
        require(found != entries_.end() && std::holds_alternative<T>(found->second.object), error);
        return std::get<T>(found->second.object);
    }

    void sync_file_ioctl(Inode inode, Call& call);
    void dma_buf_ioctl(Inode inode, Call& call);

    void announce_signals();
    void forget_closed();

private:
    using Object = std::variant<std::shared_ptr<Buffer>, std::shared_ptr<SyncObject>, Fence>;
    struct Entry {
        Object object;
        UniqueFd pipe;
        bool announced = false;
    };

    UniqueFd add_pipe(Object object);

    std::map<Inode, Entry> entries_;
};

} // namespace tepui::sim
