// Making, importing and mapping GBM's buffers.
#include "drm/sync_file.hpp"
#include "util/bits.hpp"
#include "wsi/buffer_ring.hpp"
#include "wsi/gbm/objects.hpp"

#include <xf86drm.h>

#include <cstring>

namespace tepui::wsi::gbm {
namespace {

constexpr uint32_t linear_usages = GBM_BO_USE_LINEAR | GBM_BO_USE_CURSOR | GBM_BO_USE_WRITE;

struct Mapping {
    pipe::Box box;
    bool is_written;
    std::vector<std::byte> rows;
};

// A separate display controller may need memory that is contiguous, which only it can allocate.
bool is_for_own_display(const Device& device, const BufferRequest& request) {
    return device.has_own_display && (request.usage & (GBM_BO_USE_SCANOUT | GBM_BO_USE_CURSOR)) != 0;
}

pipe::TextureDescription description_of(const Device& device, const BufferRequest& request) {
    return {.format = find_format(device, request.format)->format,
            .width = request.width,
            .height = request.height};
}

bool is_possible(const Device& device, const BufferRequest& request) {
    const uint32_t largest = device.screen->caps().max_texture_size;
    return find_format(device, request.format) && request.width - 1 < largest && request.height - 1 < largest;
}

std::optional<pipe::DmaBuf> allocate_on_display(const Device& device, const BufferRequest& request) {
    constexpr uint32_t row_alignment = 256; // the most that any of the GPUs asks for
    const uint32_t bytes = describe(description_of(device, request).format).block_bytes;
    // A tiler writes whole tiles.
    drm_mode_create_dumb made = {.height = align_up(request.height, 16U),
                                 .width = align_up(request.width, row_alignment / bytes),
                                 .bpp = 8 * bytes};
    if (drmIoctl(device.fd, DRM_IOCTL_MODE_CREATE_DUMB, &made) != 0)
        return std::nullopt;
    int fd = -1;
    const int failure =
        drmPrimeHandleToFD(device.fd, made.handle, DRM_CLOEXEC | DRM_RDWR, &fd) != 0 ? errno : 0;
    drmCloseBufferHandle(device.fd, made.handle);
    if (failure != 0) {
        errno = failure;
        return std::nullopt;
    }
    return pipe::DmaBuf{UniqueFd(fd), {pipe::PlaneLayout::linear, 0, made.pitch}};
}

void copy_rows(std::byte* to, size_t to_stride, const std::byte* from, size_t from_stride, size_t bytes,
               int32_t rows) {
    for (; rows > 0; --rows, to += to_stride, from += from_stride)
        std::memcpy(to, from, bytes);
}

} // namespace

const drm::Fourcc* find_format(const Device& device, uint32_t format) {
    const drm::Fourcc* found = drm::find_fourcc(format == GBM_BO_FORMAT_XRGB8888   ? GBM_FORMAT_XRGB8888
                                                : format == GBM_BO_FORMAT_ARGB8888 ? GBM_FORMAT_ARGB8888
                                                                                   : format);
    return found && !device.screen->modifiers(found->format).empty() ? found : nullptr;
}

std::optional<uint64_t> choose_modifier(const Device& device, const BufferRequest& request) {
    constexpr uint64_t linear = pipe::PlaneLayout::linear;
    if (!is_possible(device, request) || (request.usage & GBM_BO_USE_PROTECTED) != 0)
        return std::nullopt;
    const auto allows = [&](uint64_t modifier) {
        return std::ranges::count(request.modifiers, modifier) != 0;
    };
    if (request.modifiers.empty() || (request.usage & linear_usages) != 0 ||
        is_for_own_display(device, request)) {
        return request.modifiers.empty() || allows(linear) || allows(pipe::PlaneLayout::implicit)
                   ? std::optional(linear)
                   : std::nullopt;
    }
    return common_modifier(*device.screen, description_of(device, request).format, request.modifiers);
}

// A display controller may be unable to take a buffer that was never meant for it, which then has no handle.
Buffer::Buffer(Device& parent, const BufferRequest& request, pipe::DmaBuf shared, Ref<pipe::Texture> pixels)
    : gbm_bo{&parent, request.width, request.height, shared.layout.stride,
             find_format(parent, request.format)->code},
      owner(&parent), memory(std::move(shared)), texture(std::move(pixels)) {
    const std::lock_guard lock(owner->mutex);
    if (drmPrimeFDToHandle(owner->fd, memory.fd.get(), &handle.u32) == 0)
        ++owner->handle_users[handle.u32];
}

Buffer::~Buffer() {
    const std::lock_guard lock(owner->mutex);
    if (const auto users = owner->handle_users.find(handle.u32);
        users != owner->handle_users.end() && --users->second == 0) {
        drmCloseBufferHandle(owner->fd, handle.u32);
        owner->handle_users.erase(users);
    }
}

std::unique_ptr<Buffer> Buffer::create(Device& owner, const BufferRequest& request) {
    const std::optional<uint64_t> modifier = choose_modifier(owner, request);
    if (!modifier)
        return refuse(EINVAL);
    if (is_for_own_display(owner, request)) {
        std::optional<pipe::DmaBuf> memory = allocate_on_display(owner, request);
        return memory ? import(owner, request, std::move(*memory)) : nullptr;
    }
    std::optional<SharedFrame> frame = share_frame(*owner.screen, description_of(owner, request), *modifier);
    if (!frame)
        return refuse(ENOMEM);
    return std::make_unique<Buffer>(owner, request, std::move(frame->buffer), frame->texture);
}

std::unique_ptr<Buffer> Buffer::import(Device& owner, const BufferRequest& request, pipe::DmaBuf shared) {
    const Ref<pipe::Texture> texture =
        shared.fd && is_possible(owner, request)
            ? owner.screen->import_texture(description_of(owner, request), shared.fd.get(), shared.layout)
            : nullptr;
    if (!texture)
        return refuse(EINVAL);
    return std::make_unique<Buffer>(owner, request, std::move(shared), texture);
}

pipe::Context& Buffer::transfers() {
    if (!owner->context)
        owner->context = owner->screen->create_context();
    return *owner->context;
}

void Buffer::store(const pipe::Box& box, const std::byte* rows, size_t row_bytes) {
    const std::lock_guard lock(owner->mutex);
    const pipe::TextureRegion region = {texture.get(), 0, box};
    const pipe::Pixels pixels = transfers().upload(region);
    copy_rows(pixels.data, pixels.row_stride, rows, row_bytes,
              describe(texture->description.format).row_bytes(box.width), box.height);
    transfers().end_upload(region);
    transfers().fence()->wait(pipe::Fence::forever);
}

void* Buffer::map(const pipe::Box& box, uint32_t flags, uint32_t& row_bytes, void*& mapping) {
    if (std::min({box.x, box.y, box.width, box.height}) < 0 || int64_t{box.x} + box.width > width ||
        int64_t{box.y} + box.height > height)
        return refuse(EINVAL);
    row_bytes = describe(texture->description.format).row_bytes(box.width);
    auto copy = std::make_unique<Mapping>(box, (flags & GBM_BO_TRANSFER_WRITE) != 0,
                                          std::vector<std::byte>(size_t{row_bytes} * box.height));
    drm::wait_for_users(memory.fd.get()); // amdgpu doesn't order the contexts of one process
    const std::lock_guard lock(owner->mutex);
    const pipe::Pixels pixels = transfers().download({texture.get(), 0, box});
    copy_rows(copy->rows.data(), row_bytes, pixels.data, pixels.row_stride, row_bytes, box.height);
    mapping = copy.get();
    return copy.release()->rows.data();
}

void Buffer::unmap(void* mapping) {
    const std::unique_ptr<Mapping> copy(static_cast<Mapping*>(mapping));
    if (copy && copy->is_written)
        store(copy->box, copy->rows.data(), copy->rows.size() / copy->box.height);
}

// The bytes lie as in the buffer, and may stop short of its end.
bool Buffer::write(std::span<const std::byte> bytes) {
    if (memory.layout.modifier != pipe::PlaneLayout::linear || bytes.size() > size_t{stride} * height)
        return refuse(EINVAL);
    const auto rows = static_cast<int32_t>(bytes.size() / stride);
    const auto rest = static_cast<int32_t>(
        std::min<size_t>(bytes.size() % stride / describe(texture->description.format).block_bytes, width));
    if (rows != 0)
        store({.width = static_cast<int32_t>(width), .height = rows}, bytes.data(), stride);
    if (rest != 0)
        store({.y = rows, .width = rest}, bytes.data() + size_t{stride} * rows, stride);
    return true;
}

} // namespace tepui::wsi::gbm
