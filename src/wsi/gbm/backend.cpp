// The functions that libgbm calls, and the choice of a GPU for its descriptor.
#include "wsi/gbm/gbm.hpp"
#include "wsi/gbm/objects.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <xf86drm.h>

namespace tepui::wsi {
namespace gbm {
namespace {

constexpr uint32_t backend_version = 1;
constexpr char backend_name[] = "tepui";

Device& own(gbm_device* device) {
    return *static_cast<Device*>(device);
}
Buffer& own(gbm_bo* buffer) {
    return *static_cast<Buffer*>(buffer);
}

template <class Call>
auto guarded(Call call) -> decltype(call()) {
    try {
        return call();
    } catch (const std::bad_alloc&) {
        return refuse(ENOMEM);
    }
}

// Every format has one plane.
bool has_plane(int plane) {
    return plane == 0 || refuse(EINVAL);
}

std::unique_ptr<Buffer> import_from(Device& device, uint32_t type, const void* source) {
    if (type == GBM_BO_IMPORT_FD) {
        const auto& given = *static_cast<const gbm_import_fd_data*>(source);
        return Buffer::import(device, {given.width, given.height, given.format},
                              {UniqueFd::duplicate(given.fd), {.stride = given.stride}});
    }
    if (type != GBM_BO_IMPORT_FD_MODIFIER)
        return refuse(ENOSYS);
    const auto& given = *static_cast<const gbm_import_fd_modifier_data*>(source);
    if (given.num_fds != 1)
        return refuse(EINVAL);
    return Buffer::import(
        device, {given.width, given.height, given.format},
        {UniqueFd::duplicate(given.fds[0]),
         {given.modifier, static_cast<uint32_t>(given.offsets[0]), static_cast<uint32_t>(given.strides[0])}});
}

constexpr gbm_device functions = {
    .version = backend_version,
    .name = backend_name,
    .destroy = [](gbm_device* device) { own(device).release(); },
    .is_format_supported = [](gbm_device* device, uint32_t format, uint32_t usage) -> int {
        return choose_modifier(own(device), {1, 1, format, usage}).has_value();
    },
    .count_modifier_planes =
        [](gbm_device* device, uint32_t format, uint64_t modifier) {
            const drm::Fourcc* known = find_format(own(device), format);
            return known && std::ranges::count(own(device).screen->modifiers(known->format), modifier) != 0
                       ? 1
                       : -1;
        },
    .create_buffer = [](gbm_device* device, uint32_t width, uint32_t height, uint32_t format, uint32_t usage,
                        const uint64_t* modifiers, unsigned count) -> gbm_bo* {
        return guarded([&] {
            return Buffer::create(own(device), {width, height, format, usage, {modifiers, modifiers + count}})
                .release();
        });
    },
    .import_buffer = [](gbm_device* device, uint32_t type, void* source, uint32_t) -> gbm_bo* {
        return guarded([&] { return import_from(own(device), type, source).release(); });
    },
    .map =
        [](gbm_bo* buffer, uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t flags,
           uint32_t* stride, void** mapping) {
            const auto box = std::bit_cast<pipe::Box>(std::array{x, y, 0U, width, height, 1U});
            return guarded([&] { return own(buffer).map(box, flags, *stride, *mapping); });
        },
    .unmap =
        [](gbm_bo* buffer, void* mapping) {
            guarded([&] {
                own(buffer).unmap(mapping);
                return true;
            });
        },
    .write =
        [](gbm_bo* buffer, const void* data, size_t size) {
            return guarded([&] {
                return own(buffer).write({static_cast<const std::byte*>(data), size});
            })
                       ? 0
                       : -1;
        },
    .export_buffer =
        [](gbm_bo* buffer) { return UniqueFd::duplicate(own(buffer).memory.fd.get()).release(); },
    .count_planes = [](gbm_bo*) { return 1; },
    .plane_handle = [](gbm_bo* buffer,
                       int plane) { return has_plane(plane) ? buffer->handle : gbm_bo_handle{.s64 = -1}; },
    .export_plane =
        [](gbm_bo* buffer, int plane) {
            return has_plane(plane) ? UniqueFd::duplicate(own(buffer).memory.fd.get()).release() : -1;
        },
    .plane_stride = [](gbm_bo* buffer, int plane) { return has_plane(plane) ? buffer->stride : 0; },
    .plane_offset = [](gbm_bo* buffer,
                       int plane) { return has_plane(plane) ? own(buffer).memory.layout.offset : 0; },
    .modifier = [](gbm_bo* buffer) { return own(buffer).memory.layout.modifier; },
    .destroy_buffer = [](gbm_bo* buffer) { delete &own(buffer); },
    .create_surface =
        [](gbm_device* device, uint32_t width, uint32_t height, uint32_t format, uint32_t usage,
           const uint64_t* modifiers, unsigned count) {
            return guarded([&] {
                return create_surface(own(device),
                                      {width, height, format, usage, {modifiers, modifiers + count}});
            });
        },
    .lock_front_buffer = lock_front_buffer,
    .release_buffer = release_buffer,
    .has_free_buffers = has_free_buffers,
    .destroy_surface = destroy_surface,
};

bool is_node(int fd, const std::string& path) {
    struct stat opened = {}, named = {};
    return fstat(fd, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_rdev == named.st_rdev;
}

bool is_display_alone(int fd) {
    uint64_t has_dumb_buffers = 0;
    const std::unique_ptr<char, decltype(&std::free)> render_node(drmGetRenderDeviceNameFromFd(fd),
                                                                  std::free);
    return !render_node && drmGetCap(fd, DRM_CAP_DUMB_BUFFER, &has_dumb_buffers) == 0 &&
           has_dumb_buffers != 0;
}

// Null lets libgbm try its next backend.
gbm_device* create_device(int fd, uint32_t version) {
    const bool separate = is_display_alone(fd);
    for (const Ref<pipe::Device>& gpu : pipe::find_devices()) {
        if (version != backend_version || gpu->render_node.empty() ||
            !(separate || is_node(fd, gpu->render_node) || is_node(fd, gpu->primary_node)))
            continue;
        if (const Ref<pipe::Screen> screen = gpu->open(); screen && screen->caps().dma_buf) {
            const auto device = make_ref<Device>(functions, screen, gpu->render_node, separate);
            device->fd = fd;
            device->retain();
            return device.get();
        }
    }
    return refuse(ENODEV);
}

} // namespace

Device* Device::from(gbm_device* device) {
    return device->name == backend_name ? &own(device) : nullptr;
}

} // namespace gbm

void* gbm_backend_entry() {
    static gbm_backend backend = {gbm::backend_version, gbm::backend_name, [](int fd, uint32_t version) {
                                      return gbm::guarded([&] { return gbm::create_device(fd, version); });
                                  }};
    return &backend;
}

std::string gbm_render_node(void* device) {
    const gbm::Device* ours = gbm::Device::from(static_cast<gbm_device*>(device));
    return ours ? ours->render_node : "";
}

std::optional<GbmImage> gbm_image(void* buffer) {
    auto* given = static_cast<gbm_bo*>(buffer);
    if (!given || !gbm::Device::from(given->device))
        return std::nullopt;
    const pipe::DmaBuf& memory = gbm::own(given).memory;
    return GbmImage{given->format, given->width, given->height, memory.fd.get(), memory.layout};
}

} // namespace tepui::wsi
