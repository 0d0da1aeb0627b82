#include "drm/sync_object.hpp"

#include <linux/sync_file.h>
#include <xf86drm.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <new>

namespace tepui::drm {
namespace {

// The kernel takes a time on CLOCK_MONOTONIC, where 0 means not to wait.
int64_t deadline_after(uint64_t timeout_ns) {
    if (timeout_ns == 0)
        return 0;
    const int64_t now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    return now + static_cast<int64_t>(std::min<uint64_t>(timeout_ns, INT64_MAX - now));
}

} // namespace

SyncObject::SyncObject(int node, Start start) : node_(node) {
    if (drmSyncobjCreate(node, start == Start::signaled ? DRM_SYNCOBJ_CREATE_SIGNALED : 0, &handle_) != 0)
        throw std::bad_alloc();
}

SyncObject::~SyncObject() {
    drmSyncobjDestroy(node_, handle_);
}

SyncObject::Outcome SyncObject::wait(uint64_t timeout_ns) const {
    uint32_t handle = handle_;
    const int result = drmSyncobjWait(node_, &handle, 1, deadline_after(timeout_ns), 0, nullptr);
    if (result == 0)
        return Outcome::signaled;
    return result == -ETIME ? Outcome::timed_out : Outcome::failed;
}

bool SyncObject::has_error() const {
    const UniqueFd file = export_sync_file();
    sync_file_info info = {};
    return file && drmIoctl(file.get(), SYNC_IOC_FILE_INFO, &info) == 0 && info.status < 0;
}

UniqueFd SyncObject::export_sync_file() const {
    int fd = -1;
    return UniqueFd(drmSyncobjExportSyncFile(node_, handle_, &fd) == 0 ? fd : -1);
}

bool SyncObject::import_sync_file(int fd) const {
    return drmSyncobjImportSyncFile(node_, handle_, fd) == 0;
}

} // namespace tepui::drm
