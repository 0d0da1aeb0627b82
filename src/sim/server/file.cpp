// The core DRM ioctls of a render node, but for sync objects.
#include "sim/server/kernel.hpp"

#include <drm.h>
#include <fcntl.h>

namespace tepui::sim {
namespace {

constexpr uint64_t first_map_offset = uint64_t{1} << 32, page_size = 4096;

void get_capability(drm_get_cap& capability) {
    switch (capability.capability) {
    case DRM_CAP_PRIME: capability.value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT; break;
    case DRM_CAP_TIMESTAMP_MONOTONIC:
    case DRM_CAP_SYNCOBJ:
    case DRM_CAP_SYNCOBJ_TIMELINE:
    case DRM_CAP_ADDFB2_MODIFIERS: capability.value = 1; break;
    default: throw Refusal{EINVAL};
    }
}

} // namespace

void File::version(Call& call) const {
    auto& version = call.argument<drm_version>();
    const auto give = [&](std::string_view text, const char* address, auto& length) {
        if (address)
            call.copy_out(reinterpret_cast<uintptr_t>(address), text.data(), std::min(length, text.size()));
        length = text.size();
    };
    version.version_major = kernel_.identity.major;
    version.version_minor = kernel_.identity.minor;
    version.version_patchlevel = 0;
    give(kernel_.identity.driver, version.name, version.name_len);
    give("0", version.date, version.date_len);
    give(kernel_.identity.description, version.desc, version.desc_len);
}

void File::ioctl(Call& call) {
    const unsigned number = call.number();
    if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END)
        return driver_ioctl(number - DRM_COMMAND_BASE, call);
    auto& prime = call.argument<drm_prime_handle>();
    switch (number) {
    case _IOC_NR(DRM_IOCTL_VERSION): return version(call);
    case _IOC_NR(DRM_IOCTL_GET_CAP): return get_capability(call.argument<drm_get_cap>());
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE): {
        const uint32_t handle = call.argument<drm_gem_close>().handle;
        closing(*buffers_.get(handle, EINVAL));
        return buffers_.remove(handle);
    }
    case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
        require(!(prime.flags & ~(DRM_CLOEXEC | DRM_RDWR)));
        return call.give(kernel_.exports.add(buffers_.get(prime.handle, ENOENT), prime.flags & DRM_RDWR),
                         &prime.fd);
    case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE): {
        const Inode inode = call.file(prime.fd);
        require(inode != Inode{}, EBADF);
        prime.handle = buffers_.find_or_add(kernel_.exports.find<std::shared_ptr<Buffer>>(inode));
        return;
    }
    default: return sync_ioctl(call);
    }
}

uint64_t File::map_offset(uint32_t handle) const {
    require(buffers_.get(handle, ENOENT)->mappable, EPERM);
    return first_map_offset + handle * page_size;
}

void File::mmap(Call& call) {
    auto& map = call.argument<MapArgument>();
    require(map.offset % page_size == 0);
    const auto buffer = buffers_.get((map.offset - first_map_offset) / page_size, EINVAL);
    require(map.size <= buffer->size());
    require(buffer->mappable, EPERM);
    call.give(UniqueFd(fcntl(buffer->descriptor(), F_DUPFD_CLOEXEC, 0)), &map.descriptor);
}

} // namespace tepui::sim
