#pragma once
// The backend's devices and buffers. Each extends the structure that libgbm sees.

#include "drm/fourcc.hpp"
#include "gallium/pipe/context.hpp"
#include "gallium/pipe/screen.hpp"
#include "wsi/gbm/abi.hpp"

#include <map>
#include <mutex>

namespace tepui::wsi::gbm {

// `fd` is a node of the GPU, or else of a display controller that has none.
struct Device final : RefCounted, gbm_device {
    Device(const gbm_device& functions, Ref<pipe::Screen> opened, std::string node, bool separate)
        : gbm_device(functions), screen(std::move(opened)), render_node(std::move(node)),
          has_own_display(separate) {}

    // Null for another backend's.
    static Device* from(gbm_device* device);

    const Ref<pipe::Screen> screen;
    const std::string render_node;
    const bool has_own_display;
    std::mutex mutex; // guards the rest
    std::map<uint32_t, unsigned>
        handle_users;                       // the kernel gives a buffer one handle, however often it is asked
    std::unique_ptr<pipe::Context> context; // for mappings
};

struct BufferRequest {
    uint32_t width, height, format, usage;
    std::vector<uint64_t> modifiers; // none leaves the layout to be implied
};

// Functions that fail return nothing and set errno.
class Buffer final : public gbm_bo {
public:
    Buffer(Device& parent, const BufferRequest& request, pipe::DmaBuf shared, Ref<pipe::Texture> pixels);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    static std::unique_ptr<Buffer> create(Device& owner, const BufferRequest& request);
    static std::unique_ptr<Buffer> import(Device& owner, const BufferRequest& request, pipe::DmaBuf shared);

    // The pixels are a copy, which unmap() writes back if `flags` say so.
    void* map(const pipe::Box& box, uint32_t flags, uint32_t& row_bytes, void*& mapping);
    void unmap(void* mapping);
    bool write(std::span<const std::byte> bytes);

    const Ref<Device> owner;
    const pipe::DmaBuf memory;
    const Ref<pipe::Texture> texture;

private:
    pipe::Context& transfers();
    void store(const pipe::Box& box, const std::byte* rows, size_t row_bytes);
};

// Null if the device can't make buffers of it. GBM's two oldest formats have numbers of their own.
const drm::Fourcc* find_format(const Device& device, uint32_t format);
// The layout that a new buffer gets, if any suits.
std::optional<uint64_t> choose_modifier(const Device& device, const BufferRequest& request);

gbm_surface* create_surface(Device& device, BufferRequest request);
gbm_bo* lock_front_buffer(gbm_surface* surface);
void release_buffer(gbm_surface* surface, gbm_bo* buffer);
int has_free_buffers(gbm_surface* surface);
void destroy_surface(gbm_surface* surface);

struct Refusal {
    template <class T>
    operator T() const {
        return T{};
    }
};

inline Refusal refuse(int error) {
    errno = error;
    return {};
}

} // namespace tepui::wsi::gbm
