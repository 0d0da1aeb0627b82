#include "drm/sync_file.hpp"

#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <xf86drm.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace tepui::drm {
namespace {

// A sync file is readable once it has signalled, and a dma-buf is writable once nobody uses it.
bool await(int fd, short event, uint64_t timeout_ns) {
    using namespace std::chrono;
    const auto end = steady_clock::now() + nanoseconds(std::min<uint64_t>(timeout_ns, INT64_MAX / 2));
    for (pollfd waited = {fd, event, 0};;) {
        const int64_t left = std::max(nanoseconds(end - steady_clock::now()).count(), int64_t{0});
        const timespec span = {static_cast<time_t>(std::min<int64_t>(left / std::nano::den, INT32_MAX)),
                               static_cast<long>(left % std::nano::den)};
        if (const int ready = ppoll(&waited, 1, &span, nullptr); ready >= 0 || errno != EINTR)
            return ready != 0;
    }
}

} // namespace

bool is_sync_file(int fd) {
    sync_file_info info = {};
    return drmIoctl(fd, SYNC_IOC_FILE_INFO, &info) == 0;
}

bool wait_for_sync_file(int fd, uint64_t timeout_ns) {
    return await(fd, POLLIN, timeout_ns);
}

UniqueFd users_of(int dma_buf) {
    dma_buf_export_sync_file users = {DMA_BUF_SYNC_RW, -1};
    return UniqueFd(drmIoctl(dma_buf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &users) == 0 ? users.fd : -1);
}

bool add_writer(int dma_buf, int sync_file) {
    dma_buf_import_sync_file writer = {DMA_BUF_SYNC_WRITE, sync_file};
    return drmIoctl(dma_buf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &writer) == 0;
}

void wait_for_users(int dma_buf) {
    const UniqueFd users = users_of(dma_buf);
    users ? await(users.get(), POLLIN, UINT64_MAX) : await(dma_buf, POLLOUT, UINT64_MAX);
}

} // namespace tepui::drm
