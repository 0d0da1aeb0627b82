#include "sim/server/exports.hpp"

#include "util/text.hpp"

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

namespace tepui::sim {

UniqueFd Exports::add(std::shared_ptr<Buffer> buffer, bool writable) {
    forget_closed();
    require(buffer->exportable, EPERM);
    // Opened anew and locked, so that the lock tells whether anybody still has it.
    UniqueFd file(open(fmt::format("/proc/self/fd/{}", buffer->descriptor()).c_str(),
                       (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC));
    require(file && flock(file.get(), LOCK_SH | LOCK_NB) == 0, EMFILE);
    entries_[inode_of(file.get())].object = std::move(buffer);
    return file;
}

UniqueFd Exports::add(std::shared_ptr<SyncObject> object) {
    return add_pipe(std::move(object));
}

UniqueFd Exports::add(Fence fence) {
    UniqueFd file = add_pipe(std::move(fence));
    announce_signals();
    return file;
}

UniqueFd Exports::add_pipe(Object object) {
    forget_closed();
    int ends[2];
    require(pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0, EMFILE);
    entries_[inode_of(ends[0])] = {std::move(object), UniqueFd(ends[1])};
    return UniqueFd(ends[0]);
}

void Exports::announce_signals() {
    for (auto& [inode, entry] : entries_) {
        const Fence* fence = std::get_if<Fence>(&entry.object);
        if (fence && !entry.announced && fence->has_signalled())
            entry.announced = write(entry.pipe.get(), "", 1) == 1;
    }
}

void Exports::forget_closed() {
    std::erase_if(entries_, [](const auto& item) {
        if (const auto* buffer = std::get_if<std::shared_ptr<Buffer>>(&item.second.object)) {
            const int file = (*buffer)->descriptor();
            return flock(file, LOCK_EX | LOCK_NB) == 0 && flock(file, LOCK_UN) == 0;
        }
        pollfd pipe{item.second.pipe.get(), 0, 0};
        return poll(&pipe, 1, 0) > 0;
    });
}

void Exports::sync_file_ioctl(Inode inode, Call& call) {
    auto fence = find<Fence>(inode, ENOTTY);
    if (call.number() == _IOC_NR(SYNC_IOC_MERGE)) {
        auto& merge = call.argument<sync_merge_data>();
        require(merge.flags == 0 && merge.pad == 0);
        fence.merge(find<Fence>(call.file(merge.fd2), ENOENT));
        return call.give(add(std::move(fence)), &merge.fence);
    }
    require(call.number() == _IOC_NR(SYNC_IOC_FILE_INFO), ENOTTY);
    auto& info = call.argument<sync_file_info>();
    require(info.flags == 0 && info.pad == 0);
    info.status = !fence.has_signalled() ? 0 : fence.error() ? -fence.error() : 1;
    const sync_fence_info only{"gpu", "tepui", info.status};
    if (std::exchange(info.num_fences, 1) != 0)
        call.copy_out(info.sync_fence_info, &only, sizeof only);
}

void Exports::dma_buf_ioctl(Inode inode, Call& call) {
    const auto buffer = find<std::shared_ptr<Buffer>>(inode, ENOTTY);
    const auto conflicts = [&](uint64_t flags, uint64_t others_allowed) {
        require(flags & DMA_BUF_SYNC_RW && !(flags & ~(DMA_BUF_SYNC_RW | others_allowed)));
        return flags & DMA_BUF_SYNC_WRITE ? buffer->users : buffer->writers;
    };
    switch (call.number()) {
    case _IOC_NR(DMA_BUF_IOCTL_SYNC): {
        const uint64_t flags = call.argument<dma_buf_sync>().flags;
        const Fence fence = conflicts(flags, DMA_BUF_SYNC_END);
        call.wait_until(INT64_MAX, [&] { return flags & DMA_BUF_SYNC_END || fence.has_signalled(); });
        return;
    }
    case _IOC_NR(DMA_BUF_IOCTL_EXPORT_SYNC_FILE): {
        auto& exported = call.argument<dma_buf_export_sync_file>();
        return call.give(add(conflicts(exported.flags, 0)), &exported.fd);
    }
    case _IOC_NR(DMA_BUF_IOCTL_IMPORT_SYNC_FILE): {
        const auto& imported = call.argument<dma_buf_import_sync_file>();
        conflicts(imported.flags, 0);
        const auto fence = find<Fence>(call.file(imported.fd));
        buffer->users.merge(fence);
        if (imported.flags & DMA_BUF_SYNC_WRITE)
            buffer->writers.merge(fence);
        return;
    }
    default: throw Refusal{ENOTTY};
    }
}

} // namespace tepui::sim
