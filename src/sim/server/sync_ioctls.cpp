// The ioctls of sync objects.
#include "sim/server/kernel.hpp"

#include <drm.h>

#include <optional>

namespace tepui::sim {
namespace {

constexpr uint32_t wait_all = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
constexpr uint32_t wait_for_submit = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;
constexpr uint32_t wait_available = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;

std::vector<uint64_t> read_points(const Call& call, uint64_t address, uint32_t count) {
    return address ? call.array<uint64_t>(address, count) : std::vector<uint64_t>(count);
}

} // namespace

std::vector<std::shared_ptr<SyncObject>> File::sync_array(Call& call, uint64_t address,
                                                          uint32_t count) const {
    require(count != 0);
    std::vector<std::shared_ptr<SyncObject>> objects;
    for (uint32_t handle : call.array<uint32_t>(address, count))
        objects.push_back(sync_objects_.get(handle, ENOENT));
    return objects;
}

Fence File::find_fence(Call& call, uint32_t handle, uint64_t point, uint32_t flags) {
    constexpr int64_t patience = 5'000'000'000;
    const auto object = sync_objects_.get(handle, ENOENT);
    if (flags & wait_for_submit)
        require(call.wait_until(monotonic_time() + patience, [&] { return object->find(point); }), ETIME);
    require(object->find(point));
    return *object->find(point);
}

// Returns the index of the first that is done.
uint32_t File::wait(Call& call, uint64_t handles, uint64_t points_address, uint32_t count, uint32_t flags,
                    int64_t deadline) {
    const auto objects = sync_array(call, handles, count);
    const auto points = read_points(call, points_address, count);
    std::vector<std::optional<Fence>> fences(count); // once found, a fence is kept even if it is replaced
    uint32_t first = count;
    const auto done = [&] {
        uint32_t signalled = 0;
        for (uint32_t i = 0; i < count; ++i) {
            if (const Fence* fence = fences[i] ? nullptr : objects[i]->find(points[i]))
                fences[i] = *fence;
            require(fences[i] || flags & (wait_for_submit | wait_available));
            if (fences[i] && (flags & wait_available || fences[i]->has_signalled()) && signalled++ == 0)
                first = i;
        }
        return signalled >= (flags & wait_all ? count : 1);
    };
    require(call.wait_until(deadline, done), ETIME);
    return first;
}

void File::export_sync(Call& call) {
    auto& exported = call.argument<drm_syncobj_handle>();
    require(exported.pad == 0 && !(exported.flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE));
    call.give(exported.flags ? kernel_.exports.add(find_fence(call, exported.handle, 0, 0))
                             : kernel_.exports.add(sync_objects_.get(exported.handle, EINVAL)),
              &exported.fd);
}

void File::import_sync(Call& call) {
    auto& imported = call.argument<drm_syncobj_handle>();
    require(imported.pad == 0 && !(imported.flags & ~DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE));
    const Inode inode = call.file(imported.fd);
    if (imported.flags) {
        auto fence = kernel_.exports.find<Fence>(inode);
        sync_objects_.get(imported.handle, ENOENT)->set(0, std::move(fence));
    } else {
        imported.handle = sync_objects_.add(kernel_.exports.find<std::shared_ptr<SyncObject>>(inode));
    }
}

void File::sync_ioctl(Call& call) {
    switch (call.number()) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): {
        auto& create = call.argument<drm_syncobj_create>();
        require(!(create.flags & ~DRM_SYNCOBJ_CREATE_SIGNALED));
        auto object = std::make_shared<SyncObject>();
        if (create.flags)
            object->set(0, {});
        create.handle = sync_objects_.add(std::move(object));
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
        require(call.argument<drm_syncobj_destroy>().pad == 0);
        return sync_objects_.remove(call.argument<drm_syncobj_destroy>().handle);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): return export_sync(call);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): {
        auto& asked = call.argument<drm_syncobj_wait>();
        require(!(asked.flags & ~(wait_all | wait_for_submit)));
        asked.first_signaled =
            wait(call, asked.handles, 0, asked.count_handles, asked.flags, asked.timeout_nsec);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): {
        auto& asked = call.argument<drm_syncobj_timeline_wait>();
        require(!(asked.flags & ~(wait_all | wait_for_submit | wait_available)));
        asked.first_signaled =
            wait(call, asked.handles, asked.points, asked.count_handles, asked.flags, asked.timeout_nsec);
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY): {
        const auto& timelines = call.argument<drm_syncobj_timeline_array>();
        require(!(timelines.flags & ~DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED));
        std::vector<uint64_t> points;
        for (const auto& object : sync_array(call, timelines.handles, timelines.count_handles))
            points.push_back(object->last_point(timelines.flags == 0));
        return call.copy_out(timelines.points, points.data(), points.size() * sizeof(uint64_t));
    }
    default: change_sync(call); return kernel_.monitor.changed.notify_all();
    }
}

void File::change_sync(Call& call) {
    const auto& array = call.argument<drm_syncobj_array>();
    switch (call.number()) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): return import_sync(call);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET):
        require(array.pad == 0);
        for (const auto& object : sync_array(call, array.handles, array.count_handles))
            object->reset();
        return;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL):
        require(array.pad == 0);
        for (const auto& object : sync_array(call, array.handles, array.count_handles))
            object->set(0, {});
        return;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL): {
        const auto& timelines = call.argument<drm_syncobj_timeline_array>();
        require(timelines.flags == 0);
        const auto objects = sync_array(call, timelines.handles, timelines.count_handles);
        const auto points = read_points(call, timelines.points, timelines.count_handles);
        for (size_t i = 0; i < objects.size(); ++i)
            objects[i]->set(points[i], {});
        return;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER): {
        const auto& transfer = call.argument<drm_syncobj_transfer>();
        require(transfer.pad == 0);
        const auto target = sync_objects_.get(transfer.dst_handle, ENOENT);
        return target->set(transfer.dst_point,
                           find_fence(call, transfer.src_handle, transfer.src_point, transfer.flags));
    }
    default: throw Refusal{EACCES}; // what a render node says to the display's ioctls
    }
}

} // namespace tepui::sim
