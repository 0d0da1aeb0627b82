// Sends ioctl and mmap calls on the node, its sync files and its dma-bufs to the server.
#include "sim/node/client.hpp"

#include <drm.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

namespace tepui::sim {
namespace {

// The type of file that stands in for the one that an ioctl is meant for.
mode_t stand_in_for(uint32_t request) {
    switch (_IOC_TYPE(request)) {
    case DRM_IOCTL_BASE: return S_IFSOCK;
    case SYNC_IOC_MAGIC: return S_IFIFO;
    case DMA_BUF_BASE: return S_IFREG;
    default: return 0;
    }
}

bool has_type(int descriptor, mode_t type, Inode& inode) {
    struct stat64 status {};
    if (type == 0 || !root_folder() || TEPUI_NEXT(fstat64)(descriptor, &status) != 0)
        return false;
    inode = {status.st_dev, status.st_ino};
    return (status.st_mode & S_IFMT) == type;
}

} // namespace
} // namespace tepui::sim

using namespace tepui::sim;

TEPUI_EXPORT int ioctl(int descriptor, unsigned long full_request, ...) {
    va_list list;
    va_start(list, full_request);
    void* argument = va_arg(list, void*);
    va_end(list);

    const auto request = static_cast<uint32_t>(full_request);
    Inode file{};
    if (!has_type(descriptor, stand_in_for(request), file))
        return TEPUI_NEXT(ioctl)(descriptor, full_request, argument);
    const size_t size = _IOC_SIZE(request);
    if (call_server(Message::Kind::ioctl, file, request, argument, _IOC_DIR(request) & _IOC_WRITE ? size : 0,
                    _IOC_DIR(request) & _IOC_READ ? size : 0) != 0)
        return -1;
    if (const auto* exported = static_cast<const drm_prime_handle*>(argument);
        request == DRM_IOCTL_PRIME_HANDLE_TO_FD && !(exported->flags & DRM_CLOEXEC))
        fcntl(exported->fd, F_SETFD, 0);
    return 0;
}

TEPUI_EXPORT void* mmap64(void* address, size_t size, int protection, int flags, int descriptor,
                          off64_t offset) {
    const auto next = TEPUI_NEXT(mmap64);
    Inode file{};
    if (flags & MAP_ANONYMOUS || !has_type(descriptor, S_IFSOCK, file) || !is_node(descriptor))
        return next(address, size, protection, flags, descriptor, offset);
    MapArgument argument{static_cast<uint64_t>(offset), size, -1};
    if (call_server(Message::Kind::mmap, file, 0, &argument, sizeof argument, sizeof argument) != 0)
        return MAP_FAILED;
    void* mapped = next(address, size, protection, flags, argument.descriptor, 0);
    const int saved = errno;
    close(argument.descriptor);
    errno = saved;
    return mapped;
}

TEPUI_EXPORT void* mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    return mmap64(address, size, protection, flags, descriptor, offset);
}
